package guard

import (
	"slices"
	"strings"

	"github.com/agentlint/agentlint/internal/constant"
	"github.com/agentlint/agentlint/internal/ir"
	"github.com/agentlint/agentlint/internal/link"
	"github.com/agentlint/agentlint/internal/model"
	"github.com/agentlint/agentlint/internal/vocabulary"
	"github.com/agentlint/agentlint/sinks"
)

// A Standing says whether a check protects a point of its function.
type Standing uint8

// The standings.
const (
	Enforced  Standing = iota // every way to the point passes it, unless the operator says otherwise
	Dropped                   // it runs, but its verdict cannot stop the point
	Off                       // it is behind a switch that is off
	Bypassed                  // some way to the point goes around it
	Elsewhere                 // it protects only other points
)

// A Check is a call or a comparison that could keep a value from a point.
type Check struct {
	link.Ref
	Standing
	Facts  Facts    // what its best outcome proves
	Switch link.Ref // the setting, if it is Off
	Chosen bool     // if it is Bypassed: the model or the platform picks the way
	Why    string   // what becomes of the verdict, if it is Dropped
}

// Checks returns the checks that a value's function makes of it, and how each stands to a point.
// Every call must pass the same test of which are wanted.
func (a *Analyzer) Checks(r link.Ref, path []string, family sinks.Grammar, point ir.Value, wanted func(Check) bool) []Check {
	var checks []Check
	for p := range a.passesFor(r, path, family, 0) {
		if p.standings == nil {
			p.standings = map[ir.Value][]Check{}
			for v := range p.fn.Instrs {
				if facts, is := p.proves(r.At(ir.Value(v))); is {
					p.found = append(p.found, Check{Ref: r.At(ir.Value(v)), Facts: facts})
				}
			}
		}
		if _, seen := p.standings[point]; !seen {
			p.standings[point] = nil
			for _, c := range p.found {
				if c.V != point && wanted(c) {
					p.standings[point] = append(p.standings[point], p.stand(c, point))
				}
			}
		}
		checks = append(checks, p.standings[point]...)
	}
	return checks
}

var verdicts = []question{
	{outcome: truth(true)}, {outcome: truth(false)}, {outcome: outcome{kind: isNil}},
	{outcome: truth(true), selector: "0"}, {outcome: outcome{kind: isNil}, result: 1},
}

// proves returns what the best outcome of a value proves of the subject, and whether that makes it a check.
func (p *pass) proves(r link.Ref) (facts Facts, isCheck bool) {
	c := r.Call()
	asks := slices.Contains(p.approvalsOf(p.fn), r.V)
	if op := r.Instr().Op; !asks && (op != ir.Call && op != ir.Compute || !p.derives(r) || p.relationOf(r.V) == itself) {
		return facts, false
	}
	if p.decidesFork(r.V) {
		return facts, false
	}
	named := c != nil && c.Row == nil && c.Instr().Flags&ir.Literal == 0 && (vocabulary.Validator.In(c.Name()) || vocabulary.Protection.In(c.Name()))
	facts = p.effectOf(r.V)
	for _, q := range verdicts {
		// Whatever a branch depends on has been read. Only its name suggests that another call is a check.
		f := p.tests[p.key(q.of(r.V))]
		if named || c != nil && len(c.Edges) > 0 && len(p.fn.Uses(r.V)) == 0 {
			f = p.test(q.of(r.V))
		}
		if p.checks(f) && !f.Unreachable() || f.Marks&Contained != 0 && f != harmless {
			facts = facts.And(f)
		}
	}
	return facts.Settled(), asks || named || p.checks(facts)
}

func (p *pass) stand(c Check, point ir.Value) Check {
	if !p.fn.Flow().Precedes(c.V, point) {
		if !p.isWaived(c.V, point) {
			c.Standing = Elsewhere
		}
	} else if held := p.before(point); held.Marks&c.Facts.Marks&(Listed|Contained) != 0 && slices.ContainsFunc(c.Facts.notes.list(), held.notes.has) {
		c.Standing = Enforced
	} else if c.Switch = p.switchedOff(c.Instr().Block); c.Switch.Valid() && !p.fn.Flow().AlwaysPrecedes(c.V, point) {
		c.Standing = Off
	} else if c.Why = p.dropped(c.Ref, point); c.Why != "" {
		c.Standing = Dropped
	} else if p.avoids(c.V, point) {
		c.Standing, c.Chosen = Bypassed, p.isChosen(c.Instr().Block)
	}
	return c
}

// isChosen reports whether a flag of the model's, or the platform, decides if a block runs.
func (p *pass) isChosen(block int32) bool {
	for ; block > 0; block = p.fn.Flow().Idom[block] {
		if from, ok := p.fn.Branch(block); ok {
			setting := Setting(p.root.At(p.fn.Terminator(from).Args[0]))
			if !p.derives(setting) && (p.Supplied(setting) || vocabulary.Platform.Is(setting.Span().Text())) {
				return true
			}
		}
	}
	return false
}

// switchedOff returns the setting whose default keeps a block from running, if there is one.
func (p *pass) switchedOff(block int32) link.Ref {
	for ; block > 0; block = p.fn.Flow().Idom[block] {
		if from, ok := p.fn.Branch(block); ok {
			condition := p.value(p.fn.Terminator(from).Args[0])
			if on, known := p.Truth(condition); known && on != (block == p.fn.Blocks[from].Succs[0]) {
				return condition.Ref
			}
		}
	}
	return link.Ref{}
}

// avoids reports whether a way leads to a point without passing a check, or anything that stands in for it.
func (p *pass) avoids(check, point ir.Value) bool {
	block := p.fn.Instrs[check].Block
	return p.reaches(0, point, block, func(from, to int32) bool {
		if t, isSwitch := p.switches[from]; isSwitch && to == t.skip {
			return false
		}
		if p.isLoop(from) && to == p.fn.Blocks[from].Succs[1] && p.fn.Flow().Dominates(p.fn.Blocks[from].Succs[0], block) {
			return false
		}
		facts := p.along(from, to)
		return facts.rank < waived && facts.Marks&(Listed|Contained|Approved) == 0
	})
}

// isWaived reports whether a mode of approval, which the operator sets, chooses between a check and a point.
func (p *pass) isWaived(check, point ir.Value) bool {
	flow := p.fn.Flow()
	for block := p.fn.Instrs[point].Block; block > 0 && !flow.Dominates(block, p.fn.Instrs[check].Block); block = flow.Idom[block] {
		if from, ok := p.fn.Branch(block); ok {
			condition := p.root.At(p.fn.Terminator(from).Args[0])
			if !p.derives(condition) && !p.Supplied(Setting(condition)) && vocabulary.Unattended.In(condition.Span().Text()) {
				return true
			}
		}
	}
	return false
}

// reaches reports whether permitted edges lead from a block to a point without entering another block.
func (p *pass) reaches(start int32, point ir.Value, barrier int32, permitted func(from, to int32) bool) bool {
	seen := map[int32]bool{barrier: true}
	for work := []int32{start}; len(work) > 0; work = work[1:] {
		if block := work[0]; !seen[block] {
			if seen[block] = true; block == p.fn.Instrs[point].Block {
				return true
			}
			for _, next := range p.fn.Blocks[block].Succs {
				if permitted == nil || permitted(block, next) {
					work = append(work, next)
				}
			}
		}
	}
	return false
}

// dropped says why a check cannot stop a point, or nothing if it can.
func (p *pass) dropped(check link.Ref, point ir.Value) string {
	block := check.Instr().Block
	c, effect := check.Call(), p.effectOf(check.V)
	if effect.Cleared != 0 || effect.Marks != 0 || c != nil && (len(c.Edges) == 0 && c.Row == nil || slices.ContainsFunc(c.Edges, raises) || GivesNothing(c)) {
		preds := p.fn.Blocks[block].Preds
		if effect.says() && len(preds) == 1 && p.fn.Terminator(preds[0]).Op == ir.Try && p.reaches(p.fn.Blocks[preds[0]].Succs[1], point, block, nil) &&
			!p.before(point).says() && len(p.fn.Uses(check.V)) == 0 {
			return "its exception is swallowed"
		}
		return ""
	}
	why := "its verdict is dropped"
	for work := []ir.Value{check.V}; len(work) > 0; work = work[1:] {
		for _, user := range p.fn.Uses(work[0]) {
			switch r := check.At(user); {
			case r.Instr().Op == ir.If:
				if work[0] == check.V || p.fn.Instrs[work[0]].Name == ir.Not && p.fn.Instrs[work[0]].Args[0] == check.V {
					if returnsPairs(check.Call()) {
						return "it returns a pair, which is always true"
					}
				}
				if !p.onlyLogs(r.Instr().Block, point, block) {
					return ""
				}
				why = "its verdict is only logged"
			case r.Op() == model.Log || r.Instr().Op == ir.Call && p.feedsLog(user):
				why = "its verdict is only logged"
			case r.Instr().Op == ir.Compute, r.Instr().Op == ir.Extract, r.Instr().Op == ir.Load, r.Original() != r && !p.MayRefuse(r.Call()):
				work = append(work, user)
			default:
				return ""
			}
		}
	}
	return why
}

// onlyLogs reports whether both sides of a branch go on to a point, having done nothing but log.
func (p *pass) onlyLogs(branch int32, point ir.Value, check int32) bool {
	flow := p.fn.Flow()
	for _, side := range p.fn.Blocks[branch].Succs {
		if !p.reaches(side, point, check, nil) {
			return false
		}
		for _, block := range flow.Order {
			for _, phi := range p.fn.Blocks[block].Phis {
				if p.fn.Instrs[phi].Op == ir.Phi && flow.Idom[block] == branch && len(p.fn.Uses(phi)) > 0 {
					return false
				}
			}
			if len(p.fn.Blocks[side].Preds) > 1 || !flow.Dominates(side, block) {
				continue
			}
			for v, in := range p.fn.Code(block) {
				if op := p.root.At(v).Op(); in.Op == ir.Call && op != model.Log && !p.feedsLog(v) || in.Op == ir.Store || in.Op == ir.SetCell || in.Op == ir.If {
					return false
				}
			}
		}
	}
	return true
}

// feedsLog reports whether a value is computed only to be logged.
func (p *pass) feedsLog(v ir.Value) bool {
	users := p.fn.Uses(v)
	return len(users) == 1 && (p.root.At(users[0]).Op() == model.Log || p.fn.Instrs[users[0]].Op == ir.Concat && p.feedsLog(users[0]))
}

// GivesNothing reports whether a callee has no verdict to drop, so that it can only refuse by raising.
func GivesNothing(c *link.Call) bool {
	return slices.ContainsFunc(c.Edges, func(e link.Edge) bool {
		return e.Fn != nil && !slices.ContainsFunc(constant.Returned(e.Fn, 0, nil), func(v constant.Value) bool { return !v.Fn.Is(v.V, ir.Nil) })
	})
}

func returnsPairs(c *link.Call) bool {
	if c == nil || len(c.Edges) != 1 || c.Edges[0].Fn == nil {
		return false
	}
	results := constant.Returned(c.Edges[0].Fn, 0, nil)
	return len(results) > 0 && !slices.ContainsFunc(results, func(v constant.Value) bool {
		return v.Instr().Op != ir.Make || v.Instr().Name != ir.Tuple || len(v.Instr().Args) == 0
	})
}

// Outcomes returns, for each way in which a function can return, what it has established of a value.
func (a *Analyzer) Outcomes(r link.Ref, family sinks.Grammar) (all []Facts) {
	a.spent = 0
	p := &pass{Analyzer: a, subject: a.subjectOf(constant.Of(r), nil, family), fn: r.Fn}
	p.derive()
	p.solve()
	for _, at := range p.fn.Returns() {
		for _, q := range verdicts {
			if f := p.returningAt(at, q); f.rank == ordinary && (f.notes != nil || p.checks(f)) && !slices.Contains(all, f) {
				all = append(all, f)
			}
		}
	}
	return all
}

// Refuses reports whether a denylist stops a word.
func (a *Analyzer) Refuses(note *Note, word string) bool {
	refuses, seen := note.refused[word]
	if !seen {
		refuses = a.names(note, word)
		note.refused[word] = refuses
	}
	return refuses
}

func (a *Analyzer) names(note *Note, word string) bool {
	return slices.ContainsFunc(note.Entries, func(entry constant.Text) bool {
		if note.Pattern {
			re := a.pattern(entry.Value).re
			return re != nil && (re.MatchString(word) || re.MatchString(" "+word+" "))
		}
		return strings.Trim(entry.Value, " =") == word || note.Prefix && entry.Value != "" && strings.HasPrefix(word, entry.Value)
	})
}
