package server

import (
	"context"

	pb "github.com/ingotdb/ingot/gen/ingot/v1"
	"github.com/ingotdb/ingot/proto/fastpb"
	"github.com/ingotdb/ingot/server/backend"
	"github.com/ingotdb/ingot/server/internal/wire"
)

// exchange is one request on its way to a reply: a unary call, or a message of a pipeline.
//
// The reply is encoded as soon as the request has run. Only those bytes then wait for the disk, and the
// rest of the memory serves the next request.
type exchange struct {
	ctx     context.Context
	message wire.Message
	// arena holds the decoded request, and meter the reply.
	arena *fastpb.Arena
	meter wire.Meter
	// commit must be done before the reply is sent, and writes says that data may have changed.
	commit backend.Commit
	writes bool
}

func newExchange(call *wire.Call, message wire.Message) exchange {
	return exchange{ctx: call.Context(), message: message, arena: fastpb.NewArena(), meter: call.NewMeter()}
}

// decode fills a request, which lasts until encode.
func (x *exchange) decode(request fastpb.Message) error { return x.message.Decode(request, x.arena) }

func (x *exchange) encode(response fastpb.Message) error {
	err := x.meter.Encode(response)
	x.endRequest()
	if err != nil && x.writes {
		// Any other reason would promise that nothing changed.
		return backend.Errorf(pb.ErrorReason_ERROR_REASON_OUTCOME_UNKNOWN, "the operations ran, but their results cannot be sent: %v", err)
	}
	return err
}

// reply waits until what was encoded may be sent.
func (x *exchange) reply() (*wire.Reply, error) {
	if err := waitDurable(x.ctx, x.commit); err != nil {
		return nil, err
	}
	return x.meter.Reply(), nil
}

func (x *exchange) release() {
	x.endRequest()
	x.meter.Release()
}

func (x *exchange) endRequest() {
	x.message.Recycle()
	x.arena.Recycle()
	x.arena = nil
}

// waitDurable waits for a commit. Whatever stops it, the writes have been applied and may last.
func waitDurable(ctx context.Context, commit backend.Commit) error {
	err := backend.Wait(ctx, commit)
	if err == nil || backend.Describe(err).Reason == pb.ErrorReason_ERROR_REASON_OUTCOME_UNKNOWN {
		return err
	}
	return backend.Errorf(pb.ErrorReason_ERROR_REASON_OUTCOME_UNKNOWN, "the write may not have reached the disk: %v", err)
}
