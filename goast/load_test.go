package goast

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/agentlint/agentlint/internal/git/gittest"
	"github.com/agentlint/agentlint/internal/project"
)

// In each layout main.go uses lib.Shell, which folds to "sh" only if the right package is found.
func TestLayouts(t *testing.T) {
	const lib = "package lib\nconst Shell = \"sh\""
	user := func(path string) string { return "package main\nimport \"" + path + "\"\nvar v = lib.Shell" }
	for name, c := range map[string]struct {
		files map[string]string
		paths string // of the Go files, in order
	}{
		"one module": {map[string]string{
			"go.mod": "module x.org/m/v2", "lib/lib.go": lib, "main.go": user("x.org/m/v2/lib"),
		}, "x.org/m/v2/lib x.org/m/v2"},
		"nested modules": {map[string]string{
			"go.mod": "module x.org/m", "in/go.mod": "module y.org/n", "in/lib/lib.go": lib, "inner/a.go": "package a", "main.go": user("y.org/n/lib"),
		}, "y.org/n/lib x.org/m/inner x.org/m"},
		"go.work": {map[string]string{
			"go.work": "use (\n./a\n./b\n)", "a/go.mod": "module x.org/a", "a/lib.go": lib, "b/go.mod": "module x.org/b", "b/main.go": user("x.org/a"),
		}, "x.org/a x.org/b"},
		"no go.mod": {map[string]string{
			"lib/lib.go": `package lib; const Shell = "no"`, "pkg/lib/lib.go": lib, "z/main.go": user("x.org/m/pkg/lib"),
		}, "_/lib _/pkg/lib _/z"},
		"several packages in a folder": {map[string]string{
			"go.mod": "module m", "lib/a_test.go": "package lib_test", "lib/gen.go": "package main", "lib/lib.go": lib, "main.go": user("m/lib"),
		}, "m/lib_test m/lib_main m/lib m"},
		"import cycle": {map[string]string{
			"go.mod": "module m", "a/a.go": "package a\nimport _ \"m/lib\"", "lib/lib.go": strings.Replace(lib, "\n", "\nimport (_ \"m/a\"; _ \"m/lib\")\n", 1), "main.go": user("m/lib"),
		}, "m/a m/lib m"},
	} {
		t.Run(name, func(t *testing.T) {
			p, err := project.Locate(t.Context(), gittest.Tree(t, c.files), nil, true)
			if err != nil {
				t.Fatal(err)
			}
			contents, err := p.Load(t.Context(), project.Options{IncludeTests: true})
			if err != nil {
				t.Fatal(err)
			}
			var paths []string
			var last string
			for _, out := range load(contents.Files, contents.Modules...) {
				if out.Err != nil {
					t.Fatal(out.Err)
				}
				paths, last = append(paths, out.File.Package), out.File.Funcs[0].String()
			}
			if got := strings.Join(paths, " "); got != c.paths || !strings.Contains(last, `const "sh"`) {
				t.Errorf("packages %s, want %s; main.go is\n%s", got, c.paths, last)
			}
		})
	}
}

// steps repeats a line with the numbers i+1 and i.
func steps(n int, line string) string {
	var text strings.Builder
	for i := range n {
		fmt.Fprintf(&text, line+"\n", i+1, i)
	}
	return text.String()
}

func TestLimits(t *testing.T) {
	nest := func(n int, left, right string) string {
		return strings.Repeat(left, n) + "x" + strings.Repeat(right, n)
	}
	cases := map[string]struct{ code, refusal string }{
		"a long sum":         {"var v = " + nest(1500, "", ` + "a"`), ""},
		"doubling constants": {"var v = c60\nconst c0 = \"x\"\n" + steps(60, "const c%d = c%[2]d + c%[2]d"), ""},
		"brackets":           {"var v = " + nest(100_000, "(", ")"), "brackets nest"},
		"hidden brackets":    {"var v = " + nest(300, `(")" + `, ")"), "brackets nest"},
		"blocks":             {"func f() " + nest(600, "{\n", "}\n"), "brackets nest"},
		"an endless sum":     {"var v = " + nest(30_000, "", "+x"), "syntax nests"},
		"variables times branches": {
			"func f() {\n" + steps(2000, "v%d := %d") + steps(2000, "if g(%d, %d) {}") + steps(2000, "g(v%d, %d)") + "}", "too many variables",
		},
	}
	for _, name := range slices.Sorted(maps.Keys(cases)) {
		c := cases[name]
		out := load([]*project.File{source("a.go", "package a\n"+c.code), source("b.go", "package a")})
		if err := out[0].Err; (err == nil) != (c.refusal == "") || err != nil && !strings.Contains(err.Error(), c.refusal) {
			t.Errorf("%s: got %v, want %q", name, err, c.refusal)
		}
		if out[1].Err != nil {
			t.Errorf("%s: the package's other file is lost: %v", name, out[1].Err)
		}
	}
}

func TestTypeCheckerIsAbandoned(t *testing.T) {
	defer func(usual time.Duration) { patience = usual }(patience)
	patience = 0
	out := load([]*project.File{source("a.go", "package a\ntype T0 int\n"+steps(20, "type T%d struct{ a, b T%d }"))})[0]
	if out.Err == nil || !strings.Contains(out.Err.Error(), "too complex") {
		t.Errorf("got %v", out.Err)
	}
}

func TestUnversioned(t *testing.T) {
	for written, want := range map[string]string{
		"github.com/jackc/pgx/v5/pgxpool": "github.com/jackc/pgx/pgxpool", "gopkg.in/yaml.v3": "gopkg.in/yaml",
		"github.com/openai/openai-go/v3": "github.com/openai/openai-go", "x.org/v8go": "x.org/v8go", "os/exec": "os/exec",
	} {
		if got := Unversioned(written); got != want {
			t.Errorf("%s: got %s", written, got)
		}
	}
}
