package engine

import (
	"fmt"
	"runtime/debug"
	"sync"

	"github.com/ingotdb/ingot/engine/bitmap"
	"github.com/ingotdb/ingot/engine/internal/cell"
	"github.com/ingotdb/ingot/engine/internal/table"
	"github.com/ingotdb/ingot/engine/internal/wal"
	"github.com/ingotdb/ingot/engine/raw"
)

// Tx runs commands on a fixed set of keys, isolated from all others and at one reading of the clock.
// It lasts only for the function that is given it. Each command is all or nothing, but there is no
// rollback: one that fails leaves the earlier ones in place. Bytes that a command returns are the
// caller's, and it keeps none that it is given.
type Tx struct {
	// Meter may be set, to bound and provide the memory of results.
	Meter Meter

	store   *Store
	locked  shardSet
	access  access
	clockMs int64 // 0 until read

	record      recordBuilder
	definitions []*wal.Definition
	// definitionCost is the log space that the definitions may need. The reservation covers the first
	// reservedDefinitions; any others belong to a write that was refused.
	definitionCost      int64
	reservedDefinitions int
	reservation         wal.Reservation
	// unlogged holds removals of expired data that the log had no room for.
	unlogged recordBuilder
	// refusal is why nothing more may be written.
	refusal error
	// changed and expired are the shards that have had effects, and those of expiry.
	changed, expired shardSet
	// grownBytes estimates the memory taken so far, and admittedBytes is what Admit allowed.
	grownBytes, admittedBytes int64

	fields []field
	pairs  []byte
	digits cell.Digits
	// borrowed is a short string in the form of a bitmap.
	borrowed *bitmap.Bitmap
}

// access is what a transaction may do to its shards.
type access uint8

const (
	// reading shares the locks with other readers. It changes nothing, so nothing may be due.
	reading access = iota
	// tending holds the locks alone. It removes what has expired, but takes no writes.
	tending
	writing
)

// View runs commands that only read. They may see a write whose commit is still pending.
func (s *Store) View(keys []string, run func(*Tx) error) (Commit, error) {
	return s.transactOn(keys, reading, run)
}

// Update runs commands that may write. Even if they change nothing or fail, the commit covers the state
// that they saw.
func (s *Store) Update(keys []string, run func(*Tx) error) (Commit, error) {
	return s.transactOn(keys, writing, run)
}

func (s *Store) transactOn(keys []string, access access, run func(*Tx) error) (Commit, error) {
	if s.callersSeen.Load() != callersRemembered {
		s.callersSeen.Store(callersRemembered)
	}
	var shards shardSet
	hashes := make([]uint64, 0, 2*prefetchDistance)
	for _, key := range keys {
		hash := table.Hash(raw.Bytes(key), s.seed)
		shards.add(shardOf(hash))
		hashes = append(hashes, hash)
	}
	return s.transact(shards, access, func(tx *Tx) error {
		s.prefetch(hashes)
		return run(tx)
	})
}

// prefetchDistance is about how many cache misses a core can have under way.
const prefetchDistance = 16

// prefetch overlaps the cache misses of finding keys, whose shards are locked.
func (s *Store) prefetch(hashes []uint64) {
	for len(hashes) > 0 { // slices.Chunk would move the caller's scratch to the heap
		group := hashes[:min(len(hashes), prefetchDistance)]
		hashes = hashes[len(group):]
		for _, hash := range group {
			s.shards[shardOf(hash)].keys.PrefetchBucket(hash)
		}
		for _, hash := range group {
			s.shards[shardOf(hash)].keys.PrefetchRecord(hash)
		}
	}
}

var txPool = sync.Pool{New: func() any { return &Tx{borrowed: bitmap.New()} }}

func (s *Store) transact(shards shardSet, access access, run func(*Tx) error) (commit Commit, err error) {
	if access == writing && s.log != nil {
		s.log.Throttle()
	}
	tx := txPool.Get().(*Tx)
	tx.store, tx.locked, tx.access = s, shards, access
	dueMs, err := tx.lock()
	if access == reading && tx.isDue(dueMs) {
		tx.unlock()
		tx.access, tx.clockMs = tending, 0
		_, err = tx.lock()
	}
	returned := false
	defer func() {
		if !returned && tx.changed != (shardSet{}) {
			die(recover())
		}
		tx.unlock()
		tx.recycle()
	}()
	if err == nil {
		defer tx.dropReservation()
		err = run(tx)
		commit = tx.finish()
	}
	returned = true
	return commit, err
}

// lock takes the locks even if it fails. Nothing in the shards expires before dueMs, which is 0 for never.
func (tx *Tx) lock() (dueMs int64, err error) {
	for number := range tx.locked.ascending {
		sh := &tx.store.shards[number]
		if tx.access == reading {
			sh.mu.RLock()
		} else {
			sh.mu.Lock()
		}
		dueMs = table.Earlier(dueMs, sh.keys.Due())
	}
	if tx.store.closed.Load() {
		return 0, ErrClosed
	}
	return dueMs, nil
}

func (tx *Tx) unlock() {
	for number := range tx.locked.ascending {
		if mu := &tx.store.shards[number].mu; tx.access == reading {
			mu.RUnlock()
		} else {
			mu.Unlock()
		}
	}
}

// die ends the process, out of reach of any recover, because memory may hold half of a change. The locks
// stay held meanwhile, and the log restores the data.
func die(cause any) {
	message := fmt.Sprintf("ingot: panic in the middle of a write: %v\n%s", cause, debug.Stack())
	go panic(message)
	select {}
}

func (tx *Tx) dropReservation() {
	if tx.reservation != (wal.Reservation{}) {
		tx.store.log.Append(&tx.reservation, nil, nil)
	}
}

// finish logs the effects, while the locks are still held.
func (tx *Tx) finish() Commit {
	log := tx.store.log
	var position wal.Position
	if len(tx.record.data) > 0 {
		position = log.Append(&tx.reservation, tx.definitions[:tx.reservedDefinitions], tx.record.data)
	}
	if len(tx.unlogged.data) > 0 {
		log.Defer(tx.unlogged.data)
	}
	if tx.expired != (shardSet{}) {
		tx.store.census.noteExpiry(position)
	}
	var addedKeys int64 // in one step, so that no count sees half of a transaction
	for number := range tx.changed.ascending {
		addedKeys += tx.store.shards[number].recount()
	}
	tx.store.census.addKeys(addedKeys)
	commit := Commit{log: log}
	for number := range tx.locked.ascending {
		sh := &tx.store.shards[number]
		if tx.changed.has(number) {
			sh.lastWrite = max(sh.lastWrite, position)
			sh.settle()
		}
		if tx.expired.has(number) {
			sh.lastExpiry = max(sh.lastExpiry, position)
		}
		commit.courtesy = max(commit.courtesy, sh.lastExpiry)
		if tx.access == writing {
			commit.required = max(commit.required, sh.lastWrite)
		}
	}
	return commit
}

func (tx *Tx) recycle() {
	const maxKeptBytes = 256 << 10
	if tx.borrowed.Len() > 0 {
		tx.borrowed.Borrow(nil)
	}
	if max(cap(tx.record.data), cap(tx.pairs), 48*cap(tx.fields)) > maxKeptBytes {
		return
	}
	clear(tx.definitions)
	clear(tx.fields)
	*tx = Tx{
		record: recordBuilder{data: tx.record.data[:0]}, definitions: tx.definitions[:0],
		fields: tx.fields[:0], pairs: tx.pairs[:0], borrowed: tx.borrowed,
	}
	txPool.Put(tx)
}

// NowMs is the transaction's one reading of the clock, in milliseconds since 1970.
func (tx *Tx) NowMs() int64 {
	if tx.clockMs == 0 {
		tx.clockMs = tx.store.nowMs()
	}
	return tx.clockMs
}

// aim points a place at a key, without searching for it.
func (tx *Tx) aim(p *place, key []byte) {
	p.key, p.hash = key, table.Hash(key, tx.store.seed)
	p.number = shardOf(p.hash)
	if !tx.locked.has(p.number) {
		panic("engine: a command used a key that its transaction did not name")
	}
	p.shard = &tx.store.shards[p.number]
}

// locate finds a key, first removing whatever of it has expired.
func (tx *Tx) locate(p *place, key string) {
	tx.aim(p, raw.Bytes(key))
	tx.findLive(p)
}

func (tx *Tx) findLive(p *place) {
	p.find()
	if tx.isDue(p.Due()) {
		tx.expire(p, noLimit)
		p.find()
	}
}
