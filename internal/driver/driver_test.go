package driver

import (
	"bytes"
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/agentlint/agentlint/internal/finding"
	"github.com/agentlint/agentlint/internal/git/gittest"
	"github.com/agentlint/agentlint/internal/project"
)

// wordEngine reports each line that holds SINK. Every line that holds SOURCE,
// in any file, starts a trace to it. UNSURE lowers the confidence.
func wordEngine(in Input) (*finding.Result, error) {
	lines := func(word string) (steps []finding.Step) {
		for _, file := range in.Files {
			for n := range bytes.Count(file.Text, []byte("\n")) {
				if line := file.Line(n + 1); strings.Contains(line.Text(), word) {
					steps = append(steps, finding.Step{Span: line, Text: "step in " + file.Path})
				}
			}
		}
		return steps
	}
	result := &finding.Result{Why: func(*project.File, int) []finding.Step { return []finding.Step{{Text: "Because."}} }}
	for _, sink := range lines("SINK") {
		f := finding.Finding{Rule: "code-injection", Confidence: finding.High, Span: sink.Span, Related: lines("LIST")}
		if strings.Contains(sink.Span.Text(), "UNSURE") {
			f.Confidence = finding.Low
		}
		f.Through = func(keep func(project.Span) bool) []finding.Step {
			for _, source := range lines("SOURCE") {
				if keep(source.Span) {
					return []finding.Step{source, sink}
				}
			}
			return nil
		}
		f.Trace = f.Through(func(project.Span) bool { return true })
		result.Findings = append(result.Findings, f)
	}
	for _, step := range lines("TOO DEEP") {
		result.Problems = append(result.Problems, finding.Problem{Path: step.Span.File.Path, Message: "too deep", Skipped: true})
	}
	return result, nil
}

// scan returns stderr followed by stdout.
func scan(t *testing.T, dir string, options Options) (Outcome, string) {
	t.Helper()
	var out bytes.Buffer
	options.Dir, options.Stdout, options.Stderr = dir, &out, &out
	outcome, err := Run(t.Context(), options, wordEngine)
	if err != nil {
		t.Fatal(err)
	}
	return outcome, out.String()
}

// wantText checks for each piece, or for its absence after a leading "!".
func wantText(t *testing.T, text string, pieces ...string) {
	t.Helper()
	for _, piece := range pieces {
		if absent := piece[0] == '!'; strings.Contains(text, strings.TrimPrefix(piece, "!")) == absent {
			t.Errorf("want %q in:\n%s", piece, text)
		}
	}
}

func read(t *testing.T, dir, name string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(dir, name))
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func TestArgumentsChooseTheTrace(t *testing.T) {
	dir := gittest.Tree(t, map[string]string{"a.py": "SOURCE\n", "b.py": "SOURCE\n", "other.py": "\n", "sink.py": "SINK\n"})
	_, text := scan(t, dir, Options{Args: []string{"b.py"}})
	wantText(t, text, "step in b.py", "!step in a.py", "1 finding. 4 files read")
	if outcome, text := scan(t, dir, Options{Args: []string{"other.py"}}); outcome.Findings {
		t.Errorf("a file on no trace has findings:\n%s", text)
	}
}

func TestConfidence(t *testing.T) {
	dir := gittest.Tree(t, map[string]string{"a.py": "SINK UNSURE\n"})
	_, text := scan(t, dir, Options{})
	wantText(t, text, "No findings (1 below --min-confidence)")
	_, text = scan(t, dir, Options{Why: Place{"a.py", 1}})
	wantText(t, text, "Because.", "not shown, because its confidence is low")

	gittest.Write(t, dir, map[string]string{".agentlint.toml": "min-confidence = 'low'"})
	_, text = scan(t, dir, Options{})
	wantText(t, text, "1 finding.")
	_, text = scan(t, dir, Options{MinConfidence: finding.High})
	wantText(t, text, "No findings")
}

func TestFilesThatTheEngineSkips(t *testing.T) {
	dir := gittest.Tree(t, map[string]string{"a.py": "\n", "deep.py": "TOO DEEP\n", "binary.py": "\x00"})
	outcome, text := scan(t, dir, Options{Args: []string{"a.py"}})
	wantText(t, text, "deep.py: too deep", "binary.py:1: binary data", "1 file read, 2 skipped")
	if outcome != (Outcome{Incomplete: true}) {
		t.Errorf("outcome = %+v", outcome)
	}
}

func TestChangedSince(t *testing.T) {
	dir := gittest.Tree(t, map[string]string{"a.py": "SOURCE\n", "list.py": "LIST\n", "sink.py": "a\nb\nSINK\n"})
	gittest.Commit(t, dir)
	scan(t, dir, Options{WriteBaseline: "baseline.json"})
	for _, test := range []struct {
		path, text string
		options    Options
		want       []string
	}{
		{"sink.py", "x\na\nb\nSINK\n", Options{}, []string{"No findings"}},
		{"new.py", "SOURCE\n", Options{}, []string{"1 finding", "step in new.py"}},
		{"list.py", "LIST, longer\n", Options{}, []string{"1 finding"}},
		// The new twin comes first, and must not take the old one's place.
		{"sink.py", " SINK\nx\na\nb\nSINK\n", Options{Baseline: "baseline.json"}, []string{"1 finding", "sink.py:1:1"}},
	} {
		gittest.Write(t, dir, map[string]string{test.path: test.text})
		test.options.ChangedSince = "HEAD"
		_, text := scan(t, dir, test.options)
		wantText(t, text, test.want...)
		gittest.Commit(t, dir)
	}
}

func TestPartialRunKeepsTheBaseline(t *testing.T) {
	dir := gittest.Tree(t, map[string]string{"a.py": "SINK\n", "b.py": "SINK\n"})
	scan(t, dir, Options{WriteBaseline: "baseline.json"})
	want := read(t, dir, "baseline.json")
	check := func(name string, options Options) {
		options.WriteBaseline = "baseline.json"
		_, text := scan(t, dir, options)
		wantText(t, text, "that this partial run could not check")
		if got := read(t, dir, "baseline.json"); got != want {
			t.Errorf("%s: the baseline became\n%s", name, got)
		}
	}
	check("one file", Options{Args: []string{"a.py"}})
	check("one rule", Options{Select: []string{"sql-injection"}})
	check("an exclude", Options{Exclude: []string{"b.py"}})
	gittest.Write(t, dir, map[string]string{"b.py": "\x00"})
	check("a skipped file", Options{})

	gittest.Write(t, dir, map[string]string{"b.py": "fixed\n"})
	scan(t, dir, Options{WriteBaseline: "baseline.json"})
	wantText(t, read(t, dir, "baseline.json"), "a.py", "!b.py")
}

func TestFailedRunWritesNothing(t *testing.T) {
	const baseline = `{"version": 1, "accepted": []}`
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	for _, test := range []struct {
		want   string
		engine Engine
	}{
		{"no good", func(Input) (*finding.Result, error) { return nil, errors.New("no good") }},
		{"internal error, please report it: bug", func(Input) (*finding.Result, error) { panic("bug") }},
		{"context canceled", func(Input) (*finding.Result, error) {
			interrupt()
			<-t.Context().Done() // Run must not wait for this
			return nil, errors.New("too late")
		}},
	} {
		dir := gittest.Tree(t, map[string]string{"a.py": "SINK\n", "out.txt": "old", "baseline.json": baseline})
		options := Options{Dir: dir, Stdout: io.Discard, Stderr: io.Discard, Output: "out.txt", WriteBaseline: "baseline.json"}
		if _, err := Run(ctx, options, test.engine); err == nil || !strings.HasPrefix(err.Error(), test.want) {
			t.Errorf("err = %v, want %s", err, test.want)
		}
		if entries, _ := os.ReadDir(dir); len(entries) != 3 || read(t, dir, "out.txt") != "old" || read(t, dir, "baseline.json") != baseline {
			t.Errorf("%s: files were changed", test.want)
		}
	}
}

type failingWriter struct{ err error }

func (w failingWriter) Write([]byte) (int, error) {
	return 0, &os.PathError{Op: "write", Path: "stdout", Err: w.err}
}

func TestStdoutFails(t *testing.T) {
	options := Options{Dir: gittest.Tree(t, map[string]string{"a.py": "SINK\n"}), Stderr: io.Discard}
	options.Stdout = failingWriter{syscall.EPIPE}
	if outcome, err := Run(t.Context(), options, wordEngine); err != nil || !outcome.Findings {
		t.Errorf("closed pipe: %+v, %v", outcome, err)
	}
	options.Stdout = failingWriter{syscall.ENOSPC}
	if _, err := Run(t.Context(), options, wordEngine); err == nil || err.Error() != "cannot write the results: "+syscall.ENOSPC.Error() {
		t.Errorf("full disk: %v", err)
	}
}

func TestReplaceLeavesNoTemporaryFile(t *testing.T) {
	dir := gittest.Tree(t, map[string]string{"folder/kept": ""})
	if err := replace(filepath.Join(dir, "folder"), []byte("new")); err == nil {
		t.Error("a folder was replaced")
	}
	if entries, _ := os.ReadDir(dir); len(entries) != 1 {
		t.Errorf("left behind: %v", entries)
	}
}

func TestProgress(t *testing.T) {
	for elapsed, want := range map[time.Duration]string{
		900 * time.Millisecond:  "",
		1500 * time.Millisecond: eraseLine + "agentlint: linking (1.5 s)" + eraseLine,
	} {
		var out bytes.Buffer
		p, start, ticks := startProgress(&out), time.Unix(0, 0), make(chan time.Time)
		p.set("linking")
		p.drawing.Go(func() { p.draw(&out, start, ticks) })
		ticks <- start.Add(elapsed)
		if p.stop(); out.String() != want {
			t.Errorf("after %v: got %q, want %q", elapsed, out.String(), want)
		}
	}
}
