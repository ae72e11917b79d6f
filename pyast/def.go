package pyast

import (
	"strings"

	"github.com/agentlint/agentlint/internal/cst"
	"github.com/agentlint/agentlint/internal/ir"
)

// definition binds a function or class to its name undecorated: nearly every
// decorator keeps the behaviour. Each one is still called, to find registries.
func (l *lowerer) definition(n cst.Node) {
	var decorators []ir.Value
	var spans []ir.Span
	manager := false
	if l.Kind(n) == "decorated_definition" {
		for child := range l.Children(n) {
			if l.Kind(child) == "decorator" {
				l.header(child)
				decorators, spans = append(decorators, l.expr(l.Child(child, 0))), append(spans, l.span(l.Child(child, 0)))
				manager = manager || strings.Contains(l.text(child), "contextmanager")
			}
		}
		n = l.Field(n, "definition")
		l.header(n)
	}
	var v ir.Value
	name := l.Field(n, "name")
	if l.Kind(n) == "class_definition" {
		v = l.class(n, decorators)
	} else {
		v = l.function(n, l.name(name), l.span(name), manager)
		l.file.Funcs[l.b.At(v).Aux].Decorators = decorators
	}
	for i, decorator := range decorators {
		l.b.Flag(l.b.Emit(ir.Call, "", spans[i], decorator, v), ir.Decorates)
	}
	l.bind(l.name(name), v, l.span(name))
}

func (l *lowerer) class(n cst.Node, decorators []ir.Value) ir.Value {
	var bases []ir.Value
	var metaclass string
	for base := range l.Children(l.Field(n, "superclasses")) {
		if l.Kind(base) == "keyword_argument" {
			if l.expr(l.Field(base, "value")); l.name(l.Field(base, "name")) == "metaclass" {
				metaclass = l.text(l.Field(base, "value"))
			}
		} else {
			bases = append(bases, l.expr(base))
		}
	}
	name := l.Field(n, "name")
	class := &ir.Class{Name: l.scope.prefix + l.name(name), Span: l.span(name), Metaclass: metaclass, Decorators: decorators}
	index := int32(len(l.file.Classes))
	l.file.Classes = append(l.file.Classes, class)
	v := l.b.EmitAux(ir.NewClass, "", index, class.Span, bases...)
	l.scope = &scope{kind: classScope, parent: l.scope, prefix: class.Name + ".", vars: map[string]*ir.Var{}, class: v, index: index}
	l.block(l.Field(n, "body"))
	l.scope = l.scope.parent
	return v
}

// function lowers a def or a lambda. A generator returns the list of what it
// yields, and a context manager the value itself.
func (l *lowerer) function(n cst.Node, name string, span ir.Span, manager bool) ir.Value {
	params, names := l.parameters(l.Field(n, "parameters"))
	outer := *l
	l.b = ir.NewBuilder(l.file, outer.b, outer.scope.prefix+name, span, l.span(n))
	l.scope = &scope{kind: functionScope, parent: outer.scope, prefix: l.b.Func.Name + ".", vars: map[string]*ir.Var{}}
	l.loops, l.yields = nil, ir.NoValue
	if outer.scope.kind == classScope && l.Kind(n) != "lambda" {
		l.b.Func.Class = outer.scope.index
	}
	if t := l.annotation(l.Field(n, "return_type")); t != nil {
		l.b.Func.Results = []*ir.Type{t}
	}
	l.b.Func.Params = params[:0] // each is added back in its place
	for i, p := range params {
		l.declare(names[i])
		l.assign(names[i], l.b.AddParam(p, l.span(names[i])))
	}
	body := l.Field(n, "body")
	l.b.Func.Doc = l.Kind(l.Child(l.Child(body, 0), 0)) == "string"
	switch generator := l.declareLocals(body); {
	case l.Kind(n) == "lambda":
		l.b.Return(l.span(body), l.expr(body))
	case generator:
		done := l.b.NewBlock()
		l.yields, l.loops = l.b.Emit(ir.Make, ir.List, span), []loop{{done, done}}
		l.block(body)
		l.b.Jump(done)
		l.b.Start(done)
		if manager {
			l.yields = l.b.Emit(ir.Load, ir.Each, span, l.yields)
		}
		l.b.Return(span, l.yields)
	default:
		l.block(body)
	}
	v := l.b.Finish()
	*l = outer
	return v
}

// parameters evaluates the defaults, in the enclosing function.
func (l *lowerer) parameters(list cst.Node) ([]ir.Parameter, []cst.Node) {
	count := 0
	for range l.Children(list) {
		count++
	}
	params, names := make([]ir.Parameter, 0, count), make([]cst.Node, 0, count)
	kind := ir.Positional
	for n := range l.Children(list) {
		p := ir.Parameter{Kind: kind, Type: l.annotation(l.Field(n, "type")), Default: ir.NoValue}
		name := n
		switch l.Kind(n) {
		case "keyword_separator":
			kind = ir.KeywordOnly
			continue
		case "typed_parameter", "default_parameter", "typed_default_parameter":
			name = l.Child(n, 0)
		}
		switch l.Kind(name) {
		case "list_splat_pattern":
			p.Kind, kind, name = ir.Rest, ir.KeywordOnly, l.Child(name, 0)
		case "dictionary_splat_pattern":
			p.Kind, name = ir.Keywords, l.Child(name, 0)
		}
		if l.Kind(name) != "identifier" {
			continue
		}
		if value := l.Field(n, "value"); value != cst.None {
			p.Default, p.Type = l.expr(value), l.constrained(p.Type, value)
		}
		p.Name = l.name(name)
		params, names = append(params, p), append(names, name)
	}
	return params, names
}
