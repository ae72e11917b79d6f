package calls

import (
	"bytes"
	"encoding/json"
	"io"
	"os"
	"path/filepath"
	"reflect"
	"runtime"
	"strings"
	"testing"

	"github.com/owenrumney/go-sarif/v2/sarif"
)

const rules = `id: T-1
title: Download piped to a shell
severity: critical
references: {cwe: [CWE-78]}
response: {actions: [block_tool]}
detection:
  conditions: [{field: tool_args, value: 'curl \S+ \| sh', description: curl feeds sh}]
---
id: T-2
severity: low
detection: {method: trace}
`

const (
	threatLine = `{"tool_args": "curl [x] | sh"}` + "\n"
	quietLine  = `{"tool_args": "curl x"}` + "\n"
)

func scanLog(t *testing.T, format string, log io.Reader, stdout io.Writer) Outcome {
	t.Helper()
	path := filepath.Join(t.TempDir(), "rules.yaml")
	if err := os.WriteFile(path, []byte(rules), 0o644); err != nil {
		t.Fatal(err)
	}
	outcome, err := Scan(Options{Rules: []string{path}, Format: format, Stdout: stdout, Stderr: io.Discard}, log, "my log.jsonl")
	if err != nil {
		t.Fatal(err)
	}
	return outcome
}

func TestJSON(t *testing.T) {
	var out bytes.Buffer
	scanLog(t, "json", strings.NewReader(quietLine+"3\n{}\n"+threatLine), &out)
	const wantText = `{
		"matches": [{"rule": "T-1", "title": "Download piped to a shell", "severity": "critical",
			"file": "my log.jsonl", "line": 4, "field": "tool_args", "matched": "curl [x] | sh",
			"condition": "curl feeds sh", "references": {"cwe": ["CWE-78"]}, "actions": ["block_tool"]}],
		"lines": 4, "events": 2, "lines_without_event": 1, "rules": 1, "fallback": [],
		"skipped": [{"rule": "T-2", "reason": "it needs the trace method"}],
		"error_count": 1,
		"errors": [{"file": "my log.jsonl", "line": 2, "message": "expected a JSON object, or an array of objects"}]
	}`
	var got, want any
	if err := json.Unmarshal([]byte(wantText), &want); err != nil {
		t.Fatal(err)
	}
	if err := json.Unmarshal(out.Bytes(), &got); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %v\n%s", err, &out)
	}
}

func TestSARIF(t *testing.T) {
	for _, matches := range []int{0, 1, 2} {
		var out bytes.Buffer
		scanLog(t, "sarif", strings.NewReader(quietLine+strings.Repeat(threatLine, matches)), &out)
		report, err := sarif.FromBytes(out.Bytes())
		if err != nil || strings.Contains(out.String(), "null") {
			t.Fatalf("got %v\n%s", err, &out)
		}
		run := report.Runs[0]
		if len(run.Results) != matches || len(run.Tool.Driver.Rules) != min(matches, 1) ||
			len(run.Invocations[0].ToolExecutionNotifications) != 1 {
			t.Fatalf("want %d results, their rule and a note on T-2:\n%s", matches, &out)
		}
		for i, result := range run.Results {
			place := result.Locations[0].PhysicalLocation
			if *place.ArtifactLocation.URI != "my%20log.jsonl" || *place.Region.StartLine != i+2 || *result.Level != "error" ||
				*result.Message.Text != `Download piped to a shell: tool_args holds "curl \[x\] | sh"` {
				t.Errorf("result %d is wrong:\n%s", i, &out)
			}
		}
	}
}

// A heapGauge is an empty reader that notes the live heap when it is reached.
type heapGauge struct{ bytes int64 }

func (g *heapGauge) Read([]byte) (int, error) {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	g.bytes = int64(stats.HeapAlloc)
	return 0, io.EOF
}

func TestMemoryDoesNotGrowWithTheLog(t *testing.T) {
	const repeats = 5000
	block := strings.Repeat(threatLine+quietLine+"oops\n", repeats)
	for _, format := range []string{"text", "json", "sarif"} {
		var early, late heapGauge
		log := io.MultiReader(strings.NewReader(block), &early, strings.NewReader(block), &late)
		if got, want := scanLog(t, format, log, io.Discard), (Outcome{2 * repeats, 2 * repeats}); got != want {
			t.Errorf("%s: got %+v, want %+v", format, got, want)
		}
		if growth := late.bytes - early.bytes; growth > 16*repeats {
			t.Errorf("%s: the heap grew by %d bytes over %d matches", format, growth, repeats)
		}
	}
	runtime.KeepAlive(block)
}
