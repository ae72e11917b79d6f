package calls

import (
	"cmp"
	"fmt"
	"net/url"
	"path/filepath"
	"strings"

	"github.com/owenrumney/go-sarif/v2/sarif"

	"github.com/agentlint/agentlint/internal/probe/threat"
)

const (
	sarifOpening = `{"version": "2.1.0", "$schema": "https://json.schemastore.org/sarif-2.1.0.json", "runs": [{"results": [`
	homePage     = "https://github.com/agentlint/agentlint"
)

// securitySeverity gives the scores from which GitHub derives the same words.
var securitySeverity = map[string]string{
	"critical": "9.5", "high": "8.0", "medium": "5.5", "low": "2.0", "informational": "0.0",
}

func level(rule *threat.Rule) string {
	switch rule.Severity {
	case "critical", "high":
		return "error"
	case "medium":
		return "warning"
	}
	return "note"
}

// A sarifWriter puts the results first, and then the rules that fired.
type sarifWriter struct {
	*scan
	stream stream
	driver *sarif.ToolComponent
	index  map[*threat.Rule]int
}

func newSARIFWriter(s *scan) *sarifWriter {
	return &sarifWriter{
		scan:   s,
		stream: stream{out: s.Stdout, opening: sarifOpening, closing: "]}"},
		driver: sarif.NewVersionedDriver("agentprobe", s.Version).WithInformationURI(homePage),
		index:  map[*threat.Rule]int{},
	}
}

func (w *sarifWriter) match(line int, m threat.Match) error {
	index, described := w.index[m.Rule]
	if !described {
		index = len(w.index)
		w.index[m.Rule] = index
		w.driver.Rules = append(w.driver.Rules, describe(m.Rule))
	}
	message := m.Rule.Title
	if m.Field != "" {
		message += fmt.Sprintf(": %s holds %q", m.Field, m.Text)
	}
	result := sarif.NewRuleResult(m.Rule.ID).
		WithRuleIndex(index).
		WithLevel(level(m.Rule)).
		WithMessage(plainMessage(message)).
		WithLocations(locations(w.name, line))
	result.Properties = sarif.Properties{
		"severity": m.Rule.Severity, "field": m.Field, "actions": append([]string{}, m.Rule.Actions...),
	}
	return w.stream.item(result)
}

// Brackets would let a logged text put a link in the viewer, and braces mark
// placeholders.
var markup = strings.NewReplacer("[", `\[`, "]", `\]`, "{", "{{", "}", "}}")

func plainMessage(text string) *sarif.Message { return sarif.NewTextMessage(markup.Replace(text)) }

func describe(rule *threat.Rule) *sarif.ReportingDescriptor {
	description := cmp.Or(rule.Description, rule.Title)
	help := description
	if len(rule.Actions) > 0 {
		help += "\n\nResponse: " + join(rule.Actions)
	}
	if all := references(rule); len(all) > 0 {
		help += "\n\nReferences: " + strings.Join(all, "; ")
	}
	return sarif.NewRule(rule.ID).
		WithDescription(rule.Title).
		WithFullDescription(sarif.NewMultiformatMessageString(description)).
		WithTextHelp(help).
		WithDefaultConfiguration(sarif.NewReportingConfiguration().WithLevel(level(rule))).
		WithProperties(sarif.Properties{
			"tags":              []string{"security"},
			"security-severity": securitySeverity[rule.Severity],
			"references":        rule.References,
		})
}

func locations(file string, line int) []*sarif.Location {
	uri := url.URL{Path: filepath.ToSlash(filepath.Clean(file))}
	if filepath.IsAbs(file) {
		uri.Scheme, uri.Path = "file", "/"+strings.TrimPrefix(uri.Path, "/")
	}
	place := sarif.NewPhysicalLocation().WithArtifactLocation(sarif.NewSimpleArtifactLocation(uri.String()))
	if line > 0 {
		place.WithRegion(sarif.NewSimpleRegion(line, line))
	}
	return []*sarif.Location{sarif.NewLocationWithPhysicalLocation(place)}
}

func (w *sarifWriter) finish() error {
	var notes []*sarif.Notification
	for _, rule := range w.skipped {
		notes = append(notes, sarif.NewNotification().WithLevel("note").
			WithMessage(plainMessage(rule.Rule+" was skipped: "+rule.Reason)))
	}
	for _, e := range w.listed {
		notes = append(notes, sarif.NewNotification().WithLevel("error").
			WithMessage(plainMessage(e.Message)).WithLocations(locations(e.File, e.Line)))
	}
	invocation := sarif.NewInvocation().WithExecutionSuccess(w.Errors == 0)
	invocation.ToolExecutionNotifications = notes
	return w.stream.end(struct {
		Tool        sarif.Tool          `json:"tool"`
		Invocations []*sarif.Invocation `json:"invocations"`
	}{sarif.Tool{Driver: w.driver}, []*sarif.Invocation{invocation}})
}
