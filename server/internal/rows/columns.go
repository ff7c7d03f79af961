package rows

import (
	"encoding/binary"
	"errors"
	"fmt"

	pb "github.com/ingotdb/ingot/gen/ingot/v1"
	"github.com/ingotdb/ingot/server/backend"
)

// CheckColumns checks the layout of a message's columns, after which no cell can lie out of range.
func CheckColumns(columns *pb.Columns, fields int) error {
	if err := checkColumns(columns, fields); err != nil {
		return backend.Errorf(pb.ErrorReason_ERROR_REASON_INVALID_REQUEST, "columns.%v", err)
	}
	return nil
}

func checkColumns(columns *pb.Columns, fields int) error {
	// Each row takes four bytes of offsets, so no larger count can be right; nor can this one overflow.
	if columns.RowCount > backend.MaxMessageBytes/4 {
		return fmt.Errorf("row_count is %d, which is more than a message can hold", columns.RowCount)
	}
	count := int(columns.RowCount)
	if len(columns.Values) != fields {
		return fmt.Errorf("values has %d columns, but %d fields are prepared", len(columns.Values), fields)
	}
	if err := checkColumn(columns.Keys, count); err != nil {
		return fmt.Errorf("keys: %w", err)
	}
	for i, column := range columns.Values {
		if err := checkColumn(column, count); err != nil {
			return fmt.Errorf("values[%d]: %w", i, err)
		}
	}
	return errors.Join(
		checkOptional("deletes", columns.Deletes, bitmapBytes(count)),
		checkOptional("key_ttls_ms", columns.KeyTtlsMs, 8*count),
		checkOptional("key_deadlines_ms", columns.KeyDeadlinesMs, 8*count))
}

func checkColumn(column *pb.Column, count int) error {
	offsets := column.GetOffsets()
	if len(offsets) != 4*(count+1) {
		return fmt.Errorf("offsets has %d bytes, but %d rows need %d", len(offsets), count, 4*(count+1))
	}
	if first := offsetAt(offsets, 0); first != 0 {
		return fmt.Errorf("offsets start at %d, not at 0", int32(first))
	}
	var previous uint32
	for rest := offsets; len(rest) >= 4; rest = rest[4:] {
		offset := binary.LittleEndian.Uint32(rest)
		if offset < previous {
			return fmt.Errorf("offsets are out of order or range at index %d: %d follows %d",
				(len(offsets)-len(rest))/4, int32(offset), int32(previous))
		}
		previous = offset
	}
	if int64(previous) != int64(len(column.Data)) {
		return fmt.Errorf("offsets end at %d, but data has %d bytes", int32(previous), len(column.Data))
	}
	return checkOptional("validity", column.Validity, bitmapBytes(count))
}

func checkOptional(name string, data []byte, want int) error {
	if len(data) != 0 && len(data) != want {
		return fmt.Errorf("%s has %d bytes, but must have %d or none", name, len(data), want)
	}
	return nil
}

func offsetAt(offsets []byte, row int) uint32 { return binary.LittleEndian.Uint32(offsets[4*row:]) }

// FillFromColumns makes a batch of checked columns, starting at a row where the last batch ended.
// The batch points into them.
func (b *Batch) FillFromColumns(columns *pb.Columns, from int, rules *Rules) {
	b.reset(rules)
	to := min(from+maxBatchRows, int(columns.RowCount))
	b.Count = to - from
	b.Outcomes = extend(b.Outcomes, b.Count)
	b.Keys = sliceColumn(columns.Keys, from, to)
	for i, column := range columns.Values {
		b.Values[i] = sliceColumn(column, from, to)
	}
	b.Deletes = sliceBits(columns.Deletes, from, to)
	if len(columns.KeyTtlsMs)+len(columns.KeyDeadlinesMs) > 0 {
		b.readDeadlines(columns, from)
	}
	b.screen(rules)
}

func (b *Batch) readDeadlines(columns *pb.Columns, from int) {
	b.deadlines = extend(b.deadlines, b.Count)
	for row := range b.Count {
		ttl, at := int64At(columns.KeyTtlsMs, from+row), int64At(columns.KeyDeadlinesMs, from+row)
		switch {
		case ttl != 0 && at != 0:
			b.exclude(row, pb.RejectReason_REJECT_REASON_INVALID_EXPIRY, "it has both a TTL and a deadline")
		case ttl < 0 || at < 0:
			b.exclude(row, pb.RejectReason_REJECT_REASON_INVALID_EXPIRY, "its TTL or deadline is negative")
		case ttl > backend.MaxDeadlineMs-b.BaseMs || at > backend.MaxDeadlineMs:
			b.exclude(row, pb.RejectReason_REJECT_REASON_INVALID_EXPIRY, "its deadline is past the limit of 2^46-1 ms after 1970")
		case ttl != 0:
			b.deadlines[row] = b.BaseMs + ttl
		default:
			b.deadlines[row] = at
		}
	}
}

func int64At(column []byte, row int) int64 {
	if len(column) == 0 {
		return 0
	}
	return int64(binary.LittleEndian.Uint64(column[8*row:]))
}

// sliceColumn takes some rows of a column. The first is a multiple of 8.
func sliceColumn(column *pb.Column, from, to int) backend.Column {
	start := offsetAt(column.Offsets, from)
	offsets := column.Offsets[4*from : 4*(to+1)]
	if start != 0 {
		rebased := make([]byte, 0, len(offsets))
		for row := from; row <= to; row++ {
			rebased = binary.LittleEndian.AppendUint32(rebased, offsetAt(column.Offsets, row)-start)
		}
		offsets = rebased
	}
	return backend.Column{
		Data:     column.Data[start:offsetAt(column.Offsets, to)],
		Offsets:  offsets,
		Validity: sliceBits(column.Validity, from, to),
	}
}

func sliceBits(bits []byte, from, to int) []byte {
	if len(bits) == 0 {
		return nil
	}
	return bits[from/8 : bitmapBytes(to)]
}
