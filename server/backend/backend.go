// Package backend is the seam between the gRPC server and whatever holds the data.
//
// The server checks every request, enforces roles and limits, and runs the import stream's rules.
// A backend sees only requests that passed those checks, and reports failures as [*Error].
// Requests may point into buffers that the server reuses, so a backend keeps no part of one.
package backend

import (
	"context"

	pb "github.com/ingotdb/ingot/gen/ingot/v1"
	"github.com/ingotdb/ingot/proto/fastpb"
)

// Backend stores the data. Its methods are safe for concurrent use.
//
// A write returns once it is applied, with a [Commit] that tells when it may be acknowledged. That
// split lets a pipeline or an import go on while earlier writes wait for the disk.
type Backend interface {
	// Run runs operations in order, each atomic by itself, and gives each its result or its error.
	Run(ctx context.Context, operations []*pb.Operation, meter Meter) ([]*pb.Result, Commit)
	// Transact tests the guards and runs one list of operations atomically.
	Transact(ctx context.Context, request *pb.TransactionRequest, meter Meter) (*pb.TransactionResponse, Commit, error)

	// NewRowWriter starts the writes of one import stream.
	NewRowWriter() RowWriter
	// LoadImport returns the durable state last saved under an import id, or nil.
	LoadImport(ctx context.Context, id string) ([]byte, error)
	// ImportBits sets bits, key by key, and counts those that were clear.
	ImportBits(ctx context.Context, bits []KeyBits) (changed int64, commit Commit, err error)
	// Restore replaces keys with whole values: no entry continues.
	Restore(ctx context.Context, entries []*pb.DumpEntry) (Commit, error)

	// ExportRows sends the matching hashes in the columnar form, about [PageBytes] at a time. It
	// ignores the request's Columnar and Binary. Send may keep the message.
	ExportRows(ctx context.Context, request *pb.ExportRowsRequest, send func(*pb.ExportRowsResponse) error) error
	// Dump sends the matching keys, about [PageBytes] at a time. Send may keep the message.
	Dump(ctx context.Context, request *pb.DumpRequest, send func(*pb.DumpResponse) error) error
	// Backup sends the files of a data directory. Send may keep the message.
	Backup(ctx context.Context, send func(*pb.BackupResponse) error) error

	// Info describes the backend. The server adds its version and uptime.
	Info(ctx context.Context) (*pb.InfoResponse, error)
	// Failed is closed when the backend stops taking writes for good.
	Failed() <-chan struct{}
	// Close makes every applied write durable and releases the backend.
	Close() error
}

// Commit is the durability of applied writes. A nil Commit has nothing to wait for.
type Commit interface {
	// Wait returns nil once the writes may be acknowledged. After an error their outcome is unknown.
	Wait(ctx context.Context) error
}

// Wait waits for a commit that may be nil.
func Wait(ctx context.Context, commit Commit) error {
	if commit == nil {
		return nil
	}
	return commit.Wait(ctx)
}

// Meter bounds and provides the memory that one call takes for its reply. It is for one goroutine at a time.
type Meter interface {
	// Take is called before the memory is taken and before anything changes. It never blocks. Its
	// error becomes the operation's.
	Take(bytes int) error
	// Arena lasts until the reply has been encoded.
	Arena() *fastpb.Arena
}

// KeyBits is bits to set in one key.
type KeyBits struct {
	Key     string
	Offsets []uint32
}
