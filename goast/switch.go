package goast

import (
	"go/ast"
	"go/token"

	"github.com/agentlint/agentlint/internal/ir"
)

// cases lowers the clauses of a switch: first every test, then every body.
func (l *lowerer) cases(body *ast.BlockStmt, label string, test func(e ast.Expr, then, otherwise int32), enter func(*ast.CaseClause)) {
	done := l.b.NewBlock()
	fallback := done
	var clauses []*ast.CaseClause
	var blocks []int32
	for _, s := range body.List {
		clause, ok := s.(*ast.CaseClause)
		if !ok {
			continue
		}
		l.header(clause.Pos(), clause.Colon)
		block := l.b.NewBlock()
		clauses, blocks = append(clauses, clause), append(blocks, block)
		if clause.List == nil {
			fallback = block
		}
		for _, e := range clause.List {
			next := l.b.NewBlock()
			test(e, block, next)
			l.b.Start(next)
		}
	}
	l.b.Jump(fallback)
	for i, clause := range clauses {
		l.b.Start(blocks[i])
		l.open()
		enter(clause)
		l.body(clause.Body, target{label, -1, done})
		l.close()
		next := done
		if n := len(clause.Body); n > 0 && i+1 < len(blocks) {
			if last, ok := clause.Body[n-1].(*ast.BranchStmt); ok && last.Tok == token.FALLTHROUGH {
				next = blocks[i+1]
			}
		}
		l.b.Jump(next)
	}
	l.b.Start(done)
}

func (l *lowerer) switchStmt(s *ast.SwitchStmt, label string) {
	l.header(s.Pos(), s.Body.Lbrace)
	l.open()
	l.stmt(s.Init, "")
	test := l.cond
	if s.Tag != nil {
		tag := l.expr(s.Tag)
		test = func(e ast.Expr, then, otherwise int32) {
			l.b.If(l.b.Emit(ir.Compute, ir.Eq, l.span(e), tag, l.expr(e)), l.span(e), then, otherwise)
		}
	}
	l.cases(s.Body, label, test, func(*ast.CaseClause) {})
	l.close()
}

func (l *lowerer) typeSwitch(s *ast.TypeSwitchStmt, label string) {
	l.header(s.Pos(), s.Body.Lbrace)
	l.open()
	l.stmt(s.Init, "")
	var name, subject ast.Expr
	switch assign := s.Assign.(type) {
	case *ast.ExprStmt:
		subject = assign.X
	case *ast.AssignStmt:
		name, subject = assign.Lhs[0], assign.Rhs[0]
	}
	v := l.expr(subject)
	l.cases(s.Body, label, func(e ast.Expr, then, otherwise int32) {
		l.b.If(l.b.Emit(ir.Compute, ir.Convert, l.span(e), v), l.span(e), then, otherwise)
	}, func(clause *ast.CaseClause) {
		narrowed := v
		if len(clause.List) == 1 {
			narrowed = l.convert(v, clause.List[0], l.span(clause.List[0]))
		}
		l.assign(name, narrowed, token.DEFINE)
	})
	l.close()
}

func (l *lowerer) selectStmt(s *ast.SelectStmt, label string) {
	done := l.b.NewBlock()
	for i, clause := range s.Body.List {
		comm, ok := clause.(*ast.CommClause)
		if !ok {
			continue
		}
		span, next := l.between(comm.Pos(), comm.Colon), l.b.NewBlock()
		if i+1 < len(s.Body.List) {
			l.b.Require(l.b.Emit(ir.Compute, ir.Opaque, span), span, next)
		}
		l.open()
		l.stmt(comm.Comm, "")
		l.body(comm.Body, target{label, -1, done})
		l.close()
		l.b.Jump(done)
		l.b.Start(next)
	}
	l.b.Jump(done)
	l.b.Start(done)
}
