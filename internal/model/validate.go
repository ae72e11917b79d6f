package model

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// The values that rows may name.
var (
	Grammars  = []string{"python", "script", "kernel", "shell", "argv", "path", "sql", "url", "template", "data"}
	Kinds     = []string{"tool-arg", "llm-output", "retrieved"}
	Languages = []string{"python", "go"}
)

// A RowError locates a malformed row.
type RowError struct {
	Table   string
	Index   int // among the rows of that table, from 0
	Key     string
	Message string
	Value   string   // the bad value, if any
	Valid   []string // its alternatives, if they are few
}

func (e *RowError) Error() string {
	if e.Table == "" {
		return e.Message
	}
	return fmt.Sprintf("[[%s]] number %d: %s", e.Table, e.Index+1, e.Message)
}

// checker keeps the first fault among many checks.
type checker struct {
	table string
	index int
	err   *RowError
}

func (c *checker) row(table string, index int, language string) {
	c.table, c.index = table, index
	if language != "" {
		c.oneOf("language", language, Languages)
	}
}

func (c *checker) fail(key, value, message string, valid ...string) {
	if c.err == nil {
		c.err = &RowError{c.table, c.index, key, message, value, valid}
	}
}

func (c *checker) oneOf(key, value string, valid []string) {
	if value == "" {
		c.fail(key, "", fmt.Sprintf("%s is missing; it is one of %s", key, strings.Join(valid, ", ")))
	} else if !slices.Contains(valid, value) {
		c.fail(key, value, fmt.Sprintf("unknown %s %q", key, value), valid...)
	}
}

func (c *checker) need(key string, present bool) {
	if !present {
		c.fail(key, "", key+" is missing")
	}
}

func (c *checker) exactlyOne(keys string, present ...bool) {
	if len(slices.DeleteFunc(present, func(p bool) bool { return !p })) != 1 {
		c.fail("", "", "give exactly one of "+keys)
	}
}

func (c *checker) names(key string, patterns []string) {
	for _, p := range patterns {
		if err := checkPattern(p); err != nil {
			c.fail(key, p, fmt.Sprintf("%s %q %v", key, p, err))
		}
	}
}

func (c *checker) calls(patterns []string) {
	c.need("call", len(patterns) > 0)
	c.names("call", patterns)
}

func (c *checker) operands(key string, operands ...string) {
	for _, o := range operands {
		if _, ok := ParseOperand(o); !ok {
			c.fail(key, o, fmt.Sprintf(`%s %q is not an operand such as "0", "cmd", "0|cmd", "self" or "1.."`, key, o))
		}
	}
}

func (c *checker) optional(key, condition string) {
	if condition != "" {
		operand, _ := ParseCondition(condition)
		c.operands(key, operand)
	}
}

func (c *checker) regexp(key, expr string) {
	if expr == "" {
		return
	}
	if _, err := regexp.Compile(expr); err != nil {
		c.fail(key, expr, fmt.Sprintf("%s: %v", key, err))
	}
}

// Validate returns a *RowError for the first malformed row.
func (r *Rows) Validate() error {
	var c checker
	c.row("", 0, r.Language)
	for i, e := range r.Entries {
		c.row("entry", i, e.Language)
		c.exactlyOne("decorator, call and base", len(e.Decorator) > 0, len(e.Call) > 0, len(e.Base) > 0)
		c.names("decorator", e.Decorator)
		c.names("call", e.Call)
		c.names("base", e.Base)
		c.need("args", len(e.Call) == 0 || len(e.Args) > 0)
		c.need("methods", len(e.Base) == 0 || len(e.Methods) > 0)
		c.operands("args", e.Args...)
	}
	for i, s := range r.Sources {
		c.row("source", i, s.Language)
		c.exactlyOne("call, attribute, type and parameter", len(s.Call) > 0, len(s.Attribute) > 0, len(s.Type) > 0, s.Parameter != "")
		c.oneOf("kind", s.Kind, Kinds)
		c.names("call", s.Call)
		c.names("attribute", s.Attribute)
		c.names("type", s.Type)
		c.regexp("receiver", s.Receiver)
		c.regexp("parameter", s.Parameter)
	}
	for i, s := range r.Sinks {
		c.row("sink", i, s.Language)
		c.calls(s.Call)
		c.oneOf("grammar", s.Grammar, Grammars)
		c.need("args", len(s.Args) > 0)
		c.operands("args", s.Args...)
		c.regexp("receiver", s.Receiver)
		c.optional("when", s.When)
		c.optional("unless", s.Unless)
	}
	for i, s := range r.Sanitizer {
		c.row("sanitizer", i, s.Language)
		c.calls(s.Call)
		for _, g := range s.Grammars {
			c.oneOf("grammars", g, Grammars)
		}
	}
	r.validateBehaviour(&c)
	if c.err != nil {
		return c.err
	}
	return nil
}

func (r *Rows) validateBehaviour(c *checker) {
	opNames := make([]string, len(ops))
	for i, op := range ops {
		opNames[i] = string(op)
	}
	for i, f := range r.Functions {
		c.row("function", i, f.Language)
		c.calls(slices.Concat(f.Call, f.Attribute))
		c.oneOf("op", string(f.Op), opNames)
		c.operands("args", f.Args...)
	}
	for i, t := range r.Returns {
		c.row("returns", i, t.Language)
		c.calls(slices.Concat(t.Call, t.Attribute))
		c.need("type", t.Type != "")
	}
	for i, b := range r.Callbacks {
		c.row("callback", i, b.Language)
		c.calls(b.Call)
		c.need("function", b.Function != "")
		c.optional("function", b.Function)
		c.optional("forward", b.Forward)
		c.optional("spread", b.Spread)
		c.optional("each", b.Each)
	}
}
