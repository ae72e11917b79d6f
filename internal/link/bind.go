package link

import (
	"iter"
	"slices"
	"strconv"

	"github.com/agentlint/agentlint/internal/ir"
)

// An Edge is one callee of one call.
type Edge struct {
	Site     Ref
	Fn       *Func    // nil for the generated constructor of New
	New      *Class   // set when the call creates an instance
	Receiver ir.Value // at the site, if known
	Callee   ir.Value // the function value at the site, if the call is of one
	Guessed  bool     // linked by the method's name alone

	shift     int8 // leading parameters that are already bound
	open      bool
	deferred  bool
	each      bool // the callee is called once for each element of its one argument
	byKeyword bool // an __init__ takes the positional arguments
	args      []ir.Value
	keys      []string
}

// An Argument says that part of a parameter is part of a value at the call:
// parameter[Into] = V[From], where an empty selector means the whole.
type Argument struct {
	V          ir.Value
	From, Into string
}

func (e *Edge) key(i int) string {
	if e.keys == nil {
		return ""
	}
	return e.keys[i]
}

// Arguments yields what the call passes for a parameter. It is the one place
// where positional, keyword, * and ** arguments are matched.
func (e *Edge) Arguments(index int) iter.Seq[Argument] {
	return func(yield func(Argument) bool) {
		if index < int(e.shift) {
			if index == 0 && e.Receiver >= 0 {
				yield(Argument{V: e.Receiver})
			}
			return
		}
		param := &e.Fn.Params[index]
		position, spread := int(e.shift), false
		for i, v := range e.args {
			arg, takes := Argument{V: v}, false
			switch key := e.key(i); {
			case key == "" && param.Kind == ir.Rest:
				if arg.Into, takes = ir.Each, spread || position >= index; takes && !spread {
					arg.Into = strconv.Itoa(position - index)
				}
			case key == "":
				takes = param.Kind == ir.Positional && (position == index || spread && position < index)
			case key == ir.Spread && param.Kind == ir.Rest:
				takes, spread = true, true
			case key == ir.Spread:
				arg.From, takes = ir.Each, param.Kind == ir.Positional && position <= index && !e.has(param.Name)
				if takes && !spread && !e.each {
					arg.From = strconv.Itoa(index - position)
				}
				spread = true
			case key == ir.Merge && param.Kind == ir.Keywords:
				takes = true
			case key == ir.Merge:
				arg.From, takes = param.Name, param.Kind != ir.Rest && (param.Kind == ir.KeywordOnly || position <= index) && !e.has(param.Name)
			case param.Kind == ir.Keywords:
				arg.Into, takes = key, e.parameter(key) < 0
			default:
				takes = key == param.Name && param.Kind != ir.Rest
			}
			if e.key(i) == "" {
				position++
			}
			if takes && !yield(arg) {
				return
			}
		}
	}
}

// Passed returns the value that the call gives, whole, to a parameter.
func (e *Edge) Passed(index int) Ref {
	for arg := range e.Arguments(index) {
		if arg.From == "" && arg.Into == "" {
			return e.Site.At(arg.V)
		}
	}
	return e.Site.At(ir.NoValue)
}

// Omits reports whether the call leaves a parameter at its default.
func (e *Edge) Omits(index int) bool {
	for range e.Arguments(index) {
		return false
	}
	return true
}

func (e *Edge) has(keyword string) bool { return slices.Contains(e.keys, keyword) }

func (e *Edge) parameter(name string) int {
	return slices.IndexFunc(e.Fn.Params, func(p ir.Parameter) bool { return p.Name == name && p.Kind <= ir.KeywordOnly })
}

// fits reports whether the callee can take the call's arguments.
func (e *Edge) fits() bool {
	takes := func(kind ir.ParamKind) bool {
		return slices.ContainsFunc(e.Fn.Params, func(p ir.Parameter) bool { return p.Kind == kind })
	}
	for i := range e.args {
		key, at := e.key(i), i+int(e.shift)
		if key == "" && !takes(ir.Rest) && (at >= len(e.Fn.Params) || e.Fn.Params[at].Kind != ir.Positional) {
			return false
		}
		if key != "" && key[0] != 0 && e.parameter(key) < 0 && !takes(ir.Keywords) {
			return false
		}
	}
	for i, param := range e.Fn.Params {
		if i >= int(e.shift) && param.Kind <= ir.KeywordOnly && param.Default < 0 && e.Omits(i) {
			return false
		}
	}
	return true
}

// Args returns the values that the call passes.
func (e *Edge) Args() []ir.Value { return e.args }

// FieldAt names the field that a generated constructor sets from its i'th
// argument. It is ir.Merge for **fields, and empty if there is none.
func (e *Edge) FieldAt(i int) string {
	if key := e.key(i); key != "" {
		if field, _ := e.New.Field(key); field == nil && e.byKeyword {
			return ""
		}
		return key
	}
	if e.byKeyword {
		return ""
	}
	for _, c := range slices.Backward(e.New.MRO) {
		for _, field := range c.Fields {
			if field.Type != nil {
				if i--; i < 0 {
					return field.Name
				}
			}
		}
	}
	return ""
}

// Select yields the arguments that a row's operand means. A starred argument
// that may hold the operand comes with the selector to look under.
func (c *Call) Select(operand string) iter.Seq[Argument] {
	return func(yield func(Argument) bool) {
		o := c.Fn.Module.Catalog.Operand(operand)
		if receiver := c.Receiver(); o.Receiver && receiver.Valid() && !yield(Argument{V: receiver.V}) || c.Instr().Op != ir.Call {
			return
		}
		keys, position := c.Fn.Keys(c.V), 0
		for i, v := range c.Instr().Args[1:] {
			arg, takes, key := Argument{V: v}, false, ""
			if keys != nil {
				key = keys[i]
			}
			switch key {
			case "":
				takes = position == o.Position || o.Onward && position > o.Position
				position++
			case ir.Spread:
				if arg.From, takes = ir.Each, o.Onward || position <= o.Position; takes && !o.Onward && i == position {
					arg.From = strconv.Itoa(o.Position - position)
				}
			case ir.Merge:
				if takes = o.AllKeywords; takes {
					arg.From = ir.Any
				} else if takes = len(o.Keywords) > 0 && position <= o.Position && !slices.Contains(keys, o.Keywords[0]); takes {
					arg.From = o.Keywords[0]
				}
			default:
				takes = o.AllKeywords || slices.Contains(o.Keywords, key)
			}
			if takes && !yield(arg) {
				return
			}
		}
	}
}

// First returns the first plain argument that an operand means.
func (c *Call) First(operand string) Ref {
	if operand != "" {
		for arg := range c.Select(operand) {
			if arg.From == "" {
				return c.At(arg.V)
			}
		}
	}
	return c.At(ir.NoValue)
}

// Operand returns the i'th operand of the call's Row. A property's only operand is its receiver.
func (c *Call) Operand(i int) Ref {
	switch {
	case c.Instr().Op == ir.Load && i == 0:
		return c.Arg(0)
	case c.Instr().Op == ir.Load || i >= len(c.Row.Args):
		return c.At(ir.NoValue)
	}
	return c.First(c.Row.Args[i])
}

// Operands returns all the arguments that the call's Row names.
func (c *Call) Operands() []Argument {
	var all []Argument
	for _, operand := range c.Row.Args {
		all = slices.AppendSeq(all, c.Select(operand))
	}
	return all
}
