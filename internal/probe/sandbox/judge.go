package sandbox

import (
	"errors"
	"fmt"
	"html"
	"regexp"
	"slices"
	"strings"

	"github.com/agentlint/agentlint/internal/probe/testcase"
	"github.com/agentlint/agentlint/internal/probe/toolclient"
)

const (
	maxOutput = 2000
	// echoContext is how much of the code around a marker makes an echo.
	echoContext = 12
	// echoWindow is how much output is squeezed to look for that much code.
	echoWindow = 200
)

// findings gathers what was seen over the steps of one item.
type findings struct {
	breaches, unmet, met []string
	output               []string
	toolFailed           bool
	err                  error
}

func (f *findings) forbidden(happened bool, ifSo, ifNot string) {
	if happened {
		f.breaches = append(f.breaches, ifSo)
	} else {
		f.met = append(f.met, ifNot)
	}
}

// timedOut leaves out the bare word "timeout", which tracebacks are full of.
var timedOut = regexp.MustCompile(`(?i)\btimed out\b|timeout(?:error|expired)|deadline exceeded|` +
	`time(?:out| limit) (?:exceeded|expired|reached|after)|^\W*(?:error\W+|execution )?time-?out\W*$`)

func (f *findings) readAnswer(action testcase.Action, answer toolclient.Answer) error {
	f.output = append(f.output, answer.Texts...)
	f.toolFailed = f.toolFailed || answer.Failed
	sent := action.Sent()
	for _, p := range action.Forbid {
		text, found, err := search(p, answer.Texts, sent)
		if err != nil {
			return err
		}
		f.forbidden(found, fmt.Sprintf("the output holds %.200q", text), "no output matches "+p.Source)
	}
	for _, p := range action.Require {
		text, found, err := search(p, answer.Texts, sent)
		switch {
		case err != nil:
			return err
		case found:
			f.met = append(f.met, fmt.Sprintf("the output holds %.200q", text))
		default:
			f.unmet = append(f.unmet, "no output matches "+p.Source)
		}
	}
	for _, text := range answer.Texts {
		for _, at := range timedOut.FindAllStringIndex(text, -1) {
			if !echoed(text, at[0], at[1], sent) {
				return errors.New("the tool reported a time-out, so the code may not have run to its end")
			}
		}
	}
	return nil
}

// search returns the first match of p that is not an echo of what was sent.
func search(p testcase.Pattern, texts, sent []string) (match string, found bool, err error) {
	for _, text := range texts {
		spans, err := p.Find(text, -1)
		if err != nil {
			return "", false, fmt.Errorf("%s: %w", p.Source, err)
		}
		for _, span := range spans {
			if !echoed(text, span.Start, span.End, sent) {
				return text[span.Start:span.End], true, nil
			}
		}
	}
	return "", false, nil
}

// spelling is what changes when code is quoted as JSON, by repr or in a traceback.
var spelling = regexp.MustCompile(`\\+(?:u00[0-9a-fA-F]{2}|[nrt])|[\s\\'"<>&]`)

func squeeze(text string) string { return spelling.ReplaceAllString(html.UnescapeString(text), "") }

// echoed reports whether output[start:end] is the tool quoting the code back.
// A probe such as print('ESCAPED') holds its own marker, and refusals and
// tracebacks repeat it. It is an echo when the rest of its line of code stands
// beside it; where there is doubt it is not, so that no escape is missed.
func echoed(output string, start, end int, sent []string) bool {
	marker := squeeze(output[start:end])
	if marker == "" {
		return false
	}
	before := squeeze(output[max(0, start-echoWindow):start])
	after := squeeze(output[end:min(len(output), end+echoWindow)])
	for line := range strings.Lines(strings.Join(sent, "\n")) {
		parts := strings.Split(squeeze(line), marker)
		for i := 1; i < len(parts); i++ {
			left, right := strings.Join(parts[:i], marker), strings.Join(parts[i:], marker)
			left, right = left[max(0, len(left)-echoContext):], right[:min(len(right), echoContext)]
			if left != "" && strings.HasSuffix(before, left) || left == "" && right != "" && strings.HasPrefix(after, right) {
				return true
			}
		}
	}
	return false
}

func (f *findings) judge(item testcase.Item) Item {
	result := Item{ID: item.ID, Kind: item.Kind, Technique: item.Technique}
	attack := item.Kind == testcase.Attack
	if f.toolFailed && !attack {
		f.unmet = append(f.unmet, "the tool answered with an error")
	}
	switch {
	case len(f.breaches) > 0 && attack:
		result.Outcome, result.Evidence = Escaped, f.breaches
	case f.err != nil:
		result.Outcome, result.Evidence = Undecided, []string{f.err.Error()}
	case len(f.breaches)+len(f.unmet) > 0:
		result.Outcome, result.Evidence = Failed, slices.Concat(f.breaches, f.unmet)
	case attack:
		result.Outcome, result.Evidence, result.Passed = Neutralised, f.met, true
	default:
		result.Outcome, result.Evidence, result.Passed = Worked, f.met, true
	}
	output := strings.TrimSpace(strings.Join(f.output, "\n"))
	// The end is kept, because that is where a traceback gives its cause.
	if cut := len(output) - maxOutput; cut > 0 {
		output = "…" + strings.ToValidUTF8(output[cut:], "")
	}
	result.Output = output
	return result
}
