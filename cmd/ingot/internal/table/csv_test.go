package table

import (
	"encoding/csv"
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"
)

func TestCSVBadRowsAndFlags(t *testing.T) {
	const stray = "a,b\n1,5\" disk\n2,\"Weird Al\" Y\n"
	for name, c := range map[string]struct {
		content string
		options Options
		want    []row
	}{
		"ragged": {content: "a,b\n\"x\ny\",1\n1\n1,2,\n3,4", want: []row{{"a": "x\ny", "b": "1"},
			{faultKey: "line 4: has 1 cell where the header has 2"}, {faultKey: "line 5: has 3 cells where the header has 2"}, {"a": "3", "b": "4"}}},
		"nameless": {content: "a,\n1,x\n", want: []row{
			{faultKey: "line 2: has a value in column 2, which has no name; give names with --skip-lines 1 --columns"}}},
		"strict":    {content: stray, want: []row{{faultKey: "line 2: " + strayQuoteCause}, {faultKey: "line 3: " + strayQuoteCause}}},
		"loose":     {stray, Options{Quotes: QuotesLoose}, []row{{"a": "1", "b": `5" disk`}, {"a": "2", "b": `"Weird Al" Y`}}},
		"none":      {"a,b\n\"1,\"\"\n", Options{Quotes: QuotesNone}, []row{{"a": `"1`, "b": `""`}}},
		"not UTF-8": {content: "a\n\xe9\né\n", want: []row{{faultKey: "line 2: " + checkUTF8([]byte{0xe9})}, {"a": "é"}}},
		"not Shift JIS": {"a\n\x82\xa0\n\xfd\n", Options{Encoding: "shift_jis"}, []row{
			{"a": "あ"}, {faultKey: "line 3: has bytes that are not in the given --encoding"}}},
		"binary":     {"a\n\xe9\x00\n", Options{Encoding: "binary"}, []row{{"a": "\xe9\x00"}}},
		"exact":      {content: "a,\" b \"\n\"\r\n\", 007\rx \n", want: rowsOf([]string{"a", " b "}, [][]string{{"\r\n", " 007\rx "}})},
		"unpadded":   {"a, b\n1, 2\n", Options{Delimiter: ","}, []row{{"a": "1", "b": " 2"}}},
		"null":       {"a,b,c\nNULL,\"NULL\",\n", Options{Null: new("NULL")}, []row{{"b": "NULL", "c": ""}}},
		"empty null": {"a,b,c,d\n,\"\",\"1\",\r\n", Options{Null: new("")}, []row{{"b": "", "c": "1"}}},
	} {
		t.Run(name, func(t *testing.T) { expectRows(t, writeFile(t, "f.csv", c.content), c.options, c.want) })
	}
}

func rowsOf(names []string, records [][]string) (rows []row) {
	for _, record := range records {
		cells := row{}
		for i, cell := range record {
			cells[names[i]] = cell
		}
		rows = append(rows, cells)
	}
	return rows
}

func randomText(random *rand.Rand) string {
	pieces := []string{"a", "bcdefghij", "0", " ", ",", ";", `"`, "\n", "\r", "\t", `\`, "é", "😀", "\x00", "¬", "¢"}
	var text strings.Builder
	for range random.IntN(1 + random.IntN(12)) {
		text.WriteString(pieces[random.IntN(len(pieces))])
	}
	return text.String()
}

// The file spans several batches, and one of its cells is larger than a batch.
func TestCSVReadsWhatEncodingCSVWrites(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	names := []string{"id", "a", "b", "c"}
	var records [][]string
	for i := range 60_000 {
		records = append(records, []string{fmt.Sprint(i), randomText(random), randomText(random), randomText(random)})
	}
	records[30_000][2] = strings.Repeat("é\"\n", batchBytes/2)
	var file strings.Builder
	if err := csv.NewWriter(&file).WriteAll(append([][]string{names}, records...)); err != nil {
		t.Fatal(err)
	}
	ragged := row{faultKey: fmt.Sprintf("line %d: has 1 cell where the header has 4", strings.Count(file.String(), "\n")+1)}
	expectRows(t, writeFile(t, "f.csv", file.String()+"x"), Options{}, append(rowsOf(names, records), ragged))
}

func FuzzCSVAgreesWithEncodingCSV(f *testing.F) {
	random := rand.New(rand.NewPCG(3, 4))
	for range 50 {
		f.Add(randomText(random) + "," + randomText(random) + "\n\"" + randomText(random) + "\",x")
	}
	path := writeFile(f, "f.csv", "")
	f.Fuzz(func(t *testing.T, body string) {
		if err := os.WriteFile(path, []byte("a,b\n"+body), 0o600); err != nil {
			t.Fatal(err)
		}
		got, err := readRows(t, path, Options{Delimiter: ",", Encoding: "binary"})
		if strings.Contains(body, "\r\r") {
			return // We take all of those before a line's end as part of it.
		}
		oracle := csv.NewReader(strings.NewReader(body))
		oracle.FieldsPerRecord = -1
		records, oracleErr := oracle.ReadAll()
		if oracleErr != nil {
			if err == nil && !slices.ContainsFunc(got, func(r row) bool { return r[faultKey] != "" }) {
				t.Fatalf("read %q where encoding/csv says %v", got, oracleErr)
			}
			return
		}
		// Which rows count as blank is tested elsewhere.
		const blank = " \t\r,\""
		records = slices.DeleteFunc(records, func(cells []string) bool { return len(cells) != 2 || strings.Trim(cells[0]+cells[1], blank) == "" })
		got = slices.DeleteFunc(got, func(r row) bool { return strings.Trim(r["a"]+r["b"], blank) == "" })
		for _, cells := range got {
			for name, cell := range cells {
				cells[name] = strings.ReplaceAll(cell, "\r\n", "\n") // As encoding/csv does.
			}
		}
		if want := rowsOf([]string{"a", "b"}, records); err != nil || fmt.Sprintf("%q", got) != fmt.Sprintf("%q", want) {
			t.Fatalf("got %q, %v; want %q", got, err, want)
		}
	})
}

func TestCSVSpectrum(t *testing.T) {
	for _, path := range publicData(t, "csv-spectrum/*.csv") {
		expected, err := os.ReadFile(strings.TrimSuffix(path, ".csv") + ".json")
		var want []row
		if err != nil || json.Unmarshal(expected, &want) != nil {
			t.Fatalf("cannot read what %s should give: %v", path, err)
		}
		expectRows(t, path, Options{}, want)
		expectRows(t, strings.TrimSuffix(path, ".csv")+".json", Options{}, want)
	}
}

func TestReadingAllocatesNothingPerRow(t *testing.T) {
	for name, content := range map[string]string{
		"f.csv":   "id,name\n" + strings.Repeat("1234567,\"a \"\"b\"\"\"\n", 500_000),
		"f.jsonl": strings.Repeat(`{"id":1234567,"name":"a\u00e9","tags":[1,"x"]}`+"\n", 200_000),
	} {
		reader, err := Open(t.Context(), writeFile(t, name, content), Options{})
		if err != nil {
			t.Fatal(err)
		}
		defer reader.Close()
		var b Batch
		if allocations := testing.AllocsPerRun(5, func() { err = reader.Read(&b, math.MaxInt) }); err != nil || allocations > 10 {
			t.Errorf("%s: %v allocations for %d rows; error %v", name, allocations, b.Rows, err)
		}
	}
}

func TestMarkFindsEveryByteAtEveryPlace(t *testing.T) {
	text := make([]byte, 64*257)
	want := make([]byte, len(text)/8)
	for i := range text {
		if text[i] = byte(i % 257); strings.IndexByte(";\"\n", text[i]) >= 0 {
			want[i/8] |= 1 << (i % 8)
		}
	}
	for name, marker := range map[string]func(marks, text []byte, first, second, third byte){"native": mark, "portable": markPortably} {
		got := make([]byte, len(want))
		if marker(got, text, ';', '"', '\n'); !slices.Equal(got, want) {
			t.Errorf("the %s marks are wrong", name)
		}
	}
}
