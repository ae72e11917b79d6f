package goast

import (
	"fmt"
	"go/ast"
	"go/scanner"
	"go/token"
	"slices"

	"github.com/agentlint/agentlint/internal/limit"
)

// maxNumbers is where a table of numbers, such as an embedded image, is cut. It holds no text.
const maxNumbers = 256

var (
	errBrackets = fmt.Errorf("its brackets nest more than %d levels deep", limit.Brackets)
	errDepth    = fmt.Errorf("its syntax nests more than %d levels deep", limit.TreeDepth)
)

// A survey is what one walk over a package's trees learns before they are checked.
type survey struct {
	*importer
	trees       []*ast.File
	expressions int
	constants   []*ast.ValueSpec // at any level
}

// add walks a file. It refuses nesting that would make the type checker crawl.
func (s *survey) add(tree *ast.File) (err error) {
	brackets := []int{0} // for each open node, how many brackets enclose its children
	ast.Inspect(tree, func(n ast.Node) bool {
		if n == nil {
			brackets = brackets[:len(brackets)-1]
			return false
		}
		depth := brackets[len(brackets)-1]
		switch n := n.(type) {
		case *ast.ParenExpr, *ast.BlockStmt, *ast.FieldList:
			depth++
		case *ast.CompositeLit:
			depth++
			if len(n.Elts) > maxNumbers && !slices.ContainsFunc(n.Elts, notNumber) {
				n.Elts = n.Elts[:maxNumbers]
			}
		case *ast.GenDecl:
			for _, spec := range n.Specs {
				if value, ok := spec.(*ast.ValueSpec); ok && n.Tok == token.CONST {
					s.constants = append(s.constants, value)
				}
			}
		}
		switch {
		case depth > limit.Brackets:
			err = errBrackets
		case len(brackets) > limit.TreeDepth:
			err = errDepth
		}
		if err != nil {
			return false
		}
		if _, ok := n.(ast.Expr); ok {
			s.expressions++
		}
		s.see(n)
		brackets = append(brackets, depth)
		return true
	})
	if err == nil {
		s.trees = append(s.trees, tree)
	}
	return err
}

func notNumber(e ast.Expr) bool {
	literal, ok := e.(*ast.BasicLit)
	return !ok || literal.Kind == token.STRING || literal.Kind == token.CHAR
}

// tooDeep measures the brackets of a file that has no usable tree.
func tooDeep(source []byte) bool {
	var s scanner.Scanner
	s.Init(token.NewFileSet().AddFile("", -1, len(source)), source, nil, 0)
	for depth := 0; depth <= limit.Brackets; {
		switch _, tok, _ := s.Scan(); tok {
		case token.LPAREN, token.LBRACK, token.LBRACE:
			depth++
		case token.RPAREN, token.RBRACK, token.RBRACE:
			depth = max(depth-1, 0)
		case token.EOF:
			return false
		}
	}
	return true
}

// hideConstants keeps from the type checker the values that it must not fold,
// and returns the function that puts them back. They are lowered as variables.
//
// One kind is declared twice, as in shell_unix.go and shell_windows.go, where
// the first would stand for both. The other extends another constant, by which
// sixty short lines can spell a string that no memory holds.
func (s *survey) hideConstants() (restore func()) {
	hidden := map[*ast.ValueSpec][]ast.Expr{}
	hide := func(spec *ast.ValueSpec) {
		if hidden[spec] != nil || len(spec.Values) == 0 {
			return
		}
		hidden[spec], spec.Values = spec.Values, nil
		for _, value := range hidden[spec] {
			spec.Values = append(spec.Values, &ast.BadExpr{From: value.Pos(), To: value.End()})
		}
	}
	for _, spec := range s.constants {
		if joinsConstants(spec) {
			hide(spec)
		}
	}
	first := map[string]*ast.ValueSpec{}
	for _, tree := range s.trees {
		for _, spec := range packageConstants(tree) {
			for _, id := range spec.Names {
				if first[id.Name] == nil {
					first[id.Name] = spec
				} else if id.Name != "_" {
					hide(first[id.Name])
				}
			}
		}
	}
	return func() {
		for spec, values := range hidden {
			spec.Values = values
		}
	}
}

func packageConstants(tree *ast.File) (specs []*ast.ValueSpec) {
	for _, decl := range tree.Decls {
		if decl, ok := decl.(*ast.GenDecl); ok && decl.Tok == token.CONST {
			for _, spec := range decl.Specs {
				if value, ok := spec.(*ast.ValueSpec); ok {
					specs = append(specs, value)
				}
			}
		}
	}
	return specs
}

func joinsConstants(spec *ast.ValueSpec) bool {
	names, sum, text := 0, false, false
	for _, value := range spec.Values {
		ast.Inspect(value, func(n ast.Node) bool {
			switch n := n.(type) {
			case *ast.BinaryExpr:
				sum = sum || n.Op == token.ADD
			case *ast.BasicLit:
				text = text || n.Kind == token.STRING
			case *ast.CallExpr:
				names-- // its callee is no constant
			case *ast.SelectorExpr:
				names++
				return false
			case *ast.Ident:
				if n.Name != "iota" {
					names++
				}
			}
			return true
		})
	}
	return sum && (names > 1 || names == 1 && text)
}
