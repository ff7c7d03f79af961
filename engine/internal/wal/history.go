package wal

import (
	"crypto/rand"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/ingotdb/ingot/engine/internal/vfs"
)

// History is what a data directory holds. Replay it, then continue it as a [Log].
type History struct {
	dir      vfs.Dir
	manifest manifest
	isNew    bool
	tail     *Reader // of the unsealed segment, once replayed
	// reached is the last file that Replay came to, and end the position that it read up to.
	reached fileInfo
	end     Position
}

// NewSeed returns a random seed for the index.
func NewSeed() uint64 {
	var seed [8]byte
	_, _ = rand.Read(seed[:]) // It never fails.
	return binary.LittleEndian.Uint64(seed[:])
}

// ReadHistory reads a directory's manifest. It changes nothing.
func ReadHistory(dir vfs.Dir) (*History, error) {
	m, err := readManifest(dir)
	if !errors.Is(err, os.ErrNotExist) {
		return &History{dir: dir, manifest: m}, err
	}
	names, err := dir.List()
	if err != nil {
		return nil, err
	}
	if slices.ContainsFunc(names, dataFileName.MatchString) {
		return nil, fmt.Errorf("%s is missing, though there are data files beside it: restore the directory from a backup",
			dir.Path(manifestName))
	}
	return NewHistory(dir, NewSeed()), nil
}

// NewHistory begins the history of an empty directory.
func NewHistory(dir vfs.Dir, seed uint64) *History {
	return &History{dir: dir, manifest: manifest{Seed: seed}, isNew: true}
}

// IsNew reports whether the directory has never held a store.
func (h *History) IsNew() bool { return h.isNew }

// Seed is the directory's own random number.
func (h *History) Seed() uint64 { return h.manifest.Seed }

// Replay hands each file to read in order. Read must go on until Next fails, and return nil for io.EOF.
func (h *History) Replay(read func(*Reader) error) error {
	for _, info := range h.manifest.Files {
		h.reached, h.end = info, info.Base
		reader, err := openReader(h.dir, h.manifest.Seed, info)
		if err != nil {
			return err
		}
		err = errors.Join(read(reader), reader.file.Close())
		if h.end += Position(reader.offset); err != nil {
			return err
		}
		if info.Length == 0 {
			h.tail = reader
		}
	}
	return nil
}

// Reached tells where Replay stopped: in the snapshot, or else at a position of the log.
func (h *History) Reached() (inSnapshot bool, end Position) { return h.reached.Snapshot, h.end }

// Size counts the files that were replayed, and their bytes.
func (h *History) Size() (files int, bytes int64) {
	for _, info := range h.manifest.Files {
		bytes += info.Length
	}
	if h.tail != nil {
		bytes += h.tail.offset
	}
	return len(h.manifest.Files), bytes
}

// TornTail describes the unfinished write that Replay left out, or is empty.
func (h *History) TornTail() string {
	if h.tail == nil || !h.tail.torn {
		return ""
	}
	return fmt.Sprintf("%s ends in an unfinished write at byte %d, which is left out", h.tail.path, h.tail.offset)
}

// sealTail makes the replayed part of an unsealed segment durable, and notes its length.
func (h *History) sealTail() error {
	if h.tail == nil {
		return nil
	}
	file, err := h.dir.Open(h.tail.info.name(), true)
	if err != nil {
		return err
	}
	defer file.Close()
	// After a failed fsync the system may hold pages that it takes for written, so write them again.
	unsynced := io.NewSectionReader(file, h.tail.synced, h.tail.offset-h.tail.synced)
	if _, err := io.CopyBuffer(io.NewOffsetWriter(file, h.tail.synced), unsynced, make([]byte, readBatchBytes)); err != nil {
		return err
	}
	if err := file.Sync(); err != nil {
		return err
	}
	h.manifest.Files[len(h.manifest.Files)-1].Length = h.tail.offset
	if err := writeManifest(h.dir, h.manifest); err != nil {
		return err
	}
	return file.Truncate(h.tail.offset)
}

// Continue opens the log after a complete Replay, in a segment of its own.
func (h *History) Continue(options Options) (*Log, error) {
	// A manifest that is visible may not be durable yet, and leftovers go only once it is.
	settle := h.dir.Sync
	if h.isNew {
		settle = func() error { return writeManifest(h.dir, h.manifest) }
	}
	if err := settle(); err != nil {
		return nil, err
	}
	// They go before anything is written, since an unfinished snapshot may be what fills the disk.
	if err := removeLeftovers(h.dir, h.manifest); err != nil {
		return nil, err
	}
	if err := h.sealTail(); err != nil {
		return nil, err
	}
	m := h.manifest.clone()
	m.LastNumber++
	info := fileInfo{Number: m.LastNumber}
	if len(m.Files) > 0 {
		last := m.Files[len(m.Files)-1]
		info.Base = last.Base + Position(last.Length)
		if last.Length == int64(fileHeaderBytes) {
			m.Files = m.Files[:len(m.Files)-1] // Restarts alone do not pile up segments.
		}
	}
	m.Files = append(m.Files, info)
	active, err := createSegment(h.dir, m.Seed, info)
	if err != nil {
		return nil, err
	}
	if err := writeManifest(h.dir, m); err != nil {
		active.file.Close()
		return nil, err
	}
	_ = removeLeftovers(h.dir, m) // At most an empty segment, which the next start removes.
	return newLog(h.dir, m, active, options), nil
}
