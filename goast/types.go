package goast

import (
	"go/ast"
	"go/types"

	"github.com/agentlint/agentlint/internal/ir"
)

var (
	closed  = &ir.Type{Name: ir.Closed}
	failure = &ir.Type{Name: ir.Failure}
	unnamed = &ir.Type{}
)

// typeOf reads a type as it is written, which works even where go/types could not check it.
func (l *lowerer) typeOf(e ast.Expr) *ir.Type {
	elements := func(of ast.Expr) *ir.Type { return &ir.Type{Name: ir.Elements, Args: []*ir.Type{l.typeOf(of)}} }
	switch e := e.(type) {
	case *ast.ParenExpr:
		return l.typeOf(e.X)
	case *ast.StarExpr:
		return l.typeOf(e.X)
	case *ast.IndexExpr:
		return l.typeOf(e.X)
	case *ast.IndexListExpr:
		return l.typeOf(e.X)
	case *ast.ArrayType:
		if id, ok := e.Elt.(*ast.Ident); ok && (id.Name == "byte" || id.Name == "rune") {
			return &ir.Type{Name: "string"}
		}
		return elements(e.Elt)
	case *ast.Ellipsis:
		return elements(e.Elt)
	case *ast.MapType:
		return elements(e.Value)
	case *ast.ChanType:
		return elements(e.Value)
	case *ast.SelectorExpr:
		if id, ok := e.X.(*ast.Ident); ok {
			return named(l.imports[id.Name], e.Sel.Name)
		}
	case *ast.Ident:
		if obj, ok := types.Universe.Lookup(e.Name).(*types.TypeName); ok {
			return predeclared(obj.Type())
		}
		return named(l.Path, e.Name)
	}
	return unnamed
}

func named(path, name string) *ir.Type {
	if path == "context" || path == "time" {
		return closed
	}
	return &ir.Type{Package: path, Name: name}
}

var errorType = types.Universe.Lookup("error").Type()

func predeclared(t types.Type) *ir.Type {
	if t == errorType {
		return failure
	}
	basic, ok := t.Underlying().(*types.Basic)
	switch {
	case !ok:
	case basic.Info()&types.IsString != 0:
		return &ir.Type{Name: "string"}
	case basic.Name() == "byte" || basic.Name() == "rune": // one character of a text
	case basic.Info()&(types.IsNumeric|types.IsBoolean) != 0:
		return closed
	}
	return unnamed
}

func flagsOf(t *ir.Type) ir.Flags {
	switch t {
	case closed:
		return ir.Scalar
	case failure:
		return ir.Scalar | ir.Error
	}
	return 0
}

// checked returns the type that go/types gave an expression, without pointers, or nil.
func (l *lowerer) checked(e ast.Expr) types.Type {
	t := types.Unalias(l.Info.Types[e].Type)
	if tuple, ok := t.(*types.Tuple); ok && tuple.Len() > 0 {
		t = tuple.At(0).Type()
	}
	if pointer, ok := t.(*types.Pointer); ok {
		t = types.Unalias(pointer.Elem())
	}
	return t
}

func (l *lowerer) underlying(e ast.Expr) types.Type {
	if t := l.checked(e); t != nil {
		return t.Underlying()
	}
	return nil
}

// namedType returns the IR's name for a package-level named type, or nil.
func (l *lowerer) namedType(t types.Type) *ir.Type {
	n, ok := t.(*types.Named)
	if !ok || n.Obj().Pkg() == nil || n.Obj().Parent() != n.Obj().Pkg().Scope() {
		return nil
	}
	path := n.Obj().Pkg().Path()
	if path != l.Path {
		if l.paths[path] == "" {
			l.paths[path], _ = l.Resolve(path)
		}
		path = l.paths[path]
	}
	return named(path, n.Obj().Name())
}

// typed marks a new value whose static type holds no text.
func (l *lowerer) typed(v ir.Value, t types.Type) ir.Value {
	if t == nil {
		return v
	}
	return l.b.Flag(v, flagsOf(predeclared(t)))
}

// isType reports whether a callee is a type, which makes its call a conversion.
func (l *lowerer) isType(e ast.Expr) bool {
	switch e := ast.Unparen(e).(type) {
	case *ast.ArrayType, *ast.MapType, *ast.ChanType, *ast.InterfaceType, *ast.FuncType:
		return true
	case *ast.Ident:
		if x, local := l.resolve(e.Name); local {
			return x == nil
		}
		if _, ok := types.Universe.Lookup(e.Name).(*types.TypeName); ok {
			return true
		}
	}
	return l.Info.Types[e].IsType()
}

// zero returns the zero value of a type.
func (l *lowerer) zero(e ast.Expr, span ir.Span) ir.Value {
	switch e.(type) {
	case nil:
		return l.b.Const(ir.Number, "0", span) // a constant that repeats the one above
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
	var args []ir.Value
	var keys []string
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
	if t == nil || t.Package == "" || kind != ir.Record || l.isLocal(written) {
		v := l.b.Keyed(ir.Make, kind, span, args, keys)
		if written != nil {
			l.b.Declare(v, t)
		}
		return v
	}
	class := l.b.Emit(ir.Load, t.Name, span, l.b.Emit(ir.Import, t.Package, span))
	return l.b.Flag(l.b.Keyed(ir.Call, "", span, append([]ir.Value{class}, args...), keys), ir.Literal)
}

func (l *lowerer) isLocal(e ast.Expr) bool {
	id, ok := e.(*ast.Ident)
	if ok {
		_, ok = l.resolve(id.Name)
	}
	return ok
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
