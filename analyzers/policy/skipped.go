package policy

import (
	"fmt"
	"slices"

	"github.com/agentlint/agentlint/analyzers/pass"
	"github.com/agentlint/agentlint/internal/finding"
	"github.com/agentlint/agentlint/internal/guard"
	"github.com/agentlint/agentlint/internal/ir"
	"github.com/agentlint/agentlint/internal/link"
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
			if !a.isSkipped(c, f) || slices.ContainsFunc(all, func(other check) bool {
				return other.Standing == guard.Enforced && a.restricts(other) && other.Facts != guard.Facts{}
			}) {
				continue
			}
			if c.Chosen || c.Standing == guard.Bypassed && c.Facts.Marks&(guard.Contained|guard.Listed) != 0 || a.protectsAnother(c, f, byFunction[f.Source.Fn]) {
				at := c.exit
				if at.Instr().Op == ir.Return && c.Standing == guard.Bypassed {
					at = c.Ref
				}
				a.replace(f, at, finding.Finding{
					Rule: "skipped-guard", Message: fmt.Sprintf("one branch reaches %s without %s, which another passes", f.Sink.Name, c.title()),
					Related: []finding.Step{{Span: c.Span(), Text: "the check on the other branch"}}, Fix: "Make the check where every branch passes it.",
				})
				break
			}
		}
	}
}

// isSkipped reports whether a check that a flow goes around is a guard of its kind of sink.
func (a *analyzer) isSkipped(c check, f *pass.Flow) bool {
	switch {
	case c.Standing < guard.Bypassed, c.Facts == guard.Facts{} && !vocabulary.Protection.In(c.name()):
		return false
	case c.Fn == c.exit.Fn && c.Fn.Flow().Precedes(c.exit.V, c.V) && !c.Fn.Flow().Precedes(c.V, c.exit.V): // it looks at the result
		return false
	case c.asks():
		return f.Position.Whole && f.Family() != sinks.Path && (c.Chosen || c.name() != "")
	case c.name() == "":
		return c.Chosen && slices.ContainsFunc(c.Facts.Notes(guard.OneOf, guard.Containment), func(n *guard.Note) bool {
			return n.Kind == guard.Containment || len(n.Entries) > 1 && !vocabulary.Harmless.In(n.List) || vocabulary.Allows.In(n.List)
		})
	}
	return a.restricts(c)
}

// protectsAnother reports whether a check makes harmless a flow of the same text to the same kind of sink.
func (a *analyzer) protectsAnother(c check, open *pass.Flow, flows []*pass.Flow) bool {
	return slices.ContainsFunc(flows, func(f *pass.Flow) bool {
		return f.Source == open.Source && f.Family() == open.Family() && (c.asks() || len(f.Claims) == 0) &&
			slices.ContainsFunc(a.checksOf(f), func(other check) bool {
				return other.Ref == c.Ref && (other.Standing == guard.Enforced || c.asks() && c.Standing == guard.Elsewhere && other.Standing != guard.Elsewhere)
			})
	})
}

// registrations finds a tool that writes files, and is registered outside the read-only flag that gates others.
func (a *analyzer) registrations() {
	writes := map[*sources.Tool]*pass.Flow{}
	for _, f := range a.Flows {
		if f.Source.Tool != nil && writes[f.Source.Tool] == nil && f.Family() == sinks.Path && vocabulary.Changes.In(f.Sink.Call.Name()) {
			writes[f.Source.Tool] = f
		}
	}
	// Registrations at the top of neighbouring files count as one list.
	listOf := func(tool *sources.Tool) *link.Func {
		if fn := tool.Registered.Fn; fn.Parent != nil {
			return fn
		}
		return a.homes.of(tool.Registered.Fn.Module).Funcs[0]
	}
	gated, flags := map[*link.Func][]finding.Step{}, map[*link.Func]string{}
	var free []*sources.Tool
	for _, tool := range a.Sources.Tools {
		if writes[tool] == nil || !tool.Registered.Valid() {
			continue
		}
		if flag, fn := flagAbove(tool.Registered), listOf(tool); flag != "" {
			gated[fn], flags[fn] = append(gated[fn], finding.Step{Span: tool.Registered.Span(), Text: fmt.Sprintf("`%s` is registered only if it allows", tool.Title())}), flag
		} else {
			free = append(free, tool)
		}
	}
	for _, tool := range free {
		fn := listOf(tool)
		if len(gated[fn]) > 0 && !slices.ContainsFunc(tool.Instrs, func(in ir.Instr) bool { return in.Op != ir.Const && vocabulary.Restriction.In(in.Name) }) {
			a.replace(writes[tool], a.exitOf(writes[tool], tool.Module), finding.Finding{
				Rule: "skipped-guard", Message: fmt.Sprintf("`%s` changes files, but is registered whatever `%s` says", tool.Title(), flags[fn]),
				Related: gated[fn][:min(len(gated[fn]), shownSiblings)], Fix: "Register it under the same flag as the other tools that write.",
			})
		}
	}
}

// flagAbove names the restriction that decides whether an instruction runs.
func flagAbove(r link.Ref) string {
	for block := r.Instr().Block; block > 0; block = r.Fn.Flow().Idom[block] {
		if from, ok := r.Fn.Branch(block); ok {
			if name := guard.Setting(r.At(r.Fn.Terminator(from).Args[0])).Span().Text(); vocabulary.Restriction.In(name) {
				return name
			}
		}
	}
	return ""
}
