package project

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/agentlint/agentlint/internal/git/gittest"
)

// tree makes empty files. An empty .git folder is enough to mark a work tree.
func tree(t *testing.T, paths string) string {
	t.Helper()
	files := map[string]string{}
	for path := range strings.FieldsSeq(paths) {
		files[path] = ""
	}
	return gittest.Tree(t, files)
}

func load(t *testing.T, cwd string, options Options, args ...string) (*Project, *Contents) {
	t.Helper()
	p, err := Locate(t.Context(), cwd, args, options.IncludeTests)
	if err != nil {
		t.Fatal(err)
	}
	options.Jobs = 3
	c, err := p.Load(t.Context(), options)
	if err != nil {
		t.Fatal(err)
	}
	return p, c
}

func wantFiles(t *testing.T, c *Contents, want string) {
	t.Helper()
	var got []string
	for _, f := range c.Files {
		got = append(got, f.Path)
	}
	if !slices.Equal(got, strings.Fields(want)) {
		t.Errorf("files:\n got %v\nwant %v", got, strings.Fields(want))
	}
}

func wantProblems(t *testing.T, c *Contents, want ...string) {
	t.Helper()
	var got []string
	for _, p := range c.Problems {
		got = append(got, fmt.Sprintf("%s skipped=%t %s", p.Path, p.Skipped, p.Message))
	}
	if !slices.EqualFunc(got, want, strings.HasPrefix) {
		t.Errorf("problems:\n got %q\nwant %q", got, want)
	}
}

func TestDefaultSkips(t *testing.T) {
	const kept = `.github/triage.py agent/build/plan.py agent/env/shell.py agent/testing/fake.py agent/third_party/__init__.py
		agent/tools/run.py agent/venv/make.py contest.py examples/demo.py gui.pyw latest_news.py main.go test_helper.go`
	const tests = "a_test.go a_test.py conftest.py test/a.py test_a.py testdata/a.go tests/a.py"
	dir := tree(t, kept+" "+tests+` .git/HEAD stub.pyi README.md ._main.go .#lock.py vendor/a.go third_party/a.py
		node_modules/a.py env/pyvenv.cfg env/bin/a.py conda/conda-meta/history conda/a.py lib/site-packages/a.py
		build/bdist.linux/x build/lib/a.py .ipynb_checkpoints/a.ipynb clone/.git/HEAD clone/a.py`)

	_, c := load(t, dir, Options{})
	wantFiles(t, c, kept)
	wantProblems(t, c)

	_, c = load(t, dir, Options{IncludeTests: true})
	wantFiles(t, c, strings.Join(slices.Sorted(strings.FieldsSeq(kept+" "+tests)), " "))
}

func TestFoldersAboveTheProjectDoNotCount(t *testing.T) {
	for _, above := range []string{"build", ".cache", "tests", "vendor"} {
		dir := tree(t, above+"/checkout/.git/HEAD "+above+"/checkout/a.py")
		pattern, _ := NewPattern(dir, above)
		_, c := load(t, filepath.Join(dir, above, "checkout"), Options{Exclude: []Pattern{pattern}})
		wantFiles(t, c, "a.py")
	}
}

func TestGitignore(t *testing.T) {
	dir := tree(t, "a.py out/a.py gen_a.py sub/gen_keep.py sub/gen_b.py sub/local.py local.py private.py env/tracked.py env/stray.py")
	gittest.Run(t, dir, "init", "--quiet")
	gittest.Write(t, dir, map[string]string{
		".gitignore":        "\ufeffout/\r\ngen_*.py\r\nenv/\r\n",
		"sub/.gitignore":    "!gen_keep.py\n/local.py\n",
		".git/info/exclude": "private.py\n",
	})
	gittest.Run(t, dir, "add", "--force", "env/tracked.py")
	_, c := load(t, dir, Options{})
	wantFiles(t, c, "a.py env/tracked.py local.py sub/gen_keep.py")

	p, c := load(t, dir, Options{}, "out")
	if p.Root != filepath.Join(dir, "out") || p.Enclosing != dir {
		t.Errorf("an ignored folder is not its own project: %+v", p)
	}
	wantFiles(t, c, "a.py")
}

func TestArguments(t *testing.T) {
	const paths = "app/a.py app/deep/b.py apple.py lib/c.py tests/helper.py tests/test_a.py testdata/x/d.py testdata/x/e.py"
	const project = "app/a.py app/deep/b.py apple.py lib/c.py"
	inGit, loose := tree(t, paths+" .git/HEAD"), tree(t, paths)
	for _, test := range []struct {
		name, dir, cwd, args, root, files, selected string
	}{
		{"no argument", inGit, ".", "", ".", project, project},
		{"from a subfolder", inGit, "app", "./...", ".", project, "app/a.py app/deep/b.py"},
		{"a folder", inGit, ".", "app/", ".", project, "app/a.py app/deep/b.py"},
		{"a pattern above", inGit, "lib", "../app/deep/...", ".", project, "app/deep/b.py"},
		{"files", inGit, ".", "apple.py lib/c.py", ".", project, "apple.py lib/c.py"},
		{"a skipped folder", inGit, ".", "testdata/x/...", "testdata/x", "d.py e.py", "d.py e.py"},
		{"a skipped folder as well", inGit, ".", "lib tests", ".", project + " tests/helper.py", "lib/c.py tests/helper.py"},
		{"a skipped file", inGit, ".", "testdata/x/d.py", ".", project + " testdata/x/d.py testdata/x/e.py", "testdata/x/d.py"},
		{"a test file", inGit, ".", "tests/test_a.py", ".", project + " tests/helper.py tests/test_a.py", "tests/test_a.py"},
		{"no git: a folder", loose, ".", "app", "app", "a.py deep/b.py", "a.py deep/b.py"},
		{"no git: a file", loose, ".", "app/a.py", ".", project, "app/a.py"},
		{"no git: a file elsewhere", loose, "lib", "../app/a.py", "app", "a.py deep/b.py", "a.py"},
		{"no git: two folders", loose, ".", "app/deep lib", ".", "app/deep/b.py lib/c.py", "app/deep/b.py lib/c.py"},
		{"no git: overlapping", loose, ".", "app app/deep", "app", "a.py deep/b.py", "a.py deep/b.py"},
	} {
		t.Run(test.name, func(t *testing.T) {
			p, c := load(t, filepath.Join(test.dir, test.cwd), Options{}, strings.Fields(test.args)...)
			if want := filepath.Join(test.dir, test.root); p.Root != want {
				t.Errorf("root = %s, want %s", p.Root, want)
			}
			wantFiles(t, c, test.files)
			c.Files = slices.DeleteFunc(c.Files, func(f *File) bool { return !p.Selects(f.Path) })
			wantFiles(t, c, test.selected)
		})
	}
	if _, err := Locate(t.Context(), loose, []string{"nope/..."}, false); err == nil || !strings.HasPrefix(err.Error(), "nope/...: ") {
		t.Errorf("a missing argument gave %v", err)
	}
}

func TestExcludes(t *testing.T) {
	dir := tree(t, ".git/HEAD a.py gen/a.py src/gen/b.py src/b_pb2.py test_a.py")
	for text, want := range map[string]string{
		"gen":                     "a.py src/b_pb2.py",
		"gen/":                    "a.py src/b_pb2.py",
		"/gen":                    "a.py src/b_pb2.py src/gen/b.py",
		"./gen/...":               "a.py src/b_pb2.py src/gen/b.py",
		filepath.Join(dir, "gen"): "a.py src/b_pb2.py src/gen/b.py",
		`src\gen`:                 "a.py gen/a.py src/b_pb2.py",
		"*_pb2.py":                "a.py gen/a.py src/gen/b.py",
		"src/**/b*.{py,go}":       "a.py gen/a.py",
	} {
		pattern, err := NewPattern(dir, text)
		if err != nil {
			t.Fatal(err)
		}
		_, c := load(t, dir, Options{Exclude: []Pattern{pattern}})
		wantFiles(t, c, want)
	}
	for _, text := range []string{"", "/", ".", "[a", "!keep.py"} {
		if _, err := NewPattern(dir, text); err == nil {
			t.Errorf("the pattern %q was accepted", text)
		}
	}

	pattern, _ := NewPattern(dir, "gen")
	_, c := load(t, dir, Options{Exclude: []Pattern{pattern}, ForceExclude: true}, "src/gen/b.py", "test_a.py", "a.py")
	wantFiles(t, c, "a.py src/b_pb2.py")
	if want := []string{"src/gen/b.py", "test_a.py"}; !slices.Equal(c.NamedButLeftOut, want) {
		t.Errorf("NamedButLeftOut = %v, want %v", c.NamedButLeftOut, want)
	}
}

func TestScripts(t *testing.T) {
	dir := gittest.Tree(t, map[string]string{
		"a": "#!/usr/bin/env python3\n", "b": "#!/usr/bin/python3.12 -u\r\n", "c": "#!/usr/bin/env -S uv run --script\n",
		"sh": "#!/bin/sh\npython x\n", "Makefile": "all:\n\tpython x\n", "tool": "\x7fELF\x00", "x": "#!/opt/python/bin/ruby\n",
		"named.cgi": "#!/usr/bin/python\n",
	})
	_, c := load(t, dir, Options{})
	wantFiles(t, c, "a b c")
	wantProblems(t, c)

	_, c = load(t, dir, Options{ForceExclude: true}, "named.cgi", "Makefile")
	wantFiles(t, c, "a b c named.cgi")
	wantProblems(t, c, "Makefile skipped=false not Python or Go")
}

func TestModules(t *testing.T) {
	dir := gittest.Tree(t, map[string]string{
		"go.mod": "// comment\r\nmodule example.com/m\r\n", "pkg/tools/a.go": "",
		"pkg/plugin/go.mod": `module "example.com/plugin"`, "bad/go.mod": "go 1.22\n",
	})
	_, c := load(t, dir, Options{})
	if want := []Module{{".", "example.com/m"}, {"pkg/plugin", "example.com/plugin"}}; !slices.Equal(c.Modules, want) {
		t.Errorf("modules = %v, want %v", c.Modules, want)
	}
	wantProblems(t, c, "bad/go.mod skipped=false no module directive")

	_, c = load(t, dir, Options{}, "pkg")
	if want := []Module{{".", "example.com/m/pkg"}, {"plugin", "example.com/plugin"}}; !slices.Equal(c.Modules, want) {
		t.Errorf("modules below go.mod = %v, want %v", c.Modules, want)
	}
}

func TestBadFilesDoNotCostTheRest(t *testing.T) {
	dir := gittest.Tree(t, map[string]string{"binary.py": "\x89PNG\x00", "caf\u00e9 #1.py": "", "huge.py": ""})
	if err := os.Truncate(filepath.Join(dir, "huge.py"), 50<<20); err != nil {
		t.Fatal(err)
	}
	_, c := load(t, dir, Options{})
	if len(c.Files) != 1 || c.Files[0].Path != "caf\u00e9 #1.py" {
		t.Errorf("files = %v", c.Files)
	}
	wantProblems(t, c, "binary.py skipped=true binary data", "huge.py skipped=true too large: 50.0 MiB, and the limit is 5 MiB")
}

func TestCancelledLoad(t *testing.T) {
	p, _ := load(t, tree(t, "a.py"), Options{})
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := p.Load(ctx, Options{}); !errors.Is(err, context.Canceled) {
		t.Errorf("err = %v", err)
	}
}

func TestConfigFolders(t *testing.T) {
	dir := tree(t, ".git/HEAD python/pkg/a.py")
	python := filepath.Join(dir, "python")
	for _, test := range []struct {
		cwd, arg string
		want     []string
	}{
		{dir, "python", []string{python, dir}},
		{python, "./...", []string{python, dir}},
		{dir, "python/pkg/a.py", []string{dir}},
	} {
		if p, _ := load(t, test.cwd, Options{}, test.arg); !slices.Equal(p.ConfigFolders(), test.want) {
			t.Errorf("%s: got %v, want %v", test.arg, p.ConfigFolders(), test.want)
		}
	}
}

func TestToolThatRunsTestsIsNoTest(t *testing.T) {
	dir := gittest.Tree(t, map[string]string{
		"agent/tools/test_runner.py": "class TestRunner(Tool):\n    def run(self): ...\n",
		"agent/tools/test_shell.py":  "def test_quotes(): ...\n",
		"agent/test_manual.py":       "print(1)\n",
	})
	_, c := load(t, dir, Options{})
	wantFiles(t, c, "agent/tools/test_runner.py")
}
