// Package cores shares one job among the processor's cores.
package cores

import (
	"runtime"
	"sync"
	"sync/atomic"
	"time"
)

// lateAfter is about twice what it takes to wake a core.
const lateAfter = 120 * time.Microsecond

// Count returns how many goroutines can really run at once.
func Count() int { return min(runtime.GOMAXPROCS(0), runtime.NumCPU()) }

// Share calls work for each of count workers at once, the first on the caller's goroutine, and returns
// when all are done. Workers that take tasks from one queue may call between after each.
//
// In a virtual machine the system often queues a woken thread behind the one that woke it, for some
// milliseconds, while another core idles. So if no other worker has begun in time, between moves the
// caller away and leaves them its core.
func Share(count int, work func(worker int, between func())) {
	if count <= 1 {
		work(0, func() {})
		return
	}
	var others sync.WaitGroup
	var begun atomic.Bool
	for worker := 1; worker < count; worker++ {
		others.Go(func() {
			begun.Store(true)
			work(worker, func() {})
		})
	}
	start := time.Now()
	work(0, func() {
		if !begun.Load() && time.Since(start) > lateAfter {
			begun.Store(true)
			leaveCore()
		}
	})
	others.Wait()
}
