package engine

import (
	"errors"
	"strings"
	"testing"

	"github.com/ingotdb/ingot/engine/internal/vfs/crashfs"
	"github.com/ingotdb/ingot/engine/internal/wal"
)

// FuzzReplay loads any record and definition, under good checksums, from a log or a snapshot. The seeds
// are those of the committed directory.
func FuzzReplay(f *testing.F) {
	var definition []byte
	eachStoredRecord(f, func(record wal.Record) {
		if record.Definition {
			definition = record.Data
		} else if len(record.Data) < 4096 {
			f.Add(record.Position == 0, definition, record.Data)
		}
	})
	f.Add(true, []byte("\x01\x01\x01f"), []byte("\x00\x00\x08\x00\x00\x00\x0a\x00\x05\xff\xff\xff\xff\x07")) // a part of 2^31-1 keys
	f.Fuzz(func(t *testing.T, inSnapshot bool, definition, record []byte) {
		disk, definitions := crashfs.New(1, nil), []*wal.Definition{{Data: definition}}
		log, err := wal.NewHistory(disk.Dir(), 1).Continue(wal.Options{})
		succeed(t, err)
		if inSnapshot {
			err = log.Snapshot(t.Context(), func(w *wal.SnapshotWriter) error { return w.Append(definitions, record) })
		} else {
			var reservation wal.Reservation
			err = log.Reserve(&reservation, wal.Cost(len(definition))+wal.Cost(len(record)), true)
			log.Append(&reservation, definitions, record)
		}
		succeed(t, errors.Join(err, log.Close()))

		history, err := wal.ReadHistory(disk.Dir())
		succeed(t, err)
		s := newStore(Options{}, history.Seed())
		if err := s.recover(history); err != nil && !strings.Contains(err.Error(), ".log is damaged") &&
			!strings.Contains(err.Error(), ".snapshot is damaged") {
			t.Errorf("the refusal does not name the file: %v", err)
		}
		if used := s.Stats().MemoryBytes; used > 32<<20+10_000*int64(len(record)) {
			t.Errorf("a record of %d bytes took %d", len(record), used)
		}
		succeed(t, s.Close())
	})
}
