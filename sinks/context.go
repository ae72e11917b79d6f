// Package sinks knows where text does harm: the calls that are sinks, the
// grammars in which they read their operands, and what a hole at some position
// in such an operand is open to. It is not a public API.
package sinks

import (
	"embed"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/agentlint/agentlint/internal/constant"
	"github.com/agentlint/agentlint/internal/limit"
	"github.com/agentlint/agentlint/internal/model"
)

//go:embed python/*.toml go/*.toml programs.toml sandboxes.toml
var files embed.FS

// Rows returns the built-in sinks of a language.
func Rows(language string) []model.Rows { return model.MustLoad(files, language+"/*.toml") }

// A Grammar is how a sink reads its operand.
type Grammar string

// The grammars. docs/libraries.md describes those that rows may name.
const (
	Python   Grammar = "python"
	Script   Grammar = "script"
	Kernel   Grammar = "kernel"
	Shell    Grammar = "shell"
	Argv     Grammar = "argv"
	Words    Grammar = "words" // a line that is split into an argument list, with no shell
	Path     Grammar = "path"
	SQL      Grammar = "sql"
	URL      Grammar = "url"
	Template Grammar = "template"
	Data     Grammar = "data"
)

// Capability returns what the inventory calls the sinks of a grammar.
func (g Grammar) Capability() string {
	switch g {
	case Shell, Argv, Words, Kernel:
		return "shell"
	case Path:
		return "files"
	case SQL:
		return "database"
	case URL:
		return "network"
	}
	return "code"
}

// Family returns the grammar that stands for all those whose guards read alike.
func (g Grammar) Family() Grammar {
	switch g {
	case Argv, Words:
		return Shell
	case Script, Kernel:
		return Python
	}
	return g
}

// A Context is a hole in a sink's operand: the grammar, and the author's text before the hole.
type Context struct {
	Grammar Grammar
	Prefix  string
	Outer   string // the words that launch the interpreter which reads this text

	Separator string // set while the value is a list whose elements are joined by it
	Mapped    bool   // the value is an element that a loop may have copied from another list
	Remote    bool
	Rooted    bool // a path that is joined to a folder, which an absolute one replaces
}

// IsList reports whether the value in the hole is a list of pieces.
func (c Context) IsList() bool { return c.Separator != "" }

// KeepsText reports whether positions in the grammar depend on the exact text before them.
func (c Context) KeepsText() bool { return c.Grammar.Family() == Shell }

// After returns the context of a hole that follows more of the author's text.
func (c Context) After(text string) Context {
	if text == "" {
		return c
	}
	if c.Prefix += text; len(c.Prefix) > limit.Prefix {
		c.Prefix = constant.Unknown + " " + closers(c.Prefix).quote
	}
	// Reducing the text to its state lets sinks share what the search learns.
	switch c.Grammar {
	case Path, Template, Data:
		c.Prefix = "_"
	case SQL:
		c.Prefix = "_ " + sqlQuote(c.Prefix)
	case URL:
		if path, isFile := strings.CutPrefix(c.Prefix, "file://"); isFile {
			return Context{Grammar: Path, Remote: c.Remote}.After(path)
		}
		c.Prefix = urlStage(c.Prefix)
	case Argv:
		return c.entered()
	}
	return c
}

// entered switches to an interpreter's grammar once the words call for it.
func (c Context) entered() Context {
	if c.IsList() {
		return c
	}
	words, partial := splitWords(c.Prefix)
	if launch := readLaunch(words); launch.inline != "" {
		outer := c.Prefix[:len(c.Prefix)-len(partial)]
		return Context{Grammar: launch.inline, Prefix: launch.text + partial, Outer: c.Outer + outer, Remote: c.Remote || launch.remote, Mapped: c.Mapped}
	}
	return c
}

// Element returns the context of one element of a list, after the words of those before it.
func (c Context) Element(words string) Context {
	text := strings.ReplaceAll(words, constant.EndOfWord, c.Separator)
	c.Separator, c.Mapped = "", words == ""
	if c = c.After(text); c.Grammar == Argv {
		return c.entered()
	}
	return c
}

// Rest returns the context of the later elements of a list.
func (c Context) Rest(words string) Context {
	return c.After(strings.ReplaceAll(words, constant.EndOfWord, c.Separator))
}

// Listed returns the context of a list whose elements are joined to fill the hole.
func (c Context) Listed(separator string) Context {
	if c.Separator, c.Mapped = separator, false; c.Grammar == Argv && separator == " " {
		c.Separator = "\x1e" // blanks inside one word do not start another
	}
	return c
}

// Split returns the context of a line that is cut into the words of a list.
func (c Context) Split() Context {
	if c.Grammar == Argv {
		c.Grammar = Words
	}
	c.Separator = ""
	return c
}

func splitWords(prefix string) (words []string, partial string) {
	words = strings.Split(prefix, constant.EndOfWord)
	return words[:len(words)-1], words[len(words)-1]
}

func sqlQuote(prefix string) string {
	quote := ""
	for _, r := range prefix {
		if s := string(r); s == quote {
			quote = ""
		} else if quote == "" && strings.ContainsAny(s, "'\"`") {
			quote = s
		}
	}
	return quote
}

// urlStage reduces the start of a URL to "//" while the host is still open, and to "/" after it.
func urlStage(prefix string) string {
	_, host, found := strings.Cut(prefix, "//")
	if found && !strings.ContainsAny(host, "/?#") && !strings.HasSuffix(host, constant.Unknown) || !found && strings.HasSuffix(prefix, ":") && len(prefix) > 4 {
		return "//"
	}
	return "/_"
}

// A Reader works out positions, and remembers them. It is not safe for concurrent use.
type Reader struct {
	positions map[Context]*Position
	shell     *syntax.Parser
}

// NewReader returns a reader that knows no position yet.
func NewReader() *Reader {
	return &Reader{map[Context]*Position{}, syntax.NewParser(syntax.RecoverErrors(8), syntax.KeepComments(true))}
}

// Position returns what a hole is open to.
func (r *Reader) Position(c Context) *Position {
	c.Mapped = false
	p := r.positions[c]
	if p == nil {
		p = r.read(c)
		r.positions[c] = p
	}
	return p
}

// Quoted returns the context of a value that a shell sees as one word, if the hole is in that quote.
func (r *Reader) Quoted(c Context, quote string) (Context, bool) {
	p := r.Position(c)
	if c.Grammar != Shell && c.Grammar != Words || p.Quote != quote || p.Word == nil {
		return c, false
	}
	word := p.Word.Context
	word.Mapped = c.Mapped
	return word, true
}
