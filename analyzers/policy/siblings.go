package policy

import (
	"fmt"
	"slices"
	"strings"

	"github.com/agentlint/agentlint/analyzers/pass"
	"github.com/agentlint/agentlint/internal/finding"
	"github.com/agentlint/agentlint/internal/guard"
	"github.com/agentlint/agentlint/internal/ir"
	"github.com/agentlint/agentlint/internal/limit"
	"github.com/agentlint/agentlint/internal/link"
	"github.com/agentlint/agentlint/internal/taint"
	"github.com/agentlint/agentlint/internal/vocabulary"
	"github.com/agentlint/agentlint/sinks"
	"github.com/agentlint/agentlint/sources"
)

// siblings finds tools that lack a guard which others of their kin pass.
func (a *analyzer) siblings() {
	var order []kin
	groups := map[kin][]*pass.Flow{}
	for _, f := range a.Flows {
		if f.Source.Tool != nil {
			key := a.homes.kinOf(f)
			if groups[key] = append(groups[key], f); len(groups[key]) == 1 {
				order = append(order, key)
			}
		}
	}
	for _, key := range order {
		if slices.ContainsFunc(groups[key], isExposed) && slices.ContainsFunc(groups[key], func(f *pass.Flow) bool { return f.Source.Tool != groups[key][0].Source.Tool }) {
			a.compare(groups[key])
		}
	}
}

// isExposed reports whether a flow is reported, or would be if nobody were asked.
func isExposed(f *pass.Flow) bool {
	return isOpen(f) || f.Open != 0 && len(f.Claims) == 0 && f.Marks == guard.Approved
}

// A gate is a guard with a name: that of its function, or of its list.
type gate struct {
	check
	name string
	tool *sources.Tool
	sink *sinks.Sink
}

// gates returns the guards against a flow's kind of harm that it passes. Approvals are left out: tools differ in those on purpose.
func (a *analyzer) gates(f *pass.Flow) (gates []gate) {
	for _, c := range a.checksOf(f) {
		name := c.name()
		for _, note := range c.Facts.Notes() {
			if name == "" && (vocabulary.Allows.In(note.List) || vocabulary.Denies.In(note.List)) {
				name = note.List
			}
		}
		if name == "" && c.contains() && c.Fn != f.Source.Fn && !vocabulary.RunMethod.Is(c.Fn.ShortName()) && c.Fn.Instrs[c.exit.V].Op == ir.Return {
			name = c.Fn.ShortName()
		}
		if name != "" && c.Standing != guard.Elsewhere && !vocabulary.Consent.In(name) && a.restricts(c) && concerns(name, f.Family()) && (f.Family() != sinks.Shell || c.Facts.Cleared != 0 || vocabulary.Target.In(name)) && (c.Facts.Marks != guard.Approved || vocabulary.Validator.In(name) || vocabulary.Protection.In(name)) {
			gates = append(gates, gate{c, name, f.Source.Tool, f.Sink})
		}
	}
	return gates
}

// concerns reports whether a guard's name leaves open that it is about a kind of sink.
func concerns(name string, family sinks.Grammar) bool {
	return (family == sinks.Path || !vocabulary.Files.In(name)) && (family == sinks.URL || !vocabulary.Network.In(name))
}

func (a *analyzer) compare(flows []*pass.Flow) {
	var passers []gate // the first gate of each tool
	passed := map[*sources.Tool][]gate{}
	for _, f := range flows {
		gates := a.gates(f)
		// What lies far from a tool is not its own check, and sets no rule for others.
		if len(gates) > 0 && a.Route(f).Calls() <= limit.Depth && !slices.ContainsFunc(passers, func(g gate) bool { return g.tool == f.Source.Tool }) {
			passers = append(passers, gates[0])
		}
		passed[f.Source.Tool] = append(passed[f.Source.Tool], gates...)
	}
	// Where most tools check in their own bodies, a check further down does not stand in for that.
	own := slices.DeleteFunc(slices.Clone(passers), func(g gate) bool { return g.Fn != g.tool.Func })
	skips := func(f *pass.Flow) bool {
		if len(own) > shownSiblings && f.Open != 0 && f.Source.Name == guarded(own) {
			return !slices.ContainsFunc(passed[f.Source.Tool], func(g gate) bool { return g.Fn == g.tool.Func || g.name == own[0].name })
		}
		return isExposed(f) && len(passed[f.Source.Tool]) == 0 && !a.isDelegated(f)
	}
	exposed := slices.DeleteFunc(slices.Clone(flows), func(f *pass.Flow) bool { return !skips(f) })
	if len(own) > shownSiblings {
		passers = own
	}
	// One tool that checks sets no rule for many that do not, unless they share its sink.
	if len(passers) == 1 && slices.ContainsFunc(exposed, func(f *pass.Flow) bool { return f.Source.Tool != exposed[0].Source.Tool }) {
		exposed = slices.DeleteFunc(exposed, func(f *pass.Flow) bool { return f.Sink != passers[0].sink })
	}
	skippers := map[*sources.Tool]bool{}
	for _, f := range exposed {
		skippers[f.Source.Tool] = true
	}
	if len(passers) > 0 && len(skippers) <= shownSiblings*len(passers) {
		a.claimSkipped(exposed, passers, passed)
	}
}

func (a *analyzer) claimSkipped(exposed []*pass.Flow, passers []gate, passed map[*sources.Tool][]gate) {
	var related []finding.Step
	for _, g := range passers[:min(len(passers), shownSiblings)] {
		related = append(related, finding.Step{Span: g.Span(), Text: fmt.Sprintf("`%s` checks here", g.tool.Title())})
	}
	reported := map[*sources.Tool]link.Ref{}
	for _, f := range exposed {
		// A check of which program runs would not have helped a tool whose program is fixed.
		if f.Family() == sinks.Shell && !f.Position.Whole && (passers[0].Facts.Cleared&f.Open != f.Open || passers[0].Facts.Marks&guard.Listed != 0 && passers[0].Facts.Cleared != sinks.Everything) {
			continue
		}
		if !slices.ContainsFunc(passers, func(g gate) bool { return g.suits(f) }) {
			continue
		}
		tool := f.Source.Tool
		if !reported[tool].Valid() {
			reported[tool] = a.exitOf(f, passers[0].exit.Fn.Module)
		}
		// A sink in another function, which no sibling guards, is a hole of its own.
		claim := a.replace
		if f.Sink.Fn != reported[tool].Fn && !slices.ContainsFunc(a.FlowsTo(f.Sink), func(other *pass.Flow) bool { return len(passed[other.Source.Tool]) > 0 }) {
			claim = func(f *pass.Flow, at link.Ref, found finding.Finding) { a.Claim(f, at, found) }
		}
		claim(f, reported[tool], finding.Finding{
			Rule: "skipped-guard", Message: fmt.Sprintf("`%s` reaches %s without a check such as `%s`, which its siblings pass", tool.Title(), f.Sink.Name, passers[0].name),
			Related: related, Fix: "Make the same check here, or move it to code that every tool goes through.",
		})
	}
}

// suits reports whether a gate could be put before a flow. One that tests the spelling of
// a word cannot pass a whole query, and its name may say which kind of word it is for.
func (g gate) suits(f *pass.Flow) bool {
	if g.Facts.Cleared&sinks.Space == 0 || g.Facts.Marks != 0 || f.Family() == sinks.Path {
		return true
	}
	if f.Position.Whole {
		return false
	}
	own := strings.Fields(vocabulary.Words(f.Source.Tool.Title() + " " + f.Source.Name))
	kinds := slices.DeleteFunc(strings.Fields(vocabulary.Words(g.name)), func(word string) bool { return vocabulary.Validator.Is(word) || vocabulary.AnyText.Is(word) })
	return len(kinds) == 0 || slices.ContainsFunc(kinds, func(word string) bool { return slices.Contains(own, word) })
}

// isDelegated reports whether a tool hands the text to one of several backends, of which another may hold the guard.
func (a *analyzer) isDelegated(f *pass.Flow) bool {
	return slices.ContainsFunc(a.Route(f).Stops, func(stop taint.Stop) bool {
		c := stop.Fn.CallAt(stop.Exit)
		return c != nil && len(c.Edges) > 1 && c.Edges[0].New == nil
	})
}

// guarded names a parameter that some gates check.
func guarded(gates []gate) string {
	for _, arg := range gates[0].Instr().Args {
		if r := gates[0].At(arg); r.Instr().Op == ir.Param && !r.IsSelf() {
			return r.Instr().Name
		}
	}
	return ""
}

const shownSiblings = 3

// exitOf returns where a flow's text leaves the first function that it passes in the module or package where siblings check, or else its tool.
func (a *analyzer) exitOf(f *pass.Flow, file *link.Module) link.Ref {
	stops, fn, at := a.Route(f).Stops, f.Source.Fn, f.Source.Ref
	if i := slices.IndexFunc(stops, func(stop taint.Stop) bool {
		return stop.Fn.Module.Name == file.Name && stop.Fn.Instrs[stop.Exit].Op != ir.Return
	}); i >= 0 {
		fn = stops[i].Fn
	}
	for _, stop := range stops {
		if stop.Fn == fn {
			at = stop.At(stop.Exit)
		}
	}
	return at
}

// sharedSinks finds a program that one tool must pick from a list, and another may pick freely, at the very same sink.
func (a *analyzer) sharedSinks() {
	for _, sink := range a.Sinks {
		flows := a.FlowsTo(sink)
		if !slices.ContainsFunc(flows, func(f *pass.Flow) bool { return f.Position.Whole && isExposed(f) }) {
			continue
		}
		at := slices.IndexFunc(flows, func(f *pass.Flow) bool {
			return f.Marks&guard.Listed != 0 && f.Source.Tool != nil && a.Route(f).Calls() <= limit.Depth && len(a.gates(f)) > 0
		})
		if at < 0 {
			continue
		}
		listed := a.gates(flows[at])[:1]
		a.claimSkipped(slices.DeleteFunc(slices.Clone(flows), func(f *pass.Flow) bool {
			return f.Source.Tool == nil || f.Source.Tool == listed[0].tool || !f.Position.Whole || !isExposed(f) || len(a.gates(f)) > 0
		}), listed, map[*sources.Tool][]gate{listed[0].tool: listed})
	}
}
