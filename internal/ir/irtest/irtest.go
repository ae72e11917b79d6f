// Package irtest compares a front end's output with the IR recorded in text
// archives. It is not a public API.
package irtest

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/diff"
	"golang.org/x/tools/txtar"

	"github.com/agentlint/agentlint/internal/ir"
)

var update = flag.Bool("update", false, "rewrite the expected IR in testdata")

// Golden lowers each archive in testdata, and compares what lower prints with its last file.
func Golden(t *testing.T, lower func(*testing.T, []txtar.File) string) {
	for name, archive := range archives(t) {
		t.Run(filepath.Base(name), func(t *testing.T) {
			last := len(archive.Files) - 1
			got, want := []byte(lower(t, archive.Files[:last])), &archive.Files[last].Data
			if *update {
				*want = got
				if err := os.WriteFile(name, txtar.Format(archive), 0o600); err != nil {
					t.Fatal(err)
				}
			}
			if d := diff.Diff("want", *want, "got", got); d != nil {
				t.Errorf("the IR has changed; -update accepts it\n%s", d)
			}
		})
	}
}

// Seed adds the archives' files with this extension to a fuzz target's corpus.
func Seed(f *testing.F, extension string) {
	var seeds []string
	for _, archive := range archives(f) {
		for _, file := range archive.Files {
			if filepath.Ext(file.Name) == extension {
				seeds = append(seeds, string(file.Data))
			}
		}
	}
	slices.Sort(seeds)
	for _, seed := range seeds {
		f.Add([]byte(seed))
	}
}

func archives(t testing.TB) map[string]*txtar.Archive {
	names, _ := filepath.Glob("testdata/*.txtar") // the pattern is valid
	if len(names) == 0 {
		t.Fatal("testdata holds no archive")
	}
	found := map[string]*txtar.Archive{}
	for _, name := range names {
		archive, err := txtar.ParseFile(name)
		if err != nil {
			t.Fatal(err)
		}
		found[name] = archive
	}
	return found
}

// Print verifies a file's IR and returns it as text.
func Print(t *testing.T, file *ir.File, source []byte) string {
	t.Helper()
	if err := file.Verify(len(source)); err != nil {
		t.Fatal(err)
	}
	var out strings.Builder
	for _, span := range file.Broken {
		fmt.Fprintf(&out, "broken at line %d\n", 1+strings.Count(string(source[:span.Start]), "\n"))
	}
	for _, class := range file.Classes {
		fmt.Fprintf(&out, "class %s embeds %v lists %v\n", class.Name, class.Embeds, class.Interface)
		for _, field := range class.Fields {
			fmt.Fprintln(&out, strings.TrimRight(fmt.Sprintf("  %s : %v %s", field.Name, field.Type, field.Tag), " "))
		}
	}
	for _, f := range file.Funcs {
		out.WriteString(f.String())
	}
	return out.String()
}
