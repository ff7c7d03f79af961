package ingot

import (
	"context"
	"errors"
	"io"
	"runtime"
	"slices"
	"sync"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/mem"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/encoding/protowire"

	pb "github.com/ingotdb/ingot/gen/ingot/v1"
)

const (
	maxSharedOperationBytes = 32 << 10
	maxSharedOperations     = 512
	// With so many messages unanswered, the next one gathers until a reply comes or maxHold passes.
	// Callers then fall into a few large groups, and the cost of a message is spread over each.
	busyMessages = 2
	maxHold      = time.Millisecond
	maxYields    = 4

	// The field numbers of PipelineRequest.
	pipelineIDField         = 1
	pipelineOperationsField = 2
)

// errSendAlone means that a shared message was refused as a whole, perhaps for another's operation.
var errSendAlone = errors.New("send the operation by itself")

// pipeline runs the operations of concurrent callers over one Pipeline stream. An operation on
// a quiet stream leaves at once; on a busy one, those that gather meanwhile become one message.
type pipeline struct {
	conn *grpc.ClientConn

	mu     sync.Mutex
	queue  []*waiter       // Not yet sent.
	stream *pipelineStream // Nil until needed, and again once it has ended.
}

type pipelineStream struct {
	wake     chan struct{}
	inFlight map[uint64][]*waiter // By message id. Guarded by the pipeline's mu.
	crowded  bool                 // Whether the last reply woke several callers. Guarded likewise.
}

func (s *pipelineStream) wakeSender() {
	select {
	case s.wake <- struct{}{}:
	default:
	}
}

// waiter is one caller's operation. It holds the encoding rather than the caller's memory, which is
// the caller's again as soon as its context ends.
type waiter struct {
	encoded []byte
	done    chan struct{}

	result *pb.Result
	sent   bool
	err    error
}

var waiters = sync.Pool{New: func() any { return &waiter{done: make(chan struct{}, 1)} }}

func (w *waiter) finish(result *pb.Result, sent bool, err error) {
	w.result, w.sent, w.err = result, sent, err
	w.done <- struct{}{}
}

// do runs an operation of the given encoded size, and tells whether it may have reached the server.
func (p *pipeline) do(ctx context.Context, operation *pb.Operation, size int) (result *pb.Result, sent bool, err error) {
	if err := ctx.Err(); err != nil {
		return nil, false, status.FromContextError(err).Err()
	}
	w := waiters.Get().(*waiter)
	w.encoded = protowire.AppendTag(w.encoded[:0], pipelineOperationsField, protowire.BytesType)
	w.encoded = protowire.AppendVarint(w.encoded, uint64(size))
	w.encoded = slices.Grow(w.encoded, size)[:len(w.encoded)+size]
	if _, err := operation.MarshalToSizedBufferVT(w.encoded); err != nil {
		return nil, false, err
	}
	p.enqueue(w)
	select {
	case <-w.done:
		result, sent, err = w.result, w.sent, w.err
		w.result = nil
		waiters.Put(w)
		return result, sent, err
	case <-ctx.Done():
		return nil, !p.withdraw(w), status.FromContextError(ctx.Err()).Err()
	}
}

func (p *pipeline) enqueue(w *waiter) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.stream == nil {
		p.stream = &pipelineStream{wake: make(chan struct{}, 1), inFlight: map[uint64][]*waiter{}}
		go p.run(p.stream)
	}
	if p.queue = append(p.queue, w); len(p.queue) == 1 || len(p.queue) == maxSharedOperations {
		p.stream.wakeSender()
	}
}

// withdraw takes back an operation that has not been sent, and tells whether it could.
func (p *pipeline) withdraw(w *waiter) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	i := slices.Index(p.queue, w)
	if i >= 0 {
		p.queue = slices.Delete(p.queue, i, i+1)
	}
	return i >= 0
}

// run opens a stream and hands out its replies until it ends. Then it fails every waiter.
func (p *pipeline) run(s *pipelineStream) {
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	stream, err := pb.NewBatchServiceClient(p.conn).Pipeline(ctx)
	if err == nil {
		go p.send(ctx, s, stream)
		err = p.receive(s, stream)
	}
	if errors.Is(err, io.EOF) {
		err = status.Error(codes.Unavailable, "the server closed the stream")
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, group := range s.inFlight {
		for _, w := range group {
			w.finish(nil, true, err)
		}
	}
	for _, w := range p.queue {
		w.finish(nil, false, err)
	}
	p.queue, p.stream = nil, nil
}

func (p *pipeline) send(ctx context.Context, s *pipelineStream, stream grpc.ClientStream) {
	hold := time.NewTimer(maxHold)
	hold.Stop()
	for id, holding := uint64(1), false; ; {
		overdue := false
		select {
		case <-s.wake:
		case <-hold.C:
			overdue, holding = true, false
		case <-ctx.Done():
			return
		}
		message, held := p.take(s, id, overdue)
		for ; message != nil; message, held = p.take(s, id, false) {
			hold.Stop()
			if id, holding = id+1, false; stream.SendMsg(message) != nil {
				return // The receiver learns why.
			}
		}
		if held && !holding {
			holding = true
			hold.Reset(maxHold)
		}
	}
}

// take turns the queue into a PipelineRequest. It returns nil when the queue is empty or held back.
func (p *pipeline) take(s *pipelineStream, id uint64, overdue bool) (message mem.Buffer, held bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if !overdue && len(s.inFlight) >= busyMessages && len(p.queue) < maxSharedOperations {
		return nil, len(p.queue) > 0
	}
	// The callers that a reply woke come back one by one, so let them run while the queue grows.
	for seen, turns := 0, 0; s.crowded && len(p.queue) > seen && turns < maxYields; turns++ {
		seen = len(p.queue)
		p.mu.Unlock()
		runtime.Gosched()
		p.mu.Lock()
	}
	if p.stream != s || len(p.queue) == 0 {
		return nil, false
	}
	group := slices.Clone(p.queue[:min(len(p.queue), maxSharedOperations)])
	p.queue = slices.Delete(p.queue, 0, len(group))
	s.inFlight[id] = group
	size := protowire.SizeTag(pipelineIDField) + protowire.SizeVarint(id)
	for _, w := range group {
		size += len(w.encoded)
	}
	data := make([]byte, 0, size)
	data = protowire.AppendVarint(protowire.AppendTag(data, pipelineIDField, protowire.VarintType), id)
	for _, w := range group {
		data = append(data, w.encoded...)
	}
	return mem.SliceBuffer(data), false
}

func (p *pipeline) receive(s *pipelineStream, stream pb.BatchService_PipelineClient) error {
	for {
		reply, err := stream.Recv()
		if err != nil {
			return err
		}
		p.mu.Lock()
		group := s.inFlight[reply.GetId()]
		delete(s.inFlight, reply.GetId())
		s.crowded = len(group) > 1 || len(s.inFlight) > 0
		queued := len(p.queue) > 0
		p.mu.Unlock()
		err = messageError(reply, len(group))
		for i, w := range group {
			if err != nil {
				w.finish(nil, true, err)
			} else {
				w.finish(reply.Results[i], true, nil)
			}
		}
		if queued {
			s.wakeSender()
		}
	}
}

// messageError returns what every operation of a message failed with, if it did.
func messageError(reply *pb.PipelineResponse, operations int) error {
	if reply.GetError() == nil {
		if len(reply.GetResults()) != operations {
			return wrongResultCount(len(reply.GetResults()), operations)
		}
		return nil
	}
	failure := operationError(reply.GetError())
	if operations > 1 && failure.Reason != ErrOutcomeUnknown && failure.Reason != ErrInternal {
		return errSendAlone
	}
	return failure
}
