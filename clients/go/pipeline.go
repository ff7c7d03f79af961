package ingot

import (
	"context"
	"errors"
	"io"
	"runtime"
	"slices"
	"sync"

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

	// The field numbers of PipelineRequest.
	pipelineIDField         = 1
	pipelineOperationsField = 2
)

// errSendAlone means that a shared message was refused as a whole, perhaps for another's operation.
var errSendAlone = errors.New("send the operation by itself")

// pipeline runs the operations of concurrent callers over one Pipeline stream. Whatever gathers
// while one message is being sent becomes the next, so nobody waits for a timer.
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
	if p.queue = append(p.queue, w); len(p.queue) == 1 {
		select {
		case p.stream.wake <- struct{}{}:
		default:
		}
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
	for id := uint64(1); ; {
		select {
		case <-s.wake:
		case <-ctx.Done():
			return
		}
		for message := p.take(s, id); message != nil; message = p.take(s, id) {
			if id++; stream.SendMsg(message) != nil {
				return // The receiver learns why.
			}
		}
	}
}

// take turns the queue into a PipelineRequest, or returns nil when there is nothing to send.
func (p *pipeline) take(s *pipelineStream, id uint64) mem.Buffer {
	p.mu.Lock()
	defer p.mu.Unlock()
	// The first caller that a reply wakes would otherwise get a message to itself.
	if s.crowded && len(p.queue) > 0 {
		p.mu.Unlock()
		runtime.Gosched()
		p.mu.Lock()
	}
	if p.stream != s || len(p.queue) == 0 {
		return nil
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
	return mem.SliceBuffer(data)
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
		p.mu.Unlock()
		err = messageError(reply, len(group))
		for i, w := range group {
			if err != nil {
				w.finish(nil, true, err)
			} else {
				w.finish(reply.Results[i], true, nil)
			}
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
