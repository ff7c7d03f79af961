// Package dumpfile reads and writes the files of `ingot dump`.
//
//	file  = "INGOTDMP" version frame* end
//	frame = length payload checksum    the payload is one ingot.v1.DumpResponse
//	end   = 0 checksum
//
// Numbers are little-endian uint32. A checksum is the CRC-32C of everything before it but the other
// checksums, so a frame that is lost, repeated or moved is noticed like a damaged one.
package dumpfile

import (
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"iter"
	"slices"

	pb "github.com/ingotdb/ingot/gen/ingot/v1"
	"github.com/ingotdb/ingot/proto/fastpb"
)

const (
	magic         = "INGOTDMP"
	version       = 1
	maxFrameBytes = 128 << 20
)

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

// Write writes a dump of the pages. After an error the file has no end, so that Read refuses it.
func Write(w io.Writer, pages iter.Seq2[*pb.DumpResponse, error]) error {
	buffer := binary.LittleEndian.AppendUint32([]byte(magic), version)
	var checksum uint32
	writeFrame := func(page *pb.DumpResponse, size int) error {
		buffer = binary.LittleEndian.AppendUint32(buffer, uint32(size))
		buffer = slices.Grow(buffer, size+4)[:len(buffer)+size]
		if _, err := page.MarshalToSizedBufferVT(buffer); err != nil {
			return err
		}
		checksum = crc32.Update(checksum, castagnoli, buffer)
		_, err := w.Write(binary.LittleEndian.AppendUint32(buffer, checksum))
		buffer = buffer[:0]
		return err
	}
	for page, err := range pages {
		if size := page.SizeVT(); err == nil && size > 0 {
			err = writeFrame(page, size)
		}
		if err != nil {
			return err
		}
	}
	return writeFrame(nil, 0)
}

// Read iterates over the pages of a dump, each checked before it is returned and valid only until the
// next. It ends with an error unless the file is whole.
func Read(r io.Reader) iter.Seq2[*pb.DumpResponse, error] {
	return func(yield func(*pb.DumpResponse, error) bool) {
		file := &reader{source: r}
		err := file.header()
		for err == nil {
			var payload []byte
			if payload, err = file.frame(); err != nil {
				break
			}
			if len(payload) == 0 {
				if err = file.end(); err == nil {
					return
				}
				break
			}
			page, arena := &pb.DumpResponse{}, fastpb.NewArena()
			if err = page.Decode(payload, arena); err == nil && !yield(page, nil) {
				return
			}
			arena.Recycle()
		}
		yield(nil, err)
	}
}

type reader struct {
	source   io.Reader
	buffer   []byte
	offset   int64
	checksum uint32
}

// next reads so many bytes into the buffer, of which the last `unsummed` are no part of the checksum.
func (r *reader) next(size, unsummed int) ([]byte, error) {
	r.buffer = slices.Grow(r.buffer[:0], size)[:size]
	n, err := io.ReadFull(r.source, r.buffer)
	r.offset += int64(n)
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		err = fmt.Errorf("the dump is truncated: it stops at byte %d, before its end mark", r.offset)
	}
	r.checksum = crc32.Update(r.checksum, castagnoli, r.buffer[:size-unsummed])
	return r.buffer[:n], err
}

func (r *reader) header() error {
	header, err := r.next(len(magic)+4, 0)
	if n := min(len(header), len(magic)); string(header[:n]) != magic[:n] {
		return errors.New("this is not a file of `ingot dump`; if it is compressed, decompress it first")
	}
	if err != nil {
		return err
	}
	if got := binary.LittleEndian.Uint32(header[len(magic):]); got != version {
		return fmt.Errorf("the dump has format version %d, and this ingot reads version %d", got, version)
	}
	return nil
}

func (r *reader) frame() ([]byte, error) {
	start := r.offset
	data, err := r.next(4, 0)
	if err != nil {
		return nil, err
	}
	size := binary.LittleEndian.Uint32(data)
	if size > maxFrameBytes {
		return nil, fmt.Errorf("the dump is damaged: the frame at byte %d claims %d bytes", start, size)
	}
	if data, err = r.next(int(size)+4, 4); err != nil {
		return nil, err
	}
	if binary.LittleEndian.Uint32(data[size:]) != r.checksum {
		return nil, fmt.Errorf("the dump is damaged: the frame at byte %d fails its checksum", start)
	}
	return data[:size], nil
}

func (r *reader) end() error {
	n, err := io.CopyN(io.Discard, r.source, 1)
	if n > 0 {
		return fmt.Errorf("the dump ends at byte %d, but the file goes on", r.offset)
	}
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}
