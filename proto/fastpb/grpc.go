package fastpb

import (
	"bytes"

	"google.golang.org/grpc/mem"
)

// Encode returns a message's encoding for gRPC, in one of [Buffers] if it is large enough to be worth that.
func Encode(message Message) (mem.Buffer, error) {
	size := message.SizeVT()
	if mem.IsBelowBufferPoolingThreshold(size) {
		data := make([]byte, size)
		_, err := message.MarshalToSizedBufferVT(data)
		return mem.SliceBuffer(data), err
	}
	data := Buffers.Get(size)
	_, err := message.MarshalToSizedBufferVT(*data)
	return mem.NewBuffer(data, &Buffers), err
}

// UnmarshalFrames is [Unmarshal] for what gRPC received. The message points into one copy of all of it.
func UnmarshalFrames(frames mem.BufferSlice, message Message) error {
	parts := make([][]byte, 0, 8)
	for _, frame := range frames {
		parts = append(parts, frame.ReadOnlyData())
	}
	return Unmarshal(bytes.Join(parts, nil), message) // Unlike Materialize, Join does not clear its memory first.
}
