package bitmap

import (
	"io"
	"slices"

	"github.com/ingotdb/ingot/engine/bitmap/internal/kernel"
)

// FromBytes returns a value that holds a copy of data.
func FromBytes(data []byte) *Bitmap {
	length := int64(len(data))
	checkLength(length)
	b := builder{chunks: slices.Grow([]chunk(nil), (len(data)+chunkBytes-1)/chunkBytes)}
	for key := 0; len(data) > 0; key++ {
		part := data[:min(len(data), chunkBytes)]
		b.addBytes(key, part, kernel.Count(part), borderFor(length))
		data = data[len(part):]
	}
	return assemble(length, b.settle())
}

// Borrow makes b a view of data, which is shorter than 8 KiB. It copies nothing, and so is only for
// reading while data stays as it is.
func (b *Bitmap) Borrow(data []byte) {
	clear(b.chunks)
	b.length, b.chunks = int64(len(data)), b.chunks[:0]
	if count := kernel.Count(data); count > 0 {
		b.chunks = append(b.chunks, chunk{form: dense, data: data, count: uint16(count)})
	}
}

// AppendRange appends the bytes in [from, to) to dst. Whatever part of the
// range lies outside the value is left out.
func (b *Bitmap) AppendRange(dst []byte, from, to int64) []byte {
	from, to = max(from, 0), min(to, b.length)
	if from >= to {
		return dst
	}
	dst = slices.Grow(dst, int(to-from))
	chunks := b.chunks
	for from < to {
		key, at := int(from/chunkBytes), int(from%chunkBytes)
		n := int(min(to-from, int64(chunkBytes-at)))
		from += int64(n)
		chunks = seek(chunks, key)
		present := len(chunks) > 0 && int(chunks[0].key) <= key
		if present && chunks[0].form == dense && at+n <= len(chunks[0].data) {
			dst = append(dst, chunks[0].data[at:at+n]...)
			continue
		}
		dst = append(dst, make([]byte, n)...)
		if present {
			chunks[0].readInto(dst[len(dst)-n:], at)
		}
	}
	return dst
}

// WriteAt overwrites the bytes from offset on with data, growing the value to
// hold them. Writing nothing does not grow it.
func (b *Bitmap) WriteAt(offset int64, data []byte) {
	if len(data) == 0 {
		return
	}
	b.Grow(offset + int64(len(data)))
	e := b.edit()
	for len(data) > 0 {
		key, at := int(offset/chunkBytes), int(offset%chunkBytes)
		part := data[:min(len(data), chunkBytes-at)]
		c := e.get(key)
		c.write(at, part, borderFor(b.length))
		e.put(c)
		offset, data = offset+int64(len(part)), data[len(part):]
	}
	e.finish()
}

func (c *chunk) write(at int, part []byte, border border) {
	count := kernel.Count(part)
	if at == 0 && len(part) >= c.extent() && (c.form != dense || !c.has(owned)) {
		*c = chunkOfBytes(int(c.key), part, count, border)
		return
	}
	data := c.writableBytes(at + len(part))
	count += c.ones() - kernel.Count(data[at:at+len(part)])
	copy(data[at:], part)
	c.setBytes(data, count, border)
}

// WriteTo writes the plain bytes to w, a chunk at a time.
func (b *Bitmap) WriteTo(w io.Writer) (written int64, err error) {
	var buffer []byte
	for chunks := b.chunks; written < b.length && err == nil; {
		var part []byte
		key := int(written / chunkBytes)
		if chunks = seek(chunks, key); len(chunks) > 0 && chunks[0].isBlockAt(key) {
			part = chunks[0].data
		} else {
			buffer = b.AppendRange(buffer[:0], written, written+chunkBytes)
			part = buffer
		}
		var n int
		n, err = w.Write(part)
		written += int64(n)
	}
	return written, err
}
