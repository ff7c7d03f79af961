package fastpb

import (
	"errors"

	"google.golang.org/protobuf/encoding/protowire"
)

// ErrMalformed is what decoding returns for data that is not protobuf.
var ErrMalformed = errors.New("a field is malformed")

// Field is one field of an encoded message.
type Field struct {
	Number protowire.Number
	Type   protowire.Type
	// Varint holds a fixed-size number too.
	Varint uint64
	Bytes  []byte
}

// Next reads the first field of data, which is not empty, and returns its encoded length, or 0 if
// it is malformed.
func (f *Field) Next(data []byte) int {
	// Nearly all fields have a tag of one or two bytes, and then one byte of length or value.
	tag, at := uint(data[0]), 1
	if tag >= 0x80 && len(data) > 1 {
		tag, at = tag&0x7f|uint(data[1])<<7, 2
	}
	if at < len(data) && data[at] < 0x80 && tag >= 8 && tag < 1<<14 {
		f.Number, f.Type = protowire.Number(tag>>3), protowire.Type(tag&7)
		if end := at + 1 + int(data[at]); f.Type == protowire.BytesType && end <= len(data) {
			f.Bytes = data[at+1 : end : end]
			return end
		}
		if f.Type == protowire.VarintType {
			f.Varint = uint64(data[at])
			return at + 1
		}
	}
	return f.nextOfAnySize(data)
}

func (f *Field) nextOfAnySize(data []byte) int {
	var tagBytes, valueBytes int
	if f.Number, f.Type, tagBytes = protowire.ConsumeTag(data); tagBytes < 0 || f.Number > protowire.MaxValidNumber {
		return 0
	}
	switch f.Type {
	case protowire.VarintType:
		f.Varint, valueBytes = protowire.ConsumeVarint(data[tagBytes:])
	case protowire.BytesType:
		f.Bytes, valueBytes = protowire.ConsumeBytes(data[tagBytes:])
		f.Bytes = f.Bytes[:len(f.Bytes):len(f.Bytes)]
	case protowire.Fixed64Type:
		f.Varint, valueBytes = protowire.ConsumeFixed64(data[tagBytes:])
	case protowire.Fixed32Type:
		_, valueBytes = protowire.ConsumeFixed32(data[tagBytes:])
	}
	if valueBytes <= 0 {
		return 0
	}
	return tagBytes + valueBytes
}

// Tag joins the field's number and type, as the encoding does.
func (f *Field) Tag() uint64 { return uint64(f.Number)<<3 | uint64(f.Type) }

// Count returns how many fields of data have a tag, up to the first that is malformed.
func Count(data []byte, tag uint64) (count int) {
	var field Field
	for len(data) > 0 {
		length := field.Next(data)
		if length == 0 {
			break
		}
		if data = data[length:]; field.Tag() == tag {
			count++
		}
	}
	return count
}

// CountPacked returns how many numbers end within a packed list.
func CountPacked(packed []byte) int {
	count := len(packed)
	for _, b := range packed {
		count -= int(b >> 7)
	}
	return count
}
