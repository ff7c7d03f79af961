package bitmap

import (
	"bytes"
	"slices"
)

// Go manages each whole block as a span of its own, which costs more than filling it. So a value that
// is built in one go keeps neighbouring blocks in one allocation, a bundle.
//
// One block would keep all of its bundle alive, uncounted. So a directory holds a bundle whole or not at
// all: an edit that lets go of one block copies the others out, and results copy what they would share.
// A bundle stays within one aligned group of bundleKeys keys, which is how its blocks are found.
const bundleKeys = 8

// A builder collects new chunks in ascending order of key.
type builder struct {
	chunks  []chunk
	settled int // the chunks from here on are in one group, and its bundle is yet to be made
}

func (b *builder) add(c chunk) {
	if b.settled < len(b.chunks) && b.chunks[b.settled].key/bundleKeys != c.key/bundleKeys {
		b.settle()
	}
	b.chunks = appendChunk(b.chunks, c)
}

// addBytes adds plain bytes with count set bits. If it reports that it has borrowed them, they must
// last until settle, or until a chunk of another group has been added.
func (b *builder) addBytes(key int, data []byte, count int, border border) (borrowed bool) {
	if len(data) < chunkBytes || border.bestForm(count, chunkBytes) != dense {
		b.add(chunkOfBytes(key, data, count, border))
		return false
	}
	c := absentChunk(key)
	c.form, c.data, c.count, c.tenure = dense, data, uint16(count), bundled
	b.add(c)
	return true
}

// settle copies what has been borrowed, and returns all the chunks so far.
func (b *builder) settle() []chunk {
	group, blocks := b.chunks[b.settled:], make([][]byte, 0, bundleKeys)
	for i := range group {
		if group[i].has(bundled) {
			blocks = append(blocks, group[i].data)
		}
	}
	bundle := bytes.Join(blocks, nil)
	for i := range group {
		if c := &group[i]; c.has(bundled) {
			c.data, bundle = bundle[:chunkBytes:chunkBytes], bundle[chunkBytes:]
			c.tenure |= owned
		}
	}
	b.settled = len(b.chunks)
	return b.chunks
}

// assemble makes a value of settled chunks. It may reuse the first part.
func assemble(length int64, parts ...[]chunk) *Bitmap {
	b, entries := &Bitmap{length: length}, 0
	for _, part := range parts {
		entries += len(part)
	}
	if entries > 0 {
		b.chunks = slices.Grow(parts[0][:0], entries)
	}
	for _, part := range parts {
		for _, c := range part {
			b.push(c)
		}
	}
	return b.trim()
}

// unbundle gives their own memory to the blocks that may share a bundle with the one at key, which is
// about to be replaced. The directory must not be shared.
func (b *Bitmap) unbundle(key uint16) {
	chunks := seek(b.chunks, int(key/bundleKeys*bundleKeys))
	for i := 0; i < len(chunks) && chunks[i].key/bundleKeys <= key/bundleKeys; i++ {
		if c := &chunks[i]; c.key == key {
			c.tenure &^= bundled
		} else if c.has(bundled) {
			c.data, c.tenure = bytes.Clone(c.data), owned
		}
	}
}
