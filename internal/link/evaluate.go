package link

import (
	"slices"
	"strings"

	"github.com/agentlint/agentlint/internal/ir"
	"github.com/agentlint/agentlint/internal/model"
	"github.com/agentlint/agentlint/internal/project"
)

// seed puts in what declarations say. A receiver is its class or any subclass,
// because a library's methods often have no caller in the project.
func (p *Program) seed(fn *Func) {
	m := fn.Module
	for i, param := range fn.Params {
		switch {
		case !(Ref{fn, ir.Value(i)}).IsSelf():
			if param.Kind == ir.Positional || param.Kind == ir.KeywordOnly || m.File.Language == project.Go {
				p.write(&fn.params[i], p.instances(m, param.Type))
			}
		case fn.Binding == ClassMethod:
			fn.params[i].set = p.one(Object{Kind: Type, Class: fn.Class, Open: len(fn.Class.Subs) > 0})
		default:
			fn.params[i].set = p.instanceOf(fn.Class, true)
		}
	}
	for i, t := range fn.Results {
		p.write(&fn.results[i], p.instances(m, t))
	}
	for _, d := range fn.Declared {
		fn.sets[d.Value] = p.union(fn.sets[d.Value], p.instances(m, d.Type))
	}
	if fn.Receiver != "" && fn.Class != nil {
		p.storeMember(fn.Class, true, fn.ShortName(), p.one(Object{Kind: Function, Fn: fn}))
	}
}

// evaluate brings one function's sets up to date, starting from the instructions whose cells have grown.
func (p *Program) evaluate(fn *Func) {
	changed := slices.Grow(p.changed[:0], len(fn.Instrs))[:len(fn.Instrs)]
	p.changed = changed
	clear(changed)
	for again := true; again; {
		again = false
		for v := range fn.Instrs {
			in := &fn.Instrs[v]
			touched := false
			for _, arg := range in.Args {
				touched = touched || changed[arg]
			}
			if changed[v] = false; !touched && !fn.stale[v] || in.Op == ir.Const {
				continue
			}
			fn.stale[v], p.current = false, Ref{fn, ir.Value(v)}
			grown := p.union(fn.sets[v], p.transfer(p.current))
			// A call also looks at its callee's receiver and inside a display, and an Extract at its call's arguments.
			changed[v] = grown != fn.sets[v] || touched && (in.Op == ir.Load || in.Op == ir.Make || in.Op == ir.Call && v+1 < len(fn.Instrs) && fn.Instrs[v+1].Op == ir.Extract)
			fn.sets[v], again = grown, again || changed[v] && in.Op == ir.Phi // a phi can come after its users
		}
		for i := range fn.Blocks {
			for _, v := range fn.Blocks[i].Phis {
				if p.union(fn.sets[v], p.transfer(Ref{fn, v})) != fn.sets[v] {
					fn.stale[v], again = true, true
				}
			}
		}
	}
}

func (p *Program) transfer(r Ref) set {
	fn, in, m := r.Fn, r.Instr(), r.Fn.Module
	var s set
	switch in.Op {
	case ir.Param:
		return p.read(&fn.params[r.V])
	case ir.Import:
		return p.importModule(m, in.Name, in.Aux)
	case ir.Global:
		return p.global(m, in.Name)
	case ir.Cell:
		return p.read(&m.cells[in.Aux].cell)
	case ir.SetGlobal, ir.SetCell:
		p.write(&p.variable(r).cell, fn.sets[in.Args[0]])
	case ir.Closure:
		nested := m.Funcs[in.Aux]
		for i, param := range nested.Params {
			if param.Default >= 0 {
				p.write(&nested.params[i], fn.sets[param.Default])
			}
		}
		return p.one(Object{Kind: Function, Fn: nested})
	case ir.NewClass:
		return p.one(Object{Kind: Type, Class: m.Classes[in.Aux]})
	case ir.Make:
		return p.makeBox(r)
	case ir.Load:
		switch base := fn.sets[in.Args[0]]; {
		case base == 0 || in.Flags&ir.Scalar != 0:
		case IsAttribute(in):
			return p.load(m, base, in.Name)
		default:
			return p.element(base, in.Name)
		}
	case ir.Store:
		p.store(r)
	case ir.Call:
		return p.apply(r, 0)
	case ir.Extract:
		return p.apply(r.Arg(0), int(in.Aux))
	case ir.Compute:
		return p.compute(r)
	case ir.Concat, ir.Phi:
		for _, arg := range in.Args {
			if in.Op == ir.Phi || p.isBox(fn.sets[arg]) {
				s = p.union(s, fn.sets[arg])
			}
		}
	case ir.Return:
		for i, arg := range in.Args[:min(len(in.Args), len(fn.results))] {
			p.write(&fn.results[i], fn.sets[arg])
		}
	}
	return s
}

// IsAttribute reports whether a Load or Store names an attribute or a struct field.
func IsAttribute(in *ir.Instr) bool {
	return in.Flags&ir.Subscript == 0 && in.Name != "" && in.Name[0] != 0
}

func (p *Program) isBox(s set) bool { return s != 0 && p.objects[p.sets[s][0]].Kind == container }

// makeBox gives a container an identity only if it may hold an object: it does already, or it starts empty.
func (p *Program) makeBox(r Ref) set {
	fn, in := r.Fn, r.Instr()
	useful := len(in.Args) == 0
	for _, arg := range in.Args {
		useful = useful || fn.sets[arg] != 0
	}
	if !useful {
		return 0
	}
	keys, positions := fn.Keys(r.V), 0
	if in.Name == ir.Tuple && keys == nil && len(in.Args) <= 8 {
		positions = len(in.Args)
	}
	s, box := p.newBox(boxKey{site: r}, positions)
	box.record = in.Name == ir.Record
	for i, arg := range in.Args {
		values := fn.sets[arg]
		if keys != nil && (keys[i] == ir.Spread || keys[i] == ir.Merge) {
			values = p.element(values, ir.Each)
		}
		if p.write(&box.all, values); i < positions {
			p.write(&box.positions[i], values)
		}
	}
	return s
}

func (p *Program) store(r Ref) {
	in := r.Instr()
	base, values := r.Fn.sets[in.Args[0]], r.Fn.sets[in.Args[1]]
	if values == 0 {
		return
	}
	if !IsAttribute(in) {
		p.storeElement(base, values)
		return
	}
	for o := range p.each(base) {
		switch o.Kind {
		case Type, Instance:
			p.storeMember(o.Class, o.Kind == Type, in.Name, values)
		case module:
			if x := p.packageVar(o.pkg, in.Name); x != nil {
				p.write(&x.cell, values)
			}
		}
	}
}

func (p *Program) compute(r Ref) set {
	in := r.Instr()
	var s set
	switch in.Name {
	case ir.Slice, "|":
		for _, arg := range in.Args {
			if p.isBox(r.Fn.sets[arg]) {
				s = p.union(s, r.Fn.sets[arg])
			}
		}
	case "/": // a path object, whichever side it is on
		for _, arg := range in.Args {
			for o := range p.each(r.Fn.sets[arg]) {
				if o.Kind == Foreign {
					s = p.union(s, p.returned(r, o.Name+".__truediv__", false))
				}
			}
		}
	}
	return s
}

// apply passes a call's arguments to its callees and returns one of its results.
func (p *Program) apply(r Ref, result int) set {
	if !p.hierarchy {
		return 0
	}
	var s set
	call := p.callAt(r, &p.scratch)
	for i := range call.Edges {
		e := &call.Edges[i]
		if result == 0 {
			p.pass(e)
		}
		switch {
		case e.New != nil:
			s = p.union(s, p.instanceOf(e.New, e.open))
		case e.deferred:
			bound := Object{Kind: Function, Fn: e.Fn, Shift: e.shift}
			for i := range e.args {
				if e.key(i) == "" && int(bound.Shift) < len(e.Fn.Params) {
					bound.Shift++
				}
			}
			s = p.union(s, p.one(bound))
		case result < len(e.Fn.results):
			s = p.union(s, p.read(&e.Fn.results[result]))
		}
	}
	if result > 0 {
		return s
	}
	for _, name := range call.Names {
		s = p.union(s, p.returned(r, name, true))
	}
	if call.Row != nil {
		s = p.union(s, p.builtin(call))
	}
	return s
}

func (p *Program) pass(e *Edge) {
	sets := e.Site.Fn.sets
	useful := false
	for _, arg := range e.args {
		useful = useful || sets[arg] != 0
	}
	switch {
	case !useful:
	case e.Fn == nil:
		for i, arg := range e.args {
			if field := e.FieldAt(i); field != "" && field != ir.Merge {
				p.storeMember(e.New, false, field, sets[arg])
			}
		}
	default:
		for i := range e.Fn.Params {
			if (Ref{e.Fn, ir.Value(i)}).IsSelf() {
				continue
			}
			for arg := range e.Arguments(i) {
				if values := sets[arg.V]; values != 0 && arg.Into != "" {
					collection, box := p.newBox(boxKey{site: Ref{e.Fn, ir.Value(i)}}, 0)
					p.write(&box.all, values)
					p.write(&e.Fn.params[i], collection)
				} else if arg.From == "" {
					p.write(&e.Fn.params[i], values)
				}
			}
		}
	}
}

// returned gives the type of an outside call's result: from a row, or from the convention for constructors.
func (p *Program) returned(r Ref, name string, conventions bool) set {
	m := r.Fn.Module
	if t := m.Catalog.Match(name, true).Returns; t != "" {
		return p.named(Foreign, t)
	}
	switch last := model.Last(name); {
	case !conventions || strings.HasPrefix(name, model.Unknown) || isPlainType(name):
	case r.Instr().Flags&ir.Literal != 0, m.File.Language == project.Python && isCapitalised(name):
		return p.named(Foreign, name)
	case m.File.Language == project.Go && strings.HasPrefix(last, "New") && len(last) > 3 && len(model.Segments(name)) == 2:
		return p.named(Foreign, name[:len(name)-len(last)]+last[3:])
	}
	return 0
}

// builtin applies the ops that move objects in and out of containers.
func (p *Program) builtin(call *Call) set {
	operand := func(i int) set {
		if r := call.Operand(i); r.Valid() {
			return r.Fn.sets[r.V]
		}
		return 0
	}
	switch call.Row.Op {
	case model.Same, model.Values, model.Record:
		return operand(0)
	case model.Get:
		return p.union(p.element(operand(0), ir.Each), operand(2))
	case model.Element:
		return p.element(operand(0), ir.Each)
	case model.GetAttr:
		if call.Operand(0).Valid() && call.Operand(1).Valid() {
			return p.union(p.computedMember(call.Operand(0), call.Operand(1)), operand(2))
		}
	case model.Items, model.Enumerate:
		if values := p.element(operand(0), ir.Each); values != 0 {
			pairs, outer := p.newBox(boxKey{site: call.Ref}, 0)
			pair, inner := p.newBox(boxKey{site: call.Ref, inner: true}, 2)
			p.write(&inner.positions[1], values)
			p.write(&outer.all, pair)
			return pairs
		}
	case model.Append:
		p.storeElement(operand(0), operand(1))
	case model.Extend:
		p.storeElement(operand(0), p.element(operand(1), ir.Each))
	case model.Put:
		p.storeElement(operand(0), operand(2))
	case model.Field:
		return operand(0)
	case model.Super:
		if call.Fn.Class != nil {
			return p.one(Object{Kind: super, Class: call.Fn.Class})
		}
	}
	return 0
}
