package constant

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/agentlint/agentlint/internal/ir"
	"github.com/agentlint/agentlint/internal/link"
	"github.com/agentlint/agentlint/internal/model"
)

// A Piece is constant text, or a hole that a value fills.
type Piece struct {
	Text     string
	Hole     ir.Value // NoValue for text
	Selector string   // the part of the value that fills it, if not the whole
	Form     Form
}

// Form is how a value is written into a hole.
type Form uint8

// The forms.
const (
	Plain   Form = iota
	Numeric      // %d and its kin: no text gets through
	Quoted       // %r, %q and {!r}: a string literal
)

// Template returns the pieces of a concatenation or of a constant format, or nil if the value is neither.
func (e *Evaluator) Template(v Value) []Piece {
	in, c := v.Instr(), v.Call()
	switch op := v.Op(); {
	case in.Op == ir.Concat, op == model.Concat, op == model.WriteAll:
		parts := in.Args
		if in.Op == ir.Call {
			parts = parts[min(len(c.Row.Args), len(parts)):]
		}
		pieces := make([]Piece, len(parts))
		for i, arg := range parts {
			pieces[i].Hole = arg
		}
		return pieces
	case in.Op == ir.Compute && in.Name == ir.Percent:
		args := in.Args[1:]
		if right := v.Arg(1).Instr(); right.Op == ir.Make && right.Name == ir.Tuple {
			args = right.Args
		}
		return e.formatted(v, percentField, args, nil)
	case op == model.Printf, op == model.WritePrint:
		if at := slices.Index(in.Args, FormatOf(v.Ref).V); at >= 0 && v.Fn.Keys(v.V) == nil {
			return e.formatted(v, percentField, in.Args[at+1:], nil)
		}
	case op == model.Format:
		return e.formatted(v, braceField, in.Args[1:], v.Fn.Keys(v.V))
	}
	return nil
}

// FormatOf returns the format that a value fills in, if it does.
func FormatOf(r link.Ref) link.Ref {
	switch in, op := r.Instr(), r.Op(); {
	case in.Op == ir.Compute && in.Name == ir.Percent:
		return r.Arg(0)
	case op == model.Printf, op == model.WritePrint:
		return r.Call().Operand(len(r.Call().Row.Args) - 1)
	case op == model.Format:
		return r.Call().Operand(0)
	}
	return link.Ref{}
}

// Both patterns capture a field's name or number, then its conversion.
var (
	percentField = regexp.MustCompile(`%%|%[-+# 0]*(?:[(\[](\w+)[)\]])?[-+# 0-9.]*([a-zA-Z])`)
	braceField   = regexp.MustCompile(`\{\{|\}\}|\{(\w*)[^{}!:]*(?:!([rsa]))?(?::[^{}]*)?\}`)
)

func (e *Evaluator) formatted(v Value, field *regexp.Regexp, args []ir.Value, keys []string) []Piece {
	texts := e.Strings(v.With(FormatOf(v.Ref)))
	if len(args) == 0 || slices.ContainsFunc(texts, func(t Text) bool { return !t.Known() }) {
		return nil
	}
	var pieces []Piece
	text, rest, next := texts[0].Value, 0, 0
	for _, m := range field.FindAllStringSubmatchIndex(text, -1) {
		pieces = append(pieces, Piece{Text: text[rest:m[0]], Hole: ir.NoValue})
		rest = m[1]
		if m[1]-m[0] == 2 && text[m[0]] == text[m[0]+1] {
			pieces[len(pieces)-1].Text += text[m[0] : m[0]+1]
			continue
		}
		name, verb := text[max(m[2], 0):max(m[3], 0)], text[max(m[4], 0):max(m[5], 0)]
		hole := Piece{Hole: ir.NoValue, Text: Unknown}
		if n, err := strconv.Atoi(name); err == nil && field == percentField {
			next, name = max(n-1, 0), ""
		} else if err == nil {
			next, name = n, ""
		}
		switch {
		case name == "" && keys != nil && keys[min(next, len(keys)-1)] == ir.Spread:
			hole = Piece{Hole: args[min(next, len(args)-1)], Selector: ir.Each}
		case name == "":
			hole = Piece{Hole: args[min(next, len(args)-1)]}
			next++
		case slices.Contains(keys, name):
			hole = Piece{Hole: args[slices.Index(keys, name)]}
		case keys == nil || keys[len(keys)-1] == ir.Merge:
			hole = Piece{Hole: args[len(args)-1], Selector: name}
		}
		if strings.ContainsAny(verb, "rqa") {
			hole.Form = Quoted
		} else if verb != "" && !strings.ContainsAny(verb, "svwc") {
			hole.Form = Numeric
		}
		pieces = append(pieces, hole)
	}
	return append(pieces, Piece{Text: text[rest:], Hole: ir.NoValue})
}

// Spell returns the texts that some pieces can make. With slots, a parameter is left for Fill.
func (e *Evaluator) Spell(v Value, pieces []Piece, slots bool) []string {
	texts := []string{""}
	for _, p := range pieces {
		choices := []string{p.Text}
		if p.Selector != "" || p.Form != Plain {
			choices[0] = Unknown
		} else if p.Hole >= 0 {
			choices = Values(e.strings(v.With(v.At(p.Hole)), slots))
		}
		texts = Cross(texts, choices)
	}
	return texts
}
