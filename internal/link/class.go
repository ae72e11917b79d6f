package link

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/agentlint/agentlint/internal/ir"
	"github.com/agentlint/agentlint/internal/model"
	"github.com/agentlint/agentlint/internal/project"
)

// A Class is a class or a named type in its place in the program.
type Class struct {
	*ir.Class
	Module  *Module
	Ref     Ref      // the instruction that creates it
	MRO     []*Class // itself, then its ancestors in lookup order
	Subs    []*Class // all descendants; for an interface, all implementers
	Outside []string // its own and its ancestors' bases from outside the project
	Methods []*Func

	index   int
	family  *Class // one stands for all the classes that inheritance connects
	bases   []*Class
	defines map[string]bool
	named   map[string]*Func // the last overload is the implementation
	match   *model.Match
}

// QualifiedName returns the name that rows know the class by.
func (c *Class) QualifiedName() string { return c.Module.Name + "." + c.Name }

// Names returns the qualified names of the class and of all its ancestors.
func (c *Class) Names() []string {
	names := make([]string, 0, len(c.MRO)+len(c.Outside))
	for _, k := range c.MRO {
		names = append(names, k.QualifiedName())
	}
	return append(names, c.Outside...)
}

// Method returns the method that an instance of exactly this class has.
func (c *Class) Method(name string) *Func {
	for _, k := range c.MRO {
		if fn := k.named[name]; fn != nil {
			return fn
		}
	}
	return nil
}

// Field returns a declared field, and the class that declares it.
func (c *Class) Field(name string) (*ir.Field, *Class) {
	for _, k := range c.MRO {
		for i := range k.Fields {
			if k.Fields[i].Name == name {
				return &k.Fields[i], k
			}
		}
	}
	return nil, nil
}

// Inherits reports whether c is base or one of its descendants.
func (c *Class) Inherits(base *Class) bool {
	return slices.Contains(c.MRO, base) || len(base.Interface) > 0 && slices.Contains(base.Subs, c)
}

// Related reports whether one object can be an instance of both classes.
func (p *Program) Related(a, b *Class) bool {
	if a.family != b.family {
		return false
	}
	if a.Inherits(b) || b.Inherits(a) {
		return true
	}
	if len(a.Subs) == 0 || len(b.Subs) == 0 || a.Module.File.Language == project.Go {
		return false
	}
	related, seen := p.related[[2]*Class{a, b}]
	if !seen {
		related = slices.ContainsFunc(a.Subs, func(sub *Class) bool { return sub.Inherits(b) })
		p.related[[2]*Class{a, b}] = related
	}
	return related
}

func (p *Program) buildHierarchy() {
	for _, fn := range p.Funcs {
		if fn.Receiver != "" {
			for o := range p.each(p.global(fn.Module, fn.Receiver)) {
				if o.Kind == Type && (fn.Class == nil || o.Class.Module == fn.Module) {
					fn.Class, fn.Binding = o.Class, Method
				}
			}
		}
		if fn.Class != nil {
			fn.Class.Methods = append(fn.Class.Methods, fn)
			if fn.Class.defines[fn.ShortName()] = true; fn.Binding != Setter {
				fn.Class.named[fn.ShortName()] = fn
			}
			p.methods[fn.ShortName()] = append(p.methods[fn.ShortName()], fn)
		}
	}
	for _, c := range p.Classes {
		p.findBases(c)
	}
	for _, c := range p.Classes {
		c.linearise()
	}
	for _, c := range p.Classes {
		for _, ancestor := range c.MRO[1:] {
			ancestor.Subs = append(ancestor.Subs, c)
		}
	}
	for _, c := range p.Classes {
		p.findImplementers(c)
	}
	p.findFamilies()
	p.hierarchy = true
}

// findFamilies groups the classes that can see each other's members, so that lookups need not try the rest.
func (p *Program) findFamilies() {
	var head func(c *Class) *Class
	head = func(c *Class) *Class {
		if c.family == nil {
			c.family = c
		} else if c.family != c {
			c.family = head(c.family)
		}
		return c.family
	}
	for _, c := range p.Classes {
		for _, sub := range c.Subs {
			head(sub).family = head(c)
		}
	}
	for _, c := range p.Classes {
		head(c)
	}
	// Until now each class had tables of its own.
	early := slices.SortedFunc(maps.Keys(p.members), func(a, b memberKey) int { return cmp.Compare(a.family.index, b.family.index) })
	for _, key := range early {
		if own := p.members[key]; key.family.family != key.family {
			shared := p.table(key.family, key.name)
			shared.slots = append(shared.slots, own.slots...)
			delete(p.members, key)
		}
	}
}

func (p *Program) findBases(c *Class) {
	var written []set
	for _, base := range c.Ref.Instr().Args {
		written = append(written, c.Ref.Fn.sets[base])
	}
	for _, t := range c.Embeds {
		written = append(written, p.typeName(c.Module, t))
	}
	for _, s := range written {
		for o := range p.each(s) {
			switch {
			case o.Kind == Type && o.Class != c && !slices.Contains(c.bases, o.Class):
				c.bases = append(c.bases, o.Class)
			case o.Kind == Outside && !strings.HasPrefix(o.Name, "abc.") && o.Name != "builtins.object" && model.Last(o.Name) != "Generic":
				c.Outside = append(c.Outside, o.Name)
			}
		}
	}
}

// linearise sets the C3 order. An inconsistent or cyclic hierarchy gets the nearest order that ends.
func (c *Class) linearise() {
	if c.MRO != nil {
		return
	}
	c.MRO = []*Class{c}
	var lists [][]*Class
	for _, base := range c.bases {
		base.linearise()
		lists = append(lists, base.MRO)
		for _, name := range base.Outside {
			if !slices.Contains(c.Outside, name) {
				c.Outside = append(c.Outside, name)
			}
		}
	}
	if len(lists) == 1 && !slices.Contains(lists[0], c) {
		c.MRO = append(c.MRO, lists[0]...)
		return
	}
	for len(lists) > 0 {
		next := lists[0][0]
		for _, list := range lists {
			if !slices.ContainsFunc(lists, func(other []*Class) bool { return slices.Contains(other[1:], list[0]) }) {
				next = list[0]
				break
			}
		}
		if !slices.Contains(c.MRO, next) {
			c.MRO = append(c.MRO, next)
		}
		for i, list := range lists {
			if list[0] == next {
				lists[i] = list[1:]
			}
		}
		lists = slices.DeleteFunc(lists, func(list []*Class) bool { return len(list) == 0 })
	}
}

// typeName resolves the name in a declared type.
func (p *Program) typeName(m *Module, t *ir.Type) set {
	if t.Package != "" {
		return p.load(m, p.importModule(m, t.Package, 0), t.Name)
	}
	if m.File.Language == project.Go || t.Name == "" {
		return 0
	}
	first, rest, _ := strings.Cut(t.Name, ".")
	s := p.global(m, first)
	for part := range strings.FieldsFuncSeq(rest, func(r rune) bool { return r == '.' }) {
		s = p.load(m, s, part)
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
	return p.one(Object{Kind: Instance, Class: c, Open: open})
}

// TypeNames returns the dotted names of a declared type, of its alternatives and of its elements.
func (p *Program) TypeNames(m *Module, t *ir.Type) []string {
	if t == nil || t.Name == ir.Closed {
		return nil
	}
	if t.Name != ir.Union && t.Name != ir.Elements {
		return p.names(p.instances(m, t))
	}
	var names []string
	for _, arg := range t.Args {
		names = append(names, p.TypeNames(m, arg)...)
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
