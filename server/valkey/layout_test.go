package valkey

import (
	"errors"
	"log/slog"
	"slices"
	"strings"
	"testing"
	"time"

	valkeygo "github.com/valkey-io/valkey-go"

	"github.com/ingotdb/ingot/server/valkey/valkeytest"
)

func startClusterOfOne(t *testing.T) *valkeytest.Node {
	node := valkeytest.Start(t, valkeytest.Valkey, "--cluster-enabled", "yes")
	if err := node.Do("CLUSTER", "ADDSLOTSRANGE", "0", "16383").Error(); err != nil {
		t.Fatal(err)
	}
	return node
}

func openCluster(t *testing.T, url string) *cluster {
	opened, err := Open(t.Context(), url, slog.New(slog.DiscardHandler))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = opened.Close() })
	return opened.(*front).cluster
}

func TestAnAddressThatPassedToAnotherClusterIsNotFollowed(t *testing.T) {
	t.Parallel()
	ours, stranger := startClusterOfOne(t), startClusterOfOne(t)
	c := openCluster(t, ours.URL())
	c.node(stranger.Addr) // as if it had once been a member
	for range 100 {
		if current, err := c.refresh(t.Context()); err != nil || current.primaries[0].addr != ours.Addr {
			t.Fatalf("got primary %s and error %v, want %s", current.primaries[0].addr, err, ours.Addr)
		}
	}
}

func TestOnlyNodesLongGoneFromTheClusterAreForgotten(t *testing.T) {
	t.Parallel()
	ours, left := startClusterOfOne(t), startClusterOfOne(t)
	// The URL names the member in a way that the layout does not, as a service's name would.
	seed := strings.Replace(ours.Addr, "127.0.0.1", "localhost", 1)
	c := openCluster(t, strings.Replace(ours.URL(), ours.Addr, seed, 1))
	stranger := c.node(left.Addr)
	knownAfter := func(age time.Duration) (addrs []string) {
		c.mu.Lock()
		for _, n := range c.nodes {
			n.namedAt = time.Now().Add(-age)
		}
		c.mu.Unlock()
		for range 2 { // the first may join a refresh that is under way
			if _, err := c.refresh(t.Context()); err != nil {
				t.Fatal(err)
			}
		}
		for _, n := range c.allNodes() {
			addrs = append(addrs, n.addr)
		}
		return addrs
	}
	if known := knownAfter(time.Minute); !slices.Contains(known, left.Addr) {
		t.Fatalf("after a minute it knows only %v", known)
	}
	known := knownAfter(time.Hour)
	if member := c.layout.Load().primaries[0].addr; !slices.Contains(known, member) || !slices.Contains(known, seed) || slices.Contains(known, left.Addr) {
		t.Errorf("after an hour it knows %v, want %s and %s", known, member, seed)
	}
	if _, err := stranger.info(t.Context()); !errors.Is(err, valkeygo.ErrClosing) {
		t.Errorf("the forgotten node's client gave %v, want it closed", err)
	}
}
