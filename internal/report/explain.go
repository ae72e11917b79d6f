package report

import (
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/agentlint/agentlint/analyzers/rules"
	"github.com/agentlint/agentlint/internal/finding"
	"github.com/agentlint/agentlint/internal/terminal"
)

// Prose is hard to follow on longer lines.
const maxPageColumns = 100

// Why writes the steps of a --why answer. A step with no file is a heading or
// a conclusion.
func Why(w io.Writer, steps []finding.Step, options Options) error {
	p := newPrinter(w, options)
	var run []row
	for i, step := range steps {
		if i > 0 && (step.Span.File == nil) != (steps[i-1].Span.File == nil) {
			p.rows(run)
			p.line()
			run = nil
		}
		if step.Span.File != nil {
			quoted := slices.ContainsFunc(run, func(r row) bool { return sameLine(r.Span, step.Span) })
			run = append(run, row{Step: step, quote: !quoted})
			continue
		}
		for _, line := range wrap(prose(step.Text), p.Columns) {
			p.line(p.paint(terminal.Bold, line))
		}
	}
	p.rows(run)
	return p.flush()
}

// Explain writes a rule's page, with its Markdown laid out for a terminal.
func Explain(w io.Writer, rule rules.Rule, options Options) error {
	p := newPrinter(w, options)
	p.Columns = min(p.Columns, maxPageColumns)
	// Pages hold only headings, paragraphs, bullets and fenced code.
	inCode, bullet, paragraph := false, "", ""
	endParagraph := func() {
		if paragraph != "" {
			p.hanging(bullet, len(bullet), paragraph)
		}
		bullet, paragraph = "", ""
	}
	for line := range strings.SplitSeq(strings.TrimSpace(rule.Page()), "\n") {
		switch {
		case strings.HasPrefix(line, "```"):
			endParagraph()
			inCode = !inCode
		case inCode:
			p.line("    ", strings.ReplaceAll(line, "\t", "    "))
		case line == "" || strings.HasPrefix(line, "#"):
			endParagraph()
			p.line(p.paint(terminal.Bold, strings.TrimLeft(line, "# ")))
		case strings.HasPrefix(line, "- "):
			endParagraph()
			bullet, paragraph = "- ", line[2:]
		default:
			paragraph = strings.TrimSpace(paragraph + " " + strings.TrimSpace(line))
		}
	}
	endParagraph()
	return p.flush()
}

func plainPage(rule rules.Rule) string {
	var page strings.Builder
	_ = Explain(&page, rule, Options{}) // a Builder does not fail
	return page.String()
}

// ListRules writes a table of every rule.
func ListRules(w io.Writer, options Options) error {
	p := newPrinter(w, options)
	table := [][]cell{headings("RULE", "SEVERITY", "CWE", "SUMMARY")}
	for _, rule := range rules.All() {
		table = append(table, []cell{
			{rule.Name, terminal.Bold},
			{string(rule.Severity), severityStyle(rule.Severity)},
			{text: strings.Join(convert(rule.CWE, strconv.Itoa), ", ")},
			{text: rule.Summary},
		})
	}
	p.table(table)
	p.line()
	p.line("For a rule's examples and limits, run: agentlint --explain RULE")
	return p.flush()
}

type jsonRules struct {
	jsonHeader
	Rules []jsonRule `json:"rules"`
}

type jsonRule struct {
	Name       string   `json:"name"`
	Kind       string   `json:"kind"`
	Severity   string   `json:"severity"`
	Summary    string   `json:"summary"`
	References []string `json:"references"`
}

// ListRulesJSON writes every rule as a versioned document.
func ListRulesJSON(w io.Writer, version string) error {
	return writeJSON(w, jsonRules{header(version), convert(rules.All(), func(r rules.Rule) jsonRule {
		return jsonRule{r.Name, string(r.Kind), string(r.Severity), r.Summary, r.References()}
	})})
}
