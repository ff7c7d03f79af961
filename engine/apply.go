package engine

import (
	"slices"

	"github.com/ingotdb/ingot/engine/bitmap"
	"github.com/ingotdb/ingot/engine/internal/table"
)

const (
	// A longer string is chunked.
	maxInlineBytes = 8000
	// So is one that a bit command or a gap takes past this length, since it is likely to be sparse.
	maxInlineSparseBytes = 256
)

// place is a key with the search for it. It lasts until the shard next changes.
type place struct {
	table.Entry
	shard  *shard
	number int
	hash   uint64
	key    []byte
}

func (p *place) find() { p.shard.keys.Find(p.hash, p.key, &p.Entry) }

func (p *place) value() value { return p.shard.valueOf(&p.Record) }

// apply makes an effect's change at the place of its key. It is the only way that data changes, live
// and in recovery alike, and it cannot fail. It returns how many bits an opBits changed.
func (p *place) apply(e *effect) (changedBits int) {
	sh := p.shard
	sh.effects++
	switch e.op {
	case opDelete:
		p.remove()
	case opDeadline:
		if p.Exists() {
			record := p.Record
			record.Deadline = e.deadline
			p.update(&record)
		}
	case opString:
		if len(e.data) > maxInlineBytes {
			p.replaceWithBits(bitmap.FromBytes(e.data), e.deadline)
		} else {
			p.replace(&table.Record{Kind: kindInline, Deadline: e.deadline, Payload: e.data})
		}
	case opBitmap:
		if e.bits.Len() > maxInlineSparseBytes {
			p.replaceWithBits(e.bits, e.deadline)
		} else {
			p.replace(&table.Record{Kind: kindInline, Deadline: e.deadline, Payload: e.bits.AppendRange(nil, 0, e.bits.Len())})
		}
	case opRow:
		p.replace(&table.Record{
			Kind: kindPacked, Tag: sh.useFieldSet(e.set), Payload: e.data,
			Deadline: e.deadline, FieldDeadline: e.fieldDeadline,
		})
	case opFields:
		if e.like != nil {
			p.applyFieldsToTable(e.like.Clone(), nil)
		} else {
			p.applyFields(e.data)
		}
	case opPatch:
		p.applyPatch(int64(e.arg), e.data)
	case opBits:
		return p.applyBits(e.offsets, e.arg != 0)
	case opClear:
		sh.clear()
	}
	return 0
}

// replace stores a record whose tag has been acquired, and releases the old one's.
func (p *place) replace(r *table.Record) {
	p.shard.keys.Put(p.hash, p.key, &p.Entry, r)
	p.shard.release(&p.Record)
}

// update stores a record that has the same tag as the old one.
func (p *place) update(r *table.Record) { p.shard.keys.Put(p.hash, p.key, &p.Entry, r) }

func (p *place) remove() {
	if p.Exists() {
		p.shard.keys.Remove(p.hash, p.key, &p.Entry)
		p.shard.release(&p.Record)
	}
}

func (p *place) replaceWithBits(bits *bitmap.Bitmap, deadline int64) {
	p.replace(&table.Record{Kind: kindChunked, Tag: p.shard.addObject(object{bits: bits}), Deadline: deadline})
}

// editBits changes a string in its chunked form.
func (p *place) editBits(edit func(*bitmap.Bitmap)) {
	if p.Kind == kindChunked {
		edit(p.shard.objects[p.Tag-1].bits)
		p.shard.recountObject(p.Tag)
		return
	}
	bits := bitmap.FromBytes(p.Payload)
	edit(bits)
	p.replaceWithBits(bits, p.Deadline)
}

// editInline changes a short string, first padding it to a length.
func (p *place) editInline(length int, edit func([]byte)) {
	text := p.shard.scratch.copyOf(p.Payload)
	text = append(text, make([]byte, max(length-len(text), 0))...)
	edit(text)
	p.update(&table.Record{Kind: kindInline, Deadline: p.Deadline, Payload: text})
	p.shard.scratch.payload = text
}

func (p *place) applyPatch(offset int64, data []byte) {
	end := offset + int64(len(data))
	leavesGap := offset > int64(len(p.Payload))
	if p.Kind == kindInline && (end <= maxInlineSparseBytes || end <= maxInlineBytes && !leavesGap) {
		p.editInline(int(end), func(text []byte) { copy(text[offset:], data) })
		return
	}
	p.editBits(func(bits *bitmap.Bitmap) {
		bits.Grow(end)
		bits.WriteAt(offset, data)
	})
}

func (p *place) applyBits(offsets []uint32, on bool) (changed int) {
	if p.Kind == kindInline {
		if end := int(slices.Max(offsets)/8) + 1; end <= max(len(p.Payload), maxInlineSparseBytes) {
			p.editInline(end, func(text []byte) {
				for _, offset := range offsets {
					if mask := byte(0x80) >> (offset % 8); (text[offset/8]&mask != 0) != on {
						text[offset/8] ^= mask
						changed++
					}
				}
			})
			return changed
		}
	}
	p.editBits(func(bits *bitmap.Bitmap) { changed = bits.SetBits(offsets, on) })
	return changed
}
