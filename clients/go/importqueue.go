package ingot

import (
	"context"
	"time"

	"google.golang.org/grpc/mem"

	pb "github.com/ingotdb/ingot/gen/ingot/v1"
	"github.com/ingotdb/ingot/proto/fastpb"
)

// rowBatch is an encoded message, kept until its rows are durable so that it can be sent again.
type rowBatch struct {
	first, end uint64
	fields     *pb.Prepare
	encoded    mem.Buffer
}

func (im *Importer) wake() {
	im.mu.Lock()
	defer im.mu.Unlock()
	im.changed.Broadcast()
}

// admit waits for room, and checks that rows of so many values can be added. Like the methods below
// it needs mu.
func (im *Importer) admit(values int) error {
	for im.pendingBytes >= im.options.MaxPendingBytes && im.ctx.Err() == nil {
		im.changed.Wait()
	}
	switch {
	case im.ctx.Err() != nil:
		return context.Cause(im.ctx)
	case im.closing:
		return ErrImporterClosed
	case im.fields == nil:
		return refusal(ErrNotPrepared, "rows came before any fields")
	case values != len(im.fields.Fields):
		return refusal(ErrInvalidRequest, "got %d values for %d fields", values, len(im.fields.Fields))
	}
	return nil
}

// beginRow makes room in the open batch.
func (im *Importer) beginRow(values, size int) error {
	if size > maxRowBytes {
		return refusal(ErrLimitExceeded, "a row of %d bytes does not fit the 64 MiB of a request", size)
	}
	if err := im.admit(values); err != nil {
		return err
	}
	// Only now is the open batch's size known: others may have added to it during the wait.
	if im.openBytes+size > batchBytes {
		im.seal()
	}
	if im.openBytes == 0 {
		im.linger = time.AfterFunc(im.options.Linger, func() {
			im.mu.Lock()
			defer im.mu.Unlock()
			im.seal()
		})
	}
	im.openBytes += size
	return nil
}

// seal queues the open batch.
func (im *Importer) seal() {
	if im.openBytes == 0 {
		return
	}
	im.linger.Stop()
	if err := im.enqueue(&im.open); err != nil {
		im.end(err)
	}
	im.open.Reset()
	im.openBytes = 0
}

func (im *Importer) enqueue(columns *Columns) error {
	request := &pb.StreamRowsRequest{Columns: columns.proto()}
	if size := request.SizeVT(); size > maxMessageBytes {
		return refusal(ErrLimitExceeded, "columns of %d bytes do not fit the 64 MiB of a request", size)
	}
	encoded, err := fastpb.Encode(request)
	if err != nil {
		return err
	}
	first := im.sealedRows
	im.sealedRows += uint64(columns.Len())
	im.pending = append(im.pending, rowBatch{first: first, end: im.sealedRows, fields: im.fields, encoded: encoded})
	im.pendingBytes += encoded.Len()
	im.changed.Broadcast()
	return nil
}

// release drops the batches that are sent and durable. It needs mu.
func (im *Importer) release() {
	for im.sent > 0 && im.pending[0].end <= im.summary.NextRow {
		im.pendingBytes -= im.pending[0].encoded.Len()
		im.pending[0].encoded.Free()
		im.pending, im.sent = im.pending[1:], im.sent-1
	}
	im.changed.Broadcast()
}

func (im *Importer) decodeBatchOf(row uint64) (rowBatch, *pb.Columns) {
	im.mu.Lock()
	defer im.mu.Unlock()
	for _, batch := range im.pending {
		var request pb.StreamRowsRequest
		if batch.first <= row && row < batch.end && fastpb.UnmarshalCopy(batch.encoded.ReadOnlyData(), &request) == nil {
			return batch, request.GetColumns()
		}
	}
	return rowBatch{}, nil
}
