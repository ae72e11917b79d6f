// Package link works out what each name, attribute and call in a project refers
// to, with no dependency installed.
//
// One flow-insensitive worklist spreads sets of functions, classes, instances,
// modules, containers and outside names through values, parameters, results and
// fields. Strings never enter these sets. Whatever is not in the project stays a
// dotted name, which rows can match. It is not a public API.
package link

import (
	"slices"
	"strings"

	"github.com/agentlint/agentlint/internal/ir"
	"github.com/agentlint/agentlint/internal/model"
	"github.com/agentlint/agentlint/internal/project"
)

// A Program is a linked project.
type Program struct {
	Modules []*Module
	Funcs   []*Func
	Classes []*Class
	Size    int // instructions

	objectTable
	importer
	queue       []*Func
	current     Ref
	changed     []bool
	hierarchy   bool // the classes' bases are known
	members     map[memberKey]*memberTable
	views       map[objectName]*view
	methods     map[string][]*Func
	fieldWrites map[string][]FieldWrite
	related     map[[2]*Class]bool
	assigned    map[string]bool // attribute names that some method assigns to its receiver
	getters     map[string]bool
	unknown     map[[3]string]string
	scratch     Call
}

// A Module is one file.
type Module struct {
	File    *project.File
	IR      *ir.File
	Catalog *model.Catalog
	Name    string // the dotted name, or the Go import path
	Funcs   []*Func
	Classes []*Class

	space *namespace
	cells []Var
	types map[[2]string]set
}

// A Func is a function in its place in the program.
type Func struct {
	*ir.Func
	ID      int32
	Module  *Module
	Parent  *Func
	Class   *Class // the class that it is a method of
	Binding Binding
	Callers []*Edge

	short     string
	sets      []set
	params    []cell
	results   []cell
	stale     []bool // by value
	queued    bool
	started   bool
	match     *model.Match
	calls     []*Call // by value
	writes    []Write
	flow      *ir.Flow
	uses      [][]ir.Value
	returns   []ir.Value
	handovers map[ir.Value][]Handover
	mutates   map[ir.Value]bool
}

// Binding says what a method's first parameter is.
type Binding uint8

// The bindings.
const (
	Unbound Binding = iota // a function or a static method
	Method
	ClassMethod
	Getter
	Setter
)

// A Ref is a value in a function.
type Ref struct {
	Fn *Func
	V  ir.Value
}

// A Var is a module's variable, or a local one that a closure captures.
type Var struct {
	Name   string
	Defs   []Ref // the instructions that assign it
	Writes []*Write
	cell
}

// New links modules, whose File, IR and Catalog the caller has set.
func New(modules []*Module) *Program {
	p := &Program{
		Modules: modules, members: map[memberKey]*memberTable{}, methods: map[string][]*Func{},
		fieldWrites: map[string][]FieldWrite{}, related: map[[2]*Class]bool{},
		assigned: map[string]bool{}, getters: map[string]bool{}, unknown: map[[3]string]string{},
	}
	for _, m := range modules {
		for _, f := range m.IR.Funcs {
			p.Size += len(f.Instrs)
		}
	}
	p.initObjects(p.Size)
	p.views = make(map[objectName]*view, p.Size/32)
	p.nameModules()
	for _, m := range modules {
		p.declare(m)
	}
	// Member lookup needs the hierarchy, and that needs only imports and class statements.
	for _, fn := range p.Funcs {
		if fn.Parent == nil {
			p.restart(fn)
		}
	}
	for _, c := range p.Classes {
		if !c.Ref.Fn.queued {
			p.restart(c.Ref.Fn)
		}
	}
	p.settle()
	p.buildHierarchy()
	for _, fn := range p.Funcs {
		p.seed(fn)
		p.restart(fn)
	}
	p.settle()
	for _, fn := range p.Funcs {
		p.resolveCalls(fn)
	}
	for _, fn := range p.Funcs {
		p.indexWrites(fn)
	}
	p.unions, p.outside = map[uint64]set{}, map[objectName]set{} // they only spare work, and little is left
	return p
}

func (p *Program) declare(m *Module) {
	m.cells, m.types = make([]Var, m.IR.Cells), map[[2]string]set{}
	for _, c := range m.IR.Classes {
		m.Classes = append(m.Classes, &Class{Class: c, Module: m, index: len(p.Classes) + len(m.Classes), defines: map[string]bool{}, named: map[string]*Func{}})
	}
	funcs := make([]Func, len(m.IR.Funcs))
	for i, f := range m.IR.Funcs {
		fn := &funcs[i]
		*fn = Func{Func: f, ID: int32(len(p.Funcs)), Module: m, short: model.Last(f.Name), sets: make([]set, len(f.Instrs)), stale: make([]bool, len(f.Instrs))}
		cells := make([]cell, len(f.Params)+max(1, len(f.Results)))
		fn.params, fn.results = cells[:len(f.Params)], cells[len(f.Params):]
		if f.Parent >= 0 {
			fn.Parent = m.Funcs[f.Parent]
		}
		if f.Class >= 0 {
			fn.Class, fn.Binding = m.Classes[f.Class], fn.binding()
			if fn.Binding == Getter {
				p.getters[fn.ShortName()] = true
			}
		}
		m.Funcs, p.Funcs = append(m.Funcs, fn), append(p.Funcs, fn)
		p.declareNames(fn)
	}
	p.Classes = append(p.Classes, m.Classes...)
}

func (p *Program) declareNames(fn *Func) {
	m := fn.Module
	for v := range fn.Instrs {
		ref := Ref{fn, ir.Value(v)}
		switch in := &fn.Instrs[v]; in.Op {
		case ir.SetGlobal:
			if m.space.vars[in.Name] == nil {
				m.space.vars[in.Name] = &Var{Name: in.Name}
			}
			x := m.space.vars[in.Name]
			x.Defs = append(x.Defs, ref)
		case ir.SetCell:
			m.cells[in.Aux].Defs = append(m.cells[in.Aux].Defs, ref)
		case ir.NewClass:
			m.Classes[in.Aux].Ref = ref
		case ir.Store:
			if base := &fn.Instrs[in.Args[0]]; base.Op == ir.NewClass {
				m.Classes[base.Aux].defines[in.Name] = true
			} else if ref.Arg(0).IsSelf() {
				p.assigned[in.Name] = true
			}
		}
	}
}

func (fn *Func) binding() Binding {
	for _, d := range fn.Decorators {
		switch name := fn.Parent.Instrs[d].Name; {
		case name == "staticmethod":
			return Unbound
		case name == "classmethod":
			return ClassMethod
		case strings.HasSuffix(name, "property"):
			return Getter
		case name == "setter" || name == "deleter":
			return Setter
		}
	}
	if len(fn.Params) == 0 || fn.Params[0].Kind != ir.Positional {
		return Unbound
	}
	return Method
}

// ShortName returns the function's own name, without its class.
func (fn *Func) ShortName() string { return fn.short }

// QualifiedName returns the name that rows know the function by.
func (fn *Func) QualifiedName() string { return fn.Module.Name + "." + fn.Name }

// IsConstructor reports whether the function sets up a new instance.
func (fn *Func) IsConstructor() bool {
	return fn.Class != nil && (strings.HasSuffix(fn.Name, ".__init__") || strings.HasSuffix(fn.Name, "post_init__"))
}

// Flow returns the function's dominators, computed on first use.
func (fn *Func) Flow() *ir.Flow {
	if fn.flow == nil {
		fn.flow = ir.NewFlow(fn.Func)
	}
	return fn.flow
}

// Uses returns the instructions that take v as an operand.
func (fn *Func) Uses(v ir.Value) []ir.Value {
	if fn.uses == nil {
		fn.uses = make([][]ir.Value, len(fn.Instrs))
		for user := range fn.Instrs {
			for _, arg := range fn.Instrs[user].Args {
				fn.uses[arg] = append(fn.uses[arg], ir.Value(user))
			}
		}
	}
	return fn.uses[v]
}

// Returns lists the function's reachable return instructions.
func (fn *Func) Returns() []ir.Value {
	if fn.returns == nil {
		fn.returns = []ir.Value{}
		for i, block := range fn.Blocks {
			if fn.Instrs[block.Last].Op == ir.Return && (i == 0 || len(block.Preds) > 0) {
				fn.returns = append(fn.returns, block.Last)
			}
		}
		slices.Sort(fn.returns)
	}
	return fn.returns
}

// Span converts a range of the module's source.
func (m *Module) Span(s ir.Span) project.Span {
	return project.Span{File: m.File, Start: int(s.Start), End: int(s.End)}
}

// Instr returns the instruction that defines the value.
func (r Ref) Instr() *ir.Instr { return &r.Fn.Instrs[r.V] }

// At returns another value of the same function.
func (r Ref) At(v ir.Value) Ref { return Ref{r.Fn, v} }

// Arg returns the instruction's i'th operand.
func (r Ref) Arg(i int) Ref { return Ref{r.Fn, r.Instr().Args[i]} }

// Valid reports whether the reference is to a value.
func (r Ref) Valid() bool { return r.Fn != nil && r.V >= 0 }

// Span returns the value's place in the source.
func (r Ref) Span() project.Span { return r.Fn.Module.Span(r.Instr().Span) }

// IsSelf reports whether the value is a method's receiver.
func (r Ref) IsSelf() bool { return r.V == 0 && r.Fn.Class != nil && r.Fn.Binding != Unbound }

// restart has a function evaluated. The second time, names and imports are left alone, since the hierarchy does not change them.
func (p *Program) restart(fn *Func) {
	for v := range fn.stale {
		in := &fn.Instrs[v]
		fn.stale[v] = fn.stale[v] || !fn.started || in.Op != ir.Import && in.Op != ir.Global && (in.Op != ir.Load || fn.Instrs[in.Args[0]].Op != ir.Import)
	}
	fn.started = true
	p.enqueue(fn)
}

func (p *Program) enqueue(fn *Func) {
	if !fn.queued {
		fn.queued = true
		p.queue = append(p.queue, fn)
	}
}

func (p *Program) settle() {
	for len(p.queue) > 0 {
		round := p.queue
		p.queue = nil
		for _, fn := range round {
			fn.queued = false
			p.evaluate(fn)
		}
	}
	p.current = Ref{}
}
