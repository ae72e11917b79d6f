package engine

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/agentlint/agentlint/goast"
	"github.com/agentlint/agentlint/internal/cst"
	"github.com/agentlint/agentlint/internal/parallel"
	"github.com/agentlint/agentlint/internal/project"
	"github.com/agentlint/agentlint/pyast"
)

// lower returns the IR of each file.
func lower(files []*project.File, in Input) []goast.Lowered {
	lowered := make([]goast.Lowered, len(files))
	var python, other []int
	var packaged []*project.File
	for i, file := range files {
		if file.Language == project.Python {
			python = append(python, i)
		} else {
			other, packaged = append(other, i), append(packaged, file)
		}
	}
	// Large files go first, so that no worker is left with one at the end.
	slices.SortStableFunc(python, func(a, b int) int { return len(files[b].Text) - len(files[a].Text) })
	parallel.Each(in.Jobs, len(python), func(i int) { lowered[python[i]] = lowerPython(files[python[i]]) })
	for i, result := range goast.Load(packaged, goast.Options{Modules: in.Modules, Jobs: max(in.Jobs, 1), Outline: func(file *project.File) bool { return hasDirective(file.Text) }, Repair: cst.RepairGo}) {
		lowered[other[i]] = result
	}
	return lowered
}

func lowerPython(file *project.File) (lowered goast.Lowered) {
	defer func() {
		if cause := recover(); cause != nil {
			lowered.Err = fmt.Errorf("internal error: %v", cause)
		}
	}()
	lowered.File, lowered.Err = pyast.Lower(file.Text, hasDirective)
	return lowered
}

// hasDirective reports whether a comment, or some comment in a file, may speak to a linter.
func hasDirective(text []byte) bool {
	return slices.ContainsFunc([]string{"agentlint", "nosec", "noqa", "NOQA", "nolint"}, func(word string) bool { return bytes.Contains(text, []byte(word)) })
}
