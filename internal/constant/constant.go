// Package constant finds the strings, sets and flags that a value can hold. A
// setting that the operator may change is read at its default. It is not a
// public API.
package constant

import (
	"slices"

	"github.com/agentlint/agentlint/internal/ir"
	"github.com/agentlint/agentlint/internal/limit"
	"github.com/agentlint/agentlint/internal/link"
	"github.com/agentlint/agentlint/internal/model"
	"github.com/agentlint/agentlint/internal/project"
)

// A Frame is the chain of calls through which a function is being read. With
// no frame, a parameter stands for what any caller passes.
type Frame struct {
	Edge  *link.Edge
	Outer *Frame
	Depth int
}

// A Value is a value as one chain of calls sees it.
type Value struct {
	link.Ref
	Frame *Frame
}

// Of returns a value with no frame.
func Of(r link.Ref) Value { return Value{Ref: r} }

// With returns another value in the same frame.
func (v Value) With(r link.Ref) Value { return Value{r, v.Frame} }

// An Evaluator answers on demand, and remembers. It is not safe for concurrent use.
type Evaluator struct {
	*link.Program
	// Supplied reports whether the model supplies a value, which then has no default to speak of.
	Supplied func(link.Ref) bool

	frames       map[Frame]*Frame
	definitions  map[Value][]Value
	texts        map[textKey][]Text
	members      map[Value][]Text
	open         map[link.Ref]bool // the lists being read
	depth, steps int
}

// New returns an evaluator for a linked program.
func New(p *link.Program) *Evaluator {
	return &Evaluator{
		Program: p, Supplied: func(link.Ref) bool { return false }, frames: map[Frame]*Frame{}, definitions: map[Value][]Value{},
		texts: map[textKey][]Text{}, members: map[Value][]Text{}, open: map[link.Ref]bool{},
	}
}

// Enter returns the frame of a callee, or nil if the chain is too long or recursive.
func (e *Evaluator) Enter(edge *link.Edge, outer *Frame) *Frame {
	f := Frame{Edge: edge, Outer: outer, Depth: 1}
	for at := outer; at != nil; at = at.Outer {
		if f.Depth++; at.Edge.Fn == edge.Fn || f.Depth > limit.Depth {
			return nil
		}
	}
	if e.frames[f] == nil {
		e.frames[f] = &f
	}
	return e.frames[f]
}

// Definitions follows a value through copies, variables, fields and calls to
// the instructions that compute it. One that cannot be followed is its own definition.
func (e *Evaluator) Definitions(v Value) []Value {
	if !v.Valid() {
		return nil
	}
	if found, seen := e.definitions[v]; seen {
		return found
	}
	if op := v.Instr().Op; op == ir.Const || op == ir.Make || op == ir.Concat || e.Supplied(v.Ref) || e.tired() {
		return []Value{v}
	}
	e.definitions[v] = nil // a cycle adds nothing
	e.depth++
	next, followed := e.copies(v)
	var all definitionSet
	for _, copied := range next {
		all.add(e.Definitions(copied))
	}
	found := slices.Clip(all.list)
	if e.depth--; !followed || len(found) == 0 && len(next) == 0 {
		found = append(found, v)
	}
	e.definitions[v] = found
	return found
}

// A definitionSet keeps the first few distinct definitions, in order.
type definitionSet struct {
	list []Value
	has  map[Value]bool // once the list is long
}

func (s *definitionSet) add(more []Value) {
	if len(s.list) == 0 {
		s.list = slices.Clip(more[:min(len(more), limit.Members)])
		return
	}
	if s.has == nil && len(s.list) > limit.Objects && len(s.list) < limit.Members {
		s.has = make(map[Value]bool, limit.Members)
		for _, d := range s.list {
			s.has[d] = true
		}
	}
	for _, d := range more {
		if len(s.list) == limit.Members || s.has[d] || s.has == nil && slices.Contains(s.list, d) {
			continue
		}
		if s.list = append(s.list, d); s.has != nil {
			s.has[d] = true
		}
	}
}

// tired reports whether the current question has gone too deep, or has used up its steps.
func (e *Evaluator) tired() bool {
	if e.steps++; e.depth == 0 {
		e.steps = 0
	}
	return e.depth > limit.Chain || e.steps > limit.ConstantSteps
}

// MayCopy reports whether Definitions can go on from a value, or from a part of it, to an operand.
func MayCopy(r link.Ref) bool {
	switch in := r.Instr(); in.Op {
	case ir.Compute, ir.Concat:
		return false
	case ir.Call:
		return len(r.Call().Edges) > 0 || r.Fn.Keys(r.V) != nil || slices.Contains(copying, r.Op())
	}
	return true
}

var copying = []model.Op{model.Same, model.Setting, model.Field, model.Get, model.GetAttr, model.Values, model.Record}

// copies returns the values that v is a copy of, and whether they are all that it can be.
func (e *Evaluator) copies(v Value) (next []Value, followed bool) {
	in := v.Instr()
	if x := e.Variable(v.Ref); x != nil {
		for _, def := range x.Defs {
			next = append(next, Of(def.Arg(0)))
		}
		return next, true
	}
	switch in.Op {
	case ir.Phi:
		for _, arg := range in.Args {
			if !v.Fn.Is(arg, ir.Undefined) {
				next = append(next, v.With(v.At(arg)))
			}
		}
		return next, true
	case ir.Param:
		return e.arguments(v)
	case ir.Extract:
		return e.results(v.With(v.Arg(0)), int(in.Aux))
	case ir.Load, ir.Call:
		if base, selector, ok := v.Step(); ok {
			next = e.Selected(v.With(base), selector)
			if followed = len(next) > 0; v.Call() != nil && v.Call().Operand(2).Valid() {
				next = append(next, v.With(v.Call().Operand(2)))
			}
			return next, followed
		}
		return e.called(v)
	}
	return nil, false
}

func (e *Evaluator) called(v Value) (next []Value, followed bool) {
	c := v.Call()
	switch v.Op() {
	case model.Same:
		return []Value{v.With(c.Operand(0))}, c.Operand(0).Valid()
	case model.Setting:
		return []Value{v.With(c.Operand(1))}, false
	case model.Field:
		next = []Value{v.With(c.Operand(0))}
		if factory := c.Operand(1); factory.Valid() {
			for o := range e.Objects(factory) {
				if o.Kind == link.Function {
					next = append(next, Returned(o.Fn, 0, nil)...)
				}
			}
		}
		return next, slices.ContainsFunc(next, Value.Valid)
	}
	return e.results(v, 0)
}

// Returned lists what a function gives as one of its results.
func Returned(fn *link.Func, result int, frame *Frame) []Value {
	var values []Value
	for _, at := range fn.Returns() {
		if args := fn.Instrs[at].Args; result < len(args) {
			values = append(values, Value{link.Ref{Fn: fn, V: args[result]}, frame})
		}
	}
	return values
}

func (e *Evaluator) results(call Value, result int) (next []Value, followed bool) {
	c := call.Call()
	if c == nil || len(c.Edges) == 0 || len(c.Edges) > limit.Guesses {
		return nil, false
	}
	for i := range c.Edges {
		edge := &c.Edges[i]
		frame := e.Enter(edge, call.Frame)
		if edge.New != nil || frame == nil {
			return nil, false
		}
		next = append(next, Returned(edge.Fn, result, frame)...)
	}
	return next, true
}

func (e *Evaluator) arguments(v Value) (next []Value, followed bool) {
	callers, outer := v.Fn.Callers, (*Frame)(nil)
	if v.Frame != nil && v.Frame.Edge.Fn == v.Fn {
		callers, outer = []*link.Edge{v.Frame.Edge}, v.Frame.Outer
	}
	if v.IsSelf() || len(callers) > limit.Alternatives {
		return nil, false
	}
	omitted, packed := len(callers) == 0, false
	for _, edge := range callers {
		if passed := edge.Passed(int(v.V)); passed.Valid() {
			next = append(next, Value{passed, outer})
		} else if list := iterated(edge, int(v.V)); list.Valid() && len(e.Selected(Value{list, outer}, ir.Each)) > 0 {
			next = append(next, e.Selected(Value{list, outer}, ir.Each)...)
		} else if edge.Omits(int(v.V)) {
			omitted = true
		} else {
			packed = true
		}
	}
	if fallback := v.Fn.Params[v.V].Default; (omitted || packed) && fallback >= 0 {
		return append(next, Of(link.Ref{Fn: v.Fn.Parent, V: fallback})), !packed
	}
	return next, !omitted && !packed
}

// iterated returns the list whose elements a call passes for a parameter.
func iterated(edge *link.Edge, index int) link.Ref {
	for arg := range edge.Arguments(index) {
		if arg.From == ir.Each {
			return edge.Site.At(arg.V)
		}
	}
	return link.Ref{}
}

// Selected returns what a container or an instance holds under a selector.
func (e *Evaluator) Selected(base Value, selector string) []Value {
	var found []Value
	for _, w := range e.Stores(base.Ref, selector) {
		if len(w.Below) == 0 && w.Kind == link.Assign {
			found = append(found, Of(w.At(w.Value)))
		}
	}
	if len(found) > 0 {
		return found
	}
	for _, d := range e.Definitions(base) {
		found = append(found, e.elements(d, selector)...)
	}
	return found
}

func (e *Evaluator) elements(d Value, selector string) []Value {
	var found []Value
	through := func(r link.Ref) {
		if e.depth++; r.Valid() && !e.tired() {
			for _, inner := range e.Definitions(d.With(r)) {
				if inner.Ref != d.Ref && len(found) < limit.Members {
					found = append(found, e.elements(inner, selector)...)
				}
			}
		}
		e.depth--
	}
	switch d.Instr().Op {
	case ir.Make:
		for key, element := range d.Elements() {
			if key == ir.Spread || key == ir.Merge {
				through(element)
			} else if key != ir.Key && link.Overlap(key, selector) {
				found = append(found, d.With(element))
			}
		}
		for _, w := range d.Fn.Writes() {
			if w.Root == d.V && len(w.Path) == 1 && link.Overlap(w.Path[0], selector) {
				found = append(found, d.With(w.At(w.Value)))
			}
		}
	case ir.Call:
		for i, key := range d.Fn.Keys(d.V) {
			if key == selector {
				found = append(found, d.With(d.Arg(i+1)))
			}
		}
		if d.Op() == model.Values || d.Op() == model.Record {
			through(d.Call().Operand(0))
		}
	}
	return found
}

// Truth reports whether a value is a known constant at default settings, and if so whether it is true.
func (e *Evaluator) Truth(v Value) (truth, known bool) {
	definitions := e.Definitions(v)
	for i, d := range definitions {
		is, ok := Truthy(d.Instr())
		if !ok || i > 0 && is != truth {
			return false, false
		}
		truth = is
	}
	return truth, len(definitions) > 0 && (!truth || !e.startsZero(v.Ref))
}

// startsZero reports whether a value is a field of a Go struct that no literal sets.
func (e *Evaluator) startsZero(r link.Ref) bool {
	base, field, ok := r.Step()
	if !ok || r.Fn.Module.File.Language != project.Go {
		return false
	}
	stores := e.Stores(base, field)
	return len(stores) > 0 && !slices.ContainsFunc(stores, func(w link.FieldWrite) bool { return w.Instr().Op != ir.Store })
}

// Truthy returns the truth of a constant.
func Truthy(in *ir.Instr) (truth, ok bool) {
	switch {
	case in.Op != ir.Const:
		return false, false
	case in.Aux == ir.Bool:
		return in.Name == "true", true
	case in.Aux == ir.Number:
		return in.Name != "0", true
	}
	return in.Name != "", true
}
