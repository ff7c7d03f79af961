package vfs

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"syscall"
	"time"
)

type osDir struct {
	handle *os.File
}

// Make creates a directory that is private to its owner, with any missing parents, durably. One that
// exists is made private only if it is empty, since it may otherwise serve another purpose too.
func Make(path string) error {
	if entries, err := os.ReadDir(path); err == nil && len(entries) == 0 {
		_ = os.Chmod(path, 0o700) // A mounted volume may be another's. The files are private anyway.
	}
	return makeWithParents(path)
}

func makeWithParents(path string) error {
	if _, err := os.Stat(path); !errors.Is(err, os.ErrNotExist) {
		return err
	}
	parentPath := filepath.Dir(filepath.Clean(path))
	if err := makeWithParents(parentPath); err != nil {
		return err
	}
	if err := os.Mkdir(path, 0o700); err != nil && !errors.Is(err, os.ErrExist) {
		return err
	}
	parent, err := os.Open(parentPath)
	if err != nil {
		return err
	}
	return errors.Join(parent.Sync(), parent.Close())
}

// Lock opens a directory and keeps other processes out of it.
func Lock(path string) (Dir, error) {
	handle, err := os.OpenFile(path, os.O_RDONLY|syscall.O_DIRECTORY, 0)
	if err != nil {
		return nil, err
	}
	if err := syscall.Flock(int(handle.Fd()), syscall.LOCK_EX|syscall.LOCK_NB); err != nil {
		handle.Close()
		if errors.Is(err, syscall.EWOULDBLOCK) {
			return nil, fmt.Errorf("data directory %s is locked: another Ingot process is using it", path)
		}
		return nil, fmt.Errorf("lock data directory %s: %w", path, err)
	}
	return osDir{handle}, nil
}

func (d osDir) Path(name string) string { return filepath.Join(d.handle.Name(), name) }

func (d osDir) Create(name string) (File, error) {
	return d.open(name, os.O_RDWR|os.O_CREATE|os.O_TRUNC)
}

func (d osDir) Open(name string, writable bool) (File, error) {
	if writable {
		return d.open(name, os.O_RDWR)
	}
	return d.open(name, os.O_RDONLY)
}

func (d osDir) open(name string, flags int) (File, error) {
	file, err := os.OpenFile(d.Path(name), flags, 0o600)
	if err != nil {
		return nil, err
	}
	return osFile{file}, nil
}

func (d osDir) Rename(from, to string) error { return os.Rename(d.Path(from), d.Path(to)) }
func (d osDir) Remove(name string) error     { return os.Remove(d.Path(name)) }
func (d osDir) Sync() error                  { return d.handle.Sync() }

func (d osDir) RemoveGently(ctx context.Context, name string) error {
	const stepBytes = 8 << 20
	file, err := os.OpenFile(d.Path(name), os.O_WRONLY, 0)
	if err != nil {
		return d.Remove(name)
	}
	defer file.Close()
	if err := d.Remove(name); err != nil {
		return err
	}
	var status syscall.Stat_t
	if syscall.Fstat(int(file.Fd()), &status) != nil || status.Nlink > 0 {
		return nil // A link elsewhere keeps the contents.
	}
	for size := status.Size - stepBytes; size > 0 && ctx.Err() == nil; size -= stepBytes {
		start := time.Now()
		if file.Truncate(size) != nil {
			break // Closing frees the rest.
		}
		time.Sleep(time.Since(start))
	}
	return nil
}

// Close unlocks first, since a child process shares the handle between its fork and its exec.
func (d osDir) Close() error {
	return errors.Join(syscall.Flock(int(d.handle.Fd()), syscall.LOCK_UN), d.handle.Close())
}

func (d osDir) List() ([]string, error) {
	entries, err := os.ReadDir(d.handle.Name())
	names := make([]string, len(entries))
	for i, entry := range entries {
		names[i] = entry.Name()
	}
	return names, err
}

type osFile struct {
	*os.File
}

func (f osFile) Size() (int64, error) {
	info, err := f.Stat()
	if err != nil {
		return 0, err
	}
	return info.Size(), nil
}

func (f osFile) writeZeros(from, to int64) error {
	zeros := make([]byte, min(to-from, 1<<20))
	for ; from < to; from += int64(len(zeros)) {
		if _, err := f.WriteAt(zeros[:min(to-from, int64(len(zeros)))], from); err != nil {
			return err
		}
	}
	return nil
}
