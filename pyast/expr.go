package pyast

import (
	"strings"

	"github.com/agentlint/agentlint/internal/cst"
	"github.com/agentlint/agentlint/internal/ir"
)

func (l *lowerer) expr(n cst.Node) ir.Value {
	span := l.span(n)
	switch kind := l.Kind(n); kind {
	case "identifier":
		return l.read(l.name(n), span)
	case "attribute":
		return l.b.Emit(ir.Load, l.name(l.Field(n, "attribute")), span, l.expr(l.Field(n, "object")))
	case "dotted_name":
		v := l.expr(l.Child(n, 0))
		for part := range l.Children(n) {
			if part != l.Child(n, 0) {
				v = l.b.Emit(ir.Load, l.name(part), span, v)
			}
		}
		return v
	case "call":
		return l.call(n)
	case "subscript":
		return l.subscript(n)
	case "string", "concatenated_string":
		return l.literal(n)
	case "integer", "float":
		return l.b.Const(ir.Number, l.text(n), span)
	case "true", "false":
		return l.b.Const(ir.Bool, kind, span)
	case "", "none", "ellipsis":
		return l.b.Const(ir.Nil, "", span)
	case "assignment":
		return l.assignment(n)
	case "augmented_assignment":
		return l.augmented(n)
	case "parenthesized_expression", "await", "list_splat", "dictionary_splat", "parenthesized_list_splat":
		return l.expr(l.Child(n, 0))
	case "as_pattern":
		v := l.expr(l.Child(n, 0))
		l.alias = l.Field(n, "alias")
		return v
	case "named_expression":
		v := l.expr(l.Field(n, "value"))
		l.assign(l.Field(n, "name"), v)
		return v
	case "lambda":
		return l.function(n, "<lambda>", ir.Span{Start: span.Start, End: min(span.Start+6, span.End)}, false)
	case "yield":
		return l.yield(n)
	}
	return l.compound(n)
}

// compound lowers operators and displays.
func (l *lowerer) compound(n cst.Node) ir.Value {
	span := l.span(n)
	switch l.Kind(n) {
	case "binary_operator":
		return l.operators(n)
	case "comparison_operator":
		return l.comparison(n)
	case "not_operator":
		return l.b.Emit(ir.Compute, ir.Not, span, l.expr(l.Child(n, 0)))
	case "unary_operator":
		if l.Kind(l.Child(n, 0)) == "integer" {
			return l.b.Const(ir.Number, l.text(n), span)
		}
		return l.b.Emit(ir.Compute, ir.Convert, span, l.expr(l.Child(n, 0)))
	case "boolean_operator":
		return l.shortCircuit(n)
	case "conditional_expression":
		return l.conditional(n)
	case "list":
		return l.display(n, ir.List)
	case "tuple", "expression_list", "pattern_list":
		return l.display(n, ir.Tuple)
	case "set":
		return l.display(n, ir.Set)
	case "dictionary":
		return l.dictionary(n)
	case "list_comprehension", "generator_expression":
		return l.comprehension(n, ir.List)
	case "set_comprehension":
		return l.comprehension(n, ir.Set)
	case "dictionary_comprehension":
		return l.comprehension(n, ir.Dict)
	}
	var children []ir.Value
	for child := range l.Children(n) {
		children = append(children, l.expr(child))
	}
	return l.b.Emit(ir.Compute, ir.Opaque, span, children...)
}

// operators flattens a + b + c into one Concat, so that a template is read at once.
func (l *lowerer) operators(n cst.Node) ir.Value {
	var rights []cst.Node
	left := n
	for l.Kind(left) == "binary_operator" && l.between(l.Field(left, "left"), l.Field(left, "right")) == "+" {
		rights, left = append(rights, l.Field(left, "right")), l.Field(left, "left")
	}
	if left == n {
		left, right := l.Field(n, "left"), l.Field(n, "right")
		return l.binary(l.between(left, right), l.span(n), l.expr(left), l.expr(right))
	}
	parts := []ir.Value{l.expr(left)}
	for i := range rights {
		parts = append(parts, l.expr(rights[len(rights)-1-i]))
	}
	return l.b.Emit(ir.Concat, "", l.span(n), parts...)
}

func (l *lowerer) binary(operator string, span ir.Span, left, right ir.Value) ir.Value {
	switch operator {
	case "+":
		return l.b.Emit(ir.Concat, "", span, left, right)
	case ",": // except A, B: was masked as A | B
		if in := l.b.At(left); in.Op == ir.Make && in.Aux == 0 {
			return l.b.Emit(ir.Make, ir.Tuple, span, append(in.Args, right)...)
		}
		return l.b.Emit(ir.Make, ir.Tuple, span, left, right)
	}
	return l.b.Emit(ir.Compute, operator, span, left, right)
}

// comparison spells every test as == or in, negated if need be.
func (l *lowerer) comparison(n cst.Node) ir.Value {
	span, previous := l.span(n), l.Child(n, 0)
	left := l.expr(previous)
	var tests []ir.Value
	for child := range l.Children(n) {
		if child == l.Child(n, 0) {
			continue
		}
		right, operator, negated := l.expr(child), l.between(previous, child), false
		switch operator {
		case "is":
			operator = ir.Eq
		case "!=", "is not":
			operator, negated = ir.Eq, true
		case "not in":
			operator, negated = ir.In, true
		}
		test := l.b.Emit(ir.Compute, operator, span, left, right)
		if negated {
			test = l.b.Emit(ir.Compute, ir.Not, span, test)
		}
		tests, left, previous = append(tests, test), right, child
	}
	if len(tests) == 1 {
		return tests[0]
	}
	return l.b.Emit(ir.Compute, ir.Convert, span, tests...)
}

func (l *lowerer) shortCircuit(n cst.Node) ir.Value {
	left, right := l.Field(n, "left"), l.Field(n, "right")
	first := l.expr(left)
	return l.b.Choose(l.span(n), func(settled, open int32) {
		if l.between(left, right) == "and" {
			settled, open = open, settled
		}
		l.b.If(first, l.span(left), settled, open)
	}, func() ir.Value { return first }, func() ir.Value { return l.expr(right) })
}

func (l *lowerer) conditional(n cst.Node) ir.Value {
	first, target := l.Child(n, 0), cst.None
	if l.Kind(first) == "named_expression" { // the grammar binds := too tightly
		first, target = l.Field(first, "value"), l.Field(first, "name")
	}
	v := l.b.Choose(l.span(n), func(then, otherwise int32) { l.cond(l.Child(n, 1), then, otherwise) },
		func() ir.Value { return l.expr(first) }, func() ir.Value { return l.expr(l.Child(n, 2)) })
	l.assign(target, v)
	return v
}

// star returns the key of a starred operand. It reads the text because the
// grammar binds the star in *a.b(c) to a.
func (l *lowerer) star(n cst.Node) string {
	switch text := l.text(n); {
	case strings.HasPrefix(text, "**"):
		return ir.Merge
	case strings.HasPrefix(text, "*"):
		return ir.Spread
	}
	return ""
}

func (l *lowerer) display(n cst.Node, kind string) ir.Value {
	var elements []ir.Value
	var keys []string
	for child := range l.Children(n) {
		elements, keys = append(elements, l.expr(child)), append(keys, l.star(child))
	}
	return l.b.Keyed(ir.Make, kind, l.span(n), elements, keys)
}

func (l *lowerer) dictionary(n cst.Node) ir.Value {
	var elements []ir.Value
	var keys []string
	for child := range l.Children(n) {
		if l.Kind(child) != "pair" {
			elements, keys = append(elements, l.expr(child)), append(keys, ir.Merge)
			continue
		}
		selector, key := l.selector(l.Field(child, "key"))
		if key >= 0 {
			elements, keys = append(elements, key), append(keys, ir.Key)
		}
		elements, keys = append(elements, l.expr(l.Field(child, "value"))), append(keys, selector)
	}
	return l.b.Keyed(ir.Make, ir.Dict, l.span(n), elements, keys)
}

// selector returns a constant key's selector, or Any and the key's value.
func (l *lowerer) selector(key cst.Node) (string, ir.Value) {
	if text, ok := l.constantText(key); ok && text != "" {
		return text, ir.NoValue
	}
	if l.Kind(key) == "integer" && ir.Position(l.text(key)) >= 0 {
		return l.text(key), ir.NoValue
	}
	return ir.Any, l.expr(key)
}

// firstIndex returns the index that selects in a subscript. It lowers the others, which may hold calls.
func (l *lowerer) firstIndex(n cst.Node) cst.Node {
	key := l.Field(n, "subscript")
	for extra := l.After(key); key != cst.None && extra < l.After(n); extra = l.After(extra) {
		l.expr(extra)
	}
	return key
}

func (l *lowerer) subscript(n cst.Node) ir.Value {
	span, base, key := l.span(n), l.expr(l.Field(n, "value")), l.firstIndex(n)
	if l.Kind(key) == "slice" {
		bounds := [3]cst.Node{cst.None, cst.None, cst.None}
		at, slot := l.span(key).Start, 0
		for child := range l.Children(key) {
			slot += strings.Count(l.src[at:l.span(child).Start], ":")
			bounds[min(slot, 2)], at = child, l.span(child).End
		}
		low, high := l.expr(bounds[0]), l.expr(bounds[1])
		if bounds[2] != cst.None {
			l.expr(bounds[2])
		}
		return l.b.Emit(ir.Compute, ir.Slice, span, base, low, high)
	}
	selector, computed := l.selector(key)
	if computed < 0 {
		return l.b.Flag(l.b.Emit(ir.Load, selector, span, base), ir.Subscript)
	}
	return l.b.Flag(l.b.Emit(ir.Load, selector, span, base, computed), ir.Subscript)
}

func (l *lowerer) call(n cst.Node) ir.Value {
	span := l.span(n)
	if generator, _ := l.quantified(n); generator != cst.None {
		return l.b.Truth(span, func(then, otherwise int32) { l.quantifier(n, then, otherwise) })
	}
	args := append(make([]ir.Value, 0, 8), l.expr(l.Field(n, "function")))
	list := l.Field(n, "arguments")
	if l.Kind(list) == "generator_expression" {
		return l.b.Keyed(ir.Call, "", span, append(args, l.expr(list)), nil)
	}
	var keys []string
	for child := range l.Children(list) {
		key := l.star(child)
		if l.Kind(child) == "keyword_argument" {
			key, child = l.name(l.Field(child, "name")), l.Field(child, "value")
		}
		if key != "" && keys == nil {
			keys = make([]string, len(args)-1, len(args)+3)
		}
		if args = append(args, l.expr(child)); keys != nil {
			keys = append(keys, key)
		}
	}
	return l.b.Keyed(ir.Call, "", span, args, keys)
}

func (l *lowerer) yield(n cst.Node) ir.Value {
	span, child := l.span(n), l.Child(n, 0)
	v := l.expr(child)
	if child != cst.None && strings.Contains(l.src[span.Start:l.span(child).Start], "from") {
		v = l.b.Emit(ir.Load, ir.Each, span, v)
	}
	if l.yields >= 0 {
		l.b.Emit(ir.Store, ir.Each, span, l.yields, v)
	}
	return l.b.Const(ir.Nil, "", span)
}
