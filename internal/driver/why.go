package driver

import (
	"fmt"
	"io"
	"slices"

	"github.com/agentlint/agentlint/internal/driver/suppress"
	"github.com/agentlint/agentlint/internal/finding"
	"github.com/agentlint/agentlint/internal/project"
	"github.com/agentlint/agentlint/internal/report"
)

func (r *run) writeWhy(w io.Writer, rep *report.Report, style report.Options) error {
	file, line, err := r.whyLine()
	if err != nil {
		return err
	}
	steps := r.result.Why(file, line)
	if len(steps) == 0 {
		steps = r.whyGuard(file, line)
	}
	if len(steps) == 0 {
		steps = []finding.Step{{Text: fmt.Sprintf("There is no sink at %s:%d.", r.Why.File, r.Why.Line)}}
	}
	return report.Why(w, append(steps, r.whyHidden(rep, file, line)...), style)
}

// whyGuard answers for a line that has a finding but no sink. That is the line
// which a guard finding names, so it is the one that a reader asks about.
func (r *run) whyGuard(file *project.File, line int) []finding.Step {
	var steps []finding.Step
	for _, f := range r.result.Findings {
		if covers(f.Span, file, line) {
			steps = append(steps, finding.Step{Text: fmt.Sprintf("This line is not a sink, but it has a finding: %s.", f.Message)})
			steps = slices.Concat(steps, f.Trace, f.Related)
			steps = append(steps, finding.Step{Text: fmt.Sprintf("Reported as %s here, with %s confidence.", f.Rule, f.Confidence)})
		}
	}
	return steps
}

func covers(s project.Span, file *project.File, line int) bool {
	return s.File == file && file.Position(s.Start).Line <= line && line <= file.Position(s.End).Line
}

// whyLine finds the line of Text that --why asks about.
func (r *run) whyLine() (*project.File, int, error) {
	path := r.project.Path(r.Why.File)
	at := slices.IndexFunc(r.contents.Files, func(f *project.File) bool { return f.Path == path })
	if at < 0 { // JSON and SARIF give paths relative to the project
		at = slices.IndexFunc(r.contents.Files, func(f *project.File) bool { return f.Path == r.Why.File })
	}
	if at < 0 {
		return nil, 0, fmt.Errorf("--why: %s: %s", r.Why.File, r.whyUnread(path))
	}
	file, line := r.contents.Files[at], r.Why.Line
	if file.Origin != nil {
		line = 1 + slices.IndexFunc(file.Origin, func(p project.Position) bool { return p.Line == r.Why.Line })
		if line == 0 {
			return nil, 0, fmt.Errorf("--why: line %d of %s is not in a code cell", r.Why.Line, r.Why.File)
		}
	}
	if last := file.Position(len(file.Text) - 1).Line; line > last {
		return nil, 0, fmt.Errorf("--why: %s ends at line %d", r.Why.File, last)
	}
	return file, line, nil
}

func (r *run) whyUnread(path string) string {
	for _, p := range r.contents.Problems {
		if p.Path == path {
			return p.Message
		}
	}
	if r.gone(path) {
		return "no such file"
	}
	return "this run does not scan it: it is excluded, skipped by default, outside the project, or not source code"
}

// whyHidden adds what the engine cannot know: that it made a finding on the
// line, and a comment, a setting or the baseline keeps that out of the report.
func (r *run) whyHidden(rep *report.Report, file *project.File, line int) []finding.Step {
	comments := suppress.New(r.result.Outlines)
	var steps []finding.Step
	for _, f := range r.result.Findings {
		here := covers(f.Span, file, line) || len(f.Trace) > 0 && covers(f.Trace[len(f.Trace)-1].Span, file, line)
		if !here || slices.ContainsFunc(rep.Findings, func(shown report.Finding) bool { return shown.Span == f.Span && shown.Rule == f.Rule }) {
			continue
		}
		cause := "the baseline accepts it"
		switch {
		case !r.enabled(f.Rule):
			cause = "the rule is not selected"
		case !r.narrow(&f):
			cause = "it touches none of the paths or lines that were asked about"
		case comments.Silences(&f):
			cause = "a comment suppresses it"
		case f.Confidence < r.threshold():
			cause = fmt.Sprintf("its confidence is %s, below --min-confidence", f.Confidence)
		}
		steps = append(steps, finding.Step{Text: fmt.Sprintf("The %s finding is not shown, because %s.", f.Rule, cause)})
	}
	return steps
}
