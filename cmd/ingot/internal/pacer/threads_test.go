package pacer

import (
	"os"
	"runtime"
	"testing"
	"testing/synctest"
	"time"
)

func TestSpareThreadLastsUntilAfterItsLastHolder(t *testing.T) {
	cores := runtime.NumCPU()
	if os.Getenv("GOMAXPROCS") != "" || runtime.GOMAXPROCS(0) != cores {
		t.Skip("the number of threads is limited from outside")
	}
	synctest.Test(t, func(t *testing.T) {
		expectAfter := func(wait time.Duration, want int) {
			t.Helper()
			time.Sleep(wait)
			if got := runtime.GOMAXPROCS(0); got != want {
				t.Errorf("GOMAXPROCS is %d, want %d", got, want)
			}
		}
		var spare SpareThread
		for range 2 {
			first, second := spare.Hold(), spare.Hold()
			expectAfter(0, cores+1)
			first()
			expectAfter(time.Minute, cores+1)
			second()
			expectAfter(spareLinger/2, cores+1)
			expectAfter(spareLinger, cores)
		}
	})
}
