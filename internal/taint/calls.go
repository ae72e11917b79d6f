package taint

import (
	"cmp"
	"slices"

	"github.com/agentlint/agentlint/internal/constant"
	"github.com/agentlint/agentlint/internal/ir"
	"github.com/agentlint/agentlint/internal/limit"
	"github.com/agentlint/agentlint/internal/link"
	"github.com/agentlint/agentlint/internal/model"
	"github.com/agentlint/agentlint/internal/project"
	"github.com/agentlint/agentlint/sinks"
)

// An entry is the question that a call puts to a callee.
type entry struct {
	fn      *link.Func
	result  int
	changed ir.Value // if not NoValue, the question is what the callee writes to this parameter
	path    *path
	state   *State
	self    *link.Class
	setting
}

// A summary lists the parameters that answer an entry, and the calls that wait for more.
type summary struct {
	entry
	start   *node
	params  []*node
	waiting []waiter
}

type waiter struct {
	*node
	edge *link.Edge
}

func (s *Search) call(n *node, c *link.Call, result int) {
	if sanitizes(c, n.state.Grammar) {
		for _, arg := range c.Instr().Args[1:] {
			m := s.scalar(n, arg)
			m.Sound = true
			m.follow()
		}
		return
	}
	read := false
	for i := range c.Edges {
		if e := &c.Edges[i]; s.rulesOut(n.scope, e) {
			read = true
		} else if e.New != nil {
			s.construct(n, e)
			read = true
		} else if !isAbstract(e.Fn) {
			s.enter(n, e, result, ir.NoValue)
			read = true
		}
	}
	switch {
	case c.Row != nil && !read && (result == 0 || result == 1 && c.Op() == model.Split && c.Name() == "Cut"):
		s.library(n, c)
	case !read && c.Row == nil && result == 0:
		s.unknown(n, c)
	}
}

func sanitizes(c *link.Call, g sinks.Grammar) bool {
	for _, m := range c.Matches {
		for _, row := range m.Sanitizers {
			if len(row.Grammars) == 0 || slices.ContainsFunc(row.Grammars, func(name string) bool { return sinks.Grammar(name) == g || sinks.Grammar(name) == g.Family() }) {
				return true
			}
		}
	}
	return false
}

// isAbstract reports whether a method only stands for its implementations.
func isAbstract(fn *link.Func) bool {
	if fn.Class == nil || len(fn.Instrs) > len(fn.Params)+8 {
		return false
	}
	return !slices.ContainsFunc(fn.Returns(), func(at ir.Value) bool { return len(fn.Instrs[at].Args) > 0 && !fn.Is(fn.Instrs[at].Args[0], ir.Nil) })
}

// construct follows a field of a new instance.
func (s *Search) construct(n *node, e *link.Edge) {
	if n.path == nil && n.state.isNot&anInstance != 0 || n.class != nil && !n.class.MayAlsoBe(e.New) {
		return
	}
	if e.Fn != nil {
		if n.path != nil {
			s.enter(n, e, 0, 0)
		}
		return
	}
	for i, arg := range e.Args() {
		m := s.step(n, arg)
		switch field := e.FieldAt(i); {
		case field == "":
		case field == ir.Merge:
			m.follow()
		case n.path == nil && len(e.New.Methods) <= 3 && n.state.Grammar != sinks.Path && n.state.Grammar != sinks.URL, n.path != nil && n.path.overlaps(field):
			m.label.how = stored
			m.with(n.path.tail()).follow()
		}
	}
	if n.state.jumps > 0 && n.path != nil {
		s.fields(n, e.New, func(w *link.FieldWrite) bool { return !w.Init && w.At(w.Root).IsSelf() })
	}
}

// enter asks a callee, and waits for its answers.
func (s *Search) enter(n *node, e *link.Edge, result int, changed ir.Value) {
	self, possible := s.receiverClass(n, e, e.Fn.Class)
	if !possible || changed < 0 && result < len(e.Fn.Results) && e.Fn.Results[result].IsClosed() {
		return
	}
	st, wanted := *n.state, n.path
	if s.isScout() {
		self = nil
	}
	st.Vague, st.needs = st.Vague || e.Guessed, nil
	if changed < 0 && mapsOver(e.Site.Call()) {
		wanted = wanted.tail()
	}
	key := entry{e.Fn, result, changed, wanted, n.state, self, setting{}}
	if st != *n.state {
		key.state = s.settle(st)
	}
	if !s.isScout() {
		key.setting = s.settingOf(e, n.scope)
	}
	sum := s.summaries[key]
	// A position in a returned tuple is one of several results, not a part of a record.
	if isResult := wanted == nil || wanted.rest == nil && ir.Position(wanted.head()) >= 0; sum == nil && (!isResult || st.jumps > 0) {
		if s.about(e.Fn).entries++; s.about(e.Fn).entries > limit.Summaries {
			s.skim(n, e, changed)
			return
		}
	}
	if sum == nil {
		sum = &summary{entry: key}
		sum.start = &node{query: query{Ref: link.Ref{Fn: e.Fn}, path: key.path, state: key.state, self: self, scope: sum}}
		s.summaries[key] = sum
		for _, at := range e.Fn.Returns() {
			r, how := link.Ref{Fn: e.Fn, V: changed}, copied
			if args := e.Fn.Instrs[at].Args; len(args) > 1 && r.At(args[len(args)-1]).Op() == model.NewError {
				continue // what comes with an error is not used
			}
			if args := e.Fn.Instrs[at].Args; changed < 0 && result < len(args) {
				r.V, how = args[result], returned
			}
			m := s.step(sum.start, r.V).leaving(r, at)
			m.label = edge{how: how, at: r.At(at)}
			m.follow()
		}
	}
	s.connect(n, edge{to: sum.start, at: e.Site})
	sum.waiting = append(sum.waiting, waiter{n, e})
	for _, param := range sum.params {
		s.resume(waiter{n, e}, param)
	}
}

// skim stands in for a callee that has been asked about too many records: the arguments that its results are made of pass through it.
func (s *Search) skim(n *node, e *link.Edge, changed ir.Value) {
	if changed >= 0 {
		return
	}
	for _, param := range s.ingredients(e.Fn) {
		for arg := range e.Arguments(int(param)) {
			m := s.step(n, arg.V)
			m.Vague = true
			m.follow()
		}
	}
}

// ingredients returns the parameters that a function's results are computed from, other than as keys.
func (s *Search) ingredients(fn *link.Func) []ir.Value {
	params, known := s.made[fn]
	if known {
		return params
	}
	seen := make([]bool, len(fn.Instrs))
	for work := slices.Clone(fn.Returns()); len(work) > 0; work = work[1:] {
		r := link.Ref{Fn: fn, V: work[0]}
		if seen[r.V] || r.IsSelf() {
			continue
		}
		if seen[r.V] = true; r.Instr().Op == ir.Param {
			params = append(params, r.V)
		}
		if base, _, ok := r.Step(); ok {
			work = append(work, base.V)
		} else {
			work = append(work, r.Instr().Args...)
		}
		for _, w := range fn.Writes() {
			if w.Root == r.V {
				work = append(work, w.Value)
			}
		}
	}
	s.made[fn] = params
	return params
}

// receiverClass narrows the receiver's class across a call on self, so that sibling subclasses never meet.
func (s *Search) receiverClass(n *node, e *link.Edge, other *link.Class) (class *link.Class, possible bool) {
	if e.Receiver >= 0 && !e.Site.At(e.Receiver).IsSelf() && e.Site.Fn != n.Fn && n.self != nil {
		return other, s.mayBe(e.Site.At(e.Receiver), n.self)
	}
	switch {
	case e.Receiver < 0 || !e.Site.At(e.Receiver).IsSelf() || n.self == nil || other == nil:
		return other, true
	case other.Inherits(n.self):
		return other, true
	}
	return n.self, n.self.Related(other)
}

// mayBe reports whether a value can be an instance of a class. Beside instances, an outside object is only a field's descriptor.
func (s *Search) mayBe(r link.Ref, class *link.Class) bool {
	may := true
	for o := range s.Objects(r) {
		if o.Class == nil {
			continue
		}
		if may = o.Class.Inherits(class) || o.Open && o.Class.Related(class) || class.Module.File.Language == project.Go; may {
			break
		}
	}
	return may
}

func (s *Search) resume(w waiter, param *node) {
	m := s.step(w.node, ir.NoValue)
	m.State, m.class = *param.state, param.class
	if w.Ref == w.edge.Site && w.Original() != w.Ref {
		m.class = cmp.Or(param.class, w.class)
	}
	m.use, m.read, m.label = w.edge.Site.V, w.edge.Site.V, edge{via: param, how: passed, at: w.edge.Site}
	var met bool
	if m.needs, met = s.answers(param, w.edge, w.state.needs); met {
		m.arguments(param, w.edge)
	}
}

// arguments follows what a call passes for a parameter.
func (m move) arguments(param *node, e *link.Edge) {
	s := m.search
	for _, prefix := range s.Fill(m.Prefix, e) {
		filled, before := m.refilled(prefix, e), []string{""}
		for arg := range e.Arguments(int(param.V)) {
			next := filled.with(param.path)
			next.class = nil
			switch next.V = arg.V; {
			case arg.Into == "":
				if arg.From == "" {
					next.class = m.class
				}
				next.with(s.push(arg.From, param.path)).follow()
			case param.isList():
				next.element(before, false)
				before = constant.Cross(before, s.Word(next.Ref))
			case param.path.overlaps(arg.Into):
				next.with(param.path.tail()).follow()
			}
		}
	}
}

// refilled sets the context whose slots a call has filled.
func (m move) refilled(prefix string, e *link.Edge) move {
	c := m.Context
	if prefix != c.Prefix {
		c.Prefix = ""
		c = c.After(prefix)
	}
	c.Outer = m.search.Fill(c.Outer, e)[0]
	return m.in(c)
}
