package engine_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/agentlint/agentlint/internal/engine"
	"github.com/agentlint/agentlint/internal/finding"
)

// numbered repeats a format, in which %[1]d counts from 0 and %[2]d from 1.
func numbered(count int, format string) string {
	var b strings.Builder
	for i := range count {
		fmt.Fprintf(&b, format, i, i+1)
	}
	return b.String()
}

// Each program has its flaw on its last line. Some would never end if work or memory had no bound.
func TestUnusualProgramsKeepTheirFinding(t *testing.T) {
	const tool = "@agents.function_tool\ndef work(text: str):\n"
	for name, source := range map[string]string{
		"doubling validator":  tool + "    for n in ast.walk(ast.parse(text)):\n        s = 'a'\n        while n: s = s + s\n    eval(text)",
		"tabs and form feeds": "\f" + tool + "\tif text:\n\t\teval(text)",
		"names in NFKC":       tool + "    ｅｖａｌ(ｔext)",
		"Python 3.14":         tool + "    try: t\"{text!r}\"\n    except A, B: pass\n    eval(f\"{text + f\"{\"a\"}\"}\")",
		"lazy imports":        "lazy from os import system\n" + tool + "    system(text)",
		"unpacked lists":      tool + "    for code in [*('1', text) for _ in os.a()]: eval(code)",
		"unpacked dicts":      tool + "    eval({**d for d in [{'code': text}]}['code'])",
		"long sum":            tool + `    os.system("ls " + text` + strings.Repeat(` + "a"`, 1500) + ")",
		"long method chain":   tool + "    eval(text" + strings.Repeat(".a()", 200) + ")",
		"many comments":       tool + strings.Repeat("    # a\n", 20_000) + "    eval(text)",
		"many branches":       tool + "    c = 'ls '\n" + numbered(100, "    if os.a(%[1]d): c += '%[2]d' + text\n") + "    os.system(c)",
		"many callers":        numbered(1000, "@agents.function_tool\ndef t%[1]d(text): work(text, %[2]d)\n") + "def work(text, n): eval(text)",
		"large registry":      "def add(f): agents.function_tool(f)\n" + numbered(100, "def t%[1]d(text): print(%[2]d)\nadd(t%[1]d)\n") + "add(lambda text: eval(text))",
		"large table":         "TOOLS = {}\n" + numbered(100, "def t%[1]d(text): print(%[2]d)\nTOOLS['%[1]d'] = t%[1]d\n") + "TOOLS['last'] = lambda text: eval(text)",
		"long list":           numbered(100, "def t%[1]d(text): print(%[2]d)\n") + "for f in every(): agents.function_tool(f)\ndef every(): return [" + numbered(100, "t%[1]d, ") + "lambda text: eval(text)]",
		"table of rows":       "TOOLS = {\n" + numbered(14, "'%[1]d': (lambda text: %[2]d, 'Counts.'),\n") + "'last': (lambda text: eval(text), 'Runs.')}",
		"deep calls":          tool + "    f0(text)\n" + numbered(2000, "def f%[1]d(text): f%[2]d(text)\n") + "def f2000(text): eval(text)",
		"doubling constants":  "a0 = 'ls '\n" + numbered(60, "a%[2]d = a%[1]d + a%[1]d\n") + tool + "    os.system(a60 + text)",
		"inheritance cycle":   tool + "    A().m(text)\nclass A(B, A):\n    def m(self, v): self.n(v)\nclass B(A):\n    def n(self, v): self.m(v); eval(v)",
		"deep inheritance":    "class C0: pass\n" + numbered(300, "class C%[2]d(C%[1]d):\n    def m%[1]d(self, v): self.x = v\n") + tool + "    Last().m7(text)\nclass Last(C300):\n    def run(self): eval(self.x)",
		"many type tests":     numbered(500, "class C%[1]d: n = %[2]d\n") + tool + numbered(500, "    if isinstance(text, C%[1]d): return run(text, %[2]d)\n") + "def run(r, n): eval(r.code)",
		"many hand-backs":     "def same(v): return v\n" + tool + "    r = os.a()\n" + strings.Repeat("    same(r).seen.append(text)\n", 3000) + "    if r.seen[0]: eval(r.seen[0])",
		"endless validator":   "def v(n): return v(n) or v(n)\n" + tool + "    if v(ast.parse(text)): eval(text)",
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			source := "import agents, ast, os\n" + source
			result, err := engine.Analyze(program(t, "tool.py", source+"\n"))
			if err != nil {
				t.Fatal(err)
			}
			last := strings.Count(source, "\n") + 1
			if !slices.ContainsFunc(result.Findings, func(f finding.Finding) bool { return f.Span.From().Line == last }) {
				t.Errorf("nothing is reported on line %d; the problems are %v", last, result.Problems)
			}
		})
	}
}
