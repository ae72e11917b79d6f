package driver

import (
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"testing"

	"github.com/agentlint/agentlint/internal/project"
)

func TestTheHeapGrowsToItsExpectedSizeAndThenSlowly(t *testing.T) {
	const mib = 1 << 20
	for _, c := range []struct{ live, expected, goal uint64 }{
		{4 * mib, 0, 132 * mib},
		{50 * mib, 600 * mib, 600 * mib},
		{512 * mib, 600 * mib, 640 * mib},
		{2000 * mib, 600 * mib, 2300 * mib},
	} {
		if goal := c.live + c.live*uint64(growth(c.live, c.expected))/100; goal != c.goal {
			t.Errorf("%d MiB live of %d expected: the goal is %d, and not %d", c.live/mib, c.expected/mib, goal/mib, c.goal/mib)
		}
	}
}

func TestTheReserveDoesNotRaiseTheGoal(t *testing.T) {
	defer debug.SetGCPercent(debug.SetGCPercent(100 * heapFloor / goFloor))
	collector.tuned = true
	defer func() { collector.tuned, collector.expected = false, 0 }()
	files := []*project.File{{Text: make([]byte, 16<<20)}}
	runtime.GC()
	ReserveHeap(files)
	goal := []metrics.Sample{{Name: "/gc/heap/goal:bytes"}}
	metrics.Read(goal)
	if got, want := goal[0].Value.Uint64(), uint64(heapPerByte*len(files[0].Text)); got < want*9/10 || got > want*11/10 {
		t.Errorf("the goal is %d MiB, and not about %d", got>>20, want>>20)
	}
}
