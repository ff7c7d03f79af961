package valkey

import (
	"log/slog"
	"testing"

	"github.com/ingotdb/ingot/server/valkey/valkeytest"
)

func TestAnAddressThatPassedToAnotherClusterIsNotFollowed(t *testing.T) {
	t.Parallel()
	clusterOfOne := func() *valkeytest.Node {
		node := valkeytest.Start(t, valkeytest.Valkey, "--cluster-enabled", "yes")
		if err := node.Do("CLUSTER", "ADDSLOTSRANGE", "0", "16383").Error(); err != nil {
			t.Fatal(err)
		}
		return node
	}
	ours, stranger := clusterOfOne(), clusterOfOne()
	opened, err := Open(t.Context(), ours.URL(), slog.New(slog.DiscardHandler))
	if err != nil {
		t.Fatal(err)
	}
	defer opened.Close()
	c := opened.(*front).cluster
	c.node(stranger.Addr) // as if it had once been a member
	for range 100 {
		if current, err := c.refresh(t.Context()); err != nil || current.primaries[0].addr != ours.Addr {
			t.Fatalf("got primary %s and error %v, want %s", current.primaries[0].addr, err, ours.Addr)
		}
	}
}
