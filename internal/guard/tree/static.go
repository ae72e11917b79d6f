package tree

import (
	"maps"
	"slices"

	"github.com/agentlint/agentlint/internal/constant"
	"github.com/agentlint/agentlint/internal/ir"
	"github.com/agentlint/agentlint/internal/limit"
	"github.com/agentlint/agentlint/internal/link"
)

// named returns the value of an instruction that names something defined elsewhere.
func (m *machine) named(f *frame, r link.Ref) (value, bool) {
	in := r.Instr()
	if in.Op == ir.Const || in.Op == ir.Call || in.Op == ir.Compute {
		return nil, false
	}
	if in.Op == ir.Cell && f.cells.holder(in.Aux) != nil {
		return f.cells.holder(in.Aux).values[in.Aux], true
	}
	if x := m.Variable(r); x != nil && len(x.Defs) > 0 {
		if def := x.Defs[len(x.Defs)-1]; def.Fn.Parent == nil {
			body := m.module(def.Fn)
			for _, def := range slices.Backward(x.Defs) {
				if v, ran := body.valueOf(def.Arg(0)); ran {
					return v, true
				}
			}
		}
		return m.static(constant.Of(r)), true
	}
	if in.Op != ir.Global && in.Op != ir.Import && in.Op != ir.Cell {
		return nil, false
	}
	for o := range m.Objects(r) {
		if o.Kind == link.Outside {
			return outside(o.Name), true
		}
	}
	return setting, true
}

// module runs a module's body once, for its constants and classes.
func (j *Judge) module(body *link.Func) *frame {
	if j.modules[body] == nil {
		j.modules[body] = j.newFrame(body, nil)
		(&machine{Judge: j}).run(j.modules[body], 0)
	}
	return j.modules[body]
}

// static returns a value that was computed before the run began, at the operator's defaults.
func (m *machine) static(v constant.Value) value {
	if m.steps++; m.depth > limit.Chain*4 || m.steps > limit.ProbeSteps || m.pending[v.Ref] {
		return setting
	}
	if v.IsSelf() && v.Fn.Binding == link.ClassMethod {
		return &class{Class: v.Fn.Class}
	} else if v.IsSelf() {
		return &instance{v.Fn.Class, map[string]value{}, v.Ref}
	}
	found, seen := m.statics[v]
	if !seen {
		m.pending[v.Ref] = true
		found = m.likeliest(m.Definitions(v))
		delete(m.pending, v.Ref)
		m.statics[v] = found
	}
	found = fresh(found)
	if isUnknown(found) {
		for o := range m.Objects(v.Ref) {
			if o.Kind == link.Instance {
				return &instance{o.Class, map[string]value{}, v.Ref}
			}
		}
	}
	return found
}

// fresh copies what a run may change, such as a visitor or its list of errors.
func fresh(v value) value {
	switch v := v.(type) {
	case *collection:
		return copyOf(v.kind, v)
	case *instance:
		fields := maps.Clone(v.fields)
		for name, field := range fields {
			if c, is := field.(*collection); is {
				fields[name] = copyOf(c.kind, c)
			}
		}
		return &instance{v.Class, fields, v.self}
	}
	return v
}

// likeliest chooses among a value's definitions: a filled collection before an empty one, and that before None.
func (m *machine) likeliest(definitions []constant.Value) value {
	var best value = setting
	rank := 0
	for _, d := range definitions[:min(len(definitions), limit.Alternatives)] {
		v, r := m.defined(d), 2
		switch truth, known := truthOf(v); {
		case !known:
			continue
		case v == nil:
			r = 1
		case truth:
			r = 3
		}
		if _, isFlag := v.(bool); isFlag && rank > 1 && v != best {
			return setting
		}
		if r > rank {
			best, rank = v, r
		}
	}
	return best
}

func (m *machine) defined(d constant.Value) value {
	if d.Fn.Parent == nil {
		if v, ran := m.module(d.Fn).value(d.V); ran {
			return v
		}
	}
	// What a function of the project computes from unknown arguments is not worth the time.
	if c := d.Call(); c != nil && len(c.Edges) > 0 && (c.Edges[0].New == nil || m.depth > limit.Guesses) {
		return setting
	}
	if op := d.Instr().Op; op == ir.Param || op == ir.Phi || m.Supplied(d.Ref) {
		return setting
	}
	f, events := m.newFrame(d.Fn, nil), len(m.events)
	defer m.release(f)
	m.depth++
	for _, arg := range d.Instr().Args {
		f.set(arg, m.static(d.With(d.At(arg))))
	}
	v := m.evaluate(f, d.Ref)
	if m.depth--; m.raised != nil {
		v, m.raised = setting, nil
	}
	// What a comprehension or later code adds is not seen here.
	if c, is := v.(*collection); is && len(c.items) == 0 && slices.ContainsFunc(d.Fn.Writes(), func(w link.Write) bool { return w.Root == d.V && w.Instr().Op == ir.Store }) {
		c.open = true
	}
	m.events = m.events[:events]
	return v
}

// member looks a name up on an instance or a class, among the classes from some point of its order on.
func (m *machine) member(self value, of *link.Class, order []*link.Class, name string) (value, bool) {
	for _, c := range order {
		for _, fn := range c.Methods {
			if fn.ShortName() != name || fn.Binding == link.Setter {
				continue
			}
			found := &function{Func: fn}
			if _, isClass := self.(*class); fn.Binding == link.ClassMethod {
				found.bound = []value{&class{Class: of}}
			} else if fn.Binding != link.Unbound && !isClass {
				found.bound = []value{self}
			}
			if fn.Binding == link.Getter {
				return m.invoke(found, nil, nil), true
			}
			return found, true
		}
		for _, w := range m.FieldWrites(name) {
			if w.Class == c && w.At(w.Target).Instr().Op == ir.NewClass {
				v := m.static(constant.Of(w.At(w.Value)))
				if fn, is := v.(*function); is && fn.Binding == link.Method { // visit_Import = refuse
					v = &function{Func: fn.Func, bound: []value{self}}
				}
				return v, true
			}
		}
	}
	if (name == "visit" || name == "generic_visit") && isVisitor(of) {
		return &method{self, name}, true
	}
	return nil, false
}

func isVisitor(c *link.Class) bool {
	return slices.Contains(c.Outside, "ast.NodeVisitor") || slices.Contains(c.Outside, "ast.NodeTransformer")
}

func (m *machine) fieldOf(o *instance, name string) (value, bool) {
	if v, has := o.fields[name]; has {
		return v, true
	}
	if o.self.Valid() && o.Method(name) == nil {
		key := storedField{o.self, name}
		if _, seen := m.stored[key]; !seen {
			m.stored[key] = setting
			m.stored[key] = m.initial(o.self, name)
		}
		if v := m.stored[key]; v != unassigned {
			o.fields[name] = fresh(v)
			return o.fields[name], true
		}
	}
	return m.member(o, o.Class, o.MRO, name)
}

type storedField struct {
	of   link.Ref
	name string
}

const unassigned = foreign("")

// initial returns what a field holds in an instance that was built out of sight.
func (m *machine) initial(self link.Ref, name string) value {
	var definitions []constant.Value
	stores := m.Stores(self, name)
	for _, w := range stores {
		if len(w.Below) == 0 && w.Kind == link.Assign && w.Init {
			definitions = append(definitions, m.Definitions(constant.Of(w.At(w.Value)))...)
		}
	}
	if len(stores) == 0 {
		return unassigned
	}
	if v := m.likeliest(definitions); !isUnknown(v) {
		if fn, is := v.(*function); is && fn.Binding == link.Method {
			return unassigned // a method under a second name, which member binds
		}
		return v
	}
	return m.static(constant.Of(stores[0].At(stores[0].Value)))
}
