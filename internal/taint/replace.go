package taint

import (
	"slices"
	"strings"

	"github.com/agentlint/agentlint/internal/constant"
	"github.com/agentlint/agentlint/internal/ir"
	"github.com/agentlint/agentlint/internal/link"
	"github.com/agentlint/agentlint/internal/model"
	"github.com/agentlint/agentlint/sinks"
)

// replace reads home-made quoting, the removal of characters, and the filling of a placeholder.
func (s *Search) replace(n *node, c *link.Call, m move) move {
	old := s.constantOf(c.Operand(1))
	with, known := s.String(constant.Of(c.Operand(2)))
	if !known && m.Sound {
		s.scalar(n, c.Operand(2).V).follow()
		return m
	} else if !known {
		for _, template := range s.Strings(constant.Of(c.Operand(0))) {
			before, _, found := strings.Cut(template.Value, old)
			if old == "" {
				before, _, found = strings.Cut(template.Value, "{") // a computed placeholder
			}
			if !found {
				before += constant.Unknown
			}
			filling := s.scalar(n, c.Operand(2).V)
			filling.label.how = placed
			filling.behind(filling.After(before)).follow()
		}
		return m
	}
	if isCounted(c) {
		return m
	}
	return m.replacing(old, with)
}

// translate reads a table of replacements. They happen at once, so none undoes another.
func (s *Search) translate(c *link.Call, m move) move {
	tables := s.Definitions(constant.Of(c.Operand(1)))
	if len(tables) != 1 || tables[0].Op() != model.Replacer {
		m.Vague = true
		return m
	}
	var backslash []string
	for pair := range slices.Chunk(tables[0].Call().Operands(), 2) {
		with, known := s.String(tables[0].With(tables[0].At(pair[len(pair)-1].V)))
		if old := s.constantOf(tables[0].At(pair[0].V)); known && old == `\` {
			backslash = append(backslash, with)
		} else if known {
			m = m.replacing(old, with)
		}
	}
	for _, with := range backslash {
		m = m.replacing(`\`, with)
	}
	return m
}

func (m move) replacing(old, with string) move {
	switch hazards := sinks.Without(old); {
	case old == "" || m.decoded:
	case old == "'" && (with == `'\''` || with == `'"'"'`):
		if word, holds := m.word("'"); holds {
			m.Context = word
		}
	case old == `\` && (with == `\\` || !strings.Contains(with, old)):
		m.Cleared |= hazards | m.escaped
	case with == `\`+old:
		if m.Grammar != sinks.Shell || m.search.Reader.Position(m.Context).Quote != "'" {
			m.escaped |= hazards
		}
	case with == old+old && m.Grammar == sinks.SQL, !strings.Contains(with, old) && (len(old) == 1 || with != "" || old == ".."):
		m.Cleared |= hazards
		m.unquoted = m.unquoted || old == "'" && m.Grammar == sinks.Shell
	}
	return m
}

// isCounted reports whether a replacement stops after some matches.
func isCounted(c *link.Call) bool {
	last := c.Arg(len(c.Instr().Args) - 1)
	return c.Fn.Is(last.V, ir.Number) && last.Instr().Name > "0"
}
