package flow

import (
	"slices"

	"github.com/agentlint/agentlint/analyzers/pass"
	"github.com/agentlint/agentlint/internal/finding"
	"github.com/agentlint/agentlint/internal/guard"
	"github.com/agentlint/agentlint/internal/ir"
	"github.com/agentlint/agentlint/internal/limit"
	"github.com/agentlint/agentlint/internal/link"
	"github.com/agentlint/agentlint/internal/model"
	"github.com/agentlint/agentlint/internal/project"
	"github.com/agentlint/agentlint/internal/taint"
	"github.com/agentlint/agentlint/sinks"
)

func (a *Analyzer) path(f *pass.Flow) {
	var best *guard.Note
	strength := func(n *guard.Note) int {
		if n == nil || n.Kind == guard.Dots {
			return 0
		}
		if n.Separated {
			return 2 + 2*int(n.Form)
		}
		return 1 + 2*int(n.Form)
	}
	for _, note := range f.Notes(guard.Containment, guard.Dots) {
		if (best == nil || strength(note) > strength(best) || strength(note) == strength(best) && a.passes(f, note) && !a.passes(f, best)) && !a.isOptional(f, note) && !a.makesRoot(f, note) {
			best = note
		}
	}
	if best == nil {
		message := subject(f) + " is joined to a folder, and nothing keeps it inside"
		if f.Position.Whole {
			message = subject(f) + " is used as a path, and nothing keeps it inside a folder"
		}
		a.plain(f, finding.Finding{Rule: "path-traversal", Message: message, Hazards: f.Open.Names(), Witness: pathWitness(f.Open), Fix: containment(f)})
		return
	}
	found := finding.Finding{Rule: "weak-path-check", Hazards: f.Open.Names(), Witness: pathWitness(f.Open), Fix: containment(f)}
	switch {
	case best.Kind == guard.Dots && f.Open&sinks.Parent != 0:
		found.Message, found.Label = "the path is searched for `..` after normalising has removed it", "finds nothing in a normalised path"
	case best.Kind == guard.Dots:
		found.Message, found.Label = "the path is only searched for `..`, which an absolute path does not need", "passes an absolute path"
	case best.Form == guard.Raw && f.Open&sinks.Parent != 0:
		found.Message, found.Label = "the path is compared with the root before it is normalised", "passes a path that climbs out with .."
	case !best.Separated:
		found.Message, found.Label = "containment is tested by a bare string prefix, so a sibling folder passes", "/work-old starts with /work"
		found.Witness, found.Hazards = "../work-old/file", []string{"a sibling folder"}
	default:
		found.Message, found.Label = "the path is compared with the root without resolving links", "passes a link that points outside"
		if slices.ContainsFunc(f.Notes(guard.Containment), func(n *guard.Note) bool { return refusesLinks(n.Test.Fn, false, 2) }) {
			return
		} else if f.IsWeak() {
			found.Confidence = finding.Low
		}
	}
	a.Claim(f, best.Test, found)
}

// passes reports whether a flow runs through the function that makes a check.
func (a *Analyzer) passes(f *pass.Flow, check *guard.Note) bool {
	return slices.ContainsFunc(a.Route(f).Stops, func(stop taint.Stop) bool { return stop.Fn == check.Test.Fn })
}

// makesRoot reports whether a flow's text is part of the root that a check compares with. The check then says nothing of that text.
func (a *Analyzer) makesRoot(f *pass.Flow, check *guard.Note) bool {
	var from func(r link.Ref, depth int) bool
	from = func(r link.Ref, depth int) bool {
		return r.Valid() && !r.IsSelf() && (slices.ContainsFunc(a.Route(f).Stops, func(stop taint.Stop) bool { return stop.Ref == r && len(stop.Path) == 0 }) ||
			depth > 0 && slices.ContainsFunc(r.Instr().Args, func(arg ir.Value) bool { return from(r.At(arg), depth-1) }))
	}
	return from(check.Root, limit.Depth+2)
}

// refusesLinks reports whether a function, or one that it calls, looks for a link in a loop, as a walk over a path's folders does.
func refusesLinks(fn *link.Func, looping bool, depth int) bool {
	for c := range fn.Calls() {
		repeated := func() bool { return looping || fn.Flow().Precedes(c.V, c.V) }
		if c.Op() == model.IsLink && repeated() || depth > 0 && len(c.Edges) == 1 && c.Edges[0].Fn != nil && refusesLinks(c.Edges[0].Fn, repeated(), depth-1) {
			return true
		}
	}
	return false
}

func pathWitness(open sinks.Hazard) string {
	switch {
	case open&sinks.Parent != 0:
		return "../outside"
	case open&sinks.Absolute != 0:
		return "/outside"
	}
	return "link/file"
}

func containment(f *pass.Flow) string {
	if f.Sink.Fn.Module.File.Language == project.Go {
		return "Open files through an os.Root for the folder, which also stops links."
	}
	return "Resolve the joined path, then require path.is_relative_to(root) for a resolved root."
}
