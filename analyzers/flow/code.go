package flow

import (
	"fmt"
	"slices"
	"strings"

	"github.com/agentlint/agentlint/analyzers/pass"
	"github.com/agentlint/agentlint/internal/constant"
	"github.com/agentlint/agentlint/internal/finding"
	"github.com/agentlint/agentlint/internal/guard"
	"github.com/agentlint/agentlint/internal/guard/tree"
	"github.com/agentlint/agentlint/internal/ir"
	"github.com/agentlint/agentlint/internal/link"
	"github.com/agentlint/agentlint/internal/vocabulary"
	"github.com/agentlint/agentlint/sinks"
)

const (
	codeFix = "Take structured arguments and evaluate nothing. Else admit a closed grammar, or run the code in a confined process."
	treeFix = "Best: take (field, operator, value) and evaluate nothing. Next: %s. Last: run it with least privilege."
)

var holes = map[tree.Hole]struct{ rule, advice string }{
	tree.Attributes: {"ast-attribute-access", "refuse ast.Attribute everywhere, or admit a closed set of names"},
	tree.Callee:     {"ast-unchecked-callee", "refuse every callee that is not an allowed name"},
	tree.Denylist:   {"weak-code-sandbox", "admit a closed grammar, with closed sets of attributes and functions"},
}

func (a *Analyzer) code(f *pass.Flow) {
	if calls := a.interpreters[f.Sink]; calls != nil {
		a.interpreted(f, calls)
		return
	}
	reduced := a.reducesBuiltins(f.Sink)
	if validators := f.Notes(guard.Syntax); len(validators) > 0 {
		for _, note := range validators {
			a.claimFlaws(f, note.Flaws, reduced)
		}
		return
	}
	for _, note := range f.Notes(guard.Denylist) {
		if isDenylist(note, vocabulary.HarmfulCode) && !f.Position.Remote {
			a.Claim(f, note.Test, finding.Finding{
				Rule: "weak-code-sandbox", Message: "a denylist of words is all that stands before " + f.Sink.Name,
				Label: "any name can be built from pieces, or reached another way", Witness: `"im" + "port"`, Fix: codeFix,
			})
			return
		}
	}
	switch {
	case f.Grammar == sinks.Kernel && f.Position.Whole:
		a.unconfined(f)
	case reduced:
		a.plain(f, finding.Finding{
			Rule: "weak-code-sandbox", Message: "only reduced builtins stand between " + subject(f) + " and " + f.Sink.Name,
			Label: "any literal leads back to the interpreter's classes", Witness: "().__class__", Fix: codeFix,
		})
	default:
		a.injectedCode(f, f.Position)
	}
}

func (a *Analyzer) claimFlaws(f *pass.Flow, flaws []tree.Flaw, reducedBuiltins bool) {
	for _, flaw := range flaws {
		if hole := holes[flaw.Hole]; !flaw.NeedsBuiltins || !reducedBuiltins {
			a.Claim(f, flaw.At, finding.Finding{Rule: hole.rule, Message: flaw.Message, Label: flaw.Label, Witness: flaw.Witness, Fix: fmt.Sprintf(treeFix, hole.advice)})
		}
	}
}

func (a *Analyzer) injectedCode(f *pass.Flow, at *sinks.Position) {
	found := finding.Finding{Rule: "code-injection", Message: fmt.Sprintf("%s is evaluated by %s", subject(f), f.Sink.Name), Fix: codeFix}
	if !at.Whole {
		found.Message = fmt.Sprintf("%s is placed %s, and run by %s", subject(f), at.Where, f.Sink.Name)
		found.Fix = "Pass the value as data, in a variable or as JSON, and keep the program constant."
	}
	if at.Quote != "" {
		found.Witness = at.Quote + " + str(1) + " + at.Quote
	}
	a.plain(f, found)
}

// isDenylist tells a list that is meant to keep harm out from any other comparison.
func isDenylist(note *guard.Note, harmful *vocabulary.Term) bool {
	return vocabulary.Denies.In(note.List) || slices.ContainsFunc(note.Entries, func(entry constant.Text) bool {
		return entry.Value == "__" || harmful.In(guard.Spelled(entry.Value)) && (len(note.Entries) > 1 || !note.Prefix)
	})
}

// reducesBuiltins reports whether an eval's globals have a __builtins__ of their own.
func (a *Analyzer) reducesBuiltins(sink *sinks.Sink) bool {
	globals := sink.Call.First("1|globals")
	return globals.Valid() && slices.ContainsFunc(a.Selected(constant.Of(globals), "__builtins__"), func(v constant.Value) bool {
		return !strings.HasPrefix(strings.TrimLeft(strings.TrimPrefix(v.Span().Text(), "vars("), "_"), "builtins") && a.hasKey(globals, "__builtins__")
	})
}

// hasKey reports whether the key is spelled where the dict is built, since a computed key could be any.
func (a *Analyzer) hasKey(dict link.Ref, key string) bool {
	return slices.ContainsFunc(a.Members(constant.Of(dict)), func(t constant.Text) bool { return t.Value == key }) ||
		slices.ContainsFunc(a.Definitions(constant.Of(dict)), func(d constant.Value) bool { return d.Instr().Op == ir.Call && slices.Contains(d.Fn.Keys(d.V), key) })
}
