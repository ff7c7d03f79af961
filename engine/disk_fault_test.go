package engine

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"os/exec"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/ingotdb/ingot/engine/internal/vfs/crashfs"
)

func expectError(t testing.TB, err, want error) {
	t.Helper()
	if !errors.Is(err, want) {
		t.Fatalf("got %v, want %v", err, want)
	}
}

// TestFaultAtEveryCall stops one history at each of its calls to the disk in turn. Every step spans
// shards, and the data must be that of the last acknowledged step or of the one after.
func TestFaultAtEveryCall(t *testing.T) {
	keys := []string{"a", "b", "c", "d"}
	values := []string{"", "first", strings.Repeat("x", 300<<10), "", "last"} // "" is for deleted
	run := func(disk *crashfs.Disk) (acked int) {
		s, err := openDir(disk.Dir(), Options{})
		for err == nil && acked+1 < len(values) {
			if value := []byte(values[acked+1]); len(value) == 0 {
				err = deleteDurably(s, keys...)
			} else {
				err = acknowledged(s.Update(keys, func(tx *Tx) error {
					_, err := tx.MSet(keys, [][]byte{value, value, value, value}, Expiry{}, Unconditional)
					return err
				}))
			}
			if err != nil {
				break
			}
			if acked++; acked == 1 || acked == 3 {
				_ = s.Snapshot(context.Background())
			} else if acked == 2 {
				_ = s.Close()
				s, err = openDir(disk.Dir(), Options{})
			}
		}
		if s != nil {
			_ = s.Close()
		}
		return acked
	}
	after := func(step int) plainStore {
		want := plainStore{}
		for _, key := range keys {
			if value := values[min(step, len(values)-1)]; value != "" {
				want[key] = plainText(value)
			}
		}
		return want
	}
	for name, fault := range map[string]func(*crashfs.Disk) error{
		"power cut": func(disk *crashfs.Disk) error { disk.CutPower(); return nil },
		"kill":      func(disk *crashfs.Disk) error { disk.Kill(); return nil },
		"I/O error": func(*crashfs.Disk) error { return syscall.EIO },
		"full disk": func(disk *crashfs.Disk) error { disk.SetFree(0); return nil },
	} {
		t.Run(name, func(t *testing.T) {
			for call, reached := int64(1), true; reached; call++ {
				disk := crashfs.New(*faultSeed<<16+uint64(call), nil)
				var calls atomic.Int64
				disk.SetHook(func(crashfs.Op, string) error {
					if calls.Add(1) == call {
						return fault(disk)
					}
					return nil
				})
				acked := run(disk)
				reached = calls.Load() >= call
				disk.SetHook(nil)
				disk.SetFree(crashfs.Unlimited)

				s := openOn(t, disk, Options{})
				served := contentsOf(t, s)
				if difference := served.differenceFrom(after(acked)); difference != "" && served.differenceFrom(after(acked+1)) != "" {
					t.Fatalf("fault at call %d, after step %d: %s", call, acked, difference)
				}
				// Whatever a start serves is durable.
				disk.CutPower()
				_ = s.Close()
				s = openOn(t, disk, Options{})
				expectContents(t, s, served)
				succeed(t, s.Close())
			}
		})
	}
}

// fillDisk writes keys until a disk with no free space refuses, and returns those that were written.
func fillDisk(t *testing.T, s *Store, disk *crashfs.Disk) plainStore {
	t.Helper()
	succeed(t, setDurably(s, "first", "1", Expiry{}))
	disk.SetFree(0)
	written := plainStore{"first": plainText("1")}
	for {
		key, value := fmt.Sprint("fill:", len(written)), strings.Repeat("v", 1000)
		if err := setDurably(s, key, value, Expiry{}); err != nil {
			expectError(t, err, ErrDiskFull)
			return written
		}
		written[key] = plainText(value)
	}
}

// useUpHeadroom spends the space that a full disk keeps for removals.
func useUpHeadroom(t *testing.T, s *Store) {
	t.Helper()
	for _, key := range []string{strings.Repeat("absent", 1000), ""} {
		var err error
		for err == nil {
			_, err = s.Update([]string{key}, func(tx *Tx) error {
				_, _, err := tx.Set(key, nil, SetOptions{Expiry: AfterMs(0)})
				return err
			})
		}
		expectError(t, err, ErrDiskFull)
	}
}

func TestFullDiskRefusesWritesAndClearsWithoutRestart(t *testing.T) {
	disk := crashfs.New(1, nil)
	s := openOn(t, disk, Options{})
	want := fillDisk(t, s, disk)
	_, err := importTable(s, ImportPlan{Fields: []string{"f"}}, 0, [][]string{{"row", strings.Repeat("v", 2000)}})
	expectError(t, err, ErrDiskFull)
	expectError(t, s.Snapshot(t.Context()), ErrDiskFull)
	expectContents(t, s, want)
	succeed(t, deleteDurably(s, "first"))
	delete(want, "first")

	disk.SetFree(crashfs.Unlimited)
	succeed(t, setDurably(s, "later", strings.Repeat("v", 1000), Expiry{}))
	want["later"] = plainText(strings.Repeat("v", 1000))
	disk.CutPower()
	expectContents(t, openOn(t, disk, Options{}), want)
}

func TestExpiryOnFullDiskIsLoggedOnceThereIsRoom(t *testing.T) {
	for name, next := range map[string]func(*Store, plainStore) error{
		"before the next write": func(s *Store, want plainStore) error {
			want["k"] = plainText("new")
			return acknowledged(s.Update([]string{"k"}, func(tx *Tx) error {
				_, err := tx.Append("k", []byte("new"))
				return err
			}))
		},
		"at a clean stop": func(s *Store, _ plainStore) error { return s.Close() },
	} {
		t.Run(name, func(t *testing.T) {
			disk, clock := crashfs.New(1, nil), clockAt(1000)
			s := openOn(t, disk, Options{Now: clock.now})
			succeed(t, setDurably(s, "k", "old", AfterMs(10)))
			want := fillDisk(t, s, disk)
			useUpHeadroom(t, s)
			clock.Store(2000)
			expectContents(t, s, want)

			disk.SetFree(crashfs.Unlimited)
			succeed(t, next(s, want))
			disk.CutPower()
			expectContents(t, openOn(t, disk, Options{Now: clockAt(1000).now}), want)
		})
	}
}

func TestRefusedWriteLeavesNothingInTheLog(t *testing.T) {
	disk := crashfs.New(1, nil)
	s := openOn(t, disk, Options{})
	longName := strings.Repeat("n", 1<<20)
	succeed(t, acknowledged(importTable(s, ImportPlan{Fields: []string{longName}}, 0, [][]string{{"row", "v"}})))
	succeed(t, s.Snapshot(t.Context())) // The new segment has yet to define the field-set.
	fillDisk(t, s, disk)
	succeed(t, acknowledged(s.Update([]string{"first", "row", "copy"}, func(tx *Tx) error {
		_, err := tx.Del([]string{"first"})
		if _, refusal := tx.Copy("row", "copy", true); !errors.Is(refusal, ErrDiskFull) {
			t.Errorf("Copy: %v", refusal)
		}
		return err
	})))
}

func TestSnapshotsThatFindNoRoomLeaveNoPileOfFiles(t *testing.T) {
	disk := crashfs.New(1, nil)
	s := openOn(t, disk, Options{})
	want := plainStore{"big": plainText(strings.Repeat("v", 2<<20))}
	succeed(t, setDurably(s, "big", want["big"].text, Expiry{}))
	disk.SetFree(1 << 20)
	for i := range 10 {
		expectError(t, s.Snapshot(t.Context()), ErrDiskFull)
		want[fmt.Sprint(i)] = plainText("v")
		succeed(t, setDurably(s, fmt.Sprint(i), "v", Expiry{}))
	}
	if files := disk.Files(); len(files) > 3 {
		t.Errorf("%d files are left", len(files))
	}
	disk.SetFree(crashfs.Unlimited)
	succeed(t, s.Snapshot(t.Context()))
	disk.CutPower()
	expectContents(t, openOn(t, disk, Options{}), want)
}

func TestStartRemovesTheSnapshotThatFilledTheDisk(t *testing.T) {
	disk := crashfs.New(1, nil)
	s := openOn(t, disk, Options{})
	want := plainStore{"big": plainText(strings.Repeat("v", 2<<20))}
	succeed(t, setDurably(s, "big", want["big"].text, Expiry{}))
	disk.SetHook(func(op crashfs.Op, name string) error {
		if op == crashfs.Sync && strings.HasSuffix(name, ".snapshot") {
			disk.SetFree(0)
			disk.Kill()
		}
		return nil
	})
	expectError(t, s.Snapshot(t.Context()), crashfs.ErrGone)
	expectContents(t, openOn(t, disk, Options{}), want)
}

func TestFailedFsyncStopsWritesAndIsNeverRetried(t *testing.T) {
	disk := crashfs.New(1, nil)
	s := openOn(t, disk, Options{})
	succeed(t, setDurably(s, "safe", "1", Expiry{}))
	var syncs atomic.Int64
	disk.SetHook(func(op crashfs.Op, _ string) error {
		if (op == crashfs.Sync || op == crashfs.SyncDir) && syncs.Add(1) == 1 {
			return syscall.EIO
		}
		return nil
	})
	expectError(t, setDurably(s, "unsure", "2", Expiry{}), ErrOutcomeUnknown)
	<-s.Failed()
	refusal := setDurably(s, "refused", "3", Expiry{})
	if expectError(t, refusal, ErrStorageFailed); errors.Is(refusal, ErrOutcomeUnknown) {
		t.Errorf("a write that was not applied has an unknown outcome: %v", refusal)
	}
	expectError(t, s.Snapshot(t.Context()), ErrStorageFailed)
	expectError(t, s.Backup(t.Context(), func(string, io.Reader) error { return nil }), ErrStorageFailed)
	expectContents(t, s, plainStore{"safe": plainText("1"), "unsure": plainText("2")})
	expectError(t, s.Close(), ErrStorageFailed)
	if syncs.Load() != 1 {
		t.Errorf("%d fsyncs followed the failure", syncs.Load()-1)
	}
	disk.CutPower()
	recovered := contentsOf(t, openOn(t, disk, Options{}))
	if delete(recovered, "unsure"); recovered.differenceFrom(plainStore{"safe": plainText("1")}) != "" {
		t.Errorf("recovered %v", recovered)
	}
}

// stallSyncs makes every fsync wait until the returned function is called.
func stallSyncs(t *testing.T, disk *crashfs.Disk) (resume func()) {
	gate := make(chan struct{})
	disk.SetHook(func(op crashfs.Op, _ string) error {
		if op == crashfs.Sync {
			<-gate
		}
		return nil
	})
	resume = sync.OnceFunc(func() { close(gate) })
	t.Cleanup(resume)
	return resume
}

func TestWriteThatChangesNothingWaitsForWhatItSaw(t *testing.T) {
	disk := crashfs.New(1, nil)
	s := openOn(t, disk, Options{})
	resume := stallSyncs(t, disk)
	takeLock := func(tx *Tx) error {
		_, _, err := tx.Set("lock", []byte("me"), SetOptions{Condition: Condition{Test: IfMissing}})
		return err
	}
	first, _ := s.Update([]string{"lock"}, takeLock)
	second, _ := s.Update([]string{"lock"}, takeLock)
	read, _ := s.View([]string{"lock"}, func(tx *Tx) error { tx.Inspect("lock"); return nil })
	if first.Done() || second.Done() || !read.Done() {
		t.Errorf("before the fsync, done are: write %v, unchanged write %v, read %v", first.Done(), second.Done(), read.Done())
	}
	resume()
	succeed(t, second.Wait(t.Context()))
}

func TestSmallWriteIsLoggedBetweenThePartsOfLargeOne(t *testing.T) {
	disk := crashfs.New(1, nil)
	s := openOn(t, disk, Options{})
	small := "a"
	for s.shardsOf([]string{small}) == s.shardsOf([]string{"large"}) {
		small += "a"
	}
	// The large write stalls with 16 MiB unsynced, and so in mid-record.
	resume := stallSyncs(t, disk)
	want := plainStore{"large": plainText(strings.Repeat("v", 24<<20)), small: plainText("v")}
	large := make(chan Commit)
	go func() {
		commit, _ := s.Update([]string{"large"}, func(tx *Tx) error {
			_, _, err := tx.Set("large", []byte(want["large"].text), SetOptions{})
			return err
		})
		large <- commit
	}()
	for s.log.End() < 2<<20 {
		time.Sleep(100 * time.Microsecond)
	}
	// This goes below Update, which would wait for the stalled disk to catch up.
	commit, err := s.transact(s.shardsOf([]string{small}), tending, func(tx *Tx) error {
		tx.access = writing
		_, _, err := tx.Set(small, []byte("v"), SetOptions{})
		return err
	})
	resume()
	last := <-large
	if succeed(t, acknowledged(commit.Join(last), err)); commit.required >= last.required {
		t.Errorf("the small write is at %d, after the large one at %d", commit.required, last.required)
	}
	disk.CutPower()
	expectContents(t, openOn(t, disk, Options{}), want)
}

func TestExpiryAcrossRestartsWithTheClockMovedEitherWay(t *testing.T) {
	const start, soon, late = 1_000_000, 1_000_100, 2_000_000
	manyFields := func(deadlineMs int64) map[string]timed {
		fields := map[string]timed{"stays": {"v", 0}}
		for i := range 300 {
			fields[fmt.Sprint("f", i)] = timed{"v", deadlineMs}
		}
		return fields
	}
	stays := plainValue{fields: map[string]timed{"stays": {"v", 0}}}
	atLate := plainStore{"small soon": stays, "large soon": stays, "small late": stays, "large late": stays}
	atSoon := maps.Clone(atLate)
	maps.Copy(atSoon, plainStore{
		"key late":   {timed: timed{"v", late}},
		"small late": {fields: map[string]timed{"stays": {"v", 0}, "f": {"v", late}}}, "large late": {fields: manyFields(late)},
	})
	atStart := maps.Clone(atSoon)
	maps.Copy(atStart, plainStore{
		"key soon":   {timed: timed{"v", soon}},
		"small soon": {fields: map[string]timed{"stays": {"v", 0}, "f": {"v", soon}}}, "large soon": {fields: manyFields(soon)},
	})
	for name, stop := range map[string]func(*Store, *crashfs.Disk) error{
		"clean stop": func(s *Store, _ *crashfs.Disk) error { return s.Close() },
		"power cut":  func(_ *Store, disk *crashfs.Disk) error { disk.CutPower(); return nil },
		"snapshot":   func(s *Store, _ *crashfs.Disk) error { return errors.Join(s.Snapshot(t.Context()), s.Close()) },
	} {
		t.Run(name, func(t *testing.T) {
			disk := crashfs.New(1, nil)
			s := openOn(t, disk, Options{Now: clockAt(start).now})
			restoreAll(t, s, atStart)
			for _, step := range []struct {
				nowMs int64
				want  plainStore
			}{{start - 5000, atStart}, {soon - 1, atStart}, {soon, atSoon}, {start, atSoon}, {late + 1, atLate}, {1, atLate}} {
				succeed(t, stop(s, disk))
				s = openOn(t, disk, Options{Now: clockAt(step.nowMs).now})
				expectContents(t, s, step.want)
			}
		})
	}
}

func restoreAll(t testing.TB, s *Store, values plainStore) {
	t.Helper()
	for _, key := range values.keys() {
		v := values[key]
		whole := Whole{DeadlineMs: v.deadlineMs, Plain: []byte(v.text)}
		for name, f := range v.fields {
			whole.Fields = append(whole.Fields, TimedField{[]byte(name), []byte(f.text), f.deadlineMs})
		}
		succeed(t, acknowledged(s.Update([]string{key}, func(tx *Tx) error { return tx.Restore(key, whole) })))
	}
}

func TestPanicInMidWriteEndsTheProcess(t *testing.T) {
	const dirVariable = "INGOT_TEST_PANIC_DIR"
	if dir := os.Getenv(dirVariable); dir != "" {
		s, err := Open(Options{Dir: dir})
		succeed(t, err)
		panicAfter := func(run func(*Tx)) {
			defer func() { _ = recover() }() // as a server's interceptor does
			_, _ = s.Update([]string{"k"}, func(tx *Tx) error { run(tx); panic("on purpose") })
		}
		panicAfter(func(tx *Tx) { tx.Inspect("k") }) // Nothing has changed, so the store goes on.
		succeed(t, setDurably(s, "k", "whole", Expiry{}))
		panicAfter(func(tx *Tx) { _, _ = tx.Append("k", []byte(" and a half")) })
		return
	}
	dir := t.TempDir()
	child := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$", "-test.timeout=1m")
	child.Env = append(os.Environ(), dirVariable+"="+dir)
	output, err := child.CombinedOutput()
	if err == nil || !strings.Contains(string(output), "panic in the middle of a write: on purpose") {
		t.Fatalf("the process ended with %v:\n%s", err, output)
	}
	expectContents(t, openPath(t, dir), plainStore{"k": plainText("whole")})
}
