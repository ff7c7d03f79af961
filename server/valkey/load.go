package valkey

import (
	"crypto/rand"
	"maps"
	"slices"

	"github.com/ingotdb/ingot/engine/bitmap"
	pb "github.com/ingotdb/ingot/gen/ingot/v1"
	"github.com/ingotdb/ingot/server/backend"
)

// maxLoadBytes bounds the whole values that one step reads or writes. It is under the servers' stock
// client-query-buffer-limit, and over the longest string.
const maxLoadBytes = 768 << 20

// unread stands in a copy for what was not loaded: it is the value of a string, or the name of one
// field that takes the place of all the others. No caller can guess it.
var unread = []byte("unread:" + rand.Text())

// wants is how much of each key some operations look at.
type wants struct {
	keys  []string
	byKey map[string]*want
}

// want always covers a key's type and deadline.
type want struct {
	whole   bool
	fields  map[string]struct{}
	written bool
}

func (w *wants) add(key string, whole bool, fields ...string) *want {
	one := w.byKey[key]
	if one == nil {
		if w.byKey == nil {
			w.byKey = map[string]*want{}
		}
		one = &want{fields: map[string]struct{}{}}
		w.keys, w.byKey[key] = append(w.keys, key), one
	}
	one.whole = one.whole || whole
	for _, field := range fields {
		one.fields[field] = struct{}{}
	}
	return one
}

func (w *wants) addGuards(guards []*pb.Guard) {
	for _, guard := range guards {
		if _, onlyExists := guard.GetTest().(*pb.Guard_Exists); guard.Field == nil {
			w.add(guard.GetKey(), !onlyExists)
		} else {
			w.add(guard.GetKey(), false, guard.GetField())
		}
	}
}

func (w *wants) addOperations(operations ...*pb.Operation) {
	for _, operation := range operations {
		keys, traits := backend.Classify(operation, nil)
		whole, fields := looksAt(operation)
		for _, key := range keys {
			one := w.add(key, whole, fields...)
			one.written = one.written || traits.Writes()
		}
	}
}

// looksAt tells what an operation needs of its keys. Whole values are always enough.
func looksAt(operation *pb.Operation) (whole bool, fields []string) {
	switch kind := operation.GetKind().(type) {
	case *pb.Operation_HSet:
		return false, fieldNames(kind.HSet.GetFields())
	case *pb.Operation_HGet:
		return false, []string{kind.HGet.GetField()}
	case *pb.Operation_HExists:
		return false, []string{kind.HExists.GetField()}
	case *pb.Operation_HStrLen:
		return false, []string{kind.HStrLen.GetField()}
	case *pb.Operation_HIncrBy:
		return false, []string{kind.HIncrBy.GetField()}
	case *pb.Operation_HIncrByFloat:
		return false, []string{kind.HIncrByFloat.GetField()}
	case *pb.Operation_HMGet:
		return false, kind.HMGet.GetFields()
	case *pb.Operation_HGetEx:
		return false, kind.HGetEx.GetFields()
	case *pb.Operation_HGetDel:
		return false, kind.HGetDel.GetFields()
	case *pb.Operation_HDel:
		return false, kind.HDel.GetFields()
	case *pb.Operation_HExpire:
		return false, kind.HExpire.GetFields()
	case *pb.Operation_HTtl:
		return false, kind.HTtl.GetFields()
	case *pb.Operation_HPersist:
		return false, kind.HPersist.GetFields()
	case *pb.Operation_GetRows:
		return false, kind.GetRows.GetFields()
	case *pb.Operation_Set:
		return readsOldValue(kind.Set), nil
	case *pb.Operation_MSet, *pb.Operation_SetRoaring, *pb.Operation_DelKeys, *pb.Operation_Exists,
		*pb.Operation_KeyType, *pb.Operation_Expire, *pb.Operation_Ttl, *pb.Operation_Persist:
		return false, nil
	}
	return true, nil
}

// unit reads some of the wanted keys with load.lua.
func (w *wants) unit(keys []string, budgetBytes int) *unit {
	load := slices.Concat(command{"EVALSHA", loadScript, decimal(len(keys))}, keys, command{decimal(budgetBytes)})
	for _, key := range keys {
		if one := w.byKey[key]; one.whole {
			load = append(load, "-1")
		} else {
			load = slices.AppendSeq(append(load, decimal(len(one.fields))), maps.Keys(one.fields))
		}
	}
	return &unit{keys: keys, commands: []command{load}}
}

// loadedEntry reads what load.lua says of one key. It gives an entry for a string or a hash, the
// name of any other type, and neither for a missing key.
func loadedEntry(key string, loaded reply) (entry *pb.DumpEntry, otherType string) {
	parts := elements(loaded)
	kind, partial, content := text(parts[0]), integer(parts[2]) == 1, parts[3]
	entry = &pb.DumpEntry{Key: []byte(key), DeadlineMs: integer(parts[1])}
	switch {
	case kind == "string" && partial:
		entry.Value = &pb.DumpEntry_Plain{Plain: unread}
	case kind == "string" && content.IsArray():
		if integer(elements(content)[0]) > bitmap.MaxBytes {
			return nil, "string of more than 512 MiB"
		}
		pieces, bits := elements(content), bitmap.New()
		bits.Grow(integer(pieces[0]))
		for piece := range slices.Chunk(pieces[1:], 2) {
			bits.WriteAt(integer(piece[0]), bytesOf(piece[1]))
		}
		entry.Value = &pb.DumpEntry_Bitmap{Bitmap: bits.AppendEncoded(nil)}
	case kind == "string":
		entry.Value = &pb.DumpEntry_Plain{Plain: bytesOf(content)}
	case kind == "hash":
		hash := &pb.DumpHash{}
		if partial {
			hash.Fields = append(hash.Fields, &pb.DumpField{Name: unread})
		}
		for triple := range slices.Chunk(elements(content), 3) {
			hash.Fields = append(hash.Fields, &pb.DumpField{Name: bytesOf(triple[0]), Value: bytesOf(triple[1]), DeadlineMs: integer(triple[2])})
		}
		if len(hash.Fields) == 0 {
			return nil, "" // its fields have expired, and the server has yet to remove it
		}
		entry.Value = &pb.DumpEntry_Hash{Hash: hash}
	case kind == "none":
		return nil, ""
	default:
		return nil, kind
	}
	return entry, ""
}
