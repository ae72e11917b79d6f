// Package taint searches backward from each sink for the model's text.
//
// A query is a value, the part of it that matters, and a State: where in the
// sink's grammar that text will land, and what the checks between here and the
// sink have ruled out. Queries are the nodes of one graph that all sinks share.
// Calls are tabulated as summaries, so a search that enters a callee returns to
// that call alone, and every path in the graph is a possible flow. The package
// never asks which language it reads. It is not a public API.
package taint

import (
	"slices"

	"github.com/agentlint/agentlint/internal/constant"
	"github.com/agentlint/agentlint/internal/guard"
	"github.com/agentlint/agentlint/internal/ir"
	"github.com/agentlint/agentlint/internal/limit"
	"github.com/agentlint/agentlint/internal/link"
	"github.com/agentlint/agentlint/sinks"
	"github.com/agentlint/agentlint/sources"
)

// A Search holds the graph. It is not safe for concurrent use.
type Search struct {
	*constant.Evaluator
	Guards *guard.Analyzer // nil in a search that ignores checks
	Reader *sinks.Reader

	scout     *Scout
	spent     []link.Ref
	sources   *sources.Set
	nodes     map[query]*node
	queue     []*node
	roots     map[*sinks.Sink]*node
	summaries map[entry]*summary
	states    map[State]*State
	paths     map[pathKey]*path
	asked     map[*link.Func]int
	entries   map[*link.Func]int
	far       map[link.Ref]int
	visits    map[link.Ref]int
	wrappers  map[*link.Func][]*link.Edge
	peers     map[*link.Func][]*link.Func
	made      map[*link.Func][]ir.Value
	given     map[link.Ref][]given
	steering  map[link.Ref]bool
	courses   map[premise]course
	needs     map[need]*need
	allowance int // the queries into records and fields that are left to the current sink
	budget    int
	walked    *sinks.Sink // the sink whose shortest ways the nodes now record
	epoch     int32
}

// New returns a search that judges checks with guards, if that is not nil.
func New(e *constant.Evaluator, set *sources.Set, guards *guard.Analyzer, scout *Scout) *Search {
	return &Search{
		Evaluator: e, Guards: guards, Reader: sinks.NewReader(), sources: set, scout: scout,
		nodes: map[query]*node{}, roots: map[*sinks.Sink]*node{}, summaries: map[entry]*summary{}, states: map[State]*State{},
		paths: map[pathKey]*path{}, visits: map[link.Ref]int{}, far: map[link.Ref]int{}, asked: map[*link.Func]int{}, entries: map[*link.Func]int{}, wrappers: map[*link.Func][]*link.Edge{},
		made: map[*link.Func][]ir.Value{}, given: map[link.Ref][]given{}, steering: map[link.Ref]bool{}, courses: map[premise]course{}, needs: map[need]*need{},
		budget: limit.Queries + limit.QueriesPerInstr*e.Size,
	}
}

type query struct {
	link.Ref
	exit  ir.Value // where the text leaves this function: a sink, a call, a return or a store
	read  ir.Value // writes before this instruction count
	path  *path
	state *State
	self  *link.Class // the narrowest class that the receiver is known to have
	scope *summary    // nil if the search may go on to any caller
}

// isFar reports whether a query lies deep in records, or behind shared fields, where few true flows do.
func (q query) isFar() bool {
	return len(q.path.selectors())+2*int(q.state.jumps) >= 3 || q.path.last() == deep
}

type node struct {
	query
	edges   []edge
	from    []*node // the nodes with an edge to this one; the first found it
	hits    []*Hit
	reaches reach

	seen  [2]int32 // the walk that last came by: see trace.go
	prior [2]visit
}

// An edge leads one step nearer to where the text comes from.
type edge struct {
	to  *node
	via *node // the callee's parameter, if the edge crosses a summary
	how how
	at  link.Ref
}

// A how says what happens to the text on an edge, for the trace.
type how uint8

const (
	copied how = iota
	placed
	converted
	unseen
	passed
	returned
	stored
	written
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
	m.V = v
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
	switch {
	case s.isScout():
		m = m.coarsen()
	case s.asked[m.Fn] > limit.QueriesPerFunc+1: // its spent budget is on record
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
		m.Facts = m.And(facts.Settled())
	}
	if m.state = s.settle(m.State); len(m.Fn.Writes()) == 0 && m.path == nil {
		m.read = m.exit // nothing here changes a value, so queries need not differ in when it is read
	}
	if m.label.to = s.node(m.query); m.label.to != nil {
		s.connect(m.parent, m.label)
	} else if s.isScout() && (s.allowance < 0 || s.isSpent(m.Ref)) {
		mark(m.parent, strong) // for all it knows
	}
}

func (s *Search) node(q query) *node {
	n := s.nodes[q]
	if n != nil {
		return n
	}
	if q.isFar() && s.sources.At(q.Ref) == nil {
		if s.far[q.Ref]++; s.far[q.Ref] > limit.FarQueries {
			return nil
		}
	}
	if q.path != nil || q.state.jumps > 0 || q.scope != nil && q.scope.path != nil {
		if s.allowance--; s.allowance < 0 && s.sources.At(q.Ref) == nil {
			return nil
		}
	}
	s.visits[q.Ref]++
	s.asked[q.Fn]++
	if s.isSpent(q.Ref) {
		if !q.state.Sound && len(s.spent) < limit.Members {
			s.spent = append(s.spent, q.Ref)
		}
		return nil
	}
	n = &node{query: q}
	s.nodes[q], s.queue = n, append(s.queue, n)
	return n
}

func (s *Search) isSpent(r link.Ref) bool {
	return s.visits[r] > limit.QueriesPerValue && s.sources.At(r) == nil || s.asked[r.Fn] > limit.QueriesPerFunc || len(s.nodes) > s.budget
}

func (s *Search) connect(from *node, e edge) {
	if last := len(from.edges) - 1; last >= 0 && from.edges[last].to == e.to {
		return
	}
	if e.to.from = append(e.to.from, from); !s.isScout() {
		from.edges = append(from.edges, e)
	}
	mark(from, e.to.reaches)
}

func mark(n *node, r reach) {
	if n.reaches&r == r {
		return
	}
	for stack := []*node{n}; len(stack) > 0; {
		n, stack = stack[len(stack)-1], stack[:len(stack)-1]
		if n.reaches&r != r {
			n.reaches, stack = n.reaches|r, append(stack, n.from...)
		}
	}
}

// Run searches from a sink, as far as earlier searches have not been.
func (s *Search) Run(sink *sinks.Sink) {
	if s.roots[sink] != nil {
		return
	}
	root := &node{query: query{Ref: sink.Ref, exit: sink.V, read: sink.V, self: sink.Fn.Class, state: &State{}}}
	s.roots[sink], s.allowance = root, limit.SinkQueries
	for _, o := range sink.Operands {
		m := s.step(root, o.V).in(o.Context).with(s.push(o.From, nil))
		if o.Switch >= 0 {
			m.needs = s.needing(nil, sink.At(o.Switch), func(g given) bool { return !g.truth() })
		}
		m.follow()
	}
	if s.drain(); s.allowance < 0 && root.reaches&strong == 0 {
		s.spent = append(s.spent, sink.Ref)
	}
}

func (s *Search) drain() {
	for len(s.queue) > 0 {
		n := s.queue[0]
		s.queue = s.queue[1:]
		s.expand(n)
	}
}

// Chooses reports whether the model picks the whole of a path.
func (s *Search) Chooses(r link.Ref) bool {
	sink := &sinks.Sink{Ref: r, Operands: []sinks.Operand{{Argument: link.Argument{V: r.V}, Context: sinks.Context{Grammar: sinks.Path}, Switch: ir.NoValue}}}
	s.Run(sink)
	for _, h := range s.Hits(sink) {
		if h.Source.Kind == sources.ToolArgument && h.Position.Whole && !h.Vague && !h.Sound && h.jumps == 0 {
			return true
		}
	}
	return false
}
