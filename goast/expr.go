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
	if e == nil {
		return l.b.Const(ir.Nil, "", ir.Span{})
	}
	span := l.span(e)
	if kind, text, ok := l.constant(e); ok {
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
		return l.typed(l.b.Emit(ir.Global, e.Name, span), l.checked(e))
	case *ast.SelectorExpr:
		return l.typed(l.b.Emit(ir.Load, e.Sel.Name, span, l.receiver(e.X)), l.checked(e))
	case *ast.CallExpr:
		return l.call(e)
	case *ast.ParenExpr:
		return l.expr(e.X)
	case *ast.StarExpr:
		return l.expr(e.X)
	case *ast.IndexListExpr:
		return l.expr(e.X)
	case *ast.IndexExpr:
		if _, generic := l.checked(e.X).(*types.Signature); generic || l.isType(e.Index) {
			return l.expr(e.X)
		}
		return l.typed(l.element(ir.Load, e, ir.NoValue), l.checked(e))
	case *ast.SliceExpr:
		return l.b.Emit(ir.Compute, ir.Slice, span, l.expr(e.X), l.expr(e.Low), l.expr(e.High))
	case *ast.TypeAssertExpr:
		return l.convert(l.expr(e.X), e.Type, span)
	case *ast.CompositeLit:
		return l.literal(e, e.Type, span)
	case *ast.FuncLit:
		return l.lowerFunc(l.b.Func.Name+".func", l.between(e.Pos(), e.Pos()+4), e, nil, e.Type, e.Body)
	case *ast.UnaryExpr:
		return l.unary(e)
	case *ast.BinaryExpr:
		if e.Op == token.LAND || e.Op == token.LOR {
			return l.b.Truth(span, func(then, otherwise int32) { l.cond(e, then, otherwise) })
		}
		return l.typed(l.binary(e.Op, span, l.expr(e.X), l.expr(e.Y)), l.checked(e))
	}
	return l.b.Emit(ir.Compute, ir.Opaque, span)
}

func (l *lowerer) constant(e ast.Expr) (kind ir.ConstKind, text string, ok bool) {
	value := l.Info.Types[e].Value
	switch e := e.(type) {
	case *ast.BasicLit:
		if e.Kind == token.CHAR || e.Kind == token.STRING {
			text, _ = strconv.Unquote(e.Value)
			return ir.String, text, true
		}
		return ir.Number, e.Value, true
	case *ast.Ident:
		if (e.Name == "true" || e.Name == "false") && !l.isLocal(e) {
			return ir.Bool, e.Name, true
		}
	case *ast.CallExpr:
		return 0, "", false // string('/') and the like are clearer from their operand
	}
	switch {
	case value == nil || value.Kind() == constant.Unknown:
		return 0, "", false
	case value.Kind() == constant.String:
		return ir.String, constant.StringVal(value), true
	case value.Kind() == constant.Bool:
		return ir.Bool, value.String(), true
	}
	return ir.Number, value.String(), true
}

// receiver lowers what stands before a dot: a package, or a value whose type the linker is told.
func (l *lowerer) receiver(e ast.Expr) ir.Value {
	if id, ok := e.(*ast.Ident); ok && l.imports[id.Name] != "" && !l.isLocal(id) {
		return l.b.Emit(ir.Import, l.imports[id.Name], l.span(e))
	}
	v := l.expr(e)
	if l.b.At(v).Op != ir.Param {
		l.b.Declare(v, l.namedType(l.checked(e)))
	}
	return v
}

func (l *lowerer) selector(key ast.Expr) (string, ir.Value) {
	if kind, text, ok := l.constant(key); ok && (kind == ir.String && text != "" || kind == ir.Number && ir.Position(text) >= 0) {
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
	case token.ADD, token.ADD_ASSIGN:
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

func (l *lowerer) call(e *ast.CallExpr) ir.Value {
	span := l.span(e)
	if len(e.Args) == 1 && l.isType(e.Fun) {
		return l.convert(l.expr(e.Args[0]), e.Fun, span)
	}
	if id, ok := e.Fun.(*ast.Ident); ok && len(e.Args) > 0 && !l.isLocal(id) {
		if v := l.builtin(id.Name, e); v >= 0 {
			return v
		}
	}
	args, keys := l.arguments(e, []ir.Value{l.expr(e.Fun)}, e.Args)
	return l.typed(l.b.Keyed(ir.Call, "", span, args, keys), l.checked(e))
}

func (l *lowerer) arguments(call *ast.CallExpr, values []ir.Value, args []ast.Expr) ([]ir.Value, []string) {
	for _, arg := range args {
		values = append(values, l.expr(arg))
	}
	if !call.Ellipsis.IsValid() || len(args) == 0 {
		return values, nil
	}
	return values, append(make([]string, len(args)-1), ir.Spread)
}

func (l *lowerer) builtin(name string, e *ast.CallExpr) ir.Value {
	span := l.span(e)
	switch name {
	case "append":
		list := l.expr(e.Args[0])
		args, keys := l.arguments(e, nil, e.Args[1:])
		return l.b.Emit(ir.Concat, "", span, list, l.b.Keyed(ir.Make, ir.List, span, args, keys))
	case "make":
		return l.literal(&ast.CompositeLit{}, e.Args[0], span)
	case "new":
		if _, outside := e.Args[0].(*ast.SelectorExpr); l.isType(e.Args[0]) || outside && l.checked(e.Args[0]) == nil {
			return l.zero(e.Args[0], span)
		}
		return l.expr(e.Args[0])
	case "panic":
		l.b.Raise(l.expr(e.Args[0]), span)
		return l.b.Const(ir.Nil, "", span)
	}
	return ir.NoValue
}

// values lowers the right side of an assignment or a return to n values.
func (l *lowerer) values(exprs []ast.Expr, n int) []ir.Value {
	values := make([]ir.Value, 0, n)
	for _, e := range exprs {
		values = append(values, l.expr(e))
	}
	if len(exprs) != 1 {
		for len(values) < n {
			values = append(values, l.expr(nil))
		}
		return values
	}
	first, span := values[0], l.span(exprs[0])
	for i := 1; i < n; i++ {
		in := *l.b.At(first)
		switch e := ast.Unparen(exprs[0]).(type) {
		case *ast.CallExpr:
			v := l.b.EmitAux(ir.Extract, "", int32(i), span, first)
			if tuple, ok := l.Info.Types[e].Type.(*types.Tuple); ok && i < tuple.Len() {
				l.typed(v, tuple.At(i).Type())
			}
			values = append(values, v)
		case *ast.IndexExpr:
			if in.Op == ir.Load && len(in.Args) == 2 {
				values = append(values, l.b.Emit(ir.Compute, ir.In, span, in.Args[1], in.Args[0]))
				continue
			}
			values = append(values, l.b.Emit(ir.Compute, ir.Convert, span, first))
		default:
			values = append(values, l.b.Emit(ir.Compute, ir.Convert, span, first))
		}
	}
	return values
}
