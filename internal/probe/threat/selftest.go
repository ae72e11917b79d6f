package threat

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/agentlint/agentlint/internal/probe/eventlog"
)

// A Case is an example embedded in a rule.
type Case struct {
	Line        int
	Description string
	// Positive is set when the rule must fire.
	Positive bool

	values map[string]string
}

// A CaseResult tells what a rule did with one of its cases.
type CaseResult struct {
	Case
	Fired bool
	// Err tells why the case could not be decided.
	Err error
}

// Passed reports whether the rule did what the case expects.
func (c CaseResult) Passed() bool { return c.Err == nil && c.Fired == c.Positive }

func (r *Rule) addCases(nodes []yaml.Node, positive bool) error {
	for _, node := range nodes {
		var keys map[string]any
		if err := node.Decode(&keys); err != nil {
			return err
		}
		// Published cases also nest their fields under these two keys.
		if call, ok := keys["tool_call"].(map[string]any); ok {
			keys[eventlog.ToolName], keys[eventlog.ToolArgs] = call["name"], call["args"]
		}
		if input, ok := keys["input"].(map[string]any); ok && input[eventlog.ToolName] != nil {
			delete(keys, "input")
			keys[eventlog.ToolResponse] = input["response"]
			maps.Copy(keys, input)
		}
		values := map[string]string{}
		for key, value := range keys {
			text, err := caseText(value)
			if err != nil {
				return problemAt(node.Line, "%s cannot be written as JSON: %v", key, err)
			}
			values[key] = text
		}
		description := cmp.Or(values["description"], values["reason"])
		r.Cases = append(r.Cases, Case{Line: node.Line, Description: description, Positive: positive, values: values})
	}
	return nil
}

func caseText(value any) (string, error) {
	if text, ok := value.(string); ok || value == nil {
		return text, nil
	}
	encoded, err := json.Marshal(value)
	if err != nil {
		return "", err
	}
	return eventlog.Texts(encoded)[0], nil
}

// SelfTest runs the rule's cases. The rule must not be unsupported.
func (r *Rule) SelfTest() []CaseResult {
	matcher := NewMatcher([]*Rule{r})
	results := make([]CaseResult, len(r.Cases))
	for i, c := range r.Cases {
		matches, undecided := matcher.Match(r.eventFor(c))
		results[i] = CaseResult{Case: c, Fired: len(matches) > 0, Err: cmp.Or(undecided...)}
	}
	return results
}

// eventFor builds the event that a case describes. Its `input` names no field,
// so it fills each one that the rule reads and the case leaves unset. The
// reference runner takes `user_input` as another name for it.
func (r *Rule) eventFor(c Case) eventlog.Event {
	event := eventlog.Event{}
	for key, text := range c.values {
		if text != "" && slices.Contains(eventlog.StandardFields, key) {
			event[key] = []string{text}
		}
	}
	for _, condition := range r.conditions {
		if text := cmp.Or(c.values[condition.field], c.values["input"], c.values[eventlog.UserInput]); text != "" {
			event[condition.field] = []string{text}
		}
	}
	return event
}
