// Package rows turns both forms of an import message into the batches that a backend applies, finds
// the bad rows among them, and turns exported columns back into rows.
package rows

import (
	"encoding/binary"
	"fmt"
	"slices"
	"unicode/utf8"

	"github.com/ingotdb/ingot/engine/number"
	pb "github.com/ingotdb/ingot/gen/ingot/v1"
	"github.com/ingotdb/ingot/server/backend"
)

// A message of any size is applied in batches within these bounds, which keeps the memory that is
// spent per row small, and lets an import stop soon after it is told to.
const (
	maxBatchRows  = 1 << 16
	maxBatchCells = 1 << 20
)

// Rules is what decides whether a row is good.
type Rules struct {
	Fields int
	// Versioned means that rows need an integer at VersionField, which is -1 if no such field is prepared.
	Versioned    bool
	VersionField int
	// BaseMs is the time that TTLs count from.
	BaseMs int64
	// DeadlineMs is for rows without their own, or 0.
	DeadlineMs int64
}

// Problem is why a row is left out.
type Problem struct {
	Reason  pb.RejectReason
	Message string
}

// Batch is some rows of a message. Its memory is used again for the next batch.
type Batch struct {
	backend.RowBatch
	// Outcomes has RowExcluded for each bad row, and RowPending for the others.
	Outcomes []backend.RowOutcome

	problems  map[int]Problem
	deadlines []int64
	hasCell   []byte
	builder   builder
}

// Problem tells why a row was not applied, given its outcome.
func (b *Batch) Problem(row int) Problem {
	switch b.Outcomes[row] {
	case backend.RowWrongType:
		return Problem{pb.RejectReason_REJECT_REASON_WRONG_TYPE, "its key holds something other than a hash"}
	case backend.RowBadStoredVersion:
		return Problem{pb.RejectReason_REJECT_REASON_INVALID_VERSION, "the stored version is not an integer"}
	}
	return b.problems[row]
}

func (b *Batch) reset(rules *Rules) {
	b.Count, b.BaseMs, b.AllOrNone = 0, rules.BaseMs, false
	b.Values = resize(b.Values, rules.Fields)
	b.Outcomes, b.deadlines = b.Outcomes[:0], b.deadlines[:0]
	b.Deletes, b.DeadlinesMs = nil, nil
	if len(b.problems) > 0 {
		b.problems = nil
	}
}

// exclude marks a row as bad. Its first problem is the one reported.
func (b *Batch) exclude(row int, reason pb.RejectReason, message string) {
	if b.Outcomes[row] == backend.RowExcluded {
		return
	}
	if b.problems == nil {
		b.problems = map[int]Problem{}
	}
	b.Outcomes[row], b.problems[row] = backend.RowExcluded, Problem{reason, message}
}

// screen applies the rules that both forms share. Each is a tight loop over one column, and most
// are skipped outright for ordinary data.
func (b *Batch) screen(rules *Rules) {
	b.screenKeys()
	b.screenNulls()
	if rules.Versioned {
		b.screenVersions(rules.VersionField)
	}
	if len(b.deadlines) == 0 && rules.DeadlineMs == 0 {
		return
	}
	b.DeadlinesMs = extend(b.deadlines, b.Count)
	b.deadlines = b.DeadlinesMs
	for row, deadline := range b.DeadlinesMs {
		if deadline == 0 {
			b.DeadlinesMs[row] = rules.DeadlineMs
		}
	}
}

func (b *Batch) screenKeys() {
	keys := &b.Keys
	allText := utf8.Valid(keys.Data)
	for row := range b.Count {
		bounds := binary.LittleEndian.Uint64(keys.Offsets[4*row:])
		start, end := int(uint32(bounds)), int(bounds>>32)
		// Valid text that is cut between characters is valid on both sides of the cut.
		allText = allText && (end == len(keys.Data) || utf8.RuneStart(keys.Data[end]))
		switch {
		case keys.IsNull(row):
			b.exclude(row, pb.RejectReason_REJECT_REASON_INVALID_KEY, "its key is missing")
		case end-start > backend.MaxNameBytes:
			b.exclude(row, pb.RejectReason_REJECT_REASON_LIMIT_EXCEEDED, fmt.Sprintf("its key has %d bytes, and the limit is 64 KiB", end-start))
		case !allText && !utf8.Valid(keys.Data[start:end]):
			b.exclude(row, pb.RejectReason_REJECT_REASON_INVALID_KEY, "its key is not valid UTF-8")
		}
	}
}

func (b *Batch) screenNulls() {
	for i := range b.Values {
		if len(b.Values[i].Validity) == 0 {
			return
		}
	}
	b.hasCell = extend(b.hasCell[:0], bitmapBytes(b.Count))
	for i := range b.Values {
		for j, bits := range b.Values[i].Validity {
			b.hasCell[j] |= bits
		}
	}
	for row := range b.Count {
		if b.hasCell[row>>3]>>(row&7)&1 == 0 && !b.IsDelete(row) {
			b.exclude(row, pb.RejectReason_REJECT_REASON_ALL_NULL, "it has nothing but nulls")
		}
	}
}

func (b *Batch) screenVersions(field int) {
	for row := range b.Count {
		if field < 0 {
			b.exclude(row, pb.RejectReason_REJECT_REASON_INVALID_VERSION, "the version field is not among the prepared fields")
		} else if b.Values[field].IsNull(row) {
			b.exclude(row, pb.RejectReason_REJECT_REASON_INVALID_VERSION, "it has no version")
		} else if _, err := number.ParseInt(b.Values[field].Cell(row)); err != nil {
			b.exclude(row, pb.RejectReason_REJECT_REASON_INVALID_VERSION, "its version is not an integer")
		}
	}
}

func bitmapBytes(rows int) int { return (rows + 7) / 8 }

// resize sets a slice's length, and keeps whatever its memory holds.
func resize[T any](slice []T, length int) []T {
	return slices.Grow(slice[:0], length)[:length]
}

// extend pads a slice with zeros to at least the given length.
func extend[T any](slice []T, length int) []T {
	return append(slice, make([]T, max(length-len(slice), 0))...)
}
