// Package kernel holds the inner loops over blocks of bits. Each has a portable
// version, which defines its result, and the fastest version that the processor
// supports is chosen at start-up.
package kernel

//go:generate go run ./asmgen -out asm_amd64.s -stubs asm_amd64.go -pkg kernel

// BlockBytes is the size of a Block.
const BlockBytes = 8192

// Block is 65,536 bits in Redis's order: bit 0 is the top bit of byte 0.
type Block = [BlockBytes]byte

// Pair is two blocks.
type Pair = [2]*Block

// stripBytes is how much the vector kernels take in one step.
const stripBytes = 256

// Op is a way to combine two bits.
type Op uint8

// The operations of Fold.
const (
	And Op = iota
	Or
	Xor
	AndNot // the left bit, unless the right one is set
	opCount
)

// A kernelSet is every kernel for one instruction set.
type kernelSet struct {
	name          string
	fold          [opCount]foldFunc
	overlap       func(pairs []Pair, stride int) int // takes four pairs, stride apart
	scatter, flip func(dst *Block, offsets []uint16)
	count         func(strips []byte) int // takes whole strips, at least one
	appendOffsets func(dst []uint16, data []byte) []uint16
	intersect     func(dst, a, b []uint16) int
}

type foldFunc func(dst *Block, sources []*Block) int

// supported lists the sets that this processor can run, fastest first.
var (
	supported = append(accelerated(), portable)
	active    = supported[0]
)

// Fold combines one or more sources from left to right into dst, and returns
// how many bits of the result are set. dst may be one of the sources, or nil.
func Fold(op Op, dst *Block, sources []*Block) int {
	_ = sources[0] // the assembly does not check
	return active.fold[op](dst, sources)
}

// Overlap returns how many bits are set in both blocks of a pair, summed over the pairs. It is faster
// than a Fold of each.
func Overlap(pairs []Pair) (count int) {
	quarter := len(pairs) / 4
	for i := range quarter {
		count += active.overlap(pairs[i:], quarter)
	}
	for i := 4 * quarter; i < len(pairs); i++ {
		count += Fold(And, nil, pairs[i][:])
	}
	return count
}

// Count returns how many bits of data are set.
func Count(data []byte) int {
	whole := len(data) / stripBytes * stripBytes
	if whole == 0 {
		return countPortable(data)
	}
	return active.count(data[:whole]) + countPortable(data[whole:])
}
