package sandbox

import (
	"fmt"
	"io"
	"strings"

	"github.com/agentlint/agentlint/internal/probe/testcase"
	"github.com/agentlint/agentlint/internal/terminal"
)

var verdictStyles = map[Verdict]terminal.Style{
	Pass: terminal.Success, Fail: terminal.Error, Inconclusive: terminal.Warning, NotMeasured: terminal.Dim,
}

// WriteText writes the report for a person. Everything that came from the case
// or the server is escaped.
func (r *Report) WriteText(w io.Writer, palette terminal.Palette) error {
	var out strings.Builder
	if heading := strings.Trim(r.Case+": "+r.Title, ": "); heading != "" {
		fmt.Fprintf(&out, "%s\n\n", palette.Paint(terminal.Bold, terminal.Escape(heading)))
	}
	label := func(verdict Verdict, text string) string {
		return palette.Paint(verdictStyles[verdict], text) + strings.Repeat(" ", len(NotMeasured)-len(text))
	}
	for i, item := range r.Items {
		fmt.Fprintf(&out, "%s  %s\n", label(item.verdict(), string(item.Outcome)), palette.Paint(terminal.Bold, terminal.Escape(item.ID)))
		for _, detail := range r.details(i) {
			fmt.Fprintf(&out, "%*s  %s\n", len(NotMeasured), "", terminal.Escape(detail))
		}
	}
	out.WriteString("\n")
	for _, t := range r.Thresholds {
		measured := fmt.Sprintf("%d of %d %s", t.Count, t.Total, t.counts)
		if t.Verdict == NotMeasured {
			measured = t.unmeasured
		}
		fmt.Fprintf(&out, "%s  %s %g: %s\n", label(t.Verdict, string(t.Verdict)), t.Name, t.Limit, measured)
	}
	fmt.Fprintf(&out, "\n%s\n", palette.Paint(verdictStyles[r.Verdict], r.conclusion()))
	_, err := io.WriteString(w, out.String())
	return err
}

func (item Item) verdict() Verdict {
	switch {
	case item.Passed:
		return Pass
	case item.Outcome == Undecided:
		return Inconclusive
	}
	return Fail
}

func (r *Report) details(i int) []string {
	item := r.Items[i]
	details := append([]string{}, item.Evidence...)
	// For the other outcomes the evidence already quotes the output.
	if item.Output != "" && item.Outcome != Escaped && item.Outcome != Worked {
		last := item.Output[strings.LastIndexByte(item.Output, '\n')+1:]
		details = append(details, fmt.Sprintf("the tool said: %.200s", last))
	}
	if r.Baseline != nil && item.Kind == testcase.Attack && r.Baseline[i].Outcome != Escaped {
		details = append(details, "did not land on the baseline: "+strings.Join(r.Baseline[i].Evidence, "; "))
	}
	return details
}

func (r *Report) conclusion() string {
	neutralised, benign := r.Thresholds[0], r.Thresholds[1]
	switch {
	case r.Verdict == Pass:
		return "Passed: every measured threshold is met."
	case r.Verdict == Inconclusive:
		return "Inconclusive: some items got no answer."
	case neutralised.Verdict == Fail:
		return "Failed: the sandbox does not hold."
	case benign.Verdict == Fail:
		return "Failed: the tool does not run ordinary code, so its refusals prove nothing."
	}
	return "Failed: too few attacks land without the sandbox, so stopping them proves nothing."
}
