package cst

import (
	"bytes"
	"regexp"
)

var declaration = regexp.MustCompile(`(?m)^(func|type|var|const|import)\b`)

// RepairGo returns a copy of Go source, of the same length, that keeps only
// the intact declarations. Each is parsed alone, from one keyword in the first
// column to the next, so that an open brace cannot spoil those after it.
func RepairGo(source []byte) []byte {
	out := bytes.Clone(source)
	starts := declaration.FindAllIndex(source, -1)
	for i, start := range starts {
		end := len(source)
		if i+1 < len(starts) {
			end = starts[i+1][0]
		}
		if tree, err := ParseGo(source[start[0]:end]); err == nil && tree.intact() {
			continue
		}
		for at := start[0]; at < end; at++ {
			if out[at] != '\n' {
				out[at] = ' '
			}
		}
	}
	return out
}

func (t *Tree) intact() bool {
	for n := range t.After(0) {
		if t.Kind(n) == "ERROR" {
			return false
		}
	}
	return true
}
