//go:build !purego

package kernel

import (
	"slices"

	"golang.org/x/sys/cpu"
)

func accelerated() []kernelSet {
	if !cpu.X86.HasAVX2 || !cpu.X86.HasBMI1 || !cpu.X86.HasBMI2 {
		return nil
	}
	avx2 := kernelSet{
		name:          "avx2",
		fold:          [opCount]foldFunc{And: foldAndAVX2, Or: foldOrAVX2, Xor: foldXorAVX2, AndNot: foldAndNotAVX2},
		overlap:       overlapAVX2,
		count:         countAVX2,
		scatter:       scatterBMI2,
		flip:          flipBMI2,
		intersect:     intersectAVX2,
		appendOffsets: appendOffsetsPortable, // AVX2 has no instruction that packs lanes
	}
	if !cpu.X86.HasAVX512F || !cpu.X86.HasAVX512BW || !cpu.X86.HasAVX512VPOPCNTDQ || !cpu.X86.HasAVX512VBMI2 || !cpu.X86.HasAVX512GFNI {
		return []kernelSet{avx2}
	}
	avx512 := avx2
	avx512.name, avx512.overlap, avx512.count = "avx512", overlapAVX512, countAVX512
	avx512.fold = [opCount]foldFunc{And: foldAndAVX512, Or: foldOrAVX512, Xor: foldXorAVX512, AndNot: foldAndNotAVX512}
	avx512.appendOffsets = appendOffsetsAVX512
	return []kernelSet{avx512, avx2}
}

func intersectAVX2(dst, a, b []uint16) int {
	kept, usedA, usedB := intersectGroupsAVX2(&dst[0], a, b)
	return kept + intersectPortable(dst[kept:], a[usedA:], b[usedB:])
}

func appendOffsetsAVX512(dst []uint16, data []byte) []uint16 {
	if len(data) != BlockBytes {
		return appendOffsetsPortable(dst, data)
	}
	start, count := len(dst), countAVX512(data)
	if count > 0 {
		dst = slices.Grow(dst, count)[:start+count]
		offsetsAVX512(&dst[start], (*Block)(data))
	}
	return dst
}
