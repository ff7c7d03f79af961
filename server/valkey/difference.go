package valkey

import (
	"bytes"
	"slices"

	"github.com/ingotdb/ingot/engine/bitmap"
	pb "github.com/ingotdb/ingot/gen/ingot/v1"
	"github.com/ingotdb/ingot/server/backend"
)

// difference returns the commands that turn a key's value into another. Nil is no value, and strings
// are plain. With nothing before, the commands replace whatever the key holds.
func difference(key string, before, after *pb.DumpEntry) (commands []command) {
	switch {
	case after == nil && before == nil:
		return nil
	case after == nil:
		return []command{{"UNLINK", key}}
	case after.GetHash() != nil:
		if before.GetHash() == nil || isPartial(before) && !isPartial(after) {
			before, commands = nil, []command{{"UNLINK", key}}
		}
		commands = append(commands, fieldDifference(key, before.GetHash().GetFields(), after.GetHash().GetFields())...)
	case before == nil || before.GetHash() != nil || !bytes.Equal(before.GetPlain(), after.GetPlain()):
		before, commands = nil, []command{{"SET", key, string(after.GetPlain())}}
	}
	switch after.DeadlineMs {
	case before.GetDeadlineMs():
		return commands
	case 0:
		return append(commands, command{"PERSIST", key})
	}
	return append(commands, command{"PEXPIREAT", key, decimal(after.DeadlineMs)})
}

func isPartial(entry *pb.DumpEntry) bool {
	return slices.ContainsFunc(entry.GetHash().GetFields(), func(f *pb.DumpField) bool { return bytes.Equal(f.Name, unread) })
}

// fieldDifference sets before it removes, so that the hash never vanishes on the way, with its deadline.
func fieldDifference(key string, before, after []*pb.DumpField) (commands []command) {
	old := make(map[string]*pb.DumpField, len(before))
	for _, field := range before {
		old[string(field.Name)] = field
	}
	set, remove := command{"HSET", key}, command{"HDEL", key}
	for _, field := range after {
		name := string(field.Name)
		was := old[name]
		delete(old, name)
		if was == nil || !bytes.Equal(was.Value, field.Value) {
			was, set = nil, append(set, name, string(field.Value))
		}
		switch field.DeadlineMs {
		case was.GetDeadlineMs():
		case 0:
			commands = append(commands, withFields(command{"HPERSIST", key}, name))
		default:
			commands = append(commands, withFields(command{"HPEXPIREAT", key, decimal(field.DeadlineMs)}, name))
		}
	}
	for name := range old {
		remove = append(remove, name)
	}
	if len(set) > 2 {
		commands = slices.Insert(commands, 0, set)
	}
	if len(remove) > 2 {
		commands = append(commands, remove)
	}
	return commands
}

// joinPieces adds the next piece of a dumped value to those before it, if there are any.
func joinPieces(whole, piece *pb.DumpEntry) *pb.DumpEntry {
	switch value := whole.GetValue().(type) {
	case *pb.DumpEntry_Plain:
		value.Plain = append(value.Plain, piece.GetPlain()...)
	case *pb.DumpEntry_Bitmap:
		value.Bitmap = append(value.Bitmap, piece.GetBitmap()...)
	case *pb.DumpEntry_Hash:
		value.Hash.Fields = append(value.Hash.Fields, piece.GetHash().GetFields()...)
	default:
		return piece
	}
	return whole
}

// expandBitmap returns an entry whose string, if it has one, is plain.
func expandBitmap(entry *pb.DumpEntry) (*pb.DumpEntry, error) {
	encoded, ok := entry.GetValue().(*pb.DumpEntry_Bitmap)
	if !ok {
		return entry, nil
	}
	bits, err := bitmap.Decode(encoded.Bitmap)
	if err != nil {
		return nil, backend.Errorf(pb.ErrorReason_ERROR_REASON_DAMAGED_PAYLOAD, "key %s: %v", backend.Quote(string(entry.Key)), err)
	}
	plain := &pb.DumpEntry_Plain{Plain: bits.AppendRange(nil, 0, bits.Len())}
	return &pb.DumpEntry{Key: entry.Key, DeadlineMs: entry.DeadlineMs, Value: plain}, nil
}
