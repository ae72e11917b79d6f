package link

import (
	"slices"
	"strings"

	"github.com/agentlint/agentlint/internal/intmap"
	"github.com/agentlint/agentlint/internal/limit"
	"github.com/agentlint/agentlint/internal/model"
	"github.com/agentlint/agentlint/internal/slab"
)

// Kind is a kind of Object.
type Kind uint8

// The kinds of object.
const (
	Function  Kind = iota // Fn, with Shift parameters already bound
	Type                  // Class itself
	Instance              // of Class
	Outside               // Name, from outside the project
	Foreign               // an instance of the outside class Name
	container             //
	module
	super // what super() returns in a method of Class
)

// An Object is something that a value can refer to.
type Object struct {
	Kind  Kind
	Open  bool // a subclass or an implementer may stand for Class
	Shift int8
	alone set // the set of only this object
	Fn    *Func
	Class *Class
	Name  string

	views   intmap.Of[symbol, *view] // of a class, an instance or super()
	members intmap.Of[symbol, set]   // of an outside name
	box     *box
	pkg     *importedPackage
	match   *model.Match // the rows for Name, in the catalogue that last asked
}

// A box holds a container's elements: all of them, then a tuple's first few by position.
type box struct {
	all       cell
	positions []cell
	record    bool // its elements are read as attributes
	declared  bool
}

type objectTable struct {
	setTable
	objects   []*Object         // the first is unused
	outsiders [2]map[string]set // outside names, and their instances
	partials  map[partial]set
	boxes     map[boxKey]set

	objectRoom slab.Of[Object]
	boxRoom    slab.Of[box]
}

// A partial is a function with more bound than a receiver.
type partial struct {
	fn    *Func
	shift int8
}

type boxKey struct {
	fn int32
	v  int32 // negative for the pairs inside a site's container
	of set   // for a declared collection, which has no site
}

func boxAt(site Ref) boxKey { return boxKey{fn: site.Fn.ID, v: int32(site.V)} }

func (key boxKey) inner() boxKey { return boxKey{fn: key.fn, v: ^key.v} }

// initObjects makes room for what a program of so many instructions usually needs, since growing a map costs as much as filling it.
func (t *objectTable) initObjects(size int) {
	*t = objectTable{
		setTable: setTable{isContainer: make([]bool, 1, 1+size/8), lists: make([]set, 0, size/4)},
		objects:  make([]*Object, 1, 1+size/8), outsiders: [2]map[string]set{make(map[string]set, size/64), {}}, partials: map[partial]set{}, boxes: make(map[boxKey]set, size/32),
	}
}

// once returns the object that a place stands for, and makes it if the place is empty.
func (t *objectTable) once(place *set, o Object) set {
	if *place == 0 {
		*place = t.add(o)
	}
	return *place
}

func (t *objectTable) add(o Object) set {
	o.alone = set(len(t.objects))
	t.objects, t.isContainer = append(t.objects, t.objectRoom.New(o)), append(t.isContainer, o.Kind == container)
	return o.alone
}

func (t *objectTable) function(fn *Func, shift int8) set {
	o := Object{Kind: Function, Fn: fn, Shift: shift}
	if shift == 0 || shift == 1 {
		return t.once(&fn.objects[shift], o)
	}
	if t.partials[partial{fn, shift}] == 0 {
		t.partials[partial{fn, shift}] = t.add(o)
	}
	return t.partials[partial{fn, shift}]
}

// ofClass returns a class itself, or an instance of it.
func (t *objectTable) ofClass(kind Kind, c *Class, open bool) set {
	place := &c.closed[kind-Type]
	if open {
		place = &c.open[kind-Type]
	}
	return t.once(place, Object{Kind: kind, Class: c, Open: open})
}

func (t *objectTable) named(kind Kind, name string) set {
	s := t.outsiders[kind-Outside][name]
	if s == 0 && strings.Count(name, ".") < limit.NameSegments {
		s = t.add(Object{Kind: kind, Name: name})
		t.outsiders[kind-Outside][name] = s
	}
	return s
}

func (t *objectTable) newBox(key boxKey, positions int) (set, *box) {
	s := t.boxes[key]
	if s == 0 {
		s = t.add(Object{Kind: container, box: t.boxRoom.New(box{positions: make([]cell, positions), declared: key.of != 0})})
		t.boxes[key] = s
	}
	return s, t.objects[s].box
}

func (t *objectTable) each(s set) func(func(*Object) bool) {
	return func(yield func(*Object) bool) {
		at, end := 0, 1
		if s == 0 {
			return
		} else if s < 0 {
			at = int(-s)
			end = at + int(t.lists[at-1])
		}
		for one := s; at < end; at++ {
			if s < 0 {
				one = t.lists[at]
			}
			if !yield(t.objects[one]) {
				return
			}
		}
	}
}

// Objects yields what a value can refer to.
func (p *Program) Objects(r Ref) func(func(*Object) bool) { return p.each(r.Fn.sets[r.V]) }

// Held returns the functions, classes and instances that a value is or, as a collection, holds.
func (p *Program) Held(r Ref) []*Object {
	var held []*Object
	var visit func(set, int)
	visit = func(s set, depth int) {
		for o := range p.each(s) {
			if o.Kind == container && depth < 3 {
				visit(o.box.all.set, depth+1)
			} else if o.Kind <= Instance && !slices.Contains(held, o) {
				held = append(held, o)
			}
		}
	}
	visit(r.Fn.sets[r.V], 0)
	return held
}

// Names returns the dotted names that a value answers to.
func (p *Program) Names(r Ref) (names []string) {
	for o := range p.Objects(r) {
		names = append(names, o.Names()...)
	}
	return names
}

// Names returns the dotted names that an object answers to.
func (o *Object) Names() []string {
	switch o.Kind {
	case Outside, Foreign:
		return []string{o.Name}
	case Function:
		return []string{o.Fn.QualifiedName()}
	case Type, Instance:
		return o.Class.Names()
	}
	return nil
}
