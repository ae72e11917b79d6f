package engine_test

import (
	"bytes"
	"errors"
	"fmt"
	"hash/crc32"
	"maps"
	"math/rand/v2"
	"path"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"github.com/agentlint/agentlint/internal/engine"
	"github.com/agentlint/agentlint/internal/report"
)

// placed lists a fixture's findings after a rewrite of one file, each where it would have been before.
func placed(t *testing.T, w workbench, archive *txtar.Archive, d *draft, change rewrite) (found []string) {
	t.Helper()
	files := slices.Clone(archive.Files)
	files[slices.IndexFunc(files, func(f txtar.File) bool { return f.Name == d.name })].Data = []byte(change.text)
	if change.moved != "" {
		files = append(files, txtar.File{Name: d.movedName(), Data: []byte(change.moved)})
	}
	for _, f := range w.reported(t, sourcesOf(t, &txtar.Archive{Files: files})) {
		name, line := f.Span.File.Path, f.Span.From().Line
		if name == d.movedName() {
			name = d.name
		} else if name == d.name && change.lines != nil {
			line = change.lines[line]
		}
		found = append(found, fmt.Sprintf("%s:%d: %s", name, line, f.Rule))
	}
	slices.Sort(found)
	return found
}

func without(all, some []string) []string {
	return slices.DeleteFunc(slices.Clone(all), func(s string) bool { return slices.Contains(some, s) })
}

func TestRewritesKeepTheFindings(t *testing.T) {
	fixtures, rounds := archives(t, "rules/*/*.txtar"), 1
	if *exhaustive {
		rounds = 400
	}
	for kind, rewriter := range map[string]func(*draft, *rand.Rand) rewrite{"rename": rename, "reformat": reformat, "wrap": wrap, "move": move} {
		t.Run(kind, func(t *testing.T) {
			t.Parallel()
			w, tried := workbench{}, map[[2]string]bool{}
			for _, name := range slices.Sorted(maps.Keys(fixtures)) {
				archive := fixtures[name]
				if slices.ContainsFunc(archive.Files, func(f txtar.File) bool { return strings.HasPrefix(path.Base(f.Name), "broken") }) {
					continue
				}
				// Each fixture has its own seed, so that a new one changes nothing for the others.
				r := rand.New(rand.NewPCG(9, uint64(crc32.ChecksumIEEE([]byte(name)))))
				for _, file := range sourcesOf(t, archive).Files {
					d := newDraft(t, archive, file.Path)
					before := placed(t, w, archive, d, rewrite{text: d.text})
					for range rounds {
						change := rewriter(d, r)
						if change.what == "" || tried[[2]string{name + d.name, change.what}] {
							continue
						}
						tried[[2]string{name + d.name, change.what}] = true
						if after := placed(t, w, archive, d, change); !slices.Equal(before, after) {
							t.Errorf("%s, %s: %s loses %v and adds %v", name, d.name, change.what, without(before, after), without(after, before))
						}
					}
				}
			}
			if len(tried) < len(fixtures)/2 {
				t.Errorf("only %d files were rewritten", len(tried))
			}
		})
	}
}

func TestOutputIgnoresJobsAndFileOrder(t *testing.T) {
	t.Parallel()
	var all engine.Input
	fixtures := archives(t, "rules/*/*.txtar")
	for _, name := range slices.Sorted(maps.Keys(fixtures)) {
		archive := fixtures[name]
		for i, f := range archive.Files {
			archive.Files[i].Name = path.Join(name, f.Name)
		}
		in := sourcesOf(t, archive)
		all.Files, all.Modules = append(all.Files, in.Files...), append(all.Modules, in.Modules...)
	}
	all.Inventory = true
	r := rand.New(rand.NewPCG(9, 0))
	var first []string
	for _, all.Jobs = range []int{1, 1, 2, 3, 16} {
		got := strings.Split(rendered(t, all), "\n")
		if first == nil {
			first = got
		}
		for i := range min(len(got), len(first)) {
			if got[i] != first[i] {
				t.Fatalf("with %d jobs, line %d is\n%s\nand not\n%s", all.Jobs, i+1, got[i], first[i])
			}
		}
		if len(got) != len(first) || len(got) < len(fixtures) {
			t.Fatalf("with %d jobs there are %d lines, and at first %d", all.Jobs, len(got), len(first))
		}
		r.Shuffle(len(all.Files), func(i, j int) { all.Files[i], all.Files[j] = all.Files[j], all.Files[i] })
	}
}

// rendered returns all that an analysis says, as JSON.
func rendered(t *testing.T, in engine.Input) string {
	t.Helper()
	result, err := engine.Analyze(in)
	if err != nil {
		t.Fatal(err)
	}
	r := &report.Report{Entries: result.Entries, Problems: result.Problems}
	for _, f := range result.Findings {
		r.Findings = append(r.Findings, report.Finding{Finding: f})
	}
	var out bytes.Buffer
	if err := errors.Join(report.JSON(&out, r), report.InventoryJSON(&out, r)); err != nil {
		t.Fatal(err)
	}
	return out.String()
}
