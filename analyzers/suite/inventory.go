package suite

import (
	"cmp"
	"slices"

	"github.com/agentlint/agentlint/analyzers/pass"
	"github.com/agentlint/agentlint/internal/finding"
	"github.com/agentlint/agentlint/internal/guard"
	"github.com/agentlint/agentlint/internal/project"
	"github.com/agentlint/agentlint/sinks"
	"github.com/agentlint/agentlint/sources"
)

// The verdicts on a flow's guards, from best to worst.
var verdicts = []string{"sound", "not-understood", "broken", "absent"}

func verdict(p *pass.Pass, f *pass.Flow) string {
	claims := f.Standing()
	for _, c := range claims {
		if !c.IsPlain() && c.Rule != "skipped-guard" {
			return "broken"
		}
	}
	switch {
	case len(f.Claims) == 0:
		return "sound"
	case len(p.Guards.Notes(f.Facts, guard.Unread)) > 0:
		return "not-understood"
	}
	return "absent"
}

// entries lists the tools, and the other places where the model's text enters.
func entries(p *pass.Pass, withReach bool) []finding.Entry {
	var all []finding.Entry
	index := map[any]int{}
	for _, tool := range p.Sources.Tools {
		index[tool], all = len(all), append(all, finding.Entry{Kind: "tool", Name: tool.Title(), Span: tool.Module.Span(tool.Span)})
	}
	type line struct {
		file   *project.File
		number int
	}
	for _, source := range p.Sources.All {
		at := source.Span()
		key := any(source.Tool)
		if source.Tool == nil {
			key = line{at.File, at.From().Line} // reply.choices[0].message is one entry
		}
		if _, seen := index[key]; !seen {
			entry := finding.Entry{Kind: sources.Output, Name: source.Name, Span: at}
			if source.Kind == sources.Retrieved {
				entry.Kind = sources.Retrieved
			}
			index[key], all = len(all), append(all, entry)
		}
		index[source] = index[key]
	}
	for _, f := range p.Flows {
		if withReach && !f.IsWeak() {
			addReach(&all[index[f.Source]], f.Sink, verdict(p, f))
		}
	}
	slices.SortStableFunc(all, func(a, b finding.Entry) int {
		return cmp.Or(cmp.Compare(a.Span.File.Path, b.Span.File.Path), a.Span.Start-b.Span.Start)
	})
	return all
}

func addReach(entry *finding.Entry, sink *sinks.Sink, guard string) {
	reach := finding.Reach{Capability: sinks.Grammar(sink.Row.Grammar).Capability(), Sink: finding.Step{Span: sink.Span(), Text: sink.Name}, Guard: guard}
	// The flows of one sink come together.
	if last := len(entry.Reaches) - 1; last < 0 || entry.Reaches[last].Sink != reach.Sink || entry.Reaches[last].Capability != reach.Capability {
		entry.Reaches = append(entry.Reaches, reach)
	} else if slices.Index(verdicts, guard) > slices.Index(verdicts, entry.Reaches[last].Guard) {
		entry.Reaches[last] = reach
	}
}
