package server

import (
	"context"
	"errors"
	"io"
	"sync"

	"golang.org/x/sync/semaphore"

	pb "github.com/ingotdb/ingot/gen/ingot/v1"
	"github.com/ingotdb/ingot/proto/fastpb"
	"github.com/ingotdb/ingot/server/backend"
	"github.com/ingotdb/ingot/server/internal/wire"
)

// The most messages of one pipeline, and the bytes of their requests and replies, that wait for the disk.
const (
	maxWaitingMessages = 1024
	maxWaitingBytes    = 4 << 20
)

// pipeline runs a stream's messages in order, on the handler's goroutine. Those that need not wait
// for the disk are answered there and then; a second goroutine answers the others as they commit.
type pipeline struct {
	server *Server
	stream *stream
	stop   context.CancelCauseFunc

	waiting chan *pipelined
	room    *semaphore.Weighted
	sending sync.Mutex
}

// pipelined is one message that has run.
type pipelined struct {
	exchange
	id uint64
	// failure is why there is no encoded reply.
	failure error
	weight  int64
}

var (
	pipelineRequestKind  = fastpb.NewKind[pb.PipelineRequest]()
	pipelineResponseKind = fastpb.NewKind[pb.PipelineResponse]()
)

func (s *Server) pipeline(st *stream) error {
	stopped, stop := s.stopContext(st.Call)
	defer stop(nil)
	inbox := st.NewInbox(st.schema)
	defer inbox.Close()
	p := &pipeline{
		server: s, stream: st, stop: stop,
		waiting: make(chan *pipelined, maxWaitingMessages), room: semaphore.NewWeighted(maxWaitingBytes),
	}
	if err := p.serve(stopped, inbox); !errors.Is(err, io.EOF) {
		return err
	}
	if cause := context.Cause(stopped); !errors.Is(cause, errStopping) {
		return cause // a late answer may have failed
	}
	return nil
}

// serve returns once every message that ran has been answered. So when a pipeline ends with
// NOT_APPLIED, that holds for exactly the messages with no answer.
func (p *pipeline) serve(stopped context.Context, inbox *wire.Inbox) error {
	var answering sync.WaitGroup
	defer answering.Wait()
	defer close(p.waiting)
	answering.Go(func() {
		for one := range p.waiting {
			p.answer(one)
			p.room.Release(one.weight)
		}
	})
	for {
		message, err := inbox.Next(stopped)
		if err != nil {
			return err
		}
		one := &pipelined{exchange: newExchange(p.stream.Call, message)}
		if err := p.run(one); err != nil {
			return err
		}
		if one.commit == nil {
			p.answer(one)
			continue
		}
		one.weight = int64(min(len(message.Data)+one.meter.Cost(), maxWaitingBytes))
		_ = p.room.Acquire(context.Background(), one.weight) // the answering goroutine always moves on
		p.waiting <- one
	}
}

// run returns an error only if the message is too broken to be answered.
func (p *pipeline) run(one *pipelined) error {
	ran := false
	defer func() {
		if !ran {
			one.release()
		}
	}()
	request, response := pipelineRequestKind.New(one.arena), pipelineResponseKind.New(one.arena)
	err := one.decode(request)
	switch {
	case err != nil:
		var readable bool
		if request.Id, readable = pipelineID(one.message.Data); !readable {
			return err
		}
	case request.Transaction == nil:
		response.Results, err = p.server.run(&one.exchange, request.Operations)
	case len(request.Operations) == 0:
		response.Transaction, err = p.server.transact(&one.exchange, request.Transaction)
	default:
		err = backend.Errorf(pb.ErrorReason_ERROR_REASON_INVALID_REQUEST, "operations and transaction cannot both be set")
	}
	if one.id, response.Id = request.Id, &one.id; err == nil {
		err = one.encode(response)
	}
	if one.failure, ran = err, true; err != nil {
		one.release()
	}
	return nil
}

func (p *pipeline) answer(one *pipelined) {
	defer one.release()
	var reply *wire.Reply
	err := one.failure
	if err == nil {
		reply, err = one.reply()
	}
	if err != nil {
		if err = one.meter.Encode(&pb.PipelineResponse{Id: &one.id, Error: describe(err)}); err == nil {
			reply = one.meter.Reply()
		}
	}
	if err == nil {
		p.sending.Lock()
		err = p.stream.Send(p.stream.raw, reply)
		p.sending.Unlock()
	}
	if err != nil {
		p.stop(err)
	}
}

// pipelineID finds the id of a message that may not be decoded.
func pipelineID(data []byte) (id uint64, readable bool) {
	const idField = 1
	for len(data) > 0 {
		var field fastpb.Field
		length := field.Next(data)
		if length == 0 {
			return 0, false
		}
		if data = data[length:]; field.Number() == idField {
			id = field.Varint
		}
	}
	return id, true
}
