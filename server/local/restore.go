package local

import (
	"context"
	"fmt"

	"github.com/ingotdb/ingot/engine"
	"github.com/ingotdb/ingot/engine/bitmap"
	pb "github.com/ingotdb/ingot/gen/ingot/v1"
	"github.com/ingotdb/ingot/server/backend"
)

func (l *local) Restore(ctx context.Context, entries []*pb.DumpEntry) (_ backend.Commit, err error) {
	c := l.newCall(ctx, nil, 0)
	var wholes [maxSharedKeys]engine.Whole
	for len(entries) > 0 && err == nil {
		group, keys := entries[:countSharing(entries)], c.keyRoom[:0]
		for i, entry := range group {
			if keys, err = append(keys, string(entry.Key)), fillWhole(&wholes[i], entry); err != nil {
				return pending(c.commit), translate(fmt.Errorf("key %s: %w", backend.Quote(keys[i]), err))
			}
		}
		err = c.transact(keys, true, func() error {
			for i, key := range keys {
				if err := c.tx.Restore(key, wholes[i]); err != nil {
					return fmt.Errorf("key %s: %w", backend.Quote(key), err)
				}
			}
			return nil
		})
		entries = entries[len(group):]
	}
	return pending(c.commit), translate(err)
}

// countSharing tells how many of the first entries share a transaction. A large value, which holds its
// lock for long, goes alone.
func countSharing(entries []*pb.DumpEntry) (count int) {
	const maxSmallBytes = 16 << 10
	for count < min(len(entries), maxSharedKeys) && entries[count].GetBitmap() == nil && entries[count].SizeVT() <= maxSmallBytes {
		count++
	}
	return max(count, 1)
}

// fillWhole uses the list of fields again.
func fillWhole(whole *engine.Whole, entry *pb.DumpEntry) (err error) {
	*whole = engine.Whole{DeadlineMs: entry.DeadlineMs, Plain: entry.GetPlain(), Fields: whole.Fields[:0]}
	switch value := entry.Value.(type) {
	case *pb.DumpEntry_Bitmap:
		whole.Bits, err = bitmap.Decode(value.Bitmap)
	case *pb.DumpEntry_Hash:
		for _, field := range value.Hash.GetFields() {
			whole.Fields = append(whole.Fields, engine.TimedField{Name: field.Name, Value: field.Value, DeadlineMs: field.DeadlineMs})
		}
		if len(whole.Fields) == 0 {
			err = fmt.Errorf("%w: a hash has no fields", engine.ErrInvalid)
		}
	}
	return err
}
