package valkey

import (
	"context"
	"crypto/rand"
	"strconv"
	"strings"
	"sync"

	pb "github.com/ingotdb/ingot/gen/ingot/v1"
	"github.com/ingotdb/ingot/server/backend"
)

const (
	// importsKey is a hash of every import's progress, by id.
	importsKey = hiddenPrefix + "imports"
	// ownerBytes is the length of a stream's random name.
	ownerBytes = 16
)

var errTakenOver = backend.Errorf(pb.ErrorReason_ERROR_REASON_IMPORT_CANCELLED, "a newer stream took over the import's id")

// rowWriter applies rows with row.lua, and confirms them a round at a time: while one round waits
// for disks and replicas, the next gathers rows on other connections.
type rowWriter struct {
	front *front
	owner string
	plan  backend.RowPlan
	// claimedID is the import id that this stream has taken, if any.
	claimedID string

	mu         sync.Mutex
	open       *round
	confirming bool
	// err fails every later round, whose progress would pass over rows that may be lost.
	err error
}

// NewRowWriter implements [backend.Backend].
func (f *front) NewRowWriter() backend.RowWriter {
	return &rowWriter{front: f, owner: rand.Text()[:ownerBytes]}
}

// LoadImport implements [backend.Backend].
func (f *front) LoadImport(ctx context.Context, id string) ([]byte, error) {
	get := readProgress(id)
	if err := f.read(ctx, get); err != nil || get.replies[0].IsNil() {
		return nil, err
	}
	stored := bytesOf(get.replies[0])
	return stored[min(ownerBytes, len(stored)):], nil
}

func readProgress(id string) *unit { return single(command{"HGET", importsKey, id}) }

// Prepare implements [backend.RowWriter].
func (w *rowWriter) Prepare(plan backend.RowPlan) error {
	w.plan = plan
	return nil
}

// Apply implements [backend.RowWriter].
func (w *rowWriter) Apply(ctx context.Context, batch *backend.RowBatch, outcomes []backend.RowOutcome) error {
	if batch.AllOrNone {
		return nil
	}
	units := w.rowUnits(batch, outcomes)
	w.mu.Lock()
	defer w.mu.Unlock()
	r, err := w.openRound(ctx)
	if err != nil {
		return err
	}
	if w.claimedID != "" {
		// A stream that was taken over through another front must not overwrite its successor's rows.
		get := readProgress(w.claimedID)
		if err := r.doAll(ctx, get); err != nil {
			return err
		}
		if !get.replies[0].IsNil() && !strings.HasPrefix(text(get.replies[0]), w.owner) {
			return errTakenOver
		}
	}
	if err := r.doAll(ctx, units...); err != nil {
		return err
	}
	for row := range batch.Count {
		if outcomes[row] != backend.RowPending {
			continue
		}
		outcomes[row], units = scriptOutcomes[integer(units[0].replies[0])], units[1:]
		if outcomes[row] == backend.RowWritten && batch.IsDelete(row) {
			outcomes[row] = backend.RowDeleted
		}
	}
	return nil
}

// Checkpoint implements [backend.RowWriter]. The first one with an id takes that id from any other
// stream, on any front, and returns only once it has.
func (w *rowWriter) Checkpoint(ctx context.Context, id string, state []byte) (backend.Commit, error) {
	claim := id != w.claimedID
	w.mu.Lock()
	r, err := w.openRound(ctx)
	if err != nil {
		w.mu.Unlock()
		return nil, err
	}
	w.askToConfirm()
	if id != "" {
		r.progress = &unit{keys: []string{importsKey}, writes: true, commands: []command{{
			"EVALSHA", progressScript, "1", importsKey, strings.Clone(id), w.owner, string(state), strconv.FormatBool(claim),
			decimal(backend.MaxImportIDs), decimal(backend.ImportIDLifetime.Milliseconds()),
		}}}
	}
	w.mu.Unlock()

	if id != "" && claim {
		if err := r.commit.Wait(ctx); err != nil {
			return nil, err
		}
		w.claimedID = strings.Clone(id)
	}
	return r.commit, nil
}

// Close implements [backend.RowWriter]. A round that was asked for still finishes.
func (w *rowWriter) Close() {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.open != nil && w.open.commit == nil {
		w.open.close()
		w.open = nil
	}
}
