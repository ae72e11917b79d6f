package flow

import (
	"slices"

	"github.com/agentlint/agentlint/analyzers/pass"
	"github.com/agentlint/agentlint/internal/finding"
	"github.com/agentlint/agentlint/internal/ir"
	"github.com/agentlint/agentlint/internal/link"
	"github.com/agentlint/agentlint/internal/taint"
	"github.com/agentlint/agentlint/sinks"
	"github.com/agentlint/agentlint/sources"
)

// These leave one finding for each hole.

// chooseAmongLayers keeps one finding where a sink is a project's own wrapper of another:
// the outer one, where the text is put together, or the inner one if the text is whole.
func (a *Analyzer) chooseAmongLayers() {
	wrappers := map[link.Ref]*sinks.Sink{}
	for _, sink := range a.Sinks {
		if len(sink.Call.Edges) > 0 {
			wrappers[sink.Ref] = sink
		}
	}
	for _, inner := range a.Flows {
		if len(wrappers) == 0 || len(inner.Claims) == 0 {
			continue
		}
		for _, stop := range a.Route(inner).Stops {
			if sink := wrappers[stop.At(stop.Exit)]; sink != nil && sink != inner.Sink {
				for _, outer := range a.FlowsTo(sink) {
					if outer.Source == inner.Source && len(outer.Claims) > 0 && outer.Position.Whole {
						outer.WithdrawPlain()
					} else if outer.Source == inner.Source && len(outer.Claims) > 0 {
						inner.WithdrawPlain()
					}
				}
			}
		}
	}
}

// preferWhole drops an injection by a tool that is given the whole of the same shell on purpose.
func (a *Analyzer) preferWhole() {
	for _, sink := range a.Sinks {
		whole := map[*sources.Source]bool{}
		for _, f := range a.FlowsTo(sink) {
			whole[f.Source] = whole[f.Source] || f.Grammar == sinks.Shell && f.Position.Whole && f.Open&sinks.Operators == sinks.Operators && len(f.Claims) > 0
		}
		for _, f := range a.FlowsTo(sink) {
			if !f.Position.Whole && (whole[f.Source] && f.Source.Instr().Op == ir.Param || a.isAlsoProgram(f)) {
				f.WithdrawPlain()
			}
		}
	}
}

// isAlsoProgram reports whether the text that can be an option also reaches the same sink as a whole program.
func (a *Analyzer) isAlsoProgram(f *pass.Flow) bool {
	return f.Grammar == sinks.Argv && len(f.Claims) > 0 && slices.ContainsFunc(a.FlowsTo(f.Sink), func(other *pass.Flow) bool {
		return other.Source == f.Source && other.Grammar != sinks.Argv && other.Position.Whole && !other.Sound && a.Route(other).Origin() == a.Route(f).Origin()
	})
}

// farCalls is how many functions lie between a source and a distant sink.
const farCalls = 4

// foldFans reports the distant sinks that one text reaches at the nearest sink of their kind. A
// folder that the model names once, and that a whole application then works in, is one hole.
func (a *Analyzer) foldFans(rule string) {
	var order []taint.Text
	fans := map[taint.Text][]*sinks.Sink{}
	distance := map[*sinks.Sink]int{}
	for _, sink := range a.Sinks {
		at := slices.IndexFunc(a.FlowsTo(sink), func(f *pass.Flow) bool {
			return slices.ContainsFunc(f.Standing(), func(c *pass.Claim) bool { return c.Rule == rule && c.Confidence > finding.Low })
		})
		if at < 0 {
			continue
		}
		route := a.Route(a.FlowsTo(sink)[at])
		key := route.Origin()
		if distance[sink], fans[key] = route.Calls(), append(fans[key], sink); len(fans[key]) == 1 {
			order = append(order, key)
		}
	}
	for _, key := range order {
		fan := fans[key]
		slices.SortStableFunc(fan, func(x, y *sinks.Sink) int { return distance[x] - distance[y] })
		if far := slices.DeleteFunc(fan[1:], func(sink *sinks.Sink) bool { return distance[sink] < farCalls }); len(far) > 0 {
			a.fold(rule, fan[0], far)
		}
	}
}

func (a *Analyzer) fold(rule string, nearest *sinks.Sink, far []*sinks.Sink) {
	var others []finding.Step
	for _, sink := range far {
		others = append(others, finding.Step{Span: sink.Span(), Text: "the same text reaches " + sink.Name})
	}
	for _, sink := range append([]*sinks.Sink{nearest}, far...) {
		for _, f := range a.FlowsTo(sink) {
			for _, c := range f.Claims {
				if c.Rule == rule {
					c.Span, c.Function, c.Related, c.Folded = nearest.Span(), nearest.Fn.Name, append(c.Related, others...), sink != nearest
				}
			}
		}
	}
}
