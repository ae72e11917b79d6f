package pyast

import (
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/agentlint/agentlint/internal/cst"
	"github.com/agentlint/agentlint/internal/ir"
)

func (l *lowerer) block(n cst.Node) {
	for child := range l.Children(n) {
		l.stmt(child)
	}
}

// header records a statement, or the part of it before its body, for suppressions.
func (l *lowerer) header(n cst.Node) {
	if !l.outline {
		return
	}
	span := l.span(n)
	for child := range l.Children(n) {
		if l.Kind(child) == "block" {
			return
		}
		if l.Kind(l.After(child)) == "block" {
			span.End = l.span(child).End
			break
		}
	}
	l.file.Statements = append(l.file.Statements, span)
}

func (l *lowerer) stmt(n cst.Node) {
	kind := l.Kind(n)
	if kind != "decorated_definition" && kind != "ERROR" {
		l.header(n)
	}
	switch kind {
	case "expression_statement":
		for child := range l.Children(n) {
			if l.Kind(child) != "string" || l.Find(child, "interpolation") != cst.None {
				l.expr(child)
			}
		}
	case "return_statement":
		l.returns(n)
	case "raise_statement":
		raised := l.expr(l.Child(n, 0))
		if cause := l.Child(n, 1); cause != cst.None {
			l.expr(cause)
		}
		l.b.Raise(raised, l.span(n))
	case "assert_statement":
		holds, fails := l.b.NewBlock(), l.b.NewBlock()
		l.cond(l.Child(n, 0), holds, fails)
		l.b.Start(fails)
		l.b.Raise(l.expr(l.Child(n, 1)), l.span(n))
		l.b.Start(holds)
	case "if_statement":
		l.ifStmt(n)
	case "for_statement", "while_statement":
		l.loopStmt(n)
	case "break_statement", "continue_statement":
		l.leaveLoop(kind == "break_statement")
	case "try_statement":
		l.tryStmt(n)
	case "with_statement":
		l.withStmt(n)
	case "match_statement":
		l.matchStmt(n)
	case "function_definition", "class_definition", "decorated_definition":
		l.definition(n)
	case "import_statement":
		l.importStmt(n)
	case "import_from_statement":
		l.importFrom(n)
	case "pass_statement", "global_statement", "nonlocal_statement", "future_import_statement", "type_alias_statement":
	case "ERROR", "block", "else_clause", "elif_clause", "except_clause", "finally_clause":
		l.block(n)
	default:
		l.expr(n)
	}
}

func (l *lowerer) returns(n cst.Node) {
	v := l.expr(l.Child(n, 0))
	if l.yields >= 0 {
		l.b.Jump(l.loops[0].done)
		return
	}
	l.b.Return(l.span(n), v)
}

// importedAs returns the identifier that an item of an import statement binds.
func (l *lowerer) importedAs(item cst.Node) cst.Node {
	if alias := l.Field(item, "alias"); alias != cst.None {
		return alias
	}
	return l.Child(item, 0)
}

func (l *lowerer) dotted(n cst.Node) string {
	if text := l.text(n); !strings.ContainsFunc(text, func(r rune) bool { return r >= utf8.RuneSelf || r != '.' && !isWord(byte(r)) }) {
		return text
	}
	var parts []string
	for child := range l.Children(n) {
		parts = append(parts, l.name(child))
	}
	return strings.Join(parts, ".")
}

func (l *lowerer) importStmt(n cst.Node) {
	for item := range l.Children(n) {
		bound := l.importedAs(item)
		module := l.name(bound)
		if l.Kind(item) == "aliased_import" {
			module = l.dotted(l.Field(item, "name"))
		}
		l.bind(l.name(bound), l.b.Emit(ir.Import, module, l.span(item)), l.span(bound))
	}
}

func (l *lowerer) importFrom(n cst.Node) {
	from, dots := l.Field(n, "module_name"), 0
	if l.Kind(from) == "relative_import" {
		dots = strings.Count(l.text(l.Find(from, "import_prefix")), ".")
		from = l.Find(from, "dotted_name")
	}
	module := l.b.EmitAux(ir.Import, l.dotted(from), int32(dots), l.span(n))
	for item := range l.Children(n) {
		switch {
		case l.Kind(item) == "wildcard_import" && l.b.Index == 0:
			l.file.Stars = append(l.file.Stars, module)
		case l.Role(item) == "name":
			original := item
			if l.Kind(item) == "aliased_import" {
				original = l.Field(item, "name")
			}
			bound := l.importedAs(item)
			l.bind(l.name(bound), l.b.Emit(ir.Load, l.dotted(original), l.span(item), module), l.span(bound))
		}
	}
}

func (l *lowerer) assignment(n cst.Node) ir.Value {
	left, right := l.Field(n, "left"), l.Field(n, "right")
	declared := l.annotation(l.Field(n, "type"))
	v := ir.NoValue
	if right != cst.None {
		v = l.expr(right)
		if l.scope.kind == classScope && declared != nil && declared.Pattern == "" {
			declared = l.constrained(declared, right)
		}
		l.b.Declare(v, declared)
		l.assign(left, v)
	}
	if l.scope.kind == classScope && l.Kind(left) == "identifier" {
		class := l.file.Classes[l.scope.index]
		class.Fields = append(class.Fields, ir.Field{Name: l.name(left), Span: l.span(left), Type: declared, Default: v})
	}
	if v < 0 {
		return l.b.Const(ir.Nil, "", l.span(n))
	}
	return v
}

func (l *lowerer) augmented(n cst.Node) ir.Value {
	left, right := l.Field(n, "left"), l.Field(n, "right")
	old := l.expr(left)
	v := l.binary(strings.TrimSuffix(l.between(left, right), "="), l.span(n), old, l.expr(right))
	if in := *l.b.At(old); in.Op == ir.Load && l.Kind(left) != "identifier" {
		l.b.Flag(l.b.Emit(ir.Store, in.Name, in.Span, append([]ir.Value{in.Args[0], v}, in.Args[1:]...)...), in.Flags)
	} else if l.Kind(left) == "identifier" {
		l.assign(left, v)
	}
	return v
}

func (l *lowerer) assign(target cst.Node, v ir.Value) {
	span := l.span(target)
	switch l.Kind(target) {
	case "identifier":
		l.bind(l.name(target), v, span)
	case "attribute":
		l.b.Emit(ir.Store, l.name(l.Field(target, "attribute")), span, l.expr(l.Field(target, "object")), v)
	case "subscript":
		args := []ir.Value{l.expr(l.Field(target, "value")), v}
		selector, key := l.selector(l.firstIndex(target))
		if key >= 0 {
			args = append(args, key)
		}
		l.b.Flag(l.b.Emit(ir.Store, selector, span, args...), ir.Subscript)
	case "pattern_list", "tuple_pattern", "list_pattern", "tuple", "list", "expression_list":
		if l.Kind(target) == "tuple_pattern" && !strings.Contains(l.text(target), ",") {
			l.assign(l.Child(target, 0), v)
			return
		}
		l.unpack(target, v, l.assign)
	case "parenthesized_expression", "as_pattern_target", "list_splat_pattern", "list_splat":
		l.assign(l.Child(target, 0), v)
	}
}

// unpack hands each child of a sequence target its part of v.
func (l *lowerer) unpack(target cst.Node, v ir.Value, give func(cst.Node, ir.Value)) {
	position, starred := 0, false
	for child := range l.Children(target) {
		span := l.span(child)
		switch {
		case strings.HasPrefix(l.text(child), "*"):
			low := l.b.Const(ir.Number, strconv.Itoa(position), span)
			give(child, l.b.Emit(ir.Compute, ir.Slice, span, v, low, l.b.Const(ir.Nil, "", span)))
			starred = true
		case starred:
			give(child, l.b.Flag(l.b.Emit(ir.Load, ir.Any, span, v), ir.Subscript))
		default:
			give(child, l.b.Flag(l.b.Emit(ir.Load, strconv.Itoa(position), span, v), ir.Subscript))
		}
		position++
	}
}
