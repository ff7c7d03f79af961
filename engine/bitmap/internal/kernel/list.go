package kernel

import (
	"encoding/binary"
	"math/bits"
)

// Mask selects an offset's bit within its byte.
func Mask(offset uint16) byte { return 0x80 >> (offset % 8) }

// Scatter sets the listed bits of dst.
func Scatter(dst *Block, offsets []uint16) { active.scatter(dst, offsets) }

// Flip inverts the listed bits of dst.
func Flip(dst *Block, offsets []uint16) { active.flip(dst, offsets) }

// Intersect copies to dst the offsets that are in both ascending lists, and
// returns that part of dst. dst needs room for all of a, and may be a itself.
func Intersect(dst, a, b []uint16) []uint16 {
	if len(a) == 0 {
		return dst[:0]
	}
	return dst[:active.intersect(dst[:len(a)], a, b)]
}

// Filter copies to dst the offsets whose bit in block equals want, and returns
// that part of dst. dst needs room for all the offsets, and may be the same slice.
func Filter(dst, offsets []uint16, block *Block, want bool) []uint16 {
	var invert byte
	if !want {
		invert = 0xff
	}
	dst = dst[:len(offsets)]
	kept := 0
	for _, offset := range offsets {
		dst[kept] = offset
		kept += int((block[offset/8] ^ invert) << (offset % 8) >> 7)
	}
	return dst[:kept]
}

// AppendOffsets appends the offsets of the set bits in data, which is at most a
// block long, in ascending order.
func AppendOffsets(dst []uint16, data []byte) []uint16 {
	// Whether a word of sparse data is empty is a branch that cannot be
	// predicted, so the words that are not are found first, without branching.
	var occupied [BlockBytes/8 + 1]uint16
	words, found := len(data)/8, 0
	for i := range words {
		occupied[found] = uint16(i)
		word := binary.NativeEndian.Uint64(data[i*8 : i*8+8])
		found += int((word | -word) >> 63)
	}
	for _, i := range occupied[:found] {
		word := binary.BigEndian.Uint64(data[int(i)*8:][:8])
		if count := bits.OnesCount64(word); count <= 2 && cap(dst)-len(dst) >= 2 {
			// Nor can a word's number of bits be predicted, so two are written whether it has one or two.
			pair := dst[len(dst) : len(dst)+2]
			pair[0] = i*64 + 63 - uint16(bits.Len64(word)-1)
			pair[1] = i*64 + 63 - uint16(bits.OnesCount64(word&-word-1))
			dst = dst[:len(dst)+count]
			continue
		}
		dst = appendWord(dst, i*64, word)
	}
	var tail [8]byte
	copy(tail[:], data[words*8:])
	return appendWord(dst, uint16(words*64), binary.BigEndian.Uint64(tail[:]))
}

func appendWord(dst []uint16, base uint16, word uint64) []uint16 {
	for word != 0 {
		zeros := bits.LeadingZeros64(word)
		dst = append(dst, base+uint16(zeros))
		word &^= 1 << 63 >> (zeros & 63)
	}
	return dst
}
