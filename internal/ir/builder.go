package ir

import (
	"slices"
	"sync"

	"github.com/agentlint/agentlint/internal/intmap"
	"github.com/agentlint/agentlint/internal/slab"
)

// A Builder emits one function and builds its SSA form on the way, by the
// method of Braun et al., "Simple and Efficient Construction of SSA Form".
type Builder struct {
	File  *File
	Func  *Func
	Index int32

	// Handler is the block that exceptions go to, or -1.
	Handler int32

	parent   *Builder
	depth    int
	steps    *int  // spent on the file
	block    int32 // -1 after a terminator
	vars     int32
	captures []*Var
	varRoom  slab.Of[Var]
	*scratch
}

// scratch is reused between functions, so that each allocates once, at its final size.
type scratch struct {
	instrs  []Instr
	blocks  []Block
	defs    intmap.Of[int64, Value] // by definition
	pending [][]pendingPhi          // by block; nil once sealed

	// Functions that follow each other in a file then do so in memory.
	instrRoom slab.Of[Instr]
	blockRoom slab.Of[Block]
	edgeRoom  slab.Of[int32]
	argRoom   slab.Of[Value]
}

var scratches = sync.Pool{New: func() any { return new(scratch) }}

func definition(block, variable int32) int64 { return int64(block)<<32 | int64(variable) }

type pendingPhi struct {
	variable int32
	phi      Value
}

// A Var is a local variable.
type Var struct {
	owner  *Builder
	id     int32
	cell   int32 // -1 until a nested function captures it
	shared bool  // a nested function assigns it, so its owner cannot keep it in SSA form
}

// NewBuilder starts a function. The parent is nil for a file's body.
// A Builder panics at a limit, so the caller must have deferred Recover.
func NewBuilder(file *File, parent *Builder, name string, span, body Span) *Builder {
	b := &Builder{File: file, Index: int32(len(file.Funcs)), Handler: -1, parent: parent}
	b.scratch, _ = scratches.Get().(*scratch)
	b.Func = &Func{Name: name, Span: span, Body: body, Parent: -1, Class: -1}
	b.Func.Blocks = b.blocks
	if parent == nil {
		b.steps = new(int)
	} else {
		b.Func.Parent, b.depth, b.steps = parent.Index, parent.depth+1, parent.steps
	}
	if b.depth > maxNesting {
		panic(refusal{ErrTooNested})
	}
	file.Funcs = append(file.Funcs, b.Func)
	b.Start(b.NewBlock())
	return b
}

// NewBlock returns an empty block that may gain predecessors until it is sealed.
func (b *Builder) NewBlock() int32 {
	b.Func.Blocks = append(b.Func.Blocks, Block{First: NoValue, Last: NoValue})
	b.pending = append(b.pending, []pendingPhi{})
	return int32(len(b.Func.Blocks) - 1)
}

// Start seals a block and continues in it.
func (b *Builder) Start(block int32) {
	b.Seal(block)
	b.block = block
}

// StartLoop jumps to a block that stays open for back edges, and continues in it.
func (b *Builder) StartLoop(block int32) {
	b.Jump(block)
	b.block = block
}

// Seal declares that a block has all its predecessors.
func (b *Builder) Seal(block int32) {
	phis := b.pending[block]
	b.pending[block] = nil
	for _, p := range phis {
		b.fill(p.phi, p.variable, block)
	}
}

// Reachable reports whether any edge leads to the block.
func (b *Builder) Reachable(block int32) bool { return len(b.Func.Blocks[block].Preds) > 0 }

// Live reports whether control can arrive at the next instruction.
func (b *Builder) Live() bool { return b.block == 0 || b.block > 0 && b.Reachable(b.block) }

func (b *Builder) current() int32 {
	if b.block < 0 {
		b.Start(b.NewBlock())
	}
	return b.block
}

// At returns an emitted instruction. The pointer is good until the next one is emitted.
func (b *Builder) At(v Value) *Instr { return &b.instrs[v] }

func (b *Builder) add(in Instr, args []Value) Value {
	if len(args) > 0 {
		in.Args = b.argRoom.Clone(args)
	}
	b.instrs = append(b.instrs, in)
	return Value(len(b.instrs) - 1)
}

// Emit appends an instruction to the current block.
func (b *Builder) Emit(op Op, name string, span Span, args ...Value) Value {
	at := b.current()
	v := b.add(Instr{Op: op, Name: name, Span: span, Block: at}, args)
	if (op == Load || op == Store) && name != "" && name[0] != 0 {
		b.instrs[v].Flags = Named
	}
	block := &b.Func.Blocks[at]
	if block.First < 0 {
		block.First = v
	}
	block.Last = v
	return v
}

// EmitAux is Emit for the ops that take a number.
func (b *Builder) EmitAux(op Op, name string, aux int32, span Span, args ...Value) Value {
	v := b.Emit(op, name, span, args...)
	b.instrs[v].Aux = aux
	return v
}

// Const emits a constant.
func (b *Builder) Const(kind ConstKind, text string, span Span) Value {
	return b.EmitAux(Const, text, kind, span)
}

// Keyed emits a Make or a Call. Empty keys are positional.
func (b *Builder) Keyed(op Op, name string, span Span, args []Value, keys []string) Value {
	if op == Call {
		b.MayRaise(span)
	}
	if !slices.ContainsFunc(keys, func(k string) bool { return k != "" }) {
		return b.Emit(op, name, span, args...)
	}
	b.Func.KeyLists = append(b.Func.KeyLists, keys)
	return b.EmitAux(op, name, int32(len(b.Func.KeyLists)), span, args...)
}

// Flag sets flags on an instruction and returns it.
func (b *Builder) Flag(v Value, flags Flags) Value {
	b.instrs[v].Flags |= flags
	return v
}

// Declare records the stated type of a value.
func (b *Builder) Declare(v Value, t *Type) {
	// Go states a variable's type at each use, and uses come in runs.
	if recent := b.Func.Declared[max(len(b.Func.Declared)-8, 0):]; t != nil && !slices.Contains(recent, Declared{v, t}) {
		b.Func.Declared = append(b.Func.Declared, Declared{v, t})
	}
}

// AddParam emits the next parameter. Parameters come before all else.
func (b *Builder) AddParam(p Parameter, span Span) Value {
	b.Func.Params = append(b.Func.Params, p)
	return b.Emit(Param, p.Name, span)
}

func (b *Builder) end(op Op, span Span, args []Value, succs ...int32) {
	live := b.Live()
	from := b.instrs[b.Emit(op, "", span, args...)].Block
	b.block = -1
	if !live {
		return // an edge from dead code would put undefined values into phis
	}
	b.Func.Blocks[from].Succs = b.edgeRoom.Clone(succs)
	for _, to := range succs {
		if b.Func.Blocks[to].Preds == nil {
			b.Func.Blocks[to].Preds = b.edgeRoom.Make(2)[:0]
		}
		b.Func.Blocks[to].Preds = append(b.Func.Blocks[to].Preds, from)
	}
}

// Jump ends the current block, if there is one.
func (b *Builder) Jump(to int32) {
	if b.block >= 0 {
		b.end(Jump, Span{}, nil, to)
	}
}

// If ends the current block with a branch to two different blocks.
func (b *Builder) If(cond Value, span Span, then, otherwise int32) {
	b.end(If, span, []Value{cond}, then, otherwise)
}

// Require continues in a new block if cond holds, and goes to otherwise if not.
func (b *Builder) Require(cond Value, span Span, otherwise int32) {
	next := b.NewBlock()
	b.If(cond, span, next, otherwise)
	b.Start(next)
}

// Choose emits an expression that is one of two, as branch decides.
func (b *Builder) Choose(span Span, branch func(then, otherwise int32), first, second func() Value) Value {
	result := b.NewVar()
	then, otherwise, done := b.NewBlock(), b.NewBlock(), b.NewBlock()
	branch(then, otherwise)
	b.Start(then)
	b.Write(result, first(), span)
	b.Jump(done)
	b.Start(otherwise)
	b.Write(result, second(), span)
	b.Jump(done)
	b.Start(done)
	return b.Read(result, span)
}

// Truth emits the boolean that a branch computes.
func (b *Builder) Truth(span Span, branch func(then, otherwise int32)) Value {
	return b.Choose(span, branch, func() Value { return b.Const(Bool, "true", span) }, func() Value { return b.Const(Bool, "false", span) })
}

// Return ends the current block.
func (b *Builder) Return(span Span, results ...Value) { b.end(Return, span, results) }

// Raise ends the current block, going to the handler if there is one.
func (b *Builder) Raise(v Value, span Span) {
	if b.Handler < 0 {
		b.end(Raise, span, []Value{v})
		return
	}
	b.end(Raise, span, []Value{v}, b.Handler)
}

// MayRaise adds a handler edge before the next instruction, so that what the
// instruction proves by returning never reaches the handler.
func (b *Builder) MayRaise(span Span) {
	if b.Handler >= 0 {
		next := b.NewBlock()
		b.end(Try, span, nil, next, b.Handler)
		b.Start(next)
	}
}

// Finish completes the function. For a nested one, it returns the Closure in the parent.
func (b *Builder) Finish() Value {
	for i := range b.Func.Blocks {
		block := int32(i)
		b.Seal(block)
		if last := b.Func.Blocks[i].Last; last < 0 || b.instrs[last].Op < If {
			b.block = block
			end := Span{b.Func.Body.End, b.Func.Body.End}
			b.Return(end, b.Const(Nil, "", end))
		}
	}
	b.removeTrivialPhis()
	b.Func.Instrs = b.instrRoom.Clone(b.instrs)
	b.blocks, b.Func.Blocks = b.Func.Blocks[:0], b.blockRoom.Clone(b.Func.Blocks)
	b.instrs, b.pending = b.instrs[:0], b.pending[:0]
	b.defs.Clear()
	scratches.Put(b.scratch)
	b.scratch = nil
	if b.parent == nil {
		return NoValue
	}
	return b.parent.capture(b)
}
