package policy

import (
	"path"
	"strings"

	"github.com/agentlint/agentlint/analyzers/pass"
	"github.com/agentlint/agentlint/internal/ir"
	"github.com/agentlint/agentlint/internal/link"
	"github.com/agentlint/agentlint/internal/project"
	"github.com/agentlint/agentlint/internal/vocabulary"
	"github.com/agentlint/agentlint/sinks"
)

// A kin is the tools that a maintainer would expect to be guarded alike, for one kind of sink.
type kin struct {
	class  *link.Class
	place  string
	whole  bool // the model writes the whole command, which calls for other checks than one argument does
	family sinks.Grammar
}

// homes gives one name to files whose tools belong together: those that one file registers, or that a neighbour with tools of its own imports.
type homes map[*link.Module]*link.Module

func (h homes) of(m *link.Module) *link.Module {
	for h[m] != nil {
		m = h[m]
	}
	return m
}

func (h homes) join(a, b *link.Module) {
	if a, b = h.of(a), h.of(b); a != b && path.Dir(a.File.Path) == path.Dir(b.File.Path) {
		h[a] = b
	}
}

func (a *analyzer) findHomes() homes {
	h, seen := homes{}, map[*link.Module]bool{}
	for _, tool := range a.Sources.Tools {
		if tool.Registered.Valid() && tool.Class == nil && tool.Module.File.Language == project.Go {
			h.join(tool.Module, tool.Registered.Fn.Module)
		}
		if body := tool.Module.Funcs[0]; !seen[tool.Module] && tool.Class == nil {
			seen[tool.Module] = true
			for v, in := range body.Instrs {
				for o := range a.Objects(link.Ref{Fn: body, V: ir.Value(v)}) {
					if in.Op == ir.Load && o.Kind == link.Function && a.Sources.Tool(o.Fn) != nil {
						h.join(o.Fn.Module, tool.Module)
					}
				}
			}
		}
	}
	return h
}

func (h homes) kinOf(f *pass.Flow) kin {
	tool := f.Source.Tool
	k := kin{family: f.Family(), whole: f.Family() == sinks.Shell && (f.Position.Whole && !f.Sound || f.Sound && f.Sink.Row.Grammar == string(sinks.Shell))}
	switch {
	case tool.Class == nil:
		k.place = h.of(tool.Module).File.Path
	case !vocabulary.RunMethod.Is(tool.ShortName()):
		k.class = tool.Class
	case tool.Module.File.Language == project.Python && len(tool.Class.MRO) > 1:
		k.class = tool.Class.MRO[1]
		k.place, _, _ = strings.Cut(path.Dir(tool.Module.File.Path), "/") // an example is no sibling of the library's tools
	default:
		k.place = path.Dir(tool.Module.File.Path)
	}
	return k
}
