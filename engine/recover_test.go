package engine

import (
	"errors"
	"strings"
	"syscall"
	"testing"

	"github.com/ingotdb/ingot/engine/internal/vfs/crashfs"
)

// These are the orders of events that random crashes seldom reach.

// duringSnapshot takes a snapshot whose parts all hold writes that its new segment holds too.
func duringSnapshot(t *testing.T, s *Store, disk *crashfs.Disk, write func() error) {
	t.Helper()
	disk.SetHook(func(op crashfs.Op, name string) error {
		if op == crashfs.Create && strings.HasSuffix(name, ".snapshot") {
			return write()
		}
		return nil
	})
	succeed(t, s.Snapshot(t.Context()))
	disk.SetHook(nil)
}

func TestReplaySkipsWhatTheSnapshotHolds(t *testing.T) {
	disk := crashfs.New(1, nil)
	s := openOn(t, disk, Options{})
	restoreAll(t, s, plainStore{"h": {timed{"", MaxDeadlineMs}, map[string]timed{"a": {}, "b": {}}}})
	// Applied a second time, the first of these would empty the hash, and so drop its deadline.
	duringSnapshot(t, s, disk, func() error {
		return acknowledged(s.Update([]string{"h"}, func(tx *Tx) error {
			_, first := tx.HDel("h", []string{"a"})
			_, _, second := tx.HSet("h", []Field{{"a", []byte("new")}}, HSetOptions{})
			_, third := tx.HDel("h", []string{"b"})
			return errors.Join(first, second, third)
		}))
	})
	disk.CutPower()
	expectContents(t, openOn(t, disk, Options{}), plainStore{"h": {timed{"", MaxDeadlineMs}, map[string]timed{"a": {"new", 0}}}})
}

func TestManifestNeverOutlivesTheNamesOfItsFiles(t *testing.T) {
	for seed := range uint64(60) {
		disk := crashfs.New(seed, nil)
		s := openOn(t, disk, Options{})
		renames := 0
		disk.SetHook(func(op crashfs.Op, _ string) error {
			if op == crashfs.Rename {
				renames++
			} else if op == crashfs.SyncDir && renames == 1+int(seed%2) {
				disk.CutPower()
			}
			return nil
		})
		expectError(t, s.Snapshot(t.Context()), crashfs.ErrGone)
		disk.SetHook(nil)
		succeed(t, openOn(t, disk, Options{}).Close())
	}
}

func TestStartSavesThePagesThatFailedFsyncDropped(t *testing.T) {
	for seed := range uint64(10) {
		disk := crashfs.New(seed, nil)
		s := openOn(t, disk, Options{})
		disk.SetHook(func(op crashfs.Op, _ string) error {
			if op == crashfs.Sync {
				return syscall.EIO
			}
			return nil
		})
		expectError(t, setDurably(s, "k", "v", Expiry{}), ErrOutcomeUnknown)
		disk.SetHook(nil)
		for range 2 {
			expectContents(t, openOn(t, disk, Options{}), plainStore{"k": plainText("v")})
			disk.CutPower()
		}
	}
}
