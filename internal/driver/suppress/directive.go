package suppress

import (
	"bytes"
	"regexp"
	"strings"
	"unicode"

	"github.com/agentlint/agentlint/internal/project"
)

const syntax = "agentlint: ignore[RULE] REASON"

// A directive is one "agentlint: ignore[rule, rule] reason" in a comment.
type directive struct {
	span      project.Span
	line      int // the line of Text that it is about
	rules     []string
	hasReason bool

	used   map[string]bool // the rules that it has silenced
	missed string          // a rule that fired on its statement and is not in rules
}

var (
	// The directive may follow other tools' words, but not a quotation mark:
	// a comment can then describe the syntax without using it.
	directivePattern = regexp.MustCompile(`(?:^|[\s#/*,;])(agentlint:\s*(?:ignore|disable|allow|skip)[\w-]*)(?:\s*\[([^\]\n]*)\])?`)
	nextComment      = regexp.MustCompile(`(?:^|\s)(?:#\s|#[a-z]|//|agentlint:)|\*/`)
	otherTools       = regexp.MustCompile(`(?i)(?:#|//)\s*(nosec|noqa|nolint)\b`)
)

// parse returns the directives in a comment. A malformed one has no rules.
func parse(comment project.Span) []*directive {
	text := comment.Text()
	if !strings.Contains(text, "agentlint:") {
		return nil
	}
	var list []*directive
	for _, m := range directivePattern.FindAllStringSubmatchIndex(text, -1) {
		d := &directive{
			span: project.Span{File: comment.File, Start: comment.Start + m[2], End: comment.Start + m[1]},
			used: map[string]bool{},
		}
		if verb := strings.TrimSpace(text[m[2]+len("agentlint:") : m[3]]); verb == "ignore" && m[4] >= 0 {
			d.rules = strings.FieldsFunc(text[m[4]:m[5]], func(r rune) bool { return r == ',' || unicode.IsSpace(r) })
		}
		reason := text[m[1]:]
		if end := nextComment.FindStringIndex(reason); end != nil {
			reason = reason[:end[0]]
		}
		d.hasReason = strings.ContainsFunc(reason, func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) })
		list = append(list, d)
	}
	return list
}

// subjectLines returns, for each comment, the line that it is about: its own if
// it shares that with code, else the one below its block of comments.
func subjectLines(comments []project.Span) []int {
	lines := make([]int, len(comments))
	below, belowLine := -1, 0 // the last comment seen that stands alone, going up
	for i := len(comments) - 1; i >= 0; i-- {
		c := comments[i]
		first, last := linesOf(c)
		before := c.File.Text[c.File.Line(first).Start:c.Start]
		after := c.File.Text[c.End:max(c.End, c.File.Line(last).End)]
		switch {
		case len(bytes.TrimSpace(before)) > 0:
			lines[i] = first
			continue
		case len(bytes.TrimSpace(after)) > 0:
			lines[i] = last
			continue
		case below >= 0 && belowLine == last+1:
			lines[i] = lines[below]
		default:
			lines[i] = last + 1
		}
		below, belowLine = i, first
	}
	return lines
}

func linesOf(s project.Span) (first, last int) {
	return s.File.Position(s.Start).Line, s.File.Position(max(s.Start, s.End-1)).Line
}
