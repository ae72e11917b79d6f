// Package sources finds where the model's text enters a program: the
// parameters of tools, and the results of model and retrieval calls. It is not
// a public API.
package sources

import (
	"cmp"
	"embed"
	"slices"
	"strings"

	"github.com/agentlint/agentlint/internal/constant"
	"github.com/agentlint/agentlint/internal/ir"
	"github.com/agentlint/agentlint/internal/limit"
	"github.com/agentlint/agentlint/internal/link"
	"github.com/agentlint/agentlint/internal/model"
	"github.com/agentlint/agentlint/internal/vocabulary"
)

//go:embed python/*.toml go/*.toml
var files embed.FS

// Rows returns the built-in sources of a language.
func Rows(language string) []model.Rows { return model.MustLoad(files, language+"/*.toml") }

// The kinds of source. The first three are those that rows may name.
const (
	ToolArgument = "tool-arg"
	Output       = "llm-output"
	Retrieved    = "retrieved"
	Public       = "library-api" // a public parameter that nothing in the project passes
)

// A Source is a value that the model can influence, with everything beneath it.
type Source struct {
	link.Ref
	Kind  string
	Name  string
	Tool  *Tool // for the parameter of one
	Shape bool  // recognised by its form alone
}

// A Tool is a function whose parameters the model supplies.
type Tool struct {
	*link.Func
	Row        *model.Entry
	Registered link.Ref // the call that registers it, if one does

	given string // the name under which an anonymous function is registered
}

// Title names a tool for a reader: by its class if the method only says "run".
func (t *Tool) Title() string {
	switch {
	case t.given != "":
		return t.given
	case t.isAnonymous(), t.Class != nil && (isRunMethod(t.Class, t.Func) || slices.Contains(t.Row.Methods, t.ShortName())):
		return t.Name
	}
	return t.ShortName()
}

func (t *Tool) isAnonymous() bool { return t.ShortName() == "func" || t.ShortName() == "<lambda>" }

// A Set holds the sources of one program.
type Set struct {
	Tools []*Tool
	All   []*Source // but the public parameters

	e        *constant.Evaluator
	tools    map[*link.Func]*Tool
	at       [][]*Source // by the ID of their function
	unpacked map[link.Ref]bool
	typeRows map[typeKey]*model.Source
}

// Find collects a program's sources.
func Find(e *constant.Evaluator) *Set {
	s := &Set{e: e, tools: map[*link.Func]*Tool{}, at: make([][]*Source, len(e.Funcs)), unpacked: map[link.Ref]bool{}, typeRows: map[typeKey]*model.Source{}}
	found := s.survey()
	s.findTools(found)
	for _, fn := range e.Funcs {
		s.parameters(fn)
		s.declared(fn)
		for _, source := range found.values[fn.ID] {
			s.add(source)
		}
	}
	for _, tool := range s.Tools {
		s.fields(tool)
	}
	s.findDispatchers(found.dispatchers)
	s.findServers(found.servers)
	s.findHandlers()
	return s
}

// At returns the source that a value is, or nil.
func (s *Set) At(r link.Ref) *Source {
	own := s.at[r.Fn.ID]
	if i, found := slices.BinarySearchFunc(own, r.V, byValue); found {
		return own[i]
	}
	return nil
}

func byValue(source *Source, v ir.Value) int { return int(source.V - v) }

// Tool returns the tool that a function is, or nil.
func (s *Set) Tool(fn *link.Func) *Tool { return s.tools[fn] }

func (s *Set) add(source Source) {
	own := &s.at[source.Fn.ID]
	if i, found := slices.BinarySearchFunc(*own, source.V, byValue); !found {
		*own, s.All = slices.Insert(*own, i, &source), append(s.All, &source)
	}
}

func (s *Set) parameters(fn *link.Func) {
	catalog := fn.Module.Catalog
	for i, param := range fn.Params {
		r := link.Ref{Fn: fn, V: ir.Value(i)}
		if r.IsSelf() || r.Instr().Flags&ir.Scalar != 0 {
			continue
		}
		if row := s.typeRow(fn.Module, param.Type); row != nil {
			if row.Kind == ToolArgument && s.tools[fn] == nil && isHandler(fn, row) {
				s.addTool(fn, &model.Entry{Shape: row.Shape}, link.Ref{})
			}
			s.add(Source{r, row.Kind, param.Name, s.tools[fn], row.Shape})
		} else if tool := s.tools[fn]; tool != nil && !s.injected(tool, param) {
			s.add(Source{r, ToolArgument, param.Name, tool, tool.Row.Shape})
		} else if len(fn.Callers) == 0 {
			for _, row := range catalog.Parameters {
				if catalog.Finds(row.Parameter, param.Name) {
					s.add(Source{r, row.Kind, param.Name, nil, true})
				}
			}
		}
	}
}

// isHandler tells a function that is handed a request from a helper that such a function calls.
func isHandler(fn *link.Func, row *model.Source) bool {
	if len(fn.Callers) > 0 {
		return vocabulary.HandlerName.In(fn.ShortName()) || slices.ContainsFunc(fn.Callers, func(e *link.Edge) bool { return !callsByName(e) })
	}
	// A look-alike type also passes through code that only shows or stores a call.
	return !row.Shape || fn.ShortName() == "func" || vocabulary.RunMethod.In(fn.ShortName()) ||
		slices.ContainsFunc(fn.Params, func(p ir.Parameter) bool { return p.Type != nil && strings.HasSuffix(p.Type.Name, "Context") })
}

// callsByName tells a direct call from one through a variable, a field or a table.
func callsByName(e *link.Edge) bool {
	if e.Site.Instr().Op != ir.Call {
		return true
	}
	callee := e.Site.Arg(0)
	name, _, _ := strings.Cut(model.Last(callee.Span().Text()), "[")
	return callee.Instr().Op == ir.Closure || strings.TrimSpace(name) == e.Fn.ShortName() || callee.Instr().Name == e.Fn.ShortName()
}

func (s *Set) typeRow(m *link.Module, t *ir.Type) *model.Source {
	for o := range s.e.Instances(m, t) {
		key := typeKey{o, m.Catalog}
		row, seen := s.typeRows[key]
		if !seen {
			for _, name := range o.Names() {
				row = cmp.Or(row, m.Catalog.Match(name, true).TypeSource)
			}
			s.typeRows[key] = row
		}
		if row != nil {
			return row
		}
	}
	return nil
}

type typeKey struct {
	instance *link.Object
	catalog  *model.Catalog
}

// injected reports whether the framework, not the model, supplies a parameter.
func (s *Set) injected(tool *Tool, param ir.Parameter) bool {
	names := []string{strings.TrimLeft(param.Name, "_")}
	var visit func(*ir.Type)
	visit = func(t *ir.Type) {
		if t == nil {
			return
		}
		if names = append(append(names, model.Last(t.Name)), t.Marks...); t.Name == ir.Union {
			for _, arg := range t.Args {
				visit(arg)
			}
		}
	}
	visit(param.Type)
	if param.Default >= 0 {
		if c := tool.Parent.CallAt(param.Default); c != nil {
			names = append(names, c.Name())
		}
	}
	if object := argumentObject(tool); object != "" && object != param.Name {
		return true
	}
	if class := s.e.TypeClass(tool.Module, param.Type); class != nil && tool.Row.Shape && isService(class) {
		return true
	}
	if tool.Row.Shape && param.Type != nil && param.Type.Package != "" && !strings.Contains(param.Type.Package, "json") && s.e.TypeClass(tool.Module, param.Type) == nil {
		return true // an outside type that no row calls a request
	}
	return slices.ContainsFunc(names, func(name string) bool {
		return name == "ctx" || name == "context" || name == "self" || name == "cls" || strings.HasSuffix(name, "Context") || slices.Contains(tool.Row.Skip, name)
	})
}

// isService tells an object with behaviour, such as an agent or a client, from a record of arguments.
func isService(c *link.Class) bool {
	return len(c.Interface) > 0 || c.Method("__init__") != nil || len(c.Methods) > 8
}

func (s *Set) declared(fn *link.Func) {
	for _, d := range fn.Declared {
		if r := (link.Ref{Fn: fn, V: d.Value}); r.Instr().Op != ir.Const {
			if row := s.typeRow(fn.Module, d.Type); row != nil && row.Kind != ToolArgument {
				s.add(Source{r, row.Kind, d.Type.Name, nil, row.Shape})
			}
		}
	}
}

// described returns the source that a row makes of a call or an attribute, if any does.
func (s *Set) described(r link.Ref) Source {
	if op := r.Instr().Op; op != ir.Call && op != ir.Load && op != ir.Extract {
		return Source{}
	}
	if c := r.Call(); c != nil {
		for _, m := range c.Matches {
			for _, row := range m.Sources {
				if s.e.ReceiverMatches(c, row.Receiver) {
					return Source{r, row.Kind, c.Name(), nil, row.Shape}
				}
			}
		}
	}
	attributes := &r.Fn.Module.Catalog.Attributes
	if _, selector, ok := r.Step(); ok && attributes.Knows(selector) {
		if rows := attributes.Find(model.NewName(chain(r), true)); len(rows) > 0 {
			return Source{r, rows[0].Kind, selector, nil, rows[0].Shape}
		}
	}
	return Source{}
}

// chain spells the attributes and keys that lead to a value, ending with the root's own name.
func chain(r link.Ref) string {
	var parts []string
	for range limit.NameSegments {
		if in := r.Instr(); in.Op == ir.Phi && len(in.Args) == 2 && len(r.Arg(1).Instr().Args) == 0 && r.Arg(1).Instr().Op != ir.Param {
			r = r.Arg(0) // x or {}
		}
		base, selector, ok := r.Step()
		if !ok {
			break
		}
		if selector[0] == 0 || ir.Position(selector) >= 0 || strings.ContainsAny(selector, "./") {
			selector = "0"
		}
		r, parts = base, append(parts, selector)
	}
	if parts = append(parts, "_"); r.Instr().Op == ir.Param {
		parts[len(parts)-1] = r.Instr().Name
	}
	slices.Reverse(parts)
	return strings.Join(parts, ".")
}

// Declared returns what the annotations of a tool promise of the part of a
// parameter that a path selects: that it holds no text, or matches a pattern.
func (s *Set) Declared(source *Source, path []string) (closed bool, pattern string) {
	var t *ir.Type
	m, isField := source.Fn.Module, source.Tool != nil && source.Instr().Op == ir.Load
	switch {
	case isField:
		field, owner := source.Tool.Class.Field(source.Name)
		m, t = owner.Module, field.Type
	case source.Instr().Op == ir.Param && (source.Kind == Public || source.Tool != nil && (source.Tool.Row.Typed || source.Tool.Row.Base != nil)):
		t = source.Fn.Params[source.V].Type
	}
	for i := 0; t != nil; i++ {
		t = textual(t)
		class := s.e.TypeClass(m, t)
		if t.IsClosed() || class != nil && slices.ContainsFunc(class.Outside, func(base string) bool { return strings.HasPrefix(base, "enum.") }) {
			// A class's run method gets arguments that only a schema has checked, if anything has.
			return i > 0 || isField || source.Tool == nil || source.Tool.Row.Typed, ""
		}
		for i < len(path) && path[i][0] == 0 {
			i++
		}
		if class == nil || i >= len(path) {
			return false, t.Pattern
		}
		field, owner := class.Field(path[i])
		if field == nil {
			break
		}
		m, t = owner.Module, field.Type
	}
	return false, ""
}

// textual looks through collections, and past the members of a union that hold no text.
func textual(t *ir.Type) *ir.Type {
	for t.Pattern == "" && (t.Name == ir.Union || t.Name == ir.Elements) {
		open := slices.DeleteFunc(slices.Clone(t.Args), (*ir.Type).IsClosed)
		if len(open) > 1 || len(t.Args) == 0 {
			break
		}
		t = append(open, t.Args...)[0]
	}
	return t
}
