package wire

import (
	pb "github.com/ingotdb/ingot/gen/ingot/v1"
	"github.com/ingotdb/ingot/proto/fastpb"
	"github.com/ingotdb/ingot/server/backend"
)

const (
	// A backend takes a reply's encoded size value by value, but until it is encoded each value also
	// has structures on the heap. The budget counts those too, past the first few.
	valueBytes = 96
	freeValues = 2048
	// maxReplyCost lets every reply within the message limit fit the budget, whatever its shape.
	maxReplyCost = replyBudgetBytes / 2
)

// ErrReplyTooLarge refuses a reply past the message limit.
var ErrReplyTooLarge = backend.Errorf(pb.ErrorReason_ERROR_REASON_REPLY_TOO_LARGE, "the reply would pass the limit of 64 MiB")

// Meter is the [backend.Meter] of one reply, and holds it once it is encoded. It ends in [Meter.Reply]
// or [Meter.Release].
type Meter struct {
	call  *Call
	arena *fastpb.Arena
	// The encoded reply is small or large, if there is one yet.
	small *Reply
	large *[]byte

	bytes, values int
	share         *share
	paid          int
	tooLarge      bool
	// unpaid is the highest cost that the budget had no room for.
	unpaid int
}

// NewMeter starts a reply.
func (c *Call) NewMeter() Meter { return Meter{call: c} }

// Arena implements [backend.Meter]. It lasts until [Meter.Encode] or [Meter.Restart].
func (m *Meter) Arena() *fastpb.Arena {
	if m.arena == nil {
		m.arena = fastpb.NewArena()
	}
	return m.arena
}

// Take implements [backend.Meter].
func (m *Meter) Take(bytes int) error {
	if bytes < 0 || bytes > backend.MaxMessageBytes-m.bytes { // negative is a size that overflowed
		m.tooLarge = true
		return ErrReplyTooLarge
	}
	if cost := min(m.Cost()+bytes, maxReplyCost); cost > max(FreeBytes, m.paid) {
		// Paying ahead keeps a reply of many small values off the budget's lock.
		if !m.tryPay(min(cost+min(cost, pieceBytes), maxReplyCost)) {
			m.unpaid = max(m.unpaid, cost)
			return m.share.budget.overloaded
		}
	}
	m.bytes += bytes
	m.values++
	return nil
}

func (m *Meter) tryPay(total int) bool {
	if m.share == nil {
		m.share = m.call.transport.replies.newShare(m.call)
	}
	paid := m.share.tryGrow(total - m.paid)
	if paid {
		m.paid = total
	}
	return paid
}

// Cost returns about how much memory the reply has taken so far.
func (m *Meter) Cost() int { return m.bytes + max(m.values-freeValues, 0)*valueBytes }

// TooLarge reports whether Take has returned [ErrReplyTooLarge].
func (m *Meter) TooLarge() bool { return m.tooLarge }

// Overloaded reports whether Take has failed because other replies fill the budget.
func (m *Meter) Overloaded() bool { return m.unpaid > 0 }

// Restart forgets what was taken, and waits for several times the room that was lacking. After a few
// restarts no Take can fail for want of room.
func (m *Meter) Restart() error {
	room := min(max(8*m.unpaid, 1<<20), maxReplyCost)
	m.bytes, m.values, m.unpaid, m.tooLarge = 0, 0, 0, false
	m.recycleArena()
	return m.waitFor(room)
}

func (m *Meter) waitFor(bytes int) (err error) {
	m.releaseShare()
	if m.share, err = m.call.transport.replies.take(m.call.ctx, m.call, bytes); err == nil {
		m.paid = bytes
	}
	return err
}

// Release gives up the reply. After [Meter.Reply] it does nothing.
func (m *Meter) Release() {
	m.recycleArena()
	m.releaseShare()
	m.small, m.large = nil, nil
}

func (m *Meter) recycleArena() {
	m.arena.Recycle()
	m.arena = nil
}

func (m *Meter) releaseShare() {
	m.share.release()
	m.share, m.paid = nil, 0
}
