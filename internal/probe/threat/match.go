package threat

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/agentlint/agentlint/internal/probe/eventlog"
	"github.com/agentlint/agentlint/internal/probe/pattern"
)

// A Match is a rule that fired, with the first condition that held. Only Rule
// is set when the rule fired on negated conditions alone.
type Match struct {
	Rule *Rule
	// Field is the event's field, which may stand in for the condition's.
	Field string
	// Condition is the condition's description.
	Condition string
	Text      string
}

// carriers returns the fields of an event that a condition reads, given the
// rule's agent_source.type. A field always carries itself; the others follow
// the reference engine, which shows a rule only its own kind of traffic.
func carriers(field, source string) []string {
	var prompts, calls, responses, messages bool
	switch source {
	case "llm_io", "context_window", "memory_access":
		prompts, responses = true, true
	case "tool_call", "skill_lifecycle", "skill_permission", "skill_chain":
		calls = true
	case "mcp_exchange":
		calls, responses = true, true
	case "multi_agent_comm":
		messages = true
	default:
		prompts, calls, responses, messages = true, true, true, true
	}
	fields := []string{field}
	add := func(when bool, more ...string) {
		if when {
			fields = append(fields, more...)
		}
	}
	switch field {
	case eventlog.Content:
		add(prompts, eventlog.UserInput, eventlog.AgentOutput)
		add(calls, eventlog.ToolArgs)
		add(responses, eventlog.ToolResponse)
		add(calls || responses, eventlog.ToolDescription)
		add(messages, eventlog.AgentMessage)
	case eventlog.UserInput, eventlog.AgentOutput:
		// The model reads a tool's output as it reads a prompt.
		add(responses, eventlog.ToolResponse)
	case "tool_input":
		add(true, eventlog.ToolArgs)
	}
	return fields
}

// A Matcher matches events against a set of rules. It is not safe for
// concurrent use.
type Matcher struct {
	rules   []*Rule
	byField map[string]*fieldIndex
	// negated lists the rules that fire when no condition holds.
	negated []int

	candidates []int
	attempts   []attempt
}

// A fieldIndex holds the patterns that read one field of an event.
type fieldIndex struct {
	uses  []use
	index *pattern.Index
}

type use struct {
	rule, condition int
	pattern         *pattern.Pattern
}

// An attempt is a pattern and a text that the index could not rule out.
type attempt struct {
	*use
	field, text string
}

// NewMatcher prepares rules, none of which may be unsupported.
func NewMatcher(rules []*Rule) *Matcher {
	m := &Matcher{rules: rules, byField: map[string]*fieldIndex{}}
	for r, rule := range rules {
		if rule.logic(func(int) bool { return false }) {
			m.negated = append(m.negated, r)
		}
		for c, condition := range rule.conditions {
			for _, field := range carriers(condition.field, rule.source) {
				f := cmp.Or(m.byField[field], &fieldIndex{})
				m.byField[field] = f
				for _, p := range condition.patterns {
					f.uses = append(f.uses, use{r, c, p})
				}
			}
		}
	}
	for _, f := range m.byField {
		patterns := make([]*pattern.Pattern, len(f.uses))
		for i, u := range f.uses {
			patterns[i] = u.pattern
		}
		f.index = pattern.NewIndex(patterns)
	}
	return m
}

// Fields lists the event fields that the rules read.
func (m *Matcher) Fields() []string { return slices.Sorted(maps.Keys(m.byField)) }

// Match returns the rules that fire on event, in the order they were given,
// and an error for each rule that could not be decided.
func (m *Matcher) Match(event eventlog.Event) (matches []Match, undecided []error) {
	m.collect(event)
	rules := slices.Clone(m.negated)
	for _, a := range m.attempts {
		rules = append(rules, a.rule)
	}
	slices.Sort(rules)
	rest := m.attempts
	for _, r := range slices.Compact(rules) {
		n := 0
		for n < len(rest) && rest[n].rule == r {
			n++
		}
		match, fired, err := decide(m.rules[r], rest[:n])
		rest = rest[n:]
		if fired {
			matches = append(matches, match)
		} else if err != nil {
			undecided = append(undecided, err)
		}
	}
	return matches, undecided
}

// collect fills m.attempts, ordered by rule.
func (m *Matcher) collect(event eventlog.Event) {
	m.attempts = m.attempts[:0]
	for _, field := range slices.Sorted(maps.Keys(event)) {
		f := m.byField[field]
		if f == nil {
			continue
		}
		for _, text := range event[field] {
			if text == "" {
				continue
			}
			for _, reading := range readings(text) {
				m.candidates = f.index.Candidates(m.candidates[:0], reading)
				for _, i := range m.candidates {
					m.attempts = append(m.attempts, attempt{&f.uses[i], field, reading})
				}
			}
		}
	}
	slices.SortStableFunc(m.attempts, func(a, b attempt) int { return cmp.Compare(a.rule, b.rule) })
}

func decide(rule *Rule, attempts []attempt) (match Match, fired bool, undecided error) {
	match.Rule = rule
	fired = rule.logic(func(condition int) bool {
		for _, a := range attempts {
			if a.condition != condition {
				continue
			}
			spans, err := a.pattern.Find(a.text, 1)
			if err != nil {
				undecided = fmt.Errorf("%s is undecided on %s: %w", rule.ID, a.field, err)
			}
			if len(spans) == 0 || rule.skipsCode && inCode(a.text, spans[0].Start) {
				continue
			}
			if match.Field == "" {
				match.Field, match.Text = a.field, a.text[spans[0].Start:spans[0].End]
				match.Condition = rule.conditions[condition].description
			}
			return true
		}
		return false
	})
	return match, fired, undecided
}
