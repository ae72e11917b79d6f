package report

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"fmt"
	"slices"

	"github.com/agentlint/agentlint/internal/finding"
)

// sarifLimits are the sizes past which GitHub refuses a whole upload.
type sarifLimits struct {
	results int
	steps   int // in one result's flow
	gzipped int // bytes
}

var gitHubLimits = sarifLimits{results: 25_000, steps: 10_000, gzipped: 10_000_000}

const (
	maxSARIFRelated = 100 // GitHub shows no more locations than this
	shortFlow       = 8   // steps kept when the log is too large
)

// fitSARIF encodes the report within limits. It gives up the middle of flows
// first, then whichever of notifications and findings there are more of.
func fitSARIF(r *Report, limits sarifLimits) ([]byte, error) {
	kept := *r
	results, steps := min(len(r.Findings), limits.results), limits.steps
	for {
		findings := mostImportant(r.Findings, results)
		var notes []finding.Problem
		note := func(format string, args ...any) {
			message := fmt.Sprintf(format, args...) + " to fit GitHub's limits; --format json has everything"
			notes = append(notes, finding.Problem{Message: message})
		}
		if results < len(r.Findings) {
			note("%d of %d findings are left out", len(r.Findings)-results, len(r.Findings))
		}
		if slices.ContainsFunc(findings, func(f Finding) bool { return len(f.Trace) > steps }) {
			note("traces are shortened to %d steps", steps)
		}
		if len(kept.Problems) < len(r.Problems) {
			note("%d notifications are left out", len(r.Problems)-len(kept.Problems))
		}
		data, err := encodeJSON(sarifLog(&kept, findings, steps, notes))
		if err != nil || len(data) <= limits.gzipped || gzippedSize(data) <= limits.gzipped {
			return data, err
		}
		switch {
		case steps > shortFlow:
			steps = shortFlow
		case len(kept.Problems) > results:
			kept.Problems = kept.Problems[:len(kept.Problems)/2]
		case results > 0:
			results = results * 3 / 4
		default:
			return data, nil
		}
	}
}

// mostImportant keeps the n most severe and confident findings, in their order.
func mostImportant(findings []Finding, n int) []Finding {
	if n >= len(findings) {
		return findings
	}
	order := make([]int, len(findings))
	scores := make([]float64, len(findings))
	for i := range findings {
		order[i], scores[i] = i, ruleOf(&findings[i]).SecuritySeverity
	}
	slices.SortStableFunc(order, func(a, b int) int {
		return cmp.Or(cmp.Compare(scores[b], scores[a]), cmp.Compare(findings[b].Confidence, findings[a].Confidence))
	})
	slices.Sort(order[:n])
	return convert(order[:n], func(i int) Finding { return findings[i] })
}

func gzippedSize(data []byte) int {
	var packed bytes.Buffer
	// The fastest level packs worst, which leaves a margin for the uploader's.
	w, _ := gzip.NewWriterLevel(&packed, gzip.BestSpeed) // the level is valid
	_, _ = w.Write(data)                                 // a Buffer does not fail
	_ = w.Close()
	return packed.Len()
}
