package table

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/ingotdb/ingot/engine/internal/slab"
)

type stored struct {
	payload  string
	deadline int64
}

func put(t *Table, key string, value stored) {
	var e Entry
	t.Find(t.Hash([]byte(key)), []byte(key), &e)
	t.Put(t.Hash([]byte(key)), []byte(key), &e, &Record{Payload: []byte(value.payload), Deadline: value.deadline})
}

func remove(t *Table, key string) {
	var e Entry
	if t.Find(t.Hash([]byte(key)), []byte(key), &e); e.Exists() {
		t.Remove(t.Hash([]byte(key)), []byte(key), &e)
	}
}

func contents(view *View) map[string]stored {
	all := map[string]stored{}
	view.Each(func(key []byte, r *Record) bool {
		all[string(key)] = stored{string(r.Payload), r.Deadline}
		return true
	})
	return all
}

func randomKey(rng *rand.Rand, keys int) string {
	n := rng.IntN(keys)
	return [...]string{
		fmt.Sprint("user:", n), fmt.Sprintf("order:%07d", n), fmt.Sprint(n), fmt.Sprintf("%x-k", n),
		fmt.Sprintf("%d:%d", n%300, n), fmt.Sprint("99999999999999999999", n), "", "0",
	}[n%8]
}

func eachAllocator(t *testing.T, test func(*testing.T, *Table)) {
	t.Run("pooled", func(t *testing.T) { test(t, New(1, new(slab.Pool))) })
	t.Run("heap", func(t *testing.T) { test(t, New(1, nil)) })
}

// Only a clash of hashes brings such keys together, so a model test would hardly ever.
func TestPackedKeyIsNoOtherSpellingOfItsNumber(t *testing.T) {
	table := New(1, new(slab.Pool))
	defer table.Clear()
	var stored storedKey
	table.pack([]byte("user:1"), &stored)
	if table.pack([]byte("user:10"), &stored); stored.prefix == 0 {
		t.Fatal("the key is not packed")
	}
	for _, key := range []string{"user:10", "user:010", "user:1", "user:", "user:0:", "user:100", "usex:10", "10", "user:18446744073709551626"} {
		if got := table.isKey(&stored, []byte(key)); got != (key == "user:10") {
			t.Errorf("isKey(%q) is %v", key, got)
		}
	}
}

func TestAgreesWithAMap(t *testing.T) {
	eachAllocator(t, func(t *testing.T, table *Table) {
		rng, model := rand.New(rand.NewPCG(1, 2)), map[string]stored{}
		for round, removalPercent := range []int{5, 30, 97, 10, 100} {
			frozen, _ := table.Freeze(nil)
			before := maps.Clone(model)
			for range 60_000 {
				if key := randomKey(rng, 25_000); rng.IntN(100) < removalPercent {
					remove(table, key)
					delete(model, key)
				} else {
					size := rng.IntN(12)
					if rng.IntN(500) == 0 {
						size = rng.IntN(2 * slab.Size)
					}
					model[key] = stored{strings.Repeat(string(rune('a'+rng.IntN(26))), size), rng.Int64N(3) * rng.Int64N(1000)}
					put(table, key, model[key])
				}
				table.Tidy(Lazily, 2)
			}
			if !maps.Equal(contents(frozen), before) {
				t.Fatalf("round %d: a frozen view changed", round)
			}
			now, due := int64(100*round), []string{}
			for _, key := range table.TakeDue(now, 1<<30) {
				due = append(due, string(key))
				remove(table, string(key))
			}
			maps.DeleteFunc(model, func(key string, value stored) bool {
				expired := value.deadline != 0 && value.deadline <= now
				if expired && !slices.Contains(due, key) {
					t.Fatalf("round %d: %q was not reported as due", round, key)
				}
				return expired
			})
			if !maps.Equal(contents(table.View()), model) || table.Len() != len(model) {
				t.Fatalf("round %d: the table's %d keys differ from the model's %d", round, table.Len(), len(model))
			}
			for key, want := range model {
				var e Entry
				if table.Find(table.Hash([]byte(key)), []byte(key), &e); !e.Exists() || string(e.Payload) != want.payload {
					t.Fatalf("round %d: %q was not found with its payload", round, key)
				}
			}
			table.Tidy(Thoroughly, 1<<30)
			if limit := table.DataBytes()*3/2 + 64*int64(len(model)) + 3*slab.Size; table.MemoryBytes() > limit {
				t.Fatalf("round %d: %d bytes are held for %d of data", round, table.MemoryBytes(), table.DataBytes())
			}
		}
	})
}

func TestScanSeesLastingKeysOnceWhileTheTableGrowsAndShrinks(t *testing.T) {
	eachAllocator(t, func(t *testing.T, table *Table) {
		const lasting, passing = 500, 30_000
		for i := range lasting {
			put(table, fmt.Sprint("lasting:", i), stored{})
		}
		seen := map[string]int{}
		for step, cursor, done := 0, uint64(0), false; !done; step++ {
			room := 50 + table.Len()/20
			cursor, done = table.Scan(cursor, func(key []byte, _ *Record) bool {
				if room--; room >= 0 {
					seen[string(key)]++
				}
				return room >= 0
			})
			for i := range passing {
				if key := fmt.Sprint("passing:", i); step%2 == 0 {
					put(table, key, stored{})
				} else {
					remove(table, key)
				}
			}
			table.Tidy(Thoroughly, 1<<30)
		}
		for i := range lasting {
			if count := seen[fmt.Sprint("lasting:", i)]; count != 1 {
				t.Fatalf("key %d was seen %d times", i, count)
			}
		}
	})
}

func TestACloneAndItsSourceChangeApart(t *testing.T) {
	rng := rand.New(rand.NewPCG(7, 8))
	change := func(table *Table, model map[string]stored) {
		for range 20_000 {
			key := randomKey(rng, 30_000)
			if rng.IntN(3) == 0 {
				remove(table, key)
				delete(model, key)
			} else {
				model[key] = stored{strings.Repeat("v", rng.IntN(4)), rng.Int64N(3)}
				put(table, key, model[key])
			}
			table.Tidy(Lazily, 2)
		}
	}
	source, sourceModel := New(1, nil), map[string]stored{}
	change(source, sourceModel)
	clone, cloneModel := source.Clone(), maps.Clone(sourceModel)
	change(source, sourceModel)
	change(clone, cloneModel)
	for table, model := range map[*Table]map[string]stored{source: sourceModel, clone: cloneModel} {
		if table.Len() != len(model) || !maps.Equal(contents(table.View()), model) {
			t.Errorf("a table of %d keys differs from its model of %d", table.Len(), len(model))
		}
	}
}
