package sources

import (
	"regexp"
	"slices"
	"strings"

	"github.com/agentlint/agentlint/internal/ir"
	"github.com/agentlint/agentlint/internal/link"
	"github.com/agentlint/agentlint/internal/model"
	"github.com/agentlint/agentlint/internal/project"
	"github.com/agentlint/agentlint/internal/vocabulary"
)

// argumentObject returns the parameter in which a home-made tool gets all
// of the model's arguments, if it has one. The others come from its host.
func argumentObject(tool *Tool) string {
	if !tool.Row.Shape {
		return ""
	}
	if tool.Module.File.Language == project.Python {
		if tool.Binding == link.Method && len(tool.Params) > 1 && tool.Params[1].Kind == ir.Positional && vocabulary.Arguments.Is(tool.Params[1].Name) && tool.Params[1].Name != "args" &&
			annotatedDict.Match(tool.Module.File.Text[int(tool.Instrs[1].Span.Start)+len(tool.Params[1].Name):]) {
			return tool.Params[1].Name
		}
		for i, param := range tool.Params {
			if param.Name == "arguments" && annotatedObject.Match(tool.Module.File.Text[int(tool.Instrs[i].Span.Start)+len(param.Name):]) && !tool.Row.Typed {
				return param.Name
			}
		}
		return ""
	}
	for i, param := range tool.Params {
		if vocabulary.ArgumentObject.Is(param.Name) && (jsonObject.Match(tool.Module.File.Text[tool.Instrs[i].Span.End:]) ||
			strings.Contains(tool.Module.Span(tool.Body).Text(), "Unmarshal([]byte("+param.Name+")")) {
			return param.Name
		}
	}
	return ""
}

var annotatedDict = regexp.MustCompile(`^: (Union\[str, |str \| )?([dD]ict|Mapping)\b`)

var annotatedObject = regexp.MustCompile(`^: ([dD]ict|Mapping|\w*(Arg|Json|JSON)\w*)\b`)

var jsonObject = regexp.MustCompile(`^ (map\[string\](any|interface\{\})|json\.RawMessage)`)

// fields marks the arguments of a tool that is itself the record which the model fills in.
func (s *Set) fields(tool *Tool) {
	if !s.isRecord(tool) {
		return
	}
	for _, fn := range ownCallees(tool.Func) {
		assigned := map[string]bool{}
		for v := range fn.Instrs {
			r := link.Ref{Fn: fn, V: ir.Value(v)}
			in := r.Instr()
			if in.Op != ir.Load && in.Op != ir.Store || !r.Arg(0).IsSelf() {
				continue
			}
			if in.Op == ir.Store {
				assigned[in.Name] = true // later loads get what was stored, which may be clean
			} else if !assigned[in.Name] && s.isArgumentField(tool, in.Name) {
				s.add(Source{r, ToolArgument, in.Name, tool, tool.Row.Shape})
			}
		}
	}
}

// isRecord tells such a tool from one whose fields are its settings: that one
// takes the model's arguments as parameters, and holds its own description.
func (s *Set) isRecord(tool *Tool) bool {
	c := tool.Class
	if c == nil || tool.Binding != link.Method || tool.Module.File.Language != project.Python || tool.Registered.Valid() {
		return false
	}
	if tool.Row.Base == nil && !slices.ContainsFunc(c.Outside, func(base string) bool { return model.Last(base) == "BaseModel" }) {
		return false
	}
	for i := range tool.Params {
		if s.At(link.Ref{Fn: tool.Func, V: ir.Value(i)}) != nil {
			return false
		}
	}
	return !isPreset(c, "name") && !isPreset(c, "description")
}

// isPreset reports whether a field's default is text, not a call such as Field(...).
func isPreset(c *link.Class, name string) bool {
	field, owner := c.Field(name)
	return field != nil && field.Default >= 0 && owner.Ref.At(field.Default).Instr().Op != ir.Call
}

func (s *Set) isArgumentField(tool *Tool, name string) bool {
	field, owner := tool.Class.Field(name)
	if field == nil || field.Type == nil || name[0] == '_' || name == strings.ToUpper(name) || slices.Contains(tool.Row.Skip, name) {
		return false
	}
	declaration, _, _ := strings.Cut(string(owner.Module.File.Text[field.Span.Start:min(int(field.Span.Start)+len(name)+32, len(owner.Module.File.Text))]), "\n")
	class := s.e.TypeClass(owner.Module, field.Type)
	return !strings.Contains(declaration, "ClassVar") && (class == nil || !isService(class))
}

// ownCallees returns a method and those that it calls on its own receiver, however indirectly.
func ownCallees(method *link.Func) []*link.Func {
	all := []*link.Func{method}
	for i := 0; i < len(all); i++ {
		for c := range all[i].Calls() {
			for _, e := range c.Edges {
				if e.Fn != nil && e.Receiver >= 0 && c.At(e.Receiver).IsSelf() && !slices.Contains(all, e.Fn) {
					all = append(all, e.Fn)
				}
			}
		}
	}
	return all
}
