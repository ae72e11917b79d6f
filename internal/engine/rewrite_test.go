package engine_test

import (
	"fmt"
	"math/rand/v2"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"golang.org/x/tools/txtar"

	"github.com/agentlint/agentlint/internal/cst"
	"github.com/agentlint/agentlint/internal/vocabulary"
	"github.com/agentlint/agentlint/pyast"
	"github.com/agentlint/agentlint/sinks"
	"github.com/agentlint/agentlint/sources"
)

// A draft is one file of a fixture, parsed so that it can be rewritten.
type draft struct {
	*cst.Tree
	name, text string
	golang     bool
	others     string // the text of the fixture's other files
	nodes      []cst.Node
	parent     map[cst.Node]cst.Node
}

func newDraft(t *testing.T, archive *txtar.Archive, name string) *draft {
	t.Helper()
	d := &draft{name: name, golang: path.Ext(name) == ".go", parent: map[cst.Node]cst.Node{0: cst.None}}
	for _, f := range archive.Files {
		if f.Name == name {
			d.text = string(f.Data)
		} else {
			d.others += string(f.Data)
		}
	}
	parse := pyast.Parse
	if d.golang {
		parse = cst.ParseGo
	}
	var err error
	if d.Tree, err = parse([]byte(d.text)); err != nil {
		t.Fatal(err)
	}
	for n := cst.Node(0); n < d.After(0); n++ {
		d.nodes = append(d.nodes, n)
		for child := range d.Children(n) {
			d.parent[child] = n
		}
	}
	return d
}

func (d *draft) source(n cst.Node) string {
	start, end := d.Range(n)
	return d.text[start:end]
}

func (d *draft) is(n cst.Node, kinds ...string) bool { return slices.Contains(kinds, d.Kind(n)) }

// inFunction reports whether a node's nearest scope is a function.
func (d *draft) inFunction(n cst.Node) bool {
	for n = d.parent[n]; n != cst.None && !d.is(n, "class_definition"); n = d.parent[n] {
		if d.is(n, "function_definition", "function_declaration", "method_declaration", "func_literal") {
			return true
		}
	}
	return false
}

// binds reports whether an identifier is the target of an assignment or of a loop.
func (d *draft) binds(n cst.Node) bool {
	if d.is(d.parent[n], "pattern_list", "expression_list") {
		n = d.parent[n]
	}
	return d.Role(n) == "left" && d.is(d.parent[n], "assignment", "for_statement", "for_in_clause", "short_var_declaration", "range_clause")
}

func (d *draft) isParameter(n cst.Node) bool {
	return d.is(d.parent[n], "parameters", "typed_parameter", "parameter_declaration") || d.Role(n) == "name" && d.is(d.parent[n], "default_parameter", "typed_default_parameter")
}

// replace returns the text with nodes, which are in order, respelled.
func (d *draft) replace(nodes []cst.Node, respell func(string) string) string {
	text := d.text
	for _, n := range slices.Backward(nodes) {
		start, end := d.Range(n)
		text = text[:start] + respell(text[start:end]) + text[end:]
	}
	return text
}

// A rewrite changes a file without changing what it does. The zero rewrite means that none was possible.
type rewrite struct {
	what  string
	text  string
	moved string      // a second file, whose lines are numbered as the first's were
	lines map[int]int // the line that each one was, if they differ
}

func (d *draft) movedName() string {
	return path.Join(path.Dir(d.name), "moved_part"+path.Ext(d.name))
}

// Rules read some names: those in the vocabulary, and the receivers that rows ask for.
var (
	terms = []*vocabulary.Term{
		vocabulary.Allows, vocabulary.Denies, vocabulary.Switch, vocabulary.ListName, vocabulary.Harmless, vocabulary.Commands, vocabulary.Files,
		vocabulary.Folder, vocabulary.Network, vocabulary.Code, vocabulary.Validator, vocabulary.Approval, vocabulary.Protection, vocabulary.Target,
		vocabulary.PolicyType, vocabulary.Serialises, vocabulary.Refusal, vocabulary.Dialer, vocabulary.Tooling, vocabulary.ToolList,
		vocabulary.ToolDecorator, vocabulary.Description, vocabulary.Schema, vocabulary.Handler, vocabulary.Register, vocabulary.Dispatch,
	}
	receivers = sync.OnceValue(func() *regexp.Regexp {
		all := []string{"llm|gpt|model|^_$|^main$|^init$"}
		for _, rows := range slices.Concat(sources.Rows("python"), sources.Rows("go"), sinks.Rows("python"), sinks.Rows("go")) {
			for _, row := range rows.Sources {
				all = append(all, row.Receiver)
			}
			for _, row := range rows.Sinks {
				all = append(all, row.Receiver)
			}
		}
		return regexp.MustCompile("(?i)" + strings.Join(slices.DeleteFunc(all, func(expr string) bool { return expr == "" }), "|"))
	})
)

func isTelling(name string) bool {
	return receivers().MatchString(name) || slices.ContainsFunc(terms, func(term *vocabulary.Term) bool { return term.In(name) })
}

// rename gives meaningless names to local variables, and to helpers that only this file mentions.
func rename(d *draft, r *rand.Rand) rewrite {
	fresh, fixed := map[string]string{}, map[string]bool{}
	var variables []cst.Node
	for _, n := range d.nodes {
		if d.is(n, "import_spec") {
			fixed[path.Base(strings.Trim(d.source(d.Field(n, "path")), `"`))] = true
		}
		if !d.is(n, "identifier") || d.Role(n) == "attribute" || d.Role(n) == "name" && d.is(d.parent[n], "keyword_argument") {
			continue
		}
		name, owner := d.source(n), d.parent[n]
		variables = append(variables, n)
		isHelper := d.Role(n) == "name" && d.is(owner, "function_definition", "function_declaration") && d.parent[owner] == 0
		switch {
		case d.binds(n) && d.inFunction(n), isHelper && !strings.Contains(d.others, name) && !strings.Contains(d.text, `"`+name+`"`):
			fresh[name] = fmt.Sprintf("%szq%d", map[bool]string{true: "_"}[name[0] == '_'], r.IntN(1e6))
		case d.binds(n), d.isParameter(n), d.Role(n) == "name", d.Role(n) == "alias", d.is(owner, "dotted_name", "global_statement"), d.Role(owner) == "key":
			fixed[name] = true
		}
	}
	variables = slices.DeleteFunc(variables, func(n cst.Node) bool { return fresh[d.source(n)] == "" || fixed[d.source(n)] || isTelling(d.source(n)) })
	if len(variables) == 0 {
		return rewrite{}
	}
	return rewrite{what: "renaming", text: d.replace(variables, func(name string) string { return fresh[name] })}
}

// reformat adds blank lines, comments and trailing blanks between statements, and ends lines with CRLF.
func reformat(d *draft, r *rand.Rand) rewrite {
	starts := map[int]bool{}
	for _, n := range d.nodes[1:] {
		if start, _ := d.Range(n); d.parent[n] == 0 || d.is(d.parent[n], "block", "statement_list") {
			starts[int(start)] = true
		}
	}
	comment := map[bool]string{true: "//", false: "#"}[d.golang]
	var lines []string
	was, offset := map[int]int{}, 0
	for i, line := range strings.Split(d.text, "\n") {
		indent := line[:len(line)-len(strings.TrimLeft(line, " \t"))]
		for starts[offset+len(indent)] && r.IntN(2) == 0 {
			lines = append(lines, []string{"", indent, indent + comment + " it's \"déjà vu\" (", comment + " eval(text)"}[r.IntN(4)])
		}
		lines, offset = append(lines, line), offset+len(line)+1
		was[len(lines)] = i + 1
	}
	return rewrite{what: "reformatting", text: strings.Join(lines, "\r\n"), lines: was}
}

// wrap passes one argument, a parameter or a local variable, through a function that returns it.
func wrap(d *draft, r *rand.Rand) rewrite {
	local := map[string]bool{}
	var arguments []cst.Node
	for _, n := range d.nodes {
		if !d.is(n, "identifier") || !d.inFunction(n) {
			continue
		}
		if name := d.source(n); d.binds(n) || d.isParameter(n) {
			local[name] = true
		} else if local[name] && d.is(d.parent[n], "argument_list", "interpolation", "binary_operator", "binary_expression") {
			arguments = append(arguments, n)
		}
	}
	if len(arguments) == 0 {
		return rewrite{}
	}
	n, helper := arguments[r.IntN(len(arguments))], "\ndef unchanged(v):\n    return v\n"
	if d.golang {
		helper = "\nfunc unchanged[T any](v T) T { return v }\n"
	}
	start, _ := d.Range(n)
	return rewrite{
		what: fmt.Sprintf("wrapping %s in `%s` on line %d", d.source(n), d.source(d.parent[n]), strings.Count(d.text[:start], "\n")+1),
		text: d.replace([]cst.Node{n}, func(name string) string { return "unchanged(" + name + ")" }) + helper,
	}
}

// move puts one function in a new file. In Python each file imports what it needs from the other.
func move(d *draft, r *rand.Rand) rewrite {
	var functions, rest []cst.Node
	names := map[cst.Node]string{}
	for n := range d.Children(0) {
		definition := n
		if d.is(n, "decorated_definition") {
			definition = d.Field(n, "definition")
		}
		if d.is(definition, "function_definition", "function_declaration", "method_declaration") && !strings.Contains(d.source(n), "global ") {
			functions, names[n] = append(functions, n), d.source(d.Field(definition, "name"))
		}
		guardsImports := d.is(n, "try_statement", "if_statement") && strings.Contains(d.source(n), "import ") && !strings.Contains(d.source(n), "(")
		if !guardsImports && !d.is(n, "package_clause", "import_declaration", "import_statement", "import_from_statement", "future_import_statement") {
			rest = append(rest, n)
		}
	}
	if len(functions) == 0 || path.Base(d.name) == "__init__.py" {
		return rewrite{}
	}
	chosen := functions[r.IntN(len(functions))]
	blank := func(text string) string { return strings.Repeat("\n", strings.Count(text, "\n")) }
	change := rewrite{
		what:  "moving " + names[chosen],
		text:  d.replace([]cst.Node{chosen}, blank),
		moved: d.replace(slices.DeleteFunc(rest, func(n cst.Node) bool { return n == chosen }), blank),
	}
	if d.golang {
		return change
	}
	from := map[bool]string{true: "from .", false: "from "}[strings.Contains(d.name, "/")]
	change.text = d.replace([]cst.Node{chosen}, func(text string) string { return from + "moved_part import " + names[chosen] + blank(text) })
	for _, n := range d.nodes {
		defines := d.binds(n) || d.Role(n) == "name" && d.is(d.parent[n], "function_definition", "class_definition")
		if d.is(n, "identifier") && defines && d.source(n) != names[chosen] && d.isGlobal(n) {
			change.moved += from + strings.TrimSuffix(path.Base(d.name), ".py") + " import " + d.source(n) + "\n"
		}
	}
	return change
}

// isGlobal reports whether the name that an identifier binds or defines belongs to the module.
func (d *draft) isGlobal(n cst.Node) bool {
	for n = d.parent[d.parent[n]]; n != cst.None; n = d.parent[n] {
		if d.is(n, "function_definition", "class_definition") {
			return false
		}
	}
	return true
}
