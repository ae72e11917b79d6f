// Package finding holds what an analysis produces. Results refer to source
// positions only, never to the IR. It is not a public API.
package finding

import "github.com/agentlint/agentlint/internal/project"

// Confidence is how sure the analysis is of one finding.
type Confidence uint8

// The levels, in rising order.
const (
	Low Confidence = iota + 1
	Medium
	High
)

func (c Confidence) String() string { return [...]string{"", "low", "medium", "high"}[c] }

// A Step is one place on a trace, with what happens there.
type Step struct {
	Span project.Span
	Text string
}

// A Finding is one hole.
type Finding struct {
	Rule       string
	Confidence Confidence
	Message    string       // a lower-case statement of the defect
	Span       project.Span // the sink, or the faulty test
	Label      string       // shown under Span; may be empty
	Function   string       // the qualified function or class that holds Span
	Fix        string

	Trace   []Step // from source to sink; empty when a guard is judged alone
	Related []Step // other evidence: a list's declaration, siblings that check

	Hazards      []string     // what gets through, such as ";" or "$( )"
	Witness      string       // a harmless input of the form that gets through
	Capabilities []Capability // unconfined-exec only
	References   []string     // ids beyond the rule's own, such as "ATT&CK T1611"

	// Through returns a trace that passes a span which keep accepts, or nil
	// if no trace of this finding does. It is nil when there is no trace.
	Through func(keep func(project.Span) bool) []Step
}

// A Capability is one thing that a launched process can or cannot do.
type Capability struct {
	Name   string // read-files, network, environment, processes or write-files
	Open   bool
	Reason string
}

// An Entry is a place where the model's text enters.
type Entry struct {
	Kind    string // tool, llm-output or retrieved
	Name    string
	Span    project.Span
	Reaches []Reach
}

// A Reach is a sink that an entry's text arrives at.
type Reach struct {
	Capability string // code, shell, files, network or database
	Sink       Step
	Guard      string // sound, broken, absent or not-understood
}

// A Problem is something that kept part of the project from being analysed.
type Problem struct {
	Path    string // empty when it concerns the whole run
	Line    int    // 0 when it concerns the whole file
	Message string
	Skipped bool // the file was not analysed; otherwise this is a warning
}

// An Outline is the part of a file's syntax that suppressions need.
type Outline struct {
	Comments   []project.Span
	Statements []project.Span // simple statements and the headers of compound ones
}

// A Result is the outcome of one analysis.
type Result struct {
	Findings []Finding // of every confidence, sorted by path, offset and rule
	Entries  []Entry   // Reaches is filled only when an inventory was asked for
	Problems []Problem

	// Outlines has the files that hold "agentlint:", "nosec", "noqa" or "nolint".
	Outlines map[*project.File]Outline

	// Why explains the sinks on a line of a file's Text, in reading order.
	// A step with no File is a heading or a conclusion.
	Why func(file *project.File, line int) []Step
}
