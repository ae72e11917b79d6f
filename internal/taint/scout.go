package taint

import (
	"slices"

	"github.com/agentlint/agentlint/internal/constant"
	"github.com/agentlint/agentlint/internal/ir"
	"github.com/agentlint/agentlint/internal/limit"
	"github.com/agentlint/agentlint/internal/link"
	"github.com/agentlint/agentlint/sinks"
	"github.com/agentlint/agentlint/sources"
)

// A reach says which kinds of source lie behind a node.
type reach uint8

const (
	weak reach = 1 << iota // a public parameter
	strong
)

// A Scout is the same search with no grammar, no guards and no order of
// statements. Its queries are few and cheap, and most find nothing; the full
// search goes only where the scout has seen a source.
type Scout struct{ search *Search }

// NewScout returns a scout that several searches can share.
func NewScout(e *constant.Evaluator, set *sources.Set) *Scout {
	return &Scout{New(e, set, nil, nil)}
}

func (s *Search) isScout() bool { return s.scout == nil }

// A coarseState is all that a scout tells apart.
type coarseState struct {
	family sinks.Grammar
	jumps  uint8
	*State
}

func (s *Search) coarse(g sinks.Grammar, jumps uint8) *State {
	family := g.Family()
	if jumps > 0 || family != sinks.Shell && family != sinks.Python {
		family = "" // those two look further: into scripts, and at public functions that have callers
	}
	for _, known := range s.coarsened {
		if known.family == family && known.jumps == jumps {
			return known.State
		}
	}
	st := s.settle(State{Context: sinks.Context{Grammar: family}, Sound: true, jumps: jumps})
	s.coarsened = append(s.coarsened, coarseState{family, jumps, st})
	return st
}

// own returns a scout's copy of another search's path.
func (s *Search) own(p *path) *path {
	if p == nil {
		return nil
	}
	if p.scouted == nil {
		for _, selector := range slices.Backward(p.list) {
			p.scouted = s.push(selector, p.scouted)
		}
	}
	return p.scouted
}

// worthwhile reports whether a move can lead to a source that matters to its sink.
func (m *move) worthwhile() bool {
	s := m.search.scout.search
	if s == nil || m.scope != nil || m.path.last() == content || m.KeepsText() && m.Instr().Op == ir.Make && slices.ContainsFunc(m.Fn.Writes(), isEmit) {
		return true
	}
	q := query{Ref: m.Ref, exit: ir.NoValue, read: ir.NoValue, state: s.coarse(m.Grammar, m.jumps), path: s.own(m.path), class: m.class}
	s.allowance = limit.SinkQueries
	n := s.node(q)
	s.drain()
	if n == nil || n.reaches&strong != 0 {
		return true
	}
	family := m.Grammar.Family()
	return n.reaches != 0 && !m.Sound && (family == sinks.Shell || family == sinks.Python || family == sinks.Path)
}

// Spent lists the values at which a budget ended the search.
func (s *Search) Spent() []link.Ref { return s.spent }
