package cores

import (
	"runtime"
	"testing"

	"golang.org/x/sys/unix"
)

func TestLeavingACoreKeepsTheThreadsChoiceOfCores(t *testing.T) {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	var before, after unix.CPUSet
	if err := unix.SchedGetaffinity(0, &before); err != nil {
		t.Fatal(err)
	}
	leaveCore()
	if err := unix.SchedGetaffinity(0, &after); err != nil || after != before {
		t.Errorf("the thread may use %d cores, where it had %d (%v)", after.Count(), before.Count(), err)
	}
}
