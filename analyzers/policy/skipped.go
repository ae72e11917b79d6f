package policy

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"

	"github.com/agentlint/agentlint/analyzers/pass"
	"github.com/agentlint/agentlint/internal/finding"
	"github.com/agentlint/agentlint/internal/guard"
	"github.com/agentlint/agentlint/internal/ir"
	"github.com/agentlint/agentlint/internal/link"
	"github.com/agentlint/agentlint/internal/project"
	"github.com/agentlint/agentlint/internal/vocabulary"
	"github.com/agentlint/agentlint/sinks"
	"github.com/agentlint/agentlint/sources"
)

// branches finds functions that guard one way to a sink and not another.
func (a *analyzer) branches() {
	byFunction := map[*link.Func][]*pass.Flow{}
	for _, f := range a.Flows {
		byFunction[f.Source.Fn] = append(byFunction[f.Source.Fn], f)
	}
	for _, f := range a.Flows {
		if !isOpen(f) {
			continue
		}
		all := a.checksOf(f)
		for _, c := range all {
			if c.Standing < guard.Bypassed || c.name() == "" || !a.restricts(c) || slices.ContainsFunc(all, func(other check) bool {
				return other.Standing == guard.Enforced && a.restricts(other) && other.Facts != guard.Facts{}
			}) {
				continue
			}
			if c.Standing == guard.Bypassed && c.Facts.Marks&(guard.Contained|guard.Listed) != 0 || a.protectsAnother(c, f, byFunction[f.Source.Fn]) {
				at := c.exit
				if at.Instr().Op == ir.Return && c.Standing == guard.Bypassed {
					at = c.Ref
				}
				a.replace(f, at, finding.Finding{
					Rule: "skipped-guard", Message: fmt.Sprintf("one branch gets to %s without %s, which another passes", f.Sink.Name, c.title()),
					Related: []finding.Step{{Span: c.Span(), Text: "the check on the other branch"}}, Fix: "Make the check where every branch passes it.",
				})
				break
			}
		}
	}
}

// protectsAnother reports whether a check makes harmless a flow of the same text to the same kind of sink.
func (a *analyzer) protectsAnother(c check, open *pass.Flow, flows []*pass.Flow) bool {
	return slices.ContainsFunc(flows, func(f *pass.Flow) bool {
		return f.Source == open.Source && f.Family() == open.Family() && !isOpen(f) && !slices.ContainsFunc(f.Claims, func(c *pass.Claim) bool { return c.Withdrawn }) &&
			slices.ContainsFunc(a.checksOf(f), func(other check) bool { return other.Ref == c.Ref && other.Standing == guard.Enforced })
	})
}

// A kin is the tools that a maintainer would expect to be guarded alike, for one kind of sink.
type kin struct {
	class  *link.Class
	place  string
	family sinks.Grammar
}

func kinOf(f *pass.Flow) kin {
	tool := f.Source.Tool
	switch {
	case tool.Class == nil:
		return kin{nil, tool.Module.File.Path, f.Family()}
	case !vocabulary.RunMethod.Is(tool.ShortName()):
		return kin{tool.Class, "", f.Family()}
	case tool.Module.File.Language == project.Python && len(tool.Class.MRO) > 1:
		return kin{tool.Class.MRO[1], "", f.Family()}
	}
	return kin{nil, path.Dir(tool.Module.File.Path), f.Family()}
}

// siblings finds tools that lack a guard which others of their kin pass.
func (a *analyzer) siblings() {
	var order []kin
	groups := map[kin][]*pass.Flow{}
	for _, f := range a.Flows {
		if f.Source.Tool != nil {
			if groups[kinOf(f)] = append(groups[kinOf(f)], f); len(groups[kinOf(f)]) == 1 {
				order = append(order, kinOf(f))
			}
		}
	}
	for _, key := range order {
		if slices.ContainsFunc(groups[key], isOpen) {
			a.compare(groups[key])
		}
	}
}

// gates returns the named guards that a flow passes, with the ones that those call.
func (a *analyzer) gates(f *pass.Flow) map[string]check {
	gates := map[string]check{}
	for _, c := range a.checksOf(f) {
		if c.name() == "" || c.Standing == guard.Elsewhere || !a.restricts(c) {
			continue
		}
		gates[c.name()] = c
		for _, e := range c.Call().Edges {
			if e.Fn == nil {
				continue
			}
			for inner := range e.Fn.Calls() {
				if _, has := gates[inner.Name()]; !has && len(inner.Edges) > 0 && vocabulary.Validator.In(inner.Name()) {
					gates[inner.Name()] = check{guard.Check{Ref: inner.Ref}, c.exit}
				}
			}
		}
	}
	return gates
}

func (a *analyzer) compare(flows []*pass.Flow) {
	passers, passed := map[string][]finding.Step{}, map[*sources.Tool]map[string]check{}
	var open []*sources.Tool
	for _, f := range flows {
		tool := f.Source.Tool
		if passed[tool] == nil {
			passed[tool] = map[string]check{}
		}
		for name, c := range a.gates(f) {
			if _, has := passed[tool][name]; !has && c.Standing == guard.Enforced {
				passers[name] = append(passers[name], finding.Step{Span: c.Span(), Text: fmt.Sprintf("`%s` checks here", tool.Title())})
			}
			passed[tool][name] = c
		}
	}
	for _, f := range flows {
		if isOpen(f) && len(passed[f.Source.Tool]) == 0 && !slices.Contains(open, f.Source.Tool) {
			open = append(open, f.Source.Tool)
		}
	}
	names := slices.SortedFunc(maps.Keys(passers), func(x, y string) int { return cmp.Or(len(passers[y])-len(passers[x]), cmp.Compare(x, y)) })
	if len(names) == 0 || len(passers[names[0]]) < min(2, len(open)) {
		return
	}
	reported := map[*sources.Tool]link.Ref{}
	for _, f := range flows {
		tool := f.Source.Tool
		if !isOpen(f) || !slices.Contains(open, tool) {
			continue
		}
		if !reported[tool].Valid() {
			reported[tool] = a.exitOf(f)
		}
		a.replace(f, reported[tool], finding.Finding{
			Rule: "skipped-guard", Message: fmt.Sprintf("`%s` gets to %s without `%s`, which its siblings pass", tool.Title(), f.Sink.Name, names[0]),
			Related: passers[names[0]][:min(len(passers[names[0]]), shownSiblings)], Fix: "Make the same check here, or move it to code that every tool goes through.",
		})
	}
}

const shownSiblings = 4

// exitOf returns the last instruction in a flow's tool that the text passes.
func (a *analyzer) exitOf(f *pass.Flow) link.Ref {
	at := f.Source.Ref
	for _, stop := range a.Route(f).Stops {
		if stop.Fn == f.Source.Fn {
			at = stop.At(stop.Exit)
		}
	}
	return at
}

// registrations finds a tool that writes files, and is registered outside the read-only flag that gates others.
func (a *analyzer) registrations() {
	writes := map[*sources.Tool]*pass.Flow{}
	for _, f := range a.Flows {
		if f.Source.Tool != nil && writes[f.Source.Tool] == nil && f.Family() == sinks.Path && vocabulary.Changes.In(f.Sink.Name) {
			writes[f.Source.Tool] = f
		}
	}
	gated, flags := map[*link.Func][]finding.Step{}, map[*link.Func]string{}
	var free []*sources.Tool
	for _, tool := range a.Sources.Tools {
		if writes[tool] == nil || !tool.Registered.Valid() {
			continue
		}
		if flag, fn := flagAbove(tool.Registered), tool.Registered.Fn; flag != "" {
			gated[fn], flags[fn] = append(gated[fn], finding.Step{Span: tool.Registered.Span(), Text: fmt.Sprintf("`%s` is registered only if it allows", tool.Title())}), flag
		} else {
			free = append(free, tool)
		}
	}
	for _, tool := range free {
		fn := tool.Registered.Fn
		if len(gated[fn]) > 0 && !slices.ContainsFunc(tool.Instrs, func(in ir.Instr) bool { return in.Op != ir.Const && vocabulary.Restriction.In(in.Name) }) {
			a.replace(writes[tool], a.exitOf(writes[tool]), finding.Finding{
				Rule: "skipped-guard", Message: fmt.Sprintf("`%s` changes files, but is registered whatever `%s` says", tool.Title(), flags[fn]),
				Related: gated[fn][:min(len(gated[fn]), shownSiblings)], Fix: "Register it under the same flag as the other tools that write.",
			})
		}
	}
}

// flagAbove names the restriction that decides whether an instruction runs.
func flagAbove(r link.Ref) string {
	for block := r.Instr().Block; block > 0; block = r.Fn.Flow().Idom[block] {
		if preds := r.Fn.Blocks[block].Preds; len(preds) == 1 && r.Fn.Terminator(preds[0]).Op == ir.If {
			if name := guard.Setting(r.At(r.Fn.Terminator(preds[0]).Args[0])).Span().Text(); vocabulary.Restriction.In(name) {
				return name
			}
		}
	}
	return ""
}
