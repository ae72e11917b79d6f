package constant

import (
	"slices"
	"strings"

	"github.com/agentlint/agentlint/internal/ir"
	"github.com/agentlint/agentlint/internal/link"
	"github.com/agentlint/agentlint/internal/model"
)

// EndOfWord follows each word in the text of an argument list.
const EndOfWord = "\x1f"

// Word returns the texts of one word, with slots for parameters.
func (e *Evaluator) Word(r link.Ref) []string {
	return Cross(Values(e.strings(Of(r), true)), []string{EndOfWord})
}

// Words returns the texts of a list of words as it stands before an instruction, with slots for parameters.
func (e *Evaluator) Words(r link.Ref, before ir.Value) []string { return e.words(Of(r), before, true) }

func (e *Evaluator) words(v Value, before ir.Value, slots bool) []string {
	unknown := []string{Unknown + EndOfWord}
	if !v.Valid() || e.tired() || e.open[v.Ref] {
		return unknown
	}
	e.depth++
	e.open[v.Ref] = true
	var lists []string
	if v.Instr().Op == ir.Param && slots {
		lists = []string{slot(wordsSlot, v.Ref)}
	} else {
		for _, d := range e.Definitions(v) {
			if e.open[d.Ref] && d != v {
				continue // the list before this turn of a loop is another definition
			}
			switch {
			case d.Fn != v.Fn:
				lists = append(lists, e.added(d, e.listed(d, false), ir.NoValue, false)...)
			case d != v:
				lists = append(lists, e.words(d, before, slots)...)
			default:
				lists = append(lists, e.listed(d, slots)...)
			}
		}
	}
	if len(lists) == 0 {
		lists = []string{""}
	}
	lists = e.added(v, Cross([]string{""}, lists), before, slots)
	delete(e.open, v.Ref)
	e.depth--
	return lists
}

// added appends what the function adds to a list. An addition on some paths only gives two lists.
func (e *Evaluator) added(list Value, lists []string, before ir.Value, slots bool) []string {
	flow := list.Fn.Flow()
	if returns := list.Fn.Returns(); before < 0 && len(returns) > 0 {
		before = returns[len(returns)-1]
	}
	for _, w := range list.Fn.Writes() {
		if w.Target != list.V || before < 0 || w.V == before || !flow.Precedes(w.V, before) {
			continue
		}
		var more []string
		switch value := list.With(w.At(w.Value)); w.Kind {
		case link.Add:
			more = Cross(Values(e.strings(value, slots)), []string{EndOfWord})
		case link.Merge:
			more = e.words(value, w.V, slots)
		default:
			continue
		}
		if !flow.AlwaysPrecedes(w.V, before) {
			more = append([]string{""}, more...)
		}
		lists = Cross(lists, more)
	}
	return lists
}

func (e *Evaluator) listed(d Value, slots bool) []string {
	in, lists := d.Instr(), []string{""}
	switch op := d.Op(); {
	case in.Op == ir.Const && in.Aux >= ir.Nil:
	case in.Op == ir.Make:
		for key, element := range d.Elements() {
			if key == ir.Spread {
				lists = Cross(lists, e.words(d.With(element), d.V, slots))
			} else {
				lists = Cross(Cross(lists, Values(e.strings(d.With(element), slots))), []string{EndOfWord})
			}
		}
	case in.Op == ir.Concat && !IsText(d.Ref):
		for i := range in.Args {
			lists = Cross(lists, e.words(d.With(d.Arg(i)), d.V, slots))
		}
	case op == model.Split || op == model.ShellSplit:
		lists[0] = strings.Join(strings.Fields(e.Strings(d.With(d.Call().Operand(0)))[0].Value), EndOfWord) + EndOfWord
	default:
		lists = Cross(Values(e.strings(d, slots && in.Op != ir.Param)), []string{EndOfWord})
	}
	return lists
}

// restWords returns the words that a call passes to a variadic parameter.
func (e *Evaluator) restWords(edge *link.Edge, index int) []string {
	lists := []string{""}
	for arg := range edge.Arguments(index) {
		lists = Cross(lists, e.Word(edge.Site.At(arg.V)))
	}
	return lists
}

// IsText reports whether a Concat plainly joins strings, not lists.
func IsText(concat link.Ref) bool {
	for _, arg := range concat.Instr().Args {
		if concat.Fn.Is(arg, ir.String) {
			return true
		}
	}
	return false
}

// IsProse recognises a sentence that is built around a value, such as a prompt or a message.
func IsProse(r link.Ref) bool {
	return (r.Instr().Op == ir.Concat || r.Op() == model.Printf || r.Op() == model.Format) && slices.ContainsFunc(r.Instr().Args, func(arg ir.Value) bool {
		text, _ := r.Fn.Text(arg)
		return strings.Contains(text, " ")
	})
}
