package table

import (
	"errors"
	"fmt"
	"io"
	"sync/atomic"
)

// formatReader reads one kind of file.
type formatReader interface {
	names() []string
	skip(columns []bool)
	read(b *Batch) error
}

// Reader reads one file.
type Reader struct {
	// Name is how messages call the file.
	Name string
	// Notes are choices made in reading that the user should hear of.
	Notes []string

	format   formatReader
	position atomic.Int64
	closers  []func()
}

// Names returns the file's columns, or nil for JSON, where each batch has its own.
func (r *Reader) Names() []string { return r.format.names() }

// Skip saves the work of reading the marked columns of Names. Batches leave them empty.
func (r *Reader) Skip(columns []bool) { r.format.skip(columns) }

// Read fills the batch with from one to maxRows rows, or returns io.EOF.
func (r *Reader) Read(b *Batch, maxRows int) error {
	b.maxRows = maxRows
	if err := r.format.read(b); err != nil {
		return r.named(err)
	}
	return nil
}

// Position returns about how many of the file's stored bytes have been read.
func (r *Reader) Position() int64 { return r.position.Load() }

// Close releases the file. Batches stay valid.
func (r *Reader) Close() {
	for _, closer := range r.closers {
		closer()
	}
}

// lineError is an error that already names its line and file.
type lineError struct{ place, cause string }

func (e lineError) Error() string { return e.place + ": " + e.cause }

func (r *Reader) named(err error) error {
	switch {
	case errors.Is(err, io.ErrUnexpectedEOF):
		return fmt.Errorf("%s: the file is cut short (%w)", r.Name, err)
	case errors.Is(err, io.EOF), errors.As(err, new(lineError)):
		return err
	}
	return fmt.Errorf("%s: %w", r.Name, err)
}
