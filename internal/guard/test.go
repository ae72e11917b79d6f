package guard

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/agentlint/agentlint/internal/constant"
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
	facts, seen := p.tests[q]
	if !seen {
		// What was read from a flag depends on the ways that have been solved so far.
		flags := p.steps
		if facts = p.read(r, q); flags == p.steps {
			p.tests[q] = facts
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
	case c != nil:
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
		if in.Name == ir.Convert && len(in.Args) == 1 && !holds && p.relation[in.Args[0]] == itself {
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
	absent, compared := "0", r.Instr().Name+limit
	if c.Op() == model.Index {
		absent = "-1"
	}
	next := map[string]string{"0": "1", "-1": "0"}[absent]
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
	switch names := strings.Join(p.Names(class), " "); {
	case names == "builtins.str" && !holds:
		return Facts{rank: waived}
	case holds && (names == "builtins.int" || names == "builtins.float" || names == "builtins.bool" || class.Span().Text() == "(int, float)"):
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
		return facts, op == model.None || op == model.Alphabet || op == model.IsLocal || op == model.IsAbsolute || op == model.AddressTest
	case op == model.Equal:
		facts = p.equal(c.Ref, a, b, holds)
	case op == model.Contains:
		facts = p.within(c.Ref, b, a, holds)
	case op == model.ContainsAny && !holds:
		facts = p.lacks(c.Ref, a, p.Members(p.value(b.V)), b)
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

// within reads "part in whole", whichever side comes from the subject.
func (p *pass) within(test, part, whole link.Ref, holds bool) Facts {
	switch {
	case !part.Valid() || !whole.Valid():
	case whole.Op() == model.PathParents && p.derives(whole):
		if holds && p.family == sinks.Path {
			return p.contains(test, whole.Call().Operand(0), part, true)
		}
	case p.derives(part) && !p.derives(whole):
		return p.member(test, part, whole, holds)
	case !holds && p.derives(whole):
		return p.lacks(test, whole, p.Strings(p.value(part.V)), part)
	}
	return Facts{}
}

// member reads a test for being one of a collection.
func (p *pass) member(test, value, collection link.Ref, holds bool) Facts {
	if !collection.Valid() || p.derives(collection) {
		return Facts{}
	}
	return p.among(test, value, p.Members(p.value(collection.V)), collection, holds)
}

func (p *pass) among(test, value link.Ref, entries []constant.Text, list link.Ref, holds bool) Facts {
	characters := len(entries) > 0 && !slices.ContainsFunc(entries, func(t constant.Text) bool { return utf8.RuneCountInString(t.Value) > 1 })
	note := Note{Kind: OneOf, Test: test, Entries: known(entries), List: p.listName(list)}
	switch {
	case holds && characters && p.isCharacter(value):
		all := strings.Join(constant.Values(entries), "")
		return p.lift(value, "", Facts{Cleared: sinks.Outside(func(c rune) bool { return strings.ContainsRune(all, c) })})
	case holds:
		return p.lift(value, "", p.noting(harmless, note))
	case p.isCharacter(value), p.family == sinks.Path && slices.Contains(constant.Values(entries), ".."):
		return p.lacks(test, value, entries, list)
	}
	note.Kind = Denylist
	return p.lift(value, "", p.noting(Facts{}, note))
}

// isCharacter tells a character of a text, or the set of them, from a word.
func (p *pass) isCharacter(r link.Ref) bool {
	if in := r.Instr(); r.Op() != model.Same && (in.Op != ir.Load || in.Name != ir.Each && in.Name != ir.Any) {
		return false
	}
	for range 6 {
		switch op := r.Op(); {
		case op == model.Split || op == model.ShellSplit || op == model.RegexSplit || r.Call() != nil && len(r.Call().Edges) > 0:
			return false
		case op == model.Same || op == model.Text || op == model.TrimLeft:
			r = r.Call().Operand(0)
		case (r.Instr().Op == ir.Load || r.Instr().Name == ir.Slice) && r.Instr().Op != ir.Const && r.Instr().Op != ir.Param && len(r.Instr().Args) > 0:
			r = r.Arg(0)
		}
		if !r.Valid() {
			return false
		}
	}
	return true
}

func known(entries []constant.Text) []constant.Text {
	return slices.DeleteFunc(slices.Clone(entries), func(t constant.Text) bool { return strings.Trim(t.Value, constant.Unknown+" ") == "" && t.Value != " " })
}

// listName spells the list that a value is, or is an entry of.
func (p *pass) listName(r link.Ref) string {
	for range 8 {
		in := r.Instr()
		switch op := r.Op(); {
		case in.Op == ir.Global, in.Op == ir.Param, in.Op == ir.Load && link.IsAttribute(in):
			return in.Name
		case in.Op == ir.Load, in.Op == ir.Concat, in.Op == ir.Phi:
			r = r.Arg(0)
		case op != "" && r.Call().Operand(0).Valid():
			r = r.Call().Operand(0)
		case in.Op == ir.Call:
			return r.Call().Name()
		}
	}
	return ""
}

// lacks records that a text holds none of some substrings.
func (p *pass) lacks(test, text link.Ref, entries []constant.Text, list link.Ref) Facts {
	var facts Facts
	for _, entry := range entries {
		facts.Cleared |= sinks.Without(entry.Value)
	}
	if p.family == sinks.Path && len(entries) == 1 && entries[0].Value == "." {
		return Facts{} // a test for an extension
	} else if p.family == sinks.Path {
		return p.searched(test, text, facts.Cleared)
	}
	return p.lift(text, "", p.noting(facts, Note{Kind: Denylist, Test: test, Entries: known(entries), List: p.listName(list)}))
}

func (p *pass) equal(test, left, right link.Ref, holds bool) Facts {
	if p.derives(right) && (!p.derives(left) || right.Op() == model.PathCommon || right.Op() == model.PathBase) {
		left, right = right, left
	}
	switch op := left.Op(); {
	case op == model.PathCommon && p.family == sinks.Path:
		return p.common(test, left.Call(), right, holds)
	case op == model.PathBase && p.derives(right) && holds: // the text is its own base name
		return p.lift(right, "", Facts{Cleared: sinks.Traversal, Marks: Contained})
	case p.derives(right) || p.fn.Is(right.V, ir.Nil) || p.fn.Is(right.V, ir.Bool):
		return Facts{}
	case p.family == sinks.Path && p.isRelative(left):
		return p.outside(test, left, p.Strings(p.value(right.V)), holds)
	case p.family == sinks.Path && holds && left.Instr().Op == ir.Load && left.Instr().Name == "parent":
		return p.contains(test, left.Arg(0), right, true)
	}
	entries := p.Strings(p.value(right.V))
	if len(entries) == 1 && entries[0].Value == "" {
		return Facts{} // given reads this as a test for emptiness
	}
	if in := left.Instr(); !holds && entries[0].Value == "-" && (in.Op == ir.Load && in.Name == "0" || in.Op == ir.Compute && in.Name == ir.Slice) {
		return p.lift(left.Arg(0), "", Facts{Cleared: sinks.Dash})
	}
	if len(known(entries)) == 0 && p.family != sinks.Path && !p.isEntry(right) {
		return Facts{} // the other side may be the model's too
	}
	return p.among(test, left, entries, right, holds)
}

// isEntry reports whether a value is taken from a list, or is a named constant.
func (p *pass) isEntry(r link.Ref) bool {
	return slices.ContainsFunc(p.Definitions(p.value(r.V)), func(d constant.Value) bool {
		for d.Op() == model.Text || d.Op() == model.TrimLeft {
			if d.Ref = d.Call().Operand(0); !d.Valid() {
				return false
			}
		}
		_, _, named := p.symbol(d)
		return named || d.Instr().Op == ir.Load && (d.Instr().Name == ir.Each || d.Instr().Name == ir.Any) && !p.Supplied(d.At(d.Place().Root))
	})
}

// alternatives returns the texts of a value, or of its members if it is a tuple of them.
func (p *pass) alternatives(r link.Ref) []constant.Text {
	texts := p.Strings(p.value(r.V))
	if len(known(texts)) == 0 {
		if members := p.Members(p.value(r.V)); len(members) > 0 {
			return members
		}
	}
	return texts
}

func (p *pass) prefixed(test, text, prefix link.Ref, holds bool) Facts {
	if !p.derives(text) || p.derives(prefix) && p.family != sinks.Path {
		return Facts{}
	}
	entries := p.alternatives(prefix)
	values := constant.Values(entries)
	note := Note{Kind: Denylist, Test: test, Entries: known(entries), List: p.listName(prefix), Prefix: true}
	switch {
	case holds && p.strips(test, text):
	case p.family == sinks.Path:
		return p.pathPrefixed(test, text, prefix, entries, holds)
	case !holds && slices.Contains(values, "-"):
		return p.lift(text, "", Facts{Cleared: sinks.Dash})
	case !holds:
		return p.lift(text, "", p.noting(Facts{}, note))
	case p.family == sinks.URL:
		if !slices.ContainsFunc(values, func(v string) bool {
			return (sinks.Context{Grammar: sinks.URL}).After(v).Prefix == "//" || len(v) < 9 && !strings.Contains(v, constant.Unknown) && v != "/"
		}) {
			return p.lift(text, "", Facts{Cleared: sinks.Host})
		}
	case p.family == sinks.Shell && !slices.ContainsFunc(values, func(v string) bool { return v != "" && strings.ContainsAny(v[:1], "-#\"'$") || v == "/" }):
		note.Kind = Allowlist
		return p.lift(text, "", p.noting(Facts{Cleared: sinks.Program | sinks.Dash, Marks: Listed}, note))
	}
	return Facts{}
}

// strips reports whether a prefix is looked for only to be cut off.
func (p *pass) strips(test, text link.Ref) bool {
	end := p.fn.Terminator(test.Instr().Block)
	return end.Op == ir.If && end.Args[0] == test.V && slices.ContainsFunc(p.fn.Uses(text.V), func(user ir.Value) bool {
		in := &p.fn.Instrs[user]
		return in.Block == p.fn.Blocks[end.Block].Succs[0] && in.Op == ir.Compute && in.Name == ir.Slice && !p.fn.Is(in.Args[1], ir.Nil) &&
			slices.ContainsFunc(p.fn.Uses(user), func(next ir.Value) bool { return p.fn.Instrs[next].Op == ir.Phi })
	})
}

func (p *pass) globbed(test, text, glob link.Ref, holds bool) Facts {
	note := Note{Kind: Denylist, Test: test, Entries: known(p.Strings(p.value(glob.V))), List: p.listName(glob), Prefix: true}
	for i := range note.Entries {
		note.Entries[i].Value = strings.Trim(note.Entries[i].Value, "* ")
	}
	switch {
	case !holds:
		return p.lift(text, "", p.noting(Facts{}, note))
	case p.family == sinks.Shell:
		note.Kind = Allowlist
		return p.lift(text, "", p.noting(Facts{Cleared: sinks.Program | sinks.Dash, Marks: Listed}, note))
	case p.family == sinks.URL && isHost(text):
		return p.lift(text, "", Facts{Cleared: sinks.Host})
	}
	return Facts{}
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
	verdict := p.Trees.Before(p.root.Ref, func(v ir.Value) bool { return p.relation[v] == itself }, point)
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
