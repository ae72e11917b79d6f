package tree

import (
	"fmt"
	"slices"
	"strings"

	"github.com/agentlint/agentlint/internal/limit"
	"github.com/agentlint/agentlint/internal/link"
)

// Names that no validator can have listed.
const (
	freshName      = "zq_name"
	freshAttribute = "zq_attribute"
	freshFunction  = "zq_function"
)

// In these forms @ is an operand that the validator accepts, and % the expression on trial.
var (
	wrappers     = []string{"%", "lambda x: %", "x = %", "def " + freshFunction + "():\n    return %"}
	nests        = []string{"$(%)", "[%]", "(%,)", "% + @", "% == @", "-%", "% or @", "@[%]", "(%)[0]", "@ if % else @", "lambda: %", "[% for x in @]"}
	rarities     = []string{"@ >> @", "~@", "{x for x in @}", "{@: @}", "@ is @", "@[::1]"}
	statements   = []string{"import os", "from os import sep", "global x", "del x", "class X: pass", "while x: pass"}
	frameNames   = []string{"gi_frame", "f_globals", "f_builtins", "f_back", "cr_frame", "tb_frame"}
	dunderNames  = []string{"__class__", "__globals__", "__subclasses__", "__self__", "__init__", "__reduce_ex__"}
	harmfulNames = []string{"__import__", "eval", "exec", "open", "getattr", "compile"}
	evaluators   = []string{"eval", "exec", "sympify", "parse_expr", "query"}
	shapes       = [][2]string{
		{"a subscript", "[@][0]"}, {"a subscript", "@[0]"}, {"a call", "$(@)"}, {"a lambda", "(lambda: @)"}, {"a conditional", "(@ if @ else @)"}, {"an `or` expression", "(@ or @)"},
	}
)

// An inquiry chooses the probes for one validator, and reads their outcomes.
type inquiry struct {
	*trial
	operand  string // an expression that is accepted
	function string // a name that may be called
}

func (q *inquiry) fill(form string) string {
	return strings.ReplaceAll(strings.ReplaceAll(form, "$", q.function), "@", q.operand)
}

// fit finds a wrapper and an operand that the validator accepts, so that no probe is refused for another reason.
func (q *inquiry) fit() bool {
	forms := slices.Clone(wrappers)
	for i := 0; i < len(forms) && i < limit.Alternatives && q.steps < limit.FittingSteps; i++ {
		q.wrapper = forms[i]
		for _, name := range q.put("x", "").compared(freshFunction) {
			forms = append(forms, strings.Replace(q.wrapper, freshFunction, name, 1))
		}
		for _, operand := range slices.Concat([]string{"x"}, q.put(freshName, "").compared(freshName), []string{`""`, "(1)"}) {
			if q.accepts(operand, "") {
				q.operand, q.baseline = operand, strings.Replace(q.wrapper, "%", operand, 1)
				q.fitFunction()
				return true
			}
		}
	}
	return false
}

func (q *inquiry) fitFunction() {
	q.function = freshFunction
	for _, name := range append([]string{"f", "len"}, q.put(q.fill("$(@)"), "").compared(freshFunction)...) {
		if q.accepts(q.fill(name+"(@)"), "") {
			q.function = name
			return
		}
	}
}

func (q *inquiry) verdict() Verdict {
	if !q.fit() {
		return Verdict{Unread: true}
	}
	flaws := slices.Concat(q.attributes(), q.callees(), q.names())
	open := !slices.ContainsFunc(rarities, func(form string) bool { return !q.accepts(q.fill(form), "") })
	refusal := q.refusal()
	undecided := q.any(Undecided)
	switch {
	case !q.any(Rejected), open && !refusal.Valid():
		return Verdict{Unread: undecided}
	case open:
		return Verdict{Flaws: q.denylist(flaws, refusal)}
	}
	undecided = undecided || slices.ContainsFunc(flaws, func(f Flaw) bool { return !f.At.Valid() })
	flaws = slices.DeleteFunc(flaws, func(f Flaw) bool { return !f.At.Valid() })
	return Verdict{Flaws: flaws, Sound: len(flaws) == 0 && !undecided, Unread: undecided}
}

func (q *inquiry) any(o Outcome) bool {
	for _, r := range q.results {
		if r.Outcome == o {
			return true
		}
	}
	return false
}

// refusal returns the first test that refuses something harmful.
func (q *inquiry) refusal() link.Ref {
	var tried []result
	for _, name := range slices.Concat(harmfulNames, []string{freshFunction}) {
		tried = append(tried, q.put(q.fill(name+"(@)"), name))
	}
	for _, name := range slices.Concat(dunderNames, []string{"system"}) {
		tried = append(tried, q.put(q.fill("@."+name+"()"), name))
	}
	for _, statement := range statements {
		if text := strings.Replace(q.wrapper, "%", q.operand, 1); q.try(probe{text: text + "\n" + text}).Outcome == Accepted {
			tried = append(tried, q.try(probe{statement + "\n" + text, "os"}))
		}
	}
	var first link.Ref
	for _, r := range tried {
		at := r.refusedAt(q.put(q.operand, ""))
		if r.Outcome == Rejected && at.Valid() && (!first.Valid() || at.Fn == first.Fn && at.V < first.V) {
			first = at
		}
	}
	return first
}

// refusedAt returns the last test of a run that the run on a harmless text did not also end with.
func (r result) refusedAt(harmless result) link.Ref {
	if at := r.last(func(e event) bool {
		name, isName := e.subject.(string)
		n, isNode := e.subject.(*node)
		return !e.entered && (isName && (slices.Contains(harmfulNames, name) || strings.HasPrefix(name, "__") || name == "os" || name == "system" || name == freshFunction) ||
			isNode && isInstance(n, e.against) == true && !slices.ContainsFunc(harmless.events, func(h event) bool {
				other, _ := h.subject.(*node)
				return other != nil && other.class == n.class
			}))
	}); at.Valid() {
		return at
	}
	return r.last(func(event) bool { return true })
}

// denylist words the flaws of a validator that admits every node that it does not name.
func (q *inquiry) denylist(flaws []Flaw, at link.Ref) []Flaw {
	if len(flaws) == 0 && !q.accepts(q.fill("$(@)"), "") {
		return nil
	}
	// A visitor that forgets to recurse, or a callee check that can be walked around, is the more precise complaint.
	if precise := slices.DeleteFunc(slices.Clone(flaws), func(f Flaw) bool {
		return f.NeedsBuiltins || !f.At.Valid() || f.Label == unvisited && f.At.V != 0 || f.Label != unvisited && f.Hole != Callee
	}); len(precise) > 0 {
		return precise
	}
	flaw := Flaw{Hole: Denylist, At: at, Label: "refuses only what it names", Message: "the validator refuses a few nodes or names, and all others run"}
	if len(flaws) > 0 {
		flaw.Witness = flaws[0].Witness
		flaw.Message += fmt.Sprintf(": it accepts `%s`", flaw.Witness)
	}
	return []Flaw{flaw}
}

func onName(name string) func(event) bool { return func(e event) bool { return e.subject == name } }

func onNode(class string) func(event) bool {
	return func(e event) bool {
		n, _ := e.subject.(*node)
		return n != nil && n.class == class || e.subject == outside("ast."+class) || e.subject == class
	}
}

// admission returns the test that lets a class of node in.
func (r result) admission(class string) link.Ref {
	for _, e := range r.events {
		list, _ := e.against.(*collection)
		if onNode(class)(e) && (list != nil && list.index(e.subject) >= 0 || isInstance(e.subject, e.against) == true) {
			return e.at
		}
	}
	return r.last(onNode(class))
}

const unvisited = "its children are not checked"

func (q *inquiry) attributes() []Flaw {
	access := func(name string) result { return q.put(q.operand+"."+name, name) }
	admitted := func(names []string) []string {
		return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return access(name).Outcome != Accepted })
	}
	fresh, dunders, frames := access(freshAttribute), admitted(dunderNames), admitted(frameNames)
	flaw := Flaw{Hole: Attributes, At: fresh.last(onName(freshAttribute))}
	left := slices.Concat(dunders, frames)
	switch formats := q.accepts(q.fill(`"{0.real}".format(@)`), "format"); {
	case fresh.Outcome == Accepted && len(left) == len(dunderNames)+len(frameNames) && !flaw.At.Valid():
		flaw.At, flaw.Label, flaw.Witness = fresh.admission("Attribute"), "admits ast.Attribute, whatever its name", q.operand+".__class__"
		flaw.Message = "the validator admits attribute access with any name, so a walk through `__class__` reaches the interpreter's classes"
	case fresh.Outcome == Accepted:
		if left = append(left[:min(len(left), 3)], "format"); !formats && len(left) > 1 {
			left = left[:len(left)-1]
		}
		if !flaw.At.Valid() {
			flaw.At = access(dunderNames[0]).last(func(event) bool { return true })
		}
		flaw.Label, flaw.Witness = "refuses the names that it lists, and admits all others", q.operand+"."+left[0]
		flaw.Message = "a blocklist of attribute names is all that stands in the way: `" + strings.Join(left, "`, `") + "` and any name that it lacks get through"
	case len(left) > 0:
		flaw.Label, flaw.Witness = "the set has "+left[0], q.operand+"."+left[0]
		flaw.Message = fmt.Sprintf("the set of attribute names has `%s`, which leads to the interpreter's internals", left[0])
	case formats:
		flaw.Label, flaw.Witness = "the set has format", q.fill(`"{0.real}".format(@)`)
		flaw.Message = "the set of attribute names has `format`, which reads any attribute that its template names"
	default:
		return q.nested(Attributes, q.operand+".__class__", "__class__")
	}
	return []Flaw{flaw}
}

// nested looks for a node inside which a refused expression is accepted.
func (q *inquiry) nested(hole Hole, refused, token string) []Flaw {
	if q.put(refused, token).Outcome != Rejected {
		return nil
	}
	forms := slices.Clone(nests)
	if names := q.put(q.operand+"."+freshAttribute, freshAttribute).compared(freshAttribute); len(names) > 0 {
		forms = append(forms, "(%)."+names[0])
	}
	for _, form := range forms {
		text := strings.Replace(q.fill(form), "%", refused, 1)
		if r := q.put(text, token); r.Outcome == Accepted {
			outer := parse(text, "eval").children()[0].(*node).class
			at := r.last(func(e event) bool { return e.entered && onNode(outer)(e) })
			if !at.Valid() {
				at = r.admission(outer)
			}
			return []Flaw{{
				Hole: hole, At: at, Label: unvisited, Witness: text,
				Message: fmt.Sprintf("the validator does not look inside ast.%s, so `%s` gets through there", outer, refused),
			}}
		}
	}
	return nil
}

func (q *inquiry) callees() []Flaw {
	// Calls are checked if some expression is accepted alone, and refused as a callee.
	var check link.Ref
	for _, callee := range slices.Concat([]string{freshFunction, q.operand, q.operand + "." + freshAttribute, q.operand + ".system"}, harmfulNames) {
		name := callee[strings.LastIndexByte(callee, '.')+1:]
		if r := q.put(q.fill(callee+"(@)"), name); !check.Valid() && r.Outcome == Rejected && q.accepts(callee, name) {
			check = r.last(onName(name))
		}
	}
	var open, witnesses []string
	for _, shape := range shapes {
		if text := q.fill(shape[1] + "()"); check.Valid() && !slices.Contains(open, shape[0]) && q.accepts(text, "") {
			open, witnesses = append(open, shape[0]), append(witnesses, text)
		}
	}
	if len(open) == 0 {
		if len(q.attributes()) > 0 && q.attributes()[0].Label == unvisited {
			return nil
		}
		return q.nested(Callee, q.fill("eval(@)"), "eval")
	}
	return []Flaw{{
		Hole: Callee, At: check, Witness: witnesses[0], Label: fmt.Sprintf("skipped for a callee such as %s", strings.TrimSuffix(witnesses[0], "()")),
		Message: "calls are checked by name only for some callees: one that is " + strings.Join(open[:min(len(open), 2)], " or ") + " passes",
	}}
}

// names looks for harmful functions that may be called.
func (q *inquiry) names() []Flaw {
	call := func(name string) result { return q.put(name+`("x")`, name[strings.LastIndexByte(name, '.')+1:]) }
	if r := call(freshFunction); r.Outcome == Accepted {
		for _, name := range harmfulNames {
			if call(name).Outcome == Accepted {
				return []Flaw{{
					Hole: Callee, At: r.admission("Call"), NeedsBuiltins: true, Witness: name + `("x")`, Label: "admits ast.Call",
					Message: fmt.Sprintf("the validator admits calls of names outside a closed set, and `%s` resolves", name),
				}}
			}
		}
		return nil
	}
	callees := slices.Concat(harmfulNames, evaluators[2:4])
	if !q.accepts(q.operand+"."+freshAttribute, freshAttribute) {
		for _, name := range evaluators {
			callees = append(callees, q.operand+"."+name)
		}
	}
	for _, callee := range callees {
		name := callee[strings.LastIndexByte(callee, '.')+1:]
		if r := call(callee); r.Outcome == Accepted {
			return []Flaw{{
				Hole: Denylist, At: r.last(onName(name)), Witness: callee + `("x")`, Label: "the set has " + name,
				Message: fmt.Sprintf("the validator admits `%s`, whose string argument names what it would refuse", name),
			}}
		}
	}
	return nil
}
