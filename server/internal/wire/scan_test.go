package wire

import (
	"testing"

	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"

	pb "github.com/ingotdb/ingot/gen/ingot/v1"
)

// Whatever passes the scan, the reference decoder accepts too and reads as the fast one does.
func FuzzScan(f *testing.F) {
	for _, text := range []string{
		`{"id":7,"operations":[{"hSet":{"key":"é","fields":[{"name":"f","text":"v"}],"keyExpiry":{"ttl":"1.5s"}}}]}`,
		`{"operations":[{"setBits":{"key":"k","offsets":[1,300,70000],"value":true}},{"scan":{"keyType":3}}]}`,
		`{"transaction":{"guards":[{"key":"k","equal":{"binary":"/w=="}}],"onFailure":[{"query":{"queries":[
			{"expression":{"op":4,"operands":[{"op":1,"keys":["a","b"]}]},"list":{"limit":5}}]}}]}}`,
	} {
		var request pb.PipelineRequest
		if err := protojson.Unmarshal([]byte(text), &request); err != nil {
			f.Fatal(err)
		}
		data, _ := proto.Marshal(&request)
		f.Add(data)
	}
	schema := Schemas{}.Of((&pb.PipelineRequest{}).ProtoReflect().Descriptor())
	f.Fuzz(func(t *testing.T, data []byte) {
		message := Scan(schema, data)
		var fast, reference pb.PipelineRequest
		if message.Decode(&fast, nil) != nil {
			return
		}
		for index := range message.OperationFaults {
			if index >= len(fast.Operations) {
				t.Fatalf("operation %d has a fault, but there are %d", index, len(fast.Operations))
			}
		}
		if len(message.OperationFaults) > 0 {
			return
		}
		if err := (proto.UnmarshalOptions{DiscardUnknown: true}).Unmarshal(data, &reference); err != nil || !proto.Equal(&fast, &reference) {
			t.Fatalf("the fast decoder gives %v; the reference gives %v, %v", &fast, &reference, err)
		}
	})
}
