package driver

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/agentlint/agentlint/internal/driver/baseline"
	"github.com/agentlint/agentlint/internal/driver/suppress"
	"github.com/agentlint/agentlint/internal/finding"
	"github.com/agentlint/agentlint/internal/project"
	"github.com/agentlint/agentlint/internal/report"
)

// buildReport narrows the engine's result to what the user asked about.
func (r *run) buildReport() (*report.Report, error) {
	out := &report.Report{Version: r.Version}
	comments := suppress.New(r.result.Outlines)
	threshold := r.threshold()

	var asked, others []report.Finding
	for i, fingerprint := range baseline.Fingerprints(r.result.Findings) {
		f := report.Finding{Finding: r.result.Findings[i], Fingerprint: fingerprint}
		silenced := comments.Silences(&f.Finding)
		if !r.enabled(f.Rule) {
			continue
		}
		switch wanted := r.narrow(&f.Finding); {
		case !wanted:
			if !silenced && f.Confidence >= threshold {
				others = append(others, f)
			}
		case silenced:
			out.Suppressed++
		case f.Confidence < threshold:
			out.Hidden++
		default:
			comments.Mention(&f.Finding)
			asked = append(asked, f)
		}
	}
	if r.changes != nil && r.changes.Err() != nil {
		return nil, fmt.Errorf("--changed-since: %w", r.changes.Err())
	}
	out.Findings = r.withoutAccepted(asked, others)
	out.Baselined = len(asked) - len(out.Findings)

	for _, entry := range r.result.Entries {
		if r.inArguments(entry.Span) || slices.ContainsFunc(entry.Reaches, func(to finding.Reach) bool { return r.inArguments(to.Sink.Span) }) {
			out.Entries = append(out.Entries, entry)
		}
	}
	r.addProblems(out, comments.Warnings())
	return out, nil
}

func (r *run) inArguments(span project.Span) bool {
	return span.File != nil && r.project.Selects(span.File.Path)
}

// narrow reports whether a finding touches the arguments and, if that is asked
// for, a changed line. It gives the finding a trace that does.
func (r *run) narrow(f *finding.Finding) bool {
	if !touch(f, r.inArguments) {
		return false
	}
	if r.changes == nil {
		return true
	}
	// Related steps hold the declaration of an allowlist, where adding one
	// word can open the hole.
	return touch(f, func(s project.Span) bool { return r.inArguments(s) && r.changes.Touches(s) }) ||
		touch(f, r.changes.Touches) || anyStep(f.Related, r.changes.Touches)
}

func touch(f *finding.Finding, keep func(project.Span) bool) bool {
	if keep(f.Span) || anyStep(f.Trace, keep) {
		return true
	}
	if f.Through == nil {
		return false
	}
	trace := f.Through(keep)
	if len(trace) > 0 {
		f.Trace = trace
	}
	return len(trace) > 0
}

func anyStep(steps []finding.Step, keep func(project.Span) bool) bool {
	return slices.ContainsFunc(steps, func(s finding.Step) bool { return keep(s.Span) })
}

// withoutAccepted drops what the baseline accounts for. The findings that were
// not asked about use up its counts first: otherwise a new twin of an old flaw
// would be accepted in its place, and neither would be shown.
func (r *run) withoutAccepted(asked, others []report.Finding) []report.Finding {
	if r.accepted == nil || r.WriteBaseline != "" {
		return asked
	}
	accepted := r.accepted.Accepts(plain(slices.Concat(others, asked)), r.gone)[len(others):]
	var fresh []report.Finding
	for i, f := range asked {
		if !accepted[i] {
			fresh = append(fresh, f)
		}
	}
	return fresh
}

func (r *run) gone(path string) bool {
	_, err := os.Lstat(filepath.Join(r.project.Root, filepath.FromSlash(path)))
	return os.IsNotExist(err)
}

func plain(findings []report.Finding) []*finding.Finding {
	list := make([]*finding.Finding, len(findings))
	for i := range findings {
		list[i] = &findings[i].Finding
	}
	return list
}

// addProblems gathers the warnings and counts the files. A skipped file is
// reported wherever it lies, because a trace may have run through it.
func (r *run) addProblems(out *report.Report, aboutComments []finding.Problem) {
	var all []finding.Problem
	for _, p := range r.contents.Problems {
		all = append(all, finding.Problem(p))
	}
	if !r.ForceExclude { // under a hook this is routine
		for _, path := range r.contents.NamedButLeftOut {
			all = append(all, finding.Problem{Path: path, Message: "not scanned, because it is excluded"})
		}
	}
	all = append(all, r.result.Problems...)

	skipped := map[string]bool{}
	for _, p := range all {
		if p.Skipped {
			skipped[p.Path] = true
		}
	}
	for _, p := range aboutComments {
		if !skipped[p.Path] {
			all = append(all, p)
		}
	}
	out.Problems = slices.DeleteFunc(all, func(p finding.Problem) bool {
		return !p.Skipped && p.Path != "" && !r.project.Selects(p.Path)
	})
	slices.SortStableFunc(out.Problems, func(a, b finding.Problem) int {
		return cmp.Or(cmp.Compare(a.Path, b.Path), a.Line-b.Line)
	})

	out.FilesSkipped = len(skipped)
	for _, file := range r.contents.Files {
		if !skipped[file.Path] {
			out.FilesRead++
		}
	}
}
