package parallel_test

import (
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/agentlint/agentlint/internal/parallel"
)

func TestCollectKeepsTheOrder(t *testing.T) {
	var pieces, want []int
	for i := range 500 {
		pieces, want = append(pieces, i), append(want, slices.Repeat([]int{i}, i%3)...)
	}
	for _, jobs := range []int{0, 1, 2, 1000} {
		if got := parallel.Collect(jobs, pieces, func(i int) []int { return slices.Repeat([]int{i}, i%3) }); !slices.Equal(got, want) {
			t.Errorf("with %d jobs: %v", jobs, got)
		}
	}
}

func TestEachWorkerHasOneState(t *testing.T) {
	var states atomic.Int32
	parallel.Workers(3, 1000, func(pieces *int, _ int) {
		if *pieces++; *pieces == 1 {
			states.Add(1)
		}
	})
	if n := states.Load(); n < 1 || n > 3 {
		t.Errorf("3 jobs had %d states", n)
	}
}

func TestAPanicReachesTheCaller(t *testing.T) {
	defer func() {
		if cause := fmt.Sprint(recover()); !strings.HasPrefix(cause, "broken\n") {
			t.Errorf("got %s", cause)
		}
	}()
	failed := make(chan struct{})
	parallel.Do(2, func() { <-failed }, func() {
		defer close(failed)
		panic("broken")
	})
}

func TestMemoGivesAllCallersOneValue(t *testing.T) {
	var memo parallel.Memo[int, *int]
	got := make([]*int, 1000)
	parallel.Each(8, len(got), func(i int) { got[i] = memo.Get(i/10, func() *int { return new(i / 10) }) })
	for i, value := range got {
		if value != got[i/10*10] || *value != i/10 {
			t.Fatalf("caller %d has a value of its own, %d", i, *value)
		}
	}
}
