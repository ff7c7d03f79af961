package wire

import "google.golang.org/protobuf/encoding/protowire"

// Field is one field of an encoded message.
type Field struct {
	Number protowire.Number
	Type   protowire.Type
	Varint uint64
	Bytes  []byte
}

// Next reads the first field of data, which is not empty, and returns its encoded length, or 0 if
// it is malformed.
func (f *Field) Next(data []byte) int {
	// Most fields are short strings with small numbers.
	if len(data) >= 2 && data[0]&0x87 == byte(protowire.BytesType) && data[0] >= 8 && data[1] < 0x80 {
		if end := 2 + int(data[1]); end <= len(data) {
			f.Number, f.Type, f.Bytes = protowire.Number(data[0]>>3), protowire.BytesType, data[2:end]
			return end
		}
	}
	var tagBytes, valueBytes int
	if f.Number, f.Type, tagBytes = protowire.ConsumeTag(data); tagBytes < 0 {
		return 0
	}
	switch f.Type {
	case protowire.VarintType:
		f.Varint, valueBytes = protowire.ConsumeVarint(data[tagBytes:])
	case protowire.BytesType:
		f.Bytes, valueBytes = protowire.ConsumeBytes(data[tagBytes:])
	case protowire.Fixed32Type, protowire.Fixed64Type:
		valueBytes = protowire.ConsumeFieldValue(f.Number, f.Type, data[tagBytes:])
	}
	if valueBytes <= 0 {
		return 0
	}
	return tagBytes + valueBytes
}
