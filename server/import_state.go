package server

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"slices"
	"time"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"

	pb "github.com/ingotdb/ingot/gen/ingot/v1"
	"github.com/ingotdb/ingot/server/backend"
)

const maxKeptRejects = 100

type counts struct{ written, skipped, deleted, passedOver, rejected uint64 }

// account is how far an import has got. A copy is a snapshot, since rejects are only ever appended.
type account struct {
	counts
	nextRow uint64
	rejects []*pb.Reject
}

func (a account) summary() *pb.ImportRowsResponse {
	return &pb.ImportRowsResponse{
		Written: &a.written, Skipped: &a.skipped, Deleted: &a.deleted, PassedOver: &a.passedOver,
		Rejected: &a.rejected, Rejects: a.rejects, NextRow: &a.nextRow,
	}
}

// importState is what the backend stores under an import id:
//
//	version (1 byte) | digest of the options (32 bytes) | GetImportResponse
type importState struct {
	account     account
	options     [sha256.Size]byte
	fingerprint string
	baseMs      int64
	finished    bool
}

const importStateVersion = 1

func (s *importState) response() *pb.GetImportResponse {
	return &pb.GetImportResponse{
		Progress:          s.account.summary(),
		SourceFingerprint: s.fingerprint,
		StartedAt:         timestamppb.New(time.UnixMilli(s.baseMs)),
		Finished:          new(s.finished),
	}
}

func (s *importState) encode() ([]byte, error) {
	response, err := s.response().MarshalVT()
	return slices.Concat([]byte{importStateVersion}, s.options[:], response), err
}

func decodeImportState(id string, data []byte) (*importState, error) {
	const headerBytes = 1 + sha256.Size
	if len(data) > 0 && data[0] != importStateVersion {
		return nil, backend.Errorf(pb.ErrorReason_ERROR_REASON_IMPORT_MISMATCH,
			"the progress of import %s has format version %d, and this server reads version %d", backend.Quote(id), data[0], importStateVersion)
	}
	var saved pb.GetImportResponse
	if len(data) < headerBytes || proto.Unmarshal(data[headerBytes:], &saved) != nil ||
		saved.Progress.GetRejected() > 0 && len(saved.Progress.Rejects) == 0 {
		return nil, fmt.Errorf("the stored progress of import %s is damaged", backend.Quote(id))
	}
	p := saved.Progress
	return &importState{
		account: account{
			counts:  counts{p.GetWritten(), p.GetSkipped(), p.GetDeleted(), p.GetPassedOver(), p.GetRejected()},
			nextRow: p.GetNextRow(),
			rejects: p.GetRejects(),
		},
		options:     [sha256.Size]byte(data[1:]),
		fingerprint: saved.SourceFingerprint,
		baseMs:      saved.StartedAt.AsTime().UnixMilli(),
		finished:    saved.GetFinished(),
	}, nil
}

func importMode(options *pb.ImportOptions) pb.ImportMode {
	return cmp.Or(options.Mode, pb.ImportMode_IMPORT_MODE_REPLACE)
}

// digestOptions covers the options that decide what a row does. The digest is stored, so it is taken
// over a spelling of our own: protobuf promises no stable encoding.
func digestOptions(options *pb.ImportOptions) [sha256.Size]byte {
	expiryMs, _ := backend.DeadlineMs(options.KeyExpiry, 0)
	text := fmt.Appendf(nil, "%d %t %d %t %x", importMode(options), options.KeyExpiry.GetAt() != nil, expiryMs,
		options.VersionField != nil, options.GetVersionField())
	byField := func(a, b *pb.FieldTtl) int { return cmp.Compare(a.GetField(), b.GetField()) }
	for _, ttl := range slices.SortedFunc(slices.Values(options.FieldTtls), byField) {
		text = fmt.Appendf(text, " %x=%d", ttl.GetField(), backend.Milliseconds(ttl.Ttl))
	}
	return sha256.Sum256(text)
}

// detach copies options out of the message that they point into. proto.Clone would share the strings.
func detach(options *pb.ImportOptions) (*pb.ImportOptions, error) {
	encoded, err := options.MarshalVT()
	if err != nil {
		return nil, err
	}
	copied := &pb.ImportOptions{}
	return copied, copied.Decode(encoded, nil)
}
