package link

import (
	"slices"

	"github.com/agentlint/agentlint/internal/ir"
)

// lookup finds a variable of a namespace, or of one that it imports with a star.
func (p *Program) lookup(space *namespace, name symbol, seen []*namespace) *Var {
	if x := space.vars.Get(name); x != nil || !space.hasStars || slices.Contains(seen, space) {
		return x
	}
	for _, m := range space.modules {
		for o := range p.each(p.stars(m)) {
			if o.Kind != module {
				continue
			}
			if x := p.lookup(o.pkg.spaces[0], name, append(seen, space)); x != nil {
				return x
			}
		}
	}
	return nil
}

func (p *Program) stars(m *Module) set {
	if m.stars == 0 && !p.settled {
		for _, v := range m.IR.Stars {
			in := &m.IR.Funcs[0].Instrs[v]
			m.stars = p.union(m.stars, p.importModule(m, in.Name, in.Aux))
		}
	}
	return m.stars
}

// packageVar finds a package's variable. One that only imports the submodule of its own name does not count.
func (p *Program) packageVar(pkg *importedPackage, name symbol) *Var {
	for _, space := range pkg.spaces {
		if x := p.lookup(space, name, nil); x != nil && !p.importsItself(x, space) {
			return x
		}
	}
	return nil
}

func (p *Program) importsItself(x *Var, space *namespace) bool {
	if !space.isFolder() {
		return false
	}
	value := x.Defs[0].Arg(0)
	if in := value.Instr(); in.Op != ir.Load || in.Name != x.Name || value.Arg(0).Instr().Op != ir.Import {
		return false
	}
	from := value.Fn.sets[value.Arg(0).V]
	if in := value.Arg(0).Instr(); from == 0 && !p.settled {
		from = p.importModule(value.Fn.Module, in.Name, in.Aux)
	}
	for o := range p.each(from) {
		return o.Kind == module && o.pkg.spaces[0] == space
	}
	return false
}

func (p *Program) packageMember(pkg *importedPackage, name symbol) set {
	if x := p.packageVar(pkg, name); x != nil {
		return p.read(&x.cell)
	}
	s, seen := pkg.others.Lookup(name)
	if text := p.spellings[name].text; !seen {
		s = p.packageOf(pkg.name+"."+text, submodules(pkg.spaces, text))
		pkg.others.Set(name, s)
	}
	return s
}

func (p *Program) global(m *Module, name symbol) set {
	if x := p.lookup(m.space, name, nil); x != nil {
		return p.read(&x.cell)
	}
	s := &p.spellings[name]
	if s.builtin == 0 {
		s.builtin = p.named(Outside, "builtins."+s.text)
	}
	for o := range p.each(p.stars(m)) {
		if o.Kind == Outside && m.Catalog.Match(o.Name+"."+s.text, true).Exact {
			return p.named(Outside, o.Name+"."+s.text)
		}
	}
	return s.builtin
}

// Variable returns the variable that a value reads, following imports to where it is assigned.
func (p *Program) Variable(r Ref) *Var {
	x := p.variable(r)
	for range 8 {
		if x == nil || len(x.Defs) != 1 || x.Defs[0].Arg(0).Instr().Op != ir.Load {
			break
		}
		original := p.variable(x.Defs[0].Arg(0))
		if original == nil {
			break
		}
		x = original
	}
	return x
}

func (p *Program) variable(r Ref) *Var {
	m := r.Fn.Module
	switch in := r.Instr(); in.Op {
	case ir.Global, ir.SetGlobal:
		return p.lookup(m.space, r.Fn.names[r.V], nil)
	case ir.Cell, ir.SetCell:
		return &m.cells[in.Aux]
	case ir.Load, ir.Store:
		for o := range p.Objects(r.Arg(0)) {
			if o.Kind == module {
				return p.packageVar(o.pkg, r.Fn.names[r.V])
			}
		}
	}
	return nil
}
