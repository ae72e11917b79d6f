package golangci

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/golangci/plugin-module-register/register"
	"golang.org/x/tools/go/analysis"
	"golang.org/x/tools/go/analysis/analysistest"
)

func TestPlugin(t *testing.T) {
	construct, err := register.GetPlugin("agentlint")
	if err != nil {
		t.Fatal(err)
	}
	p, err := construct(nil)
	if err != nil {
		t.Fatal(err)
	}
	all, err := p.BuildAnalyzers()
	if err != nil || len(all) != 1 || analysis.Validate(all) != nil {
		t.Fatalf("got the analyzers %v, %v", all, err)
	}
	for _, result := range analysistest.Run(t, module(t), all[0], "./...") {
		for _, d := range result.Action.Diagnostics {
			if len(d.Related) > 0 {
				t.Errorf("%q has related information", d.Message)
			}
		}
	}
	if mode := p.GetLoadMode(); mode != register.LoadModeTypesInfo {
		t.Errorf("got the load mode %q", mode)
	}
	if _, err := construct(map[string]any{"select": "sql-injection"}); err == nil {
		t.Error("an unknown setting was accepted")
	}
}

// module writes a module with one finding. A go.mod in testdata would be left out of this module's downloads.
func module(t *testing.T) string {
	dir := t.TempDir()
	for name, text := range map[string]string{"go.mod": "module example.test/agent\n\ngo 1.25\n", "agent.go": agent} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

const agent = `package agent // want package:"units=1"

import "os"

type ToolCall struct{ Arguments string }

func Remove(call ToolCall) error {
	return os.Remove(call.Arguments) // want "path-traversal"
}
`
