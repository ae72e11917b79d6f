package sources

import (
	"go/token"
	"path"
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

var byShape = &model.Entry{Shape: true, Skip: []string{"context_variables", "run_manager", "callbacks", "agent", "runtime", "config", "session", "logger", "sessionID", "workDir"}}

func (s *Set) findByShape(found *survey) {
	for _, c := range found.classes {
		s.addRunMethods(c, byShape)
	}
	for _, m := range s.e.Modules {
		s.plugin(m)
	}
	for _, r := range found.specifications {
		if r.Instr().Op == ir.SetGlobal {
			s.register(r.Arg(0), byShape, r)
		} else {
			s.specification(r)
		}
	}
}

// maySpecify reports whether an instruction hands over a function or a list of tools.
func (s *Set) maySpecify(r link.Ref) bool {
	switch in := r.Instr(); in.Op {
	case ir.SetGlobal:
		return r.Arg(0).Instr().Op == ir.Make && vocabulary.ToolList.Ends(in.Name)
	case ir.Call, ir.Make:
		args := in.Args
		if in.Op == ir.Call {
			args = args[1:]
		}
		return in.Flags&ir.Decorates != 0 || slices.ContainsFunc(args, func(arg ir.Value) bool { return s.isFunction(r.At(arg)) }) ||
			slices.ContainsFunc(r.Fn.Keys(r.V), func(key string) bool { return key == "functions" || key != "" && vocabulary.ToolList.Is(key) })
	}
	return false
}

// plugin recognises a Python module that is one tool: it lies among tools, and has a schema beside the thing to run.
func (s *Set) plugin(m *link.Module) {
	if m.File.Language != project.Python || !vocabulary.ToolType.In(path.Dir(m.File.Path)) {
		return
	}
	var run link.Ref
	hasSchema := false
	for v, in := range m.Funcs[0].Instrs {
		r := link.Ref{Fn: m.Funcs[0], V: ir.Value(v)}
		if in.Op != ir.SetGlobal || in.Name[0] == '_' {
			continue
		}
		for o := range s.e.Objects(r.Arg(0)) {
			if o.Kind == link.Function && vocabulary.RunMethod.Is(in.Name) {
				run = r.Arg(0)
			}
			hasSchema = hasSchema || o.Kind == link.Function && len(o.Fn.Params) == 0 && vocabulary.Schema.Is(in.Name)
		}
	}
	if hasSchema {
		s.register(run, byShape, link.Ref{})
	}
}

func isToolClass(c *link.Class) bool {
	if !slices.ContainsFunc(c.Methods, func(fn *link.Func) bool { return isRunMethod(c, fn) }) {
		return false
	}
	var members []string
	for _, k := range c.MRO {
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
	described, hasSchema := slices.ContainsFunc(members, vocabulary.Description.Is), slices.ContainsFunc(members, vocabulary.Schema.Is)
	housed := vocabulary.ToolType.In(c.Module.File.Path) || importsToolPackage(c.Module)
	switch {
	case isNamedTool(c):
		return described || hasSchema || housed && len(c.MRO)+len(c.Outside) > 1 || len(c.Subs) > 0 && housed
	case hasSchema && vocabulary.ActionType.Ends(c.Name):
		// A workflow's action or a prompt's skill has a definition too, but does not describe itself to a model there.
		return described || housed || slices.ContainsFunc(c.Methods, buildsDefinition) || slices.ContainsFunc(members, func(name string) bool { return vocabulary.Schema.Is(name) && !vocabulary.Descriptor.Ends(name) })
	case described && hasSchema:
		return !vocabulary.NotATool.Ends(c.MRO[len(c.MRO)-1].Name)
	}
	return housed && (described || hasSchema) || slices.ContainsFunc(members, vocabulary.ToolDefinition.Is)
}

// buildsDefinition recognises a method such as Definition that writes out a description or a schema.
func buildsDefinition(fn *link.Func) bool {
	return vocabulary.Schema.Is(fn.ShortName()) && slices.ContainsFunc(slices.Concat(fn.KeyLists...), func(key string) bool {
		return vocabulary.Description.Is(key) || vocabulary.Schema.Is(key)
	})
}

func isNamedTool(c *link.Class) bool {
	return slices.ContainsFunc(c.Names(), func(name string) bool { return vocabulary.ToolType.Ends(model.Last(name)) })
}

func isRunMethod(c *link.Class, fn *link.Func) bool {
	if fn.Binding >= link.Getter || fn.Module.File.Language == project.Go && len(fn.Params) == 1 && vocabulary.HandlerName.Is(fn.ShortName()) {
		return false // it returns the thing to run
	}
	return vocabulary.RunMethod.Is(fn.ShortName()) || vocabulary.ToolMethod.Is(fn.ShortName()) && isNamedTool(c)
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
			if isRunMethod(c, fn) && c.Method(fn.ShortName()) == fn && !isPrivateStep(c, fn) {
				s.addTool(fn, row, link.Ref{})
			}
		}
	}
}

// isPrivateStep recognises an unexported Go method that the exported one calls after its checks.
func isPrivateStep(c *link.Class, fn *link.Func) bool {
	return fn.Module.File.Language == project.Go && !token.IsExported(fn.ShortName()) && slices.ContainsFunc(c.Methods, func(outer *link.Func) bool {
		return token.IsExported(outer.ShortName()) && isRunMethod(c, outer) && slices.Contains(ownCallees(outer), fn)
	})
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
	var functions, others []link.Ref
	for i, arg := range args {
		key := ""
		if keys != nil {
			key = keys[i]
		}
		switch {
		case vocabulary.ToolList.Is(key) || key == "functions" && (vocabulary.ToolNoun.Ends(name) || strings.HasSuffix(name, "Agent")):
			s.registerList(r.At(arg), r)
		case !s.isFunction(r.At(arg)):
		case key == "" || vocabulary.Handler.Is(key) || vocabulary.HandlerName.In(key) && !vocabulary.Hook.In(key):
			functions = append(functions, r.At(arg))
		case vocabulary.Callable.Ends(key) && !vocabulary.Hook.In(key):
			others = append(others, r.At(arg))
		}
	}
	if len(functions)+len(others) == 0 {
		return
	}
	described, hasSchema := slices.ContainsFunc(keys, vocabulary.Description.Is), slices.ContainsFunc(keys, vocabulary.Schema.Is)
	if len(functions) == 0 && len(others) == 1 && hasSchema && vocabulary.ToolNoun.Ends(name) {
		functions = others // the only thing to run, whatever its field is called
	}
	if described && hasSchema && !vocabulary.Work.In(name) || (described || hasSchema) && vocabulary.ToolType.In(name) || in.Op == ir.Call && s.makesTool(r.Call(), described || hasSchema) {
		for _, function := range functions {
			s.register(function, byShape, r)
		}
	}
}

// makesTool judges a call by its names: "tool" must be what it makes, not a word in NewToolProgressBar.
func (s *Set) makesTool(c *link.Call, described bool) bool {
	name := c.Name()
	switch {
	case c.Instr().Flags&ir.Literal != 0:
		// A type that runs by itself has a callback only to report progress.
		return vocabulary.ToolNoun.Ends(name) && (!slices.Contains(c.Fn.Keys(c.V), "Callback") || !slices.ContainsFunc(c.Edges, func(e link.Edge) bool {
			return e.New != nil && slices.ContainsFunc(e.New.Methods, func(fn *link.Func) bool { return isRunMethod(e.New, fn) })
		}))
	case vocabulary.FromFunction.Is(name):
		return s.e.ReceiverMatches(c, "tool")
	case !vocabulary.Register.In(name):
		return false
	case vocabulary.ToolNoun.Ends(name):
		return true
	}
	_, rest, _ := strings.Cut(vocabulary.Words(name), " ")
	if (described || rest == "" || vocabulary.Handler.Is(rest)) && s.e.ReceiverMatches(c, "tool") {
		return true
	}
	return slices.ContainsFunc(c.Instr().Args[1:], func(arg ir.Value) bool {
		return c.Fn.CallAt(arg) != nil && vocabulary.ToolNoun.Ends(c.Fn.CallAt(arg).Name())
	})
}

// registerList makes tools of the functions that are given as a list of tools.
func (s *Set) registerList(list, at link.Ref) {
	if list.Instr().Op == ir.Closure && list.Fn.Module.Funcs[list.Instr().Aux].ShortName() == "<lambda>" {
		return // it computes the list
	}
	s.register(list, byShape, at)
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
	if r.Fn.Module.File.Language == project.Python && (vocabulary.ToolDecorator.Is(c.Name()) || described && hasSchema && (len(c.Edges) > 0 || vocabulary.ToolType.Ends(c.Name())) && !isRoute(r)) {
		s.register(r.Arg(1), byShape, r)
	}
}

// isRoute reports whether a decorated function is also given a URL path: its description is then for API documentation.
func isRoute(r link.Ref) bool {
	for r.Instr().Op == ir.Call && len(r.Instr().Args) > 1 {
		r = r.Arg(1)
	}
	return r.Instr().Op == ir.Closure && slices.ContainsFunc(r.Fn.Module.Funcs[r.Instr().Aux].Decorators, func(d ir.Value) bool {
		in := r.At(d).Instr()
		if in.Op != ir.Call || len(in.Args) < 2 {
			return false
		}
		path, _ := r.Fn.Text(in.Args[1])
		return strings.HasPrefix(path, "/")
	})
}

// findHandlers recognises, in a Go project that has tools, the functions that only an adapter calls with decoded arguments.
func (s *Set) findHandlers() {
	serving := map[string]bool{} // the packages that handle tool calls
	for _, source := range s.All {
		if source.Kind == ToolArgument {
			serving[source.Fn.Module.Name] = true
		}
	}
	if len(serving) == 0 {
		return
	}
	for _, fn := range s.e.Funcs {
		if fn.Module.File.Language != project.Go || len(fn.Callers) > 0 || s.tools[fn] != nil || len(fn.Results) != 2 || !vocabulary.HandlerName.In(fn.Name) {
			continue
		}
		if vocabulary.ProtocolMethod.In(fn.ShortName()) || !serving[fn.Module.Name] && !importsToolPackage(fn.Module) && !vocabulary.Tooling.In(fn.Module.File.Path+" "+fn.Name) {
			continue // it answers a protocol's own request, or belongs to another service
		}
		at := slices.IndexFunc(fn.Params, func(p ir.Parameter) bool { return vocabulary.Arguments.Is(p.Name) })
		if at >= 0 && untypedMap.Match(fn.Module.File.Text[fn.Instrs[at].Span.End:]) {
			s.addTool(fn, byShape, link.Ref{})
			s.add(Source{link.Ref{Fn: fn, V: ir.Value(at)}, ToolArgument, fn.Params[at].Name, s.tools[fn], true})
		}
	}
}

var untypedMap = regexp.MustCompile(`^ map\[string\](any|interface\{\})`)
