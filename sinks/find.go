package sinks

import (
	"regexp"
	"slices"
	"strings"

	"github.com/agentlint/agentlint/internal/constant"
	"github.com/agentlint/agentlint/internal/ir"
	"github.com/agentlint/agentlint/internal/link"
	"github.com/agentlint/agentlint/internal/model"
	"github.com/agentlint/agentlint/internal/project"
)

// A Sink is an instruction at which text does harm.
type Sink struct {
	link.Ref
	Name     string
	Call     *link.Call // the call that acts, or that started the process which is written to
	Row      *model.Sink
	Operands []Operand
}

// An Operand is a value that a sink reads.
type Operand struct {
	link.Argument
	Context Context
	// Switch is a parameter that must be true for the sink to read the operand in this way, as with shell=shell.
	Switch ir.Value
}

// Find returns the sinks of a program, in source order.
func Find(e *constant.Evaluator) []*Sink {
	var found []*Sink
	for _, fn := range e.Funcs {
		if fn.Binding == link.Method && len(fn.Decorators) == 0 && fn.Receiver == "" && isRedefined(fn) {
			continue
		}
		for c := range fn.Calls() {
			own, fed := callSinks(e, c), inputOfCall(e, c)
			if fed != nil { // the launch says more than a row that goes by form
				own = append(slices.DeleteFunc(own, func(s *Sink) bool { return s.Row.Shape }), fed)
			}
			found = append(found, own...)
		}
		for i := range fn.Writes() {
			if s := inputOfWrite(e, &fn.Writes()[i]); s != nil {
				found = append(found, s)
			}
		}
	}
	return found
}

// isRedefined reports whether a later method of the same name always replaces this one.
func isRedefined(fn *link.Func) bool {
	block := func(method *link.Func) int32 {
		return fn.Parent.Instrs[slices.IndexFunc(fn.Parent.Instrs, func(in ir.Instr) bool { return in.Op == ir.Closure && fn.Module.Funcs[in.Aux] == method })].Block
	}
	last := fn.Class.Method(fn.ShortName())
	return last != nil && last != fn && last.Parent == fn.Parent && len(last.Decorators) == 0 && block(last) == block(fn)
}

func callSinks(e *constant.Evaluator, c *link.Call) []*Sink {
	var found []*Sink
	for _, m := range c.Matches {
		for _, row := range m.Sinks {
			if !e.ReceiverMatches(c, row.Receiver) || row.When != "" && !holds(e, c, row.When, false) || row.Unless != "" && holds(e, c, row.Unless, true) {
				continue
			}
			if row.Shape && isKnownSink(c) || c.Op() == model.Replace && c.Operand(2).Valid() && slices.Contains(row.Args, "self") { // a string's replace, not a path's
				continue
			}
			// One call is one sink for each capability, however many rows describe it.
			at := slices.IndexFunc(found, func(s *Sink) bool { return Grammar(s.Row.Grammar).Capability() == Grammar(row.Grammar).Capability() })
			if at < 0 {
				at, found = len(found), append(found, &Sink{Ref: c.Ref, Name: title(c), Call: c, Row: row})
			}
			for _, o := range operands(e, c, row) {
				if !slices.Contains(found[at].Operands, o) {
					found[at].Operands = append(found[at].Operands, o)
				}
			}
		}
	}
	return found
}

// isKnownSink reports whether a row names the callee itself, which says more than one that goes by its form.
func isKnownSink(c *link.Call) bool {
	return slices.ContainsFunc(c.Matches, func(m *model.Match) bool {
		return slices.ContainsFunc(m.Sinks, func(row *model.Sink) bool { return !row.Shape })
	})
}

// title names a callee as a reader would: subprocess.run, eval, read_text.
func title(c *link.Call) string {
	if len(c.Names) == 1 {
		if parts := model.Segments(c.Names[0]); len(parts) == 2 && parts[0] != "builtins" && parts[0] != model.Unknown {
			return parts[0][strings.LastIndexByte(parts[0], '/')+1:] + "." + parts[1]
		}
	}
	if receiver := c.Receiver(); receiver.Valid() && simpleName.MatchString(receiver.Span().Text()) {
		return receiver.Span().Text() + "." + c.Name()
	} else if receiver.Valid() && receiver.Instr().Op == ir.Load && link.IsAttribute(receiver.Instr()) {
		return receiver.Instr().Name + "." + c.Name()
	}
	return c.Name()
}

var simpleName = regexp.MustCompile(`^\w{1,20}$`)

// holds tests a row's condition: that it surely holds, or that it may.
func holds(e *constant.Evaluator, c *link.Call, condition string, surely bool) bool {
	operand, values := model.ParseCondition(condition)
	arg := c.First(operand)
	if !arg.Valid() {
		for packed := range c.Select(operand) {
			for _, d := range e.Selected(constant.Of(c.At(packed.V)), packed.From) {
				arg = d.Ref
			}
		}
	}
	if !arg.Valid() {
		return false
	}
	if values == nil {
		truth, known := e.Truth(constant.Of(arg))
		return known && truth && (!surely || arg.Instr().Op != ir.Param) || !surely && (!known || arg.Instr().Op == ir.Param)
	}
	spellings := append(constant.Values(e.Strings(constant.Of(arg))), e.Names(arg)...)
	return slices.ContainsFunc(spellings, func(s string) bool {
		return slices.ContainsFunc(values, func(v string) bool { return strings.EqualFold(v, model.Last(s)) })
	})
}

func operands(e *constant.Evaluator, c *link.Call, row *model.Sink) []Operand {
	var all []Operand
	base, gate := Context{Grammar: Grammar(row.Grammar), Remote: row.Remote}, ir.NoValue
	if condition, _ := model.ParseCondition(row.When); c.First(condition).Valid() && c.First(condition).Instr().Op == ir.Param {
		gate = c.First(condition).V
	}
	before := []string{""}
	for word := range strings.FieldsSeq(strings.ReplaceAll(row.Program, "$name", c.Name())) {
		before[0] += word + constant.EndOfWord
	}
	if list := rejoined(c); list.Valid() && base.Grammar == Argv {
		return []Operand{{link.Argument{V: list.V}, base.Listed(constant.EndOfWord).Rest(before[0]), gate}}
	}
	for _, operand := range row.Args {
		for arg := range c.Select(operand) {
			if in := c.At(arg.V).Instr(); base.Grammar == SQL && arg.From == "" && (in.Flags&ir.Literal != 0 || in.Op == ir.Make && in.Name == ir.Dict) {
				continue // a record's fields are bound
			}
			if base.Grammar != Argv {
				all = append(all, Operand{arg, base.After(before[0]), gate})
				continue
			}
			list, value := base.Listed(constant.EndOfWord), c.At(arg.V)
			isWord := arg.From == "" && c.Fn.Module.Catalog.Operand(operand).Onward && value.Instr().Op != ir.Make
			if arg.From == ir.Each {
				arg.From = ""
			}
			for _, words := range before {
				if isWord {
					all = append(all, Operand{arg, list.Element(words), gate})
				} else {
					all = append(all, Operand{arg, list.Rest(words), gate})
				}
			}
			if isWord {
				before = constant.Cross(before, e.Word(value))
			} else {
				before = constant.Cross(before, e.Words(value, c.V))
			}
		}
	}
	return all
}

// rejoined returns the list that a call ends with as "list[0], list[1:]...".
func rejoined(c *link.Call) link.Ref {
	if n := len(c.Instr().Args); n >= 3 && c.Instr().Op == ir.Call {
		list, selector, ok := c.Arg(n - 2).Step()
		if rest := c.Arg(n - 1); ok && selector == "0" && rest.Instr().Op == ir.Compute && rest.Instr().Name == ir.Slice && rest.Arg(1).Instr().Name == "1" &&
			rest.Arg(0).Span().Text() == list.Span().Text() && (n == 3 || c.Fn.Module.File.Language == project.Go && n == 4 && !c.Fn.Is(c.Arg(1).V, ir.String)) {
			return list
		}
	}
	return link.Ref{}
}

// processRow returns the row by which a call starts a process.
func processRow(c *link.Call) *model.Sink {
	for i := 0; c != nil && i < len(c.Matches); i++ {
		for _, row := range slices.Backward(c.Matches[i].Sinks) {
			if Grammar(row.Grammar).Family() == Shell {
				return row
			}
		}
	}
	return nil
}

// input returns the sink that a value is when it goes to the standard input of
// a process, if that process is an interpreter with no script.
func input(e *constant.Evaluator, process, at, text link.Ref) *Sink {
	for _, d := range e.Definitions(constant.Of(process)) {
		c := d.Call()
		row := processRow(c)
		if row == nil {
			continue
		}
		lines := []string{""}
		for _, operand := range row.Args {
			for arg := range c.Select(operand) {
				lines = constant.Cross(lines, e.Words(c.At(arg.V), c.V))
			}
		}
		for _, line := range lines {
			for _, filled := range e.Fill(line, nil) {
				words, _ := splitWords(strings.ReplaceAll(filled, " ", constant.EndOfWord))
				if l := readLaunch(words); l.Script {
					in := Context{Grammar: l.Interpreter(), Outer: filled, Remote: row.Remote || l.remote}
					return &Sink{at, "the input of " + l.Title(), c, row, []Operand{{link.Argument{V: text.V}, in, ir.NoValue}}}
				}
			}
		}
	}
	return nil
}

func inputOfCall(e *constant.Evaluator, c *link.Call) *Sink {
	if c.Op() == model.Feed && c.Operand(0).Valid() && c.Operand(1).Valid() {
		return input(e, c.Operand(0), c.Ref, c.Operand(1))
	}
	if processRow(c) != nil && c.First("input").Valid() {
		return input(e, c.Ref, c.Ref, c.First("input"))
	}
	return nil
}

func inputOfWrite(e *constant.Evaluator, w *link.Write) *Sink {
	if w.Kind == link.Assign && w.Fn.Module.File.Language == project.Go && w.Path[len(w.Path)-1] == "Stdin" {
		return input(e, w.At(w.Target), w.Ref, w.At(w.Value))
	}
	if w.Kind != link.Emit {
		return nil
	}
	for _, d := range e.Definitions(constant.Of(w.At(w.Target))) {
		if d.Op() == model.Stdin && d.Call().Operand(0).Valid() {
			return input(e, d.Call().Operand(0), w.Ref, w.At(w.Value))
		}
	}
	return nil
}
