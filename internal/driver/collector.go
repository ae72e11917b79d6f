package driver

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"sync"

	"github.com/agentlint/agentlint/internal/project"
)

const (
	// heapFloor is the size below which collecting costs more than the memory is worth.
	heapFloor = 128 << 20
	// leastGrowth is in percent. Most of a large heap is IR that lives to the
	// end, so Go's usual doubling would mostly be waste.
	leastGrowth = 15
	// heapPerByte is how much heap a byte of source takes by the end of a run. Collecting sooner would not lower the peak.
	heapPerByte = 14
	// leastHeap is the size below which preparing the heap takes longer than it saves.
	leastHeap = 512 << 10
	// goFloor is the runtime's own smallest heap goal, which it scales by the percentage.
	goFloor = 4 << 20
)

// collector orders the changes of a setting that the whole process shares.
var collector struct {
	sync.Mutex
	tuned    bool
	expected uint64 // bytes of heap at the end of the run
}

// TuneCollector sets the process's garbage collector for one run, unless the user has.
func TuneCollector() {
	if os.Getenv("GOGC") == "" && os.Getenv("GOMEMLIMIT") == "" {
		collector.tuned = true
		afterCollection(struct{}{})
	}
}

// ReserveHeap prepares the memory that analysing some files will take.
func ReserveHeap(files []*project.File) {
	size := 0
	for _, file := range files {
		size += heapPerByte * len(file.Text)
	}
	if size < leastHeap || !collector.tuned {
		return
	}
	collector.Lock()
	defer collector.Unlock()
	debug.SetGCPercent(-1) // a collection that saw the reserve alive would set the next one's goal by it
	collector.expected = uint64(size)
	prepareHeap(size + heapFloor)
	retune()
}

func afterCollection(struct{}) {
	collector.Lock()
	defer collector.Unlock()
	retune()
	runtime.AddCleanup(new(*byte), afterCollection, struct{}{})
}

func retune() {
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	debug.SetGCPercent(growth(live[0].Value.Uint64(), collector.expected))
}

// growth returns the percentage by which a heap of live bytes may grow before the next collection.
func growth(live, expected uint64) int {
	room := max(heapFloor, expected-min(live, expected))
	return int(max(100*room/max(live, goFloor), leastGrowth))
}
