package main

import (
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// scatter applies each offset's bit to its byte. Neighbours in a list often
// share a byte and would wait for each other, so it works through several
// distant parts of the list at once.
func scatter(name string, apply func(mask, target operand.Op)) {
	const lanes = 8
	function(name, "func(dst *[8192]byte, offsets []uint16)")
	dst := pointer("dst")
	offsets, length := slice("offsets")
	topBits := build.GP32()
	build.MOVL(operand.U32(0x80808080), topBits)
	one := func(entry operand.Mem) {
		offset, mask := build.GP64(), build.GP32()
		build.MOVWLZX(entry, offset.As32())
		build.SHRXL(offset.As32(), topBits, mask) // its low byte is 0x80 >> (offset % 8)
		build.SHRL(operand.U8(3), offset.As32())
		apply(mask.As8(), indexed(dst, offset, 1, 0))
	}

	build.Comment("Take single offsets from the end until the rest divides into lanes.")
	build.Label("single")
	build.TESTQ(operand.U32(lanes-1), length)
	build.JZ(operand.LabelRef("divide"))
	build.DECQ(length)
	one(indexed(offsets, length, 2, 0))
	build.JMP(operand.LabelRef("single"))

	build.Label("divide")
	build.SHRQ(operand.U8(3), length)
	build.JZ(operand.LabelRef("done"))
	starts := []reg.Register{offsets}
	for len(starts) < lanes {
		start := build.GP64()
		build.LEAQ(indexed(starts[len(starts)-1], length, 2, 0), start)
		starts = append(starts, start)
	}
	i := zeroed()
	build.Label("lanes")
	for _, start := range starts {
		one(indexed(start, i, 2, 0))
	}
	build.INCQ(i)
	build.CMPQ(i, length)
	build.JB(operand.LabelRef("lanes"))
	build.Label("done")
	build.RET()
}

// intersect compares 16 offsets of a with 16 of b, all against all, then moves
// past the group that ends lower, until either list has no whole group left.
func intersect() {
	const groupLen = 16
	function("intersectGroupsAVX2", "func(dst *uint16, a, b []uint16) (kept, usedA, usedB int)")
	dst := pointer("dst")
	a, lastA := slice("a")
	b, lastB := slice("b")
	build.SUBQ(operand.U8(groupLen), lastA)
	build.SUBQ(operand.U8(groupLen), lastB)
	kept, i, j := zeroed(), zeroed(), zeroed()
	swapPairs := func(from, to reg.VecVirtual) {
		build.VPSHUFLW(operand.U8(0xb1), from, to)
		build.VPSHUFHW(operand.U8(0xb1), to, to)
	}

	build.Label("group")
	build.CMPQ(i, lastA)
	build.JG(operand.LabelRef("done"))
	build.CMPQ(j, lastB)
	build.JG(operand.LabelRef("done"))

	build.Comment("Each pair from b is broadcast, and meets a's pairs both ways round.")
	straight, swapped := build.YMM(), build.YMM()
	build.VMOVDQU(indexed(a, i, 2, 0), straight)
	swapPairs(straight, swapped)
	hits := [2]reg.VecVirtual{build.YMM(), build.YMM()}
	for pair := range groupLen / 2 {
		broadcast := build.YMM()
		build.VPBROADCASTD(indexed(b, j, 2, 4*pair), broadcast)
		for way, group := range []reg.VecVirtual{straight, swapped} {
			if pair == 0 {
				build.VPCMPEQW(broadcast, group, hits[way])
				continue
			}
			equal := build.YMM()
			build.VPCMPEQW(broadcast, group, equal)
			build.VPOR(equal, hits[way], hits[way])
		}
	}
	swapPairs(hits[1], hits[1])
	build.VPOR(hits[1], hits[0], hits[0])
	mask := build.GP32()
	build.VPMOVMSKB(hits[0], mask)

	build.Comment("Step on without a branch, and before the one on the hits, which is often mispredicted.")
	group, endA, endB, nextA, nextB := build.GP64(), build.GP32(), build.GP32(), build.GP64(), build.GP64()
	build.LEAQ(indexed(a, i, 2, 0), group)
	build.MOVWLZX(indexed(a, i, 2, 2*(groupLen-1)), endA)
	build.MOVWLZX(indexed(b, j, 2, 2*(groupLen-1)), endB)
	build.LEAQ(at(i, groupLen), nextA)
	build.LEAQ(at(j, groupLen), nextB)
	build.CMPL(endA, endB)
	build.CMOVQLS(nextA, i)
	build.CMOVQCC(nextB, j)
	build.ANDL(operand.U32(0x55555555), mask)
	build.JZ(operand.LabelRef("group"))

	build.Label("hit")
	hit := build.GP64()
	build.TZCNTL(mask, hit.As32())
	build.MOVWLZX(indexed(group, hit, 1, 0), hit.As32())
	build.MOVW(hit.As16(), indexed(dst, kept, 2, 0))
	build.INCQ(kept)
	build.BLSRL(mask, mask)
	build.JNZ(operand.LabelRef("hit"))
	build.JMP(operand.LabelRef("group"))

	build.Label("done")
	build.VZEROUPPER()
	for index, result := range []reg.Register{kept, i, j} {
		build.Store(result, build.ReturnIndex(index))
	}
	build.RET()
}
