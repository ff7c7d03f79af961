//go:build !linux

package vfs

func (f osFile) Allocate(from, to int64) error { return f.writeZeros(from, to) }

func (osFile) StartSync(_, _ int64) {}

func (osFile) OverwritesInPlace() bool { return false }
