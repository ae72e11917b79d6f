package project

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// A Project is the code that one run analyses, and the part that was asked about.
type Project struct {
	Root string // absolute, with links resolved

	// Enclosing is the work tree that Root lies in, when Root is a skipped
	// folder that was named as an argument.
	Enclosing string

	cwd     string
	scopes  []string // the folders to walk: Root, unless the arguments span projects
	targets []target
}

// A target is one argument.
type target struct {
	arg  string
	abs  string
	rel  string // relative to Root
	file bool
}

// Locate finds the project that the arguments belong to. Where they belong to
// several, Root is the folder that those have in common.
func Locate(ctx context.Context, cwd string, args []string, includeTests bool) (*Project, error) {
	cwd, err := filepath.EvalSymlinks(cwd)
	if err != nil {
		return nil, fmt.Errorf("the current folder: %w", Cause(err))
	}
	if len(args) == 0 {
		args = []string{"./..."}
	}
	p := &Project{cwd: cwd}
	for _, arg := range args {
		t, err := parseTarget(cwd, arg)
		if err != nil {
			return nil, err
		}
		scope := p.scopeOf(ctx, t, includeTests)
		if t.file {
			// A link is read under the name of the file that it points at.
			if resolved, err := filepath.EvalSymlinks(t.abs); err == nil && within(scope, resolved) {
				t.abs = resolved
			}
		}
		p.targets = append(p.targets, t)
		if !slices.Contains(p.scopes, scope) {
			p.scopes = append(p.scopes, scope)
		}
	}
	slices.Sort(p.scopes)
	var ok bool
	if p.Root, ok = commonFolder(p.scopes); !ok {
		return nil, fmt.Errorf("%s are on different drives; scan them one at a time", strings.Join(p.scopes, " and "))
	}
	if tree := workTree(p.Root); tree != p.Root {
		p.Enclosing = tree
	}
	for i := range p.targets {
		p.targets[i].rel = relative(p.Root, p.targets[i].abs)
	}
	return p, nil
}

func parseTarget(cwd, arg string) (target, error) {
	name := arg
	if filepath.Base(name) == "..." {
		name = filepath.Dir(filepath.Clean(name))
	}
	if name = filepath.Clean(name); !filepath.IsAbs(name) {
		name = filepath.Join(cwd, name)
	}
	info, err := os.Stat(name)
	if err != nil {
		// A broken link exists, so it is a file that cannot be read.
		if info, err = os.Lstat(name); err != nil {
			return target{}, fmt.Errorf("%s: %w", arg, Cause(err))
		}
	}
	folder, base := name, ""
	if !info.IsDir() {
		folder, base = filepath.Split(name)
	}
	if folder, err = filepath.EvalSymlinks(folder); err != nil {
		return target{}, fmt.Errorf("%s: %w", arg, Cause(err))
	}
	return target{arg: arg, abs: filepath.Join(folder, base), file: !info.IsDir()}, nil
}

func (t target) folder() string {
	if t.file {
		return filepath.Dir(t.abs)
	}
	return t.abs
}

func (p *Project) scopeOf(ctx context.Context, t target, includeTests bool) string {
	tree := workTree(t.folder())
	switch {
	case tree != "" && (t.file || !newSkipper(ctx, tree, includeTests).skipsOnTheWayTo(t.abs)):
		return tree
	case t.file && within(p.cwd, t.abs):
		return p.cwd
	}
	return t.folder()
}

// Selects reports whether the arguments ask about a path of the project.
func (p *Project) Selects(path string) bool {
	return slices.ContainsFunc(p.targets, func(t target) bool {
		rest, ok := strings.CutPrefix(path, t.rel)
		return t.rel == "." || ok && (rest == "" || rest[0] == '/')
	})
}

// Path turns the name of a file, as the user gave it, into a path of the project.
func (p *Project) Path(name string) string {
	if !filepath.IsAbs(name) {
		name = filepath.Join(p.cwd, name)
	}
	if resolved, err := filepath.EvalSymlinks(name); err == nil {
		name = resolved
	}
	return relative(p.Root, name)
}

// Cwd returns the folder that the arguments are relative to, with links resolved.
func (p *Project) Cwd() string { return p.cwd }

// ConfigFolders lists where to look for configuration, nearest first. Files
// named as arguments do not move the search, so a commit hook gets the same
// settings whichever files the commit holds.
func (p *Project) ConfigFolders() []string {
	var starts []string
	for _, t := range p.targets {
		if t.file && within(p.Root, p.cwd) {
			starts = append(starts, p.cwd)
		} else {
			starts = append(starts, t.folder())
		}
	}
	start, _ := commonFolder(starts)
	folders := ancestors(start)
	if workTree(p.Root) != "" {
		folders = folders[:slices.Index(folders, p.Root)+1]
	}
	return folders
}

// workTree returns the git work tree that holds a folder, or "".
func workTree(folder string) string {
	for _, dir := range ancestors(folder) {
		if _, err := os.Lstat(filepath.Join(dir, ".git")); err == nil {
			return dir
		}
	}
	return ""
}

// ancestors lists a folder and those above it, nearest first.
func ancestors(folder string) []string {
	list := []string{folder}
	for parent := filepath.Dir(folder); parent != folder; folder, parent = parent, filepath.Dir(parent) {
		list = append(list, parent)
	}
	return list
}

func commonFolder(folders []string) (string, bool) {
	for _, dir := range ancestors(folders[0]) {
		if !slices.ContainsFunc(folders, func(f string) bool { return !within(dir, f) }) {
			return dir, true
		}
	}
	return "", false
}

// within reports whether name is folder or lies below it. Both must be clean.
func within(folder, name string) bool {
	rest, ok := strings.CutPrefix(name, strings.TrimSuffix(folder, string(filepath.Separator)))
	return ok && (rest == "" || rest[0] == filepath.Separator)
}

// relative returns name as a slash-separated path from folder.
func relative(folder, name string) string {
	if rel, err := filepath.Rel(folder, name); err == nil {
		name = rel
	}
	return filepath.ToSlash(name)
}
