package bitmap

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
)

const benchBits = 100_000_000

// randomBytes sets each bit with probability 1/oneIn, a power of two.
func randomBytes(rng *rand.Rand, length, oneIn int) []byte {
	data := make([]byte, length+8)
	for at := 0; at < length; at += 8 {
		word := ^uint64(0)
		for n := oneIn; n > 1; n /= 2 {
			word &= rng.Uint64()
		}
		for i := range 8 {
			data[at+i] = byte(word >> (8 * i))
		}
	}
	return data[:length]
}

func over(op Operator, leaves ...*Bitmap) *Expr {
	e := &Expr{Op: op}
	for _, leaf := range leaves {
		e.Operands = append(e.Operands, &Expr{Leaf: leaf})
	}
	return e
}

func benchCount(exprs ...*Expr) func(*testing.B) {
	return func(b *testing.B) {
		for b.Loop() {
			if _, err := CountAll(b.Context(), exprs); err != nil {
				b.Fatal(err)
			}
		}
	}
}

func BenchmarkExpr(b *testing.B) {
	for _, oneIn := range []int{2, 16, 64, 1024} {
		b.Run(fmt.Sprint("oneIn", oneIn), func(b *testing.B) {
			rng := rand.New(rand.NewPCG(1, 2))
			leaves := make([]*Bitmap, 7)
			for i := range leaves {
				leaves[i] = FromBytes(randomBytes(rng, benchBits/8, oneIn))
			}
			b.Run("CountAnd2", benchCount(over(And, leaves[:2]...)))
			b.Run("CountAnd7", benchCount(over(And, leaves...)))
			b.Run("CountOr7", benchCount(over(Or, leaves...)))
			b.Run("EvaluateAnd2", func(b *testing.B) {
				for b.Loop() {
					if _, err := Evaluate(b.Context(), over(And, leaves[:2]...)); err != nil {
						b.Fatal(err)
					}
				}
			})
		})
	}
}

func BenchmarkAllPairs(b *testing.B) {
	for _, archive := range realArchives {
		b.Run(archive, func(b *testing.B) {
			var leaves []*Bitmap
			var pairs []*Expr
			for _, set := range realSets(b, archive) {
				leaf := fromOffsets(set)
				for _, other := range leaves {
					pairs = append(pairs, over(And, leaf, other))
				}
				leaves = append(leaves, leaf)
			}
			benchCount(pairs...)(b)
		})
	}
}

func BenchmarkSetBits(b *testing.B) {
	const total, batchLen = 4 << 20, 64 << 10
	rng := rand.New(rand.NewPCG(1, 2))
	random := make([]uint32, total)
	for i := range random {
		random[i] = rng.Uint32N(benchBits)
	}
	for name, offsets := range map[string][]uint32{"Random": random, "Sorted": slices.Sorted(slices.Values(random))} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				value := New()
				for batch := range slices.Chunk(offsets, batchLen) {
					value.SetBits(batch, true)
				}
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N)/total, "ns/bit")
		})
	}
}

func BenchmarkBytes(b *testing.B) {
	data := randomBytes(rand.New(rand.NewPCG(1, 2)), 1<<20, 2)
	value, buffer := FromBytes(data), make([]byte, 0, len(data))
	run := func(name string, size int, step func()) {
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(size))
			for b.Loop() {
				step()
			}
		})
	}
	run("PlainClone", len(data), func() { _ = slices.Clone(data) })
	run("FromBytes", len(data), func() { FromBytes(data) })
	run("FromBytesTiny", 16, func() { FromBytes(data[:16]) })
	run("AppendRange", len(data), func() { value.AppendRange(buffer, 0, value.Len()) })
	run("WriteAt", len(data), func() { value.WriteAt(0, data) })
	run("AppendBy16", len(data), func() {
		grown := New()
		for part := range slices.Chunk(data, 16) {
			grown.WriteAt(grown.Len(), part)
		}
	})
}
