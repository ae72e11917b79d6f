package report

import (
	"crypto/sha256"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/owenrumney/go-sarif/v2/sarif"

	"github.com/agentlint/agentlint/analyzers/rules"
	"github.com/agentlint/agentlint/internal/finding"
	"github.com/agentlint/agentlint/internal/prerequisite"
)

func parseSARIF(t *testing.T, text string) *sarif.Run {
	t.Helper()
	log, err := sarif.FromString(text)
	if err != nil {
		t.Fatal(err)
	}
	return log.Runs[0]
}

func TestSARIFGolden(t *testing.T) {
	run := parseSARIF(t, render(t, SARIF, sample()))
	run.Tool.Driver.Rules = run.Tool.Driver.Rules[:1]
	run.Tool.Driver.Rules[0].Help = nil
	data, err := encodeJSON(run)
	if err != nil {
		t.Fatal(err)
	}
	golden(t, "sarif-run.json", string(data))
}

func TestSARIFDescribesEveryRule(t *testing.T) {
	text := render(t, SARIF, sample())
	if strings.Contains(text, ": null") {
		t.Error("the log holds a null, which the schema forbids")
	}
	described := parseSARIF(t, text).Tool.Driver.Rules
	for i, rule := range rules.All() {
		got := described[i]
		if got.ID != rule.Name || *got.Help.Markdown != rule.Page() || !strings.Contains(*got.Help.Text, "Limits") {
			t.Errorf("%s has the wrong help", rule.Name)
		}
		if tags := got.Properties["tags"].([]any); len(tags) > 20 || got.Properties["security-severity"] == nil {
			t.Errorf("%s has properties %v", rule.Name, got.Properties)
		}
	}
}

func TestSARIFPathsAreRelativeURIs(t *testing.T) {
	for _, path := range []string{"a b/c#d?.py", "c:x.py", "100%.py", "検索.py", `a\b.py`} {
		uri := *sarifArtifact(path).URI
		if got, err := url.Parse(uri); err != nil || got.IsAbs() || got.Path != path {
			t.Errorf("%q became %q", path, uri)
		}
	}
}

func TestSARIFMessagesHoldNoLinksOrPlaceholders(t *testing.T) {
	const text, want = `[a](1) \[b\](2) {0} \n`, `\[a\](1) \\\[b\\\](2) {{0}} \n`
	if got := *sarifMessage(text).Text; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func fit(t *testing.T, r *Report, limits sarifLimits) (run *sarif.Run, notes string, gzipped int) {
	t.Helper()
	data, err := fitSARIF(r, limits)
	if err != nil {
		t.Fatal(err)
	}
	run = parseSARIF(t, string(data))
	for _, note := range run.Invocations[0].ToolExecutionNotifications {
		notes += *note.Message.Text + "\n"
	}
	return run, notes, gzippedSize(data)
}

func TestTooManyResultsLoseTheLeastSevere(t *testing.T) {
	run, notes, _ := fit(t, sample(), sarifLimits{results: 2, steps: 2, gzipped: 1 << 20})
	kept := convert(run.Results, func(r *sarif.Result) string { return *r.RuleID })
	if !slices.Equal(kept, []string{"code-injection", "first-token-allowlist"}) {
		t.Fatalf("kept %v", kept)
	}
	flow := run.Results[0].CodeFlows[0].ThreadFlows[0].Locations
	if len(flow) != 2 || !strings.Contains(*flow[1].Location.Message.Text, "evaluated") {
		t.Error("the shortened flow does not end at the sink")
	}
	if !strings.Contains(notes, "1 of 3 findings are left out") || !strings.Contains(notes, "shortened to 2 steps") {
		t.Errorf("the losses are not declared:\n%s", notes)
	}
}

func TestALargeLogIsCutToSize(t *testing.T) {
	r := &Report{}
	for i := range 300 {
		f := sample().Findings[0]
		f.Message = fmt.Sprintf("%x", sha256.Sum256(fmt.Append(nil, i))) // does not compress
		r.Findings = append(r.Findings, f)
		r.Problems = append(r.Problems, finding.Problem{Message: strings.ToUpper(f.Message)})
	}
	_, _, empty := fit(t, &Report{}, gitHubLimits)
	limits := gitHubLimits
	limits.gzipped = empty + 10_000
	run, notes, size := fit(t, r, limits)
	if size > limits.gzipped || len(run.Results) == 0 {
		t.Errorf("%d results in %d bytes; the limit is %d", len(run.Results), size, limits.gzipped)
	}
	if want := fmt.Sprintf("%d of 300 findings are left out", 300-len(run.Results)); !strings.Contains(notes, want) {
		t.Errorf("no notification says %q", want)
	}
}

// The multitool exits 0 and prints success whatever it finds, so its own log is
// read. A log that breaks one rule of each kind shows that both kinds run.
func TestMultitoolAcceptsSARIF(t *testing.T) {
	multitool := prerequisite.Program(t, "sarif-multitool")
	dir := t.TempDir()
	spoil := strings.NewReplacer(`"tools.py"`, `"file:///tools.py"`, `"$schema": "`+sarifSchema+`",`, "")
	logs := map[string]string{
		"sample.sarif":  render(t, SARIF, sample()),
		"awkward.sarif": render(t, SARIF, awkward()),
		"hostile.sarif": render(t, SARIF, hostile()),
		"empty.sarif":   render(t, SARIF, &Report{}),
		"control.sarif": spoil.Replace(render(t, SARIF, sample())),
	}
	args := []string{"validate"}
	for name, text := range logs {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
		args = append(args, name)
	}
	cmd := exec.Command(multitool, append(args, "--rule-kind", "Sarif", "Gh", "--output", "verdict.json")...)
	cmd.Dir = dir
	cmd.Env = append(os.Environ(), "DOTNET_SYSTEM_GLOBALIZATION_INVARIANT=1") // needs no ICU
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	verdict, err := sarif.Open(filepath.Join(dir, "verdict.json"))
	if err != nil {
		t.Fatal(err)
	}
	var noticed string
	for _, result := range verdict.Runs[0].Results {
		uri := *result.Locations[0].PhysicalLocation.ArtifactLocation.URI
		switch {
		case strings.HasSuffix(uri, "control.sarif"):
			noticed += " " + *result.RuleID
		case *result.RuleID == "SARIF2005": // asks for a home page, and there is none yet
		default:
			t.Errorf("%s: %s %v", uri, *result.RuleID, result.Message.Arguments)
		}
	}
	if !strings.Contains(noticed, " SARIF1") || !strings.Contains(noticed, " GH") {
		t.Errorf("in the broken log the multitool noticed only%s", noticed)
	}
}
