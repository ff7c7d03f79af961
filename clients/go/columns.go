package ingot

import (
	"encoding/binary"
	"time"

	pb "github.com/ingotdb/ingot/gen/ingot/v1"
)

// Column is one cell for each of some rows, in Apache Arrow's binary layout. The zero Column is
// empty. Fill it by its methods, or set its slices directly.
type Column struct {
	// Data is the cells' bytes, end to end.
	Data []byte
	// Offsets is one little-endian int32 more than there are rows, rising from 0 to len(Data).
	Offsets []byte
	// Validity is one bit a row, lowest first, 0 for null. Rows past its end are not null.
	Validity []byte
}

// Len returns the number of cells.
func (c *Column) Len() int { return max(len(c.Offsets)/4-1, 0) }

// Cell returns a row's bytes, which belong to the column.
func (c *Column) Cell(row int) []byte {
	bounds := binary.LittleEndian.Uint64(c.Offsets[4*row:])
	return c.Data[uint32(bounds) : bounds>>32 : bounds>>32]
}

// IsNull reports whether a row's cell is absent.
func (c *Column) IsNull(row int) bool {
	return row>>3 < len(c.Validity) && c.Validity[row>>3]>>(row&7)&1 == 0
}

// Append adds a cell.
func (c *Column) Append(cell []byte) {
	c.Data = append(c.Data, cell...)
	c.EndCell()
}

// AppendString adds a cell.
func (c *Column) AppendString(cell string) {
	c.Data = append(c.Data, cell...)
	c.EndCell()
}

// AppendNull adds an absent cell.
func (c *Column) AppendNull() {
	c.SetNull(c.Len())
	c.EndCell()
}

// SetNull marks a row's cell as absent, before or after it is appended.
func (c *Column) SetNull(row int) {
	for len(c.Validity) <= row>>3 {
		c.Validity = append(c.Validity, 0xff)
	}
	c.Validity[row>>3] &^= 1 << (row & 7)
}

// EndCell makes a cell of the bytes appended to Data since the last one.
func (c *Column) EndCell() {
	if len(c.Offsets) == 0 {
		c.Offsets = append(c.Offsets, 0, 0, 0, 0)
	}
	c.Offsets = binary.LittleEndian.AppendUint32(c.Offsets, uint32(len(c.Data)))
}

// Reset empties the column and keeps its memory.
func (c *Column) Reset() {
	c.Data, c.Offsets, c.Validity = c.Data[:0], c.Offsets[:0], c.Validity[:0]
}

func (c *Column) proto() *pb.Column {
	c.Validity = padUsed(c.Validity, (c.Len()+7)/8, 0xff)
	return &pb.Column{Data: c.Data, Offsets: c.Offsets, Validity: c.Validity}
}

func columnOf(c *pb.Column) Column {
	return Column{Data: c.GetData(), Offsets: c.GetOffsets(), Validity: c.GetValidity()}
}

// Columns is many rows, column by column.
type Columns struct {
	Keys Column
	// Values has one column for each field.
	Values []Column

	// These end after the last row that uses them.
	deletes, ttlsMs, deadlinesMs []byte
}

// Len returns the number of rows.
func (c *Columns) Len() int { return c.Keys.Len() }

// SetDelete makes a row delete its key. The row still has a cell, perhaps null, in every column.
func (c *Columns) SetDelete(row int) {
	c.deletes = pad(c.deletes, row>>3+1, 0)
	c.deletes[row>>3] |= 1 << (row & 7)
}

// SetTTL gives a row's key a TTL, rounded up to a millisecond. The server rejects the row unless it is positive.
func (c *Columns) SetTTL(row int, ttl time.Duration) {
	ms := ttl.Milliseconds()
	if ttl%time.Millisecond > 0 {
		ms++
	}
	c.ttlsMs = setMs(c.ttlsMs, row, ms)
}

// SetDeadline gives a row's key a deadline, instead of a TTL.
func (c *Columns) SetDeadline(row int, deadline time.Time) {
	c.deadlinesMs = setMs(c.deadlinesMs, row, deadline.UnixMilli())
}

func setMs(cells []byte, row int, ms int64) []byte {
	if ms == 0 {
		ms = -1 // On the wire 0 means none, and the key would live for ever.
	}
	cells = pad(cells, 8*row+8, 0)
	binary.LittleEndian.PutUint64(cells[8*row:], uint64(ms))
	return cells
}

// Reset removes every row and keeps the columns with their memory.
func (c *Columns) Reset() {
	c.Keys.Reset()
	for i := range c.Values {
		c.Values[i].Reset()
	}
	c.deletes, c.ttlsMs, c.deadlinesMs = c.deletes[:0], c.ttlsMs[:0], c.deadlinesMs[:0]
}

func (c *Columns) proto() *pb.Columns {
	rows := c.Len()
	c.deletes = padUsed(c.deletes, (rows+7)/8, 0)
	c.ttlsMs = padUsed(c.ttlsMs, 8*rows, 0)
	c.deadlinesMs = padUsed(c.deadlinesMs, 8*rows, 0)
	columns := &pb.Columns{
		RowCount: uint32(rows), Keys: c.Keys.proto(), Values: make([]*pb.Column, len(c.Values)),
		Deletes: c.deletes, KeyTtlsMs: c.ttlsMs, KeyDeadlinesMs: c.deadlinesMs,
	}
	for i := range c.Values {
		columns.Values[i] = c.Values[i].proto()
	}
	return columns
}

func pad(data []byte, size int, filler byte) []byte {
	for len(data) < size {
		data = append(data, filler)
	}
	return data
}

// padUsed gives an optional buffer the exact size that the wire wants, unless it is unused.
func padUsed(data []byte, size int, filler byte) []byte {
	if len(data) == 0 {
		return data
	}
	return pad(data, size, filler)[:size]
}
