package valkey

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/ingotdb/ingot/server/backend"
)

// waitSliceMs is how long one WAIT lasts before the layout is read again. It outlasts a round of
// appendfsync everysec.
const waitSliceMs = "1500"

// quorum is who must have a write before it is acknowledged.
type quorum struct {
	// replicas have it in memory. disks, the primary's, and replicaDisks have it synced.
	replicas, disks, replicaDisks int
}

// quorumOf is the most that a primary can offer, cut down to what the URL asks for.
func (c *cluster) quorumOf(p *primary) (q quorum) {
	if c.config.confirm != confirmNone {
		q.replicas = p.replicas
	}
	if c.config.confirm == confirmDisk {
		q.replicaDisks = p.syncingReplicas
		if p.info.syncs() {
			q.disks = 1
		}
	}
	return q
}

func (q quorum) String() string {
	return fmt.Sprintf("%d replicas, %d disks", q.replicas, q.disks+q.replicaDisks)
}

// commit is a confirmation that goes on in the background.
type commit struct {
	done chan struct{}
	err  error
}

func newCommit() *commit { return &commit{done: make(chan struct{})} }

func (c *commit) finish(err error) {
	c.err = err
	close(c.done)
}

// Wait implements [backend.Commit].
func (c *commit) Wait(ctx context.Context) error {
	select {
	case <-c.done:
		return c.err
	case <-ctx.Done():
		return ctx.Err()
	}
}

// commit closes the session once its writes are confirmed.
func (s *session) commit() backend.Commit {
	wrote := s.lost != nil
	for _, l := range s.links {
		wrote = wrote || l.wrote
	}
	if !wrote || s.config.confirm == confirmNone {
		s.close()
		return nil
	}
	pending := newCommit()
	go func() {
		err := s.confirm(context.Background())
		s.close()
		pending.finish(err)
	}()
	return pending
}

// confirm waits until every write of the session has reached its node's quorum.
func (s *session) confirm(ctx context.Context) error {
	var waits errgroup.Group
	for _, l := range s.links {
		if l.wrote {
			l.wrote = false
			waits.Go(func() error {
				if err := s.confirmLink(ctx, l); err != nil {
					return outcomeUnknown("%s applied the write but did not confirm it: %v", l.addr, err)
				}
				return nil
			})
		}
	}
	return cmp.Or(waits.Wait(), s.lost)
}

func (s *session) confirmLink(ctx context.Context, l *link) error {
	deadline := time.Now().Add(patience)
	for fenced := false; ; {
		p := s.primaryAt(ctx, l.node)
		if errors.Is(p.err, context.DeadlineExceeded) && time.Now().Before(deadline) {
			continue // it may only be busy
		}
		if p.err != nil {
			return p.err
		}
		q := s.quorumOf(p)
		if q == (quorum{}) {
			return nil
		}
		if !fenced && p.fence != "" {
			// A write that changed nothing leaves WAIT nothing to wait for, yet its answer rests on what
			// it saw. This write, which nobody can observe, makes WAIT cover that too. A node that is
			// full refuses it, and still confirms what did change.
			l.queue("MULTI")
			l.queue("SET", p.fence, "")
			l.queue("DEL", p.fence)
			l.queue("EXEC")
			fenced = true
		}
		if reached, err := l.wait(q); reached || err != nil {
			return err
		}
		if time.Now().After(deadline) {
			return fmt.Errorf("it did not reach %v in %v", q, patience)
		}
		_, _ = s.refresh(ctx) // the cluster may have given up on a replica
	}
}

// primaryAt describes a node that took writes. One that is receiving its first slot is in no layout.
func (c *cluster) primaryAt(ctx context.Context, n *node) *primary {
	if p := c.layout.Load().primaryAt(n); p != nil && p.err == nil {
		return p
	}
	current, _ := c.refresh(ctx) // the old one will do
	if p := current.primaryAt(n); p != nil {
		return p
	}
	p := c.describe(ctx, n.addr, nil)
	if p.err == nil && !n.migrating(ctx) {
		p.err = errors.New("it no longer owns any slot")
	}
	return &p
}

// wait asks once whether the link's writes have reached a quorum. WAIT goes first because a replica
// reports what it has synced only when asked, or once a second, and by then it has synced the write.
func (l *link) wait(q quorum) (reached bool, err error) {
	first := len(l.queued)
	l.queue("WAIT", decimal(q.replicas), waitSliceMs)
	if q.disks+q.replicaDisks > 0 {
		l.queue("WAITAOF", decimal(q.disks), decimal(q.replicaDisks), waitSliceMs)
	}
	results := l.flush()[first:]
	replicas, err := results[0].AsInt64()
	if err != nil || len(results) == 1 {
		return err == nil && int(replicas) >= q.replicas, err
	}
	disks, err := results[1].AsIntSlice()
	return err == nil && int(replicas) >= q.replicas && int(disks[0]) >= q.disks && int(disks[1]) >= q.replicaDisks, err
}
