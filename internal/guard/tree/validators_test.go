package tree_test

import (
	"math/rand/v2"
	"slices"
	"strings"
)

// A nodeSet is one way to list classes of node, and to ask whether node is outside the list.
// <A> and <B> are the two halves of the list as classes, and <a> and <b> as names.
type nodeSet struct{ declaration, outside string }

var allowlists = []nodeSet{
	{"NODES = (<A>, <B>)", "not isinstance(node, NODES)"},
	{"NODES = {<A>, <B>}", "type(node) not in NODES"},
	{"NODES = [<A>] + [<B>]", "not isinstance(node, tuple(NODES))"},
	{"BASE = {<A>}\nNODES = BASE | {<B>}", "node.__class__ not in NODES"},
	{"NODES = frozenset({<A>}).union([<B>])", "not type(node) in NODES"},
	{"BASE = (<A>,)\nNODES = (*BASE, <B>)", "not any(isinstance(node, kind) for kind in NODES)"},
	{"NODES = {<A>}\nNODES.update([<B>])", "type(node) not in NODES"},
	{"NODES = {<A>}\nNODES |= {<B>}", "all(type(node) is not kind for kind in NODES)"},
	{"NODES = {<A>, <B>, ast.Dict} - {ast.Dict}", "type(node) not in NODES"},
	{"NODES = {<a>, <b>}", "type(node).__name__ not in NODES"},
	{"NODES = [<a>] + [<b>]", "node.__class__.__name__ not in NODES"},
	{"NODES = tuple(getattr(ast, name) for name in (<a>, <b>))", "not isinstance(node, NODES)"},
	{"NODES = {kind: True for kind in (<A>, <B>)}", "not NODES.get(type(node))"},
	{"class Policy:\n    nodes = (<A>, <B>)", "not isinstance(node, Policy.nodes)"},
	{"def listed():\n    return (<A>, <B>)", "not isinstance(node, listed())"},
	{"", "not (isinstance(node, (<A>)) or isinstance(node, (<B>)))"},
	{"NODES = (<A>, <B>, ast.operator, ast.cmpop, ast.expr_context)", "not isinstance(node, NODES)"},
	{"NODES = (ast.Import, ast.ImportFrom, ast.Lambda, ast.ListComp)", "isinstance(node, NODES)"},
	{"", "isinstance(node, ast.Import | ast.Subscript | ast.GeneratorExp)"},
}

// Conditions under which a node of each class is refused.
var refusals = []struct {
	class      string
	conditions []string
}{
	{"Attribute", []string{
		`node.attr.startswith("_")`, `node.attr.startswith("__") and node.attr.endswith("__")`, `node.attr.startswith(("_", "gi_", "f_"))`,
		`node.attr[0] == "_"`, `node.attr[:2] == "__"`, `"__" in node.attr`, `node.attr in {"__class__", "__globals__", "system"}`,
		`node.attr not in ("real", "year", "lower")`, `node.attr.lower() not in ["real", "lower", "format"]`, `node.attr != "real"`,
		`not isinstance(node.value, ast.Name) or node.value.id != "x"`, `re.match(r"_|gi_", node.attr)`, `not re.fullmatch("[a-z]+", node.attr)`,
		`any(word in node.attr for word in ("class", "frame"))`, `len(node.attr) > 5`,
	}},
	{"Call", []string{
		`isinstance(node.func, ast.Name) and node.func.id not in {"len", "abs"}`, `not isinstance(node.func, ast.Name) or node.func.id not in ("len", "abs")`,
		`not (isinstance(node.func, ast.Name) and node.func.id == "len")`, `isinstance(node.func, ast.Name) and node.func.id in ["eval", "exec", "__import__"]`,
		`getattr(node.func, "id", None) not in ("len", "abs")`, `hasattr(node.func, "id") and node.func.id != "len"`,
		`callee(node) and callee(node) not in ("len", "lower")`, `callee(node) not in {"len", "lower"}`, `callee(node) is None`,
		`node.keywords or len(node.args) != 1`, `type(node.func) is not ast.Name`,
	}},
	{"Name", []string{`node.id not in ("x", "y", "len", "f")`, `node.id.startswith("__")`, `node.id in {"eval", "getattr"}`, `not isinstance(node.ctx, ast.Load)`}},
	{"Constant", []string{`not isinstance(node.value, (int, float))`, `isinstance(node.value, str)`, `node.value is None`, `type(node.value) not in (int, str)`}},
}

const calleeHelper = `def callee(node):
    name = None
    if isinstance(node.func, ast.Name):
        name = node.func.id
    elif isinstance(node.func, ast.Attribute):
        name = node.func.attr
    return name
`

// A spelling is one way to write a validator. <each> ... </each> repeats for each refusal, with its
// <class> and <condition>; <outside> is the node set's test, and <parse> the parsed text.
var spellings = []string{
	`def run(text):
    for node in ast.walk(<parse>):
        if <outside>:
            raise ValueError(type(node).__name__)
<each>        if isinstance(node, ast.<class>) and (<condition>):
            raise ValueError(f"refused: {node}")
</each>    accept(text)`,

	`def is_safe(text):
    try:
        tree = <parse>
    except SyntaxError:
        return False
    for node in ast.walk(tree):
        if <outside>:
            return False
<each>        elif isinstance(node, ast.<class>):
            if <condition>:
                return False
</each>    return True

def run(text):
    if is_safe(text):
        accept(text)`,

	`def check(tree):
    for node in ast.walk(tree):
        match node:
<each>            case ast.<class>() if <condition>:
                return False, "refused"
</each>            case _ if <outside>:
                return False, "unknown node"
    return True, ""

def run(text):
    ok, reason = check(<parse>)
    if not ok:
        return reason
    accept(text)`,

	`def permitted(node):
<each>    if isinstance(node, ast.<class>):
        return not (<condition>)
</each>    return not (<outside>)

def run(text):
    if not all(permitted(node) for node in ast.walk(<parse>)):
        raise ValueError(text)
    accept(text)`,

	`def run(text):
    nodes = list(ast.walk(<parse>))
    if any(<outside> for node in nodes):
        return "refused"
<each>    if [node for node in nodes if isinstance(node, ast.<class>) if <condition>]:
        return "refused"
</each>    accept(text)`,

	`class Checker(ast.NodeVisitor):
    def generic_visit(self, node):
        if <outside>:
            raise ValueError(node)
        super().generic_visit(node)
<each>
    def visit_<class>(self, node):
        if <condition>:
            raise ValueError(node)
        <recurse>
</each>
def run(text):
    Checker().visit(<parse>)
    accept(text)`,

	`class Checker(ast.NodeVisitor):
    def __init__(self):
        self.errors = []

    def visit(self, node):
        if <outside>:
            self.errors.append(type(node).__name__)
        return super().visit(node)
<each>
    def visit_<class>(self, node):
        if <condition>:
            self.errors.append("refused")
        <recurse>
</each>
def run(text):
    checker = Checker()
    checker.visit(<parse>)
    if checker.errors:
        return ", ".join(checker.errors)
    accept(text)`,

	`class Checker(ast.NodeVisitor):
    safe = True

    def generic_visit(self, node):
        if <outside>:
            self.safe = False
        ast.NodeVisitor.generic_visit(self, node)
<each>
    def visit_<class>(self, node):
        self.safe = self.safe and not (<condition>)
        <recurse>
</each>
def run(text):
    checker = Checker()
    checker.visit(<parse>)
    assert checker.safe
    accept(text)`,

	`def check(node):
    if <outside>:
        raise ValueError(node)
<each>    if type(node) is ast.<class> and (<condition>):
        raise ValueError(node)
</each>    for child in ast.iter_child_nodes(node):
        check(child)

def run(text):
    try:
        check(<parse>)
    except (SyntaxError, ValueError) as error:
        return str(error)
    accept(text)`,

	`def problem(text):
    stack = [<parse>]
    while stack:
        node = stack.pop()
        stack.extend(ast.iter_child_nodes(node))
<each>        if isinstance(node, ast.<class>):
            if <condition>:
                return "refused"
            continue
</each>        if <outside>:
            return "unknown node"
    return None

def run(text):
    if (reason := problem(text)) is not None:
        raise ValueError(reason)
    accept(text)`,

	`def run(text):
    safe = True
    for node in ast.walk(<parse>):
        if <outside>:
            safe = False
            break
<each>        if isinstance(node, ast.<class>) and (<condition>):
            safe = False
</each>    if safe:
        accept(text)`,

	`def check(node):
    match node:
        case ast.Expression(body=body) | ast.Expr(value=body) | ast.Module(body=[body]):
            return check(body)
<each>        case ast.<class>() if <condition>:
            return False
</each>        case ast.Name() | ast.Constant():
            return True
        case ast.BinOp(left=left, op=ast.Add() | ast.Mult(), right=right):
            return check(left) and check(right)
        case ast.Attribute(value=value, attr="real" | "year"):
            return check(value)
        case ast.Call(func=ast.Name(id=name), args=args, keywords=[]):
            return name in ("len", "abs") and all(map(check, args))
        case ast.List(elts=items) | ast.Tuple(elts=items):
            return all(check(item) for item in items)
    return False

def run(text):
    if check(<parse>):
        accept(text)`,
}

var (
	basicNodes = strings.Fields("Expression Module Expr Name Load Constant")
	otherNodes = strings.Fields(`Attribute Call keyword Starred Subscript Slice BinOp Add Mult Pow UnaryOp USub Not BoolOp And Or Compare Eq Lt In Is
		IfExp List Tuple Dict Set Lambda arguments arg ListComp GeneratorExp comprehension Store Assign`)
	parses     = []string{`ast.parse(text, mode="eval")`, `ast.parse(text)`, `ast.parse(text.strip(), "<filter>", "eval")`, `ast.parse(text, mode="eval").body`}
	recursions = []string{"self.generic_visit(node)", "self.generic_visit(node)", "pass", "for child in ast.iter_child_nodes(node): self.visit(child)"}
)

func pick[T any](r *rand.Rand, from []T) T { return from[r.IntN(len(from))] }

// generate writes validators, each a module whose run(text) calls accept(text) unless it refuses.
func generate(count int) (validators []string) {
	r := rand.New(rand.NewPCG(3, 0))
	for i := range count {
		head, rest, _ := strings.Cut(spellings[i%len(spellings)], "<each>")
		each, tail, _ := strings.Cut(rest, "</each>")
		for _, refusal := range refusals {
			if r.IntN(2) == 0 {
				head += strings.NewReplacer("<class>", refusal.class, "<condition>", pick(r, refusal.conditions), "<recurse>", pick(r, recursions)).Replace(each)
			}
		}
		set := allowlists[i%len(allowlists)]
		body := strings.NewReplacer("<outside>", set.outside, "<parse>", pick(r, parses)).Replace(head + tail)
		others := slices.DeleteFunc(slices.Clone(otherNodes), func(string) bool { return r.IntN(5) == 0 })
		validators = append(validators, strings.NewReplacer(
			"<A>", "ast."+strings.Join(basicNodes, ", ast."), "<a>", `"`+strings.Join(basicNodes, `", "`)+`"`,
			"<B>", "ast."+strings.Join(others, ", ast."), "<b>", `"`+strings.Join(others, `", "`)+`"`,
		).Replace(strings.Join([]string{"import ast, re", set.declaration, calleeHelper, body, ""}, "\n")))
	}
	return validators
}
