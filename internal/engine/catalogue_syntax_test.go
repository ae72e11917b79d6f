package engine_test

import (
	"cmp"
	"fmt"
	"regexp/syntax"
	"slices"
	"strings"
	"unicode"

	"github.com/agentlint/agentlint/internal/model"
)

// A use is one name of a row, written out as a program in its language would.
type use struct {
	golang   bool
	segments []string
	receiver string // the variable whose member it is; empty for what a library exports
}

// uses returns a use of each name that patterns stand for, with a receiver whose name matches an expression.
func uses(language string, patterns []string, receiver string) (all []use) {
	for _, pattern := range patterns {
		for _, name := range model.Expand(pattern) {
			u := use{golang: language == "go"}
			for i, segment := range model.Segments(name) {
				switch {
				case i == 0 && (segment == model.Unknown || segment == "**" && receiver != ""):
					u.receiver = cmp.Or(textMatching(receiver), "thing")
				case i == 0 && segment == "**":
					u.segments = append(u.segments, "acme")
				case segment == "*" && (u.golang || !strings.HasSuffix(name, "*")):
					u.segments = append(u.segments, "Fetch")
				case segment == "*":
					u.segments = append(u.segments, "fetch")
				case segment != "**":
					u.segments = append(u.segments, strings.NewReplacer("/*", "/acme", "*/", "acme/", "_*", "_acme", "*", "").Replace(segment))
				}
			}
			if len(u.segments) == 1 && u.receiver == "" {
				u.segments = append(u.segments, "Fetch")
			}
			all = append(all, u)
		}
	}
	return all
}

// textMatching returns a short text that a valid regular expression matches.
func textMatching(expr string) string {
	var spell func(re *syntax.Regexp) string
	spell = func(re *syntax.Regexp) (text string) {
		switch re.Op {
		case syntax.OpLiteral:
			return string(re.Rune)
		case syntax.OpCharClass:
			return string(re.Rune[0])
		case syntax.OpAlternate, syntax.OpCapture, syntax.OpPlus:
			return spell(re.Sub[0])
		case syntax.OpConcat:
			for _, sub := range re.Sub {
				text += spell(sub)
			}
		}
		return text
	}
	re, _ := syntax.Parse(expr, syntax.Perl)
	return spell(re)
}

func (u use) String() string {
	return strings.TrimPrefix(u.receiver+"."+strings.Join(u.segments, "."), ".")
}

// either chooses between Python and Go.
func (u use) either(python, golang string) string {
	if u.golang {
		return golang
	}
	return python
}

// typeName spells the use as a type or a base class.
func (u use) typeName() string { return u.either(u.String(), "lib."+model.Last(u.String())) }

// expression spells the use, and the statements that must precede it. Its receiver, if it has one, is made from self.
func (u use) expression(self string) (before, expression string) {
	switch members := strings.Join(u.segments[1:], "."); {
	case u.receiver != "":
		return u.assign(u.receiver, cmp.Or(self, "unknown")), u.String()
	case u.segments[0] == "builtins":
		return "", members
	case u.golang && len(u.segments) == 2:
		return "", "lib." + members
	case u.golang && self != "":
		return fmt.Sprintf("var instance *lib.%s = %s; ", u.segments[1], self), "instance." + strings.Join(u.segments[2:], ".")
	case u.golang:
		return fmt.Sprintf("var instance *lib.%s = acme.Make(); ", u.segments[1]), "instance." + strings.Join(u.segments[2:], ".")
	}
	spelled := slices.Clone(u.segments)
	for i := 1; i < len(spelled)-1; i++ {
		if unicode.IsUpper(rune(spelled[i][0])) {
			spelled[i] += "(" + self + ")"
		}
	}
	return "", strings.TrimSuffix(strings.Join(spelled, "."), ".__call__")
}

func (u use) assign(name, value string) string { return name + u.either(" = ", " := ") + value + "; " }

// call spells a call with a value for each operand, which is "self", a position or a keyword.
func (u use) call(values map[string]string) (before, call string) {
	var positional, keywords []string
	for operand, value := range values {
		o, _ := model.ParseOperand(operand)
		for len(positional) <= o.Position {
			positional = append(positional, u.either("None", "nil"))
		}
		if o.Position >= 0 {
			positional[o.Position] = value
		} else if !o.Receiver {
			keywords = append(keywords, o.Keywords[0]+u.either("=", ": ")+value)
		}
	}
	slices.Sort(keywords)
	before, call = u.expression(values["self"])
	if arguments := strings.Join(append(positional, keywords...), ", "); u.golang && keywords != nil {
		call += "{" + arguments + "}"
	} else {
		call += "(" + arguments + ")"
	}
	return before, call
}

func (u use) list(items string) string { return u.either("["+items+"]", "[]string{"+items+"}") }

// function spells a function. A line break in its body starts a new statement.
func (u use) function(name, parameters, body string) string {
	if u.golang {
		return fmt.Sprintf("func %s(%s) {\n%s }\n", name, parameters, body)
	}
	return fmt.Sprintf("def %s(%s):\n    %s\n", name, parameters, strings.ReplaceAll(body, "\n", "\n    "))
}

// plain spells a function that the model does not call.
func (u use) plain(body string) string {
	return u.function("work", u.either("unknown", "unknown any"), body)
}

// tool spells a function in which text is the model's.
func (u use) tool(body string) string {
	if u.golang {
		return u.function("work", "request mcp.CallToolRequest, unknown any", `text := request.GetString("text", ""); `+body)
	}
	return "@agents.function_tool\n" + u.function("work", "text, context", "unknown = context; "+body)
}

// shell spells a sink of shell-injection.
func (u use) shell(value string) string {
	return u.either(`os.system("echo " + `, `exec.Command("sh", "-c", "echo "+`) + value + ")"
}

// file spells a whole file.
func (u use) file(declarations string) string {
	library := "acme"
	if u.receiver == "" {
		library = u.segments[0]
	}
	if u.golang {
		return fmt.Sprintf(`package app; import (lib %q; "example.com/acme"; "os"; "os/exec"; "database/sql"; "github.com/mark3labs/mcp-go/mcp")`, library) + "\n" + declarations
	}
	return "import agents, acme, os, sqlite3, " + library + "\n" + declarations
}
