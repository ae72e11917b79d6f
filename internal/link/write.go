package link

import (
	"iter"
	"slices"
	"strconv"

	"github.com/agentlint/agentlint/internal/ir"
	"github.com/agentlint/agentlint/internal/limit"
	"github.com/agentlint/agentlint/internal/model"
)

// A Place is a root value and the selectors that lead from it.
type Place struct {
	Root ir.Value
	Path []string
}

// Step returns the container and the selector that a value is loaded from:
// x.a, x["a"], x.get("a") and getattr(x, "a") are all one step.
func (r Ref) Step() (base Ref, selector string, ok bool) {
	in, c := r.Instr(), r.Call()
	switch op := r.Op(); {
	case in.Op == ir.Load && c == nil:
		return r.Arg(0), in.Name, true
	case (op == model.Get || op == model.GetAttr) && c.Operand(0).Valid():
		return c.Operand(0), SelectorOf(c.Operand(1)), true
	case in.Op == ir.Extract && in.Aux == 0 && r.Arg(0).Op() == model.Get:
		return r.Arg(0).Step()
	}
	return r, "", false
}

// Original looks through the call of a function that only hands its argument back.
func (r Ref) Original() Ref {
	if !r.Valid() || r.Call() == nil || len(r.Call().Edges) != 1 {
		return r
	}
	e := &r.Call().Edges[0]
	if e.New != nil || e.deferred || len(e.Fn.Returns()) != 1 {
		return r
	}
	if results := e.Fn.Instrs[e.Fn.Returns()[0]].Args; len(results) == 1 && e.Fn.Instrs[results[0]].Op == ir.Param && e.Passed(int(results[0])).Valid() {
		return e.Passed(int(results[0])).Original()
	}
	return r
}

// SelectorOf returns the selector for a key: itself if it is constant.
func SelectorOf(key Ref) string {
	if key.Valid() {
		if in := key.Instr(); in.Op == ir.Const && (in.Aux == ir.String && in.Name != "" || in.Aux == ir.Number && ir.Position(in.Name) >= 0) {
			return in.Name
		}
	}
	return ir.Any
}

// Overlap reports whether two selectors can pick the same element.
func Overlap(a, b string) bool {
	if a == b {
		return true
	}
	if a == ir.Key || b == ir.Key {
		return a == ir.Each || b == ir.Each // iterating over a dict yields its keys
	}
	return a == ir.Any || b == ir.Any || a == ir.Each && ir.Position(b) >= 0 || b == ir.Each && ir.Position(a) >= 0
}

// Place resolves a value to where it is loaded from.
func (r Ref) Place() Place {
	var path []string
	for base, selector, ok := r.Step(); ok; base, selector, ok = r.Step() {
		r, path = base, append(path, selector)
	}
	slices.Reverse(path)
	return Place{r.V, path}
}

// WriteKind says how a write changes its place.
type WriteKind uint8

// The kinds of write.
const (
	Assign WriteKind = iota // the place becomes the value
	Add                     // the value joins what is there
	Merge                   // the value's elements or fields join those there
	Fill                    // everything at the place now derives from the value's text
	Emit                    // the value's text is written to the buffer or file there
)

// A Write is an instruction that changes a place.
type Write struct {
	Ref
	Place
	Target ir.Value // the container that is changed
	Value  ir.Value
	Kind   WriteKind
}

// A FieldWrite is a write at or below a field of a class's instances.
type FieldWrite struct {
	*Write
	Class *Class
	Below []string // the selectors after the field
	Init  bool     // it sets up a new instance, or is the class's default
}

// Writes returns the function's writes, in order.
func (fn *Func) Writes() []Write { return fn.writes }

// FieldWrites returns every write to a field of this name, and with ir.Merge every construction from **fields.
func (p *Program) FieldWrites(name string) []FieldWrite { return p.fieldWrites[name] }

func (fn *Func) addWrite(at ir.Value, target Ref, selector string, value Ref, kind WriteKind) {
	if !target.Valid() || !value.Valid() {
		return
	}
	place := target.Place()
	if selector != "" {
		place.Path = append(place.Path, selector)
	}
	fn.writes = append(fn.writes, Write{Ref{fn, at}, place, target.V, value.V, kind})
}

func (p *Program) indexWrites(fn *Func) {
	for v := range fn.Instrs {
		r := Ref{fn, ir.Value(v)}
		switch in := r.Instr(); {
		case in.Op == ir.Call:
			p.callWrites(r.Call())
		case in.Op != ir.Store || r.Arg(1).Instr().Op == ir.Closure:
		case in.Name == ir.Whole:
			fn.addWrite(r.V, r.Arg(0), "", r.Arg(1), Merge)
		case in.Name == ir.Any && len(in.Args) > 2 && copiedFrom(r.Arg(2), r.Arg(1)).Valid():
			fn.addWrite(r.V, r.Arg(0), "", copiedFrom(r.Arg(2), r.Arg(1)), Merge)
		case in.Name == ir.Any || in.Name == ir.Each:
			fn.addWrite(r.V, r.Arg(0), in.Name, r.Arg(1), Add)
			if len(in.Args) > 2 {
				fn.addWrite(r.V, r.Arg(0), ir.Key, r.Arg(2), Add)
			}
		default:
			fn.addWrite(r.V, r.Arg(0), in.Name, r.Arg(1), Assign)
		}
	}
	for i := range fn.writes {
		p.share(&fn.writes[i])
	}
}

// copiedFrom returns the dict that an entry is taken from under the same key, so that a filtered copy keeps its keys apart.
func copiedFrom(key, value Ref) Ref {
	k, v := key.Instr(), value.Instr()
	switch {
	case v.Op != ir.Load:
	case len(v.Args) == 2 && v.Args[1] == key.V:
		return value.Arg(0)
	case k.Op == ir.Load && k.Name == ir.Key && v.Name == ir.Any && k.Args[0] == v.Args[0]:
		return value.Arg(0)
	case k.Op == ir.Load && k.Name == "0" && v.Name == "1" && k.Args[0] == v.Args[0] && value.Arg(0).Instr().Op == ir.Load && value.Arg(0).Arg(0).Op() == model.Items:
		return value.Arg(0).Arg(0).Call().Operand(0)
	}
	return Ref{}
}

func (p *Program) callWrites(c *Call) {
	fn := c.Fn
	switch c.Op() {
	case model.Append:
		fn.addWrite(c.V, c.Operand(0), ir.Each, c.Operand(1), Add)
	case model.Extend:
		fn.addWrite(c.V, c.Operand(0), "", c.Operand(1), Merge)
	case model.Put:
		// An attribute set by a computed name would stand for every field of the object.
		if selector := SelectorOf(c.Operand(1)); selector != ir.Any || c.Operand(0) == c.Receiver() {
			fn.addWrite(c.V, c.Operand(0), selector, c.Operand(2), Add)
		}
	case model.Write:
		fn.addWrite(c.V, c.Operand(0), "", c.Operand(1), Emit)
	case model.WritePrint, model.WriteAll:
		fn.addWrite(c.V, c.Operand(0), "", c.Ref, Emit) // the call stands for its formatted text
	case model.DecodeInto:
		fn.addWrite(c.V, c.Operand(0), "", c.Operand(1), Fill)
	}
	// An outside base class, such as a pydantic model, keeps its keywords as fields.
	if c.Op() == model.Extend || len(c.Edges) == 0 && c.Name() == "__init__" {
		for i, key := range fn.Keys(c.V) {
			if key != "" && key[0] != 0 {
				fn.addWrite(c.V, c.Receiver(), key, c.Arg(i+1), Add)
			}
		}
	}
	for i := range c.Edges {
		e := &c.Edges[i]
		for at, arg := range e.args {
			if e.Fn != nil {
				break
			}
			if field := e.FieldAt(at); field != "" {
				w := &Write{Ref: c.Ref, Place: Place{Root: c.V}, Target: c.V, Value: arg}
				p.fieldWrites[field] = append(p.fieldWrites[field], FieldWrite{Write: w, Class: e.New, Init: true})
			}
		}
	}
}

// share files a write under each field and variable that lets another function see it.
func (p *Program) share(w *Write) {
	own := len(w.Path) - len(w.At(w.Target).Place().Path) // 1 if the write adds a selector of its own
	base := w.At(w.Target)
	for depth := len(w.Path) - own; ; depth-- {
		if depth < len(w.Path) {
			for o := range p.Objects(base) {
				if o.Kind == Instance || o.Kind == Type {
					init := base.Instr().Op == ir.NewClass || base.IsSelf() && w.Fn.IsConstructor()
					p.fieldWrites[w.Path[depth]] = append(p.fieldWrites[w.Path[depth]], FieldWrite{w, o.Class, w.Path[depth+1:], init})
				}
			}
		}
		if x := p.Variable(base); x != nil {
			shared := *w
			shared.Path = w.Path[depth:]
			x.Writes = append(x.Writes, &shared)
			return
		}
		if depth == 0 {
			return
		}
		base, _, _ = base.Step()
	}
}

// Mutates reports whether a function, or one that it calls, may write below a parameter.
func (fn *Func) Mutates(param ir.Value) bool { return fn.mutatesWithin(param, limit.Depth) }

func (fn *Func) mutatesWithin(param ir.Value, depth int) bool {
	if known, seen := fn.mutates[param]; seen || depth == 0 {
		return known
	}
	if fn.mutates == nil {
		fn.mutates = map[ir.Value]bool{}
	}
	fn.mutates[param] = slices.ContainsFunc(fn.writes, func(w Write) bool { return w.Root == param })
	for _, h := range (Ref{fn, param}).Handovers() {
		fn.mutates[param] = fn.mutates[param] || h.Fn.mutatesWithin(h.Param, depth-1)
	}
	return fn.mutates[param]
}

// A Handover is a callee that is given a value whole, as one of its parameters.
type Handover struct {
	*Edge
	Param ir.Value
}

// Handovers lists the callees that are given the value.
func (r Ref) Handovers() []Handover {
	all, seen := r.Fn.handovers[r.V]
	if seen {
		return all
	}
	var sites []ir.Value
	for _, user := range r.Fn.Uses(r.V) {
		if sites = append(sites, user); r.At(user).Instr().Op == ir.Load {
			for _, call := range r.Fn.Uses(user) {
				if r.Fn.Instrs[call].Args[0] == user {
					sites = append(sites, call) // a method call
				}
			}
		}
	}
	if r.IsSelf() {
		sites = append(sites, r.Fn.superCalls()...)
	}
	slices.Sort(sites)
	for _, site := range slices.Compact(sites) {
		c := r.At(site).Call()
		for i := 0; c != nil && i < len(c.Edges); i++ {
			e := &c.Edges[i]
			for index := 0; e.Fn != nil && index < len(e.Fn.Params) && (index == 0 || slices.Contains(e.args, r.V)); index++ {
				if e.Passed(index) == r {
					all = append(all, Handover{e, ir.Value(index)})
				}
			}
		}
	}
	if r.Fn.handovers == nil {
		r.Fn.handovers = map[ir.Value][]Handover{}
	}
	r.Fn.handovers[r.V] = all
	return all
}

func (fn *Func) superCalls() []ir.Value {
	var calls []ir.Value
	for _, c := range fn.calls {
		if c != nil && c.Op() == model.Super {
			for _, method := range fn.Uses(c.V) {
				calls = append(calls, fn.Uses(method)...)
			}
		}
	}
	return calls
}

// Calls yields the function's calls and property loads.
func (fn *Func) Calls() iter.Seq[*Call] {
	return func(yield func(*Call) bool) {
		for _, c := range fn.calls {
			if c != nil && !yield(c) {
				return
			}
		}
	}
}

// Elements yields the selector and the value of each operand of a Make.
func (r Ref) Elements() iter.Seq2[string, Ref] {
	return func(yield func(string, Ref) bool) {
		keys, spread := r.Fn.Keys(r.V), false
		for i, arg := range r.Instr().Args {
			selector := ir.Each
			if keys != nil && keys[i] != "" {
				selector, spread = keys[i], spread || keys[i] == ir.Spread
			} else if !spread && r.Instr().Name != ir.Set {
				selector = strconv.Itoa(i)
			}
			if !yield(selector, r.At(arg)) {
				return
			}
		}
	}
}

// SharedWrites returns the writes, in other functions, to the variables that a value is assigned to.
func (p *Program) SharedWrites(r Ref) (writes []*Write) {
	for _, user := range r.Fn.Uses(r.V) {
		if in := r.At(user).Instr(); in.Op == ir.SetCell || in.Op == ir.SetGlobal {
			writes = append(writes, p.variable(r.At(user)).Writes...)
		}
	}
	return writes
}
