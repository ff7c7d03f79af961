package backend

import (
	"encoding/binary"
	"math"
	"slices"
	"unicode/utf8"

	"google.golang.org/protobuf/types/known/durationpb"
	"google.golang.org/protobuf/types/known/timestamppb"

	pb "github.com/ingotdb/ingot/gen/ingot/v1"
)

// Bytes returns a request's value.
func Bytes(value *pb.Value) []byte {
	if text, ok := value.GetKind().(*pb.Value_Text); ok {
		return []byte(text.Text)
	}
	return value.GetBinary()
}

// FieldBytes returns a request field's value.
func FieldBytes(field *pb.Field) []byte {
	if text, ok := field.GetValue().(*pb.Field_Text); ok {
		return []byte(text.Text)
	}
	return field.GetBinary()
}

// NewValue makes a reply's value, as text if that is wanted and possible. Nil data gives nil.
func NewValue(data []byte, asBinary bool) *pb.Value {
	if data == nil {
		return nil
	}
	return new(valueRoom).fill(data, asBinary)
}

// valueRoom and fieldRoom keep a message with its parts, which saves an allocation for each.
type valueRoom struct {
	value  pb.Value
	binary pb.Value_Binary
}

func (r *valueRoom) fill(data []byte, asBinary bool) *pb.Value {
	switch {
	case data == nil:
	case asBinary || !utf8.Valid(data):
		r.binary.Binary, r.value.Kind = data, &r.binary
	default:
		r.value.Kind = &pb.Value_Text{Text: string(data)}
	}
	return &r.value
}

// NewValues makes a reply's list of values, in which nil data gives an empty one.
func NewValues(data [][]byte, asBinary bool) []*pb.Value {
	values, room := make([]*pb.Value, len(data)), make([]valueRoom, len(data))
	for i := range data {
		values[i] = room[i].fill(data[i], asBinary)
	}
	return values
}

type fieldRoom struct {
	field  pb.Field
	name   string
	binary pb.Field_Binary
}

func (r *fieldRoom) fill(name string, data []byte, asBinary bool) *pb.Field {
	r.name, r.field.Name = name, &r.name
	switch {
	case data == nil:
	case asBinary || !utf8.Valid(data):
		r.binary.Binary, r.field.Value = data, &r.binary
	default:
		r.field.Value = &pb.Field_Text{Text: string(data)}
	}
	return &r.field
}

// NewField makes a reply's field. Nil data leaves the value unset.
func NewField(name string, data []byte, asBinary bool) *pb.Field {
	return new(fieldRoom).fill(name, data, asBinary)
}

// NewFields makes a reply's list of fields.
func NewFields(count int, at func(i int) (name string, data []byte), asBinary bool) []*pb.Field {
	fields, room := make([]*pb.Field, count), make([]fieldRoom, count)
	for i := range fields {
		name, data := at(i)
		fields[i] = room[i].fill(name, data, asBinary)
	}
	return fields
}

// Milliseconds converts a valid duration. A positive one below a millisecond rounds up.
func Milliseconds(d *durationpb.Duration) int64 {
	if d.GetSeconds() == 0 && d.GetNanos() > 0 {
		return max(int64(d.GetNanos())/1e6, 1)
	}
	return d.GetSeconds()*1000 + int64(d.GetNanos())/1e6
}

// DeadlineMs returns the time, in milliseconds since 1970, that an expiry names. It is false for an
// expiry that names none.
func DeadlineMs(expiry *pb.Expiry, nowMs int64) (int64, bool) {
	switch kind := expiry.GetKind().(type) {
	case *pb.Expiry_Ttl:
		return nowMs + Milliseconds(kind.Ttl), true
	case *pb.Expiry_At:
		return kind.At.GetSeconds()*1000 + int64(kind.At.GetNanos())/1e6, true
	}
	return 0, false
}

// NewLifetime describes a key or field whose deadline is 0 for none.
func NewLifetime(exists bool, deadlineMs, nowMs int64) *pb.Lifetime {
	switch {
	case !exists:
		return &pb.Lifetime{State: pb.LifetimeState_LIFETIME_STATE_MISSING}
	case deadlineMs == 0:
		return &pb.Lifetime{State: pb.LifetimeState_LIFETIME_STATE_PERSISTENT}
	}
	left := max(deadlineMs-nowMs, 0)
	return &pb.Lifetime{
		State: pb.LifetimeState_LIFETIME_STATE_EXPIRING,
		Ttl:   &durationpb.Duration{Seconds: left / 1000, Nanos: int32(left % 1000 * 1e6)},
		At:    &timestamppb.Timestamp{Seconds: deadlineMs / 1000, Nanos: int32(deadlineMs % 1000 * 1e6)},
	}
}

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
		b.Grow(b.lastCells, b.lastBytes+b.lastBytes/8)
		b.offsets = append(b.offsets, 0, 0, 0, 0)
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

// Grow makes room for cells of a total size.
func (b *ColumnBuilder) Grow(cells, bytes int) {
	b.data, b.offsets = slices.Grow(b.data, bytes), slices.Grow(b.offsets, 4*cells+4)
}

// RowsBuilder builds the reply to a GetRows.
type RowsBuilder struct {
	request *pb.GetRowsRequest
	reply   pb.GetRowsResponse
	columns []ColumnBuilder
	count   int
	// rows and cells are room for the next rows.
	rows  []pb.FoundRow
	cells [][]byte
}

// NewRowsBuilder starts a reply.
func NewRowsBuilder(request *pb.GetRowsRequest) *RowsBuilder {
	b := &RowsBuilder{request: request}
	if request.GetColumnar() {
		b.columns = make([]ColumnBuilder, len(request.GetFields()))
		b.reply.Found = make([]byte, (len(request.GetKeys())+7)/8)
	} else {
		b.reply.Rows, b.rows = make([]*pb.FoundRow, 0, len(request.GetKeys())), make([]pb.FoundRow, len(request.GetKeys()))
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
		if keys := len(b.request.GetKeys()); b.count == 1 {
			b.columns[i].Grow(keys, min(keys*(len(cells[i])+4), 4096))
		}
		b.columns[i].Append(cells[i])
	}
}

var found, notFound = true, false

func (b *RowsBuilder) newRow(exists bool, cells [][]byte) *pb.FoundRow {
	row, asBinary := &b.rows[b.count-1], b.request.GetBinary()
	if row.Exists = &notFound; !exists {
		return row
	}
	row.Exists = &found
	for i, cell := range cells {
		if asBinary = asBinary || !utf8.Valid(cell); cell == nil {
			row.Nulls = append(row.Nulls, uint32(i))
		}
	}
	if asBinary {
		if len(b.cells) < len(cells) {
			const rowsAtOnce = 32
			b.cells = make([][]byte, len(cells)*min(len(b.rows)-b.count+1, rowsAtOnce))
		}
		row.BinaryValues, b.cells = b.cells[:len(cells):len(cells)], b.cells[len(cells):]
		copy(row.BinaryValues, cells)
		return row
	}
	row.Values = make([]string, len(cells))
	for i, cell := range cells {
		row.Values[i] = string(cell)
	}
	return row
}

// Finish returns the reply.
func (b *RowsBuilder) Finish() *pb.GetRowsResponse {
	for i := range b.columns {
		b.reply.Columns = append(b.reply.Columns, b.columns[i].Finish())
	}
	return &b.reply
}
