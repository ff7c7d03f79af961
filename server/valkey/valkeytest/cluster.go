package valkeytest

import (
	"errors"
	"fmt"
	"net"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/valkey-io/valkey-go"
)

const (
	shards = 3
	slots  = 16384
)

// Cluster is three primaries, which share the slots evenly and in order, and a replica of each.
type Cluster struct {
	// Primaries and Replicas have the roles that they started with. Replicas[i] follows Primaries[i].
	Primaries, Replicas []*Node
}

// StartCluster runs an empty cluster, of [Redis] or [Valkey], that lasts as long as the test.
func StartCluster(t testing.TB, variable string, flags ...string) *Cluster {
	t.Helper()
	cluster, err := NewCluster(Binary(t, variable), t.TempDir(), flags...)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(cluster.Close)
	return cluster
}

// NewCluster runs a cluster with its files under dir, and waits until every replica is in step.
func NewCluster(binary, dir string, flags ...string) (*Cluster, error) {
	c := &Cluster{}
	flags = append([]string{"--cluster-enabled", "yes"}, flags...)
	for i := range 2 * shards {
		node, err := startNode(binary, filepath.Join(dir, strconv.Itoa(i)), flags...)
		if err != nil {
			c.Close()
			return nil, err
		}
		if i < shards {
			c.Primaries = append(c.Primaries, node)
		} else {
			c.Replicas = append(c.Replicas, node)
		}
	}
	if err := c.join(); err != nil {
		c.Close()
		return nil, fmt.Errorf("forming a cluster: %w", err)
	}
	return c, nil
}

// Slot is the slot of a key.
func Slot(key string) int {
	routed := valkey.Completed{}.SetSlot(key)
	return int(routed.Slot())
}

// FirstOwner is the index of the primary that has a key's slot when a cluster starts.
func FirstOwner(key string) int { return ((Slot(key)+1)*shards - 1) / slots }

func (c *Cluster) join() error {
	var errs []error
	for i, node := range c.Primaries {
		first, last := i*slots/shards, (i+1)*slots/shards-1
		errs = append(errs,
			node.Do("CLUSTER", "SET-CONFIG-EPOCH", strconv.Itoa(i+1)).Error(),
			node.Do("CLUSTER", "ADDSLOTSRANGE", strconv.Itoa(first), strconv.Itoa(last)).Error())
	}
	// Meeting pair by pair is much quicker than gossip.
	for i, node := range c.nodes() {
		host, port, _ := net.SplitHostPort(node.Addr)
		config, err := node.Do("CONFIG", "GET", "cluster-port").AsStrMap()
		errs = append(errs, err)
		for _, other := range c.nodes()[:i] {
			errs = append(errs, other.Do("CLUSTER", "MEET", host, port, config["cluster-port"]).Error())
		}
	}
	if err := errors.Join(errs...); err != nil {
		return err
	}
	for i, replica := range c.Replicas {
		if err := Eventually(func() error { return replica.Do("CLUSTER", "REPLICATE", c.Primaries[i].id()).Error() }); err != nil {
			return err
		}
	}
	for _, primary := range c.Primaries {
		errs = append(errs, primary.await("state=online", 1, "INFO", "replication"))
	}
	for _, node := range c.nodes() {
		errs = append(errs, node.await("cluster_state:ok", 1, "CLUSTER", "INFO"), Eventually(node.listsEveryReplica))
	}
	return errors.Join(errs...)
}

func (n *Node) listsEveryReplica() error {
	ranges, err := n.Do("CLUSTER", "SLOTS").ToArray()
	for _, entry := range ranges {
		if parts, _ := entry.ToArray(); len(parts) < 4 { // the first and last slots, the primary and the replica
			return fmt.Errorf("%s does not list every replica", n.Addr)
		}
	}
	return err
}

func (n *Node) id() string {
	id, _ := n.Do("CLUSTER", "MYID").ToString()
	return id
}

// nodes lists the primaries, then the replicas.
func (c *Cluster) nodes() []*Node { return slices.Concat(c.Primaries, c.Replicas) }

// Addrs lists the addresses of the primaries.
func (c *Cluster) Addrs() []string {
	var addrs []string
	for _, node := range c.Primaries {
		addrs = append(addrs, node.Addr)
	}
	return addrs
}

// URL is the cluster's address as `ingot serve --backend` takes it.
func (c *Cluster) URL() string { return "valkey://" + strings.Join(c.Addrs(), ",") }

// BeginMove opens the migration of a slot, after which its missing keys are redirected.
func (c *Cluster) BeginMove(slot int, from, to *Node) error {
	if err := to.Do("CLUSTER", "SETSLOT", strconv.Itoa(slot), "IMPORTING", from.id()).Error(); err != nil {
		return err
	}
	return from.Do("CLUSTER", "SETSLOT", strconv.Itoa(slot), "MIGRATING", to.id()).Error()
}

// FinishMove carries a slot's keys over, a few at a time, and hands the slot to its new owner.
func (c *Cluster) FinishMove(slot int, from, to *Node) error {
	host, port, _ := net.SplitHostPort(to.Addr)
	for {
		keys, err := from.Do("CLUSTER", "GETKEYSINSLOT", strconv.Itoa(slot), "20").AsStrSlice()
		if err != nil {
			return err
		}
		if len(keys) == 0 {
			break
		}
		if err := from.Do(append([]string{"MIGRATE", host, port, "", "0", "20000", "KEYS"}, keys...)...).Error(); err != nil {
			return err
		}
	}
	handOver := []string{"CLUSTER", "SETSLOT", strconv.Itoa(slot), "NODE", to.id()}
	return errors.Join(to.Do(handOver...).Error(), from.Do(handOver...).Error())
}

// Close kills every node.
func (c *Cluster) Close() {
	for _, node := range c.nodes() {
		node.Kill()
	}
}
