// Package driver takes a run from its options to its output: it configures,
// reads the project, calls the engine, and decides which findings are shown.
// It is not a public API.
package driver

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"runtime/debug"

	"github.com/agentlint/agentlint/internal/driver/baseline"
	"github.com/agentlint/agentlint/internal/driver/changes"
	"github.com/agentlint/agentlint/internal/driver/config"
	"github.com/agentlint/agentlint/internal/finding"
	"github.com/agentlint/agentlint/internal/model"
	"github.com/agentlint/agentlint/internal/project"
	"github.com/agentlint/agentlint/internal/terminal"
)

// Input is what the engine is given.
type Input struct {
	Files     []*project.File
	Modules   []project.Module
	Rows      []model.Rows
	Jobs      int
	Inventory bool
	Progress  func(phase string)
}

// An Engine analyses a project.
type Engine func(Input) (*finding.Result, error)

// A Format is a value of --format.
type Format string

// The formats.
const (
	Text    Format = "text"
	JSON    Format = "json"
	SARIF   Format = "sarif"
	GitHub  Format = "github"
	Mermaid Format = "mermaid"
)

// A Place is a value of --why.
type Place struct {
	File string
	Line int
}

// Options are the command line, already checked. Names of files are as the
// user gave them. A zero value leaves the choice to the configuration.
type Options struct {
	Version        string
	Dir            string // the current folder, absolute
	Stdout, Stderr io.Writer

	Args     []string
	Config   string
	NoConfig bool
	Jobs     int

	Select, Ignore, Exclude []string
	IncludeTests            *bool
	ForceExclude            bool
	MinConfidence           finding.Confidence

	Baseline, WriteBaseline, ChangedSince string
	NoBaseline                            bool

	Inventory bool
	Why       Place

	Format Format
	Output string
	Color  terminal.Mode
}

// An Outcome is what the exit code depends on.
type Outcome struct {
	Findings   bool
	Incomplete bool // some file could not be read or analysed
}

// A run is the state that the phases share.
type run struct {
	Options
	progress *progress

	project  *project.Project
	config   *config.Config
	excludes []project.Pattern
	accepted *baseline.Baseline // what to filter by, or what --write-baseline replaces; may be nil
	changes  *changes.Set       // nil without --changed-since
	contents *project.Contents
	result   *finding.Result
}

// A product is all that a run has to write. Nothing is written until it is
// whole, so a run that fails leaves every file as it was.
type product struct {
	Outcome
	results  bytes.Buffer
	warnings bytes.Buffer
	baseline []byte
}

// Run scans a project and writes the results. If ctx is cancelled it returns
// at once, leaving the engine running: the caller is expected to exit.
func Run(ctx context.Context, options Options, engine Engine) (Outcome, error) {
	r := &run{Options: options, progress: startProgress(options.Stderr)}
	out, err := interruptible(ctx, func() (*product, error) { return r.produce(ctx, engine) })
	r.progress.stop()
	if err != nil {
		return Outcome{}, err
	}
	if out.baseline != nil {
		if err := r.writeFile(ctx, r.WriteBaseline, out.baseline); err != nil {
			return Outcome{}, err
		}
	}
	// A failure to write to stderr cannot be reported, and need not cost the results.
	if err := Write(ctx, r.Stderr, out.warnings.Bytes()); err != nil && ctx.Err() != nil {
		return Outcome{}, err
	}
	return out.Outcome, r.Deliver(ctx, out.results.Bytes())
}

func (r *run) produce(ctx context.Context, engine Engine) (*product, error) {
	// Everything that the user can get wrong is checked before the slow part.
	if err := r.prepare(ctx); err != nil {
		return nil, err
	}
	if r.ChangedSince != "" {
		var err error
		if r.changes, err = changes.Since(ctx, r.project.Root, r.ChangedSince); err != nil {
			return nil, fmt.Errorf("--changed-since: %w", err)
		}
		defer r.changes.Close()
	}
	if err := r.load(ctx); err != nil {
		return nil, err
	}
	var err error
	r.result, err = engine(Input{
		Files: r.contents.Files, Modules: r.contents.Modules, Rows: r.config.Rows,
		Jobs: r.Jobs, Inventory: r.Inventory, Progress: r.progress.set,
	})
	if err != nil {
		return nil, err
	}
	return r.render()
}

// interruptible waits for work that cannot be cancelled, unless ctx ends first.
func interruptible[T any](ctx context.Context, work func() (T, error)) (T, error) {
	type reply struct {
		value T
		err   error
	}
	done := make(chan reply, 1)
	go func() {
		var r reply
		defer func() {
			if cause := recover(); cause != nil {
				r.err = fmt.Errorf("internal error, please report it: %v\n%s", cause, debug.Stack())
			}
			done <- r
		}()
		r.value, r.err = work()
	}()
	select {
	case r := <-done:
		if ctx.Err() == nil {
			return r.value, r.err
		}
	case <-ctx.Done():
	}
	var none T
	return none, ctx.Err()
}
