package fastpb

import (
	"reflect"
	"sync"
)

// An arena keeps a small array of each kind for itself, and borrows larger ones only for as long as a
// message needs them. So a tiny call that has to wait holds little, whatever its arena served before.
// Each size is four times the last, which bounds the waste.
const (
	maxOwnBytes   = 2 << 10
	chunkSizes    = 4
	maxChunkBytes = maxOwnBytes << (2 * chunkSizes)
)

// Kind is a type that arenas hand out.
type Kind[T any] struct {
	index int
	*chunkPools
}

// chunkPools has one kind's arrays to lend, all zeros.
type chunkPools struct {
	objectBytes int
	bySize      [chunkSizes]sync.Pool
}

// holding returns the pool of the smallest arrays that hold count objects, or else of the largest.
func (p *chunkPools) holding(count int) (pool *sync.Pool, length int) {
	for i := 0; i < chunkSizes && length < count; i++ {
		pool, length = &p.bySize[i], maxOwnBytes<<(2*i+2)/p.objectBytes
	}
	return pool, length
}

var kindCount int

// NewKind may be called only to initialize a package's variable.
func NewKind[T any]() Kind[T] {
	kindCount++
	return Kind[T]{kindCount - 1, &chunkPools{objectBytes: max(int(reflect.TypeFor[T]().Size()), 1)}}
}

// The kinds of the scalar fields.
var (
	Bools    = NewKind[bool]()
	Int64s   = NewKind[int64]()
	Uint32s  = NewKind[uint32]()
	Uint64s  = NewKind[uint64]()
	Float64s = NewKind[float64]()
	Strings  = NewKind[string]()
	Blobs    = NewKind[[]byte]()
)

// New returns a zero object.
func (k Kind[T]) New(a *Arena) *T {
	if a == nil {
		return new(T)
	}
	if s, ok := a.slabs[k.index].(*slab[T]); ok && s.taken < len(s.chunk) {
		s.taken++
		return &s.chunk[s.taken-1]
	}
	return &k.Make(a, 1)[0]
}

// Of returns a pointer to a copy of value.
func (k Kind[T]) Of(a *Arena, value T) *T {
	object := k.New(a)
	*object = value
	return object
}

// Make returns count zero objects, in a slice that is not nil and has no spare capacity.
func (k Kind[T]) Make(a *Arena, count int) []T {
	if a == nil || count <= 0 || count > maxChunkBytes {
		return make([]T, count)
	}
	s, ok := a.slabs[k.index].(*slab[T])
	if !ok {
		s = &slab[T]{pools: k.chunkPools}
		a.slabs[k.index] = s
	}
	if !s.isUsed {
		a.used, s.chunk, s.isUsed = append(a.used, s), s.own, true
	}
	if s.taken+count > len(s.chunk) {
		if count*k.objectBytes > maxChunkBytes {
			return make([]T, count)
		}
		s.replaceChunk(count, a.lastingBytes)
	}
	s.taken += count
	return s.chunk[s.taken-count : s.taken : s.taken]
}

// slab is one kind's part of an arena.
type slab[T any] struct {
	// chunk is where objects come from, and nil unless the slab is among the arena's used ones. taken
	// counts those handed out of it, and takenBefore those of earlier chunks.
	chunk              []T
	taken, takenBefore int
	isUsed             bool

	own      []T
	borrowed []*[]T
	pools    *chunkPools
	// perByte is how many objects the last lasting message had for its size.
	perByte float64
}

// replaceChunk makes room for count objects. Those in the old chunk keep it alive while they need it.
func (s *slab[T]) replaceChunk(count, lastingBytes int) {
	s.markTaken()
	s.takenBefore, s.taken = s.takenBefore+s.taken, 0
	size, grown := s.pools.objectBytes, max(count, 4*len(s.chunk))
	switch {
	case lastingBytes != 0:
		// What a lasting message leaves over is waste, so this aims to fit one that is like the last.
		expected := int(s.perByte * 1.05 * float64(lastingBytes))
		s.chunk = make([]T, max(count, min(max(expected-s.takenBefore, s.takenBefore/2), maxChunkBytes/size)))
	case len(s.borrowed) == 0 && grown*size <= maxOwnBytes:
		s.own = make([]T, grown)
		s.chunk = s.own
	default:
		s.borrow(s.pools.holding(grown))
	}
}

func (s *slab[T]) borrow(pool *sync.Pool, length int) {
	chunk, ok := pool.Get().(*[]T)
	if !ok {
		chunk = new(make([]T, length))
	}
	s.chunk, s.borrowed = (*chunk)[:length], append(s.borrowed, chunk)
}

// markTaken cuts a borrowed chunk to the part that will need clearing.
func (s *slab[T]) markTaken() {
	if last := len(s.borrowed) - 1; last >= 0 {
		*s.borrowed[last] = s.chunk[:s.taken]
	}
}

type slabOfAnyKind interface {
	wipe()
	giveAway(messageBytes int)
}

func (s *slab[T]) wipe() {
	clear(s.own[:min(s.takenBefore+s.taken, len(s.own))])
	s.markTaken()
	for i, chunk := range s.borrowed {
		pool, _ := s.pools.holding(cap(*chunk))
		clear(*chunk)
		pool.Put(chunk)
		s.borrowed[i] = nil
	}
	s.chunk, s.taken, s.takenBefore, s.isUsed, s.borrowed = nil, 0, 0, false, s.borrowed[:0]
}

func (s *slab[T]) giveAway(messageBytes int) {
	*s = slab[T]{pools: s.pools, perByte: float64(s.takenBefore+s.taken) / float64(messageBytes)}
}
