// Package flow words each harmful flow: as the hole in a guard that it passes,
// or else by its sink. It is not a public API.
package flow

import (
	"fmt"
	"slices"

	"github.com/agentlint/agentlint/analyzers/pass"
	"github.com/agentlint/agentlint/internal/finding"
	"github.com/agentlint/agentlint/internal/guard"
	"github.com/agentlint/agentlint/internal/link"
	"github.com/agentlint/agentlint/internal/project"
	"github.com/agentlint/agentlint/sinks"
	"github.com/agentlint/agentlint/sources"
)

// An Analyzer makes the claims that follow from flows.
type Analyzer struct {
	*pass.Pass
	interpreters map[*sinks.Sink][]*link.Call // the getattr calls that the tree of each parse reaches
	launches     map[launch]sinks.Confinement
	lists        map[listUse]bool
	admitted     map[admission]finding.Finding
	dialers      []string // the packages that define a dialer which tests addresses
}

// New adds to a pass the sinks that no row describes. The search comes next, and then Run.
func New(p *pass.Pass) *Analyzer {
	a := &Analyzer{Pass: p, interpreters: map[*sinks.Sink][]*link.Call{}, launches: map[launch]sinks.Confinement{}, lists: map[listUse]bool{}, admitted: map[admission]finding.Finding{}}
	a.findInterpreters()
	return a
}

// Run judges every flow.
func (a *Analyzer) Run() {
	a.findDialers()
	for _, f := range a.Flows {
		if !f.Sound {
			a.Try(f.Sink.Span(), func() { a.judge(f) })
		}
	}
	for _, part := range []func(){a.chooseAmongLayers, a.preferWhole, func() { a.foldFans("path-traversal") }, func() { a.foldFans("request-forgery") }, a.loneAllowlists, a.loneVisitors} {
		a.Try(project.Span{}, part)
	}
}

func (a *Analyzer) judge(f *pass.Flow) {
	switch family := f.Grammar.Family(); {
	case family == sinks.Shell:
		a.command(f)
	case f.Open == 0:
	case family == sinks.Python:
		a.code(f)
	case family == sinks.Path:
		a.path(f)
	case family == sinks.URL:
		a.request(f)
	case family == sinks.SQL:
		a.plain(f, finding.Finding{
			Rule: "sql-injection", Message: fmt.Sprintf("%s is placed %s", subject(f), f.Position.Where),
			Fix: "Pass values as bound parameters. Choose table and column names from a fixed set.",
		})
	case family == sinks.Template:
		a.plain(f, finding.Finding{
			Rule: "template-injection", Message: subject(f) + " becomes the source of a template",
			Fix: "Keep the template constant and pass the text as a variable, or use a sandboxed environment.",
		})
	case family == sinks.Data:
		a.plain(f, finding.Finding{
			Rule: "unsafe-deserialization", Message: fmt.Sprintf("%s is deserialized by %s, which can run code", subject(f), f.Sink.Name),
			Fix: "Use a format that holds only data, such as JSON or yaml.safe_load.",
		})
	}
}

// plain claims a finding at the sink. A public parameter alone is not enough for that.
func (a *Analyzer) plain(f *pass.Flow, found finding.Finding) {
	if f.IsWeak() {
		return
	}
	if f.Marks&guard.Approved != 0 {
		found.Confidence, found.Label = finding.Low, "a person is asked first"
	}
	if found.Rule == "sql-injection" && f.Position.Whole {
		found.Message = subject(f) + " is run as a whole query"
		found.Fix = "If the model is to write queries, connect as a role that can do only what it should, and suppress this finding with that reason."
	}
	for _, note := range f.Notes(guard.Unread) {
		found.Related = append(found.Related, finding.Step{Span: note.Test.Span(), Text: "this check could not be read"})
	}
	a.Claim(f, f.Sink.Ref, found)
}

// isOptional reports whether a flow's text also gets past a test's function to the same place with no check at all. The test then only sorts texts.
func (a *Analyzer) isOptional(f *pass.Flow, test *guard.Note) bool {
	return slices.ContainsFunc(a.FlowsTo(f.Sink), func(other *pass.Flow) bool {
		return other.Source == f.Source && other.Open != 0 && other.Marks == 0 && len(other.Notes()) == 0 && a.Route(other).Origin() == a.Route(f).Origin() && a.passes(other, test)
	})
}

func subject(f *pass.Flow) string {
	switch f.Source.Kind {
	case sources.Retrieved:
		return "retrieved text"
	case sources.Output:
		return "the model's output"
	}
	return "the model's text"
}
