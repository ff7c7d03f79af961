package bitmap

import (
	"bytes"
	"math/bits"
	"slices"

	"github.com/ingotdb/ingot/engine/bitmap/internal/kernel"
	"github.com/ingotdb/ingot/engine/raw"
)

const (
	chunkBytes = kernel.BlockBytes
	chunkBits  = chunkBytes * 8
	maxChunks  = MaxBits / chunkBits
)

// A border divides lists from dense chunks: a list has at least this many plain
// bytes for each set bit.
//
// Memory and speed pull it opposite ways. At thriftyBorder no chunk is over
// three times its size in Roaring, but a union of the longest lists takes twice
// as long as one of dense chunks. That is under a millisecond in all but long
// values, so only they use quickBorder, at up to six times Roaring's size.
type border int

const (
	thriftyBorder  border = 6
	quickBorder    border = 12
	longValueBytes        = 2 << 20
)

func borderFor(lengthBytes int64) border {
	if lengthBytes >= longValueBytes {
		return quickBorder
	}
	return thriftyBorder
}

// allowsList reports whether count set bits in n plain bytes are sparse enough for a list.
func (b border) allowsList(count, n int) bool { return count*int(b) <= n }

type form uint8

const (
	absent form = iota // all zeros
	list               // data is the ascending offsets of the set bits, as uint16
	dense              // data is the plain bytes, less any number of trailing zeros
	full               // all ones
)

// A chunk is the bits from key*chunkBits on. A full one can stand for a whole
// run of keys, so that the complement of a sparse value is small too.
type chunk struct {
	data      []byte
	key, last uint16 // last differs from key only in a full run
	count     uint16 // of set bits, in a list or dense chunk
	form      form
	tenure    tenure
}

// A tenure is a set of facts about a chunk's memory.
type tenure uint8

const (
	owned   tenure = 1 << iota // it may be changed in place
	bundled                    // it is part of a bundle
)

func (c *chunk) has(t tenure) bool { return c.tenure&t != 0 }

// allOnes and allZeros are never written to.
var (
	allOnes  = kernel.Block(bytes.Repeat([]byte{0xff}, chunkBytes))
	allZeros kernel.Block
)

func absentChunk(key int) chunk { return chunk{key: uint16(key), last: uint16(key)} }

func fullRun(key, last int) chunk { return chunk{key: uint16(key), last: uint16(last), form: full} }

// bestForm returns the form for count set bits in n plain bytes.
func (b border) bestForm(count, n int) form {
	switch {
	case count == 0:
		return absent
	case count == chunkBits:
		return full
	case b.allowsList(count, n):
		return list
	default:
		return dense
	}
}

// chunkOfBytes copies plain bytes with count set bits into the best form for them.
func chunkOfBytes(key int, data []byte, count int, border border) chunk {
	c := absentChunk(key)
	switch c.form = border.bestForm(count, len(data)); c.form {
	case list:
		c.setList(kernel.AppendOffsets(newList(count), data))
	case dense:
		c.data, c.count, c.tenure = bytes.Clone(data), uint16(count), owned
	}
	return c
}

// chunkOfOffsets copies ascending offsets into the best form for them.
func chunkOfOffsets(key int, offsets []uint16, border border) chunk {
	c := absentChunk(key)
	switch c.form = border.bestForm(len(offsets), chunkBytes); c.form {
	case list:
		c.setList(slices.Clone(offsets))
	case dense:
		borrowed := chunk{form: list, data: raw.Uint16Bytes(offsets)}
		c.data = borrowed.writableBytes(0)
		c.count, c.tenure = uint16(len(offsets)), owned
	}
	return c
}

func newList(capacity int) []uint16 { return slices.Grow([]uint16(nil), capacity) }

func (c *chunk) offsets() []uint16 { return raw.Uint16s(c.data) }

// setList makes c the owner of a list, and gives back room that it has to spare.
func (c *chunk) setList(offsets []uint16) {
	if len(offsets) == 0 {
		*c = absentChunk(int(c.key))
		return
	}
	if cap(offsets) > len(offsets)*3/2+8 {
		offsets = slices.Clone(offsets)
	}
	c.form, c.data, c.count, c.tenure = list, raw.Uint16Bytes(offsets), uint16(len(offsets)), owned
}

// setBytes makes c the owner of plain bytes with count set bits. They have to
// be well past the border to become a list, so that a bit which goes on and off
// does not convert the chunk each time.
func (c *chunk) setBytes(data []byte, count int, border border) {
	if count == chunkBits || border.allowsList(count, len(data)-len(data)/8) {
		*c = chunkOfBytes(int(c.key), data, count, border)
		return
	}
	c.form, c.data, c.count, c.tenure = dense, data, uint16(count), owned
}

// ones returns the number of set bits under one key.
func (c *chunk) ones() int {
	if c.form == full {
		return chunkBits
	}
	return int(c.count)
}

// isBlockAt reports whether c is dense, of full length, and under key.
func (c *chunk) isBlockAt(key int) bool {
	return c.form == dense && int(c.key) == key && len(c.data) == chunkBytes
}

// start and end are the bit offsets between which c lies.
func (c *chunk) start() int64 { return int64(c.key) * chunkBits }
func (c *chunk) end() int64   { return (int64(c.last) + 1) * chunkBits }

// extent returns how many bytes of one key's worth of c it stores or implies.
func (c *chunk) extent() int {
	switch c.form {
	case list:
		offsets := c.offsets()
		return int(offsets[len(offsets)-1])/8 + 1
	case full:
		return chunkBytes
	default:
		return len(c.data)
	}
}

// writableBytes returns at least n plain bytes of c that the caller may change
// and hand to setBytes.
func (c *chunk) writableBytes(n int) []byte {
	n = max(n, c.extent())
	if c.form == dense && c.has(owned) {
		return append(reserve(c.data, n, chunkBytes), allZeros[len(c.data):n]...)
	}
	data := slices.Grow([]byte(nil), n)[:n]
	c.readInto(data, 0)
	return data
}

// readInto fills dst, which holds zeros, with c's bytes from the given one on.
func (c *chunk) readInto(dst []byte, from int) {
	switch c.form {
	case list:
		offsets := c.offsets()
		for _, offset := range offsets[rank(offsets, from*8):] {
			at := int(offset/8) - from
			if at >= len(dst) {
				break
			}
			dst[at] |= kernel.Mask(offset)
		}
	case dense:
		copy(dst, c.data[min(from, len(c.data)):])
	case full:
		copy(dst, allOnes[:])
	}
}

func (c *chunk) bit(offset uint16) bool {
	switch c.form {
	case list:
		_, found := slices.BinarySearch(c.offsets(), offset)
		return found
	case dense:
		return int(offset/8) < len(c.data) && c.data[offset/8]&kernel.Mask(offset) != 0
	default:
		return c.form == full
	}
}

// onesBefore counts the set bits among the first n of c, which may span a run.
func (c *chunk) onesBefore(n int64) int64 {
	switch {
	case c.form == full:
		return n
	case n == chunkBits:
		return int64(c.count)
	case c.form == list:
		return int64(rank(c.offsets(), int(n)))
	case int(n/8) >= len(c.data):
		return int64(c.count)
	default:
		return int64(kernel.Count(c.data[:n/8]) + bits.OnesCount8(c.data[n/8]>>(8-n%8)))
	}
}

// find returns the first offset at or after from that holds the given bit, or
// chunkBits. c is a list or dense.
func (c *chunk) find(bit bool, from int) int {
	if c.form == list {
		offsets := c.offsets()
		offsets = offsets[rank(offsets, from):]
		if bit {
			if len(offsets) == 0 {
				return chunkBits
			}
			return int(offsets[0])
		}
		for ; len(offsets) > 0 && int(offsets[0]) == from; offsets = offsets[1:] {
			from++
		}
		return from
	}
	var other byte
	if !bit {
		other = 0xff
	}
	wanted := byte(0xff) >> (from % 8)
	for at := from / 8; at < len(c.data); at++ {
		if b := (c.data[at] ^ other) & wanted; b != 0 {
			return at*8 + bits.LeadingZeros8(b)
		}
		wanted = 0xff
	}
	if bit {
		return chunkBits
	}
	return max(from, len(c.data)*8)
}

// rank returns how many of the ascending offsets are below limit.
func rank(offsets []uint16, limit int) int {
	if limit >= chunkBits {
		return len(offsets)
	}
	n, _ := slices.BinarySearch(offsets, uint16(limit))
	return n
}
