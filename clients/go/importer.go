package ingot

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	pb "github.com/ingotdb/ingot/gen/ingot/v1"
)

const (
	// batchBytes leaves room for a last row in a pooled buffer of 1 MiB.
	batchBytes = 960 << 10
	// maxRowBytes leaves room for the framing of the widest row.
	maxRowBytes = maxMessageBytes - 512<<10
)

// Errors of an importer that has ended.
var (
	ErrImporterClosed  = errors.New("the importer is closed")
	ErrImporterAborted = errors.New("the import was aborted")
)

// Importer loads rows as hashes: declare the fields once, add rows, close. It is safe for concurrent use.
//
// Adding copies the row, and waits only while MaxPendingBytes are on their way to the disk. A row
// that cannot be sent is refused, takes no row number and leaves the import going. Once the import
// itself fails, every method returns the cause.
type Importer struct {
	client  *Client
	options ImportOptions
	ctx     context.Context // Its cause is why the import ended.
	end     context.CancelCauseFunc
	done    chan struct{} // Closed when the stream's goroutines are gone and result is set.
	result  error

	mu      sync.Mutex
	changed sync.Cond
	fields  *pb.Prepare
	// open collects single rows until it is full or linger fires.
	open      Columns
	openBytes int
	linger    *time.Timer
	// pending holds the rows from the last durable batch up to sealedRows, in order. The current
	// stream has been given the first `sent` of its batches.
	pending      []rowBatch
	pendingBytes int
	sent         int
	sealedRows   uint64
	closing      bool
	summary      ImportSummary
}

// Import runs add with a new importer and closes it. If add fails or panics, the import is aborted.
func (c *Client) Import(ctx context.Context, options ImportOptions, add func(*Importer) error) (ImportSummary, error) {
	importer, err := c.NewImporter(ctx, options)
	if err != nil {
		return ImportSummary{}, err
	}
	defer importer.Abort()
	if err := add(importer); err != nil {
		importer.Abort()
		return importer.Summary(), err
	}
	return importer.Close()
}

// NewImporter starts an import, which lasts until Close, Abort or the end of ctx. It returns once
// the server has accepted the options.
func (c *Client) NewImporter(ctx context.Context, options ImportOptions) (*Importer, error) {
	options.Linger = cmp.Or(options.Linger, 50*time.Millisecond)
	options.MaxPendingBytes = max(cmp.Or(options.MaxPendingBytes, 32<<20), 1)
	options.ReconnectFor = cmp.Or(options.ReconnectFor, time.Minute)
	wire, err := options.proto()
	if err != nil {
		return nil, err
	}
	im := &Importer{client: c, options: options, done: make(chan struct{}), sealedRows: options.FirstRow}
	im.changed.L = &im.mu
	im.ctx, im.end = context.WithCancelCause(ctx)
	context.AfterFunc(im.ctx, im.wake)
	if options.Fields != nil {
		if err := im.SetFields(options.Fields...); err != nil {
			im.end(err)
			return nil, err
		}
	}
	link := &importLink{Importer: im, wire: wire, accepted: make(chan struct{}), nextReject: options.FirstRow}
	go link.run()
	select {
	case <-link.accepted:
		return im, nil
	case <-im.done:
		return nil, im.result
	}
}

// SetFields names the values of the rows that follow.
func (im *Importer) SetFields(fields ...string) error {
	if err := checkNames(fields...); err != nil {
		return err
	}
	im.mu.Lock()
	defer im.mu.Unlock()
	if im.fields == nil || !slices.Equal(fields, im.fields.Fields) {
		im.seal()
		im.fields = &pb.Prepare{Fields: slices.Clone(fields)}
		im.open.Values = make([]Column, len(fields))
	}
	return context.Cause(im.ctx)
}

// Add adds a row with one value, of any bytes, for each field.
func (im *Importer) Add(key string, values ...string) error {
	size := len(key) + 4
	for _, value := range values {
		size += len(value) + 4
	}
	im.mu.Lock()
	defer im.mu.Unlock()
	if err := im.beginRow(len(values), size); err != nil {
		return err
	}
	im.open.Keys.AppendString(key)
	for i, value := range values {
		im.open.Values[i].AppendString(value)
	}
	return nil
}

// Row is a row with all that one can have.
type Row struct {
	Key string
	// Values has one for each field: nil is a null, and empty is an empty value.
	Values [][]byte
	// TTL or Deadline, unless zero, expires the key.
	TTL      time.Duration
	Deadline time.Time
	// Delete deletes the key. Values may then be nil, unless there is a version field.
	Delete bool
}

// AddRow adds a row.
func (im *Importer) AddRow(row Row) error {
	im.mu.Lock()
	defer im.mu.Unlock()
	if row.Delete && row.Values == nil {
		row.Values = make([][]byte, len(im.open.Values))
	}
	size := len(row.Key) + 4 + 8
	for _, value := range row.Values {
		size += len(value) + 4
	}
	if err := im.beginRow(len(row.Values), size); err != nil {
		return err
	}
	index := im.open.Len()
	im.open.Keys.AppendString(row.Key)
	for i, value := range row.Values {
		if value == nil {
			im.open.Values[i].AppendNull()
		} else {
			im.open.Values[i].Append(value)
		}
	}
	if row.Delete {
		im.open.SetDelete(index)
	}
	if row.TTL != 0 {
		im.open.SetTTL(index, row.TTL)
	}
	if !row.Deadline.IsZero() {
		im.open.SetDeadline(index, row.Deadline)
	}
	return nil
}

// Delete adds a row that deletes a key, in order with the other rows.
func (im *Importer) Delete(key string) error { return im.AddRow(Row{Key: key, Delete: true}) }

// AddColumns adds many rows as one message, with no work for each cell. Just under 1 MiB a call is
// fastest. The columns may be reused as soon as it returns.
func (im *Importer) AddColumns(columns *Columns) error {
	im.mu.Lock()
	defer im.mu.Unlock()
	if err := im.admit(len(columns.Values)); err != nil || columns.Len() == 0 {
		return err
	}
	for i := range columns.Values {
		if cells := columns.Values[i].Len(); cells != columns.Len() {
			return refusal(ErrInvalidRequest, "column %q has %d cells for %d keys", im.fields.Fields[i], cells, columns.Len())
		}
	}
	im.seal()
	return im.enqueue(columns)
}

// Flush returns once every row added before it is durable or rejected.
func (im *Importer) Flush(ctx context.Context) error {
	defer context.AfterFunc(ctx, im.wake)()
	im.mu.Lock()
	defer im.mu.Unlock()
	im.seal()
	for target := im.sealedRows; im.summary.NextRow < target && im.ctx.Err() == nil; im.changed.Wait() {
		if err := ctx.Err(); err != nil {
			return err
		}
	}
	// The server's last answer can cover every row and still fail the import.
	if limit := im.options.MaxRejects; limit >= 0 && im.summary.Rejected > uint64(limit) {
		for im.ctx.Err() == nil && ctx.Err() == nil {
			im.changed.Wait()
		}
		return cmp.Or(context.Cause(im.ctx), ctx.Err())
	}
	return context.Cause(im.ctx)
}

// Close sends the remaining rows and ends the import. With a nil error every row is accounted for
// and durable; otherwise the summary tells how far the import got.
func (im *Importer) Close() (ImportSummary, error) {
	im.mu.Lock()
	im.seal()
	im.closing = true
	im.changed.Broadcast()
	im.mu.Unlock()
	<-im.done
	return im.Summary(), im.result
}

// Abort ends the import without finishing it. Rows that the server has applied stay. After Close it
// does nothing, so it suits a defer.
func (im *Importer) Abort() {
	im.end(ErrImporterAborted)
	<-im.done
}

// Summary returns the account so far.
func (im *Importer) Summary() ImportSummary {
	im.mu.Lock()
	defer im.mu.Unlock()
	return im.summary
}

// Done is closed when the import has ended, so that a producer that waits for input learns of a
// failure at once. Close then returns the cause.
func (im *Importer) Done() <-chan struct{} { return im.done }
