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
	scatter:   scatterPortable,
	count:     countPortable,
	flip:      flipPortable,
	intersect: intersectPortable,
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
		out := (*[32]byte)(dst[at:])
		order.PutUint64(out[:], a)
		order.PutUint64(out[8:], b)
		order.PutUint64(out[16:], c)
		order.PutUint64(out[24:], d)
		count += bits.OnesCount64(a) + bits.OnesCount64(b) + bits.OnesCount64(c) + bits.OnesCount64(d)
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
