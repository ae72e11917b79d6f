// Package rules is the catalogue of agentlint's rules: their names, severities,
// standard ids and documentation. It is not a public API.
package rules

import (
	"fmt"
	"slices"
)

// Severity is how much harm a rule's defect allows.
type Severity string

// The severities.
const (
	Medium Severity = "medium"
	High   Severity = "high"
)

// Kind says what a rule needs in order to fire.
type Kind string

// The kinds.
const (
	Flow  Kind = "flow"  // a trace from the model to a sink
	Guard Kind = "guard" // a check or policy that does not hold
)

// A Rule describes one kind of defect.
type Rule struct {
	Name     string
	Kind     Kind
	Severity Severity
	Summary  string // one sentence

	CWE          []int
	OWASPLLM     []string // Top 10 for LLM Applications, 2025
	OWASPAgentic []string // Top 10 for Agentic Applications, 2026
	ATLAS        []string // MITRE ATLAS techniques

	// SecuritySeverity is the score by which GitHub ranks alerts. It lies in
	// GitHub's band for Severity: medium from 4.0, high from 7.0 to 8.9.
	SecuritySeverity float64
}

// All returns every rule, flow rules first.
func All() []Rule { return slices.Clone(catalogue) }

// Lookup finds a rule by its exact name.
func Lookup(name string) (Rule, bool) {
	for _, rule := range catalogue {
		if rule.Name == name {
			return rule, true
		}
	}
	return Rule{}, false
}

// Names returns the name of every rule, in the order of All.
func Names() []string {
	names := make([]string, len(catalogue))
	for i, rule := range catalogue {
		names[i] = rule.Name
	}
	return names
}

// References returns all of the rule's ids, each prefixed with its standard.
func (r Rule) References() []string {
	var ids []string
	for _, cwe := range r.CWE {
		ids = append(ids, fmt.Sprintf("CWE-%d", cwe))
	}
	for _, id := range slices.Concat(r.OWASPLLM, r.OWASPAgentic) {
		ids = append(ids, "OWASP "+id)
	}
	for _, id := range r.ATLAS {
		ids = append(ids, "ATLAS "+id)
	}
	return ids
}
