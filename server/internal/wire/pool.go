package wire

import (
	"math/bits"
	"sync"
)

const largestPooledShift = 22

// bufferPool keeps buffers by powers of two. Unlike gRPC's own pool it does not clear them, which
// would be one more pass over every byte of an import; each user overwrites what it takes.
type bufferPool [largestPooledShift + 1]sync.Pool

var buffers bufferPool

func (p *bufferPool) Get(length int) *[]byte {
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

func (p *bufferPool) Put(buffer *[]byte) {
	if shift := bits.Len(uint(cap(*buffer))) - 1; shift >= 0 && cap(*buffer) <= 1<<largestPooledShift {
		p[shift].Put(buffer)
	}
}
