package table

import (
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/ingotdb/ingot/cmd/ingot/internal/jsonstring"
	"github.com/parquet-go/parquet-go"
)

// parquetReader reads each column on its own, a page at a time.
type parquetReader struct {
	file        *parquet.File
	reader      *Reader
	storedBytes int64
	origin      origin
	header      []string
	skipped     []bool

	nextGroup int
	groupRows int64 // left in the current row group
	rowsRead  int64
	cursors   []parquetCursor // nil for a skipped column
}

// parquetCursor reads one top-level column of one row group.
type parquetCursor interface {
	// ready returns how many rows can be appended now, at least one, and a bound on each one's size.
	ready() (rows, cellBytes int, err error)
	appendTo(column *Column, rows int) error
	close()
}

func openParquet(reader *Reader, file *os.File, storedBytes int64) (_ *parquetReader, err error) {
	defer reportDamage(&err)
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	if info.Size() == 0 {
		return nil, ErrEmpty
	}
	r := &parquetReader{reader: reader, storedBytes: storedBytes, header: []string{}}
	r.origin = origin{name: reader.Name, rejectsSuffix: ".jsonl", appendReject: appendParquetReject}
	if r.file, err = parquet.OpenFile(file, info.Size(), parquet.SkipPageIndex(true), parquet.SkipBloomFilters(true)); err != nil {
		return nil, err
	}
	for _, column := range r.file.Root().Columns() {
		r.header = append(r.header, column.Name())
	}
	r.skipped = make([]bool, len(r.header))
	reader.closers = append(reader.closers, r.closeCursors)
	return r, nil
}

// reportDamage words a failure, and a panic too, which is how decoders meet some damaged pages.
func reportDamage(err *error) {
	if cause := recover(); cause != nil {
		*err = fmt.Errorf("%v", cause)
	}
	if *err != nil && !errors.Is(*err, ErrEmpty) {
		*err = fmt.Errorf("cannot read it as Parquet: %s", (*err).Error()) // An early EOF must not pass for the end.
	}
}

func (r *parquetReader) names() []string     { return r.header }
func (r *parquetReader) skip(columns []bool) { r.skipped = columns }

func (r *parquetReader) read(b *Batch) error {
	b.reset(&r.origin, r.header)
	b.first = r.rowsRead + 1
	if err := r.fill(b); err != nil {
		return err
	}
	if b.Rows == 0 {
		return io.EOF
	}
	r.rowsRead += int64(b.Rows)
	r.reader.position.Store(int64(float64(r.storedBytes) * float64(r.rowsRead) / float64(max(r.rowsRead, r.file.NumRows()))))
	return nil
}

func (r *parquetReader) fill(b *Batch) (err error) {
	defer reportDamage(&err)
	for size := 0; size < batchBytes*7/8 && b.Rows < b.maxRows; {
		if r.groupRows <= 0 {
			if r.nextGroup == len(r.file.RowGroups()) {
				return nil
			}
			if err := r.openGroup(); err != nil {
				return err
			}
			continue
		}
		rows, rowBytes := int(min(r.groupRows, gridCells)), 16
		for i, cursor := range r.cursors {
			if cursor != nil {
				ready, cellBytes, err := cursor.ready()
				if err != nil {
					return fmt.Errorf("column %q: %w", r.header[i], err)
				}
				rows, rowBytes = min(rows, ready), rowBytes+cellBytes+4
			}
		}
		rows = max(1, min(rows, b.maxRows-b.Rows, (batchBytes-size)/rowBytes))
		b.Rows += rows
		r.groupRows -= int64(rows)
		size = 4 * b.Rows
		for i, cursor := range r.cursors {
			if cursor != nil {
				if err := cursor.appendTo(&b.Columns[i], rows); err != nil {
					return fmt.Errorf("column %q: %w", r.header[i], err)
				}
				size += len(b.Columns[i].Data) + len(b.Columns[i].Offsets)
			}
		}
	}
	return nil
}

func (r *parquetReader) openGroup() error {
	r.closeCursors()
	group := r.file.RowGroups()[r.nextGroup]
	r.nextGroup++
	r.groupRows = group.NumRows()
	r.cursors = make([]parquetCursor, len(r.header))
	for i, column := range r.file.Root().Columns() {
		if r.skipped[i] {
			continue
		}
		var cursor parquetCursor
		var err error
		if column.Leaf() && !column.Repeated() {
			cursor, err = newFlatCursor(column, group)
		} else {
			cursor, err = newNestedCursor(column, group)
		}
		if err != nil {
			return fmt.Errorf("column %q: %w; leave it out with --exclude", column.Name(), err)
		}
		r.cursors[i] = cursor
	}
	return nil
}

func (r *parquetReader) closeCursors() {
	for _, cursor := range r.cursors {
		if cursor != nil {
			cursor.close()
		}
	}
	r.cursors = nil
}

// appendParquetReject writes a row as a JSON object of its cells' text.
func appendParquetReject(dst []byte, b *Batch, row int, note string) []byte {
	dst = appendJSONNote(dst, note)
	for i := range b.Columns {
		if column := &b.Columns[i]; row < column.Len() && !column.IsNull(row) {
			dst = append(jsonstring.Append(append(dst, ','), []byte(b.Names[i])), ':')
			dst = jsonstring.Append(dst, column.Cell(row))
		}
	}
	return append(dst, "}\n"...)
}

// pageStream holds the current page of one leaf column.
type pageStream struct {
	pages parquet.Pages
	page  parquet.Page
}

func newPageStream(column *parquet.Column, group parquet.RowGroup) pageStream {
	return pageStream{pages: group.ColumnChunks()[column.Index()].Pages()}
}

func (s *pageStream) nextPage() (err error) {
	s.release()
	s.page, err = s.pages.ReadPage()
	return err
}

func (s *pageStream) release() {
	if s.page != nil {
		parquet.Release(s.page)
		s.page = nil
	}
}

func (s *pageStream) close() {
	s.release()
	_ = s.pages.Close() // Nothing was written.
}
