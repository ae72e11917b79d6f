package project

import (
	"regexp"
	"slices"
	"strings"
)

// pythonCellMagics run the rest of their cell as Python. The body of any other
// cell magic is in some other language.
var pythonCellMagics = []string{"time", "timeit", "capture", "prun", "debug", "python", "python3", "pypy", "ipytest"}

var (
	timedStatement = regexp.MustCompile(`^%time\s+`)
	magicResult    = regexp.MustCompile(`^([\pL\pN_.,()\[\]* ]+=\s*)(?:!|%\w)`)
	magicLine      = regexp.MustCompile(`^(?:[!%?]|[\pL\pN_.*\[\]]+\?\??\s*$|(?:pip|conda|mamba|uv)\s+[a-z]+\s+[^\s=]|(?:cd|ls|cat|mkdir)\s+[\w~/"'$]\S*\s*$)`)
)

// withoutMagics rewrites one cell's IPython syntax as Python, line for line.
func withoutMagics(lines []cellLine) []cellLine {
	first := slices.IndexFunc(lines, func(l cellLine) bool { return strings.TrimSpace(l.text) != "" })
	if first < 0 {
		return nil
	}
	// IPython removes the first line's indentation from the whole cell.
	margin, opening := splitIndent(lines[first].text)
	if magic, ok := strings.CutPrefix(opening, "%%"); ok {
		if name, _, _ := strings.Cut(magic, " "); !slices.Contains(pythonCellMagics, name) {
			return nil
		}
	}
	var state lineState
	continued := false // by a backslash at the end of a magic
	for i := range lines {
		line := &lines[i]
		if rest, ok := strings.CutPrefix(line.text, margin); ok {
			line.text = rest
			line.origin.Column += len(margin)
		}
		backslash := strings.HasSuffix(line.text, `\`)
		switch {
		case continued:
			line.text, continued = "", backslash
		case state == lineState{} && line.rewriteMagic():
			continued = backslash
		default:
			state.scan(line.text)
		}
	}
	return lines
}

// rewriteMagic reports whether the line, which starts a statement, was a magic
// whose text is now gone.
func (l *cellLine) rewriteMagic() bool {
	indent, code := splitIndent(l.text)
	if prefix := timedStatement.FindString(code); prefix != "" {
		l.text = indent + code[len(prefix):]
		l.origin.Column += len(prefix)
		return false
	}
	if match := magicResult.FindStringSubmatch(code); match != nil {
		l.text = indent + match[1] + "None"
		return true
	}
	if !magicLine.MatchString(code) {
		return false
	}
	l.text = ""
	if indent != "" {
		l.text = indent + "pass" // it may be the whole body of a block
	}
	return true
}

func splitIndent(line string) (indent, code string) {
	code = strings.TrimLeft(line, " \t")
	return line[:len(line)-len(code)], code
}

// A lineState is what is still open at the end of a line. While anything is,
// a leading % or ! is an operator or text.
type lineState struct {
	quote     string
	depth     int
	backslash bool
}

func (s *lineState) scan(line string) {
	s.backslash = false
	for i := 0; i < len(line); i++ {
		switch c := line[i]; {
		case c == '\\':
			i++
			s.backslash = i == len(line)
		case s.quote != "":
			if strings.HasPrefix(line[i:], s.quote) {
				i += len(s.quote) - 1
				s.quote = ""
			}
		case c == '#':
			return
		case c == '"' || c == '\'':
			s.quote = line[i : i+1]
			if triple := strings.Repeat(s.quote, 3); strings.HasPrefix(line[i:], triple) {
				s.quote = triple
				i += 2
			}
		case c == '(' || c == '[' || c == '{':
			s.depth++
		case c == ')' || c == ']' || c == '}':
			s.depth = max(s.depth-1, 0)
		}
	}
	if len(s.quote) == 1 && !s.backslash {
		s.quote = ""
	}
}
