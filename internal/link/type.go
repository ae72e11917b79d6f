package link

import (
	"iter"
	"slices"
	"strings"

	"github.com/agentlint/agentlint/internal/ir"
	"github.com/agentlint/agentlint/internal/project"
)

// typeName resolves the name in a declared type.
func (p *Program) typeName(m *Module, t *ir.Type) set {
	if t.Package != "" {
		return p.load(m, p.importModule(m, t.Package, 0), p.symbol(t.Name))
	}
	if m.File.Language == project.Go || t.Name == "" {
		return 0
	}
	first, rest, _ := strings.Cut(t.Name, ".")
	s := p.global(m, p.symbol(first))
	for part := range strings.FieldsFuncSeq(rest, func(r rune) bool { return r == '.' }) {
		s = p.load(m, s, p.symbol(part))
	}
	return s
}

// instances returns what a value of a declared type can be.
func (p *Program) instances(m *Module, t *ir.Type) set {
	if t == nil {
		return 0
	}
	var s set
	switch t.Name {
	case ir.Closed, ir.Failure, "str", "string", "Any", "":
		return 0
	case ir.Union, ir.Elements:
		for _, arg := range t.Args {
			s = p.union(s, p.instances(m, arg))
		}
		if t.Name == ir.Union || s == 0 {
			return s
		}
		collection, box := p.newBox(boxKey{of: s}, 0)
		box.all.set = p.union(box.all.set, s)
		return collection
	}
	s, seen := m.types[[2]string{t.Package, t.Name}]
	if !seen {
		for o := range p.each(p.typeName(m, t)) {
			switch {
			case o.Kind == Type:
				s = p.union(s, p.instanceOf(o.Class, true))
			case o.Kind == Outside && !isPlainType(o.Name):
				s = p.union(s, p.named(Foreign, o.Name))
			}
		}
		m.types[[2]string{t.Package, t.Name}] = s
	}
	return s
}

// isPlainType reports whether a type says nothing about which methods a value has.
func isPlainType(name string) bool {
	top, _, _ := strings.Cut(name, ".")
	return top == "builtins" || top == "typing" || top == "typing_extensions" || top == "collections"
}

func (p *Program) instanceOf(c *Class, open bool) set {
	open = open && len(c.Subs) > 0 && (c.Module.File.Language != project.Go || len(c.Interface) > 0)
	return p.ofClass(Instance, c, open)
}

// Instances yields what a value of a declared type, of its alternatives and of its elements can be.
func (p *Program) Instances(m *Module, t *ir.Type) iter.Seq[*Object] {
	return func(yield func(*Object) bool) { p.yieldInstances(m, t, yield) }
}

func (p *Program) yieldInstances(m *Module, t *ir.Type, yield func(*Object) bool) (more bool) {
	if t != nil && (t.Name == ir.Union || t.Name == ir.Elements) {
		return !slices.ContainsFunc(t.Args, func(arg *ir.Type) bool { return !p.yieldInstances(m, arg, yield) })
	}
	for o := range p.each(p.instances(m, t)) {
		if !yield(o) {
			return false
		}
	}
	return true
}

// TypeNames returns the dotted names of those.
func (p *Program) TypeNames(m *Module, t *ir.Type) (names []string) {
	for o := range p.Instances(m, t) {
		names = append(names, o.Names()...)
	}
	return names
}

// TypeClass returns the project's class that a declared type names, if there is one.
func (p *Program) TypeClass(m *Module, t *ir.Type) *Class {
	for o := range p.each(p.instances(m, t)) {
		if o.Kind == Instance {
			return o.Class
		}
	}
	return nil
}
