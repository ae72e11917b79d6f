package driver

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

const (
	// heapFloor is the size below which collecting costs more than the memory is worth.
	heapFloor = 128 << 20
	// leastGrowth is in percent. Most of a large heap is IR that lives to the
	// end, so Go's usual doubling would mostly be waste.
	leastGrowth = 50
	// goFloor is the runtime's own smallest heap goal, which it scales by the percentage.
	goFloor = 4 << 20
)

// TuneCollector sets the process's garbage collector for one run, unless the user has.
func TuneCollector() {
	if os.Getenv("GOGC") == "" && os.Getenv("GOMEMLIMIT") == "" {
		preferHugePages(heapFloor)
		retune(struct{}{})
	}
}

// retune runs after each collection.
func retune(struct{}) {
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	debug.SetGCPercent(growth(live[0].Value.Uint64()))
	runtime.AddCleanup(new(*byte), retune, struct{}{})
}

// growth returns the percentage by which a heap of live bytes may grow before the next collection.
func growth(live uint64) int {
	return int(max(100*heapFloor/max(live, goFloor), leastGrowth))
}
