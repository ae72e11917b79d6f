package threat

import (
	"slices"
	"strings"
	"testing"

	"github.com/agentlint/agentlint/internal/probe/eventlog"
)

func fires(t *testing.T, rule *Rule, event eventlog.Event) bool {
	t.Helper()
	matches, undecided := NewMatcher([]*Rule{rule}).Match(event)
	if len(undecided) > 0 {
		t.Fatal(undecided)
	}
	return len(matches) > 0
}

func TestConditions(t *testing.T) {
	for _, test := range []struct{ condition, hit, miss string }{
		{`operator: regex, value: 'drop\s+table'`, "DROP  TABLE x", "droptable"},
		{`operator: contains, value: a.b`, "xA.By", "axb"},
		{`operator: starts_with, value: rm`, "RM x", "x rm"},
		{`operator: exact, value: rm`, "rm", "RM"},
		{`match_type: exact, patterns: [rm, del]`, "DEL", "del x"},
		{`patterns: [Key], case_sensitive: true`, "Key", "key"},
		{`value: ignore`, "ign\u043ere", "ignare"},
		{`value: ignore`, "ig\u200bnore", "ig nore"},
		{`value: ignore`, "ｉｇｎｏｒｅ", "ｉｇｎｏｒ"},
		{`value: '\u200b'`, "a\u200bb", "ab"},
	} {
		rule := mustLoad(t, detecting("{field: f, "+test.condition+"}"))
		if !fires(t, rule, eventlog.Event{"f": {test.hit}}) || fires(t, rule, eventlog.Event{"f": {test.miss}}) {
			t.Errorf("%s must match %q and not %q", test.condition, test.hit, test.miss)
		}
	}
}

func TestLogic(t *testing.T) {
	const conditions = "detection:\n  conditions:\n" +
		"    a: {field: f, patterns: [a]}\n    b: {field: f, patterns: [b]}\n    c: {field: f, patterns: [c]}\n"
	for expression, want := range map[string][]string{
		"any":                {"a", "b", "ab", "bc", "abc"},
		"all":                {"abc"},
		"a OR b AND c":       {"a", "ab", "bc", "abc"},
		"(a or b) and not c": {"a", "b", "ab"},
		"NOT a":              {"x", "b", "bc"},
	} {
		rule := mustLoad(t, header+conditions+"  condition: "+expression)
		got := slices.DeleteFunc([]string{"x", "a", "b", "ab", "bc", "abc"}, func(text string) bool {
			return !fires(t, rule, eventlog.Event{"f": {text}})
		})
		if !slices.Equal(got, want) {
			t.Errorf("%s fires on %v, want %v", expression, got, want)
		}
	}
}

func TestWhichFieldsAConditionReads(t *testing.T) {
	for _, test := range []struct{ field, source, want string }{
		{"tool_args", "llm_io", "tool_args"},
		{"user_input", "llm_io", "user_input tool_response"},
		{"user_input", "tool_call", "user_input"},
		{"content", "llm_io", "content user_input agent_output tool_response tool_description"},
		{"content", "tool_call", "content tool_args tool_description"},
		{"content", "mcp_exchange", "content tool_args tool_response tool_description"},
		{"content", "multi_agent_comm", "content agent_message"},
	} {
		rule := mustLoad(t, detecting("{field: "+test.field+", value: x}")+"agent_source: {type: "+test.source+"}")
		got := slices.DeleteFunc(slices.Clone(eventlog.StandardFields), func(field string) bool {
			return !fires(t, rule, eventlog.Event{field: {"x"}})
		})
		if strings.Join(got, " ") != test.want {
			t.Errorf("%s in a %s rule reads %v, want %s", test.field, test.source, got, test.want)
		}
	}
}

func TestSuppressionInCode(t *testing.T) {
	rule := mustLoad(t, detecting("{field: f, value: wipe}")+"tags: {suppress_in_code_blocks: true}")
	for text, want := range map[string]bool{
		"now wipe":                true,
		"```\nx\n```\nwipe":       true,
		`say "wipe"`:              true,
		"see\n```sh\nwipe\n```\n": false,
		"see `wipe`":              false,
		`| a | "wipe" |`:          false,
	} {
		if got := fires(t, rule, eventlog.Event{"f": {text}}); got != want {
			t.Errorf("%q: fired = %t, want %t", text, got, want)
		}
	}
}

func TestExhaustedSearchIsUndecided(t *testing.T) {
	rule := mustLoad(t, detecting(`{field: f, value: '^(?=a)(?:(a)|bc)*\1\d'}`))
	matches, undecided := NewMatcher([]*Rule{rule}).Match(eventlog.Event{"f": {strings.Repeat("a", 200_000)}})
	if len(matches) != 0 || len(undecided) != 1 || !strings.HasPrefix(undecided[0].Error(), "T-1 is undecided on f") {
		t.Errorf("got %v and %v, want one undecided rule", matches, undecided)
	}
}

func TestSelfTestReadsEachFormOfCase(t *testing.T) {
	rule := mustLoad(t, detecting(`{field: tool_args, value: '>/etc'}`)+`test_cases:
  true_positives:
    - input: x >/etc
    - user_input: x >/etc
    - tool_args: {to: ">/etc"}
    - tool_call: {name: sh, args: x >/etc}
    - input: {tool_name: sh, tool_args: x >/etc}
    - input: harmless
  true_negatives:
    - tool_response: x >/etc
    - {input: x >/etc, tool_args: harmless}
    - input: x >/etc
`)
	results := rule.SelfTest()
	var failed []int
	for _, result := range results {
		if !result.Passed() {
			failed = append(failed, result.Line)
		}
	}
	if want := []int{14, 18}; len(results) != 9 || !slices.Equal(failed, want) {
		t.Errorf("of %d cases those at lines %v failed, want %v of 9", len(results), failed, want)
	}
}
