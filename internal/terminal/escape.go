package terminal

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// Escape returns text as one line that shows what it holds. Control characters
// (newline and tab too), bidirectional overrides, other invisible format
// characters and invalid bytes are spelled as in a Go string. Backslashes
// stay as they are, so the result is for reading and cannot be reversed.
func Escape(text string) string {
	var out strings.Builder
	copied := 0
	for at := 0; at < len(text); {
		r, size := utf8.DecodeRuneInString(text[at:])
		if invalid := r == utf8.RuneError && size == 1; invalid || Hidden(r) {
			if invalid {
				r = rune(text[at])
			}
			out.WriteString(text[copied:at])
			out.WriteString(spell(r, size))
			copied = at + size
		}
		at += size
	}
	return defuseMarker(out.String() + text[copied:])
}

// Inert returns a finished line that a GitHub Actions runner does not take for
// a workflow command. Runners read every step's output, whatever its format.
func Inert(line string) string {
	if rest := strings.TrimLeftFunc(line, unicode.IsSpace); strings.HasPrefix(rest, "::") {
		line = line[:len(line)-len(rest)] + `\x3a` + rest[1:]
	}
	return defuseMarker(line)
}

// defuseMarker respells the older command marker, which works mid-line.
func defuseMarker(text string) string { return strings.ReplaceAll(text, "##[", `##\x5b`) }

// Hidden reports whether r acts on the display instead of appearing on it.
func Hidden(r rune) bool {
	if r < utf8.RuneSelf {
		return r < ' ' || r == 0x7f
	}
	return unicode.In(r, unicode.Cc, unicode.Cf, unicode.Zl, unicode.Zp)
}

func spell(r rune, size int) string {
	switch {
	case r == '\n':
		return `\n`
	case r == '\r':
		return `\r`
	case r == '\t':
		return `\t`
	case size == 1:
		return fmt.Sprintf(`\x%02x`, r)
	case r <= 0xffff:
		return fmt.Sprintf(`\u%04x`, r)
	}
	return fmt.Sprintf(`\U%08x`, r)
}
