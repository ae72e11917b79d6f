package sources

import (
	"slices"
	"strings"

	"github.com/agentlint/agentlint/internal/constant"
	"github.com/agentlint/agentlint/internal/ir"
	"github.com/agentlint/agentlint/internal/link"
	"github.com/agentlint/agentlint/internal/vocabulary"
)

// Some tools have no function of their own, only a schema and a branch of a dispatcher.

func argumentsOf(fn *link.Func) int {
	return slices.IndexFunc(fn.Params, func(p ir.Parameter) bool { return p.Kind <= ir.KeywordOnly && vocabulary.ArgumentObject.Is(p.Name) })
}

func mayDispatch(fn *link.Func) bool {
	return len(fn.Params) > 1 && vocabulary.Dispatch.In(fn.ShortName()) && argumentsOf(fn) >= 0
}

// findDispatchers recognises a function that takes a tool's name and its arguments, and compares the name with those of the project's schemas.
func (s *Set) findDispatchers(candidates []*link.Func) {
	var names map[string]bool
	for _, fn := range candidates {
		arguments := argumentsOf(fn)
		for i := 0; i < len(fn.Params) && s.tools[fn] == nil; i++ {
			branches := s.compared(link.Ref{Fn: fn, V: ir.Value(i)})
			if len(branches) > 1 && names == nil {
				names = s.schemaNames()
			}
			if len(slices.DeleteFunc(branches, func(name string) bool { return !names[name] })) > 1 && !s.isBesideTool(fn) {
				s.addTool(fn, byShape, link.Ref{})
				s.add(Source{link.Ref{Fn: fn, V: ir.Value(arguments)}, ToolArgument, fn.Params[arguments].Name, s.tools[fn], true})
				break
			}
		}
	}
}

// isBesideTool reports whether a function calls a tool, which is then the entry, or is called by one, whose checks come first.
func (s *Set) isBesideTool(fn *link.Func) bool {
	for c := range fn.Calls() {
		if slices.ContainsFunc(c.Edges, func(e link.Edge) bool { return s.tools[e.Fn] != nil }) {
			return true
		}
	}
	return slices.ContainsFunc(fn.Callers, func(e *link.Edge) bool { return s.tools[e.Site.Fn] != nil })
}

// compared returns the constants that a value is tested to equal.
func (s *Set) compared(r link.Ref) (texts []string) {
	for _, user := range r.Fn.Uses(r.V) {
		if test := r.At(user); test.Instr().Op == ir.Compute && test.Instr().Name == ir.Eq {
			for _, arg := range test.Instr().Args {
				if arg == r.V {
					continue
				}
				if text, known := s.e.String(constant.Of(r.At(arg))); known {
					texts = append(texts, text)
				}
			}
		}
	}
	return texts
}

// schemaNames returns the names that are given beside a description and a schema.
func (s *Set) schemaNames() map[string]bool {
	names := map[string]bool{}
	for _, fn := range s.e.Funcs {
		for v := range fn.Instrs {
			r := link.Ref{Fn: fn, V: ir.Value(v)}
			if op := r.Instr().Op; op != ir.Call && op != ir.Make {
				continue
			}
			keys := fn.Keys(r.V)
			at := slices.IndexFunc(keys, func(key string) bool { return strings.EqualFold(key, "name") })
			if at >= 0 && slices.ContainsFunc(keys, vocabulary.Description.Is) && slices.ContainsFunc(keys, vocabulary.Schema.Is) {
				name := r.Arg(len(r.Instr().Args) - len(keys) + at)
				for _, text := range s.e.Strings(constant.Of(name)) {
					names[text.Value] = text.Known()
				}
			}
		}
	}
	return names
}

const callMethod = "tools/call"

// findServers recognises an MCP server that is written without an SDK. In the file that answers "tools/call", a request's arguments are the model's.
func (s *Set) findServers(candidates []*link.Module) {
	for _, m := range candidates {
		if !slices.ContainsFunc(m.Funcs, func(fn *link.Func) bool {
			return slices.ContainsFunc(fn.Instrs, func(in ir.Instr) bool {
				return in.Op == ir.Compute && in.Name == ir.Eq && slices.ContainsFunc(in.Args, func(arg ir.Value) bool {
					text, _ := s.e.String(constant.Of(link.Ref{Fn: fn, V: arg}))
					return text == callMethod
				})
			})
		}) {
			continue
		}
		for _, fn := range m.Funcs {
			for v := range fn.Instrs {
				r := link.Ref{Fn: fn, V: ir.Value(v)}
				if _, selector, ok := r.Step(); ok && strings.EqualFold(selector, "arguments") {
					s.add(Source{r, ToolArgument, selector, nil, true})
				}
			}
		}
	}
}
