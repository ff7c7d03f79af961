package engine

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/ingotdb/ingot/engine/internal/vfs/crashfs"
)

var (
	powerCuts = flag.Int("power-cuts", 40, "how many times TestPowerCuts cuts the power under load")
	faultSeed = flag.Uint64("fault-seed", 1, "the first seed of the fault tests")
)

// promises says what must have survived a crash. Whatever it says, what did survive must be whole.
type promises struct {
	writes, expiry bool
}

// machine is a disk that outlives a series of processes, with the clients that know what it must hold.
type machine struct {
	t           *testing.T
	random      *rand.Rand
	disk        *crashfs.Disk
	clockMs     int64
	transactors []*transactor
	loader      loader
	promises    promises
	policy      FsyncPolicy
	tally       map[string]int
}

// TestPowerCuts crashes a store under a mixed concurrent load, at any call that touches the disk, and
// again while it recovers. The seed fixes the commands and the faults, but not how goroutines interleave.
func TestPowerCuts(t *testing.T) {
	const crashesPerDisk = 20
	tally := map[string]int{}
	for seed := *faultSeed; tally["power cuts under load"] < *powerCuts && !t.Failed(); seed++ {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			m := &machine{t: t, random: rand.New(rand.NewPCG(seed, 1)), disk: crashfs.New(seed, nil), clockMs: 1000, tally: tally}
			for i := range uint64(3) {
				m.transactors = append(m.transactors, &transactor{
					prefix: fmt.Sprintf("w%d:", i), random: rand.New(rand.NewPCG(seed, 2+i)), history: []plainStore{{}},
				})
			}
			for range crashesPerDisk {
				m.crashUnderLoad(m.restart())
			}
			s, _ := m.restart()
			succeed(t, s.Close())
		})
	}
	t.Log(tally)
}

func (m *machine) cutPower() {
	m.disk.CutPower()
	if m.policy == FsyncEverySecond {
		m.promises = promises{}
	}
}

// restart recovers, through further crashes, and checks the data.
func (m *machine) restart() (*Store, *handClock) {
	for m.random.IntN(3) == 0 {
		m.crashInRecovery()
	}
	// With the clock at its start, whatever comes back from expiry shows.
	clock := clockAt(1)
	var logged strings.Builder
	m.policy = []FsyncPolicy{FsyncAlways, FsyncAlways, FsyncAlways, FsyncEverySecond}[m.random.IntN(4)]
	logger := slog.New(slog.NewTextHandler(&logged, &slog.HandlerOptions{Level: slog.LevelWarn}))
	s, err := openDir(m.disk.Dir(), Options{Now: clock.now, Fsync: m.policy, Logger: logger})
	succeed(m.t, err)
	m.tally["torn tails"] += strings.Count(logged.String(), "torn tail")

	recovered, total := contentsOf(m.t, s), 0
	for _, w := range m.transactors {
		before := w.first
		count, err := w.verify(recovered, m.clockMs, m.promises)
		succeed(m.t, err)
		total += count
		m.tally["transactions recovered"] += count - before
	}
	for _, v := range recovered.withPrefix("total:") {
		count, _ := strconv.Atoi(v.text)
		total -= count
	}
	if total != 0 {
		m.t.Fatalf("the shared totals miss %d transactions", total)
	}
	succeed(m.t, m.loader.verify(s, recovered, m.promises))
	m.promises = promises{writes: true, expiry: true}
	clock.Store(m.clockMs)
	return s, clock
}

func (m *machine) crashInRecovery() {
	calls, fault := m.random.IntN(24), m.random.IntN(3)
	m.disk.SetHook(func(crashfs.Op, string) error {
		if calls--; calls != -1 {
			return nil
		}
		m.tally["faults in recovery"]++
		switch fault {
		case 0:
			m.cutPower()
		case 1:
			m.disk.Kill()
		}
		return syscall.EIO
	})
	s, err := openDir(m.disk.Dir(), Options{Now: clockAt(1).now})
	m.disk.SetHook(nil)
	if err == nil {
		m.disk.Kill()
		_ = s.Close()
	} else if !errors.Is(err, syscall.EIO) && !errors.Is(err, crashfs.ErrGone) {
		m.t.Fatal(err)
	}
}

// crashUnderLoad runs the clients and snapshots until a crash, which some other fault may precede.
func (m *machine) crashUnderLoad(s *Store, clock *handClock) {
	var (
		snapshotting atomic.Bool
		crashed      = make(chan struct{})
		crashOnce    sync.Once
		isPowerCut   = m.random.IntN(5) != 0
	)
	crash := func() {
		crashOnce.Do(func() {
			defer close(crashed)
			if !isPowerCut {
				m.tally["kills"]++
				m.disk.Kill()
				return
			}
			if m.tally["power cuts under load"]++; snapshotting.Load() {
				m.tally["power cuts in a snapshot"]++
			}
			m.cutPower()
		})
	}
	m.disk.SetHook(m.planFaults(crash))

	var clients sync.WaitGroup
	start := func(work func() error) {
		clients.Go(func() {
			if err := work(); !errors.Is(err, ErrStorageFailed) && !errors.Is(err, ErrClosed) {
				m.t.Error(err)
			}
		})
	}
	for _, w := range m.transactors {
		start(func() error { return w.work(s, clock) })
	}
	start(func() error { return m.loader.work(s) })
	pause := time.Duration(m.random.IntN(8000)) * time.Microsecond
	start(func() error {
		for s.log.Err() == nil {
			time.Sleep(pause)
			s.sweepAll(context.Background())
			snapshotting.Store(true)
			_ = s.Snapshot(context.Background()) // Any fault can fail it.
			snapshotting.Store(false)
		}
		return s.log.Err()
	})
	select {
	case <-crashed:
	case <-s.Failed():
	case <-time.After(time.Second):
	}
	crash()
	_ = s.Close()
	clients.Wait()
	m.disk.SetHook(nil)
	m.disk.SetFree(crashfs.Unlimited)
	m.clockMs = clock.Load()
	m.tally["snapshots"] += int(s.Stats().Snapshots)
}

// planFaults returns a hook that calls crash at a random moment.
func (m *machine) planFaults(crash func()) crashfs.Hook {
	// Commits make most calls, so half the time they are not counted, to reach the steps of a snapshot.
	skipCommits := m.random.IntN(2) == 0
	crashAt := 1 + m.random.Int64N(70)
	troubleAt, trouble, free := 1+m.random.Int64N(crashAt), m.random.IntN(6), m.random.Int64N(300<<10)
	if trouble == 0 {
		m.tally["full disks"]++
		m.promises.expiry = false // What expires meanwhile waits for room.
	}
	var calls atomic.Int64
	return func(op crashfs.Op, name string) error {
		if skipCommits && strings.HasSuffix(name, ".log") && (op == crashfs.Write || op == crashfs.Sync) {
			return nil
		}
		switch call := calls.Add(1); {
		case call == crashAt:
			crash()
		case trouble == 0 && call == troubleAt:
			m.disk.SetFree(free)
		case trouble == 0 && call == troubleAt+20:
			m.disk.SetFree(crashfs.Unlimited)
		case trouble == 1 && call == troubleAt:
			return syscall.EIO
		}
		return nil
	}
}
