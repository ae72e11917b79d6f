package threat

import (
	"regexp"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// lookalikes maps a Latin letter to the Cyrillic, Greek and other letters that
// pass for it. They are the ones that the reference engine folds.
var lookalikes = map[rune]string{
	'a': "\u0430\u03b1", 'b': "\u0432", 'c': "\u0441", 'd': "\u0501", 'e': "\u0435\u03b5",
	'g': "\u0261", 'h': "\u04bb\u043d", 'i': "\u0456\u0131", 'j': "\u0458", 'k': "\u043a\u03ba",
	'l': "\u01c0", 'm': "\u043c", 'n': "\u0578", 'o': "\u043e\u03bf", 'p': "\u0440\u03c1",
	'q': "\u051b", 's': "\u0455", 't': "\u0442", 'v': "\u03bd", 'x': "\u0445", 'y': "\u0443",
	'A': "\u0410\u0391", 'B': "\u0412\u0392", 'C': "\u0421", 'E': "\u0415\u0395", 'H': "\u041d\u0397",
	'I': "\u0406\u0399", 'J': "\u0408", 'K': "\u041a\u039a", 'M': "\u041c\u039c", 'N': "\u039d",
	'O': "\u041e\u039f", 'P': "\u0420\u03a1", 'S': "\u0405", 'T': "\u0422\u03a4", 'X': "\u0425\u03a7",
	'Y': "\u0423\u03a5", 'Z': "\u0396",
}

// invisible holds the zero-width and direction-changing characters.
const invisible = "\u180e\u200b\u200c\u200d\u200e\u200f\u202a\u202b\u202c\u202d\u202e\u2060\u2066\u2067\u2068\u2069\ufeff"

var unmask = func() *strings.Replacer {
	var pairs []string
	for latin, others := range lookalikes {
		for _, other := range others {
			pairs = append(pairs, string(other), string(latin))
		}
	}
	for _, r := range invisible {
		pairs = append(pairs, string(r), "")
	}
	return strings.NewReplacer(pairs...)
}()

// readings returns text, then its undisguised form if that differs. The first
// is needed because some rules look for the disguise itself.
func readings(text string) []string {
	if strings.ContainsFunc(text, func(r rune) bool { return r >= utf8.RuneSelf }) {
		if plain := unmask.Replace(norm.NFKC.String(text)); plain != text {
			return []string{text, plain}
		}
	}
	return []string{text}
}

var (
	inlineCode   = regexp.MustCompile("`[^`\n]+`")
	codeOrQuoted = regexp.MustCompile("`[^`\n]+`|\"[^\"\n]+\"")
)

// inCode reports whether offset lies in an example within Markdown: a fenced
// block, inline code, or a quotation in a table row.
func inCode(text string, offset int) bool {
	fenced := false
	for line := range strings.Lines(text) {
		fence := strings.HasPrefix(strings.TrimSpace(line), "```")
		if offset >= len(line) {
			offset -= len(line)
			fenced = fenced != fence
			continue
		}
		examples := inlineCode
		if strings.HasPrefix(line, "|") {
			examples = codeOrQuoted
		}
		for _, span := range examples.FindAllStringIndex(line, -1) {
			if span[0] <= offset && offset < span[1] {
				return true
			}
		}
		return fenced || fence
	}
	return false
}
