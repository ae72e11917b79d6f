package main

import (
	"github.com/agentlint/agentlint/internal/driver"
	"github.com/agentlint/agentlint/internal/engine"
	"github.com/agentlint/agentlint/internal/finding"
)

func analyze(in driver.Input) (*finding.Result, error) {
	driver.ReserveHeap(in.Files)
	return engine.Analyze(engine.Input{
		Files: in.Files, Modules: in.Modules, Rows: in.Rows,
		Jobs: in.Jobs, Inventory: in.Inventory, Progress: in.Progress,
	})
}
