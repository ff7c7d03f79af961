package engine

import (
	"sync"
	"sync/atomic"

	"github.com/ingotdb/ingot/engine/bitmap"
	"github.com/ingotdb/ingot/engine/internal/dict"
	"github.com/ingotdb/ingot/engine/internal/table"
	"github.com/ingotdb/ingot/engine/internal/wal"
)

// A key's shard is the lowest byte of its hash. Files are ordered by shard, so this is part of the format.
const (
	dataShards = 256
	// One more shard holds the progress of imports, out of sight of commands.
	progressShard = dataShards
	allShards     = dataShards + 1
)

// The kinds of record in a shard's table.
const (
	// kindInline is a short string, in the payload.
	kindInline uint8 = iota
	// kindChunked is a long or sparse string. The tag names an object.
	kindChunked
	// kindPacked is a small hash, in the payload. The tag, if any, names a field-set.
	kindPacked
	// kindTable is a large hash. The tag names an object.
	kindTable
)

func isHash(r *table.Record) bool { return r.Kind >= kindPacked }

// object is a value too large for a record. Exactly one of the pointers is set.
type object struct {
	bits *bitmap.Bitmap
	// fields maps each name to its cell and deadline.
	fields *table.Table
	// countedBytes is its share of the shard's objectBytes.
	countedBytes int64
}

func (o *object) memoryBytes() int64 {
	const fieldsOverhead = 512
	if o.bits != nil {
		return o.bits.MemoryBytes()
	}
	return o.fields.MemoryBytes() + fieldsOverhead
}

// shard is one lock's worth of keys.
type shard struct {
	store *Store

	mu          sync.RWMutex
	keys        table.Table
	fieldSets   dict.Dict[*fieldSet]
	objects     []object // by tag, less one
	freeObjects []uint32
	objectBytes int64
	// lastWrite is the position of the last record that changed the shard, and lastExpiry of the last
	// that removed something expired.
	lastWrite, lastExpiry wal.Position
	// effects counts those applied since settle, which tidies in proportion.
	effects int
	// reportedBytes is the shard's share of the store's memoryBytes.
	reportedBytes int64
	scratch       packScratch

	// published is what can be read without the lock, as of the last settle.
	published struct {
		keys, dataBytes, dueMs atomic.Int64
	}
}

// value is a record with what its tag refers to.
type value struct {
	table.Record
	set  *fieldSet
	bits *bitmap.Bitmap
	// Of a large hash, a live value has fields and a frozen one has frozenFields.
	fields       *table.Table
	frozenFields *table.View
}

func (sh *shard) valueOf(r *table.Record) value {
	v := value{Record: *r}
	switch {
	case r.Tag == 0:
	case r.Kind == kindPacked:
		v.set = sh.fieldSets.Value(r.Tag)
	default:
		v.bits, v.fields = sh.objects[r.Tag-1].bits, sh.objects[r.Tag-1].fields
	}
	return v
}

// useFieldSet counts one more row with a set, which may be nil, and returns the tag for it.
func (sh *shard) useFieldSet(set *fieldSet) uint32 {
	if set == nil {
		return 0
	}
	if tag := sh.fieldSets.Use(set); tag != 0 {
		return tag
	}
	sh.store.fieldSets.retain(set)
	return sh.fieldSets.Add(set)
}

func (sh *shard) addObject(o object) (tag uint32) {
	if last := len(sh.freeObjects) - 1; last >= 0 {
		tag, sh.freeObjects = sh.freeObjects[last], sh.freeObjects[:last]
		sh.objects[tag-1] = o
	} else {
		sh.objects = append(sh.objects, o)
		tag = uint32(len(sh.objects))
	}
	sh.recountObject(tag)
	return tag
}

func (sh *shard) recountObject(tag uint32) {
	o := &sh.objects[tag-1]
	size := o.memoryBytes()
	sh.objectBytes += size - o.countedBytes
	o.countedBytes = size
}

// release drops what a record that is going away refers to.
func (sh *shard) release(r *table.Record) {
	switch {
	case r.Tag == 0:
	case r.Kind == kindPacked:
		if set := sh.fieldSets.Value(r.Tag); sh.fieldSets.Drop(r.Tag) {
			sh.store.fieldSets.release(set)
		}
	default:
		sh.objectBytes -= sh.objects[r.Tag-1].countedBytes
		sh.objects[r.Tag-1] = object{}
		if sh.freeObjects = append(sh.freeObjects, r.Tag); len(sh.freeObjects) == len(sh.objects) {
			sh.objects, sh.freeObjects = nil, nil
		}
	}
}

func (sh *shard) clear() {
	for _, set := range sh.fieldSets.Values() {
		if set != nil {
			sh.store.fieldSets.release(set)
		}
	}
	sh.keys.Clear()
	sh.fieldSets, sh.objects, sh.freeObjects, sh.objectBytes = dict.Dict[*fieldSet]{}, nil, nil, 0
}

// settle follows changes, before the lock is released: it reclaims dead space and publishes the counts.
func (sh *shard) settle() {
	sh.keys.Tidy(table.Lazily, 2+sh.effects)
	sh.effects = 0
	sh.publish()
}

func (sh *shard) publish() {
	if size := sh.keys.MemoryBytes() + sh.objectBytes; size != sh.reportedBytes {
		sh.store.memoryBytes.Add(size - sh.reportedBytes)
		sh.reportedBytes = size
	}
	sh.published.dataBytes.Store(sh.keys.DataBytes() + sh.objectBytes)
	sh.store.census.addKeys(sh.recount())
	if dueMs, before := sh.keys.Due(), sh.published.dueMs.Load(); dueMs != before {
		if sh.published.dueMs.Store(dueMs); sh.holdsData() && table.Earlier(dueMs, before) == dueMs {
			sh.store.census.noteDue(dueMs)
		}
	}
}

// recount publishes the number of keys, and returns what the caller must add to the census.
func (sh *shard) recount() (added int64) {
	if added = int64(sh.keys.Len()) - sh.published.keys.Load(); added != 0 {
		sh.published.keys.Add(added)
	}
	if !sh.holdsData() {
		return 0
	}
	return added
}

func (sh *shard) holdsData() bool { return sh != &sh.store.shards[progressShard] }
