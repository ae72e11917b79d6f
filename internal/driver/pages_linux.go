package driver

import (
	"runtime"
	"runtime/metrics"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

const (
	hugePage = 2 << 20
	// lead is how far ahead of the heap's end its pages are mapped.
	lead = 4 * hugePage
)

// prepareHeap reserves heap and gives it back untouched, marked for huge pages. With a core to spare, it
// then has the kernel map each page just before it is needed. Page faults would take a fifth of a run.
func prepareHeap(size int, ahead bool) (stop func()) {
	reserved := make([]byte, size)
	start := uintptr(unsafe.Pointer(&reserved[0]))
	advised := unix.Madvise(reserved, unix.MADV_HUGEPAGE) == nil
	runtime.GC()
	done := make(chan struct{})
	if advised && ahead {
		go mapAhead(start, uintptr(size), done)
	}
	return func() { close(done) }
}

// mapAhead relies on the runtime filling the lowest free pages first. If it does not, only time is lost: the advice changes no byte.
func mapAhead(start, size uintptr, done <-chan struct{}) {
	before, tick := heapSize(), time.NewTicker(time.Millisecond)
	defer tick.Stop()
	for mapped := uintptr(0); mapped+hugePage <= size; {
		if mapped+before < heapSize()+lead {
			if _, _, errno := unix.Syscall(unix.SYS_MADVISE, start+mapped, hugePage, unix.MADV_POPULATE_WRITE); errno != 0 {
				return
			}
			mapped += hugePage
			continue
		}
		select {
		case <-done:
			return
		case <-tick.C:
		}
	}
}

func heapSize() uintptr {
	parts := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}, {Name: "/memory/classes/heap/unused:bytes"}}
	metrics.Read(parts)
	return uintptr(parts[0].Value.Uint64() + parts[1].Value.Uint64())
}
