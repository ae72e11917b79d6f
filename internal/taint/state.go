package taint

import (
	"slices"

	"github.com/agentlint/agentlint/internal/constant"
	"github.com/agentlint/agentlint/internal/guard"
	"github.com/agentlint/agentlint/internal/ir"
	"github.com/agentlint/agentlint/internal/limit"
	"github.com/agentlint/agentlint/internal/link"
	"github.com/agentlint/agentlint/sinks"
)

// A State is what lies between a value and the sink.
type State struct {
	sinks.Context
	guard.Facts
	Sound     bool // nothing harmful gets through; the search goes on only to say who is stopped
	Vague     bool // the flow passes code that could not be read
	Misquoted bool // a quoting function is used where its quotes do not count

	decoded  bool         // the text is parsed or cut before the sink, which may undo an encoder
	unquoted bool         // the text is trimmed, or parsed again, after it is quoted
	jumps    uint8        // the fields and variables on the way that other code can change
	escaped  sinks.Hazard // characters that get a backslash, which holds only if backslashes do too
	position string       // of the element that a loop has copied from one list to another
	isNot    form         // what the part that matters is not, by the type tests that it passes
	needs    *need
}

// settle interns a state. All those with nothing left open become one, so that they share their queries.
func (s *Search) settle(st State) *State {
	if known := s.states[st]; known != nil {
		return known
	}
	settled := st
	if settled.Context = s.Reader.Reduce(st.Context); st.Sound || s.closed(st) {
		settled = State{Context: sinks.Context{Grammar: st.Grammar.Family()}, Sound: true, jumps: st.jumps}
	}
	if s.states[settled] == nil {
		s.states[settled] = &settled
	}
	s.states[st] = s.states[settled]
	return s.states[st]
}

func (s *Search) closed(st State) bool {
	// More words, or a caller's arguments, can still change what the program is.
	if st.Cleared != sinks.Everything && (st.IsList() || st.Mapped || constant.HasSlots(st.Prefix)) {
		return false
	}
	p := s.Reader.Position(st.Context)
	// A choice among programs is closed, but one of them may run others.
	return p.Open(st.Cleared) == 0 && (st.Grammar != sinks.Argv || !p.Whole || st.Marks&guard.Listed == 0)
}

// behind puts the author's text before the hole. What was known of the text's start then says nothing of the hole.
func (m move) behind(c sinks.Context) move {
	if m.Sound {
		return m
	}
	if c.Prefix != m.Prefix && m.Cleared != sinks.Everything && m.Marks&guard.Listed != 0 {
		m.Cleared &^= sinks.Dash
	}
	return m.in(c)
}

// widened stops the text before the hole from growing for ever, in a loop or a
// recursion that adds to it. The second lap adds nothing to what the first did.
func (m *move) widened() sinks.Context {
	var last *node
	for at, steps := m.parent, 0; m.KeepsText() && at.state.Prefix != "" && steps < 2*limit.Lap && len(at.from) > 0; at, steps = at.from[0], steps+1 {
		switch {
		case at.Ref != m.Ref || at.state.Grammar != m.Grammar:
		case last == nil && len(at.state.Prefix) < len(m.Prefix):
			last = at
		case last != nil && len(at.state.Prefix) < len(last.state.Prefix):
			return last.state.Context
		}
	}
	return m.Context
}

// A path lists the selectors that lead from a value to the part that matters. Paths are interned; nil is empty.
type path struct {
	list    []string
	rest    *path
	scouted *path // the same, in the scout
}

type pathKey struct {
	head string
	rest *path
}

func (p *path) selectors() []string {
	if p == nil {
		return nil
	}
	return p.list
}

func (p *path) head() string {
	if p == nil {
		return ""
	}
	return p.list[0]
}

func (p *path) last() string {
	if p == nil {
		return ""
	}
	return p.list[len(p.list)-1]
}

func (p *path) tail() *path {
	if p == nil {
		return nil
	}
	return p.rest
}

// deep stands for the inner selectors of a path that is too long, or that goes round a recursive
// structure. It matches nothing that the project builds, but a source taints all that is beneath it.
const deep = "\x00deep"

// push puts a selector in front.
func (s *Search) push(head string, rest *path) *path {
	if head == "" {
		return rest
	}
	p := s.paths[pathKey{head, rest}]
	if p == nil {
		p = &path{list: append([]string{head}, rest.selectors()...), rest: rest}
		if len(p.list) > limit.Selectors || !isElement(head) && slices.Contains(rest.selectors(), head) {
			p = s.push(head, s.push(deep, nil))
		}
		s.paths[pathKey{head, rest}] = p
	}
	return p
}

// overlaps reports whether a selector can pick the part that a path asks for.
func (p *path) overlaps(selector string) bool {
	return p == nil || p.head() != deep && p.head() != content && link.Overlap(selector, p.head())
}

// unordered forgets a position, for a list that is part of another.
func (s *Search) unordered(p *path) *path {
	if ir.Position(p.head()) >= 0 {
		return s.push(ir.Each, p.rest)
	}
	return p
}

func isElement(selector string) bool {
	return selector == ir.Each || selector == ir.Any || ir.Position(selector) >= 0
}
