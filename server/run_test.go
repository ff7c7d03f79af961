package server_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"testing"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"

	pb "github.com/ingotdb/ingot/gen/ingot/v1"
	"github.com/ingotdb/ingot/server"
	"github.com/ingotdb/ingot/server/backend"
)

func nested(depth int) string {
	return `{"queries":[{"expression":` + strings.Repeat(`{"op":"BIT_OPERATOR_NOT","operands":[`, depth) +
		`{"key":"k"}` + strings.Repeat(`]}`, depth) + `}]}`
}

func manyKeys(count int) string { return `"keys":["k"` + strings.Repeat(`,"k"`, count-1) + `]` }

var malformedRequests = []struct{ rpc, request, reason, cause string }{
	{"HSet", `{"key":"k"}`, "INVALID_REQUEST", "fields must not be empty"},
	{"HSet", `{"key":"k","fields":[{"text":"v"}]}`, "INVALID_REQUEST", "name is required"},
	{"HSet", `{"key":"k","fields":[{"name":"f"}]}`, "INVALID_REQUEST", `"f" needs text or binary`},
	{"HSet", `{"key":"k","fields":[{"name":"f","text":""}],"ifFieldsMissing":true,"ifFieldsExist":true}`, "INVALID_REQUEST", "cannot both"},
	{"HSet", `{"key":"k","fields":[{"name":"f","text":""}],"keyExpiry":{"ttl":"0s"}}`, "INVALID_EXPIRY", "must be positive"},
	{"HSet", `{"key":"k","fields":[{"name":"f","text":""}],"fieldExpiry":{"ttl":"-0.0001s"}}`, "INVALID_EXPIRY", "not be negative"},
	{"HGet", `{"key":"k"}`, "INVALID_REQUEST", "field is required"},
	{"HGet", `{"key":"k","field":"` + strings.Repeat("f", 65537) + `"}`, "LIMIT_EXCEEDED", "64 KiB"},
	{"HExpire", `{"key":"k","fields":["f"],"fieldExpiry":{"persist":true}}`, "INVALID_EXPIRY", "needs a ttl or an at"},
	{"HExpire", `{"key":"k","fields":["f"],"fieldExpiry":{"ttl":"1s"},"condition":5}`, "INVALID_REQUEST", "keys only"},
	{"GetRows", `{"keys":["k"]}`, "INVALID_REQUEST", "fields must not be empty"},
	{"Set", `{"key":"k"}`, "INVALID_REQUEST", "value needs"},
	{"Set", `{"key":"k","value":{}}`, "INVALID_REQUEST", "value needs"},
	{"Set", `{"key":"k","value":{"text":""},"expiry":{}}`, "INVALID_EXPIRY", "is empty"},
	{"Set", `{"key":"k","value":{"text":""},"expiry":{"keep":false}}`, "INVALID_EXPIRY", "is empty"},
	{"Set", `{"key":"k","value":{"text":""},"expiry":{"at":"1970-01-01T00:00:00Z"}}`, "INVALID_EXPIRY", "must be positive"},
	{"Set", `{"key":"k","value":{"text":""},"expiry":{"at":"4199-11-24T01:22:57.664Z"}}`, "INVALID_EXPIRY", "2^46-1"},
	{"Set", `{"key":"k","value":{"text":""},"ifExists":false}`, "INVALID_REQUEST", "must be true"},
	{"Set", `{"key":"k","value":{"text":""},"ifEqual":{}}`, "INVALID_REQUEST", "if_equal needs"},
	{"Set", `{"key":"k","value":{"text":""},"ifDigestEqual":"abc"}`, "INVALID_REQUEST", "16 hex digits"},
	{"MSet", `{"entries":[{"key":"a","value":{"text":""}},{"value":{"text":""}}]}`, "INVALID_REQUEST", "key is required"},
	{"MSet", `{"entries":[{"key":"a","value":{"text":""}}],"ifMissing":true,"ifExists":true}`, "INVALID_REQUEST", "cannot both"},
	{"SetRange", `{"key":"k","value":{"text":"v"}}`, "INVALID_REQUEST", "offset is required"},
	{"SetRange", `{"key":"k","offset":"18446744073709551615","value":{"text":"vv"}}`, "LIMIT_EXCEEDED", "512 MiB"},
	{"IncrBy", `{"key":"k","expireIfNone":true}`, "INVALID_EXPIRY", "needs a ttl or an at"},
	{"IncrBy", `{"key":"k","bounds":{"lower":2,"upper":1}}`, "INVALID_REQUEST", "lower bound"},
	{"DelEx", `{"key":"k"}`, "INVALID_REQUEST", "condition is required"},
	{"DelEx", `{"key":"k","ifDigestNotEqual":"0123456789abcdeg"}`, "INVALID_REQUEST", "16 hex digits"},
	{"Lcs", `{"key1":"a","key2":"b","lengthOnly":true,"withMatches":true}`, "INVALID_REQUEST", "cannot both"},
	{"SetBit", `{"key":"k","value":true}`, "INVALID_REQUEST", "offset is required"},
	{"SetBit", `{"key":"k","offset":1}`, "INVALID_REQUEST", "value is required"},
	{"SetBit", `{"key":"k","offset":"33383002443812481","value":true}`, "LIMIT_EXCEEDED", "2^32"},
	{"SetBits", `{"key":"k","offsets":[1,4294967296],"value":true}`, "LIMIT_EXCEEDED", "2^32"},
	{"BitField", `{"key":"k","steps":[{"bits":64,"offset":0}]}`, "INVALID_REQUEST", "64 bits"},
	{"BitField", `{"key":"k","steps":[{"bits":264,"offset":0}]}`, "INVALID_REQUEST", "264 bits"},
	{"BitField", `{"key":"k","steps":[{"bits":8,"offset":4294967289,"set":1}]}`, "LIMIT_EXCEEDED", "2^32"},
	{"BitOp", `{"destination":"d","keys":["k"]}`, "INVALID_REQUEST", "op is required"},
	{"BitOp", `{"op":99,"destination":"d","keys":["k"]}`, "INVALID_REQUEST", "value 99"},
	{"BitOp", `{"op":"BIT_OPERATOR_NOT","destination":"d","keys":["a","b"]}`, "INVALID_REQUEST", "one operand"},
	{"BitOp", `{"op":"BIT_OPERATOR_DIFF","destination":"d","keys":["a"]}`, "INVALID_REQUEST", "two operands"},
	{"Query", `{"queries":[{}]}`, "INVALID_REQUEST", "expression is required"},
	{"Query", `{"queries":[{"expression":{"key":"a","keys":["b"]}}]}`, "INVALID_REQUEST", "either a key"},
	{"Query", nested(33), "LIMIT_EXCEEDED", "limit of 32"},
	{"Query", `{"queries":[{"expression":{"op":"BIT_OPERATOR_OR","operands":[{"key":"k"}],` + manyKeys(10_000) + `}}]}`, "LIMIT_EXCEEDED", "10000"},
	{"Expire", `{"key":"k"}`, "INVALID_EXPIRY", "needs a ttl or an at"},
	{"Expire", `{"key":"k","expiry":{"ttl":"70000000000s"}}`, "INVALID_EXPIRY", "2^46-1"},
	{"Rename", `{"key":"k"}`, "INVALID_REQUEST", "destination is required"},
	{"Copy", `{"key":"k","destination":"k"}`, "INVALID_REQUEST", "the same"},
}

// A malformed request gets the same refusal alone, in a batch, in a pipeline and in a transaction.
func TestMalformedRequestsChangeNothing(t *testing.T) {
	f := serve(t)
	for _, c := range malformedRequests {
		err := f.try(c.rpc, c.request)
		expectFailure(t, err, c.reason, c.cause)
		if status.Code(err) != codes.InvalidArgument {
			t.Errorf("%s has code %v", c.cause, status.Code(err))
		}
		operation := fmt.Sprintf(`{%q:%s}`, operationCase(methodNamed(c.rpc)).JSONName(), c.request)
		expectFailure(t, f.try("Transaction", `{"onSuccess":[{"incrBy":{"key":"n"}}],"onFailure":[`+operation+`]}`), c.reason, c.cause)

		list := `{"operations":[{"get":{"key":"k"}},` + operation + `,{"dbSize":{}}]}`
		want := fmt.Sprintf(`{"results":[{"get":{}},{"error":{"code":3,"reason":"ERROR_REASON_%s","message":%q}},{"dbSize":{"count":0}}]}`,
			c.reason, status.Convert(err).Message())
		f.expect("Batch", list, want)
		f.expect("Pipeline", list, `{"id":0,`+want[1:])
	}
}

func TestRequestsAtTheLimitsPass(t *testing.T) {
	f := serve(t)
	long := strings.Repeat("k", 65536)
	f.expect("HSet", `{"key":"`+long+`","fields":[{"name":"`+long+`","text":"`+long+long+`"}]}`, `{"added":1}`)
	f.expect("Set", `{"key":"","value":{"text":""},"expiry":{"at":"4199-11-24T01:22:57.663Z"}}`, `{"written":true}`)
	f.expect("Set", `{"key":"brief","value":{"text":""},"expiry":{"ttl":"0.000000001s"}}`, `{"written":true}`)
	f.expect("Expire", `{"key":"brief","expiry":{"ttl":"-315576000000s"}}`, `{"outcome":"EXPIRE_OUTCOME_DELETED"}`)
	f.expect("SetBit", `{"key":"b","offset":4294967295,"value":true}`, `{"previous":false}`)
	f.expect("Query", nested(32), `{"results":[{"count":0}]}`)
	f.expect("Query", `{"queries":[{"expression":{"op":"BIT_OPERATOR_OR",`+manyKeys(10_000)+`}}]}`, `{"results":[{"count":0}]}`)

	batch := &pb.BatchRequest{Operations: slices.Repeat([]*pb.Operation{parse(&pb.Operation{}, `{"incrBy":{"key":"n"}}`)}, 100_001)}
	expectFailure(t, f.try("Batch", batch), "LIMIT_EXCEEDED", "100000")
	expectFailure(t, f.try("Transaction", &pb.TransactionRequest{OnSuccess: batch.Operations}), "LIMIT_EXCEEDED", "100000")
	batch.Operations = batch.Operations[1:]
	expectMessage(t, f.do("Batch", batch).(*pb.BatchResponse).Results[99_999], `{"incrBy":{"value":100000}}`)
}

// Forgetting everything is refused by each command but the few that take no arguments.
func TestEmptyRequests(t *testing.T) {
	f := serve(t)
	for _, method := range methods() {
		if name := string(method.Name()); operationCase(method) != nil {
			want := "INVALID_REQUEST"
			if slices.Contains([]string{"Scan", "RandomKey", "DbSize", "Query"}, name) {
				want = ""
			}
			if err := f.try(name, `{}`); reasonOf(err) != want || want == "" && err != nil {
				t.Errorf("%s gives %v", name, err)
			}
		}
	}
}

func TestMalformedTransactions(t *testing.T) {
	f := serve(t)
	for request, cause := range map[string]string{
		`{"guards":[{"exists":true}]}`:                                     "guards[0]: key is required",
		`{"guards":[{"key":"k"}]}`:                                         "a test is required",
		`{"guards":[{"key":"k","equal":{}}]}`:                              "equal needs",
		`{"guards":[{"key":"k","integer":{"value":1}}]}`:                   "relation is required",
		`{"guards":[{"key":"k","field":"f","hashLength":{"relation":1}}]}`: "cannot both",
		`{"onSuccess":[{"incrBy":{"key":"n"}},{"dbSize":{}}]}`:             "on_success[1]: an operation that spans the whole store",
		`{"onFailure":[{}]}`:                                               "on_failure[0]: the operation is empty",
	} {
		expectFailure(t, f.try("Transaction", request), "INVALID_REQUEST", cause)
	}
	f.expect("DbSize", `{}`, `{"count":0}`)
}

// field encodes one length-delimited field.
func field(number protowire.Number, parts ...[]byte) raw {
	return protowire.AppendBytes(protowire.AppendTag(nil, number, protowire.BytesType), slices.Concat(parts...))
}

func TestFaultsOfEncoding(t *testing.T) {
	f := serve(t)
	set := must(proto.Marshal(parse(&pb.SetRequest{}, `{"key":"k","value":{"text":"v"}}`)))
	newer := slices.Concat(set, field(99, []byte("a condition from a newer client")))
	expectFailure(t, f.try("Set", newer), "UNKNOWN_FIELD", "SetRequest has a field numbered 99")
	expectFailure(t, f.try("Set", slices.Concat(set, field(3, field(9)))), "UNKNOWN_FIELD", "Expiry has a field numbered 9")
	expectFailure(t, f.try("Get", field(1, []byte{0xff})), "INVALID_REQUEST", "GetRequest.key is not valid UTF-8")
	expectFailure(t, f.try("Set", raw(set[:len(set)-1])), "INVALID_REQUEST", "not valid protobuf")
	expectFailure(t, f.try("Set"), "INVALID_REQUEST", "no request")
	expectFailure(t, f.try("Set", raw(set), raw(set)), "INVALID_REQUEST", "one request")
	expectFailure(t, f.try("Query", nested(1000)), "LIMIT_EXCEEDED", "the limit is 32")
	expectFailure(t, f.try("HSet", raw(bytes.Repeat(field(2), 4<<20))), "LIMIT_EXCEEDED", "so many elements")
	expectFailure(t, f.try("Set", make(raw, 64<<20+1)), "LIMIT_EXCEEDED", "64 MiB")

	results := f.do("Batch", slices.Concat(field(1, field(40, newer)), field(1, field(9)), field(1, field(110)))).(*pb.BatchResponse).Results
	for _, result := range results[:2] {
		if result.GetError().GetReason() != pb.ErrorReason_ERROR_REASON_UNKNOWN_FIELD {
			t.Errorf("got %v", result)
		}
	}
	expectMessage(t, results[2], `{"dbSize":{"count":0}}`)
}

func TestTinyRequestsWithHugeAnswers(t *testing.T) {
	f := serve(t)
	f.do("SetBit", `{"key":"sparse","offset":4294967295,"value":true}`)
	f.do("SetBit", `{"key":"long","offset":1000000,"value":true}`)
	f.do("HSet", `{"key":"h","fields":[{"name":"f","text":"v"}]}`)
	expectFailure(t, f.try("Get", `{"key":"sparse"}`), "REPLY_TOO_LARGE", "GetRange")
	expectFailure(t, f.try("GetDel", `{"key":"sparse"}`), "REPLY_TOO_LARGE", "GetRange")
	expectFailure(t, f.try("HRandField", `{"key":"h","count":"18446744073709551615","allowRepeats":true}`), "REPLY_TOO_LARGE", "HScan")
	expectFailure(t, f.try("MGet", `{"keys":["long"`+strings.Repeat(`,"long"`, 600)+`]}`), "REPLY_TOO_LARGE", "fewer keys")
	if err := f.try("Lcs", `{"key1":"sparse","key2":"long"}`); reasonOf(err) != "LIMIT_EXCEEDED" && reasonOf(err) != "REPLY_TOO_LARGE" {
		t.Errorf("Lcs gives %v", err)
	}
	f.expect("StrLen", `{"key":"sparse"}`, `{"length":536870912}`)
}

func TestPipelineReadsOvertakeWaitingWrites(t *testing.T) {
	f, disk := serveOnSlowDisk(t)
	p := f.open("Pipeline",
		`{"id":1,"operations":[{"incrBy":{"key":"n"}}]}`,
		`{"id":2,"operations":[{"incrBy":{"key":"n"}}]}`,
		`{"id":3,"operations":[{"get":{"key":"n"}}]}`)
	p.expect(`{"id":3,"results":[{"get":{"value":{"text":"2"}}}]}`)
	disk.outcomes <- nil
	p.expect(`{"id":1,"results":[{"incrBy":{"value":1}}]}`)
	disk.outcomes <- errors.New("input/output error")
	p.expect(`{"id":2,"error":{"code":2,"reason":"ERROR_REASON_OUTCOME_UNKNOWN","message":"the write may not have reached the disk: input/output error"}}`)

	// A message that fails as a whole leaves the stream open.
	p.send(`{"id":4,"operations":[{}],"transaction":{}}`, slices.Concat(raw{1 << 3, 5}, field(9)), `{"id":6,"transaction":{}}`)
	p.expect(`{"id":4,"error":{"code":3,"reason":"ERROR_REASON_INVALID_REQUEST","message":"operations and transaction cannot both be set"}}`)
	p.expect(`{"id":5,"error":{"code":3,"reason":"ERROR_REASON_UNKNOWN_FIELD","message":"PipelineRequest has a field numbered 9 that this server does not know"}}`)
	p.expect(`{"id":6,"transaction":{"succeeded":true}}`)
	if rest, err := p.finish(); len(rest) != 0 || err != nil {
		t.Errorf("the stream ends with %v, %v", rest, err)
	}
}

func TestAFailedCommitIsNeverAcknowledged(t *testing.T) {
	f, disk := serveOnSlowDisk(t)
	for name, request := range map[string]string{"IncrBy": `{"key":"n"}`, "Batch": `{"operations":[{"incrBy":{"key":"n"}}]}`} {
		go func() { disk.outcomes <- backend.Errorf(pb.ErrorReason_ERROR_REASON_STORAGE_FAILED, "fsync failed") }()
		expectFailure(t, f.try(name, request), "OUTCOME_UNKNOWN", "fsync failed")
	}
}

type panicking struct{ backend.Backend }

func (panicking) Run(context.Context, []*pb.Operation, backend.Meter) ([]*pb.Result, backend.Commit) {
	panic("a bug")
}

func TestAPanicFailsOnlyItsCall(t *testing.T) {
	var log bytes.Buffer
	f := setup{
		options: server.Options{Logger: slog.New(slog.NewTextHandler(&log, nil))},
		wrap:    func(b backend.Backend) backend.Backend { return panicking{b} },
	}.serve(t)
	expectFailure(t, f.try("DbSize", `{}`), "INTERNAL", "logged")
	expectFailure(t, f.try("Pipeline", `{"operations":[{"dbSize":{}}]}`), "INTERNAL", "logged")
	f.do("Info", `{}`)
	if got := strings.Count(log.String(), `panic="a bug"`); got != 2 {
		t.Errorf("the log has %d panics:\n%s", got, &log)
	}
}
