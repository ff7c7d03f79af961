package engine

import (
	"context"

	"github.com/ingotdb/ingot/engine/bitmap"
	"github.com/ingotdb/ingot/engine/glob"
	"github.com/ingotdb/ingot/engine/internal/cell"
)

// Item is a key with its value during a Walk. It, and all that it gives, lasts for one visit.
type Item struct {
	Key []byte
	// DeadlineMs is 0 for none.
	DeadlineMs int64
	Type       Type

	value  *value
	fields []field
	digits cell.Digits
}

// Text returns a string's bytes or, if it is stored in chunks, its bitmap.
func (it *Item) Text() (plain []byte, bits *bitmap.Bitmap) { return it.value.Payload, it.value.bits }

// EachField visits a hash's fields until visit fails.
func (it *Item) EachField(visit func(name string, value []byte, deadlineMs int64) error) (err error) {
	it.value.eachField(func(f field) bool {
		err = visit(f.name, f.cell.Value(&it.digits), f.deadline)
		return err == nil
	})
	return err
}

// SharedNames returns a hash's field-set if that names all of its fields, and otherwise nil. Hashes with
// the same field-set give the same slice, which may be kept but not changed.
func (it *Item) SharedNames() []string {
	if it.value.set == nil {
		return nil
	}
	if it.fields = it.value.unpack(it.fields[:0]); len(it.fields) != len(it.value.set.names) {
		return nil
	}
	return it.value.set.names
}

// Cell returns the value of the name at an index of SharedNames, or nil. It lasts until the next call.
func (it *Item) Cell(index int) []byte {
	if c := it.fields[index].cell; c != nil {
		return c.Value(&it.digits)
	}
	return nil
}

// Walk visits the keys that match a pattern, holding no lock meanwhile. Each is whole as of one moment,
// though not all of the same one, and each key that exists throughout is visited once.
func (s *Store) Walk(ctx context.Context, pattern *glob.Pattern, visit func(*Item) error) error {
	var frozen frozenShard
	var item Item
	for number := range dataShards {
		if err := ctx.Err(); err != nil {
			return err
		}
		commit, err := s.viewSwept(number, tending, frozen.capture)
		if err == nil {
			err = commit.Wait(ctx)
		}
		if err == nil {
			err = frozen.each(func(key []byte, v *value) error {
				if !pattern.Match(key) {
					return nil
				}
				item.Key, item.DeadlineMs, item.Type, item.value = key, v.Deadline, typeOf(&v.Record), v
				return visit(&item)
			})
		}
		if err != nil {
			return err
		}
	}
	return nil
}
