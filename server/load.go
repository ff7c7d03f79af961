package server

import (
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"slices"

	pb "github.com/ingotdb/ingot/gen/ingot/v1"
	"github.com/ingotdb/ingot/proto/fastpb"
	"github.com/ingotdb/ingot/server/backend"
	"github.com/ingotdb/ingot/server/internal/check"
	"github.com/ingotdb/ingot/server/internal/wire"
)

// maxUnsettledCommits is, with maxUnsavedBytes, how far a load may run ahead of the disk.
const maxUnsettledCommits = 4096

// load gives each message of a client stream to apply, and returns once all that was applied is
// durable, whether or not the stream failed.
func (s *Server) load(st *stream, apply func(*wire.Message) (backend.Commit, error)) error {
	stopped, stop := s.stopContext(st.Call)
	defer stop(nil)
	inbox := st.NewInbox(st.schema)
	defer inbox.Close()

	// The older half is waited for when the newer is full, by which time it is usually on disk.
	var older, newer []backend.Commit
	newerBytes := 0
	step := func() error {
		message, err := inbox.Next(stopped)
		if err != nil {
			return err
		}
		defer message.Release()
		newerBytes += len(message.Data)
		commit, err := apply(&message)
		newer = append(newer, commit)
		if err == nil && (len(newer) >= maxUnsettledCommits/2 || newerBytes >= maxUnsavedBytes/2) {
			err = waitAllDurable(st.Context(), older)
			older, newer, newerBytes = newer, older[:0], 0
		}
		return err
	}
	err := step()
	for err == nil {
		err = step()
	}
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return cmp.Or(waitAllDurable(st.Context(), append(older, newer...)), err)
}

func waitAllDurable(ctx context.Context, commits []backend.Commit) error {
	for _, commit := range commits {
		if err := waitDurable(ctx, commit); err != nil {
			return err
		}
	}
	return nil
}

func (s *Server) importBits(st *stream) error {
	var received, changed int64
	var decoder bitsDecoder
	err := s.load(st, func(message *wire.Message) (backend.Commit, error) {
		if err := decoder.decode(message); err != nil {
			return nil, err
		}
		newlySet, commit, err := s.backend.ImportBits(st.Context(), decoder.bits)
		if err == nil {
			received, changed = received+int64(len(decoder.offsets)), changed+newlySet
			message.Recycle()
		}
		return commit, err
	})
	if err != nil {
		return fmt.Errorf("%w; the first %d offsets were applied", err, received)
	}
	return st.send(&pb.ImportBitsResponse{Received: &received, Changed: &changed})
}

// bitsDecoder holds the bits of one message, in memory that serves the next one too.
type bitsDecoder struct {
	bits    []backend.KeyBits
	offsets []uint32
}

func (d *bitsDecoder) decode(message *wire.Message) error {
	var request pb.ImportBitsRequest
	arena := fastpb.NewArena()
	defer arena.Recycle()
	if err := message.Decode(&request, arena); err != nil {
		return err
	}
	total := 0
	for _, bits := range request.Bits {
		if err := check.KeyBits(bits); err != nil {
			return err
		}
		total += len(bits.Offsets) + len(bits.PackedOffsets)/4
	}
	if cap(d.offsets) > backend.PageBytes || cap(d.bits) > backend.PageBytes/16 {
		*d = bitsDecoder{} // one huge message must not cost memory for the rest of the stream
	}
	d.bits, d.offsets = d.bits[:0], slices.Grow(d.offsets[:0], total)
	for _, bits := range request.Bits {
		start := len(d.offsets)
		for _, offset := range bits.Offsets {
			d.offsets = append(d.offsets, uint32(offset))
		}
		for packed := bits.PackedOffsets; len(packed) >= 4; packed = packed[4:] {
			d.offsets = append(d.offsets, binary.LittleEndian.Uint32(packed))
		}
		if len(d.offsets) > start {
			d.bits = append(d.bits, backend.KeyBits{Key: *bits.Key, Offsets: slices.Clip(d.offsets[start:])})
		}
	}
	return nil
}
