package suite

import (
	"fmt"
	"path"
	"slices"

	"github.com/agentlint/agentlint/analyzers/pass"
	"github.com/agentlint/agentlint/internal/finding"
	"github.com/agentlint/agentlint/internal/guard"
	"github.com/agentlint/agentlint/internal/ir"
	"github.com/agentlint/agentlint/internal/link"
	"github.com/agentlint/agentlint/internal/model"
	"github.com/agentlint/agentlint/internal/project"
	"github.com/agentlint/agentlint/sinks"
)

// why explains each sink on a line.
func why(p *pass.Pass, file *project.File, line int) (steps []finding.Step) {
	wanted := file.Line(line)
	for _, sink := range p.Sinks {
		if at := sink.Span(); at.File == file && at.Start <= wanted.End && wanted.Start < at.End {
			steps = append(steps, finding.Step{Text: fmt.Sprintf("%s is a sink (%s).", sink.Name, sinks.Grammar(sink.Row.Grammar).Capability())})
			steps = append(steps, explain(p, sink)...)
		}
	}
	return steps
}

func explain(p *pass.Pass, sink *sinks.Sink) (steps []finding.Step) {
	var conclusions []string
	for _, f := range p.Flows {
		if f.Sink != sink {
			continue
		}
		if conclusion := conclude(f); !slices.Contains(conclusions, conclusion) {
			conclusions, steps = append(conclusions, conclusion), append(steps, p.Search.Steps(p.Route(f))...)
			for _, note := range f.Notes() {
				steps = append(steps, finding.Step{Span: note.Test.Span(), Text: "passes " + note.Kind.String()})
			}
			if at := p.Route(f).Closing(); at.Valid() {
				steps = append(steps, finding.Step{Span: at.Span(), Text: "the checks or the encoding before this use rule out every hazard"})
			}
			steps = append(steps, finding.Step{Text: conclusion})
		}
	}
	if len(steps) > 0 {
		return steps
	}
	for _, end := range p.Search.Ends(sink) {
		steps = append(steps, finding.Step{Span: end.Span(), Text: "the search ends " + ending(end)})
	}
	if len(steps) == 0 {
		return []finding.Step{{Text: "Not reported: its operands are constants or numbers."}}
	}
	return append(steps, finding.Step{Text: "Not reported: no text of the model's reaches it."})
}

func conclude(f *pass.Flow) string {
	switch {
	case len(f.Standing()) > 0:
		c := f.Standing()[0]
		return fmt.Sprintf("Reported as %s at %s:%d, with %s confidence.", c.Rule, path.Base(c.Span.File.Path), c.Span.From().Line, c.Confidence)
	case len(f.Claims) > 0:
		return "Reported by another finding, which explains it better."
	case f.Open == 0:
		return "Not reported: a check, an encoder or its position makes the text harmless."
	case f.IsWeak():
		return "Not reported: the only source is a public parameter, and no check on the way is broken."
	}
	return "Not reported: " + excuse(f) + "."
}

func excuse(f *pass.Flow) string {
	switch {
	case f.Marks&guard.Approved != 0:
		return "a person approves it"
	case f.Marks&guard.Listed != 0:
		return "the program is on a list, and none there is known to run others"
	case f.Position.Whole && (f.Remote || f.Sink.Row.Remote):
		return "the whole command is meant to run in a sandbox or on another machine"
	case f.Position.Whole && f.Family() != sinks.URL:
		return "the process is confined, or its framework asks a person"
	}
	return "what could do harm is refused on the way"
}

func ending(r link.Ref) string {
	switch in := r.Instr(); {
	case r.IsSelf():
		return "at a field that nothing sets to the model's text"
	case in.Op == ir.Param:
		return fmt.Sprintf("at `%s`: it is no tool's argument, and no caller passes more than constants", in.Name)
	case r.Op() == model.None || r.Op() == model.Number:
		return fmt.Sprintf("at `%s`, whose result holds none of its operands' text", r.Call().Name())
	case r.Call() != nil:
		return fmt.Sprintf("at `%s`, which is not a known source", r.Call().Name())
	}
	return "at a constant, or at something outside the project"
}
