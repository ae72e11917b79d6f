package flow

import (
	"slices"

	"github.com/agentlint/agentlint/analyzers/pass"
	"github.com/agentlint/agentlint/internal/finding"
	"github.com/agentlint/agentlint/internal/ir"
	"github.com/agentlint/agentlint/internal/link"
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
			if whole[f.Source] && !f.Position.Whole && f.Source.Instr().Op == ir.Param {
				f.WithdrawPlain()
			}
		}
	}
}

// A folder that the model names once, and that a whole application then works in, is one hole, not one for each file opened there.
const (
	farStops = 16 // values between source and sink
	fanSinks = 3
)

// foldFans reports a source that reaches many distant file operations at the nearest of them.
func (a *Analyzer) foldFans() {
	var order []*link.Func
	fans := map[*link.Func][]*sinks.Sink{}
	distance := map[*sinks.Sink]int{}
	for _, sink := range a.Sinks {
		at := slices.IndexFunc(a.FlowsTo(sink), func(f *pass.Flow) bool {
			return slices.ContainsFunc(f.Standing(), func(c *pass.Claim) bool { return c.Rule == "path-traversal" })
		})
		if at < 0 {
			continue
		}
		nearest := a.FlowsTo(sink)[at]
		if distance[sink] = len(a.Route(nearest).Stops); distance[sink] > farStops {
			if fans[nearest.Source.Fn] = append(fans[nearest.Source.Fn], sink); len(fans[nearest.Source.Fn]) == 1 {
				order = append(order, nearest.Source.Fn)
			}
		}
	}
	for _, fn := range order {
		if fan := fans[fn]; len(fan) > fanSinks {
			slices.SortStableFunc(fan, func(x, y *sinks.Sink) int { return distance[x] - distance[y] })
			a.fold(fan)
		}
	}
}

func (a *Analyzer) fold(fan []*sinks.Sink) {
	var others []finding.Step
	for _, sink := range fan[1:] {
		others = append(others, finding.Step{Span: sink.Span(), Text: "the same text reaches " + sink.Name})
	}
	for _, sink := range fan {
		for _, f := range a.FlowsTo(sink) {
			for _, c := range f.Claims {
				if c.Rule == "path-traversal" {
					c.Span, c.Function, c.Related, c.Folded = fan[0].Span(), fan[0].Fn.Name, others, sink != fan[0]
				}
			}
		}
	}
}
