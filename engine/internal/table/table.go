// Package table maps byte keys to small records without a Go pointer per key. It holds the keys of a
// shard, and the fields of a large hash.
//
// Records are appended to blocks and found through a hash index of 32-bit references. A size-class
// allocator would lose a tenth of a narrow row to rounding and could not move records; appending
// loses nothing, and [Table.Tidy] reclaims dead space by emptying the worst blocks.
//
// A Table is not safe for concurrent use.
package table

import (
	"math/bits"
	"slices"

	"github.com/zeebo/xxh3"

	"github.com/ingotdb/ingot/engine/internal/dict"
	"github.com/ingotdb/ingot/engine/internal/slab"
	"github.com/ingotdb/ingot/engine/raw"
)

// Table is a map from keys to records.
type Table struct {
	arena
	index        index
	count        int
	seed         uint64
	pool         *slab.Pool
	prefixes     dict.Dict[string]
	missedPrefix uint64
	packedAway   int64 // bytes that packing took off the keys
}

// New returns an empty table. With a pool it takes its memory there, and must be cleared before it is
// dropped; without one it grows in small steps on the Go heap.
func New(seed uint64, pool *slab.Pool) *Table { return &Table{seed: seed, pool: pool} }

// Hash is the hash that the other methods take. They do not use its lowest byte.
func Hash(key []byte, seed uint64) uint64 { return xxh3.HashSeed(key, seed) }

// Hash hashes a key with the table's seed.
func (t *Table) Hash(key []byte) uint64 { return Hash(key, t.seed) }

// Len counts the keys.
func (t *Table) Len() int { return t.count }

// MemoryBytes is the memory held, with the index and dead space.
func (t *Table) MemoryBytes() int64 { return t.heldBytes + int64(t.index.buckets)*bucketBytes }

// DataBytes is the size of the live records, with their keys in full.
func (t *Table) DataBytes() int64 { return t.liveBytes + t.packedAway }

// Entry is the result of a search. It lasts until the table next changes, other than by Put of it.
type Entry struct {
	Record
	// Size is the record's length in the table, and 0 if the key is absent.
	Size int

	key    storedKey
	bucket *bucket
	slot   int
}

// Exists reports whether the key was found.
func (e *Entry) Exists() bool { return e.Size != 0 }

// Find searches for a key.
func (t *Table) Find(hash uint64, key []byte, e *Entry) {
	i := t.index.home(hash)
	for range t.index.buckets {
		b := t.index.bucket(i)
		for found := b.match(tagOf(hash)); found != 0; found &= found - 1 {
			e.bucket, e.slot = b, bits.TrailingZeros32(found)
			e.Size = decode(t.at(b.ref(e.slot)), &e.key, &e.Record)
			if t.isKey(&e.key, key) {
				return
			}
		}
		if b.overflow() == 0 {
			break
		}
		i = t.index.next(i)
	}
	e.Record, e.Size = Record{}, 0
}

// PrefetchBucket starts loading the part of the index that a search for a hash reads first.
func (t *Table) PrefetchBucket(hash uint64) {
	if t.index.buckets != 0 {
		raw.Prefetch(&t.index.bucket(t.index.home(hash))[0])
	}
}

// PrefetchRecord starts loading the record that the search is likely to find. It should follow
// PrefetchBucket by about the time of a cache miss.
func (t *Table) PrefetchRecord(hash uint64) {
	if t.index.buckets != 0 {
		b := t.index.bucket(t.index.home(hash))
		if found := b.match(tagOf(hash)); found != 0 {
			raw.PrefetchTwo(&t.at(b.ref(bits.TrailingZeros32(found)))[0])
		}
	}
}

// Put stores a record under the key that e is the search for.
func (t *Table) Put(hash uint64, key []byte, e *Entry, r *Record) {
	if !e.Exists() {
		if t.count >= t.index.capacity() {
			t.resize(t.grownBuckets())
		}
		t.pack(key, &e.key)
		t.packedAway += int64(len(key) - e.key.size())
		t.index.insert(hash, t.add(&e.key, r))
		t.count++
		return
	}
	old := e.bucket.ref(e.slot)
	if body := bodySize(&e.key, r); totalSize(body) == e.Size && len(r.Payload) == len(e.Payload) {
		encode(t.writableAt(old)[:e.Size], body, &e.key, r)
		t.noteDue(old, r.Due())
		return
	}
	e.bucket.setRef(e.slot, t.add(&e.key, r))
	t.kill(old, e.Size)
}

func (t *Table) add(key *storedKey, r *Record) ref {
	body := bodySize(key, r)
	at, room := t.allocate(t.pool, totalSize(body))
	encode(room, body, key, r)
	t.noteDue(at, r.Due())
	return at
}

// Remove deletes the key that e found.
func (t *Table) Remove(hash uint64, key []byte, e *Entry) {
	t.kill(e.bucket.ref(e.slot), e.Size)
	t.index.remove(hash, e.bucket, e.slot)
	t.packedAway -= int64(len(key) - e.key.size())
	if e.key.prefix != 0 {
		t.prefixes.Drop(e.key.prefix)
	}
	t.count--
}

// Reserve sizes the index for a number of keys.
func (t *Table) Reserve(keys int) {
	if keys > t.index.capacity() {
		t.resize(bucketsFor(keys))
	}
}

// Clone returns a copy of a table that has no pool.
func (t *Table) Clone() *Table {
	clone := &Table{arena: t.arena, index: t.index, count: t.count, seed: t.seed}
	clone.blocks, clone.free, clone.index.pages = slices.Clone(t.blocks), slices.Clone(t.free), slices.Clone(t.index.pages)
	for i := range clone.blocks {
		if b := &clone.blocks[i]; b.data != nil {
			b.detach()
		}
	}
	for i, page := range clone.index.pages {
		clone.index.pages[i] = slices.Clone(page)
	}
	return clone
}

// Clear removes every key and frees all memory.
func (t *Table) Clear() {
	for number := range t.blocks {
		t.freeBlock(t.pool, number)
	}
	t.index.free(t.pool)
	*t = Table{seed: t.seed, pool: t.pool}
}

// grownBuckets grows fast while the index is too small to matter, and by half after that.
func (t *Table) grownBuckets() int {
	switch buckets := t.index.buckets; {
	case buckets >= bucketsPerPage:
		return buckets * 3 / 2
	case t.pool != nil:
		return max(4, buckets*4)
	default:
		return max(16, buckets*2)
	}
}

// resize rebuilds the index from the blocks, which it reads in order. Each key is entered some keys
// later than it is read, by when its bucket has come from memory.
func (t *Table) resize(buckets int) {
	t.index.free(t.pool)
	t.index = newIndex(t.pool, buckets)
	var waiting [16]struct {
		hash uint64
		at   ref
	}
	count := 0
	for number := range t.blocks {
		t.eachLive(number, func(at ref, key []byte, _ *Record, _ int) {
			oldest := &waiting[count%len(waiting)]
			if count++; count > len(waiting) {
				t.index.insert(oldest.hash, oldest.at)
			}
			oldest.hash, oldest.at = t.Hash(key), at
			t.PrefetchBucket(oldest.hash)
		})
	}
	for _, last := range waiting[:min(count, len(waiting))] {
		t.index.insert(last.hash, last.at)
	}
}

// eachLive visits the live records of a block. The key lasts for one visit.
func (t *Table) eachLive(number int, visit func(at ref, key []byte, r *Record, size int)) {
	var (
		buffer keyBuffer
		key    storedKey
		record Record
	)
	data := t.blocks[number].data
	for offset := 0; offset < len(data); {
		if data[offset]&flagDead != 0 {
			offset += sizeAt(data[offset:])
			continue
		}
		size := decode(data[offset:], &key, &record)
		visit(ref(number<<16|offset), t.unpack(&key, &buffer), &record, size)
		offset += size
	}
}
