package engine

import (
	"fmt"
	"time"

	"github.com/ingotdb/ingot/engine/raw"
)

func (s *Store) progressPlace(id string) place {
	sh := &s.shards[progressShard]
	return place{shard: sh, number: progressShard, key: raw.Bytes(id), hash: sh.keys.Hash(raw.Bytes(id))}
}

// SaveProgress records an import's state under an id for a time, refusing a new id past maxIDs. The
// state follows every earlier write in the log, so it is never durable before the rows that it covers.
func (s *Store) SaveProgress(id string, state []byte, lifetime time.Duration, maxIDs int) (Commit, error) {
	return s.transact(onlyShard(progressShard), writing, func(tx *Tx) error {
		if len(state) > maxProgressBytes {
			return fmt.Errorf("%w: an import's state holds at most %d bytes", ErrLimit, maxProgressBytes)
		}
		tx.sweep(progressShard, noLimit)
		p := s.progressPlace(id)
		if p.find(); !p.Exists() && p.shard.keys.Len() >= maxIDs {
			return fmt.Errorf("%w: %d import ids are in use; each is forgotten after %v without use", ErrLimit, maxIDs, lifetime)
		}
		// It counts as a removal, so that an import stopped by a full store can say how far it got.
		_, err := tx.writeAt(&p, &effect{op: opString, data: state, deadline: tx.NowMs() + lifetime.Milliseconds(), removal: p.Exists()})
		return err
	})
}

const maxProgressBytes = 128 << 10

// LoadProgress returns the state last saved under an id, or nil. It is durable once the commit is.
func (s *Store) LoadProgress(id string) (state []byte, commit Commit, err error) {
	commit, err = s.transact(onlyShard(progressShard), writing, func(tx *Tx) error {
		text := openString{s.progressPlace(id)}
		if tx.findLive(&text.place); text.Exists() {
			state = text.appendRange([]byte{}, 0, text.length())
		}
		return nil
	})
	return state, commit, err
}
