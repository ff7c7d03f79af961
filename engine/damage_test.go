package engine

import (
	"bytes"
	"flag"
	"fmt"
	"log/slog"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/ingotdb/ingot/engine/internal/vfs/crashfs"
)

var everyBit = flag.Bool("every-bit", false, "make the damage tests flip each bit of each byte, not one bit")

// sample is a small directory with a snapshot, a sealed segment and a last segment.
type sample struct {
	files map[string][]byte
	// want is its data, and beforeLast its data without the last commit.
	want, beforeLast plainStore
}

// makeSample builds a directory, and takes it as it is after finish.
func makeSample(t testing.TB, finish func(*Store)) sample {
	disk := crashfs.New(1, nil)
	var result sample
	s := openOn(t, disk, Options{})
	for i := range 3 {
		succeed(t, acknowledged(importTable(s, ImportPlan{Fields: []string{"f", "g"}}, 0, [][]string{{fmt.Sprint("row:", i), "1", "two"}})))
		succeed(t, setDurably(s, fmt.Sprint("text:", i), "value", Expiry{}))
		switch i {
		case 0:
			succeed(t, s.Snapshot(t.Context()))
		case 1:
			succeed(t, s.Close())
			s = openOn(t, disk, Options{})
		}
	}
	result.beforeLast = contentsOf(t, s)
	succeed(t, setDurably(s, "last", "value", Expiry{}))
	result.want = contentsOf(t, s)
	finish(s)
	result.files = disk.Files()
	return result
}

// eachDamage offers a directory's files with one bit flipped, one file cut short or one file missing.
func eachDamage(files map[string][]byte, visit func(damaged map[string][]byte, name, what string)) {
	random := rand.New(rand.NewPCG(*faultSeed, 0))
	for _, name := range slices.Sorted(maps.Keys(files)) {
		data, damaged := files[name], maps.Clone(files)
		used := len(bytes.TrimRight(data, "\x00"))
		for offset := range data {
			// Long stretches that are alike, the empty shards of a snapshot and unused room, are sampled.
			if plain := offset >= used+32 || offset >= 200 && offset < used-100; plain && offset%4096 != 0 &&
				(offset%61 != 0 && !*everyBit || offset >= used) {
				continue
			}
			bits := []int{random.IntN(8)}
			if *everyBit {
				bits = []int{0, 1, 2, 3, 4, 5, 6, 7}
			}
			for _, bit := range bits {
				damaged[name] = bytes.Clone(data)
				damaged[name][offset] ^= 1 << bit
				visit(damaged, name, fmt.Sprintf("flipped in bit %d of byte %d", bit, offset))
			}
			damaged[name] = data[:offset]
			visit(damaged, name, fmt.Sprintf("cut to %d bytes", offset))
		}
		delete(damaged, name)
		visit(damaged, name, "missing")
	}
}

func TestDamageGivesTheRightDataOrNamesTheFile(t *testing.T) {
	for name, state := range map[string]struct {
		finish    func(*Store)
		ambiguous bool
	}{
		"stopped cleanly":           {finish: func(s *Store) { succeed(t, s.Close()) }},
		"killed just after a write": {finish: func(*Store) {}, ambiguous: true},
		"killed while idle": {finish: func(s *Store) {
			s.log.Tick()
			succeed(t, s.log.WaitDurable(t.Context(), s.log.End()))
		}},
	} {
		t.Run(name, func(t *testing.T) {
			sample, tally := makeSample(t, state.finish), map[string]int{}
			eachDamage(sample.files, func(files map[string][]byte, name, what string) {
				var logged strings.Builder
				disk := crashfs.New(1, files)
				s, err := openDir(disk.Dir(), Options{Logger: slog.New(slog.NewTextHandler(&logged, nil))})
				if err != nil {
					if tally["refused"]++; !strings.Contains(err.Error(), name) || !maps.EqualFunc(disk.Files(), files, bytes.Equal) {
						t.Fatalf("%s %s: the files were changed, or the refusal names another: %v", name, what, err)
					}
					return
				}
				got := contentsOf(t, s)
				succeed(t, s.Close())
				switch difference := got.differenceFrom(sample.want); {
				case difference == "":
					tally["unharmed"]++
				case state.ambiguous && strings.HasPrefix(what, "flipped") && got.differenceFrom(sample.beforeLast) == "" &&
					strings.Contains(logged.String(), name):
					tally["logged as a torn tail"]++
				default:
					t.Fatalf("%s %s: %s", name, what, difference)
				}
			})
			t.Log(tally)
		})
	}
}

func newestLog(files map[string][]byte) (newest string) {
	for name := range files {
		if strings.HasSuffix(name, ".log") {
			newest = max(newest, name)
		}
	}
	return newest
}

func expectRefusal(t testing.TB, files map[string][]byte, words ...string) {
	t.Helper()
	s, err := openDir(crashfs.New(1, files).Dir(), Options{})
	if err == nil {
		_ = s.Close()
		t.Fatalf("the directory opens, though it should be refused with %q", words)
	}
	for _, word := range words {
		if !strings.Contains(err.Error(), word) {
			t.Errorf("the refusal lacks %q: %v", word, err)
		}
	}
}

func TestShortenedUnsealedSegmentIsRefused(t *testing.T) {
	disk := crashfs.New(1, nil)
	s := openOn(t, disk, Options{})
	for i := range 40 {
		succeed(t, setDurably(s, fmt.Sprint(i), strings.Repeat("v", 30<<10), Expiry{}))
	}
	files := disk.Files()
	name := newestLog(files)
	whole := files[name]
	for size := 0; size < 40*30<<10; size += 32 << 10 {
		files[name] = whole[:size]
		expectRefusal(t, files, name, "shortened")
	}
}

// If this passed for a torn tail, later writes would take positions that the snapshot claims to cover.
func TestDamageToCommitThatSnapshotHoldsIsRefused(t *testing.T) {
	disk := crashfs.New(1, nil)
	s := openOn(t, disk, Options{})
	s.stopUpkeep() // so that no later frame vouches for the write
	duringSnapshot(t, s, disk, func() error { return setDurably(s, "k", "written in a snapshot", Expiry{}) })
	files := disk.Files()
	name := newestLog(files)
	files[name][bytes.Index(files[name], []byte("written"))] ^= 1
	expectRefusal(t, files, name, "damaged")
}

func TestNewerFormatIsRefusedByName(t *testing.T) {
	files := makeSample(t, func(s *Store) { succeed(t, s.Close()) }).files
	for name, data := range files {
		newer := maps.Clone(files)
		newer[name] = bytes.Replace(bytes.Replace(data, []byte("format 1\n"), []byte("format 2\n"), 1), []byte("INGOTDAT\x01"), []byte("INGOTDAT\x02"), 1)
		expectRefusal(t, newer, name, "format version 2", "newer Ingot")
	}
}
