package calls

import (
	"bytes"
	"encoding/json"
	"io"

	"github.com/agentlint/agentlint/internal/probe/threat"
)

// A stream writes a JSON object whose first member is an array too long to hold.
type stream struct {
	out io.Writer
	// opening runs up to the array's bracket, and closing ends what it opened
	// around the object.
	opening, closing string
	started          bool
}

func (s *stream) item(value any) error {
	separator := ",\n"
	if !s.started {
		separator, s.started = s.opening+"\n", true
	}
	text, err := encode(value, "")
	if err == nil {
		_, err = io.WriteString(s.out, separator+text)
	}
	return err
}

// end closes the array, and adds the members of rest, a non-empty struct.
func (s *stream) end(rest any) error {
	before := "\n"
	if !s.started {
		before = s.opening
	}
	text, err := encode(rest, "  ")
	if err == nil {
		_, err = io.WriteString(s.out, before+"],"+text[1:]+s.closing+"\n")
	}
	return err
}

func encode(value any, indent string) (string, error) {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", indent)
	err := encoder.Encode(value)
	return string(bytes.TrimSpace(out.Bytes())), err
}

type jsonMatch struct {
	Rule       string              `json:"rule"`
	Title      string              `json:"title"`
	Severity   string              `json:"severity"`
	File       string              `json:"file"`
	Line       int                 `json:"line"`
	Field      string              `json:"field"`
	Matched    string              `json:"matched"`
	Condition  string              `json:"condition"`
	References map[string][]string `json:"references"`
	Actions    []string            `json:"actions"`
}

// jsonRun is the part that a scan's and a self-test's JSON share.
type jsonRun struct {
	Rules      int           `json:"rules"`
	Skipped    []skippedRule `json:"skipped"`
	Fallback   []string      `json:"fallback"`
	ErrorCount int           `json:"error_count"`
	Errors     []listedError `json:"errors"`
}

func (r *run) json() jsonRun {
	return jsonRun{Rules: len(r.rules), Skipped: r.skipped, Fallback: r.fallback, ErrorCount: r.Errors, Errors: r.listed}
}

type jsonWriter struct {
	*scan
	stream stream
}

func newJSONWriter(s *scan) *jsonWriter {
	return &jsonWriter{s, stream{out: s.Stdout, opening: `{"matches": [`}}
}

func (w *jsonWriter) match(line int, m threat.Match) error {
	return w.stream.item(jsonMatch{
		Rule: m.Rule.ID, Title: m.Rule.Title, Severity: m.Rule.Severity,
		File: w.name, Line: line, Field: m.Field, Matched: m.Text, Condition: m.Condition,
		References: m.Rule.References, Actions: append([]string{}, m.Rule.Actions...),
	})
}

func (w *jsonWriter) finish() error {
	return w.stream.end(struct {
		Lines   int `json:"lines"`
		Events  int `json:"events"`
		Ignored int `json:"lines_without_event"`
		jsonRun
	}{w.lines, w.events, w.ignored, w.json()})
}
