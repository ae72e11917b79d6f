package guard

import (
	"slices"

	"github.com/agentlint/agentlint/internal/constant"
	"github.com/agentlint/agentlint/internal/ir"
	"github.com/agentlint/agentlint/internal/limit"
	"github.com/agentlint/agentlint/internal/link"
	"github.com/agentlint/agentlint/internal/model"
	"github.com/agentlint/agentlint/internal/project"
	"github.com/agentlint/agentlint/internal/vocabulary"
	"github.com/agentlint/agentlint/sinks"
)

// solve computes the facts at the start of each block.
func (p *pass) solve() {
	p.entry = slices.Repeat([]Facts{impossible}, len(p.fn.Blocks))
	p.entry[0] = Facts{}
	p.tests, p.open, p.answers, p.lifting, p.lifts = map[question]Facts{}, map[question]guess{}, map[question]Facts{}, map[ir.Value]bool{}, map[lifted]Facts{}
	for v := range p.fn.Instrs {
		if f := p.proof(p.root.At(ir.Value(v))); f != (Facts{}) {
			p.effects = append(p.effects, effect{ir.Value(v), f})
		}
	}
	tests := p.findTests()
	if len(tests) == 0 && len(p.effects) == 0 {
		// Most passes end here, and one row of zeros serves them all.
		if len(p.nothing) < len(p.entry) {
			p.nothing = make([]Facts, 2*len(p.entry))
		}
		p.entry = p.nothing
		clear(p.answers)
		return
	}
	p.findSwitches(tests)
	for range limit.Rounds {
		changed := false
		clear(p.answers)
		for _, block := range p.fn.Flow().Order[1:] {
			facts := impossible
			for _, pred := range p.fn.Blocks[block].Preds {
				facts = p.or(facts, p.along(pred, block))
			}
			changed = changed || facts != p.entry[block]
			p.entry[block] = facts
		}
		if !changed {
			return
		}
	}
	clear(p.answers)
	// What has not settled is not known to be out of reach.
	for block, facts := range p.entry {
		if facts.Unreachable() {
			p.entry[block] = Facts{}
		}
	}
}

// before returns the facts just before an instruction.
func (p *pass) before(point ir.Value) Facts {
	block := p.fn.Instrs[point].Block
	facts := p.entry[block]
	for _, e := range p.effectsFrom(p.fn.Blocks[block].First) {
		if e.at >= point {
			break
		} else if p.fn.Instrs[e.at].Block == block {
			facts = facts.And(e.Facts)
		}
	}
	return facts
}

// An effect is what an instruction proves by not raising.
type effect struct {
	at ir.Value
	Facts
}

func (p *pass) effectsFrom(v ir.Value) []effect {
	at, _ := slices.BinarySearchFunc(p.effects, v, func(e effect, v ir.Value) int { return int(e.at - v) })
	return p.effects[at:]
}

func (p *pass) effectOf(v ir.Value) Facts {
	if later := p.effectsFrom(v); len(later) > 0 && later[0].at == v {
		return later[0].Facts
	}
	return Facts{}
}

// along returns the facts on an edge.
func (p *pass) along(from, to int32) Facts {
	block, end := &p.fn.Blocks[from], p.fn.Terminator(from)
	facts := p.before(block.Last)
	if end.Op != ir.If || facts.Unreachable() {
		return facts
	}
	taken := to == block.Succs[0]
	if p.isLoop(from) {
		if taken {
			return facts
		}
		return facts.And(p.completed(from, func(q *pass, pred int) Facts { return q.along(block.Preds[pred], from) }))
	}
	if t, is := p.switches[from]; is && to == t.skip {
		facts.rank = max(facts.rank, t.rank)
	}
	shown := p.given(question{v: end.Args[0], outcome: truth(taken)})
	if shown.notes != "" && p.isFork(from) {
		shown = unchecked(shown)
	}
	return facts.And(shown)
}

func (p *pass) isLoop(block int32) bool {
	end := p.fn.Terminator(block)
	return end.Op == ir.If && p.fn.Instrs[end.Args[0]].Op == ir.Compute && p.fn.Instrs[end.Args[0]].Name == ir.More
}

// completed returns what a loop proves by running to its end: what each turn
// proves of the subject, and of every element if the collection comes from it.
// Lists of checks and of words are taken not to be empty.
func (p *pass) completed(head int32, turn func(q *pass, pred int) Facts) Facts {
	turns := func(q *pass) Facts {
		facts := impossible
		for i, pred := range p.fn.Blocks[head].Preds {
			if p.fn.Flow().Dominates(head, pred) {
				facts = p.or(facts, turn(q, i))
			}
		}
		return facts
	}
	facts := turns(p)
	collection := p.value(p.fn.Terminator(head).Args[0]).Arg(0)
	if !p.derives(collection) {
		return facts
	}
	body := p.fn.Blocks[head].Succs[0]
	for _, element := range p.fn.Uses(collection.V) {
		in := &p.fn.Instrs[element]
		if in.Op != ir.Load || in.Block != body || in.Name != ir.Each && in.Name != ir.Any {
			continue
		}
		path, list := "", collection
		if collection.Op() == model.Enumerate {
			path, list = "1", collection.Call().Operand(0)
		}
		if q := p.pass(subject{p.value(element), path, p.family, p.called}); q != nil && q != p {
			if each := turns(q); each.says() && !each.Unreachable() {
				facts = facts.And(p.lift(list, "", each.Settled().And(Facts{Marks: every})))
			}
		}
	}
	return facts
}

// returned returns what a call proves by returning.
func (p *pass) returned(c *link.Call) Facts {
	var facts Facts
	switch op := c.Op(); {
	case op == model.Exit, len(c.Edges) > 0 && !slices.ContainsFunc(c.Edges, p.mayReturn):
		return impossible
	case op == model.Number && p.fn.Module.File.Language != project.Go:
		facts = p.lift(c.Operand(0), "", harmless)
	case op == model.PathUnder && p.family == sinks.Path:
		facts = p.contains(c.Ref, c.Operand(0), c.Operand(1), true)
	case p.isHanded(c) && p.MayRefuse(c):
		facts = p.outcomeOf(c, question{outcome: outcome{kind: returns}})
	}
	if facts.Marks&Listed == 0 && slices.Contains(p.approvalsOf(p.fn), c.V) {
		facts.Marks, facts.rank = facts.Marks|Approved, consented
	}
	if facts.rank > consented {
		facts.rank = ordinary
	}
	return facts
}

// MayRefuse reports whether a callee can prove something by returning: it can raise, exit or ask.
func (a *Analyzer) MayRefuse(c *link.Call) bool { return a.mayRefuse(c, limit.Guesses) }

func (a *Analyzer) mayRefuse(c *link.Call, depth int) bool {
	return depth > 0 && slices.ContainsFunc(c.Edges, func(e link.Edge) bool {
		key := reading{e.Fn, "", depth}
		may, seen := a.readings[key]
		if !seen && e.Fn != nil {
			may = raises(e) || len(a.approvalsOf(e.Fn)) > 0
			for inner := range e.Fn.Calls() {
				op := inner.Op()
				may = may || op == model.Exit || op == model.PathUnder || op == model.Number && e.Fn.Module.File.Language != project.Go || a.mayRefuse(inner, depth-1)
			}
			a.readings[key] = may
		}
		return may
	})
}

// mentions reports whether a function, or one that it calls, spells a field or a key.
func (a *Analyzer) mentions(fn *link.Func, name string, depth int) bool {
	key := reading{fn, name, depth}
	does, seen := a.readings[key]
	if !seen {
		does = name[0] == 0 || slices.ContainsFunc(fn.Instrs, func(in ir.Instr) bool { return in.Name == name })
		for c := range fn.Calls() {
			does = does || depth > 0 && len(c.Edges) == 1 && c.Edges[0].Fn != nil && a.mentions(c.Edges[0].Fn, name, depth-1)
		}
		a.readings[key] = does
	}
	return does
}

type reading struct {
	fn    *link.Func
	name  string
	depth int
}

func (a *Analyzer) mayReturn(e link.Edge) bool {
	if e.Fn == nil || e.Guessed {
		return true
	}
	if a.endings[e.Fn.ID] == 0 {
		// A method that only raises is usually abstract, and a stub stands for code elsewhere.
		a.endings[e.Fn.ID] = 1
		if len(e.Fn.Returns()) == 0 && vocabulary.Refusal.In(e.Fn.ShortName()) {
			a.endings[e.Fn.ID] = -1
		}
		for v, in := range e.Fn.Code(0) {
			if in.Op == ir.Call && e.Fn.CallAt(v).Op() == model.Exit {
				a.endings[e.Fn.ID] = -1
			}
		}
	}
	return a.endings[e.Fn.ID] > 0
}

// proof returns the effect of a call, or of indexing a constant table, which raises unless the key is in it.
func (p *pass) proof(r link.Ref) Facts {
	if c := r.Call(); c != nil {
		return p.returned(c)
	}
	if in := r.Instr(); in.Op == ir.Load && len(in.Args) == 2 && p.derives(r.Arg(1)) && !p.derives(r.Arg(0)) &&
		p.fn.Module.File.Language != project.Go && len(p.Members(p.value(in.Args[0]))) > 1 {
		return p.member(r, r.Arg(1), r.Arg(0), true)
	}
	return Facts{}
}

// A toggle is a branch on a setting, with checks on one side only.
type toggle struct {
	skip int32 // the other side
	rank rank  // unreachable if the default takes the checks, ordinary if it skips them
}

// findTests returns the calls and conditions that say more of the subject than whether it is empty.
func (p *pass) findTests() (tests []ir.Value) {
	for _, e := range p.effects {
		if e.says() {
			tests = append(tests, e.at)
		}
	}
	for _, block := range p.fn.Flow().Order {
		if end := p.fn.Terminator(block); end.Op == ir.If && (p.relationOf(end.Args[0]) != unrelated || p.judgesHolder(end.Args[0])) && p.fn.Instrs[end.Args[0]].Op != ir.Phi {
			if a, b := p.given(question{v: end.Args[0], outcome: truth(true)}), p.given(question{v: end.Args[0], outcome: truth(false)}); p.checks(a) || p.checks(b) || p.isLoop(block) && p.relationOf(end.Args[0]) > remote || a == harmless {
				tests = append(tests, end.Args[0])
			}
		}
	}
	slices.Sort(tests)
	return tests
}

// judgesHolder reports whether a condition is the verdict of a call that is given the record which holds the subject.
func (p *pass) judgesHolder(condition ir.Value) bool {
	if p.path == "" {
		return false
	}
	r := p.root.At(condition)
	for range limit.Guesses {
		if op := r.Instr().Op; (op == ir.Compute || op == ir.Extract || op == ir.Load) && len(r.Instr().Args) > 0 {
			r = r.Arg(0)
		}
	}
	return r.Call() != nil && p.isHanded(r.Call())
}

func (p *pass) findSwitches(tests []ir.Value) {
	for _, block := range p.fn.Flow().Order {
		end, succs := p.fn.Terminator(block), p.fn.Blocks[block].Succs
		if len(tests) == 0 || end.Op != ir.If || p.relationOf(end.Args[0]) != unrelated || p.judgesHolder(end.Args[0]) || p.isLoop(block) {
			continue
		}
		under := func(side int32) []ir.Value {
			return slices.DeleteFunc(slices.Clone(tests), func(v ir.Value) bool {
				return len(p.fn.Blocks[side].Preds) > 1 || !p.fn.Flow().Dominates(side, p.fn.Instrs[v].Block)
			})
		}
		then, otherwise := under(succs[0]), under(succs[1])
		if len(then) > 0 && len(otherwise) == 0 {
			p.addSwitch(block, succs[1], true, then)
		} else if len(otherwise) > 0 && len(then) == 0 {
			p.addSwitch(block, succs[0], false, otherwise)
		}
	}
}

// checks tells the facts of a real check from those of a test for emptiness.
func (p *pass) checks(f Facts) bool {
	return f.notes != "" || f.Cleared != 0 && f.Cleared != sinks.Everything || f.Marks&(Approved|Resolved) != 0
}

func (p *pass) addSwitch(block, skip int32, checksWhen bool, tests []ir.Value) {
	condition := p.value(p.fn.Terminator(block).Args[0])
	setting, t := Setting(condition.Ref), toggle{skip: skip}
	definitions := p.Definitions(condition)
	switch on, known := p.Truth(condition); {
	case known && definitions[0].Fn.Is(definitions[0].V, ir.Bool):
		if on == checksWhen {
			t.rank = unreachable
		}
	case slices.ContainsFunc(p.Definitions(condition.With(setting)), func(d constant.Value) bool { return p.Supplied(d.At(d.Place().Root)) }):
		return
	case vocabulary.Switch.In(condition.Span().Text()), vocabulary.Switch.In(setting.Span().Text()), p.feeds(setting, tests):
		t.rank = waived
	default:
		return
	}
	if p.switches == nil {
		p.switches = map[int32]toggle{}
	}
	p.switches[block] = t
}

// Setting returns the value that a condition such as "len(x) > 0" or "x is None" is about.
func Setting(condition link.Ref) link.Ref {
	for {
		switch in := condition.Instr(); {
		case in.Op == ir.Compute && len(in.Args) > 0 && (len(in.Args) == 1 || condition.Arg(1).Instr().Op == ir.Const):
			condition = condition.Arg(0)
		case condition.Op() == model.None && len(in.Args) == 2:
			condition = condition.Arg(1)
		default:
			return condition
		}
	}
}

// feeds reports whether a setting is what the tests compare with, as in "if root: check(path, root)".
func (p *pass) feeds(setting link.Ref, tests []ir.Value) bool {
	want, work, seen := setting.Place(), slices.Clone(tests), map[ir.Value]bool{}
	for len(work) > 0 && len(seen) < limit.Members {
		r := setting.At(work[0])
		if work = work[1:]; seen[r.V] {
			continue
		}
		seen[r.V] = true
		place := r.Place()
		if a, b := r.At(place.Root).Instr(), r.At(want.Root).Instr(); slices.Equal(place.Path, want.Path) &&
			(place.Root == want.Root || a.Op == b.Op && (a.Op == ir.Global || a.Op == ir.Cell) && a.Name == b.Name && a.Aux == b.Aux) {
			return true
		}
		if p.relationOf(r.V) != itself {
			work = append(work, r.Instr().Args...)
		}
	}
	return false
}
