package main

import (
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

const (
	cacheLineBytes = 64
	stripBytes     = 256
	// prefetchBytes is how far ahead each source is fetched. Past the end of a
	// block, that is usually the start of the next one.
	prefetchBytes = 2048
	// More sources than this keep the memory busy by themselves, and prefetching slows them down.
	maxPrefetchedSources = 3
)

// A vectorSet is what differs between the instruction sets in a fold.
type vectorSet interface {
	name() string
	register() reg.VecVirtual
	move(from, to operand.Op)
	// combine leaves "into op source" in into.
	combine(op string, source operand.Mem, into reg.VecVirtual)
	// counter returns code that adds the set bits of a strip, which it may
	// destroy, to total's 64-bit lanes.
	counter(total reg.VecVirtual) func(strip []reg.VecVirtual)
	// narrow sums total's lanes down to four.
	narrow(total reg.VecVirtual)
}

// fold keeps a strip of the result in registers while it visits every source,
// so each byte is read once, and all the sources stream from memory together.
func fold(set vectorSet, op string) {
	function("fold"+op+set.name(), "func(dst *[8192]byte, sources []*[8192]byte) int")
	dst := pointer("dst")
	sources, sourceCount := slice("sources")
	total := zeroVector(set)
	tally := set.counter(total)
	width := int(total.Size())
	position, source := zeroed(), build.GP64()
	open := func(entry operand.Mem, label string) {
		build.MOVQ(entry, source)
		build.ADDQ(position, source)
		build.CMPQ(sourceCount, operand.U8(maxPrefetchedSources))
		build.JA(operand.LabelRef(label))
		prefetch(source)
		build.Label(label)
	}

	build.Label("strip")
	open(at(sources, 0), "load")
	strip := loadStrip(set, source)
	next := zeroed()
	build.JMP(operand.LabelRef("more"))

	build.Label("source")
	open(indexed(sources, next, 8, 0), "combine")
	for i := range strip {
		set.combine(op, at(source, i*width), strip[i])
	}
	build.Label("more")
	build.INCQ(next)
	build.CMPQ(next, sourceCount)
	build.JB(operand.LabelRef("source"))

	for i := range strip {
		set.move(strip[i], indexed(dst, position, 1, i*width))
	}
	tally(strip)
	build.ADDQ(operand.U32(stripBytes), position)
	build.CMPQ(position, operand.U32(blockBytes))
	build.JB(operand.LabelRef("strip"))
	returnSum(set, total)
}

func count(set vectorSet) {
	function("count"+set.name(), "func(strips []byte) int")
	source, remaining := slice("strips")
	total := zeroVector(set)
	tally := set.counter(total)
	build.Label("strip")
	prefetch(source)
	tally(loadStrip(set, source))
	build.ADDQ(operand.U32(stripBytes), source)
	build.SUBQ(operand.U32(stripBytes), remaining)
	build.JG(operand.LabelRef("strip"))
	returnSum(set, total)
}

func zeroVector(set vectorSet) reg.VecVirtual {
	v := set.register()
	build.VPXOR(v.AsX(), v.AsX(), v.AsX()) // this clears the upper lanes too
	return v
}

func prefetch(source reg.Register) {
	for line := 0; line < stripBytes; line += cacheLineBytes {
		build.PREFETCHT0(at(source, prefetchBytes+line))
	}
}

func loadStrip(set vectorSet, source reg.Register) (strip []reg.VecVirtual) {
	for offset := 0; offset < stripBytes; {
		v := set.register()
		set.move(at(source, offset), v)
		strip, offset = append(strip, v), offset+int(v.Size())
	}
	return strip
}

func returnSum(set vectorSet, total reg.VecVirtual) {
	set.narrow(total)
	upper, result := build.XMM(), build.GP64()
	build.VEXTRACTI128(operand.U8(1), total.AsY(), upper)
	build.VPADDQ(upper, total.AsX(), total.AsX())
	build.VPSRLDQ(operand.U8(8), total.AsX(), upper)
	build.VPADDQ(upper, total.AsX(), total.AsX())
	build.VMOVQ(total.AsX(), result)
	build.VZEROUPPER()
	build.Store(result, build.ReturnIndex(0))
	build.RET()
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
func (avx2) narrow(reg.VecVirtual)    {}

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

func (set avx2) counter(total reg.VecVirtual) func([]reg.VecVirtual) {
	table, lowNibbles, zero := build.YMM(), build.YMM(), build.YMM()
	build.VBROADCASTI128(set.tables, table)
	build.VPBROADCASTQ(set.tables.Offset(16), lowNibbles)
	build.VPXOR(zero, zero, zero)
	return func(strip []reg.VecVirtual) {
		// A byte of strip[0] gathers at most 8 from each of 8 vectors, so it cannot overflow.
		for i, v := range strip {
			high := build.YMM()
			build.VPSRLW(operand.U8(4), v, high)
			for _, nibbles := range []reg.VecVirtual{v, high} {
				build.VPAND(lowNibbles, nibbles, nibbles)
				build.VPSHUFB(nibbles, table, nibbles)
			}
			build.VPADDB(high, v, v)
			if i > 0 {
				build.VPADDB(v, strip[0], strip[0])
			}
		}
		build.VPSADBW(zero, strip[0], strip[0])
		build.VPADDQ(strip[0], total, total)
	}
}

// avx512 needs the foundation instructions and VPOPCNTDQ.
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

func (avx512) counter(total reg.VecVirtual) func([]reg.VecVirtual) {
	return func(strip []reg.VecVirtual) {
		for _, v := range strip {
			build.VPOPCNTQ(v, v)
			build.VPADDQ(v, total, total)
		}
	}
}

func (avx512) narrow(total reg.VecVirtual) {
	upper := build.YMM()
	build.VEXTRACTI64X4(operand.U8(1), total, upper)
	build.VPADDQ(upper, total.AsY(), total.AsY())
}
