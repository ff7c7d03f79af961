package engine

import (
	"slices"

	"github.com/ingotdb/ingot/engine/internal/cell"
)

// RowReader reads the same fields of many hashes. It finds the names in a field-set once, not once a
// hash. It is for one goroutine at a time, in any number of transactions.
type RowReader struct {
	names []string
	// positions are those of the names in set, or -1.
	set       *fieldSet
	positions []int
	// stored has room for a row's cells, up to the last that is wanted if the set has all the names.
	stored []cell.Cell
	hasAll bool
	values [][]byte
	digits []cell.Digits
}

// NewRowReader returns a reader of the named fields.
func NewRowReader(names []string) *RowReader {
	count := len(names)
	return &RowReader{names: names, positions: make([]int, count), values: make([][]byte, count), digits: make([]cell.Digits, count)}
}

// Read returns a hash's values, nil for a missing field. They may lie in the store: the caller must copy
// them before the transaction does anything else. The meter has been asked for that copy.
func (r *RowReader) Read(tx *Tx, key string) (values [][]byte, exists bool, err error) {
	var p place
	tx.locate(&p, key)
	if p.Kind != kindPacked || p.Tag == 0 || !r.split(p.shard.fieldSets.Value(p.Tag), p.Payload) {
		return tx.HGetEx(r.values[:0], key, r.names, Expiry{})
	}
	const bytesPerValue = 16
	size := bytesPerValue * len(r.names)
	for i, position := range r.positions {
		if r.values[i] = nil; position >= 0 && r.stored[position] != nil {
			r.values[i] = r.stored[position].Value(&r.digits[i])
			size += len(r.values[i])
		}
	}
	return r.values, true, tx.take(size)
}

// split finds the cells of a row, and reports whether no other field of it can be wanted.
func (r *RowReader) split(set *fieldSet, payload []byte) bool {
	if set != r.set {
		needed := 0
		for i, name := range r.names {
			r.positions[i] = set.position(name)
			needed = max(needed, r.positions[i]+1)
		}
		if r.hasAll = !slices.Contains(r.positions, -1); !r.hasAll {
			needed = len(set.names)
		}
		r.set, r.stored = set, slices.Grow(r.stored[:0], needed)[:needed]
	}
	for i := range r.stored {
		r.stored[i], _, payload = cell.Cut(payload)
	}
	return r.hasAll || len(payload) == 0
}
