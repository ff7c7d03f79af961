package bitmap

import "slices"

// An editor changes chunks in ascending order of key. A chunk that keeps its
// directory entry is changed in place. The others are set aside and merged in
// one pass by finish, so a batch moves the directory at most once.
type editor struct {
	bitmap  *Bitmap
	rest    []chunk // the directory from the current key on
	pending []chunk
}

func (b *Bitmap) edit() editor {
	if b.shared.Load() {
		b.chunks = slices.Clone(b.chunks)
		for i := range b.chunks {
			b.chunks[i].tenure &^= owned
		}
		b.shared.Store(false)
	}
	return editor{bitmap: b, rest: b.chunks}
}

// get returns the chunk for one key. The caller changes it and passes it to put.
func (e *editor) get(key int) chunk {
	e.rest = seek(e.rest, key)
	switch {
	case len(e.rest) == 0 || int(e.rest[0].key) > key:
		return absentChunk(key)
	case e.rest[0].form == full:
		return fullRun(key, key)
	default:
		return e.rest[0]
	}
}

// put replaces the chunk that get returned last.
func (e *editor) put(c chunk) {
	old := e.get(int(c.key))
	if old.has(bundled) {
		if len(c.data) > 0 && &c.data[0] == &old.data[0] {
			c.tenure |= bundled
		} else {
			e.bitmap.unbundle(c.key)
		}
	}
	e.bitmap.dataBytes += int64(cap(c.data) - cap(old.data))
	switch {
	case old.data != nil && c.data != nil:
		e.rest[0] = c
	case old.form != c.form:
		e.pending = append(e.pending, c)
	}
}

func (e *editor) finish() {
	if len(e.pending) == 0 {
		return
	}
	// The window takes in a neighbour on each side, which a full chunk may join.
	all := e.bitmap.chunks
	from := len(all) - len(seek(all, int(e.pending[0].key)-1))
	to := min(len(all), len(all)-len(seek(all, int(e.pending[len(e.pending)-1].key)+1))+1)

	old := all[from:to]
	merged := make([]chunk, 0, len(old)+len(e.pending)+1)
	for _, c := range e.pending {
		for len(old) > 0 && old[0].last < c.key {
			merged, old = appendChunk(merged, old[0]), old[1:]
		}
		if len(old) > 0 && old[0].key <= c.key {
			if old[0].key < c.key {
				merged = appendChunk(merged, fullRun(int(old[0].key), int(c.key)-1))
			}
			if old[0].last > c.key {
				old[0].key = c.key + 1
			} else {
				old = old[1:]
			}
		}
		merged = appendChunk(merged, c)
	}
	for _, c := range old {
		merged = appendChunk(merged, c)
	}

	all = reserve(all, len(all)-(to-from)+len(merged), maxChunks)
	e.bitmap.chunks = slices.Replace(all, from, to, merged...)
	if len(e.bitmap.chunks) < cap(all)/4 {
		e.bitmap.trim()
	}
}
