package link

import (
	"slices"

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
	for range limit.Chain {
		arg := r.handsBack()
		if !arg.Valid() {
			break
		}
		r = arg
	}
	return r
}

// handsBack returns the argument that a call's result is, if it is one.
func (r Ref) handsBack() Ref {
	if !r.Valid() || r.Call() == nil || len(r.Call().Edges) != 1 {
		return Ref{}
	}
	e := &r.Call().Edges[0]
	if e.New != nil || e.deferred || len(e.Fn.Returns()) != 1 {
		return Ref{}
	}
	if results := e.Fn.Instrs[e.Fn.Returns()[0]].Args; len(results) == 1 && e.Fn.Instrs[results[0]].Op == ir.Param {
		return e.Passed(int(results[0]))
	}
	return Ref{}
}

// HandedBack returns the first few calls whose result is the value itself.
func (r Ref) HandedBack() (calls []Ref) {
	for next := 0; ; r, next = calls[next], next+1 {
		for _, h := range r.Handovers() {
			if len(calls) == limit.Alternatives {
				return calls
			}
			if h.Site.V > r.V && h.Site.handsBack() == r && !slices.Contains(calls, h.Site) {
				calls = append(calls, h.Site)
			}
		}
		if next == len(calls) {
			return calls
		}
	}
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

// RelatedWrites returns those that can change an instance of a class.
func (p *Program) RelatedWrites(class *Class, name string) []*FieldWrite {
	found, seen := p.related[classField{class, name}]
	if !seen {
		all := p.fieldWrites[name]
		for i := range all {
			if class.Related(all[i].Class) {
				found = append(found, &all[i])
			}
		}
		p.related[classField{class, name}] = found
	}
	return found
}

type classField struct {
	class *Class
	name  string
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

// Stores returns the writes to a field of the classes that a value can be, or be an instance of.
func (p *Program) Stores(base Ref, field string) []FieldWrite {
	key := objectName{base.Fn.sets[base.V], field}
	if key.of == 0 {
		return nil
	}
	found, seen := p.stores[key]
	if seen {
		return found
	}
	for _, w := range p.FieldWrites(field) {
		for o := range p.Objects(base) {
			if (o.Kind == Instance || o.Kind == Type) && (o.Class.Inherits(w.Class) || o.Open && o.Class.Related(w.Class)) {
				found = append(found, w)
				break
			}
		}
	}
	p.stores[key] = found
	return found
}
