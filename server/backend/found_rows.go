package backend

import (
	"encoding/binary"

	"google.golang.org/protobuf/encoding/protowire"

	pb "github.com/ingotdb/ingot/gen/ingot/v1"
	"github.com/ingotdb/ingot/proto/fastpb"
)

// The tags of GetRowsResponse.rows, and of FoundRow's fields.
const (
	rowsTag         = 1<<3 | byte(protowire.BytesType)
	existsTag       = 1<<3 | byte(protowire.VarintType)
	valuesTag       = 2<<3 | byte(protowire.BytesType)
	binaryValuesTag = 3<<3 | byte(protowire.BytesType)
	nullsTag        = 4<<3 | byte(protowire.BytesType)
)

// RowsBuilder builds the reply to a GetRows.
//
// Rows go straight to their encoding, which spares each cell a structure and a copy. The reply holds
// that as its unknown fields, so it can be sent, but has no Rows to look at.
type RowsBuilder struct {
	arena   *fastpb.Arena
	request *pb.GetRowsRequest
	reply   *pb.GetRowsResponse
	count   int
	columns []ColumnBuilder
	// rows is encoded, and nulls is scratch.
	rows, nulls []byte
}

// NewRowsBuilder starts to fill an empty reply.
func NewRowsBuilder(arena *fastpb.Arena, request *pb.GetRowsRequest, reply *pb.GetRowsResponse) *RowsBuilder {
	b := &RowsBuilder{arena: arena, request: request, reply: reply}
	if request.GetColumnar() {
		b.columns, reply.Found = make([]ColumnBuilder, len(request.GetFields())), make([]byte, (len(request.GetKeys())+7)/8)
	}
	return b
}

// Add copies the next key's cells, one for each field and nil where it is missing.
func (b *RowsBuilder) Add(exists bool, cells [][]byte) {
	b.count++
	if !b.request.GetColumnar() {
		b.addRow(exists, cells)
		return
	}
	if exists {
		b.reply.Found[(b.count-1)/8] |= 1 << ((b.count - 1) % 8)
	}
	for i := range b.columns {
		if b.count == 1 {
			b.columns[i].data, b.columns[i].offsets = b.guessRoom(len(cells[i]), len(cells)), b.guessRoom(4, len(cells))
		}
		b.columns[i].Append(cells[i])
	}
}

// guessRoom takes the first row's size in one of some parts as a guess at the rest. No meter has seen
// that, so it is bounded.
func (b *RowsBuilder) guessRoom(firstBytes, parts int) []byte {
	const maxGuessBytes = 16 << 10
	return b.arena.Room(min(len(b.request.GetKeys())*(firstBytes+firstBytes/4+4), maxGuessBytes/parts))
}

func (b *RowsBuilder) addRow(exists bool, cells [][]byte) {
	if !exists {
		b.rows = append(b.rows, rowsTag, 2, existsTag, 0)
		return
	}
	tag, size, nulls := valuesTag, 2, b.nulls[:0]
	if b.request.GetBinary() {
		tag = binaryValuesTag
	}
	for i, cell := range cells {
		if size += fieldBytes(cell); cell == nil {
			nulls = binary.AppendUvarint(nulls, uint64(i))
		} else if tag == valuesTag && !fastpb.IsText(cell) {
			tag = binaryValuesTag
		}
	}
	if len(nulls) > 0 {
		size += fieldBytes(nulls)
	}
	if b.rows == nil {
		b.rows = b.guessRoom(size, 1)
	}
	rows := append(binary.AppendUvarint(append(b.rows, rowsTag), uint64(size)), existsTag, 1)
	for _, cell := range cells {
		rows = append(binary.AppendUvarint(append(rows, tag), uint64(len(cell))), cell...)
	}
	if len(nulls) > 0 {
		rows, b.nulls = protowire.AppendBytes(append(rows, nullsTag), nulls), nulls
	}
	b.rows = rows
}

// fieldBytes is the encoded size of a field with one of the tags.
func fieldBytes(data []byte) int {
	if len(data) < 0x80 {
		return 2 + len(data)
	}
	return 1 + protowire.SizeBytes(len(data))
}

// Finish completes the reply.
func (b *RowsBuilder) Finish() {
	b.reply.ProtoReflect().SetUnknown(b.rows)
	for i := range b.columns {
		b.reply.Columns = append(b.reply.Columns, b.columns[i].Finish())
	}
}
