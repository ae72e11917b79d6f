package link

import (
	"iter"
	"slices"
	"strconv"
	"strings"

	"github.com/agentlint/agentlint/internal/ir"
	"github.com/agentlint/agentlint/internal/project"
)

// ShortName returns the function's own name, without its class.
func (fn *Func) ShortName() string { return fn.short }

// QualifiedName returns the name that rows know the function by.
func (fn *Func) QualifiedName() string { return fn.Module.Name + "." + fn.Name }

// IsConstructor reports whether the function sets up a new instance.
func (fn *Func) IsConstructor() bool {
	return fn.Class != nil && (strings.HasSuffix(fn.Name, ".__init__") || strings.HasSuffix(fn.Name, "post_init__"))
}

// Flow returns the function's dominators, computed on first use.
func (fn *Func) Flow() *ir.Flow {
	if fn.flow == nil {
		fn.flow = ir.NewFlow(fn.Func)
	}
	return fn.flow
}

// Uses returns the instructions that take v as an operand.
func (fn *Func) Uses(v ir.Value) []ir.Value { return fn.uses[fn.uses[v]:fn.uses[v+1]:fn.uses[v+1]] }

// Returns lists the function's reachable return instructions.
func (fn *Func) Returns() []ir.Value {
	if fn.returns == nil {
		fn.returns = []ir.Value{}
		for i, block := range fn.Blocks {
			if fn.Instrs[block.Last].Op == ir.Return && (i == 0 || len(block.Preds) > 0) {
				fn.returns = append(fn.returns, block.Last)
			}
		}
		slices.Sort(fn.returns)
	}
	return fn.returns
}

// Span converts a range of the module's source.
func (m *Module) Span(s ir.Span) project.Span {
	return project.Span{File: m.File, Start: int(s.Start), End: int(s.End)}
}

// Instr returns the instruction that defines the value.
func (r Ref) Instr() *ir.Instr { return &r.Fn.Instrs[r.V] }

// At returns another value of the same function.
func (r Ref) At(v ir.Value) Ref { return Ref{r.Fn, v} }

// Arg returns the instruction's i'th operand.
func (r Ref) Arg(i int) Ref { return Ref{r.Fn, r.Instr().Args[i]} }

// Valid reports whether the reference is to a value.
func (r Ref) Valid() bool { return r.Fn != nil && r.V >= 0 }

// Span returns the value's place in the source.
func (r Ref) Span() project.Span { return r.Fn.Module.Span(r.Instr().Span) }

// IsSelf reports whether the value is a method's receiver.
func (r Ref) IsSelf() bool { return r.V == 0 && r.Fn.Class != nil && r.Fn.Binding != Unbound }

// Calls yields the function's calls and property loads.
func (fn *Func) Calls() iter.Seq[*Call] {
	return func(yield func(*Call) bool) {
		for _, c := range fn.calls {
			if c != nil && !yield(c) {
				return
			}
		}
	}
}

// Elements yields the selector and the value of each operand of a Make.
func (r Ref) Elements() iter.Seq2[string, Ref] {
	return func(yield func(string, Ref) bool) {
		keys, spread := r.Fn.Keys(r.V), false
		for i, arg := range r.Instr().Args {
			selector := ir.Each
			if keys != nil && keys[i] != "" {
				selector, spread = keys[i], spread || keys[i] == ir.Spread
			} else if !spread && r.Instr().Name != ir.Set {
				selector = strconv.Itoa(i)
			}
			if !yield(selector, r.At(arg)) {
				return
			}
		}
	}
}
