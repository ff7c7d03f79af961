package fastpb

import (
	"math/bits"
	"sync"
)

const largestPooledShift = 22

// BufferPool keeps buffers by powers of two, and suits gRPC. Unlike gRPC's own pool it does not clear
// them, which would be one more pass over every byte of an import; each user overwrites what it takes.
type BufferPool [largestPooledShift + 1]sync.Pool

// Buffers is the process's pool.
var Buffers BufferPool

// Get returns a buffer of a length, with any contents.
func (p *BufferPool) Get(length int) *[]byte {
	shift := bits.Len(uint(max(length, 1) - 1))
	capacity := length
	if shift <= largestPooledShift {
		if buffer, ok := p[shift].Get().(*[]byte); ok {
			*buffer = (*buffer)[:length]
			return buffer
		}
		capacity = 1 << shift
	}
	buffer := make([]byte, length, capacity)
	return &buffer
}

// Put takes back a buffer that nothing points into.
func (p *BufferPool) Put(buffer *[]byte) {
	if shift := bits.Len(uint(cap(*buffer))) - 1; shift >= 0 && cap(*buffer) <= 1<<largestPooledShift {
		p[shift].Put(buffer)
	}
}
