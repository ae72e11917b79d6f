package model

import "strings"

// A sieve tells, by a name's first and last segments, which tables may have a row for it. For most names none does.
type sieve struct {
	firsts, lasts map[string]tableSet
	globs         []glob // of the patterns that have a star in both
}

// A tableSet has a bit for each table.
type tableSet uint16

type glob struct {
	first, last string
	table       tableSet
}

func (x *Table[T]) addTo(s *sieve, bit tableSet) {
	if x.bit = bit; s.lasts == nil {
		s.firsts, s.lasts = map[string]tableSet{}, map[string]tableSet{}
	}
	for last := range x.byLast {
		s.lasts[last] |= bit
	}
	for first := range x.byFirst {
		s.firsts[first] |= bit
	}
	for _, e := range x.byFirst[""] {
		s.globs = append(s.globs, glob{e.segments[0], e.segments[len(e.segments)-1], bit})
	}
}

func (s *sieve) tables(name string) tableSet {
	slash := strings.LastIndexByte(name, '/') + 1
	first, last := name, name
	if dot := strings.IndexByte(name[slash:], '.'); dot >= 0 {
		first, last = name[:slash+dot], Last(name)
	}
	tables := s.lasts[last] | s.firsts[first]
	for _, g := range s.globs {
		if Glob(g.last, last) && Glob(g.first, first) {
			tables |= g.table
		}
	}
	return tables
}
