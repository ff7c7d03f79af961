package cores

import (
	"runtime"

	"golang.org/x/sys/unix"

	"github.com/ingotdb/ingot/engine/raw"
)

func currentCore() int { return raw.CurrentCore() }

// leaveCore moves the calling thread to another of the cores that it may use. It is only a hint, so it
// ignores errors.
func leaveCore() {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	var allowed unix.CPUSet
	if unix.SchedGetaffinity(0, &allowed) != nil {
		return
	}
	others := allowed
	if others.Clear(currentCore()); unix.SchedSetaffinity(0, &others) == nil {
		_ = unix.SchedSetaffinity(0, &allowed)
	}
}

func yieldCore() { _, _, _ = unix.RawSyscall(unix.SYS_SCHED_YIELD, 0, 0, 0) }
