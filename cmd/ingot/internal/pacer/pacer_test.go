package pacer

import (
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"testing"
	"time"
)

func heapMiB(name string) int {
	sample := []metrics.Sample{{Name: name}}
	metrics.Read(sample)
	return int(sample[0].Value.Uint64() >> 20)
}

func TestHeadroomFollowsTheLiveHeap(t *testing.T) {
	t.Setenv("GOGC", "")
	defer debug.SetGCPercent(debug.SetGCPercent(100))
	go Run(t.Context())
	for _, c := range []struct{ liveMiB, least, most int }{{0, 55, 75}, {200, 55, 75}, {1000, 130, 170}, {0, 55, 75}} {
		live := make([]byte, c.liveMiB<<20)
		headroom := 0
		for deadline := time.Now().Add(time.Minute); headroom < c.least || headroom > c.most; time.Sleep(10 * time.Millisecond) {
			if time.Now().After(deadline) {
				t.Fatalf("with %d MiB live, the headroom is %d MiB", c.liveMiB, headroom)
			}
			runtime.GC()
			headroom = heapMiB("/gc/heap/goal:bytes") - heapMiB("/gc/heap/live:bytes")
		}
		runtime.KeepAlive(live)
	}
}

func TestMemoryIsReleasedOnceAfterALoad(t *testing.T) {
	now := time.Now()
	w := idleWatch{releasedAt: now}
	var allocated uint64
	var releases []int
	for i := range 100 {
		if now = now.Add(tick); i < 10 {
			allocated += 1 << 20
		}
		if w.shouldRelease(now, 1<<20, allocated) {
			releases = append(releases, i)
		}
	}
	if len(releases) != 1 || releases[0] != 13 {
		t.Errorf("a load that ends with tick 9 gives releases at %v, want one a second later", releases)
	}
}
