package ingot

import (
	"context"
	"iter"

	pb "github.com/ingotdb/ingot/gen/ingot/v1"
)

// Info describes the server.
func (c *Client) Info(ctx context.Context) (*pb.InfoResponse, error) {
	return unary(ctx, c, reads, pb.NewAdminServiceClient(c.conn).Info, &pb.InfoRequest{})
}

// ListImports lists the import streams that are running on the server.
func (c *Client) ListImports(ctx context.Context) ([]*pb.RunningImport, error) {
	reply, err := unary(ctx, c, reads, pb.NewAdminServiceClient(c.conn).ListImports, &pb.ListImportsRequest{})
	return reply.GetImports(), err
}

// CancelImport ends an import stream. What it has applied stays.
func (c *Client) CancelImport(ctx context.Context, streamID uint64) error {
	_, err := unary(ctx, c, writes, pb.NewAdminServiceClient(c.conn).CancelImport, &pb.CancelImportRequest{StreamId: &streamID})
	return err
}

// Backup iterates over the pieces of the files of a data directory that holds every write
// acknowledged before the call.
func (c *Client) Backup(ctx context.Context) iter.Seq2[*pb.BackupResponse, error] {
	return receive(ctx, pb.NewAdminServiceClient(c.conn).Backup, &pb.BackupRequest{}, nil)
}
