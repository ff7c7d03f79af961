package table

import "github.com/ingotdb/ingot/engine/internal/slab"

// Effort says how much dead space a table may keep, as the divisor of its live bytes.
type Effort int64

const (
	// Lazily suits the write path: the more dead space a block gathers, the less there is to move.
	Lazily Effort = 4
	// Thoroughly suits an idle store.
	Thoroughly Effort = 32
)

// Tidy shrinks an oversized index and empties up to maxBlocks of the blocks with most dead space. It
// reports whether there is more to do. Records move, so every Entry and Payload lapses.
func (t *Table) Tidy(effort Effort, maxBlocks int) (more bool) {
	if t.count == 0 {
		if t.index.buckets != 0 {
			t.Clear()
		}
		return false
	}
	if t.index.buckets > 16 && t.count < t.index.capacity()/6 {
		t.resize(bucketsFor(2 * t.count))
	}
	slack := int64(minHeapBlockBytes)
	if t.pool != nil {
		slack = 2 * slab.Size / int64(effort)
	}
	for ; t.deadBytes > t.liveBytes/int64(effort)+slack; maxBlocks-- {
		if maxBlocks == 0 {
			return true
		}
		t.evacuate(t.worstBlock())
	}
	return false
}

// worstBlock picks the block with the highest share of dead bytes.
func (t *Table) worstBlock() int {
	worst, dead, size := 0, 0, 1
	for number := range t.blocks {
		if b := &t.blocks[number]; b.dead*size > dead*len(b.data) {
			worst, dead, size = number, b.dead, len(b.data)
		}
	}
	return worst
}

func (t *Table) evacuate(number int) {
	if t.tail == number+1 {
		t.tail = 0
	}
	if b := &t.blocks[number]; b.dead < len(b.data) {
		t.eachLive(number, func(from ref, key []byte, r *Record, size int) {
			to, room := t.allocate(t.pool, size)
			copy(room, t.at(from))
			t.noteDue(to, r.Due())
			t.index.repoint(t.Hash(key), from, to)
		})
	}
	t.freeBlock(t.pool, number)
}
