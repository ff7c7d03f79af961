// Package table reads CSV, JSON and Parquet files as batches of text columns in Apache Arrow's
// binary layout, which is what the import stream carries. Batches are reused, so reading allocates
// nothing per row, and memory does not grow with the file.
package table

import (
	"bytes"
	"fmt"
)

const (
	// batchBytes is about how much of a file one batch holds. With offsets in place of
	// delimiters, that makes a message of just under 1 MiB.
	batchBytes = 768 << 10
	// batchCells bounds a batch of mostly empty cells, each of which still costs an offset.
	batchCells = 256 << 10
	// maxRecordBytes is the limit on one CSV or JSON record.
	maxRecordBytes = 32 << 20
	// MaxColumns is the limit on the columns of one record.
	MaxColumns = 16_384
	// MaxNameBytes is the server's limit on a key or a field's name.
	MaxNameBytes = 64 << 10
	// NoteColumn holds the place and cause in a file of rejected rows. It is never data.
	NoteColumn = "_ingot_reject"
)

// Batch is consecutive rows of one file.
type Batch struct {
	// Names has one name for each column. It is never changed in place.
	Names   []string
	Columns []Column
	Rows    int
	// Faults are the rows that could not be read, in order. All their cells are null.
	Faults []Fault

	maxRows      int
	isRowPerLine bool
	origin       *origin
	text         []byte // the source text, then cells that had to be rewritten
	records      []span // each row's place in text
	first        int64  // the line on which text begins or, without text, the number of the first row
	// Places are asked for in order, so counting lines carries on from the last one.
	countedBytes int
	countedLines int64
}

// Fault says why a row could not be read.
type Fault struct {
	Row   int
	Cause string
}

// origin is what the batches of one file share.
type origin struct {
	name    string
	lineEnd byte // 0 for a file without lines
	// A file of rejected rows begins with rejectsHeader and has one appendReject for each row.
	rejectsHeader string
	rejectsSuffix string
	appendReject  func(dst []byte, b *Batch, row int, note string) []byte
}

func (b *Batch) reset(from *origin, names []string) {
	b.origin, b.Rows, b.isRowPerLine = from, 0, false
	b.Faults, b.records = b.Faults[:0], b.records[:0]
	b.countedBytes, b.countedLines = 0, 0
	b.Columns = b.Columns[:0]
	b.widen(names)
}

// widen adds a column for each new name, null in the rows so far.
func (b *Batch) widen(names []string) {
	b.Names = names
	for i := len(b.Columns); i < len(names); i++ {
		if i < cap(b.Columns) {
			b.Columns = b.Columns[:i+1]
		} else {
			b.Columns = append(b.Columns, Column{})
		}
		b.Columns[i].Reset()
		for range b.Rows {
			b.Columns[i].AppendNull()
		}
	}
}

func (b *Batch) isFull() bool {
	return b.Rows >= b.maxRows || b.Rows*max(4, len(b.Columns)) >= batchCells
}

// Outline returns a small copy that is good for Place alone, or nil if that takes the whole batch.
func (b *Batch) Outline() *Batch {
	if b.origin.lineEnd != 0 && !b.isRowPerLine {
		return nil
	}
	return &Batch{Rows: b.Rows, origin: b.origin, first: b.first, isRowPerLine: b.isRowPerLine}
}

// Bytes returns about how much memory the batch holds on to.
func (b *Batch) Bytes() int {
	size := cap(b.text) + 8*cap(b.records)
	for _, column := range b.Columns[:cap(b.Columns)] {
		size += cap(column.Data) + cap(column.Offsets)
	}
	return size
}

// Place names where a row is, as in "line 7 of users.csv".
func (b *Batch) Place(row int) string {
	if b.origin.lineEnd == 0 {
		return fmt.Sprintf("row %d of %s", b.first+int64(row), b.origin.name)
	}
	if b.isRowPerLine {
		return fmt.Sprintf("line %d of %s", b.first+int64(row), b.origin.name)
	}
	return b.placeAt(int(b.records[row].start))
}

func (b *Batch) placeAt(position int) string {
	return fmt.Sprintf("line %d of %s", b.lineAt(position), b.origin.name)
}

func (b *Batch) lineAt(position int) int64 {
	if position < b.countedBytes {
		b.countedBytes, b.countedLines = 0, 0
	}
	b.countedLines += int64(bytes.Count(b.text[b.countedBytes:position], []byte{b.origin.lineEnd}))
	b.countedBytes = position
	return b.first + b.countedLines
}

func (b *Batch) record(row int) []byte {
	return b.text[b.records[row].start:b.records[row].end]
}

// RejectsLayout returns how a file of this batch's rejected rows begins, and the suffix that its
// name should have. Batches with the same layout can share a file.
func (b *Batch) RejectsLayout() (header, suffix string) {
	return b.origin.rejectsHeader, b.origin.rejectsSuffix
}

// AppendReject appends a row as its file had it, with the note in NoteColumn.
func (b *Batch) AppendReject(dst []byte, row int, note string) []byte {
	return b.origin.appendReject(dst, b, row, note)
}
