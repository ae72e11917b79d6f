package pyast

import (
	"strings"

	"github.com/agentlint/agentlint/internal/cst"
	"github.com/agentlint/agentlint/internal/ir"
)

// annotation reads a type. Annotations are not evaluated, so one in quotes and
// one without are read by the same small parser, from the text.
func (l *lowerer) annotation(n cst.Node) *ir.Type {
	if n == cst.None {
		return nil
	}
	t := l.types[l.text(n)]
	if t == nil {
		p := typeParser{text: l.text(n)}
		if t = p.union(); strings.Contains(l.text(n), "pattern") {
			t.Pattern = l.patternArgument(n)
		}
		l.types[l.text(n)] = t
	}
	return t
}

// constrained returns a type with the pattern that a default such as Field(pattern="...") gives it.
func (l *lowerer) constrained(t *ir.Type, value cst.Node) *ir.Type {
	if t == nil {
		return nil
	}
	pattern := l.patternArgument(value)
	if pattern == "" {
		return t
	}
	own := *t
	own.Pattern = pattern
	return &own
}

// patternArgument finds a pattern="..." keyword below n, as pydantic's Field takes.
func (l *lowerer) patternArgument(n cst.Node) string {
	for at, end := n, l.After(n); at < end; at++ {
		if l.Kind(at) == "keyword_argument" && l.text(l.Field(at, "name")) == "pattern" {
			text, _ := l.constantText(l.Field(at, "value"))
			return text
		}
	}
	return ""
}

type typeParser struct {
	text  string
	depth int
}

// eat skips blanks, quotes and comments, then takes c if it is next.
func (p *typeParser) eat(c byte) bool {
	for {
		p.text = strings.TrimLeft(p.text, " \t\r\n\\\"'(*")
		if !strings.HasPrefix(p.text, "#") {
			break
		}
		_, p.text, _ = strings.Cut(p.text, "\n")
	}
	if p.text == "" || p.text[0] != c {
		return false
	}
	p.text = p.text[1:]
	return true
}

func (p *typeParser) union() *ir.Type {
	t := p.term()
	if !p.eat('|') {
		return t
	}
	union := &ir.Type{Name: ir.Union, Args: []*ir.Type{t, p.term()}}
	for p.eat('|') {
		union.Args = append(union.Args, p.term())
	}
	return union
}

func (p *typeParser) name() string {
	p.eat(0)
	end := 0
	for end < len(p.text) && (isWord(p.text[end]) || p.text[end] == '.') {
		end++
	}
	name := p.text[:end]
	p.text = p.text[end:]
	return name
}

func (p *typeParser) term() *ir.Type {
	t := &ir.Type{Name: p.name()}
	last := t.Name[strings.LastIndexByte(t.Name, '.')+1:]
	switch last {
	case "int", "float", "bool", "None", "complex", "Literal", "PositiveInt", "NonNegativeInt", "StrictInt", "UUID", "UUID4", "Decimal", "datetime", "date", "timedelta":
		t.Name = ir.Closed
	}
	if !p.eat('[') {
		return t
	}
	var args []*ir.Type
	if p.depth++; p.depth < 16 && t.Name != ir.Closed {
		args = append(args, p.union())
		for last != "Annotated" && p.eat(',') {
			args = append(args, p.union())
		}
		if last == "Annotated" && p.eat(',') && !strings.HasPrefix(strings.TrimSpace(p.text), `"`) {
			args[0].Marks = append(args[0].Marks, p.name())
		}
	}
	p.depth--
	p.closeBracket()
	return applied(t, last, args)
}

func applied(t *ir.Type, name string, args []*ir.Type) *ir.Type {
	if len(args) == 0 {
		return t
	}
	switch name {
	case "Annotated", "Optional", "ClassVar", "Final", "Required", "NotRequired", "Awaitable", "Mapped", "InitVar":
		return args[0]
	case "Union":
		return &ir.Type{Name: ir.Union, Args: args}
	case "list", "List", "set", "Set", "frozenset", "Sequence", "MutableSequence", "Iterable", "Iterator", "Collection",
		"AsyncIterable", "AsyncIterator", "Generator", "AsyncGenerator", "deque", "Queue":
		return &ir.Type{Name: ir.Elements, Args: args[:1]}
	case "dict", "Dict", "Mapping", "MutableMapping", "defaultdict":
		return &ir.Type{Name: ir.Elements, Args: args[len(args)-1:]}
	}
	return t
}

// closeBracket skips to the bracket that closes the current one.
func (p *typeParser) closeBracket() {
	depth := 1
	for i := range len(p.text) {
		switch p.text[i] {
		case '[':
			depth++
		case ']':
			if depth--; depth == 0 {
				p.text = p.text[i+1:]
				return
			}
		}
	}
	p.text = ""
}
