package taint

import (
	"slices"

	"github.com/agentlint/agentlint/internal/ir"
	"github.com/agentlint/agentlint/internal/limit"
	"github.com/agentlint/agentlint/internal/link"
	"github.com/agentlint/agentlint/internal/project"
	"github.com/agentlint/agentlint/sinks"
	"github.com/agentlint/agentlint/sources"
)

// A visit is a node in a walk, which has or has not yet passed a wanted place.
type visit struct {
	*node
	touched int
	edge    *edge // by which the walk went on from it
}

// A trail is what walks leave at a node, for each of the two kinds of visit.
type trail struct {
	seen  [2]int32 // the walk that last came by
	prior [2]visit
}

// walk goes breadth first from a sink until found returns true.
func (s *Search) walk(sink *sinks.Sink, all bool, touches func(*edge) bool, touched int, found func(visit) bool) {
	s.epoch, s.walked = s.epoch+1, nil
	queue := s.visits[:0]
	queue = append(queue, visit{node: s.roots[sink], touched: touched})
	defer func() { s.visits = queue }()
	for i := 0; i < len(queue) && queue[i].node != nil; i++ {
		at := queue[i]
		if found(at) {
			return
		}
		for j := range at.edges {
			e := &at.edges[j]
			next := visit{node: e.to, touched: at.touched}
			if !all && e.to.reaches == 0 {
				continue
			}
			if next.touched == 0 && touches(e) {
				next.touched = 1
			}
			if e.to.trail == nil {
				e.to.trail = &trail{}
			}
			if e.to.seen[next.touched] != s.epoch {
				e.to.seen[next.touched], e.to.prior[next.touched] = s.epoch, visit{at.node, at.touched, e}
				queue = append(queue, next)
			}
		}
	}
}

// Hits returns the sources that reach a sink, nearest first.
func (s *Search) Hits(sink *sinks.Sink) []*Hit {
	var hits []*Hit
	s.walk(sink, false, nil, 1, func(at visit) bool {
		hits = append(hits, at.hits...)
		return false
	})
	s.walked = sink
	return hits
}

// A Stop is one value on the way from a source to a sink.
type Stop struct {
	link.Ref
	Path []string
	Exit ir.Value // where the text leaves the value's function

	edge *edge // how it gets to the next stop
	next *node
}

// A Route leads from a source to a sink.
type Route struct {
	Hit   *Hit
	Sink  *sinks.Sink
	Stops []Stop
}

// Route returns the shortest way from a hit to its sink.
func (s *Search) Route(sink *sinks.Sink, h *Hit) *Route {
	if s.walked != sink {
		s.Hits(sink)
	}
	return s.routeFrom(visit{node: h.node, touched: 1}, h, sink)
}

// Through returns the shortest way from a wanted hit to a sink that passes a place which keep accepts, or nil.
func (s *Search) Through(sink *sinks.Sink, wanted func(*Hit) bool, keep func(project.Span) bool) (route *Route) {
	touches := func(e *edge) bool {
		return keep(e.at.Span()) || e.to.scope == nil && keep(e.to.Span()) ||
			slices.ContainsFunc(appendInside(nil, e.via, 0), func(stop Stop) bool { return keep(stop.edge.at.Span()) })
	}
	touched := 0
	if keep(sink.Span()) {
		touched = 1
	}
	s.walk(sink, false, touches, touched, func(at visit) bool {
		if i := slices.IndexFunc(at.hits, wanted); i >= 0 && at.touched == 1 {
			route = s.routeFrom(at, at.hits[i], sink)
		}
		return route != nil
	})
	return route
}

func (s *Search) routeFrom(at visit, h *Hit, sink *sinks.Sink) *Route {
	s.stops = s.stops[:0]
	for root := s.roots[sink]; at.node != root; {
		prior := at.prior[at.touched]
		s.stops = appendInside(appendStop(s.stops, at.node, prior.edge, prior.node), prior.edge.via, 0)
		at = prior
	}
	return &Route{h, sink, slices.Clone(s.stops)}
}

func appendStop(stops []Stop, n *node, e *edge, next *node) []Stop {
	if n.scope != nil && n == n.scope.start {
		return stops
	}
	if e.via != nil {
		next = e.via
	}
	return append(stops, Stop{n.Ref, n.path.selectors(), n.exit, e, next})
}

// appendInside adds the way through a callee, from a parameter to its result.
func appendInside(stops []Stop, param *node, depth int) []Stop {
	for n := param; n != nil && n != n.scope.start && depth < limit.Depth; n = n.from[0] {
		e := &n.from[0].edges[slices.IndexFunc(n.from[0].edges, func(e edge) bool { return e.to == n })]
		stops = appendInside(appendStop(stops, n, e, n.from[0]), e.via, depth+1)
	}
	return stops
}

// Ends returns the values at which a search from a sink finds nothing further to follow.
func (s *Search) Ends(sink *sinks.Sink) []link.Ref {
	var ends []link.Ref
	// This search has no scout to turn it back, so it gets to the real ends.
	s = New(s.Evaluator, s.sources, nil, &Scout{})
	s.Run(sink)
	s.walk(sink, true, nil, 1, func(at visit) bool {
		waits := at.scope != nil && (at.node == at.scope.start || at.Instr().Op == ir.Param && at.Fn == at.scope.fn)
		if len(at.edges) == 0 && !waits && at.node != s.roots[sink] && !slices.Contains(ends, at.Ref) {
			ends = append(ends, at.Ref)
		}
		return len(ends) >= limit.Alternatives
	})
	return ends
}

// Closing returns the use at which a route's text becomes harmless, if it does.
func (r *Route) Closing() (at link.Ref) {
	for _, stop := range r.Stops {
		if stop.edge.to.state.Sound {
			at = stop.edge.at
		}
	}
	return at
}

// Doubt counts the places where a route picks one of several callees, or one of a field's writers.
func (r *Route) Doubt() int {
	doubt := int(r.Hit.jumps)
	for _, stop := range r.Stops {
		if stop.edge.how == passed && len(stop.edge.at.Call().Edges) > 1 && stop.edge.at.Call().Edges[0].New == nil {
			doubt++
		}
	}
	return doubt
}

// Calls counts the functions, other than the source's, that a route passes.
func (r *Route) Calls() int {
	var passed []*link.Func
	for _, stop := range r.Stops {
		if !slices.Contains(passed, stop.Fn) {
			passed = append(passed, stop.Fn)
		}
	}
	return len(passed) - 1
}

// A Text is one part of a source, such as one of a tool's arguments.
type Text struct {
	source *sources.Source
	part   string
}

// Origin returns the text that a route starts from.
func (r *Route) Origin() Text { return Text{r.Hit.Source, r.Hit.node.path.head()} }
