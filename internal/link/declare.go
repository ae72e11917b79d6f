package link

import (
	"strings"

	"github.com/agentlint/agentlint/internal/ir"
	"github.com/agentlint/agentlint/internal/model"
	"github.com/agentlint/agentlint/internal/parallel"
	"github.com/agentlint/agentlint/internal/slab"
)

// Growing a map costs as much as filling it, so the tables of names start at their likely size.
const (
	namesPerModule = 16
	mostNames      = 1 << 15
)

// declare sets up all that a namespace can tell about itself, so that the worklist, which has one core, has less to do.
func (p *Program) declare() {
	var spaces []*namespace
	for _, m := range p.Modules {
		if m.space.modules[0] == m {
			spaces = append(spaces, m.space)
		}
	}
	room := min(len(p.Modules)*namesPerModule, mostNames)
	p.symbols, p.spellings = make(map[string]symbol, room), make([]spelling, 1, 1+room)
	parallel.Workers(p.Jobs, len(spaces), func(d *declarer, i int) {
		if d.table == nil {
			d.table, d.known = &p.symbolTable, make(map[string]symbol, room)
		}
		for _, m := range spaces[i].modules {
			d.module(m)
		}
	})
	for _, m := range p.Modules {
		for _, fn := range m.Funcs {
			fn.ID, p.Funcs, p.Size = int32(len(p.Funcs)), append(p.Funcs, fn), p.Size+len(fn.sets)
		}
		for _, c := range m.Classes {
			c.index, p.Classes = int32(len(p.Classes)), append(p.Classes, c)
		}
	}
}

// A declarer is one worker's memory.
type declarer struct {
	table *symbolTable
	known map[string]symbol // spares it the table's lock

	vars    slab.Of[Var]
	refs    slab.Of[Ref]
	cells   slab.Of[cell]
	words   slab.Of[uint64]
	classes slab.Of[Class]
}

func (d *declarer) symbol(text string) symbol {
	name := d.known[text]
	if name == 0 {
		d.table.lock.Lock()
		name = d.table.symbol(text)
		d.table.lock.Unlock()
		d.known[text] = name
	}
	return name
}

func (d *declarer) note(name symbol, getter, assigned bool) {
	d.table.lock.Lock()
	defer d.table.lock.Unlock()
	s := &d.table.spellings[name]
	s.getter, s.assigned = s.getter || getter, s.assigned || assigned
}

func (d *declarer) module(m *Module) {
	m.cells, m.types = make([]Var, m.IR.Cells), map[[2]string]set{}
	for _, c := range m.IR.Classes {
		class := d.classes.New(Class{Class: c, Module: m, qualified: m.Name + "." + c.Name, named: map[string]*Func{}})
		class.match, m.Classes = m.Catalog.Match(class.qualified, false), append(m.Classes, class)
	}
	size, operands := 0, 0
	for _, f := range m.IR.Funcs {
		size += len(f.Instrs)
		for v := range f.Instrs {
			operands += len(f.Instrs[v].Args)
		}
	}
	funcs, sets, names, uses := make([]Func, len(m.IR.Funcs)), make([]set, size), make([]symbol, size), make([]ir.Value, size+len(m.IR.Funcs)+operands)
	m.Funcs = make([]*Func, len(funcs))
	for i, f := range m.IR.Funcs {
		fn, n := &funcs[i], len(f.Instrs)
		m.Funcs[i], *fn = fn, Func{
			Func: f, Module: m, short: model.Last(f.Name), sets: sets[:n], names: names[:n], stale: d.words.Make((n + 63) / 64),
			params: d.cells.Make(len(f.Params)), results: d.cells.Make(max(1, len(f.Results))),
		}
		sets, names, uses = sets[n:], names[n:], fn.indexUses(uses)
		if fn.name, fn.match = d.symbol(fn.short), m.Catalog.Match(fn.QualifiedName(), false); f.Parent >= 0 {
			fn.Parent = m.Funcs[f.Parent]
		}
		if f.Class >= 0 {
			if fn.Class, fn.Binding = m.Classes[f.Class], fn.binding(); fn.Binding == Getter {
				d.note(fn.name, true, false)
			}
		}
		for v := range f.Instrs {
			d.instruction(Ref{fn, ir.Value(v)})
		}
	}
}

func (d *declarer) instruction(r Ref) {
	fn, m, in := r.Fn, r.Fn.Module, r.Instr()
	if isNamed(in) {
		fn.names[r.V] = d.symbol(in.Name)
	}
	// The others have nothing to give until an operand has.
	switch in.Op {
	case ir.Param, ir.Import, ir.Global, ir.Cell, ir.Closure, ir.NewClass, ir.Make, ir.Call, ir.Extract:
		fn.stale.add(r.V)
	}
	switch name := fn.names[r.V]; in.Op {
	case ir.SetGlobal:
		if x := m.space.vars.Get(name); x != nil {
			x.Defs = append(x.Defs, r)
		} else {
			m.space.vars.Set(name, d.vars.New(Var{Name: in.Name, Defs: d.refs.Clone([]Ref{r})}))
		}
	case ir.SetCell:
		m.cells[in.Aux].Defs = append(m.cells[in.Aux].Defs, r)
	case ir.NewClass:
		m.Classes[in.Aux].Ref = r
	case ir.Store:
		if base := r.Arg(0).Instr(); base.Op == ir.NewClass {
			m.Classes[base.Aux].defines.Set(name, true)
		} else if r.Arg(0).IsSelf() {
			d.note(name, false, true)
		}
	}
}

// indexUses fills fn.uses from the start of some zeroed room, and returns the rest.
func (fn *Func) indexUses(room []ir.Value) []ir.Value {
	n := len(fn.Instrs)
	for user := range fn.Instrs {
		for _, arg := range fn.Instrs[user].Args {
			room[arg+1]++
		}
	}
	end := ir.Value(n + 1)
	room[0] = end
	for v := 1; v <= n; v++ {
		room[v], end = end, end+room[v]
	}
	for user := range fn.Instrs {
		for _, arg := range fn.Instrs[user].Args {
			room[room[arg+1]] = ir.Value(user)
			room[arg+1]++
		}
	}
	fn.uses = room[:end]
	return room[end:]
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
