package link

import (
	"github.com/agentlint/agentlint/internal/ir"
	"github.com/agentlint/agentlint/internal/model"
	"github.com/agentlint/agentlint/internal/parallel"
	"github.com/agentlint/agentlint/internal/slab"
)

// index records each call, its callees' callers, and each write. Workers do what concerns one module, and the rest follows in order.
func (p *Program) index() {
	shared := make([]sharedWrites, len(p.Modules))
	parallel.Workers(p.Jobs, len(p.Modules), func(x *indexer, i int) {
		x.Program, x.sharedWrites = p, &shared[i]
		size := 0
		for _, fn := range p.Modules[i].Funcs {
			size += len(fn.sets)
		}
		calls := make([]*Call, size)
		for _, fn := range p.Modules[i].Funcs {
			fn.calls, calls = calls[:len(fn.sets)], calls[len(fn.sets):]
			x.resolveCalls(fn)
			x.indexWrites(fn)
			x.handed = fn.appendHandovers(x.handed[:0])
			fn.handovers = x.handovers.Clone(x.handed)
		}
	})
	parallel.Do(p.Jobs, p.indexCallers, func() { p.fileWrites(shared) })
}

func (p *Program) indexCallers() {
	for _, fn := range p.Funcs {
		for c := range fn.Calls() {
			for i := range c.Edges {
				if e := &c.Edges[i]; e.Fn != nil {
					e.Fn.Callers = append(e.Fn.Callers, e)
				}
			}
		}
	}
}

func (p *Program) fileWrites(shared []sharedWrites) {
	p.fieldWrites = make(map[string][]FieldWrite, len(p.Classes))
	for _, module := range shared {
		for _, w := range module.fields {
			p.fieldWrites[w.name] = append(p.fieldWrites[w.name], w.FieldWrite)
		}
		for _, w := range module.variables {
			w.to.Writes = append(w.to.Writes, w.Write)
		}
		for _, c := range module.registries {
			c.lenient = true
		}
	}
}

// sharedWrites are those of one module that other functions can see.
type sharedWrites struct {
	fields     []namedWrite
	variables  []variableWrite
	registries []*Class // the abstract classes that it registers others with
}

type namedWrite struct {
	name string
	FieldWrite
}

type variableWrite struct {
	to *Var
	*Write
}

// An indexer is one worker's memory.
type indexer struct {
	resolver
	*sharedWrites
	found     []Write    // in the current function
	handed    []Handover // likewise
	writes    slab.Of[Write]
	handovers slab.Of[Handover]
}

func (p *indexer) addWrite(at ir.Value, target Ref, selector string, value Ref, kind WriteKind) {
	if !target.Valid() || !value.Valid() {
		return
	}
	place := target.Place()
	if selector != "" {
		place.Path = append(place.Path, selector)
	}
	p.found = append(p.found, Write{target.At(at), place, target.V, value.V, kind})
}

func (p *indexer) indexWrites(fn *Func) {
	for v := range fn.Instrs {
		r := Ref{fn, ir.Value(v)}
		switch in := r.Instr(); {
		case in.Op == ir.Call:
			p.callWrites(r.Call())
		case in.Op == ir.Load && in.Name == "register":
			p.registries = p.appendRegistries(p.registries, r.Arg(0))
		case in.Op != ir.Store || r.Arg(1).Instr().Op == ir.Closure:
		case in.Name == ir.Whole:
			p.addWrite(r.V, r.Arg(0), "", r.Arg(1), Merge)
		case in.Name == ir.Any && len(in.Args) > 2 && copiedFrom(r.Arg(2), r.Arg(1)).Valid():
			p.addWrite(r.V, r.Arg(0), "", copiedFrom(r.Arg(2), r.Arg(1)), Merge)
		case in.Name == ir.Any || in.Name == ir.Each:
			p.addWrite(r.V, r.Arg(0), in.Name, r.Arg(1), Add)
			if len(in.Args) > 2 {
				p.addWrite(r.V, r.Arg(0), ir.Key, r.Arg(2), Add)
			}
		default:
			p.addWrite(r.V, r.Arg(0), in.Name, r.Arg(1), Assign)
		}
	}
	fn.writes, p.found = p.writes.Clone(p.found), p.found[:0]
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

func (p *indexer) callWrites(c *Call) {
	switch c.Op() {
	case model.Append:
		p.addWrite(c.V, c.Operand(0), ir.Each, c.Operand(1), Add)
	case model.Extend:
		p.addWrite(c.V, c.Operand(0), "", c.Operand(1), Merge)
	case model.Put:
		// An attribute set by a computed name would stand for every field of the object.
		if selector := SelectorOf(c.Operand(1)); selector != ir.Any || c.Operand(0) == c.Receiver() {
			p.addWrite(c.V, c.Operand(0), selector, c.Operand(2), Add)
		}
	case model.Write:
		p.addWrite(c.V, c.Operand(0), "", c.Operand(1), Emit)
	case model.WritePrint, model.WriteAll:
		p.addWrite(c.V, c.Operand(0), "", c.Ref, Emit) // the call stands for its formatted text
	case model.DecodeInto:
		p.addWrite(c.V, c.Operand(0), "", c.Operand(1), Fill)
	}
	// An outside base class, such as a pydantic model, keeps its keywords as fields.
	if c.Op() == model.Extend || len(c.Edges) == 0 && c.Name() == "__init__" {
		for i, key := range c.Fn.Keys(c.V) {
			if key != "" && key[0] != 0 {
				p.addWrite(c.V, c.Receiver(), key, c.Arg(i+1), Add)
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
				w := p.writes.New(Write{Ref: c.Ref, Place: Place{Root: c.V}, Target: c.V, Value: arg})
				p.fields = append(p.fields, namedWrite{field, FieldWrite{Write: w, Class: e.New, Init: true}})
			}
		}
	}
}

// share files a write under each field and variable that lets another function see it.
func (p *indexer) share(w *Write) {
	own := len(w.Path) - len(w.At(w.Target).Place().Path) // 1 if the write adds a selector of its own
	base := w.At(w.Target)
	for depth := len(w.Path) - own; ; depth-- {
		if depth < len(w.Path) {
			for o := range p.Objects(base) {
				if o.Kind == Instance || o.Kind == Type {
					init := base.Instr().Op == ir.NewClass || base.IsSelf() && w.Fn.IsConstructor()
					p.fields = append(p.fields, namedWrite{w.Path[depth], FieldWrite{w, o.Class, w.Path[depth+1:], init}})
				}
			}
		}
		if x := p.Variable(base); x != nil {
			shared := p.writes.New(*w)
			shared.Path, p.variables = w.Path[depth:], append(p.variables, variableWrite{x, shared})
			return
		}
		if depth == 0 {
			return
		}
		base, _, _ = base.Step()
	}
}
