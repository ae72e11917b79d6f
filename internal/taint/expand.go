package taint

import (
	"slices"
	"strings"

	"github.com/agentlint/agentlint/internal/constant"
	"github.com/agentlint/agentlint/internal/ir"
	"github.com/agentlint/agentlint/internal/link"
	"github.com/agentlint/agentlint/internal/model"
	"github.com/agentlint/agentlint/internal/vocabulary"
	"github.com/agentlint/agentlint/sinks"
)

// expand adds the queries that a node's value depends on.
func (s *Search) expand(n *node) {
	in := n.Instr()
	if n.isImpossible() || s.overwritten(n) || n.only > 0 {
		return
	}
	if source := s.sources.At(n.Ref); source != nil && in.Op != ir.Param {
		s.hit(s.step(n, n.V), source)
		return
	}
	if s.wantsContent(n) && slices.ContainsFunc(n.Fn.Writes(), isEmit) {
		s.fileContent(n)
	}
	if x := s.Variable(n.Ref); x != nil {
		s.variable(n, x)
		return
	}
	if base, selector, ok := n.Step(); ok {
		s.load(n, base, selector)
		return
	}
	switch in.Op {
	case ir.Param:
		s.parameter(n)
	case ir.Phi:
		for i, arg := range in.Args {
			s.choice(n, arg, n.Fn.Blocks[in.Block].Preds[i])
		}
	case ir.Make:
		s.display(n)
	case ir.Concat:
		s.concat(n)
	case ir.Compute:
		s.compute(n)
	case ir.Call, ir.Load:
		s.call(n, n.Call(), 0)
	case ir.Extract:
		s.call(n, n.Arg(0).Call(), int(in.Aux))
	}
}

// choice follows the input of a phi that comes from a block.
func (s *Search) choice(n *node, input ir.Value, from int32) {
	m, to := s.step(n, input), n.Instr().Block
	if n.scope != nil && n.Fn == n.scope.fn && !n.scope.course.takes(n.Fn, from, to) {
		return
	}
	if m.use, m.class = n.Fn.Blocks[from].Last, n.class; !m.Sound {
		m.needs = s.reaching(m.needs, n.Fn, from, to)
	}
	m.follow()
}

// isList reports whether the node's value itself is the list that its context speaks of.
func (n *node) isList() bool { return n.path == nil && n.state.IsList() }

func (s *Search) load(n *node, base link.Ref, selector string) {
	if s.isValidatedNumber(base, selector) {
		return
	}
	m := s.step(n, base.V).with(s.push(selector, n.path))
	switch {
	case n.path.head() == content && selector == "name": // of a temporary file
		m.path = n.path
	case n.path == nil && m.position != "" && selector == ir.Each:
		m.path = s.push(m.position, nil)
	case n.path == nil && selector == ir.Each && m.Grammar == sinks.Argv && strings.Count(m.Prefix, constant.EndOfWord) == 1 && isTail(base):
		m.V, m.path, m.isNot, m.Prefix = base.Arg(0).V, nil, 0, ""
		m.Context = m.Listed(constant.EndOfWord) // the program has been put back before its arguments
	case n.path == nil && m.Mapped && selector == ir.Each:
		m = m.with(nil).in(m.Listed(separatorOf(m.Grammar)))
		m.isNot = 0
	case n.path == nil && !slices.ContainsFunc(n.Fn.Writes(), func(w link.Write) bool { return w.Target == n.V }), isReplacedLater(n.Ref):
		m.read = n.V
	}
	m.position = ""
	m.follow()
	if c := n.Call(); c != nil {
		s.step(n, c.Operand(2).V).follow() // the default
	}
}

// isReplacedLater reports whether the place that a value is loaded from is then given another. The value keeps what was there.
func isReplacedLater(r link.Ref) bool {
	if len(r.Fn.Writes()) == 0 {
		return false
	}
	place := r.Place()
	return slices.ContainsFunc(r.Fn.Writes(), func(w link.Write) bool {
		return w.Kind == link.Assign && w.Root == place.Root && slices.Equal(w.Path, place.Path) && r.Fn.Flow().AlwaysPrecedes(r.V, w.V)
	})
}

// isTail recognises words[1:] in a function that also starts a list with words[0].
func isTail(r link.Ref) bool {
	if in := r.Instr(); in.Op != ir.Compute || in.Name != ir.Slice || r.Arg(1).Instr().Name != "1" {
		return false
	}
	return slices.ContainsFunc(r.Fn.Uses(r.Arg(0).V), func(first ir.Value) bool {
		return r.Fn.Instrs[first].Op == ir.Load && r.Fn.Instrs[first].Name == "0" && slices.ContainsFunc(r.Fn.Uses(first), func(list ir.Value) bool {
			return r.Fn.Instrs[list].Op == ir.Make && len(r.Fn.Instrs[list].Args) == 1
		})
	})
}

// isValidatedNumber reports whether a field holds no text, in a class whose library enforces its annotations.
func (s *Search) isValidatedNumber(base link.Ref, name string) bool {
	for o := range s.Objects(base) {
		if o.Kind == link.Instance {
			field, _ := o.Class.Field(name)
			return field != nil && field.Type.IsClosed() && slices.ContainsFunc(o.Class.Outside, vocabulary.Validating.In)
		}
	}
	return false
}

func separatorOf(g sinks.Grammar) string {
	if g == sinks.Argv {
		return constant.EndOfWord
	}
	return " "
}

func (s *Search) display(n *node) {
	// A dict is no path or URL, whatever it holds.
	if g := n.state.Grammar; n.path == nil && n.Instr().Name == ir.Dict && (g == sinks.Path || g == sinks.URL) && !n.state.decoded && !n.state.Vague {
		return
	}
	before := []string{""}
	for key, element := range n.Elements() {
		m := s.step(n, element.V)
		switch spread := key == ir.Spread || key == ir.Merge; {
		case n.isList() && spread:
			m.rest(before)
			before = constant.Cross(before, s.Words(element, n.V))
		case n.isList():
			m.element(before, false)
			before = constant.Cross(before, s.Word(element))
		case spread:
			m.with(s.unordered(n.path)).follow()
		case n.path.overlaps(key):
			m.with(n.path.tail()).follow()
		}
	}
}

// element follows one element of a list, after each choice of the words before it.
func (m move) element(before []string, mapped bool) {
	m.label.how, m.isNot = placed, 0
	for _, words := range before {
		c := m.Element(words)
		c.Mapped = c.Mapped && mapped
		m.behind(c).follow()
	}
}

// rest follows a list that continues another.
func (m move) rest(before []string) {
	for _, words := range before {
		m.behind(m.Rest(words)).follow()
	}
}

func (s *Search) concat(n *node) {
	args, isText := n.Instr().Args, constant.IsText(n.Ref)
	switch {
	case n.path.last() == content && isText:
	case n.isList() && !isText:
		before := []string{""}
		for _, arg := range args {
			s.step(n, arg).rest(before)
			before = constant.Cross(before, s.Words(n.At(arg), n.V))
		}
	case n.path != nil && !isText:
		for _, arg := range args {
			s.step(n, arg).with(s.unordered(n.path)).follow()
		}
	default:
		s.template(n, s.Template(constant.Of(n.Ref)))
	}
}

func (s *Search) compute(n *node) {
	in := n.Instr()
	switch in.Name {
	case ir.Slice:
		m := s.step(n, in.Args[0])
		m.unquoted = m.unquoted || m.Grammar == sinks.Shell && n.path == nil && !m.IsList()
		if low := n.Arg(1).Instr(); low.Op != ir.Const || low.Aux != ir.Nil && low.Name != "0" {
			m.path = s.unordered(n.path)
		}
		m.follow()
	case ir.Repr:
		s.scalar(n, in.Args[0]).literal("").follow()
	case ir.Percent:
		if pieces := s.Template(constant.Of(n.Ref)); pieces != nil {
			s.template(n, pieces)
		} else {
			s.unknownTemplate(n, in.Args[0], in.Args[1:])
		}
	case "/":
		s.joinPath(n, []link.Argument{{V: in.Args[0]}, {V: in.Args[1]}}, true)
	case "|", "&", "*", ir.Opaque:
		for _, arg := range in.Args {
			m := s.step(n, arg)
			m.Vague = m.Vague || in.Name == ir.Opaque
			m.follow()
		}
	}
}

// container applies the ops that only move values in and out of collections.
func (s *Search) container(n *node, c *link.Call) bool {
	first, part := s.step(n, c.Operand(0).V), n.path.tail()
	first.isNot = 0
	inner := func(selector string, rest *path) {
		m := first.with(s.push(selector, rest))
		if n.isList() {
			m.Context = m.Element("")
		}
		m.follow()
	}
	switch c.Op() {
	case model.Same, model.Overlap:
		first.follow()
	case model.Element:
		first.with(s.push(ir.Each, n.path)).follow()
	case model.Keys:
		inner(ir.Key, part)
	case model.Values:
		inner(ir.Any, part)
	case model.Items:
		if part.head() != "1" {
			inner(ir.Key, part.tail())
		}
		if part.head() != "0" {
			inner(ir.Any, part.tail())
		}
	case model.Enumerate:
		if part.head() != "0" {
			inner(ir.Each, part.tail())
		}
	case model.Zip:
		for i, arg := range c.Operands() {
			if at := ir.Position(part.head()); at < 0 || at == i {
				first.V = arg.V
				inner(ir.Each, part.tail())
			}
		}
	case model.Gather:
		for _, arg := range c.Operands() {
			first.V = arg.V
			first.with(s.push(arg.From, part)).follow()
		}
	case model.Record:
		s.keywords(n, c)
		if !slices.Contains(n.Fn.Keys(c.V), n.path.head()) || n.path == nil {
			first.follow()
		}
	default:
		return false
	}
	return true
}

// keywords treats a call's keyword arguments as the fields of its result.
func (s *Search) keywords(n *node, c *link.Call) {
	for i, key := range n.Fn.Keys(c.V) {
		if m := s.step(n, c.Arg(i+1).V); key == ir.Merge {
			m.follow()
		} else if key != "" && n.path.overlaps(key) {
			m.with(n.path.tail()).follow()
		}
	}
}
