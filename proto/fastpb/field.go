package fastpb

import (
	"errors"

	"google.golang.org/protobuf/encoding/protowire"
)

// ErrMalformed is what decoding returns for data that is not protobuf.
var ErrMalformed = errors.New("a field is malformed")

// Field is one field of an encoded message.
type Field struct {
	// Tag joins the field's number and type, as the encoding does.
	Tag uint64
	// Varint holds a fixed-size number too. It means nothing in a field of bytes, nor Bytes in a number.
	Varint uint64
	Bytes  []byte
}

// Number returns the field's number.
func (f *Field) Number() protowire.Number { return protowire.Number(f.Tag >> 3) }

// Type returns the field's wire type.
func (f *Field) Type() protowire.Type { return protowire.Type(f.Tag & 7) }

// Next reads the first field of data, which is not empty, and returns its encoded length, or 0 if
// it is malformed.
func (f *Field) Next(data []byte) int {
	if length := f.NextShort(data); length != 0 {
		return length
	}
	// Most operations and results have a tag of two bytes.
	if len(data) > 2 && data[0]&0x87 == 0x80|byte(protowire.BytesType) && data[1]-1 < 0x7f && data[2] < 0x80 {
		if end := 3 + int(data[2]); end <= len(data) {
			f.Tag, f.Bytes = uint64(data[0]&0x7f)|uint64(data[1])<<7, data[3:end:end]
			return end
		}
	}
	return f.nextOfAnySize(data)
}

// NextShort is Next for a field with one byte of tag and one of length or value, and returns 0 for any
// other. Most fields are so, and it is small enough to be inlined.
func (f *Field) NextShort(data []byte) int {
	const longOrFixed = 0x85 // the bits of a tag that neither a varint nor bytes have
	if len(data) > 1 && data[0] >= 8 && data[0]&longOrFixed|data[1]&0x80 == 0 {
		if end := 2 + int(data[0]>>1&1*data[1]); end <= len(data) {
			f.Tag, f.Varint, f.Bytes = uint64(data[0]), uint64(data[1]), data[2:end:end]
			return end
		}
	}
	return 0
}

func (f *Field) nextOfAnySize(data []byte) int {
	number, wireType, tagBytes := protowire.ConsumeTag(data)
	if tagBytes < 0 || number > protowire.MaxValidNumber {
		return 0
	}
	valueBytes := 0
	switch f.Tag = protowire.EncodeTag(number, wireType); wireType {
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

// Count returns how many fields of data have a tag, up to the first that is malformed, which may count.
func Count(data []byte, tag uint64) (count int) {
	var field Field
	for at := 0; at < len(data); {
		// Lists are mostly runs of short strings, which need no closer look.
		if at+1 < len(data) && uint64(data[at]) == tag && tag&0x87 == uint64(protowire.BytesType) && data[at+1] < 0x80 {
			at, count = at+2+int(data[at+1]), count+1
			continue
		}
		length := field.Next(data[at:])
		if length == 0 {
			break
		}
		if at += length; field.Tag == tag {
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
