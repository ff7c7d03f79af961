package bitmap

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"

	"github.com/ingotdb/ingot/engine/bitmap/internal/kernel"
)

// ErrTooLarge reports a Roaring bitmap that needs more memory than allowed.
var ErrTooLarge = errors.New("bitmap is too large")

// The portable Roaring format: https://github.com/RoaringBitmap/RoaringFormatSpec.
//
// Its containers are our chunks, so they convert one at a time. The roaring
// library hides its containers: going through it would expand a run to single
// bits, and would allocate before a limit could be checked.
const (
	cookieWithoutRuns = 12346
	cookieWithRuns    = 12347
	maxArrayLen       = 4096
	// With runs, fewer containers than this have no table of positions.
	minContainersForPositions = 4
)

// wholeRun is the container of a full chunk: one run, from 0, of 65,536.
var wholeRun = []uint16{1, 0, chunkBits - 1}

// RoaringLen returns how many bytes AppendRoaring appends.
func (b *Bitmap) RoaringLen() int64 {
	layout := b.roaringLayout()
	return int64(layout.headerBytes() + layout.bodyBytes)
}

// AppendRoaring appends the set bits in the portable Roaring format, which has
// no place for the length. Every value can be written, so the error is nil.
func (b *Bitmap) AppendRoaring(dst []byte) ([]byte, error) {
	order := binary.LittleEndian
	layout := b.roaringLayout()
	dst = slices.Grow(dst, layout.headerBytes()+layout.bodyBytes)
	start := len(dst)
	dst = append(dst, make([]byte, layout.headerBytes())...)

	header := dst[start:]
	var runFlags []byte
	if layout.hasRuns {
		order.PutUint32(header, cookieWithRuns|uint32(layout.containers-1)<<16)
		runFlags, header = header[4:], header[4+layout.runFlagBytes():]
	} else {
		order.PutUint32(header, cookieWithoutRuns)
		order.PutUint32(header[4:], uint32(layout.containers))
		header = header[8:]
	}
	positions := header[4*layout.containers:]

	var scratch []uint16
	i := 0
	for _, c := range b.chunks {
		for key := int(c.key); key <= int(c.last); key++ {
			order.PutUint32(header[4*i:], uint32(key)|uint32(c.ones()-1)<<16)
			if layout.hasPositions() {
				order.PutUint32(positions[4*i:], uint32(len(dst)-start))
			}
			switch {
			case c.form == full:
				runFlags[i/8] |= 1 << (i % 8)
				dst = appendUint16s(dst, wholeRun)
			case c.form == list:
				dst = appendUint16s(dst, c.offsets())
			case c.count <= maxArrayLen:
				scratch = kernel.AppendOffsets(scratch[:0], c.data)
				dst = appendUint16s(dst, scratch)
			default:
				dst = appendMirrored(dst, c.data)
			}
			i++
		}
	}
	return dst, nil
}

// appendMirrored appends a whole chunk with the bits of each byte reversed,
// which turns Redis's order into Roaring's and back.
func appendMirrored(dst, data []byte) []byte {
	for at := 0; at < chunkBytes; at += 8 {
		dst = binary.LittleEndian.AppendUint64(dst, wordAt(data, at))
	}
	return dst
}

type roaringLayout struct {
	containers, bodyBytes int
	hasRuns               bool
}

func (b *Bitmap) roaringLayout() (l roaringLayout) {
	for _, c := range b.chunks {
		keys := int(c.last-c.key) + 1
		l.containers += keys
		if c.form == full {
			l.hasRuns = true
			l.bodyBytes += keys * 2 * len(wholeRun)
		} else {
			l.bodyBytes += min(2*c.ones(), chunkBytes)
		}
	}
	return l
}

func (l roaringLayout) runFlagBytes() int { return (l.containers + 7) / 8 }

func (l roaringLayout) hasPositions() bool {
	return !l.hasRuns || l.containers >= minContainersForPositions
}

func (l roaringLayout) headerBytes() int {
	size := 8 + 4*l.containers
	if l.hasRuns {
		size += l.runFlagBytes() - 4
	}
	if l.hasPositions() {
		size += 4 * l.containers
	}
	return size
}

// FromRoaring reads a bitmap in the portable Roaring format, which must be all
// of data. The value ends with the byte of its highest set bit. Any other input
// gives ErrDamaged.
//
// Runs can make a value some 600 times the size of its payload, so it stops with
// ErrTooLarge as soon as the value's MemoryBytes would pass the limit.
func FromRoaring(data []byte, maxMemoryBytes int64) (*Bitmap, error) {
	r := reader{rest: data}
	layout, runFlags := r.roaringCookie()
	headers := reader{rest: r.take(4 * layout.containers)}
	var positions reader
	if layout.hasPositions() {
		positions.rest = r.take(4 * layout.containers)
	}
	lastHeader := reader{rest: headers.rest[max(len(headers.rest)-4, 0):]}
	border := borderFor(int64(lastHeader.fixed(2)) * chunkBytes)
	b, scratch, previous := New(), new(kernel.Block), -1
	for i := 0; i < layout.containers && r.err == nil; i++ {
		key, count := int(headers.fixed(2)), int(headers.fixed(2))+1
		if key <= previous {
			r.fail("containers are out of order")
		}
		if layout.hasPositions() && int64(positions.fixed(4)) != int64(len(data)-len(r.rest)) {
			r.fail("container %d is not where the header says", i)
		}
		var c chunk
		switch {
		case layout.hasRuns && runFlags[i/8]>>(i%8)&1 != 0:
			c = r.runContainer(key, scratch, border)
		case count <= maxArrayLen:
			c = chunkOfOffsets(key, r.offsets(count), border)
		default:
			plain := bytes.TrimRight(appendMirrored(scratch[:0], r.take(chunkBytes)), "\x00")
			c = chunkOfBytes(key, plain, kernel.Count(plain), border)
		}
		if c.ones() != count {
			r.fail("container %d has %d values, not the %d in the header", i, c.ones(), count)
		}
		b.push(c)
		b.length, previous = int64(key)*chunkBytes+int64(c.extent()), key
		if r.err == nil && b.dataBytes > maxMemoryBytes {
			break
		}
	}
	if r.err == nil && b.trim().MemoryBytes() > maxMemoryBytes {
		return nil, fmt.Errorf("%w: it needs more than %d bytes of memory", ErrTooLarge, maxMemoryBytes)
	}
	if err := r.finish(); err != nil {
		return nil, err
	}
	return b, nil
}

func (r *reader) roaringCookie() (l roaringLayout, runFlags []byte) {
	switch cookie := r.fixed(4); {
	case cookie&0xffff == cookieWithRuns:
		l = roaringLayout{containers: int(cookie>>16) + 1, hasRuns: true}
		runFlags = r.take(l.runFlagBytes())
	case cookie == cookieWithoutRuns:
		if containers := r.fixed(4); containers <= maxChunks {
			l.containers = int(containers)
		} else {
			r.fail("it claims %d containers", containers)
		}
	default:
		r.fail("it is not in the portable 32-bit Roaring format")
	}
	return l, runFlags
}

// runContainer reads pairs of a first offset and how many follow it.
func (r *reader) runContainer(key int, scratch *kernel.Block, border border) chunk {
	clear(scratch[:])
	count, end := 0, 0
	for range r.fixed(2) {
		from := int(r.fixed(2))
		to := from + int(r.fixed(2)) + 1
		if r.err != nil || from < end || to > chunkBits {
			r.fail("runs overlap or leave their container")
			return chunk{}
		}
		setRange(scratch, from, to)
		count, end = count+to-from, to
	}
	return chunkOfBytes(key, scratch[:(end+7)/8], count, border)
}

// setRange sets the bits in [from, to), which is not empty.
func setRange(block *kernel.Block, from, to int) {
	first, last := from/8, (to-1)/8
	head, tail := byte(0xff)>>(from%8), byte(0xff)<<(7-(to-1)%8)
	if first == last {
		block[first] |= head & tail
		return
	}
	block[first] |= head
	copy(block[first+1:last], allOnes[:])
	block[last] |= tail
}
