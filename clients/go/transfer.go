package ingot

import (
	"context"
	"errors"
	"io"
	"iter"

	"google.golang.org/grpc"

	pb "github.com/ingotdb/ingot/gen/ingot/v1"
)

// ExportOptions chooses what [Client.ExportRows] returns.
type ExportOptions struct {
	// Match is a Redis glob for the keys. Empty matches all.
	Match string
	// Fields are those to export. Empty means all.
	Fields []string
	// NamesOnly leaves out the rows, to learn a header before them.
	NamesOnly bool
}

// ExportedRows is hashes that share field names. Its Columns can go straight to an [Importer].
type ExportedRows struct {
	Fields []string
	Columns
	// Continues means that this is part of one large hash, and the next holds more of its fields.
	Continues bool
}

// ExportRows iterates over hashes, about 1 MiB at a time. Each key that exists throughout appears once.
func (c *Client) ExportRows(ctx context.Context, options ExportOptions) iter.Seq2[*ExportedRows, error] {
	request := &pb.ExportRowsRequest{
		Pattern: glob(options.Match), Fields: options.Fields, NamesOnly: options.NamesOnly, Columnar: true, Binary: true,
	}
	refused := checkNames(append([]string{options.Match}, options.Fields...)...)
	return func(yield func(*ExportedRows, error) bool) {
		for reply, err := range receive(ctx, pb.NewImportServiceClient(c.conn).ExportRows, request, refused) {
			var rows *ExportedRows
			if err == nil {
				columns := Columns{Keys: columnOf(reply.GetColumns().GetKeys()), Values: each(reply.GetColumns().GetValues(), columnOf)}
				rows = &ExportedRows{Fields: reply.GetFields(), Columns: columns, Continues: reply.GetContinues()}
			}
			if !yield(rows, err) {
				return
			}
		}
	}
}

// Dump iterates over the keys of every type that match a Redis glob, with their deadlines. An empty
// pattern matches all.
func (c *Client) Dump(ctx context.Context, pattern string) iter.Seq2[*pb.DumpResponse, error] {
	request := &pb.DumpRequest{Pattern: glob(pattern)}
	return receive(ctx, pb.NewImportServiceClient(c.conn).Dump, request, checkNames(pattern))
}

// Restore stores what [Client.Dump] gave, replacing keys of the same name, and counts the keys once
// they are durable. An error from pages ends it, and the keys before that may have been stored.
func (c *Client) Restore(ctx context.Context, pages iter.Seq2[*pb.DumpResponse, error]) (uint64, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	stream, err := pb.NewImportServiceClient(c.conn).Restore(ctx)
	if err != nil {
		return 0, AsError(err)
	}
	for page, err := range pages {
		if err == nil {
			err = sendError(stream.Send(&pb.RestoreRequest{Entries: page.GetEntries()}), stream.CloseAndRecv)
		}
		if err != nil {
			return 0, err
		}
	}
	reply, err := stream.CloseAndRecv()
	return reply.GetRestored(), AsError(err)
}

// receive iterates over the replies of a server stream, unless the request was refused.
func receive[Request, Response any](ctx context.Context,
	open func(context.Context, Request, ...grpc.CallOption) (grpc.ServerStreamingClient[Response], error),
	request Request, refused error,
) iter.Seq2[*Response, error] {
	return func(yield func(*Response, error) bool) {
		if refused != nil {
			yield(nil, refused)
			return
		}
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		stream, err := open(ctx, request)
		for err == nil {
			var reply *Response
			if reply, err = stream.Recv(); err == nil && !yield(reply, nil) {
				return
			}
		}
		if !errors.Is(err, io.EOF) {
			yield(nil, AsError(err))
		}
	}
}
