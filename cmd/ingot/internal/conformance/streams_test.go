package conformance

import (
	"cmp"
	"errors"
	"io"
	"slices"
	"strconv"
	"strings"

	"google.golang.org/protobuf/proto"

	"github.com/ingotdb/ingot/cmd/ingot/internal/shell"
	pb "github.com/ingotdb/ingot/gen/ingot/v1"
)

func init() {
	goCases["pipeline/order-on-one-key"] = pipelineKeepsOrder
	goCases["pipeline/reads-overtake-writes"] = readsOvertakeWrites
	goCases["import/resume-after-a-crash"] = resumeAfterCrash
	goCases["import/field-sets-are-private"] = fieldSetsArePrivate
	goCases["export/every-hash-once"] = exportEveryHashOnce
	goCases["dump/round-trip"] = dumpRoundTrip
}

// call sends every request to an RPC of any kind, then reads every reply.
func call[Reply, Request proto.Message](s *store, name string, requests ...Request) ([]Reply, error) {
	messages := make([]proto.Message, len(requests))
	for i, request := range requests {
		messages[i] = request
	}
	messages, err := s.exchange(name, messages)
	replies := make([]Reply, len(messages))
	for i, message := range messages {
		replies[i] = message.(Reply)
	}
	return replies, err
}

// pipeline returns the replies in the order of their ids.
func (s *store) pipeline(requests []*pb.PipelineRequest) []*pb.PipelineResponse {
	replies, err := call[*pb.PipelineResponse](s, "BatchService/Pipeline", requests...)
	s.check(err)
	s.equal("number of replies", len(replies), len(requests))
	slices.SortFunc(replies, func(a, b *pb.PipelineResponse) int { return cmp.Compare(a.GetId(), b.GetId()) })
	return replies
}

func (s *store) importAll(requests ...*pb.ImportRowsRequest) (*pb.ImportRowsResponse, error) {
	replies, err := call[*pb.ImportRowsResponse](s, "ImportService/ImportRows", requests...)
	if err != nil {
		return nil, err
	}
	return replies[0], nil
}

// pipelineKeepsOrder mixes batches, transactions, reads and a message that fails as a whole.
func pipelineKeepsOrder(s *store) {
	const messages, malformed = 600, 300
	var requests []*pb.PipelineRequest
	for id := range uint64(messages) {
		request := &pb.PipelineRequest{Id: id}
		switch increment := []*pb.Operation{operation("INCR", "n")}; {
		case id == malformed:
			request.Operations, request.Transaction = increment, &pb.TransactionRequest{OnSuccess: increment}
		case id%3 == 0:
			request.Operations = increment
		case id%3 == 1:
			request.Transaction = &pb.TransactionRequest{OnSuccess: increment}
		default:
			request.Operations = []*pb.Operation{operation("GET", "n")}
		}
		requests = append(requests, request)
	}
	var n int64
	for id, reply := range s.pipeline(requests) {
		s.equal("id", reply.GetId(), uint64(id))
		switch results := append(reply.GetResults(), reply.GetTransaction().GetResults()...); {
		case id == malformed:
			s.equal("reason", reply.GetError().GetReason(), pb.ErrorReason_ERROR_REASON_INVALID_REQUEST)
		case id%3 == 2:
			s.equal("value read", string(results[0].GetGet().GetValue().GetBinary()), strconv.FormatInt(n, 10))
		default:
			n++
			s.equal("value written", results[0].GetIncrBy().GetValue(), n)
		}
	}
}

// readsOvertakeWrites needs a read to win only once. A server that answers in order never lets it.
func readsOvertakeWrites(s *store) {
	stream, err := s.batches.Pipeline(s.Context())
	s.check(err)
	write := &pb.PipelineRequest{Id: 1, Operations: []*pb.Operation{operation("SET", "w", strings.Repeat("v", 4000))}}
	read := &pb.PipelineRequest{Id: 2, Operations: []*pb.Operation{operation("GET", "r")}}
	for range 2000 {
		s.check(errors.Join(stream.Send(write), stream.Send(read)))
		first, err := stream.Recv()
		s.check(err)
		_, err = stream.Recv()
		if s.check(err); first.GetId() == read.GetId() {
			return
		}
	}
	s.Fatal("every read waited for the write before it")
}

func numberedRows(from, to int) []*pb.Row {
	var rows []*pb.Row
	for i := from; i < to; i++ {
		rows = append(rows, &pb.Row{Key: new("row:" + strconv.Itoa(i)), Values: []string{strconv.Itoa(i)}})
	}
	return rows
}

func resumeAfterCrash(s *store) {
	prepare := &pb.Prepare{Fields: []string{"n"}}
	stream, err := s.imports.StreamRows(s.Context())
	s.check(err)
	s.check(stream.Send(&pb.StreamRowsRequest{Options: &pb.ImportOptions{ImportId: "job"}, Prepare: prepare, Rows: numberedRows(0, 600)}))
	for durable := uint64(0); durable < 600; {
		answer, err := stream.Recv()
		s.check(err)
		durable = answer.GetProgress().GetNextRow()
	}
	s.server.Kill()
	s.restart(true)

	s.do("HSET", "row:0", "n", "changed since")
	summary, err := s.importAll(&pb.ImportRowsRequest{
		Options: &pb.ImportOptions{ImportId: "job", Resume: true}, Prepare: prepare, Rows: numberedRows(0, 1000),
	})
	s.check(err)
	s.equal("written, passed over, next row",
		[]uint64{summary.GetWritten(), summary.GetPassedOver(), summary.GetNextRow()}, []uint64{1000, 600, 1000})
	s.equal("keys", s.do("DBSIZE"), shell.Integer(1000))
	s.equal("a covered row", s.do("HGET", "row:0", "n"), shell.Bulk("changed since"))
}

func fieldSetsArePrivate(s *store) {
	open, err := s.imports.StreamRows(s.Context())
	s.check(err)
	s.check(open.Send(&pb.StreamRowsRequest{Prepare: &pb.Prepare{Fields: []string{"mine"}}}))
	_, err = open.Recv()
	s.check(err)

	_, err = s.importAll(&pb.ImportRowsRequest{Rows: numberedRows(0, 1)})
	s.equal("reason", shell.Failure(err).GetReason(), pb.ErrorReason_ERROR_REASON_NOT_PREPARED)
	_, err = s.importAll(&pb.ImportRowsRequest{Prepare: &pb.Prepare{Fields: []string{"theirs"}}, Rows: numberedRows(0, 1)})
	s.check(err)

	s.check(errors.Join(open.Send(&pb.StreamRowsRequest{Rows: numberedRows(1, 2)}), open.CloseSend()))
	for ; !errors.Is(err, io.EOF); _, err = open.Recv() {
		s.check(err)
	}
	s.equal("fields", s.do("HKEYS", "row:1"), shell.Array{shell.Bulk("mine")})
}

// fillVariously stores hashes and strings of every encoding, some larger than a page. It returns the
// hashes.
func (s *store) fillVariously() map[string]map[string]string {
	hashes := map[string]map[string]string{
		"small": {"a": "\xff", "b": ""},
		"":      {"": "empty names"},
		"large": {},
	}
	for _, field := range numbered("field:", 6000) {
		hashes["large"][field] = strings.Repeat(field, 100)
	}
	for key, fields := range hashes {
		words := []string{"HSET", key}
		for field, value := range fields {
			words = append(words, field, value)
		}
		s.do(words...)
	}
	rows := numberedRows(0, 3000)
	_, err := s.importAll(&pb.ImportRowsRequest{Prepare: &pb.Prepare{Fields: []string{"n"}}, Rows: rows})
	s.check(err)
	for _, row := range rows {
		hashes[row.GetKey()] = map[string]string{"n": row.GetValues()[0]}
	}
	s.do("MSET", "{s}text", "hello", "{s}empty", "", "{s}long", strings.Repeat("0123456789", 500_000))
	s.do("SETBIT", "{s}sparse", "50000000", "1")
	return hashes
}

// checkPage holds a message to what a client with gRPC's stock limit can take.
func (s *store) checkPage(page proto.Message) {
	if size := proto.Size(page); size > 4<<20 {
		s.Fatalf("a page has %d bytes", size)
	}
}

func exportEveryHashOnce(s *store) {
	want := s.fillVariously()
	pages, err := call[*pb.ExportRowsResponse](s, "ImportService/ExportRows", &pb.ExportRowsRequest{Binary: true})
	s.check(err)
	got := map[string]map[string]string{}
	continued := false
	for _, page := range pages {
		s.checkPage(page)
		for _, row := range page.GetRows() {
			if got[row.GetKey()] == nil {
				got[row.GetKey()] = map[string]string{}
			} else if !continued {
				s.Fatalf("%s came twice", row.GetKey())
			}
			for i, field := range page.GetFields() {
				if !slices.Contains(row.GetNulls(), uint32(i)) {
					got[row.GetKey()][field] = string(row.GetBinaryValues()[i])
				}
			}
		}
		continued = page.GetContinues()
	}
	s.equal("hashes", got, want)
}

func dumpRoundTrip(s *store) {
	s.fillVariously()
	s.do("PEXPIREAT", "{s}sparse", "8000000000001")
	s.do("PEXPIREAT", "large", "8000000000002")
	s.do("HPEXPIREAT", "large", "8000000000003", "FIELDS", "1", "field:5999")
	s.do("HPEXPIREAT", "row:7", "8000000000004", "FIELDS", "1", "n")
	reads := []command{plain("DBSIZE"), plain("HPEXPIRETIME", "large", "FIELDS", "2", "field:0", "field:5999"),
		plain("HPEXPIRETIME", "row:7", "FIELDS", "1", "n"), plain("PEXPIRETIME", "large"), plain("PEXPIRETIME", "{s}sparse")}
	for _, key := range []string{"{s}text", "{s}empty", "{s}long", "{s}sparse"} {
		reads = append(reads, plain("DIGEST", key))
	}
	for _, key := range []string{"small", "", "large", "row:2999"} {
		reads = append(reads, plain("HGETALL", key))
	}
	var before []shell.Reply
	for _, read := range reads {
		before = append(before, s.do(read.words...))
	}

	pages, err := call[*pb.DumpResponse](s, "ImportService/Dump", &pb.DumpRequest{})
	s.check(err)
	var requests []*pb.RestoreRequest
	for _, page := range pages {
		s.checkPage(page)
		requests = append(requests, &pb.RestoreRequest{Entries: page.GetEntries()})
	}
	s.do("FLUSHALL")
	s.do("SET", "small", "another type", "EX", "100")
	s.do("HSET", "large", "stale", "field")
	replies, err := call[*pb.RestoreResponse](s, "ImportService/Restore", requests...)
	s.check(err)
	s.equal("keys restored", shell.Integer(replies[0].GetRestored()), before[0])
	s.restart(true)
	for i, read := range reads {
		if after := s.do(read.words...); !sameReply(read, after, before[i]) {
			s.Errorf("%q was %.200v and is %.200v", read.words, before[i], after)
		}
	}
	s.equal("TTL of a replaced key", s.do("TTL", "small"), shell.Integer(-1))
}
