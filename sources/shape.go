package sources

import (
	"regexp"
	"slices"
	"strings"

	"github.com/agentlint/agentlint/internal/constant"
	"github.com/agentlint/agentlint/internal/ir"
	"github.com/agentlint/agentlint/internal/link"
	"github.com/agentlint/agentlint/internal/model"
	"github.com/agentlint/agentlint/internal/project"
	"github.com/agentlint/agentlint/internal/vocabulary"
)

// Home-made tools have no row. What gives them away is what a model needs in
// order to call one: a name, a description or a schema, and something to run.

var byShape = &model.Entry{Shape: true, Skip: []string{"run_manager", "callbacks", "agent", "runtime", "config", "session", "logger", "sessionID", "workDir"}}

func (s *Set) findByShape() {
	for _, c := range s.e.Classes {
		if isToolClass(c) {
			s.addRunMethods(c, byShape)
		}
	}
	for _, fn := range s.e.Funcs {
		for v := range fn.Instrs {
			if op := fn.Instrs[v].Op; op == ir.Call || op == ir.Make {
				s.specification(link.Ref{Fn: fn, V: ir.Value(v)})
			} else if r := (link.Ref{Fn: fn, V: ir.Value(v)}); op == ir.SetGlobal && r.Arg(0).Instr().Op == ir.Make && vocabulary.ToolList.Ends(r.Instr().Name) {
				s.register(r.Arg(0), byShape, r)
			}
		}
	}
}

func isToolClass(c *link.Class) bool {
	if !slices.ContainsFunc(c.Methods, func(fn *link.Func) bool { return vocabulary.RunMethod.Is(fn.ShortName()) }) {
		return false
	}
	var members []string
	named := false
	for _, k := range c.MRO {
		named = named || vocabulary.ToolType.Ends(k.Name)
		for _, f := range k.Fields {
			members = append(members, f.Name)
		}
		for _, fn := range k.Methods {
			if members = append(members, fn.ShortName()); fn.IsConstructor() {
				for _, w := range fn.Writes() {
					members = append(members, w.Path...)
				}
			}
		}
	}
	named = named || slices.ContainsFunc(c.Outside, func(base string) bool { return vocabulary.ToolType.Ends(model.Last(base)) })
	described, hasSchema := slices.ContainsFunc(members, vocabulary.Description.Is), slices.ContainsFunc(members, vocabulary.Schema.Is)
	housed := vocabulary.ToolType.In(c.Module.File.Path) || importsToolPackage(c.Module)
	switch {
	case named:
		return described || hasSchema || housed && len(c.MRO)+len(c.Outside) > 1 || len(c.Subs) > 0 && housed
	case hasSchema && vocabulary.ActionType.Ends(c.Name):
		return true
	case described && hasSchema:
		return !vocabulary.NotATool.Ends(c.MRO[len(c.MRO)-1].Name)
	}
	return housed && (described || hasSchema) || slices.ContainsFunc(members, vocabulary.ToolDefinition.Is)
}

// importsToolPackage stands in for a base class in Go, where a type need not say what it implements.
func importsToolPackage(m *link.Module) bool {
	return m.File.Language == project.Go && toolImport.Match(m.File.Text[:min(len(m.File.Text), importsEnd)])
}

const importsEnd = 4096 // bytes

var toolImport = regexp.MustCompile(`(?m)^(?:import)?\s+(?:\w+ )?"[^"]+\.[^"]+/tools?"$`)

func (s *Set) addRunMethods(c *link.Class, row *model.Entry) {
	for _, k := range c.MRO {
		for _, fn := range k.Methods {
			if vocabulary.RunMethod.Is(fn.ShortName()) && c.Method(fn.ShortName()) == fn {
				s.addTool(fn, row, link.Ref{})
			}
		}
	}
}

// specification recognises a call or a literal that gives a function together with its description or schema.
func (s *Set) specification(r link.Ref) {
	in := r.Instr()
	args, keys, name := in.Args, r.Fn.Keys(r.V), ""
	if in.Op == ir.Call {
		args, name = args[1:], r.Call().Name()
	}
	if in.Flags&ir.Decorates != 0 {
		s.decorator(r)
		return
	}
	var functions []link.Ref
	for i, arg := range args {
		if keys != nil && vocabulary.ToolList.Is(keys[i]) {
			s.register(r.At(arg), byShape, r)
		} else if s.isFunction(r.At(arg)) && (keys == nil || keys[i] == "" || vocabulary.Handler.Is(keys[i])) {
			functions = append(functions, r.At(arg))
		}
	}
	if len(functions) == 0 {
		return
	}
	described, hasSchema := slices.ContainsFunc(keys, vocabulary.Description.Is), slices.ContainsFunc(keys, vocabulary.Schema.Is)
	named := vocabulary.ToolType.In(name)
	if c := r.Call(); c != nil && vocabulary.Register.In(name) {
		named = named || s.e.ReceiverMatches(c, "tool") || slices.ContainsFunc(args, func(arg ir.Value) bool {
			return r.Fn.CallAt(arg) != nil && vocabulary.ToolType.In(r.Fn.CallAt(arg).Name())
		})
	}
	if described && hasSchema || named && (described || hasSchema || in.Flags&ir.Literal != 0 || vocabulary.Register.In(name)) {
		for _, function := range functions {
			s.register(function, byShape, r)
		}
	}
}

func (s *Set) isFunction(r link.Ref) bool {
	for o := range s.e.Objects(r) {
		if o.Kind == link.Function {
			return true
		}
	}
	return false
}

// decorator recognises a decorator of the project's own that is given a description or a schema.
func (s *Set) decorator(r link.Ref) {
	c := r.Call()
	var keys []string
	if inner := r.Arg(0).Call(); inner != nil && inner.Instr().Op == ir.Call {
		c, keys = inner, r.Fn.Keys(inner.V)
	}
	described, hasSchema := slices.ContainsFunc(keys, vocabulary.Description.Is), slices.ContainsFunc(keys, vocabulary.Schema.Is)
	if own := len(c.Edges) > 0; own && !hasSchema && c.Ref != r {
		for _, arg := range c.Instr().Args[1:] {
			hasSchema = hasSchema || r.Fn.Instrs[arg].Name == ir.Dict && r.Fn.Instrs[arg].Op == ir.Make
			text, _ := s.e.String(constant.Of(r.At(arg)))
			described = described || strings.Count(text, " ") > 1
		}
	}
	if r.Fn.Module.File.Language == project.Python && (vocabulary.ToolDecorator.Is(c.Name()) || described && hasSchema && len(c.Edges) > 0) {
		s.register(r.Arg(1), byShape, r)
	}
}

// findHandlers recognises, in a Go project that has tools, the functions that only an adapter calls with decoded arguments.
func (s *Set) findHandlers() {
	if !slices.ContainsFunc(s.All, func(source *Source) bool { return source.Kind == ToolArgument }) {
		return
	}
	for _, fn := range s.e.Funcs {
		if fn.Module.File.Language != project.Go || len(fn.Callers) > 0 || s.tools[fn] != nil || len(fn.Results) != 2 || !vocabulary.HandlerName.In(fn.Name) {
			continue
		}
		at := slices.IndexFunc(fn.Params, func(p ir.Parameter) bool { return vocabulary.Arguments.Is(p.Name) })
		if at >= 0 && untypedMap.Match(fn.Module.File.Text[fn.Instrs[at].Span.End:]) {
			s.addTool(fn, byShape, link.Ref{})
			s.add(Source{link.Ref{Fn: fn, V: ir.Value(at)}, ToolArgument, fn.Params[at].Name, s.tools[fn], true})
		}
	}
}

var untypedMap = regexp.MustCompile(`^ map\[string\](any|interface\{\})`)
