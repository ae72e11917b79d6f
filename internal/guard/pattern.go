package guard

import (
	"regexp"
	"regexp/syntax"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/agentlint/agentlint/internal/constant"
	"github.com/agentlint/agentlint/internal/limit"
	"github.com/agentlint/agentlint/internal/link"
	"github.com/agentlint/agentlint/internal/vocabulary"
	"github.com/agentlint/agentlint/sinks"
)

// A pattern is a regular expression. Both fields are nil if Go cannot read it.
type pattern struct {
	re   *regexp.Regexp
	tree *syntax.Regexp
}

// withoutLookArounds drops them. They only narrow what a pattern accepts, so that errs towards a wider alphabet.
func withoutLookArounds(source string) string {
	var kept strings.Builder
	depth := 0 // of brackets, inside one
	for _, token := range patternToken.FindAllString(source, -1) {
		switch {
		case depth == 0 && (len(token) < 3 || token[0] != '('):
			kept.WriteString(token)
		case token[0] == '(':
			depth++
		case token == ")":
			depth--
		}
	}
	return kept.String()
}

var patternToken = regexp.MustCompile(`(?s)\\.|\[\^?\]?(?:\\.|[^\]\\])*\]|\(\?<?[!=]|.`)

func (a *Analyzer) pattern(source string) *pattern {
	if a.patterns[source] == nil {
		p, plain := &pattern{}, withoutLookArounds(strings.ReplaceAll(source, `\Z`, `\z`))
		if tree, err := syntax.Parse(plain, syntax.Perl); err == nil && !strings.Contains(source, constant.Unknown) {
			p.tree = tree
			p.re, _ = regexp.Compile(plain)
		}
		a.patterns[source] = p
	}
	return a.patterns[source]
}

// finds returns the hazards that the pattern finds wherever they are.
func (p *pattern) finds() sinks.Hazard {
	if p.re == nil || p.re.MatchString("ab") {
		return 0
	}
	found := sinks.RuledOut(func(token string) bool {
		return p.re.MatchString("a"+token+"b") && p.re.MatchString("a"+token+"b)") && p.re.MatchString("a "+token+" b")
	})
	if p.re.MatchString("-b") && p.re.MatchString("--b") {
		found |= sinks.Dash
	}
	if p.re.MatchString("a/../b") && p.re.MatchString("../b") {
		found |= sinks.Parent | sinks.Symlink
	}
	if p.re.MatchString("/b") {
		found |= sinks.Absolute
	}
	return found
}

// removes returns the hazards that are gone when every match is removed.
func (p *pattern) removes() sinks.Hazard {
	if p.re == nil {
		return 0
	}
	return p.finds()&^(sinks.Dash|sinks.Absolute) | sinks.Outside(func(c rune) bool {
		return !p.re.MatchString("1"+string(c)+"1") && !p.re.MatchString("a"+string(c)+"a") || !p.re.MatchString(string(c))
	})
}

// Removed returns the hazards that replacing a pattern's matches takes out of a text.
func (a *Analyzer) Removed(source string) sinks.Hazard { return a.pattern(source).removes() }

// Admitted returns the hazards that a text cannot carry if a search for a pattern succeeds.
func (a *Analyzer) Admitted(source string) sinks.Hazard { return a.pattern(source).admits("search") }

// admits judges a pattern that covers the whole text by its alphabet.
func (p *pattern) admits(mode string) sinks.Hazard {
	if p.tree == nil || mode == "search" && !anchored(p.tree, 0) || mode != "full" && !anchored(p.tree, -1) {
		return 0
	}
	cleared := sinks.Outside(func(c rune) bool { return holds(p.tree, c) })
	if starts, _ := begins(p.tree, '-'); !starts {
		cleared |= sinks.Dash
	}
	if starts, _ := begins(p.tree, '/'); !starts {
		cleared |= sinks.Absolute
	}
	if !repeats(p.tree, '.') {
		cleared |= sinks.Parent | sinks.Symlink
	}
	return cleared
}

// repeats reports whether a match may hold a character twice in a row.
func repeats(re *syntax.Regexp, c rune) bool {
	switch re.Op {
	case syntax.OpLiteral:
		return strings.Contains(string(re.Rune), string([]rune{c, c}))
	case syntax.OpConcat, syntax.OpStar, syntax.OpPlus, syntax.OpRepeat:
		parts, after := re.Sub, false // after: an earlier part can end with it
		if re.Op != syntax.OpConcat {
			parts = []*syntax.Regexp{re.Sub[0], re.Sub[0]}
		}
		for _, part := range parts {
			starts, empty := begins(part, c)
			if after && starts {
				return true
			}
			after = after && empty || ends(part, c)
		}
	}
	return slices.ContainsFunc(re.Sub, func(sub *syntax.Regexp) bool { return repeats(sub, c) })
}

func ends(re *syntax.Regexp, c rune) bool {
	switch re.Op {
	case syntax.OpLiteral:
		return re.Rune[len(re.Rune)-1] == c
	case syntax.OpCharClass, syntax.OpAnyChar, syntax.OpAnyCharNotNL:
		return holds(re, c)
	case syntax.OpConcat:
		for _, part := range slices.Backward(re.Sub) {
			last := ends(part, c)
			if _, empty := begins(part, -1); last || !empty {
				return last
			}
		}
		return false
	}
	return slices.ContainsFunc(re.Sub, func(sub *syntax.Regexp) bool { return ends(sub, c) })
}

// anchored reports whether every match begins (side 0) or ends (side -1) with the text.
func anchored(re *syntax.Regexp, side int) bool {
	switch re.Op {
	case syntax.OpBeginText:
		return side == 0
	case syntax.OpEndText:
		return side < 0
	case syntax.OpConcat, syntax.OpCapture:
		return anchored(re.Sub[(side+len(re.Sub))%len(re.Sub)], side)
	case syntax.OpAlternate:
		return !slices.ContainsFunc(re.Sub, func(sub *syntax.Regexp) bool { return !anchored(sub, side) })
	}
	return false
}

func holds(re *syntax.Regexp, c rune) bool {
	switch re.Op {
	case syntax.OpLiteral:
		return slices.Contains(re.Rune, c) || re.Flags&syntax.FoldCase != 0 && slices.Contains(re.Rune, unicode.ToUpper(c))
	case syntax.OpCharClass:
		for i := 0; i < len(re.Rune); i += 2 {
			if re.Rune[i] <= c && c <= re.Rune[i+1] {
				return true
			}
		}
	case syntax.OpAnyChar, syntax.OpAnyCharNotNL:
		return c != '\n' || re.Op == syntax.OpAnyChar
	}
	return slices.ContainsFunc(re.Sub, func(sub *syntax.Regexp) bool { return holds(sub, c) })
}

// begins reports whether a match can start with a character, and whether it can be empty.
func begins(re *syntax.Regexp, c rune) (starts, empty bool) {
	switch re.Op {
	case syntax.OpLiteral:
		return re.Rune[0] == c, false
	case syntax.OpCharClass, syntax.OpAnyChar, syntax.OpAnyCharNotNL:
		return holds(re, c), false
	case syntax.OpConcat:
		for _, sub := range re.Sub {
			if starts, empty = begins(sub, c); starts || !empty {
				return starts, false
			}
		}
		return false, true
	}
	empty = len(re.Sub) == 0 || re.Op == syntax.OpStar || re.Op == syntax.OpQuest || re.Op == syntax.OpRepeat && re.Min == 0
	for _, sub := range re.Sub {
		s, e := begins(sub, c)
		starts, empty = starts || s, empty || e
	}
	return starts, empty
}

// prefixes returns the constant texts with which matches start, and whether those are the whole match.
func prefixes(re *syntax.Regexp) (texts []string, whole bool) {
	switch re.Op {
	case syntax.OpLiteral:
		return []string{strings.ToLower(string(re.Rune))}, true
	case syntax.OpBeginText, syntax.OpEmptyMatch, syntax.OpWordBoundary:
		return []string{""}, true
	case syntax.OpStar, syntax.OpPlus, syntax.OpCharClass:
		if holds(re, ' ') && !holds(re, 'a') {
			return []string{" "}, true
		}
	case syntax.OpCapture:
		return prefixes(re.Sub[0])
	case syntax.OpAlternate:
		whole = true
		for _, sub := range re.Sub {
			more, all := prefixes(sub)
			texts, whole = append(texts, more...), whole && all
		}
		return texts, whole
	case syntax.OpConcat:
		texts = []string{""}
		for _, sub := range re.Sub {
			tails, all := prefixes(sub)
			var joined []string
			for _, head := range texts {
				for _, tail := range tails {
					joined = append(joined, head+tail)
				}
			}
			if texts = joined; !all || len(texts) > limit.Members {
				return texts, false
			}
		}
		return texts, true
	}
	return []string{""}, false
}

// matches reads the test of a regular expression.
func (p *pass) matches(c *link.Call, matched bool) Facts {
	text, mode := c.Operand(1), c.Row.Value
	if !p.derives(text) {
		return Facts{}
	}
	sources := p.Strings(p.value(c.Operand(0).V))
	note := Note{Kind: Denylist, Test: c.Ref, Entries: known(sources), List: p.listName(c.Operand(0)), Pattern: true}
	if !matched {
		var facts Facts
		for _, source := range sources {
			if found := p.pattern(source.Value).finds(); mode == "search" {
				facts.Cleared |= found | p.pattern(source.Value).removes()&^sinks.Traversal
			} else {
				facts.Cleared |= found & sinks.Dash
			}
		}
		if p.family == sinks.Path {
			return p.searched(c.Ref, text, facts.Cleared)
		}
		return p.lift(text, "", p.noting(facts, note))
	}
	facts, listed := Facts{Cleared: sinks.Everything}, p.family == sinks.Shell
	note.Kind, note.Entries, note.Prefix, note.Pattern = Allowlist, nil, true, false
	for _, source := range sources {
		read := p.pattern(p.flags(c) + source.Value)
		if facts.Cleared &= read.admits(mode); read.tree == nil {
			continue
		}
		starts, _ := prefixes(read.tree)
		pinned := mode != "search" || anchored(read.tree, 0)
		for _, start := range starts {
			listed = listed && pinned && strings.TrimSpace(start) != ""
			note.Entries = append(note.Entries, constant.Text{Value: strings.TrimSpace(start), At: source.At})
			if pinned && p.family == sinks.URL && len(sources) == 1 && strings.Contains(source.Value, `\.`) && strings.Contains(source.Value, "://") {
				facts.Cleared |= sinks.Host
			}
		}
	}
	switch {
	case listed && (len(note.Entries) > 0 || vocabulary.Allows.In(note.List)):
		facts.Cleared, facts.Marks = facts.Cleared|sinks.Program|sinks.Dash, Listed
		facts = p.noting(facts, note)
	case facts.Cleared == 0 && p.pattern(sources[0].Value).tree == nil:
		facts = p.noting(facts, Note{Kind: Unread, Test: c.Ref})
	}
	return p.lift(text, "", facts)
}

var multiline = regexp.MustCompile(`\bre\.M(ULTILINE)?\b`)

// flags spells, as a pattern would, the flag of a test or of its compiled pattern that lets ^ and $ match inside the text.
func (p *pass) flags(c *link.Call) string {
	for _, d := range append(slices.Clone(p.Definitions(p.value(c.Operand(0).V))), p.value(c.V)) {
		if d.Call() != nil && multiline.MatchString(d.Span().Text()) {
			return "(?m)"
		}
	}
	return ""
}

// Captured returns the hazards that a numbered or named group of a pattern's matches cannot carry. The group "" stands for any.
func (a *Analyzer) Captured(source, group string) sinks.Hazard {
	whole := a.pattern(source).tree
	if whole == nil {
		return 0
	}
	cleared, found := sinks.Everything, false
	var visit func(re *syntax.Regexp)
	visit = func(re *syntax.Regexp) {
		if re.Op == syntax.OpCapture && (group == "" || group == re.Name || group == strconv.Itoa(re.Cap)) {
			cleared, found = cleared&(&pattern{tree: re}).admits("full"), true
		}
		for _, sub := range re.Sub {
			visit(sub)
		}
	}
	if visit(whole); !found {
		return a.pattern(source).admits("full")
	}
	return cleared
}
