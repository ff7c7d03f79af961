package engine

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"sync"
	"sync/atomic"

	"github.com/ingotdb/ingot/engine/internal/wal"
)

// recover loads the snapshot and replays the log. It reads no clock and enforces no memory limit. After
// an error the store holds every record that precedes the fault.
func (s *Store) recover(history *wal.History) error {
	workers := s.cores
	// The reader runs ahead by this many batches, so that parts for different workers overlap.
	free := make(chan *replayBatch, 4*workers+4)
	for range cap(free) {
		free <- &replayBatch{sections: make([][]section, workers)}
	}
	return history.Replay(func(reader *wal.Reader) error {
		replay := fileReplay{store: s, free: free}
		replay.keysLeft.Store(reader.Size())
		return replay.run(reader, workers)
	})
}

// section is the effects of one record on one shard.
type section struct {
	shard    int
	position wal.Position
	effects  []byte
}

type replayBatch struct {
	wal.Batch
	sections [][]section // by worker
	pending  atomic.Int32
}

// fileReplay applies one file. One goroutine reads and checks it, and each worker applies the sections
// of its own shards, in order and without locks.
type fileReplay struct {
	store *Store
	free  chan *replayBatch
	// fieldSets maps the file's serials to field-sets.
	fieldSets sync.Map
	// keysLeft bounds the keys that parts may announce, since each takes at least a byte of the file.
	keysLeft atomic.Int64
	fault    atomic.Pointer[string]
}

func (r *fileReplay) run(reader *wal.Reader, workers int) (err error) {
	var running sync.WaitGroup
	queues := make([]chan *replayBatch, workers)
	for worker := range queues {
		queues[worker] = make(chan *replayBatch, cap(r.free))
		running.Go(func() { r.work(worker, queues[worker]) })
	}
	for err == nil && r.fault.Load() == nil {
		batch := <-r.free
		if err = reader.Next(&batch.Batch); err != nil {
			r.free <- batch
			break
		}
		r.guard(func() error { return r.distribute(batch) })
		batch.pending.Store(int32(workers))
		for _, queue := range queues {
			queue <- batch
		}
	}
	for _, queue := range queues {
		close(queue)
	}
	running.Wait()
	for _, set := range r.fieldSets.Range {
		r.store.fieldSets.release(set.(*fieldSet))
	}
	if fault := r.fault.Load(); fault != nil {
		return reader.Damage(*fault)
	}
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}

// guard turns a failure to make sense of checksummed data into a refusal that names the file.
func (r *fileReplay) guard(step func() error) {
	report := func(cause any) {
		fault := fmt.Sprintf("a record shortly before is malformed: %v", cause)
		r.fault.CompareAndSwap(nil, &fault)
	}
	defer func() {
		if cause := recover(); cause != nil {
			report(cause)
		}
	}()
	if err := step(); err != nil {
		report(err)
	}
}

func (r *fileReplay) distribute(batch *replayBatch) error {
	for worker := range batch.sections {
		batch.sections[worker] = batch.sections[worker][:0]
	}
	for _, record := range batch.Records {
		if record.Definition {
			serial, n := binary.Uvarint(record.Data)
			set, err := r.store.fieldSets.intern(record.Data[n:])
			if err != nil {
				return err
			}
			r.fieldSets.Store(serial, set)
			continue
		}
		for rest := record.Data; len(rest) > 0; {
			next := section{position: record.Position}
			next.shard, next.effects, rest = cutSection(rest)
			worker := next.shard % len(batch.sections)
			batch.sections[worker] = append(batch.sections[worker], next)
		}
	}
	return nil
}

func (r *fileReplay) work(worker int, queue <-chan *replayBatch) {
	applier := sectionApplier{replay: r}
	for batch := range queue {
		r.guard(func() error {
			for _, next := range batch.sections[worker] {
				if r.fault.Load() != nil {
					break
				}
				if err := applier.apply(next); err != nil {
					return err
				}
			}
			return nil
		})
		if batch.pending.Add(-1) == 0 {
			r.free <- batch
		}
	}
}

// sectionApplier is one worker's state.
type sectionApplier struct {
	replay     *fileReplay
	effects    [2 * prefetchDistance]effect
	hashes     [2 * prefetchDistance]uint64
	lastSerial uint64
	lastSet    *fieldSet
}

func (a *sectionApplier) apply(next section) error {
	sh := &a.replay.store.shards[next.shard]
	if next.position != 0 && next.position <= sh.lastWrite {
		return nil // The shard's part of the snapshot covers it.
	}
	p := place{shard: sh, number: next.shard}
	for rest := next.effects; len(rest) > 0; {
		count := 0
		for ; count < len(a.effects) && len(rest) > 0; count++ {
			var err error
			if rest, err = a.decode(&a.effects[count], rest); err != nil {
				return err
			}
			a.hashes[count] = sh.keys.Hash(a.effects[count].key)
			sh.keys.PrefetchBucket(a.hashes[count])
		}
		for i := range count {
			e := &a.effects[i]
			if e.op == opBeginPart {
				keys, _ := binary.Uvarint(e.data)
				if keys > math.MaxInt32 || a.replay.keysLeft.Add(-int64(keys)) < 0 {
					return fmt.Errorf("the file cannot hold %d more keys", keys)
				}
				sh.keys.Reserve(int(keys))
				sh.lastWrite = wal.Position(e.arg)
				sh.store.snapshots.partsBegun.Add(1)
				continue
			}
			if ahead := i + prefetchDistance/4; ahead < count && p.Exists() {
				sh.keys.PrefetchRecord(a.hashes[ahead])
			}
			p.key, p.hash = e.key, a.hashes[i]
			p.find()
			p.apply(e)
		}
	}
	if next.position == 0 {
		sh.publish() // Tidying would shrink the index that the part is about to fill.
	} else {
		sh.settle()
	}
	return nil
}

func (a *sectionApplier) decode(e *effect, data []byte) ([]byte, error) {
	rest, err := e.decode(data)
	if err != nil || e.op != opRow || e.arg == 0 {
		return rest, err
	}
	if e.arg != a.lastSerial {
		set, defined := a.replay.fieldSets.Load(e.arg)
		if !defined {
			return nil, fmt.Errorf("field-set %d is not defined", e.arg)
		}
		a.lastSerial, a.lastSet = e.arg, set.(*fieldSet)
	}
	e.set = a.lastSet
	return rest, nil
}
