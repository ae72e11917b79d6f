package calls

import (
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/agentlint/agentlint/internal/probe/threat"
	"github.com/agentlint/agentlint/internal/terminal"
)

type textWriter struct{ *scan }

func (w textWriter) match(line int, m threat.Match) error {
	style := terminal.Warning
	if level(m.Rule) == "error" {
		style = terminal.Error
	}
	var out strings.Builder
	fmt.Fprintf(&out, "%s: %s: %s\n",
		w.paint(terminal.Place, fmt.Sprintf("%s:%d", w.name, line)),
		w.paint(style, m.Rule.ID+" ("+m.Rule.Severity+")"),
		w.paint(terminal.Bold, m.Rule.Title))
	for _, row := range [][2]string{
		{"field", m.Field},
		{"matched", m.Text},
		{"because", m.Condition},
		{"actions", join(m.Rule.Actions)},
		{"see", strings.Join(references(m.Rule), "; ")},
	} {
		if row[1] != "" {
			fmt.Fprintf(&out, "  %s %s\n", w.paint(terminal.Gutter, fmt.Sprintf("%-8s", row[0])), terminal.Escape(row[1]))
		}
	}
	_, err := io.WriteString(w.Stdout, out.String()+"\n")
	return err
}

func (w textWriter) finish() error {
	summary := fmt.Sprintf("%s in %s", counted(w.events, "event", "events"), counted(w.lines, "line", "lines"))
	if w.ignored > 0 {
		summary += fmt.Sprintf(" (%d with no event, first at line %d)", w.ignored, w.firstIgnored)
	}
	_, err := fmt.Fprintf(w.Stdout, "%s %s; %s.\n",
		w.headline(counted(w.Failures, "match", "matches")+"."), summary, w.ruleSummary())
	return err
}

func (r *run) paint(style terminal.Style, text string) string {
	return r.Palette.Paint(style, terminal.Escape(text))
}

func (r *run) headline(text string) string {
	switch {
	case r.Failures > 0:
		return r.paint(terminal.Error, text)
	case r.Errors > 0:
		return r.paint(terminal.Warning, text)
	}
	return r.paint(terminal.Success, text)
}

func (r *run) ruleSummary() string {
	summary := fmt.Sprintf("%s run, %d skipped", counted(len(r.rules), "rule", "rules"), len(r.skipped))
	if r.Errors > 0 {
		summary += "; " + counted(r.Errors, "error", "errors")
	}
	return summary
}

// references lists a rule's references in the order of their catalogues' names.
func references(rule *threat.Rule) []string {
	var all []string
	for _, catalogue := range slices.Sorted(maps.Keys(rule.References)) {
		all = append(all, rule.References[catalogue]...)
	}
	return all
}

func counted(n int, one, many string) string {
	if n == 1 {
		return "1 " + one
	}
	return fmt.Sprintf("%d %s", n, many)
}

func join(items []string) string { return strings.Join(items, ", ") }
