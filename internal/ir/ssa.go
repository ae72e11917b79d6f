package ir

import "slices"

// NewVar declares a local variable.
func (b *Builder) NewVar() *Var {
	b.vars++
	return b.varRoom.New(Var{owner: b, id: b.vars, cell: -1})
}

// Write assigns a variable of this function or of an enclosing one.
func (b *Builder) Write(x *Var, v Value, span Span) {
	if x.owner == b {
		b.defs.Set(definition(b.current(), x.id), v)
	} else {
		b.reach(x)
		x.shared = true
	}
	if x.cell >= 0 {
		b.EmitAux(SetCell, "", x.cell, span, v)
	}
}

// Read returns a variable's value here.
func (b *Builder) Read(x *Var, span Span) Value {
	if x.owner == b && !x.shared {
		return b.lookup(x.id, b.current())
	}
	if x.owner != b {
		b.reach(x)
	}
	return b.EmitAux(Cell, "", x.cell, span)
}

func (b *Builder) reach(x *Var) {
	if x.cell < 0 {
		x.cell = b.File.Cells
		b.File.Cells++
	}
	if !slices.Contains(b.captures, x) {
		b.captures = append(b.captures, x)
	}
}

// capture stores the variables that a nested function uses at the point where
// it is created, so that the checks made before that point count for them.
func (b *Builder) capture(nested *Builder) Value {
	span := nested.Func.Span
	for _, x := range nested.captures {
		if x.owner == b {
			b.EmitAux(SetCell, "", x.cell, span, b.lookup(x.id, b.current()))
		} else {
			b.reach(x)
		}
	}
	return b.EmitAux(Closure, "", nested.Index, span)
}

func (b *Builder) lookup(variable, block int32) Value {
	at := block
	v, found := b.defs.Lookup(definition(at, variable))
	// The answer is noted 0, 1, 2, 4... blocks back, so that the arms of a long switch do not each walk to its top.
	passed := make([]int32, 0, 32)
	for steps := 0; !found && steps < len(b.pending) && b.pending[at] == nil && len(b.Func.Blocks[at].Preds) == 1; steps++ {
		if steps == 0 || len(b.pending) > 64 && steps&(steps-1) == 0 {
			passed = append(passed, at)
			b.spend(phiSteps / 4)
		}
		b.spend(1)
		at = b.Func.Blocks[at].Preds[0]
		v, found = b.defs.Lookup(definition(at, variable))
	}
	if !found {
		b.spend(phiSteps + len(b.Func.Blocks[at].Preds))
		v = b.add(Instr{Op: Phi, Block: at}, nil)
		b.defs.Set(definition(at, variable), v)
		if b.pending[at] != nil {
			b.pending[at] = append(b.pending[at], pendingPhi{variable, v})
		} else {
			b.fill(v, variable, at)
			// Skipping a plainly trivial phi now lets front ends inspect the real value.
			if only := b.soleOperand(v, nil); only >= 0 {
				if int(v) == len(b.instrs)-1 && !slices.Contains(b.instrs[v].Args, v) {
					b.instrs = b.instrs[:v] // no loop led back to it, so nothing has seen it
				}
				v = only
				b.defs.Set(definition(at, variable), v)
			}
		}
	}
	for _, on := range passed {
		b.defs.Set(definition(on, variable), v)
	}
	return v
}

func (b *Builder) fill(phi Value, variable, block int32) {
	preds := b.Func.Blocks[block].Preds
	if len(preds) == 0 {
		b.instrs[phi] = Instr{Op: Const, Aux: Undefined}
		return
	}
	args := b.argRoom.Make(len(preds))
	for i, pred := range preds {
		args[i] = b.lookup(variable, pred)
	}
	b.instrs[phi].Args = args
}

// soleOperand returns the one value that a phi merges, or NoValue.
func (b *Builder) soleOperand(phi Value, replaced []Value) Value {
	only := NoValue
	for _, arg := range b.instrs[phi].Args {
		if arg = follow(replaced, arg); arg == phi || arg == only {
			continue
		}
		if only >= 0 {
			return NoValue
		}
		only = arg
	}
	return only
}

// follow resolves a chain of replacements, each stored as its value plus one.
func follow(replaced []Value, v Value) Value {
	for v >= 0 && replaced != nil && replaced[v] > 0 {
		v = replaced[v] - 1
	}
	return v
}

func (b *Builder) removeTrivialPhis() {
	var replaced []Value
	for changed := true; changed; {
		changed = false
		for v := range b.instrs {
			if b.instrs[v].Op != Phi {
				continue
			}
			if only := b.soleOperand(Value(v), replaced); only >= 0 {
				if replaced == nil {
					replaced = make([]Value, len(b.instrs))
				}
				replaced[v], changed = only+1, true
				b.instrs[v] = Instr{Op: Dead}
			}
		}
	}
	for v := range b.instrs {
		in := &b.instrs[v]
		for i, arg := range in.Args {
			in.Args[i] = follow(replaced, arg)
		}
		if in.Op == Phi {
			b.Func.Blocks[in.Block].Phis = append(b.Func.Blocks[in.Block].Phis, Value(v))
		}
	}
	if replaced != nil {
		b.renumber(replaced)
	}
}

// renumber updates the references to this function's values that live outside its instructions.
func (b *Builder) renumber(replaced []Value) {
	for i := range b.Func.Declared {
		b.Func.Declared[i].Value = follow(replaced, b.Func.Declared[i].Value)
	}
	all := func(values []Value) {
		for i, v := range values {
			values[i] = follow(replaced, v)
		}
	}
	for _, in := range b.instrs {
		switch in.Op {
		case Closure:
			nested := b.File.Funcs[in.Aux]
			all(nested.Decorators)
			for i := range nested.Params {
				nested.Params[i].Default = follow(replaced, nested.Params[i].Default)
			}
		case NewClass:
			class := b.File.Classes[in.Aux]
			all(class.Decorators)
			for i := range class.Fields {
				class.Fields[i].Default = follow(replaced, class.Fields[i].Default)
			}
		}
	}
}
