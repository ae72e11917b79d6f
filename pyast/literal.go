package pyast

import (
	"strconv"
	"strings"

	"github.com/agentlint/agentlint/internal/cst"
	"github.com/agentlint/agentlint/internal/ir"
)

// pieces calls text for each run of constant text in a string, and field for each replacement field.
func (l *lowerer) pieces(n cst.Node, text func(string), field func(cst.Node)) {
	if l.Kind(n) == "concatenated_string" {
		for child := range l.Children(n) {
			l.pieces(child, text, field)
		}
		return
	}
	opening := l.Find(n, "string_start")
	prefix := strings.ToLower(l.text(opening))
	raw, formatted := strings.Contains(prefix, "r"), strings.ContainsAny(prefix, "ft")
	at := max(l.span(opening).End, l.span(n).Start)
	upTo := func(end int32) {
		if end > at {
			text(unescape(l.src[at:end], raw, formatted))
		}
	}
	for child := range l.Children(n) {
		if l.Kind(child) == "interpolation" {
			upTo(l.span(child).Start)
			field(child)
			at = l.span(child).End
		}
	}
	upTo(l.span(n).End - int32(len(strings.TrimLeft(prefix, "rbfut"))))
}

// constantText returns the value of a string that has no replacement field.
func (l *lowerer) constantText(n cst.Node) (text string, ok bool) {
	if kind := l.Kind(n); kind != "string" && kind != "concatenated_string" {
		return "", false
	}
	ok = true
	runs := make([]string, 0, 4)
	l.pieces(n, func(s string) { runs = append(runs, s) }, func(cst.Node) { ok = false })
	return strings.Join(runs, ""), ok
}

func (l *lowerer) literal(n cst.Node) ir.Value {
	span := l.span(n)
	var parts []ir.Value
	pending := make([]string, 0, 4)
	flush := func() {
		if text := strings.Join(pending, ""); text != "" {
			parts = append(parts, l.b.Const(ir.String, text, span))
		}
		pending = pending[:0]
	}
	l.pieces(n, func(s string) { pending = append(pending, s) }, func(field cst.Node) {
		flush()
		parts = append(parts, l.replacement(field))
	})
	if len(parts) == 0 {
		return l.b.Const(ir.String, strings.Join(pending, ""), span)
	}
	flush()
	return l.b.Emit(ir.Concat, "", span, parts...)
}

func (l *lowerer) replacement(field cst.Node) ir.Value {
	v, spec := l.expr(l.Field(field, "expression")), l.Field(field, "format_specifier")
	for nested := range l.Children(spec) {
		l.replacement(nested)
	}
	switch conversion, format := l.text(l.Field(field, "type_conversion")), l.text(spec); {
	case conversion == "!r" || conversion == "!a":
		return l.b.Emit(ir.Compute, ir.Repr, l.span(field), v)
	case conversion == "" && len(format) > 1 && strings.ContainsAny(format[len(format)-1:], "bdoxXeEfFgGn%"):
		return l.b.Emit(ir.Compute, ir.Convert, l.span(field), v)
	}
	return v
}

var (
	braces  = strings.NewReplacer("{{", "{", "}}", "}")
	escapes = map[byte]string{'\n': "", '\\': `\`, '\'': "'", '"': `"`, 'a': "\a", 'b': "\b", 'f': "\f", 'n': "\n", 'r': "\r", 't': "\t", 'v': "\v"}
	widths  = map[byte]int{'x': 2, 'u': 4, 'U': 8}
)

func unescape(s string, raw, formatted bool) string {
	s = strings.ReplaceAll(s, "\r\n", "\n")
	if formatted && strings.ContainsAny(s, "{}") {
		s = braces.Replace(s)
	}
	if raw || !strings.Contains(s, `\`) {
		return s
	}
	var out strings.Builder
	for {
		before, after, found := strings.Cut(s, `\`)
		out.WriteString(before)
		if !found || after == "" {
			return out.String()
		}
		var text string
		text, s = escape(after)
		out.WriteString(text)
	}
}

// escape decodes what follows a backslash. Python keeps the backslash of an unknown escape.
func escape(s string) (text, rest string) {
	if text, known := escapes[s[0]]; known {
		return text, s[1:]
	}
	if width := widths[s[0]]; width > 0 && len(s) > width {
		if code, err := strconv.ParseUint(s[1:1+width], 16, 31); err == nil {
			return string(rune(code)), s[1+width:]
		}
	}
	if digits := min(3, len(s)-len(strings.TrimLeft(s, "01234567"))); digits > 0 {
		code, _ := strconv.ParseUint(s[:digits], 8, 31)
		return string(rune(code)), s[digits:]
	}
	return `\`, s
}
