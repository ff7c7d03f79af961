package backend

import (
	"encoding/binary"
	"math"
	"slices"

	pb "github.com/ingotdb/ingot/gen/ingot/v1"
)

// ColumnBuilder builds a column cell by cell. The zero value is ready.
type ColumnBuilder struct {
	data, offsets []byte
	nulls         []int
	// The next column is likely to be as large as the last.
	lastCells, lastBytes int
}

// Append adds a cell, which is null if it is nil.
func (b *ColumnBuilder) Append(cell []byte) {
	if len(b.offsets) == 0 {
		b.data = slices.Grow(b.data, b.lastBytes+b.lastBytes/8)
		b.offsets = append(slices.Grow(b.offsets, 4*b.lastCells+4), 0, 0, 0, 0)
	}
	if cell == nil {
		b.nulls = append(b.nulls, len(b.offsets)/4-1)
	}
	b.data = append(b.data, cell...)
	b.offsets = binary.LittleEndian.AppendUint32(b.offsets, uint32(len(b.data)))
}

// Finish returns the column, and starts another.
func (b *ColumnBuilder) Finish() *pb.Column {
	column := &pb.Column{Data: b.data, Offsets: b.offsets}
	if len(b.offsets) == 0 {
		column.Offsets = make([]byte, 4)
	}
	if len(b.nulls) > 0 {
		column.Validity = make([]byte, (len(b.offsets)/4-1+7)/8)
		for i := range column.Validity {
			column.Validity[i] = math.MaxUint8
		}
		for _, row := range b.nulls {
			column.Validity[row/8] &^= 1 << (row % 8)
		}
	}
	*b = ColumnBuilder{nulls: b.nulls[:0], lastCells: len(b.offsets) / 4, lastBytes: len(b.data)}
	return column
}
