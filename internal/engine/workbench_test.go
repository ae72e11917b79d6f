package engine_test

import (
	"cmp"
	"flag"
	"slices"
	"testing"

	"github.com/agentlint/agentlint/analyzers/suite"
	"github.com/agentlint/agentlint/goast"
	"github.com/agentlint/agentlint/internal/engine"
	"github.com/agentlint/agentlint/internal/finding"
	"github.com/agentlint/agentlint/internal/link"
	"github.com/agentlint/agentlint/internal/model"
	"github.com/agentlint/agentlint/internal/project"
	"github.com/agentlint/agentlint/pyast"
)

var exhaustive = flag.Bool("exhaustive", false, "try many more generated cases than the usual seeded sample, which takes minutes")

// A workbench analyses many small programs with one catalogue for each language,
// because loading that takes longer than they do. It is not safe for concurrent use.
type workbench map[project.Language]*model.Catalog

func (w workbench) lower(t testing.TB, in engine.Input) (modules []*link.Module) {
	t.Helper()
	add := func(file *project.File, lowered goast.Lowered) {
		if lowered.Err != nil || len(lowered.File.Broken) > 0 {
			t.Fatalf("%s is malformed (%v):\n%.3000s", file.Path, lowered.Err, file.Text)
		}
		if w[file.Language] == nil {
			w[file.Language] = suite.Catalog(file.Language, nil)
		}
		modules = append(modules, &link.Module{File: file, IR: lowered.File, Catalog: w[file.Language]})
	}
	var packaged []*project.File
	for _, file := range in.Files {
		if file.Language == project.Go {
			packaged = append(packaged, file)
			continue
		}
		lowered, err := pyast.Lower(file.Text, nil)
		add(file, goast.Lowered{File: lowered, Err: err})
	}
	for i, lowered := range goast.Load(packaged, goast.Options{Modules: in.Modules, Jobs: 1}) {
		add(packaged[i], lowered)
	}
	slices.SortFunc(modules, func(a, b *link.Module) int { return cmp.Compare(a.File.Path, b.File.Path) })
	return modules
}

// reported returns the findings that a run shows by default.
func (w workbench) reported(t testing.TB, in engine.Input) []finding.Finding {
	t.Helper()
	result := suite.Run(w.lower(t, in), suite.Options{})
	for _, problem := range result.Problems {
		t.Errorf("%s:%d: %s", problem.Path, problem.Line, problem.Message)
		if at := slices.IndexFunc(in.Files, func(f *project.File) bool { return f.Path == problem.Path }); at >= 0 {
			t.Logf("%s", in.Files[at].Text)
		}
	}
	return slices.DeleteFunc(result.Findings, func(f finding.Finding) bool { return f.Confidence == finding.Low })
}
