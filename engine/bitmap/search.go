package bitmap

import (
	"encoding/binary"
	"math/bits"

	"github.com/ingotdb/ingot/engine/number"
)

// Span is the range argument of BITCOUNT and BITPOS. Both ends are inclusive,
// and count from the end of the value when negative. The zero Span is everything.
type Span struct {
	Start, End       int64
	HasStart, HasEnd bool
	// InBits makes Start and End bit offsets rather than byte offsets.
	InBits bool
}

// bits returns the half-open range of bits that s selects under the given index rules.
func (s Span) bits(lengthBytes int64, rules func(start, end, length int64) (int64, int64)) (from, to int64) {
	if !s.HasStart {
		s.Start = 0
	}
	if !s.HasEnd {
		s.End = -1
	}
	if s.InBits {
		return rules(s.Start, s.End, lengthBytes*8)
	}
	from, to = rules(s.Start, s.End, lengthBytes)
	return from * 8, to * 8
}

// Bit reports whether a bit is set. Bits past the end are not.
func (b *Bitmap) Bit(offset uint64) bool {
	if offset >= uint64(b.length)*8 {
		return false
	}
	chunks := seek(b.chunks, int(offset/chunkBits))
	return len(chunks) > 0 && chunks[0].start() <= int64(offset) && chunks[0].bit(uint16(offset))
}

// Count is BITCOUNT. It reads only the chunks at the two ends of the span.
func (b *Bitmap) Count(s Span) (count int64) {
	from, to := s.bits(b.length, number.Range)
	chunks := seek(b.chunks, int(from/chunkBits))
	for i := 0; i < len(chunks) && chunks[i].start() < to; i++ {
		c := &chunks[i]
		count += c.onesBefore(min(to, c.end()) - c.start())
		if from > c.start() {
			count -= c.onesBefore(from - c.start())
		}
	}
	return count
}

// Pos is BITPOS on a key that exists: the offset of the first such bit in the
// span, or -1. With no end given, the value counts as followed by zeros.
func (b *Bitmap) Pos(bit bool, s Span) int64 {
	from, to := s.bits(b.length, number.Clamp)
	if from == to {
		return -1
	}
	if at := b.find(bit, from); at < to {
		return at
	}
	if !bit && !s.HasEnd {
		return to
	}
	return -1
}

// find returns the first offset at or after from that holds the given bit, or MaxBits.
func (b *Bitmap) find(bit bool, from int64) int64 {
	for _, c := range seek(b.chunks, int(from/chunkBits)) {
		if !bit && from < c.start() {
			break
		}
		from = max(from, c.start())
		if c.form != full {
			from = c.start() + int64(c.find(bit, int(from-c.start())))
		} else if !bit {
			from = c.end()
		}
		if from < c.end() {
			return from
		}
	}
	if bit {
		return MaxBits
	}
	return from
}

// AppendSetBits appends the offsets of up to limit set bits at or after from,
// in ascending order.
func (b *Bitmap) AppendSetBits(dst []uint32, from uint64, limit int) []uint32 {
	start := int64(min(from, MaxBits))
	for _, c := range seek(b.chunks, int(start/chunkBits)) {
		if limit <= 0 {
			break
		}
		before := len(dst)
		dst = c.appendSetBits(dst, start, limit)
		limit -= len(dst) - before
	}
	return dst
}

// appendSetBits is AppendSetBits within a chunk that ends after from.
func (c *chunk) appendSetBits(dst []uint32, from int64, limit int) []uint32 {
	base, skip := uint32(c.start()), max(from-c.start(), 0)
	switch c.form {
	case list:
		offsets := c.offsets()
		offsets = offsets[rank(offsets, int(skip)):]
		for _, offset := range offsets[:min(limit, len(offsets))] {
			dst = append(dst, base+uint32(offset))
		}
	case dense:
		wanted := ^uint64(0) << (skip % 64)
		for at := int(skip/64) * 8; at < len(c.data) && limit > 0; at += 8 {
			for word := wordAt(c.data, at) & wanted; word != 0 && limit > 0; word &= word - 1 {
				dst = append(dst, base+uint32(at*8+bits.TrailingZeros64(word)))
				limit--
			}
			wanted = ^uint64(0)
		}
	case full:
		for offset := c.start() + skip; offset < c.end() && limit > 0; offset++ {
			dst = append(dst, uint32(offset))
			limit--
		}
	}
	return dst
}

// wordAt returns the 64 bits from the given byte on, first bit lowest, padded with zeros.
func wordAt(data []byte, at int) uint64 {
	if at+8 <= len(data) {
		return bits.Reverse64(binary.BigEndian.Uint64(data[at:]))
	}
	var padded [8]byte
	copy(padded[:], data[min(at, len(data)):])
	return bits.Reverse64(binary.BigEndian.Uint64(padded[:]))
}
