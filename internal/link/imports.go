package link

import (
	"cmp"
	"encoding/binary"
	"path"
	"slices"
	"strings"

	"github.com/agentlint/agentlint/internal/intmap"
	"github.com/agentlint/agentlint/internal/ir"
	"github.com/agentlint/agentlint/internal/project"
)

// A namespace is a Python file or folder, or a Go package.
type namespace struct {
	path     string // without .py or /__init__.py
	vars     intmap.Of[symbol, *Var]
	children map[string]*namespace // nil unless it is a folder
	index    int32
	modules  []*Module // none for a folder with no __init__.py
	hasStars bool
	object   set // of a Go package
}

func (n *namespace) isFolder() bool { return n.children != nil }

// An importedPackage is what an import yields. A Python namespace package can
// span folders; the nearest comes first. A member that none has is taken to be
// outside, so a folder named like a library does not hide the library.
type importedPackage struct {
	name   string
	spaces []*namespace
	others intmap.Of[symbol, set] // its members that are no variables
}

type importKey struct {
	dir, name string
	dots      int32
}

type objectName struct {
	of   set
	name string
}

type importer struct {
	python   map[string]*namespace   // by path
	byBase   map[string][]*namespace // by the last part of the path
	golang   map[string]*namespace
	imported map[importKey]set
	nested   map[objectName]set
	packages map[string]set
}

func (p *Program) nameModules() {
	p.importer = importer{map[string]*namespace{}, map[string][]*namespace{}, map[string]*namespace{}, map[importKey]set{}, map[objectName]set{}, map[string]set{}}
	written := map[[2]string]bool{} // the first two parts of each absolute import
	for _, m := range p.Modules {
		if m.dir = path.Dir(m.File.Path); m.File.Language == project.Go {
			if m.Name = m.IR.Package; p.golang[m.Name] == nil {
				p.golang[m.Name] = &namespace{path: m.Name, index: int32(len(p.golang))}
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
			for v := range m.IR.Funcs[0].Instrs {
				if in := &m.IR.Funcs[0].Instrs[v]; in.Op == ir.Import && in.Aux == 0 {
					top, rest, _ := strings.Cut(in.Name, ".")
					second, _, _ := strings.Cut(rest, ".")
					written[[2]string{top, second}] = true
				}
			}
		}
		m.space.modules, m.space.hasStars = append(m.space.modules, m), m.space.hasStars || len(m.IR.Stars) > 0
	}
	for _, m := range p.Modules {
		if m.Name == "" {
			m.Name = p.dottedName(m.space.path, written)
		}
	}
}

func (p *Program) pythonSpace(name string) *namespace {
	if p.python[name] == nil {
		space := &namespace{path: name, index: ^int32(len(p.python))}
		p.python[name] = space
		p.byBase[path.Base(name)] = append(p.byBase[path.Base(name)], space)
		if name != "." {
			parent := p.pythonSpace(path.Dir(name))
			if parent.children == nil {
				parent.children = map[string]*namespace{}
			}
			parent.children[path.Base(name)] = space
		}
	}
	return p.python[name]
}

func (p *Program) isPackage(dir string) bool { return len(p.python[dir].modules) > 0 }

func (p *Program) dottedName(name string, written map[[2]string]bool) string {
	top := name
	for dir := path.Dir(top); dir != "." && (p.isPackage(dir) || written[[2]string{path.Base(dir), path.Base(top)}]); dir = path.Dir(top) {
		top = dir
	}
	return strings.ReplaceAll(strings.TrimSuffix(path.Base(top)+name[len(top):], "!"), "/", ".")
}

func (p *Program) importModule(m *Module, name string, dots int32) set {
	if m.File.Language == project.Go {
		if space := p.golang[name]; space != nil {
			if space.object == 0 {
				space.object = p.packageOf(name, []*namespace{space})
			}
			return space.object
		}
		return p.named(Outside, name)
	}
	if top, rest, _ := strings.Cut(name, "."); dots == 0 && rest != "" {
		return p.below(p.importModule(m, top, 0), name, rest)
	}
	dir, key := m.dir, importKey{m.dir, name, dots}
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
	case len(parts) == 1:
		spaces, parts = p.roots(m, parts[0]), nil
	}
	p.imported[key] = p.packageOf(name, descend(spaces, parts))
	return p.imported[key]
}

// below resolves a dotted name from its top-level package, which most folders agree on.
func (p *Program) below(top set, name, rest string) (s set) {
	for o := range p.each(top) {
		if o.Kind != module {
			break
		}
		if s = p.nested[objectName{top, name}]; s == 0 {
			s = p.packageOf(name, descend(o.pkg.spaces, strings.Split(rest, ".")))
			p.nested[objectName{top, name}] = s
		}
		return s
	}
	return p.named(Outside, name)
}

func descend(spaces []*namespace, parts []string) []*namespace {
	for _, part := range parts {
		spaces = submodules(spaces, part)
	}
	return spaces
}

// roots returns the files and folders that a top-level name can mean to a module, nearest first.
func (p *Program) roots(m *Module, top string) []*namespace {
	from := m.dir
	library := m.Catalog.HasPackage(top)
	var found []*namespace
	for _, space := range p.byBase[top] {
		parent := path.Dir(space.path)
		above := parent == "." || strings.HasPrefix(from+"/", parent+"/")
		switch {
		case library && (!space.isFolder() || p.isPackage(parent) && parent != "."):
		case p.isPackage(parent) && !above:
		case space.isFolder() || above || len(p.byBase[top]) == 1 || path.Base(parent) == "src":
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

func submodules(spaces []*namespace, name string) []*namespace {
	var subs []*namespace
	for _, space := range spaces {
		if sub := space.children[name]; sub != nil {
			subs = append(subs, sub)
		}
	}
	return subs
}

func (p *Program) packageOf(name string, spaces []*namespace) set {
	if len(spaces) == 0 {
		return p.named(Outside, name)
	}
	key := append(append(make([]byte, 0, 128), name...), 0)
	for _, space := range spaces {
		key = binary.LittleEndian.AppendUint32(key, uint32(space.index))
	}
	s := p.packages[string(key)]
	if s == 0 {
		s = p.add(Object{Kind: module, pkg: &importedPackage{name: name, spaces: spaces}})
		p.packages[string(key)] = s
	}
	return s
}
