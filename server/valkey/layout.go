package valkey

import (
	"context"
	"errors"
	"fmt"
	"hash/fnv"
	"slices"
	"strconv"
	"sync"

	valkeygo "github.com/valkey-io/valkey-go"
)

const slotCount = 16384

// layout is the cluster at one moment. It never changes.
type layout struct {
	// primaries are in the order of their lowest slots.
	primaries []*primary
	owners    [slotCount]*primary
	// members has the addresses of the primaries and their replicas.
	members map[string]bool
	// fingerprint changes when a slot passes to another process, which spoils SCAN cursors.
	fingerprint uint64
}

// primary is a node that takes writes, with the replicas that can confirm them.
type primary struct {
	*node
	// info is nil if the node did not answer, and err says why.
	info info
	err  error
	// replicas counts those that follow it or could be promoted. syncingReplicas keep a synced log.
	replicas, syncingReplicas int
	evicting                  error
	// fence is a hidden key that this node owns.
	fence string
}

func slotOf(key string) int {
	routed := valkeygo.Completed{}.SetSlot(key)
	return int(routed.Slot())
}

// primaryAt returns nil for a node that owns no slot.
func (l *layout) primaryAt(n *node) *primary {
	for _, p := range l.primaries {
		if p.node == n {
			return p
		}
	}
	return nil
}

// problem tells of a primary that does not answer or a node that may evict keys.
func (l *layout) problem() error {
	var errs []error
	for _, p := range l.primaries {
		errs = append(errs, p.err, p.evicting)
	}
	return errors.Join(errs...)
}

func (c *cluster) readLayout(ctx context.Context) (*layout, error) {
	ranges, err := c.slotRanges(ctx)
	if err != nil {
		return nil, err
	}
	next := &layout{members: map[string]bool{}}
	byAddr := map[string]*primary{}
	var surveys sync.WaitGroup
	for _, r := range ranges {
		owner := byAddr[r.addrs[0]]
		if owner == nil {
			owner = &primary{}
			byAddr[r.addrs[0]] = owner
			next.primaries = append(next.primaries, owner)
			surveys.Go(func() { *owner = c.describe(ctx, r.addrs[0], r.addrs[1:]) })
		}
		for _, addr := range r.addrs {
			next.members[addr] = true
		}
		for slot := r.first; slot <= r.last; slot++ {
			next.owners[slot] = owner
		}
	}
	surveys.Wait()

	digest := fnv.New64a()
	for _, r := range ranges {
		fmt.Fprintln(digest, r.first, r.last, byAddr[r.addrs[0]].runID.Load())
	}
	next.fingerprint = digest.Sum64()
	for i, unfenced := 0, len(next.primaries); unfenced > 0 && i < 4*slotCount; i++ {
		key := hiddenPrefix + "fence:" + strconv.Itoa(i)
		if owner := next.owners[slotOf(key)]; owner != nil && owner.fence == "" {
			owner.fence = key
			unfenced--
		}
	}
	return next, nil
}

// slotRange is an entry of CLUSTER SLOTS, which leaves out replicas that the cluster holds for dead.
type slotRange struct {
	first, last int64
	// addrs has the primary, then its replicas.
	addrs []string
}

func (c *cluster) slotRanges(ctx context.Context) ([]slotRange, error) {
	if !c.sharded {
		return []slotRange{{0, slotCount - 1, c.config.addrs}}, nil
	}
	err := errors.New("the cluster's slots are not assigned")
	for _, source := range c.informants() {
		entries, askErr := source.ask(ctx, "CLUSTER", "SLOTS").ToArray()
		if askErr != nil {
			err = fmt.Errorf("%s: %w", source.addr, askErr)
		}
		var ranges []slotRange
		for _, entry := range entries {
			parts := elements(entry)
			next := slotRange{first: integer(parts[0]), last: integer(parts[1])}
			for _, member := range parts[2:] {
				endpoint := elements(member)
				next.addrs = append(next.addrs, source.addrOf(text(endpoint[0]), decimal(integer(endpoint[1]))))
			}
			ranges = append(ranges, next)
		}
		if len(ranges) > 0 {
			slices.SortFunc(ranges, func(a, b slotRange) int { return int(a.first - b.first) })
			return ranges, nil
		}
	}
	return nil, err
}

// informants lists the nodes to ask for the layout. Its last members come first, since any other
// address may be long dead, or another cluster's by now. Their order varies, so that one that is cut
// off is not believed for long.
func (c *cluster) informants() []*node {
	var members, others []*node
	last := c.layout.Load()
	for _, n := range c.allNodes() {
		if last != nil && last.members[n.addr] {
			members = append(members, n)
		} else {
			others = append(others, n)
		}
	}
	return append(members, others...)
}

// describe asks a primary and its replicas about themselves.
//
// A replica that the cluster lists counts even when it is out of touch, since it may be about to be
// promoted: a primary that is cut off must not confirm writes on its own.
func (c *cluster) describe(ctx context.Context, addr string, replicaAddrs []string) primary {
	p := primary{node: c.node(addr)}
	p.info, p.err = p.node.info(ctx)
	p.noteEviction(addr, p.info)
	for _, replicaAddr := range replicaAddrs {
		fields, _ := c.node(replicaAddr).info(ctx)
		p.noteEviction(replicaAddr, fields)
		if fields["master_sync_in_progress"] == "1" {
			continue
		}
		p.replicas++
		if fields.syncs() {
			p.syncingReplicas++
		}
	}
	p.replicas = max(p.replicas, p.info.onlineReplicas())
	return p
}

func (p *primary) noteEviction(addr string, fields info) {
	if policy := fields["maxmemory_policy"]; policy != "" && policy != "noeviction" {
		p.evicting = fmt.Errorf("%s has maxmemory-policy %s, so it may evict acknowledged keys: set noeviction", addr, policy)
	}
}
