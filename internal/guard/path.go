package guard

import (
	"slices"
	"strings"

	"github.com/agentlint/agentlint/internal/constant"
	"github.com/agentlint/agentlint/internal/ir"
	"github.com/agentlint/agentlint/internal/limit"
	"github.com/agentlint/agentlint/internal/link"
	"github.com/agentlint/agentlint/internal/model"
	"github.com/agentlint/agentlint/internal/vocabulary"
	"github.com/agentlint/agentlint/sinks"
)

// A PathForm says how far a path has been normalised.
type PathForm uint8

// The forms, in rising order.
const (
	Raw     PathForm = iota
	Cleaned          // ".." is gone, but links are not followed
	Real
)

func (p *pass) form(r link.Ref) PathForm { return p.formOf(p.consult(p.value(r.V)), limit.Depth) }

// formOf takes the best of a value's definitions, because code falls back to a lesser form for a file that does not exist.
func (p *pass) formOf(v constant.Value, depth int) (form PathForm) {
	if known, seen := p.forms[v]; seen || depth == 0 || !v.Valid() {
		return known
	}
	p.forms[v] = Raw
	defer func() { p.forms[v] = form }()
	for _, d := range p.Definitions(v) {
		inner := func(r link.Ref) PathForm { return p.formOf(d.With(r), depth-1) }
		switch op, c := d.Op(), d.Call(); {
		case op == model.PathResolve:
			return Real
		case op == model.PathClean, op == model.PathRelative:
			form = max(form, Cleaned, inner(c.Operand(0)))
		case op == model.Text, op == model.Replace, op == model.Part, op == model.PathJoin && len(c.Operands()) == 1:
			form = max(form, inner(c.Operand(0)))
		case op == model.PathJoin && p.joinsName(d):
			form = max(form, Cleaned, inner(c.Operand(0)))
		case op == model.PathJoin && c.Row.Value == "":
			form = max(form, Cleaned)
		case d.Instr().Op == ir.Concat && !slices.ContainsFunc(d.Instr().Args[1:], func(arg ir.Value) bool { return !p.Strings(d.With(d.At(arg)))[0].Known() }):
			form = max(form, inner(d.Arg(0)))
		case d.Instr().Op == ir.Load && d.Instr().Name == "parent":
			form = max(form, inner(d.Arg(0)))
		}
	}
	return form
}

// joinsName recognises the join of a resolved folder with the name of a file that is yet to be created.
func (p *pass) joinsName(join constant.Value) bool {
	operands := join.Call().Operands()
	for _, d := range p.Definitions(join.With(join.At(operands[len(operands)-1].V))) {
		if d.Op() == model.PathBase || d.Op() == model.PathRelative {
			return true
		}
	}
	return false
}

// contains returns the facts of a path that has been found to lie under a root.
func (p *pass) contains(test, path, root link.Ref, separated bool) Facts {
	if !p.derives(path) || !root.Valid() || p.relationOf(root.V) > remote { // a root that comes from the subject contains nothing
		return Facts{}
	}
	for _, d := range p.Definitions(p.value(root.V)) {
		if d.Instr().Op != ir.Const && p.Chosen(d.Ref) {
			return Facts{}
		}
	}
	facts, form := Facts{Marks: Contained}, p.form(path)
	switch {
	case form == Raw && separated:
		facts.Cleared = sinks.Absolute
	case form == Cleaned && separated:
		facts.Cleared = sinks.Parent | sinks.Absolute
	case form == Real && separated:
		facts.Cleared = sinks.Traversal
	case form == Real:
		facts.Cleared = sinks.Symlink
	}
	return p.lift(path, "", p.noting(facts, Note{Kind: Containment, Test: test, Root: root, Form: form, Separated: separated}))
}

// searched returns the facts of a path in which a search for some substrings has found nothing.
func (p *pass) searched(test, path link.Ref, cleared sinks.Hazard) Facts {
	if cleared&sinks.Parent == 0 {
		return Facts{}
	}
	if p.isRelative(path) {
		return p.outside(test, path, []constant.Text{{Value: ".."}}, false)
	}
	facts, form := Facts{Cleared: cleared, Marks: Contained}, p.form(path)
	if form == Real || form == Cleaned && p.isAnchored(path) {
		facts.Cleared = 0 // nothing is left to find
	}
	return p.lift(path, "", p.noting(facts, Note{Kind: Dots, Test: test, Form: form}))
}

// isAnchored reports whether a path was made absolute, or joined to a folder, before it was cleaned.
func (p *pass) isAnchored(path link.Ref) bool {
	return slices.ContainsFunc(p.Definitions(p.value(path.V)), func(d constant.Value) bool {
		c := d.Call()
		return d.Op() == model.PathJoin && len(c.Operands()) > 1 ||
			d.Op() == model.PathClean && (strings.HasPrefix(strings.ToLower(c.Name()), "abs") || c.Operand(0).Valid() && c.Operand(0).Op() == model.PathJoin)
	})
}

func (p *pass) relative(path link.Ref) *link.Call {
	for r := path.Original(); r.Valid() && r.Call() != nil && r.Call().Row != nil; r = r.Call().Operand(0).Original() {
		if r.Op() == model.PathRelative {
			return r.Call()
		}
	}
	return nil
}

func (p *pass) isRelative(path link.Ref) bool { return p.relative(path) != nil }

// outside reads a test of whether a relative path starts by leaving its root.
func (p *pass) outside(test, path link.Ref, entries []constant.Text, holds bool) Facts {
	c := p.relative(path)
	switch {
	case holds && entries[0].Value == ".":
		return p.lift(c.Operand(0), "", harmless)
	case holds || !slices.ContainsFunc(entries, func(t constant.Text) bool { return strings.HasPrefix(t.Value, "..") }):
		return Facts{}
	}
	return p.contains(test, c.Ref, c.Operand(1), true)
}

func (p *pass) pathPrefixed(test, path, prefix link.Ref, entries []constant.Text, holds bool) Facts {
	values := constant.Values(entries)
	switch {
	case p.isRelative(path):
		return p.outside(test, path, entries, holds)
	case !holds && p.form(path) == Cleaned && (slices.Contains(values, "..") || slices.Contains(values, "../")):
		return p.searched(test, path, sinks.Parent|sinks.Symlink)
	case !holds && slices.Contains(values, "/"):
		return p.lift(path, "", Facts{Cleared: sinks.Absolute})
	case !holds, !p.isRoot(path, prefix, entries):
		return Facts{}
	}
	// The separator may have been added on some ways only, where it was missing.
	return p.contains(test, path, prefix, slices.ContainsFunc(values, func(v string) bool { return strings.HasSuffix(v, "/") || strings.HasSuffix(v, `\`) }))
}

// isRoot tells a folder from the other things that a path may start with, such as "~" or a scheme.
func (p *pass) isRoot(path, prefix link.Ref, entries []constant.Text) bool {
	if slices.ContainsFunc(entries, func(t constant.Text) bool { return !t.Known() }) {
		return p.form(path) != Raw || p.form(prefix) != Raw || vocabulary.Folder.In(p.listName(prefix)) || vocabulary.Folder.In(prefix.Span().Text())
	}
	return !slices.ContainsFunc(entries, func(t constant.Text) bool {
		return strings.Contains(t.Value, ":") || strings.Trim(t.Value, `./\~`) == "" || t.Value[0] != '/' && !vocabulary.Folder.In(p.listName(prefix)) && p.form(path) == Raw
	})
}

// common reads commonpath([root, path]) == root.
func (p *pass) common(test link.Ref, c *link.Call, root link.Ref, holds bool) Facts {
	if list := c.Operand(0); holds && list.Valid() && list.Instr().Op == ir.Make {
		for _, element := range list.Elements() {
			if p.derives(element) {
				return p.contains(test, element, root, c.Row.Value == "")
			}
		}
	}
	return Facts{}
}
