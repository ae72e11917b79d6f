// Package suppress applies "agentlint: ignore" comments to findings, and warns
// about those that are incomplete or silence nothing. It is not a public API.
package suppress

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/agentlint/agentlint/analyzers/rules"
	"github.com/agentlint/agentlint/internal/driver/spelling"
	"github.com/agentlint/agentlint/internal/finding"
	"github.com/agentlint/agentlint/internal/project"
)

// A Set holds the comments of a project, and remembers which have been of use.
type Set struct {
	files map[*project.File]*annotated
}

type annotated struct {
	statements []project.Span
	directives []*directive
	marks      func() []mark // few files have a finding, so they are read on demand
}

// A mark is another tool's suppression, which is mentioned but never obeyed.
type mark struct {
	line int
	word string
}

// New reads the comments. Only the front ends can tell a comment from text in
// a string, which is why it takes their outlines.
func New(outlines map[*project.File]finding.Outline) *Set {
	s := &Set{files: map[*project.File]*annotated{}}
	for file, outline := range outlines {
		a := &annotated{statements: outline.Statements}
		comments := slices.SortedFunc(slices.Values(outline.Comments), func(a, b project.Span) int { return a.Start - b.Start })
		lines := sync.OnceValue(func() []int { return subjectLines(comments) })
		for i, comment := range comments {
			for _, d := range parse(comment) {
				d.line = lines()[i]
				a.directives = append(a.directives, d)
			}
		}
		a.marks = sync.OnceValue(func() (marks []mark) {
			for i, comment := range comments {
				for _, m := range otherTools.FindAllStringSubmatch(comment.Text(), -1) {
					marks = append(marks, mark{lines()[i], strings.ToLower(m[1])})
				}
			}
			return marks
		})
		s.files[file] = a
	}
	return s
}

// Silences reports whether a comment silences a finding, at its own statement
// or at its sink's. A broken guard is often shared, and the sink is where the
// author knows that it does not matter.
func (s *Set) Silences(f *finding.Finding) bool {
	places := []project.Span{f.Span}
	if len(f.Trace) > 0 {
		places = append(places, f.Trace[len(f.Trace)-1].Span)
	}
	silenced := false
	for _, place := range places {
		a := s.files[place.File]
		if a == nil || len(a.directives) == 0 {
			continue
		}
		covers := a.statementAt(place)
		for _, d := range a.directives {
			switch {
			case !covers(d.line):
			case slices.Contains(d.rules, f.Rule):
				d.used[f.Rule], silenced = true, true
			default:
				d.missed = f.Rule
			}
		}
	}
	return silenced
}

// statementAt returns a test for the lines of the statement where place starts.
// A Go statement can hold a function literal, whose statements keep their lines.
func (a *annotated) statementAt(place project.Span) func(line int) bool {
	own, _ := linesOf(place)
	home, found := place.File.Line(own), false
	for _, s := range a.statements {
		if s.Start <= place.Start && place.Start < s.End && (!found || s.End-s.Start < home.End-home.Start) {
			home, found = s, true
		}
	}
	first, last := linesOf(home)
	return func(line int) bool {
		if line < first || line > last {
			return false
		}
		return line == own || line == first || !slices.ContainsFunc(a.statements, func(s project.Span) bool {
			if s == home || s.Start < home.Start || s.End > home.End {
				return false
			}
			from, to := linesOf(s)
			return from <= line && line <= to
		})
	}
}

// Mention notes, on the last step of a trace, that other tools have been told
// to overlook the sink. The reader then knows why only agentlint reports it.
func (s *Set) Mention(f *finding.Finding) {
	if len(f.Trace) == 0 {
		f.Label = strings.TrimSpace(f.Label + s.marksAt(f.Span))
		return
	}
	f.Trace = slices.Clone(f.Trace) // findings can share steps
	sink := &f.Trace[len(f.Trace)-1]
	sink.Text += s.marksAt(sink.Span)
}

func (s *Set) marksAt(place project.Span) string {
	a := s.files[place.File]
	if a == nil || len(a.marks()) == 0 {
		return ""
	}
	var words []string
	covers := a.statementAt(place)
	for _, m := range a.marks() {
		if quoted := `"` + m.word + `"`; covers(m.line) && !slices.Contains(words, quoted) {
			words = append(words, quoted)
		}
	}
	if len(words) == 0 {
		return ""
	}
	return " (marked " + strings.Join(words, " and ") + ")"
}

// Warnings lists the faulty comments, by path. Call it after Silences has seen
// every finding, hidden ones too, or their comments will pass for stale.
func (s *Set) Warnings() []finding.Problem {
	var problems []finding.Problem
	byPath := func(a, b *project.File) int { return cmp.Compare(a.Path, b.Path) }
	for _, file := range slices.SortedFunc(maps.Keys(s.files), byPath) {
		for _, d := range s.files[file].directives {
			for _, message := range d.faults() {
				problems = append(problems, finding.Problem{Path: file.Path, Line: d.span.From().Line, Message: message})
			}
		}
	}
	return problems
}

func (d *directive) faults() []string {
	if len(d.rules) == 0 {
		return []string{"this suppression is malformed and silences nothing; write " + syntax}
	}
	var faults []string
	for _, rule := range d.rules {
		_, known := rules.Lookup(rule)
		switch {
		case !known:
			faults = append(faults, "this suppression names an "+spelling.Unknown("rule", rule, rules.Names()))
		case d.used[rule]:
		case d.missed != "":
			faults = append(faults, fmt.Sprintf("the suppression of %s silences nothing; the finding here is %s", rule, d.missed))
		default:
			faults = append(faults, fmt.Sprintf("the suppression of %s silences nothing; remove it", rule))
		}
	}
	if !d.hasReason {
		faults = append(faults, "this suppression gives no reason; write "+syntax)
	}
	return faults
}
