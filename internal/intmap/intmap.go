// Package intmap is a map for small keys that are numbers. A look-up touches
// one line of memory where a built-in map touches several, and those misses
// are what linking mostly waits for. It is not a public API.
package intmap

import "math/bits"

// Of maps keys that are not negative to values. The zero Of is empty, and ready.
type Of[K ~int32 | ~int64, V any] struct {
	entries []entry[K, V] // a power of two, at most three quarters in use
	size    int
}

type entry[K, V any] struct {
	key   K // plus one, so that zero is a free entry
	value V
}

// find returns a key's entry, or the free one where it belongs.
func (m *Of[K, V]) find(key K) *entry[K, V] {
	mask := uint64(len(m.entries) - 1)
	for at := uint64(key) * 0x9e3779b97f4a7c15 >> (bits.LeadingZeros64(mask) & 63); ; at = (at + 1) & mask {
		if e := &m.entries[at]; e.key == key+1 || e.key == 0 {
			return e
		}
	}
}

// Lookup returns a key's value, and whether it has one.
func (m *Of[K, V]) Lookup(key K) (value V, found bool) {
	if m.size == 0 {
		return value, false
	}
	e := m.find(key)
	return e.value, e.key != 0
}

// Get returns a key's value, or the zero V.
func (m *Of[K, V]) Get(key K) V {
	value, _ := m.Lookup(key)
	return value
}

// Set gives a key a value.
func (m *Of[K, V]) Set(key K, value V) {
	if 4*m.size >= 3*len(m.entries) {
		old := m.entries
		m.entries = make([]entry[K, V], max(2*len(old), 4))
		for _, e := range old {
			if e.key != 0 {
				*m.find(e.key - 1) = e
			}
		}
	}
	e := m.find(key)
	if e.key == 0 {
		m.size++
	}
	e.key, e.value = key+1, value
}

// Clear empties the map. It keeps the memory if much of it was in use, so that one large use does not tax the small ones after it.
func (m *Of[K, V]) Clear() {
	if len(m.entries) > max(256, 8*m.size) {
		m.entries = nil
	}
	clear(m.entries)
	m.size = 0
}
