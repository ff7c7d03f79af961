package engine

import (
	"cmp"
	"fmt"
	"slices"
	"sync/atomic"

	"github.com/ingotdb/ingot/engine/internal/cell"
	"github.com/ingotdb/ingot/engine/internal/cores"
	"github.com/ingotdb/ingot/engine/internal/table"
)

const (
	// A batch is applied in runs of about this size, which stay in the cache and bound a lock's hold.
	runBytes = 1 << 20
	// A run is shared among cores in portions of at least this size.
	minPortionBytes = 128 << 10
	// A group that has outgrown this gives up its memory, or each might come to hold the largest row.
	maxKeptGroupBytes = 32 << 10
	// The processor follows only so many columns by itself. More are fetched for it, a tile of rows at a time.
	maxStreamedColumns = 6
	tileRows           = 128
)

// Importer loads rows that share field names. It is for one goroutine at a time.
//
// It works by the run, not by the row. With no lock held, it reads the columns in order and appends each
// row, encoded, to the group of its key's shard. Then it takes each shard's lock once, reads that group
// in order, and logs one record for it. Neither pass jumps about in memory, except into the index.
type Importer struct {
	store   *Store
	plan    ImportPlan
	set     *fieldSet
	version int // an index into the fields, or -1

	rows           *Rows
	outcomes       []RowOutcome
	fieldDeadlines []int64
	// portions hold consecutive stretches of the run, each staged by one core.
	portions []portion
	numbers  []int // of the shards that have rows in the run
}

type portion struct {
	groups [dataShards]rowGroup
	filled shardSet
	// These belong to the worker with the portion's number.
	courtesy cores.Courtesy
	commit   Commit
	err      error
}

// rowGroup is the rows of one portion that belong to one shard.
type rowGroup struct {
	rows []stagedRow
	// data holds each row's key and then its cells, of which a delete has none.
	data []byte
	// applied counts the leading rows that have their true outcome.
	applied int
}

type stagedRow struct {
	hash                uint64
	row                 uint32
	keyBytes, cellBytes uint32
}

// NewImporter binds a field-set, until Close.
func (s *Store) NewImporter(plan ImportPlan) (*Importer, error) {
	im := &Importer{store: s, plan: plan, version: -1, portions: make([]portion, 1), fieldDeadlines: make([]int64, len(plan.Fields))}
	if plan.VersionField != nil {
		if im.version = slices.Index(plan.Fields, *plan.VersionField); im.version < 0 {
			return nil, fmt.Errorf("%w: the version field %.128q is not among the fields", ErrInvalid, *plan.VersionField)
		}
	}
	var err error
	if im.set, err = s.fieldSets.intern(identityOf(len(plan.Fields), plan.Fields)); err != nil {
		return nil, err
	}
	im.plan.Fields, im.plan.FieldTTLsMs = im.set.names, slices.Clone(plan.FieldTTLsMs)
	return im, nil
}

// Close releases the field-set.
func (im *Importer) Close() {
	if im.set != nil {
		im.store.fieldSets.release(im.set)
		im.set = nil
	}
}

// Apply applies each row whose outcome is RowPending, rows of one key in order, and sets its outcome.
// After an error, the rows that are still pending have not been applied.
func (im *Importer) Apply(rows *Rows, outcomes []RowOutcome) (commit Commit, err error) {
	if len(rows.Values) != len(im.set.names) {
		return commit, fmt.Errorf("%w: %d columns for %d fields", ErrInvalid, len(rows.Values), len(im.set.names))
	}
	im.rows, im.outcomes = rows, outcomes
	defer func() { im.rows, im.outcomes = nil, nil }()
	for i, ttl := range im.plan.FieldTTLsMs {
		if ttl != 0 {
			im.fieldDeadlines[i] = clampDeadline(rows.BaseMs + ttl)
		}
	}
	if rows.AllOrNone {
		return im.applyAllOrNone()
	}
	size := rows.size(len(outcomes))
	runs := max(min((size+runBytes/2)/runBytes, len(outcomes)), 1)
	workers := max(min(im.store.cores, size/runs/minPortionBytes), 1)
	for len(im.portions) < workers {
		im.portions = append(im.portions, portion{})
	}
	for run := 0; run < runs && err == nil; run++ {
		var applied Commit
		applied, err = im.applyRun(len(outcomes)*run/runs, len(outcomes)*(run+1)/runs, workers)
		commit = commit.Join(applied)
	}
	return commit, err
}

// clampDeadline makes a time storable. One that has passed is stored too, and expires like any other.
func clampDeadline(ms int64) int64 { return min(max(ms, 1), MaxDeadlineMs) }

// stage encodes the rows from first up to end.
func (im *Importer) stage(into *portion, first, end int) {
	rows, seed := im.rows, im.store.seed
	for row := first; row < end; row++ {
		if (row-first)%tileRows == 0 && len(rows.Values) > maxStreamedColumns {
			for i := range rows.Values {
				rows.Values[i].prefetch(row, min(row+tileRows, end))
			}
		}
		if im.outcomes[row] != RowPending {
			continue
		}
		if row%256 == 255 {
			im.giveWay(into)
		}
		key := rows.Keys.cell(row)
		hash := table.Hash(key, seed)
		group := &into.groups[shardOf(hash)]
		data := group.data
		data = append(data, key...)
		cellsAt := len(data)
		if len(rows.Deletes) == 0 || !bitAt(rows.Deletes, row) {
			present := false
			for i := range rows.Values {
				if column := &rows.Values[i]; column.isNull(row) {
					data = cell.AppendNull(data)
				} else {
					data, present = cell.AppendValue(cell.AppendDeadline(data, im.fieldDeadlines[i]), column.cell(row)), true
				}
			}
			if !present {
				im.outcomes[row] = RowSkipped
				continue
			}
		}
		// Setting the usual outcome here, in order, keeps the cores from writing to the same cache lines later.
		im.outcomes[row] = RowWritten
		into.filled.add(shardOf(hash))
		group.data = data
		group.rows = append(group.rows, stagedRow{hash, uint32(row), uint32(len(key)), uint32(len(data) - cellsAt)})
	}
}

// applyRun stages and applies the rows from first up to end.
func (im *Importer) applyRun(first, end, workers int) (commit Commit, err error) {
	defer im.emptyGroups()
	cores.Share(workers, func(i int) {
		im.stage(&im.portions[i], first+(end-first)*i/workers, first+(end-first)*(i+1)/workers)
	})
	im.listShards()
	var taken atomic.Int64
	cores.Share(workers, func(i int) { im.applyShards(&im.portions[i], &taken, end-first) })
	for i := range workers {
		commit, err = commit.Join(im.portions[i].commit), cmp.Or(err, im.portions[i].err)
	}
	return commit, err
}

// giveWay keeps small calls quick beside an import, for a tenth of its speed. With none about, it does nothing.
func (im *Importer) giveWay(worker *portion) {
	if im.store.callersSeen.Load() > 0 {
		worker.courtesy.Offer()
	}
}

func (im *Importer) listShards() {
	var filled shardSet
	for i := range im.portions {
		for word := range filled {
			filled[word] |= im.portions[i].filled[word]
		}
	}
	im.numbers = im.numbers[:0]
	for number := range filled.ascending {
		im.numbers = append(im.numbers, number)
	}
}

// applyShards takes shards from the list, as other cores may, until none is left. A small run has only a
// few rows for each shard, so several shards then share the cost of a transaction.
func (im *Importer) applyShards(worker *portion, taken *atomic.Int64, runRows int) {
	const rowsPerTx, maxShardsPerTx = 48, 12
	step := min(max(rowsPerTx*len(im.numbers)/max(runRows, 1), 1), maxShardsPerTx)
	for worker.commit, worker.err = (Commit{}), nil; worker.err == nil; im.giveWay(worker) {
		first := int(taken.Add(int64(step))) - step
		if first >= len(im.numbers) {
			break
		}
		var shards shardSet
		for _, number := range im.numbers[first:min(first+step, len(im.numbers))] {
			shards.add(number)
		}
		var applied Commit
		applied, worker.err = im.store.transact(shards, writing, im.applyLocked)
		worker.commit = worker.commit.Join(applied)
	}
}

func (im *Importer) applyAllOrNone() (Commit, error) {
	defer im.emptyGroups()
	only := &im.portions[0]
	im.stage(only, 0, len(im.outcomes))
	return im.store.transact(only.filled, writing, func(tx *Tx) error {
		for number := range only.filled.ascending {
			im.store.shards[number].keys.PrefetchBucket(only.groups[number].rows[0].hash)
		}
		for row, outcome := range im.outcomes {
			if outcome == RowWritten && im.wouldReject(tx, row) {
				return nil
			}
		}
		return im.applyLocked(tx)
	})
}

func (im *Importer) applyLocked(tx *Tx) error {
	const framingPerRow = 24
	size := tx.logBytes(&effect{set: im.set}, 0)
	for number := range tx.locked.ascending {
		keys := &im.store.shards[number].keys
		for i := range im.portions {
			group := &im.portions[i].groups[number]
			size += len(group.data) + framingPerRow*len(group.rows)
			for _, row := range group.rows[:min(len(group.rows), prefetchDistance)] {
				keys.PrefetchBucket(row.hash)
			}
		}
	}
	// One reservation spares each row a visit to the log. If it fails, the rows find out one by one.
	_ = tx.reserve(size, false)
	for number := range tx.locked.ascending {
		for i := range im.portions {
			if err := im.applyGroup(tx, number, &im.portions[i].groups[number]); err != nil {
				return err
			}
		}
	}
	return nil
}

// emptyGroups ends a run. The rows that it did not get to are pending again.
func (im *Importer) emptyGroups() {
	for i := range im.portions {
		p := &im.portions[i]
		for number := range p.filled.ascending {
			group := &p.groups[number]
			for _, row := range group.rows[group.applied:] {
				im.outcomes[row.row] = RowPending
			}
			if cap(group.data) > maxKeptGroupBytes {
				*group = rowGroup{}
			} else {
				*group = rowGroup{rows: group.rows[:0], data: group.data[:0]}
			}
		}
		p.filled = shardSet{}
	}
}
