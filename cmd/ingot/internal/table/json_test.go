package table

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"reflect"
	"strings"
	"testing"
	"unicode/utf8"
)

func TestJSONValuesBecomeText(t *testing.T) {
	for source, want := range map[string]string{
		`12345678901234567890123`:        "12345678901234567890123",
		`-1.50E+3`:                       "-1.50E+3",
		`true`:                           "true",
		`NaN`:                            "NaN",
		`-Infinity`:                      "-Infinity",
		`""`:                             "",
		`"\ud83d\ude00\u00e9\/\n\u0000"`: "😀é/\n\x00",
		`[ ]`:                            "[]",
		`{ "b" : [1.0, null, NaN, -Infinity], "\u00e9": "\u000a\u000b\"<" }`: `{"b":[1.0,null,"NaN","-Infinity"],"é":"\n\u000b\"<"}`,
	} {
		expectRows(t, writeFile(t, "f.jsonl", `{"v":`+source+`,"absent":null}`), Options{}, []row{{"v": want}})
	}
}

func TestBadJSONLineAffectsNoOther(t *testing.T) {
	for line, cause := range map[string]string{
		`{"a":1,"a":2}`:                     `has the name "a" twice`,
		`{"a":`:                             "is not valid JSON: expected a comma or a closing bracket",
		`{"a":"x`:                           "is not valid JSON: expected a closing quote, or an escape in place of a control character",
		`{"a":01}`:                          "is not valid JSON: expected a comma or a closing bracket",
		`{"a":1,}`:                          "is not valid JSON: expected a name in double quotes",
		`{"a":"\ud83d"}`:                    "is not valid JSON: expected an escape of a whole character",
		`{"a":1},"b":2}`:                    "is not valid JSON: expected the end of the line, or another record",
		`{"a":1} junk`:                      "is not valid JSON: expected the end of the line, or another record",
		`1,x`:                               "is not valid JSON: expected the end of the line, or another record",
		`// comment`:                        "is not valid JSON: expected a value",
		`42`:                                "is not a JSON object",
		"{\"a\":\"\xff\"}":                  checkUTF8([]byte{0xff}),
		`{"a":` + strings.Repeat("[", 2000): "is not valid JSON: expected at most 1000 levels of nesting",
	} {
		expectRows(t, writeFile(t, "f.jsonl", "{\"a\":0}\n"+line+"\n{\"b\":1}\n{\"b\":2}\n"), Options{},
			[]row{{"a": "0"}, {faultKey: "line 2: " + cause}, {"b": "1"}, {"b": "2"}})
	}
}

// Names come late, in any order and, for a stretch, never twice.
func TestJSONReadsWhatEncodingJSONWrites(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	var want []row
	var lines bytes.Buffer
	for i := range 40_000 {
		cells := row{"id": fmt.Sprint(i)}
		for range random.IntN(4) {
			cells[fmt.Sprint("f", random.IntN(1+i/4000))] = randomText(random)
		}
		if i/2000 == 10 {
			cells[fmt.Sprint(randomText(random), i)] = "once"
		}
		if i == 39_999 {
			cells["last"] = strings.Repeat("\n", batchBytes)
		}
		want = append(want, cells)
		_ = json.NewEncoder(&lines).Encode(cells)
	}
	expectRows(t, writeFile(t, "f.jsonl", lines.String()), Options{}, want)
	array, _ := json.MarshalIndent(want, "", " ")
	expectRows(t, writeFile(t, "f.json", string(array)), Options{}, want)
}

func TestJSONColumnLimit(t *testing.T) {
	var file bytes.Buffer
	wide := func(prefix string, count int) row {
		cells := row{}
		for i := range count {
			cells[fmt.Sprint(prefix, i)] = "x"
		}
		_ = json.NewEncoder(&file).Encode(cells)
		return cells
	}
	want := []row{wide("a", 1), wide("b", MaxColumns), wide("c", MaxColumns+5), wide("d", 1)}
	want[2] = row{faultKey: "line 3: has more than the limit of 16384 members"}
	expectRows(t, writeFile(t, "f.jsonl", file.String()), Options{}, want)
}

func FuzzJSONAgreesWithEncodingJSON(f *testing.F) {
	for _, seed := range []string{`1e5`, `-`, `"a\u00e9\\"`, `[1,{"a":null}]`, `[1,]`, `tru`, `{"a" : [ ] }`, `"\ud83d\ude00"`, `1.`} {
		f.Add(seed)
	}
	path := writeFile(f, "f.jsonl", "")
	f.Fuzz(func(t *testing.T, value string) {
		line := `{"v":[` + value + `]}`
		if err := os.WriteFile(path, []byte(line), 0o600); err != nil {
			t.Fatal(err)
		}
		rows, err := readRows(t, path, Options{})
		if strings.Contains(value, "NaN") || strings.Contains(value, "Infinity") || len(value) > maxJSONDepth {
			return
		}
		decode := func(text string) (decoded any) {
			decoder := json.NewDecoder(strings.NewReader(text))
			decoder.UseNumber()
			_ = decoder.Decode(&decoded)
			return decoded
		}
		isRead := err == nil && len(rows) == 1 && rows[0][faultKey] == ""
		switch {
		case !json.Valid([]byte(line)) || !utf8.ValidString(line):
			if isRead && !strings.Contains(value, "]}") {
				t.Fatalf("read %q from what is not JSON", rows)
			}
		case !json.Valid([]byte("[" + value + "]")):
		case !isRead:
			if !strings.Contains(strings.ToLower(value), `\ud`) { // encoding/json replaces half a pair.
				t.Fatalf("refused JSON: %q, %v", rows, err)
			}
		case !reflect.DeepEqual(decode(rows[0]["v"]), decode("["+value+"]")):
			t.Fatalf("got %q", rows)
		}
	})
}
