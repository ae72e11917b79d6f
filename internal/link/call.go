package link

import (
	"slices"
	"strings"

	"github.com/agentlint/agentlint/internal/ir"
	"github.com/agentlint/agentlint/internal/limit"
	"github.com/agentlint/agentlint/internal/model"
)

// A Call says what a call, or the load of a property, refers to.
type Call struct {
	Ref
	Edges   []Edge          // into the project
	Names   []string        // outside it
	Matches []*model.Match  // the rows for those names, and for the callees' own
	Row     *model.Function // what an outside callee computes, if that is known
}

// Call returns what a value's call or property load refers to, or nil.
func (r Ref) Call() *Call { return r.Fn.calls[r.V] }

// CallAt returns what the call that computes a value refers to, or nil.
func (fn *Func) CallAt(v ir.Value) *Call { return fn.calls[v] }

// Op returns what the value's outside callee computes, or "".
func (r Ref) Op() model.Op {
	if c := r.Call(); c != nil && c.Row != nil {
		return c.Row.Op
	}
	return ""
}

// callAt resolves a call from the sets as they stand, reusing the memory of into.
func (p *Program) callAt(r Ref, into *Call) *Call {
	*into = Call{Ref: r, Edges: into.Edges[:0], Names: into.Names[:0], Matches: into.Matches[:0]}
	callee, catalog := r.Arg(0), r.Fn.Module.Catalog
	base := Edge{Site: r, args: r.Instr().Args[1:], keys: r.Fn.Keys(r.V)}
	p.addTargets(into, callee, base)
	if len(into.Edges)+len(into.Names) == 0 && callee.Instr().Op == ir.Load && IsAttribute(callee.Instr()) {
		into.Names = append(into.Names, p.unknownName(callee))
	}
	resolved := len(into.Edges) > 0
	for _, name := range into.Names {
		m := catalog.Match(name, true)
		if m.Empty || resolved && !m.Exact {
			continue
		}
		if into.Matches = append(into.Matches, m); into.Row == nil {
			into.Row = m.Function
		}
		if m.Callback != nil {
			p.addCallback(into, m.Callback)
		}
	}
	return into
}

// unknownName spells a member of an unresolved receiver by its last few attributes, as ?.stdin.write.
func (p *Program) unknownName(r Ref) string {
	var chain [3]string
	for i := 0; i < len(chain) && r.Instr().Op == ir.Load && IsAttribute(r.Instr()); i++ {
		chain[i], r = r.Instr().Name, r.Arg(0)
	}
	name := p.unknown[chain]
	if name == "" {
		name = model.Unknown
		for _, part := range slices.Backward(chain[:]) {
			if part != "" {
				name += "." + part
			}
		}
		p.unknown[chain] = name
	}
	return name
}

func (p *Program) addTargets(c *Call, callee Ref, base Edge) {
	base.Receiver, base.Callee = receiverOf(callee), callee.V
	for o := range p.Objects(callee) {
		switch o.Kind {
		case Function:
			c.addEdge(base, o)
		case Type:
			p.addConstructor(c, o, base)
		case Instance:
			called := base
			called.Receiver = callee.V
			for method := range p.each(p.member(o, "__call__")) {
				switch method.Kind {
				case Function:
					c.addEdge(called, method)
				case Outside:
					c.Names = append(c.Names, method.Name)
				}
			}
		case Outside:
			c.Names = append(c.Names, o.Name)
		case Foreign:
			c.Names = append(c.Names, o.Name+".__call__")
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

func (c *Call) addEdge(e Edge, o *Object) {
	e.Fn, e.shift = o.Fn, o.Shift
	if o.Shift == 0 || o.Fn.Binding == Unbound {
		e.Receiver = ir.NoValue
	}
	c.Edges = append(c.Edges, e)
}

// addConstructor adds the __init__ that runs, and the generated constructor that sets declared fields.
func (p *Program) addConstructor(c *Call, class *Object, e Edge) {
	e.New, e.open, e.Receiver = class.Class, class.Open, ir.NoValue
	if init := class.Class.Method("__init__"); init != nil {
		written := e
		written.Fn, written.shift = init, 1
		c.Edges = append(c.Edges, written)
		e.byKeyword = true
	}
	c.Edges = append(c.Edges, e)
}

func (p *Program) addCallback(c *Call, row *model.Callback) {
	catalog := c.Fn.Module.Catalog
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
	p.addTargets(c, function, e)
}

// resolveCalls records, once the sets have settled, what each call refers to and who calls each function.
func (p *Program) resolveCalls(fn *Func) {
	fn.calls = make([]*Call, len(fn.Instrs))
	for v := range fn.Instrs {
		r := Ref{fn, ir.Value(v)}
		var c *Call
		switch in := r.Instr(); {
		case in.Op == ir.Call:
			found := p.callAt(r, &p.scratch)
			c = &Call{r, exact(found.Edges), exact(found.Names), exact(found.Matches), found.Row}
			p.guess(c)
			p.matchOwnNames(c)
		case in.Op == ir.Load && IsAttribute(in):
			c = p.property(r)
		}
		if fn.calls[v] = c; c == nil {
			continue
		}
		for i := range c.Edges {
			if e := &c.Edges[i]; e.Fn != nil {
				e.Fn.Callers = append(e.Fn.Callers, e)
			}
		}
	}
}

// exact copies a slice with no room to spare.
func exact[T any](s []T) []T {
	if len(s) == 0 {
		return nil
	}
	return append(make([]T, 0, len(s)), s...)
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
				c.Edges = nil
				return
			}
		}
	}
}

// matchOwnNames lets rows apply when the scanned project is the library that they describe.
func (p *Program) matchOwnNames(c *Call) {
	for _, e := range c.Edges {
		var m *model.Match
		switch {
		case e.Guessed:
			continue
		case e.New != nil:
			if e.New.match == nil {
				e.New.match = e.New.Module.Catalog.Match(e.New.QualifiedName(), false)
			}
			m = e.New.match
		default:
			if e.Fn.match == nil {
				e.Fn.match = e.Fn.Module.Catalog.Match(e.Fn.QualifiedName(), false)
			}
			m = e.Fn.match
		}
		if !m.Empty && !slices.Contains(c.Matches, m) {
			c.Matches = append(c.Matches, m)
		}
	}
}

// property resolves the load of a project's property, or of an attribute that a row describes.
func (p *Program) property(r Ref) *Call {
	name, catalog := r.Instr().Name, r.Fn.Module.Catalog
	if !p.getters[name] && !catalog.HasProperty(name) {
		return nil
	}
	c, resolved := Call{Ref: r}, false
	for o := range p.Objects(r.Arg(0)) {
		switch o.Kind {
		case Instance:
			resolved = true
			for found := range p.each(p.member(o, name)) {
				if found.Kind == Function && found.Fn.Binding == Getter {
					c.addEdge(Edge{Site: r, Receiver: r.Instr().Args[0], Callee: ir.NoValue}, found)
				}
			}
		case Outside, Foreign:
			c.Names = append(c.Names, o.Name+"."+name)
		}
	}
	if !resolved && len(c.Names) == 0 {
		c.Names = []string{model.Unknown + "." + name}
	}
	for _, name := range c.Names {
		if c.Row == nil {
			c.Row = catalog.Match(name, true).Property
		}
	}
	if c.Row == nil && len(c.Edges) == 0 {
		return nil
	}
	return &c
}

// Name returns the callee's own name as the source spells it.
func (c *Call) Name() string {
	callee := c.Ref
	if c.Instr().Op == ir.Call {
		callee = c.Arg(0)
	}
	if in := callee.Instr(); in.Op == ir.Global || in.Op == ir.Load && IsAttribute(in) {
		return in.Name
	}
	if len(c.Edges) > 0 && c.Edges[0].New != nil {
		return c.Edges[0].New.Name
	} else if len(c.Edges) > 0 {
		return c.Edges[0].Fn.ShortName()
	}
	if len(c.Names) > 0 {
		return model.Last(c.Names[0])
	}
	return "a function"
}

// Receiver returns what stands before the callee's dot.
func (c *Call) Receiver() Ref {
	if c.Instr().Op == ir.Load {
		return c.Arg(0)
	}
	return c.At(receiverOf(c.Arg(0)))
}

// ReceiverMatches tests a row's expression on the receiver's last spelled name and on its classes.
func (p *Program) ReceiverMatches(c *Call, expr string) bool {
	if expr == "" {
		return true
	}
	catalog, receiver, spelled := c.Fn.Module.Catalog, c.Receiver(), c.Arg(0).Span().Text()
	if c.Name() == "__call__" || !receiver.Valid() {
		return false
	}
	spelled = strings.TrimSpace(strings.TrimSuffix(strings.TrimSuffix(spelled, c.Name()), "."))
	if open := strings.LastIndexAny(spelled, "(["); open >= 0 && strings.ContainsAny(spelled[len(spelled)-1:], ")]") {
		spelled = spelled[:open]
	}
	if catalog.Finds(expr, strings.TrimSpace(model.Last(spelled))) {
		return true
	}
	for o := range p.Objects(receiver) {
		if o.Kind == Foreign && catalog.Finds(expr, model.Last(o.Name)) {
			return true
		}
		if o.Kind == Instance && slices.ContainsFunc(o.Class.MRO, func(k *Class) bool { return catalog.Finds(expr, k.Name) }) {
			return true
		}
	}
	return false
}
