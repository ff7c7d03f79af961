package raw

import "golang.org/x/sys/unix"

// Map returns zeroed memory outside the Go heap, which costs nothing until it is touched.
func Map(size int) ([]byte, error) {
	return unix.Mmap(-1, 0, size, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANON)
}

// Unmap frees a whole region that Map returned.
func Unmap(region []byte) { _ = unix.Munmap(region) }

// Release gives part of a region back to the system. It stays usable, but its contents are lost.
func Release(part []byte) { _ = unix.Madvise(part, unix.MADV_DONTNEED) }

// UseHugePages says whether a whole region may have huge pages. They make first touch and random access
// several times cheaper, but the kernel would fill in a region's released parts to make them.
func UseHugePages(region []byte, use bool) {
	advice := unix.MADV_NOHUGEPAGE
	if use {
		advice = unix.MADV_HUGEPAGE
	}
	_ = unix.Madvise(region, advice) // Not every kernel has them.
}
