package guard

import (
	"github.com/agentlint/agentlint/sinks"
)

// Facts are what is known of a value at a point: the hazards that are ruled
// out on every way there, and the checks that were passed.
// The fields leave no padding, which makes them a quick key.
type Facts struct {
	Cleared sinks.Hazard
	Marks   Mark

	rank  rank
	notes *noteSet
}

// A Mark records that some check of a kind was passed on every way.
type Mark uint16

// The marks.
const (
	Listed    Mark = 1 << iota // the first word, or a prefix, is on a list
	Contained                  // the path was compared with a root, or searched for ".."
	Approved                   // a person agreed
	Resolved                   // the address was tested, but the connection is not pinned to it
	every                      // the facts hold of each element of a list
)

// A rank says whether a way counts where it joins another: only the lowest do.
type rank uint16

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

func (f Facts) says() bool { return f.Cleared != 0 || f.Marks != 0 || f.notes != nil }

// And returns the facts of passing both sets of checks.
func (f Facts) And(g Facts) Facts {
	return Facts{f.Cleared | g.Cleared, f.Marks | g.Marks, max(f.rank, g.rank), f.notes.union(g.notes)}
}

// Settled drops what matters only inside one function.
func (f Facts) Settled() Facts {
	f.rank, f.Marks = ordinary, f.Marks&^every
	return f
}

// or returns the facts where two ways join.
func or(f, g Facts) Facts {
	if f.rank != g.rank || f == g {
		if f.rank < g.rank {
			return f
		}
		return g
	}
	// A check stays on record if the other way passed it too, or something that stands in for it.
	keep := func(own, other Facts) *noteSet {
		if own.notes == other.notes || other.Cleared == sinks.Everything {
			return own.notes
		}
		return own.keeping(func(n *Note) bool { return other.Marks&n.Kind.peers() != 0 || other.notes.has(n) }).notes
	}
	return Facts{f.Cleared & g.Cleared, f.Marks & g.Marks, f.rank, keep(f, g).union(keep(g, f))}
}
