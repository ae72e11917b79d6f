// Package analyzers offers agentlint's rules as a go/analysis Analyzer, for
// go vet, golangci-lint and other drivers. It needs no cgo.
//
// [Analyzer] is agentlint's only public Go API.
package analyzers

import (
	"fmt"
	"slices"
	"strings"

	"golang.org/x/tools/go/analysis"

	"github.com/agentlint/agentlint/analyzers/suite"
	"github.com/agentlint/agentlint/internal/finding"
)

// Analyzer reports where text that a language model controls reaches a shell,
// a file path, a query, a request or an interpreter with no sound guard.
//
// Each package of the main module is analysed together with those of its
// dependencies that are in the main module too. A diagnostic's Category is the
// name of its rule, and its related information is the trace.
var Analyzer = &analysis.Analyzer{
	Name: "agentlint",
	Doc: `trace the text that a language model controls to where it can do harm

The analyzer follows tool arguments, model output and retrieved content to
commands, file paths, queries, requests, templates and script engines, and
judges the guards on the way. Run "agentlint --explain RULE" for one rule.`,
	Run:       run,
	FactTypes: []analysis.Fact{new(closure)},
}

func run(pass *analysis.Pass) (any, error) {
	if !inMainModule(pass) {
		return nil, nil
	}
	trees := slices.DeleteFunc(slices.Clone(pass.Files), isTest(pass.Fset))
	if len(trees) == 0 {
		return nil, nil
	}
	dependencies := importUnits(pass)
	sources, err := lower(pass, trees, dependencies)
	if err != nil {
		return nil, err
	}
	own := unit{Package: pass.Pkg.Path()}
	if own.Code, err = pack(sources); err != nil {
		return nil, err
	}
	p, err := newProgram(pass, trees, sources, dependencies)
	if err != nil {
		return nil, err
	}
	own.Reported, own.Excused = p.report(p.analyze())
	pass.ExportPackageFact(newClosure(own, dependencies, maxCode))
	return nil, nil
}

// inMainModule goes by the version, since go vet before 1.27 leaves Module.Main unset.
// The standard library has no module, and a test binary's main package is generated.
func inMainModule(pass *analysis.Pass) bool {
	m := pass.Module
	return m != nil && m.Path != "" && m.Version == "" && (pass.Pkg.Name() != "main" || !strings.HasSuffix(pass.Pkg.Path(), ".test"))
}

// analyze turns a panic into a problem, so that it does not take the driver's other analyzers down.
func (p *program) analyze() (result *finding.Result) {
	defer func() {
		if cause := recover(); cause != nil {
			result = &finding.Result{Problems: []finding.Problem{{Message: fmt.Sprintf("internal error: %v", cause), Skipped: true}}}
		}
	}()
	return suite.Run(p.modules, suite.Options{})
}
