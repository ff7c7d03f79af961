package engine_test

import (
	"errors"
	"fmt"
	"testing"

	"github.com/ingotdb/ingot/engine"
)

// shrunkenHash fills a hash, and deletes all but its first fields.
func (f fixture) shrunkenHash(key string, filled, kept int) {
	var pairs, deleted []string
	for i := range filled {
		if pairs = append(pairs, fmt.Sprint(i), "v"); i >= kept {
			deleted = append(deleted, fmt.Sprint(i))
		}
	}
	f.hSet(key, pairs...)
	f.hDel(key, deleted...)
}

func (f fixture) copy(key, destination string) error {
	_, err := f.Update([]string{key, destination}, func(tx *engine.Tx) error { _, err := tx.Copy(key, destination, true); return err })
	return err
}

func TestACopyOfAShrunkenHashIsSmallAsAfterARestart(t *testing.T) {
	f := openFixture(t, engine.Options{})
	f.shrunkenHash("source", 200, 3)
	if err := f.copy("source", "copy"); err != nil {
		t.Fatal(err)
	}
	f.on("copy", func(tx *engine.Tx) error {
		if got := tx.Inspect("copy").Encoding; got != "packed" {
			t.Errorf("the copy is a %s", got)
		}
		return nil
	})
}

func TestCopiesOfALargeHashStayWithinTheMemoryLimit(t *testing.T) {
	const slabBytes = 64 << 10 // A key's record may be the first of its shard.
	for limit := int64(8 << 20); limit < 9<<20; limit += 100 << 10 {
		f := openFixture(t, engine.Options{MaxMemoryBytes: limit})
		f.shrunkenHash("source", 100_000, 25_000)
		var err error
		for i := 0; err == nil; i++ {
			err = f.copy("source", fmt.Sprint("copy", i))
		}
		if used := f.Stats().MemoryBytes; !errors.Is(err, engine.ErrOutOfMemory) || used > limit+2*slabBytes {
			t.Errorf("copying ended with %v, at %d bytes of %d", err, used, limit)
		}
	}
}

func TestAReadOfAFewKeysAllocatesNothing(t *testing.T) {
	f := openFixture(t, engine.Options{})
	keys := []string{"first", "second"}
	f.hSet(keys[0], "field", "value")
	if got := testing.AllocsPerRun(1000, func() {
		if _, err := f.View(keys, func(*engine.Tx) error { return nil }); err != nil {
			t.Fatal(err)
		}
	}); got != 0 {
		t.Errorf("a read makes %v allocations", got)
	}
}
