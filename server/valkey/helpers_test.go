package valkey_test

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/testing/protocmp"

	ingot "github.com/ingotdb/ingot/clients/go"
	pb "github.com/ingotdb/ingot/gen/ingot/v1"
	"github.com/ingotdb/ingot/server/ingottest"
)

// front is a real `ingot serve` process with a client.
type front struct {
	*ingottest.Process
	client *ingot.Client
	batch  pb.BatchServiceClient
}

func serve(t *testing.T, flags ...string) *front {
	t.Helper()
	process := ingottest.Start(t, flags...)
	client, err := ingot.Dial(process.Addr)
	check(t, err)
	t.Cleanup(func() {
		client.Close()
		if strings.Contains(process.Log(), "DATA RACE") { // under GOFLAGS=-race
			t.Error("the front has a data race")
		}
	})
	return &front{process, client, pb.NewBatchServiceClient(client.Conn())}
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func parse[M proto.Message](t *testing.T, message M, json string) M {
	t.Helper()
	check(t, protojson.Unmarshal([]byte(json), message))
	return message
}

// run sends operations, written as JSON, in one batch.
func (f *front) run(t *testing.T, operations string) []*pb.Result {
	t.Helper()
	response, err := f.batch.Batch(t.Context(), parse(t, &pb.BatchRequest{}, `{"operations":[`+operations+`]}`))
	check(t, err)
	return response.GetResults()
}

// errorsByReason compares errors by their reasons alone.
var errorsByReason = cmp.Options{protocmp.Transform(), protocmp.IgnoreFields(&pb.OperationError{}, "code", "message")}

func (f *front) expect(t *testing.T, operations, results string) {
	t.Helper()
	want := parse(t, &pb.BatchResponse{}, `{"results":[`+results+`]}`).GetResults()
	if got := f.run(t, operations); !cmp.Equal(want, got, errorsByReason) {
		t.Fatalf("%s\n got %v\nwant %v", operations, got, want)
	}
}

// withoutTTLs compares lifetimes by their deadlines alone.
var withoutTTLs = protocmp.IgnoreFields(&pb.Lifetime{}, "ttl")
