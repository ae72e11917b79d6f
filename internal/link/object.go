package link

import (
	"encoding/binary"
	"slices"
	"strings"

	"github.com/agentlint/agentlint/internal/limit"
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
	Fn    *Func
	Class *Class
	Name  string

	box *box
	pkg *importedPackage
}

// A box holds a container's elements: all of them, then a tuple's first few by position.
type box struct {
	all       cell
	positions []cell
	record    bool // its elements are read as attributes
	declared  bool
}

// A set is an interned, sorted list of objects. The zero set is empty.
type set int32

// A cell is a set that grows, and the instructions to evaluate again when it does.
type cell struct {
	set     set
	readers []Ref
}

type objectTable struct {
	objects []*Object
	singles map[Object]set
	alone   []set // by object
	sets    [][]int32
	setIDs  map[string]set
	unions  map[uint64]set
	boxes   map[boxKey]set
	outside map[objectName]set
}

type boxKey struct {
	site  Ref
	inner bool
	of    set // for a declared collection, which has no site
}

type objectName struct {
	of   *Object
	name string
}

// initObjects makes room for what a program of so many instructions usually needs, since growing a map costs as much as filling it.
func (t *objectTable) initObjects(size int) {
	*t = objectTable{
		singles: make(map[Object]set, size/8), sets: [][]int32{nil}, setIDs: make(map[string]set, size/16), unions: make(map[uint64]set, size/8),
		boxes: make(map[boxKey]set, size/32), outside: make(map[objectName]set, size/32),
	}
}

func (t *objectTable) one(o Object) set {
	s := t.singles[o]
	if s == 0 {
		stored := o
		t.objects = append(t.objects, &stored)
		t.sets = append(t.sets, []int32{int32(len(t.objects) - 1)})
		s = set(len(t.sets) - 1)
		t.singles[o], t.alone = s, append(t.alone, s)
	}
	return s
}

func (t *objectTable) named(kind Kind, name string) set {
	if strings.Count(name, ".") >= limit.NameSegments {
		return 0
	}
	return t.one(Object{Kind: kind, Name: name})
}

func (t *objectTable) newBox(key boxKey, positions int) (set, *box) {
	if t.boxes[key] == 0 {
		t.boxes[key] = t.one(Object{Kind: container, box: &box{positions: make([]cell, positions), declared: key.of != 0}})
	}
	s := t.boxes[key]
	return s, t.objects[t.sets[s][0]].box
}

// union adds b to a as far as the limits allow. It never drops a member of a, so cells only grow.
func (t *objectTable) union(a, b set) set {
	if a == b || b == 0 || len(t.sets[a]) >= limit.Objects {
		return a
	}
	if a == 0 {
		return b
	}
	pair := uint64(a)<<32 | uint64(b)
	if s, seen := t.unions[pair]; seen {
		return s
	}
	merged, containers := slices.Clip(t.sets[a]), 0
	for _, id := range merged {
		if t.objects[id].Kind == container {
			containers++
		}
	}
	for _, id := range t.sets[b] {
		at, present := slices.BinarySearch(merged, id)
		if present || len(merged) >= limit.Objects {
			continue
		}
		if t.objects[id].Kind == container {
			if containers++; containers > limit.Containers {
				continue
			}
		}
		merged = slices.Insert(merged, at, id)
	}
	s := a
	if len(merged) > len(t.sets[a]) {
		s = t.intern(merged)
	}
	t.unions[pair] = s
	return s
}

func (t *objectTable) intern(ids []int32) set {
	key := make([]byte, 0, 4*limit.Objects)
	for _, id := range ids {
		key = binary.LittleEndian.AppendUint32(key, uint32(id))
	}
	s := t.setIDs[string(key)]
	if s == 0 {
		t.sets = append(t.sets, ids)
		s = set(len(t.sets) - 1)
		t.setIDs[string(key)] = s
	}
	return s
}

func (t *objectTable) each(s set) func(func(*Object) bool) {
	return func(yield func(*Object) bool) {
		for _, id := range t.sets[s] {
			if !yield(t.objects[id]) {
				return
			}
		}
	}
}

func (p *Program) read(c *cell) set {
	if n := len(c.readers); p.current.Fn != nil && (n == 0 || c.readers[n-1] != p.current) {
		c.readers = append(c.readers, p.current)
	}
	return c.set
}

func (p *Program) write(c *cell, s set) bool {
	if s = p.union(c.set, s); s == c.set {
		return false
	}
	for _, r := range c.readers {
		r.Fn.stale[r.V] = true
		p.enqueue(r.Fn)
	}
	c.set, c.readers = s, c.readers[:0]
	return true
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
func (p *Program) Names(r Ref) []string { return p.names(r.Fn.sets[r.V]) }

func (p *Program) names(s set) []string {
	var names []string
	for o := range p.each(s) {
		switch o.Kind {
		case Outside, Foreign:
			names = append(names, o.Name)
		case Function:
			names = append(names, o.Fn.QualifiedName())
		case Type, Instance:
			names = append(names, o.Class.Names()...)
		}
	}
	return names
}
