package table

// mark is markPortably in SSE2, which every amd64 processor has. The text is whole blocks of 64 bytes.
//
//go:noescape
func mark(marks, text []byte, first, second, third byte)
