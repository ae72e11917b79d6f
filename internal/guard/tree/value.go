package tree

import (
	"slices"
	"strings"

	"github.com/agentlint/agentlint/internal/ir"
	"github.com/agentlint/agentlint/internal/limit"
	"github.com/agentlint/agentlint/internal/link"
)

// A value is nil (Python's None), a bool, an int, a string, or one of the types below.
type value any

// An unknown is a value that cannot be computed. It records what it depends on.
type unknown uint8

const (
	setting   unknown = iota // the operator's configuration
	bystander                // a harmless name in the probe
	suspect                  // the part of the probe that is on trial
)

type (
	outside string // something outside the project, by its dotted name
	foreign string // an instance of an outside class

	// A collection is a list, a tuple, a set or, with values, a dict.
	collection struct {
		kind          string
		items, values []value
		open          bool // it has more items, which are unknown
	}
	class struct {
		*link.Class
		fields map[string]value
	}
	instance struct {
		*link.Class
		fields map[string]value
		self   link.Ref // if it was not seen being built: a value whose fields' defaults stand in
	}
	ancestor struct { // what super() returns
		*instance
		after *link.Class
	}
	function struct {
		*link.Func
		bound []value
		cells *cells
	}
	method struct { // of a built-in type
		of   value
		name string
	}
	pattern string // a compiled regular expression
)

type cells struct {
	values map[int32]value
	outer  *cells
}

func (c *cells) holder(index int32) *cells {
	for ; c != nil; c = c.outer {
		if _, has := c.values[index]; has {
			return c
		}
	}
	return nil
}

func listOf(items ...value) *collection { return &collection{kind: ir.List, items: items} }

func truthOf(v value) (truth, known bool) {
	switch v := v.(type) {
	case unknown:
		return false, false
	case nil:
		return false, true
	case bool:
		return v, true
	case int:
		return v != 0, true
	case string:
		return v != "", true
	case *collection:
		return len(v.items) > 0, len(v.items) > 0 || !v.open
	}
	return true, true
}

func isUnknown(v value) bool {
	_, is := v.(unknown)
	return is
}

func equal(a, b value) bool {
	switch a := a.(type) {
	case *collection:
		b, is := b.(*collection)
		return is && slices.EqualFunc(a.items, b.items, equal)
	case *class:
		b, is := b.(*class)
		return is && a.Class == b.Class
	case *function:
		b, is := b.(*function)
		return is && a.Func == b.Func
	}
	return a == b
}

func (c *collection) index(item value) int {
	return slices.IndexFunc(c.items, func(v value) bool { return equal(v, item) })
}

func (c *collection) add(item value) {
	if isUnknown(item) && c.kind == ir.Set {
		c.open = true
	} else if c.kind != ir.Set || c.index(item) < 0 {
		c.items = append(c.items, item)
	}
}

func (c *collection) put(key, v value) {
	if at := c.index(key); at >= 0 && at < len(c.values) {
		c.values[at] = v
	} else if c.kind == ir.Dict {
		c.items, c.values = append(c.items, key), append(c.values, v)
	}
}

func (c *collection) extend(other value) {
	more := itemsOf(other)
	if more == nil {
		c.open = true
		return
	}
	if c.open = c.open || more.open; len(c.items) > limit.ProbeSteps {
		c.open = true
		return
	}
	if len(c.items) == 0 && c.kind == more.kind { // it has no repeats and no unknown members
		c.items, c.values = slices.Clone(more.items), slices.Clone(more.values)
		return
	}
	for i, item := range slices.Clone(more.items) {
		if c.kind != ir.Dict {
			c.add(item)
		} else if more.kind == ir.Dict {
			c.put(item, more.values[i])
		}
	}
}

// itemsOf returns what iterating over a value yields, or nil.
func itemsOf(v value) *collection {
	switch v := v.(type) {
	case *collection:
		return v
	case string:
		characters := listOf()
		for _, r := range v {
			characters.add(string(r))
		}
		return characters
	}
	return nil
}

func copyOf(kind string, v value) *collection {
	c := &collection{kind: kind}
	c.extend(v)
	return c
}

// typeOf returns the class of a value.
func typeOf(v value) value {
	switch v := v.(type) {
	case unknown:
		return v
	case *node:
		return outside("ast." + v.class)
	case *instance:
		return &class{Class: v.Class}
	case foreign:
		return outside(v)
	case *collection:
		return outside("builtins." + v.kind)
	case string:
		return outside("builtins.str")
	case int:
		return outside("builtins.int")
	case bool:
		return outside("builtins.bool")
	case nil:
		return outside("types.NoneType")
	}
	return setting
}

// isInstance answers as isinstance does, or with an unknown.
func isInstance(v, of value) value {
	switch of := of.(type) {
	case unknown:
		return of
	case *collection:
		var answer value = false
		for _, member := range of.items {
			if is := isInstance(v, member); is == true {
				return true
			} else if is != false || of.open {
				answer = setting
			}
		}
		return answer
	case *class:
		own, is := v.(*instance)
		return is && own.Inherits(of.Class)
	case outside:
		if n, is := v.(*node); is {
			return n.is(strings.TrimPrefix(string(of), "ast."))
		}
		own, is := v.(*instance)
		_, isFlag := v.(bool)
		return typeOf(v) == value(of) || isFlag && of == "builtins.int" || is && slices.Contains(own.Outside, string(of))
	}
	return suspect
}
