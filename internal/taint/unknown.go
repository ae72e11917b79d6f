package taint

import (
	"slices"

	"github.com/agentlint/agentlint/internal/ir"
	"github.com/agentlint/agentlint/internal/link"
	"github.com/agentlint/agentlint/internal/model"
	"github.com/agentlint/agentlint/internal/vocabulary"
	"github.com/agentlint/agentlint/sinks"
)

// unknown passes an outside call's receiver and arguments to its result. A
// field of what a client object returns is taken to come from its service, and
// what a lookup returns from the thing searched.
func (s *Search) unknown(n *node, c *link.Call) {
	if c.Instr().Flags&ir.Literal != 0 {
		if n.path != nil || n.state.isNot&anInstance == 0 {
			s.keywords(n, c)
		}
		return
	}
	if s.mapped(n, c) {
		return
	}
	keys := c.Fn.Keys(c.V)
	isField := slices.ContainsFunc(n.path.selectors(), func(selector string) bool { return !isElement(selector) && selector != content })
	receiver, isObject := c.Receiver(), false
	if receiver.Valid() && !s.isNamespace(receiver) {
		if isObject = true; !receiver.IsSelf() {
			s.vague(n, c, receiver.V, isField)
		}
	}
	if n.path != nil && slices.Contains(keys, n.path.head()) {
		s.keywords(n, c)
		return
	}
	if n.path.last() == content || isObject && isField || vocabulary.Lookup.Is(c.Name()) {
		return
	}
	if n.state.Grammar == sinks.SQL && n.path == nil && (vocabulary.Clause.Is(c.Name()) || vocabulary.Binding.Is(c.Name())) {
		s.clause(n, c)
		return
	}
	for i, arg := range c.Instr().Args[1:] {
		// A parser takes its text by position. A keyword is a setting, or another field.
		if !isField || keys == nil || keys[i] == "" || keys[i][0] == 0 {
			s.vague(n, c, arg, isField)
		}
	}
}

// clause follows what a query builder puts into SQL: a first argument that is text. It binds maps, records and later arguments.
func (s *Search) clause(n *node, c *link.Call) {
	if first := c.First("0"); first.Valid() && vocabulary.Clause.Is(c.Name()) {
		m := s.step(n, first.V).text(unseen)
		m.label.at, m.Vague, m.isNot = c.Ref, true, aDict|anInstance
		m.follow()
	}
}

// vague follows one operand of an unknown call. A field of the result is parsed from the operand's text, or is its field of the same name.
func (s *Search) vague(n *node, c *link.Call, v ir.Value, isField bool) {
	m := s.step(n, v).text(unseen).split()
	isReceiver := v == c.Receiver().V
	if m.label.at = c.Ref; isReceiver && s.sources.At(c.At(c.At(v).Place().Root)) != nil {
		m.label.how = converted // an accessor of the request itself
	} else {
		m.Vague = true
	}
	switch {
	case n.path.last() == content:
		m.path, m.read = s.push(content, nil), n.read
	case isField:
		m.with(n.path).follow()
		m.isNot = aDict | anInstance
	}
	if isReceiver {
		m.isNot |= aList | aDict // rows describe all their methods
	}
	m.follow()
}

// isNamespace tells a module or a class from an object.
func (s *Search) isNamespace(r link.Ref) bool {
	root := r.At(r.Place().Root)
	if root.Instr().Op == ir.Import {
		return true
	}
	for o := range s.Objects(r) {
		return o.Kind == link.Type || o.Kind == link.Outside && root.Instr().Op == ir.Global && s.refersTo(root, link.Outside)
	}
	return false
}

// refersTo judges a value by the first object that it can be.
func (s *Search) refersTo(r link.Ref, kind link.Kind) bool {
	for o := range s.Objects(r) {
		return o.Kind == kind
	}
	return false
}

// mapped follows a list through map(f, list), where f is an outside function that keeps or quotes text.
func (s *Search) mapped(n *node, c *link.Call) bool {
	if !mapsOver(c) || len(c.Instr().Args) != 3 {
		return false
	}
	m := s.step(n, c.Arg(2).V)
	for _, name := range s.Names(c.Arg(1)) {
		switch row := c.Fn.Module.Catalog.Match(name, true).Function; {
		case row == nil:
		case row.Op == model.ShellQuote && n.isList():
			if word, holds := m.in(m.Element("")).word(""); holds {
				m.Context = word.Listed(separatorOf(word.Grammar))
			}
		case row.Op == model.None || row.Op == model.Number:
			return true
		}
	}
	m.follow()
	return true
}

func mapsOver(c *link.Call) bool {
	return slices.ContainsFunc(c.Matches, func(m *model.Match) bool { return m.Callback != nil && m.Callback.Each != "" })
}
