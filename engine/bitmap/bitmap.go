// Package bitmap holds a Redis string of up to 512 MiB so that it is both a
// byte string and a compressed set of bit offsets. Bit 0 is the top bit of byte 0.
//
// A value is cut into chunks of 65,536 bits, each kept in the form that suits
// it: absent, full, a list of offsets, or plain bytes. Lists give way to plain
// bytes much earlier than in Roaring, because vector instructions combine plain
// bytes faster than anything can merge long lists.
package bitmap

import (
	"slices"
	"sync/atomic"
)

const (
	// MaxBytes is the length of the longest value. Callers check it: growing past it panics.
	MaxBytes = 512 << 20
	// MaxBits is one more than the highest bit offset.
	MaxBits = 1 << 32

	headerBytes = 48 // the heap cost of a Bitmap
	entryBytes  = 32 // and of each chunk in its directory
)

// Bitmap is a byte string held as copy-on-write chunks. Any number of
// goroutines may read or clone it at once, but a change needs exclusive access.
type Bitmap struct {
	// chunks is the directory: ascending, with no absent chunk, no two full
	// runs side by side, and no data at or past length.
	chunks    []chunk
	length    int64
	dataBytes int64 // the capacity of all the chunks' data
	// shared means that another Bitmap may refer to the directory or to any
	// chunk's data, whatever the chunk's own flag says.
	shared atomic.Bool
}

// New returns an empty value.
func New() *Bitmap { return new(Bitmap) }

// Clone returns an independent copy in constant time. It may be used from any
// goroutine while b changes. Afterwards, each side copies what it changes, and
// once the rest of its bundle.
func (b *Bitmap) Clone() *Bitmap {
	b.share()
	clone := &Bitmap{chunks: b.chunks, length: b.length, dataBytes: b.dataBytes}
	clone.share()
	return clone
}

// Len returns the length in bytes.
func (b *Bitmap) Len() int64 { return b.length }

// MemoryBytes returns the heap that b keeps alive, including what it shares
// with clones. It takes constant time.
func (b *Bitmap) MemoryBytes() int64 {
	return headerBytes + int64(cap(b.chunks))*entryBytes + b.dataBytes
}

// Grow pads the value with zeros to at least the given length, which costs no memory.
func (b *Bitmap) Grow(lengthBytes int64) {
	checkLength(lengthBytes)
	b.length = max(b.length, lengthBytes)
}

func checkLength(lengthBytes int64) {
	if lengthBytes > MaxBytes {
		panic("bitmap: length is over MaxBytes")
	}
}

func (b *Bitmap) share() {
	if !b.shared.Load() {
		b.shared.Store(true)
	}
}

// seek drops the chunks that end before key.
func seek(chunks []chunk, key int) []chunk {
	if len(chunks) == 0 || int(chunks[0].last) >= key {
		return chunks
	}
	// Keys are distinct, so the answer is no further off than key is, and is
	// exactly that far off when there are no gaps.
	low, high := 1, min(len(chunks), key-int(chunks[0].last))
	if int(chunks[high-1].last) < key {
		return chunks[high:]
	}
	for low < high {
		if middle := (low + high) / 2; int(chunks[middle].last) < key {
			low = middle + 1
		} else {
			high = middle
		}
	}
	return chunks[low:]
}

// push adds a chunk past the last one, while b is being built.
func (b *Bitmap) push(c chunk) {
	b.chunks = appendChunk(b.chunks, c)
	b.dataBytes += int64(cap(c.data))
}

// trim ends the building of b by giving back the directory's spare room.
func (b *Bitmap) trim() *Bitmap {
	if cap(b.chunks)-len(b.chunks) > len(b.chunks)/8 {
		b.chunks = append([]chunk(nil), b.chunks...)
	}
	return b
}

// appendChunk extends a directory, leaving out an absent chunk and joining full runs.
func appendChunk(chunks []chunk, c chunk) []chunk {
	if c.form == absent {
		return chunks
	}
	if n := len(chunks); c.form == full && n > 0 && chunks[n-1].form == full && chunks[n-1].last+1 == c.key {
		chunks[n-1].last = c.last
		return chunks
	}
	return append(chunks, c)
}

// reserve returns s with room for n elements. It grows by a quarter, up to
// limit, where append would double: spare room is a large part of a small value.
func reserve[T any](s []T, n, limit int) []T {
	if n <= cap(s) {
		return s
	}
	return append(slices.Grow([]T(nil), max(n, min(len(s)+len(s)/4, limit))), s...)
}
