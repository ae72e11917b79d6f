package suppress

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/agentlint/agentlint/internal/finding"
	"github.com/agentlint/agentlint/internal/project"
)

var commentOrString = regexp.MustCompile(`"[^"\n]*"|(#.*|//.*|/\*(?s:.*?)\*/)`)

// outline stands in for a front end. Statements are written between « and ».
func outline(marked string) (*project.File, *Set) {
	file := &project.File{Path: "a"}
	var o finding.Outline
	var open []int
	for _, r := range marked {
		switch {
		case r == '«':
			open = append(open, len(file.Text))
		case r == '»' && len(open) > 0:
			o.Statements = append(o.Statements, project.Span{File: file, Start: open[len(open)-1], End: len(file.Text)})
			open = open[:len(open)-1]
		default:
			file.Text = append(file.Text, string(r)...)
		}
	}
	for _, m := range commentOrString.FindAllSubmatchIndex(file.Text, -1) {
		if m[2] >= 0 {
			o.Comments = append(o.Comments, project.Span{File: file, Start: m[2], End: m[3]})
		}
	}
	return file, New(map[*project.File]finding.Outline{file: o})
}

func spanOf(file *project.File, word string) project.Span {
	at := strings.Index(string(file.Text), word)
	return project.Span{File: file, Start: at, End: at + len(word)}
}

func warnings(s *Set) []string {
	var list []string
	for _, p := range s.Warnings() {
		list = append(list, fmt.Sprintf("%d: %s", p.Line, p.Message))
	}
	return list
}

const ignore = "agentlint: ignore[shell-injection] trusted"

var placements = []struct {
	name, source string
	silenced     bool
}{
	{"same line", "«SINK(x)»  # " + ignore, true},
	{"line above", "# " + ignore + "\r\n«SINK(x)»", true},
	{"above, with more comment below", "  # " + ignore + "\n  # and more\n«SINK(x)»", true},
	{"first line of the statement", "«y = f(  # " + ignore + "\n  SINK(x))»", true},
	{"last line of the statement", "«SINK(\n  x,\n)»  # " + ignore, true},
	{"own line in the statement", "«SINK(\n  x,\n  # " + ignore + "\n)»", true},
	{"among other tools", "«SINK(x)»  # noqa: S602  # " + ignore + "  # type: ignore", true},
	{"after nosec", "«SINK(x)»  # nosec " + ignore, true},
	{"Go directive style", "//agentlint:ignore[shell-injection] trusted\n«SINK(x)»", true},
	{"Go block comment", "/* " + ignore + " */ «SINK(x)»", true},
	{"no statement known", "SINK(x)  # " + ignore, true},
	{"a blank line between", "# " + ignore + "\n\n«SINK(x)»", false},
	{"on the previous statement", "«f()»  # " + ignore + "\n«SINK(x)»", false},
	{"line below", "«SINK(x)»\n# " + ignore + "\n«f()»", false},
	{"above a block's header", "# " + ignore + "\n«if a:»\n  «SINK(x)»", false},
	{"above a function literal", "// " + ignore + "\n«add(func() {\n  «SINK(x)»\n})»", false},
	{"in a function literal", "«SINK(func() {\n  «f()» // " + ignore + "\n})»", false},
}

func TestPlacement(t *testing.T) {
	for _, test := range placements {
		file, s := outline(test.source)
		got := s.Silences(&finding.Finding{Rule: "shell-injection", Span: spanOf(file, "SINK")})
		if got != test.silenced || (len(s.Warnings()) == 0) != test.silenced {
			t.Errorf("%s: silenced = %t, warnings = %q", test.name, got, warnings(s))
		}
	}
}

func TestWarnings(t *testing.T) {
	for _, test := range []struct {
		comment  string
		silenced bool
		want     []string
	}{
		{"agentlint: ignore[shell-injection]", true, []string{"2: this suppression gives no reason"}},
		{"agentlint: ignore[shell-injection] -- # noqa: E501", true, []string{"2: this suppression gives no reason"}},
		{"agentlint: ignore[shell-injection] see https://example.com/#a", true, nil},
		{"agentlint: ignore[shell-injection] #123", true, nil},
		{"agentlint: ignore[sql-injection, shell-injection] why", true, []string{"2: the suppression of sql-injection silences nothing; remove it"}},
		{"agentlint: ignore[sql-injection] why", false, []string{"2: the suppression of sql-injection silences nothing; the finding here is shell-injection"}},
		{"agentlint: ignore[shel-injection] why", false, []string{`2: this suppression names an unknown rule "shel-injection"; did you mean "shell-injection"?`}},
		{"agentlint: ignore", false, []string{"2: this suppression is malformed"}},
		{"agentlint: ignore[] why", false, []string{"2: this suppression is malformed"}},
		{"agentlint: disable=shell-injection", false, []string{"2: this suppression is malformed"}},
		{"write `" + ignore + "` to silence it", false, nil},
		{"nosec", false, nil},
	} {
		file, s := outline("\n«SINK(x)» # " + test.comment)
		got := s.Silences(&finding.Finding{Rule: "shell-injection", Span: spanOf(file, "SINK")})
		if got != test.silenced || !slices.EqualFunc(warnings(s), test.want, strings.HasPrefix) {
			t.Errorf("%s: silenced = %t, warnings = %q", test.comment, got, warnings(s))
		}
	}
}

func TestSinkSilencesGuard(t *testing.T) {
	for word, want := range map[string]bool{"TEST": true, "SINK": true, "SOURCE": false} {
		source := strings.Replace("«SOURCE»\n«TEST»\n«SINK»\n", word+"»", word+"» # agentlint: ignore[command-denylist] why", 1)
		file, s := outline(source)
		f := &finding.Finding{Rule: "command-denylist", Span: spanOf(file, "TEST"),
			Trace: []finding.Step{{Span: spanOf(file, "SOURCE")}, {Span: spanOf(file, "SINK")}}}
		if got := s.Silences(f); got != want {
			t.Errorf("a comment at %s: silenced = %t", word, got)
		}
	}
}

func TestMention(t *testing.T) {
	for source, want := range map[string]string{
		"«SINK(\nx)» # nosec B307":         `runs (marked "nosec")`,
		"«SINK(x)» # noqa: S307 # nosec":   `runs (marked "noqa" and "nosec")`,
		"//nolint:gosec\n«SINK(x)»":        `runs (marked "nolint")`,
		"«f()» # nosec\n«SINK(x)»":         "runs",
		"«SINK(x)» # takes a nanosecond":   "runs",
		`«SINK(x, "# nosec")» # a comment`: "runs",
	} {
		file, s := outline(source)
		shared := []finding.Step{{Span: spanOf(file, "SINK"), Text: "runs"}}
		f := &finding.Finding{Span: shared[0].Span, Trace: shared}
		if s.Mention(f); f.Trace[0].Text != want || shared[0].Text != "runs" {
			t.Errorf("%q: got %q, and the engine's step is now %q", source, f.Trace[0].Text, shared[0].Text)
		}
	}
}

func FuzzComments(f *testing.F) {
	for _, test := range placements {
		f.Add(test.source)
	}
	f.Add("/*agentlint:ignore[\n*/ # agentlint: ignore[a,,b] agentlint: ignore[shell-injection]")
	f.Fuzz(func(t *testing.T, source string) {
		file, s := outline(source)
		text := string(file.Text)
		for line := 1; line <= min(strings.Count(text, "\n")+1, 50); line++ {
			f := &finding.Finding{Rule: "shell-injection", Span: file.Line(line)}
			s.Mention(f)
			if s.Silences(f) && (!strings.Contains(text, "agentlint:") || !strings.Contains(text, f.Rule)) {
				t.Fatalf("line %d is silenced by no directive", line)
			}
		}
		for _, p := range s.Warnings() {
			if !strings.Contains(file.Line(p.Line).Text(), "agentlint:") {
				t.Fatalf("a warning points at line %d, which has no directive", p.Line)
			}
		}
	})
}
