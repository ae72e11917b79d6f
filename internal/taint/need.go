package taint

import (
	"slices"

	"github.com/agentlint/agentlint/internal/ir"
	"github.com/agentlint/agentlint/internal/limit"
	"github.com/agentlint/agentlint/internal/link"
)

// A need says that a flow does not happen if a caller gives certain arguments for a parameter:
// they take another branch, or are another callback. Needs are interned lists; nil is empty.
type need struct {
	param   link.Ref
	refused uint64 // by position among the parameter's givens
	rest    *need
}

// needing adds the need that no caller gives a refused argument, unless none does.
func (s *Search) needing(list *need, param link.Ref, refuses func(given) bool) *need {
	n := need{param: param, rest: list}
	for i, g := range s.givens(param) {
		if refuses(g) {
			n.refused |= 1 << i
		}
	}
	length := 0
	for at := list; at != nil; at = at.rest {
		if length++; at.param == param {
			n.refused &^= at.refused
		}
	}
	if n.refused == 0 || length >= limit.Needs {
		return list
	}
	if s.needs[n] == nil {
		s.needs[n] = &n
	}
	return s.needs[n]
}

// reaching adds what a function's parameters must be for a run to get to a block, and on to another if that is not -1.
func (s *Search) reaching(list *need, fn *link.Func, from, to int32) *need {
	for i := 0; i < len(fn.Params) && (from > 0 || to >= 0); i++ {
		if param := (link.Ref{Fn: fn, V: ir.Value(i)}); s.steers(param) {
			list = s.needing(list, param, func(g given) bool { return !s.courseOf(param, g).takes(fn, from, to) })
		}
	}
	return list
}

// calling adds the need that a callback is the function which an edge leads to.
func (s *Search) calling(list *need, e *link.Edge) *need {
	if param := s.parameterOf(e.Site.At(e.Callee)); param.Valid() && e.Fn != nil {
		return s.needing(list, param, func(g given) bool { return g.excludes(e.Fn) })
	}
	return list
}

// answers reports whether a call meets the needs of a query at a parameter. It adds to a list those that are left to the caller.
func (s *Search) answers(param *node, e *link.Edge, list *need) (left *need, met bool) {
	if s.isScout() {
		return nil, true
	}
	for n := s.reaching(param.state.needs, param.Fn, param.At(param.exit).Instr().Block, -1); n != nil; n = n.rest {
		refuses := func(g given) bool {
			at := slices.Index(s.givens(n.param), g)
			return at >= 0 && n.refused&(1<<at) != 0
		}
		forwarded := n.param
		if n.param.Fn == e.Fn {
			var g given
			if g, forwarded = s.argument(e, n.param.V); refuses(g) {
				return nil, false
			}
		}
		if forwarded.Valid() && encloses(forwarded.Fn, e.Site.Fn) {
			list = s.needing(list, forwarded, refuses)
		}
	}
	return s.calling(list, e), true
}

func encloses(outer, fn *link.Func) bool {
	for fn != nil && fn != outer {
		fn = fn.Parent
	}
	return fn != nil
}

// A setting is what a call's arguments decide in its callee. Calls with different ones get summaries of their own.
type setting struct {
	course   course
	callback link.Ref // a parameter, if given is its functions
	given    given
}

func (s *Search) settingOf(e *link.Edge, outer *summary) (decided setting) {
	// A closure calls the callback that its maker was given.
	if outer != nil && outer.callback.Valid() && encloses(outer.callback.Fn, e.Fn.Parent) {
		decided.callback, decided.given = outer.callback, outer.given
	}
	for i := range e.Fn.Params {
		param := link.Ref{Fn: e.Fn, V: ir.Value(i)}
		if param.IsSelf() || !s.steers(param) && !s.refersTo(param, link.Function) {
			continue
		}
		g, forwarded := s.argument(e, param.V)
		if outer != nil && forwarded == outer.callback && outer.given.kind == functions {
			g = outer.given
		}
		if decided.course = decided.course.and(s.courseOf(param, g)); g.kind == functions && len(s.givens(param)) > 1 {
			decided.callback, decided.given = param, g
		}
	}
	return decided
}

// rulesOut reports whether the call that a summary stands for has passed another callback than an edge's.
func (s *Search) rulesOut(sum *summary, e *link.Edge) bool {
	return sum != nil && e.Fn != nil && sum.given.excludes(e.Fn) && s.parameterOf(e.Site.At(e.Callee)) == sum.callback
}
