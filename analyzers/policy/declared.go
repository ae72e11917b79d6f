package policy

import (
	"fmt"
	"slices"
	"strings"

	"github.com/agentlint/agentlint/analyzers/pass"
	"github.com/agentlint/agentlint/internal/constant"
	"github.com/agentlint/agentlint/internal/finding"
	"github.com/agentlint/agentlint/internal/ir"
	"github.com/agentlint/agentlint/internal/limit"
	"github.com/agentlint/agentlint/internal/link"
	"github.com/agentlint/agentlint/internal/parallel"
	"github.com/agentlint/agentlint/internal/project"
	"github.com/agentlint/agentlint/internal/taint"
	"github.com/agentlint/agentlint/internal/vocabulary"
	"github.com/agentlint/agentlint/sinks"
)

// An item is a field or a constant whose name says that it restricts a capability.
type item struct {
	name   string
	at     link.Ref // in the function that declares it
	span   project.Span
	owner  *link.Class // nil for a module's constant
	family sinks.Grammar
	isFlag bool
}

// stems spare the slower tests nearly every name.
var stems = strings.Fields("allow list permit denied block forbid banned prohibit restrict danger protect only safe require")

// restricted returns the kind of sink that a name restricts. Its owner's name may say what a bare "allowlist" is about.
func restricted(name, owner string) (family sinks.Grammar, isFlag bool) {
	if lower := strings.ToLower(name); !slices.ContainsFunc(stems, func(stem string) bool { return strings.Contains(lower, stem) }) {
		return "", false
	}
	words := vocabulary.Words(name)
	isFlag = vocabulary.Restriction.Is(name) || strings.HasPrefix(words, "allow ") && !strings.HasSuffix(words, " list")
	if vocabulary.Harmless.In(name) || isFlag && vocabulary.Waiver.In(name) || !isFlag && !vocabulary.ListName.In(name) {
		return "", false
	}
	if vocabulary.ListName.Is(name) {
		name = owner
	}
	switch {
	case vocabulary.Commands.In(name):
		return sinks.Shell, isFlag
	case vocabulary.Network.In(name):
		return sinks.URL, isFlag
	case vocabulary.Files.In(name):
		return sinks.Path, isFlag
	case vocabulary.Code.In(name):
		return sinks.Python, isFlag
	}
	return "", false
}

func (a *analyzer) items() [][]item {
	groups := parallel.Collect(a.Jobs, a.Classes, func(c *link.Class) [][]item {
		if own := fieldItems(c); len(own) > 0 {
			return [][]item{own}
		}
		return nil
	})
	for _, it := range parallel.Collect(a.Jobs, a.Modules, constantItems) {
		if len(a.Members(constant.Of(it.at.Arg(0)))) > 0 {
			groups = append(groups, []item{it})
		}
	}
	return groups
}

func fieldItems(c *link.Class) (own []item) {
	add := func(name string, at link.Ref, span ir.Span) {
		if family, isFlag := restricted(name, c.Name); family != "" && !slices.ContainsFunc(own, func(i item) bool { return i.name == name }) {
			own = append(own, item{name, at, c.Module.Span(span), c, family, isFlag})
		}
	}
	for _, field := range c.Fields {
		add(field.Name, c.Ref, field.Span)
	}
	if init := c.Method("__init__"); init != nil && init.Class == c {
		for _, w := range init.Writes() {
			if w.At(w.Root).IsSelf() && len(w.Path) == 1 {
				add(w.Path[0], w.Ref, w.Instr().Span)
			}
		}
	}
	return own
}

func constantItems(m *link.Module) (found []item) {
	for v := range m.Funcs[0].Instrs {
		r := link.Ref{Fn: m.Funcs[0], V: ir.Value(v)}
		if in := r.Instr(); in.Op == ir.SetGlobal && r.Arg(0).Instr().Op != ir.Load && r.Arg(0).Instr().Op != ir.Const && r.Arg(0).Instr().Op != ir.Closure {
			if family, isFlag := restricted(in.Name, ""); family != "" && !isFlag {
				found = append(found, item{in.Name, r, r.Span(), nil, family, false})
			}
		}
	}
	return found
}

// reaching returns the flows that a restriction on a kind of sink should stop.
func (a *analyzer) reaching(family sinks.Grammar) (flows []*pass.Flow) {
	for _, f := range a.Flows {
		if (f.Family() == family || f.Grammar.Family() == family) && f.Open != 0 && (!f.IsWeak() || a.ServesModels(f.Source.Fn)) {
			flows = append(flows, f)
		}
	}
	return flows
}

// declarations finds restrictions that nothing consults on the way to a sink.
func (a *analyzer) declarations() {
	if len(a.Flows) == 0 {
		return
	}
	for _, group := range a.items() {
		var unread []item
		var flows []*pass.Flow
		backend := ""
		for _, it := range group {
			candidates := a.reaching(it.family)
			if len(candidates) == 0 {
				continue
			}
			use := a.follow(it)
			if use.unknown || it.owner != nil && (slices.ContainsFunc(use.enforcers, servesAll) || a.escapes(it.owner)) {
				continue
			}
			exposed := slices.DeleteFunc(slices.Clone(candidates), func(f *pass.Flow) bool { return !a.holds(f, it, use) })
			switch {
			case slices.ContainsFunc(use.enforcers, func(fn *link.Func) bool { return it.owner != nil || !a.isDead(fn, limit.Guesses) }):
				if exposed = slices.DeleteFunc(exposed, func(f *pass.Flow) bool { return !a.isLaxBackend(f, use) }); len(exposed) == 0 {
					continue
				}
				backend = exposed[0].Sink.Fn.Class.Name
			case len(use.enforcers) > 0:
				if exposed = slices.DeleteFunc(exposed, (*pass.Flow).IsWeak); len(exposed) == 0 {
					continue
				}
			case len(exposed) == 0 && it.owner != nil && vocabulary.PolicyType.In(it.owner.Name):
				exposed = candidates[:1]
			case len(exposed) == 0:
				continue
			}
			unread, flows = append(unread, it), append(flows, exposed...)
		}
		if len(unread) > 0 {
			a.claimUnread(unread, group, flows, backend)
		}
	}
	a.parameters()
}

// servesAll reports whether a function is outside any one backend.
func servesAll(fn *link.Func) bool {
	return fn.Class == nil || len(fn.Class.MRO) == 1 && !slices.ContainsFunc(fn.Class.Subs, func(sub *link.Class) bool { return replaces(sub, fn) })
}

// replaces reports whether a class overrides a method and does not call it.
func replaces(class *link.Class, fn *link.Func) bool {
	own := class.Method(fn.ShortName())
	return own != nil && own != fn && !slices.ContainsFunc(fn.Callers, func(e *link.Edge) bool { return e.Site.Fn == own })
}

func (a *analyzer) claimUnread(unread, group []item, flows []*pass.Flow, backend string) {
	first := unread[0]
	// Other restrictions of the same policy are listed too, if nothing consults them.
	var names []string
	for _, it := range group {
		if use := a.follow(it); slices.Contains(unread, it) || !use.unknown && len(use.enforcers) == 0 {
			names = append(names, it.name)
		}
	}
	found := finding.Finding{
		Rule: "unenforced-policy", Span: first.span, Label: "declared here", Fix: "Test it before the sink and refuse, or remove it so that nobody relies on it.",
		Message: fmt.Sprintf("nothing consults %s on the way to %s", pass.List(pass.Quoted(names), 6), flows[0].Sink.Name),
	}
	if backend != "" {
		found.Message += " in `" + backend + "`"
	}
	if first.owner != nil {
		found.Function = first.owner.Name
	}
	a.replace(flows[0], first.at, found)
	for _, f := range flows[1:] {
		if f.Sink == flows[0].Sink || f.Sink.Fn == flows[0].Sink.Fn {
			a.replace(f, first.at, found)
		}
	}
}

// holds reports whether a flow goes through code that has a policy at hand.
func (a *analyzer) holds(f *pass.Flow, it item, use *usage) bool {
	return slices.ContainsFunc(a.Route(f).Stops, func(stop taint.Stop) bool {
		switch fn := stop.Fn; {
		case it.owner == nil:
			return fn.Module == it.at.Fn.Module || a.imports(fn.Module, it)
		case fn.Class != nil && slices.ContainsFunc(use.holders, func(c *link.Class) bool { return fn.Class.Inherits(c) }):
			return true
		}
		return slices.ContainsFunc(a.instancesIn(stop.Fn), func(c *link.Class) bool { return c.Inherits(it.owner) })
	})
}

// imports reports whether a module takes a restriction that is another's constant into its own names.
func (a *analyzer) imports(m *link.Module, it item) bool {
	return slices.ContainsFunc(a.readsOf(it.name), func(r link.Ref) bool { return r.Fn == m.Funcs[0] && a.Variable(r) == a.Variable(it.at) })
}

// instancesIn returns the classes whose instances a function's values can be.
func (a *analyzer) instancesIn(fn *link.Func) []*link.Class {
	classes, seen := a.instances[fn]
	if seen {
		return classes
	}
	for v := range fn.Instrs {
		for o := range a.Objects(link.Ref{Fn: fn, V: ir.Value(v)}) {
			if o.Kind == link.Instance && !slices.Contains(classes, o.Class) {
				classes = append(classes, o.Class)
			}
		}
	}
	a.instances[fn] = classes
	return classes
}

// isLaxBackend reports whether only siblings of the sink's class enforce a policy.
func (a *analyzer) isLaxBackend(f *pass.Flow, use *usage) bool {
	class := f.Sink.Fn.Class
	return class != nil && len(class.MRO) > 1 && isOpen(f) && !slices.ContainsFunc(use.enforcers, func(fn *link.Func) bool {
		return fn.Class == nil || fn.Class.Related(class) && !replaces(class, fn) || !fn.Class.Inherits(class.MRO[1])
	})
}

// parameters finds a function on the way to a sink that is handed a security policy and never looks at it.
func (a *analyzer) parameters() {
	for _, f := range a.Flows {
		if f.Open == 0 || f.IsWeak() && !a.ServesModels(f.Source.Fn) || f.Family() != sinks.Shell {
			continue
		}
		for _, stop := range a.Route(f).Stops {
			for i, param := range stop.Fn.Params {
				r := stop.At(ir.Value(i))
				if r.IsSelf() || len(r.Fn.Uses(r.V)) > 0 || param.Type == nil || !a.isPolicy(r.Fn.Module, param.Type) || strings.HasPrefix(param.Name, "_") {
					continue
				}
				a.replace(f, r, finding.Finding{
					Rule: "unenforced-policy", Message: fmt.Sprintf("`%s` is handed the policy in `%s`, and reaches %s without it", r.Fn.ShortName(), param.Name, f.Sink.Name),
					Label: "never read", Fix: "Test the command against it before the sink, and refuse.",
				})
			}
		}
	}
}

func (a *analyzer) isPolicy(m *link.Module, t *ir.Type) bool {
	class := a.TypeClass(m, t)
	return vocabulary.SecurityType.Ends(t.Name) || class != nil && slices.ContainsFunc(class.Fields, func(field ir.Field) bool { return vocabulary.SecurityType.Ends(field.Name) })
}

// validators finds functions that check for harm and that nothing refers to.
func (a *analyzer) validators() {
	for _, fn := range a.Funcs {
		name := fn.ShortName()
		if len(fn.Callers) > 0 || len(fn.Decorators) > 0 && fn.Binding == link.Method || fn.Parent == nil || fn.Parent.Parent != nil || !vocabulary.Validator.In(name) ||
			!vocabulary.Target.In(name) || a.Sources.Tool(fn) != nil || fn.Class != nil && len(fn.Class.Outside) > 0 || a.isMentioned(name) {
			continue
		}
		family, _ := restricted("allowed "+name, "")
		flows := slices.DeleteFunc(a.reaching(family), func(f *pass.Flow) bool { return !isOpen(f) || !a.isMeantFor(fn, f) })
		for i := 0; i < len(fn.Params) && len(flows) > 0; i++ {
			param := link.Ref{Fn: fn, V: ir.Value(i)}
			if param.IsSelf() || len(a.Guards.Outcomes(param, family)) == 0 {
				continue
			}
			found := finding.Finding{
				Rule: "unenforced-policy", Span: fn.Module.Span(fn.Span), Message: fmt.Sprintf("nothing calls `%s`, so it cannot stop %s", name, flows[0].Sink.Name),
				Label: "never called", Fix: "Call it before the sink and refuse, or remove it so that nobody relies on it.",
			}
			if slices.ContainsFunc(flows, func(f *pass.Flow) bool { return f.Sink != flows[0].Sink }) {
				a.Claim(flows[0], param, found) // it need not explain them all
			} else {
				a.replace(flows[0], param, found)
			}
			break
		}
	}
}

// isMeantFor reports whether an uncalled validator could be the one that a flow lacks: it lies
// in a file on the way, or it is public and its name is not about some particular kind of target.
func (a *analyzer) isMeantFor(validator *link.Func, f *pass.Flow) bool {
	name := validator.ShortName()
	return slices.ContainsFunc(a.Route(f).Stops, func(stop taint.Stop) bool { return stop.Fn.Module == validator.Module }) ||
		name[0] != '_' && !slices.ContainsFunc(strings.Fields(vocabulary.Words(name)), func(word string) bool {
			return !slices.ContainsFunc(generalWords, func(t *vocabulary.Term) bool { return t.Is(word) })
		})
}

var generalWords = []*vocabulary.Term{
	vocabulary.Validator, vocabulary.Target, vocabulary.AnyText, vocabulary.Protection, vocabulary.Commands, vocabulary.Files, vocabulary.Folder, vocabulary.Network, vocabulary.Changes, vocabulary.Filler,
}

// isDead reports whether no entry point can get to a function: only plain functions call it, and nothing calls those.
func (a *analyzer) isDead(fn *link.Func, depth int) bool {
	for _, e := range fn.Callers {
		if depth == 0 || !a.isDead(e.Site.Fn, depth-1) {
			return false
		}
	}
	return fn.Parent != nil && fn.Parent.Parent == nil && fn.Class == nil && len(fn.Decorators) == 0 && a.Sources.Tool(fn) == nil && (len(fn.Callers) > 0 || !a.isMentioned(fn.ShortName()))
}

// isMentioned reports whether code uses a name, other than to import it.
func (a *analyzer) isMentioned(name string) bool {
	return slices.ContainsFunc(a.readsOf(name), func(r link.Ref) bool {
		return r.Instr().Op != ir.Const && slices.ContainsFunc(r.Fn.Uses(r.V), func(user ir.Value) bool { return r.Fn.Instrs[user].Op != ir.SetGlobal })
	})
}
