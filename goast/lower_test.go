package goast

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"github.com/agentlint/agentlint/internal/cst"
	"github.com/agentlint/agentlint/internal/ir/irtest"
	"github.com/agentlint/agentlint/internal/project"
)

func source(name, text string) *project.File {
	return &project.File{Path: name, Language: project.Go, Text: []byte(text)}
}

func load(files []*project.File, modules ...project.Module) []Lowered {
	return Load(files, Options{Modules: modules, Jobs: 2, Repair: cst.RepairGo, Outline: func(*project.File) bool { return true }})
}

func TestLower(t *testing.T) {
	irtest.Golden(t, func(t *testing.T, archive []txtar.File) string {
		var files []*project.File
		for _, file := range archive {
			files = append(files, source(file.Name, string(file.Data)))
		}
		var text strings.Builder
		for i, out := range load(files, project.Module{Dir: ".", Path: "a"}) {
			fmt.Fprintf(&text, "# %s\n", files[i].Path)
			if out.Err != nil {
				fmt.Fprintf(&text, "refused: %v\n", out.Err)
			} else {
				text.WriteString(irtest.Print(t, out.File, files[i].Text))
			}
		}
		return text.String()
	})
}

// TestStandardLibrary verifies the IR of go/..., or of the whole library with AGENTLINT_LONG set.
func TestStandardLibrary(t *testing.T) {
	root, err := exec.CommandContext(t.Context(), "go", "env", "GOROOT").Output()
	if err != nil {
		t.Skip("the go command is not installed")
	}
	dir := filepath.Join(strings.TrimSpace(string(root)), "src")
	if os.Getenv("AGENTLINT_LONG") == "" {
		dir = filepath.Join(dir, "go")
	}
	p, err := project.Locate(t.Context(), dir, nil, false)
	if err != nil {
		t.Fatal(err)
	}
	contents, err := p.Load(t.Context(), project.Options{Jobs: 2})
	if err != nil {
		t.Fatal(err)
	}
	var files []*project.File
	for _, file := range contents.Files {
		if file.Language == project.Go {
			files = append(files, file)
		}
	}
	if len(files) < 100 {
		t.Fatalf("only %d files in %s", len(files), dir)
	}
	for i, out := range load(files, contents.Modules...) {
		if out.Err == nil {
			out.Err = out.File.Verify(len(files[i].Text))
		}
		if out.Err != nil || len(out.File.Broken) > 0 {
			t.Errorf("%s was not read whole: %.300v", files[i].Path, out.Err)
		}
	}
}

func FuzzLoad(f *testing.F) {
	irtest.Seed(f, ".go")
	f.Add([]byte("package a\nfunc f(c chan int) (a, _ int) { L: for { select { case x, ok := <-c: goto L; default: break L } }; defer func() { a++ }(); return }"))
	f.Add([]byte("package a\nimport . \"b\"\nconst (x = iota + 1; y)\nvar p, q = new(T), make([]T, y)\nfunc (T) m() { type U struct{ T }; *p = U{T{}}.T; panic(q[:1:2]) }"))
	f.Fuzz(func(t *testing.T, text []byte) {
		out := load([]*project.File{source("a.go", string(text))})[0]
		if out.Err != nil {
			if strings.HasPrefix(out.Err.Error(), "internal error") {
				t.Fatal(out.Err)
			}
			return
		}
		if err := out.File.Verify(len(text)); err != nil {
			t.Fatal(err)
		}
	})
}
