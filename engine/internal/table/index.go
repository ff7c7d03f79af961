package table

import (
	"encoding/binary"
	"math/bits"

	"github.com/ingotdb/ingot/engine/internal/slab"
)

// The index is an array of buckets, each one cache line:
//
//	12 tags  overflow  12 refs
//	1 each   4         4 each
//
// A tag is a byte of the key's hash, or 0 for a free slot. Overflow counts the keys that passed this
// bucket because it was full, so a search stops where it is 0 and deletion leaves no tombstones.
// A key's home bucket rises with its hash, which lets a hash serve as a cursor at any table size.
const (
	bucketBytes    = 64
	bucketSlots    = 12
	overflowAt     = 12
	refsAt         = 16
	bucketsPerPage = slab.Size / bucketBytes
)

type bucket [bucketBytes]byte

func tagOf(hash uint64) byte { return max(byte(hash>>8), 1) }

// match returns one bit for each slot that has the tag.
func (b *bucket) match(tag byte) uint32 {
	spread := uint64(tag) * 0x0101010101010101
	low := zeroBytes(binary.LittleEndian.Uint64(b[:]) ^ spread)
	high := zeroBytes(binary.LittleEndian.Uint64(b[8:]) ^ spread)
	return low | high&0xf<<8
}

func zeroBytes(word uint64) uint32 {
	const low7 = 0x7f7f7f7f7f7f7f7f
	return uint32(^(word&low7 + low7 | word | low7) >> 7 * 0x0102040810204080 >> 56)
}

func (b *bucket) ref(slot int) ref { return ref(binary.LittleEndian.Uint32(b[refsAt+4*slot:])) }

func (b *bucket) setRef(slot int, r ref) { binary.LittleEndian.PutUint32(b[refsAt+4*slot:], uint32(r)) }

func (b *bucket) overflow() uint32 { return binary.LittleEndian.Uint32(b[overflowAt:]) }

func (b *bucket) setOverflow(n uint32) { binary.LittleEndian.PutUint32(b[overflowAt:], n) }

type index struct {
	pages   [][]byte
	pooled  []slab.ID
	buckets int
}

func newIndex(pool *slab.Pool, buckets int) index {
	if buckets < bucketsPerPage {
		return index{pages: [][]byte{make([]byte, buckets*bucketBytes)}, buckets: buckets}
	}
	x := index{pages: make([][]byte, (buckets+bucketsPerPage-1)/bucketsPerPage)}
	x.buckets = len(x.pages) * bucketsPerPage
	for i := range x.pages {
		if pool == nil {
			x.pages[i] = make([]byte, slab.Size)
			continue
		}
		id, page := pool.Get()
		clear(page)
		x.pages[i], x.pooled = page, append(x.pooled, id)
	}
	return x
}

func (x *index) free(pool *slab.Pool) {
	for _, id := range x.pooled {
		pool.Put(id)
	}
	*x = index{}
}

// capacity is how many keys fit at a load of 7/8.
func (x *index) capacity() int { return x.buckets * bucketSlots * 7 / 8 }

func bucketsFor(keys int) int { return keys*8/(7*bucketSlots) + 1 }

func (x *index) home(hash uint64) int { return int(hash >> 32 * uint64(x.buckets) >> 32) }

func (x *index) bucket(i int) *bucket {
	return (*bucket)(x.pages[uint(i)/bucketsPerPage][uint(i)%bucketsPerPage*bucketBytes:])
}

func (x *index) next(i int) int {
	if i+1 == x.buckets {
		return 0
	}
	return i + 1
}

func (x *index) insert(hash uint64, r ref) {
	for i := x.home(hash); ; i = x.next(i) {
		b := x.bucket(i)
		if free := b.match(0); free != 0 {
			slot := bits.TrailingZeros32(free)
			b[slot] = tagOf(hash)
			b.setRef(slot, r)
			return
		}
		b.setOverflow(b.overflow() + 1)
	}
}

func (x *index) remove(hash uint64, at *bucket, slot int) {
	at[slot] = 0
	for i := x.home(hash); x.bucket(i) != at; i = x.next(i) {
		x.bucket(i).setOverflow(x.bucket(i).overflow() - 1)
	}
}

// repoint changes the ref of a key that is present.
func (x *index) repoint(hash uint64, from, to ref) {
	for i := x.home(hash); ; i = x.next(i) {
		b := x.bucket(i)
		for found := b.match(tagOf(hash)); found != 0; found &= found - 1 {
			if slot := bits.TrailingZeros32(found); b.ref(slot) == from {
				b.setRef(slot, to)
				return
			}
		}
	}
}
