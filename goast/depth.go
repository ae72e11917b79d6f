package goast

import (
	"fmt"
	"go/scanner"
	"go/token"

	"github.com/agentlint/agentlint/internal/limit"
)

// checkDepth refuses nesting that would make the type checker crawl. A rough
// count over the bytes clears nearly every file without scanning it.
func checkDepth(source []byte) error {
	depth, deepest := 0, 0
	for _, c := range source {
		switch c {
		case '(', '[', '{':
			depth++
			deepest = max(deepest, depth)
		case ')', ']', '}':
			depth = max(depth-1, 0)
		}
	}
	if deepest <= limit.Brackets {
		return nil
	}
	var s scanner.Scanner
	s.Init(token.NewFileSet().AddFile("", -1, len(source)), source, nil, 0)
	for depth = 0; depth <= limit.Brackets; {
		switch _, tok, _ := s.Scan(); tok {
		case token.LPAREN, token.LBRACK, token.LBRACE:
			depth++
		case token.RPAREN, token.RBRACK, token.RBRACE:
			depth--
		case token.EOF:
			return nil
		}
	}
	return fmt.Errorf("its brackets nest more than %d levels deep", limit.Brackets)
}
