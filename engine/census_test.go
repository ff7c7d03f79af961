package engine

import (
	"fmt"
	"math/rand/v2"
	"sync"
	"testing"

	"github.com/ingotdb/ingot/engine/internal/vfs/crashfs"
)

func TestDBSizeCountsExactlyTheLiveKeys(t *testing.T) {
	clock, disk, random := clockAt(1000), crashfs.New(1, nil), rand.New(rand.NewPCG(5, 6))
	s := openOn(t, disk, Options{Now: clock.now})
	deadlines := map[string]int64{}
	for step := range 3000 {
		switch key := fmt.Sprint("key", random.IntN(600)); random.IntN(40) {
		case 0:
			clock.Add(random.Int64N(200))
		case 1, 2, 3:
			succeed(t, deleteDurably(s, key))
			delete(deadlines, key)
		default:
			deadlines[key] = clock.Load() + 1 + random.Int64N(1000)
			succeed(t, setDurably(s, key, "value", AtMs(deadlines[key])))
		}
		if step%1000 == 999 {
			succeed(t, s.Close())
			s = openOn(t, disk, Options{Now: clock.now})
		}
		var want int64
		for _, deadline := range deadlines {
			if deadline > clock.Load() {
				want++
			}
		}
		if got, _, err := s.DBSize(); got != want || err != nil {
			t.Fatalf("step %d: got %d, %v; want %d", step, got, err, want)
		}
	}
	succeed(t, s.Close())
	_, _, err := s.DBSize()
	expectError(t, err, ErrClosed)
}

// Each caller revises the store's due time while the others sweep, or write keys that will be due.
func TestConcurrentDBSizesCountNoExpiredKey(t *testing.T) {
	clock := clockAt(1000)
	s := openOn(t, crashfs.New(1, nil), Options{Now: clock.now})
	for round := range 200 {
		var callers sync.WaitGroup
		for caller := range 4 {
			callers.Go(func() {
				for i := range 5 {
					if err := setDurably(s, fmt.Sprint(caller, "-", i), "value", AfterMs(10)); err != nil {
						t.Error(err)
					}
				}
			})
		}
		callers.Wait()
		clock.Add(10)
		for range 4 {
			callers.Go(func() {
				if got, _, err := s.DBSize(); got != 0 || err != nil {
					t.Errorf("round %d: got %d, %v; want 0", round, got, err)
				}
			})
		}
		callers.Wait()
	}
}

func TestDBSizeWaitsForTheRemovalOfWhatItLeftOut(t *testing.T) {
	clock, disk := clockAt(1000), crashfs.New(1, nil)
	s := openOn(t, disk, Options{Now: clock.now})
	succeed(t, setDurably(s, "key", "value", AfterMs(10)))
	resume := stallSyncs(t, disk)
	defer resume()
	clock.Add(10)
	for range 2 { // The second call finds nothing due.
		if count, commit, err := s.DBSize(); count != 0 || err != nil || commit.Done() {
			t.Errorf("got %d, %v, and a commit that is done: %v", count, err, commit.Done())
		}
	}
}

func TestDBSizeSeesNoHalfOfARename(t *testing.T) {
	s := openOn(t, crashfs.New(1, nil), Options{})
	succeed(t, setDurably(s, "0", "value", Expiry{}))
	done := make(chan struct{})
	go func() {
		defer close(done)
		for i := range 20_000 {
			keys := []string{fmt.Sprint(i), fmt.Sprint(i + 1)}
			if _, err := s.Update(keys, func(tx *Tx) error { _, err := tx.Rename(keys[0], keys[1], true); return err }); err != nil {
				t.Error(err)
			}
		}
	}()
	for !t.Failed() {
		select {
		case <-done:
			return
		default:
			if got, _, err := s.DBSize(); got != 1 || err != nil {
				t.Errorf("got %d, %v; want 1", got, err)
			}
		}
	}
	<-done
}
