package table

import (
	"encoding/binary"
	"math/bits"
	"strconv"
)

// A record lies in a slab as
//
//	flags  size  [deadline]  [field deadline]  [tag]  key  payload
//	1      uv    6           6                 uv
//
// where size counts the bytes after itself. A key is a uvarint length and its bytes or, when packed,
// the one-byte id of a shared prefix and the uvarint of the number that follows the prefix.
const (
	kindMask          = 0x07
	flagTag           = 0x08
	flagPackedKey     = 0x10
	flagFieldDeadline = 0x20
	flagDeadline      = 0x40
	flagDead          = 0x80

	deadlineBytes = 6
)

// Record is what a key maps to.
type Record struct {
	// Payload points into the table, and lasts until the key is next changed or Tidy is called.
	Payload []byte
	// Deadline and FieldDeadline are milliseconds since 1970, or 0. Either makes the record due.
	Deadline, FieldDeadline int64
	// Tag and Kind (below 8) are the caller's.
	Tag  uint32
	Kind uint8
}

// Due returns the earlier of the record's deadlines, or 0.
func (r *Record) Due() int64 { return Earlier(r.Deadline, r.FieldDeadline) }

// Earlier returns the earlier of two deadlines, where 0 means never.
func Earlier(a, b int64) int64 { return int64(min(uint64(a-1), uint64(b-1)) + 1) }

// storedKey is a key as a record holds it.
type storedKey struct {
	plain  []byte
	number uint64
	prefix uint32 // 0 unless packed
}

func (k *storedKey) size() int {
	if k.prefix != 0 {
		return 1 + uvarintSize(k.number)
	}
	return uvarintSize(uint64(len(k.plain))) + len(k.plain)
}

func joinKey(dst []byte, prefix string, number uint64) []byte {
	return strconv.AppendUint(append(dst, prefix...), number, 10)
}

func uvarintSize(n uint64) int { return (bits.Len64(n|1) + 6) / 7 }

func uvarint(data []byte) (value uint64, size int) {
	if data[0] < 0x80 {
		return uint64(data[0]), 1
	}
	return binary.Uvarint(data)
}

// sizeAt returns the length of the record that starts data.
func sizeAt(data []byte) int {
	body, n := uvarint(data[1:])
	return 1 + n + int(body)
}

func bodySize(key *storedKey, r *Record) int {
	size := key.size() + len(r.Payload)
	if r.Deadline != 0 {
		size += deadlineBytes
	}
	if r.FieldDeadline != 0 {
		size += deadlineBytes
	}
	if r.Tag != 0 {
		size += uvarintSize(uint64(r.Tag))
	}
	return size
}

func totalSize(body int) int { return 1 + uvarintSize(uint64(body)) + body }

// encode fills dst, which is exactly totalSize(body) long. The payload and a plain key may be those
// of the record being overwritten only if they keep their place.
func encode(dst []byte, body int, key *storedKey, r *Record) {
	flags := r.Kind
	at := 1 + binary.PutUvarint(dst[1:], uint64(body))
	if r.Deadline != 0 {
		flags |= flagDeadline
		at += putDeadline(dst[at:], r.Deadline)
	}
	if r.FieldDeadline != 0 {
		flags |= flagFieldDeadline
		at += putDeadline(dst[at:], r.FieldDeadline)
	}
	if r.Tag != 0 {
		flags |= flagTag
		at += binary.PutUvarint(dst[at:], uint64(r.Tag))
	}
	if key.prefix != 0 {
		flags |= flagPackedKey
		dst[at] = byte(key.prefix)
		at += 1 + binary.PutUvarint(dst[at+1:], key.number)
	} else {
		at += binary.PutUvarint(dst[at:], uint64(len(key.plain)))
		at += copy(dst[at:], key.plain)
	}
	copy(dst[at:], r.Payload)
	dst[0] = flags
}

// decode reads the record that starts data, and returns its length.
func decode(data []byte, key *storedKey, r *Record) int {
	flags := data[0]
	body, n := uvarint(data[1:])
	at := 1 + n
	size := at + int(body)
	r.Kind, r.Deadline, r.FieldDeadline, r.Tag = flags&kindMask, 0, 0, 0
	if flags&flagDeadline != 0 {
		r.Deadline = deadlineAt(data[at:])
		at += deadlineBytes
	}
	if flags&flagFieldDeadline != 0 {
		r.FieldDeadline = deadlineAt(data[at:])
		at += deadlineBytes
	}
	if flags&flagTag != 0 {
		tag, n := uvarint(data[at:])
		r.Tag = uint32(tag)
		at += n
	}
	if flags&flagPackedKey != 0 {
		key.prefix = uint32(data[at])
		key.number, n = binary.Uvarint(data[at+1:])
		at += 1 + n
	} else {
		length, n := uvarint(data[at:])
		at += n + int(length)
		key.prefix, key.plain = 0, data[at-int(length):at]
	}
	r.Payload = data[at:size:size]
	return size
}

func putDeadline(dst []byte, ms int64) int {
	binary.LittleEndian.PutUint32(dst, uint32(ms))
	binary.LittleEndian.PutUint16(dst[4:], uint16(ms>>32))
	return deadlineBytes
}

func deadlineAt(data []byte) int64 {
	return int64(binary.LittleEndian.Uint32(data)) | int64(binary.LittleEndian.Uint16(data[4:]))<<32
}
