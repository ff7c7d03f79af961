package raw

import (
	"unsafe"

	"golang.org/x/sys/unix"
)

// CurrentCore returns the number of the core that the calling thread is on.
func CurrentCore() int {
	var core uint32
	_, _, _ = unix.RawSyscall(unix.SYS_GETCPU, uintptr(unsafe.Pointer(&core)), 0, 0)
	return int(core)
}
