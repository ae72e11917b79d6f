package intmap

import (
	"math"
	"math/rand/v2"
	"testing"
)

func TestAgreesWithABuiltInMap(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	var got Of[int64, int]
	for _, size := range []int{0, 1, 5000, 3, 3, 700} {
		got.Clear()
		want := map[int64]int{}
		for i := range 4 * size {
			key := []int64{0, math.MaxInt64, random.Int64N(int64(size)), random.Int64N(int64(size)) << 32}[random.IntN(4)]
			wanted, has := want[key]
			if value, found := got.Lookup(key); value != wanted || found != has {
				t.Fatalf("size %d: key %d has %d, %v, and not %d, %v", size, key, value, found, wanted, has)
			}
			got.Set(key, i)
			want[key] = i
		}
		for key, value := range want {
			if got.Get(key) != value {
				t.Fatalf("size %d: key %d has %d, and not %d", size, key, got.Get(key), value)
			}
		}
		if _, found := got.Lookup(1 << 62); found || got.size != len(want) {
			t.Fatalf("size %d: the map has %d keys, and not %d", size, got.size, len(want))
		}
	}
}
