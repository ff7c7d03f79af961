package table

import (
	"iter"
	"slices"

	"github.com/ingotdb/ingot/engine/internal/slab"
	"github.com/ingotdb/ingot/engine/raw"
)

// ref locates a record: its block's number in the high half, and its offset there in the low half.
type ref uint32

const (
	maxBlocks = 1 << 16
	// A larger record gets a block of its own, which bounds the waste at the end of a slab.
	maxSharedRecordBytes = slab.Size / 6
	minHeapBlockBytes    = 1 << 10
)

// block is a run of records. They are only ever appended; one that is replaced is marked dead.
type block struct {
	data   []byte // nil while the number is free
	dead   int
	due    int64 // no record here is due earlier; 0 if none has a deadline
	id     slab.ID
	pooled bool
	frozen bool // a View shares data, so it is copied before any change
}

// detach gives a block its own copy of its data.
func (b *block) detach() { b.data, b.frozen = append(make([]byte, 0, cap(b.data)), b.data...), false }

// arena is a table's record memory.
type arena struct {
	blocks    []block
	free      []int
	tail      int // the number of the block being filled, plus one
	heldBytes int64
	liveBytes int64
	deadBytes int64
	due       int64 // the earliest of the blocks'
}

func (a *arena) at(r ref) []byte { return a.blocks[r>>16].data[r&0xffff:] }

func (a *arena) writableAt(r ref) []byte {
	b := &a.blocks[r>>16]
	if b.frozen {
		b.detach()
	}
	return b.data[r&0xffff:]
}

func (a *arena) noteDue(r ref, due int64) {
	if due != 0 {
		b := &a.blocks[r>>16]
		b.due, a.due = Earlier(b.due, due), Earlier(a.due, due)
	}
}

func (a *arena) allocate(pool *slab.Pool, size int) (ref, []byte) {
	number := a.tail - 1
	switch {
	case number >= 0 && size <= cap(a.blocks[number].data)-len(a.blocks[number].data):
	case size > maxSharedRecordBytes:
		number = a.addBlock(block{data: make([]byte, 0, size)})
	case pool != nil:
		id, data := pool.Get()
		number = a.addBlock(block{data: data[:0], id: id, pooled: true})
		a.tail = number + 1
	default:
		capacity := min(max(int(a.liveBytes/4), minHeapBlockBytes, size), slab.Size)
		number = a.addBlock(block{data: slices.Grow([]byte(nil), capacity)})
		a.tail = number + 1
	}
	b := &a.blocks[number]
	offset := len(b.data)
	b.data = b.data[:offset+size]
	if ahead := len(b.data) + 2*bucketBytes; ahead < cap(b.data) {
		raw.Prefetch(&b.data[:ahead+1][ahead])
	}
	a.liveBytes += int64(size)
	return ref(number<<16 | offset), b.data[offset:]
}

func (a *arena) addBlock(b block) int {
	a.heldBytes += int64(cap(b.data))
	if last := len(a.free) - 1; last >= 0 {
		number := a.free[last]
		a.free, a.blocks[number] = a.free[:last], b
		return number
	}
	if len(a.blocks) == maxBlocks {
		panic("table: out of block numbers; the caller must check HasRoom")
	}
	a.blocks = append(a.blocks, b)
	return len(a.blocks) - 1
}

func (a *arena) kill(r ref, size int) {
	a.writableAt(r)[0] |= flagDead
	a.blocks[r>>16].dead += size
	a.liveBytes -= int64(size)
	a.deadBytes += int64(size)
}

// freeBlock drops a block whose live records, if any, have been copied elsewhere.
func (a *arena) freeBlock(pool *slab.Pool, number int) {
	b := &a.blocks[number]
	if b.pooled {
		pool.Put(b.id)
	}
	a.heldBytes -= int64(cap(b.data))
	a.liveBytes -= int64(len(b.data) - b.dead)
	a.deadBytes -= int64(b.dead)
	*b = block{}
	a.free = append(a.free, number)
}

// HasRoom reports whether records that total size bytes can be added. A table has 65,536 blocks,
// which hold about 4 GiB of small records.
func (t *Table) HasRoom(size int) bool {
	const spare = 64 // for compaction, and for rewrites that add nothing
	return len(t.blocks)-len(t.free)+size/maxSharedRecordBytes+spare < maxBlocks
}

// Fits reports whether a new table can take records with these sizes.
func Fits(sizes iter.Seq[int]) bool {
	const spare, recordOverhead = 256, 32
	alone, sharedBytes := 0, 0
	for size := range sizes {
		if size += recordOverhead; size > maxSharedRecordBytes {
			alone++
		} else {
			sharedBytes += size
		}
	}
	return alone+sharedBytes/(slab.Size-maxSharedRecordBytes)+spare < maxBlocks
}
