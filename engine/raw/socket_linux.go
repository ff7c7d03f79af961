package raw

import (
	"unsafe"

	"golang.org/x/sys/unix"
)

// Receive reads from a socket, and never waits. Go's scheduler is not told of the call.
func Receive(socket uintptr, p []byte) (int, error) {
	return transfer(unix.SYS_RECVFROM, socket, p, unix.MSG_DONTWAIT)
}

// Send is Receive for writing.
func Send(socket uintptr, p []byte) (int, error) {
	return transfer(unix.SYS_SENDTO, socket, p, unix.MSG_DONTWAIT|unix.MSG_NOSIGNAL)
}

func transfer(call, socket uintptr, p []byte, flags uintptr) (int, error) {
	n, _, errno := unix.RawSyscall6(call, socket, uintptr(unsafe.Pointer(unsafe.SliceData(p))), uintptr(len(p)), flags, 0, 0)
	if errno != 0 {
		return 0, errno
	}
	return int(n), nil
}
