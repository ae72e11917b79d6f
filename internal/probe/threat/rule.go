// Package threat loads Agent Threat Rules and matches them against events.
//
// Where the format leaves room, it follows the reference engine, the npm
// package agent-threat-rules: patterns ignore case, and see a text both as it
// is and with its Unicode disguises removed.
package threat

import (
	"fmt"

	"github.com/agentlint/agentlint/internal/probe/pattern"
)

// Severities lists the values of [Rule.Severity], gravest first.
var Severities = []string{"critical", "high", "medium", "low", "informational"}

// A Rule is one threat and the conditions that reveal it.
type Rule struct {
	ID, Title, Description string
	Severity               string
	// References maps a catalogue, such as owasp_llm, to entries in it.
	References map[string][]string
	// Actions is the response that the rule asks for.
	Actions []string

	File string
	Line int

	// Unsupported tells why the rule cannot be evaluated, if it cannot.
	Unsupported string
	// Fallback is set when the rule prefers a model's judgement, and its
	// patterns are the substitute that it declares.
	Fallback bool
	Cases    []Case

	status     string
	source     string
	skipsCode  bool
	conditions []condition
	logic      logic
}

// Inactive tells why the rule is left out when matching a log, or returns "".
func (r *Rule) Inactive() string {
	if r.Unsupported == "" && (r.status == "draft" || r.status == "deprecated") {
		return "its status is " + r.status
	}
	return r.Unsupported
}

// A condition holds when one of its patterns matches its field.
type condition struct {
	name, field, description string
	patterns                 []*pattern.Pattern
}

// A Problem is a fault at a place in a file. Line is 0 for the file as a whole.
type Problem struct {
	File    string
	Line    int
	Message string
}

func (p *Problem) Error() string {
	if p.Line == 0 {
		return p.File + ": " + p.Message
	}
	return fmt.Sprintf("%s:%d: %s", p.File, p.Line, p.Message)
}

// problemAt leaves the file for the caller to fill in.
func problemAt(line int, format string, args ...any) error {
	return &Problem{Line: line, Message: fmt.Sprintf(format, args...)}
}
