package ingot

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/connectivity"
	"google.golang.org/grpc/status"

	pb "github.com/ingotdb/ingot/gen/ingot/v1"
)

const reconnectPause = 50 * time.Millisecond

// importLink carries an importer's batches to the server, over one stream after another. Its own
// fields belong to the goroutine of run.
type importLink struct {
	*Importer
	wire     *pb.ImportOptions
	accepted chan struct{} // Closed at the server's first answer.
	started  bool
	// atStart is the account at that answer: the work of earlier runs.
	atStart ImportSummary
	// Rows sent again may be rejected again, so only those from nextReject on are news.
	nextReject, reported uint64
	// brokenAt is when the connection broke, until the import moves again.
	brokenAt time.Time
}

func (l *importLink) run() {
	err := l.stream()
	for l.mayReconnect(err) {
		_ = sleep(l.ctx, reconnectPause) // The stream fails with the same error.
		err = l.stream()
	}
	if err != nil {
		l.end(err)
		l.result = context.Cause(l.ctx)
	}
	l.end(ErrImporterClosed)
	close(l.done)
}

func (l *importLink) mayReconnect(err error) bool {
	broken := status.Code(err) == codes.Unavailable || errors.Is(err, ErrOutcomeUnknown)
	if !broken || !l.started || l.options.ID == "" || l.ctx.Err() != nil || l.client.conn.GetState() == connectivity.Shutdown {
		return false
	}
	if l.brokenAt.IsZero() {
		l.brokenAt = time.Now()
		if l.options.OnReconnect != nil {
			l.options.OnReconnect(err)
		}
	}
	return time.Since(l.brokenAt) < l.options.ReconnectFor
}

// stream runs one stream to its end, starting from the first batch that is not durable.
func (l *importLink) stream() error {
	var sender sync.WaitGroup
	defer sender.Wait()
	ctx, cancel := context.WithCancel(l.ctx)
	defer l.wake()
	defer cancel()
	stream, err := pb.NewImportServiceClient(l.client.conn).StreamRows(ctx)
	if err != nil {
		return AsError(err)
	}
	l.mu.Lock()
	l.sent, l.wire.FirstRow = 0, l.sealedRows
	if len(l.pending) > 0 {
		l.wire.FirstRow = l.pending[0].first
	}
	first := &pb.StreamRowsRequest{Options: l.wire}
	if !l.started {
		first.Prepare = l.fields // So that NewImporter reports bad fields.
	}
	l.mu.Unlock()
	_ = stream.Send(first) // Recv tells why a send failed.

	for opening := true; ; opening = false {
		reply, err := stream.Recv()
		if err != nil {
			return l.ended(err)
		}
		if opening {
			if err := l.opened(ctx, reply.GetProgress()); err != nil {
				return err
			}
		}
		if err := l.account(reply.GetProgress()); err != nil {
			return err
		}
		if opening {
			sender.Go(func() { l.send(ctx, stream, first.GetPrepare()) })
		}
		if !l.started {
			l.started, l.wire.Resume, l.wire.Restart = true, true, false
			close(l.accepted)
		}
	}
}

// opened checks a stream's first answer against what earlier streams were told.
func (l *importLink) opened(ctx context.Context, progress *pb.ImportRowsResponse) error {
	now, before := summaryOf(progress), l.Summary()
	if !l.started {
		l.atStart, l.nextReject = now, now.NextRow
		return nil
	}
	if now.NextRow < before.NextRow || now.rows()-now.NextRow != l.atStart.rows()-l.atStart.NextRow {
		return &Error{Code: codes.FailedPrecondition, Reason: ErrImportMismatch, Message: fmt.Sprintf(
			"the server no longer has the %d rows of import %q that it acknowledged", before.rows(), l.options.ID)}
	}
	if now.Rejected > l.atStart.Rejected+l.reported {
		recorded, err := pb.NewImportServiceClient(l.client.conn).GetImport(ctx, &pb.GetImportRequest{ImportId: l.options.ID})
		progress.Rejects = append(progress.Rejects, recorded.GetProgress().GetRejects()...)
		return AsError(err)
	}
	return nil
}

// ended turns the end of a stream into the import's result.
func (l *importLink) ended(err error) error {
	if errors.Is(err, io.EOF) {
		l.mu.Lock()
		defer l.mu.Unlock()
		if !l.closing || l.summary.NextRow < l.sealedRows {
			return &Error{Code: codes.Internal, Reason: ErrInternal, Message: "the server ended the import before its last row"}
		}
		return nil
	}
	for _, detail := range status.Convert(err).Details() {
		if progress, ok := detail.(*pb.ImportRowsResponse); ok && l.started && progress.GetNextRow() > l.Summary().NextRow {
			if err := l.account(progress); err != nil {
				return err
			}
		}
	}
	return AsError(err)
}

// account takes in an answer: the callbacks first, so that Flush returns only after them.
func (l *importLink) account(progress *pb.ImportRowsResponse) error {
	if err := l.report(progress.GetRejects()); err != nil {
		l.end(err)
		return err
	}
	summary := summaryOf(progress)
	summary.Unreported = summary.Rejected - min(summary.Rejected, l.atStart.Rejected+l.reported)
	l.mu.Lock()
	covered := min(l.sealedRows, l.atStart.NextRow)
	summary.PassedOver = covered - min(covered, l.options.FirstRow)
	l.mu.Unlock()
	if l.options.OnProgress != nil {
		if err := l.options.OnProgress(summary); err != nil {
			l.end(err)
			return err
		}
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if summary.NextRow > l.summary.NextRow || summary.NextRow >= l.sealedRows {
		l.brokenAt = time.Time{}
	}
	l.summary = summary
	l.release()
	return nil
}

// report hands new rejects to the callback, each with its row from the pending batch.
func (l *importLink) report(rejects []*pb.Reject) error {
	slices.SortFunc(rejects, func(a, b *pb.Reject) int { return cmp.Compare(a.GetRow(), b.GetRow()) })
	var batch rowBatch
	var columns *pb.Columns
	for _, r := range rejects {
		if r.GetRow() < l.nextReject {
			continue
		}
		l.nextReject = r.GetRow() + 1
		l.reported++
		if l.options.OnReject == nil {
			continue
		}
		reject := Reject{Row: r.GetRow(), Key: r.GetKey(), Reason: r.GetReason(), Message: r.GetMessage()}
		if reject.Row >= batch.end {
			batch, columns = l.decodeBatchOf(reject.Row)
		}
		if columns != nil {
			row, keys := int(reject.Row-batch.first), columnOf(columns.GetKeys())
			reject.Key, reject.Fields = string(keys.Cell(row)), batch.fields.GetFields()
			reject.Values = make([][]byte, len(reject.Fields))
			for i, values := range columns.GetValues() {
				if column := columnOf(values); !column.IsNull(row) {
					reject.Values[i] = append([]byte{}, column.Cell(row)...)
				}
			}
		}
		if err := l.options.OnReject(reject); err != nil {
			return err
		}
	}
	return nil
}

// send feeds a stream until it breaks or the importer closes.
func (im *Importer) send(ctx context.Context, stream pb.ImportService_StreamRowsClient, prepared *pb.Prepare) {
	for {
		im.mu.Lock()
		for im.sent == len(im.pending) && !im.closing && ctx.Err() == nil {
			im.changed.Wait()
		}
		if im.sent == len(im.pending) || ctx.Err() != nil {
			im.mu.Unlock()
			if ctx.Err() == nil { // A clean end would mark an aborted import as finished.
				_ = stream.CloseSend()
			}
			return
		}
		batch := im.pending[im.sent]
		batch.encoded.Ref()
		im.sent++
		im.release() // A batch that is passed over is durable already.
		im.mu.Unlock()
		if batch.fields != prepared {
			prepared = batch.fields
			_ = stream.Send(&pb.StreamRowsRequest{Prepare: prepared})
		}
		if stream.SendMsg(batch.encoded) != nil {
			return
		}
	}
}
