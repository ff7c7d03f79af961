package engine

import (
	"sync"
	"sync/atomic"

	"github.com/ingotdb/ingot/engine/internal/table"
	"github.com/ingotdb/ingot/engine/internal/wal"
)

// census sums up what the data shards have published, so that counting the keys visits none of them.
//
// Removals reach lastExpiry, then keys, then dueMs, and DBSize reads them in the opposite order. So if it
// finds nothing due, its count has no expired key, and its commit covers their removal.
type census struct {
	lastExpiry atomic.Uint64
	keys       atomic.Int64
	// dueMs is no later than any shard's published one, and 0 only if they all are.
	dueMs atomic.Int64
	// mu orders the changes to dueMs and to lastExpiry.
	mu sync.Mutex
}

func (c *census) addKeys(added int64) {
	if added != 0 {
		c.keys.Add(added)
	}
}

func (c *census) noteExpiry(position wal.Position) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.lastExpiry.Store(max(c.lastExpiry.Load(), uint64(position)))
}

// noteDue follows the publication of a shard's due time that is earlier than its last.
func (c *census) noteDue(dueMs int64) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.dueMs.Store(table.Earlier(c.dueMs.Load(), dueMs))
}

func (c *census) reviseDue(shards []shard) {
	c.mu.Lock()
	defer c.mu.Unlock()
	var dueMs int64
	for i := range shards {
		dueMs = table.Earlier(dueMs, shards[i].published.dueMs.Load())
	}
	c.dueMs.Store(dueMs)
}

// DBSize counts the keys that have not expired.
func (s *Store) DBSize() (count int64, commit Commit, err error) {
	if s.isDue(s.census.dueMs.Load()) {
		for number := range dataShards {
			if s.isDue(s.shards[number].published.dueMs.Load()) {
				if _, err := s.viewSwept(number, tending, func(*shard) {}); err != nil {
					return 0, Commit{}, err
				}
			}
		}
		s.census.reviseDue(s.shards[:dataShards])
	}
	count = s.census.keys.Load()
	if s.closed.Load() {
		return 0, Commit{}, ErrClosed
	}
	return count, Commit{log: s.log, courtesy: wal.Position(s.census.lastExpiry.Load())}, nil
}
