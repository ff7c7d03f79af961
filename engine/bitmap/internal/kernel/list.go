package kernel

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
func AppendOffsets(dst []uint16, data []byte) []uint16 { return active.appendOffsets(dst, data) }
