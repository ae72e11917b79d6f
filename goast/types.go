package goast

import (
	"go/ast"
	"go/types"

	"github.com/agentlint/agentlint/internal/ir"
)

var (
	closed  = &ir.Type{Name: ir.Closed}
	failure = &ir.Type{Name: ir.Failure}
	textual = &ir.Type{Name: "string"}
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
			return textual
		}
		if l.typeOf(e.Elt) == closed {
			return closed // a vector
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
			return l.named(l.imports[id.Name], e.Sel.Name)
		}
	case *ast.Ident:
		if x, local := l.resolve(e.Name); local && x == nil {
			return unnamed // a local type or a type parameter, which may hide one of the package's
		}
		switch obj := types.Universe.Lookup(e.Name).(type) {
		case *types.TypeName:
			return predeclared(obj.Type())
		case *types.Nil:
			return unnamed
		}
		return l.named(l.Path, e.Name)
	}
	return unnamed
}

// typesOf returns the type of each parameter or result in a list.
func (l *lowerer) typesOf(list *ast.FieldList) (all []*ir.Type) {
	each(list, func(_ *ast.Ident, field *ast.Field) { all = append(all, l.typeOf(field.Type)) })
	return all
}

// typeName returns the bare name of a receiver's or an embedded field's type.
func typeName(e ast.Expr) string {
	switch e := e.(type) {
	case *ast.Ident:
		return e.Name
	case *ast.SelectorExpr:
		return e.Sel.Name
	case *ast.ParenExpr:
		return typeName(e.X)
	case *ast.StarExpr:
		return typeName(e.X)
	case *ast.IndexExpr:
		return typeName(e.X)
	case *ast.IndexListExpr:
		return typeName(e.X)
	}
	return ""
}

// typeArguments returns K and V of a receiver's type *T[K, V].
func typeArguments(e ast.Expr) []ast.Expr {
	switch e := e.(type) {
	case *ast.StarExpr:
		return typeArguments(e.X)
	case *ast.IndexExpr:
		return []ast.Expr{e.Index}
	case *ast.IndexListExpr:
		return e.Indices
	}
	return nil
}

func (l *lowerer) named(path, name string) *ir.Type {
	if path == "context" || path == "time" {
		return closed
	}
	key := [2]string{path, name}
	if l.types[key] == nil {
		l.types[key] = &ir.Type{Package: path, Name: name}
	}
	return l.types[key]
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
		return textual
	case isCharacter(basic): // part of a text
	case basic.Info()&(types.IsNumeric|types.IsBoolean) != 0:
		return closed
	}
	return unnamed
}

func isCharacter(t types.Type) bool {
	basic, ok := t.(*types.Basic)
	return ok && (basic.Name() == "byte" || basic.Name() == "rune" || basic.Kind() == types.UntypedRune)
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
func (l *lowerer) checked(e ast.Expr) types.Type { return plain(l.Info.Types[e].Type) }

// plain strips aliases, pointers and all results but the first.
func plain(t types.Type) types.Type {
	t = types.Unalias(t)
	if tuple, ok := t.(*types.Tuple); ok && tuple.Len() > 0 {
		t = types.Unalias(tuple.At(0).Type())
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
	obj := n.Obj()
	if l.objects[obj] == nil {
		path := obj.Pkg().Path()
		if path != l.Path {
			path, _ = l.Resolve(path)
		}
		l.objects[obj] = l.named(path, obj.Name())
	}
	return l.objects[obj]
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
	case *ast.ArrayType, *ast.MapType, *ast.ChanType, *ast.InterfaceType, *ast.FuncType, *ast.StructType:
		return true
	case *ast.StarExpr:
		return l.isType(e.X)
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
