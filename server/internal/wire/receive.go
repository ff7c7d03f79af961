package wire

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"io"

	"google.golang.org/grpc"
	"google.golang.org/grpc/encoding"
	"google.golang.org/grpc/encoding/gzip"
	"google.golang.org/grpc/mem"

	pb "github.com/ingotdb/ingot/gen/ingot/v1"
	"github.com/ingotdb/ingot/proto/fastpb"
	"github.com/ingotdb/ingot/server/backend"
)

// gzipMaxRatio is the most that DEFLATE can expand its input.
const gzipMaxRatio = 1032

// messageSource is the part of grpc-go's transport stream that lies under RecvMsg. RecvMsg buffers a
// whole message before any hook can see its size, so it cannot keep to a budget; here we learn the
// size first, and flow control holds the sender back until there is room. grpc-go does not promise
// these methods: should a release drop them, every call and every test fails at once.
type messageSource interface {
	ReadMessageHeader(header []byte) error
	Read(length int) (mem.BufferSlice, error)
	RecvCompress() string
}

// Message is one request, as bytes that have been scanned.
type Message struct {
	Data []byte
	// Fault is why the whole message is refused, or nil. With a fault, Data must not be decoded.
	Fault error
	// OperationFaults has, by index, the operations of a batch that are refused by themselves.
	OperationFaults map[int]error

	buffer            *[]byte
	received, decoded *share
}

// Decode fills request, which then points into Data and into the arena.
func (m *Message) Decode(request fastpb.Message, arena *fastpb.Arena) error {
	if m.Fault != nil {
		return m.Fault
	}
	return DecodePart(m.Data, request, arena)
}

// DecodePart is Decode for a part of a message that has no fault.
func DecodePart(data []byte, request fastpb.Message, arena *fastpb.Arena) error {
	if err := request.Decode(data, arena); err != nil {
		return backend.Errorf(pb.ErrorReason_ERROR_REASON_INVALID_REQUEST, "the request is not valid protobuf: %v", err)
	}
	return nil
}

// Release returns the message's share of the budgets. Data stays valid.
func (m *Message) Release() {
	m.received.release()
	m.decoded.release()
}

// Recycle is Release for a message that nothing points into any more: its buffer is used again.
func (m *Message) Recycle() {
	m.Release()
	if m.buffer != nil {
		fastpb.Buffers.Put(m.buffer)
		m.buffer, m.Data = nil, nil
	}
}

// ReceiveOnly reads the request of an RPC that takes exactly one.
func (c *Call) ReceiveOnly(schema *Schema) (Message, error) {
	source, err := c.source()
	if err != nil {
		return Message{}, err
	}
	message, err := c.receive(c.ctx, source, schema)
	if errors.Is(err, io.EOF) {
		err = backend.Errorf(pb.ErrorReason_ERROR_REASON_INVALID_REQUEST, "the call has no request")
	}
	if err != nil {
		return Message{}, err
	}
	c.beginWait()
	err = source.ReadMessageHeader(c.header[:])
	c.endWait()
	if errors.Is(err, io.EOF) {
		return message, nil
	}
	message.Recycle()
	if err != nil {
		return Message{}, c.readFailure()
	}
	return Message{}, backend.Errorf(pb.ErrorReason_ERROR_REASON_INVALID_REQUEST, "the call takes one request, and has more")
}

func (c *Call) source() (messageSource, error) {
	source, ok := grpc.ServerTransportStreamFromContext(c.ctx).(messageSource)
	if !ok {
		return nil, errors.New("this version of grpc-go does not give access to its transport stream")
	}
	if source.RecvCompress() != "" {
		// A compressed copy of a reply would outlive the share that pays for the reply.
		return source, grpc.SetSendCompressor(c.ctx, encoding.Identity)
	}
	return source, nil
}

// receive reads the next message, or returns io.EOF.
func (c *Call) receive(ctx context.Context, source messageSource, schema *Schema) (Message, error) {
	if err := source.ReadMessageHeader(c.header[:]); errors.Is(err, io.EOF) {
		return Message{}, io.EOF
	} else if err != nil {
		return Message{}, c.readFailure()
	}
	var message Message
	err := c.readBody(ctx, source, &message)
	if err == nil {
		if decodedBytes := scanMessage(schema, &message); decodedBytes > FreeBytes {
			message.decoded, err = c.transport.decoded.take(ctx, c, decodedBytes)
		}
	}
	if err != nil {
		message.Recycle()
		return Message{}, err
	}
	return message, nil
}

func (c *Call) readBody(ctx context.Context, source messageSource, message *Message) (err error) {
	compressed, declared := c.header[0] != 0, binary.BigEndian.Uint32(c.header[1:])
	if declared > backend.MaxMessageBytes {
		return backend.Errorf(pb.ErrorReason_ERROR_REASON_LIMIT_EXCEEDED,
			"the request has %d bytes, and the limit is 64 MiB: send it in parts", declared)
	}
	if compressed && (c.header[0] != 1 || source.RecvCompress() != gzip.Name) {
		return backend.Errorf(pb.ErrorReason_ERROR_REASON_INVALID_REQUEST, "the request is marked as compressed, but not with gzip")
	}
	length, need := int(declared), int(declared)
	if compressed {
		need += min(length, backend.MaxMessageBytes/gzipMaxRatio) * gzipMaxRatio
	}
	if need > FreeBytes {
		if message.received, err = c.transport.received.take(ctx, c, need); err != nil {
			return err
		}
	}
	message.buffer = fastpb.Buffers.Get(length)
	message.Data = *message.buffer
	if err := c.fill(source, message.Data); err != nil || !compressed {
		return err
	}
	if message.Data, err = decompress(message.Data); err != nil {
		return err
	}
	message.received.shrink(length + len(message.Data))
	return nil
}

func (c *Call) fill(source messageSource, data []byte) error {
	c.beginWait()
	defer c.endWait()
	for len(data) > 0 {
		frames, err := source.Read(min(len(data), pieceBytes))
		if err != nil {
			return c.readFailure()
		}
		data = data[frames.CopyTo(data):]
		frames.Free()
		c.steps.Add(1)
	}
	return nil
}

func (c *Call) readFailure() error {
	if err := c.ctx.Err(); err != nil {
		return err
	}
	return backend.Errorf(pb.ErrorReason_ERROR_REASON_INVALID_REQUEST, "the stream ends in the middle of a request")
}

func decompress(compressed []byte) ([]byte, error) {
	var data []byte
	reader, err := encoding.GetCompressor(gzip.Name).Decompress(bytes.NewReader(compressed))
	if err == nil {
		if closer, ok := reader.(io.Closer); ok {
			defer closer.Close()
		}
		data, err = io.ReadAll(io.LimitReader(reader, backend.MaxMessageBytes+1))
	}
	switch {
	case err != nil:
		return nil, backend.Errorf(pb.ErrorReason_ERROR_REASON_INVALID_REQUEST, "the request is not valid gzip: %v", err)
	case len(data) > backend.MaxMessageBytes:
		return nil, backend.Errorf(pb.ErrorReason_ERROR_REASON_LIMIT_EXCEEDED,
			"the request decompresses to more than the limit of 64 MiB: send it in parts")
	}
	return data, nil
}
