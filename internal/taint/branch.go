package taint

import (
	"iter"
	"strconv"

	"github.com/agentlint/agentlint/internal/constant"
	"github.com/agentlint/agentlint/internal/ir"
	"github.com/agentlint/agentlint/internal/link"
)

// A condition is a branch on a parameter: on its truth, or on its being equal to a constant.
type condition struct {
	param  ir.Value
	equals *ir.Instr
	want   bool
}

func conditionAt(fn *link.Func, block int32, want bool) (condition, bool) {
	end := fn.Terminator(block)
	if end.Op != ir.If {
		return condition{}, false
	}
	c := condition{param: end.Args[0], want: want}
	for in := &fn.Instrs[c.param]; in.Op == ir.Compute && in.Name == ir.Not; in = &fn.Instrs[c.param] {
		c.param, c.want = in.Args[0], !c.want
	}
	if in := &fn.Instrs[c.param]; in.Op == ir.Compute && in.Name == ir.Eq && (fn.Is(in.Args[1], ir.String) || fn.Is(in.Args[1], ir.Nil)) {
		c.param, c.equals = in.Args[0], &fn.Instrs[in.Args[1]]
	}
	if r := (link.Ref{Fn: fn, V: c.param}); r.Instr().Op == ir.Compute && r.Instr().Name == ">" && r.Arg(1).Instr().Name == "0" && r.Arg(0).Instr().Op == ir.Call &&
		r.Arg(0).Call().Name() == "len" && len(r.Arg(0).Instr().Args) == 2 {
		c.param = r.Arg(0).Arg(1).V
	}
	return c, fn.Instrs[c.param].Op == ir.Param
}

// conditionsOf yields the branches on parameters that every way to an instruction takes.
func conditionsOf(at link.Ref) iter.Seq[condition] {
	return func(yield func(condition) bool) {
		fn := at.Fn
		for block := at.Instr().Block; block > 0; block = fn.Flow().Idom[block] {
			if preds := fn.Blocks[block].Preds; len(preds) == 1 {
				if c, is := conditionAt(fn, preds[0], block == fn.Blocks[preds[0]].Succs[0]); is && !yield(c) {
					return
				}
			}
		}
	}
}

// given returns the constant that a call passes for a parameter, or leaves it at.
func given(e *link.Edge, param ir.Value) *ir.Instr {
	r := e.Passed(int(param))
	if fallback := e.Fn.Params[param].Default; fallback >= 0 && e.Omits(int(param)) {
		r = link.Ref{Fn: e.Fn.Parent, V: fallback}
	}
	if !r.Valid() || r.Instr().Op != ir.Const {
		return nil
	}
	return r.Instr()
}

func (c condition) canHold(e *link.Edge) bool {
	value := given(e, c.param)
	if value == nil {
		return true
	}
	truth, _ := constant.Truthy(value)
	if c.equals != nil {
		truth = value.Name == c.equals.Name && value.Aux == c.equals.Aux
	}
	return truth == c.want
}

// feasible reports whether a call's constant arguments let the callee get to an instruction.
func feasible(at link.Ref, e *link.Edge) bool {
	for c := range conditionsOf(at) {
		if !c.canHold(e) {
			return false
		}
	}
	return true
}

// answers reports whether a query at a parameter concerns a call.
func (s *Search) answers(param *node, e *link.Edge) bool {
	if s.isScout() {
		return true
	}
	return (param.state.gate == 0 || condition{param: param.state.gate - 1, want: true}.canHold(e)) && feasible(param.At(param.exit), e)
}

// forwardedGate returns 1 + a caller's own parameter that must be true for the callee to get to the sink, or 0.
func forwardedGate(param *node, e *link.Edge) ir.Value {
	gates := []ir.Value{param.state.gate - 1}
	for c := range conditionsOf(param.At(param.exit)) {
		if c.want && c.equals == nil && c.param != param.V {
			gates = append(gates, c.param)
		}
	}
	for _, gate := range gates {
		if gate >= 0 && e.Passed(int(gate)).Valid() && e.Passed(int(gate)).Instr().Op == ir.Param {
			return e.Passed(int(gate)).V + 1
		}
	}
	return 0
}

// settled spells the branches of a callee that a call's constants decide, so that such calls get a summary of their own.
func settled(e *link.Edge) string {
	var decided []byte
	for block := range e.Fn.Blocks {
		if c, is := conditionAt(e.Fn, int32(block), true); is && given(e, c.param) != nil {
			decided = strconv.AppendBool(strconv.AppendInt(decided, int64(block), 10), c.canHold(e))
		}
	}
	return string(decided)
}
