package main

import (
	"encoding/json"
	"path/filepath"

	"golang.org/x/tools/go/analysis/unitchecker"

	"github.com/agentlint/agentlint/analyzers"
	"github.com/agentlint/agentlint/internal/project"
)

const maxVetConfig = 64 << 20

// serveVet does not return if go vet started the process.
func serveVet(args []string) {
	if calledByVet(args) {
		unitchecker.Main(analyzers.Analyzer)
	}
}

// calledByVet recognises the three ways in which go vet runs a tool: to ask for
// its version, to ask for its flags, and with the description of one package.
func calledByVet(args []string) bool {
	if len(args) == 0 {
		return false
	}
	last := args[len(args)-1]
	if len(args) == 1 && (last == "-V=full" || last == "-flags") {
		return true
	}
	if filepath.Ext(last) != ".cfg" {
		return false
	}
	// A user can name a .cfg file too, so its contents decide.
	data, err := project.ReadRegular(last, maxVetConfig)
	var unit struct {
		ImportPath string
		GoFiles    []string
	}
	return err == nil && json.Unmarshal(data, &unit) == nil && unit.ImportPath != "" && len(unit.GoFiles) > 0
}
