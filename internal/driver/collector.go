package driver

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"

	"github.com/agentlint/agentlint/internal/project"
)

const (
	// heapFloor is the size below which collecting costs more than the memory is worth.
	heapFloor = 128 << 20
	// leastGrowth is in percent. Most of a large heap is IR that lives to the
	// end, so Go's usual doubling would mostly be waste.
	leastGrowth = 15
	// heapPerByte is how much heap a byte of source takes in a large project.
	heapPerByte = 20
	// leastHeap is the size below which preparing the heap takes longer than it saves.
	leastHeap = 512 << 10
	// goFloor is the runtime's own smallest heap goal, which it scales by the percentage.
	goFloor = 4 << 20
)

// TuneCollector sets the process's garbage collector for one run, unless the user has.
func TuneCollector() {
	if os.Getenv("GOGC") == "" && os.Getenv("GOMEMLIMIT") == "" {
		retune(struct{}{})
	}
}

// ReserveHeap prepares the memory that analysing some files will take, until stop is called.
func ReserveHeap(files []*project.File, jobs int) (stop func()) {
	size := 0
	for _, file := range files {
		size += heapPerByte * len(file.Text)
	}
	if size < leastHeap {
		return func() {}
	}
	return prepareHeap(size+heapFloor/2, jobs > 1)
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
