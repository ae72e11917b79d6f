// Package goast lowers Go source to the IR, from go/parser's trees and whatever
// go/types can tell without the dependencies. It needs no cgo. It is not a
// public API.
package goast

import (
	"go/ast"
	"go/token"
	"go/types"
	"strconv"

	"github.com/agentlint/agentlint/internal/ir"
)

// A Package is what lowering needs to know of a checked package.
type Package struct {
	Path string
	Fset *token.FileSet
	Info *types.Info // only Types is read, and it may have gaps

	// Resolve returns the path by which the IR knows an import, and the package's name.
	Resolve func(written string) (path, name string)
}

type lowerer struct {
	*Package
	tokens  *token.File
	file    *ir.File
	imports map[string]string // by the name that the file uses
	types   map[[2]string]*ir.Type
	objects map[*types.TypeName]*ir.Type
	outline bool
	function
}

// function is the state that a nested function does not share.
type function struct {
	b       *ir.Builder
	scope   *scope
	results []*ir.Var // nil where a result has no name
	targets []target
	labels  map[string]int32
}

// Scopes are kept here, not taken from go/types, which gives up on code around an absent dependency.
type scope struct {
	parent *scope
	vars   map[string]*ir.Var // nil for a local type
}

// Lower returns the IR of one file, with its comments and statements if outline is set.
// The caller must have deferred ir.Recover.
func (p *Package) Lower(tree *ast.File, outline bool) *ir.File {
	l := &lowerer{
		Package: p, tokens: p.Fset.File(tree.Package), file: &ir.File{Package: p.Path}, outline: outline,
		imports: map[string]string{}, types: map[[2]string]*ir.Type{}, objects: map[*types.TypeName]*ir.Type{},
	}
	l.b = ir.NewBuilder(l.file, nil, "", ir.Span{}, ir.Span{})
	for _, spec := range tree.Imports {
		path, name := p.Resolve(importPath(spec))
		if spec.Name != nil {
			name = spec.Name.Name
		}
		if l.imports[name] = path; name == "." {
			l.file.Stars = append(l.file.Stars, l.b.Emit(ir.Import, path, l.span(spec)))
		}
	}
	for _, decl := range tree.Decls {
		switch decl := decl.(type) {
		case *ast.FuncDecl:
			l.funcDecl(decl)
		case *ast.GenDecl:
			l.genDecl(decl)
		}
	}
	l.b.Finish()
	if outline {
		for _, group := range tree.Comments {
			for _, comment := range group.List {
				l.file.Comments = append(l.file.Comments, l.span(comment))
			}
		}
	}
	return l.file
}

func (l *lowerer) span(n ast.Node) ir.Span { return l.between(n.Pos(), n.End()) }

func (l *lowerer) between(from, to token.Pos) ir.Span {
	offset := func(p token.Pos) int32 { return int32(min(max(int(p)-l.tokens.Base(), 0), l.tokens.Size())) }
	return ir.Span{Start: offset(from), End: max(offset(from), offset(to))}
}

func (l *lowerer) header(from, to token.Pos) {
	if l.outline {
		l.file.Statements = append(l.file.Statements, l.between(from, to))
	}
}

func (l *lowerer) open()  { l.scope = &scope{parent: l.scope} }
func (l *lowerer) close() { l.scope = l.scope.parent }

func (l *lowerer) resolve(name string) (x *ir.Var, local bool) {
	for s := l.scope; s != nil; s = s.parent {
		if x, local = s.vars[name]; local {
			return x, true
		}
	}
	return nil, false
}

func (l *lowerer) isLocal(id *ast.Ident) bool {
	_, local := l.resolve(id.Name)
	return local
}

func (l *lowerer) declare(name string, x *ir.Var) {
	if l.scope.vars == nil {
		l.scope.vars = map[string]*ir.Var{}
	}
	l.scope.vars[name] = x
}

func (l *lowerer) declareType(name ast.Expr) {
	if id, ok := name.(*ast.Ident); ok && id != nil {
		l.declare(id.Name, nil)
	}
}

// define binds a name in the current scope, or in the package.
func (l *lowerer) define(id *ast.Ident, v ir.Value) {
	switch {
	case id.Name == "_":
	case l.scope == nil:
		l.b.Emit(ir.SetGlobal, id.Name, l.span(id), v)
	default:
		if l.scope.vars[id.Name] == nil {
			l.declare(id.Name, l.b.NewVar())
		}
		l.b.Write(l.scope.vars[id.Name], v, l.span(id))
	}
}

func (l *lowerer) funcDecl(decl *ast.FuncDecl) {
	l.header(decl.Pos(), decl.Type.End())
	if decl.Recv == nil || len(decl.Recv.List) == 0 {
		l.define(decl.Name, l.lowerFunc(decl.Name.Name, l.span(decl.Name), decl, nil, decl.Type, decl.Body))
		return
	}
	receiver := typeName(decl.Recv.List[0].Type)
	v := l.lowerFunc(receiver+"."+decl.Name.Name, l.span(decl.Name), decl, decl.Recv, decl.Type, decl.Body)
	l.file.Funcs[l.b.At(v).Aux].Receiver = receiver
}

// each calls f for each name of a field list, with nil for a field that has none.
func each(list *ast.FieldList, f func(*ast.Ident, *ast.Field)) {
	if list == nil {
		return
	}
	for _, field := range list.List {
		if len(field.Names) == 0 {
			f(nil, field)
		}
		for _, id := range field.Names {
			f(id, field)
		}
	}
}

func (l *lowerer) lowerFunc(name string, span ir.Span, whole ast.Node, receiver *ast.FieldList, signature *ast.FuncType, body *ast.BlockStmt) ir.Value {
	outer := l.function
	l.function = function{b: ir.NewBuilder(l.file, outer.b, name, span, l.span(whole)), scope: &scope{parent: outer.scope}}
	param := func(id *ast.Ident, field *ast.Field) {
		if id == nil {
			id = &ast.Ident{Name: "_", NamePos: field.Pos()}
		}
		p := ir.Parameter{Name: id.Name, Type: l.typeOf(field.Type), Default: ir.NoValue}
		if _, variadic := field.Type.(*ast.Ellipsis); variadic {
			p.Kind = ir.Rest
		}
		v := l.b.AddParam(p, l.span(id))
		l.define(id, l.b.Flag(v, flagsOf(p.Type)))
	}
	each(signature.TypeParams, func(id *ast.Ident, _ *ast.Field) { l.declareType(id) })
	each(receiver, func(id *ast.Ident, field *ast.Field) {
		for _, e := range typeArguments(field.Type) {
			l.declareType(e)
		}
		param(id, field)
	})
	each(signature.Params, param)
	each(signature.Results, func(id *ast.Ident, field *ast.Field) {
		l.b.Func.Results = append(l.b.Func.Results, l.typeOf(field.Type))
		var x *ir.Var
		if id != nil {
			l.define(id, l.zero(field.Type, l.span(id)))
			x = l.scope.vars[id.Name]
		}
		l.results = append(l.results, x)
	})
	if body != nil {
		for _, s := range body.List { // in the parameters' scope, where := reuses a named result
			l.stmt(s, "")
		}
	}
	v := l.b.Finish()
	l.function = outer
	return v
}

func (l *lowerer) genDecl(decl *ast.GenDecl) {
	for _, spec := range decl.Specs {
		switch spec := spec.(type) {
		case *ast.TypeSpec:
			if l.scope != nil {
				l.declareType(spec.Name)
			} else {
				l.typeSpec(spec)
			}
		case *ast.ValueSpec:
			l.header(spec.Pos(), spec.End())
			l.valueSpec(spec)
		}
	}
}

func (l *lowerer) valueSpec(spec *ast.ValueSpec) {
	var values []ir.Value
	if len(spec.Values) > 0 {
		values = l.values(spec.Values, len(spec.Names))
	}
	for i, id := range spec.Names {
		if len(spec.Values) == 0 {
			values = append(values, l.zero(spec.Type, l.span(id)))
		}
		if spec.Type != nil {
			l.b.Declare(values[i], l.typeOf(spec.Type))
		}
	}
	for i, id := range spec.Names {
		l.define(id, values[i])
	}
}

func (l *lowerer) typeSpec(spec *ast.TypeSpec) {
	class := &ir.Class{Name: spec.Name.Name, Span: l.span(spec.Name), Alias: spec.Assign.IsValid()}
	l.open()
	each(spec.TypeParams, func(id *ast.Ident, _ *ast.Field) { l.declareType(id) })
	switch t := ast.Unparen(spec.Type).(type) {
	case *ast.StructType:
		each(t.Fields, func(id *ast.Ident, field *ast.Field) {
			l.header(field.Pos(), field.End())
			f := ir.Field{Span: l.span(field.Type), Type: l.typeOf(field.Type), Default: ir.NoValue}
			if id == nil {
				f.Name, class.Embeds = typeName(field.Type), append(class.Embeds, f.Type)
			} else {
				f.Name, f.Span = id.Name, l.span(id)
			}
			if field.Tag != nil {
				f.Tag, _ = strconv.Unquote(field.Tag.Value)
			}
			class.Fields = append(class.Fields, f)
		})
	case *ast.InterfaceType:
		each(t.Methods, func(id *ast.Ident, field *ast.Field) {
			if signature, ok := field.Type.(*ast.FuncType); ok && id != nil {
				class.Interface = append(class.Interface, ir.Method{Name: id.Name, Params: l.typesOf(signature.Params), Results: l.typesOf(signature.Results)})
			} else {
				class.Embeds = append(class.Embeds, l.typeOf(field.Type))
			}
		})
	case *ast.Ident, *ast.SelectorExpr, *ast.IndexExpr, *ast.IndexListExpr:
		class.Embeds = []*ir.Type{l.typeOf(t)}
	}
	l.close()
	l.file.Classes = append(l.file.Classes, class)
	l.define(spec.Name, l.b.EmitAux(ir.NewClass, "", int32(len(l.file.Classes)-1), class.Span))
}
