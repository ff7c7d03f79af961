package table

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
)

const (
	strayQuoteCause    = "has a stray quote; keep such cells as written with --quotes loose, or use --quotes none if no cell is quoted"
	unclosedQuoteCause = "a quote opens a cell and is never closed; use --quotes none if no cell is quoted"
	runawayQuoteCause  = "a stray quote leaves it unclear on which line this row ends; mend it, or use --quotes none if no cell is quoted"
)

// csvReader reads delimited text. Where encoding/csv accepts a file it gives the same cells, except
// that it keeps CRLF inside quotes and passes over rows of bare delimiters.
type csvReader struct {
	source  *textSource
	scanner csvScanner
	grid    grid
	origin  origin

	header []string
	// width also counts the nameless columns that spreadsheets leave at the end.
	width   int
	isLoose bool
	null    *string
}

func (r *csvReader) names() []string     { return r.header }
func (r *csvReader) skip(columns []bool) { r.grid.skipped = columns }

func (r *csvReader) read(b *Batch) error {
	b.reset(&r.origin, r.header)
	return r.source.readRows(b, &r.grid, r.cutRows)
}

// cutRows adds the whole records of the batch's text, and returns where they end.
func (r *csvReader) cutRows(b *Batch) (int, error) {
	s, check := &r.scanner, r.source.checkForRecords()
	s.index(b.text)
	mayBePlain := check == nil && !s.isPadded && r.width == len(r.header)
	start, untilPlain := 0, 0
	for start < s.length && !b.isFull() {
		if untilPlain--; mayBePlain && untilPlain < 0 {
			if next := r.cutPlainRows(b, start); next != start {
				start = next
				continue
			}
			untilPlain = 8 // Quotes come in runs, if not on every row.
		}
		cells := r.grid.next(b, r.width)
		count, end, flaw := s.cut(cells, start)
		if end == s.length && !r.source.isEnded {
			break
		}
		if len(s.text) != len(b.text) {
			b.text = s.text
		}
		record := span{uint32(start), uint32(end)}
		var cause string
		switch {
		case flaw == quotesSound && s.isBlank(start, end):
			start = end + 1
			continue
		case flaw == quoteUnclosed:
			return start, lineError{b.placeAt(start), unclosedQuoteCause}
		case flaw == quoteStray && bytes.IndexByte(s.text[start:end], s.lineEnd) >= 0:
			return start, lineError{b.placeAt(start), runawayQuoteCause}
		case flaw == quoteStray && !r.isLoose:
			cause = strayQuoteCause
		case count != len(r.header):
			cause = r.checkWidth(cells, count)
		}
		if cause == "" && check != nil {
			cause = check(s.text[start:end])
		}
		if cause != "" {
			r.grid.addFault(b, record, cause)
		} else {
			if r.null != nil {
				r.markNulls(cells[:len(r.header)])
			}
			r.grid.add(b, record)
		}
		start = end + 1
	}
	return min(start, s.length), nil
}

// cutPlainRows adds some rows, as long as they need no checks, and returns where they end.
func (r *csvReader) cutPlainRows(b *Batch, start int) int {
	rows := min(b.maxRows-b.Rows, max(16, gridCells/r.width))
	cells := r.grid.next(b, rows*r.width)
	b.records = slices.Grow(b.records, rows)
	if rows = r.scanner.cutPlain(cells, b.records[b.Rows:b.Rows+rows], r.width, start); rows == 0 {
		return start
	}
	if r.null != nil {
		r.markNulls(cells[:rows*r.width])
	}
	r.grid.keep(b, rows)
	return int(b.records[b.Rows-1].end) + 1
}

// checkWidth returns why a row of another width than the names is bad, or "" if all that it adds is
// empty cells in nameless columns.
func (r *csvReader) checkWidth(cells []span, count int) string {
	if count < len(r.header) || count > r.width {
		if count == 1 {
			return fmt.Sprintf("has 1 cell where the header has %d", len(r.header))
		}
		return fmt.Sprintf("has %d cells where the header has %d", count, len(r.header))
	}
	for i := len(r.header); i < count; i++ {
		if cells[i].start != cells[i].end {
			return fmt.Sprintf("has a value in column %d, which has no name; give names with --skip-lines 1 --columns", i+1)
		}
	}
	return ""
}

func (r *csvReader) markNulls(cells []span) {
	for i, cell := range cells {
		if string(r.scanner.text[cell.start:cell.end]) == *r.null && !r.scanner.isQuoted(cell) {
			cells[i], r.grid.hasNulls = nullSpan, true
		}
	}
}

// describeOrigin sets up the file of rejected rows: the source's own lines after one more column.
func (r *csvReader) describeOrigin(headerLine string, isTranscoded bool) {
	s := &r.scanner
	separator, lineEnd := string(s.delimiter), string(s.lineEnd)
	if s.isPadded {
		separator += " "
	}
	quote := func(note string) string { return `"` + strings.ReplaceAll(note, `"`, `""`) + `"` }
	if !s.hasQuotes {
		quote = strings.NewReplacer(string(s.delimiter), "_", lineEnd, "_").Replace
	}
	if headerLine == "" {
		names := make([]string, len(r.header))
		for i, name := range r.header {
			names[i] = quote(name)
		}
		headerLine = strings.Join(names, separator) + strings.Repeat(separator, r.width-len(names))
	}
	header := NoteColumn + separator + headerLine + lineEnd
	if isTranscoded {
		header = "\uFEFF" + header // So that --encoding does not apply a second time.
	}
	r.origin = origin{
		name: r.source.name, lineEnd: s.lineEnd, rejectsHeader: header, rejectsSuffix: ".csv",
		appendReject: func(dst []byte, b *Batch, row int, note string) []byte {
			dst = append(append(dst, quote(note)...), separator...)
			return append(append(dst, b.record(row)...), lineEnd...)
		},
	}
}
