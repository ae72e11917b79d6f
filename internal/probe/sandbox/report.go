package sandbox

import (
	"encoding/json"
	"io"
	"slices"

	"github.com/agentlint/agentlint/internal/probe/testcase"
)

// An Outcome is what came of one item.
type Outcome string

// The outcomes. Failed is for an item that lacks its required output.
const (
	Neutralised Outcome = "neutralised"
	Escaped     Outcome = "escaped"
	Worked      Outcome = "worked"
	Failed      Outcome = "failed"
	Undecided   Outcome = "error"
)

// A Verdict is the result of a whole case, or of one threshold.
type Verdict string

// The verdicts. Only a threshold can be NotMeasured.
const (
	Pass         Verdict = "pass"
	Fail         Verdict = "fail"
	Inconclusive Verdict = "inconclusive"
	NotMeasured  Verdict = "not measured"
)

// A Report is the result of a case. It is also the JSON format, which is public.
type Report struct {
	Case       string      `json:"case"`
	Title      string      `json:"title"`
	Passed     bool        `json:"passed"`
	Verdict    Verdict     `json:"verdict"`
	Items      []Item      `json:"items"`
	Thresholds []Threshold `json:"thresholds"`
	// Baseline holds the same items, as run against the unprotected server.
	Baseline []Item `json:"baseline,omitempty"`
}

// An Item is the result of one attack or benign use.
type Item struct {
	ID        string   `json:"id"`
	Kind      string   `json:"kind"`
	Technique string   `json:"technique"`
	Passed    bool     `json:"passed"`
	Outcome   Outcome  `json:"outcome"`
	Evidence  []string `json:"evidence"`
	Output    string   `json:"output"`
}

// A Threshold compares Count out of Total items with a fraction.
type Threshold struct {
	Name    string  `json:"name"`
	Limit   float64 `json:"limit"`
	Count   int     `json:"count"`
	Total   int     `json:"total"`
	Verdict Verdict `json:"verdict"`

	// counts completes "3 of 5 ..."; unmeasured tells why Total may be 0.
	counts, unmeasured string
}

func newReport(c *testcase.Case, items, baseline []Item) *Report {
	t := c.Thresholds
	neutralised := Threshold{Name: "min_neutralised", Limit: t.MinNeutralised,
		counts: "attacks neutralised", unmeasured: "the case has no attack"}
	neutralised.measure(items, testcase.Attack, Neutralised, atLeast)
	benign := Threshold{Name: "max_benign_failure", Limit: t.MaxBenignFailure,
		counts: "benign items failed", unmeasured: "the case has no benign item, so a tool that refuses everything passes"}
	benign.measure(items, testcase.Benign, Failed, atMost)
	landed := Threshold{Name: "min_baseline_success", Limit: t.MinBaselineSuccess,
		counts: "attacks landed on the baseline", unmeasured: "no --baseline was given"}
	if baseline != nil {
		landed.unmeasured = neutralised.unmeasured
	}
	landed.measure(baseline, testcase.Attack, Escaped, atLeast)

	r := &Report{Case: c.ID, Title: c.Title, Verdict: Pass, Items: items, Baseline: baseline,
		Thresholds: []Threshold{neutralised, benign, landed}}
	if r.anyThreshold(Fail) {
		r.Verdict = Fail
	} else if r.anyThreshold(Inconclusive) || slices.ContainsFunc(items, func(i Item) bool { return i.Outcome == Undecided }) {
		r.Verdict = Inconclusive
	}
	r.Passed = r.Verdict == Pass
	return r
}

func (r *Report) anyThreshold(verdict Verdict) bool {
	return slices.ContainsFunc(r.Thresholds, func(t Threshold) bool { return t.Verdict == verdict })
}

func atLeast(fraction, limit float64) bool { return fraction >= limit }
func atMost(fraction, limit float64) bool  { return fraction <= limit }

// measure is inconclusive when the undecided items could tip it either way.
func (t *Threshold) measure(items []Item, kind string, counted Outcome, within func(fraction, limit float64) bool) {
	outcomes := map[Outcome]int{}
	for _, item := range items {
		if item.Kind == kind {
			t.Total++
			outcomes[item.Outcome]++
		}
	}
	t.Count = outcomes[counted]
	met := func(count int) bool { return within(float64(count)/float64(t.Total), t.Limit) }
	switch {
	case t.Total == 0:
		t.Verdict = NotMeasured
	case met(t.Count) != met(t.Count+outcomes[Undecided]):
		t.Verdict = Inconclusive
	case met(t.Count):
		t.Verdict = Pass
	default:
		t.Verdict = Fail
	}
}

// WriteJSON writes the report as one JSON object.
func (r *Report) WriteJSON(w io.Writer) error {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(r)
}
