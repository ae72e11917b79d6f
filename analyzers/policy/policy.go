// Package policy finds restrictions that are declared or computed but cannot
// stop a sink, and ways to a sink that go around a guard. A name may suggest
// that something is a policy; data and control flow decide whether it is
// enforced. It is not a public API.
package policy

import (
	"fmt"
	"slices"

	"github.com/agentlint/agentlint/analyzers/pass"
	"github.com/agentlint/agentlint/internal/constant"
	"github.com/agentlint/agentlint/internal/finding"
	"github.com/agentlint/agentlint/internal/guard"
	"github.com/agentlint/agentlint/internal/ir"
	"github.com/agentlint/agentlint/internal/limit"
	"github.com/agentlint/agentlint/internal/link"
	"github.com/agentlint/agentlint/internal/model"
	"github.com/agentlint/agentlint/internal/project"
	"github.com/agentlint/agentlint/internal/vocabulary"
	"github.com/agentlint/agentlint/sinks"
)

type analyzer struct {
	*pass.Pass
	homes       homes
	checks      map[*pass.Flow][]check
	restricting map[guard.Check]bool
	asked       map[*sinks.Sink]int
	instances   map[*link.Func][]*link.Class
	escaping    map[*link.Class]bool
	keepers     map[*link.Class][]*link.Class
	reads       map[string][]link.Ref // the loads of each field, key and global, by name
}

// A check is one that lies in a function on a flow's route.
type check struct {
	guard.Check
	exit link.Ref // where the text leaves that function
}

// Run adds its claims to a pass whose flows have been judged, and withdraws those that it explains.
func Run(p *pass.Pass) {
	a := &analyzer{Pass: p, checks: map[*pass.Flow][]check{}, restricting: map[guard.Check]bool{}, asked: map[*sinks.Sink]int{}, instances: map[*link.Func][]*link.Class{}, reads: map[string][]link.Ref{}}
	a.homes = a.findHomes()
	for _, f := range p.Flows {
		if isOpen(f) {
			p.Try(f.Sink.Span(), func() { a.verdicts(f) })
		}
	}
	for _, part := range []func(){a.branches, a.sharedSinks, a.siblings, a.registrations, a.declarations, a.validators} {
		p.Try(project.Span{}, part)
	}
}

// isOpen reports whether a flow is reported by its sink, with no guard to blame.
func isOpen(f *pass.Flow) bool {
	return slices.ContainsFunc(f.Claims, func(c *pass.Claim) bool { return !c.Withdrawn && c.IsPlain() && c.Confidence > finding.Low })
}

// replace makes a claim that explains a flow, in place of the plain one.
func (a *analyzer) replace(f *pass.Flow, at link.Ref, found finding.Finding) {
	// Other states of the same source and sink are the same hole.
	for _, other := range a.FlowsTo(f.Sink) {
		if other.Source.Fn == f.Source.Fn || other.Source.Tool == nil && f.Source.Tool == nil {
			other.WithdrawPlain()
		}
	}
	a.Claim(f, at, found)
}

func (a *analyzer) checksOf(f *pass.Flow) []check {
	all, seen := a.checks[f]
	if seen {
		return all
	}
	// The model's output reaches a sink of a framework from hundreds of places, by much the same way.
	if f.Source.Tool == nil {
		if a.asked[f.Sink]++; a.asked[f.Sink] > limit.Guesses {
			return nil
		}
	}
	for _, stop := range a.Route(f).Stops {
		for _, c := range a.Guards.Checks(stop.Ref, stop.Path, f.Family(), stop.Exit, a.matters) {
			if at := slices.IndexFunc(all, func(known check) bool { return known.Ref == c.Ref }); at < 0 {
				all = append(all, check{c, stop.At(stop.Exit)})
			} else if c.Facts != (guard.Facts{}) {
				all[at].Check = c // a value nearer the sink is the one that it tests
			}
		}
	}
	a.checks[f] = all
	return all
}

func (c check) name() string {
	if call := c.Call(); call != nil && call.Row == nil {
		return call.Name()
	}
	return ""
}

func (c check) asks() bool { return c.Call() != nil && guard.Asks(c.Call(), 2) }

func (c check) contains() bool {
	return c.Facts.Marks&guard.Contained != 0 && c.Facts.Cleared != sinks.Everything
}

func (c check) title() string {
	if c.name() == "" {
		return "a check"
	}
	return "`" + c.name() + "`"
}

// matters passes the checks that some form of finding may be about: a restriction, or any closed set, which a switch may hide.
func (a *analyzer) matters(c guard.Check) bool {
	return c.Facts.Cleared == sinks.Everything || a.restricts(check{Check: c})
}

// restricts reports whether a check is about harm, and not only about whether the input is well formed.
func (a *analyzer) restricts(c check) bool {
	does, seen := a.restricting[c.Check]
	if !seen {
		does = a.isAboutHarm(c)
		a.restricting[c.Check] = does
	}
	return does
}

func (a *analyzer) isAboutHarm(c check) bool {
	switch {
	case vocabulary.Existence.In(c.name()):
		return false
	case c.Facts.Marks&(guard.Approved|guard.Resolved) != 0 || c.contains() || c.asks():
		return true
	case c.name() != "" && (isTransform(c.Call()) || len(c.Call().Edges) > 0 && guard.GivesNothing(c.Call())) && !a.Guards.MayRefuse(c.Call()):
		return false
	}
	for _, note := range c.Facts.Notes(guard.OneOf, guard.Allowlist, guard.Denylist) {
		if note.Kind == guard.OneOf && c.Facts.Cleared != 0 && vocabulary.Validator.In(c.name()) || vocabulary.Allows.In(note.List) || vocabulary.Denies.In(note.List) {
			return true
		}
	}
	if c.Facts.Cleared != 0 {
		return vocabulary.Protection.In(c.name()) || vocabulary.Validator.In(c.name())
	}
	// Nothing could be read from it, so it must at least act like a guard.
	return (vocabulary.Protection.In(c.name()) || vocabulary.Validator.In(c.name()) && vocabulary.Target.In(c.name())) && compares(c.Call(), limit.Guesses)
}

// isTransform reports whether a call's result is used as data, not as a verdict.
func isTransform(c *link.Call) bool {
	var isData func(r link.Ref, depth int) bool
	isData = func(r link.Ref, depth int) bool {
		users := r.Fn.Uses(r.V)
		return depth > 0 && len(users) > 0 && !slices.ContainsFunc(users, func(v ir.Value) bool {
			op := r.Fn.Instrs[v].Op
			return op == ir.If || (op == ir.Compute || op == ir.Extract || op == ir.Load) && !isData(r.At(v), depth-1)
		})
	}
	return len(c.Edges) > 0 && isData(c.Ref, limit.Depth) && !givesVerdict(c.Edges[0].Fn)
}

func givesVerdict(fn *link.Func) bool {
	return fn != nil && slices.ContainsFunc(constant.Returned(fn, 0, nil), func(v constant.Value) bool { return fn.Is(v.V, ir.Bool) })
}

var comparisons = []model.Op{
	model.HasPrefix, model.HasSuffix, model.Contains, model.ContainsAny, model.Overlap, model.Equal, model.Index, model.RegexTest, model.RegexFind, model.GlobMatch,
	model.IsWithin, model.IsLocal, model.PathUnder, model.PathCommon, model.PathRelative, model.AddressTest, model.ParsePython, model.ParseShell, model.Ask,
}

// compares reports whether a callee may hold a text against a rule, and not only ask whether a file exists.
func compares(c *link.Call, depth int) bool {
	return len(c.Edges) == 0 && c.Row == nil && (depth == limit.Guesses || vocabulary.Validator.In(c.Name())) || slices.Contains(comparisons, c.Op()) ||
		depth > 0 && slices.ContainsFunc(c.Edges, func(e link.Edge) bool {
			if e.Fn == nil {
				return false
			}
			for inner := range e.Fn.Calls() {
				if compares(inner, depth-1) {
					return true
				}
			}
			return slices.ContainsFunc(e.Fn.Instrs, func(in ir.Instr) bool { return in.Op == ir.Compute && in.Name == ir.In })
		})
}

// verdicts finds the checks on a flow's way that run and cannot stop it, or that nothing can switch on.
func (a *analyzer) verdicts(f *pass.Flow) {
	for _, c := range a.checksOf(f) {
		switch {
		case !a.restricts(c) && (!c.Switch.Valid() || !vocabulary.Switch.In(c.Switch.Instr().Name)):
		case c.Standing == guard.Dropped && c.Facts != guard.Facts{}:
			a.replace(f, c.Ref, finding.Finding{
				Rule: "unenforced-policy", Message: fmt.Sprintf("%s runs before %s, but %s", c.title(), f.Sink.Name, c.Why),
				Label: "the sink is reached whatever it says", Fix: "Raise or return when the check refuses.",
			})
		case c.Standing == guard.Off && c.Switch.Valid():
			if at := a.onlyAssignment(c.Switch); at.Valid() {
				a.replace(f, c.Switch, finding.Finding{
					Rule: "unenforced-policy", Message: fmt.Sprintf("the guard before %s is behind `%s`, which nothing can switch", f.Sink.Name, c.Switch.Instr().Name),
					Label: "always the same", Related: []finding.Step{{Span: at.Span(), Text: "its only value"}},
					Fix: "Turn the guard on by default, or read the switch from the configuration.",
				})
			}
		}
	}
}

// onlyAssignment returns where a switch is set, if it is always set to a literal, and is no setting that a user can pass.
func (a *analyzer) onlyAssignment(setting link.Ref) (at link.Ref) {
	if x := a.Variable(setting); x != nil && len(x.Defs) == 1 && x.Defs[0].Arg(0).Instr().Op == ir.Const {
		return x.Defs[0]
	}
	if _, field, ok := setting.Step(); ok {
		for _, w := range a.FieldWrites(field) {
			if w.At(w.Value).Instr().Op != ir.Const || w.At(w.Target).Instr().Op == ir.NewClass || w.At(w.Value).Instr().Name != a.Strings(constant.Of(setting))[0].Value {
				return link.Ref{}
			}
			at = w.Ref
		}
	}
	return at
}
