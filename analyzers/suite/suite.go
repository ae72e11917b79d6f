// Package suite runs every rule on a lowered program. It needs no cgo, so the
// command and the go/analysis adapter both use it. It is not a public API.
package suite

import (
	"fmt"
	"slices"

	"github.com/agentlint/agentlint/analyzers/flow"
	"github.com/agentlint/agentlint/analyzers/pass"
	"github.com/agentlint/agentlint/analyzers/policy"
	"github.com/agentlint/agentlint/internal/finding"
	"github.com/agentlint/agentlint/internal/link"
	"github.com/agentlint/agentlint/internal/model"
	"github.com/agentlint/agentlint/internal/project"
	"github.com/agentlint/agentlint/internal/vocabulary"
	"github.com/agentlint/agentlint/sinks"
	"github.com/agentlint/agentlint/sources"
)

// Options say what to do beyond finding holes.
type Options struct {
	Jobs      int
	Inventory bool
	Progress  func(phase string)
}

// Catalog returns the rows of a language. The user's own win over the built-in ones.
func Catalog(language project.Language, own []model.Rows) *model.Catalog {
	name := string(language)
	return model.NewCatalog(name, slices.Concat(own, sources.Rows(name), sinks.Rows(name), model.Library()))
}

// Prepare reads the tables that Run would read on first use, for a caller with a core to spare.
func Prepare() {
	sinks.Prepare()
	vocabulary.Prepare()
}

// Run analyses modules whose File, IR and Catalog are set, in the order of their paths.
func Run(modules []*link.Module, options Options) *finding.Result {
	progress := func(phase string) {
		if options.Progress != nil {
			options.Progress(phase)
		}
	}
	progress("linking")
	p := pass.New(link.New(modules, options.Jobs))
	flows := flow.New(p)
	progress("tracing")
	p.Trace()
	progress("judging")
	flows.Run()
	policy.Run(p)
	result := &finding.Result{Findings: p.Findings(), Entries: entries(p, options.Inventory), Problems: append(p.Problems, spent(p)...)}
	result.Why = func(file *project.File, line int) []finding.Step { return why(p, file, line) }
	return result
}

// spent warns where a budget ended the analysis, once for each of the first few files.
func spent(p *pass.Pass) (problems []finding.Problem) {
	const shown = 3
	for _, r := range slices.Concat(p.Search.Spent(), p.Guards.Spent) {
		at := r.Fn.Module.Span(r.Fn.Span)
		if r.Instr().Span.End > 0 {
			at = r.Span()
		}
		if !slices.ContainsFunc(problems, func(known finding.Problem) bool { return known.Path == at.File.Path }) {
			problems = append(problems, finding.Problem{Path: at.File.Path, Line: at.From().Line, Message: "the analysis spent its budget here, so a flow or a check may be missed"})
		}
	}
	if len(problems) > shown+1 {
		return append(problems[:shown], finding.Problem{Message: fmt.Sprintf("the analysis spent its budget in %d more files", len(problems)-shown)})
	}
	return problems
}
