package changes

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/agentlint/agentlint/internal/git/gittest"
	"github.com/agentlint/agentlint/internal/project"
)

func TestCompare(t *testing.T) {
	const far = "1|2|3|4|5|6|7|8|"
	for _, test := range []struct {
		name, before, now string
		want              []int
	}{
		{"same", "a|b", "a|b", nil},
		{"new file", "", "a|b", []int{1, 2}},
		{"two hunks", "a|" + far + "b", "x|a|" + far + "y", []int{1, 11}},
		{"lines that look like a patch", "a|--- b|@@ c", "a|+++ b|@@ c", []int{2}},
		{"replaced in a block", "def f:| a| b| c", "def f:| a| x| c", []int{3}},
		{"check removed", far + "def f:| check|| run", far + "def f:|| run", []int{9, 11}},
		{"check commented out", "def f:| check| run", "def f:| # check| run", []int{1, 2, 3}},
		{"comment removed", "def f:| # note| run", "def f:| run", nil},
		{"function removed", "def g:| pass|def f:| run", "def f:| run", nil},
	} {
		var got []int
		for line, changed := range compare(strings.Split(test.before, "|"), strings.Split(test.now, "|")) {
			if changed {
				got = append(got, line)
			}
		}
		if !slices.Equal(got, test.want) {
			t.Errorf("%s: got %v, want %v", test.name, got, test.want)
		}
	}
}

func TestUnchangedLinesAllExistedBefore(t *testing.T) {
	lines := rapid.SliceOfN(rapid.StringMatching(`[ +@#-]?[a-e]{0,2}`), 1, 40)
	rapid.Check(t, func(t *rapid.T) {
		before, now := lines.Draw(t, "before"), lines.Draw(t, "now")
		changed := compare(before, now)
		for i, line := range now {
			if changed[i+1] {
				continue
			}
			at := slices.Index(before, line)
			if at < 0 {
				t.Fatalf("line %d is new but not marked", i+1)
			}
			before = before[at+1:]
		}
	})
}

func changedLines(t *testing.T, s *Set, path, text string) []int {
	t.Helper()
	file := &project.File{Path: path, Text: []byte(text)}
	var lines []int
	for line := 1; line <= strings.Count(text, "\n"); line++ {
		if s.Touches(file.Line(line)) {
			lines = append(lines, line)
		}
	}
	return lines
}

func since(t *testing.T, dir, ref string) *Set {
	t.Helper()
	s, err := Since(t.Context(), dir, ref)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(s.Close)
	return s
}

func TestSince(t *testing.T) {
	dir := gittest.Tree(t, map[string]string{"src/a b.py": "a\nb\n", "src/old.py": "p\nq\nr\n"})
	gittest.Commit(t, dir)
	gittest.Run(t, dir, "checkout", "--quiet", "-b", "trunk")
	gittest.Write(t, dir, map[string]string{"src/a b.py": "a\nonly on trunk\n"})
	gittest.Commit(t, dir)
	gittest.Run(t, dir, "checkout", "--quiet", "-b", "topic", "HEAD~")
	if err := os.Remove(filepath.Join(dir, "src", "old.py")); err != nil {
		t.Fatal(err)
	}

	s := since(t, filepath.Join(dir, "src"), "trunk")
	for _, test := range []struct {
		path, text string
		want       []int
	}{
		{"a b.py", "a\r\nb\r\nc\r\n", []int{3}},
		{"renamed.py", "p\nq\nx\nr\n", []int{3}},
		{"untracked.py", "a\nb\n", []int{1, 2}},
	} {
		if got := changedLines(t, s, test.path, test.text); !slices.Equal(got, test.want) || s.Err() != nil {
			t.Errorf("%s: got %v, %v; want %v", test.path, got, s.Err(), test.want)
		}
	}
	for _, ref := range []string{"nope", "--output=x"} {
		if _, err := Since(t.Context(), dir, ref); err == nil || !strings.Contains(err.Error(), "git knows no commit") {
			t.Errorf("%s: %v", ref, err)
		}
	}
}

func TestPartialCloneFetchesNothing(t *testing.T) {
	origin := gittest.Tree(t, map[string]string{"a.py": "old\n"})
	gittest.Commit(t, origin)
	gittest.Write(t, origin, map[string]string{"a.py": "new\n"})
	gittest.Commit(t, origin)
	gittest.Run(t, origin, "config", "uploadpack.allowFilter", "true")
	clone := t.TempDir()
	gittest.Run(t, clone, "clone", "--quiet", "--no-local", "--filter=blob:none", origin, ".")

	s := since(t, clone, "HEAD~")
	changedLines(t, s, "a.py", "new\n")
	if err := s.Err(); err == nil || !strings.Contains(err.Error(), "a.py: git does not have its earlier version") {
		t.Errorf("err = %v", err)
	}
}
