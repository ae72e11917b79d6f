package tree

import (
	"slices"
	"strings"
	"unicode"

	"github.com/agentlint/agentlint/internal/ir"
	"github.com/agentlint/agentlint/internal/link"
	"github.com/agentlint/agentlint/internal/model"
)

func (m *machine) call(f *frame, at link.Ref, callee value, args []value, keys []string) value {
	switch callee := callee.(type) {
	case *function:
		if at.Instr().Flags&ir.Decorates == 0 {
			return m.invoke(callee, args, keys)
		}
	case *class:
		return m.construct(at, callee, args, keys)
	case *instance:
		if run, has := m.fieldOf(callee, "__call__"); has {
			return m.call(f, at, run, args, keys)
		}
	case *method:
		return m.builtinMethod(f, at, callee, padded(args))
	case outside:
		if mode := slices.Index(keys, "mode"); mode > 0 && callee == "ast.parse" {
			args = []value{args[0], nil, args[mode]}
		}
		return m.builtin(f, at, string(callee), args)
	}
	return max(m.vague(args...), m.vague(callee))
}

// padded gives None for the arguments that a call leaves out.
func padded(args []value) []value { return append(append(make([]value, 0, 8), args...), nil, nil, nil) }

func (m *machine) construct(at link.Ref, c *class, args []value, keys []string) value {
	o := &instance{Class: c.Class, fields: map[string]value{}}
	if init := c.Method("__init__"); init != nil {
		m.invoke(&function{Func: init, bound: []value{o}}, args, keys)
		return o
	}
	for i, arg := range args {
		if edges := at.Call().Edges; len(edges) > 0 && edges[0].New != nil && i < len(edges[0].Args()) {
			o.fields[edges[0].FieldAt(i)] = arg
		}
	}
	return o
}

func (m *machine) builtin(f *frame, at link.Ref, name string, given []value) value {
	args := padded(given)
	switch name = strings.TrimPrefix(name, "builtins."); name {
	case "isinstance":
		return m.instanceTest(at, args[0], args[1])
	case "type":
		return typeOf(args[0])
	case "super":
		if self, is := m.get(f, 0).(*instance); is && f.Class != nil {
			return &ancestor{self, f.Class}
		}
	case "getattr", "hasattr":
		if attribute, is := args[1].(string); is && !isUnknown(args[0]) {
			return m.reflect(name == "hasattr", attribute, given)
		}
	case "str", "compile", "textwrap.dedent", "ast.fix_missing_locations", "copy.deepcopy":
		if name == "compile" && len(given) > 3 {
			return m.syntax("ast.parse", args)
		} else if _, is := args[0].(foreign); !is {
			return args[0]
		}
		return "a message"
	case "bool":
		if truth, known := truthOf(args[0]); known {
			return truth
		}
	case "re.compile":
		if source, is := args[0].(string); is {
			return pattern(source)
		}
	case "re.match", "re.search", "re.fullmatch":
		if source, is := args[0].(string); is {
			return m.builtinMethod(f, at, &method{pattern(source), name[3:]}, args[1:])
		}
	case "ast.parse", "ast.walk", "ast.iter_child_nodes", "ast.iter_fields":
		return m.syntax(name, args)
	case "ast.NodeVisitor.visit", "ast.NodeVisitor.generic_visit", "ast.NodeTransformer.visit", "ast.NodeTransformer.generic_visit":
		if visitor, is := args[0].(*instance); is {
			return m.visit(f, at, visitor, model.Last(name), args[1])
		}
	default:
		if result, is := m.collect(name, given); is {
			return result
		}
		if last := model.Last(name); last != "" && unicode.IsUpper(rune(last[0])) && m.vague(given...) != suspect || strings.HasSuffix(name, "Error") {
			return foreign(qualified(name))
		}
	}
	return m.vague(given...)
}

func qualified(name string) string {
	if !strings.Contains(name, ".") {
		return "builtins." + name
	}
	return name
}

func (m *machine) reflect(asks bool, name string, args []value) value {
	v, has := m.attribute(args[0], name)
	switch {
	case asks:
		return has
	case has:
		return v
	case len(args) > 2:
		return args[2]
	}
	return m.raise("AttributeError")
}

func (m *machine) syntax(name string, args []value) value {
	if text, is := args[0].(string); is && name == "ast.parse" {
		mode, _ := args[2].(string)
		if root := m.parse(text, mode); root != nil {
			return root
		}
		return m.raise("SyntaxError")
	}
	n, is := m.asTree(args[0]).(*node)
	switch {
	case !is:
		return suspect
	case name == "ast.walk":
		return listOf(n.walk()...)
	case name == "ast.iter_child_nodes":
		return listOf(n.children()...)
	}
	fields := listOf()
	for _, field := range n.names {
		fields.add(listOf(field, n.fields[field]))
	}
	return fields
}

var collectors = map[string]string{
	"list": ir.List, "tuple": ir.Tuple, "sorted": ir.List, "reversed": ir.List, "iter": ir.List, "collections.deque": ir.List,
	"set": ir.Set, "frozenset": ir.Set, "dict": ir.Dict, "types.MappingProxyType": ir.Dict,
}

// collect applies the built-in functions over collections.
func (m *machine) collect(name string, args []value) (value, bool) {
	if kind := collectors[name]; kind != "" && len(args) == 0 {
		return &collection{kind: kind}, true
	}
	if len(args) == 0 || itemsOf(args[0]) == nil {
		return nil, false
	}
	c := itemsOf(args[0])
	switch name {
	case "len":
		return len(c.items), !c.open
	case "any", "all":
		for _, item := range c.items {
			if truth, known := truthOf(item); !known || truth == (name == "any") {
				return item, true
			}
		}
		return name == "all", true
	case "enumerate":
		pairs := listOf()
		for i, item := range c.items {
			pairs.add(listOf(i, item))
		}
		return pairs, true
	}
	return copyOf(collectors[name], c), collectors[name] != ""
}

var (
	strippers    = map[string]func(string, string) string{"strip": strings.Trim, "lstrip": strings.TrimLeft, "rstrip": strings.TrimRight}
	anchorings   = map[string]string{"search": "%", "match": "^(?:%)", "fullmatch": "^(?:%)$"}
	setOperators = map[string]string{"union": "|", "difference": "-", "intersection": "&", "issubset": "<="}
)

func (m *machine) builtinMethod(f *frame, at link.Ref, callee *method, args []value) value {
	var result value
	known := false
	switch self := callee.of.(type) {
	case *instance:
		return m.visit(f, at, self, callee.name, m.asTree(args[0]))
	case string:
		result, known = m.textMethod(at, self, callee.name, args[0])
	case *collection:
		result, known = m.collectionMethod(at, self, callee.name, args)
	case pattern:
		form := anchorings[callee.name]
		re := m.compile(strings.Replace(form, "%", string(self), 1))
		if text, is := args[0].(string); is && form != "" && re != nil {
			m.events = append(m.events, event{at: at, subject: text})
			if known = true; re.MatchString(text) {
				result = foreign("re.Match")
			}
		}
	}
	if !known {
		return max(m.vague(args...), m.vague(callee.of))
	}
	return result
}

// visit is ast.NodeVisitor.
func (m *machine) visit(f *frame, at link.Ref, visitor *instance, name string, v value) value {
	n, is := v.(*node)
	if !is {
		m.lost = m.lost || isUnknown(v)
		return v
	}
	if name == "visit" {
		handler, has := m.fieldOf(visitor, "visit_"+n.class)
		if !has {
			handler, _ = m.fieldOf(visitor, "generic_visit")
		}
		return m.call(f, at, handler, []value{n}, nil)
	}
	for _, child := range n.children() {
		if handler, _ := m.fieldOf(visitor, "visit"); m.raised == nil && !m.lost {
			m.call(f, at, handler, []value{child}, nil)
		}
	}
	return n
}

func (m *machine) textMethod(at link.Ref, text, name string, arg value) (value, bool) {
	part, hasPart := arg.(string)
	switch name {
	case "startswith", "endswith":
		m.events = append(m.events, event{at: at, subject: text})
		choices := listOf(arg)
		if c, is := arg.(*collection); is {
			choices = c
		}
		return slices.ContainsFunc(choices.items, func(v value) bool {
			s, is := v.(string)
			return is && (name == "startswith" && strings.HasPrefix(text, s) || name == "endswith" && strings.HasSuffix(text, s))
		}), !isUnknown(arg)
	case "lower", "casefold":
		return strings.ToLower(text), true
	case "strip", "lstrip", "rstrip":
		if !hasPart {
			part = " \t\r\n"
		}
		return strippers[name](text, part), true
	case "replace":
		return text, hasPart && !strings.Contains(text, part)
	case "format":
		return "a message", true
	case "join":
		if c := itemsOf(arg); c != nil {
			parts := []value{""}
			for i, item := range c.items {
				parts = append(parts, text[:min(i, 1)*len(text)], item)
			}
			return m.concat(parts), true
		}
	case "split", "splitlines":
		pieces := strings.Fields(text)
		if name == "splitlines" {
			pieces = strings.Split(text, "\n")
		} else if hasPart {
			pieces = strings.Split(text, part)
		}
		list := listOf()
		for _, piece := range pieces {
			list.add(piece)
		}
		return list, true
	}
	return nil, false
}

func (m *machine) collectionMethod(at link.Ref, c *collection, name string, args []value) (value, bool) {
	switch name {
	case "append", "add":
		c.add(args[0])
	case "extend", "update":
		c.extend(args[0])
		m.steps += len(c.items)
	case "copy", "keys":
		return copyOf(c.kind, c), true
	case "values":
		return listOf(slices.Clone(c.values)...), true
	case "items":
		pairs := listOf()
		for i, v := range c.values {
			pairs.add(listOf(c.items[i], v))
		}
		return pairs, true
	case "get":
		if has := m.contains(at, c, args[0]); isUnknown(has) {
			return has, true
		} else if has == true && c.kind == ir.Dict {
			return c.values[c.index(args[0])], true
		}
		return args[1], true
	case "pop", "popleft":
		if len(c.items) == 0 || c.kind == ir.Dict {
			return nil, false
		}
		i := len(c.items) - 1
		if name == "popleft" || args[0] == 0 {
			i = 0
		}
		item := c.items[i]
		c.items = slices.Delete(slices.Clone(c.items), i, i+1)
		return item, true
	default:
		operator := setOperators[name]
		return m.binary(at, operator, c, args[0]), true
	}
	return nil, true
}
