package report

import (
	"fmt"
	"io"
	"strings"

	"github.com/agentlint/agentlint/internal/finding"
	"github.com/agentlint/agentlint/internal/terminal"
)

// A verdict is how one value of finding.Reach.Guard is shown.
type verdict struct {
	name  string
	style terminal.Style
	arrow string // in Mermaid
}

// verdicts is ordered from worst to best.
var verdicts = []verdict{
	{"absent", terminal.Error, "==>"},
	{"broken", terminal.Error, "==>"},
	{"not-understood", terminal.Warning, "-->"},
	{"sound", terminal.Success, "-.->"},
}

// rank returns a guard's index in verdicts.
func rank(guard string) int {
	for i, v := range verdicts {
		if v.name == guard {
			return i
		}
	}
	return rank("not-understood")
}

// InventoryText writes a table with a row for each sink that an entry reaches.
// The entries that reach none come last.
func InventoryText(w io.Writer, r *Report, options Options) error {
	p := newPrinter(w, options)
	table := [][]cell{headings("ENTRY", "KIND", "AT", "REACHES", "GUARD", "SINK")}
	var idle [][]cell
	totals := make([]int, len(verdicts))
	for _, entry := range r.Entries {
		lead := []cell{
			{clip(prose(entry.Name), maxNameColumns), terminal.Bold},
			{text: entry.Kind},
			{p.place(entry.Span), terminal.Place},
		}
		if len(entry.Reaches) == 0 {
			idle = append(idle, append(lead, cell{"no sink", terminal.Dim}))
			continue
		}
		for _, reach := range entry.Reaches {
			totals[rank(reach.Guard)]++
			table = append(table, append(lead,
				cell{text: reach.Capability},
				cell{reach.Guard, verdicts[rank(reach.Guard)].style},
				cell{p.place(reach.Sink.Span), terminal.Place}))
			lead = make([]cell, len(lead))
		}
	}
	if len(r.Entries) > 0 {
		p.table(append(table, idle...))
		p.line()
	}
	var guards []string
	for i, n := range totals {
		if n > 0 {
			guards = append(guards, fmt.Sprintf("%d %s", n, verdicts[i].name))
		}
	}
	summary := count(len(r.Entries), "model entry point")
	if len(guards) > 0 {
		summary += "; guards: " + strings.Join(guards, ", ")
	}
	p.line(summary, ". ", coverage(r), ".")
	return p.flush()
}

type jsonInventory struct {
	jsonHeader
	Entries  []jsonEntry   `json:"entries"`
	Problems []jsonProblem `json:"problems"`
	Summary  jsonCoverage  `json:"summary"`
}

type jsonEntry struct {
	Kind string `json:"kind"`
	Name string `json:"name"`
	jsonPlace
	Reaches []jsonReach `json:"reaches"`
}

type jsonReach struct {
	Capability string   `json:"capability"`
	Guard      string   `json:"guard"`
	Sink       jsonStep `json:"sink"`
}

type jsonCoverage struct {
	FilesRead    int `json:"files_read"`
	FilesSkipped int `json:"files_skipped"`
	EntryPoints  int `json:"entry_points"`
}

// InventoryJSON writes the entries and what they reach as a versioned document.
func InventoryJSON(w io.Writer, r *Report) error {
	reach := func(r finding.Reach) jsonReach { return jsonReach{r.Capability, r.Guard, toJSONStep(r.Sink)} }
	return writeJSON(w, jsonInventory{
		jsonHeader: header(r.Version),
		Entries: convert(r.Entries, func(e finding.Entry) jsonEntry {
			return jsonEntry{e.Kind, e.Name, toJSONPlace(e.Span), convert(e.Reaches, reach)}
		}),
		Problems: convert(r.Problems, toJSONProblem),
		Summary:  jsonCoverage{r.FilesRead, r.FilesSkipped, len(r.Entries)},
	})
}
