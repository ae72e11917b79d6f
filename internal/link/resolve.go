package link

import (
	"slices"
	"strings"

	"github.com/agentlint/agentlint/internal/ir"
	"github.com/agentlint/agentlint/internal/limit"
	"github.com/agentlint/agentlint/internal/model"
	"github.com/agentlint/agentlint/internal/slab"
)

// A resolver works out what calls refer to, from the sets as they stand. Once those have settled, several can work at once.
type resolver struct {
	*Program
	call    Call      // its memory serves each call in turn
	outside []*Object // for the call's Names

	calls   slab.Of[Call]
	edges   slab.Of[Edge]
	texts   slab.Of[string]
	matches slab.Of[*model.Match]
}

func (p *resolver) start(r Ref) *Call {
	c := &p.call
	c.Ref, c.Edges, c.Names, c.Matches, c.Row, p.outside = r, c.Edges[:0], c.Names[:0], c.Matches[:0], nil, p.outside[:0]
	return c
}

// keep returns a lasting copy of the current call.
func (p *resolver) keep() *Call {
	c := &p.call
	return p.calls.New(Call{c.Ref, p.edges.Clone(c.Edges), p.texts.Clone(c.Names), p.matches.Clone(c.Matches), c.Row})
}

func (p *resolver) addName(o *Object) {
	p.call.Names, p.outside = append(p.call.Names, o.Name), append(p.outside, o)
}

func (p *resolver) memberOf(o *Object, name symbol) set {
	if p.settled {
		return p.settledMember(o, name)
	}
	return p.member(o, name)
}

// matchOf returns the rows for an outside name.
func (p *Program) matchOf(o *Object, catalog *model.Catalog) *model.Match {
	if o.match != nil && o.match.Catalog == catalog {
		return o.match
	}
	m := catalog.Match(o.Name, true)
	if !p.settled {
		o.match = m
	}
	return m
}

// callAt resolves a call. The result is good until the next.
func (p *resolver) callAt(r Ref) *Call {
	c, callee := p.start(r), r.Arg(0)
	p.addTargets(callee, &Edge{Site: r, args: r.Instr().Args[1:], keys: r.Fn.Keys(r.V)})
	if len(c.Edges)+len(c.Names) == 0 && callee.Instr().Op == ir.Load && IsAttribute(callee.Instr()) {
		p.addName(p.unknownName(callee))
	}
	resolved := len(c.Edges) > 0
	for _, o := range p.outside {
		m := p.matchOf(o, r.Fn.Module.Catalog)
		if m.Empty || resolved && !m.Exact {
			continue
		}
		if c.Matches = append(c.Matches, m); c.Row == nil {
			c.Row = m.Function
		}
		if m.Callback != nil {
			p.addCallback(m.Callback)
		}
	}
	return c
}

// unknownName spells a member of an unresolved receiver by its last few attributes, as ?.stdin.write.
func (p *resolver) unknownName(r Ref) *Object {
	var chain [3]symbol
	for i := 0; i < len(chain) && r.Instr().Op == ir.Load && IsAttribute(r.Instr()); i++ {
		chain[i], r = r.Fn.names[r.V], r.Arg(0)
	}
	o := p.unknown[chain]
	if o == nil {
		o = &Object{Kind: Outside, Name: model.Unknown}
		for _, part := range slices.Backward(chain[:]) {
			if part != 0 {
				o.Name += "." + p.spellings[part].text
			}
		}
		if !p.settled {
			p.unknown[chain] = o
		}
	}
	return o
}

func (p *resolver) addTargets(callee Ref, base *Edge) {
	if callee.Fn.sets[callee.V] == 0 {
		return
	}
	base.Receiver, base.Callee = receiverOf(callee), callee.V
	for o := range p.Objects(callee) {
		switch o.Kind {
		case Function:
			p.call.addEdge(base, o)
		case Type:
			p.call.addConstructor(*base, o)
		case Instance:
			called := *base
			called.Receiver = callee.V
			for method := range p.each(p.memberOf(o, p.callMethod)) {
				switch method.Kind {
				case Function:
					p.call.addEdge(&called, method)
				case Outside:
					p.addName(method)
				}
			}
		case Outside:
			p.addName(o)
		case Foreign:
			p.addName(&Object{Kind: Outside, Name: o.Name + ".__call__"})
		}
	}
}

func receiverOf(callee Ref) ir.Value {
	if in := callee.Instr(); in.Op != ir.Load || !IsAttribute(in) {
		return ir.NoValue
	}
	base := callee.Arg(0)
	if in := base.Instr(); in.Op == ir.Call && base.Arg(0).Instr().Op == ir.Global && base.Arg(0).Instr().Name == "super" && len(base.Fn.Params) > 0 {
		return 0
	}
	return base.V
}

func (c *Call) addEdge(base *Edge, o *Object) {
	c.Edges = append(c.Edges, *base)
	e := &c.Edges[len(c.Edges)-1]
	if e.Fn, e.shift = o.Fn, o.Shift; o.Shift == 0 || o.Fn.Binding == Unbound {
		e.Receiver = ir.NoValue
	}
}

// addConstructor adds the __init__ that runs, and the generated constructor that sets declared fields.
func (c *Call) addConstructor(e Edge, class *Object) {
	e.New, e.open, e.Receiver = class.Class, class.Open, ir.NoValue
	if init := class.Class.init; init != nil {
		written := e
		written.Fn, written.shift = init, 1
		c.Edges = append(c.Edges, written)
		e.byKeyword = true
	}
	c.Edges = append(c.Edges, e)
}

func (p *resolver) addCallback(row *model.Callback) {
	c, catalog := &p.call, p.call.Fn.Module.Catalog
	function := c.First(row.Function)
	if !function.Valid() {
		return
	}
	e := Edge{Site: c.Ref, deferred: row.Deferred}
	if row.Forward != "" {
		from, keys := catalog.Operand(row.Forward).Position, c.Fn.Keys(c.V)
		for i, arg := range c.Instr().Args[1:] {
			if i >= from && arg != function.V {
				if e.args = append(e.args, arg); keys != nil {
					e.keys = append(e.keys, keys[i])
				}
			}
		}
	} else if packed := c.First(row.Spread + row.Each); packed.Valid() {
		e.args, e.keys, e.each = []ir.Value{packed.V}, []string{ir.Spread}, row.Each != ""
		if in := packed.Instr(); in.Op == ir.Make && row.Spread != "" {
			e.args, e.keys = in.Args, c.Fn.Keys(packed.V)
		}
	}
	p.addTargets(function, &e)
}

// resolveCalls records, once the sets have settled, what each call refers to.
func (p *resolver) resolveCalls(fn *Func) {
	for v := range fn.Instrs {
		r := Ref{fn, ir.Value(v)}
		switch in := r.Instr(); {
		case in.Op == ir.Call:
			c := p.callAt(r)
			p.guess(c)
			c.matchOwnNames()
			fn.calls[v] = p.keep()
		case in.Op == ir.Load && IsAttribute(in) && p.isProperty(r):
			fn.calls[v] = p.keep()
		}
	}
}

// guess links a method of an unknown receiver by name, if few definitions fit and no library row has it.
func (p *Program) guess(c *Call) {
	callee := c.Arg(0)
	if len(c.Edges) > 0 || len(c.Names) != 1 || !strings.HasPrefix(c.Names[0], model.Unknown) || c.Row != nil {
		return
	}
	// A chain that passes a method which the project does not define belongs to a library.
	if made := callee.Arg(0).Call(); made != nil && made.Row == nil && len(made.Edges) == 0 && made.Receiver().Valid() && len(p.methods[made.Name()]) == 0 && len(made.Fn.Uses(made.V)) == 1 {
		return
	}
	base := Edge{Site: c.Ref, args: c.Instr().Args[1:], keys: c.Fn.Keys(c.V), Receiver: callee.Instr().Args[0], Callee: callee.V, Guessed: true, shift: 1}
	for _, fn := range p.methods[callee.Instr().Name] {
		e := base
		if e.Fn = fn; fn.Binding == Unbound {
			e.shift, e.Receiver = 0, ir.NoValue
		}
		if fn.Module.Catalog == c.Fn.Module.Catalog && fn != c.Fn && fn.Binding < Getter && e.fits() {
			if c.Edges = append(c.Edges, e); len(c.Edges) > limit.Guesses {
				c.Edges = c.Edges[:0]
				return
			}
		}
	}
}

// matchOwnNames lets rows apply when the scanned project is the library that they describe.
func (c *Call) matchOwnNames() {
	for i := range c.Edges {
		var m *model.Match
		switch e := &c.Edges[i]; {
		case e.Guessed:
			continue
		case e.New != nil:
			m = e.New.match
		default:
			m = e.Fn.match
		}
		if !m.Empty && !slices.Contains(c.Matches, m) {
			c.Matches = append(c.Matches, m)
		}
	}
}

// isProperty resolves the load of a project's property, or of an attribute that a row describes.
func (p *resolver) isProperty(r Ref) bool {
	name, catalog := r.Instr().Name, r.Fn.Module.Catalog
	described := catalog.HasProperty(name)
	if !p.spellings[r.Fn.names[r.V]].getter && !described {
		return false
	}
	c, resolved := p.start(r), false
	for o := range p.Objects(r.Arg(0)) {
		switch o.Kind {
		case Instance:
			resolved = true
			for found := range p.each(p.settledMember(o, r.Fn.names[r.V])) {
				if found.Kind == Function && found.Fn.Binding == Getter {
					c.addEdge(&Edge{Site: r, Receiver: r.Instr().Args[0], Callee: ir.NoValue}, found)
				}
			}
		case Outside, Foreign:
			c.Names = append(c.Names, o.Name+"."+name)
		}
	}
	if !resolved && len(c.Names) == 0 && described {
		c.Names = append(c.Names, model.Unknown+"."+name)
	}
	for _, name := range c.Names {
		if c.Row == nil && described {
			c.Row = catalog.Match(name, true).Property
		}
	}
	return c.Row != nil || len(c.Edges) > 0
}
