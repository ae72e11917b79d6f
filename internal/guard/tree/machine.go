package tree

import (
	"slices"
	"strconv"
	"strings"

	"github.com/agentlint/agentlint/internal/constant"
	"github.com/agentlint/agentlint/internal/ir"
	"github.com/agentlint/agentlint/internal/limit"
	"github.com/agentlint/agentlint/internal/link"
)

// A machine evaluates IR on one probe. It has no effect outside itself: every
// call that leaves the project is either one of the few in builtins.go or unknown.
type machine struct {
	*Judge
	probe     probe
	fixed     map[decision]bool
	decisions []decision // the branches on unknown values, in order
	events    []event
	steps     int
	depth     int
	raised    value // the exception in flight, if any
	lost      bool  // it could not go on
}

// A decision is a branch that the machine cannot compute.
type decision struct {
	at link.Ref
	on unknown
}

// An event is a test that a validator makes, kept to say where a hole is.
type event struct {
	at      link.Ref
	subject value // a name, a node, or a node's class
	against value
	entered bool // a function was called with the node
}

type frame struct {
	*link.Func
	values []value // by instruction; nil until it has run, and none for None
	cells  *cells
	loops  []loop
	caught value
	goal   *goal // for the function that the subject is in
}

type none struct{}

// A loop is where a run stands in one.
type loop struct {
	head       int32
	turns      int
	collection ir.Value
	element    value
}

func (j *Judge) newFrame(fn *link.Func, outer *cells) *frame {
	f := &frame{}
	if last := len(j.spare) - 1; last >= 0 {
		f, j.spare = j.spare[last], j.spare[:last]
	}
	*f = frame{Func: fn, values: append(f.values[:0], make([]value, len(fn.Instrs))...), cells: &cells{outer: outer}, loops: f.loops[:0]}
	return f
}

// release lets a finished frame's memory serve another.
func (j *Judge) release(f *frame) { j.spare = append(j.spare, f) }

func (f *frame) set(v ir.Value, to value) {
	if f.values[v] = to; to == nil {
		f.values[v] = none{}
	}
}

func (f *frame) value(v ir.Value) (got value, ran bool) {
	if _, isNone := f.values[v].(none); isNone {
		return nil, true
	}
	return f.values[v], f.values[v] != nil
}

func (f *frame) valueOf(r link.Ref) (got value, ran bool) {
	if r.Fn != f.Func {
		return nil, false
	}
	return f.value(r.V)
}

func (f *frame) loopAt(head int32) *loop {
	for i := range f.loops {
		if f.loops[i].head == head {
			return &f.loops[i]
		}
	}
	return nil
}

func (m *machine) get(f *frame, v ir.Value) value {
	got, has := f.value(v)
	if !has {
		if f.goal != nil && f.goal.isSubject(v) {
			return m.probe.text
		}
		got = m.static(constant.Of(link.Ref{Fn: f.Func, V: v}))
		f.set(v, got)
	}
	return got
}

func (m *machine) raise(name string) value {
	m.raised = foreign("builtins." + name)
	return nil
}

// run executes a function from an instruction until it returns, raises, or meets or misses its goal.
func (m *machine) run(f *frame, from ir.Value) value {
	block, previous := f.Instrs[from].Block, int32(-1)
	for !m.lost {
		m.arrive(f, block, previous)
		for v, in := range f.Code(block) {
			if previous < 0 && v < from || in.Op == ir.Param {
				continue
			}
			if m.steps++; m.steps > limit.ProbeSteps {
				m.lost = true
			}
			if f.goal != nil && f.goal.ends(v, previous >= 0) || m.lost {
				return nil
			}
			if in.Op < ir.If {
				if f.set(v, m.evaluate(f, link.Ref{Fn: f.Func, V: v})); m.raised != nil {
					break
				}
			}
		}
		var next int32
		succs, end := f.Blocks[block].Succs, f.Terminator(block)
		switch {
		case m.raised != nil:
			if previous < 0 || f.Terminator(previous).Op != ir.Try {
				return nil
			}
			block, next, f.caught, m.raised = previous, f.Blocks[previous].Succs[1], m.raised, nil
		case end.Op == ir.Return && len(end.Args) > 0:
			return m.get(f, end.Args[0])
		case end.Op == ir.Raise:
			if thrown := m.get(f, end.Args[0]); thrown != nil {
				f.caught = thrown
			}
			if len(succs) == 0 {
				if m.raised = f.caught; m.raised == nil {
					m.raise("Exception")
				}
				return nil
			}
			next = succs[0]
		case end.Op == ir.If:
			next = m.branch(f, block)
		case len(succs) == 0:
			return nil
		default:
			next = succs[0]
		}
		if previous, block = block, next; f.goal != nil && !f.goal.leadsTo(block) {
			return nil
		}
	}
	return nil
}

// arrive sets a block's phis, all at once.
func (m *machine) arrive(f *frame, block, from int32) {
	way := slices.Index(f.Blocks[block].Preds, from)
	if way < 0 {
		return
	}
	if l := f.loopAt(block); l != nil && !f.Flow().Dominates(block, from) {
		l.turns = 0
	}
	phis := f.Blocks[block].Phis
	chosen := append(make([]value, 0, 8), make([]value, len(phis))...)
	for i, phi := range phis {
		if f.Instrs[phi].Op == ir.Phi {
			chosen[i] = m.get(f, f.Instrs[phi].Args[way])
		}
	}
	for i, phi := range phis {
		f.set(phi, chosen[i])
	}
}

func (m *machine) branch(f *frame, block int32) int32 {
	succs, condition := f.Blocks[block].Succs, f.Terminator(block).Args[0]
	tested := m.get(f, condition)
	truth, known := truthOf(tested)
	// A branch that has nothing to do with the subject is steered towards its use.
	if g := f.goal; g != nil && (!g.depends[condition] || tested == setting) && g.leadsTo(succs[0]) != g.leadsTo(succs[1]) {
		truth, known = g.leadsTo(succs[0]), true
	}
	if !known {
		on, _ := tested.(unknown)
		d := decision{link.Ref{Fn: f.Func, V: condition}, on}
		if truth = m.fixed[d]; !slices.Contains(m.decisions, d) {
			m.decisions = append(m.decisions, d)
		}
	}
	if truth {
		return succs[0]
	}
	return succs[1]
}

// vague returns the unknown result of an operation on some values.
func (m *machine) vague(operands ...value) (worst unknown) {
	for _, v := range operands {
		switch v := v.(type) {
		case unknown:
			worst = max(worst, v)
		case *node:
			worst = suspect
		case outside:
			if strings.HasPrefix(string(v), "ast.") {
				worst = suspect
			}
		case string:
			if m.probe.token != "" && strings.Contains(v, m.probe.token) {
				worst = suspect
			} else if v != "" && strings.Contains(m.probe.text, v) {
				worst = max(worst, bystander)
			}
		case *collection:
			if m.depth++; m.depth < limit.Chain*2 {
				worst = max(worst, m.vague(v.items[:min(len(v.items), limit.Alternatives)]...))
			}
			m.depth--
		}
	}
	return worst
}

func (m *machine) evaluate(f *frame, r link.Ref) value {
	in := r.Instr()
	if f.goal != nil && f.goal.isSubject(r.V) {
		return m.probe.text
	}
	if named, is := m.named(f, r); is {
		return named
	}
	if in.Op == ir.Const {
		return constantOf(in)
	}
	// Operands lie on one stack, so what keeps them must copy them.
	base := len(m.operands)
	for _, arg := range in.Args {
		got := m.get(f, arg)
		m.operands = append(m.operands, got)
	}
	result := m.apply(f, r, slices.Clip(m.operands[base:]))
	m.operands = m.operands[:base]
	return result
}

func (m *machine) apply(f *frame, r link.Ref, args []value) value {
	switch in := r.Instr(); in.Op {
	case ir.SetGlobal:
	case ir.SetCell:
		holder := f.cells.holder(in.Aux)
		if holder == nil {
			holder = f.cells
		}
		if holder.values == nil {
			holder.values = map[int32]value{}
		}
		holder.values[in.Aux] = args[0]
	case ir.Closure:
		return &function{Func: f.Module.Funcs[in.Aux], cells: f.cells}
	case ir.NewClass:
		return &class{f.Module.Classes[in.Aux], map[string]value{}}
	case ir.Make:
		return display(r, args)
	case ir.Load:
		return m.load(f, r, args)
	case ir.Store:
		store(in, args)
	case ir.Concat:
		return m.concat(args)
	case ir.Call:
		return m.call(f, r, args[0], args[1:], r.Fn.Keys(r.V))
	case ir.Compute:
		return m.compute(f, r, args)
	}
	return setting
}

func constantOf(in *ir.Instr) value {
	switch in.Aux {
	case ir.String:
		return in.Name
	case ir.Bool:
		return in.Name == "true"
	case ir.Number:
		if n, err := strconv.ParseInt(in.Name, 0, 64); err == nil {
			return int(n)
		}
		return setting
	}
	return nil
}

// invoke calls one of the project's functions.
func (m *machine) invoke(fn *function, args []value, keys []string) value {
	if m.depth++; m.depth > limit.Chain*4 {
		m.lost = true
	}
	defer func() { m.depth-- }()
	f := m.newFrame(fn.Func, fn.cells)
	defer m.release(f)
	positional, named := append(make([]value, 0, 8), fn.bound...), collection{kind: ir.Dict}
	for i, arg := range args {
		switch {
		case keys == nil || keys[i] == "":
			positional = append(positional, arg)
		case keys[i] == ir.Spread:
			positional = append(positional, copyOf(ir.List, arg).items...)
		case keys[i] == ir.Merge:
			named.extend(arg)
		default:
			named.put(keys[i], arg)
		}
	}
	for i, param := range fn.Params {
		var v value = setting
		switch {
		case param.Kind == ir.Rest:
			v, positional = listOf(slices.Clone(positional)...), nil
		case param.Kind == ir.Keywords:
			v = new(named)
		case param.Kind == ir.Positional && len(positional) > 0:
			v, positional = positional[0], positional[1:]
		case len(named.items) > 0 && named.index(param.Name) >= 0:
			v = named.values[named.index(param.Name)]
		case param.Default >= 0:
			v = m.static(constant.Of(link.Ref{Fn: fn.Parent, V: param.Default}))
		}
		f.set(ir.Value(i), v)
		if _, is := v.(*node); is {
			m.events = append(m.events, event{at: link.Ref{Fn: fn.Func, V: 0}, subject: v, entered: true})
		}
	}
	return m.run(f, 0)
}
