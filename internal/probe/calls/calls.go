// Package calls runs threat rules over a log or over their own examples, and
// reports the outcome. Matches are written as they are found, so memory does
// not grow with the log.
package calls

import (
	"errors"
	"fmt"
	"io"

	"github.com/agentlint/agentlint/internal/probe/eventlog"
	"github.com/agentlint/agentlint/internal/probe/threat"
	"github.com/agentlint/agentlint/internal/terminal"
)

const (
	// maxListedErrors bounds the errors kept for JSON and SARIF. All go to Stderr.
	maxListedErrors = 100
	maxExcerpt      = 160
)

// Options say which rules to run and how to report.
type Options struct {
	// Rules lists rule files and folders.
	Rules []string
	// Format is text, json or sarif.
	Format         string
	Version        string
	Stdout, Stderr io.Writer
	Palette        terminal.Palette
}

// An Outcome counts what decides the exit code.
type Outcome struct {
	// Failures counts matches, or the failed cases of a self-test.
	Failures int
	// Errors counts the rules, lines and searches that gave no answer.
	Errors int
}

// A run holds what a scan and a self-test both report about rules and errors.
type run struct {
	Options
	Outcome
	rules    []*threat.Rule
	skipped  []skippedRule
	fallback []string
	listed   []listedError
}

type skippedRule struct {
	Rule   string `json:"rule"`
	Reason string `json:"reason"`
}

type listedError struct {
	File    string `json:"file"`
	Line    int    `json:"line,omitempty"`
	Message string `json:"message"`
}

// load reads the rules, and keeps those for which skip gives no reason.
func load(options Options, skip func(*threat.Rule) string) (*run, error) {
	r := &run{Options: options, skipped: []skippedRule{}, fallback: []string{}, listed: []listedError{}}
	rules, problems := threat.Load(options.Rules...)
	for _, problem := range problems {
		r.fail(problem)
	}
	for _, rule := range rules {
		if reason := skip(rule); reason != "" {
			r.skipped = append(r.skipped, skippedRule{rule.ID, reason})
			r.notify("skipped", rule.ID+": "+reason)
			continue
		}
		r.rules = append(r.rules, rule)
		if rule.Fallback {
			r.fallback = append(r.fallback, rule.ID)
		}
	}
	if len(r.fallback) > 0 {
		r.notify("note", "these semantic rules use their fallback patterns: "+join(r.fallback))
	}
	if len(r.rules) == 0 {
		return nil, fmt.Errorf("no rule in %s can be run", join(options.Rules))
	}
	return r, nil
}

func (r *run) notify(label, message string) {
	_, _ = fmt.Fprintf(r.Stderr, "%s: %s\n", label, terminal.Escape(message))
}

func (r *run) fail(problem *threat.Problem) {
	r.notify("error", problem.Error())
	if r.Errors++; r.Errors <= maxListedErrors {
		r.listed = append(r.listed, listedError(*problem))
	}
}

// A scan is a run over one log.
type scan struct {
	*run
	name          string
	lines, events int
	// ignored counts the sound lines that held no event.
	ignored, firstIgnored int
}

// A matchWriter is one format of a scan's report.
type matchWriter interface {
	match(line int, m threat.Match) error
	finish() error
}

// Scan matches the events of log, which reports call name, against the rules.
func Scan(options Options, log io.Reader, name string) (Outcome, error) {
	r, err := load(options, (*threat.Rule).Inactive)
	if err != nil {
		return Outcome{}, err
	}
	s := &scan{run: r, name: name}
	var out matchWriter = textWriter{s}
	switch options.Format {
	case "json":
		out = newJSONWriter(s)
	case "sarif":
		out = newSARIFWriter(s)
	}
	if err := s.read(log, out); err != nil {
		return s.Outcome, err
	}
	if s.events == 0 && s.ignored > 0 {
		s.fail(&threat.Problem{File: name, Line: s.firstIgnored,
			Message: "no line holds an event: expected a tool call, a message, or a key such as tool_args"})
	}
	err = out.finish()
	return s.Outcome, err
}

// read returns only errors in writing, so that a report that was begun is ended.
func (s *scan) read(log io.Reader, out matchWriter) error {
	matcher := threat.NewMatcher(s.rules)
	reader := eventlog.NewReader(log, matcher.Fields())
	for {
		line, err := reader.Next()
		if err != nil {
			if !errors.Is(err, io.EOF) {
				s.fail(&threat.Problem{File: s.name, Message: err.Error()})
			}
			return nil
		}
		s.count(line)
		for _, event := range line.Events {
			matches, undecided := matcher.Match(event)
			for _, err := range undecided {
				s.fail(&threat.Problem{File: s.name, Line: line.Number, Message: err.Error()})
			}
			for _, m := range matches {
				s.Failures++
				m.Text = excerpt(m.Text)
				if err := out.match(line.Number, m); err != nil {
					return err
				}
			}
		}
	}
}

func (s *scan) count(line eventlog.Line) {
	s.lines++
	s.events += len(line.Events)
	if line.Err != nil {
		s.fail(&threat.Problem{File: s.name, Line: line.Number, Message: line.Err.Error()})
	} else if len(line.Events) == 0 {
		if s.ignored++; s.ignored == 1 {
			s.firstIgnored = line.Number
		}
	}
}

func excerpt(text string) string {
	if short := fmt.Sprintf("%.*s", maxExcerpt, text); short != text {
		return short + "…"
	}
	return text
}
