package flow

import (
	"github.com/agentlint/agentlint/analyzers/pass"
	"github.com/agentlint/agentlint/internal/finding"
	"github.com/agentlint/agentlint/internal/guard"
	"github.com/agentlint/agentlint/internal/project"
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
	for _, note := range a.Guards.Notes(f.Facts, guard.Containment, guard.Dots) {
		if (best == nil || strength(note) > strength(best)) && !a.isOptional(f, note) {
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
		if f.IsWeak() {
			found.Confidence = finding.Low
		}
	}
	a.Claim(f, best.Test, found)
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
