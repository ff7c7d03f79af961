package server_test

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"google.golang.org/protobuf/testing/protocmp"

	pb "github.com/ingotdb/ingot/gen/ingot/v1"
)

func TestImportBits(t *testing.T) {
	f := serve(t)
	packed := &pb.ImportBitsRequest{Bits: []*pb.KeyBits{{Key: new("a"), Offsets: []uint64{7}, PackedOffsets: []byte{1, 1, 0, 0, 255, 255, 255, 255}}}}
	expectMessage(t, f.do("ImportBits", `{"bits":[{"key":"a","offsets":[7,3]},{"key":"b","offsets":[0]},{"key":"none"}]}`, packed), `{"received":6,"changed":5}`)
	f.expect("ListBits", `{"key":"a"}`, `{"offsets":[3,7,257,4294967295]}`)
	expectFailure(t, f.try("ImportBits", `{"bits":[{"key":"c","offsets":[1]},{"key":"c","offsets":[4294967296]}]}`), "LIMIT_EXCEEDED", "2^32")
	expectFailure(t, f.try("ImportBits", `{"bits":[{"key":"c","packedOffsets":"AAAA"}]}`), "INVALID_REQUEST", "multiple of 4")
	expectFailure(t, f.try("ImportBits", packed, `{"bits":[{"offsets":[1]}]}`), "INVALID_REQUEST", "key is required; the first 3 offsets")
	f.expect("DbSize", `{}`, `{"count":2}`)
}

func TestExportRows(t *testing.T) {
	f := serve(t)
	f.do("ImportRows", `{"prepare":{"fields":["a","b"]},"rows":[{"key":"text","values":["é",""]},{"key":"bytes","binaryValues":["/w==",""],"nulls":[1]}]}`)
	f.expect("ExportRows", `{"pattern":"text"}`, `{"fields":["a","b"],"rows":[{"key":"text","values":["é",""]}]}`)
	f.expect("ExportRows", `{"pattern":"text","binary":true}`, `{"fields":["a","b"],"rows":[{"key":"text","binaryValues":["w6k=",""]}]}`)
	f.expect("ExportRows", `{"pattern":"bytes","fields":["b","a"]}`, `{"fields":["b","a"],"rows":[{"key":"bytes","binaryValues":["","/w=="],"nulls":[0]}]}`)
	if page := f.do("ExportRows", `{"pattern":"text","columnar":true}`).(*pb.ExportRowsResponse); page.Rows != nil || string(page.Columns.Values[0].Data) != "é" {
		t.Errorf("got %v", page)
	}
	expectFailure(t, f.try("ExportRows", `{"fields":["a","a"]}`), "INVALID_REQUEST", "repeated")
}

func TestDumpThenRestore(t *testing.T) {
	from, to := serve(t), serve(t)
	from.do("Set", `{"key":"plain","value":{"text":"`+strings.Repeat("0123456789", 300_000)+`"},"expiry":{"ttl":"9s"}}`)
	from.do("SetBit", `{"key":"sparse","offset":4294967295,"value":true}`)
	hash := &pb.HSetRequest{Key: new("hash")}
	for i := range 30 {
		hash.Fields = append(hash.Fields, &pb.Field{Name: new(strings.Repeat("n", i)), Value: &pb.Field_Text{Text: strings.Repeat("v", 100_000+i)}})
	}
	from.do("HSet", hash)
	restore, continued := to.open("Restore"), 0
	for _, page := range must(from.open("Dump", `{}`).finish()) {
		for _, entry := range page.(*pb.DumpResponse).Entries {
			if restore.send(&pb.RestoreRequest{Entries: []*pb.DumpEntry{entry}}); entry.Continues {
				continued++
			}
		}
	}
	if expectMessage(t, must(restore.finish())[0], `{"restored":3}`); continued < 2 {
		t.Errorf("only %d entries continued", continued)
	}
	const read = `{"operations":[{"get":{"key":"plain"}},{"ttl":{"key":"plain"}},{"listBits":{"key":"sparse"}},
		{"hLen":{"key":"hash"}},{"hMGet":{"key":"hash","fields":["","nnnnnnnnnnnnnnnnnnnnnnnnnnnnn"]}}]}`
	if !cmp.Equal(from.do("Batch", read), to.do("Batch", read), protocmp.Transform()) {
		t.Error("the restored data differs")
	}
}

func TestRestoreChecksItsEntries(t *testing.T) {
	f := serve(t)
	for _, c := range []struct{ entries, reason, cause string }{
		{`{"key":"/w==","plain":""}`, "INVALID_REQUEST", "not valid UTF-8"},
		{`{"key":"aw==","hash":{"fields":[{"name":"/w=="}]}}`, "INVALID_REQUEST", "not valid UTF-8"},
		{`{"key":"aw=="}`, "INVALID_REQUEST", "value is required"},
		{`{"key":"aw==","hash":{}}`, "INVALID_REQUEST", "must not be empty"},
		{`{"key":"aw==","plain":"","deadlineMs":-1}`, "INVALID_EXPIRY", "deadline_ms"},
		{`{"key":"aw==","bitmap":"/w=="}`, "DAMAGED_PAYLOAD", `"k"`},
		{`{"key":"aw==","plain":"dg==","continues":true}`, "DAMAGED_PAYLOAD", "cut short"},
		{`{"key":"aw==","plain":"dg==","continues":true},{"key":"ag==","plain":"dg=="}`, "DAMAGED_PAYLOAD", "another key or type"},
		{`{"key":"aw==","plain":"dg==","continues":true},{"key":"aw==","bitmap":"dg=="}`, "DAMAGED_PAYLOAD", "another key or type"},
	} {
		expectFailure(t, f.try("Restore", `{"entries":[`+c.entries+`]}`), c.reason, c.cause)
	}
	f.expect("DbSize", `{}`, `{"count":0}`)
	f.do("Restore", `{"entries":[{"key":"aw==","hash":{"fields":[{"name":"Zg==","value":"MQ=="}]},"continues":true},
		{"key":"aw==","hash":{"fields":[{"name":"Zg==","value":"Mg=="}]}}]}`)
	f.expectHash("k", "f=2")
}
