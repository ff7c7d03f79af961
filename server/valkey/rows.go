package valkey

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/binary"
	"strconv"
	"strings"
	"sync"
	"time"

	pb "github.com/ingotdb/ingot/gen/ingot/v1"
	"github.com/ingotdb/ingot/server/backend"
)

const (
	// importsKey is a hash of every import's progress, by id.
	importsKey = hiddenPrefix + "imports"
	// ownerBytes is the length of a stream's random name.
	ownerBytes = 16
	// maxRoundAge keeps a stream that stalls between checkpoints from holding a session.
	maxRoundAge = time.Second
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

// round is the rows that one confirmation covers, and the progress to save after it.
type round struct {
	*session
	// commit is nil until the round is asked for.
	commit   *commit
	progress *unit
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

// openRound returns the round that takes new rows. The caller holds mu.
func (w *rowWriter) openRound(ctx context.Context) (*round, error) {
	if w.err == nil && w.open == nil {
		s, err := w.front.begin(ctx)
		if err != nil {
			return nil, err
		}
		r := &round{session: s}
		w.open = r
		time.AfterFunc(maxRoundAge, func() {
			w.mu.Lock()
			defer w.mu.Unlock()
			if w.open == r {
				w.askToConfirm()
			}
		})
	}
	return w.open, w.err
}

// Apply implements [backend.RowWriter].
func (w *rowWriter) Apply(ctx context.Context, batch *backend.RowBatch, outcomes []backend.RowOutcome) error {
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

var (
	scriptOutcomes = [...]backend.RowOutcome{backend.RowWritten, backend.RowSkipped, backend.RowWrongType, backend.RowBadStoredVersion}
	scriptActions  = map[pb.ImportMode]string{
		pb.ImportMode_IMPORT_MODE_REPLACE: "r", pb.ImportMode_IMPORT_MODE_MERGE: "m", pb.ImportMode_IMPORT_MODE_INSERT: "i",
	}
)

// textColumn is a column whose cells are strings that share one copy of its data.
type textColumn struct {
	*backend.Column
	text string
}

func (c textColumn) cell(row int) string {
	return c.text[binary.LittleEndian.Uint32(c.Offsets[4*row:]):binary.LittleEndian.Uint32(c.Offsets[4*row+4:])]
}

// rowUnits makes a call of row.lua for each pending row.
func (w *rowWriter) rowUnits(batch *backend.RowBatch, outcomes []backend.RowOutcome) []*unit {
	keys := textColumn{&batch.Keys, string(batch.Keys.Data)}
	columns := make([]textColumn, len(batch.Values))
	for i := range columns {
		columns[i] = textColumn{&batch.Values[i], string(batch.Values[i].Data)}
	}
	fieldDeadlines := make([]string, len(w.plan.FieldTTLs))
	for i, ttl := range w.plan.FieldTTLs {
		if ttl != 0 {
			fieldDeadlines[i] = decimal(batch.BaseMs + ttl.Milliseconds())
		}
	}

	// Rows share three allocations.
	const headWords = 6
	words := make([]string, 0, batch.Count*(headWords+2*min(len(columns), 64)))
	commands, storage := make([]command, batch.Count), make([]unit, batch.Count)
	units := make([]*unit, 0, batch.Count)
	for row := range batch.Count {
		if outcomes[row] != backend.RowPending {
			continue
		}
		first, writes := len(words), !batch.IsDelete(row)
		if writes {
			words = append(words, "EVALSHA", writeRowScript, "1", keys.cell(row), scriptActions[w.plan.Mode], "")
		} else {
			words = append(words, "EVALSHA", deleteRowScript, "1", keys.cell(row), "d", "")
		}
		for i, column := range columns {
			if writes && !column.IsNull(row) {
				words = append(words, w.plan.Fields[i], column.cell(row))
			}
		}
		words[first+headWords-1] = decimal(len(words) - first - headWords + 2)
		if i := w.plan.VersionField; i >= 0 {
			words = append(words, "v", w.plan.Fields[i], columns[i].cell(row))
		}
		for i, deadline := range fieldDeadlines {
			if writes && deadline != "" && !columns[i].IsNull(row) {
				words = append(words, "f", w.plan.Fields[i], deadline)
			}
		}
		if writes && batch.DeadlinesMs != nil && batch.DeadlinesMs[row] != 0 {
			words = append(words, "k", "", decimal(batch.DeadlinesMs[row]))
		}
		commands[row] = words[first:]
		storage[row] = unit{keys: commands[row][3:4], commands: commands[row : row+1], writes: true}
		units = append(units, &storage[row])
	}
	return units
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

// askToConfirm has the open round confirmed after the one before it. The caller holds mu.
func (w *rowWriter) askToConfirm() {
	if w.open.commit == nil {
		w.open.commit = newCommit()
	}
	if !w.confirming {
		w.confirming = true
		go w.confirmRounds()
	}
}

// confirmRounds finishes rounds in order, for as long as they are asked for.
func (w *rowWriter) confirmRounds() {
	var err error
	for {
		w.mu.Lock()
		w.err = cmp.Or(w.err, err)
		r := w.open
		if err = w.err; r == nil || r.commit == nil {
			w.confirming = false
			w.mu.Unlock()
			return
		}
		w.open = nil
		w.mu.Unlock()

		if err == nil {
			err = r.finish(context.Background())
		}
		r.close()
		r.commit.finish(err)
	}
}

func (r *round) finish(ctx context.Context) error {
	if err := r.confirm(ctx); err != nil || r.progress == nil {
		return err
	}
	if err := r.doAll(ctx, r.progress); err != nil {
		return err
	}
	switch integer(r.progress.replies[0]) {
	case 1:
		return backend.Errorf(pb.ErrorReason_ERROR_REASON_LIMIT_EXCEEDED, "there are %d import ids already, which is the limit", backend.MaxImportIDs)
	case 2:
		return errTakenOver
	}
	return r.confirm(ctx)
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
