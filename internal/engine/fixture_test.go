package engine_test

import (
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"github.com/agentlint/agentlint/analyzers/rules"
	"github.com/agentlint/agentlint/internal/engine"
	"github.com/agentlint/agentlint/internal/finding"
	"github.com/agentlint/agentlint/internal/project"
)

const root = "../.."

func sourcesOf(t testing.TB, archive *txtar.Archive) engine.Input {
	t.Helper()
	in := engine.Input{Jobs: 1}
	for _, f := range archive.Files {
		switch {
		case path.Base(f.Name) == "go.mod":
			in.Modules = append(in.Modules, project.Module{Dir: path.Dir(f.Name), Path: strings.Fields(string(f.Data))[1]})
		case project.HasSourceName(f.Name) && !strings.HasPrefix(f.Name, "tests/"):
			file, err := project.Decode(f.Name, slices.Clone(f.Data))
			if err != nil {
				t.Fatal(err)
			}
			in.Files = append(in.Files, file)
		}
	}
	return in
}

// reported returns the findings that a run shows by default.
func reported(t testing.TB, in engine.Input) []finding.Finding {
	t.Helper()
	result, err := engine.Analyze(in)
	if err != nil {
		t.Fatal(err)
	}
	for _, problem := range result.Problems {
		if !strings.HasPrefix(path.Base(problem.Path), "broken") {
			t.Errorf("%s:%d: %s", problem.Path, problem.Line, problem.Message)
		}
	}
	return slices.DeleteFunc(result.Findings, func(f finding.Finding) bool { return f.Confidence == finding.Low })
}

func archives(t testing.TB, globs ...string) map[string]*txtar.Archive {
	t.Helper()
	all := map[string]*txtar.Archive{}
	for _, glob := range globs {
		names, _ := filepath.Glob(filepath.Join(root, "testdata", glob))
		if len(names) == 0 {
			t.Fatalf("no fixtures match %s", glob)
		}
		for _, name := range names {
			archive, err := txtar.ParseFile(name)
			if err != nil {
				t.Fatal(err)
			}
			all[filepath.Base(filepath.Dir(name))+"/"+strings.TrimSuffix(filepath.Base(name), ".txtar")] = archive
		}
	}
	return all
}

var expectation = regexp.MustCompile(`(?:#|//) want ([a-z -]+)(?:"([^"]+)")?`)

// Each line that should have findings says so: # want RULE... ["part of the message"].
func TestFixtures(t *testing.T) {
	for name, archive := range archives(t, "rules/*/*.txtar", "libraries/*.txtar") {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			in := sourcesOf(t, archive)
			wanted := map[string]string{}
			for _, file := range in.Files {
				for i, line := range strings.Split(string(file.Text), "\n") {
					if m := expectation.FindStringSubmatch(line); m != nil {
						for rule := range strings.FieldsSeq(m[1]) {
							wanted[fmt.Sprintf("%s:%d: %s", file.Path, i+1, rule)] = m[2]
						}
					}
				}
			}
			met := map[string]bool{}
			for _, f := range reported(t, in) {
				key := fmt.Sprintf("%s:%d: %s", f.Span.File.Path, f.Span.From().Line, f.Rule)
				if part, is := wanted[key]; !is {
					t.Errorf("extra %s: %s", key, f.Message)
				} else if !strings.Contains(f.Message, part) {
					t.Errorf("%s: %q lacks %q", key, f.Message, part)
				}
				if met[key] = true; f.Fix == "" {
					t.Errorf("%s has no advice", key)
				}
			}
			for _, key := range slices.Sorted(maps.Keys(wanted)) {
				if !met[key] {
					t.Errorf("missing %s", key)
				}
			}
		})
	}
}

var example = regexp.MustCompile("(?s)```(python|go)\n(.*?)```")

func TestDocumentedExamples(t *testing.T) {
	for _, rule := range rules.All() {
		_, rest, _ := strings.Cut(rule.Page(), "\n## Flawed\n")
		flawed, fixed, _ := strings.Cut(rest, "\n## Fixed\n")
		for section, want := range map[string][]string{flawed: {rule.Name}, fixed: nil} {
			blocks := example.FindAllStringSubmatch(section, -1)
			if len(blocks) == 0 {
				t.Errorf("%s lacks an example", rule.Name)
			}
			for _, m := range blocks {
				var got []string
				for _, f := range reported(t, program(t, map[string]string{"python": "example.py", "go": "example.go"}[m[1]], m[2])) {
					got = append(got, f.Rule)
				}
				if !slices.Equal(slices.Compact(got), want) {
					t.Errorf("%s: got %v, want %v in\n%s", rule.Name, got, want, m[2])
				}
			}
		}
	}
}

func program(t testing.TB, name, source string) engine.Input {
	t.Helper()
	return sourcesOf(t, &txtar.Archive{Files: []txtar.File{{Name: name, Data: []byte(source)}}})
}
