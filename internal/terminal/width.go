package terminal

import (
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/width"
)

// Width returns how many columns escaped, unpainted text takes.
func Width(text string) int {
	columns := 0
	for _, r := range text {
		columns += runeWidth(r)
	}
	return columns
}

func runeWidth(r rune) int {
	if r < utf8.RuneSelf {
		return 1
	}
	if unicode.In(r, unicode.Mn, unicode.Me) {
		return 0
	}
	if kind := width.LookupRune(r).Kind(); kind == width.EastAsianWide || kind == width.EastAsianFullwidth {
		return 2
	}
	return 1
}

// Head returns the longest start of escaped text that fits in columns.
func Head(text string, columns int) string {
	for at, r := range text {
		if columns -= runeWidth(r); columns < 0 {
			return text[:at]
		}
	}
	return text
}

// Tail returns the longest end of escaped text that fits in columns.
func Tail(text string, columns int) string {
	for at := len(text); at > 0; {
		r, size := utf8.DecodeLastRuneInString(text[:at])
		if columns -= runeWidth(r); columns < 0 {
			return text[at:]
		}
		at -= size
	}
	return text
}
