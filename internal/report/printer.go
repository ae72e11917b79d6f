package report

import (
	"bufio"
	"fmt"
	"io"
	"strings"

	"github.com/agentlint/agentlint/analyzers/rules"
	"github.com/agentlint/agentlint/internal/project"
	"github.com/agentlint/agentlint/internal/terminal"
)

const (
	defaultColumns = 120
	minColumns     = 60
	ellipsis       = "..."

	// A message quotes scanned code, which can be of any length.
	maxProseBytes = 2000
)

// A printer writes lines for people. Write errors surface in flush.
type printer struct {
	Options
	out *bufio.Writer
}

func newPrinter(w io.Writer, options Options) *printer {
	if options.Columns == 0 {
		options.Columns = defaultColumns
	}
	options.Columns = max(options.Columns, minColumns)
	return &printer{options, bufio.NewWriter(w)}
}

// line writes pieces that are already escaped.
func (p *printer) line(pieces ...string) {
	text := strings.TrimRight(strings.Join(pieces, ""), " ")
	_, _ = p.out.WriteString(terminal.Inert(text) + "\n") // bufio keeps the first error
}

// hanging writes escaped prose after a prefix that is indent columns wide, and
// wraps it under itself.
func (p *printer) hanging(prefix string, indent int, text string) {
	for _, line := range wrap(text, max(p.Columns-indent, minColumns/2)) {
		p.line(prefix, line)
		prefix = spaces(indent)
	}
}

func (p *printer) flush() error { return p.out.Flush() }

func (p *printer) paint(style terminal.Style, text string) string {
	return p.Palette.Paint(style, text)
}

func (p *printer) path(path string) string {
	if p.Path != nil {
		path = p.Path(path)
	}
	return terminal.Escape(path)
}

// place returns FILE:LINE, or nothing for a span with no file.
func (p *printer) place(span project.Span) string {
	if span.File == nil {
		return ""
	}
	return fmt.Sprintf("%s:%d", p.path(span.File.Path), span.From().Line)
}

// prose escapes and bounds text that may quote the scanned project.
func prose(text string) string {
	if len(text) > maxProseBytes {
		text = strings.ToValidUTF8(text[:maxProseBytes], "") + ellipsis
	}
	return terminal.Escape(text)
}

// wrap breaks text at spaces, and always returns at least one line. A word
// wider than the limit stays whole, so that paths can still be copied.
func wrap(text string, columns int) []string {
	var lines []string
	line, width := "", 0
	for i, word := range strings.Split(text, " ") {
		next := terminal.Width(word)
		switch {
		case i == 0:
			line, width = word, next
		case width+1+next > columns:
			lines = append(lines, line)
			line, width = word, next
		default:
			line, width = line+" "+word, width+1+next
		}
	}
	return append(lines, line)
}

func spaces(n int) string { return strings.Repeat(" ", max(n, 0)) }

// padding returns the spaces that bring unpainted text up to columns.
func padding(text string, columns int) string { return spaces(columns - terminal.Width(text)) }

// count writes a number with a noun that has a regular plural.
func count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// ruleOf returns a finding's rule. One missing from the catalogue is treated
// as severe, because losing the finding would be worse.
func ruleOf(f *Finding) rules.Rule {
	if rule, ok := rules.Lookup(f.Rule); ok {
		return rule
	}
	return rules.Rule{Name: f.Rule, Severity: rules.High}
}

func severityStyle(severity rules.Severity) terminal.Style {
	if severity == rules.High {
		return terminal.Error
	}
	return terminal.Warning
}
