package table

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/ingotdb/ingot/cmd/ingot/internal/jsonstring"
)

// fewColumns is how many columns are kept from batch to batch whether or not they are in use.
const fewColumns = 64

// jsonReader reads objects, one a line, spread over lines or in an array. Each member name becomes
// a column when it is first seen.
type jsonReader struct {
	source    *textSource
	scanner   jsonScanner
	grid      grid
	origin    origin
	isInArray bool

	header  []string
	columns []jsonColumn
	byName  map[string]int
	// firstColumn and each column's next guess the order of members from the record before.
	firstColumn int
	members     []jsonMember
	record      int64 // counts attempts to read a record
	batchRecord int64 // its value when the last batch began
}

type jsonColumn struct {
	label      string // the name as it usually stands in the source, with its quotes and colon
	next       int
	lastRecord int64
}

type jsonMember struct {
	column int
	cell   span
}

func newJSONReader(source *textSource) *jsonReader {
	return &jsonReader{source: source, byName: map[string]int{}, origin: origin{
		name: source.name, lineEnd: source.lineEnd, rejectsSuffix: ".jsonl", appendReject: appendJSONReject,
	}}
}

func (r *jsonReader) names() []string { return nil }
func (r *jsonReader) skip([]bool)     {}

func (r *jsonReader) read(b *Batch) error {
	r.forgetIdleColumns()
	b.reset(&r.origin, r.header)
	err := r.source.readRows(b, &r.grid, r.cutRows)
	if errors.Is(err, io.EOF) && r.isInArray {
		return r.source.errorf("the file is cut short: its array is never closed")
	}
	return err
}

// forgetIdleColumns keeps a file whose names never repeat from widening without end.
func (r *jsonReader) forgetIdleColumns() {
	isIdle := func(column jsonColumn) bool { return column.lastRecord <= r.batchRecord }
	if len(r.columns) > fewColumns && slices.ContainsFunc(r.columns, isIdle) || len(r.columns) > MaxColumns/2 {
		r.forgetColumns()
	}
	r.batchRecord = r.record
}

func (r *jsonReader) forgetColumns() {
	r.header, r.columns = nil, r.columns[:0]
	clear(r.byName)
}

// cutRows adds the whole records of the batch's text, and returns where they end.
func (r *jsonReader) cutRows(b *Batch) (int, error) {
	s, check := &r.scanner, r.source.checkForRecords()
	s.text, s.length = b.text, len(b.text)-1
	start := s.skipSpace(0)
	for ; start < s.length && !b.isFull(); start = s.skipSpace(start) {
		if c := s.text[start]; c == ',' || c == '[' && !r.isInArray || c == ']' && r.isInArray {
			r.isInArray = r.isInArray != (c != ',')
			start++
			continue
		}
		end, cause := r.cutRecord(start)
		if len(s.text) != len(b.text) {
			b.text = s.text
		}
		if end >= 0 && !r.isInArray {
			// A stray brace must not make a row of the first part of a line.
			next := r.skipOnLine(end)
			if next == s.length && !r.source.isEnded {
				break
			}
			if c := s.text[next]; c != r.source.lineEnd && c != '\n' && c != '{' {
				end = s.fail(next, "the end of the line, or another record")
			}
		}
		if end < 0 {
			var err error
			if end, cause, err = r.recover(b, start); end < 0 {
				return start, err
			}
		} else if end == s.length && !r.source.isEnded && s.text[start] != '{' {
			break // A number may go on.
		}
		if len(r.header) > MaxColumns {
			if b.Rows > 0 {
				break // It may fit a batch of its own.
			}
			if len(r.members) < len(r.header) {
				r.forgetColumns()
				b.reset(&r.origin, nil)
				continue
			}
			r.forgetColumns()
			b.reset(&r.origin, nil)
			cause = fmt.Sprintf("has more than the limit of %d members", MaxColumns)
		}
		if check != nil {
			if textCause := check(s.text[start:end]); textCause != "" {
				cause = textCause
			}
		}
		r.addRow(b, span{uint32(start), uint32(end)}, cause)
		start = end
	}
	return start, nil
}

// skipOnLine passes over what may lie between two records on one line.
func (r *jsonReader) skipOnLine(position int) int {
	for text := r.scanner.text; text[position] != r.source.lineEnd && strings.IndexByte(" \t\r,", text[position]) >= 0; {
		position++
	}
	return position
}

func (r *jsonReader) addRow(b *Batch, record span, cause string) {
	if cause != "" {
		r.grid.addFault(b, record, cause)
		return
	}
	if len(r.header) > len(b.Columns) {
		r.grid.flush(b)
		b.widen(r.header)
	}
	cells := r.grid.nextOfNulls(b)
	for _, member := range r.members {
		cells[member.column] = member.cell
	}
	r.grid.hasNulls = r.grid.hasNulls || slices.Contains(cells, nullSpan)
	r.grid.add(b, record)
}

// cutRecord reads one value into r.members. It returns -1 if that is not JSON, and a cause if it is
// but makes no row.
func (r *jsonReader) cutRecord(position int) (end int, cause string) {
	s := &r.scanner
	r.members = r.members[:0]
	r.record++
	if s.text[position] != '{' {
		_, end = s.cell(position)
		return end, "is not a JSON object"
	}
	position = s.skipSpace(position + 1)
	previous, column := -1, r.firstColumn
	for isMore := s.text[position] != '}'; isMore; {
		if column < len(r.columns) && s.hasAt(position, r.columns[column].label) {
			position += len(r.columns[column].label)
		} else if position = s.name(position); position < 0 {
			return -1, ""
		} else if column = r.columnOf(s.unquoted); column < 0 {
			cause = "has a name that is not UTF-8, or is over 64 KiB"
		} else if previous < 0 {
			r.firstColumn = column
		} else {
			r.columns[previous].next = column
		}
		var cell span
		if cell, position = s.cell(s.skipSpace(position)); position < 0 {
			return -1, ""
		}
		if previous = column; column < 0 {
			column = 0
		} else {
			state := &r.columns[column]
			if state.lastRecord != r.record {
				r.members = append(r.members, jsonMember{column, cell})
			} else if cause == "" && r.header[column] != NoteColumn {
				cause = fmt.Sprintf("has the name %.60q twice", r.header[column])
			}
			state.lastRecord, column = r.record, state.next
		}
		if position, isMore = s.separator(position, '}'); position < 0 {
			return -1, ""
		}
	}
	return position + 1, cause
}

// columnOf returns a name's column, or -1 if it cannot have one. At the server, a bad name would
// fail its whole batch, not just its row.
func (r *jsonReader) columnOf(name []byte) int {
	if column, isKnown := r.byName[string(name)]; isKnown {
		return column
	}
	if len(name) > MaxNameBytes || !utf8.Valid(name) || len(r.header) > MaxColumns {
		return -1
	}
	column := len(r.header)
	r.header = append(r.header, string(name))
	r.byName[r.header[column]] = column
	r.columns = append(r.columns, jsonColumn{label: string(jsonstring.Append(nil, name)) + ":", next: column + 1})
	return column
}

// recover handles a record that is not JSON. Where records are lines, it is one bad row. Elsewhere
// nothing tells where the next record begins. Without an error, -1 asks for more text.
func (r *jsonReader) recover(b *Batch, start int) (end int, cause string, err error) {
	s := &r.scanner
	end = start + bytes.IndexByte(s.text[start:s.length+1], r.source.lineEnd)
	next := s.skipSpace(end)
	if !r.source.isEnded && max(s.failedAt, next) == s.length {
		return -1, "", nil
	}
	cause = "is not valid JSON: expected " + s.expected
	isSpread := s.text[start] == '{' && next < s.length && s.text[next] != '{' && s.failedAt > end ||
		len(bytes.TrimSpace(s.text[start:end])) == 1 && s.text[start] == '{'
	if !r.isInArray && !isSpread {
		return end, cause, nil
	}
	if s.failedAt == s.length {
		return -1, "", lineError{b.placeAt(start), "the record is cut short or " + cause}
	}
	return -1, "", lineError{b.placeAt(s.failedAt), cause}
}

// appendJSONReject writes a record on one line, with the note as its first member.
func appendJSONReject(dst []byte, b *Batch, row int, note string) []byte {
	dst = appendJSONNote(dst, note)
	members, isObject := bytes.CutPrefix(bytes.TrimSpace(b.record(row)), []byte("{"))
	if !isObject || !bytes.Equal(bytes.TrimSpace(members), []byte("}")) {
		dst = append(dst, ',')
	}
	for _, c := range members {
		if c != '\n' && c != '\r' {
			dst = append(dst, c)
		}
	}
	return append(dst, '\n')
}

func appendJSONNote(dst []byte, note string) []byte {
	return jsonstring.Append(append(dst, `{"`+NoteColumn+`":`...), []byte(note))
}
