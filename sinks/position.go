package sinks

import (
	"strings"

	"github.com/agentlint/agentlint/internal/constant"
	"github.com/agentlint/agentlint/internal/limit"
)

// A Position is where a hole lies in its grammar.
type Position struct {
	Context
	Quote string // the quote that is open, if any
	Where string // for a reader: "between single quotes in Python source"
	Whole bool   // the text is a command or a program of its own, as the author means it to be

	// In a shell or an argument list:
	Launch
	Word      *Position // the position if the text is kept to one word
	Escapes   Hazard    // the operators that work without closing a quote
	First     bool      // the hole starts its word
	Many      bool      // the text can add words
	Assigns   bool      // the hole is in the value of a variable
	Undecided bool      // a caller's arguments will say what the program is
}

func (r *Reader) read(c Context) *Position {
	p := &Position{Context: c, Whole: c.Prefix == ""}
	switch c.Grammar {
	case Shell, Words:
		r.readShell(p)
	case Argv:
		words, partial := splitWords(constant.Blank(c.Prefix))
		p.Launch, p.First, p.Many = readLaunch(words), partial == "", c.Separator == constant.EndOfWord
		p.Whole, p.Undecided = p.First && (p.atProgram || p.inline != ""), constant.HasSlots(c.Prefix)
		p.Remote = p.Remote || p.remote
		p.partial, p.Where = partial, "as an argument of "+p.Title()
	case Python, Script, Kernel:
		readCode(p)
	case SQL:
		p.Quote, p.Where = sqlQuote(c.Prefix), "in SQL text"
		if p.Quote != "" {
			p.Where = "between " + quoteNames[p.Quote] + " in SQL text"
		}
	case URL:
		p.Where = "in the host of a URL"
	case Path:
		p.Whole, p.Where = p.Whole && !c.Rooted, "in a path"
	}
	return p
}

var (
	quoteNames   = map[string]string{"'": "single quotes", `"`: "double quotes", "`": "backticks"}
	quoteHazards = map[string]Hazard{"'": SingleQuote, `"`: DoubleQuote, "`": Backtick}
)

// Open returns the hazards that get through here when some have been ruled out.
func (p *Position) Open(cleared Hazard) Hazard {
	left := Everything &^ cleared
	enclosed := p.Quote != "" && left&quoteHazards[p.Quote[:1]] == 0
	switch p.Grammar {
	case Shell, Words:
		return p.openInLine(left, enclosed)
	case Argv:
		return p.openInWord(left)
	case Python, Script, Kernel:
		if enclosed || left&Parenthesis == 0 {
			return 0
		}
		return left & Name
	case SQL:
		if enclosed || p.Quote == "" && left&(Space|Parenthesis|SingleQuote) == 0 {
			return 0
		}
		return left & (Name | Semicolon | SingleQuote | DoubleQuote)
	case URL:
		if p.Prefix == "/_" {
			return 0
		}
		return left & Host
	case Path:
		if p.Prefix != "" {
			left &^= Absolute
		}
		if p.Remote {
			left &^= Symlink // only the other side can resolve its links
		}
		return left & Traversal
	}
	return left & Anything
}

func (p *Position) openInLine(left Hazard, enclosed bool) Hazard {
	var open Hazard
	if p.Grammar == Shell {
		if open = left & p.Escapes; p.Quote != "" && !enclosed {
			open = left & Operators
		}
	}
	if p.Word == nil {
		return open
	}
	if open |= p.Word.Open(Everything &^ left); !enclosed && left&Space != 0 && p.Word.Grammar == Argv && len(p.Word.Options(true)) > 0 {
		open |= left & Option
	}
	return open
}

func (p *Position) openInWord(left Hazard) Hazard {
	switch {
	case p.Whole:
		return left & (Program | Launcher)
	case p.First && p.Program != nil && !p.Undecided && p.runsNext():
		return left & Launcher
	case p.Undecided, p.First && len(p.Options(p.Many)) > 0:
		return left & Dash
	case p.Program != nil && (p.partial == "-" || p.partial == "--") && len(p.Options(false)) > 0:
		return left & Launcher
	case p.Program != nil && p.runsValue(strings.TrimSuffix(p.partial, "=")):
		return left & Launcher
	}
	return 0
}

// Reduce respells a context by the shortest text that leaves its hole in the same position, so that searches can meet.
func (r *Reader) Reduce(c Context) Context {
	if c.Prefix == "" || c.IsList() || constant.HasSlots(c.Prefix) {
		return c
	}
	switch p := r.Position(c); {
	case c.Grammar.Family() == Python && p.Whole:
		c.Prefix = ""
	case c.Grammar.Family() == Python && strings.Contains(p.Where, "attribute"):
		c.Prefix = "_."
	case c.Grammar.Family() == Python:
		c.Prefix = "_ + " + p.Quote
	case c.Grammar == Shell && p.Word != nil && p.Word.Grammar == Argv && p.Wrapper == "" && (p.Program == nil || len(c.Prefix) > limit.Members) && !p.Word.Whole && p.Executable != constant.Unknown && p.Executable != "":
		c.Prefix = "_ " + p.Quote
	case c.Grammar == Argv:
		// Only the start of a word says whether it is an option, and which.
		if _, word := splitWords(c.Prefix); len(word) > wordStart {
			c.Prefix = strings.ToValidUTF8(c.Prefix[:len(c.Prefix)-len(word)+wordStart], "") + constant.Unknown
		}
	}
	return c
}

const wordStart = 64 // bytes
