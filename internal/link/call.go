package link

import (
	"slices"
	"strings"

	"github.com/agentlint/agentlint/internal/ir"
	"github.com/agentlint/agentlint/internal/model"
)

// A Call says what a call, or the load of a property, refers to.
type Call struct {
	Ref
	Edges   []Edge          // into the project
	Names   []string        // outside it
	Matches []*model.Match  // the rows for those names, and for the callees' own
	Row     *model.Function // what an outside callee computes, if that is known
}

// Call returns what a value's call or property load refers to, or nil.
func (r Ref) Call() *Call { return r.Fn.calls[r.V] }

// CallAt returns what the call that computes a value refers to, or nil.
func (fn *Func) CallAt(v ir.Value) *Call { return fn.calls[v] }

// Op returns what the value's outside callee computes, or "".
func (r Ref) Op() model.Op {
	if c := r.Call(); c != nil && c.Row != nil {
		return c.Row.Op
	}
	return ""
}

// Name returns the callee's own name as the source spells it.
func (c *Call) Name() string {
	callee := c.Ref
	if c.Instr().Op == ir.Call {
		callee = c.Arg(0)
	}
	if in := callee.Instr(); in.Op == ir.Global || in.Op == ir.Load && IsAttribute(in) {
		return in.Name
	}
	if len(c.Edges) > 0 && c.Edges[0].New != nil {
		return c.Edges[0].New.Name
	} else if len(c.Edges) > 0 {
		return c.Edges[0].Fn.ShortName()
	}
	if len(c.Names) > 0 {
		return model.Last(c.Names[0])
	}
	return "a function"
}

// Receiver returns what stands before the callee's dot.
func (c *Call) Receiver() Ref {
	if c.Instr().Op == ir.Load {
		return c.Arg(0)
	}
	return c.At(receiverOf(c.Arg(0)))
}

// ReceiverMatches tests a row's expression on the receiver's last spelled name and on its classes.
func (p *Program) ReceiverMatches(c *Call, expr string) bool {
	if expr == "" {
		return true
	}
	catalog, receiver, spelled := c.Fn.Module.Catalog, c.Receiver(), c.Arg(0).Span().Text()
	if c.Name() == "__call__" || !receiver.Valid() {
		return false
	}
	spelled = strings.TrimSpace(strings.TrimSuffix(strings.TrimSuffix(spelled, c.Name()), "."))
	if open := strings.LastIndexAny(spelled, "(["); open >= 0 && strings.ContainsAny(spelled[len(spelled)-1:], ")]") {
		spelled = spelled[:open]
	}
	if catalog.Finds(expr, strings.TrimSpace(model.Last(spelled))) {
		return true
	}
	for o := range p.Objects(receiver) {
		if o.Kind == Foreign && catalog.Finds(expr, model.Last(o.Name)) {
			return true
		}
		if o.Kind == Instance && slices.ContainsFunc(o.Class.MRO, func(k *Class) bool { return catalog.Finds(expr, k.Name) }) {
			return true
		}
	}
	return false
}
