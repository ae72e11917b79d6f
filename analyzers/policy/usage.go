package policy

import (
	"slices"

	"github.com/agentlint/agentlint/internal/constant"
	"github.com/agentlint/agentlint/internal/guard"
	"github.com/agentlint/agentlint/internal/ir"
	"github.com/agentlint/agentlint/internal/limit"
	"github.com/agentlint/agentlint/internal/link"
	"github.com/agentlint/agentlint/internal/model"
	"github.com/agentlint/agentlint/internal/parallel"
	"github.com/agentlint/agentlint/internal/vocabulary"
)

// A usage is where a restriction's value goes.
type usage struct {
	enforcers []*link.Func  // the functions in which it decides a branch, or leaves the project
	holders   []*link.Class // the classes that keep it, or a copy
	unknown   bool          // it goes further than can be followed

	isFlag bool
	seen   map[link.Ref]bool
	work   []link.Ref
}

// readsOf returns the instructions that read a name: as a field, a key or a global, or as the text for a getattr.
func (a *analyzer) readsOf(name string) []link.Ref {
	found, seen := a.reads[name]
	if !seen {
		found = slices.DeleteFunc(slices.Clone(a.Mentions(name)), func(r link.Ref) bool { return r.Instr().Op == ir.Store || r.Instr().Op == ir.SetGlobal })
		a.reads[name] = found
	}
	return found
}

// follow goes forward from every read of an item's name, whatever the receiver, so that an unresolved read silences.
func (a *analyzer) follow(it item) *usage {
	u := &usage{isFlag: it.isFlag, seen: map[link.Ref]bool{}}
	a.copied(u, it.name, it.owner)
	if it.at.Instr().Op == ir.Store {
		u.add(it.at.Arg(1)) // the constructor may use its parameter directly
	}
	for ; len(u.work) > 0; u.work = u.work[1:] {
		if u.unknown = len(u.seen) > limit.Members; u.unknown {
			break
		}
		for _, user := range u.work[0].Fn.Uses(u.work[0].V) {
			a.use(u, u.work[0], u.work[0].At(user))
		}
	}
	return u
}

func (u *usage) add(r link.Ref) {
	if r.Valid() && !u.seen[r] {
		u.seen[r], u.work = true, append(u.work, r)
	}
}

func (u *usage) enforce(fn *link.Func) {
	if !slices.Contains(u.enforcers, fn) {
		u.enforcers = append(u.enforcers, fn)
	}
}

func (a *analyzer) copied(u *usage, name string, holder *link.Class) {
	if holder != nil && !slices.Contains(u.holders, holder) {
		u.holders = append(u.holders, holder)
		for _, c := range a.keepersOf(holder) {
			if !slices.Contains(u.holders, c) {
				u.holders = append(u.holders, c)
			}
		}
	}
	for _, r := range a.readsOf(name) {
		if r.Instr().Op != ir.Const {
			u.add(r)
			continue
		}
		for _, user := range r.Fn.Uses(r.V) {
			if _, selector, ok := r.At(user).Step(); ok && selector == name {
				u.add(r.At(user))
			}
		}
	}
}

// keepersOf returns the classes that have a field which holds instances of another.
func (a *analyzer) keepersOf(kept *link.Class) []*link.Class {
	if a.keepers != nil {
		return a.keepers[kept]
	}
	a.keepers = map[*link.Class][]*link.Class{}
	for _, c := range a.Classes {
		for _, field := range c.Fields {
			if class := a.TypeClass(c.Module, field.Type); class != nil {
				a.keepers[class] = append(a.keepers[class], c)
			}
		}
		init := c.Method("__init__")
		for i := 0; init != nil && init.Class == c && i < len(init.Writes()); i++ {
			for o := range a.Objects(link.Ref{Fn: init, V: init.Writes()[i].Value}) {
				for j := 0; o.Kind == link.Instance && j < len(o.Class.MRO); j++ {
					a.keepers[o.Class.MRO[j]] = append(a.keepers[o.Class.MRO[j]], c)
				}
			}
		}
	}
	return a.keepers[kept]
}

func (a *analyzer) use(u *usage, value, user link.Ref) {
	switch in := user.Instr(); in.Op {
	case ir.If:
		if u.isFlag || isComparison(value) {
			u.enforce(user.Fn)
		}
	case ir.SetGlobal:
		a.copied(u, in.Name, nil)
	case ir.SetCell:
		for _, fn := range user.Fn.Module.Funcs {
			for v := range fn.Instrs {
				if fn.Instrs[v].Op == ir.Cell && fn.Instrs[v].Aux == in.Aux {
					u.add(link.Ref{Fn: fn, V: ir.Value(v)})
				}
			}
		}
	case ir.Store:
		if in.Args[0] != value.V && link.IsAttribute(in) {
			a.copied(u, in.Name, classOf(a.Program, user.Arg(0)))
		} else if in.Args[0] != value.V {
			u.add(user.Arg(0))
		}
	case ir.Return:
		if value.Instr().Op == ir.Compute && isComparison(value) || len(user.Fn.Callers) == 0 && value.Instr().Op != ir.Make && (u.isFlag || isComparison(value)) && !constant.IsProse(value) && value.Instr().Op != ir.Concat {
			u.enforce(user.Fn) // a verdict, whose fate is judged on its own
		}
		for _, e := range user.Fn.Callers {
			u.add(e.Site)
		}
	case ir.Call:
		a.passed(u, value, user.Call())
	case ir.Make:
		if !isKeyed(value, user) {
			u.add(user)
		}
	case ir.Raise:
	default:
		u.add(user)
	}
}

// isKeyed reports whether a value is put in a dict under its own name, as serialising does. Reads of that key are followed anyway.
func isKeyed(value, dict link.Ref) bool {
	for value.Op() == model.Same && value.Call().Operand(0).Valid() {
		value = value.Call().Operand(0)
	}
	return slices.Contains(dict.Fn.Keys(dict.V), value.Instr().Name) && len(dict.Fn.Uses(dict.V)) == 1 && dict.Fn.Instrs[dict.Fn.Uses(dict.V)[0]].Op == ir.Return
}

// isComparison tells a test against a list from a test of whether there is one.
func isComparison(condition link.Ref) bool {
	in := guard.Setting(condition).Instr()
	return in.Op == ir.Compute && in.Name != ir.More || in.Op == ir.Extract || in.Op == ir.Call && guard.Setting(condition).Op() != model.Same && guard.Setting(condition).Op() != model.Get || in.Op == ir.Load && len(in.Args) == 2
}

func classOf(p *link.Program, r link.Ref) *link.Class {
	for o := range p.Objects(r) {
		return o.Class
	}
	return nil
}

func (a *analyzer) passed(u *usage, value link.Ref, c *link.Call) {
	for i := range c.Edges {
		e := &c.Edges[i]
		for at, arg := range e.Args() {
			if e.Fn == nil && arg == value.V && e.FieldAt(at) != "" {
				a.copied(u, e.FieldAt(at), e.New)
			}
		}
		for index := 0; e.Fn != nil && index < len(e.Fn.Params); index++ {
			for arg := range e.Arguments(index) {
				if arg.V == value.V {
					u.add(link.Ref{Fn: e.Fn, V: ir.Value(index)})
				}
			}
		}
	}
	switch op := c.Op(); {
	case op == model.Log || op == model.NewError:
	case op == model.Append || op == model.Extend || op == model.Put:
		u.add(c.Operand(0))
		if target := c.Operand(0); target.Valid() && target.Instr().Op == ir.Load {
			a.copied(u, target.Instr().Name, nil)
		}
	case op == model.PathUnder, slices.ContainsFunc(c.Matches, func(m *model.Match) bool { return len(m.Sinks) > 0 }), c.Row == nil && len(c.Edges) == 0 && c.Arg(0) != value && !constant.IsProse(value):
		u.enforce(c.Fn)
	case len(c.Edges) == 0 || c.Arg(0) == value:
		u.add(c.Ref)
	}
}

// escapes reports whether a class's instances leave the project whole, or are read by a computed name.
func (a *analyzer) escapes(class *link.Class) bool {
	if a.escaping == nil {
		a.escaping = map[*link.Class]bool{}
		for _, escaped := range parallel.Collect(a.Jobs, a.Modules, a.escapedFrom) {
			for _, ancestor := range escaped.MRO {
				a.escaping[ancestor] = true
			}
		}
	}
	return a.escaping[class]
}

func (a *analyzer) escapedFrom(m *link.Module) (classes []*link.Class) {
	for _, fn := range m.Funcs {
		for c := range fn.Calls() {
			if len(c.Edges) == 0 && (c.Row == nil || c.Op() == model.GetAttr) && c.Instr().Op == ir.Call {
				classes = a.appendEscaped(classes, c)
			}
		}
	}
	return classes
}

func (a *analyzer) appendEscaped(classes []*link.Class, c *link.Call) []*link.Class {
	for i, arg := range c.Instr().Args[1:] {
		r := c.At(arg)
		copied := r.Op() == model.Same && r.Call().Operand(0).Valid()
		if copied {
			r = r.Call().Operand(0)
		}
		for o := range a.Objects(r) {
			if o.Kind == link.Instance && !slices.Contains(classes, o.Class) &&
				(c.Row != nil && i == 0 && link.SelectorOf(c.Operand(1)) == ir.Any || c.Row == nil && (copied || !r.IsSelf()) && !vocabulary.Serialises.In(c.Name())) {
				classes = append(classes, o.Class)
			}
		}
	}
	return classes
}
