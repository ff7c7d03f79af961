package wire

import (
	"sync"
	"sync/atomic"

	pb "github.com/ingotdb/ingot/gen/ingot/v1"
	"github.com/ingotdb/ingot/server/backend"
)

// ErrReplyTooLarge refuses a reply past the message limit.
var ErrReplyTooLarge = backend.Errorf(pb.ErrorReason_ERROR_REASON_REPLY_TOO_LARGE, "the reply would pass the limit of 64 MiB")

// Meter is the [backend.Meter] of one reply. It ends in [Meter.Encode] or [Meter.Release].
type Meter struct {
	call *Call
	// taken is within the limit, and either within FreeBytes or covered by the share, which holds paid.
	taken, paid atomic.Int64

	mu                   sync.Mutex
	share                *share
	tooLarge, overloaded bool
}

// NewMeter starts a reply.
func (c *Call) NewMeter() *Meter { return &Meter{call: c} }

// Take implements [backend.Meter].
func (m *Meter) Take(bytes int) error {
	more := int64(bytes)
	if bytes < 0 || more > backend.MaxMessageBytes { // negative is a size that overflowed
		more = backend.MaxMessageBytes + 1
	}
	if m.taken.Add(more) <= max(FreeBytes, m.paid.Load()) {
		return nil
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	taken, paid := m.taken.Load(), m.paid.Load()
	if taken > backend.MaxMessageBytes {
		m.taken.Add(-more)
		m.tooLarge = true
		return ErrReplyTooLarge
	}
	if m.share == nil {
		m.share = &share{budget: m.call.transport.replies, call: m.call}
	}
	// Paying ahead keeps a reply of many small values off the budget's lock.
	target := min(taken+min(taken, pieceBytes), backend.MaxMessageBytes)
	if target > paid {
		if !m.share.tryGrow(int(target - paid)) {
			m.taken.Add(-more)
			m.overloaded = true
			return m.share.budget.overloaded
		}
		m.paid.Store(target)
	}
	return nil
}

// Taken returns the bytes taken so far.
func (m *Meter) Taken() int { return int(m.taken.Load()) }

// TooLarge reports whether Take has returned [ErrReplyTooLarge].
func (m *Meter) TooLarge() bool { return m.tooLarge }

// Overloaded reports whether Take has failed because other replies fill the budget.
func (m *Meter) Overloaded() bool { return m.overloaded }

// Restart forgets what was taken, and waits until there is room for the largest possible reply.
func (m *Meter) Restart() error {
	m.taken.Store(0)
	m.tooLarge, m.overloaded = false, false
	return m.waitFor(backend.MaxMessageBytes)
}

func (m *Meter) waitFor(bytes int) (err error) {
	m.Release()
	if m.share, err = m.call.transport.replies.take(m.call.ctx, m.call, bytes); err == nil {
		m.paid.Store(int64(bytes))
	}
	return err
}

// Release gives up the reply. After Encode it does nothing.
func (m *Meter) Release() {
	if m.share != nil {
		m.share.release()
		m.share = nil
		m.paid.Store(0)
	}
}
