package bitmap

import (
	"archive/zip"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/RoaringBitmap/roaring/v2"
)

var realArchives = []string{"census1881", "uscensus2000"}

// realSets reads an archive of github.com/RoaringBitmap/real-roaring-datasets.
func realSets(t testing.TB, archive string) (sets [][]uint32) {
	dir := os.Getenv("INGOT_TEST_DATA")
	if dir == "" {
		t.Skip("INGOT_TEST_DATA is not set")
	}
	files := must(zip.OpenReader(filepath.Join(dir, "bitmaps", archive+".zip")))
	defer files.Close()
	for _, file := range files.File {
		var set []uint32
		for text := range strings.SplitSeq(strings.TrimSpace(string(must(fs.ReadFile(files, file.Name)))), ",") {
			set = append(set, uint32(must(strconv.ParseUint(text, 10, 32))))
		}
		sets = append(sets, set)
	}
	return sets
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func fromOffsets(offsets []uint32) *Bitmap {
	b := New()
	b.SetBits(offsets, true)
	return b
}

// heapOf returns the real heap that the built values keep alive, and checks
// that MemoryBytes tells the truth about it.
func heapOf(t *testing.T, n int, build func(i int) *Bitmap) (heap int64) {
	t.Helper()
	live := func() int64 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.GC() // pools take two cycles to empty
		runtime.ReadMemStats(&stats)
		return int64(stats.HeapAlloc)
	}
	values := make([]*Bitmap, n)
	before := live()
	var claimed int64
	for i := range values {
		values[i] = build(i)
		claimed += values[i].MemoryBytes()
	}
	heap = live() - before
	runtime.KeepAlive(values)
	runtime.KeepAlive(build)
	const noise = 32 << 10
	if max(heap-claimed, claimed-heap) > claimed/20+noise {
		t.Errorf("MemoryBytes claims %d bytes, but the heap grew by %d", claimed, heap)
	}
	return heap
}

func TestOneHighBitAndItsComplementAreSmall(t *testing.T) {
	const copies, offset, limit = 100, 4_000_000_000, 20_000
	high := func(int) *Bitmap { return fromOffsets([]uint32{offset}) }
	not := func(int) *Bitmap { return must(Evaluate(t.Context(), over(Not, high(0)))) }
	for _, build := range []func(int) *Bitmap{high, not} {
		if heap, stored := heapOf(t, copies, build)/copies, build(0).EncodedLen(); heap > limit || stored > limit {
			t.Errorf("it takes %d bytes of memory and %d stored", heap, stored)
		}
	}
	if got := not(0).Count(Span{}); got != offset+7 {
		t.Errorf("the complement has %d bits", got)
	}
}

func TestRealSetsStayNearRoaringSize(t *testing.T) {
	builders := map[string]func([]uint32) *Bitmap{
		"at once": fromOffsets,
		"bit by bit": func(set []uint32) *Bitmap {
			b := New()
			for _, offset := range set {
				b.SetBit(uint64(offset), true)
			}
			return b
		},
	}
	for _, archive := range realArchives {
		sets := realSets(t, archive)
		for how, build := range builders {
			var total int64
			heap := heapOf(t, len(sets), func(i int) *Bitmap {
				b, reference := build(sets[i]), roaring.BitmapOf(sets[i]...)
				limit := func() int64 { return int64(3*reference.GetSerializedSizeInBytes() + 48*reference.Stats().Containers) }
				if b.MemoryBytes() > limit() {
					t.Errorf("%s set %d, built %s: %d bytes, over %d", archive, i, how, b.MemoryBytes(), limit())
				}
				reference.RunOptimize()
				total += limit()
				return b
			})
			t.Logf("%s, built %s: heap %d, limit %d", archive, how, heap, total)
			if heap > total {
				t.Errorf("%s, built %s: %d bytes of heap, over %d", archive, how, heap, total)
			}
		}
	}
}

func TestDenseValuesStayNearPlainSize(t *testing.T) {
	data := randomBytes(rand.New(rand.NewPCG(1, 2)), 2_000_000, 2)
	offsets := FromBytes(data).AppendSetBits(nil, 0, len(data)*8)
	builders := map[string]func(int) *Bitmap{
		"from bytes": func(int) *Bitmap { return FromBytes(data) },
		"from bits":  func(int) *Bitmap { return fromOffsets(offsets) },
		"by appending": func(int) *Bitmap {
			b := New()
			for part := range slices.Chunk(data, 100) {
				b.WriteAt(b.Len(), part)
			}
			return b
		},
	}
	for how, build := range builders {
		ratio := float64(heapOf(t, 1, build)) / float64(len(data))
		t.Logf("built %s: %.3f times the plain size", how, ratio)
		if ratio > 1.05 {
			t.Errorf("built %s: %.3f times the plain size", how, ratio)
		}
	}
	for _, length := range []int{5 << 10, 9 << 10} {
		if heap := heapOf(t, 1000, func(int) *Bitmap { return FromBytes(data[:length]) }) / 1000; heap > int64(length)*11/10 {
			t.Errorf("%d bytes take %d", length, heap)
		}
	}
}

// heapOf fails if a value keeps alive the neighbours of a block that it has let go of.
func TestWhatIsLeftOfADenseValueKeepsNoMoreAlive(t *testing.T) {
	const chunks, keptEvery = 400, 5
	data := randomBytes(rand.New(rand.NewPCG(1, 2)), chunks*chunkBytes, 2)
	mask := make([]byte, len(data))
	for at := 0; at < len(mask); at += keptEvery * chunkBytes {
		copy(mask[at:], allOnes[:])
	}
	thin := func(b *Bitmap, change func(at int64)) *Bitmap {
		for key := range int64(chunks) {
			if key%keptEvery != 0 {
				change(key * chunkBytes)
			}
		}
		return b
	}
	sources := map[string]func() *Bitmap{
		"from bytes": func() *Bitmap { return FromBytes(data) },
		"decoded":    func() *Bitmap { return must(Decode(FromBytes(data).AppendEncoded(nil))) },
		"evaluated":  func() *Bitmap { return must(Evaluate(t.Context(), over(Not, FromBytes(data)))) },
	}
	changes := map[string]func(b *Bitmap) *Bitmap{
		"cleared": func(b *Bitmap) *Bitmap { return thin(b, func(at int64) { b.WriteAt(at, allZeros[:]) }) },
		"filled":  func(b *Bitmap) *Bitmap { return thin(b, func(at int64) { b.WriteAt(at, allOnes[:]) }) },
		"masked":  func(b *Bitmap) *Bitmap { return must(Evaluate(t.Context(), over(And, b, FromBytes(mask)))) },
		"changed in place, then after a clone": func(b *Bitmap) *Bitmap {
			flip := func(at int64) { b.SetBit(uint64(at*8), !b.Bit(uint64(at*8))) }
			thin(b, flip).Clone()
			return thin(b, flip)
		},
	}
	for from, source := range sources {
		for how, change := range changes {
			t.Run(from+"/"+how, func(t *testing.T) { heapOf(t, 1, func(int) *Bitmap { return change(source()) }) })
		}
	}
}
