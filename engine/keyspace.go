package engine

import (
	"context"
	"math/rand/v2"

	"github.com/ingotdb/ingot/engine/glob"
	"github.com/ingotdb/ingot/engine/internal/table"
	"github.com/ingotdb/ingot/engine/raw"
)

// No lock is held for more than this many keys of a scan.
const scanStep = 1000

// RandomKey picks a key, unless there is none.
func (s *Store) RandomKey() (key string, exists bool, commit Commit, err error) {
	first := rand.IntN(dataShards)
	for i := 0; i < dataShards && !exists && err == nil; i++ {
		var swept Commit
		swept, err = s.viewSwept((first+i)%dataShards, reading, func(sh *shard) {
			sh.keys.Random(func(picked []byte, _ *table.Record) bool {
				key, exists = string(picked), true
				return false
			})
		})
		commit = commit.Join(swept)
	}
	return key, exists, commit, err
}

// Scan lists a page of the keys of a type, or of any for TypeNone. The cursor is 0 after the last page.
// Every key that exists throughout is listed, once.
//
// A cursor is the hash of the next key, which names its shard too.
func (s *Store) Scan(ctx context.Context, page Page, only Type) (keys []string, cursor uint64, commit Commit, err error) {
	const usualKeys, usualKeyBytes = 128, 16
	seen, size := 0, 0
	keys = make([]string, 0, min(max(page.Count, 1), usualKeys))
	text := make([]byte, 0, usualKeyBytes*cap(keys)) // of all the keys, which saves an allocation for each
	hasRoom := func() bool { return seen < max(page.Count, 1) && size < page.Bytes }
	for cursor = page.Cursor; ctx.Err() == nil; {
		number, done := shardOf(cursor), false
		swept, err := s.viewSwept(number, reading, func(sh *shard) {
			stepEnd := seen + scanStep
			cursor, done = sh.keys.Scan(cursor, func(key []byte, r *table.Record) bool {
				if !hasRoom() || seen == stepEnd {
					return false
				}
				if seen++; (only == TypeNone || only == typeOf(r)) && page.Pattern.Match(key) {
					text = append(text, key...)
					keys, size = append(keys, raw.String(text[len(text)-len(key):])), size+len(key)+4
				}
				return true
			})
		})
		if commit = commit.Join(swept); done {
			cursor = uint64(number+1) % dataShards
		}
		if err != nil || done && cursor == 0 || !done && !hasRoom() {
			return keys, cursor, commit, err
		}
	}
	return nil, 0, commit, ctx.Err()
}

// DeleteMatching deletes the keys that match a pattern, a few at a time. It is not atomic.
func (s *Store) DeleteMatching(ctx context.Context, pattern *glob.Pattern) (deleted int64, commit Commit, err error) {
	for number := range dataShards {
		for cursor, done := uint64(0), false; !done; {
			if err := ctx.Err(); err != nil {
				return deleted, commit, err
			}
			step, err := s.transact(onlyShard(number), writing, func(tx *Tx) error {
				var keys []string
				seen := 0
				cursor, done = s.shards[number].keys.Scan(cursor, func(key []byte, _ *table.Record) bool {
					if seen++; seen <= scanStep && pattern.Match(key) {
						keys = append(keys, string(key))
					}
					return seen <= scanStep
				})
				count, err := tx.Del(keys)
				deleted += int64(count)
				return err
			})
			if commit = commit.Join(step); err != nil {
				return deleted, commit, err
			}
		}
	}
	return deleted, commit, nil
}

// FlushAll atomically deletes every key and forgets every import.
func (s *Store) FlushAll() (Commit, error) {
	var all shardSet
	for number := range allShards {
		all.add(number)
	}
	return s.transact(all, writing, func(tx *Tx) error {
		e := effect{op: opClear}
		if err := tx.admit(need{logBytes: allShards * tx.logBytes(&e, 0)}); err != nil {
			return err
		}
		for number := range allShards {
			tx.perform(&place{shard: &s.shards[number], number: number}, &e, 0)
		}
		return nil
	})
}
