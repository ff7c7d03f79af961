package bitmap

import (
	"bytes"
	"encoding/hex"
	"errors"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/RoaringBitmap/roaring/v2"
)

func fromHex(text string) []byte { return must(hex.DecodeString(strings.ReplaceAll(text, " ", ""))) }

// storedSample is the format as drawn. If it stops decoding, so has data on disk.
var storedSample = fromHex("818003 03  01 00 02 0100 0001  03 01 02  02 00 02 6869")

func TestStoredFormNeverChanges(t *testing.T) {
	want := make(model, 6*chunkBytes+1)
	want.setBit(1, true)
	want.setBit(256, true)
	copy(want[2*chunkBytes:], append(bytes.Repeat([]byte{0xff}, 2*chunkBytes), "hi"...))
	b := must(Decode(storedSample))
	checkEqual(t, b, want)
	if got := b.AppendEncoded(nil); !bytes.Equal(got, storedSample) {
		t.Errorf("it is now written as %x", got)
	}
}

func TestRoundTrips(t *testing.T) {
	for seed := range uint64(*rounds) {
		rng := rand.New(rand.NewPCG(seed, 2))
		m := randomModel(rng)
		b := FromBytes(m)
		randomChange(t, rng, b, &m)

		stored := b.AppendEncoded([]byte("x"))[1:]
		ours := must(b.AppendRoaring([]byte("x")))[1:]
		if len(stored) != b.EncodedLen() || int64(len(ours)) != b.RoaringLen() {
			t.Fatalf("seed %d: a predicted length is wrong", seed)
		}
		decoded := must(Decode(stored))
		clear(stored)
		checkEqual(t, decoded, m)

		reference := roaring.New()
		must(reference.ReadFrom(bytes.NewReader(ours)))
		if !slices.Equal(reference.ToArray(), m.setBits(0, len(m)*8)) {
			t.Fatalf("seed %d: the roaring library reads other bits", seed)
		}
		plain := must(roaring.BitmapOf(reference.ToArray()...).ToBytes())
		reference.RunOptimize()
		for _, payload := range [][]byte{ours, plain, must(reference.ToBytes())} {
			checkEqual(t, must(fromAnyRoaring(payload)), bytes.TrimRight(m, "\x00"))
		}
	}
}

func roaringSample() []byte {
	r := roaring.BitmapOf(1, 5, 1<<17, 1<<31)
	r.AddRange(1<<18+3, 1<<18+70_000)
	r.RunOptimize()
	return must(r.ToBytes())
}

func TestDamageIsRefused(t *testing.T) {
	check := func(read func([]byte) (*Bitmap, error), sample []byte, cases map[string]string) {
		inputs := map[string][]byte{"a byte too many": append(slices.Clone(sample), 0)}
		for n := range sample {
			inputs["cut to "+hex.EncodeToString(sample[:n])] = sample[:n]
		}
		for name, text := range cases {
			inputs[name] = fromHex(text)
		}
		for name, input := range inputs {
			if _, err := read(input); !errors.Is(err, ErrDamaged) {
				t.Errorf("%s: got %v", name, err)
			}
		}
	}
	check(Decode, storedSample, map[string]string{
		"too long":               "8180808002 00",
		"unknown tag":            "01 01 04 00 01 00",
		"offset past the length": "01 01 01 00 01 0800",
		"bytes past the length":  "01 01 02 00 02 0101",
		"run past the length":    "ff3f 01 03 00 01",
		"repeated offset":        "01 01 01 00 02 0100 0100",
		"key past the last":      "8080808002 02 03 ffff03 01 03 00 01",
	})
	check(fromAnyRoaring, roaringSample(), map[string]string{
		"unknown cookie":      "00000000 00000000",
		"too many containers": "3a300000 ffffffff",
		"repeated key":        "3b300100 00 00000000 00000000 0100 0200",
		"descending array":    "3b300000 00 00000100 0200 0100",
		"wrong position":      "3a300000 01000000 00000000 11000000 0100",
		"wrong count":         "3b300000 01 00000500 0100 0000 0100",
		"no runs":             "3b300000 01 00000000 0000",
		"run past the end":    "3b300000 01 00000100 0100 ffff 0100",
		"overlapping runs":    "3b300000 01 00000300 0200 0000 0100 0100 0100",
	})
}

func TestRoaringMemoryLimit(t *testing.T) {
	runs := roaring.New()
	for key := range uint64(2000) {
		runs.AddRange(key*chunkBits+1, (key+1)*chunkBits)
	}
	payload := must(runs.ToBytes())
	allocations := testing.AllocsPerRun(1, func() {
		if _, err := FromRoaring(payload, 10*chunkBytes); !errors.Is(err, ErrTooLarge) {
			t.Errorf("got %v", err)
		}
	})
	if allocations > 100 {
		t.Errorf("it went on for %v allocations", allocations)
	}
	if _, err := FromRoaring(payload, must(fromAnyRoaring(payload)).MemoryBytes()); err != nil {
		t.Errorf("at the limit: %v", err)
	}
}

// fuzzReader checks that whatever read accepts is sound, and survives being stored.
func fuzzReader(f *testing.F, read func([]byte) (*Bitmap, error), sample []byte) {
	f.Add(sample)
	f.Fuzz(func(t *testing.T, data []byte) {
		b, err := read(data)
		if err != nil {
			if !errors.Is(err, ErrDamaged) {
				t.Fatal(err)
			}
			return
		}
		checkStructure(t, b)
		back := must(Decode(b.AppendEncoded(nil)))
		if back.Len() != b.Len() || must(CountAll(t.Context(), []*Expr{over(Xor, b, back)}))[0] != 0 {
			t.Fatal("a round trip changed the value")
		}
	})
}

func FuzzDecode(f *testing.F)      { fuzzReader(f, Decode, storedSample) }
func FuzzFromRoaring(f *testing.F) { fuzzReader(f, fromAnyRoaring, roaringSample()) }

func fromAnyRoaring(data []byte) (*Bitmap, error) { return FromRoaring(data, 1<<40) }
