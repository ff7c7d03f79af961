package engine

import (
	"errors"
	"fmt"

	"github.com/ingotdb/ingot/engine/bitmap"
	"github.com/ingotdb/ingot/engine/internal/wal"
)

// The store's limits.
const (
	MaxStringBytes = bitmap.MaxBytes
	// MaxDeadlineMs is the latest deadline, in milliseconds since 1970.
	MaxDeadlineMs = 1<<46 - 1
	// MaxWriteBytes bounds what one Tx logs, and so the largest hash that can be copied or renamed.
	MaxWriteBytes = 2<<30 - 1
)

// A command that returns one of these, or an error of package number or bitmap, has changed nothing.
var (
	ErrWrongType   = errors.New("the key holds another type")
	ErrNoSuchKey   = errors.New("no such key")
	ErrInvalid     = errors.New("invalid argument")
	ErrBadExpiry   = errors.New("the deadline is out of range")
	ErrLimit       = errors.New("limit exceeded")
	ErrOutOfMemory = errors.New("out of memory")
	ErrReadOnly    = errors.New("write in a read-only transaction")
	ErrMemoryOnly  = errors.New("the store keeps nothing on disk")
	// ErrDiskFull clears by itself once there is room.
	ErrDiskFull = wal.ErrDiskFull
	// ErrStorageFailed lasts until the store is opened again.
	ErrStorageFailed = wal.ErrFailed
	ErrClosed        = wal.ErrClosed
)

// ErrOutcomeUnknown means that a write was applied in memory, but may not survive a restart.
var ErrOutcomeUnknown = errors.New("the write may or may not be durable")

var (
	errStringTooLong = fmt.Errorf("%w: a string holds at most %d bytes (512 MiB)", ErrLimit, MaxStringBytes)
	errHashFull      = fmt.Errorf("%w: one hash holds about 4 GiB, or 65,000 values of over 10 KiB", ErrLimit)
	errShardFull     = fmt.Errorf("%w: one shard holds about 4 GiB of small values, or 65,000 imported rows of over 10 KiB", ErrLimit)
)
