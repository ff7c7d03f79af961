package valkey

import (
	"bytes"
	"context"
	"slices"

	"github.com/ingotdb/ingot/engine/bitmap"
	pb "github.com/ingotdb/ingot/gen/ingot/v1"
	"github.com/ingotdb/ingot/server/backend"
)

// pieceBytes is how much of a long string one command writes.
const pieceBytes = 16 << 10

// difference returns the commands that turn a key's value into another. Nil is no value. With nothing
// before, the commands replace whatever the key holds.
func difference(ctx context.Context, key string, before, after *pb.DumpEntry) (commands []command, err error) {
	switch {
	case after == nil && before == nil:
		return nil, nil
	case after == nil:
		return []command{{"UNLINK", key}}, nil
	case after.GetHash() != nil:
		if before.GetHash() == nil || isPartial(before) && !isPartial(after) {
			before, commands = nil, []command{{"UNLINK", key}}
		}
		commands = append(commands, fieldDifference(key, before.GetHash().GetFields(), after.GetHash().GetFields())...)
	case isEncoded(after):
		if commands, err = pieceDifference(ctx, key, before, after); err != nil {
			return nil, err
		}
		if len(commands) > 0 && commands[0][0] == "SET" {
			before = nil
		}
	case !isPlain(before) || !bytes.Equal(before.GetPlain(), after.GetPlain()):
		before, commands = nil, []command{{"SET", key, string(after.GetPlain())}}
	}
	switch after.DeadlineMs {
	case before.GetDeadlineMs():
		return commands, nil
	case 0:
		return append(commands, command{"PERSIST", key}), nil
	}
	return append(commands, command{"PEXPIREAT", key, decimal(after.DeadlineMs)}), nil
}

func isPlain(entry *pb.DumpEntry) bool {
	_, ok := entry.GetValue().(*pb.DumpEntry_Plain)
	return ok
}

func isEncoded(entry *pb.DumpEntry) bool {
	_, ok := entry.GetValue().(*pb.DumpEntry_Bitmap)
	return ok
}

// pieceDifference writes only those pieces of a long string that changed, and so no run of zeros.
func pieceDifference(ctx context.Context, key string, before, after *pb.DumpEntry) (commands []command, err error) {
	bits, err := bitmap.Decode(after.GetBitmap())
	if err != nil {
		return nil, backend.Errorf(pb.ErrorReason_ERROR_REASON_DAMAGED_PAYLOAD, "key %s: %v", backend.Quote(key), err)
	}
	var old *bitmap.Bitmap
	if isEncoded(before) {
		if old, err = bitmap.Decode(before.GetBitmap()); err != nil {
			return nil, err
		}
	}
	if old == nil || old.Len() > bits.Len() {
		old, commands = bitmap.New(), []command{{"SET", key, ""}}
	}
	write := func(from int64) {
		commands = append(commands, command{"SETRANGE", key, decimal(from), string(bits.AppendRange(nil, from, from+pieceBytes))})
	}
	if bits.Len() > old.Len() {
		write(bits.Len() - 1) // grows it once
	}
	changed, err := bitmap.Evaluate(ctx, &bitmap.Expr{Op: bitmap.Xor, Operands: []*bitmap.Expr{{Leaf: old}, {Leaf: bits}}})
	for from := int64(0); err == nil; from += pieceBytes {
		next := changed.AppendSetBits(nil, uint64(from)*8, 1)
		if len(next) == 0 {
			break
		}
		from = int64(next[0] / 8)
		write(from)
	}
	return commands, err
}

func sizeOf(commands []command) (size int) {
	for _, c := range commands {
		for _, word := range c {
			size += len(word)
		}
	}
	return size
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
