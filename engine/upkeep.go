package engine

import (
	"context"
	"errors"
	"runtime"
	"time"

	"github.com/ingotdb/ingot/engine/internal/table"
)

const (
	upkeepInterval = 100 * time.Millisecond
	// callersRemembered is in intervals.
	callersRemembered = 10
	// After a failed snapshot, as on a full disk, the next waits this long.
	snapshotRetryInterval = 10 * time.Second
)

// startUpkeep starts the background work. The jobs run apart, so that a long one delays no other.
func (s *Store) startUpkeep() {
	ctx, cancel := context.WithCancel(context.Background())
	s.stopUpkeep = cancel
	every := func(interval time.Duration, job func()) {
		s.upkeep.Go(func() {
			ticker := time.NewTicker(interval)
			defer ticker.Stop()
			for {
				select {
				case <-ticker.C:
					job()
				case <-ctx.Done():
					return
				}
			}
		})
	}
	every(upkeepInterval, func() { s.sweepAll(ctx) })
	every(upkeepInterval, func() { s.callersSeen.Store(max(s.callersSeen.Load()-1, 0)) })
	every(5*upkeepInterval, s.newReclaimer(ctx))
	if s.log != nil {
		every(5*upkeepInterval, s.log.Tick)
		every(5*upkeepInterval, s.newSnapshotter(ctx))
	}
}

// sweepAll frees expired data that nobody reads.
func (s *Store) sweepAll(ctx context.Context) {
	for number := range s.shards {
		for s.isDue(s.shards[number].published.dueMs.Load()) && ctx.Err() == nil {
			more := false
			commit, _ := s.transact(onlyShard(number), tending, func(tx *Tx) error {
				more = tx.sweep(number, sweepStep)
				return nil
			})
			// Reads of this shard wait for the removals to be durable, so hurry that along. It also
			// leaves the core to others between steps.
			_ = commit.Wait(ctx)
			runtime.Gosched()
			if !more {
				break
			}
		}
	}
}

// newReclaimer returns the job that squeezes the dead space out of shards that have gone quiet, and
// gives free memory back to the system.
func (s *Store) newReclaimer(ctx context.Context) func() {
	var lastDataBytes [allShards]int64
	return func() {
		for number := range s.shards {
			sh := &s.shards[number]
			size, last := sh.published.dataBytes.Load(), lastDataBytes[number]
			lastDataBytes[number] = size
			for more := size == last && size != 0; more && ctx.Err() == nil; {
				sh.mu.Lock()
				more = sh.keys.Tidy(table.Thoroughly, 2)
				sh.publish()
				sh.mu.Unlock()
			}
		}
		s.pool.Trim()
	}
}

// newSnapshotter returns the job that takes a snapshot when the files have outgrown the data. A load of
// new keys grows both alike, and so causes none.
func (s *Store) newSnapshotter(ctx context.Context) func() {
	const (
		maxFiles       = 64
		busySlackBytes = 64 << 20
		idleSlackBytes = 4 << 20
	)
	var notBefore time.Time
	var lastSize, quietTicks int64
	return func() {
		size := s.log.Size()
		if quietTicks++; size-lastSize > 64<<10 {
			quietTicks = 0
		}
		lastSize = size
		live := s.snapshotBytesEstimate()
		due := size > live*5/2+busySlackBytes || quietTicks >= 2 && size > live*3/2+idleSlackBytes || s.log.FileCount() > maxFiles
		if !due || time.Now().Before(notBefore) || s.log.Err() != nil {
			return
		}
		if err := s.Snapshot(ctx); err != nil && !errors.Is(err, context.Canceled) {
			s.options.Logger.Error("snapshot failed", "error", err)
			notBefore = time.Now().Add(snapshotRetryInterval)
		}
		lastSize = s.log.Size()
	}
}

// snapshotBytesEstimate is never much below the size of a snapshot, or they would run without end.
func (s *Store) snapshotBytesEstimate() int64 {
	const framingPerKey = 4
	size := s.fieldSets.memoryBytes.Load()
	for number := range s.shards {
		published := &s.shards[number].published
		size += published.dataBytes.Load() + framingPerKey*published.keys.Load()
	}
	return size
}
