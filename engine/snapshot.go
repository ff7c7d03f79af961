package engine

import (
	"context"
	"encoding/binary"
	"io"
	"runtime"
	"slices"
	"time"

	"github.com/ingotdb/ingot/engine/internal/table"
	"github.com/ingotdb/ingot/engine/internal/wal"
)

const snapshotRecordBytes = 256 << 10

// frozenShard is a shard as of one moment, which can be read without its lock. Small records are copied,
// and large values are shared until they change, so it costs about a 256th of the store.
type frozenShard struct {
	keys      *table.View
	count     int
	fieldSets []*fieldSet
	objects   []value
	lastWrite wal.Position
	room      []byte
}

// capture freezes a locked shard, reusing the memory of the last one.
func (f *frozenShard) capture(sh *shard) {
	f.keys, f.room = sh.keys.Freeze(f.room)
	f.count, f.fieldSets, f.lastWrite = sh.keys.Len(), sh.fieldSets.Values(), sh.lastWrite
	f.objects = make([]value, len(sh.objects))
	for i, o := range sh.objects {
		if o.bits != nil {
			f.objects[i].bits = o.bits.Clone()
		} else if o.fields != nil {
			f.objects[i].frozenFields, _ = o.fields.Freeze(nil)
		}
	}
}

func (f *frozenShard) each(visit func(key []byte, v *value) error) (err error) {
	var v value
	f.keys.Each(func(key []byte, r *table.Record) bool {
		switch v = (value{}); {
		case r.Tag == 0:
		case r.Kind == kindPacked:
			v.set = f.fieldSets[r.Tag-1]
		default:
			v = f.objects[r.Tag-1]
		}
		v.Record = *r
		err = visit(key, &v)
		return err == nil
	})
	return err
}

// Snapshot writes the data out, beside traffic, and drops the log that it makes unnecessary. The store
// does this by itself when the log has outgrown the data.
func (s *Store) Snapshot(ctx context.Context) error {
	if s.log == nil {
		return ErrMemoryOnly
	}
	s.snapshots.running.Lock()
	defer s.snapshots.running.Unlock()
	start := time.Now()
	if err := s.log.Snapshot(ctx, func(w *wal.SnapshotWriter) error { return s.writeParts(ctx, w) }); err != nil {
		return err
	}
	s.snapshots.count.Add(1)
	s.snapshots.lastAtMs.Store(s.nowMs())
	s.options.Logger.Info("snapshot taken", "took", time.Since(start).Round(time.Millisecond), "disk_bytes", s.log.Size())
	return nil
}

// writeParts stores each shard as the effects that rebuild it, so a snapshot loads as a log does.
func (s *Store) writeParts(ctx context.Context, w *wal.SnapshotWriter) error {
	var (
		frozen      frozenShard
		record      recordBuilder
		definitions []*wal.Definition
		number      int
	)
	flush := func() error {
		err := w.Append(definitions, record.data)
		record.data, definitions = record.data[:0], definitions[:0]
		runtime.Gosched()
		return err
	}
	emit := func(e effect) error {
		if e.set != nil && !slices.Contains(definitions, &e.set.definition) {
			definitions = append(definitions, &e.set.definition)
		}
		if record.add(number, &e, e.dataSize()); len(record.data) < snapshotRecordBytes {
			return nil
		}
		if err := ctx.Err(); err != nil {
			return err
		}
		return flush()
	}
	for number = range s.shards {
		_, err := s.transact(onlyShard(number), tending, func(*Tx) error {
			frozen.capture(&s.shards[number])
			return nil
		})
		if err == nil {
			err = emit(effect{op: opBeginPart, arg: uint64(frozen.lastWrite), data: binary.AppendUvarint(nil, uint64(frozen.count))})
		}
		if err == nil {
			err = frozen.each(func(key []byte, v *value) error { return v.eachEffect(key, snapshotRecordBytes, emit) })
		}
		if err != nil {
			return err
		}
	}
	return flush()
}

// Backup hands over, one by one, the files of a data directory that holds every write so far.
func (s *Store) Backup(ctx context.Context, copyFile func(name string, content io.Reader) error) error {
	if s.log == nil {
		return ErrMemoryOnly
	}
	return s.log.Backup(ctx, copyFile)
}
