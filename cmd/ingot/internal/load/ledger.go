package load

import (
	"cmp"
	"fmt"
	"sync"

	ingot "github.com/ingotdb/ingot/clients/go"
	"github.com/ingotdb/ingot/cmd/ingot/internal/table"
)

// ledger remembers where the rows on their way to the server came from, until it has answered for
// them. A bad row is logged only then, so the log has exactly the rows that the account counts.
type ledger struct {
	log *rejectLog

	mu        sync.Mutex
	entries   []ledgerEntry
	heldBytes int
	free      []*table.Batch
}

type ledgerEntry struct {
	first   uint64
	batch   *table.Batch
	bad     badRows // not yet logged
	isWhole bool    // the batch is no outline
}

// add notes a batch that is about to be sent. It returns the batch to read into next, and how much
// memory is held.
func (l *ledger) add(first uint64, b *table.Batch, bad badRows) (next *table.Batch, heldBytes int) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if outline := b.Outline(); outline != nil && l.log.path == "" {
		l.entries = append(l.entries, ledgerEntry{first: first, batch: outline, bad: bad})
		return b, l.heldBytes
	}
	l.entries = append(l.entries, ledgerEntry{first: first, batch: b, bad: bad, isWhole: true})
	l.heldBytes += b.Bytes()
	if last := len(l.free) - 1; last >= 0 {
		next, l.free = l.free[last], l.free[:last]
		return next, l.heldBytes
	}
	return new(table.Batch), l.heldBytes
}

// onReject logs a row that the server alone knew to be bad. The others are logged by settle.
func (l *ledger) onReject(reject ingot.Reject) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if err := l.settle(reject.Row); err != nil || len(l.entries) == 0 || reject.Row < l.entries[0].first {
		return err
	}
	entry := &l.entries[0]
	row := int(reject.Row - entry.first)
	if len(entry.bad) > 0 && entry.bad[0].Row == row {
		return nil
	}
	return l.log.add(entry.batch, row, serverCause(reject.Key, reject.Message))
}

func serverCause(key, message string) string {
	return fmt.Sprintf("%s (key %.128q)", cmp.Or(message, "the server refused it"), key)
}

func (l *ledger) onProgress(summary ingot.ImportSummary) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if len(l.entries) == 0 {
		return nil // The log is the reader's until the first batch is sent.
	}
	if err := l.settle(summary.NextRow); err != nil {
		return err
	}
	return l.log.flush()
}

// settle logs the bad rows before a row, and lets go of the batches that end by then.
func (l *ledger) settle(before uint64) error {
	for len(l.entries) > 0 {
		entry := &l.entries[0]
		for ; len(entry.bad) > 0 && entry.first+uint64(entry.bad[0].Row) < before; entry.bad = entry.bad[1:] {
			if err := l.log.add(entry.batch, entry.bad[0].Row, entry.bad[0].Cause); err != nil {
				return err
			}
		}
		if entry.first+uint64(entry.batch.Rows) > before {
			return nil
		}
		if entry.isWhole {
			l.heldBytes -= entry.batch.Bytes()
			l.free = append(l.free, entry.batch)
		}
		l.entries[0], l.entries = ledgerEntry{}, l.entries[1:]
	}
	return nil
}
