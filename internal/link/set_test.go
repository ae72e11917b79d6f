package link

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/agentlint/agentlint/internal/limit"
)

func TestUnionsGrowUpToTheLimits(t *testing.T) {
	const objects = 3 * limit.Objects
	var table objectTable
	table.initObjects(0)
	for i := range objects {
		table.add(Object{Kind: []Kind{container, Function, Function}[i%3]})
	}
	random, sets := rand.New(rand.NewPCG(1, 1)), map[string]set{}
	members := func(s set) []set { return slices.Collect(table.singles(s)) }
	pool := []set{0}
	for range 3000 {
		a, b := pool[len(pool)-1-random.IntN(min(len(pool), 20))], pool[random.IntN(len(pool))]
		if random.IntN(2) == 0 {
			b = set(1 + random.IntN(objects))
		}
		if random.IntN(8) == 0 {
			a = 0
		}
		want := members(a)
		for _, one := range members(b) {
			containers := len(slices.DeleteFunc(slices.Clone(want), func(s set) bool { return !table.isContainer[s] }))
			if !slices.Contains(want, one) && len(want) < limit.Objects && (!table.isContainer[one] || containers < limit.Containers) {
				want = append(want, one)
			}
		}
		slices.Sort(want)
		got := table.union(a, b)
		if !slices.Equal(members(got), want) {
			t.Fatalf("%v and %v give %v, and not %v", members(a), members(b), members(got), want)
		}
		if known, seen := sets[fmt.Sprint(want)]; seen && known != got {
			t.Fatalf("%v has two numbers", want)
		}
		sets[fmt.Sprint(want)], pool = got, append(pool, got)
	}
	if !slices.ContainsFunc(pool, table.isFull) {
		t.Error("no set reached the limit")
	}
}
