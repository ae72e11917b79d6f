package link

import (
	"slices"
	"strings"

	"github.com/agentlint/agentlint/internal/ir"
	"github.com/agentlint/agentlint/internal/model"
	"github.com/agentlint/agentlint/internal/project"
	"github.com/agentlint/agentlint/internal/vocabulary"
)

// findImplementers matches a Go interface or a Python protocol by its methods.
func (p *Program) findImplementers(c *Class) {
	var wanted []ir.Method
	for _, k := range c.MRO {
		wanted = append(wanted, k.Interface...)
	}
	if len(c.bases) == 0 && slices.ContainsFunc(c.Outside, func(name string) bool { return model.Last(name) == "Protocol" }) {
		for _, fn := range c.Methods {
			if !strings.HasPrefix(fn.ShortName(), "__") {
				wanted = append(wanted, ir.Method{Name: fn.ShortName()})
			}
		}
	}
	if len(wanted) == 0 || c.Module.File.Language == project.Go && len(c.Fields) > 0 {
		return
	}
	c.Interface = wanted
	rarest := slices.MinFunc(wanted, func(a, b ir.Method) int { return len(p.methods[a.Name]) - len(p.methods[b.Name]) })
	// Anything is a writer, so such an interface is taken to mean the types of its own package.
	isCommon := c.Module.File.Language == project.Go && !slices.ContainsFunc(wanted, func(m ir.Method) bool { return !vocabulary.CommonMethod.Is(m.Name) })
	tried := map[*Class]bool{c: true}
	for _, sub := range c.Subs {
		tried[sub] = true
	}
	for _, fn := range p.methods[rarest.Name] {
		for _, k := range append([]*Class{fn.Class}, fn.Class.Subs...) {
			lacks := func(m ir.Method) bool {
				has := k.Method(m.Name)
				return has == nil || c.Module.File.Language == project.Go && !p.hasSignature(has, m, c.Module)
			}
			if !tried[k] && k.Module.Catalog == c.Module.Catalog && (!isCommon || k.Module.Name == c.Module.Name) && !slices.ContainsFunc(wanted, lacks) {
				c.Subs, k.implements = append(c.Subs, k), append(k.implements, c)
			}
			tried[k] = true
		}
	}
}

// hasSignature reports whether a Go method may be the one that an interface lists.
func (p *Program) hasSignature(fn *Func, listed ir.Method, m *Module) bool {
	same := func(own, wanted *ir.Type) bool { return p.mayEqual(own, wanted, m) }
	return len(fn.Params) > 0 && slices.EqualFunc(fn.Results, listed.Results, same) &&
		slices.EqualFunc(fn.Params[1:], listed.Params, func(own ir.Parameter, wanted *ir.Type) bool { return same(own.Type, wanted) })
}

// mayEqual compares Go types as far as they are written out. An alias or an outside type may stand for any other.
func (p *Program) mayEqual(a, b *ir.Type, m *Module) bool {
	switch {
	case a == nil || b == nil || a.Name == "" || b.Name == "":
		return true
	case a.Name == b.Name && a.Package == b.Package:
		return a.Name != ir.Elements || p.mayEqual(a.Args[0], b.Args[0], m)
	}
	var classes [2]*Class
	for i, t := range []*ir.Type{a, b} {
		for o := range p.each(p.typeName(m, t)) {
			classes[i] = o.Class
		}
		if t.Package != "" && (classes[i] == nil || classes[i].Alias) {
			return true
		}
	}
	return classes[0] != nil && classes[0] == classes[1]
}
