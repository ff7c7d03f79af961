package kernel

import (
	"encoding/binary"
	"math/bits"
)

var portable = kernelSet{
	name: "portable",
	fold: [opCount]foldFunc{
		And:    func(dst *Block, sources []*Block) int { return foldPortable(And, dst, sources) },
		Or:     func(dst *Block, sources []*Block) int { return foldPortable(Or, dst, sources) },
		Xor:    func(dst *Block, sources []*Block) int { return foldPortable(Xor, dst, sources) },
		AndNot: func(dst *Block, sources []*Block) int { return foldPortable(AndNot, dst, sources) },
	},
	overlap:       overlapPortable,
	scatter:       scatterPortable,
	count:         countPortable,
	flip:          flipPortable,
	intersect:     intersectPortable,
	appendOffsets: appendOffsetsPortable,
}

func foldPortable(op Op, dst *Block, sources []*Block) (count int) {
	order := binary.NativeEndian
	load := func(b *Block, at int) (w, x, y, z uint64) {
		s := (*[32]byte)(b[at:])
		return order.Uint64(s[:]), order.Uint64(s[8:]), order.Uint64(s[16:]), order.Uint64(s[24:])
	}
	for at := 0; at < BlockBytes; at += 32 {
		a, b, c, d := load(sources[0], at)
		for _, source := range sources[1:] {
			w, x, y, z := load(source, at)
			switch op {
			case And:
				a, b, c, d = a&w, b&x, c&y, d&z
			case Or:
				a, b, c, d = a|w, b|x, c|y, d|z
			case Xor:
				a, b, c, d = a^w, b^x, c^y, d^z
			default:
				a, b, c, d = a&^w, b&^x, c&^y, d&^z
			}
		}
		if dst != nil {
			out := (*[32]byte)(dst[at:])
			order.PutUint64(out[:], a)
			order.PutUint64(out[8:], b)
			order.PutUint64(out[16:], c)
			order.PutUint64(out[24:], d)
		}
		count += bits.OnesCount64(a) + bits.OnesCount64(b) + bits.OnesCount64(c) + bits.OnesCount64(d)
	}
	return count
}

func overlapPortable(pairs []Pair, stride int) (count int) {
	for i := range 4 {
		count += foldPortable(And, nil, pairs[i*stride][:])
	}
	return count
}

func scatterPortable(dst *Block, offsets []uint16) {
	for _, offset := range offsets {
		dst[offset/8] |= Mask(offset)
	}
}

func flipPortable(dst *Block, offsets []uint16) {
	for _, offset := range offsets {
		dst[offset/8] ^= Mask(offset)
	}
}

func intersectPortable(dst, a, b []uint16) (kept int) {
	const stride = 16
	if min(len(a), len(b)) > 2*stride {
		var inB Block
		scatterPortable(&inB, b)
		return len(Filter(dst, a, &inB, true))
	}
	for i, j := 0, 0; i < len(a) && j < len(b); {
		x, y := int(a[i]), int(b[j])
		switch {
		case x == y:
			dst[kept] = a[i]
			kept, i, j = kept+1, i+1, j+1
		case j+stride < len(b) && int(b[j+stride]) <= x:
			j += stride
		default:
			less := (x - y) >> 31 & 1 // as a branch, this would be mispredicted half the time
			i, j = i+less, j+1-less
		}
	}
	return kept
}

func countPortable(data []byte) (count int) {
	for ; len(data) >= 32; data = data[32:] {
		count += bits.OnesCount64(binary.NativeEndian.Uint64(data)) +
			bits.OnesCount64(binary.NativeEndian.Uint64(data[8:])) +
			bits.OnesCount64(binary.NativeEndian.Uint64(data[16:])) +
			bits.OnesCount64(binary.NativeEndian.Uint64(data[24:]))
	}
	for _, b := range data {
		count += bits.OnesCount8(b)
	}
	return count
}

func appendOffsetsPortable(dst []uint16, data []byte) []uint16 {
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
