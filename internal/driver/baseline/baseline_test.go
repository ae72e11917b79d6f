package baseline

import (
	"slices"
	"strings"
	"testing"

	"github.com/agentlint/agentlint/internal/finding"
	"github.com/agentlint/agentlint/internal/project"
)

func at(path, function, above, code string) *finding.Finding {
	file := &project.File{Path: path, Text: []byte(above + code)}
	return &finding.Finding{Rule: "code-injection", Function: function, Span: project.Span{File: file, Start: len(above), End: len(file.Text)}}
}

func TestFingerprints(t *testing.T) {
	original := *at("a.py", "a.run", "", "eval(x, 'y')")
	want := Fingerprints([]finding.Finding{original})[0]
	otherRule := original
	otherRule.Rule = "sql-injection"
	for name, test := range map[string]struct {
		f    *finding.Finding
		same bool
	}{
		"moved":       {at("a.py", "a.run", "\n\n", "eval(x, 'y')"), true},
		"reformatted": {at("a.py", "a.run", "", "eval(\r\n  x,\r\n  \"y\",\r\n)"), true},
		"code":        {at("a.py", "a.run", "", "eval(z, 'y')"), false},
		"function":    {at("a.py", "a.walk", "", "eval(x, 'y')"), false},
		"path":        {at("b.py", "a.run", "", "eval(x, 'y')"), false},
		"rule":        {&otherRule, false},
	} {
		if got := Fingerprints([]finding.Finding{*test.f})[0]; (got == want) != test.same {
			t.Errorf("%s: got %s, and the original has %s", name, got, want)
		}
	}
	if twins := Fingerprints([]finding.Finding{original, original}); twins[0] != want || twins[1] == want {
		t.Errorf("twins = %v", twins)
	}
}

func TestAccepts(t *testing.T) {
	old := at("a.py", "a.run", "", "eval(x)")
	text, err := New([]*finding.Finding{old, old}).Encode()
	if err != nil {
		t.Fatal(err)
	}
	b, err := Parse(text)
	if err != nil {
		t.Fatal(err)
	}
	renamed := at("b.py", "b.run", "", "eval(x)")
	present, gone := func(string) bool { return false }, func(string) bool { return true }
	if got := b.Accepts([]*finding.Finding{renamed, old, old, old}, present); !slices.Equal(got, []bool{false, true, true, false}) {
		t.Errorf("a copy and a third twin: %v", got)
	}
	if got := b.Accepts([]*finding.Finding{at("b.py", "b.other", "", "eval(x)"), renamed}, gone); !slices.Equal(got, []bool{false, true}) {
		t.Errorf("a renamed file: %v", got)
	}
}

func TestCarry(t *testing.T) {
	a, b, c := at("a.py", "f", "", "eval(x)"), at("b.py", "f", "", "eval(x)"), at("c.py", "f", "", "eval(x)")
	fresh := New([]*finding.Finding{a})
	added := fresh.Carry(New([]*finding.Finding{a, a, b, c}), func(e Entry) bool { return e.Path != "c.py" })
	if want := New([]*finding.Finding{a, a, b}); added != 2 || !slices.Equal(fresh.Entries, want.Entries) {
		t.Errorf("added %d, giving %v", added, fresh.Entries)
	}
}

var faults = map[string]string{
	"":                    "line 1: not a baseline: invalid JSON",
	"{\n\"version\": 1,}": "line 2: not a baseline: invalid JSON",
	"{\n<<<<<<< HEAD\n":   "line 2: the baseline has an unresolved merge conflict",
	"[]":                  "not a baseline",

	`{"version": 1, "findings": []}`:                   "not a baseline",
	`{"version": 2, "accepted": {}}`:                   "baseline version 2 is newer",
	`{"version": 1, "accepted": [{"rule": "a"}]}`:      "entry 1 of the baseline needs",
	`{"version": 1, "accepted": [{"count": "three"}]}`: "line 1: accepted.count must be a whole number",
	`{"version": "1", "accepted": []}`:                 "line 1: version must be a whole number",
}

func TestParseNamesTheFault(t *testing.T) {
	for text, want := range faults {
		if _, err := Parse([]byte(text)); err == nil || !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", text, err, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add(`{"version": 1, "accepted": [{"rule": "a", "path": "b", "function": "c.d", "code": "e('<')", "count": 2}]}`)
	for text := range faults {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		b, err := Parse([]byte(text))
		if err != nil {
			return
		}
		encoded, _ := b.Encode()
		if again, err := Parse(encoded); err != nil || !slices.Equal(again.Entries, b.Entries) {
			t.Fatalf("%s does not read back: %v", encoded, err)
		}
	})
}
