package guard

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/agentlint/agentlint/internal/constant"
	"github.com/agentlint/agentlint/internal/ir"
	"github.com/agentlint/agentlint/internal/link"
	"github.com/agentlint/agentlint/internal/model"
	"github.com/agentlint/agentlint/sinks"
)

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
	case p.isCharacter(value), p.family == sinks.Path && slices.ContainsFunc(entries, func(t constant.Text) bool { return t.Value == ".." }):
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

// known drops the entries of which nothing is known. The result must not be changed.
func known(entries []constant.Text) []constant.Text {
	isBlank := func(t constant.Text) bool {
		return t.Value != " " && !strings.ContainsFunc(t.Value, func(r rune) bool { return r != ' ' && string(r) != constant.Unknown })
	}
	if !slices.ContainsFunc(entries, isBlank) {
		return entries
	}
	return slices.DeleteFunc(slices.Clone(entries), isBlank)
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
	if op := right.Op(); (op == model.Split || op == model.ShellSplit) && left.Instr().Name == ir.Slice && right.Call().Operand(0).Valid() {
		right = right.Call().Operand(0) // the first words are compared with an entry's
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
		if c := p.fn.CallAt(user); c != nil && c.Name() == "TrimPrefix" && len(in.Args) == 3 && p.fn.Is(in.Args[2], ir.String) {
			return in.Block == p.fn.Blocks[end.Block].Succs[0] // one fixed spelling is changed for another
		}
		return in.Block == p.fn.Blocks[end.Block].Succs[0] && in.Op == ir.Compute && in.Name == ir.Slice && !p.fn.Is(in.Args[1], ir.Nil) &&
			slices.ContainsFunc(p.fn.Uses(user), func(next ir.Value) bool { return p.fn.Instrs[next].Op == ir.Phi })
	})
}

func (p *pass) globbed(test, text, glob link.Ref, holds bool) Facts {
	note := Note{Kind: Denylist, Test: test, Entries: slices.Clone(known(p.Strings(p.value(glob.V)))), List: p.listName(glob), Prefix: true}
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
