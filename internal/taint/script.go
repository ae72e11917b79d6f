package taint

import (
	"slices"
	"strings"

	"github.com/agentlint/agentlint/internal/constant"
	"github.com/agentlint/agentlint/internal/ir"
	"github.com/agentlint/agentlint/internal/link"
	"github.com/agentlint/agentlint/sinks"
)

// content selects, of a path or an open file, the text that is written to it.
const content = "\x00content"

// followScript also asks what a file holds, when its name is where an interpreter takes its script.
func (m *move) followScript() {
	if m.Sound || m.path != nil || !m.KeepsText() || m.IsList() || m.parent.state.Context == m.Context {
		return
	}
	p := m.search.Reader.Position(m.Context)
	if p.Word != nil {
		p = p.Word
	}
	if p.Script && p.Grammar == sinks.Argv {
		words := p.Prefix[:strings.LastIndex(p.Prefix, constant.EndOfWord)+1]
		script := m.with(m.search.push(content, nil))
		script.read, script.State = m.exit, State{Context: sinks.Context{Grammar: p.Interpreter(), Outer: p.Outer + words, Remote: p.Remote}, Vague: m.Vague}
		script.follow()
	}
}

// fileContent follows what the function writes to the file that a value names.
func (s *Search) fileContent(n *node) {
	name := s.fileName(n.Ref)
	for i := range n.Fn.Writes() {
		w := &n.Fn.Writes()[i]
		if w.Kind != link.Emit || !s.isScout() && !n.Fn.Flow().Precedes(w.V, n.read) {
			continue
		}
		names := []ir.Value{w.Target}
		if opened := w.At(w.Target); opened.Instr().Op == ir.Call {
			names = append(append(names, opened.Call().Receiver().V), opened.Instr().Args[1:]...)
		}
		if slices.ContainsFunc(names, func(v ir.Value) bool { return v == n.V || v >= 0 && name != "" && s.fileName(n.At(v)) == name }) {
			m := s.step(n, w.Value)
			m.use, m.label.at = w.V, w.Ref
			m.emitted(w)
		}
	}
}

// fileName returns the constant last part of a path, if it has an extension.
func (s *Search) fileName(r link.Ref) string {
	if in := r.Instr(); in.Op == ir.Compute && in.Name == "/" {
		r = r.Arg(1)
	}
	text := s.Strings(constant.Of(r))[0].Value
	if name := text[strings.LastIndexByte(text, '/')+1:]; strings.Contains(name, ".") && !strings.Contains(name, constant.Unknown) {
		return name
	}
	return ""
}

// wantsContent reports whether a node may stand for a script's name. A scout cannot tell, so it assumes so.
func (s *Search) wantsContent(n *node) bool {
	return n.path.head() == content || s.isScout() && n.state.KeepsText() && (n.path == nil || n.path.head() == "name" && n.path.rest == nil)
}

func isEmit(w link.Write) bool { return w.Kind == link.Emit }
