package goast

import (
	"go/ast"
	"go/types"
	"strings"

	"github.com/agentlint/agentlint/internal/ir"
)

func (l *lowerer) call(e *ast.CallExpr) ir.Value {
	span := l.span(e)
	if len(e.Args) == 1 && l.isType(e.Fun) {
		return l.convert(l.expr(e.Args[0]), e.Fun, span)
	}
	if id, ok := e.Fun.(*ast.Ident); ok && len(e.Args) > 0 && l.isBuiltin(id) {
		if v := l.builtin(id.Name, e); v >= 0 {
			return v
		}
	}
	args, keys := l.arguments(e, append(make([]ir.Value, 0, 8), l.expr(l.callee(e.Fun))), e.Args)
	v := l.b.Keyed(ir.Call, "", span, args, keys)
	if member, ok := e.Fun.(*ast.SelectorExpr); ok && l.imported(member.X) == "fmt" && strings.HasPrefix(member.Sel.Name, "Fprint") {
		return v // it returns a number, but the linker lets the call stand for the text that it writes
	}
	return l.typed(v, l.checked(e))
}

// isBuiltin reports whether a name is predeclared, and not the package's own function.
func (l *lowerer) isBuiltin(id *ast.Ident) bool {
	if _, ok := types.Universe.Lookup(id.Name).(*types.Builtin); !ok || l.isLocal(id) {
		return false
	}
	checked := l.Info.Types[id]
	_, function := checked.Type.(*types.Signature)
	return checked.IsBuiltin() || !function
}

// callee drops the brackets of pkg.F[other.T], where neither package is present
// to say what they are. Calling an element of a package's table is much rarer.
func (l *lowerer) callee(e ast.Expr) ast.Expr {
	absent := func(e ast.Expr) bool {
		if star, ok := e.(*ast.StarExpr); ok {
			e = star.X
		}
		member, ok := e.(*ast.SelectorExpr)
		return ok && l.imported(member.X) != "" && l.checked(e) == nil
	}
	if index, ok := e.(*ast.IndexExpr); ok && absent(index.X) && absent(index.Index) {
		return index.X
	}
	return e
}

func (l *lowerer) arguments(call *ast.CallExpr, values []ir.Value, args []ast.Expr) ([]ir.Value, []string) {
	if len(args) == 1 {
		if results, ok := l.Info.Types[args[0]].Type.(*types.Tuple); ok && results.Len() > 1 {
			return append(values, l.values(args, results.Len())...), nil // f(g())
		}
	}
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
		l.arguments(e, nil, e.Args[1:])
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
