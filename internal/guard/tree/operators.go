package tree

import (
	"slices"
	"strconv"
	"strings"

	"github.com/agentlint/agentlint/internal/ir"
	"github.com/agentlint/agentlint/internal/limit"
	"github.com/agentlint/agentlint/internal/link"
	"github.com/agentlint/agentlint/internal/model"
)

func display(r link.Ref, args []value) value {
	c, keys := &collection{kind: r.Instr().Name}, r.Fn.Keys(r.V)
	for i, arg := range args {
		switch {
		case keys == nil || keys[i] == "":
			c.add(arg)
		case keys[i] == ir.Spread || keys[i] == ir.Merge:
			c.extend(arg)
		case keys[i] == ir.Any:
			c.put(args[i-1], arg)
		case keys[i] != ir.Key:
			c.put(keyOf(keys[i]), arg)
		}
	}
	return c
}

func keyOf(selector string) value {
	if at := ir.Position(selector); at >= 0 {
		return at
	}
	return selector
}

func store(in *ir.Instr, args []value) {
	switch base := args[0].(type) {
	case *instance:
		base.fields[in.Name] = args[1]
	case *node:
		if _, has := base.fields[in.Name]; !has && base.fields != nil {
			base.fields[in.Name] = args[1] // such as a link to its parent
		}
	case *collection:
		switch {
		case in.Name == ir.Each:
			base.add(args[1])
		case len(args) > 2:
			base.put(args[2], args[1])
		default:
			base.put(keyOf(in.Name), args[1])
		}
	}
}

func (m *machine) load(f *frame, r link.Ref, args []value) value {
	in := r.Instr()
	if in.Name == ir.Each {
		if at := slices.IndexFunc(f.loops, func(l loop) bool { return l.collection == in.Args[0] }); at >= 0 {
			return f.loops[at].element
		}
		return m.vague(args...)
	}
	if link.IsAttribute(in) {
		v, has := m.attribute(args[0], in.Name)
		if args[0] == nil {
			return setting // a default of None, which the caller has replaced
		} else if !has {
			return m.raise("AttributeError")
		}
		return v
	}
	key := keyOf(in.Name)
	if len(args) > 1 {
		key = args[1]
	}
	c := itemsOf(args[0])
	if at, isNumber := key.(int); c != nil && c.kind != ir.Dict && isNumber && !c.open {
		if at < -len(c.items) || at >= len(c.items) {
			return m.raise("IndexError")
		}
		return c.items[(at+len(c.items))%len(c.items)]
	}
	if c == nil || c.kind != ir.Dict {
		return m.vague(args...)
	}
	switch has := m.contains(r, c, key); has {
	case true:
		return c.values[c.index(key)]
	case false:
		return m.raise("KeyError")
	default:
		return has
	}
}

// asTree lets the probe's text stand for its tree, when the subject was parsed before it came here.
func (m *machine) asTree(v value) value {
	if text, is := v.(string); is && text == m.probe.text {
		for _, mode := range []string{"eval", "exec"} {
			if root := m.parse(text, mode); root != nil {
				return root
			}
		}
	}
	return v
}

func (m *machine) attribute(base value, name string) (value, bool) {
	if name == "__class__" {
		return typeOf(base), true
	}
	if name == "body" {
		base = m.asTree(base)
	}
	switch base := base.(type) {
	case *node:
		return base.field(name, ir.Position(name))
	case outside:
		if name == "__name__" {
			return model.Last(string(base)), true
		}
		return m.memberOf(base, name), true
	case *instance:
		if v, has := m.fieldOf(base, name); has || isVisitor(base.Class) && !base.self.Valid() || strings.Contains(name, "_") && name[strings.LastIndex(name, "_")+1:] < "a" {
			return v, has // a dispatcher asks for visit_Node, and must hear that there is none
		}
	case *ancestor:
		if v, has := m.member(base.instance, base.Class, base.MRO[slices.Index(base.MRO, base.after)+1:], name); has {
			return v, true
		}
	case *class:
		if v, has := m.member(base, base.Class, base.MRO, name); has {
			return v, true
		}
	case string, *collection, pattern:
		return &method{base, name}, true
	case nil:
		return nil, false
	}
	return m.vague(base), true
}

// memberOf remembers, since a validator spells the same few classes on every node.
func (j *Judge) memberOf(base outside, name string) value {
	key := [2]string{string(base), name}
	v := j.dotted[key]
	if v == nil {
		v = base + "." + outside(name)
		j.dotted[key] = v
	}
	return v
}

func (m *machine) concat(args []value) value {
	if first, is := args[0].(*collection); is {
		all := &collection{kind: first.kind}
		for _, arg := range args {
			all.extend(arg)
		}
		m.steps += len(all.items)
		return all
	}
	text, sum, numbers := "", 0, true
	for _, arg := range args {
		switch arg := arg.(type) {
		case string:
			text, numbers = text+arg, false
		case int:
			text, sum = text+strconv.Itoa(arg), sum+arg
		default:
			if slices.ContainsFunc(args, func(v value) bool { s, _ := v.(string); return strings.Contains(s, " ") }) {
				return "a message" // whatever is in it, it is not empty
			}
			return m.vague(args...)
		}
	}
	if m.steps += len(text) / limit.Alternatives; numbers {
		return sum
	}
	return text
}

func (m *machine) contains(at link.Ref, whole, part value) value {
	m.events = append(m.events, event{at: at, subject: part, against: whole})
	switch whole := whole.(type) {
	case string:
		if part, is := part.(string); is {
			m.events = append(m.events, event{at: at, subject: whole})
			return strings.Contains(whole, part)
		}
	case *collection:
		if found := whole.index(part) >= 0; !isUnknown(part) && (found || !whole.open && !slices.ContainsFunc(whole.items, isUnknown)) {
			return found
		}
		return m.vague(part)
	}
	return m.vague(whole, part)
}

func (m *machine) instanceTest(at link.Ref, v, of value) value {
	if name, is := of.(outside); is && strings.HasPrefix(string(name), "ast.") {
		v = m.asTree(v)
	}
	m.events = append(m.events, event{at: at, subject: v, against: of})
	if isUnknown(v) {
		return v
	}
	return isInstance(v, of)
}

func (m *machine) compute(f *frame, r link.Ref, args []value) value {
	switch name := r.Instr().Name; {
	case name == ir.More:
		return m.more(f, r, args[0])
	case name == ir.Exception:
		return f.caught
	case name == ir.Catches:
		broad := listOf(outside("builtins.Exception"), outside("builtins.BaseException"))
		return broad.index(args[1]) >= 0 || equal(args[0], args[1]) || isInstance(args[0], args[1]) == true
	case name == ir.Not:
		if truth, known := truthOf(args[0]); known {
			return !truth
		}
	case name == ir.In:
		return m.contains(r, args[1], args[0])
	case name == ir.Instance:
		return m.instanceTest(r, args[0], args[1])
	case slices.ContainsFunc(args, isUnknown) && name != "|":
	case name == ir.Eq:
		m.events = append(m.events, event{at: r, subject: args[0], against: args[1]})
		return equal(args[0], args[1])
	case name == ir.Slice:
		return m.slice(args)
	case name == ir.Repr, name == ir.Percent:
		return "a message"
	case len(args) == 2:
		return m.binary(r, name, args[0], args[1])
	}
	return m.vague(args...)
}

func (m *machine) more(f *frame, r link.Ref, over value) value {
	c, head := itemsOf(over), r.Instr().Block
	if c == nil {
		m.lost = m.lost || over == suspect
		return false
	}
	next := loop{head: head, collection: r.Instr().Args[0]}
	if l := f.loopAt(head); l != nil {
		next.turns = l.turns
	}
	if next.turns >= len(c.items) {
		return false
	}
	// The latest comes first, since two loops can be over one collection.
	next.turns, next.element = next.turns+1, c.items[next.turns]
	f.loops = slices.Insert(slices.DeleteFunc(f.loops, func(l loop) bool { return l.head == head }), 0, next)
	return true
}

func (m *machine) slice(args []value) value {
	c := itemsOf(args[0])
	if c == nil {
		return m.vague(args...)
	}
	bounds := [2]int{0, len(c.items)}
	for i := range bounds {
		if at, is := args[i+1].(int); is && at < 0 {
			bounds[i] = max(len(c.items)+at, 0)
		} else if is {
			bounds[i] = min(at, len(c.items))
		}
	}
	part := listOf(c.items[min(bounds[0], bounds[1]):bounds[1]]...)
	if _, isText := args[0].(string); isText {
		return m.concat(append([]value{""}, part.items...))
	}
	return copyOf(ir.List, part)
}

func (m *machine) binary(at link.Ref, operator string, a, b value) value {
	x, isNumber := a.(int)
	if y, is := b.(int); is && isNumber {
		if at := slices.Index([]string{"<", "<=", ">", ">=", "-", "*"}, operator); at >= 0 {
			return [...]value{x < y, x <= y, x > y, x >= y, x - y, x * y}[at]
		}
	}
	left, isSet := a.(*collection)
	switch {
	case operator == "|" && isSet:
		union := copyOf(left.kind, a)
		if _, isClass := b.(outside); isClass {
			b = listOf(b)
		}
		union.extend(b)
		return union
	case operator == "|" && !isUnknown(a): // of two classes
		return listOf(a, b)
	case isSet && (operator == "-" || operator == "&" || operator == "<="):
		kept := &collection{kind: ir.Set, open: left.open}
		for _, item := range left.items {
			if has := m.contains(at, b, item); isUnknown(has) {
				return has
			} else if has == (operator == "&") {
				kept.add(item)
			}
		}
		if operator == "<=" {
			return len(kept.items) == 0
		}
		return kept
	}
	return m.vague(a, b)
}
