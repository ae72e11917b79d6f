package calls

import (
	"fmt"
	"io"
	"strings"

	"github.com/agentlint/agentlint/internal/probe/threat"
	"github.com/agentlint/agentlint/internal/terminal"
)

type caseReport struct {
	Rule        string `json:"rule"`
	File        string `json:"file"`
	Line        int    `json:"line"`
	Description string `json:"description"`
	Kind        string `json:"kind"`
	Passed      bool   `json:"passed"`

	undecided bool
}

func untestable(rule *threat.Rule) string {
	if rule.Unsupported == "" && len(rule.Cases) == 0 {
		return "it has no test cases"
	}
	return rule.Unsupported
}

// SelfTest runs each rule on the cases embedded in it, whatever its status.
// The format is text or json.
func SelfTest(options Options) (Outcome, error) {
	r, err := load(options, untestable)
	if err != nil {
		return Outcome{}, err
	}
	var cases []caseReport
	passed := map[string]int{}
	for _, rule := range r.rules {
		for _, result := range rule.SelfTest() {
			c := caseReport{
				Rule: rule.ID, File: rule.File, Line: result.Line, Description: result.Description,
				Kind: "negative", Passed: result.Passed(), undecided: result.Err != nil,
			}
			if result.Positive {
				c.Kind = "positive"
			}
			switch {
			case c.undecided:
				r.fail(&threat.Problem{File: c.File, Line: c.Line, Message: result.Err.Error()})
			case c.Passed:
				passed[c.Kind]++
			default:
				r.Failures++
			}
			cases = append(cases, c)
		}
	}
	if options.Format == "json" {
		return r.Outcome, r.writeCasesJSON(cases, passed["positive"]+passed["negative"])
	}
	return r.Outcome, r.writeCasesText(cases, passed["positive"], passed["negative"])
}

func (r *run) writeCasesJSON(cases []caseReport, passed int) error {
	out := stream{out: r.Stdout, opening: `{"cases": [`}
	for _, c := range cases {
		if err := out.item(c); err != nil {
			return err
		}
	}
	return out.end(struct {
		Passed int `json:"passed"`
		Failed int `json:"failed"`
		jsonRun
	}{passed, r.Failures, r.json()})
}

func (r *run) writeCasesText(cases []caseReport, positives, negatives int) error {
	var out strings.Builder
	for _, c := range cases {
		if c.Passed || c.undecided {
			continue
		}
		fault := "fires on a negative case"
		if c.Kind == "positive" {
			fault = "misses a positive case"
		}
		if c.Description != "" {
			fault += ": " + c.Description
		}
		fmt.Fprintf(&out, "%s: %s %s\n", r.paint(terminal.Place, fmt.Sprintf("%s:%d", c.File, c.Line)),
			r.paint(terminal.Error, c.Rule), terminal.Escape(fault))
	}
	if out.Len() > 0 {
		out.WriteString("\n")
	}
	headline := fmt.Sprintf("%d of %s passed", positives+negatives, counted(len(cases), "case", "cases"))
	fmt.Fprintf(&out, "%s (%d positive, %d negative); %s.\n", r.headline(headline), positives, negatives, r.ruleSummary())
	_, err := io.WriteString(r.Stdout, out.String())
	return err
}
