package crashfs

import (
	"bytes"
	"cmp"
	"io"
	"os"
	"runtime"
	"sync/atomic"
	"syscall"
)

const (
	sectorBytes = 512
	blockBytes  = 4096
)

// inode is a file's contents, as a process reads them and as the disk holds them.
type inode struct {
	visible, durable []byte
	unsynced         []edit
}

// edit writes data at an offset or, without data, makes that the size.
type edit struct {
	offset int64
	data   []byte
}

func resized(data []byte, size int64) []byte {
	if size <= int64(len(data)) {
		return data[:size]
	}
	return append(data, make([]byte, size-int64(len(data)))...)
}

func (n *inode) resize(size int64) {
	n.visible = resized(n.visible, size)
	n.unsynced = append(n.unsynced, edit{offset: size})
}

// persist takes the first edits off the unsynced list, and gives the disk the chosen parts of them.
func (n *inode) persist(count int, keepSize, keepSector func() bool) {
	for _, e := range n.unsynced[:count] {
		if e.data == nil && keepSize() {
			n.durable = resized(n.durable, e.offset)
		}
		for len(e.data) > 0 && e.offset < int64(len(n.durable)) {
			length := min(int64(len(e.data)), sectorBytes-e.offset%sectorBytes)
			if keepSector() {
				copy(n.durable[e.offset:], e.data[:length])
			}
			e.offset, e.data = e.offset+length, e.data[length:]
		}
	}
	n.unsynced = n.unsynced[count:]
}

type file struct {
	dir      dir
	name     string
	inode    *inode
	writable bool
	closed   atomic.Bool
}

func (f *file) locked(call func() error) error {
	if f.closed.Load() {
		return os.ErrClosed
	}
	return f.dir.locked(call)
}

func (f *file) consult(op Op) error {
	if !f.writable {
		return syscall.EBADF
	}
	return f.dir.consult(op, f.name)
}

func (f *file) ReadAt(data []byte, offset int64) (n int, err error) {
	err = f.locked(func() error {
		if n = copy(data, f.inode.visible[min(offset, int64(len(f.inode.visible))):]); n < len(data) {
			return io.EOF
		}
		return nil
	})
	return n, err
}

// WriteAt writes a part of data when it fails.
func (f *file) WriteAt(data []byte, offset int64) (n int, err error) {
	injected := f.consult(Write)
	if !f.writable {
		return 0, injected
	}
	err = f.locked(func() error {
		if injected != nil {
			data = data[:f.dir.disk.random.IntN(len(data)+1)]
		}
		err := f.grow(offset + int64(len(data)))
		if n = copy(f.inode.visible[min(offset, int64(len(f.inode.visible))):], data); n > 0 {
			f.inode.unsynced = append(f.inode.unsynced, edit{offset, bytes.Clone(data[:n])})
		}
		return err
	})
	return n, cmp.Or(injected, err)
}

// grow extends the file to a size. On a full disk it takes what there is, as ext4 does.
func (f *file) grow(size int64) (err error) {
	current := int64(len(f.inode.visible))
	if most := current + max(f.dir.disk.freeBytes(), 0); size > most {
		size, err = most/blockBytes*blockBytes, syscall.ENOSPC
	}
	if size > current {
		f.inode.resize(size)
	}
	return err
}

func (f *file) Allocate(_, to int64) error {
	if err := f.consult(Allocate); err != nil {
		return err
	}
	return f.locked(func() error { return f.grow(to) })
}

func (f *file) Truncate(size int64) error {
	if err := f.consult(Truncate); err != nil {
		return err
	}
	return f.locked(func() error { f.inode.resize(size); return nil })
}

func (f *file) Size() (size int64, err error) {
	err = f.locked(func() error { size = int64(len(f.inode.visible)); return nil })
	return size, err
}

func (*file) OverwritesInPlace() bool { return true }

func (*file) StartSync(_, _ int64) {}

// Sync covers only what was written before it began, and lets others run meanwhile. Only one may run on
// a file at a time.
func (f *file) Sync() error {
	var covered int
	if err := f.locked(func() error { covered = len(f.inode.unsynced); return nil }); err != nil {
		return err
	}
	runtime.Gosched()
	injected := f.consult(Sync)
	return f.locked(func() error {
		always := func() bool { return true }
		keepSector := always
		if injected != nil {
			keepSector = f.dir.disk.chooser()
		}
		f.inode.persist(covered, always, keepSector)
		return injected
	})
}

func (f *file) Close() error {
	if f.closed.Swap(true) {
		return os.ErrClosed
	}
	return nil
}
