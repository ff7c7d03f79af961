package valkey

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/singleflight"
)

const (
	refreshInterval = 2 * time.Second
	// strangerLifetime is how long a node that no layout or redirect names is kept. No exchange lasts so long.
	strangerLifetime = 10 * exchangeTimeout
)

// cluster knows the nodes and who owns what. One server counts as a cluster with one primary.
type cluster struct {
	config config
	// sharded is false for one server, which has no redirects and no rule about slots.
	sharded bool

	layout    atomic.Pointer[layout]
	refreshes singleflight.Group

	mu    sync.Mutex
	nodes map[string]*node
}

// connect finds out from the first server that answers whether it is part of a cluster.
func (c *cluster) connect(ctx context.Context) error {
	var errs []error
	for _, addr := range c.config.addrs {
		fields, err := c.node(addr).info(ctx)
		if err != nil {
			errs = append(errs, err)
			continue
		}
		c.sharded = fields["cluster_enabled"] == "1"
		switch {
		case !c.sharded && len(c.config.addrs) > 1:
			return fmt.Errorf("%s is not part of a cluster, so it must be the only server named", addr)
		case !c.sharded && fields["role"] != "master":
			return fmt.Errorf("%s is a replica: name its primary", addr)
		}
		_, err = c.refresh(ctx)
		return err
	}
	return errors.Join(errs...)
}

func (c *cluster) node(addr string) *node {
	c.mu.Lock()
	if known := c.nodes[addr]; known != nil {
		defer c.mu.Unlock()
		known.namedAt = time.Now()
		return known
	}
	c.mu.Unlock()
	fresh := newNode(addr, c.config) // dials, so not under the lock
	c.mu.Lock()
	defer c.mu.Unlock()
	if known := c.nodes[addr]; known != nil {
		fresh.client.Close()
		return known
	}
	c.nodes[addr] = fresh
	return fresh
}

func (c *cluster) allNodes() []*node {
	c.mu.Lock()
	defer c.mu.Unlock()
	return slices.Collect(maps.Values(c.nodes))
}

// forgetStrangers closes the nodes that were last named before a time, other than those in the URL.
// Members that come back under new addresses would otherwise pile up.
func (c *cluster) forgetStrangers(before time.Time) {
	var strangers []*node
	c.mu.Lock()
	for addr, n := range c.nodes {
		if n.namedAt.Before(before) && !slices.Contains(c.config.addrs, addr) {
			strangers = append(strangers, n)
			delete(c.nodes, addr)
		}
	}
	c.mu.Unlock()
	for _, n := range strangers {
		n.client.Close()
	}
}

// refresh reads the layout again. After an error the old one stays in use.
func (c *cluster) refresh(ctx context.Context) (*layout, error) {
	_, err, _ := c.refreshes.Do("", func() (any, error) {
		began := time.Now()
		next, err := c.readLayout(ctx)
		if err == nil {
			c.layout.Store(next)
			c.forgetStrangers(began.Add(-strangerLifetime))
		}
		return nil, err
	})
	return c.layout.Load(), err
}

// settled is the layout as it is now. A command without a key gets no redirect to correct an old one.
func (c *cluster) settled(ctx context.Context) (*layout, error) {
	current, err := c.readLayout(ctx)
	if err != nil {
		return nil, notApplied("cannot learn the cluster's layout: %v", err)
	}
	c.layout.Store(current)
	return current, nil
}

// keepFresh refreshes the layout until ctx ends, and logs each change of its health once.
func (c *cluster) keepFresh(ctx context.Context, logger *slog.Logger) {
	healthy := true
	for pause(ctx, refreshInterval) {
		current, err := c.refresh(ctx)
		if err = errors.Join(err, current.problem()); err != nil && healthy {
			logger.Error("the backend is unhealthy", "error", err)
		} else if err == nil && !healthy {
			logger.Info("the backend is healthy again")
		}
		healthy = err == nil
	}
}

// together reports whether one atomic step can reach all the keys.
func (c *cluster) together(keys []string) bool { return c.checkTogether(keys) == nil }

func (c *cluster) checkTogether(keys []string) error {
	if !c.sharded || len(keys) < 2 {
		return nil
	}
	slot := slotOf(keys[0])
	for _, key := range keys[1:] {
		if slotOf(key) != slot {
			return crossSlot(keys[0], key)
		}
	}
	return nil
}

// pause sleeps, and reports whether ctx is still live.
func pause(ctx context.Context, duration time.Duration) bool {
	select {
	case <-time.After(duration):
		return true
	case <-ctx.Done():
		return false
	}
}
