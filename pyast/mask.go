package pyast

import (
	"bytes"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/agentlint/agentlint/internal/ir"
	"github.com/agentlint/agentlint/internal/limit"
)

// A masker makes the copy of a file that tree-sitter parses. The copy has the
// same length, so offsets hold for the original, where names and text are read.
//
// It blanks comments and bracketed newlines, which the grammar mishandles and
// is slow on, and respells the syntax that the grammar lacks. A statement with
// an unclosed bracket or quote is blanked, so that it cannot swallow the rest.
type masker struct {
	src, out []byte
	at       int
	depth    int
	opened   [limit.Brackets + 1]int // where the bracket at each depth is
	unpacks  map[int32]int           // the stars of each comprehension that unpacks, by where it starts
	ascii    bool                    // so far, every word is
	comments []ir.Span
	broken   []ir.Span
	err      error
}

func mask(src, room []byte) *masker {
	m := &masker{src: src, out: append(room, src...), ascii: true}
	indents := []int{0}
	for m.at < len(src) && m.err == nil {
		lineStart := m.at
		m.skipBlanks()
		if c := m.peek(0); c != '#' && c != '\n' && c != '\r' {
			width := m.at - lineStart
			for width < indents[len(indents)-1] {
				indents = indents[:len(indents)-1]
			}
			if width > indents[len(indents)-1] {
				indents = append(indents, width)
			}
			if len(indents) > limit.Indents {
				m.err = fmt.Errorf("it is indented more than %d levels deep", limit.Indents)
			}
		}
		m.statement()
	}
	return m
}

func (m *masker) peek(ahead int) byte {
	if m.at+ahead < len(m.src) {
		return m.src[m.at+ahead]
	}
	return 0
}

func (m *masker) skipBlanks() {
	for c := m.peek(0); c == ' ' || c == '\t' || c == '\f'; c = m.peek(0) {
		m.at++
	}
}

func (m *masker) blank(start, end int) {
	for i := start; i < end; i++ {
		m.out[i] = ' '
	}
}

func isWord(c byte) bool {
	return c == '_' || c >= 0x80 || c|0x20 >= 'a' && c|0x20 <= 'z' || c >= '0' && c <= '9'
}

func (m *masker) word() []byte {
	start, end, bits := m.at, m.at, byte(0)
	for ; end < len(m.src) && isWord(m.src[end]); end++ {
		bits |= m.src[end]
	}
	m.at, m.ascii = end, m.ascii && bits < utf8.RuneSelf
	return m.src[start:end]
}

// statement masks one logical line.
func (m *masker) statement() {
	start := m.at
	m.depth = 0
	except, matchCase := m.head()
	for m.at < len(m.src) && m.err == nil {
		switch c := m.src[m.at]; {
		case c == '\n' && m.depth == 0:
			m.at++
			return
		case c == '\n' && m.definitionFollows():
			m.discard(start)
			return
		case c == ',' && except && m.depth == 0:
			m.out[m.at] = '|' // except A, B:
		case c == ':' && m.depth == 0:
			except = false
		case c == '+' && matchCase:
			m.out[m.at] = '-' // case +1:
		}
		if !m.token() {
			m.discard(start)
			return
		}
	}
	if m.depth > 0 {
		m.discard(start)
	}
}

// definitionFollows reports whether the next line starts with a word that no expression holds.
func (m *masker) definitionFollows() bool {
	next := bytes.TrimLeft(m.src[m.at+1:], " \t\f")
	for _, word := range []string{"def ", "class ", "async def ", "return ", "import "} {
		if len(next) > len(word) && string(next[:len(word)]) == word {
			return true
		}
	}
	return false
}

// discard replaces a statement that cannot be read, up to the end of the current line.
func (m *masker) discard(start int) {
	for m.at < len(m.src) && m.src[m.at] != '\n' {
		m.at++
	}
	if start < m.at {
		m.broken = append(m.broken, ir.Span{Start: int32(start), End: int32(m.at)})
		m.blank(start, m.at)
		m.out[start] = '0'
	}
	m.at = min(m.at+1, len(m.src))
}

// token masks one token. It returns false at an unclosed string.
func (m *masker) token() bool {
	switch c := m.src[m.at]; c {
	case '#':
		start := m.at
		for c := m.peek(0); m.at < len(m.src) && c != '\n' && c != '\r'; c = m.peek(0) {
			m.at++
		}
		m.comments = append(m.comments, ir.Span{Start: int32(start), End: int32(m.at)})
		m.blank(start, m.at)
		return true
	case '\'', '"':
		return m.literal(false, false)
	case '(', '[', '{':
		if m.depth++; m.depth > limit.Brackets {
			m.err = fmt.Errorf("its brackets nest more than %d levels deep", limit.Brackets)
		} else {
			m.opened[m.depth] = m.at
		}
	case ')', ']', '}':
		m.depth = max(m.depth-1, 0)
	case '\\':
		if m.peek(1) == '\r' && m.peek(2) == '\n' {
			m.out[m.at] = ' '
			m.at++
		}
		if m.peek(1) == '\n' {
			m.blank(m.at, m.at+2)
			m.at++
		}
	case '\n', '\r':
		m.out[m.at] = ' '
	default:
		if isWord(c) {
			return m.name()
		}
	}
	m.at++
	return true
}

// name masks a name, or the string that it is the prefix of.
func (m *masker) name() bool {
	start := m.at
	word := m.word()
	switch string(word) {
	case "import", "from":
		m.lazyImport(start)
	case "for":
		m.unpacking()
	}
	if c := m.peek(0); c != '\'' && c != '"' || len(word) > 2 {
		return true
	}
	prefix := strings.ToLower(string(word))
	if strings.Trim(prefix, "rbfut") != "" {
		return true
	}
	if t := strings.IndexByte(prefix, 't'); t >= 0 {
		m.out[start+t] = 'f'
	}
	if r := strings.IndexByte(prefix, 'r'); r >= 0 && len(prefix) == 1 {
		m.out[start] = 'u' // its content is masked, and the grammar misreads some raw strings
	}
	return m.literal(strings.ContainsAny(prefix, "ft"), strings.Contains(prefix, "r"))
}

// literal masks a string. Its text becomes blanks, so escapes never trouble the grammar.
func (m *masker) literal(formatted, raw bool) bool {
	quote, width := m.src[m.at], 1
	if m.peek(1) == quote && m.peek(2) == quote {
		width = 3
	}
	m.at += width
	for m.at < len(m.src) && m.err == nil {
		c, n := m.src[m.at], 1
		switch {
		case c == quote && (width == 1 || m.peek(1) == quote && m.peek(2) == quote):
			m.at += width
			return true
		case c == '\n' && width == 1:
			return false
		case c == '\\':
			n = m.escapeLength(formatted, raw)
		case c == '{' && formatted && m.peek(1) == '{':
			n = 2
		case c == '{' && formatted:
			if !m.field() {
				return false
			}
			continue
		}
		n = min(n, len(m.src)-m.at)
		m.blank(m.at, m.at+n)
		m.at += n
	}
	return false
}

func (m *masker) escapeLength(formatted, raw bool) int {
	switch next := m.peek(1); {
	case formatted && (next == '{' || next == '}'):
		return 1
	case next == '\r' && m.peek(2) == '\n':
		return 3
	case formatted && !raw && next == 'N' && m.peek(2) == '{':
		return max(2, bytes.IndexByte(m.src[m.at:min(len(m.src), m.at+128)], '}')+1)
	}
	return 2
}

// field masks one {replacement field} of an f-string.
func (m *masker) field() bool {
	outer := m.depth
	m.token()
	for m.at < len(m.src) && m.err == nil && m.depth > outer {
		switch c := m.src[m.at]; {
		case c == '\n' && m.definitionFollows():
			return false
		case c == ':' && m.depth == outer+1:
			if !m.formatSpec() {
				return false
			}
		case !m.token():
			return false
		}
	}
	return m.depth == outer
}

// formatSpec masks what follows a field's colon, which could pass for a walrus or a comment.
func (m *masker) formatSpec() bool {
	for m.at++; m.at < len(m.src) && m.src[m.at] != '}'; {
		if m.src[m.at] == '{' {
			if !m.field() {
				return false
			}
			continue
		}
		m.out[m.at] = '_'
		m.at++
	}
	return true
}
