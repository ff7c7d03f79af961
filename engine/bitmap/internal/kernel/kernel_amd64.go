//go:build !purego

package kernel

import "golang.org/x/sys/cpu"

func accelerated() []kernelSet {
	if !cpu.X86.HasAVX2 || !cpu.X86.HasBMI1 || !cpu.X86.HasBMI2 {
		return nil
	}
	avx2 := kernelSet{
		name:      "avx2",
		fold:      [opCount]foldFunc{And: foldAndAVX2, Or: foldOrAVX2, Xor: foldXorAVX2, AndNot: foldAndNotAVX2},
		count:     countAVX2,
		scatter:   scatterBMI2,
		flip:      flipBMI2,
		intersect: intersectAVX2,
	}
	if !cpu.X86.HasAVX512F || !cpu.X86.HasAVX512VPOPCNTDQ {
		return []kernelSet{avx2}
	}
	avx512 := avx2
	avx512.name, avx512.count = "avx512", countAVX512
	avx512.fold = [opCount]foldFunc{And: foldAndAVX512, Or: foldOrAVX512, Xor: foldXorAVX512, AndNot: foldAndNotAVX512}
	return []kernelSet{avx512, avx2}
}

func intersectAVX2(dst, a, b []uint16) int {
	kept, usedA, usedB := intersectGroupsAVX2(&dst[0], a, b)
	return kept + intersectPortable(dst[kept:], a[usedA:], b[usedB:])
}
