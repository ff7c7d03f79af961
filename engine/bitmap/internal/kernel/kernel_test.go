package kernel

import (
	"math/bits"
	"math/rand/v2"
	"slices"
	"testing"
)

// randomOffsets returns about n ascending offsets below limit.
func randomOffsets(rng *rand.Rand, n, limit int) []uint16 {
	offsets := make([]uint16, n)
	for i := range offsets {
		offsets[i] = uint16(rng.IntN(limit))
	}
	slices.Sort(offsets)
	return slices.Compact(offsets)
}

func randomBlock(rng *rand.Rand) *Block {
	block := new(Block)
	kind := rng.IntN(4)
	for i := range block {
		block[i] = []byte{0, 0xff, byte(rng.Uint32()), byte(rng.Uint32() & rng.Uint32() & rng.Uint32())}[kind]
	}
	return block
}

// eachSet runs a seeded test on every kernel set that this processor supports.
func eachSet(t *testing.T, test func(t *testing.T, set kernelSet, rng *rand.Rand)) {
	for _, set := range supported {
		t.Run(set.name, func(t *testing.T) { test(t, set, rand.New(rand.NewPCG(1, 2))) })
	}
}

func TestPortableFoldFollowsTheTruthTables(t *testing.T) {
	const last = BlockBytes - 1
	for op, want := range map[Op]struct {
		bits  byte
		count int
	}{And: {0b1000_0000, 1}, Or: {0b1111_1110, 7}, Xor: {0b1001_0110, 4}, AndNot: {0b0001_0000, 1}} {
		var dst Block
		count := portable.fold[op](&dst, []*Block{{last: 0b1111_0000}, {last: 0b1100_1100}, {last: 0b1010_1010}})
		if count != want.count || dst != (Block{last: want.bits}) {
			t.Errorf("op %d gave %08b and %d, want %+v", op, dst[last], count, want)
		}
	}
}

func TestFoldMatchesPortable(t *testing.T) {
	eachSet(t, func(t *testing.T, set kernelSet, rng *rand.Rand) {
		for round := range 400 {
			op, sources := Op(round)%opCount, make([]*Block, 1+rng.IntN(1+round/24))
			for i := range sources {
				sources[i] = randomBlock(rng)
			}
			var want Block
			portable.fold[op](&want, sources)
			for _, set := range []kernelSet{set, portable} {
				if count := set.fold[op](nil, sources); count != countPortable(want[:]) {
					t.Fatalf("round %d: %s counts %d with no destination, want %d", round, set.name, count, countPortable(want[:]))
				}
			}
			dst := randomBlock(rng)
			if rng.IntN(2) == 0 {
				dst = sources[rng.IntN(len(sources))]
			}
			if count := set.fold[op](dst, sources); count != countPortable(want[:]) || *dst != want {
				t.Fatalf("round %d: op %d over %d sources differs", round, op, len(sources))
			}
		}
	})
}

func TestOverlapCountsWhatIsInBoth(t *testing.T) {
	defer func(chosen kernelSet) { active = chosen }(active)
	eachSet(t, func(t *testing.T, set kernelSet, rng *rand.Rand) {
		active = set
		var pairs []Pair
		for want := 0; len(pairs) < 40; {
			if got := Overlap(pairs); got != want {
				t.Fatalf("%d pairs: got %d, want %d", len(pairs), got, want)
			}
			left, right := randomBlock(rng), randomBlock(rng)
			for i := range left {
				want += bits.OnesCount8(left[i] & right[i])
			}
			pairs = append(pairs, Pair{left, right})
		}
	})
}

func TestCountMatchesPortable(t *testing.T) {
	eachSet(t, func(t *testing.T, set kernelSet, rng *rand.Rand) {
		for n := stripBytes; n < BlockBytes; n += stripBytes {
			data := randomBlock(rng)[rng.IntN(stripBytes):][:n]
			if got, want := set.count(data), countPortable(data); got != want {
				t.Fatalf("%d bytes: got %d, want %d", n, got, want)
			}
		}
	})
}

func TestScatterAndFlipMatchPortable(t *testing.T) {
	eachSet(t, func(t *testing.T, set kernelSet, rng *rand.Rand) {
		for n := range 200 {
			offsets, got := randomOffsets(rng, n, 1<<(8+rng.IntN(9))), randomBlock(rng)
			want := *got
			set.flip(got, offsets[n%2*len(offsets)/2:])
			flipPortable(&want, offsets[n%2*len(offsets)/2:])
			set.scatter(got, offsets[:len(offsets)/2])
			scatterPortable(&want, offsets[:len(offsets)/2])
			if *got != want {
				t.Fatalf("%v differs", offsets)
			}
		}
	})
}

func TestIntersectKeepsWhatIsInBoth(t *testing.T) {
	eachSet(t, func(t *testing.T, set kernelSet, rng *rand.Rand) {
		for round := range 3000 {
			limit := 1 << (4 + rng.IntN(13))
			a, b := randomOffsets(rng, 1+rng.IntN(300), limit), randomOffsets(rng, rng.IntN(1<<rng.IntN(12)), limit)
			want := slices.DeleteFunc(slices.Clone(a), func(offset uint16) bool { return !slices.Contains(b, offset) })
			dst := a
			if round%2 == 0 {
				dst = make([]uint16, len(a))
			}
			if got := dst[:set.intersect(dst, a, b)]; !slices.Equal(got, want) {
				t.Fatalf("round %d: got %v, want %v", round, got, want)
			}
		}
	})
}

func TestAppendOffsetsListsTheSetBits(t *testing.T) {
	eachSet(t, func(t *testing.T, set kernelSet, rng *rand.Rand) {
		for round := range 400 {
			block := randomBlock(rng)
			scatterPortable(block, randomOffsets(rng, rng.IntN(1<<rng.IntN(12)), 1<<16))
			data := block[rng.IntN(2)*rng.IntN(BlockBytes):]
			if round < 100 {
				data = block[:round]
			}
			want := []uint16{7}
			for offset := range 8 * len(data) {
				if data[offset/8]<<(offset%8) >= 0x80 {
					want = append(want, uint16(offset))
				}
			}
			if got := set.appendOffsets([]uint16{7}, data); !slices.Equal(got, want) {
				t.Fatalf("round %d: %d offsets in %d bytes differ from the %d wanted", round, len(got), len(data), len(want))
			}
		}
	})
}

func BenchmarkKernels(b *testing.B) {
	rng := rand.New(rand.NewPCG(1, 2))
	dst, sources, kept := new(Block), []*Block{randomBlock(rng), randomBlock(rng)}, make([]uint16, 1024)
	lists := make([][]uint16, 101) // too many for the branch predictor to learn
	sparse := make([]Block, len(lists))
	for i := range lists {
		lists[i] = randomOffsets(rng, len(kept), 1<<16)
		scatterPortable(&sparse[i], lists[i])
	}
	for _, set := range supported {
		run := func(name string, step func(i int)) {
			b.Run(set.name+"/"+name, func(b *testing.B) {
				for i := 0; b.Loop(); i++ {
					step(i)
				}
			})
		}
		run("FoldAnd2", func(int) { set.fold[And](dst, sources) })
		run("Scatter1024", func(i int) { set.scatter(dst, lists[i%101]) })
		run("Offsets1024", func(i int) { set.appendOffsets(kept[:0], sparse[i%101][:]) })
		run("Intersect1024", func(i int) { set.intersect(kept, lists[i%101], lists[i%97]) })
	}
}
