package goast

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"github.com/agentlint/agentlint/internal/ir"
)

// A target is where break and continue go. next is -1 for a switch.
type target struct {
	label      string
	next, done int32
}

func (l *lowerer) stmts(list []ast.Stmt) {
	l.open()
	for _, s := range list {
		l.stmt(s, "")
	}
	l.close()
}

func (l *lowerer) stmt(s ast.Stmt, label string) {
	switch s := s.(type) {
	case nil:
	case *ast.BlockStmt:
		l.stmts(s.List)
	case *ast.LabeledStmt:
		l.b.StartLoop(l.label(s.Label.Name))
		l.stmt(s.Stmt, s.Label.Name)
	case *ast.IfStmt:
		l.ifStmt(s)
	case *ast.ForStmt:
		l.forStmt(s, label)
	case *ast.RangeStmt:
		l.rangeStmt(s, label)
	case *ast.SwitchStmt:
		l.switchStmt(s, label)
	case *ast.TypeSwitchStmt:
		l.typeSwitch(s, label)
	case *ast.SelectStmt:
		l.selectStmt(s, label)
	case *ast.DeclStmt:
		if decl, ok := s.Decl.(*ast.GenDecl); ok {
			l.genDecl(decl)
		}
	default:
		l.header(s.Pos(), s.End())
		l.simple(s)
	}
}

func (l *lowerer) simple(s ast.Stmt) {
	switch s := s.(type) {
	case *ast.ExprStmt:
		l.expr(s.X)
	case *ast.GoStmt:
		l.expr(s.Call)
	case *ast.DeferStmt:
		l.expr(s.Call)
	case *ast.SendStmt:
		l.b.Emit(ir.Store, ir.Each, l.span(s), l.expr(s.Chan), l.expr(s.Value))
	case *ast.IncDecStmt:
		l.assign(s.X, l.b.Emit(ir.Compute, ir.Convert, l.span(s), l.expr(s.X)), token.ASSIGN)
	case *ast.AssignStmt:
		if s.Tok != token.ASSIGN && s.Tok != token.DEFINE {
			l.assign(s.Lhs[0], l.binary(s.Tok, l.span(s), l.expr(s.Lhs[0]), l.expr(s.Rhs[0])), token.ASSIGN)
			return
		}
		values := l.values(s.Rhs, len(s.Lhs))
		for i, left := range s.Lhs {
			l.assign(left, values[i], s.Tok)
		}
	case *ast.ReturnStmt:
		l.returns(s)
	case *ast.BranchStmt:
		l.branch(s)
	}
}

func (l *lowerer) returns(s *ast.ReturnStmt) {
	if len(s.Results) > 0 || len(l.results) == 0 {
		l.b.Return(l.span(s), l.values(s.Results, max(len(l.results), 1))...)
		return
	}
	values := make([]ir.Value, len(l.results))
	for i, x := range l.results {
		if x != nil {
			values[i] = l.b.Read(x, l.span(s))
		} else {
			values[i] = l.expr(nil)
		}
	}
	l.b.Return(l.span(s), values...)
}

func (l *lowerer) assign(left ast.Expr, v ir.Value, how token.Token) {
	switch e := ast.Unparen(left).(type) {
	case *ast.Ident:
		x, _ := l.resolve(e.Name)
		switch {
		case how == token.DEFINE || e.Name == "_":
			l.define(e, v)
		case x != nil:
			l.b.Write(x, v, l.span(e))
		default:
			l.b.Emit(ir.SetGlobal, e.Name, l.span(e), v)
		}
	case *ast.SelectorExpr:
		l.b.Emit(ir.Store, e.Sel.Name, l.span(e), l.receiver(e.X), v)
	case *ast.IndexExpr:
		l.element(ir.Store, e, v)
	case *ast.StarExpr:
		l.b.Emit(ir.Store, ir.Whole, l.span(e), l.expr(e.X), v)
	}
}

// label returns a label's block, which stays open for gotos until the function ends.
func (l *lowerer) label(name string) int32 {
	if _, seen := l.labels[name]; !seen {
		if l.labels == nil {
			l.labels = map[string]int32{}
		}
		l.labels[name] = l.b.NewBlock()
	}
	return l.labels[name]
}

func (l *lowerer) branch(s *ast.BranchStmt) {
	if s.Tok == token.GOTO && s.Label != nil {
		l.b.Jump(l.label(s.Label.Name))
		return
	}
	for _, t := range slices.Backward(l.targets) {
		switch {
		case s.Label != nil && s.Label.Name != t.label:
		case s.Tok == token.BREAK:
			l.b.Jump(t.done)
			return
		case s.Tok == token.CONTINUE && t.next >= 0:
			l.b.Jump(t.next)
			return
		}
	}
}

func (l *lowerer) cond(e ast.Expr, then, otherwise int32) {
	switch e := ast.Unparen(e).(type) {
	case *ast.UnaryExpr:
		if e.Op == token.NOT {
			l.cond(e.X, otherwise, then)
			return
		}
	case *ast.BinaryExpr:
		if e.Op == token.LAND || e.Op == token.LOR {
			next := l.b.NewBlock()
			if e.Op == token.LAND {
				l.cond(e.X, next, otherwise)
			} else {
				l.cond(e.X, then, next)
			}
			l.b.Start(next)
			l.cond(e.Y, then, otherwise)
			return
		}
	}
	l.b.If(l.expr(e), l.span(e), then, otherwise)
}

func (l *lowerer) ifStmt(s *ast.IfStmt) {
	l.header(s.Pos(), s.Body.Lbrace)
	l.open()
	l.stmt(s.Init, "")
	then, otherwise, done := l.b.NewBlock(), l.b.NewBlock(), l.b.NewBlock()
	l.cond(s.Cond, then, otherwise)
	l.b.Start(then)
	l.stmts(s.Body.List)
	l.b.Jump(done)
	l.b.Start(otherwise)
	l.stmt(s.Else, "")
	l.b.Jump(done)
	l.b.Start(done)
	l.close()
}

func (l *lowerer) body(list []ast.Stmt, t target) {
	l.targets = append(l.targets, t)
	l.stmts(list)
	l.targets = l.targets[:len(l.targets)-1]
}

func (l *lowerer) forStmt(s *ast.ForStmt, label string) {
	l.header(s.Pos(), s.Body.Lbrace)
	l.open()
	l.stmt(s.Init, "")
	head, post, done := l.b.NewBlock(), l.b.NewBlock(), l.b.NewBlock()
	l.b.StartLoop(head)
	if s.Cond != nil {
		body := l.b.NewBlock()
		l.cond(s.Cond, body, done)
		l.b.Start(body)
	}
	l.body(s.Body.List, target{label, post, done})
	l.b.Jump(post)
	l.b.Start(post)
	l.stmt(s.Post, "")
	l.b.Jump(head)
	l.b.Seal(head)
	l.b.Start(done)
	l.close()
}

func (l *lowerer) rangeStmt(s *ast.RangeStmt, label string) {
	l.header(s.Pos(), s.Body.Lbrace)
	l.open()
	span, collection := l.span(s.X), l.expr(s.X)
	head, done := l.b.NewBlock(), l.b.NewBlock()
	l.b.StartLoop(head)
	l.b.Require(l.b.Emit(ir.Compute, ir.More, span, collection), span, done)
	key, value := ir.Key, ir.Each
	var flags [2]ir.Flags
	switch l.underlying(s.X).(type) {
	case *types.Map:
		value = ir.Any
	case *types.Slice, *types.Array, *types.Basic:
		flags[0] = ir.Scalar
	default:
		if s.Value == nil {
			key = ir.Each // a channel or an iterator
		}
	}
	for i, left := range []ast.Expr{s.Key, s.Value} {
		if id, isName := left.(*ast.Ident); left != nil && (!isName || id.Name != "_") {
			l.assign(left, l.b.Flag(l.b.Emit(ir.Load, []string{key, value}[i], l.span(left), collection), flags[i]), s.Tok)
		}
	}
	l.body(s.Body.List, target{label, head, done})
	l.b.Jump(head)
	l.b.Seal(head)
	l.b.Start(done)
	l.close()
}
