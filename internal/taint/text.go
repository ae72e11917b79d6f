package taint

import (
	"slices"
	"strings"
	"unicode"

	"github.com/agentlint/agentlint/internal/constant"
	"github.com/agentlint/agentlint/internal/ir"
	"github.com/agentlint/agentlint/internal/link"
	"github.com/agentlint/agentlint/internal/model"
	"github.com/agentlint/agentlint/sinks"
)

// scalar starts a move to an operand from which the node's value is computed as one text.
func (s *Search) scalar(n *node, v ir.Value) move {
	m := s.step(n, v).text(converted)
	switch {
	case n.path.last() == content:
		m.path, m.read = s.push(content, nil), n.read
	case m.IsList() && n.path == nil:
		m.Context = m.Element("")
	case m.IsList():
		m.Context = m.Split()
	}
	return m
}

// parsed starts a move to a text that the node's value is cut or decoded from.
func (s *Search) parsed(n *node, v ir.Value) move {
	m := s.step(n, v).text(converted)
	if m.decoded = true; n.path.last() == content {
		m.V = ir.NoValue
	}
	return m.split()
}

func (m move) split() move {
	if m.IsList() {
		m.Context = m.Split()
	}
	return m
}

const sentence = 4 // blanks

// template follows each hole, in the context that the text before it makes.
func (s *Search) template(n *node, pieces []constant.Piece) {
	// Several lines or a sentence are a prompt or a report, and a URL is no file's name, unless something is cut from them.
	if g := n.state.Grammar; (g == sinks.Path || g == sinks.URL) && !n.state.decoded && slices.ContainsFunc(pieces, func(piece constant.Piece) bool {
		text, _ := n.Fn.Text(piece.Hole)
		return strings.Contains(piece.Text+text, "\n") || strings.Count(piece.Text+text, " ") >= sentence || g == sinks.Path && strings.HasPrefix(piece.Text+text, "https://")
	}) {
		return
	}
	before := []string{""}
	for i, piece := range pieces {
		if piece.Hole >= 0 && piece.Form != constant.Numeric && n.At(piece.Hole).Instr().Op != ir.Const && n.path.last() != content {
			for _, text := range before {
				m := s.scalar(n, piece.Hole).with(s.push(piece.Selector, nil))
				if !m.decoded || m.Grammar != sinks.SQL {
					m = m.behind(m.After(text))
				}
				m.unquoted = m.unquoted || m.Grammar == sinks.Shell && i+1 < len(pieces) && sinks.PipesToShell(s.Spell(constant.Of(n.Ref), pieces[i+1:i+2], false)[0])
				if m.label.how = placed; piece.Form == constant.Quoted && n.Call() != nil && n.Op() != model.Format {
					m = m.literal(`"`)
				} else if piece.Form == constant.Quoted {
					m = m.literal("")
				}
				m.follow()
			}
		}
		if i < len(pieces)-1 && !n.state.Sound {
			before = constant.Cross(before, s.Spell(constant.Of(n.Ref), pieces[i:i+1], n.state.KeepsText()))
		}
	}
}

func (s *Search) unknownTemplate(n *node, format ir.Value, args []ir.Value) {
	s.scalar(n, format).follow()
	for _, arg := range args {
		m := s.scalar(n, arg)
		m.Vague, m.label.how = true, placed
		m.behind(m.After(constant.Unknown + "_")).follow()
	}
}

func (s *Search) joinPath(n *node, parts []link.Argument, absoluteWins bool) {
	for i, part := range parts {
		m := s.scalar(n, part.V)
		switch {
		case n.path.last() == content && len(parts) > 1:
			return // another file than its folder
		case part.From != "":
			m.path = s.push(part.From, nil)
		}
		if i > 0 && absoluteWins && m.Grammar == sinks.Path {
			m.Rooted, m.label.how = true, placed
		} else if i > 0 {
			m.label.how = placed
			m = m.behind(m.After(constant.Unknown + "/"))
		}
		m.follow()
	}
}

// library applies what a row says that an outside call computes.
func (s *Search) library(n *node, c *link.Call) {
	if s.container(n, c) {
		return
	}
	first := c.Operand(0).V
	switch op := c.Op(); op {
	case model.ParsePython:
		if m := s.scalar(n, first); m.Grammar.Family() == sinks.Python || m.Sound {
			m.follow()
		} else {
			m.decoded, m.Vague = true, true // some of its tree is translated into the sink's language
			m.follow()
		}
	case model.Text, model.ParseShell, model.URLParse:
		s.scalar(n, first).follow()
	case model.PathClean, model.PathResolve, model.PathRelative, model.PathUnder:
		if n.state.Grammar != sinks.URL || n.state.Prefix != "" || n.state.decoded { // normalising leaves no "//" before a host
			s.scalar(n, first).follow()
		}
	case model.Stream:
		if n.state.Grammar != sinks.Path || n.state.decoded || n.state.Vague {
			s.scalar(n, first).follow()
		}
	case model.Part, model.PathParts, model.PathParents, model.URLHost:
		s.parsed(n, first).follow()
	case model.PathBase:
		s.parsed(n, first).clearing(sinks.Traversal).follow()
	case model.RegexTest, model.RegexSplit:
		s.parsed(n, c.Operand(1).V).follow()
	case model.RegexFind:
		s.parsed(n, c.Operand(1).V).clearing(s.found(n, c)).follow()
	case model.RegexGroup:
		s.parsed(n, first).clearing(s.grouped(n, c)).follow()
	case model.URLJoin:
		s.joinPath(n, c.Operands(), false)
	case model.Split, model.ShellSplit:
		s.splitText(n, first, op == model.ShellSplit)
	case model.PathJoin:
		s.joinPath(n, c.Operands(), c.Row.Value != "")
	case model.Join, model.ShellJoin:
		s.join(n, c)
	case model.Concat, model.Format, model.Printf, model.WritePrint, model.WriteAll:
		s.format(n, c)
	case model.Put:
		s.step(n, first).with(s.push(link.SelectorOf(c.Operand(1)), n.path)).follow()
		s.step(n, c.Operand(2).V).follow()
	case model.Setting:
		s.step(n, c.Operand(1).V).follow()
	default:
		s.encoder(n, c)
	}
}

func (s *Search) splitText(n *node, text ir.Value, unquotes bool) {
	m := s.parsed(n, text)
	if m.Mapped && isElement(n.path.head()) {
		m.Context = m.Split()
	}
	// Splitting as a shell would is what quoting is made for.
	m.decoded = n.state.decoded || !unquotes || m.Grammar != sinks.Words
	m.follow()
}

func (s *Search) format(n *node, c *link.Call) {
	if pieces := s.Template(constant.Of(c.Ref)); pieces != nil {
		s.template(n, pieces)
		return
	}
	format, args := c.Operand(len(c.Row.Args)-1).V, c.Instr().Args[1:]
	for i, arg := range args {
		if arg == format {
			args = args[i+1:]
			break
		}
	}
	s.unknownTemplate(n, format, args)
}

func (s *Search) join(n *node, c *link.Call) {
	m := s.scalar(n, c.Operand(len(c.Row.Args)-1).V)
	separator := " "
	if c.Op() == model.Join && !m.Sound {
		separator = s.Strings(constant.Of(c.Operand(0)))[0].Value
	} else if word, holds := m.word(""); holds && c.Op() == model.ShellJoin && !s.Reader.Position(m.Context).Assigns {
		m.Context, separator = word, separatorOf(word.Grammar)
	}
	switch {
	case n.path.last() == content:
	case separator == "" || !m.KeepsText() || m.Sound:
		m.with(s.push(ir.Each, nil)).follow()
	default:
		m.in(m.Listed(separator)).follow()
	}
}

// word returns the context of a text that quoting keeps to one word, if it does so here.
func (m move) word(quote string) (sinks.Context, bool) {
	c, holds := m.search.Reader.Quoted(m.Context, quote)
	return c, holds && !m.decoded && !m.unquoted
}

func (m move) clearing(h sinks.Hazard) move {
	m.Cleared |= h
	return m
}

// encoder judges a call that makes text safe in some positions.
func (s *Search) encoder(n *node, c *link.Call) {
	m := s.scalar(n, c.Operand(0).V)
	switch c.Op() {
	case model.ShellQuote:
		if word, holds := m.word(""); holds {
			m.Context = word
		} else {
			m.Misquoted = m.Grammar == sinks.Shell
		}
	case model.Repr:
		m = m.literal(c.Row.Value)
	case model.Encode:
		if m.Grammar == sinks.URL && m.Prefix == "" && !m.decoded {
			m.Cleared |= sinks.Host // it has no scheme, so it is some later part of the URL
		}
		kept := c.Row.Value
		if c.Operand(1).Valid() {
			kept += s.constantOf(c.Operand(1))
		} else if len(c.Row.Args) > 1 {
			kept += "/"
		}
		if !m.decoded && (!m.unquoted || m.Remote) {
			m.Cleared |= sinks.Outside(func(r rune) bool {
				return unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune(kept, r)
			})
		}
	case model.TrimLeft:
		for _, r := range s.constantOf(c.Operand(1)) {
			m.Cleared |= sinks.Without(string(r)) & (sinks.Dash | sinks.Absolute)
			m.unquoted = m.unquoted || r == '\'' && m.Grammar == sinks.Shell
		}
	case model.Replace:
		m = s.replace(n, c, m)
	case model.Translate:
		m = s.translate(c, m)
	case model.RegexReplace:
		m.V = c.Operand(1).V
		if with, known := s.String(constant.Of(c.Operand(2))); known && s.Guards != nil && !isCounted(c) && !strings.ContainsAny(with, `\$`) {
			m.Cleared |= s.Guards.Removed(s.constantOf(c.Operand(0)))
		}
		s.scalar(n, c.Operand(2).V).follow()
	default:
		return
	}
	m.follow()
}

func (s *Search) constantOf(r link.Ref) string {
	if text, known := s.String(constant.Of(r)); known {
		return text
	}
	return ""
}

// literal writes the text as a string literal of a programming language.
func (m move) literal(quote string) move {
	switch enclosed := m.search.Reader.Position(m.Context).Quote != ""; {
	case m.decoded || m.Sound:
	case m.Grammar.Family() == sinks.Python:
		m.Sound, m.Misquoted = !enclosed, enclosed
	case quote != "" && !enclosed && m.KeepsText():
		m = m.behind(m.After(quote)).clearing(sinks.DoubleQuote)
		m.Misquoted = m.Grammar == sinks.Shell
	}
	return m
}
