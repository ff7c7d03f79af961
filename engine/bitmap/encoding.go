package bitmap

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math/bits"
	"slices"

	"github.com/ingotdb/ingot/engine/bitmap/internal/kernel"
)

// ErrDamaged reports an encoded or Roaring bitmap that breaks its format.
var ErrDamaged = errors.New("damaged bitmap")

// The record tags of the stored form. They are on disk, so they never change.
const (
	tagOffsets = 1
	tagBytes   = 2
	tagOnes    = 3
)

// AppendEncoded appends the stored form of b, which logs, snapshots and dumps hold:
//
//	value   | length | records | record ... |
//	record  | tag    | gap     | n | body   |
//
//	tag  n            body
//	1    1 to 65,536  n ascending offsets of set bits, little-endian uint16
//	2    1 to 8,192   the first n bytes of the chunk
//	3    1 to 65,536  none: n chunks in a row are all ones
//
// The tag is one byte, and the other numbers are unsigned varints. length is in
// bytes. A chunk is 8,192 bytes, and gap is how many lie between a record and
// the one before it, or the start. What no record covers is zero, and no record
// reaches past length. A writer may choose any tag that can express a chunk.
func (b *Bitmap) AppendEncoded(dst []byte) []byte {
	dst = slices.Grow(dst, b.EncodedLen())
	dst = binary.AppendUvarint(dst, uint64(b.length))
	dst = binary.AppendUvarint(dst, uint64(len(b.chunks)))
	next := 0
	for _, c := range b.chunks {
		tag, n := c.record()
		dst = append(dst, tag)
		dst = binary.AppendUvarint(dst, uint64(int(c.key)-next))
		dst = binary.AppendUvarint(dst, uint64(n))
		if c.form == list {
			dst = appendUint16s(dst, c.offsets())
		} else {
			dst = append(dst, c.data...)
		}
		next = int(c.last) + 1
	}
	return dst
}

// EncodedLen returns exactly how many bytes AppendEncoded appends.
func (b *Bitmap) EncodedLen() int {
	size, next := uvarintLen(int(b.length))+uvarintLen(len(b.chunks)), 0
	for _, c := range b.chunks {
		_, n := c.record()
		size += 1 + uvarintLen(int(c.key)-next) + uvarintLen(n) + len(c.data)
		next = int(c.last) + 1
	}
	return size
}

func (c *chunk) record() (tag byte, n int) {
	switch c.form {
	case list:
		return tagOffsets, int(c.count)
	case dense:
		return tagBytes, len(c.data)
	default:
		return tagOnes, int(c.last-c.key) + 1
	}
}

// Decode copies a value out of its stored form, which must be all of data. Any
// other input gives ErrDamaged. Memory is proportional to len(data).
func Decode(data []byte) (*Bitmap, error) {
	r := reader{rest: data}
	length := int64(r.uvarint("length", 0, MaxBytes))
	records := r.uvarint("record count", 0, min(maxChunks, len(data)/3))
	b, border, next := builder{chunks: slices.Grow([]chunk(nil), records)}, borderFor(length), 0
	for range records {
		tag := r.uvarint("tag", tagOffsets, tagOnes)
		key := next + r.uvarint("gap", 0, maxChunks-1-next)
		last, extent := key, chunkBytes
		switch tag {
		case tagOffsets:
			if offsets := r.offsets(r.uvarint("offset count", 1, chunkBits)); r.err == nil {
				b.add(chunkOfOffsets(key, offsets, border))
				extent = int(offsets[len(offsets)-1])/8 + 1
			}
		case tagBytes:
			body := r.take(r.uvarint("byte count", 1, chunkBytes))
			b.addBytes(key, body, kernel.Count(body), border)
			extent = len(body)
		case tagOnes:
			last += r.uvarint("run length", 1, maxChunks-key) - 1
			b.add(fullRun(key, last))
		}
		if int64(last)*chunkBytes+int64(extent) > length {
			r.fail("chunk %d reaches past the length", last)
		}
		if r.err != nil {
			break
		}
		next = last + 1
	}
	if err := r.finish(); err != nil {
		return nil, err
	}
	return assemble(length, b.settle()), nil
}

func uvarintLen(n int) int { return (bits.Len(uint(n)|1) + 6) / 7 }

func appendUint16s(dst []byte, values []uint16) []byte {
	for _, value := range values {
		dst = binary.LittleEndian.AppendUint16(dst, value)
	}
	return dst
}

// A reader takes untrusted input apart. It keeps its first error, and from then
// on returns zeros and empty slices.
type reader struct {
	rest    []byte
	err     error
	scratch []uint16
}

func (r *reader) fail(format string, args ...any) {
	if r.err == nil {
		r.rest, r.err = nil, fmt.Errorf("%w: %s", ErrDamaged, fmt.Sprintf(format, args...))
	}
}

func (r *reader) finish() error {
	if len(r.rest) > 0 {
		r.fail("%d bytes follow its end", len(r.rest))
	}
	return r.err
}

func (r *reader) take(n int) []byte {
	if n > len(r.rest) {
		r.fail("it is cut short")
		return nil
	}
	taken := r.rest[:n]
	r.rest = r.rest[n:]
	return taken
}

func (r *reader) uvarint(name string, lowest, highest int) int {
	value, size := binary.Uvarint(r.rest)
	if size <= 0 || highest < lowest || value < uint64(lowest) || value > uint64(highest) {
		r.fail("bad %s", name)
		return 0
	}
	r.rest = r.rest[size:]
	return int(value)
}

// fixed reads a little-endian number of up to four bytes.
func (r *reader) fixed(size int) uint32 {
	var padded [4]byte
	copy(padded[:], r.take(size))
	return binary.LittleEndian.Uint32(padded[:])
}

// offsets reads n ascending uint16, which stay valid until the next call.
func (r *reader) offsets(n int) []uint16 {
	body := r.take(2 * n)
	offsets, previous := slices.Grow(r.scratch[:0], len(body)/2), -1
	for ; len(body) >= 2; body = body[2:] {
		offset := binary.LittleEndian.Uint16(body)
		if int(offset) <= previous {
			r.fail("offsets are out of order")
			return nil
		}
		offsets, previous = append(offsets, offset), int(offset)
	}
	r.scratch = offsets
	return offsets
}
