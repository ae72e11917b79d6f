package link

import (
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
			fn.params[i].set = p.ofClass(Type, fn.Class, len(fn.Class.Subs) > 0)
		default:
			fn.params[i].set = p.instanceOf(fn.Class, true)
		}
	}
	for i, t := range fn.Results {
		p.write(&fn.results[i], p.instances(m, t))
	}
	for _, d := range fn.Declared {
		if grown := p.union(fn.sets[d.Value], p.instances(m, d.Type)); grown != fn.sets[d.Value] {
			fn.sets[d.Value] = grown
			for _, user := range fn.Uses(d.Value) {
				fn.stale.add(user)
			}
		}
	}
	if fn.Receiver != "" && fn.Class != nil {
		p.storeMember(fn.Class, true, fn.name, p.function(fn, 0))
	}
}

// evaluate brings one function's sets up to date, starting from the instructions whose cells have grown.
func (p *Program) evaluate(fn *Func) {
	if len(p.touched) < len(fn.Instrs) {
		p.touched = make([]bool, 2*len(fn.Instrs))
	}
	for again := true; again; {
		again = false
		for v := fn.stale.take(0); v >= 0; v = fn.stale.take(v + 1) {
			in, touched := &fn.Instrs[v], p.touched[v]
			p.touched[v], p.current = false, Ref{fn, v}
			grown := p.union(fn.sets[v], p.transfer(p.current))
			// A call also looks at its callee's receiver and inside a display, and an Extract at its call's arguments.
			if grown == fn.sets[v] && (!touched || in.Op != ir.Load && in.Op != ir.Make && (in.Op != ir.Call || int(v)+1 == len(fn.Instrs) || fn.Instrs[v+1].Op != ir.Extract)) {
				continue
			}
			fn.sets[v], again = grown, again || in.Op == ir.Phi // a phi can come after its users
			for _, user := range fn.Uses(v) {
				if user > v || fn.Instrs[user].Op != ir.Phi || p.union(fn.sets[user], grown) != fn.sets[user] {
					fn.stale.add(user)
					p.touched[user], again = true, again || user <= v
				}
			}
		}
	}
}

func (p *Program) transfer(r Ref) set {
	fn, in, m := r.Fn, r.Instr(), r.Fn.Module
	switch in.Op {
	case ir.Param:
		return p.read(&fn.params[r.V])
	case ir.Import:
		return p.importModule(m, in.Name, in.Aux)
	case ir.Global:
		return p.global(m, fn.names[r.V])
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
		return p.function(nested, 0)
	case ir.NewClass:
		return p.ofClass(Type, m.Classes[in.Aux], false)
	case ir.Make:
		return p.makeBox(r)
	case ir.Load:
		switch base := fn.sets[in.Args[0]]; {
		case base == 0 || in.Flags&ir.Scalar != 0:
		case p.isFull(fn.sets[r.V]) && !p.spellings[fn.names[r.V]].getter: // a property's call is resolved from what load looks up
		case IsAttribute(in):
			return p.load(m, base, fn.names[r.V])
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
		return p.joined(r)
	case ir.Return:
		for i, arg := range in.Args[:min(len(in.Args), len(fn.results))] {
			p.write(&fn.results[i], fn.sets[arg])
		}
	}
	return 0
}

// joined returns a phi's inputs, or the containers among another instruction's operands.
func (p *Program) joined(r Ref) set {
	var all sum
	for _, arg := range r.Instr().Args {
		if s := r.Fn.sets[arg]; r.Instr().Op == ir.Phi || p.isBox(s) {
			all.add(&p.setTable, s)
		}
	}
	return all.result(&p.setTable)
}

// IsAttribute reports whether a Load or Store names an attribute or a struct field.
func IsAttribute(in *ir.Instr) bool { return in.Flags&(ir.Named|ir.Subscript) == ir.Named }

func (p *Program) isBox(s set) bool { return p.isContainer[p.first(s)] }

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
	s, box := p.newBox(boxAt(r), positions)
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
			p.storeMember(o.Class, o.Kind == Type, r.Fn.names[r.V], values)
		case module:
			if x := p.packageVar(o.pkg, r.Fn.names[r.V]); x != nil {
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
		return p.joined(r)
	case "/": // a path object, whichever side it is on
		for _, arg := range in.Args {
			for o := range p.each(r.Fn.sets[arg]) {
				if o.Kind == Foreign {
					if t := r.Fn.Module.Catalog.Match(o.Name+".__truediv__", true).Returns; t != "" {
						s = p.union(s, p.named(Foreign, t))
					}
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
	var all sum
	t, call := &p.setTable, p.resolver.callAt(r)
	for i := range call.Edges {
		e := &call.Edges[i]
		if result == 0 {
			p.pass(e)
		}
		switch {
		case e.New != nil:
			all.add(t, p.instanceOf(e.New, e.open))
		case e.deferred:
			shift := e.shift
			for i := range e.args {
				if e.key(i) == "" && int(shift) < len(e.Fn.Params) {
					shift++
				}
			}
			all.add(t, p.function(e.Fn, shift))
		case result < len(e.Fn.results):
			all.add(t, p.read(&e.Fn.results[result]))
		}
	}
	if result == 0 {
		for _, callee := range p.resolver.outside {
			all.add(t, p.returned(r, callee))
		}
		if call.Row != nil {
			all.add(t, p.builtin(call))
		}
	}
	return all.result(t)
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
			if sets[arg] == 0 {
				continue
			}
			if field := e.FieldAt(i); field != "" && field != ir.Merge {
				p.storeMember(e.New, false, p.symbol(field), sets[arg])
			}
		}
	default:
		for i := range e.Fn.Params {
			if (Ref{e.Fn, ir.Value(i)}).IsSelf() {
				continue
			}
			for arg := range e.Arguments(i) {
				if values := sets[arg.V]; values != 0 && arg.Into != "" {
					collection, box := p.newBox(boxAt(Ref{e.Fn, ir.Value(i)}), 0)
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
func (p *Program) returned(r Ref, callee *Object) set {
	m, name := r.Fn.Module, callee.Name
	if t := p.matchOf(callee, m.Catalog).Returns; t != "" {
		return p.named(Foreign, t)
	}
	switch last := model.Last(name); {
	case strings.HasPrefix(name, model.Unknown) || isPlainType(name):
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
			pairs, outer := p.newBox(boxAt(call.Ref), 0)
			pair, inner := p.newBox(boxAt(call.Ref).inner(), 2)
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
			return p.once(&call.Fn.Class.super, Object{Kind: super, Class: call.Fn.Class})
		}
	}
	return 0
}
