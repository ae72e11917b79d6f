// Package tree judges a validator of Python syntax trees by what it accepts.
//
// The validator's IR is evaluated on harmless probe expressions, fitted to the
// names and the wrapper that it admits. One evaluator therefore serves walk
// loops, visitors, isinstance chains and match statements. Nothing of the
// scanned project is ever run. It is not a public API.
package tree

import (
	"regexp"
	"slices"

	"github.com/agentlint/agentlint/internal/constant"
	"github.com/agentlint/agentlint/internal/ir"
	"github.com/agentlint/agentlint/internal/limit"
	"github.com/agentlint/agentlint/internal/link"
	"github.com/agentlint/agentlint/internal/model"
)

// A Judge evaluates validators on demand, and remembers. It is not safe for concurrent use.
type Judge struct {
	*constant.Evaluator
	modules  map[*link.Func]*frame
	statics  map[constant.Value]value
	stored   map[storedField]value
	trees    map[[2]string]*node // by text and mode
	dotted   map[[2]string]value
	pending  map[link.Ref]bool
	parsers  map[*link.Func]bool
	searched map[*link.Func]int      // how deep, for a parse
	verdicts map[[2]link.Ref]Verdict // by subject and point
	regexps  map[string]*regexp.Regexp

	spare    []*frame
	operands []value
}

// NewJudge returns a judge.
func NewJudge(e *constant.Evaluator) *Judge {
	return &Judge{
		Evaluator: e, modules: map[*link.Func]*frame{}, statics: map[constant.Value]value{}, stored: map[storedField]value{}, trees: map[[2]string]*node{},
		dotted: map[[2]string]value{}, pending: map[link.Ref]bool{}, parsers: map[*link.Func]bool{}, searched: map[*link.Func]int{}, verdicts: map[[2]link.Ref]Verdict{}, regexps: map[string]*regexp.Regexp{},
	}
}

// compile returns nil for a pattern that Go cannot read.
func (j *Judge) compile(source string) *regexp.Regexp {
	re, seen := j.regexps[source]
	if !seen {
		re, _ = regexp.Compile(source)
		j.regexps[source] = re
	}
	return re
}

// A Hole is a kind of flaw.
type Hole uint8

// The holes.
const (
	Attributes Hole = iota // names outside a closed set
	Callee                 // calls that go round the check of names
	Denylist               // all that was not thought of
)

// A Flaw is something that a validator lets through.
type Flaw struct {
	Hole
	At                      link.Ref
	Message, Label, Witness string
	NeedsBuiltins           bool // it does no harm where built-in names do not resolve
}

// A Verdict has flaws, or says that the validator is sound or could not be read. The zero Verdict means that there is none.
type Verdict struct {
	Flaws         []Flaw
	Sound, Unread bool
}

// Parses reports whether a call parses Python or walks its tree, itself or in its callees.
func (j *Judge) Parses(c *link.Call) bool { return j.parsesWithin(c, limit.Guesses) }

func (j *Judge) parsesWithin(c *link.Call, depth int) bool {
	if c.Op() == model.ParsePython || slices.ContainsFunc(c.Names, func(name string) bool {
		return name == "ast.walk" || name == "ast.iter_child_nodes" || name == "ast.NodeVisitor.visit" || name == "ast.NodeTransformer.visit"
	}) {
		return true
	}
	return depth > 0 && len(c.Edges) <= limit.Guesses && slices.ContainsFunc(c.Edges, func(e link.Edge) bool {
		if e.Fn == nil || j.parsers[e.Fn] || j.searched[e.Fn] >= depth {
			return j.parsers[e.Fn]
		}
		j.searched[e.Fn] = depth
		for inner := range e.Fn.Calls() {
			if j.parsesWithin(inner, depth-1) {
				j.parsers[e.Fn] = true
				break
			}
		}
		return j.parsers[e.Fn]
	})
}

func (j *Judge) newTrial(root link.Ref, isSubject func(ir.Value) bool, point ir.Value) *trial {
	return &trial{Judge: j, goal: newGoal(root, isSubject, point), wrapper: "%", results: map[probe]result{}, finished: map[probe][]finishedRun{}}
}

// Before judges whatever validates a subject between its definition and a point of its function.
func (j *Judge) Before(root link.Ref, isSubject func(ir.Value) bool, point ir.Value) Verdict {
	t := j.newTrial(root, isSubject, point)
	key := [2]link.Ref{root.At(t.start), root.At(point)}
	if _, seen := j.verdicts[key]; !seen {
		j.verdicts[key] = (&inquiry{trial: t}).verdict()
	}
	return j.verdicts[key]
}

// Try says whether a text, as the value of root, gets to a point of its function.
func (j *Judge) Try(root link.Ref, point ir.Value, text string) Outcome {
	return j.newTrial(root, func(v ir.Value) bool { return v == root.V }, point).try(probe{text: text}).Outcome
}
