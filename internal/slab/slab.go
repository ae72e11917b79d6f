// Package slab hands out many small values from few allocations. One value
// keeps its whole chunk alive, so it suits those that live equally long. It is
// not a public API.
package slab

// Chunks double up to this many values, so that a slab which is little used wastes little.
const largest = 1024

// Of is a source of zeroed values. The zero Of is ready. It is not safe for concurrent use.
type Of[T any] struct {
	free []T
	size int // of the last chunk
}

// Make returns n values, with no room to append to, or nil if n is 0.
func (s *Of[T]) Make(n int) []T {
	switch {
	case n == 0:
		return nil
	case n <= len(s.free):
	case n > largest/8:
		return make([]T, n)
	default:
		s.size = min(max(2*s.size, n, 8), largest)
		s.free = make([]T, s.size)
	}
	values := s.free[:n:n]
	s.free = s.free[n:]
	return values
}

// New returns a pointer to a copy of v.
func (s *Of[T]) New(v T) *T {
	p := &s.Make(1)[0]
	*p = v
	return p
}

// Clone returns a copy of some values, or nil if there are none.
func (s *Of[T]) Clone(values []T) []T {
	copied := s.Make(len(values))
	copy(copied, values)
	return copied
}
