package flow

import (
	"cmp"
	"slices"
	"strings"

	"github.com/agentlint/agentlint/analyzers/pass"
	"github.com/agentlint/agentlint/internal/constant"
	"github.com/agentlint/agentlint/internal/finding"
	"github.com/agentlint/agentlint/internal/guard"
	"github.com/agentlint/agentlint/internal/ir"
	"github.com/agentlint/agentlint/internal/limit"
	"github.com/agentlint/agentlint/internal/link"
	"github.com/agentlint/agentlint/internal/vocabulary"
	"github.com/agentlint/agentlint/sinks"
)

// allowlists returns the checks of a command's start that a flow passes, most telling first.
func (a *Analyzer) allowlists(f *pass.Flow) []*guard.Note {
	if f.Marks&guard.Listed == 0 || !f.Position.Whole && f.Open&sinks.Operators == 0 {
		return nil
	}
	notes := f.Notes(guard.Allowlist)
	// The program alone was checked, and it matters only if the model supplies arguments too.
	if f.Grammar == sinks.Argv && !f.Position.Many {
		if slices.ContainsFunc(a.FlowsTo(f.Sink), func(other *pass.Flow) bool {
			return other.IsList() && other.Source.Fn == f.Source.Fn && other.Cleared != sinks.Everything
		}) {
			notes = f.Notes(guard.Allowlist, guard.OneOf)
		}
	}
	isCommand := f.Position.Whole || f.Position.Word != nil && f.Position.Word.Whole
	return ordered(slices.DeleteFunc(notes, func(n *guard.Note) bool {
		return !a.listsPrograms(n, isCommand) && (len(n.Entries) > 0 || n.Prefix || f.Grammar == sinks.Shell)
	}))
}

type listUse struct {
	note      *guard.Note
	ofCommand bool
}

// listsPrograms remembers isAllowlist, since hundreds of flows can pass one list.
func (a *Analyzer) listsPrograms(note *guard.Note, ofCommand bool) bool {
	is, seen := a.lists[listUse{note, ofCommand}]
	if !seen {
		is = isAllowlist(note, ofCommand)
		a.lists[listUse{note, ofCommand}] = is
	}
	return is
}

// isAllowlist tells a list of programs from any other dispatch on how a text starts.
func isAllowlist(note *guard.Note, ofCommand bool) bool {
	programs := 0
	for _, entry := range note.Entries {
		if words := strings.Fields(entry.Value); len(words) > 0 && !strings.Contains(words[0], "/") && (sinks.Lookup(words[0]) != nil || vocabulary.Program.Is(words[0])) {
			programs++
		}
	}
	if 2*programs > len(note.Entries) || !ofCommand {
		return 2*programs > len(note.Entries) || vocabulary.Commands.In(note.List)
	}
	return len(note.Entries) == 0 && !note.Prefix && note.List == "" || vocabulary.Allows.In(note.List) && !vocabulary.Tooling.In(note.List) || len(note.Entries) != 1 && vocabulary.Commands.In(note.List) ||
		vocabulary.Validator.In(note.Test.Fn.ShortName())
}

func ordered(notes []*guard.Note) []*guard.Note {
	weight := func(n *guard.Note) int {
		if vocabulary.Allows.In(n.List) {
			return limit.Members + len(n.Entries)
		}
		return len(n.Entries)
	}
	slices.SortStableFunc(notes, func(a, b *guard.Note) int {
		return cmp.Or(weight(b)-weight(a), int(a.Test.Fn.ID-b.Test.Fn.ID), int(a.Test.V-b.Test.V))
	})
	return notes
}

// allowlist claims the hole in a check of the first word. The flow is nil if the check is judged alone.
func (a *Analyzer) allowlist(f *pass.Flow, lists []*guard.Note, facts guard.Facts, open sinks.Hazard) {
	if list := lists[0]; open == 0 && len(list.Entries) == 0 && (f == nil || f.Grammar == sinks.Shell) {
		a.Claim(f, list.Test, finding.Finding{
			Rule: "first-token-allowlist", Label: "says nothing of the rest", Witness: "env id", Fix: argvFix + " Tell operators that a listed program can run others.",
			Message: "only the first word of each part is checked, and a shell runs all of it: a listed wrapper or interpreter carries any command",
		})
		return
	} else if open == 0 {
		for _, list := range lists {
			a.launchers(f, list, facts)
		}
		return
	}
	list, example := lists[0], "ls"
	found := finding.Finding{
		Rule: "first-token-allowlist", Hazards: open.Names(), Fix: argvFix, Label: "says nothing of the rest",
		Message: "only the start of the command is checked, and a shell runs all of it",
	}
	if len(list.Entries) > 0 {
		example = strings.TrimSpace(strings.ReplaceAll(list.Entries[0].Value, constant.Unknown, ""))
		found.Related = declaration(list.Entries[0], list, "the allowed commands")
	}
	if open != sinks.Operators {
		found.Message = "only the start of each part is checked, and the shell also reads " + operators(open)
	}
	if found.Witness = example + open.Witness(); f != nil {
		found = escaping(f, found)
	}
	a.Claim(f, list.Test, found)
}

func declaration(entry constant.Text, list *guard.Note, text string) []finding.Step {
	if !entry.At.Valid() || entry.At.Fn == list.Test.Fn && entry.At.Span().From().Line == list.Test.Span().From().Line {
		return nil
	}
	return []finding.Step{{Span: entry.At.Span(), Text: text}}
}

func (a *Analyzer) launchers(f *pass.Flow, list *guard.Note, facts guard.Facts) {
	found, seen := a.admitted[admission{list, facts}]
	if !seen {
		found = a.admittedLaunchers(list, facts)
		a.admitted[admission{list, facts}] = found
	}
	if found.Message != "" {
		a.Claim(f, list.Test, found)
	}
}

// An admission is a list with the other checks on a way. Hundreds of flows can share one.
type admission struct {
	list  *guard.Note
	facts guard.Facts
}

// admittedLaunchers words the finding, which has no message if the list admits none.
func (a *Analyzer) admittedLaunchers(list *guard.Note, facts guard.Facts) finding.Finding {
	found := finding.Finding{
		Rule: "allowlisted-launcher", Label: "admits a program that runs others or writes files",
		Fix: "Drop these programs from the list, or refuse each of these options.",
	}
	var phrases []string
	for _, entry := range list.Entries {
		name := strings.TrimSpace(strings.ReplaceAll(entry.Value, constant.Unknown, ""))
		runs, writes, always := sinks.Abilities(name)
		all := slices.Concat(runs, writes)
		left := a.unrefused(all, facts)
		if facts.Cleared&sinks.Option != 0 {
			left = slices.DeleteFunc(left, func(option string) bool { return strings.HasPrefix(option, "-") })
		}
		phrase := "`" + name + "`"
		switch {
		case slices.Contains(found.Hazards, name), len(left) == len(all) && a.isSingledOut(name, facts), !always && len(left) == 0:
			continue
		case len(left) < len(all) && len(left) > 0:
			phrase += " (still " + strings.Join(left, ", ") + ")"
		case !always:
			phrase += " (" + strings.Join(left[:min(len(left), 2)], ", ") + ")"
		}
		if phrases, found.Hazards = append(phrases, phrase), append(found.Hazards, name); len(phrases) == 1 {
			found.Witness, found.Related = sinks.Lookup(strings.Fields(name)[0]).Witness, declaration(entry, list, "`"+name+"` is listed")
			if len(left) < len(all) && len(left) > 0 || strings.Contains(name, " ") {
				found.Witness = strings.TrimSpace(name + " " + strings.Join(left[:min(len(left), 1)], ""))
			}
		}
	}
	if len(phrases) > 0 {
		found.Message = "the allowlist admits " + pass.List(phrases, 5) + ", which can run other programs or write files"
	}
	found.Related, found.Hazards = slices.Clip(found.Related), slices.Clip(found.Hazards)
	return found
}

// isSingledOut reports whether a program has a branch of its own, whose checks of its arguments could not be read.
func (a *Analyzer) isSingledOut(name string, facts guard.Facts) bool {
	return slices.ContainsFunc(facts.Notes(guard.Denylist), func(n *guard.Note) bool {
		return (len(n.Entries) <= 2 || vocabulary.Denies.In(n.List)) && slices.Contains(constant.Values(n.Entries), name)
	})
}

// loneAllowlists judges checks that decide whether a command needs approval, but lie on no path to a sink.
func (a *Analyzer) loneAllowlists() {
	var shell *pass.Flow
	judged := map[link.Ref]bool{}
	for _, f := range a.Flows {
		if shell == nil && f.Grammar == sinks.Shell && f.Position.Whole && !f.IsWeak() && f.Open&sinks.Operators != 0 {
			shell = f
		}
		for _, note := range f.Notes(guard.Allowlist, guard.OneOf) {
			judged[note.Test] = true
		}
	}
	if shell == nil {
		return
	}
	var lists []*guard.Note
	facts := map[link.Ref]guard.Facts{}
	for _, fn := range a.Funcs {
		for _, f := range a.commandChecks(fn) {
			for _, note := range f.Notes(guard.Allowlist) {
				if _, seen := facts[note.Test]; !seen && (vocabulary.Allows.In(note.List) || vocabulary.Allows.In(note.Test.Fn.ShortName())) && !judged[note.Test] && (len(note.Entries) == 0 || isAllowlist(note, false)) {
					lists = append(lists, note)
				}
				// A caller may split the command, or refuse operators, before it asks.
				facts[note.Test] = facts[note.Test].And(f)
			}
		}
	}
	for _, list := range lists {
		// Of a function's tests against one list, the one for a prefix is the hole.
		if !list.Prefix && slices.ContainsFunc(lists, func(other *guard.Note) bool { return other.Prefix && other.Test.Fn == list.Test.Fn }) {
			continue
		}
		first := len(a.Claims)
		a.allowlist(nil, []*guard.Note{list}, facts[list.Test], sinks.Operators&^facts[list.Test].Cleared)
		for _, c := range a.Claims[first:] {
			c.Related = append(c.Related, finding.Step{Span: shell.Sink.Span(), Text: "a tool gives the model's command to a shell"})
		}
	}
}

// commandChecks returns what a function establishes of the values in it that are called commands.
func (a *Analyzer) commandChecks(fn *link.Func) (all []guard.Facts) {
	if !vocabulary.Validator.In(fn.Name) && !vocabulary.Switch.In(fn.Name) && !vocabulary.Allows.In(fn.Name) && !slices.ContainsFunc(fn.Instrs, func(in ir.Instr) bool {
		return in.Op == ir.Global && strings.ToUpper(in.Name) == in.Name && vocabulary.Allows.In(in.Name)
	}) {
		return nil
	}
	for v := range fn.Instrs {
		r := link.Ref{Fn: fn, V: ir.Value(v)}
		name := r.Instr().Name
		if _, selector, ok := r.Step(); ok {
			name = selector
		} else if r.Instr().Op != ir.Param {
			continue
		}
		if vocabulary.Command.Is(name) {
			all = append(all, a.Guards.Outcomes(r, sinks.Shell)...)
		}
	}
	return all
}
