package main

import (
	"bufio"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"syscall"

	"github.com/parquet-go/parquet-go"

	pb "github.com/ingotdb/ingot/gen/ingot/v1"
)

// What options, other file formats and the jobs that read data back cost, against a plain CSV import.
func init() {
	for _, shape := range []table{narrow, wide} {
		register("variants/"+shape.name+"/options", func(b *bench) { benchImportOptions(b, b.sized(shape)) })
		register("variants/"+shape.name+"/import-id", func(b *bench) { benchImportID(b, b.sized(shape)) })
		register("variants/"+shape.name+"/formats", func(b *bench) { benchFormats(b, b.sized(shape)) })
	}
}

const plainSide = "plain import"

// importFile times an `ingot import` process, checks what it stored, and gives the rows a second.
func (s *server) importFile(t table, path string, flags ...string) float64 {
	elapsed := seconds(func() { output(s.importCommand(t, path, flags...)) })
	s.verify(t)
	return float64(t.rows) / elapsed
}

func benchImportOptions(b *bench, t table) {
	ttl, merge := b.line("ttl", rowsPerSecond, atLeast(0.85)), b.line("merge", rowsPerSecond, atLeast(0.5))
	ttlMemory := b.line("ttl-extra-memory", bytesPerRow, below(10))
	changed := t.withOtherValues()
	path, changedPath := b.csvFile(t), b.csvFile(changed)
	var plainBytes float64
	b.repeat(func() {
		s := b.start(ingotSide, forBulk)
		plain := s.importFile(t, path)
		ttl.add(plainSide, plain)
		merge.add(plainSide, plain)
		plainBytes = s.settledBytes()
		// Every row meets a stored one, and changes its cells.
		merge.add(ingotSide, s.importFile(changed, changedPath, "--mode", "merge"))
	}, func() {
		s := b.start(ingotSide, forBulk)
		ttl.add(ingotSide, s.importFile(t, path, "--ttl", "24h"))
		ttlMemory.add(ingotSide, (s.settledBytes()-plainBytes)/float64(t.rows))
	})
}

// benchImportID uses the RPC, because `ingot import` always has an id.
func benchImportID(b *bench, t table) {
	l := b.line("", rowsPerSecond, atLeast(0.85))
	messages := t.columnMessages()
	measure := func(side string, options *pb.ImportOptions) {
		s := b.start(ingotSide, forBulk)
		l.add(side, s.importRows(t, options, messages))
		s.verify(t)
	}
	b.repeat(
		func() { measure(ingotSide, &pb.ImportOptions{ImportId: "bench"}) },
		func() { measure("no id", nil) },
	)
}

func benchFormats(b *bench, t table) {
	parquetRate, jsonRate := b.line("parquet", rowsPerSecond, atLeast(0.8)), b.line("jsonl", rowsPerSecond, atLeast(0.4))
	export := b.line("export", rowsPerSecond, atLeast(1))
	dump, restore := b.line("dump", rowsPerSecond, noTarget), b.line("restore", rowsPerSecond, noTarget)
	csvPath, parquetPath, jsonPath := b.csvFile(t), b.parquetFile(t), b.jsonLinesFile(t)
	rows := float64(t.rows)
	b.repeat(func() {
		s := b.start(ingotSide, forBulk)
		plain := s.importFile(t, csvPath)
		for _, l := range []*line{parquetRate, jsonRate, export, dump, restore} {
			l.add(plainSide, plain)
		}
		exported, dumped := filepath.Join(b.tempDir(), "export.csv"), filepath.Join(b.tempDir(), "dump")
		export.add(ingotSide, rows/s.runInto(exported, "export"))
		expect("lines exported", countLines(exported), 1+t.rows)
		check(os.Remove(exported))
		dump.add(ingotSide, rows/s.runInto(dumped, "dump"))
		s.stop(syscall.SIGKILL)

		s = b.start(ingotSide, forBulk)
		restore.add(ingotSide, rows/seconds(func() { output(b.command(b.ingot, "restore", dumped, "--addr", s.addr)) }))
		s.verify(t)
	}, func() {
		parquetRate.add(ingotSide, b.start(ingotSide, forBulk).importFile(t, parquetPath))
	}, func() {
		jsonRate.add(ingotSide, b.start(ingotSide, forBulk).importFile(t, jsonPath))
	})
}

// runInto gives the seconds that a command of ingot's takes to write its output to a file.
func (s *server) runInto(path, command string) float64 {
	file := must(os.Create(path))
	defer file.Close()
	cmd := s.b.command(s.b.ingot, command, "--addr", s.addr)
	cmd.Stdout = file
	return seconds(func() { output(cmd) })
}

func countLines(path string) (count int) {
	file := must(os.Open(path))
	defer file.Close()
	lines := bufio.NewScanner(file)
	for lines.Scan() {
		count++
	}
	check(lines.Err())
	return count
}

// integerFields are the generated fields that JSON and Parquet files hold as numbers, as real ones would.
var integerFields = map[string]bool{"age": true, "created_at": true, "last_login": true, "reputation": true, "active": true}

// jsonLinesFile gives a table with numbered keys as JSON Lines. Generated cells need no escapes.
func (b *bench) jsonLinesFile(t table) string {
	quotes := make([]string, len(t.fields))
	for field, name := range t.fields {
		if !integerFields[name] {
			quotes[field] = `"`
		}
	}
	return b.textFile(t, "jsonl", "", func(out []byte, r *row) []byte {
		out = append(append(out, `{"id":`...), r.id()...)
		for field, name := range t.fields {
			out = append(append(append(out, `,"`...), name...), `":`...)
			out = append(append(append(out, quotes[field]...), r.cell(field)...), quotes[field]...)
		}
		return append(out, "}\n"...)
	})
}

// parquetFile gives a table with numbered keys in the way that pyarrow and Spark write by default:
// optional columns, Snappy, and dictionaries until they reach 1 MiB.
func (b *bench) parquetFile(t table) string {
	const batchRows = 1024
	return b.cachedFile(t, "parquet", func(w io.Writer) {
		names := append([]string{"id"}, t.fields...)
		group, isInteger := parquet.Group{}, make([]bool, len(names))
		for i, name := range names {
			node := parquet.String()
			if isInteger[i] = name == "id" || integerFields[name]; isInteger[i] {
				node = parquet.Int(64)
			}
			group[name] = parquet.Optional(parquet.Encoded(node, &parquet.RLEDictionary))
		}
		schema := parquet.NewSchema(t.name, group)
		columns := make([]int, len(names))
		for i, name := range names {
			leaf, _ := schema.Lookup(name)
			columns[i] = leaf.ColumnIndex
		}
		writer := parquet.NewWriter(w, schema, parquet.Compression(&parquet.Snappy),
			parquet.DictionaryMaxBytes(1<<20), parquet.MaxRowsPerRowGroup(1<<20))
		sources, batch := make([]row, batchRows), make([]parquet.Row, batchRows)
		for start := 0; start < t.rows; start += batchRows {
			check(b.ctx.Err())
			count := min(batchRows, t.rows-start)
			for i := range count {
				r, from := &sources[i], 0
				t.read(r, t.first+start+i)
				batch[i] = slices.Grow(batch[i][:0], len(names))[:len(names)]
				for j, end := range r.ends {
					value := parquet.ByteArrayValue(r.data[from:end])
					if isInteger[j] {
						value = parquet.Int64Value(must(strconv.ParseInt(string(r.data[from:end]), 10, 64)))
					}
					batch[i][columns[j]], from = value.Level(0, 1, columns[j]), end
				}
			}
			must(writer.WriteRows(batch[:count]))
		}
		check(writer.Close())
	})
}
