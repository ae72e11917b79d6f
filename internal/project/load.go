package project

import (
	"cmp"
	"context"
	"errors"
	"path"
	"path/filepath"
	"slices"

	"golang.org/x/mod/modfile"

	"github.com/agentlint/agentlint/internal/parallel"
)

// Options says what to leave out, and how many files to read at once.
type Options struct {
	Exclude      []Pattern
	IncludeTests bool
	ForceExclude bool // the default skips also hold for files named as arguments
	Jobs         int
}

// A Problem is something that kept a file or folder from being read.
type Problem struct {
	Path    string
	Line    int // 0 when it concerns the whole file
	Message string
	Skipped bool // source code was lost; otherwise this is a warning
}

// Contents is what a project holds. Files, Modules and Problems are sorted by path.
type Contents struct {
	Files    []*File
	Modules  []Module
	Problems []Problem

	LeftOut         []Reason // why anything that the arguments cover was passed over
	NamedButLeftOut []string // files named as arguments that were passed over
}

// Load reads the project's source files. It fails only if ctx is cancelled.
func (p *Project) Load(ctx context.Context, options Options) (*Contents, error) {
	c := &Contents{}
	w := &walker{ctx: ctx, project: p, options: options, contents: c, found: map[string]bool{}, ways: map[string]way{}}
	names := w.walk()

	files, errs := make([]*File, len(names)), make([]error, len(names))
	parallel.Each(options.Jobs, len(names), func(i int) {
		if ctx.Err() == nil {
			files[i], errs[i] = readSource(names[i], relative(p.Root, names[i]))
		}
	})
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	for i, name := range names {
		if errs[i] == nil {
			c.Files = append(c.Files, files[i])
		} else {
			p.refuse(c, relative(p.Root, name), errs[i])
		}
	}
	w.readModules()

	slices.SortFunc(c.Files, func(a, b *File) int { return cmp.Compare(a.Path, b.Path) })
	slices.SortFunc(c.Modules, func(a, b Module) int { return cmp.Compare(a.Dir, b.Dir) })
	slices.SortFunc(c.Problems, func(a, b Problem) int { return cmp.Compare(a.Path, b.Path) })
	// Arguments that overlap are walked twice.
	c.Modules, c.Problems = slices.Compact(c.Modules), slices.Compact(c.Problems)
	return c, nil
}

func (p *Project) refuse(c *Contents, rel string, err error) {
	problem := Problem{Path: rel, Message: err.Error(), Skipped: true}
	if located, ok := errors.AsType[*LineError](err); ok {
		problem.Line, problem.Message = located.Line, located.Message
	}
	if errors.Is(err, errNotSource) {
		if !slices.ContainsFunc(p.targets, func(t target) bool { return t.rel == rel }) {
			return
		}
		problem.Skipped = false
	}
	c.Problems = append(c.Problems, problem)
}

func (w *walker) readModules() {
	root := w.project.Root
	for _, name := range w.modules {
		module, err := modulePath(name)
		if err != nil {
			w.problem(name, false, err.Error()+"; imports between its packages are not followed")
			continue
		}
		w.contents.Modules = append(w.contents.Modules, Module{relative(root, filepath.Dir(name)), module})
	}
	// A folder inside a module counts as a module whose path includes the way
	// down to it, which gives its packages their real import paths.
	for _, scope := range w.project.scopes {
		for _, folder := range ancestors(scope) {
			module, err := modulePath(filepath.Join(folder, "go.mod"))
			if err != nil {
				continue
			}
			if !slices.Contains(w.modules, filepath.Join(folder, "go.mod")) {
				w.contents.Modules = append(w.contents.Modules,
					Module{relative(root, scope), path.Join(module, relative(folder, scope))})
			}
			break
		}
	}
}

func modulePath(name string) (string, error) {
	text, err := ReadSettings(name)
	if err != nil {
		return "", err
	}
	// An empty go.mod is a known way to keep a folder out of its parent's module.
	module := modfile.ModulePath(text)
	if module == "" && len(text) > 0 {
		return "", errors.New("no module directive")
	}
	return cmp.Or(module, filepath.Base(filepath.Dir(name))), nil
}
