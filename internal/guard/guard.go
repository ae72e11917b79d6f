// Package guard works out which hazards the checks in a function rule out.
//
// A check is judged by what it proves, never by its name. Each branch on a
// value derived from the subject gives facts about that value; these are lifted
// back through the derivation (first word, cleaned path) to the subject, and a
// dense pass keeps those that hold on every way to a point. A validator is read
// the same way, once for each of its outcomes. It is not a public API.
package guard

import (
	"iter"
	"slices"
	"strings"

	"github.com/agentlint/agentlint/internal/constant"
	"github.com/agentlint/agentlint/internal/guard/tree"
	"github.com/agentlint/agentlint/internal/ir"
	"github.com/agentlint/agentlint/internal/limit"
	"github.com/agentlint/agentlint/internal/link"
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

	funcs     []*function // by ID
	notes     map[link.Ref][]*Note
	noteSets  noteSets
	questions map[question]int32
	patterns  map[string]*pattern
	harmful   map[refused]bool
	forms     map[constant.Value]PathForm
	rows      map[Facts][]Facts
	depth     int
	spent     int   // callees read for the current question
	spare     *pass // one that found nothing to test, whose memory can serve again
}

// New returns an analyzer.
func New(e *constant.Evaluator) *Analyzer {
	return &Analyzer{
		Evaluator: e, Chosen: func(link.Ref) bool { return false }, Trees: tree.NewJudge(e), funcs: make([]*function, len(e.Funcs)),
		notes: map[link.Ref][]*Note{}, noteSets: noteSets{map[string]*noteSet{}, map[uint64]*noteSet{}}, questions: map[question]int32{},
		patterns: map[string]*pattern{}, harmful: map[refused]bool{}, rows: map[Facts][]Facts{}, forms: map[constant.Value]PathForm{},
	}
}

// A subject is a place, because a check and a use often load the same field separately.
type subject struct {
	root   constant.Value
	path   string
	family sinks.Grammar
	called bool     // a caller asks what the function's results say
	since  ir.Value // if not 0, a write to the place, which voids the checks before it
}

const pathSeparator = "\x1f"

func (a *Analyzer) subjectOf(v constant.Value, below []string, family sinks.Grammar) subject {
	path := make([]string, 0, 8)
	for {
		// Two loads of "some element" need not be the same element.
		base, selector, ok := v.Step()
		if !ok || selector == ir.Each || selector == ir.Any {
			break
		}
		v.Ref, path = base, append(path, selector)
	}
	slices.Reverse(path)
	return subject{v, strings.Join(append(path, below...), pathSeparator), family, false, 0}
}

// At returns what is known, just before each of some instructions, of a value or of the part that a path selects.
func (a *Analyzer) At(r link.Ref, path []string, family sinks.Grammar, points ...ir.Value) Facts {
	return a.Since(0, r, path, family, points...)
}

// Since is At for the text that a write puts in the place: checks before the write have not seen it.
func (a *Analyzer) Since(write ir.Value, r link.Ref, path []string, family sinks.Grammar, points ...ir.Value) Facts {
	var facts Facts
	for p := range a.passesFor(r, path, family, write) {
		for i, point := range points {
			if point >= 0 && (i == 0 || point != points[0]) {
				here := p.before(point)
				if point != points[len(points)-1] {
					// A test that no longer holds where the text leaves has only chosen among values, and refuses nothing.
					here = here.keeping(func(n *Note) bool { return n.Kind != Denylist || n.Test.Fn != p.fn })
				}
				facts = facts.And(here).And(p.syntax(point))
			}
		}
	}
	return facts
}

// passesFor yields the passes for a value's part, and for the list that the part is an element of.
func (a *Analyzer) passesFor(r link.Ref, path []string, family sinks.Grammar, since ir.Value) iter.Seq[*pass] {
	return func(yield func(*pass) bool) {
		a.spent = 0
		for {
			s := a.subjectOf(constant.Of(r), path, family)
			s.since = since
			if p := a.pass(s); p != nil && !yield(p) {
				return
			}
			if len(path) == 0 || path[len(path)-1][0] != 0 && ir.Position(path[len(path)-1]) < 0 {
				return
			}
			path = path[:len(path)-1]
		}
	}
}

// pass returns the analysis of a subject, or nil if nothing in its function can test it.
func (a *Analyzer) pass(s subject) *pass {
	known := a.about(s.root.Fn)
	p, seen := known.passes[s]
	if seen {
		return p
	}
	if p, a.spare = a.spare, nil; p == nil {
		p = new(pass)
	}
	remember(&known.passes, s, nil)
	*p = pass{Analyzer: a, subject: s, fn: s.root.Fn, relation: p.relation[:0]}
	if !p.derive() {
		a.spare = p
		return nil
	}
	if known.work += len(p.fn.Blocks); known.work > limit.GuardBlocks {
		a.Spent = append(a.Spent, s.root.Ref)
		return nil
	}
	p.solve()
	known.passes[s] = p
	return p
}

// A pass holds what one function's checks say of one subject.
type pass struct {
	*Analyzer
	subject
	fn *link.Func

	relation []relation // by value
	holders  []holder
	cells    []ir.Value // the instructions by which closures capture what derives from it

	entry     []Facts    // by block
	effects   []effect   // in order
	progress  []progress // by block, while it is being solved
	early     bool       // the current answer rests on a block that this round has not yet solved
	consulted paramSet
	onlyText  verdict
	tests     map[questionKey]Facts
	open      []guess                // the answers about flags that are being worked out, which a loop can ask for again
	answers   map[questionKey]answer // those that are finished, in this round
	assumed   int                    // the depth of the outermost guess that the current answer rests on
	lifts     map[lifted]Facts
	lifting   []ir.Value
	switches  map[int32]toggle
	forks     map[int32]bool
	parses    []ir.Value // the calls that parse it as Python
	found     []Check
	standings map[ir.Value][]Check // by point
	verdicts  map[ir.Value]Facts
	steps     int
}
