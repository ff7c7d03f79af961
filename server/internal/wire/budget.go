package wire

import (
	"cmp"
	"context"
	"log/slog"
	"net"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/semaphore"

	pb "github.com/ingotdb/ingot/gen/ingot/v1"
	"github.com/ingotdb/ingot/server/backend"
)

const (
	// maxWaiters bounds the calls queued for one budget, since each has a stream window of its own.
	maxWaiters = 512
	// stallTime is how long a caller may sit on memory that others need without moving a piece.
	stallTime     = 3 * time.Second
	stallInterval = 250 * time.Millisecond
)

// budget is an amount of memory that calls take shares of, first come first served. While it is
// short, callers that have stopped sending or reading are disconnected. At other times they may
// take as long as they like.
type budget struct {
	name       string
	limitBytes int64
	logger     *slog.Logger
	free       *semaphore.Weighted
	waiters    atomic.Int32
	overloaded error

	mu        sync.Mutex
	shares    map[*share]struct{}
	used      int64
	lastShort time.Time
	watching  bool
}

// share is a call's part of a budget. Its fields are guarded by the budget's mutex.
type share struct {
	budget *budget
	call   *activity
	socket net.Conn
	bytes  int64

	seenSteps uint64
	seenAt    time.Time
}

func newBudget(name string, limitBytes int64, logger *slog.Logger) *budget {
	return &budget{
		name: name, limitBytes: limitBytes, logger: logger,
		free:   semaphore.NewWeighted(limitBytes),
		shares: map[*share]struct{}{},
		overloaded: backend.Errorf(pb.ErrorReason_ERROR_REASON_NOT_APPLIED,
			"the server is overloaded: %s in flight are at their limit of %d MiB", name, limitBytes>>20),
	}
}

func (b *budget) usedBytes() int64 {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.used
}

func (b *budget) newShare(call *Call) *share {
	return &share{budget: b, call: call.activity, socket: call.socket()}
}

// take waits for a share.
func (b *budget) take(ctx context.Context, call *Call, bytes int) (*share, error) {
	s := b.newShare(call)
	if s.tryGrow(bytes) {
		return s, nil
	}
	defer b.waiters.Add(-1)
	if b.waiters.Add(1) > maxWaiters {
		return nil, b.overloaded
	}
	if err := b.free.Acquire(ctx, int64(bytes)); err != nil {
		return nil, err
	}
	s.add(bytes)
	return s, nil
}

func (s *share) tryGrow(bytes int) bool {
	if !s.budget.free.TryAcquire(int64(bytes)) {
		s.budget.noteShortage()
		return false
	}
	s.add(bytes)
	return true
}

func (s *share) add(bytes int) {
	b := s.budget
	b.mu.Lock()
	defer b.mu.Unlock()
	b.shares[s] = struct{}{}
	s.bytes += int64(bytes)
	b.used += int64(bytes)
}

// shrink gives back all but the given bytes. A nil share has nothing to give.
func (s *share) shrink(bytes int) {
	if s == nil {
		return
	}
	s.budget.mu.Lock()
	defer s.budget.mu.Unlock()
	s.shrinkLocked(int64(bytes))
}

// release may be called more than once.
func (s *share) release() { s.shrink(0) }

func (s *share) shrinkLocked(bytes int64) {
	if surplus := s.bytes - bytes; surplus > 0 {
		s.bytes = bytes
		s.budget.used -= surplus
		s.budget.free.Release(surplus)
	}
	if s.bytes == 0 {
		delete(s.budget.shares, s)
	}
}

func (b *budget) noteShortage() {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.lastShort = time.Now()
	if !b.watching {
		b.watching = true
		time.AfterFunc(0, b.watch)
	}
}

// watch looks for stalled callers, again and again until the shortage is well past.
func (b *budget) watch() {
	for _, socket := range b.dropStalled(time.Now()) {
		b.logger.Warn("disconnecting a caller that stalled while memory is short", "peer", socket.RemoteAddr().String(), "holding", b.name)
		_ = socket.Close() // nothing less drops a reply that gRPC has queued; it may be closed already
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	b.watching = b.waiters.Load() > 0 || time.Since(b.lastShort) < 2*stallTime
	if b.watching {
		time.AfterFunc(stallInterval, b.watch)
	}
}

// dropStalled takes back stalled shares, largest first, until half of the budget is free. A call that
// still waits then needs more than that, so one more is taken back each time.
func (b *budget) dropStalled(now time.Time) []net.Conn {
	b.mu.Lock()
	defer b.mu.Unlock()
	var stalled []*share
	for s := range b.shares {
		steps := s.call.steps.Load()
		if s.call.waits.Load() == 0 || steps != s.seenSteps || s.seenAt.IsZero() {
			s.seenSteps, s.seenAt = steps, now
		} else if now.Sub(s.seenAt) >= stallTime {
			stalled = append(stalled, s)
		}
	}
	slices.SortFunc(stalled, func(x, y *share) int { return cmp.Compare(y.bytes, x.bytes) })
	var sockets []net.Conn
	for _, s := range stalled {
		if b.used <= b.limitBytes/2 && (len(sockets) > 0 || b.waiters.Load() == 0) {
			break
		}
		s.shrinkLocked(0)
		sockets = append(sockets, s.socket)
	}
	return sockets
}
