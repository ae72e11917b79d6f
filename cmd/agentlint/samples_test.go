package main

import (
	"flag"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"
)

var update = flag.Bool("update", false, "rewrite the sample output in README.md and docs/output.md")

var sampleBlock = regexp.MustCompile("(?s)```text\n.*?```")

func TestSamplesAreCurrent(t *testing.T) {
	printed := func(dir string, args ...string) string {
		cmd := exec.CommandContext(t.Context(), "agentlint", slices.Concat([]string{"--exit-zero"}, args)...)
		cmd.Dir = dir
		out, err := cmd.Output()
		if err != nil {
			t.Fatal(err)
		}
		return string(out)
	}
	const root, demo = "../..", "../../testdata/demo"
	_, second, _ := strings.Cut(printed(root, "testdata/demo"), "\n\n")
	checkSamples(t, root+"/README.md", second)
	checkSamples(t, root+"/docs/output.md",
		printed(demo, "--select", "first-token-allowlist", "."),
		printed(demo, "--why", "runbooks.py:33", "."),
		printed(demo, "--inventory", "."))
}

// checkSamples compares a page's text blocks, in order, with real output.
func checkSamples(t *testing.T, path string, samples ...string) {
	t.Helper()
	page, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	want := sampleBlock.ReplaceAllStringFunc(string(page), func(block string) string {
		if len(samples) > 0 {
			block, samples = "```text\n"+samples[0]+"```", samples[1:]
		}
		return block
	})
	switch {
	case len(samples) > 0:
		t.Errorf("%s lacks a text block for:\n%s", path, samples[0])
	case *update:
		if err := os.WriteFile(path, []byte(want), 0o644); err != nil {
			t.Fatal(err)
		}
	case want != string(page):
		t.Errorf("%s is stale; run: go test ./cmd/agentlint -run Samples -update", path)
	}
}
