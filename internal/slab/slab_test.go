package slab

import (
	"slices"
	"testing"
)

func TestValuesAreZeroedAndApart(t *testing.T) {
	var s Of[int]
	var all [][]int
	for n := range 3 * largest / 8 {
		values := s.Make(n)
		if !slices.Equal(values, make([]int, n)) || cap(values) != n {
			t.Fatalf("Make(%d) gives %v, with room for %d", n, values, cap(values))
		}
		copy(values, slices.Repeat([]int{n}, n))
		all = append(all, values, s.Clone(values))
		if *s.New(-n) != -n {
			t.Fatalf("New(%d) does not copy its value", -n)
		}
	}
	for _, values := range all {
		if n := len(values); !slices.Equal(values, slices.Repeat([]int{n}, n)) {
			t.Fatalf("the values of length %d have become %v", n, values)
		}
	}
}
