// Package link works out what each name, attribute and call in a project refers
// to, with no dependency installed.
//
// One flow-insensitive worklist spreads sets of functions, classes, instances,
// modules, containers and outside names through values, parameters, results and
// fields. Strings never enter these sets. Whatever is not in the project stays a
// dotted name, which rows can match. It is not a public API.
package link

import (
	"github.com/agentlint/agentlint/internal/ir"
	"github.com/agentlint/agentlint/internal/model"
	"github.com/agentlint/agentlint/internal/project"
)

// A Program is a linked project. Methods that resolve a type or a name, or that read a callee's returns or a
// function's flow, fill caches. Only those that merely look up, such as Objects and Variable, are safe for concurrent use.
type Program struct {
	Modules []*Module
	Funcs   []*Func
	Classes []*Class
	Size    int // instructions
	Jobs    int // goroutines, for work on single modules

	objectTable
	symbolTable
	memberTables
	importer
	worklist
	resolver    resolver
	hierarchy   bool // the classes' bases are known
	settled     bool // so are the sets
	methods     map[string][]*Func
	fieldWrites map[string][]FieldWrite
	related     map[classField][]*FieldWrite
	stores      map[objectName][]FieldWrite
	unknown     map[[3]symbol]*Object
	callMethod  symbol
}

// A Module is one file.
type Module struct {
	File    *project.File
	IR      *ir.File
	Catalog *model.Catalog
	Name    string // the dotted name, or the Go import path
	Funcs   []*Func
	Classes []*Class

	space *namespace
	dir   string
	stars set // the modules that it imports with a star
	cells []Var
	types map[[2]string]set
}

// A Func is a function in its place in the program.
type Func struct {
	*ir.Func
	ID      int32
	Module  *Module
	Parent  *Func
	Class   *Class // the class that it is a method of
	Binding Binding
	Callers []*Edge

	short     string
	name      symbol
	queued    bool
	started   bool
	objects   [2]set     // itself, and with a receiver bound
	sets      []set      // by value
	names     []symbol   // by value
	uses      []ir.Value // where each value's users start, and then the users
	stale     valueSet
	params    []cell
	results   []cell
	match     *model.Match
	calls     []*Call // by value
	writes    []Write
	flow      *ir.Flow
	returns   []ir.Value
	handovers []Handover // by the value that is given
	mutations []mutation // by parameter
}

// Binding says what a method's first parameter is.
type Binding uint8

// The bindings.
const (
	Unbound Binding = iota // a function or a static method
	Method
	ClassMethod
	Getter
	Setter
)

// A Ref is a value in a function.
type Ref struct {
	Fn *Func
	V  ir.Value
}

// A Var is a module's variable, or a local one that a closure captures.
type Var struct {
	Name   string
	Defs   []Ref // the instructions that assign it
	Writes []*Write
	cell
}

// New links modules, whose File, IR and Catalog the caller has set.
func New(modules []*Module, jobs int) *Program {
	p := &Program{Modules: modules, Jobs: jobs, methods: map[string][]*Func{}, related: map[classField][]*FieldWrite{}, stores: map[objectName][]FieldWrite{}, unknown: map[[3]symbol]*Object{}}
	p.nameModules()
	p.declare()
	p.resolver.Program, p.callMethod = p, p.symbol("__call__")
	p.initObjects(p.Size)
	p.readers = make([]reader, 1, 1+p.Size*2/3)
	// Member lookup needs the hierarchy, and that needs only imports and class statements.
	for _, fn := range p.Funcs {
		if fn.Parent == nil {
			p.restart(fn)
		}
	}
	for _, c := range p.Classes {
		if !c.Ref.Fn.queued {
			p.restart(c.Ref.Fn)
		}
	}
	p.settle()
	p.buildHierarchy()
	for _, fn := range p.Funcs {
		p.seed(fn)
		p.restart(fn)
	}
	p.settle()
	for _, m := range modules {
		p.stars(m)
	}
	p.settled, p.worklist, p.resolver = true, worklist{}, resolver{}
	p.index()
	p.qualifyTypeTests()
	return p
}
