package load

import (
	"errors"
	"net"
	"os"
	"path/filepath"
	"testing"

	"google.golang.org/genproto/googleapis/rpc/errdetails"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	ingot "github.com/ingotdb/ingot/clients/go"
	pb "github.com/ingotdb/ingot/gen/ingot/v1"
)

// unsavedRejects accepts an import, and fails it as a server does that finds a bad row and then
// cannot save its progress.
type unsavedRejects struct{ pb.ImportServiceServer }

func (unsavedRejects) StreamRows(stream pb.ImportService_StreamRowsServer) error {
	_, optionsErr := stream.Recv()
	answerErr := stream.Send(&pb.StreamRowsResponse{})
	_, rowsErr := stream.Recv()
	failure, err := status.New(codes.InvalidArgument, "row 0 is bad").
		WithDetails(&errdetails.ErrorInfo{Domain: "ingot", Reason: string(ingot.ErrTooManyRejects)})
	if err = errors.Join(optionsErr, answerErr, rowsErr, err); err != nil {
		return err
	}
	return failure.Err()
}

type quiet struct{}

func (quiet) Note(string)                   {}
func (quiet) Progress(uint64, int64, int64) {}

func TestRejectsThatWereNotSavedStillFailTheImport(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	server := grpc.NewServer()
	pb.RegisterImportServiceServer(server, unsavedRejects{})
	go func() { _ = server.Serve(listener) }()
	defer server.Stop()
	path := filepath.Join(t.TempDir(), "users.csv")
	client, err := ingot.Dial(listener.Addr().String())
	if err = errors.Join(err, os.WriteFile(path, []byte("id,name\n1,alice\n"), 0o600)); err != nil {
		t.Fatal(err)
	}
	defer client.Close()

	_, err = Rows(t.Context(), client, RowOptions{Source: Source{Paths: []string{path}, Key: "{id}"}}, quiet{})
	if !errors.Is(err, ingot.ErrTooManyRejects) {
		t.Fatalf("got error %v, want the server's", err)
	}
}
