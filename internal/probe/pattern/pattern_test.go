package pattern

import (
	"errors"
	"slices"
	"strings"
	"testing"
	"time"
)

func mustCompile(t *testing.T, source string) *Pattern {
	t.Helper()
	p, err := Compile(source, true)
	if err != nil {
		t.Fatalf("Compile(%q): %v", source, err)
	}
	return p
}

// Each want is the first match of new RegExp(source, "i"), or "" for none.
var dialect = []struct {
	source, text, want string
	backtracks         bool
}{
	{source: `drop\s+table`, text: "x DROP\u00a0\vTable y", want: "DROP\u00a0\vTable"},
	{source: `a\S+`, text: "ab\u3000c", want: "ab"},
	{source: `a[^\S\n]b`, text: "a\nb a\u2003b", want: "a\u2003b"},
	{source: `a.b`, text: "a\rb a\u2028b"},
	{source: `(?s)a.b`, text: "a\nb", want: "a\nb"},
	{source: `(?m)^b$`, text: "a\nb\nc", want: "b"},
	{source: `b$`, text: "b\n"},
	{source: `a[\s\S]b[^]c`, text: "a\nb\nc", want: "a\nb\nc"},
	{source: `a[]|b`, text: "a]b", want: "b"},
	{source: `[\w-.]+`, text: "/a-b.c/", want: "a-b.c"},
	{source: `[[:alpha:]]`, text: "z a]", want: "a]"},
	{source: `[a-]+[\b]`, text: "a-\b", want: "a-\b"},
	{source: `\x41\u0042\cJ\0\/\A\z`, text: "ab\n\x00/az", want: "ab\n\x00/az"},
	{source: `{{x}}{,2}`, text: "{{x}}{,2}", want: "{{x}}{,2}"},
	{source: `ab{0,2}?c`, text: "ac", want: "ac"},
	{source: `(?<verb>get|put)\b`, text: "getter put", want: "put"},
	{source: `привет`, text: "ПРИВЕТ", want: "ПРИВЕТ"},
	{source: `(?:\uDB40[\uDC00-\uDC7F]){2}`, text: "😀 \U000E0041\U000E0042.", want: "\U000E0041\U000E0042"},
	{source: `\\uDB40`, text: `\uDB40`, want: `\uDB40`},
	{source: `a.b`, text: "a😀b"},
	{source: `a😀.`, text: "😀a😀b", want: "a😀b"},
	{source: `a[\u{1F600}-\u{1F64F}]b`, text: "a😀b", want: "a😀b"},
	{source: `\p{Script=Greek}+`, text: "abc αβγ", want: "αβγ", backtracks: true},
	{source: `\u{61}\uD83D\uDE00`, text: "a😀", want: "a😀", backtracks: true},
	{source: `rm(?! -i)\s\S+`, text: "rm -i é😀 rm -f", want: "rm -f", backtracks: true},
	{source: `(?<!(?:do )not )delete`, text: "do not delete", backtracks: true},
	{source: `(?<=key=)\w+`, text: "key=abc", want: "abc", backtracks: true},
	{source: `(['"])x\1`, text: `'x" "x"`, want: `"x"`, backtracks: true},
	{source: `a.{0,2000}b`, text: "a-b", want: "a-b", backtracks: true},
}

func TestDialect(t *testing.T) {
	for _, test := range dialect {
		p := mustCompile(t, test.source)
		spans, err := p.Find(test.text, 1)
		got := ""
		if len(spans) > 0 {
			got = test.text[spans[0].Start:spans[0].End]
		}
		if err != nil || got != test.want {
			t.Errorf("%s in %q = %q, %v; want %q", test.source, test.text, got, err, test.want)
		}
		if backtracks := p.backtracking != nil; backtracks != test.backtracks {
			t.Errorf("%s: backtracking engine = %t, want %t", test.source, backtracks, test.backtracks)
		}
	}
}

func TestFindAllGivesByteOffsets(t *testing.T) {
	for _, source := range []string{`ab`, `a(?=b)b`} {
		got, err := mustCompile(t, source).Find("😀ab é😀ab", -1)
		if want := []Span{{4, 6}, {13, 15}}; err != nil || !slices.Equal(got, want) {
			t.Errorf("%s: got %v, %v; want %v", source, got, err, want)
		}
	}
}

func TestCaseIsKeptUnlessAsked(t *testing.T) {
	for source, want := range map[string]int{`abc`: 0, `(?i)abc`: 1} {
		p, err := Compile(source, false)
		if err != nil {
			t.Fatal(err)
		}
		if got, _ := p.Find("ABC", 1); len(got) != want {
			t.Errorf("%s: %d matches, want %d", source, len(got), want)
		}
	}
}

func TestInvalidPatterns(t *testing.T) {
	for _, source := range []string{`(a`, `a)`, `[a`, `[a-`, `[z-a]`, `*a`, `a\`, `(?=a`} {
		if _, err := Compile(source, true); err == nil || !strings.HasPrefix(err.Error(), "invalid pattern: ") {
			t.Errorf("Compile(%q) = %v, want an invalid pattern", source, err)
		}
	}
}

func TestRunawaySearchGivesUp(t *testing.T) {
	p := mustCompile(t, `^(?=a)(a|aa)+\1$`)
	p.backtracking.MatchTimeout = time.Millisecond
	if _, err := p.Find(strings.Repeat("a", 200)+"!", 1); !errors.Is(err, ErrGaveUp) {
		t.Errorf("got %v, want ErrGaveUp", err)
	}
}

func TestIndexRulesOutPatterns(t *testing.T) {
	var patterns []*Pattern
	for _, source := range []string{`(curl|wget)\s+http`, `secret(?!ary)`, `\d{9}`, `(?:sudo )?[|;]rm`} {
		patterns = append(patterns, mustCompile(t, source))
	}
	index := NewIndex(patterns)
	for text, want := range map[string][]int{
		"nothing here":    {2},
		"WGET it":         {2},
		"over HTTP, wget": {0, 2},
		"secret;rm":       {1, 2, 3},
	} {
		got := index.Candidates(nil, text)
		if slices.Sort(got); !slices.Equal(got, want) {
			t.Errorf("%q: candidates %v, want %v", text, got, want)
		}
	}
}

func FuzzIndexOmitsNoMatch(f *testing.F) {
	for _, test := range dialect {
		f.Add(test.source, test.text)
	}
	f.Add(`kiss`, "\u212aiſs")
	f.Fuzz(func(t *testing.T, source, text string) {
		p, err := Compile(source, true)
		if err != nil {
			return
		}
		if spans, _ := p.Find(text, 1); len(spans) > 0 && len(NewIndex([]*Pattern{p}).Candidates(nil, text)) == 0 {
			t.Errorf("%q matches %q, but the index requires %q", source, text, p.required)
		}
	})
}
