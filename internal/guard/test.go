package guard

import (
	"slices"
	"strings"
	"unicode"

	"github.com/agentlint/agentlint/internal/ir"
	"github.com/agentlint/agentlint/internal/link"
	"github.com/agentlint/agentlint/internal/model"
	"github.com/agentlint/agentlint/internal/vocabulary"
	"github.com/agentlint/agentlint/sinks"
)

// test returns what the outcome of one comparison or call says of the subject.
func (p *pass) test(q question) Facts {
	r := p.root.At(q.v)
	if c := r.Call(); !p.derives(r) && (c == nil || len(c.Edges) == 0) {
		return Facts{}
	}
	key := p.key(q)
	facts, seen := p.tests[key]
	if !seen {
		// What was read from a flag depends on the ways that have been solved so far.
		flags := p.steps
		if facts = p.read(r, q); flags == p.steps {
			remember(&p.tests, key, facts)
		}
	}
	return facts
}

func (p *pass) read(r link.Ref, q question) Facts {
	in, c, holds := r.Instr(), r.Call(), q.outcome.kind%2 == 0
	switch {
	case c != nil && len(c.Edges) > 0:
		facts := p.outcomeOf(c, q)
		if !facts.says() && facts.rank == ordinary && !holds && q.outcome.kind == falsy && q.selector == "" && q.result == 0 {
			return p.lift(r, "", harmless)
		}
		return facts
	case q.outcome.kind >= differs || q.selector != "":
		return Facts{}
	case q.result > 0 && r.Op() == model.Number && !holds:
		return p.lift(c.Operand(0), "", harmless)
	case q.result > 0 && r.Op() != "":
		return Facts{}
	case in.Op == ir.Compute && in.Name != ir.Slice:
		return p.operator(r, holds)
	case in.Op == ir.Load && len(in.Args) == 2 && p.derives(r.Arg(1)): // allowed[x]
		return p.member(r, r.Arg(1), r.Arg(0), holds)
	case r.Op() == model.Get && p.derives(c.Operand(1)):
		return p.member(r, c.Operand(1), c.Operand(0), holds)
	case c != nil && r.Op() != model.Get && r.Op() != model.GetAttr:
		if facts, isTest := p.libraryTest(c, holds); isTest {
			return facts
		}
	}
	if !holds && q.result == 0 {
		return p.lift(r, "", harmless) // empty
	}
	return Facts{}
}

func (p *pass) operator(r link.Ref, holds bool) Facts {
	in := r.Instr()
	if len(in.Args) != 2 {
		if in.Name == ir.Convert && len(in.Args) == 1 && !holds && p.relationOf(in.Args[0]) == itself {
			return Facts{rank: waived} // a type assertion has failed
		}
		return Facts{}
	}
	left, right := r.Arg(0), r.Arg(1)
	if limit, isNumber := number(right); isNumber && left.Call() != nil {
		return p.counted(r, left.Call(), limit, holds)
	}
	switch in.Name {
	case ir.In:
		return p.within(r, left, right, holds)
	case ir.Eq:
		return p.equal(r, left, right, holds)
	case "<=", "-": // set(text) <= allowed, and set(text) - allowed
		if last, _ := p.fn.Text(right.V); in.Name == "<=" && holds && len(last) == 1 {
			return p.lift(left, "", Facts{Cleared: sinks.Outside(func(c rune) bool { return unicode.IsDigit(c) && last == "9" || unicode.IsLetter(c) && last != "9" })})
		}
		if holds == (in.Name == "<=") && left.Op() == model.Same {
			return p.member(r, left, right, true)
		}
	case "&":
		if p.derives(right) {
			left, right = right, left
		}
		if !holds {
			return p.member(r, left, right, false)
		}
	case ir.Convert: // "a" <= c <= "z"
		if holds && right.Instr().Op == ir.Compute {
			return p.given(question{v: right.V, outcome: truth(true)})
		}
	case ir.Instance:
		return p.instance(left, right, holds)
	}
	return Facts{}
}

func number(r link.Ref) (string, bool) { return r.Instr().Name, r.Fn.Is(r.V, ir.Number) }

// counted reads a comparison of a length or of an index with a number.
func (p *pass) counted(r link.Ref, c *link.Call, limit string, holds bool) Facts {
	absent, next, compared := "0", "1", r.Instr().Name+limit
	if c.Op() == model.Index {
		absent, next = "-1", "0"
	}
	var present bool
	switch compared {
	case "==" + absent, "<=" + absent, "<" + next:
		present = !holds
	case ">" + absent, ">=" + next:
		present = holds
	default:
		return Facts{}
	}
	switch {
	case c.Op() == model.Index:
		return p.within(r, c.Operand(1), c.Operand(0), present)
	case c.Name() == "len" && len(c.Instr().Args) == 2:
		return p.given(question{v: c.Arg(1).V, outcome: truth(present)})
	}
	return Facts{}
}

func (p *pass) instance(value, class link.Ref, holds bool) Facts {
	if !value.Valid() || !class.Valid() {
		return Facts{}
	}
	name := ""
	for o := range p.Objects(class) {
		if name != "" || o.Name == "" {
			name = ""
			break
		}
		name = o.Name
	}
	switch {
	case name == "builtins.str" && !holds:
		return Facts{rank: waived}
	case holds && (name == "builtins.int" || name == "builtins.float" || name == "builtins.bool" || class.Span().Text() == "(int, float)"):
		return p.lift(value, "", harmless)
	}
	return Facts{}
}

func (p *pass) libraryTest(c *link.Call, holds bool) (facts Facts, isTest bool) {
	if c.Row == nil {
		if p.derives(c.Ref) && c.Instr().Op == ir.Call && vocabulary.Validator.In(c.Name()) {
			facts = p.liftAny(c.Ref, c.Instr().Args[1:], "", p.noting(facts, Note{Kind: Unread, Test: c.Ref}))
		}
		return facts, true
	}
	a, b := c.Operand(0), c.Operand(1)
	switch op := c.Op(); {
	case op == model.Alphabet && holds:
		facts = p.lift(a, "", Facts{Cleared: p.pattern("^[" + c.Row.Value + "]+$").admits("full")})
	case op == model.IsLocal && holds:
		facts = p.lift(a, "", Facts{Cleared: sinks.Traversal, Marks: Contained})
	case op == model.IsAbsolute && !holds && p.form(a) == Raw:
		facts = p.lift(a, "", Facts{Cleared: sinks.Absolute})
	case op == model.AddressTest && p.family == sinks.URL:
		facts = p.lift(a, "", Facts{Marks: Resolved})
	case op == model.IsInstance:
		facts = p.instance(a, b, holds)
	case !a.Valid() || !b.Valid():
		return facts, op == model.None || op == model.IsLink || op == model.Alphabet || op == model.IsLocal || op == model.IsAbsolute || op == model.AddressTest
	case op == model.Equal:
		facts = p.equal(c.Ref, a, b, holds)
	case op == model.Contains:
		facts = p.within(c.Ref, b, a, holds)
	case op == model.ContainsAny && !holds:
		facts = p.lacks(c.Ref, a, p.Members(p.value(b.V)), b)
	case op == model.Overlap && holds == (c.Row.Value != ""):
		if p.derives(b) {
			a, b = b, a
		}
		facts = p.member(c.Ref, a, b, false)
	case op == model.HasPrefix:
		facts = p.prefixed(c.Ref, a, b, holds)
	case op == model.HasSuffix && holds && p.family == sinks.URL && isHost(a):
		facts = p.lift(a, "", Facts{Cleared: sinks.Host})
	case op == model.RegexTest:
		facts = p.matches(c, holds)
	case op == model.GlobMatch:
		facts = p.globbed(c.Ref, b, a, holds)
	case op == model.IsWithin && holds && p.family == sinks.Path:
		facts = p.contains(c.Ref, a, b, true)
	case op == model.Split || op == model.TrimLeft || op == model.Replace:
		return facts, false
	}
	return facts, true
}

func isHost(r link.Ref) bool {
	text := strings.ToLower(r.Span().Text())
	return r.Op() == model.URLHost || strings.Contains(text, "host") || strings.Contains(text, "netloc") || strings.Contains(text, "domain")
}

// syntax returns the verdict of the validators that see the subject's syntax tree before a point.
func (p *pass) syntax(point ir.Value) Facts {
	if p.family != sinks.Python {
		return Facts{}
	}
	if p.verdicts == nil {
		p.verdicts = map[ir.Value]Facts{}
		for c := range p.fn.Calls() {
			if p.derives(c.Ref) && p.Trees.Parses(c) {
				p.parses = append(p.parses, c.V)
			}
		}
	}
	facts, seen := p.verdicts[point]
	if seen || !slices.ContainsFunc(p.parses, func(v ir.Value) bool { return p.fn.Flow().Precedes(v, point) }) {
		return facts
	}
	verdict := p.Trees.Before(p.root.Ref, func(v ir.Value) bool { return p.relationOf(v) == itself }, point)
	switch at := p.root.At(p.parses[0]); {
	case len(verdict.Flaws) > 0:
		facts = p.noting(facts, Note{Kind: Syntax, Test: verdict.Flaws[0].At, Flaws: verdict.Flaws})
	case verdict.Sound:
		facts = harmless
	case verdict.Unread:
		facts = p.noting(facts, Note{Kind: Unread, Test: at})
	}
	p.verdicts[point] = facts
	return facts
}
