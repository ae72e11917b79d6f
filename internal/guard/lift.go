package guard

import (
	"slices"
	"strings"

	"github.com/agentlint/agentlint/internal/constant"
	"github.com/agentlint/agentlint/internal/ir"
	"github.com/agentlint/agentlint/internal/limit"
	"github.com/agentlint/agentlint/internal/link"
	"github.com/agentlint/agentlint/internal/model"
	"github.com/agentlint/agentlint/sinks"
)

// The hazards that are about a text's start, and so say nothing of a later part.
const leading = sinks.Dash | sinks.Program | sinks.Launcher | sinks.Absolute

// lift turns facts about a value, or the part that a selector picks, into facts about the subject.
func (p *pass) lift(r link.Ref, selector string, f Facts) Facts {
	switch {
	case !p.derives(r) || !f.says() || slices.Contains(p.lifting, r.V):
		return Facts{rank: min(f.rank, waived)}
	case p.relationOf(r.V) == itself:
		return p.narrow(f, selector)
	}
	key := lifted{p.key(question{v: r.V, selector: selector}), f}
	facts, seen := p.lifts[key]
	if !seen && len(p.lifting) < limit.Members {
		p.lifting = append(p.lifting, r.V)
		facts = p.liftStep(r, selector, f)
		p.lifting = p.lifting[:len(p.lifting)-1]
		remember(&p.lifts, key, facts)
	}
	return facts
}

type lifted struct {
	part  questionKey
	facts Facts
}

func (p *pass) liftStep(r link.Ref, selector string, f Facts) Facts {
	in, c := r.Instr(), r.Call()
	if part := Part(r, selector); selector != "" && part.Valid() && in.Name != ir.List {
		return p.lift(part, "", f)
	}
	switch {
	case in.Op == ir.Phi:
		return p.liftAny(r, in.Args, selector, f)
	case in.Op == ir.Extract && len(r.Arg(0).Call().Edges) > 0:
		return p.liftCall(r.Arg(0).Call(), int(in.Aux), selector, f)
	case c != nil && len(c.Edges) > 0 && c.Edges[0].New == nil:
		return p.liftCall(c, 0, selector, f)
	}
	if f = p.narrow(f, selector); !f.says() {
		return f
	}
	if base, inner, ok := r.Step(); ok {
		return p.lift(base, inner, f)
	}
	if pieces := p.Template(p.value(r.V)); pieces != nil {
		return p.liftPieces(r, pieces, f)
	}
	switch {
	case in.Op == ir.Make || c != nil && in.Flags&ir.Literal != 0: // a list of pieces, or a buffer
		parts := slices.Clone(in.Args)
		for _, w := range p.fn.Writes() {
			if w.Root == r.V {
				parts = append(parts, w.Value)
			}
		}
		return p.liftAny(r, parts, "", f)
	case in.Op == ir.Compute && in.Name == ir.Slice:
		if f.Marks&every == 0 {
			f = p.firstWord(f)
		}
		return p.lift(r.Arg(0), "", f)
	case in.Op == ir.Compute && in.Name == "/":
		return p.liftAny(r, in.Args, "", p.ofPathPart(f))
	case c != nil:
		return p.liftOp(c, f)
	case in.Op == ir.Extract:
		return p.lift(r.Arg(0), "", only(f, Resolved))
	}
	return Facts{}
}

func (p *pass) liftAny(at link.Ref, values []ir.Value, selector string, f Facts) Facts {
	var facts Facts
	for _, v := range values {
		if p.derives(at.At(v)) {
			lifted := p.lift(at.At(v), selector, f)
			if facts = facts.And(lifted); lifted.says() {
				facts.rank = lifted.rank
			}
		}
	}
	return facts
}

// narrow turns facts about one part into facts about the whole.
func (p *pass) narrow(f Facts, selector string) Facts {
	switch {
	case selector == "":
		return f
	case f == harmless:
		return Facts{rank: waived} // an empty part
	case selector == "0" || p.family == sinks.Shell && f.Marks&Listed != 0 && (selector == ir.Any || selector == ir.Each):
		return p.firstWord(f)
	case selector[0] == 0 || ir.Position(selector) > 0:
		return only(f, Resolved, Denylist)
	}
	return only(f, Resolved)
}

// only keeps some marks and kinds of note, and no hazard ruled out.
func only(f Facts, marks Mark, kinds ...Kind) Facts {
	return Facts{Marks: f.Marks & (marks | Approved), rank: f.rank, notes: f.notes}.keeping(func(n *Note) bool { return slices.Contains(kinds, n.Kind) || n.Kind == Unread })
}

// firstWord turns facts about the start of a text into facts about the text.
func (p *pass) firstWord(f Facts) Facts {
	if p.family != sinks.Shell || f.Marks&Listed == 0 {
		facts := only(f, Resolved, Denylist, Dots)
		if facts.Cleared = f.Cleared & (sinks.Dash | sinks.Absolute); p.family == sinks.URL {
			facts.Cleared = f.Cleared & sinks.Host // the host, without its port
		}
		return facts
	}
	if f.notes == nil {
		return Facts{rank: waived}
	}
	facts := only(f, Listed|every, Allowlist, Denylist)
	facts.Cleared = sinks.Program | sinks.Dash
	for _, n := range f.Notes(OneOf) {
		list := *n
		list.Kind = Allowlist
		facts = p.noting(facts, list)
	}
	return facts
}

func (p *pass) liftPieces(r link.Ref, pieces []constant.Piece, f Facts) Facts {
	var facts Facts
	isList := r.Instr().Op == ir.Concat && f.Marks&every != 0
	for i, piece := range pieces {
		part := f
		if i > 0 && pieces[0].Text+pieces[i-1].Text != "" || i > 0 && pieces[0].Hole >= 0 && !isList {
			if part.Cleared != sinks.Everything && f.Marks&Contained == 0 {
				part.Cleared &^= leading
			}
			part.Marks &^= Listed
			part = part.keeping(func(n *Note) bool { return n.Kind != Allowlist })
		}
		if piece.Hole >= 0 && p.derives(r.At(piece.Hole)) {
			facts = facts.And(p.lift(r.At(piece.Hole), piece.Selector, part))
		}
	}
	return facts
}

func (p *pass) ofPathPart(f Facts) Facts {
	if f.Marks&Contained == 0 {
		f.Cleared &^= leading
	}
	return f
}

func (p *pass) liftOp(c *link.Call, f Facts) Facts {
	switch c.Op() {
	case model.Text, model.Same, model.TrimLeft, model.Values:
		return p.lift(c.Operand(0), "", f)
	case model.Replace, model.RegexReplace:
		return p.liftReplace(c, f)
	case model.Split, model.ShellSplit, model.RegexSplit:
		return p.liftSplit(c, f)
	case model.Join, model.ShellJoin:
		f.Cleared &^= leading &^ sinks.Program
		return p.lift(c.Operand(len(c.Row.Args)-1), "", f)
	case model.PathJoin:
		if len(c.Operands()) > 1 {
			f = p.ofPathPart(f)
		}
		return p.liftAny(c.Ref, append([]ir.Value{c.Receiver().V}, c.Instr().Args[1:]...), "", f)
	case model.PathClean, model.PathResolve, model.PathRelative, model.PathParts:
		return p.lift(c.Operand(0), "", f)
	case model.PathBase:
		if p.family == sinks.Shell && c.Row.Value != model.Extension {
			return p.lift(c.Operand(0), "", p.firstWord(f))
		}
	case model.URLHost:
		if p.family == sinks.URL {
			return p.liftURL(c.Operand(0), f)
		}
	case model.Part, model.RegexTest, model.RegexFind, model.RegexGroup:
		if f.Marks&Contained != 0 && p.family == sinks.Path && len(f.Notes(Containment)) > 0 {
			return p.lift(c.Operand(0), "", f) // the folder of a file that does not exist yet
		}
		f = p.firstWord(f)
		return p.liftAny(c.Ref, append([]ir.Value{c.Receiver().V}, c.Instr().Args[1:]...), "", f)
	}
	return p.liftAny(c.Ref, append([]ir.Value{c.Receiver().V}, c.Instr().Args[1:]...), "", only(f, Resolved))
}

func (p *pass) liftURL(parsed link.Ref, f Facts) Facts {
	f.Cleared &= sinks.Host
	if parsed.Valid() && parsed.Op() == model.URLParse {
		parsed = parsed.Call().Operand(0)
	}
	return p.lift(parsed, "", f)
}

func (p *pass) liftReplace(c *link.Call, f Facts) Facts {
	text, old := c.Operand(0), c.Operand(1)
	if c.Op() == model.RegexReplace {
		text, old = old, text
	}
	removed := p.separators(old, c.Op() == model.RegexReplace)
	if f.Marks&(Listed|every) == Listed|every {
		f.Cleared |= removed // operators that are respelled as the one that the splitter knows
	} else if p.family != sinks.Path {
		f.Cleared &^= removed & sinks.Operators
	}
	return p.lift(text, "", f)
}

// separators returns the shell operators that a separator, or a pattern for one, covers.
func (p *pass) separators(r link.Ref, isPattern bool) (covered sinks.Hazard) {
	if !r.Valid() {
		return 0
	}
	for _, text := range p.Strings(p.value(r.V)) {
		if isPattern {
			covered |= p.pattern(text.Value).finds()
		} else {
			covered |= sinks.Without(strings.Trim(text.Value, " "))
		}
	}
	return covered & sinks.Operators
}

func (p *pass) liftSplit(c *link.Call, f Facts) Facts {
	text, separator := c.Operand(0), c.Operand(1)
	if c.Op() == model.RegexSplit {
		text, separator = separator, text
	}
	operators := p.separators(separator, c.Op() == model.RegexSplit) | sinks.Without(c.Row.Value)&sinks.Operators
	switch {
	case p.family == sinks.Path:
	case f.Marks&every == 0 && f != harmless:
		// A word that is not ";" can still hold one. Go's Cut returns the first word itself.
		if f.Cleared &= leading | sinks.Option; c.Name() == "Cut" || len(f.Notes(OneOf)) > 0 {
			f = p.firstWord(f)
		}
	case operators == 0 && f != harmless:
		if f.Cleared &^= sinks.Space | sinks.Newline; f.Cleared&sinks.Dash != 0 {
			f.Cleared |= sinks.Option
		}
	case f.Marks&Listed != 0:
		f.Cleared |= operators
	default:
		f.Cleared &^= operators
	}
	return p.lift(text, "", f)
}

// liftCall reads how a function of the project derives its result.
func (p *pass) liftCall(c *link.Call, result int, selector string, f Facts) Facts {
	var facts Facts
	for i := range c.Edges {
		e := &c.Edges[i]
		if e.Fn == nil || len(c.Edges) > limit.Guesses || len(e.Fn.Instrs) > limit.Deriving || f == harmless && len(e.Fn.Blocks) > 1 {
			continue
		}
		facts = facts.And(p.enter(e, nil, func(callee *pass) Facts {
			var inner Facts
			for _, returned := range constant.Returned(e.Fn, result, nil) {
				inner = inner.And(callee.lift(returned.Ref, selector, f).Settled())
			}
			if f.Marks&(Listed|every) == Listed|every && p.family == sinks.Shell {
				if !inner.says() {
					inner = p.firstWord(f)
				}
				// A home-made splitter handles, at best, the operators that it mentions.
				inner.Cleared |= callee.mentioned(e.Fn, 2)
			}
			if inner.Marks |= f.Marks & every; inner.Marks != every || inner.Cleared != 0 || inner.notes != nil {
				return inner
			}
			return Facts{}
		}))
	}
	return facts
}

func (p *pass) mentioned(fn *link.Func, depth int) (operators sinks.Hazard) {
	for v := range fn.Instrs {
		r := link.Ref{Fn: fn, V: ir.Value(v)}
		var texts []constant.Text
		switch in := r.Instr(); {
		case fn.Is(r.V, ir.String):
			texts = []constant.Text{{Value: in.Name}}
		case in.Op == ir.Global || in.Op == ir.Load && link.IsAttribute(in):
			texts = p.Members(constant.Of(r))
		case in.Op == ir.Call && depth > 0 && len(r.Call().Edges) == 1 && r.Call().Edges[0].Fn != nil:
			operators |= p.mentioned(r.Call().Edges[0].Fn, depth-1)
		}
		for _, text := range texts {
			if len(text.Value) <= 2 {
				operators |= sinks.Without(text.Value)
			}
		}
	}
	return operators & sinks.Operators
}
