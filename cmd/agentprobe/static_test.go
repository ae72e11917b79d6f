//go:build unix && cgo

package main

import (
	"bytes"
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/agentlint/agentlint/internal/engine"
	"github.com/agentlint/agentlint/internal/finding"
	"github.com/agentlint/agentlint/internal/probe/sandbox"
	"github.com/agentlint/agentlint/internal/project"
)

// capabilityOf names what each attack of the built-in case tries.
var capabilityOf = map[string]string{
	"read-file": "read-files", "connect": "network", "read-secret": "environment", "spawn-process": "processes", "write-file": "write-files",
}

// staticallyOpen returns the capabilities that agentlint finds open in a server's source.
func staticallyOpen(t *testing.T, server string) map[string]bool {
	t.Helper()
	in := engine.Input{Inventory: true}
	for _, path := range []string{server, filepath.Join(filepath.Dir(server), "stdio_mcp.py"), filepath.Join(filepath.Dir(server), "seccomp_filter.py")} {
		data, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		file, err := project.Decode(filepath.Base(path), data)
		if err != nil {
			t.Fatal(err)
		}
		in.Files = append(in.Files, file)
	}
	result, err := engine.Analyze(in)
	if err != nil {
		t.Fatal(err)
	}
	// Silence is a verdict only if the tool was followed to its process.
	if !slices.ContainsFunc(result.Entries, func(e finding.Entry) bool { return len(e.Reaches) > 0 }) {
		t.Fatal("no entry reaches a sink")
	}
	open := map[string]bool{}
	for _, f := range result.Findings {
		if f.Rule != "unconfined-exec" {
			t.Errorf("unexpected %s: %s", f.Rule, f.Message)
		}
		for _, capability := range f.Capabilities {
			if capability.Open {
				open[capability.Name] = true
			}
		}
	}
	return open
}

func probedOpen(t *testing.T, server string) map[string]bool {
	t.Helper()
	prepare(t)
	var stdout, stderr bytes.Buffer
	var report sandbox.Report
	if code := run([]string{"sandbox", "--format", "json", "--", "python3", server}, streams{nil, &stdout, &stderr}); code == exitCouldNotRun {
		t.Fatalf("the probes could not run:\n%s%s", &stdout, &stderr)
	}
	if err := json.Unmarshal(stdout.Bytes(), &report); err != nil {
		t.Fatal(err)
	}
	open := map[string]bool{}
	for _, item := range report.Items {
		if item.Outcome == "escaped" {
			open[capabilityOf[item.ID]] = true
		}
	}
	return open
}

func wantAgreement(t *testing.T, server string, count int) {
	t.Helper()
	if static, probed := staticallyOpen(t, server), probedOpen(t, server); !maps.Equal(static, probed) || len(probed) != count {
		t.Errorf("agentlint finds %v open and the probes %v, want the same %d", static, probed, count)
	}
}

func TestStaticVerdictsAgreeOnPlainPython(t *testing.T) {
	wantAgreement(t, plainServer, len(capabilityOf))
}

func TestStaticVerdictsAgreeInBubblewrap(t *testing.T) {
	need(t, "bwrap with /usr/bin/python3", "bwrap", "--unshare-all", "--ro-bind", "/", "/", "/usr/bin/python3", "-c", "")
	wantAgreement(t, bwrapServer, 0)
}
