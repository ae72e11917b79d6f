package parallel

import "sync"

// A Memo remembers the results of a pure function. The zero Memo is ready, and safe for concurrent use.
type Memo[K comparable, V any] struct {
	lock   sync.RWMutex
	values map[K]V
}

// Get returns the value for a key. Callers that compute it at once all get the first result.
func (m *Memo[K, V]) Get(key K, compute func() V) V {
	m.lock.RLock()
	value, seen := m.values[key]
	m.lock.RUnlock()
	if seen {
		return value
	}
	value = compute()
	m.lock.Lock()
	defer m.lock.Unlock()
	if first, seen := m.values[key]; seen {
		return first
	}
	if m.values == nil {
		m.values = map[K]V{}
	}
	m.values[key] = value
	return value
}
