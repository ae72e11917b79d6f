package guard

import (
	"slices"

	"github.com/agentlint/agentlint/internal/ir"
	"github.com/agentlint/agentlint/internal/limit"
	"github.com/agentlint/agentlint/internal/link"
	"github.com/agentlint/agentlint/internal/model"
	"github.com/agentlint/agentlint/internal/vocabulary"
)

// approvalsOf returns the calls in a function that ask a person and heed the answer.
func (a *Analyzer) approvalsOf(fn *link.Func) []ir.Value {
	known := a.about(fn)
	if known.approvals == nil {
		known.approvals = []ir.Value{}
		for c := range fn.Calls() {
			if c.Instr().Op == ir.Call && Asks(c, 2) && (isHeeded(c.Ref, limit.Depth) || slices.ContainsFunc(c.Edges, raises)) {
				known.approvals = append(known.approvals, c.V)
			}
		}
	}
	return known.approvals
}

// Asks reports whether a call asks a person, itself or within some levels of callees.
func Asks(c *link.Call, depth int) bool {
	if c.Op() == model.Ask {
		return true
	}
	if c.Row == nil && c.Instr().Op == ir.Call && c.Instr().Flags&ir.Literal == 0 && !slices.ContainsFunc(c.Edges, func(e link.Edge) bool { return e.New != nil }) {
		name := c.Name()
		if receiver := c.Receiver(); receiver.Valid() && (name == "Request" || name == "request" || name == "Ask" || name == "ask") {
			name = receiver.Instr().Name + " " + name
		}
		if vocabulary.Approval.In(name) {
			return true
		}
	}
	if depth == 0 || len(c.Edges) != 1 || c.Edges[0].Fn == nil || len(c.Edges[0].Fn.Instrs) > limit.Members {
		return false
	}
	for inner := range c.Edges[0].Fn.Calls() {
		if Asks(inner, depth-1) {
			return true
		}
	}
	return false
}

func raises(e link.Edge) bool {
	return e.Fn != nil && slices.ContainsFunc(e.Fn.Blocks, func(b ir.Block) bool {
		return e.Fn.Instrs[b.Last].Op == ir.Raise && len(b.Succs) == 0 && len(b.Preds) > 0
	})
}

// isHeeded reports whether an answer is kept, or decides more than what is logged.
func isHeeded(answer link.Ref, depth int) bool {
	return depth == 0 || slices.ContainsFunc(answer.Fn.Uses(answer.V), func(user ir.Value) bool {
		switch r := answer.At(user); {
		case r.Op() == model.Log:
			return false
		case r.Instr().Op == ir.If:
			sides := r.Fn.Blocks[r.Instr().Block].Succs
			join := afterLogging(r.Fn, sides[0])
			return join != afterLogging(r.Fn, sides[1]) || len(r.Fn.Blocks[join].Phis) > 0
		case r.Instr().Op == ir.Compute, r.Instr().Op == ir.Load, r.Op() == model.Text, r.Op() == model.TrimLeft:
			return isHeeded(r, depth-1)
		}
		return true
	})
}

// afterLogging returns the block that one side of a branch goes on to, if it does nothing but log, and else that side.
func afterLogging(fn *link.Func, side int32) int32 {
	if len(fn.Blocks[side].Preds) > 1 || fn.Terminator(side).Op != ir.Jump {
		return side
	}
	for v, in := range fn.Code(side) {
		if in.Op == ir.Call && fn.CallAt(v).Op() != model.Log || in.Op == ir.Store || in.Op == ir.SetCell {
			return side
		}
	}
	return fn.Blocks[side].Succs[0]
}
