package wal

import (
	"bytes"
	"context"
	"errors"
	"io"

	"github.com/ingotdb/ingot/engine/internal/vfs"
)

// setManifest records the durable manifest. The caller holds files.
func (l *Log) setManifest(m manifest) {
	l.files.manifest = m
	var sealed int64
	for _, info := range m.Files {
		sealed += info.Length
	}
	l.sealedBytes.Store(sealed)
}

// Size returns the bytes that a start would replay.
func (l *Log) Size() int64 {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.sealedBytes.Load() + int64(l.End()-l.active.base)
}

// FileCount counts the snapshot and the segments.
func (l *Log) FileCount() int {
	l.files.Lock()
	defer l.files.Unlock()
	return len(l.files.manifest.Files)
}

// failIfSync ends writing if err comes from an fsync. Other errors leave the log as it was.
func (l *Log) failIfSync(err error) error {
	if errors.As(err, new(syncError)) {
		return l.fail(err)
	}
	return err
}

// rotate seals the active segment and starts another. The caller holds files.
func (l *Log) rotate() error {
	l.files.manifest.LastNumber++
	m := l.files.manifest.clone()
	info := fileInfo{Number: m.LastNumber}
	m.Files = append(m.Files, info)
	next, err := createSegment(l.dir, m.Seed, info)
	if err != nil {
		return l.failIfSync(err)
	}
	abandon := func(err error) error { return errors.Join(err, next.file.Close(), l.dir.Remove(info.name())) }
	staged, err := stageManifest(l.dir, m)
	if err != nil {
		return abandon(err)
	}
	defer staged.Close()

	l.parted.Lock()
	defer l.parted.Unlock()
	l.syncing.Lock()
	defer l.syncing.Unlock()
	l.writing.Lock()
	defer l.writing.Unlock()
	old := l.active
	frame, err := l.switchTo(next)
	if err != nil {
		return abandon(err)
	}
	defer old.file.Close()
	// Records for the new segment now gather, but none is written until the manifest names it.
	if err := l.writeFrame(old, frame); err != nil {
		return err
	}
	if err := l.syncFile(old); err != nil {
		return err
	}
	length := int64(next.base - old.base)
	m.Files[len(m.Files)-2].Length, m.Files[len(m.Files)-1].Base = length, next.base
	if err := publishManifest(l.dir, staged, m); err != nil {
		return l.fail(err)
	}
	l.setManifest(m)
	l.markDurable(l.written.Add(uint64(fileHeaderBytes)))
	_ = old.file.Truncate(length) // Only gives back the space that was allocated ahead.
	return nil
}

// switchTo sends later records to next, with the reservations that are held, and returns the last
// frame of the segment before it.
func (l *Log) switchTo(next *segment) (closedFrame, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if err := next.allocate(int64(fileHeaderBytes) + l.reserved + removalHeadroomBytes); err != nil {
		return closedFrame{}, err
	}
	frame, err := l.takeFrame()
	if err == nil {
		l.active, next.base = next, l.End()
		l.end.Add(uint64(fileHeaderBytes))
	}
	return frame, err
}

// Close makes every record durable and seals the log. Writers and snapshots must have finished.
func (l *Log) Close() error {
	close(l.stop)
	l.workers.Wait()
	l.files.Lock()
	defer l.files.Unlock()
	defer l.active.file.Close()
	_ = l.Reserve(new(Reservation), 0, true) // Logs what was deferred, if there is room by now.
	l.sync()
	l.mu.Lock()
	failure := l.refusal
	if failure == nil {
		l.refusal = ErrClosed
		l.announce()
	}
	l.mu.Unlock()
	if failure != nil {
		return failure
	}
	m := l.files.manifest.clone()
	length := int64(Position(l.durable.Load()) - l.active.base)
	m.Files[len(m.Files)-1].Length = length
	if err := writeManifest(l.dir, m); vfs.IsFull(err) {
		return nil // Everything is durable, and the next start seals the log.
	} else if err != nil {
		return err
	}
	return l.active.file.Truncate(length)
}

// Backup hands over, one by one, the files of a directory that holds every record so far. The
// manifest comes last, so an interrupted backup does not open.
func (l *Log) Backup(ctx context.Context, copyFile func(name string, content io.Reader) error) error {
	l.backups.Add(1)
	defer l.backups.Add(-1)
	m, opened, err := l.pinFiles(ctx)
	defer func() {
		for _, file := range opened {
			file.Close()
		}
	}()
	if err != nil {
		return err
	}
	for i, info := range m.Files {
		if err := copyFile(info.name(), io.NewSectionReader(opened[i], 0, info.Length)); err != nil {
			return err
		}
	}
	return copyFile(manifestName, bytes.NewReader(m.encode()))
}

// pinFiles opens the files as they are now. They stay readable even if a snapshot removes them.
func (l *Log) pinFiles(ctx context.Context) (m manifest, opened []vfs.File, err error) {
	l.files.Lock()
	defer l.files.Unlock()
	if err := errors.Join(l.Err(), l.WaitDurable(ctx, l.End())); err != nil {
		return m, nil, err
	}
	m = l.files.manifest.clone()
	last := &m.Files[len(m.Files)-1]
	last.Length = int64(Position(l.durable.Load()) - last.Base)
	for _, info := range m.Files {
		file, err := l.dir.Open(info.name(), false)
		if err != nil {
			return m, opened, err
		}
		opened = append(opened, file)
	}
	return m, opened, nil
}
