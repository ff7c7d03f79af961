//go:build !(amd64 || arm64) || purego

package raw

// Prefetch does nothing on this processor.
func Prefetch(*byte) {}

// PrefetchTwo does nothing on this processor.
func PrefetchTwo(*byte) {}
