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
	"github.com/agentlint/agentlint/internal/constant"
	"github.com/agentlint/agentlint/internal/guard"
	"github.com/agentlint/agentlint/internal/ir"
	"github.com/agentlint/agentlint/internal/limit"
	"github.com/agentlint/agentlint/internal/link"
	"github.com/agentlint/agentlint/internal/slab"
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
	funcs     []*function     // by ID
	crowded   map[query]*node // those past the first few of a value
	size      int             // nodes
	nodeRoom  slab.Of[node]
	placeRoom slab.Of[place]
	fromRoom  slab.Of[*node]
	queue     []*node
	expanded  int // of the queue
	roots     map[*sinks.Sink]*node
	summaries map[entry]*summary
	states    map[State]*State
	coarsened []coarseState
	paths     map[pathKey]*path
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
	visits    []visit // room for a walk
	stops     []Stop  // and for a route
}

// New returns a search that judges checks with guards, if that is not nil.
func New(e *constant.Evaluator, set *sources.Set, guards *guard.Analyzer, scout *Scout) *Search {
	return &Search{
		Evaluator: e, Guards: guards, Reader: sinks.NewReader(), sources: set, scout: scout,
		funcs: make([]*function, len(e.Funcs)), crowded: map[query]*node{}, roots: map[*sinks.Sink]*node{}, summaries: map[entry]*summary{}, states: map[State]*State{},
		paths: map[pathKey]*path{}, wrappers: map[*link.Func][]*link.Edge{},
		made: map[*link.Func][]ir.Value{}, given: map[link.Ref][]given{}, steering: map[link.Ref]bool{}, courses: map[premise]course{}, needs: map[need]*need{},
		budget: limit.Queries + limit.QueriesPerInstr*e.Size,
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
	for s.expanded < len(s.queue) {
		s.expanded++
		s.expand(s.queue[s.expanded-1])
	}
	s.queue, s.expanded = s.queue[:0], 0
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
