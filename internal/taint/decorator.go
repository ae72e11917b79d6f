package taint

import (
	"slices"

	"github.com/agentlint/agentlint/internal/constant"
	"github.com/agentlint/agentlint/internal/guard"
	"github.com/agentlint/agentlint/internal/ir"
	"github.com/agentlint/agentlint/internal/link"
	"github.com/agentlint/agentlint/internal/model"
	"github.com/agentlint/agentlint/sinks"
)

// wrappersOf returns the calls by which a function's own decorators run it.
func (s *Search) wrappersOf(fn *link.Func) []*link.Edge {
	if len(fn.Decorators) == 0 {
		return nil
	}
	calls, seen := s.wrappers[fn]
	if seen {
		return calls
	}
	for _, d := range fn.Decorators {
		for o := range s.Objects(link.Ref{Fn: fn.Parent, V: d}) {
			for _, e := range fn.Callers {
				if o.Kind == link.Function && e.Site.Fn.Parent == o.Fn {
					calls = append(calls, e)
				}
			}
		}
	}
	s.wrappers[fn] = calls
	return calls
}

// decoratorEncodings applies what a tool's decorators do to an argument before they pass it on.
func (s *Search) decoratorEncodings(m move) move {
	for _, e := range s.wrappersOf(m.Fn) {
		passed := e.Passed(int(m.V))
		if !passed.Valid() || m.Sound {
			continue
		}
		switch word, holds := m.word(""); passed.Op() {
		case model.Number:
			m.Sound = true
		case model.PathBase:
			m.Cleared |= sinks.Traversal
		case model.ShellQuote:
			if holds {
				m.Context = word
			}
		}
	}
	return m
}

// decoratorChecks returns what a function's decorators have established of a parameter.
func (s *Search) decoratorChecks(n *node) (facts guard.Facts) {
	if s.Guards == nil || n.state.Sound {
		return facts
	}
	for _, e := range s.wrappersOf(n.Fn) {
		for arg := range e.Arguments(int(n.V)) {
			if f := s.Guards.At(e.Site.At(arg.V).Original(), s.push(arg.From, n.path).selectors(), n.state.Grammar.Family(), e.Site.V); !f.Unreachable() {
				facts = facts.And(f.Settled())
			}
			if arg.From != "" && n.path == nil {
				facts = facts.And(s.namedChecks(n, e.Site.At(arg.V), e.Site))
			}
		}
	}
	return facts
}

// namedChecks reads a wrapper that looks an argument up under a name which its decorator is given.
func (s *Search) namedChecks(n *node, keywords, call link.Ref) (facts guard.Facts) {
	factory := call.Fn.Parent.Parent
	named := func(r link.Ref) bool {
		return slices.Contains(constant.Values(slices.Concat(s.Strings(constant.Of(r)), s.Members(constant.Of(r)))), n.Instr().Name)
	}
	if !slices.ContainsFunc(n.Fn.Decorators, func(d ir.Value) bool {
		c := n.Fn.Parent.CallAt(d)
		if c == nil || len(c.Edges) != 1 || c.Edges[0].Fn != factory {
			return false
		}
		if len(c.Instr().Args) > 1 {
			return slices.ContainsFunc(c.Instr().Args[1:], func(arg ir.Value) bool { return named(c.At(arg)) })
		}
		return slices.ContainsFunc(factory.Params, func(p ir.Parameter) bool { return p.Default >= 0 && named(link.Ref{Fn: factory.Parent, V: p.Default}) })
	}) {
		return facts
	}
	for v := range call.Fn.Instrs {
		if base, selector, ok := call.At(ir.Value(v)).Step(); ok && base == keywords && selector == ir.Any {
			if f := s.Guards.At(call.At(ir.Value(v)), nil, n.state.Grammar.Family(), call.V); !f.Unreachable() {
				facts = facts.And(f.Settled())
			}
		}
	}
	return facts
}
