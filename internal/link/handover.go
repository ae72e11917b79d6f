package link

import (
	"slices"

	"github.com/agentlint/agentlint/internal/ir"
	"github.com/agentlint/agentlint/internal/limit"
	"github.com/agentlint/agentlint/internal/model"
)

// Mutates reports whether a function, or one that it calls, may write below a parameter.
func (fn *Func) Mutates(param ir.Value) bool { return fn.mutatesWithin(param, limit.Depth) }

func (fn *Func) mutatesWithin(param ir.Value, depth int) bool {
	if fn.mutations == nil {
		fn.mutations = make([]mutation, len(fn.Params))
	}
	m := &fn.mutations[param]
	if m.known || depth == 0 {
		return m.happens
	}
	*m = mutation{true, slices.ContainsFunc(fn.writes, func(w Write) bool { return w.Root == param })}
	for _, h := range (Ref{fn, param}).Handovers() {
		m.happens = m.happens || h.Fn.mutatesWithin(h.Param, depth-1)
	}
	return m.happens
}

type mutation struct{ known, happens bool }

// A Handover is a callee that is given a value whole, as one of its parameters.
type Handover struct {
	*Edge
	Param ir.Value
	given ir.Value
}

// Handovers lists the callees that are given the value.
func (r Ref) Handovers() []Handover {
	all := r.Fn.handovers
	start, _ := slices.BinarySearchFunc(all, r.V, func(h Handover, v ir.Value) int { return int(h.given - v) })
	end := start
	for end < len(all) && all[end].given == r.V {
		end++
	}
	return all[start:end:end]
}

// appendHandovers adds those of all a function's calls, in the order of the values that they give.
func (fn *Func) appendHandovers(all []Handover) []Handover {
	for c := range fn.Calls() {
		for i := range c.Edges {
			e := &c.Edges[i]
			for index := 0; e.Fn != nil && index < len(e.Fn.Params); index++ {
				if given := e.Passed(index); given.Valid() && c.uses(given) {
					all = append(all, Handover{e, ir.Value(index), given.V})
				}
			}
		}
	}
	slices.SortStableFunc(all, func(a, b Handover) int { return int(a.given - b.given) })
	return all
}

// uses reports whether a value is an operand of the call, or its receiver.
func (c *Call) uses(r Ref) bool {
	callee := c.Arg(0)
	return slices.Contains(c.Instr().Args, r.V) ||
		callee.Instr().Op == ir.Load && (slices.Contains(callee.Instr().Args, r.V) || r.IsSelf() && callee.Arg(0).Op() == model.Super)
}
