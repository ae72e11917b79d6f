package sources

import (
	"regexp"
	"slices"
	"strings"

	"github.com/agentlint/agentlint/internal/constant"
	"github.com/agentlint/agentlint/internal/ir"
	"github.com/agentlint/agentlint/internal/limit"
	"github.com/agentlint/agentlint/internal/link"
	"github.com/agentlint/agentlint/internal/model"
	"github.com/agentlint/agentlint/internal/project"
	"github.com/agentlint/agentlint/internal/vocabulary"
)

func (s *Set) findTools(found *survey) {
	for _, c := range s.e.Classes {
		for _, name := range c.Names()[1:] {
			for _, row := range c.Module.Catalog.Match(name, slices.Contains(c.Outside, name)).Bases {
				s.addMethods(c, row)
			}
		}
	}
	for _, c := range found.registrations {
		s.registration(c)
	}
	s.findByShape(found)
	for _, tool := range s.Tools {
		if tool.isAnonymous() {
			tool.given = s.registeredName(tool.Registered, 2)
		}
	}
	slices.SortFunc(s.Tools, func(a, b *Tool) int { return int(a.ID - b.ID) })
}

func (s *Set) addTool(fn *link.Func, row *model.Entry, at link.Ref) {
	if known := s.tools[fn]; known == nil {
		if isAbstract(fn) || row.Shape && fn.Module.File.Language == project.Go && len(fn.Params) == 0 {
			return
		}
		s.tools[fn] = &Tool{Func: fn, Row: row, Registered: at}
		s.Tools = append(s.Tools, s.tools[fn])
	} else if known.Row.Shape && !row.Shape {
		known.Row = row
	}
}

// isAbstract recognises a method that only holds the place of its overrides.
func isAbstract(fn *link.Func) bool {
	if fn.Class == nil || !slices.ContainsFunc(fn.Class.Subs, func(sub *link.Class) bool { return sub.Method(fn.ShortName()) != fn }) {
		return false
	}
	for i := range fn.Params {
		if len(fn.Uses(ir.Value(i))) > 0 {
			return false
		}
	}
	return true
}

// registeredName returns the name that a registration gives, directly or in the definition beside the function.
func (s *Set) registeredName(r link.Ref, depth int) string {
	if !r.Valid() || r.Instr().Op != ir.Call && r.Instr().Op != ir.Make {
		return ""
	}
	args, keys := r.Instr().Args, r.Fn.Keys(r.V)
	if r.Instr().Op == ir.Call {
		args = args[1:]
	}
	for i, arg := range args {
		if keys == nil && i == 0 || keys != nil && (keys[i] == "" && i == 0 || strings.EqualFold(keys[i], "name")) {
			if name, ok := s.e.String(constant.Of(r.At(arg))); ok && toolName.MatchString(name) {
				return name
			}
		}
	}
	for _, arg := range args {
		if c := r.Fn.CallAt(arg); c != nil && depth > 0 && vocabulary.ToolType.In(c.Name()) {
			if name := s.registeredName(c.Ref, depth-1); name != "" {
				return name
			}
		}
	}
	return ""
}

var toolName = regexp.MustCompile(`^[A-Za-z][\w.-]*$`)

func (s *Set) addMethods(c *link.Class, row *model.Entry) {
	for _, name := range row.Methods {
		if fn := c.Method(name); fn != nil {
			s.addTool(fn, row, link.Ref{})
		}
		for _, fn := range c.Methods {
			if name == "*" && fn.Binding < link.Getter && !strings.HasPrefix(fn.ShortName(), "_") {
				s.addTool(fn, row, link.Ref{})
			}
		}
	}
}

func mayRegister(c *link.Call) bool {
	registers := func(m *model.Match) bool { return len(m.Decorators)+len(m.Registrars) > 0 }
	inner := c.Arg(0).Call()
	return slices.ContainsFunc(c.Matches, registers) || inner != nil && slices.ContainsFunc(inner.Matches, registers)
}

// registration reads a call as a decorator, in any of its spellings, and as a registrar.
func (s *Set) registration(c *link.Call) {
	matches := c.Matches
	if inner := c.Arg(0).Call(); inner != nil && inner.Instr().Op == ir.Call {
		matches = slices.Concat(matches, inner.Matches) // @tool(...)
	}
	for _, m := range matches {
		for _, row := range m.Decorators {
			if c.Instr().Flags&ir.Decorates != 0 || !row.Shape || len(c.Instr().Args) > 1 && c.Arg(1).Instr().Op != ir.Param {
				s.register(c.First("0|fn|func|function|name_or_callable"), row, c.Ref)
			}
		}
	}
	for _, m := range c.Matches {
		for _, row := range m.Registrars {
			for _, operand := range row.Args {
				for arg := range c.Select(operand) {
					s.register(c.At(arg.V), row, c.Ref)
				}
			}
		}
	}
}

// registerEach goes back to the single registrations of a registry, which may be larger than the linker can hold.
func (s *Set) registerEach(r link.Ref, row *model.Entry, at link.Ref) {
	if s.unpacked[r] {
		return
	}
	s.unpacked[r] = true
	variables := []*link.Var{s.e.Variable(r)}
	if at.Valid() && at.Instr().Op == ir.SetGlobal && at.Arg(0) == r {
		variables = append(variables, s.e.Variable(at))
	}
	var parts []link.Ref
	for _, x := range slices.DeleteFunc(variables, func(x *link.Var) bool { return x == nil }) {
		for _, def := range x.Defs {
			parts = append(parts, def.Arg(0))
		}
		for _, w := range x.Writes {
			parts = append(parts, w.At(w.Value))
		}
	}
	for _, user := range r.Fn.Uses(r.V) {
		if store := r.At(user); store.Instr().Op == ir.Store && store.Arg(0) == r {
			parts = append(parts, store.Arg(1))
		}
	}
	for _, w := range r.Fn.Writes() {
		if w.Root == r.V {
			parts = append(parts, w.At(w.Value))
		}
	}
	if base, selector, ok := r.Step(); ok {
		for _, element := range s.e.Selected(constant.Of(base), selector) {
			parts = append(parts, element.Ref)
		}
	}
	switch r.Instr().Op {
	case ir.Param:
		for _, e := range r.Fn.Callers {
			parts = append(parts, e.Passed(int(r.V)))
		}
	case ir.Make, ir.Phi, ir.Concat:
		for _, arg := range r.Instr().Args {
			parts = append(parts, r.At(arg))
		}
	}
	for _, part := range parts {
		s.register(part, row, at)
	}
}

// register makes tools of the functions that a value is or holds.
func (s *Set) register(r link.Ref, row *model.Entry, at link.Ref) {
	if !r.Valid() {
		return
	}
	held := s.e.Held(r)
	if len(held) >= limit.Containers {
		s.registerEach(r, row, at)
	}
	for _, o := range held {
		if o.Kind == link.Function && o.Fn.Binding < link.Getter {
			s.addTool(o.Fn, row, at)
		} else if o.Kind == link.Type && at.Valid() && at.Instr().Flags&ir.Decorates != 0 {
			s.addRunMethods(o.Class, row)
		}
	}
	// A function keeps its role when an outside helper wraps it.
	for _, d := range s.e.Definitions(constant.Of(r)) {
		if c := d.Call(); len(held) == 0 && c != nil && len(c.Edges) == 0 && d.Instr().Op == ir.Call && len(d.Instr().Args) == 2 {
			for o := range s.e.Objects(d.Arg(1)) {
				if o.Kind == link.Function {
					s.addTool(o.Fn, row, at)
				}
			}
		}
	}
}
