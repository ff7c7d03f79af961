//go:build (amd64 || arm64) && !purego

package raw

// Prefetch starts loading the cache line at p, without waiting for it.
//
//go:noescape
func Prefetch(p *byte)
