package analyzers

import (
	"cmp"
	"go/ast"
	"go/scanner"
	"go/token"
	"path"
	"slices"
	"strconv"

	"golang.org/x/tools/go/analysis"

	"github.com/agentlint/agentlint/analyzers/suite"
	"github.com/agentlint/agentlint/internal/finding"
	"github.com/agentlint/agentlint/internal/ir"
	"github.com/agentlint/agentlint/internal/link"
	"github.com/agentlint/agentlint/internal/project"
)

// A program is a package and its dependencies, in the form that the rules take.
type program struct {
	pass         *analysis.Pass
	trees        []*ast.File
	dependencies []unit
	modules      []*link.Module
	origins      map[*project.File]*origin
	outlines     map[*project.File]finding.Outline
}

// An origin ties a file to the driver's positions.
type origin struct {
	pkg, name string
	tokens    *token.File // for a dependency, nil until a trace passes through it
}

func newProgram(pass *analysis.Pass, trees []*ast.File, own []source, dependencies []unit) (*program, error) {
	p := &program{pass: pass, trees: trees, dependencies: dependencies, origins: map[*project.File]*origin{}, outlines: map[*project.File]finding.Outline{}}
	sources := slices.Clone(own)
	for _, u := range dependencies {
		more, err := u.unpack()
		if err != nil {
			return nil, err
		}
		sources = append(sources, more...)
	}
	slices.SortStableFunc(sources, func(a, b source) int { return cmp.Compare(a.Path, b.Path) })
	parsed := map[string]*token.File{}
	for _, tree := range trees {
		tokens := pass.Fset.File(tree.Package)
		parsed[tokens.Name()] = tokens
	}
	catalog := suite.Catalog(project.Go, nil) // not shared, since drivers run passes at once
	for _, s := range sources {
		m := &link.Module{File: &project.File{Path: s.Path, Language: project.Go, Text: s.Text}, IR: s.IR, Catalog: catalog}
		p.modules = append(p.modules, m)
		p.origins[m.File] = &origin{pkg: s.IR.Package, name: s.Name, tokens: parsed[s.Name]}
		if len(s.IR.Comments) > 0 {
			p.outlines[m.File] = finding.Outline{Comments: spans(m, s.IR.Comments), Statements: spans(m, s.IR.Statements)}
		}
	}
	return p, nil
}

func spans(m *link.Module, all []ir.Span) []project.Span {
	converted := make([]project.Span, len(all))
	for i, s := range all {
		converted[i] = m.Span(s)
	}
	return converted
}

// owns reports whether a span is in the package under analysis.
func (p *program) owns(s project.Span) bool {
	return s.File != nil && p.origins[s.File].pkg == p.pass.Pkg.Path()
}

// fileName is unique even where two modules of a workspace have the same layout.
func (p *program) fileName(file *project.File) string {
	return path.Join(p.origins[file].pkg, path.Base(file.Path))
}

// positions converts a span. A dependency's file is added to the file set,
// because export data gives it no true offsets, or leaves it out.
func (p *program) positions(s project.Span) (pos, end token.Pos) {
	o := p.origins[s.File]
	if o.tokens == nil {
		o.tokens = p.pass.Fset.AddFile(o.name, -1, len(s.File.Text))
		// Scanning records the lines, and the //line comments by which cgo's output names its source.
		var lines scanner.Scanner
		lines.Init(o.tokens, s.File.Text, nil, 0)
		for tok := token.ILLEGAL; tok != token.EOF; {
			_, tok, _ = lines.Scan()
		}
	}
	return o.tokens.Pos(s.Start), o.tokens.Pos(s.End)
}

// importOf returns the import that brings a file into the program, or else the package's name.
func (p *program) importOf(file *project.File) ast.Node {
	var best ast.Node = p.trees[0].Name
	nearest := len(p.dependencies)
	distances := map[string]int{}
	for _, imported := range p.pass.Pkg.Imports() {
		var c closure
		p.pass.ImportPackageFact(imported, &c)
		if i := slices.IndexFunc(c.Units, func(u unit) bool { return u.Package == p.origins[file].pkg }); i >= 0 {
			distances[imported.Path()] = c.Units[i].Distance
		}
	}
	for _, tree := range p.trees {
		for _, spec := range tree.Imports {
			written, _ := strconv.Unquote(spec.Path.Value) // the package has been checked
			if distance, leads := distances[written]; leads && distance < nearest {
				best, nearest = spec, distance
			}
		}
	}
	return best
}
