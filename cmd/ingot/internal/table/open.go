package table

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zstd"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Stdin is the path that stands for standard input.
const Stdin = "-"

// ErrEmpty means that a file holds nothing at all, not even a header.
var ErrEmpty = errors.New("the file is empty")

// Open opens a file, or Stdin, and reads its header.
func Open(ctx context.Context, path string, options Options) (*Reader, error) {
	if err := options.Check(); err != nil {
		return nil, err
	}
	// A pipe can block its opening, or its first read, for any time, and neither can be interrupted.
	r, opened := &Reader{Name: path}, make(chan error, 1)
	go func() { opened <- r.open(ctx, path, options) }()
	select {
	case err := <-opened:
		if err != nil {
			r.Close()
			return nil, err
		}
		return r, nil
	case <-ctx.Done():
		go func() {
			<-opened
			r.Close()
		}()
		return nil, ctx.Err()
	}
}

func (r *Reader) open(ctx context.Context, path string, options Options) (err error) {
	file := os.Stdin
	if path == Stdin {
		r.Name = "standard input"
	} else {
		if file, err = os.Open(path); err != nil {
			return err
		}
		r.closers = append(r.closers, func() { _ = file.Close() })
	}
	if err := r.chooseFormat(ctx, file, options); err != nil {
		return r.named(err)
	}
	return nil
}

func (r *Reader) chooseFormat(ctx context.Context, file *os.File, options Options) error {
	info, err := file.Stat()
	if err != nil {
		return err
	}
	if info.IsDir() {
		return errors.New("this is a directory; name the files in it")
	}
	stored := bufio.NewReaderSize(countingReader{file, &r.position}, 64<<10)
	content, err := decompress(stored)
	if err != nil {
		return err
	}
	if options.Format == "" {
		options.Format = formatOfName(r.Name)
	}
	if options.Format == "parquet" || options.Format == "" && hasMagic(content, "PAR1") {
		if content != stored || !info.Mode().IsRegular() {
			if file, err = r.spool(content); err != nil {
				return err
			}
		}
		r.format, err = openParquet(r, file, info.Size())
		return err
	}

	decoder, check, _ := options.decoding()
	text := &textSource{name: r.Name, check: check, line: 1}
	decoded := transform.NewReader(content, unicode.BOMOverride(decoder))
	if info.Mode().IsRegular() {
		text.read = func(buffer []byte) (int, error) { return readFull(decoded, buffer) }
	} else {
		ctx, stop := context.WithCancel(ctx)
		r.closers = append(r.closers, stop)
		text.read = newPipe(ctx, decoded).read
	}
	first, err := text.begin(&options)
	if err != nil {
		return err
	}
	if strings.HasPrefix(options.Format, "json") || options.Format == "" && (first == '{' || first == '[') {
		r.format = newJSONReader(text)
	} else {
		r.format, err = openCSV(r, text, options)
	}
	return err
}

func formatOfName(name string) string {
	name = strings.ToLower(name)
	for _, compression := range []string{".gz", ".gzip", ".zst", ".zstd"} {
		name = strings.TrimSuffix(name, compression)
	}
	return map[string]string{
		".csv": "csv", ".tsv": "tsv", ".tab": "tsv", ".parquet": "parquet",
		".json": "json", ".jsonl": "jsonl", ".ndjson": "jsonl",
	}[filepath.Ext(name)]
}

func hasMagic(content *bufio.Reader, magic string) bool {
	head, _ := content.Peek(len(magic)) // A failure comes up again at the first read.
	return bytes.Equal(head, []byte(magic))
}

func decompress(stored *bufio.Reader) (*bufio.Reader, error) {
	switch {
	case hasMagic(stored, "\x1f\x8b"):
		content, err := gzip.NewReader(stored)
		if err != nil {
			return nil, err
		}
		return bufio.NewReaderSize(content, 64<<10), nil
	case hasMagic(stored, "\x28\xb5\x2f\xfd"), hasMagic(stored, "\x50\x2a\x4d\x18"):
		// Without concurrency the decoder starts no goroutines, and needs no closing.
		content, err := zstd.NewReader(stored, zstd.WithDecoderConcurrency(1))
		if err != nil {
			return nil, err
		}
		return bufio.NewReaderSize(content, 64<<10), nil
	case hasMagic(stored, "PK\x03\x04"):
		return nil, errors.New("this is a zip archive or a spreadsheet; unpack it, or save it as CSV")
	case hasMagic(stored, "\xfd7zX"), hasMagic(stored, "BZh9"):
		return nil, errors.New("only gzip and zstd are unpacked; pipe this file through xzcat or bzcat")
	}
	return stored, nil
}

// spool copies a stream to a temporary file, because Parquet is read from its end.
func (r *Reader) spool(content io.Reader) (*os.File, error) {
	file, remove, err := Scratch()
	if err != nil {
		return nil, err
	}
	r.closers = append(r.closers, remove)
	_, err = io.Copy(file, content)
	return file, err
}

// Scratch creates a temporary file that, where the system allows, not even a crash leaves behind.
func Scratch() (file *os.File, remove func(), err error) {
	if file, err = os.CreateTemp("", "ingot-import-"); err != nil {
		return nil, nil, fmt.Errorf("%w (TMPDIR names the directory for temporary files)", err)
	}
	isUnlinked := os.Remove(file.Name()) == nil
	return file, func() {
		_ = file.Close()
		if !isUnlinked {
			_ = os.Remove(file.Name())
		}
	}, nil
}

type countingReader struct {
	source io.Reader
	count  *atomic.Int64
}

func (c countingReader) Read(buffer []byte) (int, error) {
	n, err := c.source.Read(buffer)
	c.count.Add(int64(n))
	return n, err
}
