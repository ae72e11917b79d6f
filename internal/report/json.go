package report

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"unicode/utf16"

	"github.com/agentlint/agentlint/analyzers/rules"
	"github.com/agentlint/agentlint/internal/finding"
	"github.com/agentlint/agentlint/internal/project"
	"github.com/agentlint/agentlint/internal/terminal"
)

// jsonVersion rises when a field is removed or changes meaning. The structs
// below are the format, and are kept apart from the engine's for that reason.
const jsonVersion = 1

const toolName = "agentlint"

type jsonHeader struct {
	Version int      `json:"version"`
	Tool    jsonTool `json:"tool"`
}

type jsonTool struct {
	Name    string `json:"name"`
	Version string `json:"version"`
}

type jsonReport struct {
	jsonHeader
	Findings []jsonFinding `json:"findings"`
	Problems []jsonProblem `json:"problems"`
	Summary  jsonSummary   `json:"summary"`
}

type jsonFinding struct {
	Rule       string `json:"rule"`
	Severity   string `json:"severity"`
	Confidence string `json:"confidence"`
	Message    string `json:"message"`
	jsonPlace
	Label        string           `json:"label"`
	Function     string           `json:"function"`
	Fingerprint  string           `json:"fingerprint"`
	Trace        []jsonStep       `json:"trace"`
	Related      []jsonStep       `json:"related"`
	Hazards      []string         `json:"hazards"`
	Witness      string           `json:"witness"`
	Capabilities []jsonCapability `json:"capabilities"`
	References   []string         `json:"references"`
	Fix          string           `json:"fix"`
}

type jsonPlace struct {
	Path      string `json:"path"`
	Line      int    `json:"line"`
	Column    int    `json:"column"`
	EndLine   int    `json:"end_line"`
	EndColumn int    `json:"end_column"`
}

type jsonStep struct {
	jsonPlace
	Message string `json:"message"`
}

type jsonCapability struct {
	Name   string `json:"name"`
	Open   bool   `json:"open"`
	Reason string `json:"reason"`
}

type jsonProblem struct {
	Path    string `json:"path"`
	Line    int    `json:"line"`
	Message string `json:"message"`
	Skipped bool   `json:"skipped"`
}

type jsonSummary struct {
	Findings     int `json:"findings"`
	Suppressed   int `json:"suppressed"`
	Baselined    int `json:"baselined"`
	Hidden       int `json:"hidden"`
	FilesRead    int `json:"files_read"`
	FilesSkipped int `json:"files_skipped"`
	EntryPoints  int `json:"entry_points"`
}

// JSON writes the findings, problems and counts as one versioned document.
func JSON(w io.Writer, r *Report) error {
	return writeJSON(w, jsonReport{
		jsonHeader: header(r.Version),
		Findings:   convert(r.Findings, toJSONFinding),
		Problems:   convert(r.Problems, toJSONProblem),
		Summary:    toJSONSummary(r),
	})
}

func header(version string) jsonHeader {
	return jsonHeader{jsonVersion, jsonTool{toolName, version}}
}

func toJSONFinding(f Finding) jsonFinding {
	rule := ruleOf(&f)
	return jsonFinding{
		Rule:         f.Rule,
		Severity:     string(rule.Severity),
		Confidence:   f.Confidence.String(),
		Message:      f.Message,
		jsonPlace:    toJSONPlace(f.Span),
		Label:        f.Label,
		Function:     f.Function,
		Fingerprint:  f.Fingerprint,
		Trace:        convert(f.Trace, toJSONStep),
		Related:      convert(f.Related, toJSONStep),
		Hazards:      append([]string{}, f.Hazards...),
		Witness:      f.Witness,
		Capabilities: convert(f.Capabilities, toJSONCapability),
		References:   references(rule, &f),
		Fix:          f.Fix,
	}
}

// references returns the rule's ids, then those that the finding adds.
func references(rule rules.Rule, f *Finding) []string {
	ids := append([]string{}, rule.References()...)
	for _, id := range f.References {
		if !slices.Contains(ids, id) {
			ids = append(ids, id)
		}
	}
	return ids
}

func toJSONPlace(span project.Span) jsonPlace {
	if span.File == nil {
		return jsonPlace{}
	}
	from, to := span.From(), span.To()
	return jsonPlace{span.File.Path, from.Line, from.Column, to.Line, to.Column}
}

func toJSONStep(s finding.Step) jsonStep { return jsonStep{toJSONPlace(s.Span), s.Text} }

func toJSONCapability(c finding.Capability) jsonCapability {
	return jsonCapability{c.Name, c.Open, c.Reason}
}

func toJSONProblem(p finding.Problem) jsonProblem {
	return jsonProblem{p.Path, p.Line, p.Message, p.Skipped}
}

func toJSONSummary(r *Report) jsonSummary {
	return jsonSummary{
		Findings:     len(r.Findings),
		Suppressed:   r.Suppressed,
		Baselined:    r.Baselined,
		Hidden:       r.Hidden,
		FilesRead:    r.FilesRead,
		FilesSkipped: r.FilesSkipped,
		EntryPoints:  len(r.Entries),
	}
}

// convert maps a slice. The result is never nil, so it is written as [].
func convert[From, To any](items []From, f func(From) To) []To {
	converted := make([]To, len(items))
	for i, item := range items {
		converted[i] = f(item)
	}
	return converted
}

func writeJSON(w io.Writer, document any) error {
	data, err := encodeJSON(document)
	if err != nil {
		return err
	}
	_, err = w.Write(data)
	return err
}

// encodeJSON also escapes what JSON allows but a terminal or a workflow runner
// would act on. Both can only occur inside strings, whose values are unchanged.
func encodeJSON(document any) ([]byte, error) {
	var plain bytes.Buffer
	encoder := json.NewEncoder(&plain)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	if err := encoder.Encode(document); err != nil {
		return nil, err
	}
	var safe bytes.Buffer
	safe.Grow(plain.Len())
	for _, r := range plain.String() {
		if r == '\n' || !terminal.Hidden(r) {
			safe.WriteRune(r)
			continue
		}
		for _, unit := range utf16.AppendRune(nil, r) {
			fmt.Fprintf(&safe, `\u%04x`, unit)
		}
	}
	return bytes.ReplaceAll(safe.Bytes(), []byte("##["), []byte(`##\u005b`)), nil
}
