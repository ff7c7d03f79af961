package rows

import (
	"encoding/binary"
	"fmt"

	"google.golang.org/protobuf/encoding/protowire"

	pb "github.com/ingotdb/ingot/gen/ingot/v1"
	"github.com/ingotdb/ingot/proto/fastpb"
	"github.com/ingotdb/ingot/server/backend"
	"github.com/ingotdb/ingot/server/internal/check"
	"github.com/ingotdb/ingot/server/internal/wire"
)

// Field numbers in import.proto. Rows go straight from their encoding into columns, because decoding
// each into a structure would cost more than storing it.
const (
	requestRows = 3

	rowKey          = 1
	rowValues       = 2
	rowBinaryValues = 3
	rowNulls        = 4
	rowKeyExpiry    = 5
	rowIsDelete     = 6
)

// DecodeRequest decodes all of a scanned import message but its rows, and reports whether it has any.
// The request is nil if the message has nothing else.
func DecodeRequest(message *wire.Message) (request *pb.ImportRowsRequest, hasRows bool, err error) {
	if message.Fault != nil {
		return nil, false, message.Fault
	}
	var field fastpb.Field
	for data := message.Data; len(data) > 0 && err == nil; {
		length := field.Next(data)
		if field.Number() == requestRows {
			hasRows = true
		} else {
			if request == nil {
				request = &pb.ImportRowsRequest{}
			}
			err = wire.DecodePart(data[:length], request, nil)
		}
		data = data[length:]
	}
	return request, hasRows, err
}

// CountBare counts the rows of a scanned import message that has nothing else. It returns 0 for any
// other, and for one with more than limit.
func CountBare(message *wire.Message, limit int) (count int) {
	if message.Fault != nil {
		return 0
	}
	var field fastpb.Field
	for data := message.Data; len(data) > 0; count++ {
		if data = data[field.Next(data):]; field.Number() != requestRows || count == limit {
			return 0
		}
	}
	return count
}

// FillFromRows makes a batch of the first rows of a scanned import message, and returns the rest of it.
func (b *Batch) FillFromRows(data []byte, rules *Rules) (rest []byte) {
	b.reset(rules)
	b.builder.reset(rules.Fields)
	var field fastpb.Field
	for limit := min(maxBatchRows, maxBatchCells/rules.Fields); len(data) > 0 && b.Count < limit; {
		data = data[field.Next(data):]
		if field.Number() == requestRows {
			b.addRow(field.Bytes)
		}
	}
	b.Keys = b.builder.keys.finish(b.Count)
	for i := range b.Values {
		b.Values[i] = b.builder.values[i].finish(b.Count)
	}
	if len(b.builder.deletes) > 0 {
		b.builder.deletes = extend(b.builder.deletes, bitmapBytes(b.Count))
		b.Deletes = b.builder.deletes
	}
	b.screen(rules)
	return data
}

func (b *Batch) addRow(data []byte) {
	row, columns := b.Count, b.builder.values
	b.Count++
	b.Outcomes = append(b.Outcomes, backend.RowPending)
	var (
		field            fastpb.Field
		key              []byte
		expiry           *pb.Expiry
		cells, textCells int
		isDelete, hasKey bool
	)
	for len(data) > 0 {
		length := field.NextShort(data)
		if length == 0 {
			length = field.Next(data)
		}
		data = data[length:]
		switch field.Number() {
		case rowKey:
			key, hasKey = field.Bytes, true
		case rowValues, rowBinaryValues:
			if cells < len(columns) {
				columns[cells].add(field.Bytes)
			}
			cells++
			if field.Number() == rowValues {
				textCells++
			}
		case rowNulls:
			b.addNulls(row, &field)
		case rowKeyExpiry:
			if expiry == nil {
				expiry = &pb.Expiry{}
			}
			if err := wire.DecodePart(field.Bytes, expiry, nil); err != nil {
				b.exclude(row, pb.RejectReason_REJECT_REASON_INVALID_EXPIRY, err.Error())
			}
		case rowIsDelete:
			isDelete = field.Varint != 0
		}
	}
	if b.builder.keys.add(key); !hasKey {
		b.builder.keys.nulls = setBit(b.builder.keys.nulls, row)
	}
	for i := cells; i < len(columns); i++ {
		columns[i].add(nil)
		columns[i].nulls = setBit(columns[i].nulls, row)
	}
	if isDelete {
		b.builder.deletes = setBit(b.builder.deletes, row)
	}
	switch {
	case textCells != 0 && textCells != cells:
		b.exclude(row, pb.RejectReason_REJECT_REASON_VALUE_COUNT, "it has both values and binary_values")
	case cells != len(columns) && (cells != 0 || !isDelete):
		b.exclude(row, pb.RejectReason_REJECT_REASON_VALUE_COUNT, fmt.Sprintf("its value count is %d, but the prepared field count is %d", cells, len(columns)))
	case expiry != nil:
		b.deadlines = extend(b.deadlines, row+1)
		var err error
		if b.deadlines[row], err = check.RowDeadlineMs(expiry, b.BaseMs); err != nil {
			b.exclude(row, pb.RejectReason_REJECT_REASON_INVALID_EXPIRY, err.Error())
		}
	}
}

func (b *Batch) addNulls(row int, field *fastpb.Field) {
	if field.Type() == protowire.VarintType {
		b.addNull(row, field.Varint)
		return
	}
	for packed := field.Bytes; len(packed) > 0; {
		index, length := protowire.ConsumeVarint(packed)
		if length < 0 {
			b.exclude(row, pb.RejectReason_REJECT_REASON_VALUE_COUNT, "its nulls are malformed")
			return
		}
		b.addNull(row, index)
		packed = packed[length:]
	}
}

func (b *Batch) addNull(row int, index uint64) {
	if columns := b.builder.values; index < uint64(len(columns)) {
		columns[index].nulls = setBit(columns[index].nulls, row)
	} else if b.Outcomes[row] == backend.RowPending {
		b.exclude(row, pb.RejectReason_REJECT_REASON_VALUE_COUNT, fmt.Sprintf("it has a null at index %d, but the prepared field count is %d", index, len(columns)))
	}
}

// builder holds the memory of a batch that is made from rows.
type builder struct {
	keys    columnBuilder
	values  []columnBuilder
	deletes []byte
}

// keptBytes is the most that a stream keeps of one batch's cells for the next.
const keptBytes = 8 << 20

func (b *builder) reset(fields int) {
	kept := b.keys.reset()
	b.values = resize(b.values, fields)
	for i := range b.values {
		kept += b.values[i].reset()
	}
	b.deletes = b.deletes[:0]
	if kept > keptBytes {
		*b = builder{}
		b.reset(fields)
	}
}

type columnBuilder struct {
	data, offsets []byte
	// nulls reaches only as far as the last null.
	nulls []byte
}

// reset returns how much memory the column keeps for cells.
func (c *columnBuilder) reset() int {
	c.data, c.offsets, c.nulls = c.data[:0], append(c.offsets[:0], 0, 0, 0, 0), c.nulls[:0]
	return cap(c.data)
}

func (c *columnBuilder) add(cell []byte) {
	c.data = append(c.data, cell...)
	c.offsets = binary.LittleEndian.AppendUint32(c.offsets, uint32(len(c.data)))
}

func (c *columnBuilder) finish(rows int) backend.Column {
	column := backend.Column{Data: c.data, Offsets: c.offsets}
	if len(c.nulls) > 0 {
		c.nulls = extend(c.nulls, bitmapBytes(rows))
		for i := range c.nulls {
			c.nulls[i] = ^c.nulls[i]
		}
		column.Validity = c.nulls
	}
	return column
}

func setBit(bits []byte, index int) []byte {
	bits = extend(bits, index/8+1)
	bits[index/8] |= 1 << (index % 8)
	return bits
}
