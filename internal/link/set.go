package link

import (
	"slices"

	"github.com/agentlint/agentlint/internal/intmap"
	"github.com/agentlint/agentlint/internal/limit"
)

// A set is an interned, sorted list of objects. Zero is the empty one. Most have
// one member, and are that object's number; the others are negative.
type set int32

// A setTable holds no pointers, so the collector passes it over.
type setTable struct {
	isContainer []bool                // by object
	lists       []set                 // each set of several, as its length and then its members
	byHash      intmap.Of[int32, set] // a collision takes the next key
}

// several returns the members of a negative set.
func (t *setTable) several(s set) []set {
	at := int(-s)
	return t.lists[at : at+int(t.lists[at-1])]
}

func (t *setTable) isFull(s set) bool { return s < 0 && len(t.several(s)) == limit.Objects }

// first returns the set of a set's first member.
func (t *setTable) first(s set) set {
	if s < 0 {
		return t.lists[-s]
	}
	return s
}

// singles yields each member of a set, as a set of its own.
func (t *setTable) singles(s set) func(func(set) bool) {
	return func(yield func(set) bool) {
		if s > 0 {
			yield(s)
		} else if s < 0 {
			for _, one := range t.several(s) {
				if !yield(one) {
					return
				}
			}
		}
	}
}

func (t *setTable) intern(members []set) set {
	var hash uint64
	for _, one := range members {
		hash = (hash + uint64(one)) * 0x9e3779b97f4a7c15
		hash ^= hash >> 29
	}
	key := int32(hash >> 34)
	for ; t.byHash.Get(key) != 0; key++ {
		if s := t.byHash.Get(key); slices.Equal(t.several(s), members) {
			return s
		}
	}
	s := set(-len(t.lists) - 1)
	t.lists = append(append(t.lists, set(len(members))), members...)
	t.byHash.Set(key, s)
	return s
}

// union adds b to a as far as the limits allow. It never drops a member of a, so cells only grow.
func (t *setTable) union(a, b set) set {
	if a == 0 {
		return b
	} else if a == b || b == 0 {
		return a
	}
	return t.merge(a, b)
}

func (t *setTable) merge(a, b set) set {
	if t.isFull(a) || a < 0 && b > 0 && slices.Contains(t.several(a), b) {
		return a
	}
	sum := sum{set: a}
	sum.add(t, b)
	return sum.result(t)
}

// A sum is a union of many sets, which interns only its result.
type sum struct {
	set        set // the result, until a second set adds to it
	size       int
	containers int
	members    [limit.Objects]set
}

func (s *sum) add(t *setTable, more set) {
	switch {
	case more == 0 || more == s.set || s.size == limit.Objects:
		return
	case s.size > 0:
	case s.set == 0:
		s.set = more
		return
	default:
		for one := range t.singles(s.set) {
			if s.members[s.size], s.size = one, s.size+1; t.isContainer[one] {
				s.containers++
			}
		}
	}
	at := 0
	if more > 0 {
		at, _ = slices.BinarySearch(s.members[:s.size], more)
	}
	for one := range t.singles(more) {
		for at < s.size && s.members[at] < one {
			at++
		}
		if at < s.size && s.members[at] == one || s.size == limit.Objects {
			continue
		}
		if t.isContainer[one] {
			if s.containers == limit.Containers {
				continue
			}
			s.containers++
		}
		copy(s.members[at+1:s.size+1], s.members[at:s.size])
		s.members[at], s.size, s.set = one, s.size+1, 0
	}
}

func (s *sum) result(t *setTable) set {
	if s.set != 0 || s.size == 0 {
		return s.set
	}
	return t.intern(s.members[:s.size])
}
