package link

import (
	"cmp"
	"slices"
	"strings"

	"github.com/agentlint/agentlint/internal/ir"
	"github.com/agentlint/agentlint/internal/limit"
	"github.com/agentlint/agentlint/internal/slab"
)

// A memberTable holds, for one attribute name in one family of classes, what
// each class stores under it and what each kind of receiver therefore sees.
type memberTable struct {
	name  symbol
	slots []*slot
	views []*view
}

type memberTables struct {
	tableRoom slab.Of[memberTable]
	slotRoom  slab.Of[slot]
	viewRoom  slab.Of[view]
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

func (p *Program) table(c *Class, name symbol) *memberTable {
	members := &cmp.Or(c.family, c).members
	t := members.Get(name)
	if t == nil {
		t = p.tableRoom.New(memberTable{name: name})
		if members.Set(name, t); !p.hierarchy {
			c.early = append(c.early, t)
		}
	}
	return t
}

// shareTables joins the tables that each class has had to itself until the families were known.
func (p *Program) shareTables() {
	for _, c := range p.Classes {
		for _, own := range c.early {
			if c.family != c {
				shared := p.table(c, own.name)
				shared.slots = append(shared.slots, own.slots...)
			}
		}
		c.early = nil
	}
}

func (t *memberTable) slot(key slotKey) *slot {
	for _, s := range t.slots {
		if s.slotKey == key {
			return s
		}
	}
	return nil
}

func (p *Program) storeMember(c *Class, static bool, name symbol, values set) {
	if values == 0 {
		return
	}
	t := p.table(c, name)
	s := t.slot(slotKey{c, static})
	if s == nil {
		s = p.slotRoom.New(slot{slotKey: slotKey{c, static}, defined: static && c.defines.Get(name)})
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
		return v.of.Class.Related(s.class)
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
		seen := o.alone
		if o.Kind == Function && o.Shift == 0 {
			switch binding := o.Fn.Binding; {
			case binding == Setter:
				continue
			case binding == ClassMethod, v.of.Kind != Type && binding != Unbound:
				seen = p.function(o.Fn, 1)
			}
		}
		p.write(&v.cell, seen)
	}
}

// member returns what an attribute of a class, an instance or super() can be.
func (p *Program) member(o *Object, name symbol) set {
	if !p.hierarchy {
		if s := p.table(o.Class, name).slot(slotKey{o.Class, true}); s != nil && o.Kind == Type {
			return s.set
		}
		return 0
	}
	v := o.views.Get(name)
	if v == nil {
		t := p.table(o.Class, name)
		v = p.viewRoom.New(view{of: o})
		o.views.Set(name, v)
		t.views = append(t.views, v)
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

// settledMember returns a member that the worklist has asked for. It changes nothing.
func (p *Program) settledMember(o *Object, name symbol) set {
	if v := o.views.Get(name); v != nil {
		return v.set
	}
	return 0
}

// lookUp finds the classes that define a name for a view, the types declared
// for it, and the outside bases that it falls through to.
func (p *Program) lookUp(v *view, name symbol) {
	spelled, classes := p.spellings[name], 1
	if v.of.Open {
		classes += len(v.of.Class.Subs)
	}
	for i, c := 0, v.of.Class; i < classes; i++ {
		if i > 0 {
			if c = v.of.Class.Subs[i-1]; c.takesFromBase(name, spelled.text) && !slices.Contains(c.implements, v.of.Class) {
				continue // that base is among the classes too
			}
		}
		order, declared := c.MRO, false
		if v.of.Kind == super {
			order = order[1:]
		}
		at := slices.IndexFunc(order, func(k *Class) bool { return k.defines.Get(name) })
		if at >= 0 && !slices.Contains(v.definers, order[at]) {
			v.definers = append(v.definers, order[at])
		}
		if field, owner := c.Field(spelled.text); field != nil {
			v.set, declared = p.union(v.set, p.instances(owner.Module, field.Type)), true
		}
		if at < 0 && !declared && i == 0 && (v.of.Kind != Instance || !spelled.assigned) {
			for _, base := range c.Outside {
				v.set = p.union(v.set, p.named(Outside, base+"."+spelled.text))
			}
		}
	}
}

// takesFromBase reports whether a class has only one base, and leaves a name to it.
func (c *Class) takesFromBase(name symbol, text string) bool {
	return len(c.bases) == 1 && !c.defines.Get(name) && !slices.ContainsFunc(c.Fields, func(f ir.Field) bool { return f.Name == text })
}

// load returns what an attribute of any of the objects can be.
func (p *Program) load(m *Module, base set, name symbol) set {
	var all sum
	t := &p.setTable
	for o := range p.each(base) {
		if all.size == limit.Objects && !p.spellings[name].getter {
			break
		}
		switch o.Kind {
		case module:
			all.add(t, p.packageMember(o.pkg, name))
		case Type, Instance, super:
			members := p.member(o, name)
			if !p.spellings[name].getter {
				all.add(t, members)
				continue
			}
			for found := range p.each(members) {
				if found.Kind == Function && found.Fn.Binding == Getter {
					all.add(t, p.read(&found.Fn.results[0]))
				} else {
					all.add(t, found.alone)
				}
			}
		case Outside, Foreign:
			all.add(t, p.outsideMember(m, o, name))
		case container:
			if o.box.record {
				all.add(t, p.read(&o.box.all))
			}
		}
	}
	return all.result(t)
}

func (p *Program) outsideMember(m *Module, o *Object, name symbol) set {
	s, seen := o.members.Lookup(name)
	if !seen {
		full := o.Name + "." + p.spellings[name].text
		if holds := m.Catalog.Holds(full); holds != "" {
			s = p.named(Foreign, holds)
		} else {
			s = p.named(Outside, full)
		}
		o.members.Set(name, s)
	}
	return s
}

// element returns what the containers among the objects hold at a selector.
func (p *Program) element(base set, selector string) set {
	var all sum
	for o := range p.each(base) {
		switch {
		case o.Kind == container && selector != ir.Key:
			elements := &o.box.all
			if at := ir.Position(selector); at >= 0 && at < len(o.box.positions) {
				elements = &o.box.positions[at]
			}
			all.add(&p.setTable, p.read(elements))
		case selector == ir.Each:
		case o.Kind == Type, o.Kind == Outside && isCapitalised(o.Name): // Base[T] is Base
			all.add(&p.setTable, o.alone)
		}
	}
	return all.result(&p.setTable)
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
		return p.load(object.Fn.Module, base, p.symbol(text))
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
					s = p.union(s, p.member(o, fn.name))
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
