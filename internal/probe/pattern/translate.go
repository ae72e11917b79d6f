package pattern

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"
)

// JavaScript's \s and dot know Unicode; Go's do not.
const (
	spaces    = `\t-\r \x{a0}\x{1680}\x{2000}-\x{200a}\x{2028}\x{2029}\x{202f}\x{205f}\x{3000}\x{feff}`
	nonSpaces = `\x00-\x08\x0e-\x1f!-\x{9f}\x{a1}-\x{167f}\x{1681}-\x{1fff}\x{200b}-\x{2027}\x{202a}-\x{202e}` +
		`\x{2030}-\x{205e}\x{2060}-\x{2fff}\x{3001}-\x{fefe}\x{ff00}-\x{10ffff}`
	notNewline = `[^\n\r\x{2028}\x{2029}]`
	anything   = `(?s:.)`
	nothing    = `[^\x00-\x{10ffff}]`
)

// A translation is a pattern in Go's syntax.
type translation struct {
	// exact means the same as the source, if faithful is set.
	exact    string
	faithful bool
	// outline matches at least what the source matches, up to case. It has no
	// lookaround, backreference or count, so Go can parse it for the index.
	outline string
}

type translator struct {
	flags
	rest           string
	exact, outline strings.Builder
	unfaithful     bool
	// depth counts open groups; hiddenAt is the depth of the outermost open
	// lookaround, or 0. Nothing inside a lookaround enters the outline.
	depth, hiddenAt int
}

// translate does not validate: what it cannot read is left unfaithful or
// unparsable, and the backtracking engine then names the mistake.
func translate(source string, f flags) translation {
	t := &translator{flags: f, rest: source}
	if f.ignoreCase {
		t.exact.WriteString("(?i)")
	}
	if f.multiline {
		t.exact.WriteString("(?m)")
	}
	for t.rest != "" {
		t.step()
	}
	return translation{exact: t.exact.String(), faithful: !t.unfaithful, outline: t.outline.String()}
}

func (t *translator) emit(exact, outline string) {
	t.exact.WriteString(exact)
	if t.hiddenAt == 0 {
		t.outline.WriteString(outline)
	}
}

func (t *translator) next() rune {
	r, size := utf8.DecodeRuneInString(t.rest)
	t.rest = t.rest[size:]
	return r
}

func (t *translator) skip(prefix string) (found bool) {
	t.rest, found = strings.CutPrefix(t.rest, prefix)
	return found
}

// take consumes and returns what re, which is anchored, matches.
func (t *translator) take(re *regexp.Regexp) string {
	text := re.FindString(t.rest)
	t.rest = t.rest[len(text):]
	return text
}

var (
	count         = regexp.MustCompile(`^\d+(?:,\d*)?\}`)
	lookaround    = regexp.MustCompile(`^\?<?[=!]`)
	groupName     = regexp.MustCompile(`^\?<\w+>`)
	backreference = regexp.MustCompile(`^(?:[1-9]\d*|k<\w+>)`)
	property      = regexp.MustCompile(`^[pP]\{[^}]*\}`)
	hexEscape     = regexp.MustCompile(`^(?:x[[:xdigit:]]{2}|u[[:xdigit:]]{4}|u\{[[:xdigit:]]{1,6}\})`)
	octalEscape   = regexp.MustCompile(`^(?:[0-3][0-7]{0,2}|[4-7][0-7]?)`)
	controlEscape = regexp.MustCompile(`^c[A-Za-z]`)
)

func (t *translator) step() {
	switch r := t.next(); r {
	case '\\':
		t.escape()
	case '[':
		t.class()
	case '(':
		t.openGroup()
	case ')':
		if t.depth == t.hiddenAt {
			t.hiddenAt = 0
		}
		t.depth--
		t.emit(")", ")")
	case '.':
		if t.dotAll {
			t.emit(anything, anything)
		} else {
			t.emit(notNewline, anything)
		}
	case '{':
		t.brace()
	default:
		t.emit(string(r), string(r))
	}
}

func (t *translator) openGroup() {
	t.depth++
	t.emit("(?:", "(?:")
	if !strings.HasPrefix(t.rest, "?") || t.skip("?:") || t.take(groupName) != "" {
		return
	}
	t.unfaithful = true
	if t.take(lookaround) != "" && t.hiddenAt == 0 {
		t.hiddenAt = t.depth
	}
}

// brace reads a count such as {2,5}. Any other brace is a literal.
func (t *translator) brace() {
	switch bounds := t.take(count); {
	case bounds == "":
		t.emit(`\{`, `\{`)
	case bounds[0] == '0':
		t.emit("{"+bounds, "*")
	default:
		t.emit("{"+bounds, "+")
	}
}

func (t *translator) escape() {
	switch {
	case t.skip("b"):
		t.emit(`\b`, `\b`)
	case t.skip("B"):
		t.emit(`\B`, `\B`)
	case t.skip("S"):
		t.emit("[^"+spaces+"]", anything)
	case t.skip("s"):
		t.emit("["+spaces+"]", anything)
	case t.take(backreference) != "":
		t.unfaithful = true
		t.emit("", "(?:"+anything+"*)")
	default:
		if member, isSet := t.escapedMember(); isSet {
			t.emit("["+member+"]", anything)
		} else {
			t.emit(member, member)
		}
	}
}

// escapedMember reads what follows a backslash, and returns one character or
// a set of them in a form that may stand between brackets.
func (t *translator) escapedMember() (member string, isSet bool) {
	if text := t.take(hexEscape); text != "" {
		digits := strings.Trim(text[1:], "{}")
		// Under the u flag two surrogate escapes join into one character.
		if code, _ := strconv.ParseUint(digits, 16, 32); !utf8.ValidRune(rune(code)) {
			t.unfaithful = true
			return `\x00-\x{10ffff}`, true
		}
		return `\x{` + digits + `}`, false
	}
	if text := t.take(octalEscape); text != "" {
		code, _ := strconv.ParseUint(text, 8, 8)
		return literal(rune(code)), false
	}
	if text := t.take(controlEscape); text != "" {
		return literal(rune(text[1] % 32)), false
	}
	if t.rest == "" || t.rest[0] == 'c' || t.take(property) != "" {
		// The two dialects name properties differently.
		t.unfaithful = true
		return `\x00-\x{10ffff}`, true
	}
	switch r := t.next(); r {
	case 'd', 'D', 'w', 'W':
		return `\` + string(r), true
	case 's':
		return spaces, true
	case 'S':
		return nonSpaces, true
	case 'f', 'n', 'r', 't', 'v':
		return `\` + string(r), false
	case 'b':
		return literal('\b'), false
	default:
		return literal(r), false
	}
}

func literal(r rune) string { return fmt.Sprintf(`\x{%x}`, r) }

// class reads a bracketed set, after its opening bracket.
func (t *translator) class() {
	switch {
	// Go is slow to fold the case of a huge range, and [\s\S] is everywhere.
	case t.skip(`\s\S]`), t.skip(`\S\s]`), t.skip("^]"):
		t.emit(anything, anything)
		return
	case t.skip("]"):
		t.emit(nothing, nothing)
		return
	}
	var set strings.Builder
	wide := t.skip("^")
	if wide {
		set.WriteByte('^')
	}
	for !t.skip("]") {
		if t.rest == "" {
			t.unfaithful = true
			return
		}
		low, lowIsSet := t.member()
		set.WriteString(low)
		wide = wide || lowIsSet
		if strings.HasPrefix(t.rest, "-]") || !t.skip("-") {
			continue
		}
		high, highIsSet := t.member()
		// In [\w-.] the hyphen is a member, since a set cannot bound a range.
		if lowIsSet || highIsSet {
			set.WriteByte('\\')
			wide = true
		}
		set.WriteString("-" + high)
	}
	if text := "[" + set.String() + "]"; wide {
		t.emit(text, anything)
	} else {
		t.emit(text, text)
	}
}

func (t *translator) member() (member string, isSet bool) {
	if t.skip(`\`) {
		return t.escapedMember()
	}
	return literal(t.next()), false
}
