package pass

import (
	"cmp"
	"slices"

	"github.com/agentlint/agentlint/internal/finding"
	"github.com/agentlint/agentlint/internal/limit"
	"github.com/agentlint/agentlint/internal/project"
	"github.com/agentlint/agentlint/internal/taint"
	"github.com/agentlint/agentlint/sinks"
)

// Findings merges the claims into one finding for each hole, worded by the most confident, with the least doubtful trace.
func (p *Pass) Findings() []finding.Finding {
	type hole struct {
		rule string
		span project.Span
	}
	var holes []hole
	claims := map[hole][]*Claim{}
	for _, c := range p.Claims {
		if key := (hole{c.Rule, c.Span}); !c.Withdrawn {
			if claims[key] = append(claims[key], c); len(claims[key]) == 1 {
				holes = append(holes, key)
			}
		}
	}
	findings := make([]finding.Finding, len(holes))
	for i, key := range holes {
		findings[i] = p.merge(claims[key])
	}
	slices.SortStableFunc(findings, func(a, b finding.Finding) int {
		return cmp.Or(cmp.Compare(a.Span.File.Path, b.Span.File.Path), a.Span.Start-b.Span.Start, cmp.Compare(a.Rule, b.Rule), a.Span.End-b.Span.End)
	})
	return findings
}

func (p *Pass) merge(claims []*Claim) finding.Finding {
	strength := func(c *Claim) int {
		if c.Flow == nil || c.Flow.IsWeak() {
			return 0
		}
		if c.Flow.Source.Tool == nil {
			return 1
		}
		return 2
	}
	slices.SortStableFunc(claims, func(a, b *Claim) int {
		return cmp.Or(rank(a.Folded)-rank(b.Folded), int(b.Confidence)-int(a.Confidence), strength(b)-strength(a))
	})
	best := claims[0]
	if best.Flow == nil {
		return best.Finding
	}
	for _, c := range claims[1:min(len(claims), limit.Alternatives)] {
		if c.Folded == best.Folded && c.Confidence == best.Confidence && strength(c) == strength(best) && c.Flow != nil && p.Route(c.Flow).Doubt() < p.Route(best.Flow).Doubt() {
			best = c
		}
	}
	var ends []*sinks.Sink
	hits := map[*sinks.Sink]map[*taint.Hit]bool{}
	for _, c := range claims {
		if c.Flow == nil || c.Confidence == finding.Low && best.Confidence > finding.Low {
			continue
		}
		if hits[c.Flow.Sink] == nil {
			hits[c.Flow.Sink], ends = map[*taint.Hit]bool{}, append(ends, c.Flow.Sink)
		}
		hits[c.Flow.Sink][c.Flow.Hit] = true
	}
	f := best.Finding
	if sink := best.Flow.Sink; best.Folded { // another rule has explained the nearest sink
		f.Span, f.Function = sink.Span(), sink.Fn.Name
		f.Related = slices.DeleteFunc(slices.Clone(f.Related), func(step finding.Step) bool { return step.Span == f.Span })
	}
	f.Trace = p.Search.Steps(p.Route(best.Flow))
	f.Through = func(keep func(project.Span) bool) []finding.Step {
		if slices.ContainsFunc(f.Trace, func(step finding.Step) bool { return keep(step.Span) }) {
			return f.Trace
		}
		for _, sink := range ends {
			if route := p.Search.Through(sink, func(h *taint.Hit) bool { return hits[sink][h] }, keep); route != nil {
				return p.Search.Steps(route)
			}
		}
		return nil
	}
	return f
}

func rank(later bool) int {
	if later {
		return 1
	}
	return 0
}
