package flow

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/agentlint/agentlint/analyzers/pass"
	"github.com/agentlint/agentlint/internal/constant"
	"github.com/agentlint/agentlint/internal/finding"
	"github.com/agentlint/agentlint/internal/guard"
	"github.com/agentlint/agentlint/internal/vocabulary"
	"github.com/agentlint/agentlint/sinks"
)

const argvFix = "Split the command once, check that list, and run the same list with no shell."

// The ids of Agent Threat Rule ATR-2026-01615.
var escapeReferences = []string{"ATR-2026-01615", "OWASP LLM06:2025", "OWASP ASI03:2026", "ATLAS AML.T0050", "ATT&CK T1611"}

func (a *Analyzer) command(f *pass.Flow) {
	at := f.Position
	if lists := a.allowlists(f); len(lists) > 0 {
		a.allowlist(f, lists, f.Facts, f.Open&sinks.Operators)
		return
	}
	if f.Open == 0 {
		return
	}
	if at.Whole || f.Open&sinks.Operators != 0 {
		if note := a.commandDenylist(f); note != nil && f.Marks&guard.Approved == 0 && (!at.Whole || !at.Remote) {
			a.denylist(f, note)
			return
		}
	}
	switch {
	case at.Whole:
		a.unconfined(f)
	case f.Open&sinks.Operators != 0:
		a.injectedShell(f)
	case at.Word != nil && at.Word.Grammar.Family() == sinks.Python:
		a.injectedCode(f, at.Word)
	case at.Word != nil && at.Word.Grammar == sinks.Path:
		a.path(f)
	default:
		a.injectedArgument(f)
	}
}

func (a *Analyzer) injectedShell(f *pass.Flow) {
	at, open := f.Position, f.Open&sinks.Operators
	found := finding.Finding{
		Rule: "shell-injection", Message: fmt.Sprintf("%s is placed %s", subject(f), at.Where), Hazards: open.Names(),
		Witness: "x" + at.Quote + open.Witness(), Fix: "Pass a list of arguments and use no shell, or quote the text as one bare word.",
	}
	if at.Quote == `"` && open&sinks.Substitution != 0 {
		found.Witness = "$(id)"
	}
	if f.Misquoted {
		found.Message += ", where its quoting does not hold"
		found.Fix = "Quote the text for a POSIX shell, and put no quotes of your own around it. Better: use no shell."
	}
	if at.Remote && strings.Contains(at.Outer, "ssh") {
		found.Message += "; the shell on the other side of `ssh` reads the words again"
		found.Fix = "Quote the text once for each shell that reads it: the remote one, and the local one if there is one."
	}
	a.plain(f, escaping(f, found))
}

// escaping says so if the operators that get through are read by the host's shell, outside a sandbox.
func escaping(f *pass.Flow, found finding.Finding) finding.Finding {
	if at := f.Position; at.Wrapper != "" && at.Outer == "" && !at.Remote && f.Open&sinks.Chaining != 0 {
		found.Message += fmt.Sprintf("; the host's shell reads it before `%s` does, so it can leave the sandbox", at.Wrapper)
		found.References = escapeReferences
	}
	return found
}

func (a *Analyzer) injectedArgument(f *pass.Flow) {
	at := f.Position
	if at.Word != nil {
		at = at.Word
	}
	options := a.unrefused(at.Options(at.Many || f.Open&sinks.Option != 0), f.Facts)
	found := finding.Finding{
		Rule: "argument-injection", Hazards: options,
		Message: fmt.Sprintf("%s can become an option of `%s`, such as %s", subject(f), at.Title(), pass.List(pass.Quoted(options[:min(len(options), 3)]), 3)),
		Fix:     "Put `--` before the text, or refuse a leading dash.",
	}
	switch {
	case f.Open&(sinks.Dash|sinks.Option) == 0:
		found.Message, found.Hazards = fmt.Sprintf("%s is part of an option with which `%s` runs a program", subject(f), at.Title()), nil
		found.Fix = "Choose the option and its value from a fixed set."
	case len(options) == 0:
		return
	default:
		found.Witness = options[0]
	}
	a.plain(f, found)
}

// unrefused returns the options that no denylist on the way names.
func (a *Analyzer) unrefused(options []string, facts guard.Facts) []string {
	var left []string
	denylists := facts.Notes(guard.Denylist)
	for _, option := range options {
		if !slices.Contains(left, option) && !slices.ContainsFunc(denylists, func(n *guard.Note) bool { return a.Guards.Refuses(n, option) }) {
			left = append(left, option)
		}
	}
	return left
}

func (a *Analyzer) commandDenylist(f *pass.Flow) *guard.Note {
	var best *guard.Note
	for _, note := range f.Notes(guard.Denylist) {
		refusesOperator := slices.ContainsFunc(note.Entries, func(entry constant.Text) bool {
			return sinks.Without(entry.Value)&sinks.Operators != 0 || note.Pattern && a.Guards.Removed(entry.Value)&sinks.Operators != 0
		})
		if (refusesOperator && f.Open&sinks.Operators != 0 || isDenylist(note, vocabulary.HarmfulCommand)) && (best == nil || precedes(note, best)) && !a.isOptional(f, note) {
			best = note
		}
	}
	return best
}

// precedes orders checks as a reader meets them, longer lists first.
func precedes(a, b *guard.Note) bool {
	return cmp.Or(min(len(b.Entries), 2)-min(len(a.Entries), 2), int(a.Test.Fn.ID-b.Test.Fn.ID), int(a.Test.V-b.Test.V)) < 0
}

func (a *Analyzer) denylist(f *pass.Flow, note *guard.Note) {
	open := f.Open & sinks.Operators
	found := finding.Finding{
		Rule: "command-denylist", Message: "a denylist is all that stands before the command runs", Label: "refuses only what it names",
		Hazards: open.Names(), Witness: "ls" + open.Witness(),
		Fix: "Allow a short list of programs and run them with no shell, or confine the process.",
	}
	if open != 0 && open != sinks.Operators {
		found.Message = "a denylist stands before a shell, and lets " + operators(open) + " through"
	} else if f.Position.Whole {
		found.Witness = "env ls"
	}
	a.Claim(f, note.Test, escaping(f, found))
}

func operators(open sinks.Hazard) string {
	names := open.Names()
	for i, name := range names {
		if !unicode.IsLetter(rune(name[0])) {
			names[i] = "`" + name + "`"
		}
	}
	return pass.List(names, len(names))
}
