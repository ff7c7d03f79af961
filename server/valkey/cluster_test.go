package valkey_test

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/sync/errgroup"

	ingot "github.com/ingotdb/ingot/clients/go"
	pb "github.com/ingotdb/ingot/gen/ingot/v1"
	"github.com/ingotdb/ingot/server/valkey/valkeytest"
)

// twoFronts shares one cluster between tests, since one takes seconds to form.
type twoFronts struct {
	*valkeytest.Cluster
	*front
	other *front
}

func TestCluster(t *testing.T) {
	t.Parallel()
	cluster := valkeytest.StartCluster(t, valkeytest.Valkey)
	c := twoFronts{cluster, serve(t, "--backend", cluster.URL()), serve(t, "--backend", cluster.Replicas[0].URL())}
	for _, test := range []struct {
		name string
		run  func(*testing.T)
	}{
		{"keys in different slots", c.testSlots},
		{"computed writes are atomic across fronts", c.testContention},
		{"keys of other clients", c.testForeignKeys},
		{"dump and restore", c.testDumpAndRestore},
		{"versions", c.testVersions},
		{"an import moves to another front", c.testTakeover},
		{"an evicting replica", c.testEvictingReplica},
		{"a half-moved slot", c.testMigration},
	} {
		c.expect(t, `{"flushAll":{"confirm":true}}, {"dbSize":{}}`, `{"flushAll":{}}, {"dbSize":{"count":0}}`)
		t.Run(test.name, test.run)
	}
}

// owner is the primary that had a key's slot at the start.
func (c twoFronts) owner(key string) *valkeytest.Node { return c.Primaries[valkeytest.FirstOwner(key)] }

func (c twoFronts) testSlots(t *testing.T) {
	// The slots of a, b and c lie on three nodes.
	c.run(t, `{"set":{"key":"a","value":{"text":"ohmytext"}}}, {"set":{"key":"b","value":{"text":"mynewtext"}}}`)
	for _, operation := range []string{
		`{"mSet":{"entries":[{"key":"a","value":{"text":"1"}},{"key":"b","value":{"text":"2"}}]}}`,
		`{"rename":{"key":"a","destination":"b"}}`,
		`{"copy":{"key":"a","destination":"c"}}`,
		`{"bitOp":{"op":"BIT_OPERATOR_OR","destination":"c","keys":["a"]}}`,
		`{"query":{"queries":[{"expression":{"op":"BIT_OPERATOR_ONE","keys":["a","b"]}}]}}`,
	} {
		if got := c.run(t, operation)[0].GetError(); got.GetReason() != pb.ErrorReason_ERROR_REASON_CROSS_SLOT || !strings.Contains(got.GetMessage(), "hash tag") {
			t.Errorf("%s gave %v", operation, got)
		}
	}
	_, err := c.batch.Transaction(t.Context(), parse(t, &pb.TransactionRequest{}, `{"guards":[{"key":"a","exists":true}],"onSuccess":[{"delKeys":{"keys":["b"]}}]}`))
	if !errors.Is(ingot.AsError(err), ingot.ErrCrossSlot) {
		t.Errorf("the transaction gave %v", err)
	}
	c.expect(t, `{"mGet":{"keys":["b","c","a"]}}, {"exists":{"keys":["a","b","c","a"]}}, {"lcs":{"key1":"a","key2":"b","lengthOnly":true}},
		{"delKeys":{"keys":["a","b","c","a"]}}`,
		`{"mGet":{"values":[{"text":"mynewtext"},{},{"text":"ohmytext"}]}}, {"exists":{"count":3}}, {"lcs":{"length":6}}, {"delKeys":{"deleted":2}}`)
}

func (c twoFronts) testContention(t *testing.T) {
	const callers, calls, limit = 8, 40, 250
	bounded := parse(t, &pb.BatchRequest{}, fmt.Sprintf(`{"operations":[{"incrBy":{"key":"n","bounds":{"upper":%d}}}]}`, limit))
	guarded := parse(t, &pb.TransactionRequest{}, fmt.Sprintf(`{"guards":[{"key":"n","integer":{"relation":"RELATION_LESS","value":%d}}],
		"onSuccess":[{"incrBy":{"key":"n"}}]}`, limit))
	granted := make(chan int64, callers*calls)
	var group errgroup.Group
	for caller := range callers {
		f := []*front{c.front, c.other}[caller%2]
		group.Go(func() error {
			for call := range calls {
				if call%2 == 0 {
					response, err := f.batch.Batch(t.Context(), bounded)
					if err != nil {
						return err
					}
					if sum := response.GetResults()[0].GetIncrBy(); sum.GetAdded() == 1 {
						granted <- sum.GetValue()
					}
				} else if response, err := f.batch.Transaction(t.Context(), guarded); err != nil {
					return err
				} else if response.GetSucceeded() {
					granted <- response.GetResults()[0].GetIncrBy().GetValue()
				}
			}
			return nil
		})
	}
	check(t, group.Wait())
	close(granted)
	seen := map[int64]bool{}
	for ticket := range granted {
		if seen[ticket] || ticket > limit {
			t.Errorf("ticket %d was wrongly given", ticket)
		}
		seen[ticket] = true
	}
	if len(seen) != limit {
		t.Errorf("%d tickets were given, want %d", len(seen), limit)
	}
}

// scanAll follows a scan to its end, calling between after each page.
func (f *front) scanAll(t *testing.T, options string, between func()) []string {
	var keys []string
	for cursor := ""; ; between() {
		result := f.run(t, fmt.Sprintf(`{"scan":{"cursor":%q%s}}`, cursor, options))[0]
		if result.GetError() != nil {
			t.Fatal(result)
		}
		if keys, cursor = append(keys, result.GetScan().GetKeys()...), result.GetScan().GetCursor(); cursor == "" {
			return slices.Compact(slices.Sorted(slices.Values(keys)))
		}
	}
}

func (f *front) dump(t *testing.T) (all *pb.DumpResponse, err error) {
	stream := must(pb.NewImportServiceClient(f.client.Conn()).Dump(t.Context(), &pb.DumpRequest{}))
	for all = (&pb.DumpResponse{}); err == nil; {
		var page *pb.DumpResponse
		page, err = stream.Recv()
		all.Entries, all.Omitted = append(all.Entries, page.GetEntries()...), append(all.Omitted, page.GetOmitted()...)
	}
	if errors.Is(err, io.EOF) {
		return all, nil
	}
	return nil, err
}

func (c twoFronts) testForeignKeys(t *testing.T) {
	for _, write := range [][]string{{"RPUSH", "list", "x"}, {"SET", "\xfe", "v"}, {"HSET", "odd", "\xfe", "v", "f", "w"}, {"SET", "plain", "v"}} {
		check(t, c.owner(write[1]).Do(write...).Error())
	}
	summary, err := c.client.Import(t.Context(), ingot.ImportOptions{Fields: []string{"f"}, ID: "hidden", MaxRejects: 1}, func(im *ingot.Importer) error {
		return im.Add("list", "v")
	})
	if err != nil || summary.Rejected != 1 {
		t.Errorf("importing over a list gave %+v, %v", summary, err)
	}
	const wrongType = `{"error":{"reason":"ERROR_REASON_WRONG_TYPE"}}`
	c.expect(t, `{"keyType":{"key":"list"}}, {"get":{"key":"list"}}, {"getDel":{"key":"list"}}, {"hGetAll":{"key":"odd"}}, {"dbSize":{}}`,
		`{"keyType":{"keyType":"KEY_TYPE_OTHER"}},`+wrongType+`,`+wrongType+`, {"hGetAll":{"fields":[{"name":"f","text":"w"}]}}, {"dbSize":{"count":4}}`)
	all := must(c.dump(t))
	var omitted []string
	for _, key := range all.GetOmitted() {
		omitted = append(omitted, string(key.GetKey()))
	}
	slices.Sort(omitted)
	got := [][]string{c.scanAll(t, "", func() {}), c.scanAll(t, `,"keyType":"KEY_TYPE_OTHER"`, func() {}), omitted, {string(all.GetEntries()[0].GetKey())}}
	if diff := cmp.Diff([][]string{{"list", "odd", "plain"}, {"list"}, {"list", "odd", "\xfe"}, {"plain"}}, got); diff != "" || len(all.GetEntries()) != 1 {
		t.Errorf("%s\n%v", diff, all)
	}
}

func (c twoFronts) testDumpAndRestore(t *testing.T) {
	var wide []string
	for i := range 20_000 {
		wide = append(wide, fmt.Sprintf(`{"name":"f%d","text":"%0100d"}`, i, i))
	}
	const later = `{"at":"2200-01-01T00:00:00.123Z"}`
	source, destination := serve(t, "--memory-only"), serve(t, "--memory-only")
	source.run(t, `{"set":{"key":"empty","value":{"text":""},"expiry":`+later+`}}, {"setBit":{"key":"sparse","offset":50000000,"value":true}},
		{"set":{"key":"long","value":{"text":"`+strings.Repeat("abc", 1<<20)+`"}}}, {"hSet":{"key":"wide","fields":[`+strings.Join(wide[:10_000], ",")+`]}},
		{"hSet":{"key":"wide","fields":[`+strings.Join(wide[10_000:], ",")+`],"fieldExpiry":`+later+`}}`)
	check(t, c.owner("wide").Do("RPUSH", "wide", "replaced").Error())
	for _, move := range [][2]*front{{source, c.front}, {c.other, destination}} {
		stream := must(pb.NewImportServiceClient(move[1].client.Conn()).Restore(t.Context()))
		for _, entry := range must(move[0].dump(t)).GetEntries() {
			check(t, stream.Send(&pb.RestoreRequest{Entries: []*pb.DumpEntry{entry}}))
		}
		must(stream.CloseAndRecv())
	}
	const reads = `{"digest":{"key":"empty"}}, {"digest":{"key":"sparse"}}, {"digest":{"key":"long"}}, {"hLen":{"key":"wide"}},
		{"hMGet":{"key":"wide","fields":["f0","f19999"]}}, {"hTtl":{"key":"wide","fields":["f0","f19999"]}}, {"ttl":{"key":"empty"}}, {"dbSize":{}}`
	for _, f := range []*front{c.front, destination} {
		if diff := cmp.Diff(source.run(t, reads), f.run(t, reads), errorsByReason, withoutTTLs); diff != "" {
			t.Error(diff)
		}
	}
	rows, messages := 0, 0
	export := must(pb.NewImportServiceClient(c.client.Conn()).ExportRows(t.Context(), &pb.ExportRowsRequest{}))
	for page, err := export.Recv(); err == nil; page, err = export.Recv() {
		if rows, messages = rows+len(page.GetFields()), messages+1; page.GetContinues() == (rows == len(wide)) {
			t.Errorf("continues is %v after %d fields", page.GetContinues(), rows)
		}
	}
	if rows != len(wide) || messages < 2 {
		t.Errorf("the export has %d fields in %d messages", rows, messages)
	}
}

// testVersions holds the script's comparison of integers as text to Go's of integers.
func (c twoFronts) testVersions(t *testing.T) {
	versions := []int64{-1 << 63, -1<<63 + 1, -10, -9, -1, 0, 1, 9, 10, 1 << 53, 1<<53 + 1, 1<<63 - 2, 1<<63 - 1}
	bad := []string{"", "-", "-0", "01", "+1", "1.0", "1 ", "9223372036854775808", "-9223372036854775809"}
	var reads, want []string
	summary, err := c.client.Import(t.Context(), ingot.ImportOptions{Fields: []string{"v", "by"}, VersionField: "v", MaxRejects: ingot.NoLimit}, func(im *ingot.Importer) (err error) {
		for _, stored := range bad {
			err = errors.Join(err, c.owner("bad"+stored).Do("HSET", "bad"+stored, "v", stored).Error(), im.Add("bad"+stored, "1", "second"))
		}
		for _, first := range versions {
			for _, second := range versions {
				key := fmt.Sprint(first, "then", second)
				err = errors.Join(err, im.Add(key, fmt.Sprint(first), "first"), im.Add(key, fmt.Sprint(second), "second"))
				reads = append(reads, fmt.Sprintf(`{"hGet":{"key":%q,"field":"by"}}`, key))
				want = append(want, fmt.Sprintf(`{"hGet":{"value":{"text":%q}}}`, map[bool]string{true: "first", false: "second"}[second < first]))
			}
		}
		return err
	})
	if err != nil || summary.Rejected != uint64(len(bad)) {
		t.Errorf("got %+v, %v", summary, err)
	}
	c.expect(t, strings.Join(reads, ","), strings.Join(want, ","))
}

func (c twoFronts) testTakeover(t *testing.T) {
	options := ingot.ImportOptions{Fields: []string{"by"}, ID: "nightly", Resume: true}
	old := must(c.client.NewImporter(t.Context(), options))
	check(t, errors.Join(old.Add("a", "old"), old.Flush(t.Context())))
	summary, err := c.other.client.Import(t.Context(), options, func(im *ingot.Importer) error {
		return errors.Join(im.Add("a", "new"), im.Add("b", "new"))
	})
	if err != nil || summary.PassedOver != 1 || summary.Written != 2 {
		t.Errorf("got %+v, %v", summary, err)
	}
	check(t, old.Add("b", "old"))
	if _, err := old.Close(); !errors.Is(err, ingot.ErrImportCancelled) {
		t.Errorf("the old stream ended with %v", err)
	}
	c.expect(t, `{"getRows":{"keys":["a","b"],"fields":["by"]}}`, `{"getRows":{"rows":[{"exists":true,"values":["old"]},{"exists":true,"values":["new"]}]}}`)
}

func (c twoFronts) testEvictingReplica(t *testing.T) {
	check(t, c.Replicas[2].Do("CONFIG", "SET", "maxmemory-policy", "allkeys-lru").Error())
	expectRefusal(t, c.URL(), c.Replicas[2].Addr+" has maxmemory-policy allkeys-lru")
	check(t, c.Replicas[2].Do("CONFIG", "SET", "maxmemory-policy", "noeviction").Error())
}

func (c twoFronts) testMigration(t *testing.T) {
	// The slot moves from the node that a scan reaches last to the one that it reaches first.
	slot, from, to := valkeytest.Slot("a"), c.Primaries[2], c.Primaries[0]
	want := []string{"{a}new", "{a}old"}
	for i := range 300 {
		want = append(want, strconv.Itoa(i))
		c.run(t, fmt.Sprintf(`{"incrBy":{"key":"%d"}}`, i))
	}
	slices.Sort(want)
	c.run(t, `{"append":{"key":"{a}old","value":{"text":"0"}}}`)
	check(t, c.BeginMove(slot, from, to))
	c.expect(t, `{"append":{"key":"{a}new","value":{"text":"1"}}}, {"append":{"key":"{a}new","value":{"text":"2"}}},
		{"set":{"key":"{a}new","value":{"text":"3"},"ifEqual":{"text":"12"}}}`, `{"append":{"length":1}}, {"append":{"length":2}}, {"set":{"written":true}}`)
	check(t, sawError(c.Cluster, "ASK"))
	if _, err := c.dump(t); err == nil {
		t.Error("a dump ended well while keys were moving")
	}

	pages := 0
	waiting := make(chan *pb.BatchResponse, 1)
	got := c.scanAll(t, `,"count":10`, func() {
		if pages++; pages != 15 {
			return
		}
		// The first read must wait for the migration, and the write must not overtake it.
		batch := parse(t, &pb.BatchRequest{}, `{"operations":[{"mGet":{"keys":["{a}old","{a}new"]}}, {"append":{"key":"{a}old","value":{"text":"!"}}}]}`)
		go func() {
			response, _ := c.other.batch.Batch(t.Context(), batch)
			waiting <- response
		}()
		check(t, valkeytest.Eventually(func() error { return sawError(c.Cluster, "TRYAGAIN") }))
		time.Sleep(20 * time.Millisecond)
		check(t, c.FinishMove(slot, from, to))
		check(t, valkeytest.Eventually(func() error { _, err := c.dump(t); return err }))
	})
	if diff := cmp.Diff(want, got); diff != "" || pages < 15 {
		t.Fatalf("after %d pages:\n%s", pages, diff)
	}
	wantBatch := parse(t, &pb.BatchResponse{}, `{"results":[{"mGet":{"values":[{"text":"0"},{"text":"3"}]}}, {"append":{"length":2}}]}`)
	if diff := cmp.Diff(wantBatch, <-waiting, errorsByReason); diff != "" {
		t.Error(diff)
	}
}

func sawError(cluster *valkeytest.Cluster, code string) error {
	for _, node := range cluster.Primaries {
		if strings.Contains(must(node.Do("INFO", "errorstats").ToString()), "errorstat_"+code+":") {
			return nil
		}
	}
	return errors.New("no primary has answered " + code)
}
