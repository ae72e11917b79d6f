package link

import (
	"slices"
	"strings"

	"github.com/agentlint/agentlint/internal/intmap"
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

	index        int32
	closed, open [2]set // itself and its instance, without and with its subclasses
	super        set
	qualified    string
	names        []string
	init         *Func
	members      intmap.Of[symbol, *memberTable] // of its family, if it stands for one
	early        []*memberTable
	implements   []*Class // the interfaces that it fits without naming them
	kin          []int32  // the sorted indexes of the related classes, once asked for
	family       *Class   // one stands for all the classes that inheritance connects
	bases        []*Class
	defines      intmap.Of[symbol, bool]
	named        map[string]*Func // the last overload is the implementation
	match        *model.Match
	lenient      bool // a test for it can pass objects that do not inherit from it
	unplaced     bool // it, or a descendant, may have ancestors that are not in its MRO
}

// QualifiedName returns the name that rows know the class by.
func (c *Class) QualifiedName() string { return c.qualified }

// Names returns the qualified names of the class and of all its ancestors.
func (c *Class) Names() []string { return c.names }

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
	return slices.Contains(c.MRO, base) || slices.Contains(c.implements, base)
}

// Related reports whether some class is known to inherit from both.
func (c *Class) Related(other *Class) bool {
	if c.family != other.family {
		return false
	}
	if c.kin == nil {
		c.findKin()
	}
	_, found := slices.BinarySearch(c.kin, other.index)
	return found
}

func (c *Class) findKin() {
	var found, climbed intmap.Of[int32, bool]
	add := func(classes ...*Class) {
		for _, k := range classes {
			if !found.Get(k.index) {
				found.Set(k.index, true)
				c.kin = append(c.kin, k.index)
			}
		}
	}
	var climb func(k *Class)
	climb = func(k *Class) {
		if !climbed.Get(k.index) {
			climbed.Set(k.index, true)
			add(k)
			for _, base := range k.bases {
				climb(base)
			}
		}
	}
	climb(c)
	add(c.implements...)
	add(c.Subs...)
	// Nearly any two Go interfaces have some implementer in common.
	for i := 0; i < len(c.Subs) && c.Module.File.Language != project.Go; i++ {
		climb(c.Subs[i])
		add(c.Subs[i].implements...)
	}
	slices.Sort(c.kin)
}

func (p *Program) buildHierarchy() {
	for _, fn := range p.Funcs {
		if fn.Receiver != "" {
			for o := range p.each(p.global(fn.Module, p.symbol(fn.Receiver))) {
				if o.Kind == Type && (fn.Class == nil || o.Class.Module == fn.Module) {
					fn.Class, fn.Binding = o.Class, Method
				}
			}
		}
		if fn.Class != nil {
			fn.Class.Methods = append(fn.Class.Methods, fn)
			if fn.Class.defines.Set(fn.name, true); fn.Binding != Setter {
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
		c.init, c.names = c.Method("__init__"), make([]string, 0, len(c.MRO)+len(c.Outside))
		for _, k := range c.MRO {
			c.names = append(c.names, k.qualified)
		}
		c.names = append(c.names, c.Outside...)
	}
	for _, c := range p.Classes {
		p.findImplementers(c)
	}
	p.findFamilies()
	p.hierarchy = true
	p.shareTables()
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
