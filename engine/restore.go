package engine

import (
	"github.com/ingotdb/ingot/engine/bitmap"
	"github.com/ingotdb/ingot/engine/internal/table"
	"github.com/ingotdb/ingot/engine/raw"
)

// Whole is a complete value to restore: a hash if it has fields, else a bitmap if it has one, else plain.
type Whole struct {
	// DeadlineMs is 0 for none.
	DeadlineMs int64
	Plain      []byte
	// Bits is taken over by the store.
	Bits   *bitmap.Bitmap
	Fields []TimedField
}

func (w *Whole) fieldSizes(yield func(int) bool) {
	for _, f := range w.Fields {
		if !yield(len(f.Name) + len(f.Value)) {
			return
		}
	}
}

// TimedField is a field with its deadline, 0 for none.
type TimedField struct {
	Name, Value []byte
	DeadlineMs  int64
}

// Restore replaces a key of any type with a whole value. What has expired is left out.
func (tx *Tx) Restore(name string, whole Whole) error {
	resolve := func(deadlineMs int64) (int64, error) {
		if deadlineMs == 0 {
			return 0, nil
		}
		return tx.resolve(AtMs(deadlineMs))
	}
	key := raw.Bytes(name)
	deadline, err := resolve(whole.DeadlineMs)
	switch {
	case err != nil:
		return err
	case len(whole.Plain) > MaxStringBytes:
		return errStringTooLong
	case whole.Bits != nil && deadline != deadlinePassed:
		return tx.write(effect{op: opBitmap, key: key, bits: whole.Bits, deadline: deadline})
	case len(whole.Fields) == 0:
		return tx.write(stringEffect(key, whole.Plain, deadline))
	}
	if !table.Fits(whole.fieldSizes) {
		return errHashFull
	}
	h := openHash{tx: tx}
	tx.pairs = tx.pairs[:0]
	for _, f := range whole.Fields {
		fieldDeadline, err := resolve(f.DeadlineMs)
		if err != nil {
			return err
		}
		h.set(raw.String(f.Name), f.Value, fieldDeadline)
	}
	fields := effect{op: opFields, key: key, data: tx.pairs}
	if tx.locate(&h.place, name); h.Exists() || deadline != 0 {
		return tx.write(deadlineEffect(key, deadlinePassed), fields, deadlineEffect(key, deadline))
	}
	_, err = tx.writeAt(&h.place, &fields)
	return err
}
