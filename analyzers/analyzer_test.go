package analyzers

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/analysis/analysistest"
	"golang.org/x/tools/txtar"
)

func extract(t *testing.T, name string) string {
	t.Helper()
	archive, err := txtar.ParseFile(filepath.Join("testdata", name))
	if err != nil {
		t.Fatal(err)
	}
	files, err := txtar.FS(archive)
	if err != nil {
		t.Fatal(err)
	}
	dir := t.TempDir()
	if err := os.CopyFS(dir, files); err != nil {
		t.Fatal(err)
	}
	return dir
}

func TestAnalyzer(t *testing.T) {
	if err := analysis.Validate([]*analysis.Analyzer{Analyzer}); err != nil {
		t.Fatal(err)
	}
	results := analysistest.Run(t, extract(t, "packages.txtar"), Analyzer, "./...")
	i := slices.IndexFunc(results, func(r *analysistest.Result) bool { return r.Action.Package.ID == "example.test/agent/v2/tools" })
	if i < 0 || len(results[i].Action.Diagnostics) != 1 {
		t.Fatal("the package tools does not have one diagnostic")
	}
	d := results[i].Action.Diagnostics[0]
	var trace []string
	for _, step := range d.Related {
		at := results[i].Action.Package.Fset.Position(step.Pos)
		trace = append(trace, fmt.Sprintf("%s:%d", filepath.Base(at.Filename), at.Line))
	}
	want := []string{"tools.go:12", "tools.go:13", "helper.go:5", "shell.go:5"}
	if trace = slices.Compact(trace); d.Category != "shell-injection" || !slices.Equal(trace, want) {
		t.Errorf("got %s through %v, want shell-injection through %v", d.Category, trace, want)
	}
}

func TestBudgetGoesToTheNearest(t *testing.T) {
	holes := []hole{{Rule: "shell-injection"}}
	dependencies := []unit{{Package: "near", Code: []byte("12")}, {Package: "far", Code: []byte("12"), Reported: holes}}
	units := newClosure(unit{Code: []byte("12")}, dependencies, 5).Units
	if units[0].Code == nil || units[1].Code == nil || units[2].Code != nil || !slices.Equal(units[2].Reported, holes) {
		t.Errorf("got %+v", units)
	}
	if sources, err := units[2].unpack(); sources != nil || err != nil {
		t.Errorf("a unit with no code gives %v, %v", sources, err)
	}
}

// golangci-lint's releases are built without cgo.
func TestBuildsWithoutCgo(t *testing.T) {
	build := exec.CommandContext(t.Context(), "go", "build", ".", "./golangci")
	build.Env = append(os.Environ(), "CGO_ENABLED=0")
	if out, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
}
