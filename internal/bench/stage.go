package main

import (
	"context"
	"fmt"
	"go/parser"
	"go/token"
	"runtime"

	"github.com/agentlint/agentlint/goast"
	"github.com/agentlint/agentlint/internal/cst"
	"github.com/agentlint/agentlint/internal/driver"
	"github.com/agentlint/agentlint/internal/ir"
	"github.com/agentlint/agentlint/internal/parallel"
	"github.com/agentlint/agentlint/internal/project"
	"github.com/agentlint/agentlint/pyast"
)

// runStage does the first part of agentlint's work, and stops. Only the time
// matters, so files that fail are passed over, as they are in a whole run.
func runStage(ctx context.Context, stage, dir string, jobs int) error {
	if stage != "parse" && stage != "lower" {
		return fmt.Errorf("unknown stage %q", stage)
	}
	driver.TuneCollector()
	_, contents, err := read(ctx, dir, jobs)
	if err != nil {
		return err
	}
	files := contents.Files
	driver.ReserveHeap(files)
	lowered := make([]*ir.File, len(files))
	parallel.Each(jobs, len(files), func(i int) {
		switch python := files[i].Language == project.Python; {
		case python && stage == "parse":
			if tree, err := pyast.Parse(files[i].Text); err == nil {
				tree.Release()
			}
		case python:
			lowered[i], _ = pyast.Lower(files[i].Text, nil)
		case stage == "parse":
			_, _ = parser.ParseFile(token.NewFileSet(), "", files[i].Text, parser.SkipObjectResolution)
		}
	})
	var packaged []*project.File
	for _, file := range files {
		if stage == "lower" && file.Language == project.Go {
			packaged = append(packaged, file)
		}
	}
	goast.Load(packaged, goast.Options{Modules: contents.Modules, Jobs: jobs, Repair: cst.RepairGo})
	runtime.KeepAlive(lowered)
	return nil
}
