package goast

import (
	"errors"
	"fmt"
	"go/ast"
	"go/parser"
	"go/scanner"
	"go/token"
	"go/types"
	"strings"
	"time"

	"github.com/agentlint/agentlint/internal/ir"
	"github.com/agentlint/agentlint/internal/limit"
	"github.com/agentlint/agentlint/internal/project"
)

var patience = limit.ParseMicros * time.Microsecond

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
	info, err := ld.check(p, fset, s)
	unit := &Package{Path: p.path, Fset: fset, Info: info, Resolve: func(written string) (string, string) {
		if q := ld.find(written); q != nil {
			return q.path, q.name
		}
		return Unversioned(written), s.name(written)
	}}
	for _, file := range files {
		if ld.out[file.index].Err = err; err == nil {
			ld.out[file.index] = file.lower(unit)
		}
	}
}

func (f *parsed) lower(unit *Package) (out Lowered) {
	defer ir.Recover(&out.Err)
	out.File = unit.Lower(f.tree, f.outline)
	out.File.Broken = f.broken
	return out
}

// check runs go/types. It has no step counter and cannot be stopped, and a few
// lines of doubling types keep it busy for ever, so after a time it is abandoned.
func (ld *loader) check(p *pkg, fset *token.FileSet, s *survey) (*types.Info, error) {
	imported := map[*pkg]*types.Package{}
	for _, q := range p.imports {
		imported[q] = q.types
	}
	s.local = func(importPath string) *types.Package { return imported[ld.find(importPath)] }
	info := &types.Info{Types: make(map[ast.Expr]types.TypeAndValue, s.expressions)}
	done := make(chan *types.Package, 1)
	go func() {
		var whole *types.Package
		restore := s.hideConstants()
		defer func() {
			_ = recover() // code that does not compile can crash it; lowering makes do with what was recorded
			restore()
			done <- whole
		}()
		config := types.Config{Importer: s.importer, Error: func(error) {}, DisableUnusedImportCheck: true}
		checked := types.NewPackage(p.path, p.name)
		_ = types.NewChecker(&config, fset, checked, info).Files(s.trees) // errors are expected: dependencies are absent
		whole = checked
	}()
	select {
	case p.types = <-done:
		return info, nil
	case <-time.After(patience):
		return nil, errors.New("the types of its package are too complex to check")
	}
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
	if strings.Contains(faults[0].Msg, "max nesting depth") {
		return errDepth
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
