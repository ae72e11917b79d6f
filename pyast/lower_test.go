package pyast

import (
	"bytes"
	"fmt"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"github.com/agentlint/agentlint/internal/ir"
	"github.com/agentlint/agentlint/internal/ir/irtest"
)

func printed(t *testing.T, src []byte) string {
	file, err := Lower(src, func([]byte) bool { return true })
	if err != nil {
		t.Fatal(err)
	}
	return irtest.Print(t, file, src)
}

func TestLower(t *testing.T) {
	irtest.Golden(t, func(t *testing.T, files []txtar.File) string {
		src := files[0].Data
		want := printed(t, src)
		for _, change := range [][2]string{{"\n", "\r\n"}, {"    ", "\t"}, {"\ndef ", "\n\fdef "}} {
			if got := printed(t, bytes.ReplaceAll(src, []byte(change[0]), []byte(change[1]))); got != want {
				t.Errorf("with %q for %q the IR is\n%s", change[1], change[0], got)
			}
		}
		return want
	})
}

func TestSpansSurviveMasking(t *testing.T) {
	const call = "run(  'é  #',  # why\n\n        x   )"
	src := "'''doc\n\n'''\n\n# note\nif   x:   " + call + "   # after\n"
	file, err := Lower([]byte(src), func([]byte) bool { return true })
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, in := range file.Funcs[0].Instrs {
		if in.Op == ir.Call {
			got = append(got, src[in.Span.Start:in.Span.End])
		}
	}
	for _, span := range append(file.Comments, file.Statements[1:]...) {
		got = append(got, src[span.Start:span.End])
	}
	if want := []string{call, "# note", "# why", "# after", "if   x", call}; fmt.Sprint(got) != fmt.Sprint(want) {
		t.Errorf("got %q\nwant %q", got, want)
	}
}

func TestCallsInEveryPosition(t *testing.T) {
	for _, src := range []string{
		"raise e from f()", "raise f() from None", "assert a, f()",
		"m[0, f()]", "m[0, f()] = 1", "m[0, f()] += 1", "del m[0, f()]", "m[:, 1:f()] = 1", "m[::f()] = 1",
		"for m[0, f()] in a: pass", "with a as m[0, f()]: pass", "a, *m[0, f()] = b",
		"try: a.b\nexcept (E, f()): pass", "class C(B, k=f()): pass", "def g(*, a=f()): pass", "lambda a=f(): a",
		"x = f'{a:{f()}}'", "x = {**f()}", "match a:\n case 1 if f(): pass",
	} {
		file, err := Lower([]byte(src+"\n"), nil)
		if err != nil {
			t.Fatalf("%q: %v", src, err)
		}
		var calls []string
		for _, in := range file.Funcs[0].Instrs {
			if in.Op == ir.Call {
				calls = append(calls, src[in.Span.Start:in.Span.End])
			}
		}
		if fmt.Sprint(calls) != "[f()]" {
			t.Errorf("%q has the calls %q", src, calls)
		}
	}
}

func TestLimits(t *testing.T) {
	numbered := func(n int, line string) string {
		var text strings.Builder
		for i := range n {
			fmt.Fprintf(&text, line+"\n", i)
		}
		return text.String()
	}
	var stairs strings.Builder
	for i := range 600 {
		stairs.WriteString(strings.Repeat(" ", i) + "if x:\n")
	}
	for name, c := range map[string]struct{ code, refusal string }{
		"a long sum":     {"x" + strings.Repeat(" + 'a'", 1500), ""},
		"comments":       {"def f():\n" + numbered(20_000, "    # %d") + "    pass", ""},
		"branches":       {"def f(x):\n" + numbered(5000, "    if x == %d: x += 'a'"), ""},
		"brackets":       {strings.Repeat("(", 100_000) + strings.Repeat(")", 100_000), "brackets nest"},
		"f-strings":      {strings.Repeat(`f"{`, 100_000), "brackets nest"},
		"indentation":    {stairs.String(), "indented"},
		"an endless sum": {"x" + strings.Repeat("+x", 30_000), "syntax nests"},
		"lambdas":        {strings.Repeat("lambda: ", 1000) + "x", "functions nest"},
		"a huge table":   {"[" + strings.Repeat("1,", 2_400_000) + "]", "syntax tree needs"},
		"variables times branches": {
			"def f():\n" + numbered(2000, "    v%d = 0") + numbered(2000, "    if g(%d): pass") + numbered(2000, "    g(v%d)"), "too many variables",
		},
	} {
		if _, err := Lower([]byte(c.code), nil); (err == nil) != (c.refusal == "") || err != nil && !strings.Contains(err.Error(), c.refusal) {
			t.Errorf("%s: got %v, want %q", name, err, c.refusal)
		}
	}
}

func seed(f *testing.F) {
	irtest.Seed(f, ".py")
	f.Add([]byte("x = f'{a:{b}>{c!r}} \\N{DASH} {d[\"k\"]}' rb'\\'' \\\r\n + '''\n#'''\n"))
	f.Add([]byte("async def f(a, /, b=1, *, c):\n nonlocal d\n async with a as (e, *g), b: x.y[1:2, ::3] += await c\n while 1:\n  del a; continue\n else: assert {k: v for k, v in b if k}, 0\n"))
	f.Add([]byte("match a, b:\n case [1, *r] | (str(s) as t,): pass\n case {**k}: yield from k\n case -1 | a.b | _: break\ntry: pass\nexcept* E as e: raise\ntype X[T] = T\n"))
	f.Add([]byte("lazy import a; lazy from b import c\nf(*x for x in {**d for d in [*(e) for e in a]})\nmatch a:\n case +1: pass\n"))
}

// FuzzMask checks what the rest of the front end assumes of the pre-pass.
func FuzzMask(f *testing.F) {
	seed(f)
	f.Fuzz(func(t *testing.T, src []byte) {
		original := bytes.Clone(src)
		m := mask(src, nil)
		if len(m.out) != len(src) || !bytes.Equal(src, original) {
			t.Fatal("the copy has another length, or the source was changed")
		}
		for i, c := range m.out {
			if c != src[i] && !strings.ContainsRune(" |_0fu-import", rune(c)) {
				t.Fatalf("byte %d became %q", i, c)
			}
		}
		end := int32(0)
		for _, span := range m.comments {
			if text := src[span.Start:span.End]; span.Start < end || text[0] != '#' || bytes.ContainsAny(text, "\r\n") {
				t.Fatalf("%q is no comment", text)
			}
			end = span.End
		}
		if err := (&ir.File{Broken: m.broken}).Verify(len(src)); err != nil {
			t.Fatal(err)
		}
	})
}

func FuzzLower(f *testing.F) {
	seed(f)
	f.Fuzz(func(t *testing.T, src []byte) {
		if file, err := Lower(src, func([]byte) bool { return true }); err == nil {
			if err := file.Verify(len(src)); err != nil {
				t.Fatal(err)
			}
		}
	})
}
