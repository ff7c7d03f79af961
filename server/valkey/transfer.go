package valkey

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/zeebo/xxh3"

	pb "github.com/ingotdb/ingot/gen/ingot/v1"
	"github.com/ingotdb/ingot/server/backend"
)

const (
	// smallValueBytes is the largest value that is read in the same pipeline as its neighbours.
	smallValueBytes = 32 << 10
	// groupBytes is about how much of a bulk write goes into one pipeline.
	groupBytes = 8 << 20
	// groupBits keeps one command of a bit import from holding up a server for long.
	groupBits = 8192
	// recentKeys is the least number of keys that a walk remembers.
	recentKeys = 100_000
	// holdsOtherType begins the reason why a list, set or the like is left out.
	holdsOtherType = "it holds a "
)

// Dump implements [backend.Backend].
func (f *front) Dump(ctx context.Context, request *pb.DumpRequest, send func(*pb.DumpResponse) error) error {
	return f.walk(ctx, request.Pattern, "", nil, func(found *pb.DumpResponse) error {
		for omitted := range slices.Chunk(found.Omitted, backend.PageBytes/backend.MaxNameBytes) {
			if err := send(&pb.DumpResponse{Omitted: omitted}); err != nil {
				return err
			}
		}
		return withCopy(ctx, found.Entries, func(copied backend.Backend) error { return copied.Dump(ctx, &pb.DumpRequest{}, send) })
	})
}

// ExportRows implements [backend.Backend].
func (f *front) ExportRows(ctx context.Context, request *pb.ExportRowsRequest, send func(*pb.ExportRowsResponse) error) error {
	return f.walk(ctx, request.Pattern, "hash", request.GetFields(), func(found *pb.DumpResponse) error {
		for _, omitted := range found.Omitted {
			// An export has no way to name what it leaves out. A key that has changed its type is no loss.
			if !strings.HasPrefix(omitted.Reason, holdsOtherType) {
				return backend.Errorf(pb.ErrorReason_ERROR_REASON_LIMIT_EXCEEDED,
					"cannot export key %s: %s; choose the keys or fields to export", backend.Quote(string(omitted.Key)), omitted.Reason)
			}
		}
		hashes := slices.DeleteFunc(found.Entries, func(entry *pb.DumpEntry) bool {
			if hash := entry.GetHash(); hash != nil {
				hash.Fields = slices.DeleteFunc(hash.Fields, func(field *pb.DumpField) bool { return !utf8.Valid(field.Name) })
			}
			return len(entry.GetHash().GetFields()) == 0
		})
		all := &pb.ExportRowsRequest{Fields: request.GetFields(), NamesOnly: request.GetNamesOnly()}
		return withCopy(ctx, hashes, func(copied backend.Backend) error { return copied.ExportRows(ctx, all, send) })
	})
}

// withCopy lends an engine that holds some keys, none of which expire, to cut them into messages.
func withCopy(ctx context.Context, entries []*pb.DumpEntry, use func(backend.Backend) error) error {
	if len(entries) == 0 {
		return nil
	}
	copied, err := openCopy(ctx, entries, 0)
	if err != nil {
		return err
	}
	defer copied.Close()
	return use(copied)
}

// walk visits the keys that match, a few at a time, each once and with its value as of one moment.
// Unless fields is empty it reads only those. It holds no session while it calls visit.
func (f *front) walk(ctx context.Context, pattern *string, typeName string, fields []string, visit func(*pb.DumpResponse) error) error {
	// SCAN repeats keys when a table shrinks, and then only those of the buckets it has just left.
	recent, older := map[xxh3.Uint128]bool{}, map[xxh3.Uint128]bool{}
	for at := (position{}); !at.done; {
		s, err := f.begin(ctx)
		if err != nil {
			return err
		}
		keys, err := s.nextKeys(ctx, &at, pattern, typeName, backend.DefaultScanCount)
		s.close()
		if err != nil {
			return err
		}
		if len(recent) > recentKeys {
			recent, older = map[xxh3.Uint128]bool{}, recent
		}
		var wanted wants
		for _, key := range keys {
			if digest := xxh3.HashString128(key); !recent[digest] && !older[digest] {
				recent[digest] = true
				wanted.add(key, len(fields) == 0, fields...)
			}
		}
		if err := f.visitKeys(ctx, &wanted, visit); err != nil {
			return err
		}
	}
	return nil
}

// visitKeys visits the small values together, and then each large one.
func (f *front) visitKeys(ctx context.Context, wanted *wants, visit func(*pb.DumpResponse) error) error {
	var loads []*unit
	for key := range slices.Chunk(wanted.keys, 1) {
		loads = append(loads, wanted.unit(key, smallValueBytes))
	}
	if err := f.read(ctx, loads...); err != nil {
		return err
	}
	small := &pb.DumpResponse{}
	for _, load := range loads {
		if !load.replies[0].IsNil() {
			addFound(small, load)
		}
	}
	if err := visit(small); err != nil {
		return err
	}
	for _, load := range loads {
		if !load.replies[0].IsNil() {
			continue
		}
		large := wanted.unit(load.keys, maxLoadBytes)
		if err := f.read(ctx, large); err != nil {
			return err
		}
		if err := visit(addFound(&pb.DumpResponse{}, large)); err != nil {
			return err
		}
	}
	return nil
}

// addFound adds what a load read, or why it cannot be carried. It adds nothing for a key that has gone.
func addFound(found *pb.DumpResponse, load *unit) *pb.DumpResponse {
	key := load.keys[0]
	omit := func(reason string) *pb.DumpResponse {
		found.Omitted = append(found.Omitted, &pb.OmittedKey{Key: []byte(key[:min(len(key), backend.MaxNameBytes)]), Reason: reason})
		return found
	}
	if load.replies[0].IsNil() {
		return omit(fmt.Sprintf("it takes more than %d MiB", maxLoadBytes>>20))
	}
	tooLong := func(field *pb.DumpField) bool { return len(field.Name) > backend.MaxNameBytes }
	switch entry, otherType := loadedEntry(key, elements(load.replies[0])[1]); {
	case otherType != "":
		return omit(holdsOtherType + otherType)
	case len(key) > backend.MaxNameBytes || slices.ContainsFunc(entry.GetHash().GetFields(), tooLong):
		return omit("its name, or a field's, is too long")
	case entry != nil:
		found.Entries = append(found.Entries, entry)
	}
	return found
}

// Restore implements [backend.Backend].
func (f *front) Restore(ctx context.Context, entries []*pb.DumpEntry) (backend.Commit, error) {
	s, err := f.begin(ctx)
	if err != nil {
		return nil, err
	}
	for len(entries) > 0 && err == nil {
		var units []*unit
		for size := 0; len(entries) > 0 && size < groupBytes && err == nil; entries = entries[1:] {
			u := &unit{keys: []string{string(entries[0].Key)}, writes: true}
			u.commands, err = difference(ctx, u.keys[0], nil, entries[0])
			units, size = append(units, u), size+sizeOf(u.commands)
		}
		if err == nil {
			err = s.doAll(ctx, units...)
		}
	}
	return s.commit(), err
}

// ImportBits implements [backend.Backend].
func (f *front) ImportBits(ctx context.Context, bits []backend.KeyBits) (changed int64, commit backend.Commit, err error) {
	s, err := f.begin(ctx)
	if err != nil {
		return 0, nil, err
	}
	var units []*unit
	offsets := 0
	flush := func() {
		if err = s.doAll(ctx, units...); err == nil {
			for _, u := range units {
				changed += countChanged(u.replies[0], true)
			}
		}
		units, offsets = nil, 0
	}
	for _, one := range bits {
		for group := range slices.Chunk(one.Offsets, groupBits) {
			units = append(units, singleWrite(setBitsCommand(one.Key, group, true)))
			if offsets += len(group); offsets >= 8*groupBits {
				if flush(); err != nil {
					return changed, s.commit(), err
				}
			}
		}
	}
	flush()
	return changed, s.commit(), err
}
