package bitmap

import (
	"bytes"
	"flag"
	"math/bits"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"
)

var rounds = flag.Int("rounds", 48, "how many seeds each randomised test tries")

// model is the naive value that Bitmap must behave like.
type model []byte

func (m *model) grow(length int) { *m = append(*m, make([]byte, max(length-len(*m), 0))...) }

func (m model) bit(offset int) bool { return offset/8 < len(m) && m[offset/8]&(0x80>>(offset%8)) != 0 }

func (m *model) setBit(offset int, on bool) (previous bool) {
	m.grow(offset/8 + 1)
	if previous = m.bit(offset); previous != on {
		(*m)[offset/8] ^= 0x80 >> (offset % 8)
	}
	return previous
}

func (m model) count() (n int) {
	for _, b := range m {
		n += bits.OnesCount8(b)
	}
	return n
}

func (m model) setBits(from, limit int) (offsets []uint32) {
	for offset := from; offset < len(m)*8 && len(offsets) < limit; offset++ {
		if m.bit(offset) {
			offsets = append(offsets, uint32(offset))
		}
	}
	return offsets
}

// checkStructure holds b to the invariants of Bitmap and chunk.
func checkStructure(t testing.TB, b *Bitmap) {
	t.Helper()
	var dataBytes int64
	for i, c := range b.chunks {
		dataBytes += int64(cap(c.data))
		var ok bool
		switch c.form {
		case list:
			offsets := c.offsets()
			ok = len(offsets) == c.ones() && slices.IsSorted(offsets) && len(slices.Compact(slices.Clone(offsets))) == c.ones()
		case dense:
			ok = len(c.data) <= chunkBytes && model(c.data).count() == c.ones()
		case full:
			ok = c.data == nil && c.key <= c.last
		}
		ok = ok && (!c.has(bundled) || c.form == dense && len(c.data) == chunkBytes)
		ok = ok && c.ones() > 0 && (c.form == full || c.key == c.last) && int64(c.last)*chunkBytes+int64(c.extent()) <= b.length
		if i > 0 {
			before := b.chunks[i-1]
			ok = ok && before.last < c.key && (before.form != full || c.form != full || before.last+1 < c.key)
		}
		if !ok {
			t.Fatalf("entry %d is broken: keys %d to %d, form %d, count %d, %d bytes", i, c.key, c.last, c.form, c.count, len(c.data))
		}
	}
	if dataBytes != b.dataBytes {
		t.Fatalf("it holds %d bytes of data, but counts %d", dataBytes, b.dataBytes)
	}
}

func checkEqual(t testing.TB, b *Bitmap, want model) {
	t.Helper()
	checkStructure(t, b)
	if b.Len() != int64(len(want)) || !bytes.Equal(b.AppendRange(nil, 0, b.Len()), want) {
		t.Fatalf("the value of %d bytes differs from the model of %d", b.Len(), len(want))
	}
}

// nearBorder picks a position within a few units, and often beside the edge of one.
func nearBorder(rng *rand.Rand, unit int) int {
	at := rng.IntN(5) * unit
	switch rng.IntN(3) {
	case 0:
		return at
	case 1:
		return max(at+rng.IntN(19)-9, 0)
	default:
		return at + rng.IntN(unit)
	}
}

// randomFill returns bytes of one density, from empty to full.
func randomFill(rng *rand.Rand, length int) []byte {
	switch rng.IntN(5) {
	case 0:
		return make([]byte, length)
	case 1:
		return bytes.Repeat([]byte{0xff}, length)
	default:
		return randomBytes(rng, length, []int{2, 16, 32, 64, 128, 1024, 16384}[rng.IntN(7)])
	}
}

func randomModel(rng *rand.Rand) (m model) {
	for length := nearBorder(rng, chunkBytes); len(m) < length; {
		m = append(m, randomFill(rng, min(length-len(m), chunkBytes<<rng.IntN(2)))...)
	}
	return m
}

func randomChange(t *testing.T, rng *rand.Rand, b *Bitmap, m *model) {
	t.Helper()
	on := rng.IntN(2) == 0
	switch rng.IntN(8) {
	case 0:
		length := nearBorder(rng, chunkBytes)
		b.Grow(int64(length))
		m.grow(length)
	case 1, 2:
		offset := nearBorder(rng, chunkBits)
		if b.SetBit(uint64(offset), on) != m.setBit(offset, on) {
			t.Fatalf("SetBit(%d) gave the wrong previous bit", offset)
		}
	case 3, 4:
		offsets, want := make([]uint32, rng.IntN(1<<rng.IntN(14))), 0
		base, spread := nearBorder(rng, chunkBits), 1<<rng.IntN(19)
		for i := range offsets {
			offsets[i] = uint32(base + rng.IntN(spread))
			if m.setBit(int(offsets[i]), on) != on {
				want++
			}
		}
		if rng.IntN(2) == 0 {
			slices.Sort(offsets)
		}
		given := slices.Clone(offsets)
		if got := b.SetBits(given, on); got != want || !slices.Equal(given, offsets) {
			t.Fatalf("SetBits changed %d bits, want %d and its input untouched", got, want)
		}
	default:
		offset, data := nearBorder(rng, chunkBytes), randomFill(rng, nearBorder(rng, chunkBytes)>>(rng.IntN(3)*5))
		b.WriteAt(int64(offset), data)
		if len(data) > 0 {
			m.grow(offset + len(data))
			copy((*m)[offset:], data)
		}
	}
}

func checkReads(t *testing.T, rng *rand.Rand, b *Bitmap, m model) {
	t.Helper()
	from, to := nearBorder(rng, chunkBits), nearBorder(rng, chunkBits)
	from, to = min(from, to), max(from, to)
	count, first := int64(0), map[bool]int64{false: -1, true: -1}
	for offset := min(to, len(m)*8-1); offset >= from; offset-- {
		if m.bit(offset) {
			count++
		}
		if offset == from || m.bit(offset) != m.bit(offset-1) {
			first[m.bit(offset)] = int64(offset)
		}
	}
	span := Span{Start: int64(from), End: int64(to), HasStart: true, HasEnd: true, InBits: true}
	if b.Count(span) != count || b.Pos(false, span) != first[false] || b.Pos(true, span) != first[true] {
		t.Fatalf("%+v: got %d, %d and %d, want %d and %v", span, b.Count(span), b.Pos(false, span), b.Pos(true, span), count, first)
	}
	if b.Bit(uint64(from)) != m.bit(from) {
		t.Fatalf("Bit(%d) is wrong", from)
	}
	if limit := rng.IntN(1 << rng.IntN(16)); !slices.Equal(b.AppendSetBits(nil, uint64(from), limit), m.setBits(from, limit)) {
		t.Fatalf("AppendSetBits(%d, %d) is wrong", from, limit)
	}
	dirty := bytes.Repeat([]byte{0xaa}, len(m)+1)[:1]
	if got := b.AppendRange(dirty, int64(from/8), int64(to/8)); !bytes.Equal(got[1:], m[min(from/8, len(m)):min(to/8, len(m))]) {
		t.Fatalf("AppendRange(%d, %d) is wrong", from/8, to/8)
	}
}

func TestRandomHistoriesMatchTheModel(t *testing.T) {
	for seed := range uint64(*rounds) {
		rng := rand.New(rand.NewPCG(seed, 0))
		m := randomModel(rng)
		if seed%30 == 29 {
			m.grow(longValueBytes)
		}
		// Every value is changed in turn, so a chunk shared by mistake shows in another.
		values, models := []*Bitmap{FromBytes(m)}, []model{m}
		for step := range 40 {
			i := rng.IntN(len(values))
			if step%15 == 7 {
				values, models = append(values, values[i].Clone()), append(models, slices.Clone(models[i]))
			}
			randomChange(t, rng, values[i], &models[i])
			checkEqual(t, values[i], models[i])
			if step%4 == 0 {
				checkReads(t, rng, values[i], models[i])
			}
		}
		for i, b := range values {
			checkEqual(t, b, models[i])
			var streamed bytes.Buffer
			if must(b.WriteTo(&streamed)) != b.Len() || !bytes.Equal(streamed.Bytes(), models[i]) {
				t.Fatalf("seed %d: WriteTo differs", seed)
			}
		}
	}
}

func TestClonesAreReadWhileTheOriginalChanges(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 0))
	m := randomModel(rng)
	b := FromBytes(m)
	var readers sync.WaitGroup
	for range 100 {
		clone, want := b.Clone(), slices.Clone(m)
		for range 2 {
			readers.Go(func() {
				result := must(Evaluate(t.Context(), over(Or, clone, clone.Clone())))
				if !bytes.Equal(result.AppendRange(nil, 0, MaxBytes), want) {
					t.Error("a clone changed")
				}
			})
		}
		randomChange(t, rng, b, &m)
	}
	readers.Wait()
}

func TestTheLastBitOfTheLongestValue(t *testing.T) {
	const last = MaxBits - 1
	b := fromOffsets([]uint32{last, 0})
	not := must(Evaluate(t.Context(), over(Not, b)))
	if b.Len() != MaxBytes || not.Count(Span{}) != MaxBits-2 || not.Pos(false, Span{Start: 1, HasStart: true}) != last {
		t.Fatalf("length %d, and %d bits in the complement", b.Len(), not.Count(Span{}))
	}
	if got := not.AppendSetBits(nil, last-2, 9); !slices.Equal(got, []uint32{last - 2, last - 1}) {
		t.Errorf("the complement ends with %v", got)
	}
	not.SetBits([]uint32{0, last}, true)
	checkStructure(t, not)
	if len(not.chunks) != 1 || not.Pos(false, Span{}) != MaxBits || not.Bit(MaxBits) || len(not.AppendSetBits(nil, 1<<63, 9)) > 0 {
		t.Error("all ones is not one run that ends at MaxBits")
	}
	for _, value := range []*Bitmap{b, not} {
		for _, back := range []*Bitmap{must(Decode(value.AppendEncoded(nil))), must(fromAnyRoaring(must(value.AppendRoaring(nil))))} {
			if !bytes.Equal(back.AppendEncoded(nil), value.AppendEncoded(nil)) {
				t.Error("a round trip changed the value")
			}
		}
	}
}

func TestSetBitsCostCoversANewValue(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 0))
	for range 300 {
		offsets, spread := make([]uint32, rng.IntN(1<<rng.IntN(16))), uint64(2)<<rng.IntN(32)
		for i := range offsets {
			offsets[i] = uint32(rng.Uint64N(spread))
		}
		if grown := fromOffsets(offsets).MemoryBytes() - New().MemoryBytes(); grown > SetBitsCost(offsets) {
			t.Fatalf("%d offsets below %d took %d bytes, over the estimate of %d", len(offsets), spread, grown, SetBitsCost(offsets))
		}
	}
}
