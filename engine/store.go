// Package engine is Ingot's embeddable store: Redis's hashes, strings and bitmaps, in memory and
// durable.
//
// Keys are spread over independently locked shards. A command runs in a [Tx], which holds the locks of
// its keys' shards. It reads, works out its effects, and only then changes anything, by handing those
// effects to the one function that recovery also uses. The effects of a Tx are one log record, appended
// before the locks are released, so each key's log order is its apply order and a Tx is recovered
// whole or not at all. Waiting for the disk comes after the locks, through a [Commit].
package engine

import (
	"context"
	"errors"
	"log/slog"
	"math"
	"sync"
	"sync/atomic"
	"time"

	"github.com/ingotdb/ingot/engine/internal/cores"
	"github.com/ingotdb/ingot/engine/internal/slab"
	"github.com/ingotdb/ingot/engine/internal/table"
	"github.com/ingotdb/ingot/engine/internal/vfs"
	"github.com/ingotdb/ingot/engine/internal/wal"
)

// FsyncPolicy says what an acknowledgement means.
type FsyncPolicy int

const (
	// FsyncAlways acknowledges a write once it is on disk.
	FsyncAlways FsyncPolicy = iota
	// FsyncEverySecond acknowledges a write once the system has it. It survives the process being
	// killed, but a power cut can lose the last second.
	FsyncEverySecond
)

// Options configures a store. Only Dir, or MemoryOnly, is required.
type Options struct {
	// Dir is the data directory. It is created if need be, and locked while the store is open.
	Dir string
	// MemoryOnly keeps nothing on disk.
	MemoryOnly bool
	Fsync      FsyncPolicy
	// MaxMemoryBytes bounds the stored data, with indexes and fragmentation. Past it, growth is refused
	// while reads and deletes go on. 0 means no limit.
	MaxMemoryBytes int64
	// Logger is told about recovery, snapshots and disk faults.
	Logger *slog.Logger
	// Now is the clock for expiry; time.Now by default.
	Now func() time.Time
	// OnSync is told how long each fsync of the log took.
	OnSync func(time.Duration)
}

// More cores than this would only wait for the one that reads the input.
const maxCoresPerJob = 8

// Store is a set of keys. It is safe for concurrent use.
type Store struct {
	options Options
	seed    uint64
	// cores is how many one job may use.
	cores     int
	shards    [allShards]shard
	pool      slab.Pool
	census    census
	fieldSets fieldSetRegistry
	// memoryBytes is the sum of what the shards have reported.
	memoryBytes atomic.Int64
	// callersSeen is positive for about a second after any View or Update. Upkeep counts it down.
	callersSeen atomic.Int32
	// closed is set before any shard is emptied.
	closed atomic.Bool

	dir vfs.Dir  // nil in memory only
	log *wal.Log // likewise

	snapshots struct {
		// partsBegun counts the shards' parts that recovery has come to.
		partsBegun atomic.Int32
		running    sync.Mutex
		count      atomic.Int64
		lastAtMs   atomic.Int64
	}
	stopUpkeep context.CancelFunc
	upkeep     sync.WaitGroup
	closeOnce  func() error
}

// Open opens a store, recovering whatever its directory holds.
func Open(options Options) (*Store, error) {
	if options.MemoryOnly {
		s := newStore(options, wal.NewSeed())
		s.startUpkeep()
		return s, nil
	}
	if options.Dir == "" {
		return nil, errors.New("a store needs a data directory, or MemoryOnly")
	}
	if err := vfs.Make(options.Dir); err != nil {
		return nil, err
	}
	dir, err := vfs.Lock(options.Dir)
	if err != nil {
		return nil, err
	}
	return openDir(dir, options)
}

// openDir takes over dir, and closes it on failure.
func openDir(dir vfs.Dir, options Options) (*Store, error) {
	history, err := wal.ReadHistory(dir)
	if err != nil {
		return nil, errors.Join(err, dir.Close())
	}
	s := newStore(options, history.Seed())
	s.dir = dir
	if err = s.recover(history); err == nil {
		if note := history.TornTail(); note != "" {
			s.options.Logger.Warn("dropping a torn tail of the log", "detail", note)
		}
		s.log, err = history.Continue(wal.Options{EverySecond: options.Fsync == FsyncEverySecond, OnSync: options.OnSync})
	}
	if err != nil {
		return nil, errors.Join(err, s.Close())
	}
	s.startUpkeep()
	return s, nil
}

func newStore(options Options, seed uint64) *Store {
	if options.Logger == nil {
		options.Logger = slog.New(slog.DiscardHandler)
	}
	if options.Now == nil {
		options.Now = time.Now
	}
	s := &Store{options: options, seed: seed, cores: min(cores.Count(), maxCoresPerJob), stopUpkeep: func() {}}
	s.closeOnce = sync.OnceValue(s.close)
	for i := range s.shards {
		s.shards[i].store, s.shards[i].keys = s, *table.New(seed, &s.pool)
	}
	return s
}

// Close makes every write durable, seals the log and frees the memory. Later calls get [ErrClosed].
func (s *Store) Close() error { return s.closeOnce() }

func (s *Store) close() (err error) {
	s.stopUpkeep()
	s.upkeep.Wait()
	s.snapshots.running.Lock()
	defer s.snapshots.running.Unlock()
	s.closed.Store(true)
	for i := range s.shards {
		sh := &s.shards[i]
		sh.mu.Lock()
		sh.clear()
		sh.mu.Unlock()
	}
	s.pool.Trim()
	if s.log != nil {
		err = s.log.Close()
	}
	if s.dir != nil {
		err = errors.Join(err, s.dir.Close())
	}
	return err
}

// Failed is closed when the disk has failed. Reads go on, but writes, snapshots and backups stop.
func (s *Store) Failed() <-chan struct{} {
	if s.log == nil {
		return nil
	}
	return s.log.Failed()
}

// Options returns the options in force.
func (s *Store) Options() Options { return s.options }

func (s *Store) nowMs() int64 { return s.options.Now().UnixMilli() }

// Stats describes a store.
type Stats struct {
	// Keys may count some that have expired in the last moments.
	Keys        int64
	MemoryBytes int64
	DiskBytes   int64
	FieldSets   int64
	// Snapshots counts those taken since Open.
	Snapshots    int64
	LastSnapshot time.Time
	// Failure says why writes are refused for good, or is nil.
	Failure error
}

// Stats describes the store. It takes no shard's lock.
func (s *Store) Stats() Stats {
	stats := Stats{Keys: s.census.keys.Load(), MemoryBytes: s.usedMemoryBytes(), FieldSets: s.fieldSets.count(), Snapshots: s.snapshots.count.Load()}
	if at := s.snapshots.lastAtMs.Load(); at != 0 {
		stats.LastSnapshot = time.UnixMilli(at)
	}
	if s.log != nil {
		stats.DiskBytes, stats.Failure = s.log.Size(), s.log.Err()
	}
	return stats
}

// FreeMemoryBytes is how much more the store may hold.
func (s *Store) FreeMemoryBytes() int64 {
	if s.options.MaxMemoryBytes == 0 {
		return math.MaxInt64
	}
	return max(s.options.MaxMemoryBytes-s.usedMemoryBytes(), 0)
}

func (s *Store) usedMemoryBytes() int64 { return s.memoryBytes.Load() + s.fieldSets.memoryBytes.Load() }
