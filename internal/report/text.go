package report

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/agentlint/agentlint/internal/finding"
	"github.com/agentlint/agentlint/internal/project"
	"github.com/agentlint/agentlint/internal/terminal"
)

const (
	// Text folds the middle of a longer trace. Its two ends say who supplies
	// the text and what runs it.
	maxTextSteps   = 24
	maxTextRelated = 8

	// Two holes in one validator share a trace. A short one is cheaper to repeat than to look up.
	maxRepeatedSteps = 4

	tagWidth       = len("  from  ")
	minStepColumns = 44 // most steps fit in that
)

// Text writes each finding with its excerpt and trace, then a summary line.
func Text(w io.Writer, r *Report, options Options) error {
	p := newPrinter(w, options)
	var above []finding.Step
	for i := range r.Findings {
		p.finding(&r.Findings[i], above)
		p.line()
		above = r.Findings[i].Trace
	}
	p.line(p.summary(r))
	return p.flush()
}

// Problems writes one line for each problem.
func Problems(w io.Writer, problems []finding.Problem, options Options) error {
	p := newPrinter(w, options)
	for _, problem := range problems {
		tag := p.paint(terminal.Warning, "warning:")
		if problem.Skipped {
			tag = p.paint(terminal.Error, "skipped:")
		}
		place := ""
		switch {
		case problem.Path != "" && problem.Line > 0:
			place = fmt.Sprintf("%s:%d: ", p.path(problem.Path), problem.Line)
		case problem.Path != "":
			place = p.path(problem.Path) + ": "
		}
		p.line(tag, " ", place, prose(problem.Message))
	}
	return p.flush()
}

// finding writes one finding. Above is the trace of the one before it.
func (p *printer) finding(f *Finding, above []finding.Step) {
	severity := ruleOf(f).Severity
	style := severityStyle(severity)
	grade := string(severity)
	if f.Confidence != finding.High {
		grade += fmt.Sprintf(" severity, %s confidence", f.Confidence)
	}
	// The heading is never wrapped: editors and grep take it as one line.
	place := fmt.Sprintf("%s:%d", p.place(f.Span), f.Span.From().Column)
	p.line(p.paint(terminal.Bold, place), ": ", p.paint(style, f.Rule), " (", grade, "): ",
		p.paint(terminal.Bold, prose(f.Message)))
	p.excerpt(f.Span, prose(f.Label), style)
	trace := traceRows(f)
	if last := len(f.Trace) - 1; last > maxRepeatedSteps && len(above) == len(f.Trace) && slices.Equal(above[:last], f.Trace[:last]) {
		trace = []row{trace[0], {Step: finding.Step{Text: "... the same " + count(last-1, "step") + " as above"}}, trace[len(trace)-1]}
	}
	p.rows(slices.Concat(trace, relatedRows(f.Related)))

	if !namesHazards(f) {
		p.note("hole", "lets through "+hazardList(f))
	}
	p.note("e.g.", prose(f.Witness))
	p.capabilities("can", true, f.Capabilities)
	p.capabilities("can't", false, f.Capabilities)
	p.note("refs", prose(strings.Join(f.References, ", ")))
	p.note("fix", prose(f.Fix))
}

// spellHazard tells code, such as ; or --output, from a phrase, such as "a newline".
func spellHazard(hazard string) string {
	if first, _ := utf8.DecodeRuneInString(hazard); unicode.IsLetter(first) {
		return hazard
	}
	return "`" + hazard + "`"
}

func hazardList(f *Finding) string { return prose(strings.Join(convert(f.Hazards, spellHazard), ", ")) }

// namesHazards reports whether a finding's message already lists all that gets through.
func namesHazards(f *Finding) bool {
	return !slices.ContainsFunc(f.Hazards, func(hazard string) bool {
		spelled := spellHazard(hazard)
		// A short word can be part of another, as the program sh is of "shell".
		isProse := strings.Contains(f.Message+" ", " "+spelled+" ") || strings.Contains(f.Message, " "+spelled+",")
		return !isProse && !strings.Contains(f.Message, "`"+hazard+"`")
	})
}

// capabilities writes the open or the closed ones, with one line for each reason.
func (p *printer) capabilities(tag string, open bool, all []finding.Capability) {
	var reasons []string
	names := map[string][]string{}
	for _, c := range all {
		if c.Open != open {
			continue
		}
		if names[c.Reason] == nil {
			reasons = append(reasons, c.Reason)
		}
		names[c.Reason] = append(names[c.Reason], c.Name)
	}
	for _, reason := range reasons {
		text := strings.Join(names[reason], ", ")
		if reason != "" {
			text += " (" + reason + ")"
		}
		p.note(tag, prose(text))
	}
}

func (p *printer) note(tag, text string) {
	if text != "" {
		p.hanging(p.tag(tag), tagWidth, text)
	}
}

func (p *printer) tag(tag string) string {
	style := terminal.Gutter
	if tag == "fix" {
		style = terminal.Success
	}
	return "  " + p.paint(style, tag) + padding(tag, tagWidth-2)
}

// A row is a step as it is laid out.
type row struct {
	finding.Step
	tag   string
	quote bool // show the step's source line
}

func traceRows(f *Finding) []row {
	steps := shorten(f.Trace, maxTextSteps)
	rows := make([]row, len(steps))
	for i, step := range steps {
		rows[i].Step = step
		switch i {
		case 0:
			rows[i].tag = "from"
		case len(steps) - 1:
			rows[i].tag = "to"
		default:
			continue
		}
		rows[i].quote = step.Span.File != nil && !sameLine(step.Span, f.Span)
	}
	if omitted := len(f.Trace) - len(steps); omitted > 0 {
		rows = slices.Insert(rows, len(rows)/2, gap(omitted, "more step"))
	}
	return rows
}

func relatedRows(related []finding.Step) []row {
	var rows []row
	for i, step := range related {
		if i == maxTextRelated {
			return append(rows, gap(len(related)-i, "more place"))
		}
		rows = append(rows, row{Step: step, tag: "see"})
	}
	return rows
}

func gap(n int, noun string) row {
	return row{Step: finding.Step{Text: "... " + count(n, noun) + "; --format json has them all"}}
}

// shorten drops the middle of a trace that has more than limit steps.
func shorten(steps []finding.Step, limit int) []finding.Step {
	if len(steps) <= limit {
		return steps
	}
	return slices.Concat(steps[:limit/2], steps[len(steps)-(limit-limit/2):])
}

func sameLine(a, b project.Span) bool { return lineOf(a) == lineOf(b) }

// rows lays steps out in two columns. When the paths would leave the second
// too narrow to read, each text goes under its place instead.
func (p *printer) rows(rows []row) {
	column := 0
	for _, r := range rows {
		column = max(column, terminal.Width(p.place(r.Span))+2)
	}
	stacked := p.Columns-tagWidth-column < minStepColumns
	if stacked {
		column = 2
	}
	indent := tagWidth + column
	for i, r := range rows {
		place := p.place(r.Span)
		prefix := p.tag(r.tag) + p.paint(terminal.Place, place)
		switch {
		case place == "":
			p.hanging(prefix, tagWidth, prose(r.Text))
		case stacked:
			if i == 0 || r.tag != "" || place != p.place(rows[i-1].Span) {
				p.line(prefix)
			}
			p.hanging(spaces(indent), indent, prose(r.Text))
		default:
			p.hanging(prefix+padding(place, column), indent, prose(r.Text))
		}
		if r.quote {
			p.line(spaces(indent), p.paint(terminal.Dim, "| "+sourceLine(r.Span, p.Columns-indent-2)))
		}
	}
}

// summary says what was found and how much was looked at, so that a clean run
// can be told from one that saw nothing.
func (p *printer) summary(r *Report) string {
	text := p.paint(terminal.Error, count(len(r.Findings), "finding"))
	if len(r.Findings) == 0 {
		text = p.paint(terminal.Success, "No findings")
		if r.FilesSkipped > 0 {
			text = p.paint(terminal.Warning, "No findings")
		}
	}
	var left []string
	for _, part := range []struct {
		n     int
		cause string
	}{{r.Suppressed, "suppressed"}, {r.Baselined, "in the baseline"}, {r.Hidden, "below --min-confidence"}} {
		if part.n > 0 {
			left = append(left, fmt.Sprintf("%d %s", part.n, part.cause))
		}
	}
	if len(left) > 0 {
		text += " (" + strings.Join(left, ", ") + ")"
	}
	return fmt.Sprintf("%s. %s; %s.", text, coverage(r), count(len(r.Entries), "model entry point"))
}

func coverage(r *Report) string {
	return fmt.Sprintf("%s read, %d skipped", count(r.FilesRead, "file"), r.FilesSkipped)
}
