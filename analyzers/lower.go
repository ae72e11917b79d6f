package analyzers

import (
	"bytes"
	"fmt"
	"go/ast"
	"go/token"
	"os"
	"path"
	"path/filepath"
	"strings"

	"golang.org/x/tools/go/analysis"

	"github.com/agentlint/agentlint/goast"
	"github.com/agentlint/agentlint/internal/ir"
)

func isTest(fset *token.FileSet) func(*ast.File) bool {
	return func(tree *ast.File) bool { return strings.HasSuffix(fset.File(tree.Package).Name(), "_test.go") }
}

// lower returns the package's sources. A file that is refused gets a diagnostic instead.
func lower(pass *analysis.Pass, trees []*ast.File, dependencies []unit) ([]source, error) {
	read := pass.ReadFile
	if read == nil {
		read = os.ReadFile
	}
	p := &goast.Package{Path: pass.Pkg.Path(), Fset: pass.Fset, Info: pass.TypesInfo, Resolve: resolver(pass, dependencies)}
	dir := strings.TrimPrefix(strings.TrimPrefix(pass.Pkg.Path(), pass.Module.Path), "/")
	var sources []source
	for _, tree := range trees {
		tokens := pass.Fset.File(tree.Package)
		text, err := read(tokens.Name())
		if err != nil {
			return nil, err
		}
		if len(text) != tokens.Size() {
			return nil, fmt.Errorf("%s has changed since it was parsed", tokens.Name())
		}
		lowered, err := lowerFile(p, tree, bytes.Contains(text, []byte("agentlint")))
		if err != nil {
			pass.Report(analysis.Diagnostic{Pos: tree.Package, Category: incomplete, Message: "this file was not analysed: " + err.Error()})
			continue
		}
		sources = append(sources, source{Name: tokens.Name(), Path: path.Join(dir, filepath.Base(tokens.Name())), Text: text, IR: lowered})
	}
	return sources, nil
}

func lowerFile(p *goast.Package, tree *ast.File, outline bool) (file *ir.File, err error) {
	defer ir.Recover(&err)
	return p.Lower(tree, outline), nil
}

// resolver names imports as goast.Load does: only those from outside lose their major version.
func resolver(pass *analysis.Pass, dependencies []unit) func(string) (string, string) {
	names, inside := map[string]string{}, map[string]bool{}
	for _, imported := range pass.Pkg.Imports() {
		names[imported.Path()] = imported.Name()
	}
	for _, u := range dependencies {
		inside[u.Package] = true
	}
	return func(written string) (string, string) {
		if inside[written] {
			return written, names[written]
		}
		return goast.Unversioned(written), names[written]
	}
}
