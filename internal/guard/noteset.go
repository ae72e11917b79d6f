package guard

import (
	"cmp"
	"encoding/binary"
	"slices"

	"github.com/agentlint/agentlint/internal/limit"
)

// A noteSet is interned, so that Facts can be compared. The empty one is nil.
type noteSet struct {
	members []*Note // in the order of their ids
	id      uint32
	table   *noteSets
}

type noteSets struct {
	byMembers map[string]*noteSet
	unions    map[uint64]*noteSet
}

func (t *noteSets) intern(members []*Note) *noteSet {
	if len(members) == 0 {
		return nil
	}
	key := make([]byte, 0, 4*limit.Objects)
	for _, n := range members {
		key = binary.LittleEndian.AppendUint32(key, n.id)
	}
	s := t.byMembers[string(key)]
	if s == nil {
		s = &noteSet{append([]*Note(nil), members...), uint32(len(t.byMembers)), t}
		t.byMembers[string(key)] = s
	}
	return s
}

func (s *noteSet) list() []*Note {
	if s == nil {
		return nil
	}
	return s.members
}

func (s *noteSet) has(n *Note) bool { return slices.Contains(s.list(), n) }

func (s *noteSet) union(other *noteSet) *noteSet {
	if other == nil || s == other {
		return s
	}
	return other.with(s)
}

// with keeps the earliest notes, if there are too many.
func (s *noteSet) with(other *noteSet) *noteSet {
	if other == nil {
		return s
	}
	pair := uint64(min(s.id, other.id))<<32 | uint64(max(s.id, other.id))
	both := s.table.unions[pair]
	if both == nil {
		members := slices.Concat(s.members, other.members)
		slices.SortFunc(members, func(a, b *Note) int { return cmp.Compare(a.id, b.id) })
		members = slices.Compact(members)
		both = s.table.intern(members[:min(len(members), limit.Objects)])
		s.table.unions[pair] = both
	}
	return both
}
