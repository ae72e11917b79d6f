package flow

import (
	"fmt"
	"slices"
	"strings"

	"github.com/agentlint/agentlint/analyzers/pass"
	"github.com/agentlint/agentlint/internal/finding"
	"github.com/agentlint/agentlint/internal/guard"
	"github.com/agentlint/agentlint/internal/guard/tree"
	"github.com/agentlint/agentlint/internal/ir"
	"github.com/agentlint/agentlint/internal/limit"
	"github.com/agentlint/agentlint/internal/link"
	"github.com/agentlint/agentlint/internal/model"
	"github.com/agentlint/agentlint/internal/vocabulary"
	"github.com/agentlint/agentlint/sinks"
)

// findInterpreters makes a sink of each parse whose tree goes to code that calls getattr with a node's name.
func (a *Analyzer) findInterpreters() {
	parses := map[link.Ref]*sinks.Sink{}
	for _, fn := range a.Funcs {
		for c := range fn.Calls() {
			if c.Op() != model.GetAttr || !a.isNodeName(c.Operand(1)) || a.isModule(c.Operand(0)) {
				continue
			}
			for _, parse := range a.parsesAbove(fn) {
				if parses[parse.Ref] == nil {
					parses[parse.Ref] = &sinks.Sink{
						Ref: parse.Ref, Name: "a tree interpreter", Call: parse, Row: &model.Sink{Grammar: string(sinks.Python)},
						Operands: []sinks.Operand{{Argument: link.Argument{V: parse.Operand(0).V}, Context: sinks.Context{Grammar: sinks.Python}, Switch: ir.NoValue}},
					}
					a.Sinks = append(a.Sinks, parses[parse.Ref])
				}
				a.interpreters[parses[parse.Ref]] = append(a.interpreters[parses[parse.Ref]], c)
			}
		}
	}
}

func (a *Analyzer) isNodeName(name link.Ref) bool {
	return name.Valid() && name.Instr().Op == ir.Load && name.Instr().Name == "attr"
}

func (a *Analyzer) isModule(object link.Ref) bool {
	for o := range a.Objects(object) {
		return o.Kind == link.Outside && object.Instr().Op == ir.Global
	}
	return false
}

// parsesAbove returns the calls of ast.parse in the functions that lead to one, or in their helpers.
func (a *Analyzer) parsesAbove(fn *link.Func) (parses []*link.Call) {
	above := []*link.Func{fn}
	if fn.Class != nil && strings.HasPrefix(fn.ShortName(), "visit_") { // the library calls it
		above = append(append(above, fn.Class.Methods...), a.builders(fn.Class)...)
	}
	for i := 0; i < len(above) && i < limit.Members; i++ {
		found := parsesIn(above[i], 1)
		if parses = append(parses, found...); len(found) > 0 && i > 0 {
			continue
		}
		for _, e := range above[i].Callers {
			if !slices.Contains(above, e.Site.Fn) {
				above = append(above, e.Site.Fn)
			}
		}
	}
	return parses
}

func parsesIn(fn *link.Func, depth int) (parses []*link.Call) {
	for c := range fn.Calls() {
		if c.Op() == model.ParsePython && c.Operand(0).Valid() {
			parses = append(parses, c)
		} else if depth > 0 && len(c.Edges) == 1 && c.Edges[0].Fn != nil && strings.Contains(c.Name(), "parse") {
			parses = append(parses, parsesIn(c.Edges[0].Fn, depth-1)...)
		}
	}
	return parses
}

func (a *Analyzer) builders(class *link.Class) (fns []*link.Func) {
	for _, fn := range a.Funcs {
		for c := range fn.Calls() {
			if len(c.Edges) > 0 && c.Edges[0].New != nil && c.Edges[0].New.Inherits(class) {
				fns = append(fns, fn)
			}
		}
	}
	return fns
}

func (a *Analyzer) interpreted(f *pass.Flow, calls []*link.Call) {
	for _, c := range calls {
		facts := a.Guards.At(c.Operand(1), nil, sinks.Python, c.V)
		if facts.Cleared == sinks.Everything || facts.Unreachable() {
			continue
		}
		found := finding.Finding{
			Rule: "ast-attribute-access", Label: "reads whatever attribute the text names", Witness: "x.__class__",
			Message: "the tree interpreter reads attributes of any name, so a walk through `__class__` reaches the interpreter's classes",
			Fix:     fmt.Sprintf(treeFix, holes[tree.Attributes].advice),
		}
		if notes := facts.Notes(guard.Denylist); len(notes) > 0 {
			found.Message, found.Witness = "the tree interpreter reads attributes by name, and a blocklist is all that stands in the way", "x.gi_frame"
			found.Related = []finding.Step{{Span: notes[0].Test.Span(), Text: "the blocklist"}}
		} else if f.IsWeak() {
			continue
		}
		a.Claim(f, c.Ref, found)
	}
}

// loneVisitors finds a validating visitor that checks a call and never looks inside it, in a project
// that runs the model's code. Such a validator is often switched on by a setting, far from the sink.
func (a *Analyzer) loneVisitors() {
	at := slices.IndexFunc(a.Flows, func(f *pass.Flow) bool { return f.Grammar.Family() == sinks.Python && f.Open != 0 && !f.IsWeak() })
	for i := 0; at >= 0 && i < len(a.Classes); i++ {
		class := a.Classes[i]
		visit := class.Method("visit_Call")
		if visit == nil || visit.Class != class || class.Method("visit") != nil || !slices.Contains(class.Outside, "ast.NodeVisitor") || !vocabulary.Switch.In(class.Name) || descends(visit, 2) ||
			slices.ContainsFunc(a.Claims, func(c *pass.Claim) bool {
				return strings.HasPrefix(c.Function, class.Name+".") && c.Span.File == class.Module.File
			}) {
			continue
		}
		a.Claim(nil, link.Ref{Fn: visit}, finding.Finding{
			Rule: "ast-unchecked-callee", Message: "the validator does not look inside ast.Call, so a call among the arguments of another is not checked",
			Label: "its children are not checked", Witness: "f(g())", Fix: fmt.Sprintf(treeFix, "call generic_visit after the check"),
			Related: []finding.Step{{Span: a.Flows[at].Sink.Span(), Text: "the model's code runs here"}},
		})
	}
}

// descends reports whether a visitor's method may go on to a node's children, or refuses the node outright.
func descends(fn *link.Func, depth int) bool {
	for c := range fn.Calls() {
		if strings.Contains(c.Name(), "visit") || c.Name() == "walk" || depth > 0 && len(c.Edges) == 1 && c.Edges[0].Fn != nil && len(c.Edges[0].Fn.Blocks) > 1 && descends(c.Edges[0].Fn, depth-1) {
			return true
		}
	}
	return len(fn.Blocks) <= 2
}
