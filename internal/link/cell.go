package link

import (
	"math/bits"

	"github.com/agentlint/agentlint/internal/ir"
)

// A cell is a set that grows, and the instructions to evaluate again when it does.
type cell struct {
	set  set
	last int32 // the last of a ring of readers, or 0
}

// A reader is an instruction that waits on a cell.
type reader struct {
	fn   int32
	v    ir.Value
	next int32
}

// A worklist holds the functions that have stale instructions.
type worklist struct {
	queue   []*Func
	current Ref
	readers []reader // the first is unused
	spare   int32    // a list of those that no cell has
	touched []bool   // by value of the current function: an operand has changed
}

func (p *Program) read(c *cell) set {
	if p.current.Fn == nil {
		return c.set
	}
	r := reader{fn: p.current.Fn.ID, v: p.current.V}
	if last := p.readers[c.last]; c.last != 0 && last.fn == r.fn && last.v == r.v {
		return c.set
	}
	at := p.spare
	if at == 0 {
		at, p.readers = int32(len(p.readers)), append(p.readers, reader{})
	}
	if p.spare, r.next = p.readers[at].next, at; c.last != 0 {
		r.next, p.readers[c.last].next = p.readers[c.last].next, at
	}
	p.readers[at], c.last = r, at
	return c.set
}

func (p *Program) write(c *cell, s set) bool {
	if s = p.union(c.set, s); s == c.set {
		return false
	}
	if c.set = s; c.last != 0 {
		first := p.readers[c.last].next
		p.readers[c.last].next = 0
		for at := first; at != 0; at = p.readers[at].next {
			fn := p.Funcs[p.readers[at].fn]
			fn.stale.add(p.readers[at].v)
			p.enqueue(fn)
		}
		p.readers[c.last].next, p.spare, c.last = p.spare, first, 0
	}
	return true
}

// restart has a function evaluated. The second time that means its calls and members, which the hierarchy changes.
func (p *Program) restart(fn *Func) {
	for v := 0; fn.started && v < len(fn.Instrs); v++ {
		if in := &fn.Instrs[v]; in.Op == ir.Call || in.Op == ir.Extract || in.Op == ir.Param || in.Op == ir.Load && fn.Instrs[in.Args[0]].Op != ir.Import {
			fn.stale.add(ir.Value(v))
		}
	}
	fn.started = true
	p.enqueue(fn)
}

func (p *Program) enqueue(fn *Func) {
	if !fn.queued {
		fn.queued = true
		p.queue = append(p.queue, fn)
	}
}

func (p *Program) settle() {
	for len(p.queue) > 0 {
		round := p.queue
		p.queue = nil
		for _, fn := range round {
			fn.queued = false
			p.evaluate(fn)
		}
	}
	p.current = Ref{}
}

// A valueSet has one bit for each value of a function.
type valueSet []uint64

func (s valueSet) add(v ir.Value) { s[v/64] |= 1 << (v % 64) }

// take removes and returns the first member from v on, or NoValue.
func (s valueSet) take(v ir.Value) ir.Value {
	for word := int(v / 64); word < len(s); word, v = word+1, 0 {
		if rest := s[word] >> (v % 64) << (v % 64); rest != 0 {
			s[word] &^= rest & -rest
			return ir.Value(64*word + bits.TrailingZeros64(rest))
		}
	}
	return ir.NoValue
}
