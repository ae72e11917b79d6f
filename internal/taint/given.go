package taint

import (
	"slices"
	"strconv"
	"strings"

	"github.com/agentlint/agentlint/internal/ir"
	"github.com/agentlint/agentlint/internal/limit"
	"github.com/agentlint/agentlint/internal/link"
)

// A given is an argument that can decide what its callee does: a constant, or the functions that it can be.
type given struct {
	kind ir.ConstKind
	text string // for functions, one rune for each
}

// The kinds of given that are no constants.
const (
	unknown ir.ConstKind = ir.Undefined + iota
	empty                // a collection
	functions
)

var varies = given{kind: unknown}

func boolean(is bool) given { return given{ir.Bool, strconv.FormatBool(is)} }

func (g given) truth() bool {
	return g.text != "" && g != boolean(false) && g != given{ir.Number, "0"}
}

func functionRune(fn *link.Func) rune { return 0x10000 + fn.ID } // above the runes that a string cannot hold

// excludes reports whether an argument is known to be other functions than this one.
func (g given) excludes(fn *link.Func) bool {
	return g.kind == functions && !strings.ContainsRune(g.text, functionRune(fn))
}

// argument returns what a call gives for a parameter, or else the caller's own parameter that it hands on.
func (s *Search) argument(e *link.Edge, param ir.Value) (g given, forwarded link.Ref) {
	r := e.Passed(int(param)).Original()
	if fallback := e.Fn.Params[param].Default; fallback >= 0 && e.Omits(int(param)) {
		r = link.Ref{Fn: e.Fn.Parent, V: fallback}
	}
	if !r.Valid() {
		return varies, forwarded
	}
	switch in := r.Instr(); {
	case in.Op == ir.Const:
		return literal(in), forwarded
	case in.Op == ir.Make && len(in.Args) == 0 && len(r.Fn.Uses(r.V)) == 1 && !e.Fn.Mutates(param):
		return given{kind: empty}, forwarded
	case s.parameterOf(r).Valid():
		return varies, s.parameterOf(r)
	}
	g = varies
	for o := range s.Objects(r) {
		if o.Kind != link.Function {
			return varies, forwarded
		}
		g = given{functions, g.text + string(functionRune(o.Fn))}
	}
	return g, forwarded
}

// parameterOf returns the parameter that a value is, or that a closure has captured.
func (s *Search) parameterOf(r link.Ref) link.Ref {
	if r = r.Original(); r.Valid() && r.Instr().Op == ir.Cell {
		if defs := s.Variable(r).Defs; len(defs) == 1 {
			r = defs[0].Arg(0)
		}
	}
	if !r.Valid() || r.Instr().Op != ir.Param || r.IsSelf() {
		return link.Ref{}
	}
	return r
}

// givens lists what the callers of a function, and theirs, are known to give for a parameter.
func (s *Search) givens(param link.Ref) []given {
	all, seen := s.given[param]
	if seen {
		return all
	}
	s.given[param] = nil
	for _, e := range param.Fn.Callers {
		g, forwarded := s.argument(e, param.V)
		more := []given{g}
		if forwarded.Valid() {
			more = s.givens(forwarded)
		}
		for _, g := range more {
			if g != varies && len(all) < limit.Givens && !slices.Contains(all, g) {
				all = append(all, g)
			}
		}
	}
	s.given[param] = all
	return all
}

// A course says, for each block of a function, which ways out of it a run can take. The empty one rules nothing out.
type course string

const (
	toThen byte = 1 << iota
	toElse
	anyWay = toThen | toElse
)

// takes reports whether a run can get to a block, and go on from it to another if that is not -1.
func (c course) takes(fn *link.Func, from, to int32) bool {
	if c == "" || c[from] == anyWay {
		return true
	}
	return c[from] != 0 && (to < 0 || to == fn.Blocks[from].Succs[c[from]/toElse])
}

func (c course) and(other course) course {
	if c == "" || other == "" {
		return c + other
	}
	both := []byte(c)
	for i := range both {
		both[i] &= other[i]
	}
	return course(both)
}

type premise struct {
	param link.Ref
	given given
}

// courseOf propagates one constant argument through its function.
func (s *Search) courseOf(param link.Ref, g given) course {
	if g == varies || !s.steers(param) {
		return ""
	}
	c, seen := s.courses[premise{param, g}]
	if seen {
		return c
	}
	fn, flow := param.Fn, param.Fn.Flow()
	ways, values := make([]byte, len(fn.Blocks)), map[ir.Value]given{param.V: g}
	solved, decides := make([]bool, len(fn.Blocks)), false
	enters := func(pred, block int32) bool {
		if !solved[pred] {
			return pred == 0 || flow.Idom[pred] >= 0
		}
		return ways[pred] == anyWay || ways[pred] != 0 && block == fn.Blocks[pred].Succs[ways[pred]/toElse]
	}
	for _, block := range flow.Order {
		preds := fn.Blocks[block].Preds
		if block == 0 || slices.ContainsFunc(preds, func(pred int32) bool { return enters(pred, block) && !flow.Dominates(block, pred) }) {
			for _, phi := range fn.Blocks[block].Phis {
				var inputs []given
				for i, arg := range fn.Instrs[phi].Args {
					if enters(preds[i], block) {
						inputs = append(inputs, fold(param.At(arg), values, limit.Depth))
					}
				}
				if inputs = slices.Compact(inputs); len(inputs) == 1 {
					values[phi] = inputs[0]
				}
			}
			ways[block] = anyWay
			if end := fn.Terminator(block); end.Op == ir.If && fn.Instrs[end.Args[0]].Op != ir.Const {
				if condition := fold(param.At(end.Args[0]), values, limit.Depth); condition != varies && condition.truth() {
					ways[block], decides = toThen, true
				} else if condition != varies {
					ways[block], decides = toElse, true
				}
			}
		}
		solved[block] = true
	}
	if decides {
		c = course(ways)
	}
	s.courses[premise{param, g}] = c
	return c
}

// fold computes a value from those that are known.
func fold(r link.Ref, values map[ir.Value]given, depth int) given {
	r = r.Original()
	in := r.Instr()
	if g, known := values[r.V]; known {
		return g
	} else if in.Op == ir.Const {
		return literal(in)
	} else if depth == 0 || !folds(r) {
		return varies
	}
	if in.Op == ir.Call {
		if g := fold(r.Arg(1), values, depth-1); g != varies && !g.truth() {
			return given{ir.Number, "0"} // its length
		}
		return varies
	}
	left := fold(r.Arg(0), values, depth-1)
	if left == varies {
		return varies
	} else if in.Name == ir.Not {
		return boolean(!left.truth())
	}
	switch right := fold(r.Arg(1), values, depth-1); {
	case right == varies:
	case in.Name == ir.Eq && (left.kind == right.kind || left.kind != empty && right.kind != ir.Number && left.kind != ir.Number):
		return boolean(left == right)
	case in.Name == ">" && left == right:
		return boolean(false)
	}
	return varies
}

func literal(in *ir.Instr) given {
	if in.Aux >= ir.Nil {
		return given{kind: in.Aux} // undefined is unknown
	}
	return given{in.Aux, in.Name}
}

func folds(r link.Ref) bool {
	in := r.Instr()
	return in.Op == ir.Compute && (in.Name == ir.Not || in.Name == ir.Eq || in.Name == ">") || in.Op == ir.Call && len(in.Args) == 2 && r.Call().Name() == "len"
}

// steers reports whether a branch of its function tests a parameter.
func (s *Search) steers(param link.Ref) bool {
	does, seen := s.steering[param]
	if !seen {
		does = !param.IsSelf() && isTested(param, limit.Guesses)
		s.steering[param] = does
	}
	return does
}

func isTested(r link.Ref, depth int) bool {
	return slices.ContainsFunc(r.Fn.Uses(r.V), func(v ir.Value) bool {
		user := r.At(v)
		return user.Instr().Op == ir.If || depth > 0 && (user.Instr().Op == ir.Phi || folds(user) || user.Original() == r) && isTested(user, depth-1)
	})
}
