package engine

import (
	"encoding/binary"
	"slices"

	"github.com/ingotdb/ingot/engine/internal/cell"
	"github.com/ingotdb/ingot/engine/internal/table"
	"github.com/ingotdb/ingot/engine/raw"
)

// A packed hash's payload is one cell for each name of its field-set, if it has one, and then pairs of
// name and cell for its other fields. A hash becomes a table, for good, when a change takes it past
// these limits, because every change to a packed hash rewrites all of it.
const (
	maxOwnFields   = 128
	maxOwnBytes    = 8000
	maxPackedBytes = 32 << 10
)

// field is a hash field. Its name and cell point into the hash, or into the command that sets it.
type field struct {
	name     string
	cell     cell.Cell // nil when absent
	deadline int64
}

func (f *field) appendPair(dst []byte) []byte {
	return cell.Append(appendName(dst, f.name), f.cell, f.deadline)
}

func cutPair(data []byte) (f field, rest []byte) {
	f.name, rest = cutName(data)
	f.cell, f.deadline, rest = cell.Cut(rest)
	return f, rest
}

func fieldOfRecord(name []byte, r *table.Record) field {
	return field{name: raw.String(name), cell: r.Payload, deadline: r.Deadline}
}

func (v *value) sharedNames() []string {
	if v.set == nil {
		return nil
	}
	return v.set.names
}

// unpack appends a packed hash's fields to dst, with the absent ones of its field-set.
func (v *value) unpack(dst []field) []field {
	rest := v.Payload
	for _, name := range v.sharedNames() {
		f := field{name: name}
		f.cell, f.deadline, rest = cell.Cut(rest)
		dst = append(dst, f)
	}
	for len(rest) > 0 {
		var f field
		f, rest = cutPair(rest)
		dst = append(dst, f)
	}
	return dst
}

// find returns a field of a packed hash, and where in the payload its cell ends.
func (v *value) find(name string) (f field, end int) {
	rest := v.Payload
	if v.set != nil {
		position := v.set.position(name)
		for i := range v.set.names {
			if f.cell, f.deadline, rest = cell.Cut(rest); i == position {
				f.name = name
				return f, len(v.Payload) - len(rest)
			}
		}
	}
	for len(rest) > 0 {
		if f, rest = cutPair(rest); f.name == name {
			return f, len(v.Payload) - len(rest)
		}
	}
	return field{name: name}, 0
}

// eachField visits the fields that a hash has, and reports whether it got to the end.
func (v *value) eachField(visit func(field) bool) bool {
	if v.Kind == kindTable {
		view := v.frozenFields
		if view == nil {
			view = v.fields.View()
		}
		return view.Each(func(name []byte, r *table.Record) bool { return visit(fieldOfRecord(name, r)) })
	}
	var f field
	rest := v.Payload
	for _, f.name = range v.sharedNames() {
		if f.cell, f.deadline, rest = cell.Cut(rest); f.cell != nil && !visit(f) {
			return false
		}
	}
	for len(rest) > 0 {
		if f, rest = cutPair(rest); !visit(f) {
			return false
		}
	}
	return true
}

func (v *value) countFields() (count int) {
	if v.fields != nil {
		return v.fields.Len()
	}
	var c cell.Cell
	rest := v.Payload
	for range v.sharedNames() {
		c, _, rest = cell.Cut(rest)
		count += min(len(c), 1)
	}
	for ; len(rest) > 0; count++ {
		_, rest = cutPair(rest)
	}
	return count
}

// findField returns the index of a name among unpacked fields whose leading names are set's, or -1.
func findField(fields []field, set *fieldSet, name string) int {
	first := 0
	if set != nil {
		if i := set.position(name); i >= 0 {
			return i
		}
		first = len(set.names)
	}
	for i := first; i < len(fields); i++ {
		if fields[i].name == name {
			return i
		}
	}
	return -1
}

// packScratch is memory that a shard reuses while it rewrites a record.
type packScratch struct {
	fields            []field
	payload, identity []byte
}

func (s *packScratch) copyOf(payload []byte) []byte { return append(s.payload[:0], payload...) }

// applyFields applies an opFields.
func (p *place) applyFields(pairs []byte) {
	v := p.value()
	if v.fields != nil {
		p.applyFieldsToTable(v.fields, pairs)
		return
	}
	if p.spliceFields(&v, pairs) {
		return
	}
	scratch := &p.shard.scratch
	fields := v.unpack(scratch.fields[:0])
	defer func() {
		// The fields point into requests and slabs, which must not be kept alive from here.
		clear(fields)
		if scratch.fields = fields; cap(fields) > 2*maxOwnFields {
			scratch.fields = nil
		}
	}()
	var base *fieldSet
	declared := 0
	if v.set != nil {
		base, declared = v.set.base, v.set.declared
	}
	for len(pairs) > 0 && len(fields)-declared <= maxOwnFields {
		var f field
		f, pairs = cutPair(pairs)
		switch i := findField(fields, base, f.name); {
		case i >= declared && f.cell == nil:
			copy(fields[i:], fields[i+1:])
			fields[len(fields)-1] = field{}
			fields = fields[:len(fields)-1]
		case i >= 0:
			fields[i] = f
		case f.cell != nil:
			fields = append(fields, f)
		}
	}
	present, cellBytes, ownBytes := 0, 0, 0
	for i := range fields {
		cellBytes += len(fields[i].cell)
		present += min(len(fields[i].cell), 1)
		if i >= declared {
			ownBytes += len(fields[i].name) + len(fields[i].cell)
		}
	}
	switch {
	case len(fields)-declared > maxOwnFields || ownBytes > maxOwnBytes || cellBytes > maxPackedBytes:
		large := table.New(p.shard.store.seed, nil)
		for i := range fields {
			putField(large, &fields[i])
		}
		p.applyFieldsToTable(large, pairs)
	case present == 0:
		p.remove()
	default:
		p.pack(fields, v.set)
	}
}

// spliceFields is the short way for the usual change to a small hash: new values for a few fields that it
// has, with the same deadlines. It reports whether that was the case.
func (p *place) spliceFields(v *value, pairs []byte) bool {
	const maxPairs = 4
	if !p.Exists() || len(pairs) == 0 || len(v.Payload)+len(pairs) > maxOwnBytes {
		return false
	}
	edited := *v
	edited.Payload = p.shard.scratch.copyOf(v.Payload)
	for range maxPairs {
		var f field
		f, pairs = cutPair(pairs)
		old, end := edited.find(f.name)
		if f.cell == nil || old.cell == nil || old.deadline != f.deadline {
			break
		}
		if edited.Payload = slices.Replace(edited.Payload, end-len(old.cell), end, f.cell...); len(pairs) == 0 {
			p.update(&edited.Record)
			p.shard.scratch.payload = edited.Payload
			return true
		}
	}
	return false
}

// pack stores fields under the field-set that fits them best.
func (p *place) pack(fields []field, old *fieldSet) {
	set := old
	if !hasNames(fields, old) {
		declared := 0
		if old != nil {
			set, declared = old.base, old.declared
		}
		if len(fields) > declared {
			if learned := p.learnNames(fields, declared); learned != nil {
				defer p.shard.store.fieldSets.release(learned)
				set = learned
			}
		}
	}
	record := table.Record{Kind: kindPacked, Tag: p.shard.useFieldSet(set), Deadline: p.Deadline, Payload: p.shard.scratch.payload[:0]}
	for i := range fields {
		f := &fields[i]
		if set == nil || i >= len(set.names) {
			record.Payload = appendName(record.Payload, f.name)
		}
		record.Payload = cell.Append(record.Payload, f.cell, f.deadline)
		record.FieldDeadline = table.Earlier(record.FieldDeadline, f.deadline)
	}
	p.replace(&record)
	p.shard.scratch.payload = record.Payload
}

func hasNames(fields []field, set *fieldSet) bool {
	if set == nil || len(fields) != len(set.names) {
		return false
	}
	for i := set.declared; i < len(fields); i++ {
		if fields[i].name != set.names[i] {
			return false
		}
	}
	return true
}

func (p *place) learnNames(fields []field, declared int) *fieldSet {
	identity := binary.AppendUvarint(p.shard.scratch.identity[:0], uint64(declared))
	for i := range fields {
		if identity = appendName(identity, fields[i].name); len(identity) > maxOwnBytes {
			return nil
		}
	}
	p.shard.scratch.identity = identity
	return p.shard.store.fieldSets.learn(identity, p.hash)
}

func putField(large *table.Table, f *field) {
	var entry table.Entry
	name := raw.Bytes(f.name)
	hash := large.Hash(name)
	large.Find(hash, name, &entry)
	if f.cell != nil {
		large.Put(hash, name, &entry, &table.Record{Payload: f.cell, Deadline: f.deadline})
	} else if entry.Exists() {
		large.Remove(hash, name, &entry)
	}
}

// applyFieldsToTable applies pairs to the key's table, or to the one that its packed fields moved to.
func (p *place) applyFieldsToTable(large *table.Table, pairs []byte) {
	changes := 1
	for ; len(pairs) > 0; changes++ {
		var f field
		f, pairs = cutPair(pairs)
		putField(large, &f)
	}
	large.Tidy(table.Lazily, changes)
	record := table.Record{Kind: kindTable, Tag: p.Tag, Deadline: p.Deadline, FieldDeadline: large.Due()}
	switch {
	case large.Len() == 0:
		p.remove()
	case p.Kind == kindTable:
		p.shard.recountObject(p.Tag)
		p.update(&record)
	default:
		record.Tag = p.shard.addObject(object{fields: large})
		p.replace(&record)
	}
}

// eachEffect gives the effects that put a whole value under a key, a large hash in pieces of about
// pieceBytes. Their data lasts until the value changes.
func (v *value) eachEffect(key []byte, pieceBytes int, emit func(effect) error) (err error) {
	whole := effect{key: key, deadline: v.Deadline}
	switch v.Kind {
	case kindInline:
		whole.op, whole.data = opString, v.Payload
	case kindChunked:
		whole.op, whole.bits = opBitmap, v.bits
	case kindPacked:
		whole.op, whole.data, whole.set, whole.fieldDeadline = opRow, v.Payload, v.set, v.FieldDeadline
	case kindTable:
		var pairs []byte
		if v.fields != nil {
			pairs = make([]byte, 0, min(int(v.fields.DataBytes()), pieceBytes))
		}
		err = emit(effect{op: opDelete, key: key})
		v.eachField(func(f field) bool {
			if len(pairs) >= pieceBytes && err == nil {
				err, pairs = emit(effect{op: opFields, key: key, data: pairs}), nil
			}
			pairs = f.appendPair(pairs)
			return err == nil
		})
		if err == nil {
			err = emit(effect{op: opFields, key: key, data: pairs})
		}
		if whole.op = opDeadline; err != nil {
			return err
		}
	}
	return emit(whole)
}
