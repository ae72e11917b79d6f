package model

import (
	"errors"
	"slices"
	"strings"
)

// Unknown starts the name of a member whose receiver could not be resolved.
const Unknown = "?"

// Segments splits a dotted name. A Go import path is one segment, whatever
// dots its host has: "os/exec.Cmd.Run" is os/exec, Cmd, Run.
func Segments(name string) []string {
	slash := strings.LastIndexByte(name, '/') + 1
	parts := strings.Split(name[slash:], ".")
	parts[0] = name[:slash] + parts[0]
	return parts
}

// Last returns the final segment of a dotted name.
func Last(name string) string { return name[strings.LastIndexByte(name, '.')+1:] }

// Expand lists the patterns that the {a,b} alternations in pattern stand for.
func Expand(pattern string) []string {
	open := strings.IndexByte(pattern, '{')
	if open < 0 {
		return []string{pattern}
	}
	choices, rest, closed := strings.Cut(pattern[open+1:], "}")
	if !closed {
		return []string{pattern}
	}
	var all []string
	tails := Expand(rest)
	for choice := range strings.SplitSeq(choices, ",") {
		for _, tail := range tails {
			all = append(all, pattern[:open]+strings.TrimSpace(choice)+tail)
		}
	}
	return all
}

func checkPattern(pattern string) error {
	for _, p := range Expand(pattern) {
		if strings.ContainsAny(p, "{}() \t") {
			return errors.New("is not a dotted name")
		}
		if slices.Contains(Segments(p), "") {
			return errors.New("has an empty segment")
		}
	}
	return nil
}

// Glob reports whether s matches a pattern in which * is any run of bytes.
func Glob(pattern, s string) bool {
	star := strings.IndexByte(pattern, '*')
	if star < 0 {
		return pattern == s
	}
	tail := strings.TrimLeft(pattern[star:], "*")
	s, ok := strings.CutPrefix(s, pattern[:star])
	if !ok || tail == "" {
		return ok
	}
	for i := range len(s) + 1 {
		if Glob(tail, s[i:]) {
			return true
		}
	}
	return false
}

func matchSegments(pattern, name []string) bool {
	for len(pattern) > 0 {
		if pattern[0] == "**" {
			for i := range len(name) + 1 {
				if matchSegments(pattern[1:], name[i:]) {
					return true
				}
			}
			return false
		}
		if len(name) == 0 || !Glob(pattern[0], name[0]) {
			return false
		}
		pattern, name = pattern[1:], name[1:]
	}
	return len(name) == 0
}

// A Table finds the rows whose patterns match a name.
type Table[T any] struct {
	byLast map[string][]indexed[T]
	// Patterns with a star in the last segment go by the first, or by "" if that has one too.
	byFirst map[string][]indexed[T]
	tops    map[string]bool
	lengths [256]uint64 // of the keys of byLast, by their first byte
	bit     tableSet    // in its catalogue's sieve
}

type indexed[T any] struct {
	segments []string
	loose    bool // the pattern began with "?."
	row      T
}

// Add files a row under each of its patterns.
func (x *Table[T]) Add(patterns []string, row T) {
	if x.byLast == nil {
		x.byLast, x.byFirst, x.tops = map[string][]indexed[T]{}, map[string][]indexed[T]{}, map[string]bool{}
	}
	for _, pattern := range patterns {
		for _, p := range Expand(pattern) {
			e := indexed[T]{segments: Segments(p), row: row}
			if e.segments[0] == Unknown {
				e.segments[0], e.loose = "**", true
			}
			first, last := e.segments[0], e.segments[len(e.segments)-1]
			if strings.Contains(first, "*") {
				first = ""
			}
			if x.tops[first] = true; strings.Contains(last, "*") {
				x.byFirst[first] = append(x.byFirst[first], e)
			} else {
				x.byLast[last] = append(x.byLast[last], e)
				x.lengths[last[0]] |= 1 << (len(last) % 64)
			}
		}
	}
}

// A Name is a dotted name, split once for many look-ups.
type Name struct {
	segments     []string
	outside      bool
	skipped      tableSet // those that the sieve has ruled out
	found, exact int      // rows that the look-ups have returned
}

// NewName prepares a name; outside is false for a project's own definition.
func NewName(name string, outside bool) *Name {
	return &Name{segments: Segments(name), outside: outside}
}

// Find returns the rows for a name. Loose rows, which accept any receiver,
// count only for a member from outside the project that no other row knows.
// A row such as **.invoke knows no more than they do, so it does not hide them.
func (x *Table[T]) Find(name *Name) []T {
	if name.skipped&x.bit != 0 {
		return nil
	}
	var exact, loose []T
	known := false
	member := name.outside && name.segments[0] != "builtins"
	for _, list := range [][]indexed[T]{x.byLast[name.segments[len(name.segments)-1]], x.byFirst[name.segments[0]], x.byFirst[""]} {
		for _, e := range list {
			switch {
			case e.loose && !member, !matchSegments(e.segments, name.segments):
			case e.loose:
				loose = append(loose, e.row)
			default:
				exact = append(exact, e.row)
				known = known || len(e.segments) != 2 || e.segments[0] != "**"
			}
		}
	}
	name.found, name.exact = name.found+len(exact)+len(loose), name.exact+len(exact)
	if known {
		return exact
	}
	return append(exact, loose...)
}

// Knows reports whether some pattern ends in exactly this segment.
func (x *Table[T]) Knows(last string) bool {
	return last != "" && x.lengths[last[0]]&(1<<(len(last)%64)) != 0 && len(x.byLast[last]) > 0
}
