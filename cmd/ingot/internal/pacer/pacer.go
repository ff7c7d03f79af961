// Package pacer tunes Go's runtime for a store.
//
// The collector's default lets the heap double between collections. That is far too much beside gigabytes of
// bitmaps, and far too little when the data lies outside the heap and only requests are on it. The
// large objects hold no pointers, so collecting often is cheap.
package pacer

import (
	"context"
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"time"
)

const (
	// The heap may grow between collections by the larger of these.
	minHeadroomBytes = 64 << 20
	minHeadroomPct   = 15
	// Go collects no heap smaller than this times GOGC/100, so a higher GOGC would add headroom.
	runtimeMinHeapBytes = 4 << 20

	tick = 250 * time.Millisecond
	// The process is idle after idleTicks in a row that each allocate less than idleBytes.
	idleTicks = 4
	idleBytes = 64 << 10
	// An idle process gives memory back once it has allocated this much since it last did.
	releaseBytes = 4 << 20
	// Deleting a large value allocates nothing, so a large idle heap is also looked at this often.
	largeHeapBytes  = 32 << 20
	largeHeapPeriod = 10 * time.Second
)

// Run paces the collector until ctx ends. A GOGC in the environment is left as it is.
func Run(ctx context.Context) {
	pace := os.Getenv("GOGC") == ""
	collected := make(chan struct{}, 1)
	notifyAfterCollection(collected)
	ticker := time.NewTicker(tick)
	defer ticker.Stop()
	samples := []metrics.Sample{{Name: "/gc/heap/live:bytes"}, {Name: "/gc/heap/allocs:bytes"}}
	var idle idleWatch
	for current := 100; ; {
		metrics.Read(samples)
		live, allocated := samples[0].Value.Uint64(), samples[1].Value.Uint64()
		// Changing it stops the world for a moment, so small differences are let be.
		if wanted := percent(live); pace && (wanted > current+current/8 || wanted < current-current/8) {
			debug.SetGCPercent(wanted)
			current = wanted
		}
		select {
		case <-collected:
			notifyAfterCollection(collected)
		case now := <-ticker.C:
			if idle.shouldRelease(now, live, allocated) {
				runtime.GC() // a pooled buffer survives one collection
				debug.FreeOSMemory()
			}
		case <-ctx.Done():
			return
		}
	}
}

func percent(liveBytes uint64) int {
	return max(int(100*minHeadroomBytes/max(liveBytes, runtimeMinHeapBytes)), minHeadroomPct)
}

func notifyAfterCollection(collected chan struct{}) {
	runtime.AddCleanup(new([32]byte), func(collected chan struct{}) { collected <- struct{}{} }, collected)
}

type idleWatch struct {
	quietTicks                        int
	lastAllocated, allocatedAtRelease uint64
	releasedAt                        time.Time
}

func (w *idleWatch) shouldRelease(now time.Time, live, allocated uint64) bool {
	if w.quietTicks++; allocated-w.lastAllocated >= idleBytes {
		w.quietTicks = 0
	}
	w.lastAllocated = allocated
	due := w.releasedAt.IsZero() || allocated-w.allocatedAtRelease >= releaseBytes ||
		live >= largeHeapBytes && now.Sub(w.releasedAt) >= largeHeapPeriod
	if w.quietTicks < idleTicks || !due {
		return false
	}
	w.allocatedAtRelease, w.releasedAt = allocated, now
	return true
}
