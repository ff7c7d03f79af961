package ingot

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"math/rand/v2"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/peer"
	"google.golang.org/grpc/status"

	pb "github.com/ingotdb/ingot/gen/ingot/v1"
	"github.com/ingotdb/ingot/proto/fastpb"
)

// call runs one command by itself.
func call[T any](ctx context.Context, c *Client, reply *Reply[T]) (T, error) {
	if reply.err = reply.refused; reply.err == nil {
		reply.err = c.retry(ctx, reply.traits, func() (bool, error) { return c.send(ctx, &reply.command) })
	}
	return reply.Result()
}

// send tries a command once, and tells whether it may have reached the server.
func (c *Client) send(ctx context.Context, command *command) (sent bool, err error) {
	shared := c.reads
	if command.traits&writes != 0 {
		shared = c.writes
	}
	if size := command.operation.SizeVT(); shared != nil && command.traits&slow == 0 && size <= maxSharedOperationBytes {
		result, sent, err := shared.do(ctx, command.operation, size)
		command.settle(result, err)
		// The bound on a reply covers the whole fastpb.Message, so the command may still fit by itself.
		if !errors.Is(command.err, errSendAlone) && !errors.Is(command.err, ErrReplyTooLarge) {
			return sent, command.err
		}
	}
	request := &pb.BatchRequest{Operations: []*pb.Operation{command.operation}}
	reply, sent, err := attempt(ctx, pb.NewBatchServiceClient(c.conn).Batch, request)
	if err != nil {
		return sent, err
	}
	if len(reply.Results) != 1 {
		return true, wrongResultCount(len(reply.Results), 1)
	}
	command.settle(reply.Results[0], nil)
	return true, command.err
}

// unary makes one RPC, with retries.
func unary[Request, Response any](ctx context.Context, c *Client, t traits,
	rpc func(context.Context, Request, ...grpc.CallOption) (Response, error), request Request,
) (reply Response, err error) {
	err = c.retry(ctx, t, func() (sent bool, err error) {
		reply, sent, err = attempt(ctx, rpc, request)
		return sent, err
	})
	return reply, err
}

// attempt makes one RPC, and tells whether it may have reached the server.
func attempt[Request, Response any](ctx context.Context,
	rpc func(context.Context, Request, ...grpc.CallOption) (Response, error), request Request,
) (reply Response, sent bool, err error) {
	if size := any(request).(fastpb.Message).SizeVT(); size > maxMessageBytes {
		return reply, false, refusal(ErrLimitExceeded, "a request of %d bytes is past the limit of 64 MiB", size)
	}
	var server peer.Peer // Stays empty unless the call got a stream on a connection.
	reply, err = rpc(ctx, request, grpc.Peer(&server))
	return reply, server.Addr != nil, err
}

// retry repeats try while the server is out of reach and repeating is safe.
func (c *Client) retry(ctx context.Context, t traits, try func() (sent bool, err error)) error {
	var giveUp time.Time
	for pause := 5 * time.Millisecond; ; pause = min(2*pause, 200*time.Millisecond) {
		sent, err := try()
		if err == nil {
			return nil
		}
		failure, ok := errors.AsType[*Error](AsError(err))
		if !ok {
			return err
		}
		failure = failure.judged(t, sent)
		if giveUp.IsZero() {
			giveUp = time.Now().Add(c.retryFor)
		}
		safe := t.mayRepeat() || failure.Reason == ErrNotApplied
		if failure.Code != codes.Unavailable || !safe || !time.Now().Before(giveUp) {
			return failure
		}
		if err := sleep(ctx, pause/2+rand.N(pause)); err != nil {
			return &Error{Code: status.FromContextError(err).Code(), Reason: failure.Reason, Message: fmt.Sprintf("%v: %v", err, failure)}
		}
	}
}

// judged gives a failure that the server did not explain the reason that tells what became of the call.
func (e *Error) judged(t traits, sent bool) *Error {
	if e.Reason != "" {
		return e
	}
	judged := *e
	if judged.Reason = ErrNotApplied; sent && t&writes != 0 {
		judged.Reason, judged.Message = ErrOutcomeUnknown, e.Message+" (the write may have been applied)"
	}
	return &judged
}

func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-time.After(d):
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

func wrongResultCount(got, want int) error {
	return &Error{Code: codes.Internal, Reason: ErrInternal, Message: fmt.Sprintf("the server gave %d results for %d operations", got, want)}
}

// page is some items and the cursor of the next page, which is zero after the last.
type page[Item any, Cursor comparable] struct {
	items []Item
	next  Cursor
}

func pages[Item any, Cursor comparable](ctx context.Context, c *Client, fetch func(Cursor) *Reply[page[Item, Cursor]]) iter.Seq2[Item, error] {
	return func(yield func(Item, error) bool) {
		var cursor, none Cursor
		for {
			p, err := call(ctx, c, fetch(cursor))
			if err != nil {
				yield(*new(Item), err)
				return
			}
			for _, item := range p.items {
				if !yield(item, nil) {
					return
				}
			}
			if cursor = p.next; cursor == none {
				return
			}
		}
	}
}
