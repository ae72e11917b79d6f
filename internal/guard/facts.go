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

// Facts are what is known of a value at a point: the hazards that are ruled
// out on every way there, and the checks that were passed.
type Facts struct {
	Cleared sinks.Hazard
	Marks   Mark

	rank  rank
	notes string // one rune for each note, sorted, so that Facts can be compared
}

// A Mark records that some check of a kind was passed on every way.
type Mark uint8

// The marks.
const (
	Listed    Mark = 1 << iota // the first word, or a prefix, is on a list
	Contained                  // the path was compared with a root, or searched for ".."
	Approved                   // a person agreed
	Resolved                   // the address was tested, but the connection is not pinned to it
	every                      // the facts hold of each element of a list
)

// A rank says whether a way counts where it joins another: only the lowest do.
type rank uint8

const (
	ordinary    rank = iota
	consented        // a person saw this way, so an allowlist is judged by the other
	waived           // the operator switched the guard off, or there is no text
	unreachable      //
)

var (
	impossible = Facts{rank: unreachable}
	harmless   = Facts{Cleared: sinks.Everything, Marks: Listed | Contained}
)

// Unreachable reports whether no run gets to the point.
func (f Facts) Unreachable() bool { return f.rank == unreachable }

func (f Facts) says() bool { return f.Cleared != 0 || f.Marks != 0 || f.notes != "" }

// And returns the facts of passing both sets of checks.
func (f Facts) And(g Facts) Facts {
	return Facts{f.Cleared | g.Cleared, f.Marks | g.Marks, max(f.rank, g.rank), mergeNotes(f.notes, g.notes)}
}

// Settled drops what matters only inside one function.
func (f Facts) Settled() Facts {
	f.rank, f.Marks = ordinary, f.Marks&^every
	return f
}

func mergeNotes(a, b string) string {
	if a == "" || a == b || b == "" {
		return max(a, b)
	}
	ids := []rune(a + b)
	slices.Sort(ids)
	ids = slices.Compact(ids)
	return string(ids[:min(len(ids), limit.Objects)])
}

// or returns the facts where two ways join.
func (a *Analyzer) or(f, g Facts) Facts {
	if f.rank != g.rank || f == g {
		if f.rank < g.rank {
			return f
		}
		return g
	}
	// A check stays on record if the other way passed it too, or something that stands in for it.
	keep := func(own, other Facts) string {
		return a.filter(own, func(n *Note) bool {
			return strings.ContainsRune(other.notes, n.id) || other.Cleared == sinks.Everything || other.Marks&n.Kind.peers() != 0
		}).notes
	}
	return Facts{f.Cleared & g.Cleared, f.Marks & g.Marks, f.rank, mergeNotes(keep(f, g), keep(g, f))}
}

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

	id      rune
	refused map[string]bool
}

type noteKey struct {
	kind    Kind
	test    link.Ref
	variant string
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

func (p *pass) isHarmful(entry string, isPattern bool) bool {
	switch p.family {
	case sinks.Shell:
		return strings.ContainsAny(entry, ";|&$`<>\n") || strings.HasPrefix(strings.TrimSpace(entry), "-") || isPattern && strings.Contains(entry, "-") ||
			sinks.Lookup(entry) != nil || vocabulary.HarmfulCommand.In(Spelled(entry))
	case sinks.Python:
		return strings.Contains(entry, "__") || !isPattern && strings.Contains(entry, "_") || vocabulary.HarmfulCode.In(Spelled(entry))
	}
	return false
}

func (a *Analyzer) record(f Facts, n Note) Facts {
	key := noteKey{n.Kind, n.Test, strings.Join(constant.Values(n.Entries), "\x00") + string(rune(n.Form))}
	for _, flaw := range n.Flaws {
		key.variant += flaw.Message
	}
	if a.noteOf[key] == nil {
		n.id, n.refused = firstNote+rune(len(a.notes)), map[string]bool{}
		a.noteOf[key], a.notes = &n, append(a.notes, &n)
	}
	f.notes = mergeNotes(f.notes, string(a.noteOf[key].id))
	return f
}

const firstNote = 0x10000 // above the runes that a string cannot hold

// Notes returns the checks that some facts record.
func (a *Analyzer) Notes(f Facts, kinds ...Kind) []*Note {
	var notes []*Note
	for _, id := range f.notes {
		if n := a.notes[id-firstNote]; len(kinds) == 0 || slices.Contains(kinds, n.Kind) {
			notes = append(notes, n)
		}
	}
	return notes
}

func (a *Analyzer) filter(f Facts, keep func(*Note) bool) Facts {
	f.notes = strings.Map(func(id rune) rune {
		if keep(a.notes[id-firstNote]) {
			return id
		}
		return -1
	}, f.notes)
	return f
}
