package ingot

import (
	"math/bits"
	"sync"

	"google.golang.org/grpc/encoding"
	"google.golang.org/grpc/encoding/proto"
	"google.golang.org/grpc/mem"

	"github.com/ingotdb/ingot/proto/fastpb"
)

// codec is the protobuf wire format by way of the generated methods.
type codec struct{}

func (codec) Name() string { return proto.Name }

func (codec) Marshal(v any) (mem.BufferSlice, error) {
	switch m := v.(type) {
	case mem.Buffer: // Encoded already. The reference passes to gRPC.
		return mem.BufferSlice{m}, nil
	case fastpb.Message:
		buffer, err := encode(m)
		return mem.BufferSlice{buffer}, err
	}
	return encoding.GetCodecV2(proto.Name).Marshal(v)
}

func (codec) Unmarshal(data mem.BufferSlice, v any) error {
	m, ok := v.(fastpb.Message)
	if !ok {
		return encoding.GetCodecV2(proto.Name).Unmarshal(data, v)
	}
	buffer := data.MaterializeToBuffer(&buffers)
	defer buffer.Free()
	return fastpb.UnmarshalCopy(buffer.ReadOnlyData(), m)
}

func encode(m fastpb.Message) (mem.Buffer, error) {
	size := m.SizeVT()
	if mem.IsBelowBufferPoolingThreshold(size) {
		data := make([]byte, size)
		_, err := m.MarshalToSizedBufferVT(data)
		return mem.SliceBuffer(data), err
	}
	data := buffers.Get(size)
	_, err := m.MarshalToSizedBufferVT(*data)
	return mem.NewBuffer(data, &buffers), err
}

// bufferPool keeps buffers by powers of two. Unlike gRPC's own it does not clear them, since each is
// overwritten in full.
type bufferPool [bits.UintSize]sync.Pool

var buffers bufferPool

func sizeClass(size int) int { return bits.Len(uint(max(size, 1) - 1)) }

func (p *bufferPool) Get(size int) *[]byte {
	class := sizeClass(size)
	if data, ok := p[class].Get().(*[]byte); ok {
		*data = (*data)[:size]
		return data
	}
	return new(make([]byte, size, 1<<class))
}

func (p *bufferPool) Put(data *[]byte) { p[sizeClass(cap(*data))].Put(data) }
