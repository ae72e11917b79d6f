package flow

import (
	"fmt"
	"slices"
	"strings"

	"github.com/agentlint/agentlint/analyzers/pass"
	"github.com/agentlint/agentlint/internal/constant"
	"github.com/agentlint/agentlint/internal/finding"
	"github.com/agentlint/agentlint/internal/guard"
	"github.com/agentlint/agentlint/internal/ir"
	"github.com/agentlint/agentlint/internal/link"
	"github.com/agentlint/agentlint/internal/model"
	"github.com/agentlint/agentlint/internal/vocabulary"
	"github.com/agentlint/agentlint/sinks"
	"github.com/agentlint/agentlint/sources"
)

var capabilityPhrases = map[string]string{
	"read-files": "read files outside its folder", "network": "reach the network", "environment": "read the parent's environment",
	"processes": "start processes", "write-files": "write outside its folder",
}

// unconfined claims a program or command that the model writes whole, if its process can do harm.
func (a *Analyzer) unconfined(f *pass.Flow) {
	if f.IsWeak() || f.Marks&guard.Approved != 0 || asksFirst(f.Source.Tool) || a.isWrappedToAsk(f.Source.Fn) {
		return
	}
	verdict := a.confinement(f)
	// An option that only some settings add, such as the one that cuts the network, is taken to be on.
	for _, other := range a.FlowsTo(f.Sink) {
		if verdict.Sandbox != "" && other.Position.Whole && other.Source == f.Source {
			if v := a.confinement(other); v.Sandbox == verdict.Sandbox && (v.Unknown || len(v.Open()) < len(verdict.Open())) {
				verdict = v
			}
		}
	}
	open := verdict.Open()
	if verdict.Unknown || len(open) == 0 || len(open) == 1 && open[0] == "processes" {
		return
	}
	for i, name := range open {
		open[i] = capabilityPhrases[name]
	}
	what, where := "command", "on the host"
	if f.Grammar == sinks.Kernel {
		what = "code"
	}
	if verdict.Sandbox != "" {
		where = "under `" + verdict.Sandbox + "`"
	}
	extent := "where it can " + pass.List(open, len(open))
	if len(open) == len(sinks.Capabilities) {
		extent = "with its files, network and environment open"
	}
	a.Claim(f, f.Sink.Ref, finding.Finding{
		Rule: "unconfined-exec", Message: fmt.Sprintf("the model's %s runs %s, %s", what, where, extent),
		Capabilities: verdict.Capabilities,
		Fix:          "Run it in a sandbox with no network, an empty environment and only its own folder, or have a person approve each call.",
	})
}

// asksFirst reports whether a tool is registered or decorated so that its framework asks a person.
func asksFirst(tool *sources.Tool) bool {
	if tool == nil {
		return false
	}
	marks := []link.Ref{tool.Registered}
	for _, d := range tool.Decorators {
		marks = append(marks, link.Ref{Fn: tool.Parent, V: d})
	}
	return slices.ContainsFunc(marks, func(r link.Ref) bool {
		if !r.Valid() || r.Instr().Op != ir.Call {
			return r.Valid() && vocabulary.AsksFirst.In(r.Instr().Name)
		}
		return needsApproval(r) || vocabulary.AsksFirst.In(r.Call().Name())
	})
}

func needsApproval(call link.Ref) bool {
	for i, key := range call.Fn.Keys(call.V) {
		if value := call.Arg(i + 1).Instr().Name; vocabulary.AsksFirst.In(key) && value != "false" && !strings.HasPrefix(value, "never") {
			return true
		}
	}
	return false
}

// isWrappedToAsk reports whether every call in a function's file that is handed it, or its callable object, asks for approval.
func (a *Analyzer) isWrappedToAsk(fn *link.Func) (is bool) {
	for _, other := range fn.Module.Funcs {
		for c := range other.Calls() {
			if c.Instr().Op == ir.Call && slices.ContainsFunc(c.Instr().Args[1:], func(arg ir.Value) bool {
				for o := range a.Objects(c.At(arg)) {
					return o.Fn == fn || o.Kind == link.Instance && o.Class.Method("__call__") == fn
				}
				return false
			}) {
				if is = needsApproval(c.Ref); !is {
					return false
				}
			}
		}
	}
	return is
}

// A launch is a sink, and the words before the model's text there.
type launch struct {
	*sinks.Sink
	*sinks.Position
}

func (a *Analyzer) confinement(f *pass.Flow) sinks.Confinement {
	if verdict, seen := a.launches[launch{f.Sink, f.Position}]; seen {
		return verdict
	}
	c := f.Sink.Call
	var settings []string
	if f.Sink.Row.Sandbox != "" {
		for other := range c.Fn.Calls() {
			if other == c || other.Instr().Flags&ir.Literal != 0 { // Go gives the host's settings in a second struct
				settings = append(settings, a.settings(other)...)
			}
		}
	}
	verdict := f.Position.Confine(f.Sink.Row.Sandbox, settings, a.ownsEnvironment(c))
	a.launches[launch{f.Sink, f.Position}] = verdict
	return verdict
}

// settings spells the keywords of an SDK call as a command line's options are spelled.
func (a *Analyzer) settings(c *link.Call) (all []string) {
	for i, key := range c.Fn.Keys(c.V) {
		arg := constant.Of(c.Arg(i + 1))
		values := constant.Values(a.Strings(arg))
		if definitions := a.Definitions(arg); len(definitions) > 0 && definitions[0].Instr().Op == ir.Make {
			values = constant.Values(a.Members(arg))
			for i, value := range values {
				for _, mount := range a.Selected(arg, value) {
					for _, mode := range a.Selected(mount, "mode") {
						values[i] = value + ":…:" + a.Strings(mode)[0].Value
					}
				}
			}
		} else if names := a.Names(arg.Ref); len(names) > 0 {
			values = names
		}
		for _, value := range values {
			if key == ir.Merge {
				all = append(all, constant.Unknown)
			} else if key != "" {
				all = append(all, key+" "+value)
			}
		}
	}
	return all
}

// ownsEnvironment reports whether a launch replaces the parent's environment.
func (a *Analyzer) ownsEnvironment(c *link.Call) bool {
	given := c.First("env")
	for _, w := range c.Fn.Writes() {
		if w.Target == c.V && w.Kind == link.Assign && w.Path[len(w.Path)-1] == "Env" {
			given = w.At(w.Value)
		}
	}
	return given.Valid() && !a.inherits(constant.Of(given), map[constant.Value]bool{})
}

func (a *Analyzer) inherits(env constant.Value, seen map[constant.Value]bool) bool {
	if seen[env] {
		return false
	}
	seen[env] = true
	isGiven := len(seen) == 1
	return slices.ContainsFunc(a.Definitions(env), func(d constant.Value) bool {
		in, c := d.Instr(), d.Call()
		var parts []link.Ref
		switch {
		case in.Op == ir.Const:
			return in.Aux == ir.Nil && isGiven
		case strings.EqualFold(in.Name, "environ"), c != nil && c.Name() == "Environ":
			return true
		case in.Op == ir.Make:
			for key, element := range d.Elements() {
				if key == ir.Merge || key == ir.Spread {
					parts = append(parts, element)
				}
			}
		case in.Op == ir.Concat, in.Op == ir.Compute:
			for i := range in.Args {
				parts = append(parts, d.Arg(i))
			}
		case d.Op() == model.Record:
			parts = append(parts, c.Operand(0))
		}
		return slices.ContainsFunc(parts, func(part link.Ref) bool { return a.inherits(d.With(part), seen) })
	})
}
