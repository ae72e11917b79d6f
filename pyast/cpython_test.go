package pyast_test

import (
	"encoding/json"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/agentlint/agentlint/internal/ir"
	"github.com/agentlint/agentlint/pyast"
)

// census prints, for each file of the standard library that CPython parses,
// its functions, classes and calls, and whether it compiles. It leaves out the
// calls that lowering drops on purpose: those in annotations, and any() or all()
// over a comprehension.
const census = `
import ast, json, pathlib, sys, sysconfig, warnings
warnings.simplefilter("ignore")

def walk(node):
    yield node
    for name, value in ast.iter_fields(node):
        if name not in ("annotation", "returns", "type_params") and type(node).__name__ != "TypeAlias":
            for child in value if isinstance(value, list) else [value]:
                if isinstance(child, ast.AST):
                    yield from walk(child)

def quantifier(n):
    return getattr(n.func, "id", "") in ("any", "all") and n.args and isinstance(n.args[0], (ast.GeneratorExp, ast.ListComp))

def compiles(path):
    try:
        return bool(compile(path.read_bytes(), path, "exec"))
    except SyntaxError:
        return False

found = {}
for path in sorted(pathlib.Path(sysconfig.get_path("stdlib")).glob(sys.argv[1])):
    try:
        nodes = list(walk(ast.parse(path.read_text("utf-8"))))
    except (SyntaxError, ValueError, RecursionError):
        continue
    if "site-packages" not in path.parts:
        found[str(path)] = {"Compiles": compiles(path), "Counts": [
            sum(isinstance(n, (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda)) for n in nodes),
            sum(isinstance(n, ast.ClassDef) for n in nodes),
            sum(isinstance(n, ast.Call) and not quantifier(n) for n in nodes),
        ]}
print(json.dumps(found))
`

// TestAgreesWithCPython compares the top level of the standard library, or all of it with AGENTLINT_LONG set.
func TestAgreesWithCPython(t *testing.T) {
	if _, err := exec.LookPath("python3"); err != nil && os.Getenv("CI") == "" {
		t.Skip("python3 is not installed")
	}
	glob := "*.py"
	if os.Getenv("AGENTLINT_LONG") != "" {
		glob = "**/*.py"
	}
	out, err := exec.CommandContext(t.Context(), "python3", "-c", census, glob).Output()
	if err != nil {
		t.Fatal(err)
	}
	var want map[string]struct {
		Counts   [3]int
		Compiles bool
	}
	if err := json.Unmarshal(out, &want); err != nil || len(want) < 100 {
		t.Fatalf("%d files: %v", len(want), err)
	}
	for path, cpython := range want {
		src, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		file, err := pyast.Lower(src, nil)
		if err == nil {
			err = file.Verify(len(src))
		}
		if err != nil {
			t.Errorf("%s: %.300v", path, err)
			continue
		}
		got := [3]int{len(file.Funcs) - 1, len(file.Classes)}
		for _, f := range file.Funcs {
			for _, in := range f.Instrs {
				if in.Op == ir.Call && in.Flags&ir.Decorates == 0 {
					got[2]++
				}
			}
		}
		if got != cpython.Counts {
			t.Errorf("%s: functions, classes and calls are %v; CPython has %v", path, got, cpython.Counts)
		}
		if !cpython.Compiles {
			continue // its test suite has files that are invalid on purpose, where a warning is right
		}
		for _, span := range file.Broken {
			t.Errorf("%s:%d: not read: %.60q", path, 1+strings.Count(string(src[:span.Start]), "\n"), src[span.Start:span.End])
		}
	}
	t.Logf("compared %d files", len(want))
}
