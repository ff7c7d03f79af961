// Package raw holds all of Ingot's unsafe code: views of memory under another type, and memory that
// the garbage collector does not manage.
package raw

import "unsafe"

// Bytes views s as bytes, which must not be changed.
func Bytes(s string) []byte { return unsafe.Slice(unsafe.StringData(s), len(s)) }

// String views b as a string, which must not be used after b changes.
func String(b []byte) string { return unsafe.String(unsafe.SliceData(b), len(b)) }
