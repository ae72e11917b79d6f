package guard

import (
	"regexp"
	"slices"
	"strings"

	"github.com/agentlint/agentlint/internal/constant"
	"github.com/agentlint/agentlint/internal/guard/tree"
	"github.com/agentlint/agentlint/internal/limit"
	"github.com/agentlint/agentlint/internal/link"
	"github.com/agentlint/agentlint/internal/vocabulary"
	"github.com/agentlint/agentlint/sinks"
)

// Kind is a kind of check.
type Kind uint8

// The kinds.
const (
	OneOf       Kind = iota // the whole value is in a set
	Allowlist               // its first word, or a prefix, is
	Denylist                // it holds none of some words or patterns
	Containment             // it is compared with a root
	Dots                    // it is searched for ".."
	Syntax                  // its syntax tree passes a validator
	Unread                  // it passes a test that could not be read
)

func (k Kind) String() string {
	return [...]string{
		"a closed set", "a check of its start", "a denylist", "a comparison with a root", "a search for ..", "a check of its syntax", "a check that could not be read",
	}[k]
}

func (k Kind) peers() Mark {
	switch k {
	case OneOf, Allowlist, Denylist:
		return Listed
	case Containment, Dots:
		return Contained
	}
	return 0
}

// A Note describes one check.
type Note struct {
	Kind    Kind
	Test    link.Ref
	Entries []constant.Text // of a list; none if only the operator supplies it
	List    string          // the list's name
	Prefix  bool            // the entries are prefixes, not whole words
	Pattern bool            // the entries are regular expressions

	Root      link.Ref // what a containment compares with
	Form      PathForm // of the value that it compares
	Separated bool     // the comparison respects the boundary between names

	Flaws []tree.Flaw

	id      uint32
	alone   *noteSet
	refused map[string]bool
}

// isSame reports whether two notes of one test say the same.
func (n *Note) isSame(other *Note) bool {
	return n.Kind == other.Kind && n.Form == other.Form && slices.EqualFunc(n.Entries, other.Entries, func(a, b constant.Text) bool { return a.Value == b.Value }) &&
		slices.EqualFunc(n.Flaws, other.Flaws, func(a, b tree.Flaw) bool { return a.Message == b.Message })
}

// noting returns facts that record a check. Most comparisons are not about harm, and recording those would only keep queries apart.
func (p *pass) noting(f Facts, n Note) Facts {
	if n.Kind == Denylist && !vocabulary.Denies.In(n.List) && !slices.ContainsFunc(n.Entries, func(entry constant.Text) bool { return p.isHarmful(entry.Value, n.Pattern) }) {
		return f
	}
	return p.record(f, n)
}

var escapes = regexp.MustCompile(`\\[a-zA-Z]`)

// Spelled returns the words of a denylist's entry, without a pattern's escapes.
func Spelled(entry string) string { return escapes.ReplaceAllString(entry, " ") }

// A refused is one entry of a denylist, for one kind of sink.
type refused struct {
	family    sinks.Grammar
	entry     string
	isPattern bool
}

func (p *pass) isHarmful(entry string, isPattern bool) bool {
	key := refused{p.family, entry, isPattern}
	is, seen := p.harmful[key]
	if !seen {
		is = isHarmful(p.family, entry, isPattern)
		p.harmful[key] = is
	}
	return is
}

func isHarmful(family sinks.Grammar, entry string, isPattern bool) bool {
	switch family {
	case sinks.Shell:
		return strings.ContainsAny(entry, ";|&$`<>\n") || strings.HasPrefix(strings.TrimSpace(entry), "-") || isPattern && strings.Contains(entry, "-") ||
			sinks.Lookup(entry) != nil || vocabulary.HarmfulCommand.In(Spelled(entry))
	case sinks.Python:
		return strings.Contains(entry, "__") || !isPattern && strings.Contains(entry, "_") || vocabulary.HarmfulCode.In(Spelled(entry))
	}
	return false
}

func (a *Analyzer) record(f Facts, n Note) Facts {
	variants := a.notes[n.Test]
	at := slices.IndexFunc(variants, n.isSame)
	if at < 0 {
		added := new(n)
		added.id, added.refused = uint32(len(a.noteSets.byMembers)), map[string]bool{}
		added.alone = a.noteSets.intern([]*Note{added})
		at, variants = len(variants), append(variants, added)
		a.notes[n.Test] = variants
	}
	f.notes = f.notes.union(variants[at].alone)
	return f
}

// Notes returns the checks of some kinds that were passed, or all if no kind is named.
func (f Facts) Notes(kinds ...Kind) []*Note {
	var notes []*Note
	for _, n := range f.notes.list() {
		if len(kinds) == 0 || slices.Contains(kinds, n.Kind) {
			notes = append(notes, n)
		}
	}
	return notes
}

// keeping drops the notes that keep refuses.
func (f Facts) keeping(keep func(*Note) bool) Facts {
	if f.notes == nil {
		return f
	}
	kept := make([]*Note, 0, limit.Objects)
	for _, n := range f.notes.members {
		if keep(n) {
			kept = append(kept, n)
		}
	}
	if len(kept) < len(f.notes.members) {
		f.notes = f.notes.table.intern(kept)
	}
	return f
}
