package main

import (
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

const (
	vectorBytes = 64
	vectorWords = vectorBytes / 2
	wordBits    = 16
)

// offsets lists the set bits of a block without a branch on the data. It packs together the 16-bit words
// that are not zero, with the offset at which each starts, and then takes two at a time as a mask over
// their 32 offsets.
func offsets() {
	build.TEXT("offsetsAVX512", 0, "func(dst *uint16, block *[8192]byte)")
	build.Pragma("noescape")
	words, starts := build.AllocLocal(blockBytes+vectorBytes), build.AllocLocal(blockBytes+vectorBytes)
	found := packWords(words, starts)
	build.MOVW(operand.U16(0), words.Idx(found, 2))

	dst, i := pointer("dst"), zeroed()
	spread := wordVector("spreadStarts", func(lane int) int { return 0x0100 + 0x0202*(lane/wordBits) })
	places := wordVector("places", func(lane int) int { return lane % wordBits })
	allLanes := build.GP32()
	build.MOVL(operand.U32(1<<vectorWords-1), allLanes)
	build.JMP(operand.LabelRef("more"))
	build.Label("pair")
	bits, used, mask, v := build.GP64(), build.GP32(), build.K(), build.ZMM()
	build.MOVL(words.Idx(i, 2), bits.As32())
	build.VPBROADCASTD(starts.Idx(i, 2), v)
	build.VPSHUFB(spread, v, v)
	build.VPADDW(places, v, v)
	build.KMOVD(bits.As32(), mask)
	build.VPCOMPRESSW(v, mask, v)
	build.POPCNTL(bits.As32(), bits.As32())
	build.BZHIL(bits.As32(), allLanes, used)
	build.KMOVD(used, mask)
	build.VMOVDQU16(v, mask, at(dst, 0))
	build.LEAQ(indexed(dst, bits, 2, 0), dst)
	build.ADDQ(operand.U8(2), i)
	build.Label("more")
	build.CMPQ(i, found)
	build.JB(operand.LabelRef("pair"))
	build.VZEROUPPER()
	build.RET()
}

// packWords is the first pass of offsets. It stores whole vectors, and returns how many words it kept.
func packWords(words, starts operand.Mem) (found reg.GPVirtual) {
	block, position, found := pointer("block"), zeroed(), zeroed()
	start := wordVector("firstStarts", func(lane int) int { return lane * wordBits })
	step := wordVector("startStep", func(int) int { return vectorWords * wordBits })
	reversal := wordVector("bitReversal", func(lane int) int { return 0x0201 << (2 * (lane % 4)) })
	build.Label("vector")
	v, kept, occupied, count := build.ZMM(), build.ZMM(), build.K(), build.GP64()
	build.VMOVDQU64(indexed(block, position, 1, 0), v)
	build.VPTESTMW(v, v, occupied)
	build.Comment("Offsets count from the top of a byte, and masks from the bottom.")
	build.VGF2P8AFFINEQB(operand.U8(0), reversal, v, v)
	build.VPCOMPRESSW(v, occupied, v)
	build.VMOVDQU64(v, words.Idx(found, 2))
	build.VMOVDQA64(start, kept)
	build.VPCOMPRESSW(kept, occupied, kept)
	build.VMOVDQU64(kept, starts.Idx(found, 2))
	build.VPADDW(step, start, start)
	build.KMOVD(occupied, count.As32())
	build.POPCNTL(count.As32(), count.As32())
	build.ADDQ(count, found)
	build.ADDQ(operand.U8(vectorBytes), position)
	build.CMPQ(position, operand.U32(blockBytes))
	build.JB(operand.LabelRef("vector"))
	return found
}

// wordVector loads a constant of 16-bit lanes.
func wordVector(name string, value func(lane int) int) reg.VecVirtual {
	table, v := build.GLOBL(name, build.RODATA|build.NOPTR), build.ZMM()
	for lane := range vectorWords {
		build.DATA(2*lane, operand.U16(value(lane)))
	}
	build.VMOVDQU64(table, v)
	return v
}
