package engine

import (
	"github.com/ingotdb/ingot/engine/bitmap"
	"github.com/ingotdb/ingot/engine/raw"
)

// bitsOf returns a string as a bitmap, to be read before anything changes.
func (tx *Tx) bitsOf(s *openString) *bitmap.Bitmap {
	if s.Kind == kindChunked {
		return s.value().bits
	}
	tx.borrowed.Borrow(s.Payload)
	return tx.borrowed
}

// Bitmap returns a string as it is now, in a form that outlasts the transaction, so that long work on it
// holds no lock. It copies no chunks. A missing key gives an empty bitmap.
func (tx *Tx) Bitmap(key string) (bits *bitmap.Bitmap, exists bool, err error) {
	var s openString
	if err := tx.openString(&s, key); err != nil {
		return nil, false, err
	}
	if s.Kind == kindChunked {
		return s.value().bits.Clone(), true, nil
	}
	return bitmap.FromBytes(s.Payload), s.Exists(), nil
}

// PutBitmaps replaces keys of any type with bitmaps, which the store takes over. Nil deletes a key.
func (tx *Tx) PutBitmaps(keys []string, bitmaps []*bitmap.Bitmap) error {
	effects := make([]effect, len(keys))
	for i, key := range keys {
		if effects[i] = (effect{op: opBitmap, key: raw.Bytes(key), bits: bitmaps[i]}); bitmaps[i] == nil {
			effects[i] = deadlineEffect(raw.Bytes(key), deadlinePassed)
		}
	}
	return tx.write(effects...)
}

// GetBits appends the bits at offsets to dst.
func (tx *Tx) GetBits(dst []bool, key string, offsets []uint64) ([]bool, error) {
	var s openString
	if err := tx.openString(&s, key); err != nil {
		return nil, err
	}
	chunked := s.value().bits
	for _, offset := range offsets {
		if chunked != nil {
			dst = append(dst, chunked.Bit(offset))
		} else {
			dst = append(dst, offset/8 < uint64(len(s.Payload)) && s.Payload[offset/8]<<(offset%8)&0x80 != 0)
		}
	}
	return dst, nil
}

// SetBits sets or clears bits, growing the string either way, and counts those that changed.
func (tx *Tx) SetBits(key string, offsets []uint32, on bool) (changed int, err error) {
	var s openString
	if err := tx.openString(&s, key); err != nil || len(offsets) == 0 {
		return 0, err
	}
	e := effect{op: opBits, offsets: offsets}
	if on {
		e.arg = 1
	}
	return tx.writeAt(&s.place, &e)
}

// BitCount counts the set bits in a span.
func (tx *Tx) BitCount(key string, span bitmap.Span) (int64, error) {
	var s openString
	if err := tx.openString(&s, key); err != nil {
		return 0, err
	}
	return tx.bitsOf(&s).Count(span), nil
}

// BitPos returns the offset of the first set or clear bit in a span, or -1.
func (tx *Tx) BitPos(key string, bit bool, span bitmap.Span) (int64, error) {
	var s openString
	switch err := tx.openString(&s, key); {
	case err != nil:
		return 0, err
	case s.Exists():
		return tx.bitsOf(&s).Pos(bit, span), nil
	case bit:
		return -1, nil
	}
	return 0, nil
}

// BitField reads and writes integers at bit offsets, in order.
func (tx *Tx) BitField(key string, ops []bitmap.FieldOp) ([]bitmap.FieldResult, error) {
	var s openString
	if err := tx.openString(&s, key); err != nil {
		return nil, err
	}
	results, patches, length, err := tx.bitsOf(&s).PlanFields(ops)
	if err != nil || length == 0 {
		return results, err
	}
	effects := make([]effect, 0, len(patches)+1)
	if length > s.length() {
		effects = append(effects, effect{op: opPatch, key: s.key, arg: uint64(length)})
	}
	for _, patch := range patches {
		effects = append(effects, effect{op: opPatch, key: s.key, arg: uint64(patch.Offset), data: patch.Data})
	}
	return results, tx.write(effects...)
}
