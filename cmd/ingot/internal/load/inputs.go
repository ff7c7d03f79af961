// Package load imports files: their rows as hashes, or as bits.
//
// A batch goes from the file's reader (inputs.go) through a mapping that makes its keys, picks its
// fields and finds its bad rows (mapping.go) to the client library's importer (rows.go).
package load

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"

	"github.com/ingotdb/ingot/cmd/ingot/internal/table"
)

// Source is what every kind of import is told.
type Source struct {
	Paths   []string
	Reading table.Options
	// Key is a template in which {name} is a column, and {{ and }} are braces.
	Key string
	// MaxRejects is how many bad rows to leave out before failing, or -1 for any number.
	MaxRejects int64
	// RejectsPath names a file for the bad rows.
	RejectsPath string
	// DryRun reads and checks everything, and needs no server.
	DryRun bool
}

// Observer is told how an import goes. Its methods may be called from any goroutine.
type Observer interface {
	// Note gives one line that the user should read.
	Note(text string)
	// Progress gives the rows and the stored bytes read so far. totalBytes is -1 when unknown.
	Progress(rows uint64, bytes, totalBytes int64)
}

// inputs reads several files as one run of batches.
type inputs struct {
	ctx      context.Context
	paths    []string
	options  table.Options
	observer Observer
	// check refuses a header, or returns the columns that need no reading.
	check func(names []string) (unused []bool, err error)

	next       int
	reader     *table.Reader
	hasContent bool
	rows       uint64
	doneBytes  int64
	totalBytes int64
}

// open checks the header of every file that can be read twice, so that a mistake in the last one
// stops the import before it has changed anything.
func (in *inputs) open() error {
	if first := slices.Index(in.paths, table.Stdin); first >= 0 && slices.Contains(in.paths[first+1:], table.Stdin) {
		return errors.New("standard input is named twice")
	}
	for i, path := range in.paths {
		info, err := statInput(path)
		if err != nil {
			return err
		}
		if !info.Mode().IsRegular() || path == table.Stdin {
			in.totalBytes = -1
			if !info.IsDir() {
				continue
			}
		} else if in.totalBytes >= 0 {
			in.totalBytes += info.Size()
		}
		if i > 0 {
			if reader, err := in.openFile(path); err == nil {
				reader.Close()
			} else if !errors.Is(err, table.ErrEmpty) {
				return err
			}
		}
	}
	return in.advance()
}

func statInput(path string) (os.FileInfo, error) {
	if path == table.Stdin {
		return os.Stdin.Stat()
	}
	return os.Stat(path)
}

func (in *inputs) openFile(path string) (*table.Reader, error) {
	reader, err := table.Open(in.ctx, path, in.options)
	if err != nil || reader.Names() == nil {
		return reader, err
	}
	unused, err := in.check(reader.Names())
	if err != nil {
		reader.Close()
		return nil, fmt.Errorf("%s: %w", reader.Name, err)
	}
	reader.Skip(unused)
	return reader, nil
}

// advance opens the next file that is not empty, or leaves reader nil. An empty part among others is
// usual, but nothing at all is what a failed export leaves.
func (in *inputs) advance() error {
	in.close()
	for in.next < len(in.paths) {
		reader, err := in.openFile(in.paths[in.next])
		if in.next++; err == nil {
			in.reader, in.hasContent = reader, true
			for _, note := range reader.Notes {
				in.observer.Note(note)
			}
			return nil
		}
		if !errors.Is(err, table.ErrEmpty) || in.next == len(in.paths) && !in.hasContent {
			return err
		}
		in.observer.Note(err.Error())
	}
	return nil
}

// read fills the batch with from one to maxRows rows, or returns io.EOF.
func (in *inputs) read(b *table.Batch, maxRows int) error {
	for in.reader != nil {
		if err := in.ctx.Err(); err != nil {
			return err
		}
		err := in.reader.Read(b, maxRows)
		if err == nil {
			in.rows += uint64(b.Rows)
			in.observer.Progress(in.rows, in.doneBytes+in.reader.Position(), in.totalBytes)
			return nil
		}
		if errors.Is(err, io.EOF) {
			err = in.advance()
		}
		if err != nil {
			return err
		}
	}
	return io.EOF
}

func (in *inputs) close() {
	if in.reader != nil {
		in.doneBytes += in.reader.Position()
		in.reader.Close()
		in.reader = nil
	}
}
