package goast

import (
	"go/ast"
	"go/token"
	"go/types"
	"path"
	"regexp"
	"slices"
	"strings"
)

var version = regexp.MustCompile(`[./]v\d+(/|$)`)

// Unversioned drops the major version from an import path, so that one row serves all versions.
func Unversioned(importPath string) string {
	if !strings.Contains(importPath, "v") {
		return importPath
	}
	return version.ReplaceAllString(importPath, "$1")
}

func importPath(spec *ast.ImportSpec) string { return strings.Trim(spec.Path.Value, "\"`") }

// An importer stands in for absent dependencies. It declares each pkg.T that
// the files use as a type; rows supply everything else about outside packages.
type importer struct {
	local     func(string) *types.Package
	qualifier map[string]bool     // names that stand before a dot
	typeNames map[string][]string // by qualifier
	aliases   map[string][]string // by import path
	packages  map[string]*types.Package
}

func newImporter() *importer {
	return &importer{qualifier: map[string]bool{}, typeNames: map[string][]string{}, aliases: map[string][]string{}, packages: map[string]*types.Package{}}
}

// see notes what one node tells of the imported packages.
func (im *importer) see(n ast.Node) {
	switch n := n.(type) {
	case *ast.ImportSpec:
		if n.Name != nil && !slices.Contains(im.aliases[importPath(n)], n.Name.Name) {
			im.aliases[importPath(n)] = append(im.aliases[importPath(n)], n.Name.Name)
		}
	case *ast.SelectorExpr:
		if id, ok := n.X.(*ast.Ident); ok {
			im.qualifier[id.Name] = true
		}
	case *ast.Field:
		im.sawType(n.Type)
	case *ast.ValueSpec:
		im.sawType(n.Type)
	case *ast.TypeSpec:
		im.sawType(n.Type)
	case *ast.CompositeLit:
		im.sawType(n.Type)
	case *ast.TypeAssertExpr:
		im.sawType(n.Type)
	case *ast.ArrayType, *ast.MapType, *ast.ChanType:
		im.sawType(n)
	}
}

func (im *importer) sawType(e ast.Node) {
	switch e := e.(type) {
	case *ast.StarExpr:
		im.sawType(e.X)
	case *ast.ArrayType:
		im.sawType(e.Elt)
	case *ast.Ellipsis:
		im.sawType(e.Elt)
	case *ast.ChanType:
		im.sawType(e.Value)
	case *ast.MapType:
		im.sawType(e.Key)
		im.sawType(e.Value)
	case *ast.SelectorExpr:
		if id, ok := e.X.(*ast.Ident); ok {
			im.typeNames[id.Name] = append(im.typeNames[id.Name], e.Sel.Name)
		}
	}
}

// name guesses an absent package's name: the part of its path that the files use as one.
func (im *importer) name(importPath string) string {
	last := path.Base(Unversioned(importPath))
	parts := strings.FieldsFunc(last, func(r rune) bool { return r == '-' || r == '.' })
	for _, candidate := range append([]string{last, strings.ReplaceAll(strings.TrimPrefix(last, "go-"), "-", "")}, append(parts, path.Base(importPath))...) {
		if im.qualifier[candidate] {
			return candidate
		}
	}
	return last
}

// Import implements types.Importer.
func (im *importer) Import(importPath string) (*types.Package, error) {
	if p := im.local(importPath); p != nil {
		return p, nil
	}
	if importPath == "unsafe" {
		return types.Unsafe, nil
	}
	if im.packages[importPath] == nil {
		p := types.NewPackage(importPath, im.name(importPath))
		for _, qualifier := range append(im.aliases[importPath], p.Name()) {
			for _, name := range im.typeNames[qualifier] {
				if p.Scope().Lookup(name) == nil {
					obj := types.NewTypeName(token.NoPos, p, name, nil)
					types.NewNamed(obj, types.NewInterfaceType(nil, nil).Complete(), nil)
					p.Scope().Insert(obj)
				}
			}
		}
		p.MarkComplete()
		im.packages[importPath] = p
	}
	return im.packages[importPath], nil
}
