// Package engine lowers a project's files and runs the rules on them. It is not a public API.
package engine

import (
	"cmp"
	"errors"
	"fmt"
	"runtime/debug"
	"slices"

	"github.com/agentlint/agentlint/analyzers/suite"
	"github.com/agentlint/agentlint/goast"
	"github.com/agentlint/agentlint/internal/finding"
	"github.com/agentlint/agentlint/internal/ir"
	"github.com/agentlint/agentlint/internal/link"
	"github.com/agentlint/agentlint/internal/model"
	"github.com/agentlint/agentlint/internal/parallel"
	"github.com/agentlint/agentlint/internal/project"
)

// Input is a project, and what is wanted of it.
type Input struct {
	Files     []*project.File
	Modules   []project.Module
	Rows      []model.Rows
	Jobs      int
	Inventory bool
	Progress  func(phase string)
}

// Analyze returns a project's findings. A file that cannot be lowered is a problem in the result, not an error.
func Analyze(in Input) (result *finding.Result, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("internal error: %v\n%s", cause, debug.Stack())
		}
	}()
	files := slices.SortedFunc(slices.Values(in.Files), func(a, b *project.File) int { return cmp.Compare(a.Path, b.Path) })
	if in.Progress != nil {
		in.Progress("parsing")
	}
	catalogs := map[project.Language]*model.Catalog{}
	var all []goast.Lowered
	// In a small project the rows take longest, so they do not wait for a core to wake.
	parallel.Do(in.Jobs, func() {
		for _, file := range files {
			if catalogs[file.Language] == nil {
				catalogs[file.Language] = suite.Catalog(file.Language, in.Rows)
			}
		}
	}, func() { all = lower(files, in) })
	if in.Jobs > 1 {
		go suite.Prepare() // on a core that linking leaves idle
	}
	var modules []*link.Module
	var problems []finding.Problem
	outlines := map[*project.File]finding.Outline{}
	for i, lowered := range all {
		file := files[i]
		if lowered.Err != nil {
			problems = append(problems, refusal(file, lowered.Err))
			continue
		}
		m := &link.Module{File: file, IR: lowered.File, Catalog: catalogs[file.Language]}
		if modules = append(modules, m); len(m.IR.Broken) > 0 {
			problems = append(problems, finding.Problem{Path: file.Path, Line: m.Span(m.IR.Broken[0]).From().Line, Message: "syntax error; the rest of the file was analysed"})
		}
		if len(m.IR.Comments) > 0 {
			outlines[file] = finding.Outline{Comments: spans(m, m.IR.Comments), Statements: spans(m, m.IR.Statements)}
		}
	}
	result = suite.Run(modules, suite.Options{Jobs: in.Jobs, Inventory: in.Inventory, Progress: in.Progress})
	result.Problems, result.Outlines = append(problems, result.Problems...), outlines
	return result, nil
}

func refusal(file *project.File, err error) finding.Problem {
	problem := finding.Problem{Path: file.Path, Message: err.Error(), Skipped: true}
	if located := (*project.LineError)(nil); errors.As(err, &located) {
		problem.Line, problem.Message = located.Line, located.Message
	}
	return problem
}

func spans(m *link.Module, all []ir.Span) []project.Span {
	converted := make([]project.Span, len(all))
	for i, s := range all {
		converted[i] = m.Span(s)
	}
	return converted
}
