package pyast

import (
	"strings"
	"testing"
)

func TestLazyImportsAreImports(t *testing.T) {
	for _, src := range []string{
		"@import a.b as c", "@from . import a", "@from.a import (b,\n c)", "if x: @import a", "x; @from a import b",
		"if x:\n\t@import a\n\ta.f()", "@\\\n import a", "@import lazy", "@from lazy import lazy",
	} {
		got, want := strings.ReplaceAll(src, "@", "lazy ")+"\n", strings.NewReplacer("@\\\n ", "", "@", "").Replace(src)+"\n"
		if got, want := printed(t, []byte(got)), printed(t, []byte(want)); got != want {
			t.Errorf("%q gives\n%s\nwant\n%s", src, got, want)
		}
	}
}

func TestLazyIsStillAName(t *testing.T) {
	for _, src := range []string{
		"from lazy import a", "from .lazy import a", "from a.lazy import b", "from \\\n lazy import a",
		"raise lazy from e", "lazy\nimport a", "x: lazy\nfrom a import b",
	} {
		want := strings.ReplaceAll(printed(t, []byte(strings.ReplaceAll(src, "lazy", "hazy")+"\n")), "hazy", "lazy")
		if got := printed(t, []byte(src+"\n")); got != want {
			t.Errorf("%q gives\n%s\nwant\n%s", src, got, want)
		}
	}
}

func TestNewSyntaxIsRead(t *testing.T) {
	for _, src := range []string{
		"[*f(x) for x in y]", "{*x for x in y}", "{**f(x) for x in y}", "g(*x for x in y)", "[*(a or b) async for x in y]",
		"[  # all\n * [*x] for x in [*[y] for y in z] for w in x]", "f'{[*[x] for x in y]}'", "any(*x for x in y)",
		"[*a, [x for x in y]]", "f(*a, **{k: 1 for k in y})",
		"match a:\n case +1 | +1+2j | {+1: [+2.0]} if a + 1: pass", "case +1", "case += 1",
	} {
		if file, err := Lower([]byte(src+"\n"), nil); err != nil || len(file.Broken) > 0 {
			t.Errorf("%q is not read: %v", src, err)
		}
	}
}

func TestSumsInCaseClausesStaySums(t *testing.T) {
	got := printed(t, []byte("match a:\n case +1: f(a + b)\ncase += c\n"))
	if strings.Count(got, "concat") != 2 {
		t.Errorf("the IR is\n%s", got)
	}
}
