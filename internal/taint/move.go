package taint

import (
	"slices"

	"github.com/agentlint/agentlint/internal/guard"
	"github.com/agentlint/agentlint/internal/ir"
	"github.com/agentlint/agentlint/internal/limit"
	"github.com/agentlint/agentlint/internal/link"
	"github.com/agentlint/agentlint/sinks"
)

// A move is a query under construction, with the edge that will lead to it.
type move struct {
	query
	State
	search *Search
	parent *node
	use    ir.Value // the instruction that consumes the value
	label  edge
}

// step starts a move from a node to a value of the same function.
func (s *Search) step(n *node, v ir.Value) move {
	m := move{query: n.query, State: *n.state, search: s, parent: n, use: n.V, label: edge{at: n.Ref}}
	m.V, m.class, m.only = v, nil, 0
	return m
}

// text makes the move ask for all of a value's text, as it is when it is used.
func (m move) text(how how) move {
	m.path, m.read, m.label.how, m.isNot = nil, m.use, how, 0
	return m
}

func (m move) with(p *path) move {
	m.path = p
	return m
}

func (m move) in(c sinks.Context) move {
	m.Context = c
	return m
}

// leaving moves to a value that leaves its own function at an instruction.
func (m move) leaving(r link.Ref, at ir.Value) move {
	m.Ref, m.use, m.exit, m.read, m.needs, m.position = r, at, at, at, nil, ""
	return m
}

// follow completes a move: it applies the checks on the value, and adds the query.
func (m move) follow() {
	s := m.search
	if m.Valid() && m.Instr().Op == ir.Const && m.path.head() != content {
		if !s.isScout() && slices.ContainsFunc(m.Fn.Writes(), isEmit) {
			m.followScript()
		}
		return
	}
	if !m.Valid() || m.Instr().Flags&(ir.Scalar|ir.Error) != 0 || m.jumps > limit.Jumps || m.jumps == limit.Jumps && m.Vague {
		return
	}
	if m.path != nil && !m.narrow() {
		return
	}
	switch {
	case s.isScout():
		m.state, m.exit, m.read, m.self = s.coarse(m.Grammar, m.jumps), ir.NoValue, ir.NoValue, nil
		m.State = *m.state
	case s.about(m.Fn).asked > limit.QueriesPerFunc+1: // its spent budget is on record
		return
	case m.scope != nil && m.Fn == m.scope.fn && !m.scope.course.takes(m.Fn, m.At(m.use).Instr().Block, -1):
		return
	default:
		if m.followScript(); !m.worthwhile() {
			return
		}
		if m.Context = m.widened(); m.path == nil {
			not, is := s.ruledOut(m.Ref, m.use)
			if is&m.isNot != 0 {
				return
			}
			m.isNot |= not
		}
	}
	if s.Guards != nil && !m.Sound && m.path.last() != content && m.path.last() != deep {
		facts := s.Guards.At(m.Ref, m.path.selectors(), m.Grammar.Family(), m.use, m.exit)
		if facts.Unreachable() {
			return
		}
		if facts = facts.Settled(); facts != (guard.Facts{}) {
			m.followLateWrites(facts)
		}
		m.Facts = m.And(facts)
	}
	m.add()
}

// add puts the query in the graph.
func (m *move) add() {
	s := m.search
	if m.State != *m.state {
		m.state = s.settle(m.State)
	}
	if len(m.Fn.Writes()) == 0 && m.path == nil {
		m.read = m.exit // nothing here changes a value, so queries need not differ in when it is read
	}
	if m.label.to = s.node(m.query); m.label.to != nil {
		s.connect(m.parent, m.label)
	} else if s.isScout() && (s.allowance < 0 || s.isSpent(m.Ref)) {
		mark(m.parent, strong) // for all it knows
	}
}
