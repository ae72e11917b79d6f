package taint

import (
	"slices"
	"strings"

	"github.com/agentlint/agentlint/internal/constant"
	"github.com/agentlint/agentlint/internal/ir"
	"github.com/agentlint/agentlint/internal/limit"
	"github.com/agentlint/agentlint/internal/link"
	"github.com/agentlint/agentlint/internal/model"
)

// overwritten follows the writes, here and in callees, that can have changed a
// value before it is read. It reports whether one surely replaced the part that matters.
func (s *Search) overwritten(n *node) bool {
	writes, wanted := n.Fn.Writes(), n.path.selectors()
	last := ir.NoValue
	for i := 0; i < len(writes) && !s.isScout(); i++ {
		if w := &writes[i]; w.Root == n.V && w.Kind == link.Assign && len(w.Path) <= len(wanted) && slices.Equal(w.Path, wanted[:len(w.Path)]) && n.Fn.Flow().AlwaysPrecedes(w.V, n.read) {
			last = w.V
		}
	}
	counts := func(at ir.Value) bool {
		if s.isScout() {
			return true
		}
		flow := n.Fn.Flow()
		return (n.only == 0 || at == n.only) && flow.Precedes(at, n.read) && (last < 0 || at == last || flow.Precedes(last, at) && !flow.AlwaysPrecedes(at, last))
	}
	s.writtenHere(n, n.Ref, counts)
	if op := n.Instr().Op; (op == ir.Make || op == ir.Call) && n.state.jumps == 0 && n.only == 0 {
		for _, w := range s.SharedWrites(n.Ref) {
			s.jump(n, w.At(w.Value), w.V).within(n.Fn).write(w, w.Path, n.path)
		}
	}
	if n.IsSelf() && (n.scope == nil || n.scope.changed < 0) || n.Instr().Op == ir.Concat {
		return last >= 0
	}
	s.writtenByCallees(n, n.Ref, counts)
	for _, same := range n.HandedBack() {
		s.writtenHere(n, same, counts)
		s.writtenByCallees(n, same, counts)
	}
	return last >= 0
}

func (s *Search) writtenHere(n *node, root link.Ref, counts func(ir.Value) bool) {
	writes := n.Fn.Writes()
	for i := range writes {
		if w := &writes[i]; w.Root == root.V && counts(w.V) && (n.path != nil || !n.IsSelf()) {
			m := s.step(n, w.Value)
			m.use = w.V
			m.write(w, w.Path, n.path)
		}
	}
}

func (s *Search) writtenByCallees(n *node, root link.Ref, counts func(ir.Value) bool) {
	for _, h := range root.Handovers() {
		e, param := h.Edge, h.Param
		if (e.Fn.Mutates(param) || s.wantsContent(n) && slices.ContainsFunc(e.Fn.Writes(), isEmit)) && e.Site.V != n.read && counts(e.Site.V) && (n.path != nil || param > 0 || e.Fn.Class == nil) {
			s.enter(n, e, 0, param)
		}
	}
}

// write follows a written value, if its place overlaps the part that matters.
func (m move) write(w *link.Write, place []string, wanted *path) {
	if ir.Position(wanted.head()) >= 0 && wanted.rest == nil && m.KeepsText() && !m.Sound && isOnlyWrite(w) {
		m.position = wanted.head()
	}
	for ; len(place) > 0 && wanted != nil; place, wanted = place[1:], wanted.rest {
		if !wanted.overlaps(place[0]) {
			return
		}
	}
	s, isList := m.search, wanted == nil && m.IsList()
	m.path, m.label = wanted, edge{how: stored, at: w.Ref}
	switch {
	case wanted == nil && len(place) > 0 && (m.isNot&anInstance != 0 && !isElement(place[0]) || m.isNot&aList != 0 && w.Kind == link.Add): // the value has no such parts
	case w.Kind == link.Emit:
		if wanted == nil && isBuffer(w) {
			m.emitted(w)
		}
	case w.Kind == link.Fill:
		if m.decoded = true; wanted.last() != content && !s.isUndecoded(w, wanted.head()) {
			m.text(converted).split().follow()
		}
	case isList && len(place) == 0 && w.Kind == link.Merge:
		m.rest(s.Words(w.At(w.Target), w.V))
	case isList && len(place) == 1 && isElement(place[0]):
		m.element(s.Words(w.At(w.Target), w.V), true)
	case w.Kind == link.Merge && w.Instr().Op == ir.Store && len(w.Instr().Args) > 2 && (wanted.head() == ir.Key || wanted.head() == ir.Each):
		m.V = w.Instr().Args[2] // a filtered copy has tested its keys
		m.with(wanted.rest).follow()
	case w.Kind == link.Merge:
		m.with(s.unordered(wanted)).follow()
	default:
		m.follow()
	}
}

// isOnlyWrite reports whether a list starts empty, and gets one element from each turn of a loop.
func isOnlyWrite(w *link.Write) bool {
	list, flow := w.At(w.Root).Instr(), w.Fn.Flow()
	if list.Op != ir.Make || len(list.Args) > 0 || w.Kind != link.Add || slices.ContainsFunc(w.Fn.Writes(), func(other link.Write) bool { return other.Root == w.Root && other.V != w.V }) {
		return false
	}
	block := w.Instr().Block
	return block > 0 && flow.Idom[block] >= 0 && w.Fn.Terminator(flow.Idom[block]).Op == ir.If && w.At(w.Fn.Terminator(flow.Idom[block]).Args[0]).Instr().Name == ir.More
}

// isUndecoded reports whether a decoder is told to leave a field alone.
func (s *Search) isUndecoded(w *link.Write, name string) bool {
	for o := range s.Objects(w.At(w.Target)) {
		if o.Kind == link.Instance && name != "" {
			field, _ := o.Class.Field(name)
			return field != nil && strings.Contains(field.Tag, `json:"-"`)
		}
	}
	return false
}

// isBuffer tells a write to memory from one to a file, which leaves the file's name alone.
func isBuffer(w *link.Write) bool {
	return w.At(w.Target).Op() != model.None && !slices.ContainsFunc(w.Call().Matches, func(m *model.Match) bool { return len(m.Sinks) > 0 })
}

// emitted follows text that is written after whatever always goes to the same target first.
func (m move) emitted(w *link.Write) {
	before := []string{""}
	for _, earlier := range w.Fn.Writes() {
		if !m.Sound && earlier.Kind == link.Emit && earlier.Target == w.Target && w.Fn.Flow().AlwaysPrecedes(earlier.V, w.V) {
			before = constant.Cross(before, constant.Values(m.search.Strings(constant.Of(w.At(earlier.Value)))))
		}
	}
	for _, text := range before {
		m.text(written).behind(m.After(text)).follow()
	}
}

// jump starts a move to a value that some function stores, whoever called that function.
func (s *Search) jump(n *node, value link.Ref, at ir.Value) move {
	m := s.step(n, value.V).leaving(value, at)
	m.scope, m.self, m.jumps, m.label = nil, value.Fn.Class, m.jumps+1, edge{at: value.At(at)}
	return m
}

// within keeps a jump in the current call of the function that owns a variable, which only that call's closures share.
func (m move) within(owner *link.Func) move {
	if sum := m.parent.scope; sum != nil && encloses(sum.fn, owner) && encloses(sum.fn, m.Fn) {
		m.scope, m.jumps = sum, m.parent.state.jumps
	}
	return m
}

// variable follows a module's variable, or one that a closure captures.
func (s *Search) variable(n *node, x *link.Var) {
	// A captured variable is seen as it is where the closure is made, or later.
	views := map[*link.Func]ir.Value{n.Fn: n.V}
	for fn := n.Fn; fn.Parent != nil && n.Instr().Op == ir.Cell; fn = fn.Parent {
		views[fn.Parent] = ir.Value(slices.IndexFunc(fn.Parent.Instrs, func(in ir.Instr) bool { return in.Op == ir.Closure && fn.Module.Funcs[in.Aux] == fn }))
	}
	start := func(value link.Ref, at ir.Value) move {
		if value.Fn == n.Fn {
			m := s.step(n, value.V)
			m.use = at
			return m
		}
		m := s.jump(n, value, at)
		if n.Instr().Op == ir.Cell && len(x.Defs) > 0 {
			m = m.within(x.Defs[0].Fn)
		}
		if point, captures := views[value.Fn]; captures && point >= 0 && value.Fn.Flow().Precedes(at, point) {
			m.exit, m.read, m.jumps, m.needs = point, point, n.state.jumps, n.state.needs
			m.Facts = m.And(s.capturedChecks(n, value.At(point)))
		}
		return m
	}
	for _, def := range x.Defs {
		point, seen := views[def.Fn]
		replaced := seen && point >= 0 && slices.ContainsFunc(x.Defs, func(later link.Ref) bool {
			return later.Fn == def.Fn && def.Fn.Flow().AlwaysPrecedes(def.V, later.V) && def.Fn.Flow().AlwaysPrecedes(later.V, point)
		})
		if !replaced && (def.Fn != n.Fn || n.Instr().Op != ir.Cell || n.Fn.Flow().Precedes(def.V, n.V)) {
			start(def.Arg(0), def.V).follow()
		}
	}
	for _, w := range x.Writes {
		start(w.At(w.Value), w.V).write(w, w.Path, n.path)
	}
}

// receiver follows a field of self to every store of it. It reports whether the callers' objects matter too.
func (s *Search) receiver(n *node) bool {
	switch {
	case n.path == nil:
		return n.scope != nil
	case n.scope != nil:
		// The object's own construction is found through the call's receiver.
		if n.scope.changed < 0 {
			s.fields(n, n.self, func(w *link.FieldWrite) bool { return !w.Init && w.At(w.Root).IsSelf() })
		}
		return true
	}
	// A class that is built in many places is a value, like a path or a message: each instance has its own fields.
	if init := n.Fn.Class.Method("__init__"); init != nil && len(init.Callers) > limit.Builders && len(n.Fn.Class.Subs) == 0 {
		s.fields(n, n.self, func(w *link.FieldWrite) bool { return !w.Init })
		return true
	}
	assigned := false
	s.fields(n, n.self, func(w *link.FieldWrite) bool {
		assigned = assigned || w.At(w.Target).Instr().Op != ir.NewClass
		return true
	})
	// A record that a decoder fills has no store.
	field, _ := n.Fn.Class.Field(n.path.head())
	return field != nil && (!assigned || field.Tag != "")
}

func (s *Search) fields(n *node, class *link.Class, wanted func(*link.FieldWrite) bool) {
	if class == nil {
		class = n.Fn.Class
	}
	for _, w := range s.RelatedWrites(class, n.path.head()) {
		if wanted(w) {
			m := s.jump(n, w.At(w.Value), w.V)
			if w.At(w.Root).IsSelf() && class.Inherits(w.Class) {
				m.self = class
			}
			m.write(w.Write, w.Below, n.path.rest)
		}
	}
	for _, w := range s.RelatedWrites(class, ir.Merge) {
		if field, _ := w.Class.Field(n.path.head()); field != nil && wanted(w) {
			m := s.jump(n, w.At(w.Value), w.V)
			m.label.how = stored
			m.follow()
		}
	}
}
