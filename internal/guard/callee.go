package guard

import (
	"slices"

	"github.com/agentlint/agentlint/internal/constant"
	"github.com/agentlint/agentlint/internal/ir"
	"github.com/agentlint/agentlint/internal/limit"
	"github.com/agentlint/agentlint/internal/link"
	"github.com/agentlint/agentlint/internal/model"
)

// outcomeOf returns what a call of the project's own code says of the subject.
func (p *pass) outcomeOf(c *link.Call, q question) Facts {
	facts, read := impossible, false
	for i := range c.Edges {
		e := &c.Edges[i]
		if e.Fn == nil || len(c.Edges) > limit.Alternatives || len(c.Edges) > 1 && isStub(e.Fn) {
			continue
		}
		var here Facts
		if c.Op() != model.AnyOf || q.outcome.kind != returns {
			here = p.enter(e, &q, func(callee *pass) Facts { return callee.returning(q) })
		}
		facts, read = or(facts, here), true
	}
	if !read {
		return Facts{}
	}
	return facts
}

// sees reports whether a callee may be given the subject, or capture it.
func (p *pass) sees(e *link.Edge) bool {
	holds := func(v ir.Value) bool { return p.relationOf(v) > remote || p.held(v) != nil }
	return e.Fn != nil && (holds(e.Receiver) || slices.ContainsFunc(e.Args(), holds) || e.Fn.Parent == p.fn)
}

func (p *pass) isHanded(c *link.Call) bool {
	for i := range c.Edges {
		if p.sees(&c.Edges[i]) {
			return true
		}
	}
	return false
}

func isStub(fn *link.Func) bool {
	return len(fn.Blocks) == 1 && len(fn.Instrs) <= len(fn.Params)+6 && len(fn.Uses(ir.Value(max(len(fn.Params), 1)-1))) == 0
}

// enter returns what ask finds of the subject in a callee, over each way in which that is given it.
// The question is nil if it is how the result is derived.
func (p *pass) enter(e *link.Edge, q *question, ask func(callee *pass) Facts) (facts Facts) {
	if !p.sees(e) {
		return facts
	}
	each := q != nil && q.outcome.kind == falsy // a callback has run for all elements
	try := func(root ir.Value, path []string, given link.Ref, marks Mark) {
		s := p.subjectOf(constant.Of(link.Ref{Fn: e.Fn, V: root}), path, p.family)
		s.called = true
		p.depth++
		f := p.ask(e, s, q, ask)
		if given.Valid() && !f.Unreachable() && f.says() {
			f.Marks |= marks
			f = p.lift(given, "", f)
		}
		p.depth--
		facts = facts.And(f)
	}
	for index := range e.Fn.Params {
		for arg := range e.Arguments(index) {
			r, param := e.Site.At(arg.V), ir.Value(index)
			switch held := p.held(arg.V); {
			case held != nil && arg.Into == "" && (arg.From == "" || arg.From == held[0]):
				if path := held[min(len(arg.From), 1):]; len(path) == 0 || p.mentions(e.Fn, path[0], 1) {
					try(param, path, link.Ref{}, 0)
				}
			case p.relationOf(arg.V) <= remote:
			case arg.From == ir.Each && each:
				try(param, nil, r, every)
			case arg.From != "":
			case arg.Into != "":
				try(param, nil, r, 0)
			default:
				try(param, nil, r, 0)
				for _, key := range r.Fn.Keys(r.V) {
					if op := r.Instr().Op; (op == ir.Make || op == ir.Call) && key != "" && p.derives(Part(r, key)) {
						try(param, []string{key}, Part(r, key), 0)
					}
				}
			}
		}
	}
	for _, capture := range p.cells {
		cell := p.fn.Instrs[capture].Aux
		if at := slices.IndexFunc(e.Fn.Instrs, func(in ir.Instr) bool { return in.Op == ir.Cell && in.Aux == cell }); e.Fn.Parent == p.fn && at >= 0 {
			try(ir.Value(at), nil, p.root.At(capture).Arg(0), 0)
		}
	}
	return facts
}

// ask puts a question to the reading of a callee that serves all callers, and to one for this call if its arguments matter.
func (p *pass) ask(e *link.Edge, s subject, q *question, ask func(callee *pass) Facts) Facts {
	if len(e.Fn.Instrs) > limit.Checked {
		return Facts{}
	}
	if p.depth > limit.Validators && p.about(e.Fn).passes[s] == nil {
		p.consulted = allParams // a caller that is less deep may get further
		return Facts{}
	}
	common := p.pass(s)
	if common == nil || q != nil && !common.informs(*q) {
		return Facts{}
	}
	frame := p.Enter(e, p.root.Frame)
	if frame == nil {
		return Facts{}
	}
	if common.consulted == 0 {
		if facts := ask(common); common.consulted == 0 {
			return facts
		}
	}
	if p.spent > limit.GuardPasses {
		p.consulted = allParams
		return Facts{}
	}
	p.spent++
	s.root.Frame = frame
	own := p.pass(s)
	if own == nil {
		return Facts{}
	}
	facts := ask(own)
	p.consultArguments(e, own.consulted)
	return facts
}

// informs reports whether an outcome says anything, for some caller's arguments.
func (p *pass) informs(q question) bool {
	key := p.key(q.of(ir.NoValue))
	facts, seen := p.tests[key]
	if !seen {
		remember(&p.tests, key, facts) // recursion adds nothing
		facts = p.returning(q)
		for _, at := range p.fn.Returns() {
			if f := p.returningAt(at, q); f.Marks&(Listed|Contained) != 0 && f.Settled() != harmless {
				facts = facts.And(f) // a caller's arguments may switch the other ways off
			}
		}
		p.tests[key] = facts
	}
	return facts.says() || facts.rank != ordinary
}

// returning returns the facts at the returns that can give an outcome.
func (p *pass) returning(q question) Facts {
	facts := impossible
	for _, at := range p.fn.Returns() {
		facts = or(facts, p.returningAt(at, q))
	}
	return facts
}

func (p *pass) returningAt(at ir.Value, q question) Facts {
	facts, args := p.before(at), p.fn.Instrs[at].Args
	if q.outcome.kind == returns || q.result >= len(args) {
		return facts
	}
	result := p.value(args[q.result])
	if q.selector == "" && p.refuted(result, at, q.outcome) {
		return impossible
	}
	if q.selector != "" && q.outcome.kind%2 == 0 && q.outcome.kind != differs && !Part(result.Ref, q.selector).Valid() && (result.Instr().Op == ir.Make || result.Instr().Flags&ir.Literal != 0) {
		return impossible // an absent key or field is false
	}
	return facts.And(p.given(question{v: result.V, outcome: q.outcome, selector: q.selector}))
}

// refuted reports whether a branch before a return has shown that the result cannot have an outcome.
func (p *pass) refuted(result constant.Value, at ir.Value, o outcome) bool {
	if c := result.Call(); o.kind == isNil && c != nil && len(c.Edges) == 0 && c.Row == nil && len(c.Instr().Args) > 1 && len(p.Strings(result.With(c.Arg(1)))[0].Value) > 8 {
		return true // a call that is given a message builds an error
	}
	for block := p.fn.Instrs[at].Block; block > 0 && o.kind <= isNil; block = p.fn.Flow().Idom[block] {
		from, ok := p.fn.Branch(block)
		if !ok {
			continue
		}
		known := question{v: p.fn.Terminator(from).Args[0], outcome: truth(block == p.fn.Blocks[from].Succs[0])}
		for in := &p.fn.Instrs[known.v]; in.Op == ir.Compute && in.Name == ir.Not; in = &p.fn.Instrs[known.v] {
			known = question{v: in.Args[0], outcome: truth(known.outcome.kind == falsy)}
		}
		if in := &p.fn.Instrs[known.v]; in.Op == ir.Compute && in.Name == ir.Eq {
			known, _ = p.comparison(p.value(known.v), known.outcome.kind == truthy)
		}
		if known.v == result.V && known.outcome.kind <= isNil && known.outcome.kind%2 != o.kind%2 {
			return true
		}
	}
	return false
}
