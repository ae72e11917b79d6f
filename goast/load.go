package goast

import (
	"go/parser"
	"go/token"
	"go/types"
	"path"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/agentlint/agentlint/internal/ir"
	"github.com/agentlint/agentlint/internal/project"
)

// Options say how to load files.
type Options struct {
	Modules []project.Module
	Jobs    int
	Outline func(*project.File) bool

	// Repair returns a copy of a file that go/parser rejects, of the same
	// length, with its broken declarations blanked. It may be nil.
	Repair func(source []byte) []byte
}

// A Lowered is the IR of one file, or the reason why it has none.
type Lowered struct {
	File *ir.File
	Err  error
}

type pkg struct {
	dir, path, name string
	files           []int
	imports         []*pkg
	state           uint8 // in the search for cycles: 1 while open, 2 once left
	done            chan struct{}
	types           *types.Package
	users           atomic.Int32 // the packages, itself included, that still need types
}

type loader struct {
	Options
	files   []*project.File
	out     []Lowered
	byPath  map[string]*pkg
	orphans []*pkg // outside every module
}

// Load parses, checks and lowers files, package by package. It needs no
// toolchain and no dependencies, and ignores build tags and type errors.
func Load(files []*project.File, opts Options) []Lowered {
	ld := &loader{Options: opts, files: files, out: make([]Lowered, len(files)), byPath: map[string]*pkg{}}
	packages, imports := ld.group()
	ld.name(packages)
	for _, p := range packages {
		ld.order(p, imports)
	}
	slots := make(chan struct{}, max(opts.Jobs, 1))
	var wg sync.WaitGroup
	for _, p := range packages {
		wg.Go(func() {
			defer close(p.done)
			for _, imported := range p.imports {
				<-imported.done
			}
			slots <- struct{}{}
			defer func() { <-slots }()
			ld.load(p)
			// A checked package holds every local variable's object, so it goes as soon as it can.
			for _, q := range append(p.imports, p) {
				if q.users.Add(-1) == 0 {
					q.types = nil
				}
			}
		})
	}
	wg.Wait()
	return ld.out
}

// group reads only the head of each file, so that few syntax trees are alive at once.
func (ld *loader) group() (packages []*pkg, imports map[*pkg][]string) {
	imports = map[*pkg][]string{}
	seen := map[[2]string]*pkg{}
	for i, file := range ld.files {
		head, _ := parser.ParseFile(token.NewFileSet(), "", file.Text, parser.ImportsOnly|parser.SkipObjectResolution)
		dir, name := path.Dir(file.Path), head.Name.Name
		p := seen[[2]string{dir, name}]
		if p == nil {
			p = &pkg{dir: dir, name: name, done: make(chan struct{})}
			seen[[2]string{dir, name}], packages = p, append(packages, p)
		}
		p.files = append(p.files, i)
		for _, spec := range head.Imports {
			imports[p] = append(imports[p], importPath(spec))
		}
	}
	return packages, imports
}

// name gives each package its import path. Where a folder holds several, the
// path goes to the one that can be imported, and the others get their own.
func (ld *loader) name(packages []*pkg) {
	rank := func(p *pkg) int {
		switch {
		case strings.HasSuffix(p.name, "_test") || p.name == "":
			return 2
		case p.name == "main":
			return 1
		}
		return 0
	}
	for _, p := range slices.SortedStableFunc(slices.Values(packages), func(a, b *pkg) int { return rank(a) - rank(b) }) {
		var inModule bool
		p.path, inModule = ld.importPath(p.dir)
		switch other := ld.byPath[p.path]; {
		case other == nil:
			ld.byPath[p.path] = p
			if !inModule {
				ld.orphans = append(ld.orphans, p)
			}
		case other.dir == p.dir:
			p.path += "_" + strings.TrimPrefix(p.name, other.name+"_")
		}
	}
}

func (ld *loader) importPath(dir string) (string, bool) {
	best, found := project.Module{}, false
	for _, m := range ld.Modules {
		if (m.Dir == "." || dir == m.Dir || strings.HasPrefix(dir, m.Dir+"/")) && (!found || best.Dir == "." || len(m.Dir) > len(best.Dir)) {
			best, found = m, true
		}
	}
	if !found {
		return path.Join("_", dir), false
	}
	if best.Dir != "." {
		dir = strings.TrimPrefix(dir, best.Dir)
	}
	return path.Join(best.Path, dir), true
}

// find returns the scanned package that an import path means. With no go.mod, the end of the path decides.
func (ld *loader) find(importPath string) *pkg {
	best := ld.byPath[importPath]
	if best != nil || !strings.Contains(importPath, "/") {
		return best
	}
	for _, p := range ld.orphans {
		if p.path != "_" && strings.HasSuffix(importPath, p.path[1:]) && (best == nil || len(p.path) > len(best.path)) {
			best = p
		}
	}
	return best
}

// order records what each package waits for, leaving out the imports that close a cycle.
func (ld *loader) order(p *pkg, imports map[*pkg][]string) {
	if p.state != 0 {
		return
	}
	p.state = 1
	p.users.Add(1)
	for _, importPath := range imports[p] {
		if q := ld.find(importPath); q != nil && q.state != 1 && !slices.Contains(p.imports, q) {
			ld.order(q, imports)
			p.imports = append(p.imports, q)
			q.users.Add(1)
		}
	}
	p.state = 2
}
