package pyast

import (
	"strings"

	"github.com/agentlint/agentlint/internal/cst"
	"github.com/agentlint/agentlint/internal/ir"
)

// cond branches on an expression, turning and, or and not into edges.
func (l *lowerer) cond(n cst.Node, then, otherwise int32) {
	switch l.Kind(n) {
	case "parenthesized_expression":
		l.cond(l.Child(n, 0), then, otherwise)
	case "not_operator":
		l.cond(l.Child(n, 0), otherwise, then)
	case "boolean_operator":
		left, right := l.Field(n, "left"), l.Field(n, "right")
		next := l.b.NewBlock()
		if l.between(left, right) == "and" {
			l.cond(left, next, otherwise)
		} else {
			l.cond(left, then, next)
		}
		l.b.Start(next)
		l.cond(right, then, otherwise)
	case "true":
		l.b.Jump(then)
	default:
		if !l.quantifier(n, then, otherwise) {
			l.b.If(l.expr(n), l.span(n), then, otherwise)
		}
	}
}

func (l *lowerer) ifStmt(n cst.Node) {
	done := l.b.NewBlock()
	arm := func(clause cst.Node) {
		then, otherwise := l.b.NewBlock(), l.b.NewBlock()
		l.cond(l.Field(clause, "condition"), then, otherwise)
		l.b.Start(then)
		l.block(l.Field(clause, "consequence"))
		l.b.Jump(done)
		l.b.Start(otherwise)
	}
	arm(n)
	for clause := range l.Children(n) {
		switch l.Kind(clause) {
		case "elif_clause":
			l.header(clause)
			arm(clause)
		case "else_clause":
			l.block(l.Field(clause, "body"))
		case "ERROR":
			l.block(clause)
		}
	}
	l.b.Jump(done)
	l.b.Start(done)
}

// iterate opens a loop over a collection and assigns each element to the target.
func (l *lowerer) iterate(target cst.Node, collection ir.Value, span ir.Span, head, exhausted int32) {
	l.b.StartLoop(head)
	l.b.Require(l.b.Emit(ir.Compute, ir.More, span, collection), span, exhausted)
	l.assign(target, l.b.Emit(ir.Load, ir.Each, l.span(target), collection))
}

func (l *lowerer) loopStmt(n cst.Node) {
	head, exhausted, done := l.b.NewBlock(), l.b.NewBlock(), l.b.NewBlock()
	if l.Kind(n) == "for_statement" {
		right := l.Field(n, "right")
		l.iterate(l.Field(n, "left"), l.expr(right), l.span(right), head, exhausted)
	} else {
		body := l.b.NewBlock()
		l.b.StartLoop(head)
		l.cond(l.Field(n, "condition"), body, exhausted)
		l.b.Start(body)
	}
	l.loops = append(l.loops, loop{head, done})
	l.block(l.Field(n, "body"))
	l.loops = l.loops[:len(l.loops)-1]
	l.b.Jump(head)
	l.b.Seal(head)
	l.b.Start(exhausted)
	l.block(l.Field(l.Field(n, "alternative"), "body"))
	l.b.Jump(done)
	l.b.Start(done)
}

func (l *lowerer) leaveLoop(breaks bool) {
	if len(l.loops) == 0 {
		return
	}
	if inner := l.loops[len(l.loops)-1]; breaks {
		l.b.Jump(inner.done)
	} else {
		l.b.Jump(inner.next)
	}
}

// tryStmt lowers the finally clause once: after normal completion, or on the
// exceptional path if there is no other. Joining the two would make every
// check in the body look optional to the code that follows.
func (l *lowerer) tryStmt(n cst.Node) {
	span, outer := l.span(n), l.b.Handler
	final := l.Find(l.Find(n, "finally_clause"), "block")
	unwind := outer
	if final != cst.None {
		unwind = l.b.NewBlock()
	}
	handler, done := l.b.NewBlock(), l.b.NewBlock()
	l.b.Handler = handler
	l.b.MayRaise(span)
	l.block(l.Field(n, "body"))
	l.b.Handler = unwind
	l.block(l.Field(l.Find(n, "else_clause"), "body"))
	l.b.Jump(done)

	l.b.Start(handler)
	caught := l.b.Emit(ir.Compute, ir.Exception, span)
	for clause := range l.Children(n) {
		if kind := l.Kind(clause); kind == "except_clause" || kind == "except_group_clause" {
			l.exceptClause(clause, caught, done)
		}
	}
	l.b.Raise(caught, span)
	l.b.Handler = outer
	if final != cst.None {
		l.b.Start(unwind)
		if !l.b.Reachable(done) {
			l.block(final)
			final = cst.None
		}
		l.b.Raise(l.b.Emit(ir.Compute, ir.Exception, span), span)
	}
	l.b.Start(done)
	l.block(final)
}

func (l *lowerer) exceptClause(clause cst.Node, caught ir.Value, done int32) {
	l.header(clause)
	next := l.b.NewBlock()
	if class := l.Child(clause, 0); class != cst.None && l.Kind(class) != "block" {
		l.alias = cst.None
		span := l.span(class)
		l.b.Require(l.b.Emit(ir.Compute, ir.Catches, span, caught, l.expr(class)), span, next)
		l.assign(l.alias, caught)
	}
	l.block(l.Find(clause, "block"))
	l.b.Jump(done)
	l.b.Start(next)
}

// withStmt binds each context manager itself, which is what most __enter__ methods return.
// Under contextlib.suppress, an exception goes on after the block.
func (l *lowerer) withStmt(n cst.Node) {
	suppresses := false
	for item := range l.Children(l.Find(n, "with_clause")) {
		l.alias = cst.None
		v := l.expr(l.Child(item, 0))
		l.assign(l.alias, v)
		suppresses = suppresses || strings.HasPrefix(strings.TrimPrefix(l.text(item), "contextlib."), "suppress(")
	}
	if !suppresses {
		l.block(l.Field(n, "body"))
		return
	}
	outer, handler, done := l.b.Handler, l.b.NewBlock(), l.b.NewBlock()
	l.b.Handler = handler
	l.b.MayRaise(l.span(n))
	l.block(l.Field(n, "body"))
	l.b.Handler = outer
	l.b.Jump(done)
	l.b.Start(handler)
	l.b.Jump(done)
	l.b.Start(done)
}

// clauses opens the loops of a comprehension and calls body in the innermost.
// body ends its block or falls through to the next iteration.
func (l *lowerer) clauses(n cst.Node, exhausted int32, body func(next int32)) {
	l.scope = &scope{kind: comprehensionScope, parent: l.scope, prefix: l.scope.prefix, vars: map[string]*ir.Var{}}
	var heads []int32
	next := exhausted
	for clause := range l.Children(n) {
		switch l.Kind(clause) {
		case "for_in_clause":
			left, right := l.Field(clause, "left"), l.Field(clause, "right")
			collection := l.expr(right)
			l.declare(left)
			head := l.b.NewBlock()
			l.iterate(left, collection, l.span(right), head, next)
			heads, next = append(heads, head), head
		case "if_clause":
			passed := l.b.NewBlock()
			l.cond(l.Child(clause, 0), passed, next)
			l.b.Start(passed)
		}
	}
	body(next)
	l.b.Jump(next)
	for _, head := range heads {
		l.b.Seal(head)
	}
	l.scope = l.scope.parent
}

func (l *lowerer) comprehension(n cst.Node, kind string) ir.Value {
	stars := l.unpacks[l.span(n).Start]
	if stars == 2 {
		kind = ir.Dict
	}
	result, done := l.b.Emit(ir.Make, kind, l.span(n)), l.b.NewBlock()
	l.clauses(n, done, func(int32) {
		element := l.Field(n, "body")
		switch span := l.span(element); {
		case l.Kind(element) == "pair":
			key := l.expr(l.Field(element, "key"))
			l.b.Flag(l.b.Emit(ir.Store, ir.Any, span, result, l.expr(l.Field(element, "value")), key), ir.Subscript)
		case stars == 2:
			merged := l.expr(element)
			key := l.b.Emit(ir.Load, ir.Each, span, merged)
			value := l.b.Flag(l.b.Emit(ir.Load, ir.Any, span, merged, key), ir.Subscript)
			l.b.Flag(l.b.Emit(ir.Store, ir.Any, span, result, value, key), ir.Subscript)
		case stars == 1:
			l.b.Emit(ir.Store, ir.Each, span, result, l.b.Emit(ir.Load, ir.Each, span, l.expr(element)))
		default:
			l.b.Emit(ir.Store, ir.Each, span, result, l.expr(element))
		}
	})
	l.b.Start(done)
	return result
}

// quantified returns the comprehension in any(...) or all(...).
func (l *lowerer) quantified(n cst.Node) (comprehension cst.Node, all bool) {
	if l.Kind(n) != "call" {
		return cst.None, false
	}
	name, arg := l.text(l.Field(n, "function")), l.Field(n, "arguments")
	if name != "any" && name != "all" || l.resolve(name) != nil {
		return cst.None, false
	}
	if l.Kind(arg) == "argument_list" {
		arg = l.Child(arg, 0)
	}
	if kind := l.Kind(arg); kind != "generator_expression" && kind != "list_comprehension" || l.unpacks[l.span(arg).Start] > 0 {
		return cst.None, false
	}
	return arg, name == "all"
}

// quantifier lowers any(...) and all(...) as the loops with an early exit that they are.
func (l *lowerer) quantifier(n cst.Node, then, otherwise int32) bool {
	generator, all := l.quantified(n)
	switch {
	case generator == cst.None:
		return false
	case all:
		l.clauses(generator, then, func(next int32) { l.cond(l.Field(generator, "body"), next, otherwise) })
	default:
		l.clauses(generator, otherwise, func(next int32) { l.cond(l.Field(generator, "body"), then, next) })
	}
	return true
}
