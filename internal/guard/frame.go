package guard

import (
	"github.com/agentlint/agentlint/internal/constant"
	"github.com/agentlint/agentlint/internal/ir"
	"github.com/agentlint/agentlint/internal/link"
	"github.com/agentlint/agentlint/sinks"
)

// A validator is read once for all its callers, and again for one call only if it has asked
// what a parameter holds. To know that, a pass reads constants through the methods here.

// A paramSet has a bit for each parameter. The last bit stands for all later ones.
type paramSet uint64

const allParams = ^paramSet(0)

func paramAt(index int) paramSet { return 1 << min(index, 63) }

// An origin holds the parameters that a value may be made from, and those of them that it may be a copy or a part of.
type origin struct{ made, copied paramSet }

func (a *Analyzer) originsOf(fn *link.Func) []origin {
	known := a.about(fn)
	if known.origins != nil {
		return known.origins
	}
	known.origins = make([]origin, len(fn.Instrs))
	var work []ir.Value
	add := func(v ir.Value, from origin) {
		r, own := link.Ref{Fn: fn, V: v}, known.origins[v]
		if !constant.MayCopy(r) {
			from.copied = 0
		}
		if both := (origin{own.made | from.made, own.copied | from.copied}); both != own && !r.IsSelf() {
			known.origins[v], work = both, append(work, v)
		}
	}
	for i := range fn.Params {
		add(ir.Value(i), origin{paramAt(i), paramAt(i)})
	}
	for len(work) > 0 {
		for ; len(work) > 0; work = work[1:] {
			for _, user := range fn.Uses(work[0]) {
				add(user, known.origins[work[0]])
			}
		}
		for _, w := range fn.Writes() {
			add(w.Root, known.origins[w.Value])
			add(w.Target, known.origins[w.Value])
		}
	}
	return known.origins
}

func (p *pass) originOf(v constant.Value) origin {
	if !p.called || v.Fn != p.fn || !v.Valid() || v.Instr().Op == ir.Const {
		return origin{}
	}
	from := p.originsOf(p.fn)[v.V]
	if own := paramAt(int(p.root.V)); from.made&own != 0 && p.isModelsText() {
		return origin{from.made &^ own, from.copied &^ own}
	}
	return from
}

// isModelsText reports whether the subject is a parameter that holds nothing else, so that no caller makes
// a constant of it. A record can hold settings too, and a caller can normalise a path.
func (p *pass) isModelsText() bool {
	if p.path != "" || p.family == sinks.Path || p.root.Instr().Op != ir.Param || paramAt(int(p.root.V)) == paramAt(63) {
		return false
	}
	if p.onlyText == undecided {
		p.onlyText = yes
		for v := range p.fn.Instrs {
			r := p.root.At(ir.Value(v))
			if base, selector, ok := r.Step(); ok && selector[0] != 0 && ir.Position(selector) < 0 && !isCallee(r) && p.originsOf(p.fn)[base.V].copied&paramAt(int(p.root.V)) != 0 {
				p.onlyText = no
			}
		}
	}
	return p.onlyText == yes
}

// consult records that an answer rests on what a value holds.
func (p *pass) consult(v constant.Value) constant.Value {
	p.consulted |= p.originOf(v).made
	return v
}

// consultArguments does so for what a call passes to some of its callee's parameters.
func (p *pass) consultArguments(e *link.Edge, params paramSet) {
	for index := range e.Fn.Params {
		if params&paramAt(index) != 0 {
			for arg := range e.Arguments(index) {
				p.consult(p.value(arg.V))
			}
		}
	}
}

func (p *pass) Strings(v constant.Value) []constant.Text { return p.Evaluator.Strings(p.consult(v)) }

func (p *pass) Members(v constant.Value) []constant.Text { return p.Evaluator.Members(p.consult(v)) }

func (p *pass) Truth(v constant.Value) (truth, known bool) {
	p.consulted |= p.originOf(v).copied
	return p.Evaluator.Truth(v)
}

func (p *pass) Definitions(v constant.Value) []constant.Value {
	p.consulted |= p.originOf(v).copied
	return p.Evaluator.Definitions(v)
}

func (p *pass) Template(v constant.Value) []constant.Piece {
	p.consult(v.With(constant.FormatOf(v.Ref)))
	return p.Evaluator.Template(v)
}
