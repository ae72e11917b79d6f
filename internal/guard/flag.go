package guard

import (
	"github.com/agentlint/agentlint/internal/limit"
)

// A guess stands for the answer about a flag while that is being worked out.
type guess struct {
	about questionKey
	Facts
}

type answer struct {
	Facts
	early bool
}

func (p *pass) guessAt(key questionKey) int {
	for i := range p.open {
		if p.open[i].about == key {
			return i
		}
	}
	return -1
}

// chosen answers for a flag, and remembers unless the answer rests on a guess about another.
func (p *pass) chosen(q question) Facts {
	p.steps++
	key := p.key(q)
	if at := p.guessAt(key); at >= 0 {
		p.assumed = min(p.assumed, at)
		return p.open[at].Facts
	}
	found, known := p.answers[key]
	if known || len(p.open) > limit.Chain || p.steps > limit.GuardSteps {
		p.early = p.early || found.early
		return found.Facts
	}
	outer, wasEarly, depth := p.assumed, p.early, len(p.open)
	p.assumed, p.early, p.open = depth, false, append(p.open, guess{key, impossible})
	facts := p.inputs(q, key)
	if p.open = p.open[:depth]; p.assumed == depth {
		remember(&p.answers, key, answer{facts, p.early})
	}
	p.assumed, p.early = min(outer, p.assumed), wasEarly || p.early
	return facts
}

// inputs returns the facts of those inputs of a phi that could give an outcome.
func (p *pass) inputs(q question, key questionKey) Facts {
	in := &p.fn.Instrs[q.v]
	preds := p.fn.Blocks[in.Block].Preds
	input := func(by *pass, i int) Facts {
		facts := by.given(q.of(in.Args[i]))
		if facts.Unreachable() {
			return facts
		}
		return facts.And(by.along(preds[i], in.Block))
	}
	facts, loop := impossible, p.isLoop(in.Block)
	for i, pred := range preds {
		if !loop || !p.fn.Flow().Dominates(in.Block, pred) {
			facts = or(facts, input(p, i))
		}
	}
	if !loop {
		return facts
	}
	// The flag keeps its first value only if every turn leaves it alone.
	first := facts
	return p.completed(in.Block, func(by *pass, i int) Facts {
		if by != p && first.Unreachable() {
			return Facts{} // one element has set the flag, which says nothing of the others
		}
		depth := len(by.open)
		if by.guessAt(key) < 0 {
			by.open = append(by.open, guess{about: key})
		}
		by.open[by.guessAt(key)].Facts = Facts{rank: first.rank}
		facts := input(by, i)
		by.open = by.open[:depth]
		return facts
	})
}
