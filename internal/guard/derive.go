package guard

import (
	"slices"
	"strings"

	"github.com/agentlint/agentlint/internal/constant"
	"github.com/agentlint/agentlint/internal/ir"
	"github.com/agentlint/agentlint/internal/limit"
	"github.com/agentlint/agentlint/internal/link"
	"github.com/agentlint/agentlint/internal/model"
	"github.com/agentlint/agentlint/sinks"
)

type relation uint8

const (
	unrelated relation = iota
	remote             // computed from the subject, but a check of it says next to nothing of the subject
	derived
	itself
)

func (p *pass) value(v ir.Value) constant.Value { return p.root.With(p.root.At(v)) }

func (p *pass) relationOf(v ir.Value) relation {
	if v < 0 {
		return unrelated
	}
	return p.relation[v]
}

func (p *pass) derives(r link.Ref) bool { return r.Fn == p.fn && p.relationOf(r.V) != unrelated }

// A holder is a value that has the subject at some path.
type holder struct {
	v    ir.Value
	path []string
}

// held returns where a value holds the subject, or nil.
func (p *pass) held(v ir.Value) []string {
	for _, h := range slices.Backward(p.holders) {
		if h.v == v {
			return h.path
		}
	}
	return nil
}

// derive finds the values that are the subject or come from it. It reports whether any may be tested.
func (p *pass) derive() bool {
	p.relation = append(p.relation, make([]relation, len(p.fn.Instrs))...)
	var path []string
	if p.path != "" {
		path = strings.Split(p.path, pathSeparator)
	}
	work := append(make([]ir.Value, 0, 64), p.locate(p.aliases(), path)...)
	tested := len(p.approvalsOf(p.fn)) > 0
	for _, h := range p.holders {
		tested = tested || len(p.root.At(h.v).Handovers()) > 0
	}
	mark := func(v ir.Value, how relation) {
		if p.relationOf(v) < how && !p.root.At(v).IsSelf() {
			p.relation[v], work = how, append(work, v)
		}
	}
	for i := 0; i < min(len(work), limit.Derived); i++ {
		v := work[i]
		how := min(p.relationOf(v), derived)
		for _, user := range p.fn.Uses(v) {
			r := p.root.At(user)
			switch in, op := r.Instr(), r.Op(); {
			case in.Op == ir.If || in.Op == ir.Return && p.called:
				tested = true
			case in.Op == ir.SetCell:
				p.cells, tested = append(p.cells, user), true
			case in.Op == ir.Store:
				mark(in.Args[0], how)
			case op == model.Append || op == model.Extend || op == model.Write:
				if target := r.Call().Operand(0); target.Valid() {
					mark(target.V, how)
				}
			case op == model.Log:
			case p.family != sinks.URL && losesText(r):
				mark(user, remote)
			default:
				tested = tested || op == model.Number || op == model.PathUnder || op == model.ParsePython || len(in.Args) == 2 && in.Op == ir.Load ||
					r.Call() != nil && len(r.Call().Edges) > 0 && how == derived
				mark(user, how)
			}
		}
	}
	return tested
}

// losesText reports whether a value is a field of its operand, or the result of a call about which nothing is known.
func losesText(r link.Ref) bool {
	in, c := r.Instr(), r.Call()
	if in.Op == ir.Load && c == nil {
		return link.IsAttribute(in) && in.Name != "parent" && !isCallee(r)
	}
	return c != nil && (c.Op() == model.None || c.Op() == model.IsLink || c.Row == nil && len(c.Edges) == 0 && in.Flags&ir.Literal == 0 && (len(c.Names) == 0 || !strings.HasPrefix(c.Names[0], "ast.")))
}

func isCallee(r link.Ref) bool {
	return slices.ContainsFunc(r.Fn.Uses(r.V), func(user ir.Value) bool { return r.Fn.Instrs[user].Op == ir.Call && r.Fn.Instrs[user].Args[0] == r.V })
}

// aliases returns the root, and the other reads of the variable that it reads.
func (p *pass) aliases() []ir.Value {
	root := p.root.Instr()
	if root.Op != ir.Cell && root.Op != ir.Global {
		return []ir.Value{p.root.V}
	}
	var reads []ir.Value
	for v := range p.fn.Instrs {
		if in := &p.fn.Instrs[v]; in.Op == root.Op && in.Name == root.Name && in.Aux == root.Aux {
			reads = append(reads, ir.Value(v))
		}
	}
	return reads
}

// locate follows a path of loads from some values to those that are the subject.
func (p *pass) locate(values []ir.Value, path []string) []ir.Value {
	for i, selector := range path {
		var next []ir.Value
		for _, v := range values {
			for _, same := range p.root.At(v).HandedBack() {
				values = append(values, same.V)
			}
		}
		for _, v := range values {
			p.holders = append(p.holders, holder{v, path[i:]})
			for _, user := range p.fn.Uses(v) {
				loads := append(append(make([]ir.Value, 0, 16), user), p.fn.Uses(user)...) // x.get("a") uses x through the method
				for _, call := range p.fn.Uses(user) {
					if p.root.At(call).Op() == model.Get {
						loads = append(loads, p.fn.Uses(call)...) // and may give several results
					}
				}
				for _, load := range loads {
					if base, key, ok := p.root.At(load).Step(); ok && base.V == v && key == selector && !slices.Contains(next, load) {
						next = append(next, load)
					}
				}
			}
		}
		values = next
	}
	for _, v := range values {
		p.relation[v] = itself
	}
	return values
}
