// Package ir is the language-neutral form that both front ends produce.
//
// A function is a slice of instructions in SSA form, grouped in blocks. Lowering
// has removed statements, short-circuit operators, comprehensions, pattern
// matching, await and pointers. One kind of selector serves
// attributes, struct fields, constant keys and tuple positions. Module and
// package bodies are functions. Nothing here refers to another file, so a
// file's IR can be built on its own and serialised. It is not a public API.
package ir

import (
	"slices"
)

// A Value is an instruction's index in its function. Parameter i is value i.
type Value int32

// NoValue stands for an absent operand.
const NoValue Value = -1

// An Op is a kind of instruction.
type Op uint8

// The ops, with their operands.
const (
	Dead      Op = iota // a removed phi
	Const               // Name is the text; Aux is a ConstKind
	Param               //
	Import              // the module Name; Aux counts the dots of a relative import
	Global              // the module's variable Name
	SetGlobal           // value
	Cell                // the captured variable Aux of the file
	SetCell             // value
	Closure             // the function Aux of the file
	NewClass            // bases...; the class Aux of the file
	Make                // elements...; Name is the kind of container; Keys are the selectors
	Load                // base, [key]; Name is the selector
	Store               // base, value, [key]; Name is the selector
	Concat              // parts...: strings or lists
	Call                // callee, arguments...; Keys are the keywords
	Extract             // call; its result number Aux, from 1: the call itself is result 0
	Compute             // operands...; Name is the operator
	Phi                 // one value for each predecessor

	If     // condition; the successors are then and else
	Jump   //
	Try    // the successors are the code that may raise, and its handler
	Return // results...
	Raise  // value; the successor, if any, is the handler
)

// ConstKind tells constants with the same text apart.
type ConstKind = int32

// The kinds of constant.
const (
	String ConstKind = iota
	Number
	Bool // "true" or "false"
	Nil
	Undefined // a variable read before any assignment
)

// Selectors and keys with a meaning of their own.
const (
	Any    = "\x00any"    // some element, or the value of some key
	Each   = "\x00each"   // what iteration yields: elements of a list, keys of a dict
	Key    = "\x00key"    // some key
	Whole  = "\x00whole"  // in a Store: everything that a pointer refers to
	Spread = "\x00spread" // in Keys: the operand's elements are inserted (*x, x...)
	Merge  = "\x00merge"  // in Keys: the operand's entries are inserted (**x)
)

// Kinds of container.
const (
	List   = "list"
	Tuple  = "tuple"
	Set    = "set"
	Dict   = "dict" // a computed key is an operand with the selector Key, before its value
	Record = "record"
)

// Operators of Compute that the analysis reads. Others keep their spelling.
const (
	Not       = "not"
	Eq        = "=="
	In        = "in"
	Slice     = "slice"      // base, low, high
	Percent   = "%"          // formatting, where the left side is text
	Repr      = "repr"       // f"{x!r}"
	Instance  = "isinstance" // value, class
	More      = "more"       // the collection has another element
	Exception = "exception"  // what the enclosing handler caught
	Catches   = "catches"    // exception, class
	Convert   = "convert"    // to a number or a boolean
	Opaque    = "opaque"     // an unknown or broken construct over its children
)

// Flags qualify an instruction.
type Flags uint8

// The flags.
const (
	Subscript Flags = 1 << iota // a Load or Store spelled with brackets
	Scalar                      // the static type holds no text
	Literal                     // a Call that is a struct literal
	Decorates                   // a Call that applies a decorator
	Error                       // the static type is error
	Named                       // a Load or Store whose selector is a name or a constant key
)

// A Span is a range of bytes in the file.
type Span struct{ Start, End int32 }

// An Instr is one instruction.
type Instr struct {
	Args  []Value
	Name  string
	Span  Span
	Block int32
	Aux   int32 // for Make and Call, 1 + an index into Func.KeyLists, or 0
	Op    Op
	Flags Flags
}

// A Block is a run of instructions that ends in a terminator.
type Block struct {
	Phis         []Value
	First, Last  Value // its other instructions are those in this range that name it
	Preds, Succs []int32
}

// ParamKind says which arguments a parameter takes.
type ParamKind uint8

// The kinds of parameter.
const (
	Positional ParamKind = iota
	KeywordOnly
	Rest
	Keywords
)

// A Parameter is one formal parameter.
type Parameter struct {
	Name    string
	Kind    ParamKind
	Type    *Type
	Default Value // in the parent function
}

// A Type is an annotation or a declared type, not yet resolved.
type Type struct {
	Package string // Go only: the import path
	Name    string // dotted, or one of the constructors below
	Args    []*Type
	Marks   []string // the names that an annotation attaches to it
	Pattern string   // a regexp that an annotation attaches to the value
}

// Type constructors.
const (
	Union    = "|"
	Elements = "[]"     // a collection of Args
	Closed   = "closed" // a number, a boolean or one of some constants
	Failure  = "error"
)

// IsClosed reports whether no value of a type holds text.
func (t *Type) IsClosed() bool {
	return t != nil && (t.Name == Closed || t.Name == Union && !slices.ContainsFunc(t.Args, func(arg *Type) bool { return !arg.IsClosed() }))
}

// A Declared value has a type that the source states.
type Declared struct {
	Value Value
	Type  *Type
}

// A Func is a function, a method, a lambda or a module's body.
type Func struct {
	Name       string // qualified within the file, as Class.method
	Span       Span   // the name
	Body       Span
	Parent     int32  // the enclosing function, or -1
	Class      int32  // the class whose body defines it, or -1
	Receiver   string // Go only: the type that it is a method of
	Params     []Parameter
	Results    []*Type
	Decorators []Value // in the parent function
	Doc        bool    // it has a docstring

	Instrs   []Instr
	Blocks   []Block
	KeyLists [][]string
	Declared []Declared
}

// A Field is declared in the body of a class or struct.
type Field struct {
	Name    string
	Span    Span
	Type    *Type
	Default Value // in the function that defines the class
	Tag     string
}

// A Method is one that an interface lists.
type Method struct {
	Name            string
	Params, Results []*Type
}

// A Class is a class, a named type or an interface.
type Class struct {
	Name       string
	Span       Span
	Fields     []Field
	Embeds     []*Type  // Go only
	Interface  []Method // Go only: the methods that an interface lists
	Alias      bool     // Go only: it is another name of some type
	Metaclass  string   // Python only: as the source spells it
	Decorators []Value
}

// A File is the IR of one source file. Funcs[0] is its body.
type File struct {
	Package string // Go only: the import path
	Funcs   []*Func
	Classes []*Class
	Cells   int32
	Stars   []Value // modules imported with *, in Funcs[0]

	Comments   []Span
	Statements []Span
	Broken     []Span // syntax that could not be read
}

// Keys returns the selectors of a Make's operands, or the keywords of a Call's
// arguments after the callee. It is nil when all are positional.
func (f *Func) Keys(v Value) []string {
	if in := &f.Instrs[v]; in.Aux > 0 && (in.Op == Make || in.Op == Call) {
		return f.KeyLists[in.Aux-1]
	}
	return nil
}

// Terminator returns the last instruction of a block.
func (f *Func) Terminator(block int32) *Instr { return &f.Instrs[f.Blocks[block].Last] }

// Text returns the text of a string constant.
func (f *Func) Text(v Value) (string, bool) {
	if v < 0 {
		return "", false
	}
	in := &f.Instrs[v]
	return in.Name, in.Op == Const && in.Aux == String
}

// Is reports whether v is a constant of this kind.
func (f *Func) Is(v Value, kind ConstKind) bool {
	return v >= 0 && f.Instrs[v].Op == Const && f.Instrs[v].Aux == kind
}

// Position returns a selector's number, or -1 if it is not a position.
func Position(selector string) int {
	if selector == "" || len(selector) > 6 {
		return -1
	}
	n := 0
	for _, c := range []byte(selector) {
		if c < '0' || c > '9' {
			return -1
		}
		n = n*10 + int(c-'0')
	}
	return n
}

// Branch returns the block whose If is the only way into a block, if there is one.
func (f *Func) Branch(block int32) (from int32, ok bool) {
	if preds := f.Blocks[block].Preds; len(preds) == 1 && f.Terminator(preds[0]).Op == If {
		return preds[0], true
	}
	return 0, false
}
