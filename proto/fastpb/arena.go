// Package fastpb supports the decoders that protoc-gen-go-fastpb writes into gen/.
//
// A small operation is half a dozen Go objects on its way in and as many on its way out, and allocating
// them one by one costs more than running it. These decoders take them from an [Arena] instead, as
// the server does for a reply. An arena is used again while it is still in the cache.
package fastpb

import (
	"bytes"
	"sync"
)

// Message is a message of gen/. It has vtprotobuf's encoder too.
type Message interface {
	// Decode merges encoded fields into the message, which then points into data and into the arena.
	// It checks neither UTF-8 nor depth.
	Decode(data []byte, arena *Arena) error
	SizeVT() int
	MarshalToSizedBufferVT(data []byte) (int, error)
}

// Arena hands out zeroed objects from arrays for each [Kind]. It is for one goroutine at a time.
// A nil Arena allocates each object on the heap.
type Arena struct {
	slabs    []slabOfAnyKind // by kind
	used     []slabOfAnyKind
	borrowed []*[]byte
	// room is what is left of the last buffer borrowed for small rooms.
	room []byte
	// While a message is decoded to last, lastingBytes is its size, and copies is as for UnmarshalCopy.
	lastingBytes int
	copies       bool
}

var arenas = sync.Pool{New: func() any { return &Arena{slabs: make([]slabOfAnyKind, kindCount)} }}

// NewArena returns an arena. Unless [Arena.Recycle] ends it, its objects last like any others.
func NewArena() *Arena { return arenas.Get().(*Arena) }

// Recycle ends the arena and every object from it.
func (a *Arena) Recycle() {
	if a == nil {
		return
	}
	for _, buffer := range a.borrowed {
		Buffers.Put(buffer)
	}
	for _, s := range a.used {
		s.wipe()
	}
	clear(a.borrowed)
	a.used, a.borrowed, a.room = a.used[:0], a.borrowed[:0], nil
	arenas.Put(a)
}

// Room returns an empty slice, not nil, that has this capacity.
func (a *Arena) Room(capacity int) []byte {
	const maxSharedBytes = 4 << 10
	switch {
	case a == nil || capacity == 0:
		return make([]byte, 0, capacity)
	case capacity > maxSharedBytes:
		return a.borrow(capacity)[:0:capacity]
	case capacity > len(a.room):
		a.room = a.borrow(max(capacity, 512<<min(2*len(a.borrowed), 6)))
	}
	room := a.room[:0:capacity]
	a.room = a.room[capacity:]
	return room
}

func (a *Arena) borrow(length int) []byte {
	buffer := Buffers.Get(length)
	a.borrowed = append(a.borrowed, buffer)
	return *buffer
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
	a := NewArena()
	a.lastingBytes, a.copies = len(data), copies
	err := message.Decode(data, a)
	for _, s := range a.used {
		s.giveAway(len(data))
	}
	a.used, a.lastingBytes, a.copies = a.used[:0], 0, false
	arenas.Put(a)
	return err
}

// Keep returns part of the encoded data in the form that a decoded message may point to.
func (a *Arena) Keep(data []byte) []byte {
	if a != nil && a.copies {
		return bytes.Clone(data)
	}
	return data
}
