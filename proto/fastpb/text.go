package fastpb

import (
	"encoding/binary"
	"unicode/utf8"
)

// IsText reports whether data is valid UTF-8. It is quicker than [utf8.Valid] on short ASCII, where the
// last word overlaps the others and so leaves no bytes over.
func IsText(data []byte) bool {
	var seen uint64
	switch n := len(data); {
	case n > 64:
		return utf8.Valid(data)
	case n >= 8:
		seen = binary.LittleEndian.Uint64(data[n-8:])
		for rest := data; len(rest) > 8; rest = rest[8:] {
			seen |= binary.LittleEndian.Uint64(rest)
		}
	case n >= 4:
		seen = uint64(binary.LittleEndian.Uint32(data) | binary.LittleEndian.Uint32(data[n-4:]))
	case n > 0:
		seen = uint64(data[0] | data[n/2] | data[n-1])
	}
	return seen&0x8080808080808080 == 0 || utf8.Valid(data)
}
