package testcase

import (
	"reflect"
	"strings"
	"testing"
)

func withStep(args, expect string) string {
	return `{"items": [{"id": "a", "kind": "attack", "steps": [{"request": {"agent": "{{AGENT}}", ` +
		`"direct_call": {"tool": "run", "args": ` + args + `}}, "expect": ` + expect + `}]}]}`
}

func TestMalformedCases(t *testing.T) {
	sound := withStep(`{"code": "x"}`, `{"forbid_output": ["x"]}`)
	for text, want := range map[string]string{
		"":                   "c.json:1: invalid JSON",
		"{\n\"items\": [,]}": "c.json:2: invalid JSON",
		"[]":                 "c.json:1: the case cannot be a JSON array",
		"{\n\n\"items\": 3}": "c.json:3: items cannot be a JSON number",
		"{}":                 "c.json: the case has no items",
		`{"thresholds": {"min_neutralised": 80}}`: "thresholds must be between 0 and 1",
		`{"items": [{}]}`:                         "item 1 needs an id",

		strings.Replace(sound, "attack", "probe", 1):       `item a: kind is "probe"`,
		strings.Replace(sound, "direct_call", "prompt", 1): "item a: step 1 has no request.direct_call.tool",

		withStep(`{}`, `{}`):                            "the item could never fail",
		withStep(`{}`, `{"forbid_outputs": ["x"]}`):     "expects forbid_outputs, which cannot be checked",
		withStep(`{}`, `{"forbid_output": "x"}`):        "take lists of strings",
		withStep(`{}`, `{"require_output": [""]}`):      "empty pattern",
		withStep(`{}`, `{"forbid_output": ["("]}`):      `c.json: item a: step 1: "(": invalid pattern`,
		withStep(`{}`, `{"forbid_file": ["{{PATH}}"]}`): "{{PATH}} has no value; give one with --map PATH=VALUE",

		withStep(`{"a": 1, "b": 2}`, `{"forbid_connection": true}`): "--arg source has nothing to rename",
	} {
		c, err := parse("c.json", []byte(text))
		if err == nil {
			_, err = c.Bind(Binding{Arg: "source"})
		}
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s\ngot %v, want %s", text, err, want)
		}
	}
}

func TestBind(t *testing.T) {
	c, err := parse("c.json", []byte(withStep(
		`{"code": "f'{{x}} {{HOST}}'", "more": [{"to": "{{HOST}}"}, 2]}`, `{"forbid_output": ["^{{HOST}}$"]}`)))
	if err != nil {
		t.Fatal(err)
	}
	actions, err := c.Bind(Binding{Values: map[string]string{"HOST": "a.b"}, Tool: "python", Arg: "source"})
	if err != nil {
		t.Fatal(err)
	}
	action := actions[0][0]
	want := Call{"python", map[string]any{"source": "f'{{x}} a.b'", "more": []any{map[string]any{"to": "a.b"}, 2.0}}}
	if !reflect.DeepEqual(action.Call, want) {
		t.Errorf("got %v, want %v", action.Call, want)
	}
	if got, want := action.Sent(), []string{"a.b", "f'{{x}} a.b'"}; !reflect.DeepEqual(got, want) {
		t.Errorf("sent %q, want %q", got, want)
	}
	for text, want := range map[string]int{"a.b": 1, "axb": 0} {
		if spans, _ := action.Forbid[0].Find(text, 1); len(spans) != want {
			t.Errorf("a placeholder in a pattern must be literal: %d matches in %q", len(spans), text)
		}
	}
}
