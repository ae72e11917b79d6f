package goast

import (
	"errors"
	"fmt"
	"go/ast"
	"go/parser"
	"go/scanner"
	"go/token"
	"go/types"
	"slices"

	"github.com/agentlint/agentlint/internal/ir"
	"github.com/agentlint/agentlint/internal/project"
)

// A parsed file waits for its package to be checked.
type parsed struct {
	index   int
	tree    *ast.File
	outline bool
	broken  []ir.Span
}

// load parses, checks and lowers one package.
func (ld *loader) load(p *pkg) {
	defer func() {
		if r := recover(); r != nil {
			for _, i := range p.files {
				if out := &ld.out[i]; out.File == nil && out.Err == nil {
					out.Err = fmt.Errorf("internal error: %v", r)
				}
			}
		}
	}()
	// Positions in other packages only reach messages that are dropped, so each has its own set.
	fset := token.NewFileSet()
	s := &survey{importer: newImporter()}
	var files []parsed
	for _, i := range p.files {
		file := parsed{index: i, outline: ld.Outline != nil && ld.Outline(ld.files[i])}
		err := ld.parse(fset, ld.files[i], &file)
		if err == nil {
			err = s.add(file.tree)
		}
		if ld.out[i].Err = err; err == nil {
			files = append(files, file)
		}
	}
	unit := Package{Path: p.path, Fset: fset, Info: ld.check(p, fset, s), Resolve: func(written string) (string, string) {
		if q := ld.find(written); q != nil {
			return q.path, q.name
		}
		return Unversioned(written), s.name(written)
	}}
	for _, file := range files {
		lowered := unit.Lower(file.tree, file.outline)
		lowered.Broken = file.broken
		ld.out[file.index].File = lowered
	}
}

func (ld *loader) check(p *pkg, fset *token.FileSet, s *survey) (info *types.Info) {
	info = &types.Info{Types: make(map[ast.Expr]types.TypeAndValue, s.expressions)}
	s.local = func(importPath string) *types.Package {
		if q := ld.find(importPath); slices.Contains(p.imports, q) {
			return q.types
		}
		return nil
	}
	defer s.hideConstants()()
	// go/types can panic on code that does not compile. Lowering makes do with what it recorded.
	defer func() { _ = recover() }()
	config := types.Config{Importer: s.importer, Error: func(error) {}, DisableUnusedImportCheck: true}
	checked := types.NewPackage(p.path, p.name)
	_ = types.NewChecker(&config, fset, checked, info).Files(s.trees) // errors are expected: dependencies are absent
	p.types = checked
	return info
}

func (ld *loader) parse(fset *token.FileSet, file *project.File, into *parsed) error {
	mode := parser.SkipObjectResolution
	if into.outline {
		mode |= parser.ParseComments
	}
	var err error
	into.tree, err = parser.ParseFile(fset, file.Path, file.Text, mode)
	faults, ok := errors.AsType[scanner.ErrorList](err)
	if !ok {
		return err
	}
	if tooDeep(file.Text) {
		return errBrackets
	}
	at := int32(min(faults[0].Pos.Offset, len(file.Text)))
	into.broken = []ir.Span{{Start: at, End: at}}
	if ld.Repair != nil {
		if repaired, err := parser.ParseFile(fset, file.Path, ld.Repair(file.Text), mode); err == nil {
			into.tree = repaired
		}
	}
	if !into.tree.Package.IsValid() {
		return fmt.Errorf("line %d: %s", file.Position(int(at)).Line, faults[0].Msg)
	}
	return nil
}
