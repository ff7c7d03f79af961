package killtest

import (
	"context"
	"flag"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	ingot "github.com/ingotdb/ingot/clients/go"
	"github.com/ingotdb/ingot/server/ingottest"
)

var (
	kills = flag.Int("kills", 6, "how many times to kill the server")
	seed  = flag.Uint64("seed", 1, "the seed of the moments of the kills")
)

// client writes until the server goes, and then checks what the next server has.
type client interface {
	work(ctx context.Context, c *ingot.Client) error
	verify(ctx context.Context, c *ingot.Client) error
}

func TestKillUnderLoad(t *testing.T) {
	// Under either policy an acknowledged write outlives the process.
	for policy, count := range map[string]int{"always": *kills - *kills/4, "everysec": *kills / 4} {
		t.Run(policy, func(t *testing.T) { killRepeatedly(t, ingottest.Start(t, "--fsync", policy), count) })
	}
}

func killRepeatedly(t *testing.T, server *ingottest.Process, count int) {
	random := rand.New(rand.NewPCG(*seed, 0))
	// The large values are what makes the log outgrow the data, and so brings snapshots about.
	transactors := []*transactor{{name: "a"}, {name: "b"}, {name: "c", largeBytes: 3 << 20}}
	rows := &loader{}
	clients := []client{transactors[0], transactors[1], transactors[2], rows}
	var inSnapshot, tornTails int
	for round := 0; ; round++ {
		c, err := ingot.Dial(server.Addr, ingot.WithRetryFor(0))
		if err != nil {
			t.Fatal(err)
		}
		defer c.Close()
		for _, next := range clients {
			if err := next.verify(t.Context(), c); err != nil {
				t.Fatalf("after kill %d: %v", round, err)
			}
		}
		total := transactors[0].acked + transactors[1].acked + transactors[2].acked
		if got, err := c.Get(t.Context(), "total"); err != nil || number(got) != total {
			t.Fatalf("after kill %d: the shared total is %s, %v; want %d", round, got, err, total)
		}
		tornTails += strings.Count(server.Log(), "torn tail")
		if round == count {
			t.Logf("%d kills, %d of them in a snapshot; %d torn tails; %d transactions and %d rows", count, inSnapshot, tornTails, total, rows.acked.Load())
			return
		}

		var killed atomic.Bool
		var running sync.WaitGroup
		ctx, cancel := context.WithCancel(t.Context())
		before := snapshots(server)
		for _, next := range clients {
			running.Go(func() {
				if err := next.work(ctx, c); !killed.Load() {
					t.Errorf("before kill %d: %v", round+1, err)
				}
			})
		}
		if round%3 == 2 {
			for deadline := time.Now().Add(time.Minute); slices.Equal(snapshots(server), before) && !t.Failed(); time.Sleep(500 * time.Microsecond) {
				if time.Now().After(deadline) {
					t.Error("the server takes no snapshot")
				}
			}
			time.Sleep(time.Duration(random.IntN(1<<random.IntN(8))) * time.Millisecond)
		} else {
			time.Sleep(time.Duration(random.IntN(200)) * time.Millisecond)
		}
		killed.Store(true)
		server.Kill()
		cancel()
		running.Wait()
		if c.Close(); t.Failed() {
			return
		}
		left := snapshots(server)
		if server.Restart(); !slices.Equal(left, snapshots(server)) {
			inSnapshot++ // The start removed one that was unfinished, or that had just been replaced.
		}
	}
}

func snapshots(server *ingottest.Process) []string {
	names, _ := filepath.Glob(filepath.Join(server.Dir, "*.snapshot"))
	return names
}

func number(value ingot.Value) int64 {
	n, _ := strconv.ParseInt(value.String(), 10, 64)
	return n
}
