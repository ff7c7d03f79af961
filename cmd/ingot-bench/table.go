package main

import (
	"cmp"
	"encoding/csv"
	"fmt"
	"hash/crc32"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
)

// A table is rows that can be made again at will, so that any side's answers can be checked against it.
type table struct {
	name string
	// The rows are numbered from first.
	first, rows int
	// A row's key is keyPrefix and its id.
	keyPrefix string
	fields    []string
	// With hasNulls, an empty cell is an absent field.
	hasNulls bool
	fill     func(r *row, i int)
	// A table read from a CSV file has its path and the name of its id column.
	path, idColumn string
}

// sized applies --scale to a generated table.
func (b *bench) sized(t table) table {
	return t.slice(0, b.scaled(t.rows))
}

func (t table) slice(first, rows int) table {
	t.first, t.rows = first, rows
	return t
}

// readTable reads a CSV file in which no id repeats.
func readTable(path, keyPrefix, idColumn string) table {
	file := must(os.Open(path))
	defer file.Close()
	records := must(csv.NewReader(file).ReadAll())
	id := slices.Index(records[0], idColumn)
	if id < 0 {
		failf("%s has no column %q", path, idColumn)
	}
	return table{
		name: filepath.Base(path), rows: len(records) - 1, keyPrefix: keyPrefix, path: path, idColumn: idColumn,
		fields: slices.Delete(records[0], id, id+1),
		fill: func(r *row, i int) {
			r.text(records[i+1][id]).end()
			for column, cell := range records[i+1] {
				if column != id {
					r.text(cell).end()
				}
			}
		},
	}
}

// read makes row i in r.
func (t *table) read(r *row, i int) {
	r.rng, r.data, r.ends = seeded(i), r.data[:0], r.ends[:0]
	t.fill(r, i)
}

func (t *table) key(r *row) string { return t.keyPrefix + string(r.id()) }

func (t *table) isNull(r *row, field int) bool { return t.hasNulls && len(r.cell(field)) == 0 }

// importFlags tell `ingot import` how the table's file becomes hashes.
func (t *table) importFlags() []string {
	id := cmp.Or(t.idColumn, "id")
	flags := []string{"--key", t.keyPrefix + "{" + id + "}", "--exclude", id}
	if t.hasNulls {
		flags = append(flags, "--null", "")
	}
	return flags
}

// csvFile gives the table as CSV, with an id column first. Generated cells need no quotes.
func (b *bench) csvFile(t table) string {
	if t.path != "" {
		return t.path
	}
	return b.textFile(t, "csv", "id,"+strings.Join(t.fields, ",")+"\n", func(out []byte, r *row) []byte {
		out = append(out, r.id()...)
		for field := range t.fields {
			out = append(append(out, ','), r.cell(field)...)
		}
		return append(out, '\n')
	})
}

// respFile gives the table as HSET commands for redis-cli --pipe.
func (b *bench) respFile(t table) string {
	return b.textFile(t, "resp", "", func(out []byte, r *row) []byte {
		count := 2
		for field := range t.fields {
			if !t.isNull(r, field) {
				count += 2
			}
		}
		out = appendBulk(appendLength(out, '*', count), "HSET")
		out = append(appendLength(out, '$', len(t.keyPrefix)+len(r.id())), t.keyPrefix...)
		out = append(append(out, r.id()...), "\r\n"...)
		for field, name := range t.fields {
			if !t.isNull(r, field) {
				out = appendBulk(appendBulk(out, name), r.cell(field))
			}
		}
		return out
	})
}

func appendLength(out []byte, kind byte, length int) []byte {
	return append(strconv.AppendInt(append(out, kind), int64(length), 10), '\r', '\n')
}

func appendBulk[T string | []byte](out []byte, value T) []byte {
	return append(append(appendLength(out, '$', len(value)), value...), '\r', '\n')
}

// textFile gives a file of a header and then each row as encode appends it, made on all cores.
func (b *bench) textFile(t table, extension, header string, encode func(out []byte, r *row) []byte) string {
	const chunkRows = 4096
	return b.cachedFile(t, extension, func(w io.Writer) {
		must(io.WriteString(w, header))
		chunks := make([][]byte, 2*runtime.NumCPU())
		for start, end := t.first, t.first+t.rows; start < end; start += chunkRows * len(chunks) {
			check(b.ctx.Err())
			parallel(len(chunks), func(c int) {
				var r row
				chunk := chunks[c][:0]
				for i := start + c*chunkRows; i < min(end, start+(c+1)*chunkRows); i++ {
					t.read(&r, i)
					chunk = encode(chunk, &r)
				}
				chunks[c] = chunk
			})
			for _, chunk := range chunks {
				must(w.Write(chunk))
			}
		}
	})
}

// cachedFile gives a file in the work directory, written only if it is not there. Its name holds a
// checksum of the first rows, so a changed shape gets a new file. It is on disk, so that its
// write-back disturbs no timing, and in the page cache.
func (b *bench) cachedFile(t table, extension string, write func(io.Writer)) string {
	sum := crc32.NewIEEE()
	fmt.Fprint(sum, t.keyPrefix, t.fields)
	var r row
	for i := range min(t.rows, 100) {
		t.read(&r, t.first+i)
		fmt.Fprintf(sum, "%s%v", r.data, r.ends)
	}
	path := filepath.Join(b.work, fmt.Sprintf("%s-%d-%08x.%s", t.name, t.rows, sum.Sum32(), extension))
	if file, err := os.Open(path); err == nil {
		defer file.Close()
		must(io.Copy(io.Discard, file))
		return path
	}
	file := must(os.CreateTemp(b.scratch, ""))
	defer file.Close()
	write(file)
	check(file.Sync())
	check(os.Rename(file.Name(), path))
	return path
}
