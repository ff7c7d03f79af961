package ingot_test

import (
	"context"
	"errors"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"go.uber.org/goleak"

	ingot "github.com/ingotdb/ingot/clients/go"
	pb "github.com/ingotdb/ingot/gen/ingot/v1"
)

var oneField = []string{"f"}

// addNumbered adds the rows "k<first>" up to but not including "k<end>".
func addNumbered(importer *ingot.Importer, first, end int) error {
	for i := first; i < end; i++ {
		if err := importer.Add("k"+strconv.Itoa(i), strconv.Itoa(i)); err != nil {
			return err
		}
	}
	return nil
}

func TestImportColumnsRowsAndNewFieldsInOrder(t *testing.T) {
	server, _ := start(t)
	defer goleak.VerifyNone(t, goleak.IgnoreCurrent())
	c, ctx := dial(t, server.Addr), t.Context()
	defer c.Close()
	var rejects []ingot.Reject
	importer := got(c.NewImporter(ctx, ingot.ImportOptions{
		Fields: []string{"a", "b"}, MaxRejects: ingot.NoLimit,
		OnReject: func(r ingot.Reject) error { r.Message = ""; rejects = append(rejects, r); return nil },
	})).ok(t)
	check(t, importer.Add("k3", "deleted", "later"))
	columns := ingot.Columns{Values: make([]ingot.Column, 2)}
	for i := range 20 {
		columns.Keys.AppendString("k" + strconv.Itoa(i))
		columns.Values[0].AppendString("")
		if i == 1 {
			columns.Values[1].AppendNull()
		} else {
			columns.Values[1].Append([]byte{0xff})
		}
	}
	columns.SetTTL(2, time.Hour)
	columns.SetDelete(3)
	columns.SetDeadline(4, farAway)
	columns.SetTTL(5, 0)
	check(t, importer.AddColumns(&columns))
	columns.Reset()
	columns.Keys.AppendString("ragged")
	fails(t, importer.AddColumns(&columns), ingot.ErrInvalidRequest)
	fails(t, importer.Add("short", "1"), ingot.ErrInvalidRequest)
	fails(t, importer.Add("huge", "", strings.Repeat("x", 64<<20)), ingot.ErrLimitExceeded)
	check(t, importer.SetFields("c"))
	check(t, importer.AddRow(ingot.Row{Key: "k0", Values: [][]byte{[]byte("new")}, TTL: time.Hour}))
	check(t, importer.Add("\xff", "x"))
	got(importer.Close()).is(t, ingot.ImportSummary{Written: 20, Deleted: 1, Rejected: 2, NextRow: 23})
	fails(t, importer.Add("late", "x"), ingot.ErrImporterClosed)

	same(t, rejects, []ingot.Reject{
		{Row: 6, Key: "k5", Reason: pb.RejectReason_REJECT_REASON_INVALID_EXPIRY, Fields: []string{"a", "b"}, Values: [][]byte{{}, {0xff}}},
		{Row: 22, Key: "\xff", Reason: pb.RejectReason_REJECT_REASON_INVALID_KEY, Fields: []string{"c"}, Values: [][]byte{[]byte("x")}},
	})
	for key, want := range map[string]hash{"k0": {"c": "new"}, "k1": {"a": ""}, "k3": {}, "k19": {"a": "", "b": "\xff"}} {
		got(c.HGetAll(ctx, key)).is(t, want)
	}
	same(t, got(c.TTL(ctx, "k0")).ok(t).TTL.Round(time.Minute), time.Hour)
	same(t, got(c.TTL(ctx, "k2")).ok(t).TTL.Round(time.Minute), time.Hour)
	same(t, got(c.TTL(ctx, "k4")).ok(t).At, farAway)
	got(c.TTL(ctx, "k19")).is(t, persistent)
}

func TestImportOptionsReachTheServer(t *testing.T) {
	_, c := start(t)
	ctx := t.Context()
	got(c.HSet(ctx, "k", "v", "5", "kept", "yes")).ok(t)
	options := ingot.ImportOptions{
		Fields: []string{"v", "f"}, Mode: ingot.Merge, VersionField: "v", FirstRow: 10,
		KeyExpiry: ingot.At(farAway), FieldTTLs: map[string]time.Duration{"f": time.Hour},
	}
	got(c.Import(ctx, options, func(importer *ingot.Importer) error {
		return errors.Join(importer.Add("k", "6", "new"), importer.Add("k", "4", "old"))
	})).is(t, ingot.ImportSummary{Written: 1, Skipped: 1, NextRow: 12})
	got(c.HGetAll(ctx, "k")).is(t, hash{"v": "6", "kept": "yes", "f": "new"})
	same(t, got(c.TTL(ctx, "k")).ok(t).At, farAway)
	same(t, got(c.HTTL(ctx, "k", "f")).ok(t)[0].Expires, true)
	got(c.NewImporter(ctx, ingot.ImportOptions{Fields: []string{"a", "a"}})).fails(t, ingot.ErrInvalidRequest)
}

func TestLingerSendsALoneRowAndItsFailureArrivesUnasked(t *testing.T) {
	_, c := start(t)
	importer := got(c.NewImporter(t.Context(), ingot.ImportOptions{Fields: oneField, Linger: time.Millisecond})).ok(t)
	check(t, importer.AddRow(ingot.Row{Key: "all null", Values: [][]byte{nil}}))
	<-importer.Done()
	fails(t, importer.Add("k", "v"), ingot.ErrTooManyRejects)
	got(importer.Close()).fails(t, ingot.ErrTooManyRejects)
}

func TestFlushFailsWhenItsRowsEndTheImport(t *testing.T) {
	_, c := start(t)
	for range 20 {
		importer := got(c.NewImporter(t.Context(), ingot.ImportOptions{Fields: oneField})).ok(t)
		check(t, importer.Add("\xff", "v"))
		fails(t, importer.Flush(t.Context()), ingot.ErrTooManyRejects)
	}
}

// A consumer that commits its offset only after Flush loses nothing when the server is killed.
func TestConsumeFlushCommit(t *testing.T) {
	server, c := start(t)
	const messages, perPoll = 5000, 500
	committed := 0
	consume := func(c *ingot.Client, crashAt int) error {
		_, err := c.Import(t.Context(), ingot.ImportOptions{Fields: oneField}, func(importer *ingot.Importer) error {
			for ; committed < messages; committed += perPoll {
				if committed == crashAt {
					server.Kill()
				}
				if err := errors.Join(addNumbered(importer, committed, committed+perPoll), importer.Flush(t.Context())); err != nil {
					return err
				}
			}
			return nil
		})
		return err
	}
	if err := consume(c, 2000); err == nil {
		t.Fatal("an import without an ID outlived its server")
	}
	server.Restart()
	c = dial(t, server.Addr)
	same(t, committed, 2000)
	got(c.DBSize(t.Context())).is(t, 2000)
	check(t, consume(c, -1))
	got(c.DBSize(t.Context())).is(t, messages)
}

func TestAFailedProducerLeavesAnImportThatResumes(t *testing.T) {
	_, c := start(t)
	ctx, failure := t.Context(), errors.New("the source broke")
	options := ingot.ImportOptions{Fields: oneField, ID: "nightly", SourceFingerprint: "monday"}
	addThenFail := func(first, end int) func(*ingot.Importer) error {
		return func(importer *ingot.Importer) error {
			return errors.Join(addNumbered(importer, first, end), importer.Flush(ctx), failure)
		}
	}
	got(c.GetImport(ctx, "nightly")).is(t, nil)
	got(c.Import(ctx, options, addThenFail(0, 100))).fails(t, failure)
	recorded := got(c.GetImport(ctx, "nightly")).ok(t)
	same(t, []any{recorded.NextRow, recorded.Finished, recorded.SourceFingerprint}, []any{uint64(100), false, "monday"})

	options.Resume, options.FirstRow = true, recorded.NextRow
	got(c.Import(ctx, options, addThenFail(100, 200_000))).fails(t, failure)
	// Rows that are passed over bring no progress, and must not fill the window.
	options.FirstRow, options.MaxPendingBytes = 0, 1
	addAll := func(importer *ingot.Importer) error { return addNumbered(importer, 0, 250_000) }
	got(c.Import(ctx, options, addAll)).is(t, ingot.ImportSummary{Written: 250_000, PassedOver: 200_000, NextRow: 250_000})
	same(t, got(c.GetImport(ctx, "nightly")).ok(t).Finished, true)

	options.SourceFingerprint = "tuesday"
	got(c.Import(ctx, options, addAll)).fails(t, ingot.ErrImportMismatch)
	options.Resume, options.Restart = false, true
	got(c.Import(ctx, options, addAll)).is(t, ingot.ImportSummary{Written: 250_000, NextRow: 250_000})
}

func TestLostAnswersLoseNoRowAndRepeatNoReject(t *testing.T) {
	server, _ := start(t)
	var answers atomic.Int64
	c := dial(t, server.Addr, tap(func(any) error {
		if answers.Add(1)%3 == 0 {
			return errCut
		}
		return nil
	}))
	for _, badEvery := range []int{500, 2} {
		answers.Store(0)
		var seen []uint64
		options := ingot.ImportOptions{Fields: oneField, ID: strconv.Itoa(badEvery), MaxRejects: ingot.NoLimit}
		options.OnReject = func(r ingot.Reject) error {
			if r.Row%uint64(badEvery) != 0 || len(seen) > 0 && r.Row <= seen[len(seen)-1] || r.Values == nil {
				t.Errorf("unexpected reject %+v", r)
			}
			seen = append(seen, r.Row)
			return nil
		}
		const rows = 5000
		summary := got(c.Import(t.Context(), options, func(importer *ingot.Importer) error {
			for i := range rows {
				row := ingot.Row{Key: "k" + strconv.Itoa(i), Values: [][]byte{{'v'}}}
				if i%badEvery == 0 {
					row.Values[0] = nil
				}
				check(t, importer.AddRow(row))
				if i%1000 == 999 {
					check(t, importer.Flush(t.Context()))
				}
			}
			return nil
		})).ok(t)
		bad := uint64(rows / badEvery)
		same(t, summary, ingot.ImportSummary{Written: rows - bad, Rejected: bad, Unreported: bad - uint64(len(seen)), NextRow: rows})
		if bad <= 10 {
			same(t, summary.Unreported, 0)
		}
	}
}

func TestAServerThatForgotTheImportIsNoticed(t *testing.T) {
	server, c := start(t, "--memory-only")
	got(c.Import(t.Context(), ingot.ImportOptions{Fields: oneField, ID: "i"}, func(importer *ingot.Importer) error {
		check(t, errors.Join(addNumbered(importer, 0, 10), importer.Flush(t.Context())))
		server.Kill()
		server.Restart()
		return addNumbered(importer, 10, 20)
	})).fails(t, ingot.ErrImportMismatch)
}

func TestAddingWaitsWhileTheServerIsAwayAndThenGivesUp(t *testing.T) {
	server, c := start(t)
	options := ingot.ImportOptions{Fields: oneField, ID: "i", MaxPendingBytes: 4 << 20, ReconnectFor: 300 * time.Millisecond}
	importer := got(c.NewImporter(t.Context(), options)).ok(t)
	server.Kill()
	check(t, importer.Add("k", "v"))
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	fails(t, importer.Flush(ctx), context.Canceled)
	added, mebibyte := 0, strings.Repeat("x", 1<<20)
	for ; importer.Add("k", mebibyte) == nil; added++ {
		if added > 5 {
			t.Fatal("the importer took more than MaxPendingBytes")
		}
	}
	if _, err := importer.Close(); err == nil {
		t.Fatal("the import succeeded without a server")
	}
}

func TestACallbackEndsTheImport(t *testing.T) {
	_, c := start(t)
	failure := errors.New("no room for rejects")
	options := ingot.ImportOptions{Fields: oneField, MaxRejects: 5, OnReject: func(ingot.Reject) error { return failure }}
	got(c.Import(t.Context(), options, func(importer *ingot.Importer) error { return importer.Add("\xff", "v") })).fails(t, failure)
}

func TestConcurrentProducers(t *testing.T) {
	_, c := start(t)
	importer := got(c.NewImporter(t.Context(), ingot.ImportOptions{Fields: oneField, MaxPendingBytes: 1})).ok(t)
	concurrently(t, 8, func(id int) error {
		return errors.Join(addNumbered(importer, id*20_000, (id+1)*20_000), importer.Flush(t.Context()))
	})
	got(importer.Close()).is(t, ingot.ImportSummary{Written: 160_000, NextRow: 160_000})
	got(c.HGet(t.Context(), "k159999", "f")).is(t, value("159999"))
}

func TestLargeRowsThatWaitTogetherDoNotShareAMessage(t *testing.T) {
	_, c := start(t, "--memory-only")
	full, drain := make(chan struct{}, 1), make(chan struct{})
	options := ingot.ImportOptions{Fields: oneField, MaxPendingBytes: 1}
	options.OnProgress = func(summary ingot.ImportSummary) error {
		if summary.NextRow == 1 {
			full <- struct{}{}
			<-drain
		}
		return nil
	}
	importer := got(c.NewImporter(t.Context(), options)).ok(t)
	check(t, importer.Add("small", "v"))
	<-full
	overHalf := strings.Repeat("x", 33<<20)
	time.AfterFunc(100*time.Millisecond, func() { close(drain) })
	concurrently(t, 2, func(id int) error { return importer.Add(strconv.Itoa(id), overHalf) })
	got(importer.Close()).is(t, ingot.ImportSummary{Written: 3, NextRow: 3})
}

func BenchmarkImporterAdd(b *testing.B) {
	_, c := start(b)
	importer := got(c.NewImporter(b.Context(), ingot.ImportOptions{Fields: []string{"name", "email", "age"}})).ok(b)
	key := []byte("user:")
	b.ReportAllocs()
	b.ResetTimer()
	for i := range b.N {
		if importer.Add(string(strconv.AppendInt(key, int64(i), 10)), "alice", "alice@example.com", "30") != nil {
			break
		}
	}
	got(importer.Close()).ok(b)
}
