package guard

import (
	"slices"

	"github.com/agentlint/agentlint/internal/ir"
	"github.com/agentlint/agentlint/internal/limit"
	"github.com/agentlint/agentlint/internal/link"
	"github.com/agentlint/agentlint/internal/model"
	"github.com/agentlint/agentlint/internal/project"
	"github.com/agentlint/agentlint/internal/vocabulary"
)

// A function holds what is known of one, whatever the subject. Each part is worked out on first use.
type function struct {
	passes    map[subject]*pass
	work      int // blocks solved
	approvals []ir.Value
	provers   []ir.Value
	origins   []origin
	mentions  map[mention]bool
	refuses   [limit.Guesses]verdict // by how deep its callees are read
	returns   verdict
}

type verdict int8

const (
	undecided verdict = iota
	yes
	no
)

func verdictOf(is bool) verdict {
	if is {
		return yes
	}
	return no
}

func (a *Analyzer) about(fn *link.Func) *function {
	if a.funcs[fn.ID] == nil {
		a.funcs[fn.ID] = &function{}
	}
	return a.funcs[fn.ID]
}

// proversOf returns the instructions that can prove something of some subject by not raising.
func (a *Analyzer) proversOf(fn *link.Func) []ir.Value {
	known := a.about(fn)
	if known.provers == nil {
		known.provers = append([]ir.Value{}, a.approvalsOf(fn)...)
		for v := range fn.Instrs {
			r := link.Ref{Fn: fn, V: ir.Value(v)}
			if in, op := r.Instr(), r.Op(); in.Op == ir.Load && len(in.Args) == 2 || op == model.Exit || op == model.Number || op == model.PathUnder || r.Call() != nil && len(r.Call().Edges) > 0 {
				known.provers = append(known.provers, r.V)
			}
		}
		slices.Sort(known.provers)
		known.provers = slices.Compact(known.provers)
	}
	return known.provers
}

// MayRefuse reports whether a callee can prove something by returning: it can raise, exit or ask.
func (a *Analyzer) MayRefuse(c *link.Call) bool { return a.mayRefuse(c, limit.Guesses) }

func (a *Analyzer) mayRefuse(c *link.Call, depth int) bool {
	for i := 0; depth > 0 && i < len(c.Edges); i++ {
		e := &c.Edges[i]
		if e.Fn == nil {
			continue
		}
		known := &a.about(e.Fn).refuses[depth-1]
		if *known == undecided {
			may := raises(*e) || len(a.approvalsOf(e.Fn)) > 0
			for inner := range e.Fn.Calls() {
				op := inner.Op()
				may = may || op == model.Exit || op == model.PathUnder || op == model.Number && e.Fn.Module.File.Language != project.Go || a.mayRefuse(inner, depth-1)
			}
			*known = verdictOf(may)
		}
		if *known == yes {
			return true
		}
	}
	return false
}

type mention struct {
	name  string
	depth int
}

// mentions reports whether a function, or one that it calls, spells a field or a key.
func (a *Analyzer) mentions(fn *link.Func, name string, depth int) bool {
	known := a.about(fn)
	does, seen := known.mentions[mention{name, depth}]
	if !seen {
		does = name[0] == 0
		for v := 0; v < len(fn.Instrs) && !does; v++ {
			does = fn.Instrs[v].Name == name
		}
		for c := range fn.Calls() {
			does = does || depth > 0 && len(c.Edges) == 1 && c.Edges[0].Fn != nil && a.mentions(c.Edges[0].Fn, name, depth-1)
		}
		remember(&known.mentions, mention{name, depth}, does)
	}
	return does
}

// neverReturns reports whether every callee of a call ends the run or raises.
func (a *Analyzer) neverReturns(c *link.Call) bool {
	for i := range c.Edges {
		if e := &c.Edges[i]; e.Fn == nil || e.Guessed || a.mayReturn(e.Fn) {
			return false
		}
	}
	return len(c.Edges) > 0
}

func (a *Analyzer) mayReturn(fn *link.Func) bool {
	known := a.about(fn)
	if known.returns == undecided {
		// A method that only raises is usually abstract, and a stub stands for code elsewhere.
		known.returns = verdictOf(len(fn.Returns()) > 0 || !vocabulary.Refusal.In(fn.ShortName()))
		for v, in := range fn.Code(0) {
			if in.Op == ir.Call && fn.CallAt(v).Op() == model.Exit {
				known.returns = no
			}
		}
	}
	return known.returns == yes
}
