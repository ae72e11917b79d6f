package pattern

import (
	"regexp"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
)

// Without the u flag JavaScript sees an emoji as two surrogates, and published
// patterns rely on it: \uDB40[\uDC00-\uDC7F]. A Go string cannot hold a
// surrogate, so each gets a stand-in from the last private-use plane. Nothing
// collides, because a converted text has no other rune above U+FFFF.
const (
	lastSingleUnit = 0xFFFF
	standInOffset  = 0x100000
)

// inUnits replaces each rune above U+FFFF with the stand-ins of its surrogates.
func inUnits(text string) string {
	if !strings.ContainsFunc(text, func(r rune) bool { return r > lastSingleUnit }) {
		return text
	}
	var out strings.Builder
	copied := 0
	for at, r := range text {
		if r > lastSingleUnit {
			high, low := utf16.EncodeRune(r)
			out.WriteString(text[copied:at])
			out.WriteRune(high + standInOffset)
			out.WriteRune(low + standInOffset)
			copied = at + 4
		}
	}
	return out.String() + text[copied:]
}

// Other escapes are consumed too, so that \\uD800 stays a backslash and text.
var escapeOrSurrogate = regexp.MustCompile(`\\(?:u[dD][89a-fA-F][0-9a-fA-F]{2}|.)`)

// sourceInUnits is inUnits for a pattern, where surrogates may be escapes.
func sourceInUnits(source string) string {
	source = inUnits(source)
	if !strings.Contains(source, `\u`) {
		return source
	}
	return escapeOrSurrogate.ReplaceAllStringFunc(source, func(escape string) string {
		unit, err := strconv.ParseUint(escape[2:], 16, 16)
		if err != nil {
			return escape
		}
		return string(rune(unit) + standInOffset)
	})
}

// spansFromUnits turns ordered spans of inUnits(text) into spans of text.
// A boundary between two surrogates moves to the end of their rune.
func spansFromUnits(text string, spans []Span) {
	at, converted := 0, 0
	advance := func(target int) int {
		for converted < target {
			if r, size := utf8.DecodeRuneInString(text[at:]); r > lastSingleUnit {
				at, converted = at+size, converted+2*size
			} else {
				at, converted = at+size, converted+size
			}
		}
		return at
	}
	for i, span := range spans {
		spans[i] = Span{advance(span.Start), advance(span.End)}
	}
}
