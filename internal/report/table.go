package report

import "github.com/agentlint/agentlint/internal/terminal"

const maxNameColumns = 40

// A cell is escaped text in a table. text/tabwriter would count its colour
// codes and miscount wide characters.
type cell struct {
	text  string
	style terminal.Style // empty for plain text
}

func headings(names ...string) []cell {
	return convert(names, func(name string) cell { return cell{name, terminal.Gutter} })
}

// table aligns rows in columns. The first row is the longest.
func (p *printer) table(rows [][]cell) {
	widths := make([]int, len(rows[0]))
	for _, row := range rows {
		for i, c := range row {
			widths[i] = max(widths[i], terminal.Width(c.text))
		}
	}
	for _, row := range rows {
		var pieces []string
		for i, c := range row {
			text := c.text
			if c.style != "" {
				text = p.paint(c.style, text)
			}
			pieces = append(pieces, text, padding(c.text, widths[i]+2))
		}
		p.line(pieces...)
	}
}
