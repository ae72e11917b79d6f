package report

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/agentlint/agentlint/internal/project"
	"github.com/agentlint/agentlint/internal/terminal"
)

const (
	maxExcerptLines = 6
	minGutter       = 5

	// More than any terminal shows. It spares escaping all of a minified line.
	maxPieceBytes = 4096
)

// excerpt shows the source of a span, marks it, and puts a label on the mark.
func (p *printer) excerpt(span project.Span, label string, style terminal.Style) {
	file := span.File
	first := file.Position(span.Start).Line
	last := file.Position(max(span.End-1, span.Start)).Line
	gutter := max(minGutter, len(strconv.Itoa(file.Line(last).From().Line))+1)
	bar := func(number string) string {
		return p.paint(terminal.Gutter, fmt.Sprintf("%*s |", gutter, number)) + " "
	}
	number := func(line project.Span) string { return strconv.Itoa(line.From().Line) }
	room := p.Columns - gutter - len(" | ")

	if first == last {
		line := file.Line(first)
		before, marked, after := window(line, span, room)
		p.line(bar(number(line)), before, marked, after)
		indent := terminal.Width(before)
		mark := strings.Repeat("^", max(terminal.Width(marked), 1))
		p.mark(bar(""), indent, mark, label, style, room)
		return
	}

	shown := shownLines(file, first, last)
	margin := commonIndent(shown)
	side := "/"
	for _, line := range shown {
		if line.File == nil {
			p.line(bar(ellipsis), p.paint(style, side))
			continue
		}
		line.Start = min(line.Start+margin, line.End)
		p.line(bar(number(line)), p.paint(style, side), " ", clip(code(line), room-len("| ")))
		side = "|"
	}
	p.mark(bar(""), 0, "|_^", label, style, room)
}

// mark writes an underline, with its label beside it if it fits, else below.
func (p *printer) mark(bar string, indent int, mark, label string, style terminal.Style, room int) {
	if indent+len(mark)+1+terminal.Width(label) <= room || label == "" {
		p.line(bar, spaces(indent), p.paint(style, strings.TrimSpace(mark+" "+label)))
		return
	}
	p.line(bar, spaces(indent), p.paint(style, mark))
	indent = min(indent, room/3)
	for _, line := range wrap(label, room-indent) {
		p.line(bar, spaces(indent), p.paint(style, line))
	}
}

// shownLines picks the lines of a long span. A zero Span stands for a gap.
func shownLines(file *project.File, first, last int) []project.Span {
	var lines []project.Span
	for n := first; n <= last; n++ {
		if len(lines) == maxExcerptLines-2 && last-first >= maxExcerptLines {
			return append(lines, project.Span{}, file.Line(last))
		}
		lines = append(lines, file.Line(n))
	}
	return lines
}

// commonIndent returns how many leading blank bytes all the lines have.
func commonIndent(lines []project.Span) int {
	indent := math.MaxInt32
	for _, line := range lines {
		if line.File == nil {
			continue
		}
		if text := unindented(line); text.Start < text.End {
			indent = min(indent, text.Start-line.Start)
		}
	}
	return indent
}

func unindented(line project.Span) project.Span {
	for line.Start < line.End && strings.IndexByte(" \t\f", line.File.Text[line.Start]) >= 0 {
		line.Start++
	}
	return line
}

// window splits a line around a span, without its indentation, and cuts the
// pieces to fit in room columns. The start of the span always stays in view.
func window(line, span project.Span, room int) (before, marked, after string) {
	line = unindented(line)
	start := min(max(span.Start, line.Start), line.End)
	end := min(max(span.End, start), line.End)
	from := max(line.Start, start-maxPieceBytes)
	for from < start && from > line.Start && !utf8.RuneStart(line.File.Text[from]) {
		from++
	}
	before = code(project.Span{File: line.File, Start: from, End: start})
	marked = code(project.Span{File: line.File, Start: start, End: end})
	after = code(project.Span{File: line.File, Start: end, End: line.End})

	// A line reads best from its start, so its end is cut first.
	if spare := max(room-terminal.Width(marked)-min(terminal.Width(after), len(ellipsis)), room/3); terminal.Width(before) > spare {
		spare = max(room-terminal.Width(marked+after), room/3)
		before = ellipsis + terminal.Tail(before, spare-len(ellipsis))
	}
	room -= terminal.Width(before)
	switch {
	case terminal.Width(marked+after) <= room:
		return before, marked, after
	case terminal.Width(marked)+len(ellipsis) > room:
		return before, terminal.Head(marked, room-len(ellipsis)), ellipsis
	}
	return before, marked, clip(after, room-terminal.Width(marked))
}

// code returns a piece of one line, ready to print.
func code(span project.Span) string {
	span.End = min(span.End, span.Start+maxPieceBytes)
	return terminal.Escape(strings.ReplaceAll(span.Text(), "\t", "    "))
}

func clip(text string, columns int) string {
	if terminal.Width(text) <= columns {
		return text
	}
	return terminal.Head(text, columns-len(ellipsis)) + ellipsis
}

// sourceLine returns the line on which a span starts, cut to fit.
func sourceLine(span project.Span, room int) string {
	before, marked, after := window(lineOf(span), span, room)
	return before + marked + after
}

func lineOf(span project.Span) project.Span {
	return span.File.Line(span.File.Position(span.Start).Line)
}
