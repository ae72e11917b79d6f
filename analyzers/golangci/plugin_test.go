package golangci

import (
	"testing"

	"github.com/golangci/plugin-module-register/register"

	"github.com/agentlint/agentlint/analyzers"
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
	if all, err := p.BuildAnalyzers(); err != nil || len(all) != 1 || all[0] != analyzers.Analyzer {
		t.Errorf("got the analyzers %v, %v", all, err)
	}
	if mode := p.GetLoadMode(); mode != register.LoadModeTypesInfo {
		t.Errorf("got the load mode %q", mode)
	}
	if _, err := construct(map[string]any{"select": "sql-injection"}); err == nil {
		t.Error("an unknown setting was accepted")
	}
}
