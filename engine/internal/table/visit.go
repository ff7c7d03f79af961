package table

import (
	"math/rand/v2"
	"slices"

	"github.com/ingotdb/ingot/engine/raw"
)

// Visitor is given a key and its record, both for the length of the call. It must not change the
// table, and returns false to stop.
type Visitor func(key []byte, r *Record) bool

// Due returns a time before which no record is due, or 0 if none has a deadline.
func (t *Table) Due() int64 { return t.due }

// TakeDue returns the keys of records that are due at nowMs, stopping after the block in which it
// reaches limit. The caller must remove or put again every one of them.
//
// Each block knows only its earliest deadline. That costs no memory per key, where a heap or timer
// wheel would cost more than the deadline itself.
func (t *Table) TakeDue(nowMs int64, limit int) (keys [][]byte) {
	var room []byte
	t.due = 0
	for number := range t.blocks {
		b := &t.blocks[number]
		if b.due != 0 && b.due <= nowMs && len(keys) < limit {
			b.due = 0
			t.eachLive(number, func(_ ref, key []byte, r *Record, _ int) {
				if due := r.Due(); due == 0 || due > nowMs {
					b.due = Earlier(b.due, due)
					return
				}
				room = append(room, key...)
				keys = append(keys, room[len(room)-len(key):])
			})
		}
		t.due = Earlier(t.due, b.due)
	}
	return keys
}

// Scan visits keys in the order of their hashes, from cursor on. When visit declines a key, Scan
// returns that key's hash, from which a later call goes on whatever has happened to the table.
func (t *Table) Scan(cursor uint64, visit Visitor) (next uint64, done bool) {
	type candidate struct {
		hash uint64
		at   ref
		key  []byte
	}
	var (
		room   [2 * bucketSlots]candidate
		text   []byte // of the candidates' packed keys
		key    storedKey
		record Record
	)
	for home := t.index.home(cursor); home < t.index.buckets; home++ {
		candidates := room[:0]
		text = text[:0]
		t.prefetchRecords(t.index.bucket(t.index.next(home)))
		for i, left := home, t.index.buckets; left > 0; i, left = t.index.next(i), left-1 {
			b := t.index.bucket(i)
			for slot, tag := range b[:bucketSlots] {
				if tag == 0 {
					continue
				}
				decode(t.at(b.ref(slot)), &key, &record)
				c := candidate{at: b.ref(slot), key: key.plain}
				if start := len(text); key.prefix != 0 {
					text = joinKey(slices.Grow(text, 4*len(keyBuffer{})), t.prefixes.Value(key.prefix), key.number)
					c.key = text[start:]
				}
				if c.hash = t.Hash(c.key); c.hash >= cursor && t.index.home(c.hash) == home {
					at := len(candidates)
					for candidates = append(candidates, c); at > 0 && candidates[at-1].hash > c.hash; at-- {
						candidates[at] = candidates[at-1]
					}
					candidates[at] = c
				}
			}
			if b.overflow() == 0 {
				break
			}
		}
		for _, c := range candidates {
			decode(t.at(c.at), &key, &record)
			if !visit(c.key, &record) {
				return c.hash, false
			}
		}
	}
	return 0, true
}

func (t *Table) prefetchRecords(b *bucket) {
	for slot, tag := range b[:bucketSlots] {
		if tag != 0 {
			raw.Prefetch(&t.at(b.ref(slot))[0])
		}
	}
}

// Random visits keys picked uniformly and independently, until visit declines or the table is empty.
func (t *Table) Random(visit Visitor) {
	var (
		buffer keyBuffer
		key    storedKey
		record Record
	)
	for t.count > 0 {
		pick := rand.IntN(t.index.buckets * bucketSlots)
		b, slot := t.index.bucket(pick/bucketSlots), pick%bucketSlots
		if b[slot] == 0 {
			continue
		}
		decode(t.at(b.ref(slot)), &key, &record)
		if !visit(t.unpack(&key, &buffer), &record) {
			return
		}
	}
}

// View is a table's records as of one moment.
type View struct {
	blocks   [][]byte
	prefixes []string
}

// View returns a view that lasts until the table next changes.
func (t *Table) View() *View {
	view := &View{prefixes: t.prefixes.Values(), blocks: make([][]byte, len(t.blocks))}
	for number := range t.blocks {
		view.blocks[number] = t.blocks[number].data
	}
	return view
}

// Freeze returns a view that later changes leave alone, and that any goroutine may read. Pooled
// blocks are copied into room, which is returned for reuse; others are shared until they change.
func (t *Table) Freeze(room []byte) (*View, []byte) {
	view := t.View()
	room = slices.Grow(room[:0], t.PooledBytes())
	for number := range t.blocks {
		if b := &t.blocks[number]; b.pooled {
			room = append(room, b.data...)
			view.blocks[number] = room[len(room)-len(b.data):]
		} else {
			b.frozen = b.data != nil
		}
	}
	return view, room
}

// PooledBytes is the room that Freeze needs.
func (t *Table) PooledBytes() (size int) {
	for number := range t.blocks {
		if b := &t.blocks[number]; b.pooled {
			size += len(b.data)
		}
	}
	return size
}

// Each visits every record, and reports whether it got to the end.
func (v *View) Each(visit Visitor) bool {
	var (
		buffer keyBuffer
		stored storedKey
		record Record
	)
	for _, data := range v.blocks {
		for len(data) > 0 {
			dead := data[0]&flagDead != 0
			data = data[decode(data, &stored, &record):]
			if dead {
				continue
			}
			key := stored.plain
			if stored.prefix != 0 {
				key = joinKey(buffer[:0], v.prefixes[stored.prefix-1], stored.number)
			}
			if !visit(key, &record) {
				return false
			}
		}
	}
	return true
}
