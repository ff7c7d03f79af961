package main

import (
	"context"
	"net"
	"os"
	"runtime"

	"github.com/spf13/cobra"
	"google.golang.org/grpc"

	pb "github.com/ingotdb/ingot/gen/ingot/v1"
)

const emptyServerCommand = "empty-server"

// startEmptyServer starts this program again, as a gRPC server whose HGet does nothing.
func (b *bench) startEmptyServer() *server {
	s := b.newServer("empty handler")
	s.argv = []string{must(os.Executable()), emptyServerCommand, s.port()}
	s.launch()
	return s
}

// newEmptyServerCommand serves with the generated codec, fixed windows and stream workers, so that
// it is the fastest that grpc-go gets rather than its default.
func newEmptyServerCommand() *cobra.Command {
	return &cobra.Command{
		Use:    emptyServerCommand + " PORT",
		Hidden: true,
		Args:   cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			listener, err := net.Listen("tcp", net.JoinHostPort("127.0.0.1", args[0]))
			if err != nil {
				return err
			}
			srv := grpc.NewServer(
				grpc.ForceServerCodecV2(codec{}),
				grpc.StaticStreamWindowSize(flowWindowBytes),
				grpc.StaticConnWindowSize(flowWindowBytes),
				grpc.NumStreamWorkers(uint32(max(callers, runtime.NumCPU()))),
			)
			pb.RegisterHashServiceServer(srv, emptyHandlers{})
			pb.RegisterKeysServiceServer(srv, emptyHandlers{})
			context.AfterFunc(cmd.Context(), srv.Stop)
			return srv.Serve(listener)
		},
	}
}

type emptyHandlers struct {
	pb.UnimplementedHashServiceServer
	pb.UnimplementedKeysServiceServer
}

func (emptyHandlers) HGet(context.Context, *pb.HGetRequest) (*pb.HGetResponse, error) {
	return &pb.HGetResponse{}, nil
}

// DbSize is how the benchmark learns that a server is up.
func (emptyHandlers) DbSize(context.Context, *pb.DbSizeRequest) (*pb.DbSizeResponse, error) {
	return &pb.DbSizeResponse{}, nil
}
