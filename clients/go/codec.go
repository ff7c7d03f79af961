package ingot

import (
	"google.golang.org/grpc/encoding"
	"google.golang.org/grpc/encoding/proto"
	"google.golang.org/grpc/mem"

	pb "github.com/ingotdb/ingot/gen/ingot/v1"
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
		buffer, err := fastpb.Encode(m)
		return mem.BufferSlice{buffer}, err
	}
	return encoding.GetCodecV2(proto.Name).Marshal(v)
}

func (codec) Unmarshal(data mem.BufferSlice, v any) error {
	m, ok := v.(fastpb.Message)
	if !ok {
		return encoding.GetCodecV2(proto.Name).Unmarshal(data, v)
	}
	switch v.(type) {
	case *pb.DumpResponse, *pb.ExportRowsResponse, *pb.BackupResponse: // These are used whole.
		return fastpb.UnmarshalFrames(data, m)
	}
	buffer := data.MaterializeToBuffer(&fastpb.Buffers)
	defer buffer.Free()
	return fastpb.UnmarshalCopy(buffer.ReadOnlyData(), m)
}
