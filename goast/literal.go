package goast

import (
	"go/ast"
	"go/types"

	"github.com/agentlint/agentlint/internal/ir"
)

// zero returns the zero value of a type.
func (l *lowerer) zero(e ast.Expr, span ir.Span) ir.Value {
	switch e.(type) {
	case nil:
		return l.b.Emit(ir.Compute, ir.Convert, span) // a constant that repeats the one above
	case *ast.StarExpr, *ast.FuncType:
		return l.b.Const(ir.Nil, "", span)
	}
	switch t := l.underlying(e).(type) {
	case *types.Basic:
		switch {
		case t.Info()&types.IsString != 0:
			return l.b.Const(ir.String, "", span)
		case t.Info()&types.IsBoolean != 0:
			return l.b.Const(ir.Bool, "false", span)
		case t.Info()&types.IsNumeric != 0:
			return l.b.Const(ir.Number, "0", span)
		}
	case *types.Interface:
		if _, outside := e.(*ast.SelectorExpr); !outside {
			return l.b.Const(ir.Nil, "", span)
		}
	}
	return l.literal(&ast.CompositeLit{}, e, span)
}

// literal lowers a composite literal. One of a named struct type is a call of that type.
func (l *lowerer) literal(lit *ast.CompositeLit, written ast.Expr, span ir.Span) ir.Value {
	if star, ok := written.(*ast.StarExpr); ok {
		written = star.X
	}
	static := l.underlying(lit)
	if static == nil && written != nil {
		static = l.underlying(written)
	}
	kind, element := shape(written, static)
	record, _ := static.(*types.Struct)
	args, keys := make([]ir.Value, 0, len(lit.Elts)), make([]string, 0, len(lit.Elts))
	for i, e := range lit.Elts {
		key := ""
		if pair, ok := e.(*ast.KeyValueExpr); ok {
			if id, isName := pair.Key.(*ast.Ident); isName && kind == ir.Record {
				key = id.Name
			} else if kind != ir.List {
				var computed ir.Value
				if key, computed = l.selector(pair.Key); computed >= 0 {
					args, keys = append(args, computed), append(keys, ir.Key)
				}
			}
			e = pair.Value
		} else if record != nil && i < record.NumFields() {
			key = record.Field(i).Name()
		}
		if inner, ok := e.(*ast.CompositeLit); ok && inner.Type == nil {
			args = append(args, l.literal(inner, element, l.span(inner)))
		} else {
			args = append(args, l.expr(e))
		}
		keys = append(keys, key)
	}
	t := l.typeOf(written)
	if written == nil {
		t = l.namedType(l.checked(lit))
	}
	if t == nil || t.Package == "" || kind != ir.Record {
		v := l.b.Keyed(ir.Make, kind, span, args, keys)
		if written != nil {
			l.b.Declare(v, t)
		}
		return v
	}
	class := l.b.Emit(ir.Load, t.Name, span, l.b.Emit(ir.Import, t.Package, span))
	return l.b.Flag(l.b.Keyed(ir.Call, "", span, append([]ir.Value{class}, args...), keys), ir.Literal)
}

// shape returns the kind of container that a type is, and its elements' type if it is written out.
func shape(written ast.Expr, static types.Type) (kind string, element ast.Expr) {
	switch t := written.(type) {
	case *ast.ArrayType:
		return ir.List, t.Elt
	case *ast.ChanType:
		return ir.List, t.Value
	case *ast.MapType:
		return ir.Dict, t.Value
	}
	switch static.(type) {
	case *types.Slice, *types.Array, *types.Chan:
		return ir.List, nil
	case *types.Map:
		return ir.Dict, nil
	}
	return ir.Record, nil
}
