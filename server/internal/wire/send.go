package wire

import (
	"cmp"
	"context"
	"runtime"
	"sync/atomic"

	"google.golang.org/grpc"
	"google.golang.org/grpc/encoding"
	"google.golang.org/grpc/encoding/proto"
	"google.golang.org/grpc/mem"

	"github.com/ingotdb/ingot/server/backend"
)

// Encodable is a message with vtprotobuf's methods.
type Encodable interface {
	SizeVT() int
	MarshalToSizedBufferVT(data []byte) (int, error)
}

// Reply is an encoded message, for a handler to return or send once.
type Reply struct {
	data mem.BufferSlice
	one  [1]mem.Buffer
}

// Encode encodes a reply, which keeps the meter's share until gRPC has written it out.
func (m *Meter) Encode(message Encodable) (*Reply, error) {
	defer m.Release()
	size := message.SizeVT()
	if size > backend.MaxMessageBytes {
		return nil, ErrReplyTooLarge
	}
	reply := &Reply{}
	reply.data = reply.one[:]
	if mem.IsBelowBufferPoolingThreshold(size) {
		data := make(mem.SliceBuffer, size)
		_, err := message.MarshalToSizedBufferVT(data)
		reply.one[0] = data
		return reply, err
	}
	if size > max(FreeBytes, m.paid) && !m.tryPay(size) {
		if err := m.waitFor(size); err != nil {
			return nil, err
		}
	}
	buffer := buffers.Get(size)
	if _, err := message.MarshalToSizedBufferVT(*buffer); err != nil {
		return nil, err
	}
	if size <= FreeBytes {
		reply.one[0] = mem.NewBuffer(buffer, &buffers)
		return reply, nil
	}
	m.share.shrink(size)
	reply.data = deliver(buffer, m.share)
	m.share = nil
	return reply, nil
}

// Send sends a reply on a stream, and blocks while the caller is behind.
func (c *Call) Send(stream grpc.ServerStream, reply *Reply) error {
	c.beginWait()
	defer c.endWait()
	if stream.SendMsg(reply) != nil {
		// An encoded reply fails only when the caller has gone, which its context may not show yet.
		return cmp.Or(c.ctx.Err(), context.Canceled)
	}
	return nil
}

// delivery follows a large reply through gRPC's queue. It poses as the pool of the reply's pieces,
// and so hears of each one that has been written.
type delivery struct {
	buffer *[]byte
	left   atomic.Int32
	end    *deliveryEnd
}

type deliveryEnd struct {
	share *share
	done  atomic.Bool
}

func deliver(buffer *[]byte, paid *share) mem.BufferSlice {
	d := &delivery{buffer: buffer, end: &deliveryEnd{share: paid}}
	paid.call.beginWait()
	// gRPC drops some buffers of a broken stream without freeing them, and the collector then ends the
	// delivery. That works only while nothing leads from the share back to gRPC's queue.
	runtime.AddCleanup(d, (*deliveryEnd).finish, d.end)
	var pieces mem.BufferSlice
	for rest := *buffer; len(rest) > 0; {
		piece := rest
		if len(rest) >= 2*pieceBytes { // the last takes the remainder, as gRPC would not track a tiny one
			piece = rest[:pieceBytes]
		}
		rest = rest[len(piece):]
		pieces = append(pieces, mem.NewBuffer(&piece, d))
	}
	d.left.Store(int32(len(pieces)))
	return pieces
}

func (d *delivery) Get(length int) *[]byte { return buffers.Get(length) }

func (d *delivery) Put(*[]byte) {
	d.end.share.call.steps.Add(1)
	if d.left.Add(-1) == 0 {
		buffers.Put(d.buffer)
		d.end.finish()
	}
}

func (e *deliveryEnd) finish() {
	if !e.done.Swap(true) {
		e.share.call.endWait()
		e.share.release()
	}
}

// codec passes a Reply through, and leaves health and reflection to gRPC's own codec.
type codec struct{ encoding.CodecV2 }

func newCodec() codec { return codec{encoding.GetCodecV2(proto.Name)} }

func (c codec) Marshal(message any) (mem.BufferSlice, error) {
	if reply, ok := message.(*Reply); ok {
		return reply.data, nil
	}
	return c.CodecV2.Marshal(message)
}
