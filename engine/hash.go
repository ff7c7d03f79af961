package engine

import (
	"bytes"
	"iter"
	"strconv"

	"github.com/ingotdb/ingot/engine/internal/cell"
	"github.com/ingotdb/ingot/engine/internal/table"
	"github.com/ingotdb/ingot/engine/number"
	"github.com/ingotdb/ingot/engine/raw"
)

// Field is a hash field with its value.
type Field struct {
	Name  string
	Value []byte
}

// openHash is a hash during one command. Changes gather in it, visible to the rest of the command,
// until commit writes them. A missing key is an empty hash.
type openHash struct {
	place
	tx    *Tx
	value value
	// pending finds the gathered change to a name among tx.pairs. Without it they are searched.
	pending map[string]int
	// reads counts searches of the stored fields. From the second on they are unpacked in tx.fields.
	reads int
	grows bool
}

func (tx *Tx) openHash(h *openHash, key string) error {
	tx.locate(&h.place, key)
	if h.Exists() && !isHash(&h.Record) {
		return ErrWrongType
	}
	h.load(tx)
	return nil
}

func (h *openHash) load(tx *Tx) {
	h.tx, h.value = tx, h.place.value()
	tx.pairs = tx.pairs[:0]
}

// expect prepares for changes to a number of names, among which some may repeat.
func (h *openHash) expect(changes int) {
	const maxSearchedChanges = 12
	if changes > maxSearchedChanges {
		h.pending = make(map[string]int, changes)
	}
}

// walk yields names with their indexes. In a large hash it overlaps the cache misses of finding them.
func (h *openHash) walk(names []string) iter.Seq2[int, string] {
	return func(yield func(int, string) bool) {
		for i, name := range names {
			if large := h.value.fields; large != nil && i%prefetchDistance == 0 && len(names) > 1 {
				prefetchFields(large, names[i:min(i+prefetchDistance, len(names))])
			}
			if !yield(i, name) {
				return
			}
		}
	}
}

func prefetchFields(large *table.Table, names []string) {
	var hashes [prefetchDistance]uint64
	for i, name := range names {
		hashes[i] = large.Hash(raw.Bytes(name))
		large.PrefetchBucket(hashes[i])
	}
	for _, hash := range hashes[:len(names)] {
		large.PrefetchRecord(hash)
	}
}

func (h *openHash) get(name string) field {
	if f, changed := h.gathered(name); changed {
		return f
	}
	if large := h.value.fields; large != nil {
		var entry table.Entry
		large.Find(large.Hash(raw.Bytes(name)), raw.Bytes(name), &entry)
		return field{name: name, cell: entry.Payload, deadline: entry.Deadline}
	}
	switch h.reads++; h.reads {
	case 1:
		f, _ := h.value.find(name)
		return f
	case 2:
		clear(h.tx.fields)
		h.tx.fields = h.value.unpack(h.tx.fields[:0])
	}
	if i := findField(h.tx.fields, h.value.set, name); i >= 0 {
		return h.tx.fields[i]
	}
	return field{name: name}
}

// gathered returns the last change that the command has made to a field.
func (h *openHash) gathered(name string) (last field, changed bool) {
	if h.pending != nil {
		if at, changed := h.pending[name]; changed {
			last, _ = cutPair(h.tx.pairs[at:])
			return last, true
		}
		return last, false
	}
	for rest := h.tx.pairs; len(rest) > 0; {
		var f field
		if f, rest = cutPair(rest); f.name == name {
			last, changed = f, true
		}
	}
	return last, changed
}

func (h *openHash) begin(name string) []byte {
	if h.pending != nil {
		h.pending[name] = len(h.tx.pairs)
	}
	return appendName(h.tx.pairs, name)
}

func (h *openHash) set(name string, value []byte, deadline int64) {
	if deadline == deadlinePassed {
		h.remove(name)
		return
	}
	h.tx.pairs, h.grows = cell.AppendValue(cell.AppendDeadline(h.begin(name), deadline), value), true
}

func (h *openHash) setDeadline(f field, deadline int64) {
	if deadline == deadlinePassed {
		h.remove(f.name)
		return
	}
	h.tx.pairs, h.grows = cell.Append(h.begin(f.name), f.cell, deadline), true
}

func (h *openHash) remove(name string) { h.tx.pairs = cell.AppendNull(h.begin(name)) }

// commit writes the gathered changes, and then gives the key a deadline if it exists.
func (h *openHash) commit(keyDeadline int64) error {
	changes := effect{op: opFields, key: h.key, data: h.tx.pairs, removal: !h.grows}
	if large := h.value.fields; large != nil && h.grows && !large.HasRoom(len(changes.data)) {
		return errHashFull
	}
	var err error
	switch keepsDeadline := keptOr(keyDeadline, h.Deadline) == h.Deadline; {
	case len(changes.data) == 0 && (keepsDeadline || !h.Exists()):
	case len(changes.data) == 0:
		err = h.tx.write(deadlineEffect(h.key, keyDeadline))
	case keepsDeadline:
		_, err = h.tx.writeAt(&h.place, &changes)
	default:
		err = h.tx.write(changes, deadlineEffect(h.key, keyDeadline))
	}
	return err
}

// keepCell copies a field's value out of the store; it is nil for an absent field.
func (tx *Tx) keepCell(c cell.Cell) ([]byte, error) {
	if c == nil {
		return nil, tx.take(0)
	}
	return tx.keep(c.Value(&tx.digits))
}

// HSetOptions are the options of HSet.
type HSetOptions struct {
	// FieldExpiry removes the deadlines of the fields written, by default.
	FieldExpiry Expiry
	// KeyExpiry keeps the key's deadline, by default.
	KeyExpiry Expiry
	// The write happens only if the key exists, if none of the fields does, or if all of them do.
	IfKeyExists, IfFieldsMissing, IfFieldsExist bool
}

// HSet sets fields, and counts the new ones.
func (tx *Tx) HSet(key string, fields []Field, options HSetOptions) (added int, written bool, err error) {
	fieldDeadline, err := tx.resolve(options.FieldExpiry.or(NoDeadline()))
	if err != nil {
		return 0, false, err
	}
	keyDeadline, err := tx.resolve(options.KeyExpiry)
	if err != nil {
		return 0, false, err
	}
	var h openHash
	if err := tx.openHash(&h, key); err != nil || options.IfKeyExists && !h.Exists() {
		return 0, false, err
	}
	if options.IfFieldsMissing || options.IfFieldsExist {
		for _, f := range fields {
			if exists := h.get(f.Name).cell != nil; exists && options.IfFieldsMissing || !exists && options.IfFieldsExist {
				return 0, false, nil
			}
		}
	}
	h.expect(len(fields))
	for _, f := range fields {
		old := h.get(f.Name)
		if old.cell == nil {
			added++
		}
		h.set(f.Name, f.Value, keptOr(fieldDeadline, old.deadline))
	}
	if err := h.commit(keyDeadline); err != nil {
		return 0, false, err
	}
	return added, true, nil
}

// HGet returns a field's value, or nil.
func (tx *Tx) HGet(key, name string) ([]byte, error) {
	var h openHash
	if err := tx.openHash(&h, key); err != nil {
		return nil, err
	}
	return tx.keepCell(h.get(name).cell)
}

// HGetEx appends the values of fields to dst, nil for a missing one, and applies an expiry to them.
// With the zero Expiry it only reads, and with one that has passed it deletes them.
func (tx *Tx) HGetEx(dst [][]byte, key string, names []string, expiry Expiry) (values [][]byte, exists bool, err error) {
	deadline, err := tx.resolve(expiry)
	if err != nil {
		return nil, false, err
	}
	var h openHash
	if err := tx.openHash(&h, key); err != nil {
		return nil, false, err
	}
	if deadline != deadlineKept {
		h.expect(len(names))
	}
	for _, name := range h.walk(names) {
		f := h.get(name)
		value, err := tx.keepCell(f.cell)
		if err != nil {
			return nil, false, err
		}
		if dst = append(dst, value); f.cell != nil && keptOr(deadline, f.deadline) != f.deadline {
			h.setDeadline(f, deadline)
		}
	}
	return dst, h.Exists(), h.commit(deadlineKept)
}

// HDel deletes fields, and counts those that existed.
func (tx *Tx) HDel(key string, names []string) (deleted int, err error) {
	outcomes, err := tx.HExpire(key, names, AfterMs(0), Always)
	for _, outcome := range outcomes {
		if outcome == ExpireDeleted {
			deleted++
		}
	}
	return deleted, err
}

// HLen counts a hash's fields.
func (tx *Tx) HLen(key string) (int, error) {
	var h openHash
	if err := tx.openHash(&h, key); err != nil {
		return 0, err
	}
	return h.value.countFields(), nil
}

// HStrLen returns the length of a field's value.
func (tx *Tx) HStrLen(key, name string) (length int, exists bool, err error) {
	var h openHash
	if err := tx.openHash(&h, key); err != nil {
		return 0, false, err
	}
	var digits cell.Digits
	if c := h.get(name).cell; c != nil {
		return len(c.Value(&digits)), true, nil
	}
	return 0, false, nil
}

// HEquals reports whether a field exists and has a value, without copying it.
func (tx *Tx) HEquals(key, name string, value []byte) (bool, error) {
	var h openHash
	if err := tx.openHash(&h, key); err != nil {
		return false, err
	}
	var digits cell.Digits
	c := h.get(name).cell
	return c != nil && bytes.Equal(c.Value(&digits), value), nil
}

// HIncrBy adds to an integer field, which keeps its deadline.
func (tx *Tx) HIncrBy(key, name string, increment int64, keyExpiry Expiry) (sum int64, err error) {
	err = tx.updateField(key, name, keyExpiry, func(old []byte) (_ []byte, err error) {
		if sum, err = number.ParseInt(old); err == nil {
			sum, err = number.AddInt(sum, increment)
		}
		return strconv.AppendInt(tx.digits[:0], sum, 10), err
	})
	return sum, err
}

// HIncrByFloat adds to a decimal field, which keeps its deadline.
func (tx *Tx) HIncrByFloat(key, name string, increment number.Float, keyExpiry Expiry) (sum string, err error) {
	err = tx.updateField(key, name, keyExpiry, func(old []byte) ([]byte, error) {
		n, err := number.ParseFloat(raw.String(old))
		if err != nil {
			return nil, err
		}
		if n, err = n.Add(increment); err != nil {
			return nil, err
		}
		sum = n.String()
		return raw.Bytes(sum), nil
	})
	return sum, err
}

var zeroText = []byte("0")

// updateField replaces a number, which is 0 if the field is missing.
func (tx *Tx) updateField(key, name string, keyExpiry Expiry, update func(old []byte) ([]byte, error)) error {
	keyDeadline, err := tx.resolve(keyExpiry)
	if err != nil {
		return err
	}
	var h openHash
	if err := tx.openHash(&h, key); err != nil {
		return err
	}
	f, old := h.get(name), zeroText
	if f.cell != nil {
		old = f.cell.Value(&tx.digits)
	}
	updated, err := update(old)
	if err != nil {
		return err
	}
	h.set(name, updated, f.deadline)
	return h.commit(keyDeadline)
}

// HExpire changes the deadlines of fields, left to right. With NoDeadline it is HPERSIST.
func (tx *Tx) HExpire(key string, names []string, expiry Expiry, condition ExpireCondition) ([]ExpireOutcome, error) {
	deadline, err := tx.resolve(expiry)
	if err != nil {
		return nil, err
	}
	var h openHash
	if err := tx.openHash(&h, key); err != nil {
		return nil, err
	}
	h.expect(len(names))
	outcomes := make([]ExpireOutcome, len(names))
	for i, name := range h.walk(names) {
		f := h.get(name)
		if f.cell == nil {
			outcomes[i] = ExpireMissing
		} else if outcomes[i] = condition.judge(f.deadline, deadline); outcomes[i] != ExpireUnchanged && deadline != f.deadline {
			h.setDeadline(f, deadline)
		}
	}
	if err := h.commit(deadlineKept); err != nil {
		return nil, err
	}
	return outcomes, nil
}

// HLifetimes returns the deadlines of fields.
func (tx *Tx) HLifetimes(key string, names []string) ([]Lifetime, error) {
	var h openHash
	if err := tx.openHash(&h, key); err != nil {
		return nil, err
	}
	lifetimes := make([]Lifetime, len(names))
	for i, name := range h.walk(names) {
		f := h.get(name)
		lifetimes[i] = Lifetime{Exists: f.cell != nil, DeadlineMs: f.deadline}
	}
	return lifetimes, nil
}
