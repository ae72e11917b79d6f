package taint

import (
	"fmt"

	"github.com/agentlint/agentlint/internal/finding"
	"github.com/agentlint/agentlint/internal/ir"
	"github.com/agentlint/agentlint/internal/link"
	"github.com/agentlint/agentlint/sinks"
	"github.com/agentlint/agentlint/sources"
)

// Steps words a route for a reader, with at most one step for each line between its ends.
func (s *Search) Steps(route *Route) []finding.Step {
	steps := []finding.Step{{Span: route.Hit.Source.Span(), Text: Origin(route.Hit.Source)}}
	wasPlaced := false
	weight := unseen // of the last step; the source's is never replaced
	for _, stop := range route.Stops {
		step := finding.Step{Span: stop.edge.at.Span(), Text: s.describe(stop)}
		last := &steps[len(steps)-1]
		switch {
		case step.Text == "", stop.edge.how == placed && (step.Text == last.Text || wasPlaced && stop.edge.to.state.Prefix == ""):
			continue
		case last.Span.File != step.Span.File || last.Span.From().Line != step.Span.From().Line:
			steps = append(steps, step)
		case weight == converted && len(steps) > 1:
			*last = step
		case stop.edge.how == converted || stop.edge.how == returned || last.Text == step.Text:
			continue
		default:
			steps = append(steps, step)
		}
		weight, wasPlaced = stop.edge.how, wasPlaced || stop.edge.how == placed
	}
	return append(steps, finding.Step{Span: route.Sink.Span(), Text: Action(route.Sink)})
}

// Origin says how the model influences a source.
func Origin(source *sources.Source) string {
	switch {
	case source.Kind == sources.Public:
		return fmt.Sprintf("a caller of the public `%s` supplies `%s`", source.Fn.ShortName(), source.Name)
	case source.Tool != nil:
		return fmt.Sprintf("the model supplies `%s` to the tool `%s`", source.Name, source.Tool.Title())
	case source.Kind == sources.ToolArgument:
		return fmt.Sprintf("`%s` holds the arguments of the model's tool call", source.Name)
	case source.Kind == sources.Retrieved:
		return fmt.Sprintf("`%s` gives retrieved content", source.Name)
	}
	return fmt.Sprintf("`%s` gives the model's output", source.Name)
}

// Action says what a sink does with its text.
func Action(sink *sinks.Sink) string {
	verb := "run by"
	switch sinks.Grammar(sink.Row.Grammar) {
	case sinks.Python, sinks.Script:
		verb = "evaluated by"
	case sinks.Path:
		verb = "used as a path by"
	case sinks.URL:
		verb = "requested by"
	case sinks.Template:
		verb = "compiled as a template by"
	case sinks.Data:
		verb = "deserialized by"
	}
	if sink.Ref != sink.Call.Ref || len(sink.Operands) > 0 && sink.Operands[0].Context.Outer != "" {
		verb = "written to"
	}
	return verb + " " + sink.Name
}

func (s *Search) describe(stop Stop) string {
	at := stop.edge.at
	switch stop.edge.how {
	case placed:
		if stop.edge.to.state.Grammar == sinks.Path {
			return "joined to a path"
		}
		if where := s.Reader.Position(stop.edge.to.state.Context).Where; where != "" && !stop.edge.to.state.Sound {
			return "placed " + where
		}
		return "placed in a longer text"
	case converted:
		if at.Call() != nil {
			return fmt.Sprintf("passed through `%s`", at.Call().Name())
		}
	case unseen:
		return fmt.Sprintf("passed through `%s`, which is outside the project", at.Call().Name())
	case passed:
		if !stop.next.IsSelf() {
			return fmt.Sprintf("passed to `%s` as `%s`", stop.next.Fn.Name, stop.next.Instr().Name)
		}
	case returned:
		return fmt.Sprintf("returned by `%s`", at.Fn.Name)
	case stored:
		if in := at.Instr(); in.Op == ir.Store && link.IsAttribute(in) {
			return fmt.Sprintf("stored in the field `%s`", in.Name)
		} else if in.Op == ir.Call && len(at.Call().Edges) > 0 {
			return fmt.Sprintf("stored in a new `%s`", at.Call().Name())
		}
		return "stored in a collection"
	case written:
		return fmt.Sprintf("written by `%s`", at.Call().Name())
	}
	return ""
}
