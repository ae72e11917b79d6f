package main

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/agentlint/agentlint/internal/project"
)

// A tree is a copy of the files that agentlint would read in a folder. Tools
// that run on it see the same files, and no configuration or enclosing repository.
type tree struct {
	dir       string
	files     int
	lines     int
	languages map[project.Language]bool
}

func read(ctx context.Context, dir string, jobs int) (*project.Project, *project.Contents, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, nil, err
	}
	p, err := project.Locate(ctx, dir, nil, false)
	if err != nil {
		return nil, nil, err
	}
	contents, err := p.Load(ctx, project.Options{Jobs: jobs})
	return p, contents, err
}

// copyTree copies a folder's sources some number of times, side by side.
func (b *bench) copyTree(ctx context.Context, dir string, copies int) (*tree, error) {
	p, contents, err := read(ctx, dir, b.jobs)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", dir, err)
	}
	t := &tree{languages: map[project.Language]bool{}}
	if t.dir, err = os.MkdirTemp(b.scratch, "tree"); err != nil {
		return nil, err
	}
	for i := range copies {
		// The folder's name is kept, since it may be a Python package's.
		name := fmt.Sprintf("copy-%d", i)
		if err := t.add(p, contents, name, filepath.Join(t.dir, name, filepath.Base(p.Root))); err != nil {
			return nil, err
		}
	}
	if t.lines == 0 {
		return nil, fmt.Errorf("%s holds no Python or Go code", dir)
	}
	return t, nil
}

// add writes one copy. Its Go modules get paths of their own, or the copies would merge.
func (t *tree) add(p *project.Project, contents *project.Contents, name, into string) error {
	write := func(path string, data []byte) error {
		path = filepath.Join(into, path)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			return err
		}
		return os.WriteFile(path, data, 0o600)
	}
	var pairs []string
	for _, module := range contents.Modules {
		renamed := name + "/" + module.Path
		pairs = append(pairs, `"`+module.Path+`"`, `"`+renamed+`"`, `"`+module.Path+`/`, `"`+renamed+`/`)
		if err := write(module.Dir+"/go.mod", []byte("module "+renamed+"\n")); err != nil {
			return err
		}
	}
	imports := strings.NewReplacer(pairs...)
	for _, file := range contents.Files {
		if !p.Selects(file.Path) {
			continue
		}
		data, err := os.ReadFile(filepath.Join(p.Root, file.Path))
		if err != nil {
			return err
		}
		if file.Language == project.Go {
			data = []byte(imports.Replace(string(data)))
		}
		if err := write(file.Path, data); err != nil {
			return err
		}
		t.files, t.lines, t.languages[file.Language] = t.files+1, t.lines+bytes.Count(file.Text, []byte("\n")), true
	}
	return nil
}
