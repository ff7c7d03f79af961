package bitmap

import (
	"slices"
	"sync"

	"github.com/ingotdb/ingot/engine/bitmap/internal/kernel"
)

// SetBit sets or clears one bit and returns what it was. Either way the value
// grows to hold the bit.
func (b *Bitmap) SetBit(offset uint64, on bool) (previous bool) {
	b.Grow(int64(offset/8) + 1)
	if b.Bit(offset) == on {
		return on
	}
	b.setSorted([]uint32{uint32(offset)}, on)
	return !on
}

// SetBits is SetBit for many offsets, in any order and with repeats allowed. It
// returns how many bits changed, and leaves offsets as it is.
func (b *Bitmap) SetBits(offsets []uint32, on bool) (changed int) {
	if len(offsets) == 0 {
		return 0
	}
	if !slices.IsSorted(offsets) {
		s := sorters.Get().(*sorter)
		defer sorters.Put(s)
		offsets = s.sort(offsets)
	}
	b.Grow(int64(offsets[len(offsets)-1]/8) + 1)
	return b.setSorted(offsets, on)
}

// SetBitsCost estimates from above how much SetBits(offsets, true) adds to
// MemoryBytes. It leaves out what is paid in advance or in arrears for other
// calls' offsets: the spare room of a list or directory that grows, and the
// step from a long list to plain bytes.
func SetBitsCost(offsets []uint32) int64 {
	if len(offsets) == 0 {
		return 0
	}
	low, high := offsets[0], offsets[0]
	for _, offset := range offsets {
		low, high = min(low, offset), max(high, offset)
	}
	n := int64(len(offsets))
	chunks := min(n, int64(high/chunkBits-low/chunkBits)+1)
	return chunks*2*entryBytes + min(n*int64(quickBorder)*4/3, chunks*chunkBytes)
}

func (b *Bitmap) setSorted(offsets []uint32, on bool) (changed int) {
	e := b.edit()
	for len(offsets) > 0 {
		key, n := offsets[0]/chunkBits, 1
		for n < len(offsets) && offsets[n]/chunkBits == key {
			n++
		}
		c := e.get(int(key))
		before := c.ones()
		if on {
			c.add(offsets[:n], borderFor(b.length))
		} else {
			c.remove(offsets[:n], borderFor(b.length))
		}
		changed += max(c.ones()-before, before-c.ones())
		e.put(c)
		offsets = offsets[n:]
	}
	e.finish()
	return changed
}

// add sets the bits at ascending offsets, of which only the low halves matter.
func (c *chunk) add(offsets []uint32, border border) {
	switch {
	case c.form == full:
	case c.form != dense && border.allowsList(c.ones()+len(offsets), chunkBytes):
		c.setList(insertSorted(c.writableList(c.ones()+len(offsets)), offsets))
	default:
		data, count := c.writableBytes(int(uint16(offsets[len(offsets)-1]))/8+1), c.ones()
		for _, offset := range offsets {
			at := uint16(offset) / 8
			count += int(^data[at] << (offset % 8) >> 7)
			data[at] |= kernel.Mask(uint16(offset))
		}
		c.setBytes(data, count, border)
	}
}

// remove is the opposite of add.
func (c *chunk) remove(offsets []uint32, border border) {
	switch c.form {
	case absent:
	case list:
		c.setList(slices.DeleteFunc(c.writableList(0), func(offset uint16) bool {
			for len(offsets) > 0 && uint16(offsets[0]) < offset {
				offsets = offsets[1:]
			}
			return len(offsets) > 0 && uint16(offsets[0]) == offset
		}))
	default:
		data, count := c.writableBytes(0), c.ones()
		for _, offset := range offsets {
			if at := int(uint16(offset)) / 8; at < len(data) {
				count -= int(data[at] << (offset % 8) >> 7)
				data[at] &^= kernel.Mask(uint16(offset))
			}
		}
		c.setBytes(data, count, border)
	}
}

// writableList returns c's offsets, with room for n, for the caller to change.
func (c *chunk) writableList(n int) []uint16 {
	if c.has(owned) {
		return reserve(c.offsets(), n, chunkBytes/int(thriftyBorder))
	}
	return append(newList(max(n, c.ones())), c.offsets()...)
}

// insertSorted merges the low halves of offsets into a list that has room for
// them all. It works from the back, so adding past the end moves nothing.
func insertSorted(list []uint16, offsets []uint32) []uint16 {
	const minBulkMove = 48 // entries for each offset, above which searching beats stepping
	unmoved := len(list)
	list = list[:len(list)+len(offsets)]
	merged := len(list) // list[merged:] is in its final order
	for i := len(offsets) - 1; i >= 0; i-- {
		offset := uint16(offsets[i])
		if unmoved > minBulkMove*(i+1) {
			stay := rank(list[:unmoved], int(offset)+1)
			merged -= copy(list[merged-(unmoved-stay):], list[stay:unmoved])
			unmoved = stay
		}
		for ; unmoved > 0 && list[unmoved-1] > offset; unmoved-- {
			merged--
			list[merged] = list[unmoved-1]
		}
		if (unmoved == 0 || list[unmoved-1] != offset) && (i == 0 || offsets[i-1] != offsets[i]) {
			merged--
			list[merged] = offset
		}
	}
	if merged == unmoved {
		return list
	}
	return append(list[:unmoved], list[merged:]...) // close the gap that repeats left
}

// A sorter is the working space of a radix sort, which on large batches is ten
// times as fast as comparing.
type sorter struct {
	front, back []uint32
}

var sorters = sync.Pool{New: func() any { return new(sorter) }}

// sort returns a sorted copy of offsets, valid until the next call.
func (s *sorter) sort(offsets []uint32) []uint32 {
	const digitBits, digits, minRadixLen = 11, 1 << 11, 256
	if len(offsets) < minRadixLen {
		s.front = append(s.front[:0], offsets...)
		slices.Sort(s.front)
		return s.front
	}
	var next [3][digits]uint32
	for _, offset := range offsets {
		next[0][offset%digits]++
		next[1][offset>>digitBits%digits]++
		next[2][offset>>(2*digitBits)]++
	}
	for pass := range next {
		positions, total := &next[pass], uint32(0)
		for digit, n := range positions {
			positions[digit], total = total, total+n
		}
		sorted, shift := slices.Grow(s.back[:0], len(offsets))[:len(offsets)], uint(pass*digitBits)%32
		for _, offset := range offsets {
			digit := offset >> shift % digits
			sorted[positions[digit]] = offset
			positions[digit]++
		}
		offsets, s.front, s.back = sorted, sorted, s.front
	}
	return offsets
}
