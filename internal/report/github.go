package report

import (
	"bufio"
	"fmt"
	"io"
	"strings"

	"github.com/agentlint/agentlint/internal/finding"
	"github.com/agentlint/agentlint/internal/terminal"
)

// The runner undoes these. A raw newline would end the command, and a raw
// colon or comma would end a property.
var (
	commandData     = strings.NewReplacer("%", "%25", "\n", "%0A")
	commandProperty = strings.NewReplacer("%", "%25", ":", "%3A", ",", "%2C")
)

// GitHub writes a workflow command for each finding and problem, which GitHub
// Actions shows as annotations, then the summary line.
func GitHub(w io.Writer, r *Report) error {
	p := newPrinter(w, Options{})
	for i := range r.Findings {
		f := &r.Findings[i]
		from, to := f.Span.From(), f.Span.To()
		properties := fmt.Sprintf("title=%s,file=%s,line=%d,endLine=%d",
			property(toolName+" ("+f.Rule+")"), property(f.Span.File.Path), from.Line, to.Line)
		if from.Line == to.Line { // GitHub takes columns only within one line
			properties += fmt.Sprintf(",col=%d,endColumn=%d", from.Column, to.Column)
		}
		command(p.out, level(ruleOf(f).Severity), properties, p.annotation(f))
	}
	for _, problem := range r.Problems {
		command(p.out, "warning", problemProperties(problem), prose(problem.Message))
	}
	p.line(p.summary(r))
	return p.flush()
}

func command(out *bufio.Writer, name, properties, message string) {
	_, _ = fmt.Fprintf(out, "::%s %s::%s\n", name, properties, commandData.Replace(message)) // seen at Flush
}

func property(text string) string { return commandProperty.Replace(terminal.Escape(text)) }

func problemProperties(problem finding.Problem) string {
	properties := "title=" + toolName
	if problem.Skipped {
		properties += " skipped this file"
	}
	if problem.Path != "" {
		properties += ",file=" + property(problem.Path)
		if problem.Line > 0 {
			properties += fmt.Sprintf(",line=%d", problem.Line)
		}
	}
	return properties
}

// annotation starts with the place, because the job's log shows only the
// message.
func (p *printer) annotation(f *Finding) string {
	rule := f.Rule
	if f.Confidence != finding.High {
		rule += fmt.Sprintf(" (%s confidence)", f.Confidence)
	}
	lines := []string{fmt.Sprintf("%s: %s: %s", p.place(f.Span), rule, prose(f.Message))}
	for _, r := range append(traceRows(f), relatedRows(f.Related)...) {
		place := p.place(r.Span)
		if place != "" {
			place += ": "
		}
		lines = append(lines, fmt.Sprintf("  %-5s%s%s", r.tag, place, prose(r.Text)))
	}
	return strings.Join(append(lines, details(f)...), "\n")
}

// details words a finding's extra fields, for formats with only a message.
func details(f *Finding) []string {
	var open []string
	for _, c := range f.Capabilities {
		if c.Open {
			open = append(open, c.Name)
		}
	}
	hazards := hazardList(f)
	if namesHazards(f) {
		hazards = ""
	}
	var lines []string
	for _, detail := range [][2]string{
		{"Gets through", hazards},
		{"For example", prose(f.Witness)},
		{"Open to the process", prose(strings.Join(open, ", "))},
		{"Fix", prose(f.Fix)},
	} {
		if detail[1] != "" {
			lines = append(lines, detail[0]+": "+detail[1])
		}
	}
	return lines
}
