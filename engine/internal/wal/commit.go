package wal

import (
	"context"
	"runtime"
	"sync/atomic"
	"time"
)

const (
	// A frame this large is written even though nobody waits for it.
	writeAheadBytes = 512 << 10
	// These bound the backlog that a small commit can find ahead of it.
	maxUnwrittenBytes = 2 << 20
	syncAheadBytes    = 4 << 20
	maxUnsyncedBytes  = 16 << 20
)

func wake(worker chan<- struct{}) {
	select {
	case worker <- struct{}{}:
	default:
	}
}

func (l *Log) serve(wakeup <-chan struct{}, work func()) {
	for {
		select {
		case <-wakeup:
			work()
		case <-l.stop:
			return
		}
	}
}

// Acknowledged reports whether Wait would return nil at once.
func (l *Log) Acknowledged(p Position) bool {
	if l.options.EverySecond {
		return l.written.Load() >= uint64(p)
	}
	return l.durable.Load() >= uint64(p)
}

// Wait returns once the records up to a position may be acknowledged.
func (l *Log) Wait(ctx context.Context, p Position) error {
	if l.options.EverySecond {
		return l.await(ctx, &l.written, p, l.wakeWriter)
	}
	return l.WaitDurable(ctx, p)
}

// WaitDurable returns once the records up to a position are on disk.
func (l *Log) WaitDurable(ctx context.Context, p Position) error {
	return l.await(ctx, &l.durable, p, l.wakeSyncer)
}

// Throttle pauses while the disk is too far behind. Writers call it before they take their locks.
func (l *Log) Throttle() {
	// An error here comes back from Reserve or Wait.
	end := l.End()
	_ = l.await(context.Background(), &l.written, end-min(end, maxUnwrittenBytes), l.wakeWriter)
	_ = l.await(context.Background(), &l.durable, end-min(end, maxUnsyncedBytes), l.wakeSyncer)
}

func (l *Log) await(ctx context.Context, mark *atomic.Uint64, p Position, worker chan<- struct{}) error {
	for mark.Load() < uint64(p) {
		l.mu.Lock()
		progress, refusal := l.progress, l.refusal
		l.mu.Unlock()
		if mark.Load() >= uint64(p) {
			break
		}
		if refusal != nil {
			return refusal
		}
		wake(worker)
		select {
		case <-progress:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	return nil
}

// writeAhead hands records to the system beside a running fsync, which keeps the disk busy in a load.
func (l *Log) writeAhead() {
	l.writing.Lock()
	defer l.writing.Unlock()
	from := l.written.Load()
	if l.write() != nil {
		return
	}
	to := l.written.Load()
	l.mu.Lock()
	l.announce()
	l.mu.Unlock()
	if to-from >= writeAheadBytes {
		l.active.file.StartSync(int64(from-uint64(l.active.base)), int64(to-from))
	}
	if to-l.durable.Load() >= syncAheadBytes {
		wake(l.wakeSyncer)
	}
}

// write writes the open frame. The caller holds writing.
func (l *Log) write() error {
	l.mu.Lock()
	frame, err := l.takeFrame()
	l.mu.Unlock()
	if err != nil {
		return err
	}
	return l.writeFrame(l.active, frame)
}

// closedFrame is a frame that takes no more records.
type closedFrame struct {
	data    []byte
	durable Position
	// allocated is the size of its segment.
	allocated int64
}

func (l *Log) takeFrame() (closedFrame, error) {
	if l.refusal != nil || len(l.frame) == 0 {
		return closedFrame{}, l.refusal
	}
	frame := closedFrame{l.frame, Position(l.durable.Load()), l.active.allocated}
	l.frame, l.writing.spare, l.vouched = l.writing.spare[:0], nil, frame.durable
	return frame, nil
}

func (l *Log) writeFrame(s *segment, frame closedFrame) error {
	if len(frame.data) == 0 {
		return nil
	}
	offset := int64(Position(l.written.Load()) - s.base)
	s.salt.seal(frame.data, offset, int64(frame.durable-s.base))
	_, err := s.file.WriteAt(frame.data, offset)
	if err == nil && !l.options.EverySecond {
		err = s.prime(len(frame.data), offset+int64(len(frame.data)), frame.allocated)
	}
	if err != nil {
		return l.fail(err)
	}
	l.written.Add(uint64(len(frame.data)))
	l.writing.spare = frame.data
	return nil
}

// gather lets the writers that are ready to run go first, for as long as they add records. Otherwise the
// first of a burst would have an fsync to itself, and the rest would wait for two.
func (l *Log) gather() {
	const maxTurns = 8
	for range maxTurns {
		before := l.End()
		if runtime.Gosched(); l.End() == before {
			return
		}
	}
}

func (l *Log) sync() {
	l.gather()
	l.syncing.Lock()
	defer l.syncing.Unlock()
	l.writing.Lock()
	err := l.write()
	written := l.written.Load()
	l.writing.Unlock()
	if err != nil || written > l.durable.Load() && l.syncFile(l.active) != nil {
		return
	}
	l.markDurable(written)
}

func (l *Log) syncFile(s *segment) error {
	l.mu.Lock()
	size := s.allocated
	l.mu.Unlock()
	start := time.Now()
	if err := s.file.Sync(); err != nil {
		// Never tried again: the system may have dropped the pages, and would then report success.
		return l.fail(err)
	}
	if l.options.OnSync != nil {
		l.options.OnSync(time.Since(start))
	}
	if err := s.noteSyncedSize(size); err != nil {
		return l.fail(err)
	}
	return nil
}

func (l *Log) markDurable(p uint64) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.durable.Store(p)
	l.announce()
}

// Tick syncs the records that nobody waits for. If there are none, it writes an empty frame that
// vouches for the last commit, so that later damage to it cannot pass for a torn tail.
func (l *Log) Tick() {
	l.writing.Lock()
	defer l.writing.Unlock()
	l.mu.Lock()
	defer l.mu.Unlock()
	switch {
	case l.refusal != nil || l.makeRoom(0) != nil && l.lastRecord <= Position(l.durable.Load()):
	case l.lastRecord > Position(l.durable.Load()):
		wake(l.wakeSyncer)
	case l.vouched < l.lastRecord && len(l.frame) == 0:
		l.frame = openFrame(l.frame)
		l.end.Add(frameHeaderBytes)
		wake(l.wakeWriter)
	case len(l.frame) == 0:
		l.frame, l.writing.spare = nil, nil // An idle log keeps no buffers.
	}
}
