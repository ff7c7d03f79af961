package engine_test

import (
	"context"
	"encoding/binary"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/ingotdb/ingot/engine"
)

const null = "\x00null"

// rowsOf builds a batch from rows that start with their key.
func rowsOf(rows ...[]string) *engine.Rows {
	columns := make([]engine.Column, len(rows[0]))
	for i := range columns {
		c := &columns[i]
		c.Offsets, c.Validity = make([]byte, 4), make([]byte, (len(rows)+7)/8)
		for r, row := range rows {
			if row[i] != null {
				c.Data = append(c.Data, row[i]...)
				c.Validity[r/8] |= 1 << (r % 8)
			}
			c.Offsets = binary.LittleEndian.AppendUint32(c.Offsets, uint32(len(c.Data)))
		}
	}
	return &engine.Rows{Keys: columns[0], Values: columns[1:]}
}

type fixture struct {
	testing.TB
	*engine.Store
}

func openFixture(t testing.TB, options engine.Options) fixture {
	options.MemoryOnly = options.Dir == ""
	store, err := engine.Open(options)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { store.Close() })
	return fixture{t, store}
}

func (f fixture) load(plan engine.ImportPlan, rows *engine.Rows) []engine.RowOutcome {
	importer, err := f.NewImporter(plan)
	if err != nil {
		f.Fatal(err)
	}
	defer importer.Close()
	outcomes := make([]engine.RowOutcome, len(rows.Keys.Offsets)/4-1)
	if _, err := importer.Apply(rows, outcomes); err != nil {
		f.Fatal(err)
	}
	return outcomes
}

func (f fixture) on(key string, run func(*engine.Tx) error) {
	f.Helper()
	if _, err := f.Update([]string{key}, run); err != nil {
		f.Fatal(err)
	}
}

func (f fixture) hSet(key string, pairs ...string) {
	var fields []engine.Field
	for ; len(pairs) > 0; pairs = pairs[2:] {
		fields = append(fields, engine.Field{Name: pairs[0], Value: []byte(pairs[1])})
	}
	f.on(key, func(tx *engine.Tx) error { _, _, err := tx.HSet(key, fields, engine.HSetOptions{}); return err })
}

func (f fixture) hDel(key string, names ...string) {
	f.on(key, func(tx *engine.Tx) error { _, err := tx.HDel(key, names); return err })
}

func (f fixture) expectHash(key, want string) {
	f.Helper()
	f.on(key, func(tx *engine.Tx) error {
		fields, err := tx.HGetAll(nil, key, engine.Names|engine.Values, engine.Expiry{})
		got := tx.Inspect(key).Encoding + ":"
		for _, field := range fields {
			got += fmt.Sprintf(" %s=%s", field.Name, field.Value)
		}
		if got != want {
			return fmt.Errorf("%s is %q, want %q", key, got, want)
		}
		return err
	})
}

var people = engine.ImportPlan{Fields: []string{"name", "email", "age"}}

func numberedRows(count int, cells func(i int) []string) *engine.Rows {
	rows := make([][]string, count)
	for i := range rows {
		rows[i] = append([]string{fmt.Sprint("user:", i)}, cells(i)...)
	}
	return rowsOf(rows...)
}

func TestImportedRowKeepsItsFieldSetAndDeclaredOrder(t *testing.T) {
	f := openFixture(t, engine.Options{})
	f.load(people, rowsOf([]string{"u", null, "", "030"}))
	f.expectHash("u", "row: email= age=030")
	f.hSet("u", "extra", "x", "name", "al")
	f.expectHash("u", "row: name=al email= age=030 extra=x")
	f.hDel("u", "email", "extra")
	f.hSet("u", "email", "a@b")
	f.expectHash("u", "row: name=al email=a@b age=030")
	f.hDel("u", "name", "email", "age")
	f.expectHash("u", ":")
	if stats := f.Stats(); stats.FieldSets != 0 || stats.MemoryBytes != 0 {
		t.Fatalf("an empty store holds %d field-sets and %d bytes", stats.FieldSets, stats.MemoryBytes)
	}
}

func TestWideRowsOfEveryLengthReadBack(t *testing.T) {
	fields := strings.Fields("a b c d e f g h i")
	cells := func(row int) (values []string) {
		for column := range fields {
			values = append(values, strings.Repeat("x", column*(row%50))) // the first column has no bytes at all
		}
		return values
	}
	for _, count := range []int{1, 128, 129, 3000} {
		f := openFixture(t, engine.Options{})
		f.load(engine.ImportPlan{Fields: fields}, numberedRows(count, cells))
		for row := range count {
			want := "row:"
			for i, value := range cells(row) {
				want += " " + fields[i] + "=" + value
			}
			f.expectHash(fmt.Sprint("user:", row), want)
		}
	}
}

func TestRepeatedNamesAreSharedAndKeepInsertionOrder(t *testing.T) {
	f := openFixture(t, engine.Options{})
	for i := range 20 {
		f.hSet(fmt.Sprint("s:", i), "a", "1", "b", "2")
	}
	f.expectHash("s:19", "row: a=1 b=2")
	f.hDel("s:19", "a")
	f.hSet("s:19", "a", "3")
	f.expectHash("s:19", "packed: b=2 a=3")
}

func TestNamesThatNeverRepeatMakeNoFieldSets(t *testing.T) {
	f := openFixture(t, engine.Options{})
	for cart := range 2000 {
		for range 10 {
			f.hSet(fmt.Sprint("cart:", cart), fmt.Sprint("item:", cart), "1")
		}
	}
	if sets := f.Stats().FieldSets; sets != 0 {
		t.Fatalf("carts made %d field-sets", sets)
	}
}

func TestMergeKeepsWhatTheRowLacks(t *testing.T) {
	f := openFixture(t, engine.Options{})
	f.load(people, rowsOf([]string{"same", "al", "a@b", "30"}, []string{"extended", "bo", "b@b", "40"}))
	f.hSet("extended", "plan", "pro")
	f.hSet("own", "age", "1", "city", "Oslo")
	merge := people
	merge.Mode = engine.ImportMerge
	f.load(merge, rowsOf([]string{"same", null, null, "31"}, []string{"extended", "Bo", null, null}, []string{"own", "cy", null, "2"}))
	f.expectHash("same", "row: name=al email=a@b age=31")
	f.expectHash("extended", "row: name=Bo email=b@b age=40 plan=pro")
	f.expectHash("own", "packed: age=2 city=Oslo name=cy")
}

func TestRowsOfOneKeyApplyInOrderAcrossRuns(t *testing.T) {
	f := openFixture(t, engine.Options{})
	rows := make([][]string, 30_000)
	for i := range rows {
		rows[i] = []string{fmt.Sprint("k", i%1000), strings.Repeat("x", 100), "", fmt.Sprint(i)}
	}
	f.load(people, rowsOf(rows...))
	for i := range 1000 {
		f.expectHash(fmt.Sprint("k", i), fmt.Sprintf("row: name=%s email= age=%d", strings.Repeat("x", 100), 29_000+i))
	}
}

func TestReloadingInAnotherOrderReusesMemory(t *testing.T) {
	f := openFixture(t, engine.Options{})
	rng := rand.New(rand.NewPCG(3, 4))
	const count = 150_000
	var first int64
	for round := range 5 {
		rows := make([][]string, count)
		for i, n := range rng.Perm(count) {
			rows[i] = []string{fmt.Sprint("user:", n), strings.Repeat("n", 300+rng.IntN(200)), "e", "1"}
		}
		if f.load(people, rowsOf(rows...)); round == 0 {
			first = f.Stats().MemoryBytes
		}
	}
	if last := f.Stats().MemoryBytes; last > first*14/10 {
		t.Fatalf("memory grew from %d to %d bytes", first, last)
	}
}

func TestSweepFreesKeysThatNobodyReads(t *testing.T) {
	f := openFixture(t, engine.Options{})
	rows := numberedRows(20_000, func(int) []string { return []string{"a", "b", "c"} })
	for range 20_000 {
		rows.DeadlinesMs = append(rows.DeadlinesMs, time.Now().UnixMilli()+50)
	}
	f.load(people, rows)
	for deadline := time.Now().Add(time.Minute); f.Stats().MemoryBytes != 0; time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("still there: %+v", f.Stats())
		}
	}
}

func TestLCS(t *testing.T) {
	got, matches, err := engine.LCS(context.Background(), []byte("ohmytext"), []byte("mynewtext"))
	if want := "[{4 5 4} {2 0 2}]"; string(got) != "mytext" || fmt.Sprint(matches) != want || err != nil {
		t.Fatalf("got %q, %v, %v; want mytext, %s", got, matches, err, want)
	}
}

func BenchmarkImportNarrowRows(b *testing.B) {
	const batchRows, batches = 16_000, 128
	var all []*engine.Rows
	for batch := range batches {
		rows := make([][]string, batchRows)
		for i := range rows {
			n := batch*batchRows + i
			rows[i] = []string{fmt.Sprint("user:", n), fmt.Sprint("name", n%99991), fmt.Sprintf("u%d@example.com", n), fmt.Sprint(n % 90)}
		}
		all = append(all, rowsOf(rows...))
	}
	for b.Loop() {
		f := openFixture(b, engine.Options{Dir: b.TempDir()})
		importer, _ := f.NewImporter(people)
		for _, rows := range all {
			if _, err := importer.Apply(rows, make([]engine.RowOutcome, batchRows)); err != nil {
				b.Fatal(err)
			}
		}
		f.Close()
	}
	b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*batchRows*batches), "ns/row")
}

func TestRowReaderReadsEveryEncoding(t *testing.T) {
	f := openFixture(t, engine.Options{})
	f.load(people, rowsOf([]string{"row", "", null, "1234567"}, []string{"extended", "bo", "b@b", "40"}))
	f.load(engine.ImportPlan{Fields: []string{"age", "plan"}}, rowsOf([]string{"other", "7", "free"}))
	f.hSet("extended", "plan", "pro")
	f.hSet("own", "age", "1")
	f.hSet("large", "age", "2", "bio", strings.Repeat("x", 9000))
	reader := engine.NewRowReader([]string{"age", "plan", "name", "email", "age"})
	for _, c := range [][2]string{
		{"row", "true [1234567 - = - 1234567]"}, {"other", "true [7 free - - 7]"}, {"extended", "true [40 pro bo b@b 40]"},
		{"own", "true [1 - - - 1]"}, {"large", "true [2 - - - 2]"}, {"missing", "false [- - - - -]"}, {"row", "true [1234567 - = - 1234567]"},
	} {
		f.on(c[0], func(tx *engine.Tx) error {
			values, exists, err := reader.Read(tx, c[0])
			var shown []string
			for _, value := range values {
				switch {
				case value == nil:
					shown = append(shown, "-")
				case len(value) == 0:
					shown = append(shown, "=")
				default:
					shown = append(shown, string(value))
				}
			}
			if got := fmt.Sprint(exists, shown); got != c[1] {
				t.Errorf("%s reads as %s, want %s", c[0], got, c[1])
			}
			return err
		})
	}
}
