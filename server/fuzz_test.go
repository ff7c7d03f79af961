package server_test

import (
	"context"
	"fmt"
	"testing"
	"time"

	"google.golang.org/protobuf/proto"

	pb "github.com/ingotdb/ingot/gen/ingot/v1"
)

// Whatever passes the checks, bitmap expressions included, the backend runs without a fault or a hang.
func FuzzBatch(f *testing.F) {
	for _, c := range malformedRequests {
		if len(c.request) < 200 {
			text := fmt.Sprintf(`{"operations":[{%q:%s}]}`, operationCase(methodNamed(c.rpc)).JSONName(), c.request)
			f.Add(must(proto.Marshal(parse(&pb.BatchRequest{}, text))))
		}
	}
	f.Add(must(proto.Marshal(parse(&pb.BatchRequest{}, `{"operations":[
		{"setBits":{"key":"k","offsets":[1,70000],"value":true}},{"query":`+nested(3)+`},
		{"query":{"queries":[{"expression":{"op":5,"keys":["k","a"],"operands":[{"op":8,"keys":["k","k"]}]},"list":{"start":1,"limit":9}}]}},
		{"hSet":{"key":"h","fields":[{"name":"f","text":"1"}],"fieldExpiry":{"ttl":"1s"}}},{"hScan":{"key":"h","cursor":"1","pattern":"*"}},
		{"getRange":{"key":"k","start":-9,"end":9}},{"bitPos":{"key":"k","value":false,"range":{"start":-1,"inBits":true}}}]}`))))
	shared := serve(f)
	f.Fuzz(func(t *testing.T, data []byte) {
		ctx, cancel := context.WithTimeout(t.Context(), 30*time.Second)
		defer cancel()
		c := client{t, ctx, shared.conn}
		defer c.do("FlushAll", `{"confirm":true}`)
		replies, err := c.open("Batch", raw(data)).finish()
		if reason := reasonOf(err); err != nil && reason != "INVALID_REQUEST" && reason != "UNKNOWN_FIELD" && reason != "LIMIT_EXCEEDED" {
			t.Fatal(err)
		}
		for _, reply := range replies {
			for _, result := range reply.(*pb.BatchResponse).Results {
				if result.Kind == nil || result.GetError().GetReason() == pb.ErrorReason_ERROR_REASON_INTERNAL {
					t.Fatal(result)
				}
			}
		}
	})
}
