package main

import (
	"slices"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// A vectorSet is what differs between the instruction sets in a fold.
type vectorSet interface {
	name() string
	register() reg.VecVirtual
	move(from, to operand.Op)
	// combine leaves "into op source" in into.
	combine(op string, source operand.Mem, into reg.VecVirtual)
	newCounter() counter
}

// A counter writes the code that counts set bits.
type counter struct {
	// add takes a strip, which it may destroy.
	add func(strip []reg.VecVirtual)
	// total leaves the count spread over four 64-bit lanes.
	total func() reg.VecVirtual
}

func (c counter) returnTotal() {
	total, upper, result := c.total(), build.XMM(), build.GP64()
	build.VEXTRACTI128(operand.U8(1), total.AsY(), upper)
	build.VPADDQ(upper, total.AsX(), total.AsX())
	build.VPSRLDQ(operand.U8(8), total.AsX(), upper)
	build.VPADDQ(upper, total.AsX(), total.AsX())
	build.VMOVQ(total.AsX(), result)
	build.VZEROUPPER()
	build.Store(result, build.ReturnIndex(0))
	build.RET()
}

func zeroVector(set vectorSet) reg.VecVirtual {
	v := set.register()
	build.VPXOR(v.AsX(), v.AsX(), v.AsX()) // this clears the upper lanes too
	return v
}

// avx2 has no instruction that counts bits, so it looks each nibble up in a table.
type avx2 struct {
	tables operand.Mem
}

func newAVX2() avx2 {
	tables := build.GLOBL("nibbleTables", build.RODATA|build.NOPTR)
	build.DATA(0, operand.U64(0x0302020102010100)) // the set bits in 0 to 7
	build.DATA(8, operand.U64(0x0403030203020201)) // and in 8 to 15
	build.DATA(16, operand.U64(0x0f0f0f0f0f0f0f0f))
	return avx2{tables}
}

func (avx2) name() string             { return "AVX2" }
func (avx2) register() reg.VecVirtual { return build.YMM() }
func (avx2) move(from, to operand.Op) { build.VMOVDQU(from, to) }

func (avx2) combine(op string, source operand.Mem, into reg.VecVirtual) {
	switch op {
	case "And":
		build.VPAND(source, into, into)
	case "Or":
		build.VPOR(source, into, into)
	case "Xor":
		build.VPXOR(source, into, into)
	default:
		inverted := build.YMM()
		build.VMOVDQU(source, inverted)
		build.VPANDN(into, inverted, into)
	}
}

// newCounter sums a strip's vectors bit by bit, as a binary number in each position, so only the
// carry out of the top digit goes through the table (Harley and Seal's method).
func (set avx2) newCounter() counter {
	table, lowNibbles, zero := build.YMM(), build.YMM(), zeroVector(set)
	build.VBROADCASTI128(set.tables, table)
	build.VPBROADCASTQ(set.tables.Offset(16), lowNibbles)
	total, digits := zeroVector(set), []reg.VecVirtual{zeroVector(set), zeroVector(set), zeroVector(set)}
	addToTotal := func(v reg.VecVirtual) {
		high := build.YMM()
		build.VPSRLW(operand.U8(4), v, high)
		for _, nibbles := range []reg.VecVirtual{v, high} {
			build.VPAND(lowNibbles, nibbles, nibbles)
			build.VPSHUFB(nibbles, table, nibbles)
		}
		build.VPADDB(high, v, v)
		build.VPSADBW(zero, v, v)
		build.VPADDQ(v, total, total)
	}
	return counter{
		add: func(strip []reg.VecVirtual) {
			for _, digit := range digits {
				var carries []reg.VecVirtual
				for pair := range slices.Chunk(strip, 2) {
					carries = append(carries, addWithCarry(digit, pair[0], pair[1]))
				}
				strip = carries
			}
			addToTotal(strip[0])
		},
		total: func() reg.VecVirtual {
			for _, digit := range slices.Backward(digits) {
				build.VPADDQ(total, total, total)
				addToTotal(digit)
			}
			return total
		},
	}
}

// addWithCarry adds a and b, which it destroys, to digit, and returns the carry. That equals the new
// digit where all three bits agreed, and is its inverse elsewhere.
func addWithCarry(digit, a, b reg.VecVirtual) (carry reg.VecVirtual) {
	build.VPXOR(a, b, b)
	build.VPXOR(digit, a, a)
	build.VPXOR(b, digit, digit)
	build.VPOR(b, a, a)
	build.VPXOR(digit, a, a)
	return a
}

// avx512 counts bits with VPOPCNTDQ.
type avx512 struct{}

func (avx512) name() string             { return "AVX512" }
func (avx512) register() reg.VecVirtual { return build.ZMM() }
func (avx512) move(from, to operand.Op) { build.VMOVDQU64(from, to) }

func (avx512) combine(op string, source operand.Mem, into reg.VecVirtual) {
	switch op {
	case "And":
		build.VPANDQ(source, into, into)
	case "Or":
		build.VPORQ(source, into, into)
	case "Xor":
		build.VPXORQ(source, into, into)
	default:
		inverted := build.ZMM()
		build.VMOVDQU64(source, inverted)
		build.VPANDNQ(into, inverted, into)
	}
}

func (set avx512) newCounter() counter {
	total := zeroVector(set)
	return counter{
		add: func(strip []reg.VecVirtual) {
			for _, v := range strip {
				build.VPOPCNTQ(v, v)
				build.VPADDQ(v, total, total)
			}
		},
		total: func() reg.VecVirtual {
			upper := build.YMM()
			build.VEXTRACTI64X4(operand.U8(1), total, upper)
			build.VPADDQ(upper, total.AsY(), total.AsY())
			return total
		},
	}
}
