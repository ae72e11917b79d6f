package ir

import (
	"errors"
	"fmt"
)

const (
	// maxSteps bounds the work of putting one file in SSA form, which grows as
	// variables times branches. A step is one block passed in search of a definition.
	maxSteps = 32 << 20
	phiSteps = 32 // a phi also takes memory

	// maxNesting bounds functions within functions, whose names and captures grow with the depth.
	maxNesting = 256
)

// The reasons for which a Builder gives up.
var (
	ErrTooComplex = errors.New("one of its functions has too many variables and branches")
	ErrTooNested  = fmt.Errorf("its functions nest more than %d levels deep", maxNesting)
)

// A refusal unwinds a front end from any depth.
type refusal struct{ error }

// Recover stores in err the reason why a Builder gave up. Defer it; other panics go on.
func Recover(err *error) {
	switch cause := recover().(type) {
	case nil:
	case refusal:
		*err = cause.error
	default:
		panic(cause)
	}
}

func (b *Builder) spend(steps int) {
	if *b.steps += steps; *b.steps > maxSteps {
		panic(refusal{ErrTooComplex})
	}
}
