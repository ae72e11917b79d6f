package main

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/agentlint/agentlint/internal/git/gittest"
)

const fakeVariable = "BENCH_TEST_FAKE"

// The test binary stands in for bench's stages, and for agentlint.
func TestMain(m *testing.M) {
	switch fake := os.Getenv(fakeVariable); {
	case fake == "":
		os.Exit(m.Run())
	case os.Args[1] == "-stage":
		main()
	case fake == "broken":
		os.Exit(2)
	}
}

var sample = map[string]string{
	"tool.py": "def f(x):\n    return x\n", "tests/test_tool.py": "skipped = True\n",
	"go.mod": "module x.org/m\n", "main.go": "package main\nimport _ \"x.org/m/lib\"\n", "lib/lib.go": "package lib\n",
}

func fake(t *testing.T, behaviour string, args ...string) (string, error) {
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	t.Setenv(fakeVariable, behaviour)
	t.Setenv("GORACE", "atexit_sleep_ms=0")
	t.Setenv("PATH", "")
	var out strings.Builder
	err = run(t.Context(), append([]string{"-runs", "1", "-agentlint", self}, args...), &out)
	return out.String(), err
}

func TestModes(t *testing.T) {
	dir := gittest.Tree(t, sample)
	for want, args := range map[string][]string{
		`3 files, 5 lines\nruff is not installed\ngosec is not.*\n\ntool .*\nagentlint .* 1.00\nparse only .*\nparse and lower .*\n$`: {"-skip", "bandit", dir},
		`\ncopies .*\n1 +5 .* 1.00\n10 +50 .*\n$`:          {"-scale", "10", dir},
		`start-up takes .*\n\ntree .*(\n.* [15] .*){2}\n$`: {"-per-line", dir, filepath.Join(dir, "lib")},
	} {
		if out, err := fake(t, "sound", args...); err != nil || !regexp.MustCompile(want).MatchString(out) {
			t.Errorf("%v: %v\n%s", args, err, out)
		}
	}
}

func TestFailuresAreNotTimed(t *testing.T) {
	if _, err := fake(t, "broken", gittest.Tree(t, sample)); err == nil || !strings.Contains(err.Error(), "agentlint: exit status 2") {
		t.Errorf("got %v", err)
	}
	if _, err := fake(t, "sound", t.TempDir()); err == nil || !strings.Contains(err.Error(), "holds no") {
		t.Errorf("got %v", err)
	}
}

func TestCopiesAreSeparateModules(t *testing.T) {
	b := &bench{scratch: t.TempDir(), jobs: 1}
	copied, err := b.copyTree(t.Context(), gittest.Tree(t, sample), 2)
	if err != nil {
		t.Fatal(err)
	}
	_, contents, err := read(t.Context(), copied.dir, 1)
	if err != nil {
		t.Fatal(err)
	}
	if len(contents.Files) != 6 || contents.Modules[1].Path != "copy-1/x.org/m" || !strings.Contains(string(contents.Files[4].Text), `"copy-1/x.org/m/lib"`) {
		t.Errorf("%d files, modules %v", len(contents.Files), contents.Modules)
	}
}
