package config

import (
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/agentlint/agentlint/internal/finding"
	"github.com/agentlint/agentlint/internal/git/gittest"
)

const sample = `# réglages
exclude = ["examples", 'src\gen']
ignore = ["path-traversal"]
include-tests = true
min-confidence = "low"
baseline = "ci/baseline.json"

[[sink]]
call = ["app.db.raw"]
args = ["0"]
grammar = "sql"
`

func TestSavedOnAnySystem(t *testing.T) {
	crlf := strings.ReplaceAll(sample, "\n", "\r\n")
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(crlf)
	if err != nil {
		t.Fatal(err)
	}
	for name, text := range map[string]string{"plain": sample, "Notepad": "\ufeff" + crlf, "PowerShell": utf16} {
		dir := gittest.Tree(t, map[string]string{ownName: text})
		c, err := Find([]string{dir})
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		if len(c.Exclude) != 2 || !slices.Equal(c.Ignore, []string{"path-traversal"}) || !c.IncludeTests ||
			c.MinConfidence != finding.Low || c.Baseline != filepath.Join(dir, "ci", "baseline.json") ||
			c.Rows[0].Sinks[0].Call[0] != "app.db.raw" {
			t.Errorf("%s: got %+v", name, c)
		}
	}
}

func TestFindTakesTheNearest(t *testing.T) {
	dir := gittest.Tree(t, map[string]string{
		ownName: "", pyproject: "[tool.agentlint]\n",
		"a/" + pyproject:       "[tool.agentlint]\n[tool.other]\nanything = 1\n",
		"a/b/" + pyproject:     "[project]\ndependencies = ['agentlint']\n",
		"a/b/c/" + pyproject:   "not TOML, and not ours",
		"a/b/c/d/unrelated.py": "",
	})
	var folders []string
	for _, rel := range []string{"a/b/c/d", "a/b/c", "a/b", "a", "."} {
		folders = append(folders, filepath.Join(dir, rel))
	}
	for want, folders := range map[string][]string{
		filepath.Join(dir, "a", pyproject): folders, filepath.Join(dir, ownName): folders[4:], "": folders[:3],
	} {
		if c, err := Find(folders); err != nil || c.File != want {
			t.Errorf("got %+v, %v; want %s", c, err, want)
		}
	}
}

const sinkRow = "[[sink]]\ncall = ['a.b']\nargs = ['0']\ngrammar = 'sql'\n"

var faults = []struct{ file, text, want string }{
	{ownName, "\nexclued = []", `2: unknown key "exclued"; did you mean "exclude"?`},
	{ownName, "min_confidence = 'low'", `1: unknown key "min_confidence"; did you mean "min-confidence"?`},
	{ownName, "Select = []", `1: unknown key "Select"; did you mean "select"?`},
	{ownName, "ignore = [\n'sql-injection',\n'shel-injection',\n]", `3: unknown rule "shel-injection"; did you mean "shell-injection"?`},
	{ownName, "select = []", "1: select is empty"},
	{ownName, "exclude = 'a'", `1: exclude must be a list of strings, as in exclude = ["a", "b"]`},
	{ownName, "exclude = [\n1]", "2: each item of exclude must be a string"},
	{ownName, "exclude = ['a',\n'[b']", `2: the pattern "[b" has an unclosed`},
	{ownName, "\n" + `exclude = ["src\gen"]`, "; write paths with /"},
	{ownName, "exclude = [“a”]", "; replace the curly quotes"},
	{ownName, "exclude =\u00a0[]", "; replace the no-break space"},
	{ownName, "include-tests = 'yes'", "1: include-tests must be true or false"},
	{ownName, "min-confidence = 'hihg'", `1: unknown confidence "hihg"; did you mean "high"?`},
	{ownName, "a = 1\na = 2", "2: invalid TOML"},
	{ownName, "\n# r\xe9glages", "2: the byte 0xE9 is not valid UTF-8"},
	{ownName, "language = 'pyton'", `1: unknown language "pyton"; did you mean "python"?`},
	{ownName, "\n[[sinks]]", `2: unknown key "sinks"; did you mean "sink"?`},
	{ownName, "\n[sink]", "2: sink must be a list of tables; start each with [[sink]]"},
	{ownName, sinkRow + "[[sink]]\ncall = ['c']\ngramar = 'sql'", `7: [[sink]]: unknown key "gramar"; did you mean "grammar"?`},
	{ownName, sinkRow + "[[sink]]\ncall = ['c']\ngrammar = 'shel'", `7: [[sink]]: unknown grammar "shel"; did you mean "shell"?`},
	{ownName, sinkRow + "[[sink]]\ncall = ['c']\ngrammar = 'sql'", "5: [[sink]]: args is missing"},
	{ownName, sinkRow + "exclude = ['a']", "5: exclude is inside [[sink]]; move it above the first row"},
	{ownName, "sink = [\n{call = ['a'], args = ['0'], grammar = 'sql'},\n{call = ['a'], grammar = 'sql'},\n]", "3: [[sink]]: args is missing"},
	{ownName, "ignore = []\n[tool.agentlint]", "2: settings are both inside and outside"},
	{pyproject, "[project]\nname = 'a'\n[tool.agentlint]\nselct = []", `4: unknown key "selct"; did you mean "select"?`},
	{pyproject, "[tool]\nagentlint.ignore = ['sql']", `2: unknown rule "sql"; did you mean "sql-injection"?`},
	{pyproject, "[tool.agentlint]\n\n[[tool.agentlint.source]]\ncall = ['a']\nkind = 'llm'", `5: [[source]]: unknown kind "llm"; did you mean "llm-output"?`},
	{pyproject, "[tool]\nagentlint = 1", "2: agentlint must be a table"},
	{pyproject, "[project]", ": has no [tool.agentlint] table"},
}

func TestFaultsAreLocated(t *testing.T) {
	for _, test := range faults {
		dir := gittest.Tree(t, map[string]string{test.file: test.text})
		file, want := filepath.Join(dir, test.file), test.want
		if want[0] >= '1' && want[0] <= '9' {
			want = file + ":" + want
		}
		if _, err := Load(file, dir); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q:\n got %v\nwant %s", test.text, err, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add(sample, false)
	for _, test := range faults {
		f.Add(test.text, test.file == pyproject)
	}
	f.Fuzz(func(t *testing.T, text string, isPyproject bool) {
		name := ownName
		if isPyproject {
			name = pyproject
		}
		_, err := parse(name, ".", []byte(text))
		if fault, ok := errors.AsType[*Error](err); err != nil && (!ok || fault.Line > strings.Count(text, "\n")+1) {
			t.Fatalf("an error with no place in the file: %v", err)
		}
	})
}

func TestDocumentedExamples(t *testing.T) {
	page, err := os.ReadFile("../../../docs/configuration.md")
	if err != nil {
		t.Fatal(err)
	}
	examples := regexp.MustCompile("(?s)```toml(.*?)```").FindAllSubmatch(page, -1)
	if len(examples) == 0 {
		t.Fatal("the page has no examples")
	}
	for _, example := range examples {
		if _, err := parse(ownName, ".", example[1]); err != nil {
			t.Errorf("%s\n%v", example[1], err)
		}
	}
}
