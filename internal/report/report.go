// Package report writes the results of a run in each output format. Whatever
// came from the scanned project is escaped for the format it lands in. It is
// not a public API.
//
// The writers keep the order they are given, and each returns the first error
// from its io.Writer:
//
//	findings    Text, JSON, SARIF, GitHub
//	warnings    Problems (for stderr; only Text leaves them out)
//	inventory   InventoryText, InventoryJSON, InventoryMermaid
//	the rest    Why, Explain, ListRules, ListRulesJSON
package report

import (
	"github.com/agentlint/agentlint/internal/finding"
	"github.com/agentlint/agentlint/internal/terminal"
)

// A Report is what a run has to say, after selection and suppression.
type Report struct {
	Version  string // of the tool
	Findings []Finding
	Entries  []finding.Entry
	Problems []finding.Problem

	FilesRead    int
	FilesSkipped int // could not be read or analysed

	// Findings that were left out, by cause.
	Suppressed int // by a comment
	Baselined  int
	Hidden     int // below --min-confidence
}

// A Finding is a finding with its identity. Its Trace is the one to show.
type Finding struct {
	finding.Finding
	Fingerprint string // stable when code moves; may be shared by twins
}

// Options shape the formats that people read. The zero value is plain text.
type Options struct {
	Palette terminal.Palette
	Columns int // terminal.Columns of the output; 0 means 120

	// Path turns a project-relative path into the one to print, such as one
	// relative to the current folder. Nil prints it unchanged.
	Path func(string) string
}
