// Package raw holds all of Ingot's unsafe code: views of memory under another type, memory that the
// garbage collector does not manage, and bare system calls. It is for the engine and the server, and no
// part of the engine's API.
package raw

import "unsafe"

// Bytes views s as bytes, which must not be changed.
func Bytes(s string) []byte { return unsafe.Slice(unsafe.StringData(s), len(s)) }

// String views b as a string, which must not be used after b changes.
func String(b []byte) string { return unsafe.String(unsafe.SliceData(b), len(b)) }
