package table

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go"
)

func readFile(t *testing.T, path string) string {
	t.Helper()
	content, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

func TestParquetValuesBecomeText(t *testing.T) {
	want := []row{{
		"text": "é\n", "binary": "\xff\x00", "flag": "true", "int8": "-128", "int64": "-9223372036854775808",
		"uint32": "4294967295", "uint64": "18446744073709551615", "half": "1.5", "float": "1.1", "double": "1", "zero": "-0",
		"price": "1.50", "huge": "-1234567890123456789012345678.9012345678", "date": "2027-01-02", "time": "03:04:05.12",
		"naive": "2027-01-02T03:04:05.12Z", "zoned": "2027-01-02T03:04:05.000000001Z", "duration": "1500",
		"uuid": "123e4567-e89b-12d3-a456-426614174000", "list": `[1.5,null,"NaN"]`,
		"points": `[{"x":1,"tags":["\"\t",null]},null,{"x":null,"tags":[]}]`, "map": `{"1":["/w=="],"2":null}`,
		"struct": `{"on":"2027-01-02","n":1.50}`,
	}, {
		"text": "", "binary": "", "flag": "false", "int8": "127", "int64": "9223372036854775807", "uint32": "0", "uint64": "0",
		"half": "-Infinity", "float": "NaN", "double": "1e-7", "zero": "100000000000000000000", "price": "-0.05",
		"date": "1969-12-31", "time": "00:00:00", "naive": "1969-12-31T23:59:59.999999Z", "zoned": "1970-01-01T00:00:00Z",
		"duration": "-1", "list": "[]", "points": `[{"x":2,"tags":null}]`, "map": "{}", "struct": `{"on":null,"n":null}`,
	}, {
		"half": "5.9604645e-8", "float": "0.000001", "double": "1.5e+21", "zero": "Infinity", "price": "0.00", "huge": "1.0000000000",
	}}
	expectRows(t, "testdata/types.parquet", Options{}, want)
	expectRows(t, writeFile(t, "packed", gzipped(readFile(t, "testdata/types.parquet"))), Options{}, want)
}

func TestParquetAcrossPagesAndRowGroups(t *testing.T) {
	type record struct {
		ID    int64   `parquet:"id"`
		Plain *string `parquet:"plain,plain,snappy"`
		Dict  *string `parquet:"dict,dict"`
		List  []int32 `parquet:"list,list"`
		Bare  []int32 `parquet:"bare"`
	}
	random := rand.New(rand.NewPCG(7, 8))
	var records []record
	var want []row
	for i := range 30_000 {
		next, cells := record{ID: int64(i), List: []int32{}}, row{"id": fmt.Sprint(i)}
		if text := randomText(random); random.IntN(3) > 0 {
			if i == 15_000 {
				text = strings.Repeat("x", 2*batchBytes)
			}
			next.Plain, next.Dict, cells["plain"], cells["dict"] = &text, &text, text, text
		}
		for range random.IntN(5) {
			next.List = append(next.List, random.Int32())
		}
		list, _ := json.Marshal(next.List)
		next.Bare, cells["list"], cells["bare"] = next.List, string(list), string(list)
		records, want = append(records, next), append(want, cells)
	}
	var file bytes.Buffer
	if err := parquet.Write(&file, records, parquet.PageBufferSize(5000), parquet.MaxRowsPerRowGroup(7000)); err != nil {
		t.Fatal(err)
	}
	expectRows(t, writeFile(t, "f.parquet", file.String()), Options{}, want)
}

// Without checksums some damage cannot be seen, but it must never crash the reader or drop rows.
func TestDamagedParquet(t *testing.T) {
	random, sound := rand.New(rand.NewPCG(9, 10)), readFile(t, "testdata/types.parquet")
	refused := 0
	for range 300 {
		damaged := []byte(sound)
		damaged[4+random.IntN(1500)] ^= 1 << random.IntN(8)
		if rows, err := readRows(t, writeFile(t, "f.parquet", string(damaged)), Options{}); err != nil {
			refused++
		} else if len(rows) != 3 {
			t.Fatalf("read %d of 3 rows with no error", len(rows))
		}
	}
	if refused == 0 {
		t.Error("no damage was noticed")
	}
}

func TestParquetTestingFiles(t *testing.T) {
	path := func(name string) string { return publicData(t, "parquet/"+name)[0] }
	// pyarrow reads these same values.
	expectRows(t, path("datapage_v2.snappy.parquet"), Options{}, []row{
		{"a": "abc", "b": "1", "c": "2", "d": "true", "e": "[1,2,3]"},
		{"a": "abc", "b": "2", "c": "3", "d": "true"},
		{"a": "abc", "b": "3", "c": "4", "d": "true"},
		{"b": "4", "c": "5", "d": "false", "e": "[1,2,3]"},
		{"a": "abc", "b": "5", "c": "2", "d": "true", "e": "[1,2]"},
	})
	expectRows(t, path("nested_lists.snappy.parquet"), Options{}, []row{
		{"a": `[[["a","b"],["c"]],[null,["d"]]]`, "b": "1"},
		{"a": `[[["a","b"],["c","d"]],[null,["e"]]]`, "b": "1"},
		{"a": `[[["a","b"],["c","d"],["e"]],[null,["f"]]]`, "b": "1"},
	})
	expectRows(t, path("alltypes_plain.snappy.parquet"), Options{}, rowsOf(
		strings.Fields("id bool_col tinyint_col smallint_col int_col bigint_col float_col double_col date_string_col string_col timestamp_col"),
		[][]string{
			strings.Fields("6 true 0 0 0 0 0 0 04/01/09 0 2009-04-01T00:00:00Z"),
			strings.Fields("7 false 1 1 1 10 1.1 10.1 04/01/09 1 2009-04-01T00:01:00Z"),
		}))
	var decimals []row
	for i := range 24 {
		decimals = append(decimals, row{"value": fmt.Sprint(i+1, ".00")})
	}
	expectRows(t, path("int64_decimal.parquet"), Options{}, decimals)

	records, err := csv.NewReader(strings.NewReader(readFile(t, path("delta_encoding_optional_column_expect.csv")))).ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	for i, name := range records[0] {
		records[0][i] = strings.TrimSpace(name)
	}
	want := rowsOf(records[0], records[1:])
	for _, cells := range want {
		for name, cell := range cells {
			if cell == "" {
				delete(cells, name)
			}
		}
	}
	expectRows(t, path("delta_encoding_optional_column.parquet"), Options{}, want)
}
