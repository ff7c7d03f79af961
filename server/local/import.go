package local

import (
	"context"
	"slices"
	"strings"

	"github.com/ingotdb/ingot/engine"
	pb "github.com/ingotdb/ingot/gen/ingot/v1"
	"github.com/ingotdb/ingot/server/backend"
)

// The engine writes outcomes straight into the server's slice. This compiles only while they agree.
var _ = [1]struct{}{}[(engine.RowPending^backend.RowPending)|(engine.RowExcluded^backend.RowExcluded)|
	(engine.RowWritten^backend.RowWritten)|(engine.RowSkipped^backend.RowSkipped)|(engine.RowDeleted^backend.RowDeleted)|
	(engine.RowWrongType^backend.RowWrongType)|(engine.RowBadVersion^backend.RowBadStoredVersion)]

var importModes = map[pb.ImportMode]engine.ImportMode{
	pb.ImportMode_IMPORT_MODE_REPLACE: engine.ImportReplace,
	pb.ImportMode_IMPORT_MODE_MERGE:   engine.ImportMerge,
	pb.ImportMode_IMPORT_MODE_INSERT:  engine.ImportInsert,
}

type rowWriter struct {
	store    *engine.Store
	importer *engine.Importer
	rows     engine.Rows
	commit   engine.Commit
}

func (l *local) NewRowWriter() backend.RowWriter { return &rowWriter{store: l.store} }

func (w *rowWriter) Prepare(rowPlan backend.RowPlan) error {
	plan := engine.ImportPlan{Fields: rowPlan.Fields, Mode: importModes[rowPlan.Mode]}
	for _, ttl := range rowPlan.FieldTTLs {
		plan.FieldTTLsMs = append(plan.FieldTTLsMs, ttl.Milliseconds())
	}
	if rowPlan.VersionField >= 0 {
		plan.VersionField = new(strings.Clone(rowPlan.Fields[rowPlan.VersionField]))
	}
	importer, err := w.store.NewImporter(plan)
	if err == nil {
		w.Close()
		w.importer = importer
	}
	return translate(err)
}

func (w *rowWriter) Apply(_ context.Context, batch *backend.RowBatch, outcomes []backend.RowOutcome) error {
	w.rows = engine.Rows{
		Keys: engine.Column(batch.Keys), Values: w.rows.Values[:0],
		Deletes: batch.Deletes, DeadlinesMs: batch.DeadlinesMs, BaseMs: batch.BaseMs, AllOrNone: batch.AllOrNone,
	}
	for _, column := range batch.Values {
		w.rows.Values = append(w.rows.Values, engine.Column(column))
	}
	commit, err := w.importer.Apply(&w.rows, outcomes[:batch.Count])
	w.commit = w.commit.Join(commit)
	return translate(err)
}

func (w *rowWriter) Checkpoint(_ context.Context, id string, state []byte) (backend.Commit, error) {
	if id != "" {
		saved, err := w.store.SaveProgress(id, state, backend.ImportIDLifetime, backend.MaxImportIDs)
		if err != nil {
			return nil, translate(err)
		}
		w.commit = w.commit.Join(saved)
	}
	return pending(w.commit), nil
}

func (w *rowWriter) Close() {
	if w.importer != nil {
		w.importer.Close()
	}
}

func (l *local) LoadImport(ctx context.Context, id string) ([]byte, error) {
	state, commit, err := l.store.LoadProgress(id)
	if err == nil {
		err = commit.Wait(ctx)
	}
	return state, translate(err)
}

func (l *local) ImportBits(ctx context.Context, bits []backend.KeyBits) (changed int64, _ backend.Commit, err error) {
	// A step bounds how long the key's lock is held.
	const stepBits = 64 << 10
	c := l.newCall(ctx, nil, 0)
	for _, next := range bits {
		for offsets := range slices.Chunk(next.Offsets, stepBits) {
			err := c.transact([]string{next.Key}, true, func() error {
				count, err := c.tx.SetBits(next.Key, offsets, true)
				changed += int64(count)
				return err
			})
			if err != nil {
				return changed, pending(c.commit), translate(namingKey(err, next.Key))
			}
		}
	}
	return changed, pending(c.commit), nil
}
