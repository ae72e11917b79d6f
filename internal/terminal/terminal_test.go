package terminal_test

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/agentlint/agentlint/internal/terminal"
)

func TestEscape(t *testing.T) {
	for _, c := range []struct{ name, text, want string }{
		{"ordinary", `café 検索 a\b x[::2]`, `café 検索 a\b x[::2]`},
		{"clear screen", "\x1b[2J", `\x1b[2J`},
		{"line ends", "a\r\nb\tc", `a\r\nb\tc`},
		{"delete", "a\x7f", `a\x7f`},
		{"eight-bit introducer", "\u009b2J", `\u009b2J`},
		{"invalid byte", "a\x9bb", `a\x9bb`},
		{"real replacement character", "\ufffd", "\ufffd"},
		{"bidi", "a\u202eb\u2066", `a\u202eb\u2066`},
		{"line separator", "\u2028", `\u2028`},
		{"tag character", "\U000e0041", `\U000e0041`},
		{"runner marker", "x ##[error]y", `x ##\x5berror]y`},
	} {
		if got := terminal.Escape(c.text); got != c.want {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}

func FuzzEscape(f *testing.F) {
	f.Add("a\x1b]0;title\a\xff\u202e###[[")
	f.Fuzz(func(t *testing.T, text string) {
		got := terminal.Escape(text)
		if !utf8.ValidString(got) || strings.ContainsFunc(got, terminal.Hidden) || strings.Contains(got, "##[") {
			t.Errorf("Escape(%q) = %q", text, got)
		}
		if again := terminal.Escape(got); again != got {
			t.Errorf("escaping %q again gives %q", got, again)
		}
	})
}

func TestInert(t *testing.T) {
	for line, want := range map[string]string{
		"::error::x":        `\x3a:error::x`,
		" \u00a0::debug::x": " \u00a0" + `\x3a:debug::x`,
		"a ##[group]":       `a ##\x5bgroup]`,
		"3 | x[::2]":        "3 | x[::2]",
	} {
		if got := terminal.Inert(line); got != want {
			t.Errorf("Inert(%q) = %q, want %q", line, got, want)
		}
	}
}

func TestWidthCountsColumns(t *testing.T) {
	const text = "a検索e\u0301"
	if got := terminal.Width(text); got != 6 {
		t.Errorf("Width = %d, want 6", got)
	}
	if got := terminal.Head(text, 4); got != "a検" {
		t.Errorf("Head = %q", got)
	}
	if got := terminal.Tail(text, 4); got != "索e\u0301" {
		t.Errorf("Tail = %q", got)
	}
}

func TestModeFlag(t *testing.T) {
	var mode terminal.Mode
	for _, name := range []string{"always", "never", "auto"} {
		if err := mode.Set(name); err != nil || mode.String() != name {
			t.Errorf("Set(%q) gives %v, %v", name, mode, err)
		}
	}
	if mode.Set("yes") == nil {
		t.Error("an unknown mode was accepted")
	}
}

func painted(p terminal.Palette) bool { return p.Paint(terminal.Bold, "x") != "x" }

func TestOnlyAlwaysColorsAFile(t *testing.T) {
	t.Setenv("NO_COLOR", "")
	file, err := os.Create(filepath.Join(t.TempDir(), "out"))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = file.Close() })
	if painted(terminal.NewPalette(terminal.Auto, file)) || painted(terminal.NewPalette(terminal.Auto, &bytes.Buffer{})) {
		t.Error("auto coloured something that is not a terminal")
	}
	if got := terminal.NewPalette(terminal.Always, file).Paint(terminal.Bold, "x"); got != "\x1b[1mx\x1b[0m" {
		t.Errorf("always gives %q", got)
	}
	if got := terminal.Columns(file); got != 0 {
		t.Errorf("a file has %d columns", got)
	}
}
