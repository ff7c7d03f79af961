package engine

import (
	"math/rand/v2"
	"slices"

	"github.com/ingotdb/ingot/engine/glob"
	"github.com/ingotdb/ingot/engine/internal/table"
	"github.com/ingotdb/ingot/engine/raw"
)

// Parts selects what a listing copies of each field.
type Parts uint8

// The parts of a field.
const (
	Names Parts = 1 << iota
	Values
)

// fieldList copies fields out of the store, until the meter refuses.
type fieldList struct {
	tx     *Tx
	parts  Parts
	fields []Field
	bytes  int
	err    error
}

func (l *fieldList) add(f field) bool {
	var kept Field
	if l.parts&Names != 0 {
		var name []byte
		name, l.err = l.tx.keep(raw.Bytes(f.name))
		kept.Name = raw.String(name)
	}
	if l.parts&Values != 0 && l.err == nil {
		kept.Value, l.err = l.tx.keepCell(f.cell)
	}
	l.fields = append(l.fields, kept)
	l.bytes += len(kept.Name) + len(kept.Value)
	return l.err == nil
}

// HGetAll lists a hash's fields, and applies an expiry to the key. It may use room for its list.
func (tx *Tx) HGetAll(room []Field, key string, parts Parts, keyExpiry Expiry) ([]Field, error) {
	keyDeadline, err := tx.resolve(keyExpiry)
	if err != nil {
		return nil, err
	}
	var h openHash
	if err := tx.openHash(&h, key); err != nil {
		return nil, err
	}
	list := fieldList{tx: tx, parts: parts, fields: room[:0]}
	if large := h.value.fields; large != nil {
		const maxUnmetered = 4096
		list.fields = slices.Grow(list.fields, min(large.Len(), maxUnmetered))
	}
	if !h.value.eachField(list.add) {
		return list.fields[:0], list.err
	}
	return list.fields, h.commit(keyDeadline)
}

// HRandField picks count fields independently or, without repeats, up to count distinct ones. It may
// use room for its list.
func (tx *Tx) HRandField(room []Field, key string, count uint64, repeats bool, parts Parts) ([]Field, error) {
	var h openHash
	if err := tx.openHash(&h, key); err != nil || !h.Exists() || count == 0 {
		return nil, err
	}
	list := fieldList{tx: tx, parts: parts | Names, fields: room[:0]}
	wantsMore := func() bool { return list.err == nil && uint64(len(list.fields)) < count }
	if large := h.value.fields; large != nil && (repeats || count < uint64(large.Len()/3)) {
		var picked map[*byte]bool // by where their cells lie
		if !repeats {
			picked = make(map[*byte]bool, min(count, 1024))
		}
		large.Random(func(name []byte, r *table.Record) bool {
			if !picked[&r.Payload[0]] && list.add(fieldOfRecord(name, r)) && !repeats {
				picked[&r.Payload[0]] = true
			}
			return wantsMore()
		})
		return list.fields, list.err
	}
	all := make([]field, 0, 32)
	h.value.eachField(func(f field) bool { all = append(all, f); return true })
	for len(all) > 0 && wantsMore() {
		if !repeats && count >= uint64(len(all)+len(list.fields)) {
			list.add(all[0]) // All of them are wanted, and keep their order.
			all = all[1:]
			continue
		}
		i := rand.IntN(len(all))
		if list.add(all[i]); !repeats {
			all[i], all = all[len(all)-1], all[:len(all)-1]
		}
	}
	return list.fields, list.err
}

// Page bounds one step of a scan.
type Page struct {
	// Cursor is 0 to start, and then the cursor that the last step returned. It outlasts a restart.
	Cursor uint64
	// Pattern, if not nil, filters the names.
	Pattern *glob.Pattern
	// The step ends once it has looked at Count names or gathered Bytes.
	Count, Bytes int
}

// HScan lists a page of a hash's fields. The cursor is 0 after the last page. Every field that exists
// throughout is listed. A small hash comes whole. It may use room for its list.
func (tx *Tx) HScan(room []Field, key string, page Page, parts Parts) (fields []Field, cursor uint64, err error) {
	var h openHash
	if err := tx.openHash(&h, key); err != nil {
		return nil, 0, err
	}
	list := fieldList{tx: tx, parts: parts | Names, fields: room[:0]}
	add := func(f field) bool { return !page.Pattern.Match(raw.Bytes(f.name)) || list.add(f) }
	if h.value.fields == nil {
		h.value.eachField(add)
		return list.fields, 0, list.err
	}
	seen := 0
	cursor, _ = h.value.fields.Scan(page.Cursor, func(name []byte, r *table.Record) bool {
		seen++
		fits := seen <= page.Count && list.bytes+len(name)+len(r.Payload) <= page.Bytes
		return (fits || seen == 1) && add(fieldOfRecord(name, r))
	})
	return list.fields, cursor, list.err
}
