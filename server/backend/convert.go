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
	switch {
	case data == nil:
		return nil
	case asBinary || !utf8.Valid(data):
		both := &struct { // One allocation instead of two.
			value pb.Value
			kind  pb.Value_Binary
		}{kind: pb.Value_Binary{Binary: data}}
		both.value.Kind = &both.kind
		return &both.value
	}
	return &pb.Value{Kind: &pb.Value_Text{Text: string(data)}}
}

// NewValues makes a reply's list of values, in which nil data gives an empty one.
func NewValues(data [][]byte, asBinary bool) []*pb.Value {
	values := make([]*pb.Value, len(data))
	for i := range data {
		if values[i] = NewValue(data[i], asBinary); values[i] == nil {
			values[i] = &pb.Value{}
		}
	}
	return values
}

// NewField makes a reply's field. Nil data leaves the value unset.
func NewField(name string, data []byte, asBinary bool) *pb.Field {
	all := &struct {
		field  pb.Field
		name   string
		binary pb.Field_Binary
	}{name: name}
	all.field.Name = &all.name
	switch {
	case data == nil:
	case asBinary || !utf8.Valid(data):
		all.binary.Binary, all.field.Value = data, &all.binary
	default:
		all.field.Value = &pb.Field_Text{Text: string(data)}
	}
	return &all.field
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
}

// NewRowsBuilder starts a reply.
func NewRowsBuilder(request *pb.GetRowsRequest) *RowsBuilder {
	b := &RowsBuilder{request: request}
	if request.GetColumnar() {
		b.columns = make([]ColumnBuilder, len(request.GetFields()))
		b.reply.Found = make([]byte, (len(request.GetKeys())+7)/8)
	}
	return b
}

// Add adds the next key's cells, one for each field and nil where it is missing. It keeps the cells'
// bytes, but not the list.
func (b *RowsBuilder) Add(exists bool, cells [][]byte) {
	b.count++
	if !b.request.GetColumnar() {
		b.reply.Rows = append(b.reply.Rows, newFoundRow(exists, cells, b.request.GetBinary()))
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

func newFoundRow(exists bool, cells [][]byte, asBinary bool) *pb.FoundRow {
	row := &pb.FoundRow{Exists: &exists}
	if !exists {
		return row
	}
	for i, cell := range cells {
		if asBinary = asBinary || !utf8.Valid(cell); cell == nil {
			row.Nulls = append(row.Nulls, uint32(i))
		}
	}
	if asBinary {
		row.BinaryValues = slices.Clone(cells)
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
