package wal

import (
	"context"
	"errors"
	"slices"

	"github.com/ingotdb/ingot/engine/internal/vfs"
)

const (
	snapshotFrameBytes = 512 << 10
	// Syncing this often keeps commits from queueing behind a snapshot's pages.
	snapshotSyncBytes = 4 << 20
)

// SnapshotWriter takes the records of a snapshot.
type SnapshotWriter struct {
	file           vfs.File
	salt           salt
	frame          []byte
	offset, synced int64
	defined        map[*Definition]bool
}

// Snapshot starts a new segment, lets write store the data as of that moment or later, and then drops
// the earlier files. Only one may run at a time. If it fails, the directory is as good as before.
func (l *Log) Snapshot(ctx context.Context, write func(*SnapshotWriter) error) error {
	s, err := l.beginSnapshot()
	if err != nil {
		return nameFullDisk(err)
	}
	info := fileInfo{Number: s.number, Snapshot: true}
	if info.Length, err = l.writeSnapshot(info.name(), s, write); err == nil {
		// The snapshot may hold part of a write that spans shards. The log must hold the rest.
		err = l.WaitDurable(ctx, l.End())
	}
	if err != nil {
		_ = l.dir.Remove(info.name()) // If this fails too, it goes as a leftover.
		return nameFullDisk(l.failIfSync(err))
	}
	obsolete, err := l.publishSnapshot(info)
	for _, name := range obsolete {
		err = errors.Join(err, l.dir.RemoveGently(ctx, name))
	}
	return nameFullDisk(err)
}

// beginSnapshot starts a segment and numbers the snapshot. A small segment that was started for an
// attempt that failed is used again, so that attempts on a full disk do not pile up files.
func (l *Log) beginSnapshot() (salt, error) {
	const maxReusedBytes = 4 << 20
	l.files.Lock()
	defer l.files.Unlock()
	err := l.Err()
	if err == nil && (!l.files.unusedRotation || l.End()-l.active.base > maxReusedBytes) {
		err = l.rotate()
	}
	if err != nil {
		return salt{}, err
	}
	l.files.unusedRotation = true
	l.files.manifest.LastNumber++
	return salt{l.files.manifest.Seed, l.files.manifest.LastNumber}, nil
}

func (l *Log) writeSnapshot(name string, s salt, write func(*SnapshotWriter) error) (length int64, err error) {
	file, err := l.dir.Create(name)
	if err != nil {
		return 0, err
	}
	defer file.Close()
	w := &SnapshotWriter{file: file, salt: s, defined: map[*Definition]bool{}}
	if err := w.write(fileHeader(0)); err != nil {
		return 0, err
	}
	if err := write(w); err != nil {
		return 0, err
	}
	if err := w.flush(); err != nil {
		return 0, err
	}
	return w.offset, mustSync(file)
}

// publishSnapshot returns the files that are left to remove, which nothing has open.
func (l *Log) publishSnapshot(info fileInfo) (obsolete []string, err error) {
	l.files.Lock()
	defer l.files.Unlock()
	m := l.files.manifest
	active := m.Files[len(m.Files)-1]
	active.Synced = int64(Position(l.durable.Load()) - active.Base)
	m.Files = []fileInfo{info, active}
	err = l.Err()
	var staged vfs.File
	if err == nil {
		staged, err = stageManifest(l.dir, m)
	}
	if err != nil {
		return nil, errors.Join(err, l.dir.Remove(info.name()))
	}
	defer staged.Close()
	if err := publishManifest(l.dir, staged, m); err != nil {
		return nil, l.fail(err)
	}
	l.setManifest(m)
	l.files.unusedRotation = false
	if l.backups.Load() > 0 {
		return nil, removeLeftovers(l.dir, m)
	}
	return leftovers(l.dir, m)
}

// Append adds a record after any of its definitions that the snapshot lacks.
func (w *SnapshotWriter) Append(definitions []*Definition, data []byte) error {
	for _, definition := range definitions {
		if !w.defined[definition] {
			w.defined[definition] = true
			w.frame = appendRecord(w.frame, recordDefinition, nil, definition.Data)
		}
	}
	if w.frame = appendRecord(w.frame, recordData, nil, data); len(w.frame) < snapshotFrameBytes {
		return nil
	}
	return w.flush()
}

func (w *SnapshotWriter) flush() error {
	frame := w.frame
	if len(frame) == 0 {
		return nil
	}
	w.frame = frame[:0]
	w.salt.seal(frame, w.offset, 0)
	return w.write(frame)
}

func (w *SnapshotWriter) write(data []byte) error {
	for piece := range slices.Chunk(data, snapshotSyncBytes) {
		if _, err := w.file.WriteAt(piece, w.offset); err != nil {
			return err
		}
		w.file.StartSync(w.offset, int64(len(piece)))
		if w.offset += int64(len(piece)); w.offset-w.synced >= snapshotSyncBytes {
			if err := mustSync(w.file); err != nil {
				return err
			}
			w.synced = w.offset
		}
	}
	return nil
}
