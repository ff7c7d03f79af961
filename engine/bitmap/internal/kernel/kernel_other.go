//go:build !amd64 || purego

package kernel

func accelerated() []kernelSet { return nil }
