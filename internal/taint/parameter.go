package taint

import (
	"go/token"
	"iter"
	"slices"
	"strings"

	"github.com/agentlint/agentlint/internal/constant"
	"github.com/agentlint/agentlint/internal/guard"
	"github.com/agentlint/agentlint/internal/ir"
	"github.com/agentlint/agentlint/internal/limit"
	"github.com/agentlint/agentlint/internal/link"
	"github.com/agentlint/agentlint/internal/project"
	"github.com/agentlint/agentlint/internal/vocabulary"
	"github.com/agentlint/agentlint/sinks"
	"github.com/agentlint/agentlint/sources"
)

// A Hit is a source that a search has reached, and in what state.
type Hit struct {
	State
	Source   *sources.Source
	Position *sinks.Position
	Open     sinks.Hazard // what gets through

	node *node
}

func (s *Search) hit(m move, source *sources.Source) {
	n := m.parent
	closed, pattern := s.sources.Declared(source, n.path.selectors())
	if closed || n.path.last() == content || s.isEnvelope(source, n.path.head()) {
		return
	}
	if source.Kind == sources.Public {
		mark(n, weak)
	} else {
		mark(n, strong)
	}
	if s.isScout() {
		return
	}
	if pattern != "" && s.Guards != nil {
		m.Cleared |= s.Guards.Admitted(pattern)
	}
	for _, prefix := range s.Fill(m.Prefix, nil) {
		h := &Hit{State: m.refilled(prefix, nil).State, Source: source, node: n}
		if h.Position = s.Reader.Position(h.Context); !h.Sound {
			h.Open = h.Position.Open(h.Cleared)
		}
		n.hits = append(n.hits, h)
	}
}

// isEnvelope recognises the parts of an SDK's request that the transport fills, not the model.
func (s *Search) isEnvelope(source *sources.Source, field string) bool {
	if source.Instr().Op != ir.Param || !vocabulary.Envelope.Is(field) || source.Fn.Module.File.Language == project.Go && !token.IsExported(field) {
		return false
	}
	t := source.Fn.Params[source.V].Type
	return t != nil && strings.HasSuffix(t.Name, "Request") && s.TypeClass(source.Fn.Module, t) == nil
}

func (s *Search) parameter(n *node) {
	if n.IsSelf() && !s.receiver(n) {
		return
	}
	m := s.step(n, n.V)
	m.Facts = m.And(s.decoratorChecks(n))
	if n.scope != nil && n.scope.fn == n.Fn {
		if m.Facts != n.state.Facts {
			m.follow()
			return
		}
		n.scope.params = append(n.scope.params, n)
		for i := 0; i < len(n.scope.waiting); i++ {
			s.resume(n.scope.waiting[i], n)
		}
		return
	}
	if source := s.sources.At(n.Ref); source != nil && n.scope == nil && !s.isInnerStep(source) {
		s.hit(s.decoratorEncodings(m), source)
		return
	}
	if n.Fn.Module.File.Language == project.Python {
		s.sharedState(n)
	}
	called := false
	for e := range nearestFirst(n.Fn) {
		if !slices.Contains(s.wrappersOf(n.Fn), e) {
			called = called || !e.Guessed && e.Site.Fn != n.Fn && e.Site.Fn.Parent != nil // a module's own body only shows how to use it
			s.caller(m, e)
		}
	}
	// A function that guards the code that it runs is judged even if the project calls it too.
	if called && m.Grammar.Family() == sinks.Python {
		called = !s.isScout() && (s.Guards == nil || !slices.ContainsFunc(m.Notes(guard.Denylist, guard.Syntax), func(note *guard.Note) bool { return note.Test.Fn == n.Fn }) ||
			!slices.ContainsFunc(n.Fn.Callers, func(e *link.Edge) bool { return !s.Strings(constant.Of(e.Passed(int(n.V))))[0].Known() }))
	}
	if !called && m.jumps == 0 && n.scope == nil && isPublic(n.Ref) && !s.isOutsideObject(n) && (s.isScout() || !m.Sound && (m.Facts != guard.Facts{} || m.Grammar != sinks.Path)) {
		s.hit(m, &sources.Source{Ref: n.Ref, Kind: sources.Public, Name: n.Instr().Name})
	}
}

// nearestFirst puts the callers in a function's own file first, so that of equally short traces the most local is shown.
func nearestFirst(fn *link.Func) iter.Seq[*link.Edge] {
	return func(yield func(*link.Edge) bool) {
		for _, near := range []bool{true, false} {
			for _, e := range fn.Callers {
				if e.Site.Fn.Module == fn.Module == near && !yield(e) {
					return
				}
			}
		}
	}
}

func (s *Search) caller(m move, e *link.Edge) {
	n := m.parent
	self, possible := s.receiverClass(n, e, e.Site.Fn.Class)
	needs, met := s.answers(n, e, nil)
	if !possible || !met || s.mistyped(e, n.V) {
		return
	}
	if m = m.leaving(e.Site, e.Site.V); m.scope != nil && !encloses(m.scope.fn, e.Site.Fn) {
		m.scope, m.jumps = nil, m.jumps+1
	}
	m.self, m.class, m.needs, m.Vague, m.label = self, n.class, needs, m.Vague || e.Guessed, edge{how: passed, at: e.Site}
	m.arguments(n, e)
}

// mistyped reports whether one of a call's many possible callees declares another type than the record that it would be given.
func (s *Search) mistyped(e *link.Edge, param ir.Value) bool {
	given, declared := e.Passed(int(param)), e.Fn.Params[param].Type
	if len(e.Site.Call().Edges) <= limit.Guesses || !given.Valid() || declared == nil || (link.Ref{Fn: e.Fn, V: param}).IsSelf() {
		return false
	}
	class, isRecord := s.TypeClass(e.Fn.Module, declared), false
	for o := range s.Objects(given) {
		if isRecord = o.Kind == link.Instance; !isRecord || class != nil && (o.Class.Related(class) || len(class.Interface) > 0 || slices.Contains(class.Outside, "typing.Protocol")) {
			return false
		}
	}
	return isRecord && (class != nil || slices.ContainsFunc(s.TypeNames(e.Fn.Module, declared), func(name string) bool { return name == "builtins.str" || name == "pathlib.Path" }))
}

// isInnerStep recognises a method that looks like a tool's, but that the tool's real entry calls after its checks.
func (s *Search) isInnerStep(source *sources.Source) bool {
	return source.Tool != nil && source.Tool.Row.Shape && slices.ContainsFunc(source.Fn.Callers, func(e *link.Edge) bool {
		outer, passed := e.Site.Fn, e.Passed(int(source.V))
		return outer != source.Fn && outer.Class == source.Fn.Class && s.sources.Tool(outer) != nil && passed.Valid() &&
			!slices.ContainsFunc(outer.Callers, func(back *link.Edge) bool { return back.Site.Fn == source.Fn })
	})
}

// isOutsideObject reports whether a node asks for a field of a parameter whose class belongs to another library, such as an application's handle.
func (s *Search) isOutsideObject(n *node) bool {
	t := n.Fn.Params[n.V].Type
	if t != nil && vocabulary.WebPackage.In(t.Package) {
		return true // a person sends it
	}
	if n.path == nil || t == nil || s.TypeClass(n.Fn.Module, t) != nil {
		return false
	}
	names := s.TypeNames(n.Fn.Module, t)
	return len(names) > 0 && !slices.ContainsFunc(names, vocabulary.Carrier.In)
}

func isPublic(param link.Ref) bool {
	fn := param.Fn
	name := fn.ShortName()
	switch {
	case param.IsSelf() || fn.Parent == nil || fn.Parent.Parent != nil:
		return false
	case name == "main": // the operator calls it
		return false
	case fn.Module.File.Language == project.Go:
		return token.IsExported(name)
	}
	return !strings.HasPrefix(name, "_") && name != "<lambda>" || name == "__call__"
}

// capturedChecks returns what an enclosing function has established of a variable when it makes a closure.
func (s *Search) capturedChecks(n *node, closure link.Ref) guard.Facts {
	read := slices.IndexFunc(closure.Fn.Instrs, func(in ir.Instr) bool { return in.Op == ir.Cell && in.Aux == n.Instr().Aux })
	if s.Guards == nil || n.state.Sound || read < 0 {
		return guard.Facts{}
	}
	return s.Guards.At(closure.At(ir.Value(read)), n.path.selectors(), n.state.Grammar.Family(), closure.V).Settled()
}
