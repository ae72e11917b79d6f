// Package pass holds what the rules share: the linked program, the results of
// the search, and the claims that they make. It is not a public API.
package pass

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/agentlint/agentlint/analyzers/rules"
	"github.com/agentlint/agentlint/internal/constant"
	"github.com/agentlint/agentlint/internal/finding"
	"github.com/agentlint/agentlint/internal/guard"
	"github.com/agentlint/agentlint/internal/link"
	"github.com/agentlint/agentlint/internal/project"
	"github.com/agentlint/agentlint/internal/taint"
	"github.com/agentlint/agentlint/internal/vocabulary"
	"github.com/agentlint/agentlint/sinks"
	"github.com/agentlint/agentlint/sources"
)

// A Pass is one analysis of one program.
type Pass struct {
	*constant.Evaluator
	Sources  *sources.Set
	Guards   *guard.Analyzer
	Search   *taint.Search
	Sinks    []*sinks.Sink
	Flows    []*Flow // in the order of their sinks, nearest source first
	Claims   []*Claim
	Problems []finding.Problem

	bySink map[*sinks.Sink][]*Flow
}

// A Flow is one source reaching one sink, harmfully or not.
type Flow struct {
	*taint.Hit
	Sink   *sinks.Sink
	Claims []*Claim

	route *taint.Route
}

// A Claim is a finding before those about one hole are merged.
type Claim struct {
	finding.Finding
	Flow      *Flow // nil when a guard is judged alone
	Folded    bool  // it is shown as part of the finding at another sink
	Withdrawn bool  // a better explanation has replaced it
}

// New finds the sources and sinks of a program.
func New(program *link.Program) *Pass {
	p := &Pass{Sources: sources.Find(constant.New(program)), Evaluator: constant.New(program), bySink: map[*sinks.Sink][]*Flow{}}
	p.Supplied = func(r link.Ref) bool { return p.Sources.At(r) != nil }
	p.Guards = guard.New(p.Evaluator)
	scout := taint.NewScout(p.Evaluator, p.Sources)
	p.Guards.Chosen = taint.New(p.Evaluator, p.Sources, nil, scout).Chooses
	p.Search, p.Sinks = taint.New(p.Evaluator, p.Sources, p.Guards, scout), sinks.Find(p.Evaluator)
	return p
}

// Try runs one part of the analysis. A panic in it is reported, and costs nothing else.
func (p *Pass) Try(at project.Span, run func()) {
	defer func() {
		if cause := recover(); cause != nil {
			problem := finding.Problem{Message: fmt.Sprintf("internal error, so the analysis is incomplete: %v", cause), Skipped: true}
			if at.File != nil {
				problem.Path, problem.Line = at.File.Path, at.From().Line
			}
			p.Problems = append(p.Problems, problem)
		}
	}()
	run()
}

// Trace searches from every sink.
func (p *Pass) Trace() {
	if len(p.Sources.All) == 0 && len(p.Modules) > smallProject {
		return // a large project with no sign of a model has nothing to report
	}
	for _, sink := range p.Sinks {
		p.Try(sink.Span(), func() { p.Search.Run(sink) })
	}
	for _, sink := range p.Sinks {
		first := len(p.Flows)
		for _, hit := range p.Search.Hits(sink) {
			p.Flows = append(p.Flows, &Flow{Hit: hit, Sink: sink})
		}
		p.bySink[sink] = slices.Clip(p.Flows[first:])
	}
}

// FlowsTo returns the flows that end at a sink.
func (p *Pass) FlowsTo(sink *sinks.Sink) []*Flow { return p.bySink[sink] }

// Route returns the shortest way that a flow takes.
func (p *Pass) Route(f *Flow) *taint.Route {
	if f.route == nil {
		f.route = p.Search.Route(f.Sink, f.Hit)
	}
	return f.route
}

// IsWeak reports whether the only source is a library's public parameter.
func (f *Flow) IsWeak() bool { return f.Source.Kind == sources.Public }

// Family returns the grammar that stands for the sink's.
func (f *Flow) Family() sinks.Grammar { return sinks.Grammar(f.Sink.Row.Grammar).Family() }

// Standing returns the flow's claims that nothing has replaced.
func (f *Flow) Standing() []*Claim {
	return slices.DeleteFunc(slices.Clone(f.Claims), func(c *Claim) bool { return c.Withdrawn })
}

// WithdrawPlain withdraws the claims that blame no guard.
func (f *Flow) WithdrawPlain() {
	for _, c := range f.Claims {
		c.Withdrawn = c.Withdrawn || c.IsPlain()
	}
}

// IsPlain reports whether a claim is of a flow rule.
func (c *Claim) IsPlain() bool {
	rule, _ := rules.Lookup(c.Rule)
	return rule.Kind == rules.Flow
}

// Claim records a finding at a value, with the confidence that its flow deserves unless it has its own.
func (p *Pass) Claim(flow *Flow, at link.Ref, f finding.Finding) *Claim {
	if f.Span.File == nil {
		f.Span = at.Span()
	}
	if f.Function == "" && at.Fn.Parent != nil {
		f.Function = at.Fn.Name
	}
	f.Confidence = min(cmp.Or(f.Confidence, finding.High), p.confidence(flow))
	c := &Claim{Finding: f, Flow: flow}
	if p.Claims = append(p.Claims, c); flow != nil {
		flow.Claims = append(flow.Claims, c)
	}
	return c
}

func (p *Pass) confidence(f *Flow) finding.Confidence {
	switch {
	case f == nil:
		return finding.Medium
	case f.IsWeak() && !p.ServesModels(f.Source.Fn) && f.Family() == sinks.Path:
		return finding.Low
	case f.IsWeak(), f.Vague, f.Source.Shape, f.Sink.Row.Shape, len(f.Notes(guard.Unread)) > 0:
		return finding.Medium
	}
	return finding.High
}

// ServesModels guesses whether a model's text may be what callers give a public function:
// it lies among tools, or the project is too small to show any.
func (p *Pass) ServesModels(fn *link.Func) bool {
	return len(p.Sources.All) == 0 || vocabulary.Tooling.In(fn.Module.File.Path+" "+fn.Name)
}

const smallProject = 50 // files

// List joins words as a sentence would, and says how many more there are past some.
func List(words []string, most int) string {
	if len(words) > most+1 {
		return fmt.Sprintf("%s and %d more", strings.Join(words[:most], ", "), len(words)-most)
	}
	if n := len(words) - 1; n > 0 {
		return strings.Join(words[:n], ", ") + " and " + words[n]
	}
	return strings.Join(words, "")
}

// Quoted puts each word in backticks.
func Quoted(words []string) []string {
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i] = "`" + word + "`"
	}
	return quoted
}
