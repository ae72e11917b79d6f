package driver

import (
	"runtime"
	"syscall"
)

// preferHugePages reserves heap and gives it back untouched, marked
// for huge pages. Faulting it in by small ones takes a tenth of a run.
func preferHugePages(size int) {
	if syscall.Madvise(make([]byte, size), syscall.MADV_HUGEPAGE) == nil {
		runtime.GC()
	}
}
