package wal

import (
	"errors"

	"github.com/ingotdb/ingot/engine/internal/vfs"
)

const (
	allocationUnitBytes  = 64 << 10
	firstAllocationBytes = allocationUnitBytes
	maxAllocationBytes   = 16 << 20
)

// segment is the log file being appended to.
type segment struct {
	file      vfs.File
	salt      salt
	base      Position
	allocated int64
	leastSize int64 // as the header has it
	inPlace   bool

	// These belong to whoever writes frames.
	primed int64
	// The current run of small frames.
	smallFrames int
	smallBytes  int64
}

func createSegment(dir vfs.Dir, seed uint64, info fileInfo) (*segment, error) {
	file, err := dir.Create(info.name())
	if err != nil {
		return nil, err
	}
	s := &segment{file: file, salt: salt{seed, info.Number}, base: info.Base, leastSize: firstAllocationBytes, inPlace: file.OverwritesInPlace()}
	if err = s.allocate(firstAllocationBytes); err == nil {
		if _, err = file.WriteAt(fileHeader(s.leastSize), 0); err == nil {
			err = mustSync(file)
		}
	}
	if err != nil {
		return nil, errors.Join(err, file.Close(), dir.Remove(info.name()))
	}
	return s, nil
}

// allocate makes sure that the file has room up to size, taking more when the disk has it.
func (s *segment) allocate(size int64) (err error) {
	if size <= s.allocated {
		return nil
	}
	for _, extra := range []int64{min(s.allocated/4, maxAllocationBytes), 0} {
		to := (size + extra + allocationUnitBytes - 1) / allocationUnitBytes * allocationUnitBytes
		if err = s.file.Allocate(s.allocated, to); err == nil {
			s.allocated = to
			break
		}
	}
	return err
}

var zeros [allocationUnitBytes]byte

// prime follows the write of a frame, and in a run of small ones writes zeros over some of the allocated
// space after it. The first write to a block changes the file's metadata, which doubles the time of an
// fsync; this pays for many commits at once. Large frames would gain less than the writing costs,
// and a copy-on-write file system nothing. The run may end at any time, so it is primed for only about as
// much again.
func (s *segment) prime(frameBytes int, end, allocated int64) error {
	const maxSmallBytes, minRun, maxAheadBytes = 128 << 10, 8, 512 << 10
	if s.smallFrames, s.smallBytes = s.smallFrames+1, s.smallBytes+int64(frameBytes); frameBytes > maxSmallBytes {
		s.smallFrames, s.smallBytes = 0, 0
	}
	if !s.inPlace || s.smallFrames < minRun || end <= s.primed {
		return nil
	}
	limit := min(end+min(s.smallBytes, maxAheadBytes), allocated)
	for s.primed = end; s.primed < limit; {
		n, err := s.file.WriteAt(zeros[:min(limit-s.primed, int64(len(zeros)))], s.primed)
		if s.primed += int64(n); err != nil {
			return err
		}
	}
	return nil
}

// noteSyncedSize raises the size in the header to one that an fsync has covered.
func (s *segment) noteSyncedSize(size int64) error {
	if size == s.leastSize {
		return nil
	}
	s.leastSize = size
	_, err := s.file.WriteAt(fileHeader(size), 0)
	return err
}

// syncError marks a failed fsync, after which nothing is known about what the disk holds.
type syncError struct{ error }

func (e syncError) Unwrap() error { return e.error }

func mustSync(file vfs.File) error {
	if err := file.Sync(); err != nil {
		return syncError{err}
	}
	return nil
}
