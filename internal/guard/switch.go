package guard

import (
	"slices"

	"github.com/agentlint/agentlint/internal/constant"
	"github.com/agentlint/agentlint/internal/ir"
	"github.com/agentlint/agentlint/internal/limit"
	"github.com/agentlint/agentlint/internal/link"
	"github.com/agentlint/agentlint/internal/model"
	"github.com/agentlint/agentlint/internal/vocabulary"
	"github.com/agentlint/agentlint/sinks"
)

// A toggle is a branch on a setting, with checks on one side only.
type toggle struct {
	skip int32 // the other side
	rank rank  // unreachable if the default takes the checks, ordinary if it skips them
}

func (p *pass) findSwitches(tests []ir.Value) {
	for _, block := range p.fn.Flow().Order {
		end, succs := p.fn.Terminator(block), p.fn.Blocks[block].Succs
		if len(tests) == 0 || end.Op != ir.If || p.relationOf(end.Args[0]) != unrelated || p.judgesHolder(end.Args[0]) || p.isLoop(block) {
			continue
		}
		under := func(side int32) (found []ir.Value) {
			for _, v := range tests {
				if len(p.fn.Blocks[side].Preds) <= 1 && p.fn.Flow().Dominates(side, p.fn.Instrs[v].Block) {
					found = append(found, v)
				}
			}
			return found
		}
		then, otherwise := under(succs[0]), under(succs[1])
		if len(then) > 0 && len(otherwise) == 0 {
			p.addSwitch(block, succs[1], true, then)
		} else if len(otherwise) > 0 && len(then) == 0 {
			p.addSwitch(block, succs[0], false, otherwise)
		}
	}
}

// checks tells the facts of a real check from those of a test for emptiness.
func (p *pass) checks(f Facts) bool {
	return f.notes != nil || f.Cleared != 0 && f.Cleared != sinks.Everything || f.Marks&(Approved|Resolved) != 0
}

func (p *pass) addSwitch(block, skip int32, checksWhen bool, tests []ir.Value) {
	condition := p.value(p.fn.Terminator(block).Args[0])
	setting, t := Setting(condition.Ref), toggle{skip: skip}
	definitions := p.Definitions(condition)
	switch on, known := p.Truth(condition); {
	case known && definitions[0].Fn.Is(definitions[0].V, ir.Bool):
		if on == checksWhen {
			t.rank = unreachable
		}
	case slices.ContainsFunc(p.Definitions(condition.With(setting)), func(d constant.Value) bool { return p.Supplied(d.At(d.Place().Root)) }):
		return
	case vocabulary.Switch.In(condition.Span().Text()), vocabulary.Switch.In(setting.Span().Text()), p.feeds(setting, tests):
		t.rank = waived
	default:
		return
	}
	remember(&p.switches, block, t)
}

// Setting returns the value that a condition such as "len(x) > 0" or "x is None" is about.
func Setting(condition link.Ref) link.Ref {
	for {
		switch in := condition.Instr(); {
		case in.Op == ir.Compute && len(in.Args) > 0 && (len(in.Args) == 1 || condition.Arg(1).Instr().Op == ir.Const):
			condition = condition.Arg(0)
		case condition.Op() == model.None && len(in.Args) == 2:
			condition = condition.Arg(1)
		default:
			return condition
		}
	}
}

// feeds reports whether a setting is what the tests compare with, as in "if root: check(path, root)".
func (p *pass) feeds(setting link.Ref, tests []ir.Value) bool {
	want, work, seen := setting.Place(), slices.Clone(tests), map[ir.Value]bool{}
	for len(work) > 0 && len(seen) < limit.Members {
		r := setting.At(work[0])
		if work = work[1:]; seen[r.V] {
			continue
		}
		seen[r.V] = true
		place := r.Place()
		if a, b := r.At(place.Root).Instr(), r.At(want.Root).Instr(); slices.Equal(place.Path, want.Path) &&
			(place.Root == want.Root || a.Op == b.Op && (a.Op == ir.Global || a.Op == ir.Cell) && a.Name == b.Name && a.Aux == b.Aux) {
			return true
		}
		if p.relationOf(r.V) != itself {
			work = append(work, r.Instr().Args...)
		}
	}
	return false
}
