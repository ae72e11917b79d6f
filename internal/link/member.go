package link

import (
	"slices"
	"strings"

	"github.com/agentlint/agentlint/internal/ir"
)

// A memberTable holds, for one attribute name in one family of classes, what
// each class stores under it and what each kind of receiver therefore sees.
type memberTable struct {
	slots []*slot
	views []*view
}

type memberKey struct {
	family *Class
	name   string
}

type slotKey struct {
	class  *Class
	static bool // stored on the class, not on an instance
}

type slot struct {
	slotKey
	cell
	views   []*view
	defined bool // in the class's body, so that it hides its ancestors'
}

type view struct {
	of       *Object
	definers []*Class // whose class attribute the lookup can end at
	cell
}

func (p *Program) table(c *Class, name string) *memberTable {
	key := memberKey{c.family, name}
	if c.family == nil {
		key.family = c
	}
	t := p.members[key]
	if t == nil {
		t = &memberTable{}
		p.members[key] = t
	}
	return t
}

func (t *memberTable) slot(key slotKey) *slot {
	for _, s := range t.slots {
		if s.slotKey == key {
			return s
		}
	}
	return nil
}

func (p *Program) storeMember(c *Class, static bool, name string, values set) {
	if values == 0 {
		return
	}
	t := p.table(c, name)
	s := t.slot(slotKey{c, static})
	if s == nil {
		s = &slot{slotKey: slotKey{c, static}, defined: static && c.defines[name]}
		t.slots = append(t.slots, s)
		for _, v := range t.views {
			if p.sees(v, s) {
				s.views = append(s.views, v)
			}
		}
	}
	if p.write(&s.cell, values) {
		for _, v := range s.views {
			p.show(v, s)
		}
	}
}

func (p *Program) sees(v *view, s *slot) bool {
	switch {
	case s.defined:
		return slices.Contains(v.definers, s.class)
	case v.of.Kind != Instance && !s.static:
		return false
	case v.of.Open:
		return p.Related(v.of.Class, s.class)
	}
	return v.of.Class.Inherits(s.class)
}

// show adds a slot's objects to a view, binding the methods among them.
func (p *Program) show(v *view, s *slot) {
	if !s.static {
		p.write(&v.cell, s.set)
		return
	}
	for o := range p.each(s.set) {
		seen := *o
		if o.Kind == Function && o.Shift == 0 {
			switch binding := o.Fn.Binding; {
			case binding == Setter:
				continue
			case binding == ClassMethod, v.of.Kind != Type && binding != Unbound:
				seen.Shift = 1
			}
		}
		p.write(&v.cell, p.one(seen))
	}
}

// member returns what an attribute of a class, an instance or super() can be.
func (p *Program) member(o *Object, name string) set {
	if !p.hierarchy {
		if s := p.table(o.Class, name).slot(slotKey{o.Class, true}); s != nil && o.Kind == Type {
			return s.set
		}
		return 0
	}
	v := p.views[objectName{o, name}]
	if v == nil {
		t := p.table(o.Class, name)
		v = &view{of: o}
		p.views[objectName{o, name}], t.views = v, append(t.views, v)
		p.lookUp(v, name)
		for _, s := range t.slots {
			if p.sees(v, s) {
				s.views = append(s.views, v)
				p.show(v, s)
			}
		}
	}
	return p.read(&v.cell)
}

// lookUp finds the classes that define a name for a view, the types declared
// for it, and the outside bases that it falls through to.
func (p *Program) lookUp(v *view, name string) {
	classes := []*Class{v.of.Class}
	if v.of.Open {
		classes = append(classes, v.of.Class.Subs...)
	}
	for _, c := range classes {
		order, declared := c.MRO, false
		if v.of.Kind == super {
			order = order[1:]
		}
		at := slices.IndexFunc(order, func(k *Class) bool { return k.defines[name] })
		if at >= 0 && !slices.Contains(v.definers, order[at]) {
			v.definers = append(v.definers, order[at])
		}
		if field, owner := c.Field(name); field != nil {
			v.set, declared = p.union(v.set, p.instances(owner.Module, field.Type)), true
		}
		if at < 0 && !declared && c == v.of.Class && (v.of.Kind != Instance || !p.assigned[name]) {
			for _, base := range c.Outside {
				v.set = p.union(v.set, p.named(Outside, base+"."+name))
			}
		}
	}
}

// load returns what an attribute of any of the objects can be.
func (p *Program) load(m *Module, base set, name string) set {
	var s set
	isGetter := p.getters[name]
	for o := range p.each(base) {
		switch o.Kind {
		case module:
			s = p.union(s, p.packageMember(o.pkg, name))
		case Type, Instance, super:
			members := p.member(o, name)
			if !isGetter {
				s = p.union(s, members)
				continue
			}
			for _, id := range p.sets[members] {
				if found := p.objects[id]; found.Kind == Function && found.Fn.Binding == Getter {
					s = p.union(s, p.read(&found.Fn.results[0]))
				} else {
					s = p.union(s, p.alone[id])
				}
			}
		case Outside, Foreign:
			s = p.union(s, p.outsideMember(m, o, name))
		case container:
			s = p.union(s, p.fieldOfRecord(o))
		}
	}
	return s
}

func (p *Program) fieldOfRecord(o *Object) set {
	if o.box.record {
		return p.read(&o.box.all)
	}
	return 0
}

func (p *Program) outsideMember(m *Module, o *Object, name string) set {
	s, seen := p.outside[objectName{o, name}]
	if !seen {
		full := o.Name + "." + name
		if holds := m.Catalog.Holds(full); holds != "" {
			s = p.named(Foreign, holds)
		} else {
			s = p.named(Outside, full)
		}
		p.outside[objectName{o, name}] = s
	}
	return s
}

// element returns what the containers among the objects hold at a selector.
func (p *Program) element(base set, selector string) set {
	var s set
	for o := range p.each(base) {
		switch {
		case o.Kind == container && selector != ir.Key:
			if at := ir.Position(selector); at >= 0 && at < len(o.box.positions) {
				s = p.union(s, p.read(&o.box.positions[at]))
			} else {
				s = p.union(s, p.read(&o.box.all))
			}
		case selector == ir.Each:
		case o.Kind == Type, o.Kind == Outside && isCapitalised(o.Name): // Base[T] is Base
			s = p.union(s, p.singles[*o])
		}
	}
	return s
}

func (p *Program) storeElement(base, values set) {
	for o := range p.each(base) {
		// A declared collection is shared by every value of its type.
		if o.Kind == container && !o.box.declared {
			p.write(&o.box.all, values)
		}
	}
}

// computedMember resolves getattr with a name that is constant, or starts with a constant.
func (p *Program) computedMember(object, name Ref) set {
	base := object.Fn.sets[object.V]
	if text, ok := name.Fn.Text(name.V); ok {
		return p.load(object.Fn.Module, base, text)
	}
	prefix := ""
	if name.Instr().Op == ir.Concat {
		prefix, _ = name.Fn.Text(name.Instr().Args[0])
	}
	var s set
	for o := range p.each(base) {
		if o.Kind != Instance || prefix == "" {
			continue
		}
		for _, c := range slices.Concat(o.Class.MRO, o.Class.Subs) {
			for _, fn := range c.Methods {
				if strings.HasPrefix(fn.ShortName(), prefix) {
					s = p.union(s, p.member(o, fn.ShortName()))
				}
			}
		}
	}
	return s
}

func isCapitalised(name string) bool {
	last := strings.TrimLeft(name[strings.LastIndexByte(name, '.')+1:], "_")
	return last != "" && last[0] >= 'A' && last[0] <= 'Z'
}
