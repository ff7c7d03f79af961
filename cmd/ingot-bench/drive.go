package main

import (
	"context"
	"fmt"
	"io"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/valkey-io/valkey-go"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/reflect/protoregistry"

	pb "github.com/ingotdb/ingot/gen/ingot/v1"
)

// Both sides are driven alike: requests are built before the clock starts, the same number of
// goroutines keep the same number in flight, and every reply is decoded and checked for errors.
const (
	// pipelineWorkers each send a message of operations, or a DoMulti, and wait for its reply.
	pipelineWorkers = 8
	pipelineDepth   = 256
	// callers each make one call at a time.
	callers = 50

	opsPerSecond = "ops/s"
)

// A call is one job, as Ingot's request and as the peers' command.
type call struct {
	request proto.Message
	command []string
}

func pair(request proto.Message, command ...string) call { return call{request, command} }

func makeCalls(count int, at func(i int) call) []call {
	calls := make([]call, count)
	for i := range calls {
		calls[i] = at(i)
	}
	return calls
}

// A route is where a request goes: in an Operation, or to its unary method.
type route struct {
	field    protoreflect.FieldDescriptor
	method   string
	response protoreflect.MessageType
}

var routes = sync.OnceValue(func() map[protoreflect.MessageDescriptor]route {
	all := map[protoreflect.MessageDescriptor]route{}
	fields := (&pb.Operation{}).ProtoReflect().Descriptor().Fields()
	for i := range fields.Len() {
		request := fields.Get(i).Message()
		service := request.ParentFile().Services().Get(0)
		method := service.Methods().ByName(request.Name()[:len(request.Name())-len("Request")])
		all[request] = route{
			field:    fields.Get(i),
			method:   fmt.Sprintf("/%s/%s", service.FullName(), method.Name()),
			response: must(protoregistry.GlobalTypes.FindMessageByName(method.Output().FullName())),
		}
	}
	return all
})

func (c call) route() route { return routes()[c.request.ProtoReflect().Descriptor()] }

func operations(calls []call) []*pb.Operation {
	list := make([]*pb.Operation, len(calls))
	for i, c := range calls {
		list[i] = &pb.Operation{}
		list[i].ProtoReflect().Set(c.route().field, protoreflect.ValueOfMessage(c.request.ProtoReflect()))
	}
	return list
}

// commands builds a peer's commands, pinned so that they can be sent many times.
func (s *server) commands(calls []call) []valkey.Completed {
	list := make([]valkey.Completed, len(calls))
	for i, c := range calls {
		list[i] = s.peer.B().Arbitrary(c.command...).Build().Pin()
	}
	return list
}

func checkReply(reply valkey.ValkeyResult) {
	if err := reply.Error(); !valkey.IsValkeyNil(err) {
		check(err)
	}
}

func checkResults(results []*pb.Result, count int) {
	if len(results) != count {
		failf("%d results for %d operations", len(results), count)
	}
	for _, result := range results {
		if err := result.GetError(); err != nil {
			failf("an operation failed: %v", err)
		}
	}
}

func (s *server) doMulti(commands []valkey.Completed) []valkey.ValkeyResult {
	replies := s.peer.DoMulti(s.b.ctx, commands...)
	for _, reply := range replies {
		checkReply(reply)
	}
	return replies
}

func (s *server) batch(list []*pb.Operation) []*pb.Result {
	results := must(pb.NewBatchServiceClient(s.conn).Batch(s.b.ctx, &pb.BatchRequest{Operations: list})).GetResults()
	checkResults(results, len(list))
	return results
}

// share has the workers take jobs 0 to count-1 between them.
func share(workers, count int, do func(worker, job int)) {
	var next atomic.Int64
	parallel(min(workers, count), func(worker int) {
		for job := int(next.Add(1)) - 1; job < count; job = int(next.Add(1)) - 1 {
			do(worker, job)
		}
	})
}

// feed makes count calls that are not timed, building them as it goes.
func (s *server) feed(count, depth int, at func(i int) call) {
	share(pipelineWorkers, (count+depth-1)/depth, func(_, job int) {
		calls := makeCalls(min(depth, count-job*depth), func(i int) call { return at(job*depth + i) })
		if s.isPeer() {
			s.doMulti(s.commands(calls))
		} else {
			s.batch(operations(calls))
		}
	})
}

// batched gives a function that makes all the calls, depth at a time, by Batch or by DoMulti.
func (s *server) batched(calls []call, depth int) func() {
	if s.isPeer() {
		chunks := slices.Collect(slices.Chunk(s.commands(calls), depth))
		return func() { share(pipelineWorkers, len(chunks), func(_, job int) { s.doMulti(chunks[job]) }) }
	}
	chunks := slices.Collect(slices.Chunk(operations(calls), depth))
	return func() { share(pipelineWorkers, len(chunks), func(_, job int) { s.batch(chunks[job]) }) }
}

// pipelined is batched, but with Ingot's operations on Pipeline streams.
func (s *server) pipelined(calls []call, depth int) func() {
	if s.isPeer() {
		return s.batched(calls, depth)
	}
	chunks := slices.Collect(slices.Chunk(operations(calls), depth))
	streams := s.openPipelines()
	return func() {
		share(pipelineWorkers, len(chunks), func(worker, job int) {
			checkSend(streams[worker].Send(&pb.PipelineRequest{Id: uint64(job), Operations: chunks[job]}))
			checkResults(receive(streams[worker]).GetResults(), len(chunks[job]))
		})
	}
}

// openPipelines opens a stream for each worker, which lasts for the current scope.
func (s *server) openPipelines() []pb.BatchService_PipelineClient {
	ctx, cancel := context.WithCancel(s.b.ctx)
	s.b.cleanup(cancel)
	streams := make([]pb.BatchService_PipelineClient, pipelineWorkers)
	for i := range streams {
		streams[i] = must(pb.NewBatchServiceClient(s.conn).Pipeline(ctx))
	}
	return streams
}

func receive(stream pb.BatchService_PipelineClient) *pb.PipelineResponse {
	reply := must(stream.Recv())
	if reply.GetError() != nil {
		failf("a Pipeline message failed: %v", reply.GetError())
	}
	return reply
}

// checkSend passes over io.EOF, which only says that the next receive has the stream's real error.
func checkSend(err error) {
	if err != io.EOF { //nolint:errorlint // gRPC returns it bare.
		check(err)
	}
}

// caller gives a function that makes call i by itself. The calls are all of one kind.
func (s *server) caller(calls []call) func(i int) {
	if s.isPeer() {
		commands := s.commands(calls)
		return func(i int) { checkReply(s.peer.Do(s.b.ctx, commands[i])) }
	}
	to := calls[0].route()
	return func(i int) { check(s.conn.Invoke(s.b.ctx, to.method, calls[i].request, to.response.New().Interface())) }
}

// unary gives a function that makes all the calls, one at a time from each of the workers.
func (s *server) unary(calls []call, workers int) func() {
	do := s.caller(calls)
	return func() { share(workers, len(calls), func(_, job int) { do(job) }) }
}

// rate repeats a pass of count jobs until the window is over, and gives the jobs a second. It calls
// reset, if there is one, off the clock before each pass.
func (b *bench) rate(window time.Duration, count int, reset, pass func()) float64 {
	var spent time.Duration
	done := 0
	for end := time.Now().Add(b.window(window)); done == 0 || time.Now().Before(end); done += count {
		if reset != nil {
			reset()
		}
		began := time.Now()
		pass()
		spent += time.Since(began)
	}
	return float64(done) / spent.Seconds()
}

// warmRate is the rate of reads after a pass off the clock. A side has idled while the others ran, and
// may have given back memory that a busy server keeps.
func (b *bench) warmRate(count int, pass func()) float64 {
	pass()
	return b.rate(callWindow, count, nil, pass)
}

// ratesInTurn is warmRate for two passes that take turns. The machine's speed drifts from one second to
// the next by more than they may differ.
func (b *bench) ratesInTurn(count int, first, second func()) (firstRate, secondRate float64) {
	first()
	second()
	var firstSeconds, secondSeconds float64
	done := 0
	for end := time.Now().Add(b.window(4 * callWindow)); done == 0 || time.Now().Before(end); done += count {
		firstSeconds += 1 / b.rate(0, 1, nil, first)
		secondSeconds += 1 / b.rate(0, 1, nil, second)
	}
	return float64(done) / firstSeconds, float64(done) / secondSeconds
}
