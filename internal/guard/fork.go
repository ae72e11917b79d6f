package guard

import (
	"slices"

	"github.com/agentlint/agentlint/internal/constant"
	"github.com/agentlint/agentlint/internal/ir"
	"github.com/agentlint/agentlint/internal/model"
	"github.com/agentlint/agentlint/sinks"
)

// A fork is a branch that picks how to respell the subject, and refuses nothing:
// "if path.startswith('/old/'): path = path[4:]". What it shows still holds, but it is no check to blame or to miss.

// unchecked drops, from what a fork shows, the record of a check.
func unchecked(f Facts) Facts {
	if f.Cleared != sinks.Everything {
		f.Cleared, f.Marks, f.notes = f.Cleared&^sinks.Program, f.Marks&^(Listed|Contained), nil
	}
	return f
}

// isFork reports whether the subject's text goes on from both sides of a branch.
func (p *pass) isFork(block int32) bool {
	is, seen := p.forks[block]
	if !seen {
		is = p.rejoins(block) || p.onlyReturnsText(block)
		remember(&p.forks, block, is)
	}
	return is
}

// decidesFork reports whether a test is used only to pick a side of a fork.
func (p *pass) decidesFork(test ir.Value) bool {
	users := p.fn.Uses(test)
	if len(users) != 1 {
		return false
	}
	in := &p.fn.Instrs[users[0]]
	return in.Op == ir.If && p.isFork(in.Block) || in.Op == ir.Compute && in.Name == ir.Not && p.decidesFork(users[0])
}

// rejoins reports whether the two sides of a branch each give a phi some form of the subject.
func (p *pass) rejoins(branch int32) bool {
	flow, sides := p.fn.Flow(), p.fn.Blocks[branch].Succs
	for at := range p.fn.Blocks {
		join := &p.fn.Blocks[at]
		for _, phi := range join.Phis {
			if p.relationOf(phi) < derived || p.isLoop(int32(at)) {
				continue
			}
			gives := func(side int32) bool {
				for i, pred := range join.Preds {
					if (pred == branch && side == int32(at) || len(p.fn.Blocks[side].Preds) == 1 && flow.Dominates(side, pred)) && p.isText(p.fn.Instrs[phi].Args[i], 2) {
						return true
					}
				}
				return false
			}
			if gives(sides[0]) && gives(sides[1]) {
				return true
			}
		}
	}
	return false
}

// onlyReturnsText reports whether every way on from a block ends by returning some form of the subject.
func (p *pass) onlyReturnsText(from int32) (does bool) {
	for _, block := range p.fn.Flow().Order {
		end := p.fn.Terminator(block)
		if len(p.fn.Blocks[block].Succs) > 0 || !p.fn.Flow().Reaches(from, block) {
			continue
		}
		if end.Op != ir.Return || len(end.Args) == 0 || p.relationOf(end.Args[0]) < derived {
			return false
		}
		does = does || p.isText(end.Args[0], 2)
	}
	return does && !slices.ContainsFunc(p.fn.Instrs, func(in ir.Instr) bool { return in.Op == ir.Raise && p.fn.Flow().Reaches(from, in.Block) })
}

var respelling = []model.Op{
	model.Text, model.Replace, model.RegexReplace, model.TrimLeft, model.Part, model.RegexGroup, model.Format, model.Printf, model.PathJoin, model.PathClean, model.PathResolve, model.PathUnder,
}

// isText tells the subject, and text made from it, from a verdict or a message about it.
func (p *pass) isText(v ir.Value, depth int) bool {
	r := p.root.At(v)
	switch in := r.Instr(); {
	case p.relationOf(v) < derived:
		return false
	case p.relationOf(v) == itself, in.Op == ir.Compute && (in.Name == "/" || in.Name == ir.Slice):
		return true
	case in.Op == ir.Make && in.Name == ir.Tuple && slices.ContainsFunc(in.Args, func(arg ir.Value) bool { return p.fn.Is(arg, ir.Bool) || p.fn.Is(arg, ir.Nil) }):
		return false
	case in.Op == ir.Phi, in.Op == ir.Make && in.Name == ir.Tuple:
		return depth > 0 && slices.ContainsFunc(in.Args, func(arg ir.Value) bool { return p.isText(arg, depth-1) })
	case in.Op == ir.Concat, r.Op() == model.Format, r.Op() == model.Printf:
		return !constant.IsProse(r)
	}
	return slices.Contains(respelling, r.Op())
}
