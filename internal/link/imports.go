package link

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/agentlint/agentlint/internal/ir"
	"github.com/agentlint/agentlint/internal/project"
)

// A namespace is a Python file or folder, or a Go package.
type namespace struct {
	path    string // without .py or /__init__.py
	vars    map[string]*Var
	modules []*Module // none for a folder with no __init__.py
	folder  bool
}

// An importedPackage is what an import yields. A Python namespace package can
// span folders; the nearest comes first. A member that none has is taken to be
// outside, so a folder named like a library does not hide the library.
type importedPackage struct {
	name   string
	spaces []*namespace
}

type importer struct {
	python   map[string]*namespace   // by path
	byBase   map[string][]*namespace // by the last part of the path
	golang   map[string]*namespace
	imported map[[2]string]set
	nested   map[objectName]set
	packages map[string]*importedPackage
}

func (p *Program) nameModules() {
	p.importer = importer{map[string]*namespace{}, map[string][]*namespace{}, map[string]*namespace{}, map[[2]string]set{}, map[objectName]set{}, map[string]*importedPackage{}}
	written := map[string]bool{} // the first two parts of each absolute import
	for _, m := range p.Modules {
		if m.File.Language == project.Go {
			if m.Name = m.IR.Package; p.golang[m.Name] == nil {
				p.golang[m.Name] = &namespace{path: m.Name, vars: map[string]*Var{}}
			}
			m.space = p.golang[m.Name]
		} else {
			name := strings.TrimSuffix(m.File.Path, path.Ext(m.File.Path))
			switch {
			case path.Base(name) == "__init__":
				name = path.Dir(name)
			case path.Ext(m.File.Path) != ".py":
				name = m.File.Path + "!" // a script or notebook cannot be imported
			}
			m.space = p.pythonSpace(name)
			for _, in := range m.IR.Funcs[0].Instrs {
				if in.Op == ir.Import && in.Aux == 0 {
					parts := strings.SplitN(in.Name, ".", 3)
					written[strings.Join(parts[:min(2, len(parts))], "/")] = true
				}
			}
		}
		m.space.modules = append(m.space.modules, m)
	}
	for _, m := range p.Modules {
		if m.Name == "" {
			m.Name = p.dottedName(m.space.path, written)
		}
	}
}

func (p *Program) pythonSpace(name string) *namespace {
	if p.python[name] == nil {
		space := &namespace{path: name, vars: map[string]*Var{}}
		p.python[name] = space
		p.byBase[path.Base(name)] = append(p.byBase[path.Base(name)], space)
		if name != "." {
			p.pythonSpace(path.Dir(name)).folder = true
		}
	}
	return p.python[name]
}

func (p *Program) isPackage(dir string) bool { return len(p.python[dir].modules) > 0 }

func (p *Program) dottedName(name string, written map[string]bool) string {
	top := name
	for dir := path.Dir(top); dir != "." && (p.isPackage(dir) || written[path.Base(dir)+"/"+path.Base(top)]); dir = path.Dir(top) {
		top = dir
	}
	return strings.ReplaceAll(strings.TrimSuffix(path.Base(top)+name[len(top):], "!"), "/", ".")
}

func (p *Program) importModule(m *Module, name string, dots int32) set {
	if m.File.Language == project.Go {
		if space := p.golang[name]; space != nil {
			return p.packageOf(name, []*namespace{space})
		}
		return p.one(Object{Kind: Outside, Name: name})
	}
	dir := path.Dir(m.File.Path)
	key := [2]string{dir, strings.Repeat(".", int(dots)) + name}
	if s, seen := p.imported[key]; seen {
		return s
	}
	var spaces []*namespace
	parts := strings.FieldsFunc(name, func(r rune) bool { return r == '.' })
	switch {
	case dots > 0:
		if space := p.python[path.Join(dir, strings.Repeat("../", int(dots)-1))]; space != nil {
			spaces = []*namespace{space}
		}
		own := strings.Split(m.Name, ".")
		if m.space.path == dir {
			own = append(own, "__init__")
		}
		name = strings.Join(append(own[:max(len(own)-int(dots), 0)], parts...), ".")
	case len(parts) > 1:
		p.imported[key] = p.below(p.importModule(m, parts[0], 0), name, parts[1:])
		return p.imported[key]
	case len(parts) == 1:
		spaces, parts = p.roots(m, parts[0]), nil
	}
	p.imported[key] = p.packageOf(name, p.descend(spaces, parts))
	return p.imported[key]
}

// below resolves a dotted name from its top-level package, which most folders agree on.
func (p *Program) below(top set, name string, parts []string) (s set) {
	for o := range p.each(top) {
		if o.Kind != module {
			break
		}
		if s = p.nested[objectName{o, name}]; s == 0 {
			s = p.packageOf(name, p.descend(o.pkg.spaces, parts))
			p.nested[objectName{o, name}] = s
		}
		return s
	}
	return p.named(Outside, name)
}

func (p *Program) descend(spaces []*namespace, parts []string) []*namespace {
	for _, part := range parts {
		spaces = p.submodules(spaces, part)
	}
	return spaces
}

// roots returns the files and folders that a top-level name can mean to a module, nearest first.
func (p *Program) roots(m *Module, top string) []*namespace {
	from := path.Dir(m.File.Path)
	library := m.Catalog.HasPackage(top)
	var found []*namespace
	for _, space := range p.byBase[top] {
		parent := path.Dir(space.path)
		above := parent == "." || strings.HasPrefix(from+"/", parent+"/")
		switch {
		case library && (!space.folder || p.isPackage(parent) && parent != "."):
		case p.isPackage(parent) && !above:
		case space.folder || above || len(p.byBase[top]) == 1 || path.Base(parent) == "src":
			found = append(found, space)
		}
	}
	if root := p.python["."]; len(found) == 0 && !library && len(root.modules) > 0 {
		return []*namespace{root} // the project is itself a package, of unknown name
	}
	slices.SortStableFunc(found, func(a, b *namespace) int {
		rank := func(s *namespace) int {
			if p.isPackage(path.Dir(s.path)) {
				return -1
			}
			return sharedFolders(path.Dir(s.path), from)
		}
		return cmp.Or(rank(b)-rank(a), len(b.modules)-len(a.modules), len(a.path)-len(b.path))
	})
	return found
}

func sharedFolders(a, b string) int {
	left, right := strings.Split(a, "/"), strings.Split(b, "/")
	n := 0
	for n < len(left) && n < len(right) && left[n] == right[n] {
		n++
	}
	return n
}

func (p *Program) submodules(spaces []*namespace, name string) []*namespace {
	var subs []*namespace
	for _, space := range spaces {
		if space.folder {
			if sub := p.python[path.Join(space.path, name)]; sub != nil {
				subs = append(subs, sub)
			}
		}
	}
	return subs
}

func (p *Program) packageOf(name string, spaces []*namespace) set {
	if len(spaces) == 0 {
		return p.named(Outside, name)
	}
	key := name
	for _, space := range spaces {
		key += "\x00" + space.path
	}
	if p.packages[key] == nil {
		p.packages[key] = &importedPackage{name, spaces}
	}
	return p.one(Object{Kind: module, pkg: p.packages[key]})
}

// lookup finds a variable of a namespace, or of one that it imports with a star.
func (p *Program) lookup(space *namespace, name string, seen []*namespace) *Var {
	if x := space.vars[name]; x != nil || slices.Contains(seen, space) {
		return x
	}
	for _, m := range space.modules {
		if len(m.IR.Stars) == 0 {
			continue
		}
		for o := range p.stars(m) {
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

func (p *Program) stars(m *Module) func(func(*Object) bool) {
	var all set
	for _, v := range m.IR.Stars {
		in := &m.IR.Funcs[0].Instrs[v]
		all = p.union(all, p.importModule(m, in.Name, in.Aux))
	}
	return p.each(all)
}

// packageVar finds a package's variable. One that only imports the submodule of its own name does not count.
func (p *Program) packageVar(pkg *importedPackage, name string) *Var {
	for _, space := range pkg.spaces {
		if x := p.lookup(space, name, nil); x != nil && !p.importsItself(x, space) {
			return x
		}
	}
	return nil
}

func (p *Program) importsItself(x *Var, space *namespace) bool {
	value := x.Defs[0].Arg(0)
	if in := value.Instr(); !space.folder || in.Op != ir.Load || in.Name != x.Name || value.Arg(0).Instr().Op != ir.Import {
		return false
	}
	from := value.Arg(0).Instr()
	for o := range p.each(p.importModule(value.Fn.Module, from.Name, from.Aux)) {
		return o.Kind == module && o.pkg.spaces[0] == space
	}
	return false
}

func (p *Program) packageMember(pkg *importedPackage, name string) set {
	if x := p.packageVar(pkg, name); x != nil {
		return p.read(&x.cell)
	}
	return p.packageOf(pkg.name+"."+name, p.submodules(pkg.spaces, name))
}

func (p *Program) global(m *Module, name string) set {
	if x := p.lookup(m.space, name, nil); x != nil {
		return p.read(&x.cell)
	}
	s := p.outside[objectName{nil, name}]
	if s == 0 {
		s = p.named(Outside, "builtins."+name)
		p.outside[objectName{nil, name}] = s
	}
	for o := range p.stars(m) {
		if o.Kind == Outside && m.Catalog.Match(o.Name+"."+name, true).Exact {
			return p.named(Outside, o.Name+"."+name)
		}
	}
	return s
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
		return p.lookup(m.space, in.Name, nil)
	case ir.Cell, ir.SetCell:
		return &m.cells[in.Aux]
	case ir.Load, ir.Store:
		for o := range p.Objects(r.Arg(0)) {
			if o.Kind == module {
				return p.packageVar(o.pkg, in.Name)
			}
		}
	}
	return nil
}
