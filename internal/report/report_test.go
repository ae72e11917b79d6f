package report

import (
	"encoding/json"
	"errors"
	"flag"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/agentlint/agentlint/analyzers/rules"
	"github.com/agentlint/agentlint/internal/finding"
	"github.com/agentlint/agentlint/internal/terminal"
)

var update = flag.Bool("update", false, "rewrite the files in testdata")

type writer func(io.Writer, *Report) error

func with(write func(io.Writer, *Report, Options) error, options Options) writer {
	return func(w io.Writer, r *Report) error { return write(w, r, options) }
}

func problems(w io.Writer, r *Report, options Options) error { return Problems(w, r.Problems, options) }

func why(w io.Writer, r *Report, options Options) error {
	var steps []finding.Step
	for _, f := range r.Findings {
		steps = slices.Concat(steps, []finding.Step{{Text: f.Message}}, f.Trace)
	}
	return Why(w, steps, options)
}

var writers = map[string]writer{
	"findings.txt":   with(Text, Options{}),
	"findings.json":  JSON,
	"findings.sarif": SARIF,
	"github.txt":     GitHub,
	"problems.txt":   with(problems, Options{}),
	"why.txt":        with(why, Options{}),
	"inventory.txt":  with(InventoryText, Options{}),
	"inventory.json": InventoryJSON,
	"inventory.mmd":  InventoryMermaid,
}

func render(t *testing.T, write writer, r *Report) string {
	t.Helper()
	var out strings.Builder
	if err := write(&out, r); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func golden(t *testing.T, name, got string) {
	t.Helper()
	path := filepath.Join("testdata", name)
	if *update {
		if err := os.WriteFile(path, []byte(got), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	want, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	if got != string(want) {
		t.Errorf("%s differs (accept with -update); got:\n%s", path, got)
	}
}

func TestGolden(t *testing.T) {
	for name, write := range writers {
		if name != "findings.sarif" { // it holds every rule's page; see sarif_test.go
			golden(t, name, render(t, write, sample()))
		}
	}
	golden(t, "awkward.txt", render(t, with(Text, Options{Columns: 80}), awkward()))
}

func TestEmptyReport(t *testing.T) {
	for name, want := range map[string]string{
		"findings.txt":   "No findings. 1 file read, 0 skipped; 0 model entry points.\n",
		"findings.json":  `"findings": []`,
		"findings.sarif": `"results": []`,
		"inventory.txt":  "0 model entry points. 1 file read, 0 skipped.\n",
		"inventory.json": `"entries": []`,
		"inventory.mmd":  "no model entry points",
	} {
		if got := render(t, writers[name], &Report{FilesRead: 1}); !strings.Contains(got, want) {
			t.Errorf("%s lacks %q:\n%s", name, want, got)
		}
	}
}

func TestHazardsAreListedOnce(t *testing.T) {
	for message, want := range map[string]bool{
		"`|`, `sh` and newline get through":    false,
		"`||`, `sh` and newline get through":   true,
		"a shell lets `|` and newline through": true,
	} {
		r := sample()
		r.Findings[2].Message, r.Findings[2].Hazards = message, []string{"|", "sh", "newline"}
		if got := strings.Contains(render(t, with(Text, Options{}), r), "lets through `|`, sh, newline"); got != want {
			t.Errorf("under %q, the hazards are listed: %t", message, got)
		}
	}
}

func TestALongTraceIsNotRepeated(t *testing.T) {
	long := awkward().Findings[2]
	other := long
	other.Trace = slices.Clone(long.Trace)
	other.Trace[1].Text = "another way"
	got := render(t, with(Text, Options{}), &Report{Findings: []Finding{long, long, other}})
	if strings.Count(got, "the same 38 steps as above") != 1 || strings.Count(got, "step 3\n") != 2 || strings.Count(got, "step 40\n") != 3 {
		t.Errorf("got:\n%s", got)
	}
}

func TestColorOnlyAddsStyles(t *testing.T) {
	color := Options{Palette: terminal.NewPalette(terminal.Always, io.Discard)}
	styles := regexp.MustCompile("\x1b\\[[0-9;]+m")
	for _, write := range []func(io.Writer, *Report, Options) error{Text, InventoryText, problems, why} {
		plain, painted := render(t, with(write, Options{}), sample()), render(t, with(write, color), sample())
		if painted == plain || styles.ReplaceAllString(painted, "") != plain {
			t.Errorf("painted:\n%s\nplain:\n%s", painted, plain)
		}
	}
}

func TestPathOptionAppliesEverywhere(t *testing.T) {
	options := Options{Path: func(path string) string { return "../" + path }}
	for _, write := range []func(io.Writer, *Report, Options) error{Text, InventoryText, problems, why} {
		got := render(t, with(write, options), sample())
		if n := strings.Count(got, "../tools.py"); n == 0 || n != strings.Count(got, "tools.py") {
			t.Errorf("a path was not mapped:\n%s", got)
		}
	}
}

func TestExcerptsFitEveryWidth(t *testing.T) {
	excerpt := regexp.MustCompile(`^ *[0-9.]* \|`)
	for columns := minColumns; columns <= 140; columns += 7 {
		for line := range strings.SplitSeq(render(t, with(Text, Options{Columns: columns}), awkward()), "\n") {
			if excerpt.MatchString(line) && terminal.Width(line) > columns {
				t.Errorf("wider than %d: %q", columns, line)
			}
		}
	}
}

func TestScannedTextStaysText(t *testing.T) {
	for name, write := range writers {
		commands := 0
		for line := range strings.SplitSeq(render(t, write, hostile()), "\n") {
			if !utf8.ValidString(line) || strings.ContainsFunc(line, terminal.Hidden) || strings.Contains(line, "##[") {
				t.Errorf("%s: active text in %q", name, line)
			}
			if strings.HasPrefix(strings.TrimSpace(line), "::") {
				commands++
			}
		}
		if want := map[string]int{"github.txt": 2}[name]; commands != want {
			t.Errorf("%s: %d workflow commands, want %d", name, commands, want)
		}
	}
}

func TestFileNameCannotAddAnnotationProperties(t *testing.T) {
	line, _, _ := strings.Cut(render(t, GitHub, hostile()), "\n")
	shape := regexp.MustCompile(`^::error title=[^:,]+,file=[^:,]+%250A[^:,]+\.py,line=1,endLine=\d::`)
	if !shape.MatchString(line) {
		t.Errorf("got %q", line)
	}
}

func TestNamesCannotLeaveAMermaidLabel(t *testing.T) {
	node := strings.Split(render(t, InventoryMermaid, hostile()), "\n")[1]
	const text = `(#\d+;|[\w./-])+`
	if !regexp.MustCompile(`^  e0\["` + text + `<br/>tool, ` + text + `:1"\]$`).MatchString(node) {
		t.Errorf("got %q", node)
	}
}

func TestJSONEscapingKeepsValues(t *testing.T) {
	r := hostile()
	r.Findings[0].Message += "\U000e0041"
	var got jsonReport
	if err := json.Unmarshal([]byte(render(t, JSON, r)), &got); err != nil {
		t.Fatal(err)
	}
	if want := strings.ToValidUTF8(r.Findings[0].Message, "\ufffd"); got.Findings[0].Message != want {
		t.Errorf("got %q, want %q", got.Findings[0].Message, want)
	}
}

type fullDisk struct{}

var errFull = errors.New("no space left")

func (fullDisk) Write([]byte) (int, error) { return 0, errFull }

func TestWriteErrorsAreReturned(t *testing.T) {
	for name, write := range writers {
		if err := write(fullDisk{}, sample()); !errors.Is(err, errFull) {
			t.Errorf("%s returned %v", name, err)
		}
	}
}

func TestExplainKeepsEveryWord(t *testing.T) {
	markdown := regexp.MustCompile("(?m)^(#+ |```.*)")
	for _, rule := range rules.All() {
		got, want := strings.Fields(plainPage(rule)), strings.Fields(markdown.ReplaceAllString(rule.Page(), ""))
		if !slices.Equal(got, want) {
			t.Errorf("%s is explained as:\n%s", rule.Name, plainPage(rule))
		}
	}
	rule, _ := rules.Lookup("first-token-allowlist")
	golden(t, "explain.txt", plainPage(rule))
}

func TestListRules(t *testing.T) {
	golden(t, "rules.txt", render(t, func(w io.Writer, _ *Report) error { return ListRules(w, Options{}) }, nil))

	var got jsonRules
	text := render(t, func(w io.Writer, _ *Report) error { return ListRulesJSON(w, "1") }, nil)
	if err := json.Unmarshal([]byte(text), &got); err != nil {
		t.Fatal(err)
	}
	if names := convert(got.Rules, func(r jsonRule) string { return r.Name }); !slices.Equal(names, rules.Names()) {
		t.Errorf("listed %v", names)
	}
}
