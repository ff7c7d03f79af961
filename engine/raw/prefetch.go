//go:build (amd64 || arm64) && !purego

package raw

// Prefetch starts loading the cache line at p, without waiting for it.
//
//go:noescape
func Prefetch(p *byte)

// PrefetchTwo loads the next line too, which need not be part of the same object.
//
//go:noescape
func PrefetchTwo(p *byte)
