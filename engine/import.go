package engine

import (
	"encoding/binary"
	"fmt"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/ingotdb/ingot/engine/internal/cell"
	"github.com/ingotdb/ingot/engine/internal/table"
)

// ImportMode is what a row does to a hash that exists.
type ImportMode uint8

const (
	// ImportReplace replaces the hash and clears its deadlines.
	ImportReplace ImportMode = iota
	// ImportMerge overwrites the fields of the row's present cells, and keeps the rest.
	ImportMerge
	// ImportInsert skips the row.
	ImportInsert
)

// ImportPlan says what rows mean.
type ImportPlan struct {
	// Fields are distinct, and there is at least one.
	Fields []string
	Mode   ImportMode
	// FieldTTLsMs has one for each field, 0 for none, or is nil. They count from the rows' BaseMs.
	FieldTTLsMs []int64
	// VersionField, if set, names one of Fields. A row applies only if its integer there is not lower
	// than the stored one.
	VersionField *string
}

// Column is one cell for each row, in Apache Arrow's binary layout.
type Column struct {
	// Offsets are one more than the rows: little-endian int32, rising from 0 to the length of Data.
	Data, Offsets []byte
	// Validity has one bit a row, lowest first, 1 for present. It is empty for no nulls.
	Validity []byte
}

func (c *Column) cell(row int) []byte {
	bounds := binary.LittleEndian.Uint64(c.Offsets[4*row:])
	return c.Data[uint32(bounds) : bounds>>32]
}

func (c *Column) isNull(row int) bool { return len(c.Validity) != 0 && !bitAt(c.Validity, row) }

func bitAt(bits []byte, i int) bool { return bits[i>>3]>>(i&7)&1 != 0 }

// Rows is a batch of rows whose layout the caller has checked.
type Rows struct {
	Keys   Column
	Values []Column
	// Deletes has one bit a row, lowest first, or is empty.
	Deletes []byte
	// DeadlinesMs has each key's deadline, 0 for none, or is nil.
	DeadlinesMs []int64
	BaseMs      int64
}

// RowOutcome is what became of a row.
type RowOutcome = uint8

// The outcomes of a row.
const (
	RowPending RowOutcome = iota
	// RowExcluded is how the caller leaves a row out.
	RowExcluded
	RowWritten
	// RowSkipped is for insert mode, an older version, or a row of nothing but nulls.
	RowSkipped
	RowDeleted
	RowWrongType
	// RowBadVersion means that the row's version, or the stored one, is not an integer.
	RowBadVersion
)

const (
	// A batch is applied in runs of about this size, which stay in the cache and bound a lock's hold.
	runBytes = 1 << 20
	// A shorter run is not worth sorting by shard.
	minSortedRows = 16
	// A run is shared among cores in portions of at least this size.
	minPortionBytes = 128 << 10
)

// Importer loads rows that share field names. It is for one goroutine at a time.
//
// It works by the run, not by the row: it encodes the cells and hashes the keys with no lock held,
// sorts the rows by shard, and then takes each shard's lock once and logs one record for it.
type Importer struct {
	store   *Store
	plan    ImportPlan
	set     *fieldSet
	version int // an index into the fields, or -1

	rows           *Rows
	outcomes       []RowOutcome
	fieldDeadlines []int64
	cells          []byte
	staged, sorted []stagedRow
}

// stagedRow is a row that is ready to apply.
type stagedRow struct {
	hash          uint64
	fieldDeadline int64
	row           uint32
	// Its cells are Importer.cells[start:end].
	start, end uint32
}

// NewImporter binds a field-set, until Close.
func (s *Store) NewImporter(plan ImportPlan) (*Importer, error) {
	im := &Importer{store: s, plan: plan, version: -1, fieldDeadlines: make([]int64, len(plan.Fields))}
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
	for next := 0; next < len(outcomes) && err == nil; {
		next = im.stage(next)
		var run Commit
		run, err = im.applyRun()
		commit = commit.Join(run)
	}
	return commit, err
}

// clampDeadline makes a time storable. One that has passed is stored too, and expires like any other.
func clampDeadline(ms int64) int64 { return min(max(ms, 1), MaxDeadlineMs) }

// stage encodes a run of rows from first on, and returns where the next run starts.
func (im *Importer) stage(first int) (row int) {
	const perRowBytes = 16
	rows, seed := im.rows, im.store.seed
	cells, staged := im.cells[:0], im.staged[:0]
	for row = first; row < len(im.outcomes) && len(cells)+perRowBytes*len(staged) < runBytes; row++ {
		if im.outcomes[row] != RowPending {
			continue
		}
		next := stagedRow{hash: table.Hash(rows.Keys.cell(row), seed), row: uint32(row), start: uint32(len(cells))}
		if len(rows.Deletes) == 0 || !bitAt(rows.Deletes, row) {
			present := false
			for i := range rows.Values {
				column := &rows.Values[i]
				if column.isNull(row) {
					cells = cell.AppendNull(cells)
					continue
				}
				if deadline := im.fieldDeadlines[i]; deadline != 0 {
					cells, next.fieldDeadline = cell.AppendDeadline(cells, deadline), table.Earlier(next.fieldDeadline, deadline)
				}
				cells, present = cell.AppendValue(cells, column.cell(row)), true
			}
			if !present {
				cells, im.outcomes[row] = cells[:next.start], RowSkipped
				continue
			}
		}
		next.end = uint32(len(cells))
		staged = append(staged, next)
	}
	im.cells, im.staged = cells, staged
	return row
}

// applyRun applies the staged rows, on several cores if they are many and there are cores to spare.
func (im *Importer) applyRun() (Commit, error) {
	if len(im.staged) < minSortedRows {
		return im.applyGroups(im.staged)
	}
	var starts [dataShards + 1]int
	for i := range im.staged {
		starts[shardOf(im.staged[i].hash)+1]++
	}
	for number := range dataShards {
		starts[number+1] += starts[number]
	}
	im.sorted = slices.Grow(im.sorted[:0], len(im.staged))[:len(im.staged)]
	next := starts
	for _, row := range im.staged {
		im.sorted[next[shardOf(row.hash)]] = row
		next[shardOf(row.hash)]++
	}
	portions := min(runtime.GOMAXPROCS(0)/2, len(im.cells)/minPortionBytes)
	if portions <= 1 {
		return im.applyGroups(im.sorted)
	}
	var group errgroup.Group
	commits := make([]Commit, portions)
	for i := range commits {
		group.Go(func() (err error) {
			commits[i], err = im.applyGroups(im.sorted[starts[dataShards*i/portions]:starts[dataShards*(i+1)/portions]])
			return err
		})
	}
	err := group.Wait()
	for _, commit := range commits[1:] {
		commits[0] = commits[0].Join(commit)
	}
	return commits[0], err
}

// applyGroups applies each stretch of rows that share a shard in a transaction of its own.
func (im *Importer) applyGroups(rows []stagedRow) (commit Commit, err error) {
	for len(rows) > 0 && err == nil {
		number, count := shardOf(rows[0].hash), 1
		for count < len(rows) && shardOf(rows[count].hash) == number {
			count++
		}
		var group Commit
		group, err = im.store.transact(onlyShard(number), true, func(tx *Tx) error { return im.applyGroup(tx, number, rows[:count]) })
		commit, rows = commit.Join(group), rows[count:]
	}
	return commit, err
}
