package analyzers

import (
	"fmt"
	"path"
	"path/filepath"
	"slices"

	"golang.org/x/tools/go/analysis"

	"github.com/agentlint/agentlint/internal/driver/suppress"
	"github.com/agentlint/agentlint/internal/finding"
	"github.com/agentlint/agentlint/internal/project"
)

// incomplete is the category of a diagnostic which says that some code was not analysed.
const incomplete = "incomplete"

// report emits the findings that this package completes: those that no dependency has reported.
func (p *program) report(result *finding.Result) (reported, excused []hole) {
	wasReported, wasExcused := map[hole]bool{}, map[hole]bool{}
	for _, u := range p.dependencies {
		for _, h := range u.Reported {
			wasReported[h] = true
		}
		for _, h := range u.Excused {
			wasExcused[h] = true
		}
	}
	comments := suppress.New(p.outlines)
	for _, f := range result.Findings {
		h := hole{f.Rule, p.fileName(f.Span.File), f.Span.Start, f.Span.End}
		if f.Confidence == finding.Low || wasReported[h] || comments.Silences(&f) {
			continue
		}
		at, found := p.anchor(&f)
		switch {
		case found && comments.Silences(&finding.Finding{Rule: f.Rule, Span: at}):
			excused = append(excused, h)
		case found || !wasExcused[h]:
			reported = append(reported, h)
			p.pass.Report(p.diagnostic(&f, at))
		}
	}
	p.reportProblems(result.Problems)
	return reported, excused
}

// anchor returns the place in this package that is closest to the hole, and
// gives the finding a trace that passes it.
func (p *program) anchor(f *finding.Finding) (at project.Span, found bool) {
	if p.owns(f.Span) {
		return f.Span, true
	}
	if f.Through != nil {
		if trace := f.Through(p.owns); trace != nil {
			f.Trace = trace
		}
	}
	for _, step := range slices.Backward(slices.Concat(f.Related, f.Trace)) {
		if p.owns(step.Span) {
			return step.Span, true
		}
	}
	return project.Span{}, false
}

// diagnostic words a finding. With no anchor, this package only brings source
// and sink together, as when it hands one an implementation of an interface.
func (p *program) diagnostic(f *finding.Finding, at project.Span) analysis.Diagnostic {
	// Drivers do not print the category, and a suppression needs the rule's name.
	d := analysis.Diagnostic{Category: f.Rule, Message: f.Rule + ": " + f.Message}
	if at.File != nil {
		d.Pos, d.End = p.positions(at)
	} else {
		spec := p.importOf(f.Span.File)
		d.Pos, d.End = spec.Pos(), spec.End()
	}
	steps := slices.Concat(f.Trace, f.Related)
	if at != f.Span {
		d.Message += fmt.Sprintf(" (%s)", p.whereabouts(f))
		if !slices.ContainsFunc(steps, func(step finding.Step) bool { return step.Span == f.Span }) {
			steps = append(steps, finding.Step{Span: f.Span, Text: f.Message})
		}
	}
	for _, step := range steps {
		if step.Span.File != nil {
			pos, end := p.positions(step.Span)
			d.Related = append(d.Related, analysis.RelatedInformation{Pos: pos, End: end, Message: step.Text})
		}
	}
	return d
}

// whereabouts names a hole in a dependency, for drivers that show no related information.
func (p *program) whereabouts(f *finding.Finding) string {
	pos, _ := p.positions(f.Span)
	position := p.pass.Fset.Position(pos)
	place := fmt.Sprintf("at %s:%d", path.Join(path.Dir(f.Span.File.Path), filepath.Base(position.Filename)), position.Line)
	if n := len(f.Trace); n > 0 && f.Trace[n-1].Span == f.Span {
		return f.Trace[n-1].Text + " " + place
	}
	return place
}

// reportProblems leaves out warnings, which a driver would count as failures,
// and the problems of dependencies, which have had their own pass.
func (p *program) reportProblems(problems []finding.Problem) {
	for _, problem := range problems {
		if !problem.Skipped {
			continue
		}
		d := analysis.Diagnostic{Category: incomplete, Message: problem.Message}
		if problem.Path == "" {
			d.Pos = p.trees[0].Package
		}
		for _, m := range p.modules {
			if m.File.Path == problem.Path && p.owns(project.Span{File: m.File}) {
				d.Pos, _ = p.positions(m.File.Line(max(problem.Line, 1)))
			}
		}
		if d.Pos.IsValid() {
			p.pass.Report(d)
		}
	}
}
