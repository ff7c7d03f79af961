// Package cell encodes the values of hash fields, in memory and on disk alike.
//
// The first byte says what follows:
//
//	0..127    that many bytes
//	128..227  nothing: the value is the integer 0..99
//	228..235  an integer in 1..8 little-endian bytes
//	236       a uvarint length, then that many bytes
//	237       nothing: the field is absent
//	238       a deadline in 6 little-endian bytes, then one of the forms above
//
// Only canonical decimal text becomes an integer, so every value reads back byte for byte.
package cell

import (
	"encoding/binary"
	"math/bits"
	"strconv"
)

const (
	firstSmall = 128
	firstWide  = 228
	tagLong    = 236
	tagNull    = 237
	tagTimed   = 238

	timedPrefixBytes = 7
	maxDigits        = 19 // any such number fits 64 bits
)

// Cell is one encoded value, without a deadline. A nil Cell is an absent one.
type Cell []byte

// AppendValue appends the cell of a value.
func AppendValue(dst, value []byte) []byte {
	if len(value) >= firstSmall {
		return append(binary.AppendUvarint(append(dst, tagLong), uint64(len(value))), value...)
	}
	if mayBeInteger(value) {
		if n, ok := parseCanonical(value); ok {
			return appendInteger(dst, n)
		}
	}
	return append(append(dst, byte(len(value))), value...)
}

// mayBeInteger turns away nearly all text that merely starts with a digit, for one well-predicted branch.
// The max of bytes would compile to more.
func mayBeInteger(text []byte) bool {
	return len(text) > 0 && max(uint(text[0]-'0'), uint(text[len(text)/2]-'0'), uint(text[len(text)-1]-'0')) <= 9
}

// parseCanonical takes text that is not empty.
func parseCanonical(text []byte) (n uint64, ok bool) {
	if len(text) > maxDigits {
		return 0, false
	}
	for _, c := range text {
		if c-'0' > 9 {
			return 0, false
		}
		n = n*10 + uint64(c-'0')
	}
	return n, text[0] != '0' || len(text) == 1
}

func appendInteger(dst []byte, n uint64) []byte {
	if n < firstWide-firstSmall {
		return append(dst, firstSmall+byte(n))
	}
	width := (bits.Len64(n) + 7) / 8
	dst = binary.LittleEndian.AppendUint64(append(dst, byte(firstWide+width-1)), n)
	return dst[:len(dst)-8+width]
}

// AppendNull appends the mark of an absent field.
func AppendNull(dst []byte) []byte { return append(dst, tagNull) }

// AppendDeadline appends the deadline of the cell that follows, unless it is 0.
func AppendDeadline(dst []byte, deadlineMs int64) []byte {
	if deadlineMs == 0 {
		return dst
	}
	dst = binary.LittleEndian.AppendUint64(append(dst, tagTimed), uint64(deadlineMs))
	return dst[:len(dst)-2]
}

// Append appends a cell, which may be absent, with its deadline.
func Append(dst []byte, c Cell, deadlineMs int64) []byte {
	if c == nil {
		return AppendNull(dst)
	}
	return append(AppendDeadline(dst, deadlineMs), c...)
}

// Cut splits the first cell off data.
func Cut(data []byte) (c Cell, deadlineMs int64, rest []byte) {
	if data[0] == tagTimed {
		deadlineMs = int64(binary.LittleEndian.Uint64(data) << 8 >> 16)
		data = data[timedPrefixBytes:]
	}
	size := 1
	switch tag := int(data[0]); {
	case tag < firstSmall:
		size += tag
	case tag < firstWide:
	case tag < tagLong:
		size += tag - firstWide + 1
	case tag == tagLong:
		length, n := binary.Uvarint(data[1:])
		size += n + int(length)
	default:
		return nil, 0, data[1:]
	}
	return Cell(data[:size]), deadlineMs, data[size:]
}

// Digits is room for the text of an integer cell.
type Digits [20]byte

// Value returns the cell's bytes, which lie in the cell or in digits.
func (c Cell) Value(digits *Digits) []byte {
	switch tag := c[0]; {
	case tag < firstSmall:
		return c[1:]
	case tag < firstWide:
		return strconv.AppendUint(digits[:0], uint64(tag-firstSmall), 10)
	case tag < tagLong:
		var word [8]byte
		copy(word[:], c[1:])
		return strconv.AppendUint(digits[:0], binary.LittleEndian.Uint64(word[:]), 10)
	}
	_, n := binary.Uvarint(c[1:])
	return c[1+n:]
}
