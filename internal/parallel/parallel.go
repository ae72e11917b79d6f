// Package parallel shares independent pieces of work among goroutines. Results
// come in the order of the pieces, so they never depend on the number of jobs.
// It is not a public API.
package parallel

import (
	"fmt"
	"runtime/debug"
	"slices"
	"sync"
	"sync/atomic"
)

// Workers calls work for each index below n, on at most jobs goroutines. Each
// goroutine has a state of its own, which starts as zero. A panic reaches the caller.
func Workers[S any](jobs, n int, work func(state *S, i int)) {
	var next atomic.Int64
	var failure atomic.Pointer[string]
	var workers sync.WaitGroup
	run := func() {
		defer func() {
			if cause := recover(); cause != nil {
				failure.CompareAndSwap(nil, new(fmt.Sprintf("%v\n%s", cause, debug.Stack())))
			}
		}()
		var state S
		for i := int(next.Add(1)) - 1; i < n; i = int(next.Add(1)) - 1 {
			work(&state, i)
		}
	}
	for range min(jobs, n) - 1 {
		workers.Go(run)
	}
	run()
	workers.Wait()
	if cause := failure.Load(); cause != nil {
		panic(*cause)
	}
}

// Each is Workers with no state.
func Each(jobs, n int, work func(i int)) {
	Workers(jobs, n, func(_ *struct{}, i int) { work(i) })
}

// Do runs tasks side by side. The caller's goroutine starts on them at once.
func Do(jobs int, tasks ...func()) {
	Each(jobs, len(tasks), func(i int) { tasks[i]() })
}

// Collect joins what find returns for each piece.
func Collect[P, T any](jobs int, pieces []P, find func(P) []T) []T {
	found := make([][]T, len(pieces))
	Each(jobs, len(pieces), func(i int) { found[i] = find(pieces[i]) })
	return slices.Concat(found...)
}
