package backend

import (
	"context"
	"encoding/binary"
	"time"

	pb "github.com/ingotdb/ingot/gen/ingot/v1"
)

// RowWriter applies the rows of one import stream. Its methods are called one at a time, though a
// Commit may be waited for meanwhile.
type RowWriter interface {
	// Prepare sets the plan for the batches that follow.
	Prepare(plan RowPlan) error
	// Apply applies each row whose outcome is RowPending, rows of one key in order, and sets its
	// outcome. After an error, any of the batch's rows may have been applied.
	Apply(ctx context.Context, batch *RowBatch, outcomes []RowOutcome) error
	// Checkpoint returns a commit that covers every row applied so far. Unless id is empty it also
	// saves state under that id, in such a way that the state is never durable before those rows.
	// It refuses a new id past MaxImportIDs, and an id lasts ImportIDLifetime from its last save.
	Checkpoint(ctx context.Context, id string, state []byte) (Commit, error)
	// Close releases the plan.
	Close()
}

// RowPlan says what rows mean.
type RowPlan struct {
	// Fields are distinct, and there is at least one.
	Fields []string
	// Mode is never unspecified.
	Mode pb.ImportMode
	// FieldTTLs has one for each field, 0 for none, or is nil. They count from the batch's BaseMs.
	FieldTTLs []time.Duration
	// VersionField is an index into Fields, or -1. Every pending row has an integer there.
	VersionField int
}

// RowBatch is rows in columns whose layout has been checked.
type RowBatch struct {
	Count  int
	Keys   Column
	Values []Column
	// Deletes has one bit a row, lowest first, or is empty.
	Deletes []byte
	// DeadlinesMs has each key's deadline, 0 for none, or is nil. A deadline may have passed.
	DeadlinesMs []int64
	// BaseMs is the time that field TTLs count from.
	BaseMs int64
	// AllOrNone asks that every row stay pending if any would be rejected. A backend that cannot tell
	// beforehand leaves them pending too. Such a batch has only a few rows.
	AllOrNone bool
}

// IsDelete reports whether a row deletes its key.
func (b *RowBatch) IsDelete(row int) bool {
	return len(b.Deletes) != 0 && b.Deletes[row>>3]>>(row&7)&1 != 0
}

// Column is cells in the layout of [pb.Column].
type Column struct {
	Data, Offsets, Validity []byte
}

// Cell returns a row's bytes.
func (c *Column) Cell(row int) []byte {
	bounds := binary.LittleEndian.Uint64(c.Offsets[4*row:])
	return c.Data[uint32(bounds) : bounds>>32]
}

// IsNull reports whether a row's cell is absent.
func (c *Column) IsNull(row int) bool {
	return len(c.Validity) != 0 && c.Validity[row>>3]>>(row&7)&1 == 0
}

// RowOutcome is what became of a row.
type RowOutcome = uint8

// The outcomes of a row.
const (
	RowPending RowOutcome = iota
	// RowExcluded is set by the server, on a bad row or one that is passed over.
	RowExcluded
	RowWritten
	RowSkipped
	RowDeleted
	// RowWrongType means that the key holds something other than a hash.
	RowWrongType
	// RowBadStoredVersion means that the stored hash's version field is not an integer.
	RowBadStoredVersion
)
