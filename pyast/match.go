package pyast

import (
	"slices"
	"strconv"
	"strings"

	"github.com/agentlint/agentlint/internal/cst"
	"github.com/agentlint/agentlint/internal/ir"
)

func (l *lowerer) matchStmt(n cst.Node) {
	var subjects []ir.Value
	for child := range l.Children(n) {
		if l.Role(child) == "subject" {
			subjects = append(subjects, l.expr(child))
		}
	}
	subject := l.b.Emit(ir.Make, ir.Tuple, l.span(n), subjects...)
	if len(subjects) == 1 {
		subject = subjects[0]
	}
	done := l.b.NewBlock()
	for clause := range l.Children(l.Field(n, "body")) {
		l.header(clause)
		next := l.b.NewBlock()
		if first := l.Child(clause, 0); l.Kind(l.After(first)) != "case_pattern" {
			l.pattern(first, subject, next)
		} else {
			l.sequence(clause, subject, next)
		}
		if guard := l.Field(clause, "guard"); guard != cst.None {
			passed := l.b.NewBlock()
			l.cond(l.Child(guard, 0), passed, next)
			l.b.Start(passed)
		}
		l.block(l.Field(clause, "consequence"))
		l.b.Jump(done)
		l.b.Start(next)
	}
	l.b.Jump(done)
	l.b.Start(done)
}

// pattern tests v and binds the captures, going to fail if it does not match.
func (l *lowerer) pattern(n cst.Node, v ir.Value, fail int32) {
	span := l.span(n)
	switch l.Kind(n) {
	case "":
	case "case_pattern":
		l.pattern(l.Child(n, 0), v, fail) // a wildcard has no child
	case "as_pattern":
		l.pattern(l.Child(n, 0), v, fail)
		l.capture(l.Child(n, 1), v)
	case "splat_pattern":
		l.capture(l.Child(n, 0), v)
	case "union_pattern":
		matched := l.b.NewBlock()
		for choice := range l.Children(n) {
			next := l.b.NewBlock()
			l.pattern(choice, v, next)
			l.b.Jump(matched)
			l.b.Start(next)
		}
		l.b.Jump(fail)
		l.b.Start(matched)
	case "list_pattern", "tuple_pattern":
		if l.Kind(n) == "tuple_pattern" && l.Child(n, 1) == cst.None && !strings.HasSuffix(l.text(n), ",)") {
			l.pattern(l.Child(n, 0), v, fail)
			return
		}
		l.sequence(n, v, fail)
	case "dict_pattern":
		l.b.Require(l.b.Emit(ir.Compute, ir.Opaque, span, v), span, fail)
		selector := ir.Any
		for child := range l.Children(n) {
			switch l.Role(child) {
			case "key":
				selector, _ = l.selector(child)
			case "value":
				l.pattern(child, l.b.Flag(l.b.Emit(ir.Load, selector, l.span(child), v), ir.Subscript), fail)
			default:
				l.pattern(child, v, fail)
			}
		}
	case "class_pattern":
		l.classPattern(n, v, fail)
	default:
		if l.Kind(n) == "dotted_name" && l.Child(n, 1) == cst.None {
			l.capture(l.Child(n, 0), v)
			return
		}
		l.b.Require(l.b.Emit(ir.Compute, ir.Eq, span, v, l.expr(n)), span, fail)
	}
}

func (l *lowerer) capture(name cst.Node, v ir.Value) {
	if l.scope.kind == functionScope && l.resolve(l.name(name)) == nil {
		l.declare(name)
	}
	l.assign(name, v)
}

func (l *lowerer) sequence(n cst.Node, v ir.Value, fail int32) {
	l.b.Require(l.b.Emit(ir.Compute, ir.Opaque, l.span(n), v), l.span(n), fail)
	l.unpack(n, v, func(child cst.Node, part ir.Value) {
		if l.Kind(child) == "case_pattern" {
			l.pattern(child, part, fail)
		}
	})
}

// selfMatching classes give a positional pattern the whole subject.
var selfMatching = strings.Fields("str bytes int float bool list tuple dict set")

func (l *lowerer) classPattern(n cst.Node, v ir.Value, fail int32) {
	class, span := l.Child(n, 0), l.span(n)
	l.b.Require(l.b.Emit(ir.Compute, ir.Instance, span, v, l.expr(class)), span, fail)
	position := 0
	for child := range l.Children(n) {
		inner := l.Child(child, 0)
		switch {
		case child == class:
		case l.Kind(inner) == "keyword_pattern":
			l.keywordPattern(inner, cst.None, v, fail)
		case l.Kind(inner) == "as_pattern" && l.Kind(l.Child(l.Child(inner, 0), 0)) == "keyword_pattern":
			// The grammar binds "as" outside the keyword: value=int() as n.
			l.keywordPattern(l.Child(l.Child(inner, 0), 0), l.Child(inner, 1), v, fail)
		case slices.Contains(selfMatching, l.text(class)):
			l.pattern(child, v, fail)
		default:
			l.pattern(child, l.b.Emit(ir.Load, strconv.Itoa(position), l.span(child), v), fail)
			position++
		}
	}
}

func (l *lowerer) keywordPattern(n, alias cst.Node, v ir.Value, fail int32) {
	field := l.b.Emit(ir.Load, l.name(l.Child(n, 0)), l.span(n), v)
	l.pattern(l.Child(n, 1), field, fail)
	l.capture(alias, field)
}
