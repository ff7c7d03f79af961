// Package crashfs is an in-memory directory for tests, which can lose power, fill up and fail.
//
// It promises no more than POSIX does. A power cut keeps any subset of the sectors, sizes and name
// changes that were not synced. A failed fsync forgets the writes that it covered while they stay
// readable, as on Linux, so trying again succeeds without saving them.
package crashfs

import (
	"bytes"
	"context"
	"errors"
	"maps"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"sync"
	"syscall"

	"github.com/ingotdb/ingot/engine/internal/vfs"
)

// Op is a kind of call that changes the disk.
type Op string

// The calls that a Hook sees.
const (
	Create   Op = "create"
	Rename   Op = "rename"
	Remove   Op = "remove"
	SyncDir  Op = "sync directory"
	Write    Op = "write"
	Allocate Op = "allocate"
	Truncate Op = "truncate"
	Sync     Op = "sync"
)

// Hook runs before each change, and may call the Disk. Its error fails the call.
type Hook func(op Op, name string) error

// ErrGone is what a process that has been killed, or has lost power, gets from every call.
var ErrGone = errors.New("crashfs: the process is gone")

// Unlimited is the free space of a new disk.
const Unlimited = math.MaxInt64 / 2

// Disk holds one directory. It is safe for concurrent use.
type Disk struct {
	mu     sync.Mutex
	random *rand.Rand
	hook   Hook
	// process numbers the one process whose handles work.
	process          int
	visible, durable map[string]*inode
	unsynced         []nameChange
	capacityBytes    int64
}

// nameChange moves a file between names, either of which may be empty.
type nameChange struct {
	from, to string
	file     *inode
}

func (c nameChange) applyTo(names map[string]*inode) {
	if names[c.from] == c.file {
		delete(names, c.from)
	}
	if c.to != "" {
		names[c.to] = c.file
	}
}

// New returns a disk that durably holds copies of files. The seed decides what faults keep.
func New(seed uint64, files map[string][]byte) *Disk {
	d := &Disk{random: rand.New(rand.NewPCG(seed, 0)), durable: map[string]*inode{}, capacityBytes: Unlimited}
	for name, data := range files {
		d.durable[name] = &inode{visible: bytes.Clone(data), durable: bytes.Clone(data)}
	}
	d.visible = maps.Clone(d.durable)
	return d
}

// Files returns a copy of what a process would read.
func (d *Disk) Files() map[string][]byte {
	d.mu.Lock()
	defer d.mu.Unlock()
	files := map[string][]byte{}
	for name, file := range d.visible {
		files[name] = bytes.Clone(file.visible)
	}
	return files
}

// SetHook replaces the hook, which may be nil.
func (d *Disk) SetHook(hook Hook) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.hook = hook
}

// SetFree resizes the disk so that this many bytes are free.
func (d *Disk) SetFree(bytes int64) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.capacityBytes += bytes - d.freeBytes()
}

func (d *Disk) freeBytes() int64 {
	free := d.capacityBytes
	for _, file := range d.visible {
		free -= int64(len(file.visible))
	}
	return free
}

// Kill ends the process, as kill -9 does. What it wrote stays readable, and no more durable than it was.
func (d *Disk) Kill() {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.process++
}

// CutPower ends the process and keeps a random part of what was not synced.
func (d *Disk) CutPower() {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.process++
	keep := d.chooser()
	for _, change := range d.unsynced {
		if keep() {
			change.applyTo(d.durable)
		}
	}
	d.visible, d.unsynced = maps.Clone(d.durable), nil
	for _, name := range slices.Sorted(maps.Keys(d.durable)) {
		file := d.durable[name]
		file.persist(len(file.unsynced), d.chooser(), d.chooser())
		file.visible = append(file.visible[:0], file.durable...)
	}
}

// chooser returns a coin with a random bias, so that keeping nothing, all and nearly all are common.
func (d *Disk) chooser() func() bool {
	odds := []float64{0, 0.5, 0.9, 0.999, 1}[d.random.IntN(5)]
	return func() bool { return d.random.Float64() < odds }
}

// Dir opens the directory for a new process, which ends any other.
func (d *Disk) Dir() vfs.Dir {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.process++
	return dir{d, d.process}
}

type dir struct {
	disk    *Disk
	process int
}

// locked runs a call of a live process.
func (d dir) locked(call func() error) error {
	d.disk.mu.Lock()
	defer d.disk.mu.Unlock()
	if d.process != d.disk.process {
		return ErrGone
	}
	return call()
}

// consult returns the hook's verdict on a call.
func (d dir) consult(op Op, name string) error {
	var hook Hook
	if err := d.locked(func() error { hook = d.disk.hook; return nil }); err != nil || hook == nil {
		return err
	}
	return hook(op, name)
}

func (d dir) change(op Op, name string, call func() error) error {
	if err := d.consult(op, name); err != nil {
		return err
	}
	return d.locked(call)
}

func (d dir) changeName(change nameChange) {
	change.applyTo(d.disk.visible)
	d.disk.unsynced = append(d.disk.unsynced, change)
}

func (dir) Path(name string) string { return name }

func (d dir) Create(name string) (vfs.File, error) {
	f := &file{dir: d, name: name, writable: true}
	return f, d.change(Create, name, func() error {
		if f.inode = d.disk.visible[name]; f.inode != nil {
			f.inode.resize(0)
			return nil
		}
		if d.disk.freeBytes() <= 0 {
			return syscall.ENOSPC
		}
		f.inode = &inode{}
		d.changeName(nameChange{to: name, file: f.inode})
		return nil
	})
}

func (d dir) Open(name string, writable bool) (vfs.File, error) {
	f := &file{dir: d, name: name, writable: writable}
	return f, d.locked(func() error {
		if f.inode = d.disk.visible[name]; f.inode == nil {
			return os.ErrNotExist
		}
		return nil
	})
}

func (d dir) Rename(from, to string) error { return d.move(Rename, from, to) }

func (d dir) Remove(name string) error { return d.move(Remove, name, "") }

func (d dir) RemoveGently(_ context.Context, name string) error { return d.Remove(name) }

func (d dir) move(op Op, from, to string) error {
	return d.change(op, from, func() error {
		if d.disk.visible[from] == nil {
			return os.ErrNotExist
		}
		d.changeName(nameChange{from, to, d.disk.visible[from]})
		return nil
	})
}

func (d dir) List() (names []string, err error) {
	err = d.locked(func() error {
		names = slices.Sorted(maps.Keys(d.disk.visible))
		return nil
	})
	return names, err
}

func (d dir) Sync() error {
	return d.change(SyncDir, "", func() error {
		d.disk.durable, d.disk.unsynced = maps.Clone(d.disk.visible), nil
		return nil
	})
}

func (dir) Close() error { return nil }
