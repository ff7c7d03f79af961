package raw

import "unsafe"

// Uint16s views b as 16-bit words in the machine's byte order, keeping its
// spare capacity. b must start at an even address, as any allocation of an even
// size does.
func Uint16s(b []byte) []uint16 {
	return unsafe.Slice((*uint16)(unsafe.Pointer(unsafe.SliceData(b))), cap(b)/2)[:len(b)/2]
}

// Uint16Bytes is the inverse of Uint16s.
func Uint16Bytes(words []uint16) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(words))), cap(words)*2)[:len(words)*2]
}
