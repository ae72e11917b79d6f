package suite

import (
	"cmp"
	"slices"

	"github.com/agentlint/agentlint/analyzers/pass"
	"github.com/agentlint/agentlint/internal/finding"
	"github.com/agentlint/agentlint/internal/guard"
	"github.com/agentlint/agentlint/internal/ir"
	"github.com/agentlint/agentlint/internal/link"
	"github.com/agentlint/agentlint/internal/project"
	"github.com/agentlint/agentlint/sinks"
	"github.com/agentlint/agentlint/sources"
)

// The verdicts on a flow's guards, from best to worst.
var verdicts = []string{"sound", "not-understood", "broken", "absent"}

func verdict(f *pass.Flow) string {
	claims := f.Standing()
	for _, c := range claims {
		if !c.IsPlain() && c.Rule != "skipped-guard" {
			return "broken"
		}
	}
	switch {
	case len(f.Claims) == 0:
		return "sound"
	case len(f.Notes(guard.Unread)) > 0:
		return "not-understood"
	}
	return "absent"
}

// entries lists the tools, and the other functions where the model's text enters.
func entries(p *pass.Pass, withReach bool) []finding.Entry {
	type place struct {
		fn   *link.Func
		kind string
	}
	var all []finding.Entry
	index := map[place]int{}
	add := func(at place, name string, span project.Span) {
		if _, seen := index[at]; !seen {
			index[at], all = len(all), append(all, finding.Entry{Kind: at.kind, Name: name, Span: span})
		}
	}
	placeOf := func(source *sources.Source) place {
		switch {
		case source.Tool != nil:
			return place{outermost(p, source.Tool).Func, "tool"}
		case source.Kind == sources.Retrieved:
			return place{source.Fn, sources.Retrieved}
		}
		return place{source.Fn, sources.Output}
	}
	for _, tool := range p.Sources.Tools {
		tool = outermost(p, tool)
		add(place{tool.Func, "tool"}, tool.Title(), tool.Module.Span(tool.Span))
	}
	flowing := map[*sources.Source]bool{}
	for _, f := range p.Flows {
		flowing[f.Source] = true
	}
	for _, source := range p.Sources.All {
		// A helper that the project hands a reply is no entry, unless a flow is reported from there.
		if source.Tool == nil && (flowing[source] || source.Instr().Op != ir.Param || len(source.Fn.Callers) == 0) {
			add(placeOf(source), entryName(source), source.Span())
		}
	}
	for _, f := range p.Flows {
		if withReach && !f.IsWeak() {
			addReach(&all[index[placeOf(f.Source)]], f.Sink, verdict(f))
		}
	}
	slices.SortStableFunc(all, func(a, b finding.Entry) int {
		return cmp.Or(cmp.Compare(a.Span.File.Path, b.Span.File.Path), a.Span.Start-b.Span.Start)
	})
	return all
}

// outermost returns the tool that a method is a step of: Execute, for the run that it calls.
func outermost(p *pass.Pass, tool *sources.Tool) *sources.Tool {
	if tool.Class == nil || tool.Registered.Valid() || !tool.Row.Shape {
		return tool
	}
	for _, e := range tool.Callers {
		outer := p.Sources.Tool(e.Site.Fn)
		if outer != nil && outer.Class == tool.Class && !slices.ContainsFunc(outer.Callers, func(back *link.Edge) bool {
			return back.Site.Fn.Class == tool.Class && p.Sources.Tool(back.Site.Fn) != nil
		}) {
			return outer
		}
	}
	return tool
}

// entryName names an entry by its function, since one entry stands for all of a function's sources.
func entryName(source *sources.Source) string {
	if source.Fn.Parent == nil {
		return source.Name
	}
	return source.Fn.Name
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
