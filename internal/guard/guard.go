// Package guard works out which hazards the checks in a function rule out.
//
// A check is judged by what it proves, never by its name. Each branch on a
// value derived from the subject gives facts about that value; these are lifted
// back through the derivation (first word, cleaned path) to the subject, and a
// dense pass keeps those that hold on every way to a point. A validator is read
// the same way, once for each of its outcomes. It is not a public API.
package guard

import (
	"slices"
	"strings"

	"github.com/agentlint/agentlint/internal/constant"
	"github.com/agentlint/agentlint/internal/guard/tree"
	"github.com/agentlint/agentlint/internal/ir"
	"github.com/agentlint/agentlint/internal/limit"
	"github.com/agentlint/agentlint/internal/link"
	"github.com/agentlint/agentlint/internal/model"
	"github.com/agentlint/agentlint/sinks"
)

// An Analyzer judges guards on demand, and remembers. It is not safe for concurrent use.
type Analyzer struct {
	*constant.Evaluator
	// Chosen reports whether the model picks the whole of a value, such as a root.
	Chosen func(link.Ref) bool
	Trees  *tree.Judge
	// Spent lists the values whose checks were not read, because their function had used up its budget.
	Spent []link.Ref

	passes    map[subject]*pass
	notes     []*Note
	noteOf    map[noteKey]*Note
	approvals map[*link.Func][]ir.Value
	patterns  map[string]*pattern
	work      map[*link.Func]int // blocks solved
	forms     map[constant.Value]PathForm
	readings  map[reading]bool
	endings   []int8 // by function: whether it can return, once that is known
	nothing   []Facts
	depth     int
	spent     int // callees read for the current question
}

// New returns an analyzer.
func New(e *constant.Evaluator) *Analyzer {
	return &Analyzer{
		Evaluator: e, Chosen: func(link.Ref) bool { return false }, Trees: tree.NewJudge(e), passes: map[subject]*pass{},
		noteOf: map[noteKey]*Note{}, approvals: map[*link.Func][]ir.Value{}, patterns: map[string]*pattern{}, work: map[*link.Func]int{}, forms: map[constant.Value]PathForm{}, readings: map[reading]bool{},
		endings: make([]int8, len(e.Funcs)),
	}
}

// A subject is a place, because a check and a use often load the same field separately.
type subject struct {
	root   constant.Value
	path   string
	family sinks.Grammar
	called bool // a caller asks what the function's results say
}

const pathSeparator = "\x1f"

func (a *Analyzer) subjectOf(v constant.Value, below []string, family sinks.Grammar) subject {
	place := v.Place()
	if slices.Contains(place.Path, ir.Each) || slices.Contains(place.Path, ir.Any) {
		// Two loads of "some element" need not be the same element.
		place = link.Place{Root: v.V}
		for r := v.Ref; ; {
			base, selector, ok := r.Step()
			if !ok || selector == ir.Each || selector == ir.Any {
				place.Root = r.V
				break
			}
			r, place.Path = base, append([]string{selector}, place.Path...)
		}
	}
	return subject{v.With(v.At(place.Root)), strings.Join(append(place.Path, below...), pathSeparator), family, false}
}

// At returns what is known, just before each of some instructions, of a value or of the part that a path selects.
func (a *Analyzer) At(r link.Ref, path []string, family sinks.Grammar, points ...ir.Value) Facts {
	var facts Facts
	for _, p := range a.passesFor(r, path, family) {
		for i, point := range points {
			if point >= 0 && (i == 0 || point != points[0]) {
				here := p.before(point)
				if point != points[len(points)-1] {
					// A test that no longer holds where the text leaves has only chosen among values, and refuses nothing.
					here = a.filter(here, func(n *Note) bool { return n.Kind != Denylist || n.Test.Fn != p.fn })
				}
				facts = facts.And(here).And(p.syntax(point))
			}
		}
	}
	return facts
}

// passesFor returns the passes for a value's part, and for the list that the part is an element of.
func (a *Analyzer) passesFor(r link.Ref, path []string, family sinks.Grammar) []*pass {
	var passes []*pass
	a.spent = 0
	for {
		if p := a.pass(a.subjectOf(constant.Of(r), path, family)); p != nil {
			passes = append(passes, p)
		}
		if len(path) == 0 || path[len(path)-1][0] != 0 && ir.Position(path[len(path)-1]) < 0 {
			return passes
		}
		path = path[:len(path)-1]
	}
}

// pass returns the analysis of a subject, or nil if nothing in its function can test it.
func (a *Analyzer) pass(s subject) *pass {
	p, seen := a.passes[s]
	if !seen {
		a.passes[s] = nil
		if p = (&pass{Analyzer: a, subject: s, fn: s.root.Fn}); !p.derive() {
			return nil
		}
		if a.work[p.fn] += len(p.fn.Blocks); a.work[p.fn] > limit.GuardBlocks {
			a.Spent = append(a.Spent, s.root.Ref)
			return nil
		}
		p.solve()
		a.passes[s] = p
	}
	return p
}

// A pass holds what one function's checks say of one subject.
type pass struct {
	*Analyzer
	subject
	fn *link.Func

	relation []relation            // by value
	holders  map[ir.Value][]string // values that hold the subject, and where
	cells    []ir.Value            // the instructions by which closures capture what derives from it

	entry     []Facts  // by block
	effects   []effect // in order
	tests     map[question]Facts
	open      map[question]guess // the answers about flags that are being worked out, which a loop can ask for again
	answers   map[question]Facts // those that are finished, in this round
	assumed   int                // the depth of the outermost guess that the current answer rests on
	lifts     map[lifted]Facts
	lifting   map[ir.Value]bool
	switches  map[int32]toggle
	forks     map[int32]bool
	parses    []ir.Value // the calls that parse it as Python
	found     []Check
	standings map[ir.Value][]Check // by point
	verdicts  map[ir.Value]Facts
	steps     int
}

type relation uint8

const (
	unrelated relation = iota
	remote             // computed from the subject, but a check of it says next to nothing of the subject
	derived
	itself
)

func (p *pass) value(v ir.Value) constant.Value { return p.root.With(p.root.At(v)) }

func (p *pass) relationOf(v ir.Value) relation {
	if v < 0 {
		return unrelated
	}
	return p.relation[v]
}

func (p *pass) derives(r link.Ref) bool { return r.Fn == p.fn && p.relationOf(r.V) != unrelated }

// derive finds the values that are the subject or come from it. It reports whether any may be tested.
func (p *pass) derive() bool {
	p.relation, p.holders = make([]relation, len(p.fn.Instrs)), map[ir.Value][]string{}
	var path []string
	if p.path != "" {
		path = strings.Split(p.path, pathSeparator)
	}
	work := p.locate(p.aliases(), path)
	tested := len(p.approvalsOf(p.fn)) > 0
	for holder := range p.holders {
		tested = tested || len(p.root.At(holder).Handovers()) > 0
	}
	mark := func(v ir.Value, how relation) {
		if p.relationOf(v) < how && !p.root.At(v).IsSelf() {
			p.relation[v], work = how, append(work, v)
		}
	}
	for steps := 0; len(work) > 0 && steps < limit.Derived; steps++ {
		v := work[0]
		work = work[1:]
		how := min(p.relationOf(v), derived)
		for _, user := range p.fn.Uses(v) {
			r := p.root.At(user)
			switch in, op := r.Instr(), r.Op(); {
			case in.Op == ir.If || in.Op == ir.Return && p.called:
				tested = true
			case in.Op == ir.SetCell:
				p.cells, tested = append(p.cells, user), true
			case in.Op == ir.Store:
				mark(in.Args[0], how)
			case op == model.Append || op == model.Extend || op == model.Write:
				if target := r.Call().Operand(0); target.Valid() {
					mark(target.V, how)
				}
			case op == model.Log:
			case p.family != sinks.URL && losesText(r):
				mark(user, remote)
			default:
				tested = tested || op == model.Number || op == model.PathUnder || op == model.ParsePython || len(in.Args) == 2 && in.Op == ir.Load ||
					r.Call() != nil && len(r.Call().Edges) > 0 && how == derived
				mark(user, how)
			}
		}
	}
	return tested
}

// losesText reports whether a value is a field of its operand, or the result of a call about which nothing is known.
func losesText(r link.Ref) bool {
	in, c := r.Instr(), r.Call()
	if in.Op == ir.Load && c == nil {
		return link.IsAttribute(in) && in.Name != "parent" && !slices.ContainsFunc(r.Fn.Uses(r.V), func(user ir.Value) bool { return r.Fn.Instrs[user].Op == ir.Call && r.Fn.Instrs[user].Args[0] == r.V })
	}
	return c != nil && (c.Op() == model.None || c.Op() == model.IsLink || c.Row == nil && len(c.Edges) == 0 && in.Flags&ir.Literal == 0 && !strings.HasPrefix(strings.Join(c.Names, ""), "ast."))
}

// aliases returns the root, and the other reads of the variable that it reads.
func (p *pass) aliases() []ir.Value {
	root := p.root.Instr()
	if root.Op != ir.Cell && root.Op != ir.Global {
		return []ir.Value{p.root.V}
	}
	var reads []ir.Value
	for v := range p.fn.Instrs {
		if in := &p.fn.Instrs[v]; in.Op == root.Op && in.Name == root.Name && in.Aux == root.Aux {
			reads = append(reads, ir.Value(v))
		}
	}
	return reads
}

// locate follows a path of loads from some values to those that are the subject.
func (p *pass) locate(values []ir.Value, path []string) []ir.Value {
	for i, selector := range path {
		var next []ir.Value
		for _, v := range values {
			p.holders[v] = path[i:]
			for _, user := range p.fn.Uses(v) {
				loads := append([]ir.Value{user}, p.fn.Uses(user)...) // x.get("a") uses x through the method
				for _, call := range p.fn.Uses(user) {
					if p.root.At(call).Op() == model.Get {
						loads = append(loads, p.fn.Uses(call)...) // and may give several results
					}
				}
				for _, load := range loads {
					if base, key, ok := p.root.At(load).Step(); ok && base.V == v && key == selector && !slices.Contains(next, load) {
						next = append(next, load)
					}
				}
			}
		}
		values = next
	}
	for _, v := range values {
		p.relation[v] = itself
	}
	return values
}
