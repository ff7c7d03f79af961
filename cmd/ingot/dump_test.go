package main

import (
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	ingot "github.com/ingotdb/ingot/clients/go"
	"github.com/ingotdb/ingot/server/valkey/valkeytest"
)

func TestDumpThenRestoreReproducesEveryType(t *testing.T) {
	ctx, source, target := t.Context(), newSite(t), newSite(t)
	deadline := time.Now().Add(time.Hour).Truncate(time.Millisecond)
	noise := make([]byte, 5<<20)
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise)
	strs := map[string]string{"": "", "binary": "\x00\xff", "noise": string(noise), "zeros": strings.Repeat("\x00", 100_000)}
	hashes := awkwardHashes("\xff")
	for i := range 100_000 {
		hashes["large"][strconv.Itoa(i)] = "a value that takes up some room"
	}
	bits := []uint64{7, 1 << 20, math.MaxUint32}
	source.store(hashes)
	for key, value := range strs {
		source.ok(nil, source.Set(ctx, key, value))
	}
	source.ok(source.SetBits(ctx, "sparse", true, bits...))
	expiring := []string{"binary", "large", "sparse"}
	for _, key := range expiring {
		source.ok(source.Expire(ctx, key, ingot.At(deadline), ingot.Always))
	}
	source.ok(source.HExpire(ctx, "large", ingot.At(deadline.Add(-time.Minute)), ingot.Always, "99999"))
	target.store(hashesByKey{"binary": {"of": "another type"}, "large": {"stale": "field"}})

	dump := source.output("dump")
	if len(dump) > 20<<20 {
		t.Errorf("the dump has %d bytes, so the sparse bitmap was spelled out", len(dump))
	}
	if got, want := target.output("restore", source.file("all.dump", dump)), "restored 506 keys\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	target.holds(hashes)
	for key, want := range strs {
		if got, err := target.Get(ctx, key); got == nil || string(got) != want {
			t.Errorf("key %q has %d bytes, want %d: %v", key, len(got), len(want), err)
		}
	}
	var gotBits []uint64
	for offset, err := range target.ListBits(ctx, "sparse", 0) {
		target.ok(nil, err)
		gotBits = append(gotBits, offset)
	}
	if !slices.Equal(gotBits, bits) {
		t.Errorf("the bitmap has %v", gotBits)
	}
	for _, key := range append(expiring, "noise") {
		if got, err := target.TTL(ctx, key); err != nil || got.At.Equal(deadline) != slices.Contains(expiring, key) {
			t.Errorf("key %q has the lifetime %+v: %v", key, got, err)
		}
	}
	if got, err := target.HTTL(ctx, "large", "99999", "0"); err != nil || !got[0].At.Equal(deadline.Add(-time.Minute)) || got[1].Expires {
		t.Errorf("the fields have the lifetimes %+v: %v", got, err)
	}
}

func TestRestoreRefusesATruncatedDump(t *testing.T) {
	source, target := newSite(t, "--memory-only"), newSite(t, "--memory-only")
	source.store(awkwardHashes())
	dump := source.output("dump")
	cut := dump[:len(dump)-1]
	target.refuses("truncated", nil, "restore", source.file("cut.dump", cut))
	target.holds(hashesByKey{})
	target.refuses("may have been restored", strings.NewReader(cut), "restore", "-")
	if _, stderr, err := target.run(strings.NewReader(dump), "restore", "-"); err != nil {
		t.Fatalf("%v: %s", err, stderr)
	}
	target.holds(awkwardHashes())
}

func TestDumpReportsTheKeysThatItOmits(t *testing.T) {
	node := valkeytest.Start(t, valkeytest.Valkey)
	node.Do("RPUSH", "queue", "job")
	source, target := newSite(t, "--backend", node.URL()), newSite(t, "--memory-only")
	source.store(awkwardHashes("\xff"))
	source.refuses(`omitted from the dump: "queue"`, nil, "dump")
	_, stderr, err := target.run(strings.NewReader(source.output("dump", "--allow-omitted")), "restore", "-")
	if err != nil || !strings.Contains(stderr, `"queue"`) {
		t.Fatalf("%v: %s", err, stderr)
	}
	target.holds(awkwardHashes("\xff"))
}
