// Package vfs is the store's only way to the disk, so that tests can cut the power and inject errors.
package vfs

import (
	"context"
	"errors"
	"io"
	"syscall"
)

// Dir is one flat directory. Changes to its names last only after Sync.
type Dir interface {
	// Path names a file for messages.
	Path(name string) string
	// Create makes an empty file, replacing any other.
	Create(name string) (File, error)
	// Open opens a file to read it and, if writable, to write it.
	Open(name string, writable bool) (File, error)
	Rename(from, to string) error
	Remove(name string) error
	// RemoveGently is Remove for a file that nothing has open. Freeing a large one at once can hold up
	// every sync on the disk, so until ctx ends it does that in steps.
	RemoveGently(ctx context.Context, name string) error
	List() ([]string, error)
	Sync() error
	// Close releases the directory's lock.
	Close() error
}

// File is an open file. Changes to its contents and size last only after Sync.
type File interface {
	io.ReaderAt
	io.WriterAt
	io.Closer
	Size() (int64, error)
	// Allocate extends the file from its size, which is from, with zeros that can be overwritten
	// even when the disk is full.
	Allocate(from, to int64) error
	Truncate(size int64) error
	// OverwritesInPlace reports whether writing a block again is known to take no more space.
	OverwritesInPlace() bool
	// StartSync begins writing a range out, so that a later Sync has less to wait for.
	StartSync(offset, length int64)
	Sync() error
}

// IsFull reports whether an error means that there is no room.
func IsFull(err error) bool {
	return errors.Is(err, syscall.ENOSPC) || errors.Is(err, syscall.EDQUOT) || errors.Is(err, syscall.EFBIG)
}
