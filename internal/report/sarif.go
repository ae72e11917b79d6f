package report

import (
	"fmt"
	"io"
	"net/url"
	"regexp"
	"strings"

	"github.com/owenrumney/go-sarif/v2/sarif"

	"github.com/agentlint/agentlint/analyzers/rules"
	"github.com/agentlint/agentlint/internal/finding"
	"github.com/agentlint/agentlint/internal/project"
)

const (
	// GitHub computes primaryLocationLineHash itself, so ours has its own key.
	fingerprintKey = "agentlint/v1"
	sourceRoot     = "%SRCROOT%"
	sarifSchema    = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
)

// SARIF writes a SARIF 2.1.0 log that stays within GitHub's upload limits. If
// anything has to be left out for that, a notification in the log says so.
func SARIF(w io.Writer, r *Report) error {
	data, err := fitSARIF(r, gitHubLimits)
	if err != nil {
		return err
	}
	_, err = w.Write(data)
	return err
}

func sarifLog(r *Report, findings []Finding, steps int, notes []finding.Problem) *sarif.Report {
	all := rules.All()
	driver := sarif.NewDriver(toolName).WithRules(convert(all, sarifRule))
	if r.Version != "" {
		driver.WithVersion(r.Version)
	}
	run := sarif.NewRun(*sarif.NewTool(driver))
	run.ColumnKind = "unicodeCodePoints"
	run.Results = convert(findings, func(f Finding) *sarif.Result { return sarifResult(&f, all, steps) })
	run.Invocations = []*sarif.Invocation{{
		// A skipped file is a notification: the other results are still valid.
		ExecutionSuccessful:        new(true),
		ToolExecutionNotifications: append(convert(r.Problems, sarifNotification), convert(notes, sarifNotification)...),
	}}
	run.Properties = sarif.Properties{"summary": toJSONSummary(r)}
	return &sarif.Report{Version: string(sarif.Version210), Schema: sarifSchema, Runs: []*sarif.Run{run}}
}

func sarifRule(rule rules.Rule) *sarif.ReportingDescriptor {
	tags := []string{"security"}
	for _, cwe := range rule.CWE {
		tags = append(tags, fmt.Sprintf("external/cwe/cwe-%03d", cwe)) // the form that GitHub links
	}
	for _, group := range []struct {
		standard string
		ids      []string
	}{{"owasp-llm", rule.OWASPLLM}, {"owasp-agentic", rule.OWASPAgentic}, {"mitre-atlas", rule.ATLAS}} {
		for _, id := range group.ids {
			tags = append(tags, "external/"+group.standard+"/"+id)
		}
	}
	return &sarif.ReportingDescriptor{
		ID:                   rule.Name,
		Name:                 new(pascalCase(rule.Name)),
		ShortDescription:     sarif.NewMultiformatMessageString(rule.Summary),
		FullDescription:      sarif.NewMultiformatMessageString(rule.Summary),
		Help:                 sarif.NewMultiformatMessageString(plainPage(rule)).WithMarkdown(rule.Page()),
		DefaultConfiguration: &sarif.ReportingConfiguration{Level: level(rule.Severity)},
		Properties: sarif.Properties{
			"security-severity": fmt.Sprintf("%.1f", rule.SecuritySeverity),
			"tags":              tags,
		},
	}
}

func pascalCase(name string) string {
	var out strings.Builder
	for word := range strings.SplitSeq(name, "-") {
		out.WriteString(strings.ToUpper(word[:1]) + word[1:])
	}
	return out.String()
}

// level is both a SARIF level and the name of a workflow command.
func level(severity rules.Severity) string {
	if severity == rules.High {
		return "error"
	}
	return "warning"
}

func sarifResult(f *Finding, all []rules.Rule, steps int) *sarif.Result {
	rule := ruleOf(f)
	primary := sarifLocation(finding.Step{Span: f.Span, Text: f.Label})
	if f.Function != "" {
		primary.LogicalLocations = []*sarif.LogicalLocation{{FullyQualifiedName: new(f.Function)}}
	}
	result := &sarif.Result{
		RuleID:    new(f.Rule),
		Level:     new(level(rule.Severity)),
		Message:   *sarifMessage(alertText(f)),
		Locations: []*sarif.Location{primary},
	}
	for i := range all {
		if all[i].Name == f.Rule {
			result.RuleIndex = new(uint(i))
		}
	}
	if f.Fingerprint != "" {
		result.PartialFingerprints = map[string]any{fingerprintKey: f.Fingerprint}
	}
	if trace := shorten(located(f.Trace), steps); len(trace) > 0 {
		flow := convert(trace, func(s finding.Step) *sarif.ThreadFlowLocation {
			return &sarif.ThreadFlowLocation{Location: sarifLocation(s)}
		})
		result.CodeFlows = []*sarif.CodeFlow{{ThreadFlows: []*sarif.ThreadFlow{{Locations: flow}}}}
	}
	for i, step := range shorten(located(f.Related), min(steps, maxSARIFRelated)) {
		result.RelatedLocations = append(result.RelatedLocations, sarifLocation(step).WithId(i+1))
	}
	result.Properties = sarifProperties(rule, f)
	return result
}

func sarifProperties(rule rules.Rule, f *Finding) sarif.Properties {
	properties := sarif.Properties{"confidence": f.Confidence.String(), "references": references(rule, f)}
	if len(f.Hazards) > 0 {
		properties["hazards"] = f.Hazards
	}
	if f.Witness != "" {
		properties["witness"] = f.Witness
	}
	if len(f.Capabilities) > 0 {
		properties["capabilities"] = convert(f.Capabilities, toJSONCapability)
	}
	return properties
}

// alertText is the message and what else a maintainer needs, because GitHub
// shows no properties.
func alertText(f *Finding) string {
	text := strings.TrimSuffix(prose(f.Message), ".") + "."
	for _, detail := range details(f) {
		text += "\n" + strings.TrimSuffix(detail, ".") + "."
	}
	return text
}

// located drops the steps that are not in a file.
func located(steps []finding.Step) []finding.Step {
	var kept []finding.Step
	for _, step := range steps {
		if step.Span.File != nil {
			kept = append(kept, step)
		}
	}
	return kept
}

func sarifLocation(step finding.Step) *sarif.Location {
	location := &sarif.Location{PhysicalLocation: &sarif.PhysicalLocation{
		ArtifactLocation: sarifArtifact(step.Span.File.Path),
		Region:           sarifRegion(step.Span),
	}}
	if step.Text != "" {
		location.Message = sarifMessage(prose(step.Text))
	}
	return location
}

func sarifRegion(span project.Span) *sarif.Region {
	from, to := span.From(), span.To()
	return &sarif.Region{StartLine: &from.Line, StartColumn: &from.Column, EndLine: &to.Line, EndColumn: &to.Column}
}

func sarifArtifact(path string) *sarif.ArtifactLocation {
	// A colon in the first segment would read as a scheme.
	uri := strings.ReplaceAll((&url.URL{Path: path}).EscapedPath(), ":", "%3A")
	return &sarif.ArtifactLocation{URI: &uri, URIBaseId: new(sourceRoot)}
}

func sarifNotification(problem finding.Problem) *sarif.Notification {
	note := &sarif.Notification{Level: "warning", Message: sarifMessage(prose(problem.Message))}
	if problem.Skipped {
		note.Message = sarifMessage("skipped: " + prose(problem.Message))
	}
	if problem.Path != "" {
		place := &sarif.PhysicalLocation{ArtifactLocation: sarifArtifact(problem.Path)}
		if problem.Line > 0 {
			place.Region = &sarif.Region{StartLine: &problem.Line}
		}
		note.Locations = []*sarif.Location{{PhysicalLocation: place}}
	}
	return note
}

var (
	bracket      = regexp.MustCompile(`(\\*)([\[\]])`)
	doubleBraces = strings.NewReplacer("{", "{{", "}", "}}")
)

// sarifMessage escapes the two things that are markup even in SARIF's plain
// text: [links](1) and {0} placeholders.
func sarifMessage(text string) *sarif.Message {
	return sarif.NewTextMessage(doubleBraces.Replace(bracket.ReplaceAllString(text, `${1}${1}\${2}`)))
}
