package vfs

import (
	"errors"
	"os"

	"golang.org/x/sys/unix"
)

func (f osFile) Allocate(from, to int64) error {
	err := f.call("fallocate", func(fd int) error { return unix.Fallocate(fd, 0, from, to-from) })
	if errors.Is(err, errors.ErrUnsupported) {
		return f.writeZeros(from, to)
	}
	return err
}

func (f osFile) OverwritesInPlace() bool {
	var system unix.Statfs_t
	return unix.Fstatfs(int(f.Fd()), &system) == nil && (system.Type == unix.EXT4_SUPER_MAGIC || system.Type == unix.XFS_SUPER_MAGIC)
}

func (f osFile) StartSync(offset, length int64) {
	// Without a wait flag this consumes no write error: Sync still reports it.
	_ = unix.SyncFileRange(int(f.Fd()), offset, length, unix.SYNC_FILE_RANGE_WRITE)
}

func (f osFile) Sync() error { return f.call("fdatasync", unix.Fdatasync) }

func (f osFile) call(name string, systemCall func(fd int) error) error {
	for {
		err := systemCall(int(f.Fd()))
		if err == nil {
			return nil
		}
		if !errors.Is(err, unix.EINTR) {
			return &os.PathError{Op: name, Path: f.Name(), Err: err}
		}
	}
}
