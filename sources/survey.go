package sources

import (
	"bytes"
	"strings"

	"github.com/agentlint/agentlint/internal/ir"
	"github.com/agentlint/agentlint/internal/link"
	"github.com/agentlint/agentlint/internal/parallel"
)

// A survey lists, in the program's order, the few places that may have to do with a model. It
// changes nothing, so modules are surveyed at once; what depends on earlier findings comes after.
type survey struct {
	classes        []*link.Class // that look like tools
	registrations  []*link.Call
	specifications []link.Ref
	dispatchers    []*link.Func
	servers        []*link.Module
	values         [][]Source // by the ID of their function
}

func (s *Set) survey() *survey {
	all := &survey{values: make([][]Source, len(s.e.Funcs))}
	parts := make([]survey, len(s.e.Modules))
	parallel.Each(s.e.Jobs, len(parts), func(i int) {
		parts[i].values = all.values
		s.surveyModule(s.e.Modules[i], &parts[i])
	})
	for _, part := range parts {
		all.classes, all.registrations = append(all.classes, part.classes...), append(all.registrations, part.registrations...)
		all.specifications, all.dispatchers = append(all.specifications, part.specifications...), append(all.dispatchers, part.dispatchers...)
		all.servers = append(all.servers, part.servers...)
	}
	return all
}

func (s *Set) surveyModule(m *link.Module, found *survey) {
	for _, c := range m.Classes {
		if isToolClass(c) {
			found.classes = append(found.classes, c)
		}
	}
	for _, fn := range m.Funcs {
		if mayDispatch(fn) {
			found.dispatchers = append(found.dispatchers, fn)
		}
		for v := range fn.Instrs {
			r := link.Ref{Fn: fn, V: ir.Value(v)}
			if r.Instr().Op == ir.Call && mayRegister(r.Call()) {
				found.registrations = append(found.registrations, r.Call())
			}
			if s.maySpecify(r) {
				found.specifications = append(found.specifications, r)
			}
			if source := s.described(r); source.Valid() {
				found.values[fn.ID] = append(found.values[fn.ID], source)
			}
		}
	}
	// A search is quick when its first byte is rare.
	if bytes.Contains(m.File.Text, []byte(strings.TrimPrefix(callMethod, "tools"))) && bytes.Contains(m.File.Text, []byte(callMethod)) {
		found.servers = append(found.servers, m)
	}
}
