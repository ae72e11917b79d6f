package pyast

import (
	"bytes"
	"slices"
	"sync"

	"github.com/agentlint/agentlint/internal/cst"
)

// parse hands the masked text to tree-sitter without its empty lines and runs
// of blanks. Masking has made half of a typical file blank, and the lexer
// reads every blank several times.
func (room *buffer) parse(masked []byte) (*cst.Tree, error) {
	text, origin := slices.Grow(room.text, len(masked)), slices.Grow(room.origin, len(masked)+1)
	room.text, room.origin = text, origin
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

// A buffer is six times the size of its file, so each worker uses one again.
type buffer struct {
	masked, text []byte
	origin       []uint32
}

var buffers = sync.Pool{New: func() any { return new(buffer) }}
