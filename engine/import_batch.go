package engine

import (
	"encoding/binary"

	"github.com/ingotdb/ingot/engine/raw"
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

func (c *Column) size(count int) int {
	return count + int(binary.LittleEndian.Uint32(c.Offsets[4*count:])-binary.LittleEndian.Uint32(c.Offsets))
}

// prefetch starts loading the cells from first up to end, unless they are long.
func (c *Column) prefetch(first, end int) {
	const lineBytes, maxBytes = 64, 4 << 10
	offsets := c.Offsets[4*first : 4*end+4]
	data := c.Data[binary.LittleEndian.Uint32(offsets):binary.LittleEndian.Uint32(offsets[len(offsets)-4:])]
	for _, part := range [...][]byte{offsets, data} {
		for at := 0; at < min(len(part), maxBytes); at += lineBytes {
			raw.Prefetch(&part[at])
		}
	}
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
	// AllOrNone leaves every row pending if any would be RowWrongType or RowBadVersion. It locks all
	// their keys at once, so it is for a few rows.
	AllOrNone bool
}

// size is about the bytes that count rows take when staged.
func (r *Rows) size(count int) int {
	size := r.Keys.size(count)
	for i := range r.Values {
		size += r.Values[i].size(count)
	}
	return size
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
