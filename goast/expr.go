package goast

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"strconv"

	"github.com/agentlint/agentlint/internal/ir"
)

func (l *lowerer) expr(e ast.Expr) ir.Value {
	switch e := e.(type) {
	case nil:
		return l.b.Const(ir.Nil, "", ir.Span{})
	case *ast.BasicLit:
		kind, text := basic(e)
		return l.b.Const(kind, text, l.span(e))
	case *ast.CompositeLit:
		return l.literal(e, e.Type, l.span(e))
	case *ast.FuncLit:
		return l.lowerFunc(l.b.Func.Name+".func", l.between(e.Pos(), e.Pos()+4), e, nil, e.Type, e.Body)
	case *ast.CallExpr:
		return l.call(e) // never folded: string('/') and the like are clearer from their operand
	case *ast.ParenExpr:
		return l.expr(e.X)
	case *ast.StarExpr:
		return l.expr(e.X)
	case *ast.IndexListExpr:
		return l.expr(e.X)
	}
	return l.operation(e, l.Info.Types[e])
}

// operation lowers the expressions that may be constants, or whose type matters.
func (l *lowerer) operation(e ast.Expr, checked types.TypeAndValue) ir.Value {
	span := l.span(e)
	if kind, text, ok := l.folded(e, checked); ok {
		return l.b.Const(kind, text, span)
	}
	switch e := e.(type) {
	case *ast.Ident:
		if x, _ := l.resolve(e.Name); x != nil {
			return l.b.Read(x, span)
		}
		if e.Name == "nil" {
			return l.b.Const(ir.Nil, "", span)
		}
		return l.typed(l.b.Emit(ir.Global, e.Name, span), plain(checked.Type))
	case *ast.SelectorExpr:
		return l.typed(l.b.Emit(ir.Load, e.Sel.Name, span, l.receiver(e.X)), plain(checked.Type))
	case *ast.IndexExpr:
		if _, generic := l.checked(e.X).(*types.Signature); generic || l.isType(e.Index) {
			return l.expr(e.X)
		}
		return l.typed(l.element(ir.Load, e, ir.NoValue), plain(checked.Type))
	case *ast.SliceExpr:
		return l.b.Emit(ir.Compute, ir.Slice, span, l.expr(e.X), l.expr(e.Low), l.expr(e.High))
	case *ast.TypeAssertExpr:
		return l.convert(l.expr(e.X), e.Type, span)
	case *ast.UnaryExpr:
		return l.unary(e)
	case *ast.BinaryExpr:
		switch e.Op {
		case token.LAND, token.LOR:
			return l.b.Truth(span, func(then, otherwise int32) { l.cond(e, then, otherwise) })
		case token.ADD:
			return l.typed(l.b.Emit(ir.Concat, "", span, l.terms(e)...), plain(checked.Type))
		}
		return l.typed(l.binary(e.Op, span, l.expr(e.X), l.expr(e.Y)), plain(checked.Type))
	}
	return l.b.Emit(ir.Compute, ir.Opaque, span)
}

// terms flattens a + b + c, so that a template is read at once.
func (l *lowerer) terms(e ast.Expr) []ir.Value {
	if sum, ok := e.(*ast.BinaryExpr); ok && sum.Op == token.ADD {
		return append(l.terms(sum.X), l.expr(sum.Y))
	}
	return []ir.Value{l.expr(e)}
}

func basic(e *ast.BasicLit) (kind ir.ConstKind, text string) {
	if e.Kind == token.CHAR || e.Kind == token.STRING {
		text, _ = strconv.Unquote(e.Value)
		return ir.String, text
	}
	return ir.Number, e.Value
}

// folded returns the value of a constant expression.
func (l *lowerer) folded(e ast.Expr, checked types.TypeAndValue) (kind ir.ConstKind, text string, ok bool) {
	switch e := e.(type) {
	case *ast.BasicLit:
		kind, text = basic(e)
		return kind, text, true
	case *ast.Ident:
		if (e.Name == "true" || e.Name == "false") && !l.isLocal(e) {
			return ir.Bool, e.Name, true
		}
	}
	value := checked.Value
	switch {
	case value == nil || value.Kind() == constant.Unknown:
		return 0, "", false
	case value.Kind() == constant.String:
		if _, sum := ast.Unparen(e).(*ast.BinaryExpr); sum {
			return 0, "", false // joining would copy a long constant at each use
		}
		return ir.String, constant.StringVal(value), true
	case value.Kind() == constant.Bool:
		return ir.Bool, value.String(), true
	case value.Kind() == constant.Int && isCharacter(checked.Type):
		code, _ := constant.Int64Val(value)
		return ir.String, string(rune(code)), true
	}
	return ir.Number, value.String(), true
}

// receiver lowers what stands before a dot: a package, or a value whose type the linker is told.
func (l *lowerer) receiver(e ast.Expr) ir.Value {
	if path := l.imported(e); path != "" {
		return l.b.Emit(ir.Import, path, l.span(e))
	}
	v := l.expr(e)
	if l.b.At(v).Op != ir.Param {
		l.b.Declare(v, l.namedType(l.checked(e)))
	}
	return v
}

// imported returns the path of the package that an expression names, or "".
func (l *lowerer) imported(e ast.Expr) string {
	if id, ok := e.(*ast.Ident); ok && l.imports[id.Name] != "" && !l.isLocal(id) {
		return l.imports[id.Name]
	}
	return ""
}

func (l *lowerer) selector(key ast.Expr) (string, ir.Value) {
	if kind, text, ok := l.folded(key, l.Info.Types[key]); ok && (kind == ir.String && text != "" || kind == ir.Number && ir.Position(text) >= 0) {
		return text, ir.NoValue
	}
	return ir.Any, l.expr(key)
}

// element emits a Load of x[key], or a Store of v to it.
func (l *lowerer) element(op ir.Op, e *ast.IndexExpr, v ir.Value) ir.Value {
	args := []ir.Value{l.expr(e.X)}
	if op == ir.Store {
		args = append(args, v)
	}
	selector, key := l.selector(e.Index)
	if key >= 0 {
		args = append(args, key)
	}
	return l.b.Flag(l.b.Emit(op, selector, l.span(e), args...), ir.Subscript)
}

func (l *lowerer) convert(v ir.Value, to ast.Expr, span ir.Span) ir.Value {
	if to == nil {
		return v
	}
	t := l.typeOf(to)
	if t == closed {
		return l.b.Emit(ir.Compute, ir.Convert, span, v)
	}
	if t.Package != "" {
		l.b.Declare(v, t)
	}
	return v
}

func (l *lowerer) unary(e *ast.UnaryExpr) ir.Value {
	span, v := l.span(e), l.expr(e.X)
	switch e.Op {
	case token.AND:
		// After var s string; decode(&s), s is no longer the constant "".
		if id, ok := e.X.(*ast.Ident); ok && l.isLocal(id) && l.b.At(v).Op == ir.Const {
			v = l.b.Emit(ir.Compute, "&", span, v)
			l.assign(id, v, token.ASSIGN)
		}
		return v
	case token.ARROW:
		return l.b.Emit(ir.Load, ir.Each, span, v)
	case token.NOT:
		return l.b.Emit(ir.Compute, ir.Not, span, v)
	}
	return l.b.Emit(ir.Compute, ir.Convert, span, v)
}

func (l *lowerer) binary(op token.Token, span ir.Span, x, y ir.Value) ir.Value {
	switch op {
	case token.ADD_ASSIGN:
		return l.b.Emit(ir.Concat, "", span, x, y)
	case token.EQL:
		return l.b.Emit(ir.Compute, ir.Eq, span, x, y)
	case token.NEQ:
		return l.b.Emit(ir.Compute, ir.Not, span, l.b.Emit(ir.Compute, ir.Eq, span, x, y))
	case token.LSS, token.GTR, token.LEQ, token.GEQ:
		return l.b.Emit(ir.Compute, op.String(), span, x, y)
	}
	return l.b.Emit(ir.Compute, ir.Convert, span, x, y)
}
