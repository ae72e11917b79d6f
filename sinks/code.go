package sinks

import (
	"slices"
	"strings"

	"github.com/go-python/gpython/ast"
	"github.com/go-python/gpython/parser"
	"github.com/go-python/gpython/py"

	"github.com/agentlint/agentlint/internal/constant"
)

// An ending is what closes the quote and the brackets that a text leaves open.
type ending struct {
	quote    string
	brackets []byte
}

func closers(text string) ending {
	var e ending
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '\\':
			i++
		case e.quote != "":
			if strings.HasPrefix(text[i:], e.quote) {
				i, e.quote = i+len(e.quote)-1, ""
			}
		case c == '#' && (i == 0 || text[i-1] <= ' '):
			i += max(strings.IndexByte(text[i:], '\n'), 0)
		case c == '\'' || c == '"':
			if e.quote = text[i : i+1]; strings.HasPrefix(text[i:], strings.Repeat(e.quote, 3)) {
				e.quote, i = text[i:i+3], i+2
			}
		case c == '(' || c == '[' || c == '{':
			e.brackets = append(e.brackets, ")]}"[strings.IndexByte("([{", c)])
		case len(e.brackets) > 0 && c == e.brackets[len(e.brackets)-1]:
			e.brackets = e.brackets[:len(e.brackets)-1]
		}
	}
	return e
}

func (e ending) String() string {
	brackets := slices.Clone(e.brackets)
	slices.Reverse(brackets)
	return e.quote + string(brackets)
}

// readCode places a hole in a program. Where gpython cannot read the text, the open quote decides.
func readCode(p *Position) {
	source := spellable.Replace(constant.Blank(p.Prefix))
	end, language := closers(source), "Python source"
	if p.Grammar != Python {
		language = "a program"
	}
	line := source[strings.LastIndexAny(source, "\n;")+1:]
	p.Quote, p.Where = end.quote, "as code in "+language
	p.Whole = end.String() == "" && strings.TrimSpace(strings.ReplaceAll(line, placeholder, "")) == ""
	if tree, err := ParsePython(source+hole+end.String(), py.ExecMode); err == nil {
		ast.Walk(tree, func(node ast.Ast) bool {
			switch node := node.(type) {
			case *ast.Attribute:
				if strings.HasSuffix(string(node.Attr), hole) {
					p.Where = "as an attribute name in " + language
				}
			case *ast.Name:
				if strings.HasSuffix(string(node.Id), hole) {
					p.Quote = ""
				}
			}
			return true
		})
	}
	if p.Quote != "" {
		p.Where = "between " + quoteNames[p.Quote[:1]] + " in " + language
	}
}

// ParsePython parses with gpython, which reads Python 3.4.
func ParsePython(source string, mode py.CompileMode) (ast.Ast, error) {
	return parser.ParseString(source+"\n", mode)
}
