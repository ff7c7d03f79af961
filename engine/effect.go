package engine

import (
	"encoding/binary"
	"fmt"

	"github.com/ingotdb/ingot/engine/bitmap"
	"github.com/ingotdb/ingot/engine/internal/table"
)

// op is the kind of an effect. The numbers are part of the format.
type op uint8

const (
	// opDelete removes the key.
	opDelete op = iota + 1
	// opDeadline gives the key a deadline, or none.
	opDeadline
	// opString replaces the key with the string data.
	opString
	// opBitmap replaces the key with a string in the bitmap encoding.
	opBitmap
	// opRow replaces the key with a hash: a cell for each name of the field-set with serial arg (0 for
	// none), then pairs of name and cell.
	opRow
	// opFields applies pairs of name and cell to a hash, in order. An absent cell removes its field.
	opFields
	// opPatch writes data at byte arg of a string, padding with zeros.
	opPatch
	// opBits gives the value arg to the bits at little-endian 32-bit offsets.
	opBits
	// opClear empties the shard.
	opClear
	// opBeginPart starts a shard's part of a snapshot, which covers the log up to position arg. Data is
	// the uvarint of its number of keys.
	opBeginPart
	opLimit
)

// An effect is encoded as
//
//	op and flags  key length  key  [deadline]  [field deadline]  [arg]  data length  data
//	1             uv               uv          uv                uv     uv
const (
	opMask           = 0x1f
	hasDeadline      = 0x20
	hasFieldDeadline = 0x40
	hasArg           = 0x80

	maxEffectOverhead = 1 + 5*binary.MaxVarintLen64
)

// effect is one change to one key, complete in itself: applying it reads no clock and no other key.
type effect struct {
	op  op
	key []byte
	// deadline is the key's, for ops that replace it and for opDeadline.
	deadline int64
	// fieldDeadline is the earliest among an opRow's cells.
	fieldDeadline int64
	arg           uint64
	data          []byte

	// These stand for an opRow's arg, and for the data of an opBitmap and an opBits.
	set     *fieldSet
	bits    *bitmap.Bitmap
	offsets []uint32
	// like may be a table with just the fields that an opFields gives a missing key. Cloning is quicker.
	like *table.Table

	// removal marks an effect that adds no data, and so is allowed when memory or disk is short.
	removal bool
}

func (e *effect) dataSize() int {
	if e.bits != nil {
		return e.bits.EncodedLen()
	}
	return len(e.data) + 4*len(e.offsets)
}

func (e *effect) appendTo(dst []byte, dataSize int) []byte {
	first := len(dst)
	dst = append(binary.AppendUvarint(append(dst, byte(e.op)), uint64(len(e.key))), e.key...)
	if e.deadline != 0 {
		dst[first] |= hasDeadline
		dst = binary.AppendUvarint(dst, uint64(e.deadline))
	}
	if e.fieldDeadline != 0 {
		dst[first] |= hasFieldDeadline
		dst = binary.AppendUvarint(dst, uint64(e.fieldDeadline))
	}
	arg := e.arg
	if e.set != nil {
		arg = e.set.serial
	}
	if arg != 0 {
		dst[first] |= hasArg
		dst = binary.AppendUvarint(dst, arg)
	}
	dst = binary.AppendUvarint(dst, uint64(dataSize))
	if e.bits != nil {
		return e.bits.AppendEncoded(dst)
	}
	for _, offset := range e.offsets {
		dst = binary.LittleEndian.AppendUint32(dst, offset)
	}
	return append(dst, e.data...)
}

// decode reads the effect that starts data, leaving an opRow's set to the caller. Checksums have passed
// by now, so it panics on data that is cut short, and recovery reports that as damage.
func (e *effect) decode(data []byte) (rest []byte, err error) {
	flags := data[0]
	data = data[1:]
	next := func(present bool) uint64 {
		if !present {
			return 0
		}
		value, n := binary.Uvarint(data)
		_, data = data[n-1], data[n:]
		return value
	}
	*e = effect{op: op(flags & opMask)}
	length := next(true)
	e.key, data = data[:length], data[length:]
	e.deadline = int64(next(flags&hasDeadline != 0))
	e.fieldDeadline = int64(next(flags&hasFieldDeadline != 0))
	e.arg = next(flags&hasArg != 0)
	length = next(true)
	e.data, rest = data[:length], data[length:]
	switch {
	case e.op == 0 || e.op >= opLimit:
		err = fmt.Errorf("unknown effect %d", e.op)
	case e.op == opBitmap:
		e.bits, err = bitmap.Decode(e.data)
		e.data = nil
	case e.op == opBits:
		e.offsets = make([]uint32, len(e.data)/4)
		for i := range e.offsets {
			e.offsets[i] = binary.LittleEndian.Uint32(e.data[4*i:])
		}
		e.data = nil
	}
	return rest, err
}

// recordBuilder builds a log record: sections of effects, each for one shard, so that recovery can hand
// them to different cores unread.
//
//	shard  length  effects
//	2      4
type recordBuilder struct {
	data    []byte
	section int // where the last section starts
}

const sectionHeaderBytes = 6

func (b *recordBuilder) add(shard int, e *effect, dataSize int) {
	if len(b.data) == 0 || int(binary.LittleEndian.Uint16(b.data[b.section:])) != shard {
		b.section = len(b.data)
		b.data = append(binary.LittleEndian.AppendUint16(b.data, uint16(shard)), 0, 0, 0, 0)
	}
	b.data = e.appendTo(b.data, dataSize)
	binary.LittleEndian.PutUint32(b.data[b.section+2:], uint32(len(b.data)-b.section-sectionHeaderBytes))
}

func cutSection(record []byte) (shard int, effects, rest []byte) {
	end := sectionHeaderBytes + int(binary.LittleEndian.Uint32(record[2:]))
	return int(binary.LittleEndian.Uint16(record)), record[sectionHeaderBytes:end:end], record[end:]
}
