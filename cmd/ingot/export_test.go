package main

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// awkwardHashes builds keys, names and values from the pieces that text formats trip over.
func awkwardHashes(extraPieces ...string) hashesByKey {
	random := rand.New(rand.NewPCG(1, 2))
	pieces := []string{"a", "007", "1.50", ",", ";", `"`, "\n", "\r\n", "\r", "\t", " ", `\`, `\N`, "null", "é😀", "=1", "\x00", "\ufeff", "{x}"}
	text := func(pieces []string) (s string) {
		for range random.IntN(4) {
			s += pieces[random.IntN(len(pieces))]
		}
		return s
	}
	names := []string{"name", "Name", " padded ", "a,b", "a;b;c;d;e;f;g;h;i;j;k", `q"`, "two\nlines", "é", ""}
	hashes := hashesByKey{"large": {}}
	for _, name := range names[:4] {
		hashes["large"][name] = strings.Repeat(name, 200_000)
	}
	for i := range 500 {
		fields := map[string]string{}
		for range 1 + random.IntN(5) {
			fields[names[random.IntN(len(names))]] = text(append(extraPieces, pieces...))
		}
		hashes[fmt.Sprint(text(pieces), i, text(pieces))] = fields
	}
	return hashes
}

func TestExportThenImportReproducesTheHashes(t *testing.T) {
	for _, c := range []struct {
		file           string
		hashes         hashesByKey
		export, reread []string
	}{
		{"text.csv", awkwardHashes(), nil, []string{"--null", ""}},
		{"marker.csv", awkwardHashes(), []string{"--null", `\N`}, []string{"--null", `\N`}},
		{"binary.csv", awkwardHashes("\xff\xfe", "\x80"), nil, []string{"--null", "", "--encoding", "binary"}},
		{"text.jsonl", awkwardHashes(), []string{"--format", "jsonl"}, nil},
	} {
		t.Run(c.file, func(t *testing.T) {
			source, target := newSite(t, "--memory-only"), newSite(t, "--memory-only")
			source.store(c.hashes)
			source.ok(nil, source.Set(t.Context(), "not a hash", "v"))
			file := source.file(c.file, source.output(append([]string{"export"}, c.export...)...))
			target.output(append([]string{"import", file, "--key", "{_key}", "--exclude", "_key"}, c.reread...)...)
			target.holds(c.hashes)
		})
	}
}

func TestExportedJSONLinesSatisfyAnotherParser(t *testing.T) {
	s, want, got := newSite(t, "--memory-only"), awkwardHashes(), hashesByKey{}
	for i := range 100_000 {
		want["large"][fmt.Sprint("field", i)] = "a value that takes up some room"
	}
	s.store(want)
	lines := 0
	for line := range strings.Lines(s.output("export", "--format", "jsonl", "--key-column", "id")) {
		var fields map[string]string
		s.ok(nil, json.Unmarshal([]byte(line), &fields))
		got[fields["id"]] = fields
		delete(fields, "id")
		lines++
	}
	if lines != len(want) || !cmp.Equal(want, got) {
		t.Fatalf("%d lines for %d hashes:\n%.3000s", lines, len(want), cmp.Diff(want, got))
	}
	s.refuses("--format jsonl", nil, "export")
}

func TestExportLayoutAndRefusals(t *testing.T) {
	s := newSite(t, "--memory-only")
	s.store(hashesByKey{"user:1": {"name": "", "note": `say "hi"`}, "raw": {"_key": "\xff"}})
	for want, args := range map[string][]string{
		"_key,note,none,name\nuser:1,\"say \"\"hi\"\"\",,\"\"\n": {"--match", "user:*", "--fields", "note,none,name"},
		`{"_key":"user:1","name":""}` + "\n":                     {"--match", "user:*", "--fields", "none,name", "--format", "jsonl"},
		"_key\n":                                                 {"--match", "nothing"},
	} {
		if got := s.output(append([]string{"export"}, args...)...); got != want {
			t.Errorf("export %q gave %q, want %q", args, got, want)
		}
	}
	s.refuses("--key-column", nil, "export")
	s.refuses(`key "raw" is not UTF-8`, nil, "export", "--format", "jsonl", "--key-column", "id")
	s.refuses("csv or jsonl", nil, "export", "--format", "xml")
	s.refuses("twice", nil, "export", "--fields", "name,name")
	s.refuses("--null cannot", nil, "export", "--null", "a,b")
}

func TestSpreadsheetExportHasNoFormulaUnderAnyDelimiter(t *testing.T) {
	s := newSite(t, "--memory-only")
	s.store(hashesByKey{"=key": {"@name": "=1+1", "b": "x;=2;\n+A1\t-A2", "c": ` =3`, "d": `x,=4";=5`}})
	text := strings.TrimPrefix(s.output("export", "--spreadsheet"), "\ufeff")
	for _, delimiter := range ",;\t" {
		// Spreadsheets drop the quotes that do not fit their delimiter.
		reader := csv.NewReader(bytes.NewBufferString(text))
		if delimiter != ',' {
			reader = csv.NewReader(strings.NewReader(strings.ReplaceAll(text, `"`, "")))
		}
		reader.Comma, reader.FieldsPerRecord = delimiter, -1
		rows, err := reader.ReadAll()
		if err != nil || len(rows) < 2 {
			t.Fatalf("%d rows: %v", len(rows), err)
		}
		for _, row := range rows {
			for _, cell := range row {
				if strings.IndexAny(strings.TrimSpace(cell), "=+-@") == 0 {
					t.Errorf("with delimiter %q, the cell %q is a formula", delimiter, cell)
				}
			}
		}
	}
}
