package server

import (
	"bytes"
	"fmt"
	"reflect"
	"sync/atomic"

	pb "github.com/ingotdb/ingot/gen/ingot/v1"
	"github.com/ingotdb/ingot/proto/fastpb"
	"github.com/ingotdb/ingot/server/backend"
	"github.com/ingotdb/ingot/server/internal/check"
	"github.com/ingotdb/ingot/server/internal/wire"
)

const (
	// maxAssembledBytes bounds the values that are arriving in pieces, over all streams.
	maxAssembledBytes = 2 << 30
	// dumpFieldBytes is about what a decoded field takes besides its name and value.
	dumpFieldBytes = 128
	// maxEncodedBitmapBytes allows for the encoding's headers on the largest string.
	maxEncodedBitmapBytes = backend.MaxStringBytes + backend.MaxStringBytes/64
)

func (s *Server) restore(st *stream) error {
	info, err := s.backend.Info(st.Context())
	if err != nil {
		return err
	}
	pieces := assembler{total: &s.assembledBytes, limitBytes: maxAssembledBytes}
	if stored := info.GetMaxMemoryBytes(); stored > 0 {
		pieces.limitBytes = min(stored, maxAssembledBytes)
	}
	defer pieces.reset()
	var restored uint64
	err = s.load(st, func(message *wire.Message) (backend.Commit, error) {
		var request pb.RestoreRequest
		arena := fastpb.NewArena()
		defer arena.Recycle()
		if err := message.Decode(&request, arena); err != nil {
			return nil, err
		}
		whole := request.Entries[:0]
		for _, piece := range request.Entries {
			entry, err := pieces.add(piece)
			if err != nil {
				return nil, err
			}
			if entry != nil {
				whole = append(whole, entry)
			}
		}
		if len(whole) == 0 {
			return nil, nil
		}
		commit, err := s.backend.Restore(st.Context(), whole)
		if err == nil {
			restored += uint64(len(whole))
			message.Recycle()
		}
		return commit, err
	})
	if err == nil && pieces.entry != nil {
		err = pieces.damaged("is cut short: its last entry continues")
	}
	if err != nil {
		return fmt.Errorf("%w; the first %d keys were restored", err, restored)
	}
	return st.send(&pb.RestoreResponse{Restored: &restored})
}

// assembler joins the entries that continue one another. It copies what it keeps, so that a small
// piece cannot keep a large message alive.
type assembler struct {
	total      *atomic.Int64
	limitBytes int64

	// entry is the first piece of the value under way, or nil. A hash's fields gather in it.
	entry     *pb.DumpEntry
	parts     [][]byte
	partBytes int
	heldBytes int64
}

// add returns a checked, whole entry, or nil if it continues.
func (a *assembler) add(piece *pb.DumpEntry) (*pb.DumpEntry, error) {
	if a.entry == nil && !piece.Continues {
		return piece, check.DumpEntry(piece)
	}
	if a.entry == nil {
		a.entry = &pb.DumpEntry{Key: bytes.Clone(piece.Key), DeadlineMs: piece.DeadlineMs}
		switch piece.Value.(type) {
		case *pb.DumpEntry_Plain:
			a.entry.Value = &pb.DumpEntry_Plain{}
		case *pb.DumpEntry_Bitmap:
			a.entry.Value = &pb.DumpEntry_Bitmap{}
		case *pb.DumpEntry_Hash:
			a.entry.Value = &pb.DumpEntry_Hash{Hash: &pb.DumpHash{}}
		}
	}
	if !bytes.Equal(piece.Key, a.entry.Key) || reflect.TypeOf(piece.Value) != reflect.TypeOf(a.entry.Value) {
		return nil, a.damaged("continues, but the next entry has another key or type")
	}
	if err := a.keep(piece); err != nil || piece.Continues {
		return nil, err
	}
	entry := a.entry
	switch value := entry.Value.(type) {
	case *pb.DumpEntry_Plain:
		value.Plain = bytes.Join(a.parts, nil)
	case *pb.DumpEntry_Bitmap:
		value.Bitmap = bytes.Join(a.parts, nil)
	}
	a.reset()
	return entry, check.DumpEntry(entry)
}

func (a *assembler) keep(piece *pb.DumpEntry) error {
	part, fields, limit := piece.GetPlain(), piece.GetHash().GetFields(), backend.MaxStringBytes
	if part == nil {
		part, limit = piece.GetBitmap(), maxEncodedBitmapBytes
	}
	if a.partBytes += len(part); a.partBytes > limit {
		return backend.Errorf(pb.ErrorReason_ERROR_REASON_LIMIT_EXCEEDED, "key %s is longer than the limit of 512 MiB", backend.Quote(string(a.entry.Key)))
	}
	size := int64(piece.GetHash().SizeVT() + len(part) + (1+len(fields))*dumpFieldBytes)
	a.heldBytes += size
	if a.total.Add(size) > a.limitBytes {
		reason, cause := pb.ErrorReason_ERROR_REASON_NOT_APPLIED, "other restores are using the memory for values in pieces"
		if a.heldBytes > a.limitBytes {
			reason, cause = pb.ErrorReason_ERROR_REASON_LIMIT_EXCEEDED, "it needs more than all the memory for values in pieces"
		}
		return backend.Errorf(reason, "cannot take key %s: %s, whose limit is %d MiB", backend.Quote(string(a.entry.Key)), cause, a.limitBytes>>20)
	}
	a.parts = append(a.parts, bytes.Clone(part))
	for _, field := range fields {
		kept := &pb.DumpField{Name: bytes.Clone(field.Name), Value: bytes.Clone(field.Value), DeadlineMs: field.DeadlineMs}
		a.entry.GetHash().Fields = append(a.entry.GetHash().Fields, kept)
	}
	return nil
}

func (a *assembler) reset() {
	a.total.Add(-a.heldBytes)
	*a = assembler{total: a.total, limitBytes: a.limitBytes}
}

func (a *assembler) damaged(how string) error {
	return backend.Errorf(pb.ErrorReason_ERROR_REASON_DAMAGED_PAYLOAD, "key %s %s", backend.Quote(string(a.entry.Key)), how)
}
