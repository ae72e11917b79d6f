package tree

import (
	"maps"
	"slices"
	"strings"

	"github.com/agentlint/agentlint/internal/ir"
	"github.com/agentlint/agentlint/internal/limit"
	"github.com/agentlint/agentlint/internal/link"
)

// A probe is a harmless text, with the name in it that is on trial.
type probe struct{ text, token string }

// An Outcome is what a validator makes of a probe.
type Outcome uint8

// The outcomes.
const (
	Undecided Outcome = iota
	Accepted
	Rejected
)

// A goal is the use of a subject, which a probe gets to if it is accepted.
type goal struct {
	fn           *link.Func
	start, point ir.Value
	isSubject    func(ir.Value) bool
	depends      []bool // by value: the subject can influence it
	met          bool
}

func newGoal(root link.Ref, isSubject func(ir.Value) bool, point ir.Value) *goal {
	g := &goal{fn: root.Fn, start: root.V, point: point, isSubject: isSubject, depends: make([]bool, len(root.Fn.Instrs))}
	var work []ir.Value
	mark := func(v ir.Value) {
		if v >= 0 && !g.depends[v] {
			g.depends[v], work = true, append(work, v)
		}
	}
	for i := len(g.fn.Instrs) - 1; i >= 0; i-- {
		v := ir.Value(i)
		if isSubject(v) && g.fn.Flow().AlwaysPrecedes(v, point) {
			g.start = v
		}
		if op := g.fn.Instrs[v].Op; isSubject(v) || op == ir.Phi || op == ir.Make || op == ir.Cell {
			mark(v) // flags and lists of errors depend on it through branches
		}
	}
	for ; len(work) > 0; work = work[1:] {
		for _, user := range g.fn.Uses(work[0]) {
			if mark(user); root.At(user).Instr().Op == ir.Call {
				mark(g.fn.CallAt(user).Receiver().V) // a visitor keeps what it saw
			}
		}
	}
	return g
}

func (g *goal) leadsTo(block int32) bool {
	target := g.fn.Instrs[g.point].Block
	return block == target || g.fn.Flow().Reaches(block, target)
}

// ends reports whether a run stops at an instruction: the use, or the next turn of a loop that makes a new subject.
func (g *goal) ends(v ir.Value, moved bool) bool {
	g.met = v == g.point
	return g.met || moved && v == g.start
}

// A trial puts probes to the code between a subject and its use.
type trial struct {
	*Judge
	*goal
	wrapper  string // the form that the validator demands, with % for the expression
	baseline string // a harmless text that it accepts
	steps    int
	results  map[probe]result
	finished map[probe][]finishedRun
}

// A finishedRun stands for every run on its probe that would choose as it did at the branches that it met.
type finishedRun struct {
	*machine
	Outcome
}

func (r finishedRun) agrees(fixed map[decision]bool) bool {
	return !slices.ContainsFunc(r.decisions, func(d decision) bool { return r.fixed[d] != fixed[d] })
}

type result struct {
	Outcome
	events []event
}

// budget keeps a validator that cannot be run to its end from taking the steps of all the probes.
func (t *trial) budget() int {
	if t.baseline == "" {
		return 2 * limit.FittingSteps
	}
	return limit.TrialSteps
}

func (t *trial) once(p probe, fixed map[decision]bool) (*machine, Outcome) {
	for _, earlier := range t.finished[p] {
		if t.steps <= t.budget() && earlier.agrees(fixed) {
			t.steps += earlier.steps
			return earlier.machine, earlier.Outcome
		}
	}
	m, f := &machine{Judge: t.Judge, probe: p, fixed: fixed}, t.newFrame(t.fn, nil)
	defer t.release(f)
	f.goal, t.met, m.lost = t.goal, false, t.steps > t.budget()
	m.run(f, t.start)
	if t.steps += m.steps; m.lost {
		t.steps += limit.TrialSteps / limit.Alternatives
		return m, Undecided
	}
	outcome := Rejected
	if t.met {
		outcome = Accepted
	}
	t.finished[p] = append(t.finished[p], finishedRun{m, outcome})
	return m, outcome
}

// search tries the branches that could not be computed, for some choice under which the probe is accepted.
func (t *trial) search(p probe, fixed map[decision]bool, runs *int) (*machine, Outcome) {
	if *runs++; *runs > limit.ProbeSettings {
		return &machine{}, Undecided
	}
	m, outcome := t.once(p, fixed)
	for i := len(m.decisions) - 1; i >= 0 && outcome != Accepted; i-- {
		if _, settled := fixed[m.decisions[i]]; settled {
			continue
		}
		other := maps.Clone(fixed)
		for _, earlier := range m.decisions[:i] {
			other[earlier] = fixed[earlier]
		}
		other[m.decisions[i]] = true
		if found, o := t.search(p, other, runs); o == Accepted {
			return found, o
		} else if o == Undecided {
			outcome = o
		}
	}
	return m, outcome
}

// try judges a whole text. It counts as accepted only if no unknown check, and no setting that leaves the validator usable, can refuse it.
func (t *trial) try(p probe) result {
	if r, seen := t.results[p]; seen {
		return r
	}
	m, outcome := t.search(p, map[decision]bool{}, new(int))
	for _, d := range m.decisions {
		if outcome != Accepted || d.on == bystander || p.token == "" && d.on != suspect {
			continue
		}
		flipped := map[decision]bool{d: !m.fixed[d]}
		if _, o := t.search(p, flipped, new(int)); o == Accepted {
			continue
		}
		if d.on == suspect {
			outcome = Undecided
		} else if _, o := t.search(probe{text: t.baseline}, flipped, new(int)); o == Accepted {
			outcome = Rejected
		}
	}
	t.results[p] = result{outcome, m.events}
	return t.results[p]
}

// put judges an expression inside the wrapper.
func (t *trial) put(expression, token string) result {
	return t.try(probe{strings.Replace(t.wrapper, "%", expression, 1), token})
}

func (t *trial) accepts(expression, token string) bool {
	return t.put(expression, token).Outcome == Accepted
}

// compared returns the names that the validator compared a name with.
func (r result) compared(name string) []string {
	var names []string
	for _, e := range r.events {
		if e.subject != name {
			continue
		}
		items := []value{e.against}
		if c, is := e.against.(*collection); is {
			items = c.items
		}
		for _, item := range items {
			if s, is := item.(string); is && s != "" && !slices.Contains(names, s) && !strings.ContainsAny(s, " .") {
				names = append(names, s)
			}
		}
	}
	return names
}

// last returns where the last test of some kind was made.
func (r result) last(wanted func(event) bool) link.Ref {
	for _, e := range slices.Backward(r.events) {
		if wanted(e) {
			return e.at
		}
	}
	return link.Ref{}
}
