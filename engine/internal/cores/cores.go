// Package cores shares one job among the processor's cores.
package cores

import (
	"runtime"
	"sync"
	"sync/atomic"
)

// Count returns how many goroutines can really run at once.
func Count() int { return min(runtime.GOMAXPROCS(0), runtime.NumCPU()) }

// Share calls work for each of count workers at once, the first on the caller's goroutine, and returns
// when all are done.
func Share(count int, work func(worker int)) {
	if count <= 1 {
		work(0)
		return
	}
	var others sync.WaitGroup
	for worker := 1; worker < count; worker++ {
		others.Go(func() { work(worker) })
	}
	work(0)
	others.Wait()
}

// Rush is Share for a job of a few milliseconds, to which a late start matters.
//
// In a virtual machine the system often queues a woken thread behind the one that woke it, for longer
// than that, while another core idles. So the caller lets such a thread run, and it moves itself away,
// unless every core was busy until the caller had finished.
func Rush(count int, work func(worker int)) {
	if count <= 1 {
		work(0)
		return
	}
	home := currentCore()
	var callerDone atomic.Bool
	Share(count, func(worker int) {
		if worker == 0 {
			defer callerDone.Store(true)
			go func() {}() // Go keeps the newest goroutine from other threads for some 60 µs.
			yieldCore()
		} else if !callerDone.Load() && currentCore() == home {
			leaveCore()
		}
		work(worker)
	})
}
