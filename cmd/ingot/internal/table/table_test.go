package table

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"golang.org/x/text/encoding/unicode"
)

// row is a row's cells by name, without the null ones. A bad row has only faultKey.
type row = map[string]string

const faultKey = "!"

func writeFile(t testing.TB, name, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func eachBatch(t testing.TB, path string, options Options, visit func(*Batch)) error {
	reader, err := Open(t.Context(), path, options)
	if err != nil {
		return err
	}
	defer reader.Close()
	var b Batch
	for {
		if err := reader.Read(&b, math.MaxInt); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		visit(&b)
	}
}

func readRows(t testing.TB, path string, options Options) (rows []row, err error) {
	err = eachBatch(t, path, options, func(b *Batch) {
		first := len(rows)
		for i := range b.Rows {
			cells := row{}
			for j, name := range b.Names {
				if !b.Columns[j].IsNull(i) {
					cells[name] = string(b.Columns[j].Cell(i))
				}
			}
			rows = append(rows, cells)
		}
		for _, fault := range b.Faults {
			rows[first+fault.Row][faultKey] = strings.Replace(b.Place(fault.Row), " of "+path, "", 1) + ": " + fault.Cause
		}
	})
	return rows, err
}

func expectRows(t *testing.T, path string, options Options, want []row) {
	t.Helper()
	got, err := readRows(t, path, options)
	if err != nil {
		t.Fatal(err)
	}
	if len(got) != len(want) {
		t.Fatalf("got %d rows, want %d; the first are %q", len(got), len(want), got[:min(len(got), 5)])
	}
	for i := range want {
		if fmt.Sprintf("%q", got[i]) != fmt.Sprintf("%q", want[i]) {
			t.Fatalf("row %d (-want +got):\n%.2000s", i, cmp.Diff(want[i], got[i]))
		}
	}
}

func publicData(t *testing.T, pattern string) []string {
	t.Helper()
	if os.Getenv("INGOT_TEST_DATA") == "" {
		t.Skip("INGOT_TEST_DATA is not set")
	}
	paths, _ := filepath.Glob(filepath.Join(os.Getenv("INGOT_TEST_DATA"), pattern))
	if len(paths) == 0 {
		t.Fatalf("INGOT_TEST_DATA has no %s", pattern)
	}
	return paths
}

func gzipped(content string) string {
	var packed bytes.Buffer
	writer := gzip.NewWriter(&packed)
	_, _ = io.WriteString(writer, content)
	_ = writer.Close()
	return packed.String()
}

func zstdPacked(content string) string {
	writer, _ := zstd.NewWriter(nil)
	return string(writer.EncodeAll([]byte(content), nil))
}

func utf16Encoded(order unicode.Endianness, mark unicode.BOMPolicy, content string) string {
	encoded, _ := unicode.UTF16(order, mark).NewEncoder().String(content)
	return encoded
}

const (
	cleanCSV  = "id,name\n1,Zoë\n2,\"a, b\"\n"
	cleanJSON = `{"id":1,"name":"Zoë"}` + "\n" + `{"id":2,"name":"a, b"}` + "\n"
)

func TestFilesAsPeopleSaveThem(t *testing.T) {
	want := []row{{"id": "1", "name": "Zoë"}, {"id": "2", "name": "a, b"}}
	for name, c := range map[string]struct {
		content string
		options Options
	}{
		"clean.csv":          {content: cleanCSV},
		"UPPER.CSV":          {content: cleanCSV},
		"no-extension":       {content: cleanCSV},
		"mark.csv":           {content: "\uFEFF" + cleanCSV},
		"utf16le.csv":        {content: utf16Encoded(unicode.LittleEndian, unicode.UseBOM, cleanCSV)},
		"utf16be.csv":        {content: utf16Encoded(unicode.BigEndian, unicode.UseBOM, cleanCSV)},
		"unmarked-utf16.csv": {utf16Encoded(unicode.LittleEndian, unicode.IgnoreBOM, cleanCSV), Options{Encoding: "utf-16le"}},
		"latin.csv":          {strings.Replace(cleanCSV, "ë", "\xeb", 1), Options{Encoding: "windows-1252"}},
		"crlf.csv":           {content: strings.ReplaceAll(cleanCSV, "\n", "\r\n")},
		"crcrlf.csv":         {content: strings.ReplaceAll(cleanCSV, "\n", "\r\r\n")},
		"cr.csv":             {content: strings.ReplaceAll(cleanCSV, "\n", "\r")},
		"unended.csv":        {content: strings.TrimSpace(cleanCSV)},
		"blank-lines.csv":    {content: "\n\r\nid,name\n\n1,Zoë\n  \n,\n2,\"a, b\"\n\n,\n"},
		"quoted-blanks.csv":  {content: cleanCSV + "\"\",\"\"\n"},
		"semicolons.csv":     {content: "id;name\n1;Zoë\n2;a, b\n"},
		"tabs.csv":           {content: "id\tname\n1\tZoë\n2\ta, b\n"},
		"tabs.tsv":           {content: "id\tname\n1\tZoë\n2\ta, b\n"},
		"pipes.txt":          {content: "id|name\n1|Zoë\n2|a, b\n"},
		"named.csv":          {"id^name\n1^Zoë\n2^a, b\n", Options{Delimiter: "^"}},
		"sep.csv":            {content: "sep=;\r\nid;name\n1;Zoë\n2;a, b\n"},
		"quote-all.csv":      {content: "\"id\",\"name\"\n\"1\",\"Zoë\"\n\"2\",\"a, b\"\n"},
		"header-spaces.csv":  {content: " id , name \n1,Zoë\n2,\"a, b\"\n"},
		"padded.csv":         {content: "id, name\n1, Zoë\n2, \"a, b\"\n"},
		"trailing.csv":       {content: "id,name,,\n1,Zoë,,\n2,\"a, b\"\n"},
		"title.csv":          {"Report\n\n" + cleanCSV, Options{SkipLines: 2}},
		"headless.csv":       {"1;Zoë\n2;\"a, b\"\n", Options{Columns: []string{"id", "name"}}},
		"packed.csv.gz":      {content: gzipped(cleanCSV[:10]) + gzipped(cleanCSV[10:])},
		"packed.csv.zst":     {content: zstdPacked(cleanCSV)},
		"clean.jsonl":        {content: cleanJSON},
		"json-by-content":    {content: gzipped(" \n" + cleanJSON)},
		"crlf.jsonl":         {content: "\uFEFF" + strings.ReplaceAll(cleanJSON, "\n", "\r\n\r\n")},
		"cr.jsonl":           {content: strings.ReplaceAll(cleanJSON, "\n", "\r")},
		"utf16.jsonl":        {content: utf16Encoded(unicode.LittleEndian, unicode.UseBOM, cleanJSON)},
		"array.json":         {content: `[{"name":"Zo\u00eb","id":1},{"id":2,"name":"a, b"}]`},
		"indented.json":      {content: "[\n  {\n    \"id\" : 1,\n    \"name\": \"Zoë\"\n  },\n  {\"id\": 2, \"name\": \"a, b\", \"x\": null}\n]\n"},
		"spread.json":        {content: "{\n \"id\": 1,\n \"name\": \"Zoë\"\n}\n{\n \"id\": 2,\n \"name\": \"a, b\"\n}"},
	} {
		t.Run(name, func(t *testing.T) {
			c.options.Needed = []string{"ID"}
			expectRows(t, writeFile(t, name, c.content), c.options, want)
		})
	}
}

func TestUnreadableFilesNameTheCause(t *testing.T) {
	long := strings.Repeat(cleanCSV[8:], 1000)
	for name, c := range map[string]struct{ content, want string }{
		"empty.csv":     {"\n \n", "empty.csv: the file is empty"},
		"title.csv":     {"Report, 2027\n\n" + cleanCSV, `line 1 of title.csv: there is no column "id", but line 3 has it; if that is the header, use --skip-lines 2`},
		"title2.csv":    {"Report\nid;name\n1;a\n", "--skip-lines 1"},
		"other.csv":     {"a,b\n1,2\n", `there is no column "id"; the header has "a", "b"`},
		"either.csv":    {"id,a;id\n1,2;3\n", "could be ',' or ';'; name it with --delimiter"},
		"latin.csv":     {"id,n\xe9\n", "line 1 of latin.csv: the header has bytes that are not UTF-8; name the encoding, as in --encoding"},
		"utf16.csv":     {utf16Encoded(unicode.LittleEndian, unicode.IgnoreBOM, cleanCSV), "--encoding utf-16le"},
		"unclosed.csv":  {"id,a\n1,2\n3,\"4\n5,6\n", "line 3 of unclosed.csv: a quote opens a cell and is never closed; use --quotes none"},
		"runaway.csv":   {"id,a\n1,\"2\n3,\"4\"\n", "line 2 of runaway.csv: a stray quote"},
		"endless.csv":   {"id,a\n1,2\n3,\"" + strings.Repeat("x\n", maxRecordBytes/2+1), "line 3 of endless.csv: the record is longer than the limit of 32 MiB"},
		"cut.csv.gz":    {gzipped(cleanCSV + long)[:60], "cut short"},
		"cut.csv.zst":   {zstdPacked(cleanCSV + long)[:30], "cut short"},
		"book.xlsx":     {"PK\x03\x04....", "spreadsheet"},
		"open.json":     {`[{"id":1},`, "its array is never closed"},
		"cut.json":      {`[{"id":1},{"id":`, "cut short"},
		"broken.json":   {"[\n{\"id\":1},\n{\"id\" 2}\n]", "line 3 of broken.json: is not valid JSON: expected a colon"},
		"spread.json":   {"{\n\"a\": [x,\n{\"id\":1}\n]}", "line 2 of spread.json: is not valid JSON"},
		"not.parquet":   {cleanCSV, "cannot read it as Parquet"},
		"empty.parquet": {"", "the file is empty"},
	} {
		t.Run(name, func(t *testing.T) {
			path := writeFile(t, name, c.content)
			_, err := readRows(t, path, Options{Needed: []string{"id"}})
			if err == nil || !strings.Contains(strings.ReplaceAll(err.Error(), path, name), c.want) {
				t.Errorf("got %v, want %q", err, c.want)
			}
		})
	}
}
