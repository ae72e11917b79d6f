package pyast

import (
	"bytes"

	"github.com/agentlint/agentlint/internal/cst"
)

// parse hands the masked text to tree-sitter without its empty lines and runs
// of blanks. Masking has made half of a typical file blank, and the lexer
// reads every blank several times.
func parse(masked []byte) (*cst.Tree, error) {
	text, origin := make([]byte, 0, len(masked)), make([]uint32, 0, len(masked)/2)
	keep := func(from, to int) {
		text = append(text, masked[from:to]...)
		for at := from; at < to; at++ {
			origin = append(origin, uint32(at))
		}
	}
	start := 0
	for line := range bytes.Lines(masked) {
		end := start + len(line)
		at := end - len(bytes.TrimLeft(line, " \t\f\n"))
		for from := start; at < end; from = at {
			gap := bytes.Index(masked[at:end], []byte("  "))
			if gap < 0 {
				keep(from, end)
				break
			}
			keep(from, at+gap+1)
			at = end - len(bytes.TrimLeft(masked[at+gap:end], " "))
		}
		start = end
	}
	tree, err := cst.ParsePython(text)
	if err == nil {
		tree.Relocate(append(origin, uint32(len(masked))))
	}
	return tree, err
}
