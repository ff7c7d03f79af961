//go:build !linux

package raw

// Map returns zeroed memory. Here it comes from the Go heap.
func Map(size int) ([]byte, error) { return make([]byte, size), nil }

// Unmap frees a whole region that Map returned. Here the collector does that.
func Unmap([]byte) {}

// Release gives part of a region back to the system. Here only whole regions go back.
func Release([]byte) {}

// UseHugePages does nothing here.
func UseHugePages([]byte, bool) {}
