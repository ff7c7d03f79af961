package server

import (
	"context"
	"slices"

	"github.com/ingotdb/ingot/server/backend"
	"github.com/ingotdb/ingot/server/internal/rows"
	"github.com/ingotdb/ingot/server/internal/wire"
)

// Messages are joined up to these sizes, since a backend may lock all their keys at once.
const (
	maxJoinedRows  = 32
	maxJoinedBytes = 32 << 10
)

// burst is messages that were waiting together. A producer that sends each row by itself would
// otherwise pay for a batch, a lock and a log record a row. Nothing ever waits to be joined.
type burst struct {
	messages []wire.Message
	// joined is the encodings of the first few end to end, which is itself a message with all their rows.
	joined []byte
}

// gather takes messages for as long as they can be joined, and counts those. One more may follow them.
func (b *burst) gather(first wire.Message, inbox *wire.Inbox) (joinable int) {
	b.messages, b.joined = append(b.messages[:0], first), b.joined[:0]
	for rowCount := 0; ; {
		last := &b.messages[joinable]
		if len(b.joined)+len(last.Data) > maxJoinedBytes {
			return joinable
		}
		count := rows.CountBare(last, maxJoinedRows-rowCount)
		if rowCount += count; count == 0 {
			return joinable
		}
		b.joined, joinable = append(b.joined, last.Data...), joinable+1
		if rowCount == maxJoinedRows {
			return joinable
		}
		next, waiting := inbox.Poll()
		if !waiting {
			return joinable
		}
		b.messages = append(b.messages, next)
	}
}

func (b *burst) end() {
	for i := range b.messages {
		b.messages[i].Recycle()
	}
	clear(b.messages)
}

// acceptBurst is accept for a message and some of those behind it.
func (im *rowImport) acceptBurst(first wire.Message, inbox *wire.Inbox) error {
	defer im.burst.end()
	joinable := im.burst.gather(first, inbox)
	rest := im.burst.messages
	if joinable > 1 && im.rules.Fields > 0 {
		if applied, err := im.applyJoined(); err != nil {
			return err
		} else if applied {
			rest = rest[joinable:]
		}
	}
	for i := range rest {
		if im.stopped.Err() != nil {
			return context.Cause(im.stopped)
		}
		if err := im.accept(&rest[i]); err != nil {
			return err
		}
	}
	return nil
}

// applyJoined applies the joined messages, unless one of them might end the import. No later one may
// then be applied, so they are left to go one by one.
func (im *rowImport) applyJoined() (applied bool, err error) {
	im.readClock()
	batch, limit := &im.batch, im.options.MaxRejects
	if rest := batch.FillFromRows(im.burst.joined, &im.rules); len(rest) > 0 {
		return false, nil
	}
	batch.AllOrNone = limit >= 0 && im.state.account.rejected+uint64(batch.Count) > uint64(limit)
	if batch.AllOrNone && slices.Contains(batch.Outcomes, backend.RowExcluded) {
		return false, nil
	}
	if err := im.applyBatch(); err != nil || slices.Contains(batch.Outcomes, backend.RowPending) {
		return false, err
	}
	im.countBatch()
	im.unsavedBytes += len(im.burst.joined)
	return true, im.advance()
}
