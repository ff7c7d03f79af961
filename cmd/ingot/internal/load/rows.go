package load

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"math"
	"os"
	"slices"
	"time"

	ingot "github.com/ingotdb/ingot/clients/go"
	"github.com/ingotdb/ingot/cmd/ingot/internal/table"
	pb "github.com/ingotdb/ingot/gen/ingot/v1"
)

const (
	// maxPendingBytes of rows may be on their way to the disk, and maxHeldBytes of their source kept.
	maxPendingBytes = 16 << 20
	maxHeldBytes    = 40 << 20
	// drainTime is how long an interrupted import waits to hear of the rows that it has sent.
	drainTime = 5 * time.Second
	// batchesPerSecond is how finely a capped rate is spread.
	batchesPerSecond = 20
)

// rowImport is one run of Rows.
type rowImport struct {
	options  *RowOptions
	observer Observer
	inputs   inputs
	mapping  *mapping
	repeats  *repeatCounter
	log      rejectLog
	batch    *table.Batch
}

// Rows imports the files' rows as hashes. The account is nil if the import never began.
func Rows(ctx context.Context, client *ingot.Client, options RowOptions, observer Observer) (*RowAccount, error) {
	mapping, err := newMapping(&options)
	if err != nil {
		return nil, err
	}
	options.Reading.Needed = mapping.key.columns
	reading, stopReading := context.WithCancel(ctx)
	defer stopReading()
	im := &rowImport{
		options: &options, observer: observer, mapping: mapping, repeats: newRepeatCounter(), batch: new(table.Batch),
		inputs: inputs{ctx: reading, paths: options.Paths, options: options.Reading, observer: observer, check: mapping.check},
		log:    rejectLog{observer: observer, path: options.RejectsPath},
	}
	defer im.repeats.close()
	defer im.inputs.close()
	if err := im.log.check(options.Paths); err != nil {
		return nil, err
	}
	if err := im.inputs.open(); err != nil {
		return nil, err
	}
	var account *RowAccount
	if options.DryRun {
		account, err = im.rehearse()
	} else {
		account, err = im.load(ctx, client, stopReading)
	}
	if account == nil {
		return nil, err
	}
	if err == nil && account.Rows > 0 {
		for _, name := range slices.Sorted(maps.Keys(mapping.unseen)) {
			observer.Note(fmt.Sprintf("a flag names %q, which no record has", name))
		}
	}
	return account, errors.Join(err, im.log.close(account.Rejected))
}

// next reads and maps one batch.
func (im *rowImport) next(maxRows int) (badRows, error) {
	if err := im.inputs.read(im.batch, maxRows); err != nil {
		return nil, err
	}
	bad, err := im.mapping.apply(im.batch)
	if err == nil {
		im.repeats.add(&im.mapping.rows.Keys, im.batch)
	}
	return bad, err
}

func (im *rowImport) rehearse() (*RowAccount, error) {
	err := im.log.open(false)
	if err != nil {
		return nil, err
	}
	for isFirst := true; err == nil; isFirst = false {
		var bad badRows
		if bad, err = im.next(math.MaxInt); err == nil {
			if isFirst && !im.mapping.rows.Keys.IsNull(0) {
				im.observer.Note("the first row is " + im.mapping.describe(0))
			}
			err = im.log.addAll(im.batch, bad)
		}
	}
	account := &RowAccount{
		Rows: im.inputs.rows, Written: im.inputs.rows - im.log.count, Rejected: im.log.count,
		RepeatedKeys: im.repeats.report(im.options, im.observer),
	}
	if im.options.Delete {
		account.Written, account.Deleted = 0, account.Written
	}
	if errors.Is(err, io.EOF) {
		err = im.log.tooMany(account.Rejected, im.options.MaxRejects)
	}
	return account, err
}

func (im *rowImport) load(ctx context.Context, client *ingot.Client, stopReading func()) (*RowAccount, error) {
	identity, err := identify(im.options)
	if err != nil {
		return nil, err
	}
	var earlier *pb.ImportRowsResponse
	if im.options.Resume {
		if earlier, err = identity.recordedProgress(ctx, client); err != nil {
			return nil, err
		}
		if earlier == nil {
			im.observer.Note("the server has no earlier run of this import, so it begins at the first row")
		}
	}
	sending, stopSending := context.WithCancel(context.WithoutCancel(ctx))
	defer stopSending()
	defer context.AfterFunc(ctx, func() { time.AfterFunc(drainTime, stopSending) })()
	ledger := &ledger{log: &im.log}
	options := im.importOptions(identity, earlier.GetNextRow(), ledger)
	importer, err := client.NewImporter(sending, options)
	if errors.Is(err, ingot.ErrLimitExceeded) && im.options.ID == "" {
		im.observer.Note(err.Error() + "; going on without an id, so this import cannot reconnect or be resumed")
		options.ID, options.Resume, options.Restart, options.SourceFingerprint = "", false, false, ""
		importer, err = client.NewImporter(sending, options)
	}
	if err != nil {
		return nil, err
	}
	defer importer.Abort()
	go func() {
		<-importer.Done()
		stopReading()
	}()
	if err := im.log.open(earlier != nil); err != nil {
		return nil, err
	}

	if err = im.passOver(earlier); err == nil {
		err = im.send(importer, ledger)
	}
	// The server is still at work meanwhile. After a failure, waiting for it makes the account exact.
	repeats := im.repeats.report(im.options, im.observer)
	if errors.Is(err, io.EOF) {
		_, err = importer.Close()
	} else if failure := importer.Flush(sending); failure != nil && ctx.Err() == nil {
		err = failure
	}
	importer.Abort()

	summary := importer.Summary()
	if earlier != nil && im.log.path != "" && im.log.count == summary.Rejected {
		_ = os.Remove(im.log.earlierPath()) // There is none when the earlier runs wrote nothing.
	}
	if errors.Is(err, ingot.ErrTooManyRejects) {
		// The account lacks the last rejects if the server could not save them, and the import has still failed.
		err = cmp.Or(im.log.tooMany(summary.Rejected, im.options.MaxRejects), err)
	} else if err != nil && ctx.Err() != nil {
		err = errors.New("interrupted")
	}
	return &RowAccount{
		Rows: summary.NextRow, Written: summary.Written, Skipped: summary.Skipped, Deleted: summary.Deleted, Rejected: summary.Rejected,
		PassedOver: earlier.GetNextRow() + summary.PassedOver, RepeatedKeys: repeats, ImportID: options.ID,
		CanResume: err != nil && options.ID != "" && identity.flags != "",
	}, err
}

func (im *rowImport) importOptions(identity identity, firstRow uint64, ledger *ledger) ingot.ImportOptions {
	o := im.options
	options := ingot.ImportOptions{
		Mode: o.Mode, FieldTTLs: o.FieldTTLs, VersionField: o.VersionField, MaxRejects: o.MaxRejects,
		ID: identity.id, Resume: o.Resume, Restart: !o.Resume, FirstRow: firstRow, SourceFingerprint: identity.fingerprint(),
		ReconnectFor: o.ReconnectFor, MaxPendingBytes: maxPendingBytes,
		OnReject: ledger.onReject, OnProgress: ledger.onProgress,
		OnReconnect: func(cause error) { im.observer.Note("lost the server, reconnecting: " + cause.Error()) },
	}
	if o.TTL != 0 {
		options.KeyExpiry = ingot.TTL(o.TTL)
	}
	return options
}

// passOver reads the rows of earlier runs without sending them. Their keys count towards repeats, and
// their bad rows are logged again, since an earlier run may have died before it wrote them all.
func (im *rowImport) passOver(earlier *pb.ImportRowsResponse) error {
	for im.inputs.rows < earlier.GetNextRow() {
		first := im.inputs.rows
		bad, err := im.next(int(min(earlier.GetNextRow()-first, math.MaxInt32)))
		if errors.Is(err, io.EOF) {
			return fmt.Errorf("cannot resume: the files have %d rows, but the import had got to row %d", first, earlier.GetNextRow())
		}
		if err != nil {
			return err
		}
		for _, reject := range earlier.GetRejects() {
			if row := reject.GetRow(); first <= row && row < im.inputs.rows {
				bad.add(int(row-first), serverCause(reject.GetKey(), reject.GetMessage()))
			}
		}
		bad.settle()
		if err := im.log.addAll(im.batch, bad); err != nil {
			return err
		}
	}
	return nil
}

// send gives the importer every row that is left, and then returns io.EOF.
func (im *rowImport) send(importer *ingot.Importer, ledger *ledger) error {
	ctx, rate, maxRows := im.inputs.ctx, im.options.RowsPerSecond, math.MaxInt
	if rate > 0 {
		maxRows = max(1, rate/batchesPerSecond)
	}
	for due := time.Now(); ; {
		first := im.inputs.rows
		bad, err := im.next(maxRows)
		if err != nil {
			return err
		}
		if rate > 0 {
			// Time lost to an outage is not made up in a burst.
			if due = due.Add(time.Duration(im.batch.Rows) * time.Second / time.Duration(rate)); time.Until(due) < 0 {
				due = time.Now()
			}
			select {
			case <-time.After(time.Until(due)):
			case <-ctx.Done():
				return ctx.Err()
			}
		}
		if err := importer.SetFields(im.mapping.fields...); err != nil {
			return err
		}
		next, heldBytes := ledger.add(first, im.batch, bad)
		if err := importer.AddColumns(&im.mapping.rows); err != nil {
			return err
		}
		if im.batch = next; heldBytes > maxHeldBytes {
			if err := importer.Flush(ctx); err != nil {
				return err
			}
		}
	}
}
