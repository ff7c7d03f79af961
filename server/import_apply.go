package server

import (
	"context"
	"slices"
	"strings"

	pb "github.com/ingotdb/ingot/gen/ingot/v1"
	"github.com/ingotdb/ingot/server/backend"
)

// readClock dates the rules for the rows that are about to be applied.
func (im *rowImport) readClock() {
	im.rules.BaseMs = im.state.baseMs
	if im.options.ImportId == "" {
		im.rules.BaseMs = im.server.options.Now().UnixMilli()
	}
	deadlineMs, _ := backend.DeadlineMs(im.options.KeyExpiry, im.rules.BaseMs)
	im.rules.DeadlineMs = min(deadlineMs, backend.MaxDeadlineMs)
}

// applyRows applies a message's columns or, without any, the rows in its encoding.
func (im *rowImport) applyRows(columns *pb.Columns, encoded []byte) error {
	im.readClock()
	im.unsavedBytes += len(encoded)
	for from, more := 0, true; more; from += im.batch.Count {
		if from > 0 && im.stopped.Err() != nil {
			return context.Cause(im.stopped)
		}
		if columns != nil {
			im.batch.FillFromColumns(columns, from, &im.rules)
			more = from+im.batch.Count < int(columns.RowCount)
		} else {
			encoded = im.batch.FillFromRows(encoded, &im.rules)
			more = len(encoded) > 0
		}
		if err := im.applyBatch(); err != nil {
			return err
		}
		im.countBatch()
		if err := im.advance(); err != nil {
			return err
		}
	}
	return nil
}

// coveredRows counts the leading rows of the batch that an earlier stream dealt with.
func (im *rowImport) coveredRows() int {
	return int(min(im.state.account.nextRow-im.row, uint64(im.batch.Count)))
}

func (im *rowImport) applyBatch() error {
	batch := &im.batch
	for row := range im.coveredRows() {
		batch.Outcomes[row] = backend.RowExcluded
	}
	if !slices.Contains(batch.Outcomes, backend.RowPending) {
		return nil
	}
	return im.writer.Apply(im.stream.Context(), &batch.RowBatch, batch.Outcomes)
}

// countBatch enters the outcomes of the batch in the account.
func (im *rowImport) countBatch() {
	batch, account, covered := &im.batch, &im.state.account, im.coveredRows()
	before := account.counts
	for row := covered; row < batch.Count; row++ {
		switch batch.Outcomes[row] {
		case backend.RowWritten:
			account.written++
		case backend.RowSkipped:
			account.skipped++
		case backend.RowDeleted:
			account.deleted++
		default:
			im.reject(row)
		}
	}
	im.row += uint64(batch.Count)
	account.passedOver += uint64(covered)
	account.nextRow = max(account.nextRow, im.row)
	im.unsaved = true
	im.server.options.Metrics.countRows(before, account.counts)
}

func (im *rowImport) reject(row int) {
	account := &im.state.account
	account.rejected++
	keep := len(account.rejects) < maxKeptRejects
	if !keep && !im.answers {
		return
	}
	const maxKeyBytes = 128
	key, problem := im.batch.Keys.Cell(row), im.batch.Problem(row)
	reject := &pb.Reject{
		Row:     new(im.row + uint64(row)),
		Key:     cutText(strings.ToValidUTF8(string(key[:min(len(key), 2*maxKeyBytes)]), "\uFFFD"), maxKeyBytes),
		Reason:  problem.Reason,
		Message: problem.Message,
	}
	if keep {
		account.rejects = append(account.rejects, reject)
	}
	if im.answers {
		im.unreported = append(im.unreported, reject)
	}
}

func (im *rowImport) checkRejects() error {
	account, limit := &im.state.account, im.options.MaxRejects
	if limit < 0 || account.rejected <= uint64(limit) {
		return nil
	}
	first := account.rejects[0]
	return backend.Errorf(pb.ErrorReason_ERROR_REASON_TOO_MANY_REJECTS, "row %d (key %s) is bad: %s; %d rejected, and max_rejects is %d",
		first.GetRow(), backend.Quote(first.Key), first.Message, account.rejected, limit)
}
