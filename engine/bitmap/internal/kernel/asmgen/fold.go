package main

import (
	"strconv"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

const (
	cacheLineBytes = 64
	stripBytes     = 256
	// prefetchBytes is how far ahead each source is fetched. Past the end of a
	// block, that is usually the start of the next one.
	prefetchBytes = 1024
	// More sources than this keep the memory busy by themselves, and prefetching slows them down. They
	// stream fastest when they take turns line by line.
	maxPrefetchedSources = 3
	// Up to this many sources have a register each. With no loop over them, the processor sees further ahead.
	maxHeldSources = 8
)

// fold keeps a strip of the result in registers while it visits every source,
// so each byte is read once, and all the sources stream from memory together.
func fold(set vectorSet, op string) {
	function("fold"+op+set.name(), "func(dst *[8192]byte, sources []*[8192]byte) int")
	dst := pointer("dst")
	sources, sourceCount := slice("sources")
	tally, width := set.newCounter(), int(set.register().Size())
	position := zeroed()

	// gather combines some bytes of all the sources, which lie at an offset within the strip.
	gather := func(label string, offset, bytes int, ahead bool) []reg.VecVirtual {
		source, next := build.GP64(), zeroed()
		open := func(entry operand.Mem) {
			build.MOVQ(entry, source)
			build.ADDQ(position, source)
			if ahead {
				prefetch(source)
			}
		}
		open(at(sources, 0))
		vectors := load(set, source, offset, bytes)
		build.JMP(operand.LabelRef(label + "More"))

		build.Label(label + "Source")
		open(indexed(sources, next, 8, 0))
		for i, v := range vectors {
			set.combine(op, at(source, offset+i*width), v)
		}
		build.Label(label + "More")
		build.INCQ(next)
		build.CMPQ(next, sourceCount)
		build.JB(operand.LabelRef(label + "Source"))
		return vectors
	}
	loop := func(label string, stepBytes int, step func(label string, offset, bytes int) []reg.VecVirtual) {
		build.Label(label)
		var strip []reg.VecVirtual
		for offset := 0; offset < stripBytes; offset += stepBytes {
			strip = append(strip, step(label+strconv.Itoa(offset), offset, stepBytes)...)
		}
		build.TESTQ(dst, dst)
		build.JZ(operand.LabelRef(label + "Tally"))
		for i, v := range strip {
			set.move(v, indexed(dst, position, 1, i*width))
		}
		build.Label(label + "Tally")
		tally.add(strip)
		build.ADDQ(operand.U32(stripBytes), position)
		build.CMPQ(position, operand.U32(blockBytes))
		build.JB(operand.LabelRef(label))
		build.JMP(operand.LabelRef("done"))
	}

	build.CMPQ(sourceCount, operand.U8(maxPrefetchedSources))
	build.JA(operand.LabelRef("more"))
	loop("few", stripBytes, func(label string, offset, bytes int) []reg.VecVirtual { return gather(label, offset, bytes, true) })
	build.Label("more")
	if op == "And" || op == "Or" { // For these, spare registers may repeat the last source.
		build.CMPQ(sourceCount, operand.U8(maxHeldSources))
		build.JA(operand.LabelRef("many"))
		held := hold(sources, sourceCount)
		loop("held", cacheLineBytes, func(_ string, offset, _ int) []reg.VecVirtual { return combineLine(set, op, held, position, offset) })
	}
	loop("many", cacheLineBytes, func(label string, offset, bytes int) []reg.VecVirtual { return gather(label, offset, bytes, false) })
	build.Label("done")
	tally.returnTotal()
}

// hold loads maxHeldSources pointers, repeating the last of the sources.
func hold(sources, sourceCount reg.Register) (held []reg.Register) {
	for i := range maxHeldSources {
		source := build.GP64()
		build.MOVQ(operand.U32(i+1), source)
		build.CMPQ(sourceCount, source)
		build.CMOVQLT(sourceCount, source)
		build.MOVQ(indexed(sources, source, 8, -8), source)
		held = append(held, source)
	}
	return held
}

// overlap reads four pairs at once, a line of each block in turn. One pair alone leaves most of the
// memory's bandwidth idle, with or without prefetching.
func overlap(set vectorSet) {
	const pairBytes = 16
	function("overlap"+set.name(), "func(pairs [][2]*[8192]byte, stride int) int")
	pair := build.Load(build.Param("pairs").Base(), build.GP64())
	stride := build.Load(build.Param("stride"), build.GP64())
	build.IMUL3Q(operand.U32(pairBytes), stride, stride)
	var pairs [stripBytes / cacheLineBytes][2]reg.Register
	for i := range pairs {
		if i > 0 {
			build.ADDQ(stride, pair)
		}
		for side := range pairs[i] {
			pairs[i][side] = build.GP64()
			build.MOVQ(at(pair, 8*side), pairs[i][side])
		}
	}
	tally, position := set.newCounter(), zeroed()
	build.Label("line")
	var strip []reg.VecVirtual
	for _, blocks := range pairs {
		strip = append(strip, combineLine(set, "And", blocks[:], position, 0)...)
	}
	tally.add(strip)
	build.ADDQ(operand.U32(cacheLineBytes), position)
	build.CMPQ(position, operand.U32(blockBytes))
	build.JB(operand.LabelRef("line"))
	tally.returnTotal()
}

// combineLine combines one cache line of each block.
func combineLine(set vectorSet, op string, blocks []reg.Register, position reg.Register, offset int) (vectors []reg.VecVirtual) {
	for end := offset + cacheLineBytes; offset < end; {
		v := set.register()
		set.move(indexed(blocks[0], position, 1, offset), v)
		for _, block := range blocks[1:] {
			set.combine(op, indexed(block, position, 1, offset), v)
		}
		vectors, offset = append(vectors, v), offset+int(v.Size())
	}
	return vectors
}

func count(set vectorSet) {
	function("count"+set.name(), "func(strips []byte) int")
	source, remaining := slice("strips")
	tally := set.newCounter()
	build.Label("strip")
	prefetch(source)
	tally.add(load(set, source, 0, stripBytes))
	build.ADDQ(operand.U32(stripBytes), source)
	build.SUBQ(operand.U32(stripBytes), remaining)
	build.JG(operand.LabelRef("strip"))
	tally.returnTotal()
}

func prefetch(source reg.Register) {
	for line := 0; line < stripBytes; line += cacheLineBytes {
		build.PREFETCHT0(at(source, prefetchBytes+line))
	}
}

func load(set vectorSet, source reg.Register, offset, bytes int) (vectors []reg.VecVirtual) {
	for end := offset + bytes; offset < end; {
		v := set.register()
		set.move(at(source, offset), v)
		vectors, offset = append(vectors, v), offset+int(v.Size())
	}
	return vectors
}
