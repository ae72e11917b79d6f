package constant

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/agentlint/agentlint/internal/ir"
	"github.com/agentlint/agentlint/internal/limit"
	"github.com/agentlint/agentlint/internal/link"
	"github.com/agentlint/agentlint/internal/model"
)

// Unknown stands in a text for a part that is not constant.
const Unknown = "\x1a"

// A Text is a string that a value can hold, and where it is written.
type Text struct {
	Value string
	At    link.Ref
}

// Known reports whether every part of the text is constant.
func (t Text) Known() bool { return !strings.Contains(t.Value, Unknown) }

type textKey struct {
	Value
	slots bool
}

// Strings returns the texts that a value can hold. There is at least one.
func (e *Evaluator) Strings(v Value) []Text { return e.strings(v, false) }

// String returns the one constant that a value holds.
func (e *Evaluator) String(v Value) (string, bool) {
	texts := e.Strings(v)
	return texts[0].Value, len(texts) == 1 && texts[0].Known()
}

func (e *Evaluator) strings(v Value, slots bool) []Text {
	unknown := []Text{{Unknown, v.Ref}}
	if !v.Valid() {
		return unknown
	}
	if in := v.Instr(); in.Op == ir.Const && in.Aux != ir.Nil {
		return []Text{{in.Name, v.Ref}}
	} else if in.Op == ir.Param && slots && !v.IsSelf() {
		return []Text{{slot(textSlot, v.Ref), v.Ref}}
	}
	key := textKey{v, slots}
	if texts, seen := e.texts[key]; seen || e.tired() {
		if texts == nil {
			return unknown
		}
		return texts
	}
	e.texts[key] = nil
	e.depth++
	var texts []Text
	for _, d := range e.Definitions(v) {
		texts = append(texts, e.spell(d, slots && d.Fn == v.Fn)...)
	}
	if e.depth--; len(texts) == 0 {
		texts = unknown
	}
	e.texts[key] = distinct(texts)
	return e.texts[key]
}

func distinct(texts []Text) []Text {
	seen := make(map[string]bool, len(texts))
	texts = slices.DeleteFunc(texts, func(t Text) bool {
		repeated := seen[t.Value]
		seen[t.Value] = true
		return repeated
	})
	return slices.Clip(texts[:min(len(texts), limit.Members)])
}

// spell returns the texts of one definition.
func (e *Evaluator) spell(d Value, slots bool) []Text {
	in, c := d.Instr(), d.Call()
	if pieces := e.Template(d); pieces != nil {
		var texts []Text
		for _, s := range e.Spell(d, pieces, slots) {
			texts = append(texts, Text{s, d.Ref})
		}
		return texts
	}
	switch op := d.Op(); {
	case in.Op == ir.Const && in.Aux >= ir.Nil:
		return nil
	case in.Op == ir.Const:
		return []Text{{in.Name, d.Ref}}
	case op == model.Constant:
		return []Text{{c.Row.Value, d.Ref}}
	case op == model.Text, op == model.TrimLeft, op == model.RegexCompile, op == model.ShellQuote && slots:
		return e.strings(d.With(c.Operand(0)), slots)
	case op == model.Setting && c.Operand(1).Valid():
		return nil // its default is another definition
	case op == model.PathJoin && len(c.Operands()) > 1:
		last := c.Operands()[len(c.Operands())-1]
		return []Text{{Unknown + "/" + e.Strings(d.With(d.At(last.V)))[0].Value, d.Ref}}
	case op == model.Join || op == model.ShellJoin:
		if members := e.Members(d.With(c.Operand(len(c.Row.Args) - 1))); len(members) > 0 {
			separator := " "
			if op == model.Join {
				separator = e.Strings(d.With(c.Operand(0)))[0].Value
			}
			return []Text{{strings.Join(Values(members), separator), d.Ref}}
		}
	case in.Op == ir.Load && (in.Name == ir.Each || in.Name == ir.Key):
		if members := e.Members(d.With(d.Arg(0))); len(members) > 0 {
			return members
		}
	case in.Op == ir.Load && in.Name == "0" && d.Arg(0).Instr().Name == ir.Each: // the key of a pair from items()
		if items := d.Arg(0).Arg(0); items.Op() == model.Items {
			return e.Members(d.With(items.Call().Operand(0)))
		}
	}
	return []Text{{Unknown, d.Ref}}
}

// Values returns the strings of some texts.
func Values(texts []Text) []string {
	values := make([]string, len(texts))
	for i, t := range texts {
		values[i] = t.Value
	}
	return values
}

// Members returns what a test for membership in a value can find: a
// collection's elements, a dict's keys, or a string's characters.
func (e *Evaluator) Members(v Value) []Text {
	if found, seen := e.members[v]; seen || !v.Valid() || e.tired() {
		return found
	}
	e.members[v] = nil
	e.depth++
	var found []Text
	for _, d := range e.Definitions(v) {
		found = append(found, e.membersOf(d)...)
	}
	e.depth--
	e.members[v] = distinct(slices.DeleteFunc(found, func(t Text) bool { return t.Value == Unknown }))
	return e.members[v]
}

func (e *Evaluator) membersOf(d Value) (found []Text) {
	in, c := d.Instr(), d.Call()
	switch op := d.Op(); {
	case in.Op == ir.Const && in.Aux == ir.String, op == model.Constant:
		for _, r := range e.Strings(d)[0].Value {
			found = append(found, Text{string(r), d.Ref})
		}
	case in.Op == ir.Make:
		return e.displayed(d)
	case in.Op == ir.Concat, in.Op == ir.Compute && in.Name == "|":
		for i := range in.Args {
			found = append(found, e.Members(d.With(d.Arg(i)))...)
		}
	case op == model.Keys:
		return e.Members(d.With(c.Operand(0)))
	case op == model.Split:
		separator, given := e.String(d.With(c.Operand(1)))
		for _, whole := range e.Strings(d.With(c.Operand(0))) {
			parts := strings.Fields(whole.Value)
			if given {
				parts = strings.Split(whole.Value, separator)
			}
			for _, part := range parts {
				found = append(found, Text{strings.TrimSpace(part), whole.At})
			}
		}
	}
	return found
}

func (e *Evaluator) displayed(d Value) (found []Text) {
	keyed := d.Instr().Name == ir.Dict
	for key, element := range d.Elements() {
		switch {
		case key == ir.Spread || key == ir.Merge:
			found = append(found, e.Members(d.With(element))...)
		case !keyed || key == ir.Key:
			found = append(found, e.Strings(d.With(element))...)
		case key != ir.Any && (element.Instr().Op != ir.Const || element.Instr().Name != "false"):
			found = append(found, Text{key, element})
		}
	}
	for _, w := range d.Fn.Writes() {
		switch {
		case w.Root != d.V:
		case len(w.Path) == 0:
			found = append(found, e.Members(d.With(w.At(w.Value)))...)
		case w.Path[0] == ir.Each, w.Path[0] == ir.Key:
			found = append(found, e.Strings(d.With(w.At(w.Value)))...)
		case w.Path[0] != ir.Any:
			found = append(found, Text{w.Path[0], w.Ref})
		}
	}
	return found
}

// A slot stands in a text for a parameter, until a caller says what it is.
const (
	textSlot  = 't'
	wordsSlot = 'w'
)

var slotPattern = regexp.MustCompile("\x01([tw])([0-9]+):([0-9]+)\x02")

func slot(kind byte, param link.Ref) string {
	return "\x01" + string(rune(kind)) + strconv.Itoa(int(param.Fn.ID)) + ":" + strconv.Itoa(int(param.V)) + "\x02"
}

// HasSlots reports whether a text waits for a caller's arguments.
func HasSlots(text string) bool { return strings.IndexByte(text, 1) >= 0 }

// Blank replaces a text's slots with Unknown.
func Blank(text string) string {
	if !HasSlots(text) {
		return text
	}
	return slotPattern.ReplaceAllString(text, Unknown)
}

// Fill puts a call's arguments into the slots of its callee's parameters. With
// no call, it fills every slot from whatever callers there are.
func (e *Evaluator) Fill(text string, edge *link.Edge) []string {
	if !HasSlots(text) {
		return []string{text}
	}
	filled, rest := []string{""}, 0
	for _, m := range slotPattern.FindAllStringSubmatchIndex(text, -1) {
		id, _ := strconv.Atoi(text[m[4]:m[5]])
		index, _ := strconv.Atoi(text[m[6]:m[7]])
		if id >= len(e.Funcs) || index >= len(e.Funcs[id].Params) || edge != nil && int(edge.Fn.ID) != id {
			continue
		}
		v, slots := Of(link.Ref{Fn: e.Funcs[id], V: ir.Value(index)}), false
		if edge != nil {
			if v.Frame = e.Enter(edge, nil); edge.Passed(index).Valid() {
				v, slots = Of(edge.Passed(index)), true
			}
		}
		var choices []string
		switch {
		case text[m[2]] == textSlot:
			choices = Values(e.strings(v, slots))
		case edge != nil && !slots:
			choices = e.restWords(edge, index)
		default:
			choices = e.words(v, ir.NoValue, slots)
		}
		filled, rest = Cross(Cross(filled, []string{text[rest:m[0]]}), choices), m[1]
	}
	return Cross(filled, []string{text[rest:]})
}

// Cross joins each head to each tail, within the limits.
func Cross(heads, tails []string) []string {
	joined := make([]string, 0, len(heads))
	for _, head := range heads {
		for _, tail := range tails[:min(len(tails), limit.Alternatives)] {
			if strings.HasSuffix(head, Unknown) {
				tail = strings.TrimPrefix(tail, Unknown)
			}
			s := Unknown
			if len(head)+len(tail) <= limit.Prefix {
				s = head + tail
			}
			if !slices.Contains(joined, s) {
				if joined = append(joined, s); len(joined) == limit.Alternatives {
					return joined
				}
			}
		}
	}
	return joined
}
