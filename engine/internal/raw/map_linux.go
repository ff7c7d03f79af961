package raw

import "golang.org/x/sys/unix"

// Map returns zeroed memory outside the Go heap, which costs nothing until it is touched.
func Map(size int) ([]byte, error) {
	region, err := unix.Mmap(-1, 0, size, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANON)
	if err == nil {
		// Huge pages make first touch and random access several times cheaper, but are optional.
		_ = unix.Madvise(region, unix.MADV_HUGEPAGE)
	}
	return region, err
}

// Unmap frees a whole region that Map returned.
func Unmap(region []byte) { _ = unix.Munmap(region) }

// Release gives part of a region back to the system. It stays usable, but its contents are lost.
func Release(part []byte) {
	// Left eligible for huge pages, the hole would be filled in again by the kernel.
	_ = unix.Madvise(part, unix.MADV_NOHUGEPAGE)
	_ = unix.Madvise(part, unix.MADV_DONTNEED)
}

// Reuse undoes the advice of Release for a whole region.
func Reuse(region []byte) { _ = unix.Madvise(region, unix.MADV_HUGEPAGE) }
