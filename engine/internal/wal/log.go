package wal

import (
	"encoding/binary"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/ingotdb/ingot/engine/internal/vfs"
)

// The reasons why the log refuses a write. Nothing has been changed.
var (
	ErrDiskFull = errors.New("the disk is full")
	ErrFailed   = errors.New("the disk failed, and no more writes are taken until a restart")
	ErrClosed   = errors.New("the store is closed")
)

const (
	// A larger record goes in parts, so that small ones get their turn between them.
	partBytes = 1 << 20
	// Kept free for writes that remove data, so that those go on when the disk is full.
	removalHeadroomBytes = 256 << 10
)

// Options tunes a log.
type Options struct {
	// EverySecond acknowledges a record once the system has it, and leaves fsync to calls of Tick.
	EverySecond bool
	// OnSync is told how long each fsync of the log took.
	OnSync func(time.Duration)
}

// Log is the write-ahead log. It is safe for concurrent use.
//
// A writer reserves space, changes its data, appends a record and waits for it. Only the first step
// can be refused, so a full disk never leaves memory ahead of the log. Records gather in one buffer,
// which becomes one frame; whatever arrives during an fsync shares the next one, with no timer.
//
//	durable <= written <= end
//
// Locks are taken in the order of their fields.
type Log struct {
	dir     vfs.Dir
	options Options

	files struct {
		sync.Mutex
		manifest manifest
		// unusedRotation means that the active segment was begun for a snapshot that is not published.
		unusedRotation bool
	}
	// parted is held, shared, while a record goes in parts, which must not span segments.
	parted  sync.RWMutex
	syncing sync.Mutex
	writing struct {
		sync.Mutex
		spare []byte
	}

	mu         sync.Mutex
	active     *segment // replaced only under files, syncing and writing too
	frame      []byte
	reserved   int64
	deferred   []byte // one record, waiting for space
	lastRecord Position
	vouched    Position      // the most that a frame says was durable
	progress   chan struct{} // closed and replaced when written or durable moves
	refusal    error

	end, written, durable atomic.Uint64
	sealedBytes           atomic.Int64
	// backups counts those that may have files open, which must then stay whole.
	backups atomic.Int32

	wakeWriter, wakeSyncer chan struct{}
	failed, stop           chan struct{}
	workers                sync.WaitGroup
}

func newLog(dir vfs.Dir, m manifest, active *segment, options Options) *Log {
	l := &Log{
		dir: dir, options: options, active: active,
		progress: make(chan struct{}), failed: make(chan struct{}), stop: make(chan struct{}),
		wakeWriter: make(chan struct{}, 1), wakeSyncer: make(chan struct{}, 1),
	}
	l.setManifest(m)
	start := uint64(active.base) + uint64(fileHeaderBytes)
	l.end.Store(start)
	l.written.Store(start)
	l.durable.Store(start)
	l.workers.Go(func() { l.serve(l.wakeWriter, l.writeAhead) })
	l.workers.Go(func() { l.serve(l.wakeSyncer, l.sync) })
	return l
}

// Definition is data that records refer to. The log writes it once in each segment that uses it.
type Definition struct {
	Data    []byte
	segment uint64
}

// Reservation is log space that a writer holds. The zero value holds none.
type Reservation struct {
	bytes int64
}

// Cost is the space that a record or definition of a size may take.
func Cost(size int) int64 { return int64(size + (size/partBytes+1)*maxRecordOverhead) }

// Covers reports whether the reservation is at least that large.
func (r *Reservation) Covers(bytes int64) bool { return r.bytes >= bytes }

// Reserve enlarges a reservation to a total of bytes. Removals may use space that others may not.
func (l *Log) Reserve(r *Reservation, bytes int64, removal bool) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.refusal != nil {
		return l.refusal
	}
	more := max(bytes-r.bytes, 0)
	need := more
	if !removal {
		need += removalHeadroomBytes
	}
	if err := l.makeRoom(need); err != nil {
		return err
	}
	l.reserved += more
	r.bytes += more
	return nil
}

// makeRoom finds space for what is reserved, what is deferred and extra, then appends what is deferred.
func (l *Log) makeRoom(extra int64) error {
	size := int64(l.End()-l.active.base) + l.reserved + Cost(len(l.deferred)) + extra
	if err := l.active.allocate(size); vfs.IsFull(err) {
		return nameFullDisk(err)
	} else if err != nil {
		return l.failLocked(err)
	}
	if len(l.deferred) > 0 {
		l.add(recordData, nil, l.deferred)
		l.deferred = nil
	}
	return nil
}

func nameFullDisk(err error) error {
	if vfs.IsFull(err) && !errors.Is(err, ErrFailed) {
		return fmt.Errorf("%w (%w)", ErrDiskFull, err)
	}
	return err
}

// Defer queues data for which Reserve failed. It is logged before the record of any later reservation,
// joined end to end with other deferred data.
func (l *Log) Defer(data []byte) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.refusal == nil {
		l.deferred = append(l.deferred, data...)
	}
}

// Append adds a record, unless it is empty, and gives up the reservation, which must cover the record
// and its definitions. It returns the position to wait for.
func (l *Log) Append(r *Reservation, definitions []*Definition, data []byte) Position {
	kind, head := byte(recordData), []byte(nil)
	if len(data) > partBytes {
		l.parted.RLock()
		defer l.parted.RUnlock()
		kind = recordLastPart
		head, data = l.appendParts(r, data)
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.reserved -= r.bytes
	r.bytes = 0
	if len(data) == 0 {
		return 0
	}
	for _, definition := range definitions {
		if definition.segment != l.active.salt.number {
			definition.segment = l.active.salt.number
			l.add(recordDefinition, nil, definition.Data)
		}
	}
	l.add(kind, head, data)
	return l.End()
}

// appendParts adds all but the last part of data, pausing for the disk between them.
func (l *Log) appendParts(r *Reservation, data []byte) (id, rest []byte) {
	for ; len(data) > partBytes; data = data[partBytes:] {
		l.mu.Lock()
		before := l.End()
		if id == nil {
			id = binary.AppendUvarint(nil, uint64(before))
		}
		l.add(recordPart, id, data[:partBytes])
		used := int64(l.End() - before)
		l.reserved -= used
		r.bytes -= used
		l.mu.Unlock()
		l.Throttle()
	}
	return id, data
}

func (l *Log) add(kind byte, head, body []byte) {
	if l.refusal != nil {
		l.end.Add(1) // A position that is never reached, so that waiting for it fails.
		return
	}
	before := len(l.frame)
	l.frame = appendRecord(l.frame, kind, head, body)
	l.lastRecord = Position(l.end.Add(uint64(len(l.frame) - before)))
	if len(l.frame) >= writeAheadBytes {
		wake(l.wakeWriter)
	}
}

// End is the position after every record so far.
func (l *Log) End() Position { return Position(l.end.Load()) }

// Failed is closed when the disk has failed.
func (l *Log) Failed() <-chan struct{} { return l.failed }

// Err says why writes are refused for good, or is nil.
func (l *Log) Err() error {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.refusal
}

func (l *Log) fail(cause error) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.failLocked(cause)
}

func (l *Log) failLocked(cause error) error {
	if l.refusal == nil {
		l.refusal = fmt.Errorf("%w: %w", ErrFailed, cause)
		close(l.failed)
		l.announce()
	}
	return l.refusal
}

func (l *Log) announce() {
	close(l.progress)
	l.progress = make(chan struct{})
}
