package driver

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/agentlint/agentlint/analyzers/rules"
	"github.com/agentlint/agentlint/internal/driver/baseline"
	"github.com/agentlint/agentlint/internal/driver/config"
	"github.com/agentlint/agentlint/internal/finding"
	"github.com/agentlint/agentlint/internal/project"
)

// prepare finds the project, and reads the files that steer the run.
func (r *run) prepare(ctx context.Context) error {
	if err := r.locate(ctx); err != nil {
		return err
	}
	if err := r.readConfig(); err != nil {
		if fault, ok := errors.AsType[*config.Error](err); ok {
			return errors.New(strings.ReplaceAll(err.Error(), fault.File, r.displayFile(fault.File)))
		}
		return err
	}
	if !slices.ContainsFunc(rules.Names(), r.enabled) {
		return errors.New("every selected rule is also ignored, so nothing could be reported")
	}
	r.excludes = r.config.Exclude
	for _, text := range r.Exclude {
		// From a subfolder, the user may mean either.
		for _, folder := range []string{r.project.Cwd(), r.project.Root} {
			pattern, err := project.NewPattern(folder, text)
			if err != nil {
				return fmt.Errorf("--exclude: %w", err)
			}
			r.excludes = append(r.excludes, pattern)
		}
	}
	if err := r.readBaseline(); err != nil {
		return err
	}
	return cmp.Or(r.checkDestination(r.Output), r.checkDestination(r.WriteBaseline))
}

func (r *run) locate(ctx context.Context) (err error) {
	r.project, err = project.Locate(ctx, r.Dir, r.Args, r.IncludeTests != nil && *r.IncludeTests)
	if err != nil || r.project.Enclosing == "" || r.IncludeTests != nil {
		return err
	}
	// The argument is a skipped folder. It may be one of tests, which the work
	// tree's configuration can take in. That file's faults do not matter here.
	whole := *r
	if whole.project, err = project.Locate(ctx, r.Dir, r.Args, true); err == nil && whole.readConfig() == nil && whole.config.IncludeTests {
		r.project = whole.project
	}
	return err
}

func (r *run) readConfig() (err error) {
	switch {
	case r.NoConfig:
		r.config = &config.Config{}
	case r.Config != "":
		r.config, err = config.Load(r.abs(r.Config), r.project.Root)
	default:
		r.config, err = config.Find(r.project.ConfigFolders())
	}
	return err
}

// enabled reports whether a rule is selected. --select replaces the
// configuration's whole selection, so it can bring back a rule ignored there.
func (r *run) enabled(rule string) bool {
	selected, ignored := r.config.Select, slices.Concat(r.config.Ignore, r.Ignore)
	if len(r.Select) > 0 {
		selected, ignored = r.Select, r.Ignore
	}
	return (len(selected) == 0 || slices.Contains(selected, rule)) && !slices.Contains(ignored, rule)
}

func (r *run) threshold() finding.Confidence {
	return cmp.Or(r.MinConfidence, r.config.MinConfidence, finding.Medium)
}

func (r *run) includeTests() bool {
	if r.IncludeTests != nil {
		return *r.IncludeTests
	}
	return r.config.IncludeTests
}

func (r *run) baselineFile() string {
	if r.NoBaseline || r.Inventory {
		return r.WriteBaseline
	}
	return cmp.Or(r.WriteBaseline, r.Baseline, r.config.Baseline)
}

func (r *run) readBaseline() error {
	name := r.baselineFile()
	if name == "" || r.WriteBaseline != "" && isStream(r.abs(name)) {
		return nil
	}
	text, err := project.ReadSettings(r.abs(name))
	absent := errors.Is(err, fs.ErrNotExist)
	if r.WriteBaseline != "" && (absent || err == nil && len(bytes.TrimSpace(text)) == 0) {
		return nil
	}
	if err == nil {
		if r.accepted, err = baseline.Parse(text); err == nil {
			return r.checkOwnBaseline()
		}
	}
	place, message := r.displayFile(r.abs(name)), err.Error()
	if located, ok := errors.AsType[*project.LineError](err); ok {
		place, message = fmt.Sprintf("%s:%d", place, located.Line), located.Message
	}
	switch {
	case absent:
		message = "the baseline does not exist; --write-baseline makes one"
	case r.WriteBaseline != "":
		message += "; it is left as it is, so remove it first to replace it"
	}
	return fmt.Errorf("%s: %s", place, message)
}

// checkOwnBaseline keeps --write-baseline from emptying the baseline of a larger
// project. Outside git, a subfolder is a project of its own.
func (r *run) checkOwnBaseline() error {
	if r.WriteBaseline == "" {
		return nil
	}
	folder := filepath.Dir(r.abs(r.WriteBaseline))
	for _, entry := range r.accepted.Entries {
		if _, err := os.Lstat(filepath.Join(folder, filepath.FromSlash(entry.Path))); err == nil && r.gone(entry.Path) {
			return fmt.Errorf("%s was written for the project in %s, but this run's project is %s; scan that one, or name another file",
				r.WriteBaseline, folder, r.project.Root)
		}
	}
	return nil
}

// load reads the project, and fails if the arguments cover no source file.
func (r *run) load(ctx context.Context) (err error) {
	r.progress.set("reading files")
	r.contents, err = r.project.Load(ctx, project.Options{
		Exclude: r.excludes, IncludeTests: r.includeTests(), ForceExclude: r.ForceExclude, Jobs: r.Jobs,
	})
	if err != nil {
		return err
	}
	if r.Why.File != "" {
		_, _, err := r.whyLine()
		return err
	}
	c := r.contents
	// A commit that holds only excluded files, or an R notebook, must pass its hook.
	if len(c.NamedButLeftOut) > 0 ||
		slices.ContainsFunc(c.Files, func(f *project.File) bool { return r.project.Selects(f.Path) }) ||
		slices.ContainsFunc(c.Problems, func(p project.Problem) bool { return (p.Skipped || r.ForceExclude) && r.project.Selects(p.Path) }) {
		return nil
	}
	message := "no Python or Go source file found in " + cmp.Or(strings.Join(r.Args, ", "), "the current folder")
	for i, reason := range c.LeftOut {
		if i == 0 {
			message += "; left out: " + string(reason)
		} else {
			message += ", " + string(reason)
		}
		if reason == project.Tests {
			message += " (see --include-tests)"
		}
	}
	return errors.New(message)
}

func (o *Options) abs(name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(o.Dir, name)
}

// displayPath names a path of the project so that it opens from the current folder.
func (r *run) displayPath(path string) string {
	return r.displayFile(filepath.Join(r.project.Root, filepath.FromSlash(path)))
}

func (r *run) displayFile(abs string) string {
	for _, cwd := range []string{r.project.Cwd(), r.Dir} {
		rel, err := filepath.Rel(cwd, abs)
		inProject, _ := filepath.Rel(r.project.Root, cwd) // empty across drives, which is not local
		if err == nil && (filepath.IsLocal(rel) || filepath.IsLocal(inProject)) {
			return filepath.ToSlash(rel)
		}
	}
	return filepath.ToSlash(abs)
}
