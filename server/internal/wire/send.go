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

	"github.com/ingotdb/ingot/proto/fastpb"
	"github.com/ingotdb/ingot/server/backend"
)

// Reply is an encoded message, for a handler to return or send once.
type Reply struct {
	data mem.BufferSlice
	// A tiny reply needs no memory but these.
	one   [1]mem.Buffer
	slice mem.SliceBuffer
	room  [64]byte
}

// Encode encodes the reply, in place of any earlier one, and then ends the arena.
func (m *Meter) Encode(message fastpb.Message) error {
	defer m.recycleArena()
	m.small, m.large = nil, nil
	size := message.SizeVT()
	if size > backend.MaxMessageBytes {
		return ErrReplyTooLarge
	}
	if size > max(FreeBytes, m.paid) && !m.tryPay(size) {
		if err := m.waitFor(size); err != nil {
			return err
		}
	}
	var data []byte
	if size > FreeBytes {
		m.large = fastpb.Buffers.Get(size)
		m.share.shrink(size)
		m.paid, data = size, *m.large
	} else {
		m.releaseShare()
		m.small, data = newSmallReply(size)
	}
	m.bytes, m.values = size, 0
	_, err := message.MarshalToSizedBufferVT(data)
	return err
}

func newSmallReply(size int) (_ *Reply, data []byte) {
	r := &Reply{}
	r.data, r.one[0] = r.one[:], &r.slice
	switch {
	case size <= len(r.room):
		r.slice = r.room[:size]
	case mem.IsBelowBufferPoolingThreshold(size):
		r.slice = make([]byte, size)
	default:
		buffer := fastpb.Buffers.Get(size)
		r.slice, r.one[0] = *buffer, mem.NewBuffer(buffer, &fastpb.Buffers)
	}
	return r, r.slice
}

// Reply hands over what was encoded. A large reply keeps the meter's share until gRPC has written it out.
func (m *Meter) Reply() *Reply {
	defer m.Release()
	if m.large == nil {
		return m.small
	}
	reply := &Reply{data: deliver(m.large, m.share)}
	m.share = nil
	return reply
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

func (d *delivery) Get(length int) *[]byte { return fastpb.Buffers.Get(length) }

func (d *delivery) Put(*[]byte) {
	d.end.share.call.steps.Add(1)
	if d.left.Add(-1) == 0 {
		fastpb.Buffers.Put(d.buffer)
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
