package goast

import (
	"errors"
	"fmt"
	"go/ast"
	"go/parser"
	"go/scanner"
	"go/token"
	"go/types"
	"path"
	"slices"
	"strings"
	"sync"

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
	path, name string
	files      []int
	imports    []*pkg
	state      uint8 // in the search for cycles: 1 while open, 2 once left
	done       chan struct{}
	types      *types.Package
}

type loader struct {
	Options
	fset    *token.FileSet
	files   []*project.File
	out     []Lowered
	byPath  map[string]*pkg
	orphans []*pkg // outside every module
}

// Load parses, checks and lowers files, package by package. It needs no
// toolchain and no dependencies, and ignores build tags and type errors.
func Load(files []*project.File, opts Options) []Lowered {
	ld := &loader{Options: opts, fset: token.NewFileSet(), files: files, out: make([]Lowered, len(files)), byPath: map[string]*pkg{}}
	packages, imports := ld.group()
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
			importPath, inModule := ld.importPath(dir)
			p = &pkg{path: importPath, name: name, done: make(chan struct{})}
			seen[[2]string{dir, name}], packages = p, append(packages, p)
			if other := ld.byPath[p.path]; other == nil || other.name == "main" {
				ld.byPath[p.path] = p
			}
			if !inModule {
				ld.orphans = append(ld.orphans, p)
			}
		}
		p.files = append(p.files, i)
		for _, spec := range head.Imports {
			imports[p] = append(imports[p], importPath(spec))
		}
	}
	return packages, imports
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
	for _, importPath := range imports[p] {
		if q := ld.find(importPath); q != nil && q.state != 1 && !slices.Contains(p.imports, q) {
			ld.order(q, imports)
			p.imports = append(p.imports, q)
		}
	}
	p.state = 2
}

func (ld *loader) load(p *pkg) {
	defer func() {
		if r := recover(); r != nil {
			for _, i := range p.files {
				if ld.out[i].File == nil {
					ld.out[i].Err = fmt.Errorf("internal error: %v", r)
				}
			}
		}
	}()
	var trees []*ast.File
	var kept []int
	broken := map[int][]ir.Span{}
	for _, i := range p.files {
		tree, spans, err := ld.parse(ld.files[i])
		if ld.out[i].Err = err; err == nil {
			trees, kept, broken[i] = append(trees, tree), append(kept, i), spans
		}
	}
	info := &types.Info{Types: map[ast.Expr]types.TypeAndValue{}}
	importer := newImporter(trees, func(importPath string) *types.Package {
		if q := ld.find(importPath); slices.Contains(p.imports, q) {
			return q.types
		}
		return nil
	})
	config := types.Config{Importer: importer, Error: func(error) {}, DisableUnusedImportCheck: true}
	p.types = types.NewPackage(p.path, p.name)
	_ = types.NewChecker(&config, ld.fset, p.types, info).Files(trees) // errors are expected: dependencies are absent
	unit := Package{Path: p.path, Fset: ld.fset, Info: info, Resolve: func(written string) (string, string) {
		if q := ld.find(written); q != nil {
			return q.path, q.name
		}
		return Unversioned(written), importer.name(written)
	}}
	for n, i := range kept {
		file := unit.Lower(trees[n], ld.Outline != nil && ld.Outline(ld.files[i]))
		file.Broken = broken[i]
		ld.out[i].File = file
	}
}

func (ld *loader) parse(file *project.File) (*ast.File, []ir.Span, error) {
	if err := checkDepth(file.Text); err != nil {
		return nil, nil, err
	}
	mode := parser.SkipObjectResolution
	if ld.Outline != nil && ld.Outline(file) {
		mode |= parser.ParseComments
	}
	tree, err := parser.ParseFile(ld.fset, file.Path, file.Text, mode)
	var faults scanner.ErrorList
	if !errors.As(err, &faults) {
		return tree, nil, err
	}
	at := int32(min(faults[0].Pos.Offset, len(file.Text)))
	if ld.Repair != nil {
		if repaired, err := parser.ParseFile(ld.fset, file.Path, ld.Repair(file.Text), mode); err == nil {
			tree = repaired
		}
	}
	if !tree.Package.IsValid() {
		return nil, nil, fmt.Errorf("line %d: %s", faults[0].Pos.Line, faults[0].Msg)
	}
	return tree, []ir.Span{{Start: at, End: at}}, nil
}
