package wal

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"os"
	"slices"

	"github.com/ingotdb/ingot/engine/internal/vfs"
)

const readBatchBytes = 1 << 20

// Record is a record read back.
type Record struct {
	Data []byte
	// Position is what Append returned, and 0 in a snapshot.
	Position   Position
	Definition bool
}

// Batch is a run of records with the memory that they lie in. It can be filled again and again.
type Batch struct {
	Records []Record
	buffer  []byte
}

// DamageError says that a file does not hold what was written to it.
type DamageError struct {
	Path    string
	Offset  int64
	Problem string
}

func (e *DamageError) Error() string {
	return fmt.Sprintf("%s is damaged at byte %d (%s): restore the directory from a backup, "+
		"or save what precedes the damage with `ingot check --salvage`", e.Path, e.Offset, e.Problem)
}

// Reader reads the records of one file.
type Reader struct {
	path   string
	info   fileInfo
	salt   salt
	file   vfs.File
	input  *bufio.Reader
	size   int64 // of the file, or of its sealed part
	offset int64 // the end of the last good frame
	synced int64 // the most that a good frame says was on disk
	// leastSize is how long the file has to be.
	leastSize int64
	torn      bool
	ended     error
	parts     map[uint64][]byte
}

func openReader(dir vfs.Dir, seed uint64, info fileInfo) (*Reader, error) {
	r := &Reader{path: dir.Path(info.name()), info: info, salt: salt{seed, info.Number}, parts: map[uint64][]byte{}}
	var err error
	if r.file, err = dir.Open(info.name(), false); errors.Is(err, os.ErrNotExist) {
		return nil, r.Damage("the file is missing")
	} else if err != nil {
		return nil, err
	}
	if err := r.readHeader(); err != nil {
		r.file.Close()
		return nil, err
	}
	return r, nil
}

func (r *Reader) readHeader() (err error) {
	if r.size, err = r.file.Size(); err != nil {
		return err
	}
	if r.info.Length != 0 {
		r.size = min(r.size, r.info.Length)
	}
	if r.size < int64(fileHeaderBytes) {
		return r.Damage("the file has been shortened")
	}
	r.input = bufio.NewReaderSize(io.NewSectionReader(r.file, 0, r.size), 32<<10)
	header := make([]byte, fileHeaderBytes)
	if _, err := io.ReadFull(r.input, header); err != nil {
		return err
	}
	if version := binary.LittleEndian.Uint32(header[len(fileMagic):]); bytes.HasPrefix(header, []byte(fileMagic)) && version > FormatVersion {
		return newerFormat(r.path, int(version))
	}
	if !bytes.HasPrefix(header, fileHeader(0)[:leastSizeOffset]) {
		return r.Damage("its header is wrong")
	}
	r.offset, r.synced = int64(fileHeaderBytes), int64(fileHeaderBytes)
	r.leastSize = cmp.Or(r.info.Length, int64(binary.LittleEndian.Uint64(header[leastSizeOffset:])))
	return nil
}

// Size is the length of the file.
func (r *Reader) Size() int64 { return r.size }

// Damage makes the error for a problem found in what has just been read.
func (r *Reader) Damage(problem string) error {
	return &DamageError{Path: r.path, Offset: r.offset, Problem: problem}
}

// Next fills a batch with about 1 MiB of records. After the last good record it returns io.EOF or
// the reason why there are no more.
func (r *Reader) Next(batch *Batch) error {
	batch.Records, batch.buffer = batch.Records[:0], batch.buffer[:0]
	for r.ended == nil && len(batch.buffer) < readBatchBytes {
		r.ended = r.readFrame(batch)
	}
	if len(batch.Records) > 0 {
		return nil
	}
	return r.ended
}

func (r *Reader) readFrame(batch *Batch) error {
	peeked, err := r.input.Peek(frameHeaderBytes)
	if err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	header, ok := r.salt.parseHeader(peeked, r.offset)
	start := r.offset + frameHeaderBytes
	if !ok || header.length > r.size-start {
		return r.explainEnd()
	}
	_, _ = r.input.Discard(frameHeaderBytes) // They have been peeked at.
	used := len(batch.buffer)
	batch.buffer = slices.Grow(batch.buffer, int(header.length))[:used+int(header.length)]
	payload := batch.buffer[used:]
	if _, err := io.ReadFull(r.input, payload); err != nil {
		return err
	}
	if crc32.Checksum(payload, castagnoli) != header.checksum {
		return r.explainEnd()
	}
	if err := r.splitRecords(batch, payload, start+header.length); err != nil {
		return err
	}
	r.offset, r.synced = start+header.length, max(r.synced, header.synced)
	return nil
}

func (r *Reader) splitRecords(batch *Batch, payload []byte, frameEnd int64) error {
	for len(payload) > 0 {
		kind := payload[0]
		length, n := binary.Uvarint(payload[1:])
		if kind < recordData || kind > recordLastPart || n <= 0 || length > uint64(len(payload)-1-n) {
			return r.Damage("a record is malformed")
		}
		record := Record{Data: payload[1+n:][:length], Definition: kind == recordDefinition}
		payload = payload[1+n+int(length):]
		if !r.info.Snapshot {
			record.Position = r.info.Base + Position(frameEnd) - Position(len(payload))
		}
		if kind >= recordPart {
			id, n := binary.Uvarint(record.Data)
			if n <= 0 {
				return r.Damage("a record is malformed")
			}
			r.parts[id] = append(r.parts[id], record.Data[n:]...)
			if kind == recordPart {
				continue
			}
			record.Data = r.parts[id]
			delete(r.parts, id)
		}
		batch.Records = append(batch.Records, record)
	}
	return nil
}

// explainEnd decides what it means that no good frame starts at the offset.
func (r *Reader) explainEnd() error {
	sealed := r.info.Length != 0
	switch {
	case sealed && r.offset == r.info.Length:
		return io.EOF
	case r.size < r.leastSize:
		return r.Damage("the file has been shortened")
	case sealed, r.offset < r.info.Synced:
		return r.Damage("a checksum does not match")
	}
	return r.searchTail()
}

// searchTail looks past a bad frame for proof that it had been synced. Without any, the frame was
// being written when the machine stopped, and nothing in it or after it was acknowledged.
func (r *Reader) searchTail() error {
	window := make([]byte, readBatchBytes+frameHeaderBytes)
	for start := r.offset; start < r.size; start += readBatchBytes {
		data := window[:min(int64(len(window)), r.size-start)]
		if _, err := r.file.ReadAt(data, start); err != nil && !errors.Is(err, io.EOF) {
			return err
		}
		r.torn = r.torn || bytes.Count(data, []byte{0}) != len(data)
		for at := 0; ; at++ {
			skip := bytes.Index(data[at:], []byte(frameMagic))
			if skip < 0 {
				break
			}
			at += skip
			if header, ok := r.salt.parseHeader(data[at:], start+int64(at)); ok && header.synced > r.offset {
				return r.Damage("a checksum does not match")
			}
		}
	}
	return io.EOF
}
