package driver

import (
	"runtime"

	"golang.org/x/sys/unix"
)

// prepareHeap reserves heap and gives it back untouched, marked for huge pages. Page faults would take a tenth of a run.
func prepareHeap(size int) {
	_ = unix.Madvise(make([]byte, size), unix.MADV_HUGEPAGE) // without it the run is only slower
	runtime.GC()
}
