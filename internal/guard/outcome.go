package guard

import (
	"go/token"
	"slices"
	"strings"

	"github.com/agentlint/agentlint/internal/constant"
	"github.com/agentlint/agentlint/internal/ir"
	"github.com/agentlint/agentlint/internal/link"
	"github.com/agentlint/agentlint/internal/model"
	"github.com/agentlint/agentlint/internal/project"
)

// An outcome is what a branch has learned of a value.
type outcome struct {
	kind outcomeKind
	text string // for equals and differs
}

type outcomeKind uint8

const (
	truthy outcomeKind = iota
	falsy
	notNil
	isNil
	differs
	equals
	returns // of a call: that it did not raise
)

func truth(is bool) outcome {
	if is {
		return outcome{kind: truthy}
	}
	return outcome{kind: falsy}
}

// A question asks what an outcome of a value, or of one of its parts, says of the subject.
type question struct {
	v        ir.Value
	outcome  outcome
	selector string
	result   int
}

func (q question) of(v ir.Value) question {
	q.v = v
	return q
}

// A questionKey is a question in a form that is quick to compare.
type questionKey struct {
	v    ir.Value
	form int32
}

func (a *Analyzer) key(q question) questionKey {
	if q.selector == "" && q.outcome.text == "" {
		return questionKey{q.v, int32(q.result)<<8 | int32(q.outcome.kind)}
	}
	form := a.questions[q.of(0)]
	if form == 0 {
		form = -int32(len(a.questions) + 1)
		a.questions[q.of(0)] = form
	}
	return questionKey{q.v, form}
}

// remember stores a value in a map, which it makes if need be, since most passes never use theirs.
func remember[K comparable, V any](m *map[K]V, key K, value V) {
	if *m == nil {
		*m = map[K]V{}
	}
	(*m)[key] = value
}

func (p *pass) given(q question) Facts {
	q.v = p.root.At(q.v).Original().V
	r := p.value(q.v)
	in := r.Instr()
	switch {
	case q.outcome.kind == returns:
		return Facts{}
	case in.Op == ir.Phi:
		return p.chosen(q)
	case in.Op == ir.Compute && in.Name == ir.Not && q.outcome.kind <= falsy:
		return p.given(question{v: in.Args[0], outcome: truth(q.outcome.kind == falsy)})
	case in.Op == ir.Compute && in.Name == ir.Eq && q.outcome.kind <= falsy:
		if inner, ok := p.comparison(r, q.outcome.kind == truthy); ok {
			return p.given(inner).And(p.test(q))
		}
	case in.Op == ir.Extract:
		q.v, q.result = in.Args[0], int(in.Aux)
		return p.given(q)
	case q.selector != "":
		if part := Part(r.Ref, q.selector); part.Valid() {
			return p.given(question{v: part.V, outcome: q.outcome})
		}
	case p.excludes(r, q.outcome):
		return impossible
	case in.Op == ir.Make && len(in.Args) == 0 && q.outcome.kind == truthy:
		return p.filled(r.Ref).And(p.test(q))
	case in.Op == ir.Make && len(in.Args) == 0 && q.outcome.kind == falsy:
		return p.unfilled(r.Ref).And(p.test(q))
	case r.Call() != nil && r.Call().Name() == "bool" && len(in.Args) == 2:
		return p.given(q.of(in.Args[1]))
	}
	if base, selector, ok := r.Step(); ok && q.selector == "" && selector[0] != 0 && isVerdict(base) {
		return p.given(question{v: base.V, outcome: q.outcome, selector: selector}).And(p.test(q))
	}
	return p.test(q)
}

// filled returns what a collection that started empty shows by having an element: the facts where one was added.
func (p *pass) filled(collection link.Ref) Facts {
	facts, added := impossible, false
	p.steps++ // the answer depends on the ways that have been solved so far
	for _, w := range p.fn.Writes() {
		if w.Root == collection.V {
			facts, added = or(facts, p.before(w.V)), true
		}
	}
	if !added || isGivenAway(collection) {
		return Facts{}
	}
	return facts
}

// isGivenAway reports whether a value may be changed through a callee. One that only hands it back does not count.
func isGivenAway(r link.Ref) bool {
	same := r.HandedBack()
	isPassed := func(r link.Ref) bool {
		return slices.ContainsFunc(r.Handovers(), func(h link.Handover) bool { return !slices.Contains(same, h.Site) || h.Fn.Mutates(h.Param) })
	}
	return isPassed(r) || slices.ContainsFunc(same, isPassed) ||
		slices.ContainsFunc(r.Fn.Writes(), func(w link.Write) bool { return slices.Contains(same, r.At(w.Root)) })
}

// unfilled returns what a list of objections shows by being empty: that the tests which add to it went the other way.
func (p *pass) unfilled(list link.Ref) (facts Facts) {
	flow := p.fn.Flow()
	branch := func(block int32) (int32, bool) {
		from, ok := p.fn.Branch(block)
		return from, ok && !p.isLoop(from)
	}
	for _, w := range p.fn.Writes() {
		if w.Root != list.V || w.Kind != link.Add {
			continue
		}
		from, is := branch(w.Instr().Block)
		if !is || p.derives(w.At(w.Value)) && p.fn.Instrs[w.Value].Op != ir.Concat {
			continue // a list that collects parts of the text is a filter
		}
		// What is added after the list has been looked at says nothing there.
		if slices.ContainsFunc(p.fn.Uses(list.V), func(user ir.Value) bool { return p.fn.Instrs[user].Op != ir.Load && flow.Precedes(user, w.V) }) {
			continue
		}
		shown := p.given(question{v: p.fn.Terminator(from).Args[0], outcome: truth(w.Instr().Block != p.fn.Blocks[from].Succs[0])})
		for block := from; block > 0 && !flow.Dominates(block, list.Instr().Block); block = flow.Idom[block] {
			if _, nested := branch(block); nested {
				shown = only(shown, 0, Denylist) // an outer test may have spared it
			}
		}
		facts = facts.And(shown.Settled())
	}
	return facts
}

func isVerdict(r link.Ref) bool {
	op := r.Instr().Op
	return op == ir.Phi || op == ir.Make || op == ir.Extract || op == ir.Call && len(r.Call().Edges) > 0
}

// Part returns what a display or a constructor call puts under a selector.
func Part(r link.Ref, selector string) link.Ref {
	if r.Instr().Op == ir.Make {
		for key, element := range r.Elements() {
			if key == selector {
				return element
			}
		}
	} else if c := r.Call(); c != nil && r.Instr().Op == ir.Call {
		for i := range c.Edges {
			e := &c.Edges[i]
			for at, arg := range e.Args() {
				if e.Fn == nil && e.FieldAt(at) == selector {
					return r.At(arg)
				}
			}
		}
		if at := slices.Index(r.Fn.Keys(r.V), selector); at >= 0 && (len(c.Edges) == 0 || c.Edges[0].New != nil) {
			return r.Arg(at + 1)
		}
	}
	return r.At(ir.NoValue)
}

// comparison reads "x == constant" as an outcome of x.
func (p *pass) comparison(eq constant.Value, equal bool) (question, bool) {
	for side := range 2 {
		text, kind, ok := p.symbol(eq.With(eq.Arg(1 - side)))
		if !ok {
			continue
		}
		q := question{v: eq.Arg(side).V, outcome: outcome{differs, text}}
		switch {
		case kind == ir.Nil:
			q.outcome = outcome{kind: notNil}
		case kind == ir.Bool:
			q.outcome = truth(text == "true" == equal)
			return q, true
		case text == "":
			q.outcome = truth(true)
		}
		if equal {
			q.outcome.kind++
		}
		return q, true
	}
	return question{}, false
}

// symbol spells a constant, or a named one such as a member of an enum.
func (p *pass) symbol(v constant.Value) (text string, kind ir.ConstKind, ok bool) {
	in := v.Instr()
	if in.Op == ir.Const {
		return in.Name, min(in.Aux, ir.Nil), true
	}
	if in.Op == ir.Load && link.IsAttribute(in) && token.IsExported(in.Name) && !p.derives(v.Ref) {
		for o := range p.Objects(v.Arg(0)) {
			if o.Kind == link.Type || o.Kind == link.Outside {
				return "." + in.Name, ir.Number, true
			}
		}
	}
	return "", 0, false
}

// excludes reports whether a value plainly cannot have an outcome.
func (p *pass) excludes(r constant.Value, o outcome) bool {
	in := r.Instr()
	if text, kind, ok := p.symbol(r); ok {
		is, isConstant := constant.Truthy(in)
		switch o.kind {
		case truthy, falsy:
			return isConstant && is != (o.kind == truthy)
		case notNil, isNil:
			return (kind == ir.Nil) != (o.kind == isNil) && (in.Op == ir.Const || o.kind == isNil && p.fn.Module.File.Language == project.Go)
		}
		// A named constant may equal any literal.
		return (text == o.text) != (o.kind == equals) && (in.Op == ir.Const) != strings.HasPrefix(o.text, ".")
	}
	c := r.Call()
	filled := in.Op == ir.Concat && constant.IsText(r.Ref) || in.Op == ir.Make && len(in.Args) > 0 ||
		r.Op() == model.NewError || r.Op() == model.Printf || r.Op() == model.Format || c != nil && len(c.Edges) > 0 && c.Edges[0].New != nil
	return o.kind == falsy && filled || o.kind == isNil && (filled || in.Op == ir.Make || in.Op == ir.Global)
}
