package guard

import (
	"slices"

	"github.com/agentlint/agentlint/internal/ir"
	"github.com/agentlint/agentlint/internal/limit"
	"github.com/agentlint/agentlint/internal/link"
	"github.com/agentlint/agentlint/internal/model"
	"github.com/agentlint/agentlint/internal/project"
	"github.com/agentlint/agentlint/sinks"
)

// solve computes the facts at the start of each block.
func (p *pass) solve() {
	// Most passes find no check, and one row of zeros serves them all.
	p.entry = p.blocks(impossible)
	for _, v := range p.proversOf(p.fn) {
		if f := p.proof(p.root.At(v)); f != (Facts{}) {
			p.effects = append(p.effects, effect{v, f})
		}
	}
	tests := p.findTests()
	if clear(p.answers); len(tests) == 0 && len(p.effects) == 0 {
		p.entry = p.blocks(Facts{})
		return
	}
	p.findSwitches(tests)
	p.entry, p.progress = slices.Clone(p.entry[:len(p.fn.Blocks)]), make([]progress, len(p.fn.Blocks))
	settled := false
	for round := 0; round < limit.Rounds && !settled; round++ {
		clear(p.answers)
		settled = p.sweep(round == 0)
	}
	if p.progress = nil; settled {
		return
	}
	clear(p.answers)
	// What has not settled is not known to be out of reach.
	for block, facts := range p.entry {
		if facts.Unreachable() {
			p.entry[block] = Facts{}
		}
	}
}

// blocks returns a shared row that has the same facts for each block but the first.
func (p *pass) blocks(f Facts) []Facts {
	if len(p.rows[f]) < len(p.fn.Blocks) {
		p.rows[f] = slices.Repeat([]Facts{f}, 2*len(p.fn.Blocks))
		p.rows[f][0] = Facts{}
	}
	return p.rows[f]
}

// progress is a block's state in a round.
type progress uint8

const (
	pending    progress = 1 << iota // this round has not come to it
	readEarly                       // another block has used its facts nonetheless
	readsEarly                      // its own facts rest on such a use
)

// sweep solves the blocks in order, where something that they use may have changed. It reports whether all have settled.
func (p *pass) sweep(changed bool) (settled bool) {
	order := p.fn.Flow().Order[1:]
	for _, block := range order {
		p.progress[block] = p.progress[block]&readsEarly | pending
	}
	settled = true
	for _, block := range order {
		if changed || p.progress[block]&readsEarly != 0 {
			facts := impossible
			p.early = false
			for _, pred := range p.fn.Blocks[block].Preds {
				facts = or(facts, p.along(pred, block))
			}
			if facts != p.entry[block] {
				p.entry[block], changed, settled = facts, true, settled && p.progress[block]&readEarly == 0
			}
			if p.progress[block] &^= readsEarly; p.early {
				p.progress[block] |= readsEarly
			}
		}
		p.progress[block] &^= pending
	}
	return settled
}

// before returns the facts just before an instruction.
func (p *pass) before(point ir.Value) Facts {
	block := p.fn.Instrs[point].Block
	if p.progress != nil && p.progress[block]&pending != 0 {
		p.progress[block], p.early = p.progress[block]|readEarly, true
	}
	facts, from := p.entry[block], p.fn.Blocks[block].First
	if p.since > 0 && p.since < point && p.fn.Instrs[p.since].Block == block {
		facts, from = Facts{rank: facts.rank}, p.since
	}
	if len(p.effects) == 0 {
		return facts
	}
	for _, e := range p.effectsFrom(from) {
		if e.at >= point {
			break
		} else if p.fn.Instrs[e.at].Block == block {
			facts = facts.And(e.Facts)
		}
	}
	return facts
}

// An effect is what an instruction proves by not raising.
type effect struct {
	at ir.Value
	Facts
}

func (p *pass) effectsFrom(v ir.Value) []effect {
	at, _ := slices.BinarySearchFunc(p.effects, v, func(e effect, v ir.Value) int { return int(e.at - v) })
	return p.effects[at:]
}

func (p *pass) effectOf(v ir.Value) Facts {
	if later := p.effectsFrom(v); len(later) > 0 && later[0].at == v {
		return later[0].Facts
	}
	return Facts{}
}

// along returns the facts on an edge.
func (p *pass) along(from, to int32) Facts {
	block, end := &p.fn.Blocks[from], p.fn.Terminator(from)
	facts := p.before(block.Last)
	if end.Op != ir.If || facts.Unreachable() {
		return facts
	}
	taken := to == block.Succs[0]
	if p.isLoop(from) {
		if taken {
			return facts
		}
		return facts.And(p.completed(from, func(q *pass, pred int) Facts { return q.along(block.Preds[pred], from) }))
	}
	if t, is := p.switches[from]; is && to == t.skip {
		facts.rank = max(facts.rank, t.rank)
	}
	shown := p.given(question{v: end.Args[0], outcome: truth(taken)})
	if shown.notes != nil && p.isFork(from) {
		shown = unchecked(shown)
	}
	return facts.And(shown)
}

func (p *pass) isLoop(block int32) bool {
	end := p.fn.Terminator(block)
	return end.Op == ir.If && p.fn.Instrs[end.Args[0]].Op == ir.Compute && p.fn.Instrs[end.Args[0]].Name == ir.More
}

// completed returns what a loop proves by running to its end: what each turn
// proves of the subject, and of every element if the collection comes from it.
// Lists of checks and of words are taken not to be empty.
func (p *pass) completed(head int32, turn func(q *pass, pred int) Facts) Facts {
	turns := func(q *pass) Facts {
		facts := impossible
		for i, pred := range p.fn.Blocks[head].Preds {
			if p.fn.Flow().Dominates(head, pred) {
				facts = or(facts, turn(q, i))
			}
		}
		return facts
	}
	facts := turns(p)
	collection := p.value(p.fn.Terminator(head).Args[0]).Arg(0)
	if !p.derives(collection) {
		return facts
	}
	body := p.fn.Blocks[head].Succs[0]
	for _, element := range p.fn.Uses(collection.V) {
		in := &p.fn.Instrs[element]
		if in.Op != ir.Load || in.Block != body || in.Name != ir.Each && in.Name != ir.Any {
			continue
		}
		path, list := "", collection
		if collection.Op() == model.Enumerate {
			path, list = "1", collection.Call().Operand(0)
		}
		if q := p.pass(subject{p.value(element), path, p.family, p.called, 0}); q != nil && q != p {
			each := turns(q)
			if p.consulted |= q.consulted; each.says() && !each.Unreachable() {
				facts = facts.And(p.lift(list, "", each.Settled().And(Facts{Marks: every})))
			}
		}
	}
	return facts
}

// returned returns what a call proves by returning.
func (p *pass) returned(c *link.Call) Facts {
	var facts Facts
	switch op := c.Op(); {
	case op == model.Exit, p.neverReturns(c):
		return impossible
	case op == model.Number && p.fn.Module.File.Language != project.Go:
		facts = p.lift(c.Operand(0), "", harmless)
	case op == model.PathUnder && p.family == sinks.Path:
		facts = p.contains(c.Ref, c.Operand(0), c.Operand(1), true)
	case p.isHanded(c) && p.MayRefuse(c):
		facts = p.outcomeOf(c, question{outcome: outcome{kind: returns}})
	}
	if facts.Marks&Listed == 0 && slices.Contains(p.approvalsOf(p.fn), c.V) {
		facts.Marks, facts.rank = facts.Marks|Approved, consented
	}
	if facts.rank > consented {
		facts.rank = ordinary
	}
	return facts
}

// proof returns the effect of a call, or of indexing a constant table, which raises unless the key is in it.
func (p *pass) proof(r link.Ref) Facts {
	if c := r.Call(); c != nil {
		return p.returned(c)
	}
	if in := r.Instr(); in.Op == ir.Load && len(in.Args) == 2 && p.derives(r.Arg(1)) && !p.derives(r.Arg(0)) &&
		p.fn.Module.File.Language != project.Go && len(p.Members(p.value(in.Args[0]))) > 1 {
		return p.member(r, r.Arg(1), r.Arg(0), true)
	}
	return Facts{}
}

// findTests returns the calls and conditions that say more of the subject than whether it is empty.
func (p *pass) findTests() (tests []ir.Value) {
	for _, e := range p.effects {
		if e.says() {
			tests = append(tests, e.at)
		}
	}
	for _, block := range p.fn.Flow().Order {
		if end := p.fn.Terminator(block); end.Op == ir.If && (p.relationOf(end.Args[0]) != unrelated || p.judgesHolder(end.Args[0])) && p.fn.Instrs[end.Args[0]].Op != ir.Phi {
			if a, b := p.given(question{v: end.Args[0], outcome: truth(true)}), p.given(question{v: end.Args[0], outcome: truth(false)}); p.checks(a) || p.checks(b) || p.isLoop(block) && p.relationOf(end.Args[0]) > remote || a == harmless {
				tests = append(tests, end.Args[0])
			}
		}
	}
	slices.Sort(tests)
	return tests
}

// judgesHolder reports whether a condition is the verdict of a call that is given the record which holds the subject.
func (p *pass) judgesHolder(condition ir.Value) bool {
	if p.path == "" {
		return false
	}
	r := p.root.At(condition)
	for range limit.Guesses {
		if op := r.Instr().Op; (op == ir.Compute || op == ir.Extract || op == ir.Load) && len(r.Instr().Args) > 0 {
			r = r.Arg(0)
		}
	}
	return r.Call() != nil && p.isHanded(r.Call())
}
