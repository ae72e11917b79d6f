package taint

import (
	"github.com/agentlint/agentlint/internal/ir"
	"github.com/agentlint/agentlint/internal/limit"
	"github.com/agentlint/agentlint/internal/link"
)

type query struct {
	link.Ref
	exit  ir.Value // where the text leaves this function: a sink, a call, a return or a store
	read  ir.Value // writes before this instruction count
	only  ir.Value // if not 0, the one write to follow
	path  *path
	state *State
	self  *link.Class // the narrowest class that the receiver is known to have
	class *link.Class // and the value, by the type tests between here and the sink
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
	next    *node // of the same value
	*trail        // if a walk has come by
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

// A function holds one's share of the graph, and what it has used of its budgets.
type function struct {
	places  []*place // by value
	asked   int      // queries
	entries int      // questions about records
}

// A place holds the queries of one value.
type place struct {
	first         *node
	visits        int32
	far, narrowed int32 // the far queries without a class and with one, so that a type test crowds out no flow
}

// listed is how many of a value's nodes are quicker to walk than to look up.
const listed = 6

func (s *Search) about(fn *link.Func) *function {
	if s.funcs[fn.ID] == nil {
		s.funcs[fn.ID] = &function{}
	}
	return s.funcs[fn.ID]
}

func (s *Search) placeOf(r link.Ref) *place {
	known := s.about(r.Fn)
	if known.places == nil {
		known.places = make([]*place, len(r.Fn.Instrs))
	}
	if known.places[r.V] == nil {
		known.places[r.V] = s.placeRoom.New(place{})
	}
	return known.places[r.V]
}

// node returns the node of a query, or nil if it is new and a budget is spent.
func (s *Search) node(q query) *node {
	at, count := s.placeOf(q.Ref), 0
	for n := at.first; n != nil; n, count = n.next, count+1 {
		if n.query == q {
			return n
		}
	}
	if count == listed {
		if n := s.crowded[q]; n != nil {
			return n
		}
	}
	if !s.affords(q, at) {
		return nil
	}
	n := s.nodeRoom.New(node{query: q, from: s.fromRoom.Make(1)[:0]})
	if s.size, s.queue = s.size+1, append(s.queue, n); count == listed {
		s.crowded[q] = n
	} else {
		n.next, at.first = at.first, n
	}
	return n
}

// affords charges a new query to the budgets.
func (s *Search) affords(q query, at *place) bool {
	if q.isFar() && s.sources.At(q.Ref) == nil {
		count := &at.far
		if q.class != nil {
			count = &at.narrowed
		}
		if *count++; *count > limit.FarQueries {
			return false
		}
	}
	if q.path != nil || q.state.jumps > 0 || q.scope != nil && q.scope.path != nil {
		if s.allowance--; s.allowance < 0 && s.sources.At(q.Ref) == nil {
			return false
		}
	}
	at.visits++
	s.about(q.Fn).asked++
	spent := s.isSpent(q.Ref)
	if spent && !q.state.Sound && len(s.spent) < limit.Members {
		s.spent = append(s.spent, q.Ref)
	}
	return !spent
}

func (s *Search) isSpent(r link.Ref) bool {
	return s.placeOf(r).visits > limit.QueriesPerValue && s.sources.At(r) == nil || s.about(r.Fn).asked > limit.QueriesPerFunc || s.size > s.budget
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
	for stack := append(make([]*node, 0, 32), n); len(stack) > 0; {
		n, stack = stack[len(stack)-1], stack[:len(stack)-1]
		if n.reaches&r != r {
			n.reaches, stack = n.reaches|r, append(stack, n.from...)
		}
	}
}
