package backend

import (
	"encoding/binary"
	"math"
	"slices"
	"strings"
	"unicode/utf8"

	pb "github.com/ingotdb/ingot/gen/ingot/v1"
	"github.com/ingotdb/ingot/proto/fastpb"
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

// RowsBuilder builds the reply to a GetRows.
type RowsBuilder struct {
	arena   *fastpb.Arena
	request *pb.GetRowsRequest
	reply   *pb.GetRowsResponse
	columns []ColumnBuilder
	count   int
	// text backs the cells of many rows, which saves an allocation for each.
	text strings.Builder
}

var (
	rowKind     = fastpb.NewKind[pb.FoundRow]()
	rowListKind = fastpb.NewKind[*pb.FoundRow]()
)

// NewRowsBuilder starts to fill an empty reply.
func NewRowsBuilder(arena *fastpb.Arena, request *pb.GetRowsRequest, reply *pb.GetRowsResponse) *RowsBuilder {
	b := &RowsBuilder{arena: arena, request: request, reply: reply}
	if keys := len(request.GetKeys()); request.GetColumnar() {
		b.columns, reply.Found = make([]ColumnBuilder, len(request.GetFields())), make([]byte, (keys+7)/8)
	} else {
		reply.Rows = rowListKind.Make(arena, keys)[:0]
	}
	return b
}

// Add adds the next key's cells, one for each field and nil where it is missing. It keeps the cells'
// bytes, but not the list.
func (b *RowsBuilder) Add(exists bool, cells [][]byte) {
	b.count++
	if !b.request.GetColumnar() {
		b.reply.Rows = append(b.reply.Rows, b.newRow(exists, cells))
		return
	}
	if exists {
		b.reply.Found[(b.count-1)/8] |= 1 << ((b.count - 1) % 8)
	}
	for i := range b.columns {
		if b.count == 1 {
			// The first row is a guess at the rest, and a bounded one since no meter has seen it.
			const maxGuessBytes = 4096
			keys := len(b.request.GetKeys())
			b.columns[i].data = b.arena.Room(min(keys*(len(cells[i])+4), maxGuessBytes))
			b.columns[i].offsets = b.arena.Room(min(4*keys+4, maxGuessBytes))
		}
		b.columns[i].Append(cells[i])
	}
}

func (b *RowsBuilder) newRow(exists bool, cells [][]byte) *pb.FoundRow {
	row := rowKind.New(b.arena)
	if row.Exists = NewBool(exists); !exists {
		return row
	}
	size := 0
	for i, cell := range cells {
		if size += len(cell); cell == nil {
			row.Nulls = append(row.Nulls, uint32(i))
		}
	}
	if !b.request.GetBinary() {
		row.Values = b.textOf(cells, size)
	}
	if row.Values == nil {
		row.BinaryValues = fastpb.Blobs.Make(b.arena, len(cells))
		copy(row.BinaryValues, cells)
	}
	return row
}

// textOf returns nil unless every cell is UTF-8. They are if they are when joined, and none starts
// within a character.
func (b *RowsBuilder) textOf(cells [][]byte, size int) []string {
	const sharedBytes = 8 << 10
	if size > b.text.Cap()-b.text.Len() {
		b.text.Reset()
		b.text.Grow(max(size, min(sharedBytes, size*len(b.request.GetKeys()))))
	}
	for _, cell := range cells {
		if len(cell) > 0 && !utf8.RuneStart(cell[0]) {
			return nil
		}
		b.text.Write(cell)
	}
	joined := b.text.String()[b.text.Len()-size:]
	if !utf8.ValidString(joined) {
		return nil
	}
	values := fastpb.Strings.Make(b.arena, len(cells))
	for i, cell := range cells {
		values[i], joined = joined[:len(cell)], joined[len(cell):]
	}
	return values
}

// Finish completes the reply.
func (b *RowsBuilder) Finish() {
	for i := range b.columns {
		b.reply.Columns = append(b.reply.Columns, b.columns[i].Finish())
	}
}
