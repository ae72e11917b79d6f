package taint

import (
	"strings"

	"github.com/agentlint/agentlint/internal/constant"
	"github.com/agentlint/agentlint/internal/ir"
	"github.com/agentlint/agentlint/internal/link"
	"github.com/agentlint/agentlint/internal/model"
	"github.com/agentlint/agentlint/sinks"
)

// What a regular expression picks out of a text is judged by the alphabet of its group.

// found returns the hazards that the results of a search for all matches cannot carry.
func (s *Search) found(n *node, c *link.Call) sinks.Hazard {
	group := "0"
	if c.Row.Value != "" {
		group = ""
	} else if strings.HasSuffix(c.Name(), "Submatch") && ir.Position(n.path.last()) >= 0 {
		group = n.path.last()
	}
	return s.captured(n, c, group)
}

// grouped returns the hazards that a group of a match cannot carry.
func (s *Search) grouped(n *node, c *link.Call) sinks.Hazard {
	group, cleared := c.Row.Value, sinks.Everything
	if c.Operand(1).Valid() {
		if group = s.constantOf(c.Operand(1)); group == "" {
			group = "0"
		}
	}
	matches := s.Definitions(constant.Of(c.Operand(0)))
	for _, d := range matches {
		if d.Instr().Op == ir.Load && isElement(d.Instr().Name) { // one of a list of matches
			if lists := s.Definitions(d.With(d.Arg(0))); len(lists) == 1 {
				d = lists[0]
			}
		}
		if op := d.Op(); op == model.RegexTest || op == model.RegexFind {
			cleared &= s.captured(n, d.Call(), group)
		} else if !d.Fn.Is(d.V, ir.Nil) {
			return 0
		}
	}
	if cleared == sinks.Everything {
		return 0
	}
	return cleared
}

func (s *Search) captured(n *node, search *link.Call, group string) sinks.Hazard {
	// Decoding can turn a harmless alphabet into any other.
	if s.Guards == nil || n.state.Sound || n.state.decoded {
		return 0
	}
	cleared := sinks.Everything
	for _, source := range s.Strings(constant.Of(search.Operand(0))) {
		cleared &= s.Guards.Captured(source.Value, group)
	}
	return cleared
}
