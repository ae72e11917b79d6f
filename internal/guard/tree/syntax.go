package tree

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/go-python/gpython/ast"
	"github.com/go-python/gpython/py"

	"github.com/agentlint/agentlint/internal/vocabulary"
	"github.com/agentlint/agentlint/sinks"
)

// A node is one of a probe's syntax tree, as today's CPython would build it.
type node struct {
	class, family string
	names         []string
	fields        map[string]value
}

func (n *node) set(name string, v value) *node {
	if n.fields == nil {
		n.fields = map[string]value{}
	}
	n.names, n.fields[name] = append(n.names, name), v
	return n
}

func (n *node) is(class string) bool {
	if n.class == "Constant" && class != n.class {
		switch n.fields["value"].(type) {
		case int:
			return class == "Num" || class == "expr" || class == "AST"
		case foreign:
			return class == "Num" && n.fields["value"] == foreign("builtins.float") || class == "expr" || class == "AST"
		case string:
			return class == "Str" || class == "expr" || class == "AST"
		}
	}
	return class == n.class || class == n.family || class == "AST"
}

func (n *node) children() []value {
	var found []value
	for _, name := range n.names {
		items := []value{n.fields[name]}
		if list, is := n.fields[name].(*collection); is {
			items = list.items
		}
		for _, item := range items {
			if _, is := item.(*node); is {
				found = append(found, item)
			}
		}
	}
	return found
}

func (n *node) walk() []value {
	all := []value{n}
	for i := 0; i < len(all); i++ {
		all = append(all, all[i].(*node).children()...)
	}
	return all
}

// parse returns nil for a syntax error.
func (j *Judge) parse(source, mode string) *node {
	key := [2]string{source, mode}
	if _, seen := j.trees[key]; !seen {
		j.trees[key] = parse(source, mode)
	}
	return j.trees[key]
}

func parse(source, mode string) *node {
	how := py.ExecMode
	if mode == "eval" {
		how = py.EvalMode
	}
	tree, err := sinks.ParsePython(source, how)
	if err != nil {
		return nil
	}
	root, _ := convert(reflect.ValueOf(tree)).(*node)
	return root
}

var (
	families   = map[string]string{"ExprContext": "expr_context", "BoolOpNumber": "boolop", "OperatorNumber": "operator", "UnaryOpNumber": "unaryop", "CmpOp": "cmpop"}
	lowerCased = []string{"Arguments", "Arg", "Keyword", "Comprehension", "Alias", "WithItem"}
)

// convert respells gpython's tree, which is Python 3.4's.
func convert(v reflect.Value) value {
	if (v.Kind() == reflect.Pointer || v.Kind() == reflect.Interface) && v.IsNil() {
		return nil
	}
	constant := &node{class: "Constant", family: "expr"}
	switch old := v.Interface().(type) {
	case *ast.Num:
		if n, is := old.N.(py.Int); is {
			return constant.set("value", int(n)).set("kind", nil)
		}
		return constant.set("value", foreign("builtins."+old.N.Type().Name)).set("kind", nil)
	case *ast.Bytes:
		return constant.set("value", foreign("builtins.bytes")).set("kind", nil)
	case *ast.Ellipsis:
		return constant.set("value", foreign("builtins.ellipsis")).set("kind", nil)
	case *ast.Call:
		return convertCall(old)
	case *ast.Str:
		return constant.set("value", string(old.S)).set("kind", nil)
	case *ast.NameConstant:
		return constant.set("value", map[py.Object]value{py.True: true, py.False: false}[old.Value]).set("kind", nil)
	case *ast.Index:
		return convert(reflect.ValueOf(old.Value))
	case ast.Identifier:
		if old == "" {
			return nil
		}
		return string(old)
	}
	switch v.Kind() {
	case reflect.Pointer, reflect.Interface:
		return convert(v.Elem())
	case reflect.Slice:
		list := listOf()
		for i := range v.Len() {
			list.add(convert(v.Index(i)))
		}
		return list
	case reflect.Struct:
		return convertNode(v)
	}
	if family := families[v.Type().Name()]; family != "" {
		return &node{class: strings.TrimSuffix(fmt.Sprint(v.Interface()), "()"), family: family}
	}
	return 0
}

func convertCall(old *ast.Call) *node {
	n := convertNode(reflect.ValueOf(*old))
	if old.Starargs != nil {
		starred := (&node{class: "Starred", family: "expr"}).set("value", convert(reflect.ValueOf(old.Starargs)))
		itemsOf(n.fields["args"]).add(starred.set("ctx", &node{class: "Load", family: "expr_context"}))
	}
	if old.Kwargs != nil {
		itemsOf(n.fields["keywords"]).add((&node{class: "keyword"}).set("arg", nil).set("value", convert(reflect.ValueOf(old.Kwargs))))
	}
	return n
}

func convertNode(v reflect.Value) *node {
	n := &node{class: strings.TrimSuffix(v.Type().Name(), "Stmt")}
	if slices.Contains(lowerCased, n.class) {
		n.class = strings.ToLower(n.class)
	}
	if n.class == "arguments" {
		n.set("posonlyargs", listOf())
	}
	for i := range v.NumField() {
		switch field := v.Type().Field(i); {
		case field.Anonymous:
			n.family = strings.Replace(strings.ToLower(strings.TrimSuffix(field.Name, "Base")), "slice", "expr", 1)
		case field.Name != "Starargs" && field.Name != "Kwargs":
			n.set(strings.ReplaceAll(vocabulary.Words(field.Name), " ", "_"), convert(v.Field(i)))
		}
	}
	return n
}

// field returns an attribute of a node. A number is a position in a class pattern.
func (n *node) field(name string, position int) (value, bool) {
	switch {
	case position >= 0 && position < len(n.names):
		name = n.names[position]
	case n.class == "Constant" && (name == "n" || name == "s"):
		name = "value"
	case strings.HasSuffix(name, "lineno") || strings.HasSuffix(name, "col_offset"):
		return 1, true
	case name == "_fields":
		fields := listOf()
		for _, own := range n.names {
			fields.add(own)
		}
		return fields, true
	}
	v, has := n.fields[name]
	return v, has
}
