// Package fastpb supports the decoders that protoc-gen-go-fastpb writes into gen/.
//
// A small operation is half a dozen Go objects on its way in and as many on its way out, and allocating
// them one by one costs more than running it. These decoders take them from an [Arena] instead, as
// the server does for a reply. An arena is used again while it is still in the cache.
package fastpb

import (
	"bytes"
	"math"
	"reflect"
	"sync"
)

// maxChunkBytes bounds what a kind allocates ahead of need.
const maxChunkBytes = 256 << 10

// Message is a message of gen/. It has vtprotobuf's encoder too.
type Message interface {
	// Decode merges encoded fields into the message, which then points into data and into the arena.
	// It checks neither UTF-8 nor depth.
	Decode(data []byte, arena *Arena) error
	SizeVT() int
	MarshalToSizedBufferVT(data []byte) (int, error)
}

// Arena hands out zeroed objects from one array for each [Kind]. It is for one goroutine at a time.
// A nil Arena allocates each object on the heap.
type Arena struct {
	slabs     []slabOfAnyKind // by kind
	used      []slabOfAnyKind
	borrowed  []*[]byte
	keptBytes int
	class     *sizeClass
	// While a message is decoded to last, lastingBytes is its size, and copies is as for UnmarshalCopy.
	lastingBytes int
	copies       bool
}

// sizeClass is the arenas for messages of up to a size. Were they all one pool, each tiny call that has
// to wait might sit on an arena that a large one had grown.
type sizeClass struct {
	messageBytes, maxKeptBytes int
	arenas                     sync.Pool
}

var sizeClasses = [...]sizeClass{
	{messageBytes: 512, maxKeptBytes: 64 << 10},
	{messageBytes: 2 << 10, maxKeptBytes: 256 << 10},
	{messageBytes: 8 << 10, maxKeptBytes: 1 << 20},
	{messageBytes: math.MaxInt, maxKeptBytes: 2 << 20},
}

// NewArena returns an arena for a message of a size, or for the reply to it. Unless [Arena.Recycle] ends
// it, its objects last like any others.
func NewArena(messageBytes int) *Arena {
	class := &sizeClasses[0]
	for i := 1; messageBytes > class.messageBytes; i++ {
		class = &sizeClasses[i]
	}
	if a, ok := class.arenas.Get().(*Arena); ok {
		return a
	}
	return &Arena{slabs: make([]slabOfAnyKind, kindCount), class: class}
}

// Recycle ends the arena and every object from it.
func (a *Arena) Recycle() {
	if a == nil {
		return
	}
	for _, buffer := range a.borrowed {
		Buffers.Put(buffer)
	}
	if a.borrowed = nil; a.keptBytes > a.class.maxKeptBytes {
		return
	}
	for _, s := range a.used {
		s.wipe()
	}
	a.used = a.used[:0]
	a.class.arenas.Put(a)
}

// Room returns an empty slice, not nil, that has this capacity.
func (a *Arena) Room(capacity int) []byte {
	const minBorrowedBytes = 8 << 10 // From here on, clearing costs more than a visit to the pool.
	if a == nil || capacity < minBorrowedBytes {
		return smallRooms.Make(a, capacity)[:0]
	}
	buffer := Buffers.Get(capacity)
	a.borrowed = append(a.borrowed, buffer)
	return (*buffer)[:0:capacity]
}

// Unmarshal decodes a message that then lasts like any other, but points into data.
func Unmarshal(data []byte, message Message) error { return decodeToKeep(data, message, false) }

// UnmarshalCopy is Unmarshal with copies of the strings and bytes, none of which keeps much else alive.
func UnmarshalCopy(data []byte, message Message) error { return decodeToKeep(data, message, true) }

func decodeToKeep(data []byte, message Message, copies bool) error {
	// A message this short has too few objects of a kind for them to share an array.
	const shortBytes = 256
	if len(data) <= shortBytes {
		if copies {
			data = bytes.Clone(data)
		}
		return message.Decode(data, nil)
	}
	a := NewArena(len(data))
	a.lastingBytes, a.copies = len(data), copies
	err := message.Decode(data, a)
	for _, s := range a.used {
		a.keptBytes -= s.giveAway(len(data))
	}
	a.used, a.lastingBytes, a.copies = a.used[:0], 0, false
	a.class.arenas.Put(a)
	return err
}

// Keep returns part of the encoded data in the form that a decoded message may point to.
func (a *Arena) Keep(data []byte) []byte {
	if a != nil && a.copies {
		return bytes.Clone(data)
	}
	return data
}

// Kind is a type that arenas hand out.
type Kind[T any] struct{ index, size int }

var kindCount int

// NewKind may be called only to initialize a package's variable.
func NewKind[T any]() Kind[T] {
	kindCount++
	return Kind[T]{kindCount - 1, max(int(reflect.TypeFor[T]().Size()), 1)}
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

	smallRooms = NewKind[byte]()
)

// New returns a zero object.
func (k Kind[T]) New(a *Arena) *T {
	if a == nil {
		return new(T)
	}
	if s, ok := a.slabs[k.index].(*slab[T]); ok && s.taken < s.open {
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
	if a == nil || count == 0 || count > maxChunkBytes/k.size {
		return make([]T, count)
	}
	s, ok := a.slabs[k.index].(*slab[T])
	if !ok {
		s = &slab[T]{size: k.size}
		a.slabs[k.index] = s
	}
	if s.open == 0 {
		a.used, s.open = append(a.used, s), len(s.chunk)
	}
	if s.taken+count > s.open {
		// The objects in the old chunk keep it alive for as long as they need it.
		s.takenBefore += s.taken
		length := max(count, min(s.nextLength(a.lastingBytes), maxChunkBytes/k.size))
		a.keptBytes += (length - len(s.chunk)) * k.size
		s.chunk, s.taken, s.open = make([]T, length), 0, length
	}
	s.taken += count
	return s.chunk[s.taken-count : s.taken : s.taken]
}

type slab[T any] struct {
	chunk []T
	// taken counts the objects handed out of chunk, and takenBefore those of earlier chunks. open is
	// chunk's length while the slab is among the arena's used ones, and otherwise 0.
	taken, takenBefore, open int
	size                     int
	// perByte is how many objects the last lasting message had for its size.
	perByte float64
}

// nextLength soon reaches a chunk that holds a whole message, if that will be used again. What a lasting
// message leaves over is waste, so then it aims to fit, and expects a message like the last.
func (s *slab[T]) nextLength(lastingBytes int) int {
	if lastingBytes == 0 {
		return 4 * len(s.chunk)
	}
	expected := int(s.perByte * 1.05 * float64(lastingBytes))
	return max(expected-s.takenBefore, s.takenBefore/2)
}

type slabOfAnyKind interface {
	wipe()
	giveAway(messageBytes int) (keptBytes int)
}

func (s *slab[T]) wipe() {
	clear(s.chunk[:s.taken])
	s.taken, s.takenBefore, s.open = 0, 0, 0
}

func (s *slab[T]) giveAway(messageBytes int) (keptBytes int) {
	keptBytes = len(s.chunk) * s.size
	*s = slab[T]{size: s.size, perByte: float64(s.takenBefore+s.taken) / float64(messageBytes)}
	return keptBytes
}
