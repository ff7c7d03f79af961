package engine

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/ingotdb/ingot/engine/bitmap"
	"github.com/ingotdb/ingot/engine/internal/table"
	"github.com/ingotdb/ingot/engine/internal/vfs/crashfs"
	"github.com/ingotdb/ingot/engine/internal/wal"
)

// Every later release must read this directory, so it is never written again.
const formatOneDir = "testdata/format-1"

var writeFormat = flag.String("write-format", "", "a new directory for TestCurrentFormat to keep, as the sample of a new format version")

// The samples are written at sampleMs. What expires does so in 2100.
const (
	sampleMs   = 1_700_000_000_000
	keyUntil   = 4_102_444_800_000
	fieldUntil = 4_102_444_700_000
)

// writeSamples stores every type, encoding and form of cell, through every effect that changes a key.
func writeSamples(t *testing.T, s *Store, clock *handClock, p string) {
	on := func(key string, run func(tx *Tx, key string) error) {
		t.Helper()
		succeed(t, acknowledged(s.Update([]string{p + key, p + "renamed"}, func(tx *Tx) error { return run(tx, p+key) })))
	}
	set := func(key, value string, expiry Expiry) { succeed(t, setDurably(s, p+key, value, expiry)) }
	hSet := func(key string, expiry Expiry, pairs ...string) {
		var fields []Field
		for pair := range slices.Chunk(pairs, 2) {
			fields = append(fields, Field{pair[0], []byte(pair[1])})
		}
		on(key, func(tx *Tx, key string) error {
			_, _, err := tx.HSet(key, fields, HSetOptions{FieldExpiry: expiry})
			return err
		})
	}
	set("text", "hello", Expiry{})
	on("text", func(tx *Tx, key string) error { _, err := tx.SetRange(key, 7, []byte("\xff")); return err })
	set("empty", "", Expiry{})
	set("timed", "v", AtMs(keyUntil))
	set("long", strings.Repeat("0123456789", 900), Expiry{})
	set("deleted", "v", Expiry{})
	succeed(t, deleteDurably(s, p+"deleted"))
	set("expired", "v", AfterMs(1))
	on("bits", func(tx *Tx, key string) error { _, err := tx.SetBits(key, []uint32{1, 7, 9}, true); return err })
	on("bits", func(tx *Tx, key string) error { _, err := tx.SetBits(key, []uint32{9}, false); return err })
	on("chunks", func(tx *Tx, key string) error {
		return tx.PutBitmaps([]string{key}, []*bitmap.Bitmap{bitmap.FromBytes([]byte(everyChunk))})
	})

	hSet("cells", Expiry{}, "text", "007", "empty", "", "small", "99", "wide", "9999999999999999999", "long", strings.Repeat("é", 100), "gone", "v")
	hSet("cells", AtMs(fieldUntil), "timed", "256")
	hSet("cells", AfterMs(1), "expired", "v")
	on("cells", func(tx *Tx, key string) error { _, err := tx.HDel(key, []string{"gone"}); return err })
	var many []string
	for i := range 130 {
		many = append(many, fmt.Sprint("f", i), fmt.Sprint(i*i))
	}
	hSet("table", Expiry{}, many...)
	hSet("table", AtMs(fieldUntil), "timed", "v")
	on("table", func(tx *Tx, key string) error { _, err := tx.Expire(key, AtMs(keyUntil), Always); return err })
	for i := range 10 {
		hSet(fmt.Sprint("learned:", i), Expiry{}, p+"x", "1", "y", "2")
	}
	plan := ImportPlan{Fields: []string{"name", "email", "age"}, FieldTTLsMs: []int64{0, 0, fieldUntil - sampleMs}}
	succeed(t, acknowledged(importTable(s, plan, sampleMs, [][]string{
		{p + "user:1", "alice", "a@example.com", "30"}, {p + "user:2", "bob", "NULL", "NULL"}, {p + "user:3", "carol", "", "NULL"},
	})))
	hSet("user:2", Expiry{}, "city", "Oslo")
	on("user:3", func(tx *Tx, key string) error { _, err := tx.Rename(key, p+"renamed", true); return err })
	succeed(t, acknowledged(s.SaveProgress(p+"import", []byte("state"), 100*365*24*time.Hour, 10)))
	clock.Add(1)
	contentsOf(t, s) // It removes what has expired.
}

// everyChunk has a chunk with one bit, an absent one, two full ones and a dense one.
var everyChunk = "\x00\x10" + strings.Repeat("\x00", 2*8192-2) + strings.Repeat("\xff", 2*8192) + strings.Repeat("\xa5", 600)

func expectedSamples(p string) plainStore {
	want := plainStore{
		p + "text": plainText("hello\x00\x00\xff"), p + "empty": plainText(""), p + "timed": {timed: timed{"v", keyUntil}},
		p + "long": plainText(strings.Repeat("0123456789", 900)), p + "bits": plainText("A\x00"), p + "chunks": plainText(everyChunk),
		p + "cells": {fields: map[string]timed{
			"text": {"007", 0}, "empty": {"", 0}, "small": {"99", 0}, "wide": {"9999999999999999999", 0},
			"long": {strings.Repeat("é", 100), 0}, "timed": {"256", fieldUntil},
		}},
		p + "table":   {timed{"", keyUntil}, map[string]timed{"timed": {"v", fieldUntil}}},
		p + "user:1":  {fields: map[string]timed{"name": {"alice", 0}, "email": {"a@example.com", 0}, "age": {"30", fieldUntil}}},
		p + "user:2":  {fields: map[string]timed{"name": {"bob", 0}, "city": {"Oslo", 0}}},
		p + "renamed": {fields: map[string]timed{"name": {"carol", 0}, "email": {"", 0}}},
	}
	for i := range 130 {
		want[p+"table"].fields[fmt.Sprint("f", i)] = timed{fmt.Sprint(i * i), 0}
	}
	for i := range 10 {
		want[fmt.Sprint(p, "learned:", i)] = plainValue{fields: map[string]timed{p + "x": {"1", 0}, "y": {"2", 0}}}
	}
	return want
}

// expectSamples reads with the clock at the start, so that nothing is hidden by having expired since.
func expectSamples(t *testing.T, files map[string][]byte) {
	s := openOn(t, crashfs.New(1, files), Options{Now: clockAt(sampleMs).now})
	want := plainStore{}
	for _, p := range []string{"snapshot:", "log:"} {
		maps.Copy(want, expectedSamples(p))
		if state, _, err := s.LoadProgress(p + "import"); string(state) != "state" {
			t.Errorf("the progress of %simport is %q, %v", p, state, err)
		}
		for key, order := range map[string]string{"user:2": "name city", "cells": "text empty small wide long timed"} {
			succeed(t, acknowledged(s.View([]string{p + key}, func(tx *Tx) error {
				fields, err := tx.HGetAll(nil, p+key, Names, Expiry{})
				if !slices.EqualFunc(fields, strings.Fields(order), func(f Field, name string) bool { return f.Name == name }) {
					t.Errorf("%s%s has the fields %q, want %s", p, key, fields, order)
				}
				return err
			})))
		}
	}
	expectContents(t, s, want)
	// Finding each key shows that the hash still puts it in the shard that it was stored for.
	for _, key := range want.keys() {
		succeed(t, acknowledged(s.View([]string{key}, func(tx *Tx) error {
			if !tx.Inspect(key).Exists {
				return fmt.Errorf("%s is listed but not found", key)
			}
			return nil
		})))
	}
}

func TestFormatOneStillOpens(t *testing.T) {
	expectSamples(t, readFiles(t, formatOneDir))
}

func TestFormatOneSampleHasEveryEffect(t *testing.T) {
	seen := map[string][]op{}
	eachStoredRecord(t, func(record wal.Record) {
		file := map[bool]string{true: "snapshot", false: "log"}[record.Position == 0]
		for rest := record.Data; !record.Definition && len(rest) > 0; {
			var effects []byte
			for _, effects, rest = cutSection(rest); len(effects) > 0; {
				var e effect
				var err error
				effects, err = e.decode(effects)
				succeed(t, err)
				seen[file] = append(seen[file], e.op)
			}
		}
	})
	for file, want := range map[string][]op{"snapshot": {1, 2, 3, 4, 5, 6, 10}, "log": {1, 2, 3, 4, 5, 6, 7, 8, 9}} {
		if got := slices.Compact(slices.Sorted(slices.Values(seen[file]))); !slices.Equal(got, want) {
			t.Errorf("the %s has the effects %v, want %v", file, got, want)
		}
	}
}

// TestCurrentFormat writes the samples as this release does, and reads them back.
func TestCurrentFormat(t *testing.T) {
	disk, clock := crashfs.New(1, nil), clockAt(sampleMs)
	s := openOn(t, disk, Options{Now: clock.now})
	writeSamples(t, s, clock, "snapshot:")
	succeed(t, s.Snapshot(t.Context()))
	// FlushAll would take the snapshot's keys too, so one shard is cleared that holds only this key.
	cleared, taken := "cleared", s.shardsOf(expectedSamples("snapshot:").keys())
	for taken.has(shardOf(s.shards[0].keys.Hash([]byte(cleared)))) {
		cleared += "!"
	}
	succeed(t, setDurably(s, cleared, "v", Expiry{}))
	succeed(t, acknowledged(s.Update([]string{cleared}, func(tx *Tx) error {
		return tx.write(effect{op: opClear, key: []byte(cleared)})
	})))
	succeed(t, s.Close())
	s = openOn(t, disk, Options{Now: clock.now})
	writeSamples(t, s, clock, "log:")
	succeed(t, s.Close())

	expectSamples(t, disk.Files())
	if *writeFormat != "" {
		succeed(t, os.CopyFS(*writeFormat, os.DirFS(writeFiles(t, disk.Files()))))
	}
}

func eachStoredRecord(t testing.TB, visit func(wal.Record)) {
	history, err := wal.ReadHistory(crashfs.New(1, readFiles(t, formatOneDir)).Dir())
	succeed(t, err)
	succeed(t, history.Replay(func(reader *wal.Reader) (err error) {
		for err == nil {
			var batch wal.Batch
			err = reader.Next(&batch)
			for _, record := range batch.Records {
				visit(record)
			}
		}
		if errors.Is(err, io.EOF) {
			return nil
		}
		return err
	}))
}

func (s *Store) shardsOf(keys []string) (shards shardSet) {
	for _, key := range keys {
		shards.add(shardOf(table.Hash([]byte(key), s.seed)))
	}
	return shards
}
