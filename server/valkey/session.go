package valkey

import (
	"context"
	"net"
	"sync"
	"time"

	valkeygo "github.com/valkey-io/valkey-go"

	"github.com/ingotdb/ingot/server/backend"
)

const (
	// maxSessions bounds the calls that use the backend at once, and so the connections to each node.
	maxSessions  = 256
	maxWaveUnits = 16384
	// patience is how long a call waits out a failover or a migration. It is twice the stock
	// cluster-node-timeout.
	patience = 30 * time.Second
)

// session is one caller's private connections, at most one to each node. It keeps them until its
// writes are confirmed, because WAIT speaks only of the connection that it is sent on.
//
// Two rules hold whatever the cluster does. A write is sent again only after an answer that proves
// it did not run. And the units of one key run in order: those in flight together share a MULTI, so
// a redirect takes all of them or none.
type session struct {
	*cluster
	leave func()
	links map[*node]*link
	// lost is set when a connection breaks with writes on it that were reported as applied.
	lost error
	// troubleSince is when the cluster began to put this session off, if it still does.
	troubleSince time.Time
}

// do runs units and sets their replies or errors.
func (s *session) do(ctx context.Context, units ...*unit) {
	for len(units) > 0 {
		wave, taken := s.nextWave(units)
		s.deliver(ctx, wave)
		units = units[taken:]
	}
}

// doAll is do for a caller that only needs the first failure.
func (s *session) doAll(ctx context.Context, units ...*unit) error {
	s.do(ctx, units...)
	for _, u := range units {
		if err := u.failure(); err != nil {
			return err
		}
	}
	return nil
}

// nextWave takes the first units that can be in flight together: no two in the wave share a key.
func (s *session) nextWave(units []*unit) (wave []*unit, taken int) {
	units = units[:min(len(units), maxWaveUnits)]
	if !s.sharded || len(units) == 1 {
		return units, len(units)
	}
	wave = make([]*unit, 0, len(units))
	holders := make(map[string]*unit, len(units))
	for i, u := range units {
		if holder := holders[u.keys[0]]; holder != nil && len(holder.keys) == 1 && len(u.keys) == 1 {
			holder.followers = append(holder.followers, u)
			holder.writes = holder.writes || u.writes
			continue
		}
		for _, key := range u.keys {
			if holder := holders[key]; holder != nil && holder != u {
				return wave, i
			}
			holders[key] = u
		}
		wave = append(wave, u)
	}
	return wave, len(units)
}

// deliver sends a wave to its nodes, and again those units that the cluster turned away.
func (s *session) deliver(ctx context.Context, wave []*unit) {
	for attempt := 0; ; attempt++ {
		s.send(ctx, wave)
		var pending []*unit
		redirected := true
		for _, u := range wave {
			if u.again {
				pending = append(pending, u)
				redirected = redirected && u.target != nil
			}
		}
		if len(pending) == 0 {
			s.troubleSince = time.Time{}
			return
		}
		if s.troubleSince.IsZero() {
			s.troubleSince = time.Now()
		}
		if !s.sharded || time.Since(s.troubleSince) > patience {
			return
		}
		if !redirected || attempt > 2 {
			if !pause(ctx, time.Millisecond<<min(attempt, 8)) {
				return
			}
			_, _ = s.refresh(ctx) // the units keep their own errors
		}
		wave = pending
	}
}

// send makes one exchange with each node that has a part in the wave.
func (s *session) send(ctx context.Context, wave []*unit) {
	current := s.layout.Load()
	parts := map[*link][]*unit{}
	for _, u := range wave {
		if u.link = s.route(current, u); u.link == nil {
			u.turnAway(notApplied("no node owns the slot of key %s", backend.Quote(u.keys[0])))
		} else if err := ctx.Err(); err != nil {
			u.fail(notApplied("the call ended first: %v", err))
		} else {
			parts[u.link] = append(parts[u.link], u)
		}
	}
	var exchanges sync.WaitGroup
	for l, part := range parts {
		if len(parts) == 1 {
			s.exchange(l, part)
		} else {
			exchanges.Go(func() { s.exchange(l, part) })
		}
	}
	exchanges.Wait()
	for l := range parts {
		if l.broken != nil {
			if l.wrote {
				s.lost = outcomeUnknown("lost %s before it confirmed the write: %v", l.addr, l.broken)
			}
			l.release()
			delete(s.links, l.node)
		}
	}
}

func (s *session) route(current *layout, u *unit) *link {
	if u.after != nil {
		u.asking = u.after.asking
		return u.after.link
	}
	target := u.target
	if target == nil {
		owner := current.primaries[0]
		if s.sharded {
			if owner = current.owners[slotOf(u.keys[0])]; owner == nil {
				return nil
			}
		}
		target = owner.node
	}
	l := s.links[target]
	if l == nil {
		l = &link{node: target}
		s.links[target] = l
	}
	return l
}

// exchange sends units down one connection as a pipeline, and reads what became of each.
func (s *session) exchange(l *link, units []*unit) {
	l.loadScripts(units)
	ends := make([]int, len(units))
	start := len(l.queued)
	for i, u := range units {
		l.queueUnit(u)
		ends[i] = len(l.queued)
	}
	results := l.flush()
	for i, u := range units {
		if l.broken != nil {
			u.lose(l)
		} else {
			s.settle(u, results[start:ends[i]])
			l.wrote = l.wrote || u.writes && u.err == nil
		}
		start = ends[i]
	}
}

// settle takes the results of everything that queueUnit sent for a unit.
func (s *session) settle(u *unit, results []valkeygo.ValkeyResult) {
	answer, _ := results[len(results)-1].ToMessage()
	for i := range results {
		refusal, ok := valkeygo.IsValkeyErr(results[i].Error())
		if !ok {
			continue
		}
		if isPassing(refusal.Error()) {
			s.redirect(u, refusal)
			return
		}
		if i < len(results)-1 || u.needsMulti() {
			u.fail(translate(refusal.Error()))
			return
		}
	}
	u.again, u.err = false, nil
	switch {
	case !u.needsMulti():
		u.replies = []reply{answer}
	case answer.IsNil():
		u.fail(errConflict)
	default:
		rest := elements(answer)
		u.replies, rest = rest[:len(u.commands)], rest[len(u.commands):]
		for _, f := range u.followers {
			f.replies, rest, f.err = rest[:len(f.commands)], rest[len(f.commands):], nil
		}
	}
}

func (s *session) redirect(u *unit, refusal *valkeygo.ValkeyError) {
	if u.after != nil && s.sharded {
		u.fail(errConflict) // the WATCH stays behind
		return
	}
	u.turnAway(translate(refusal.Error()))
	addr, moved := refusal.IsMoved()
	if !moved {
		addr, u.asking = refusal.IsAsk()
	}
	if host, port, err := net.SplitHostPort(addr); err == nil {
		u.target = s.node(u.link.addrOf(host, port))
	}
}

// unwatch ends every WATCH, so that none can abort a later MULTI.
func (s *session) unwatch() {
	for _, l := range s.links {
		if l.watching {
			l.queue("UNWATCH")
			l.flush() // a broken link is found by its next use
			l.watching = false
		}
	}
}

// close gives the connections back, with no wait for confirmation.
func (s *session) close() {
	for _, l := range s.links {
		l.release()
	}
	s.leave()
}
