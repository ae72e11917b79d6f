package threat

import (
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
)

const header = "id: T-1\nseverity: high\n"

// detecting returns a rule whose one condition is on line 6.
func detecting(condition string) string {
	return header + "detection:\n  condition: any\n  conditions:\n    - " + condition + "\n"
}

func loadFiles(t *testing.T, files map[string]string) ([]*Rule, []*Problem) {
	t.Helper()
	t.Chdir(t.TempDir())
	for name, text := range files {
		if err := os.MkdirAll(filepath.Dir(name), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(name, []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	return Load(".")
}

func mustLoad(t *testing.T, text string) *Rule {
	t.Helper()
	rules, problems := loadFiles(t, map[string]string{"r.yaml": text})
	if len(rules) != 1 || len(problems) > 0 {
		t.Fatalf("got %d rules and %v from\n%s", len(rules), problems, text)
	}
	return rules[0]
}

func TestMalformedRuleIsLocatedAndOthersLoad(t *testing.T) {
	named := header + "detection:\n  conditions:\n    a: {field: f, patterns: [x]}\n  condition: "
	sound := strings.Replace(detecting("{field: f, value: x}"), "T-1", "T-0", 1)
	for text, want := range map[string]string{
		"":                                   "1: the file holds no rule",
		"id: a\n\tb: c\n":                    "2: invalid YAML",
		"- id: a\n":                          "1: expected a mapping here",
		"title: x\n":                         "1: the rule has no id",
		"id: a\nseverity: grave\n":           `2: severity is "grave"`,
		header:                               "1: detection.conditions must list",
		header + "response:\n  actions: 3\n": "4: expected a list here",
		sound:                                "1: the id T-0 is already used at a.yml:1",

		detecting("{field: f}"):                           "6: a condition needs a field, and a value",
		detecting("{field: f, value: ''}"):                "6: the value is empty",
		detecting("{field: f, value: [x]}"):               "6: expected text here",
		detecting("{field: f, operator: near, value: x}"): `6: unknown operator "near"`,
		detecting("field: f\n      value: '(x'"):          "7: invalid pattern: missing closing )",

		strings.Replace(detecting("{field: f, value: x}"), "any", "most", 1): "4: detection.condition: expected any or all",

		named + "a AND b": `6: detection.condition: expected the name of a condition, found "b"`,
		named + "(a":      "6: detection.condition: expected a closing parenthesis, found the end",
		named + "a a":     "6: detection.condition: expected AND or OR",
	} {
		rules, problems := loadFiles(t, map[string]string{"a.yml": sound, "b/bad.yaml": text, "notes.txt": "{"})
		want = filepath.Join("b", "bad.yaml") + ":" + want
		if len(rules) != 1 || len(problems) != 1 || !strings.HasPrefix(problems[0].Error(), want) {
			t.Errorf("%s\ngot %d rules and %v, want 1 and %s", text, len(rules), problems, want)
		}
	}
}

func TestEveryDocumentOfAFileIsARule(t *testing.T) {
	rule := detecting("{field: f, value: x}")
	rules, problems := loadFiles(t, map[string]string{"r.yaml": "id: bad\n---\n" + rule + "---\n"})
	if len(problems) != 1 || len(rules) != 1 || rules[0].Line != 3 {
		t.Errorf("got %v and %v, want one problem and the rule at line 3", problems, rules)
	}
}

func TestInactiveRulesSayWhy(t *testing.T) {
	rule := detecting("{field: f, value: x}")
	for text, want := range map[string]string{
		rule:                          "",
		rule + "status: deprecated\n": "its status is deprecated",
		rule + "  method: trace\n":    "it needs the trace method",
		rule + "  method: semantic\n": "it needs the semantic method",
		rule + "  method: semantic\n  semantic: {fallback_method: pattern}\n": "",
		detecting("{metric: calls, operator: gt, threshold: 3}"):              "it needs a metric or a sequence of events",
	} {
		if got := mustLoad(t, text).Inactive(); got != want {
			t.Errorf("%s\ngot %q, want %q", text, got, want)
		}
	}
}

func TestReferencesMayBeListsOrText(t *testing.T) {
	rule := mustLoad(t, detecting("{field: f, value: x}")+"references: {cwe: CWE-78, cve: [a, b], none: []}\n")
	if want := map[string][]string{"cwe": {"CWE-78"}, "cve": {"a", "b"}}; !reflect.DeepEqual(rule.References, want) {
		t.Errorf("got %v, want %v", rule.References, want)
	}
}
