// Package dict gives small numbers to shared values, so that a record can name one in a byte.
package dict

import "slices"

// Dict numbers values from 1 and counts their uses. The zero value is ready.
type Dict[V comparable] struct {
	values []V
	uses   []int
	ids    map[V]uint32
	free   []uint32
	// Runs of one value are the rule, and skip the map.
	recent uint32
}

// Len counts the values in use.
func (d *Dict[V]) Len() int { return len(d.ids) }

// Value returns the value with an id.
func (d *Dict[V]) Value(id uint32) V { return d.values[id-1] }

// Values returns a copy of the values, each at its id less one.
func (d *Dict[V]) Values() []V { return slices.Clone(d.values) }

// Use counts another use of a value and returns its id, or 0 if it is not present.
func (d *Dict[V]) Use(value V) uint32 {
	if d.recent == 0 || d.values[d.recent-1] != value {
		id := d.ids[value]
		if id == 0 {
			return 0
		}
		d.recent = id
	}
	d.uses[d.recent-1]++
	return d.recent
}

// Add numbers a value that is not present, with one use.
func (d *Dict[V]) Add(value V) uint32 {
	if d.uses == nil {
		// A whole cache line, or the counts of shards that two cores are filling would share one.
		d.uses = make([]int, 0, 8)
	}
	var id uint32
	if last := len(d.free) - 1; last >= 0 {
		id, d.free = d.free[last], d.free[:last]
		d.values[id-1], d.uses[id-1] = value, 1
	} else {
		d.values, d.uses = append(d.values, value), append(d.uses, 1)
		id = uint32(len(d.values))
	}
	if d.ids == nil {
		d.ids = map[V]uint32{}
	}
	d.ids[value] = id
	return id
}

// Drop ends one use, and reports whether it was the value's last.
func (d *Dict[V]) Drop(id uint32) (last bool) {
	if d.uses[id-1]--; d.uses[id-1] > 0 {
		return false
	}
	var none V
	delete(d.ids, d.values[id-1])
	d.values[id-1], d.free, d.recent = none, append(d.free, id), 0
	if len(d.ids) == 0 {
		*d = Dict[V]{}
	}
	return true
}
