package main

import (
	"math"

	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/mem"

	"github.com/ingotdb/ingot/proto/fastpb"
)

const (
	flowWindowBytes   = 16 << 20
	socketBufferBytes = 512 << 10 // valkey-go's default
)

// dial connects with fixed flow-control windows and the generated codec, as a tuned client would.
func dial(addr string) *grpc.ClientConn {
	return must(grpc.NewClient("passthrough:///"+addr,
		grpc.WithTransportCredentials(insecure.NewCredentials()),
		grpc.WithNoProxy(),
		grpc.WithStaticStreamWindowSize(flowWindowBytes),
		grpc.WithStaticConnWindowSize(flowWindowBytes),
		grpc.WithReadBufferSize(socketBufferBytes),
		grpc.WithWriteBufferSize(socketBufferBytes),
		grpc.WithDefaultCallOptions(grpc.ForceCodecV2(codec{}), grpc.MaxCallRecvMsgSize(math.MaxInt32)),
	))
}

// codec encodes with the generated methods, which every message of the API has.
type codec struct{}

func (codec) Name() string { return "proto" }

func (codec) Marshal(v any) (mem.BufferSlice, error) {
	buffer, err := fastpb.Encode(v.(fastpb.Message))
	return mem.BufferSlice{buffer}, err
}

// Unmarshal lets the message's strings point into a copy of the data that nothing else holds.
func (codec) Unmarshal(data mem.BufferSlice, v any) error {
	return fastpb.UnmarshalFrames(data, v.(fastpb.Message))
}
