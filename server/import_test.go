package server_test

import (
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	pb "github.com/ingotdb/ingot/gen/ingot/v1"
)

const prepareOne = `{"prepare":{"fields":["f"]}}`

func withOptions(options string) string {
	return `{"options":{` + options + `},"prepare":{"fields":["f"]}}`
}

func expectRejects(t *testing.T, summary proto.Message, want string) {
	t.Helper()
	var got []string
	for _, reject := range summary.(*pb.ImportRowsResponse).GetRejects() {
		got = append(got, fmt.Sprint(reject.GetRow(), ":", strings.TrimPrefix(reject.Reason.String(), "REJECT_REASON_")))
		if reject.Message == "" || len(reject.Key) > 128 {
			t.Errorf("reject %v", reject)
		}
	}
	if strings.Join(got, " ") != want {
		t.Errorf("rejects are %v, want %s", got, want)
	}
}

func (c client) expectTTL(key string, ms int64) {
	c.t.Helper()
	if got := c.do("Ttl", &pb.TtlRequest{Key: &key}).(*pb.TtlResponse).Lifetime.Ttl.AsDuration().Milliseconds(); got != ms {
		c.t.Errorf("%s has a TTL of %d ms, want %d", key, got, ms)
	}
}

func TestAFieldSetBelongsToItsStream(t *testing.T) {
	f := serve(t)
	first := f.open("StreamRows", `{"prepare":{"fields":["a","b"]}}`)
	must(first.receive())
	expectFailure(t, f.try("ImportRows", `{"rows":[{"key":"x","values":["1","2"]}]}`), "NOT_PREPARED", "before any prepare")
	first.send(`{"rows":[{"key":"one","values":["1","2"]}]}`, `{"prepare":{"fields":["c"]},"rows":[{"key":"two","values":["3"]}]}`)
	must(first.finish())
	f.expectHash("one", "a=1 b=2")
	f.expectHash("two", "c=3")
	f.expectHash("x", "")
}

func TestMalformedImportsApplyNothing(t *testing.T) {
	f := serve(t)
	damaged := func(damage func(*pb.Columns)) *pb.ImportRowsRequest {
		request := numberedRows(0, 3, "v")
		damage(request.Columns)
		return request
	}
	many := &pb.Prepare{}
	for i := range 16_385 {
		many.Fields = append(many.Fields, fmt.Sprint(i))
	}
	for _, c := range []struct {
		requests      []any
		reason, cause string
	}{
		{[]any{numberedRows(0, 1, "v")}, "NOT_PREPARED", "before any prepare"},
		{[]any{`{"prepare":{}}`}, "INVALID_REQUEST", "must not be empty"},
		{[]any{`{"prepare":{"fields":["a","b","a"]}}`}, "INVALID_REQUEST", `"a" is repeated`},
		{[]any{&pb.ImportRowsRequest{Prepare: many}}, "LIMIT_EXCEEDED", "16384"},
		{[]any{prepareOne, `{"options":{}}`}, "INVALID_REQUEST", "first message only"},
		{[]any{prepareOne, `{"rows":[{"key":"k","values":["v"]}],"columns":{}}`}, "INVALID_REQUEST", "not both"},
		{[]any{prepareOne, field(3, field(1), field(2), field(7))}, "UNKNOWN_FIELD", "Row has a field numbered 7"},
		{[]any{withOptions(`"mode":9`)}, "INVALID_REQUEST", "value 9"},
		{[]any{withOptions(`"maxRejects":-2`)}, "INVALID_REQUEST", "max_rejects"},
		{[]any{withOptions(`"resume":true`)}, "INVALID_REQUEST", "import_id is required"},
		{[]any{withOptions(`"importId":"i","resume":true,"restart":true`)}, "INVALID_REQUEST", "cannot both"},
		{[]any{withOptions(`"importId":"i","keyExpiry":{"keep":true}`)}, "INVALID_EXPIRY", "needs a ttl or an at"},
		{[]any{withOptions(`"importId":"i","fieldTtls":[{"field":"g","ttl":"1s"}]`)}, "INVALID_REQUEST", `field "g"`},
		{[]any{withOptions(`"fieldTtls":[{"field":"f"}]`)}, "INVALID_EXPIRY", "missing"},
		{[]any{withOptions(`"versionField":"v"`)}, "INVALID_REQUEST", `field "v"`},
		{[]any{prepareOne, damaged(func(c *pb.Columns) { c.RowCount++ })}, "INVALID_REQUEST", "4 rows need 20"},
		{[]any{prepareOne, damaged(func(c *pb.Columns) { c.Keys = nil })}, "INVALID_REQUEST", "columns.keys"},
		{[]any{prepareOne, damaged(func(c *pb.Columns) { c.Values = nil })}, "INVALID_REQUEST", "0 columns"},
		{[]any{prepareOne, damaged(func(c *pb.Columns) { c.Values[0].Offsets[0] = 1 })}, "INVALID_REQUEST", "not at 0"},
		{[]any{prepareOne, damaged(func(c *pb.Columns) { c.Values[0].Offsets[7] = 0x80 })}, "INVALID_REQUEST", "values[0]: offsets are out of order or range"},
		{[]any{prepareOne, damaged(func(c *pb.Columns) { c.Values[0].Offsets[12] = 9 })}, "INVALID_REQUEST", "end at 9, but data has 3"},
		{[]any{prepareOne, damaged(func(c *pb.Columns) { c.Keys.Validity = []byte{7, 0} })}, "INVALID_REQUEST", "validity"},
		{[]any{prepareOne, damaged(func(c *pb.Columns) { c.Deletes = []byte{0, 0} })}, "INVALID_REQUEST", "deletes"},
		{[]any{prepareOne, damaged(func(c *pb.Columns) { c.KeyTtlsMs = make([]byte, 8) })}, "INVALID_REQUEST", "key_ttls_ms"},
	} {
		err := f.try("ImportRows", c.requests...)
		expectFailure(t, err, c.reason, c.cause)
		expectCounts(t, summaryOf(err), `{}`)
	}
	f.expect("DbSize", `{}`, `{"count":0}`)
	f.expect("GetImport", `{"importId":"i"}`, `{}`)
	expectCounts(t, f.do("ImportRows"), `{}`)
}

func TestBadRowsAffectNoOther(t *testing.T) {
	f := serve(t)
	f.do("Set", `{"key":"string","value":{"text":"v"}}`)
	summary := f.do("ImportRows", `{"options":{"maxRejects":-1,"firstRow":100},"prepare":{"fields":["a","b"]},"rows":[
		{"key":"short","values":["1"]},
		{"key":"","values":["","2"]},
		{"key":"long","values":["1","2","3"]},
		{"values":["1","2"]},
		{"key":"`+strings.Repeat("é", 32769)+`","values":["1","2"]},
		{"key":"nothing","values":["1","2"],"nulls":[0,1]},
		{"key":"index","values":["1","2"],"nulls":[2]},
		{"key":"mixed","values":["1"],"binaryValues":["Mg=="]},
		{"key":"expiry","values":["1","2"],"keyExpiry":{"ttl":"0s"}},
		{"key":"string","values":["1","2"]},
		{"key":"binary","binaryValues":["/w==","Mg=="],"nulls":[1],"keyExpiry":{"ttl":"5s"}},
		{"key":"gone","values":["1","2"]},
		{"key":"gone","isDelete":true}]}`,
		field(3, field(1, []byte{0xff}), field(2), field(2)))
	expectCounts(t, summary, `{"written":3,"deleted":1,"rejected":10,"nextRow":114}`)
	expectRejects(t, summary, "100:VALUE_COUNT 102:VALUE_COUNT 103:INVALID_KEY 104:LIMIT_EXCEEDED 105:ALL_NULL "+
		"106:VALUE_COUNT 107:VALUE_COUNT 108:INVALID_EXPIRY 109:WRONG_TYPE 113:INVALID_KEY")
	f.expectHash("", "a= b=2")
	f.expectHash("binary", "a=\xff")
	f.expectTTL("binary", 5000)
	f.expect("DbSize", `{}`, `{"count":3}`)
}

func int64s(values ...int64) []byte { return must(binary.Append(nil, binary.LittleEndian, values)) }

func TestBadRowsInColumns(t *testing.T) {
	f := serve(t)
	summary := f.do("ImportRows", withOptions(`"maxRejects":7,"keyExpiry":{"ttl":"9s"}`), &pb.ImportRowsRequest{Columns: &pb.Columns{
		RowCount: 11,
		// The second and third keys are valid only when read together.
		Keys:           column("default", "a\xc3", "\xa9", null, "nothing", "both", "negative", "far", "ttl", "at", "deleted"),
		Values:         []*pb.Column{column("v", "v", "v", "v", null, "v", "v", "v", "v", "v", null)},
		Deletes:        []byte{0, 4},
		KeyTtlsMs:      int64s(0, 0, 0, 0, 0, 1, -1, 1<<63-1, 2000, 0, 0),
		KeyDeadlinesMs: int64s(0, 0, 0, 0, 0, 1, 0, 0, 0, startMs+3000, 0),
	}})
	expectCounts(t, summary, `{"written":3,"deleted":1,"rejected":7,"nextRow":11}`)
	expectRejects(t, summary, "1:INVALID_KEY 2:INVALID_KEY 3:INVALID_KEY 4:ALL_NULL 5:INVALID_EXPIRY 6:INVALID_EXPIRY 7:INVALID_EXPIRY")
	f.expectTTL("default", 9000)
	f.expectTTL("ttl", 2000)
	f.expectTTL("at", 3000)
}

func TestVersionsAndModes(t *testing.T) {
	f := serve(t)
	summary := f.do("ImportRows", `{"options":{"versionField":"v","maxRejects":-1},"prepare":{"fields":["f","v"]},"rows":[
		{"key":"k","values":["c","3"]},{"key":"k","values":["b","2"]},{"key":"k","values":["","1"],"isDelete":true},
		{"key":"k","values":["x","04"]},{"key":"k","values":["x","4"],"nulls":[1]},{"key":"k","isDelete":true}]}`,
		`{"prepare":{"fields":["f"]},"rows":[{"key":"k","values":["x"]}]}`)
	expectCounts(t, summary, `{"written":1,"skipped":2,"rejected":4,"nextRow":7}`)
	expectRejects(t, summary, "3:INVALID_VERSION 4:INVALID_VERSION 5:INVALID_VERSION 6:INVALID_VERSION")
	expectCounts(t, f.do("ImportRows", withOptions(`"mode":"IMPORT_MODE_INSERT"`), `{"rows":[{"key":"k","values":["x"]}]}`), `{"skipped":1,"nextRow":1}`)
	f.expectHash("k", "f=c v=3")
	f.do("ImportRows", withOptions(`"mode":"IMPORT_MODE_MERGE","fieldTtls":[{"field":"f","ttl":"1s"}]`), `{"rows":[{"key":"k","values":["m"]}]}`)
	f.expectHash("k", "f=m v=3")
	f.nowMs.Add(1001)
	f.expectHash("k", "v=3")
}

func TestTooManyRejectsFinishesOnlyTheCurrentMessage(t *testing.T) {
	f := serve(t)
	err := f.try("ImportRows", withOptions(`"maxRejects":1`),
		`{"rows":[{"key":"a","values":["1"]},{"key":"first"}]}`,
		`{"rows":[{"key":"second"},{"key":"b","values":["2"]}]}`,
		`{"rows":[{"key":"c","values":["3"]}]}`)
	expectFailure(t, err, "TOO_MANY_REJECTS", `row 1 (key "first") is bad: its value count is 0`)
	expectFailure(t, err, "TOO_MANY_REJECTS", "got to row 4")
	expectCounts(t, summaryOf(err), `{"written":2,"rejected":2,"nextRow":4}`)
	f.expectHash("b", "f=2")
	f.expectHash("c", "")
}

// Messages that wait together are applied together, which must not show.
func TestAFloodOfSingleRowsStopsAtTheExactMessage(t *testing.T) {
	const good = `{"rows":[{"key":"k%d","values":["1"]}]}`
	for name, bad := range map[string]string{
		"wrong type":         `{"rows":[{"key":"string","values":["1"]}]}`,
		"bad stored version": `{"rows":[{"key":"unversioned","values":["1"]}]}`,
		"wrong value count":  `{"rows":[{"key":"short"}]}`,
	} {
		for _, maxRejects := range []int{0, 40} {
			t.Run(fmt.Sprint(name, " ", maxRejects), func(t *testing.T) {
				f := serve(t)
				f.do("Set", `{"key":"string","value":{"text":"v"}}`)
				f.do("HSet", `{"key":"unversioned","fields":[{"name":"f","text":"x"}]}`)
				requests := []any{withOptions(fmt.Sprintf(`"versionField":"f","maxRejects":%d`, maxRejects))}
				// The bad rows are every seventh from row 1000 on.
				last := 1000 + 7*maxRejects
				for row := range 1500 {
					text := fmt.Sprintf(good, row)
					if row >= 1000 && (row-1000)%7 == 0 {
						text = bad
					}
					requests = append(requests, parse(&pb.ImportRowsRequest{}, text))
				}
				err := f.try("ImportRows", requests...)
				expectFailure(t, err, "TOO_MANY_REJECTS", "row 1000 ")
				expectCounts(t, summaryOf(err), fmt.Sprintf(`{"written":%d,"rejected":%d,"nextRow":%d}`, last-maxRejects, maxRejects+1, last+1))
				f.expect("DbSize", `{}`, fmt.Sprintf(`{"count":%d}`, 2+last-maxRejects))
				f.expectHash(fmt.Sprint("k", last+1), "")
			})
		}
	}
}

func TestAStatusStaysUnder4KiB(t *testing.T) {
	f := serve(t)
	for _, letter := range []string{"é", "%", "\x01", "😀"} {
		rows := slices.Repeat([]*pb.Row{{Key: new(strings.Repeat(letter, 500))}}, 200)
		err := f.try("ImportRows", prepareOne, &pb.ImportRowsRequest{Rows: rows})
		expectFailure(t, err, "TOO_MANY_REJECTS", "got to row 200")
		escapes := strings.Count(status.Convert(err).Message(), letter) * len(letter) * 2
		if size := len(status.Convert(err).Message()) + escapes + proto.Size(status.Convert(err).Proto())*4/3; size > 3900 || len(summaryOf(err).Rejects) == 0 {
			t.Errorf("with %q the status has %d bytes and %d rejects", letter, size, len(summaryOf(err).Rejects))
		}
	}
}

// More rows than one batch holds, in both forms, with more rejects than one answer holds.
func TestStreamRowsReportsEveryRejectBeforePassingIt(t *testing.T) {
	const count = 70_001
	keys, cells, rows := make([]string, count), make([]string, count), make([]*pb.Row, count)
	for i := range count {
		keys[i], cells[i] = fmt.Sprint("k", i), fmt.Sprint(i)
		if rows[i] = (&pb.Row{Key: &keys[i], Values: []string{cells[i]}}); i%5 == 1 {
			cells[i], rows[i].Nulls = null, []uint32{0}
		}
	}
	columns := &pb.Columns{RowCount: count, Keys: column(keys...), Values: []*pb.Column{column(cells...)}}
	for _, request := range []*pb.StreamRowsRequest{{Rows: rows}, {Columns: columns}} {
		f := serve(t)
		stream := f.open("StreamRows", withOptions(`"maxRejects":-1`), request)
		progress, nextReject := &pb.ImportRowsResponse{}, uint64(1)
		for progress.GetNextRow() < count { // with the stream still open
			progress = must(stream.receive()).(*pb.StreamRowsResponse).Progress
			for _, reject := range progress.Rejects {
				if reject.GetRow() != nextReject || reject.Key != keys[nextReject] {
					t.Fatalf("got reject %v, want row %d", reject, nextReject)
				}
				nextReject += 5
			}
			if progress.GetNextRow() > nextReject {
				t.Fatalf("next_row %d passes the unreported reject %d", progress.GetNextRow(), nextReject)
			}
		}
		expectCounts(t, progress, `{"written":56001,"rejected":14000,"nextRow":70001}`)
		must(stream.finish())
		for _, row := range []int{0, 65_535, 65_537, 70_000} {
			f.expectHash(keys[row], fmt.Sprint("f=", row))
		}
	}
}

func TestResume(t *testing.T) {
	f := serve(t)
	const job = `"importId":"job","sourceFingerprint":"v1","keyExpiry":{"ttl":"100s"},"maxRejects":1`
	expectFailure(t, f.try("ImportRows", withOptions(job+`,"resume":true,"firstRow":1`)), "IMPORT_MISMATCH", "gap")
	older := f.open("ImportRows", withOptions(job), numberedRows(0, 3, "old"), `{"rows":[{"key":"bad"}]}`)
	eventually(t, "an idle stream's progress is durable", func() bool {
		return f.do("GetImport", `{"importId":"job"}`).(*pb.GetImportResponse).Progress.GetNextRow() == 4
	})
	f.nowMs.Add(10_000)

	// None of these disturbs the running stream.
	expectFailure(t, f.try("ImportRows", withOptions(job)), "IMPORT_EXISTS", `"job"`)
	expectFailure(t, f.try("ImportRows", withOptions(job+`,"resume":true,"mode":"IMPORT_MODE_MERGE"`)), "IMPORT_MISMATCH", "another mode")
	expectFailure(t, f.try("ImportRows", withOptions(strings.Replace(job, "v1", "v2", 1)+`,"resume":true`)), "IMPORT_MISMATCH", "another source")
	expectFailure(t, f.try("ImportRows", withOptions(job+`,"resume":true,"firstRow":5`)), "IMPORT_MISMATCH", "gap")
	if running := f.do("ListImports", `{}`).(*pb.ListImportsResponse).Imports; len(running) != 1 {
		t.Fatalf("running: %v", running)
	}

	summary := f.do("ImportRows", withOptions(job+`,"resume":true,"firstRow":2,"mode":"IMPORT_MODE_REPLACE"`), numberedRows(2, 4, "new"))
	expectCounts(t, summary, `{"written":5,"rejected":1,"passedOver":2,"nextRow":6}`)
	expectRejects(t, summary, "3:VALUE_COUNT")
	_, err := older.drain()
	expectFailure(t, err, "IMPORT_CANCELLED", "took over")
	expectCounts(t, summaryOf(err), `{"written":3,"rejected":1,"nextRow":4}`)
	f.expectHash("k2", "f=old")
	f.expectHash("k5", "f=new")
	f.expectTTL("k5", 90_000)
	if state := f.do("GetImport", `{"importId":"job"}`).(*pb.GetImportResponse); !state.GetFinished() ||
		state.SourceFingerprint != "v1" || state.StartedAt.AsTime().UnixMilli() != startMs {
		t.Errorf("GetImport gives %v", state)
	}

	expectFailure(t, f.try("ImportRows", withOptions(job)), "IMPORT_EXISTS", `"job"`)
	expectFailure(t, f.try("ImportRows", withOptions(job+`,"resume":true,"firstRow":6`), `{"rows":[{"key":"bad"}]}`), "TOO_MANY_REJECTS", "2 rejected")
	expectFailure(t, f.try("ImportRows", withOptions(job+`,"resume":true,"firstRow":7`), numberedRows(7, 1, "v")), "TOO_MANY_REJECTS", "got to row 7")
	expectCounts(t, f.do("ImportRows", withOptions(`"importId":"job","restart":true`), numberedRows(0, 1, "anew")), `{"written":1,"nextRow":1}`)
	f.expectHash("k0", "f=anew")
}

func TestProgressWaitsForTheDisk(t *testing.T) {
	f, disk := serveOnSlowDisk(t)
	stream := f.open("StreamRows", prepareOne, numberedRows(0, 2, "v"))
	must(stream.receive())
	disk.outcomes <- nil
	expectCounts(t, must(stream.receive()).(*pb.StreamRowsResponse).Progress, `{"written":2,"nextRow":2}`)

	// Rows go on being applied while a checkpoint waits, but none counts once it has failed.
	stream.send(numberedRows(2, 2, "v"), numberedRows(4, 2, "v"))
	eventually(t, "the rows are applied", func() bool { return f.do("DbSize", `{}`).(*pb.DbSizeResponse).GetCount() == 6 })
	disk.outcomes <- errors.New("input/output error")
	answers, err := stream.drain()
	expectFailure(t, err, "OUTCOME_UNKNOWN", "got to row 2")
	expectCounts(t, summaryOf(err), `{"written":2,"nextRow":2}`)
	if len(answers) != 0 {
		t.Errorf("answers: %v", answers)
	}
}

func TestCancelImport(t *testing.T) {
	f := serve(t)
	stream := f.open("ImportRows", withOptions(`"importId":"job"`), numberedRows(0, 5, "v"))
	var running []*pb.RunningImport
	eventually(t, "the import is listed with its progress", func() bool {
		running = f.do("ListImports", `{}`).(*pb.ListImportsResponse).Imports
		return len(running) == 1 && running[0].Progress.GetNextRow() == 5
	})
	if r := running[0]; r.ImportId != "job" || !strings.HasPrefix(r.Peer, "127.0.0.1:") || r.GetRowsPerSecond() <= 0 {
		t.Errorf("listed: %v", r)
	}
	cancel := &pb.CancelImportRequest{StreamId: running[0].StreamId}
	f.do("CancelImport", cancel)
	_, err := stream.drain()
	expectFailure(t, err, "IMPORT_CANCELLED", "got to row 5")
	expectFailure(t, f.try("CancelImport", cancel), "NOT_FOUND", "stream_id")
	f.expect("ListImports", `{}`, `{}`)
}

// Large messages share buffers, so whatever outlives one must have been copied.
func TestOptionsAndNamesOutliveTheirMessage(t *testing.T) {
	f := serve(t)
	first := numberedRows(0, 2000, strings.Repeat("a", 40))
	first.Options, first.Prepare = &pb.ImportOptions{ImportId: "job", SourceFingerprint: "source"}, &pb.Prepare{Fields: []string{"name"}}
	stream := f.open("StreamRows", first)
	for i := 1; i < 20; i++ {
		must(stream.receive())
		stream.send(numberedRows(2000*i, 2000, strings.Repeat("b", 40)))
	}
	must(stream.finish())
	f.expectHash("k0", "name="+strings.Repeat("a", 40))
	f.expectHash("k39999", "name="+strings.Repeat("b", 40))
	if state := f.do("GetImport", `{"importId":"job"}`).(*pb.GetImportResponse); state.SourceFingerprint != "source" || state.Progress.GetWritten() != 40_000 {
		t.Errorf("GetImport gives %v", state)
	}
}
