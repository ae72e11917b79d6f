// Package golangci registers agentlint as a golangci-lint module plugin. It is
// imported for that effect alone, and exports nothing.
package golangci

import (
	"fmt"

	"github.com/golangci/plugin-module-register/register"
	"golang.org/x/tools/go/analysis"

	"github.com/agentlint/agentlint/analyzers"
)

func init() { register.Plugin(analyzers.Analyzer.Name, newPlugin) }

type plugin struct{}

func newPlugin(settings any) (register.LinterPlugin, error) {
	// Ignoring a setting would let its author believe that it holds.
	if _, err := register.DecodeSettings[struct{}](settings); err != nil {
		return nil, fmt.Errorf("agentlint takes no settings: %w", err)
	}
	return plugin{}, nil
}

func (plugin) BuildAnalyzers() ([]*analysis.Analyzer, error) {
	a := *analyzers.Analyzer
	a.Run = func(pass *analysis.Pass) (any, error) { return analyzers.Analyzer.Run(withoutTraces(pass)) }
	return []*analysis.Analyzer{&a}, nil
}

// withoutTraces drops related information. golangci-lint makes an issue of each
// step and shows one issue a line, so a step could hide another finding.
func withoutTraces(pass *analysis.Pass) *analysis.Pass {
	brief := *pass
	brief.Report = func(d analysis.Diagnostic) {
		d.Related = nil
		pass.Report(d)
	}
	return &brief
}

func (plugin) GetLoadMode() string { return register.LoadModeTypesInfo }
