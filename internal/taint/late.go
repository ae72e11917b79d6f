package taint

import (
	"slices"

	"github.com/agentlint/agentlint/internal/guard"
	"github.com/agentlint/agentlint/internal/ir"
	"github.com/agentlint/agentlint/internal/link"
)

// followLateWrites follows what is written to a field after its checks, with only the checks that come later still.
func (m move) followLateWrites(checked guard.Facts) {
	s, place, wanted, read := m.search, m.Place(), m.path, m.read
	for _, selector := range slices.Backward(place.Path) {
		wanted = s.push(selector, wanted)
	}
	if wanted == nil {
		return
	}
	if len(place.Path) > 0 && (m.path == nil || isReplacedLater(m.Ref)) {
		read = m.V
	}
	follow := func(root link.Ref, write ir.Value) {
		if write == read || !m.Fn.Flow().Precedes(write, read) || s.Guards.At(m.Ref, m.path.selectors(), m.Grammar.Family(), write).Settled() == (guard.Facts{}) {
			return
		}
		since := s.Guards.Since(write, m.Ref, m.path.selectors(), m.Grammar.Family(), m.use, m.exit)
		if !since.Unreachable() && since.Settled() != checked {
			late := m.with(wanted)
			late.Ref, late.read, late.only, late.class, late.Facts = root, read, write, nil, m.And(since.Settled())
			late.add()
		}
	}
	root := m.At(place.Root).Original()
	for _, w := range m.Fn.Writes() {
		if target := w.At(w.Root); mayChange(w.Path, wanted) && s.isSame(target.Original(), root) {
			follow(target, w.V)
		}
	}
	for _, same := range append(root.HandedBack(), root) {
		for _, h := range same.Handovers() {
			if h.Fn.Mutates(h.Param) {
				follow(same, h.Site.V)
			}
		}
	}
}

// mayChange reports whether a write to a place can change the part that matters.
func mayChange(place []string, wanted *path) bool {
	for ; len(place) > 0 && wanted != nil; place, wanted = place[1:], wanted.rest {
		if !wanted.overlaps(place[0]) {
			return false
		}
	}
	return true
}

// isSame reports whether two values are one, or reads of one variable.
func (s *Search) isSame(a, b link.Ref) bool {
	return a == b || s.Variable(a) != nil && s.Variable(a) == s.Variable(b)
}
