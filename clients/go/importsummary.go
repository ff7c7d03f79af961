package ingot

import (
	"context"
	"time"

	pb "github.com/ingotdb/ingot/gen/ingot/v1"
)

// Reject is a row that the server left out.
type Reject struct {
	// Row counts the rows added, from FirstRow.
	Row     uint64
	Key     string
	Reason  pb.RejectReason
	Message string
	// Fields and Values are the row as it was added, with nil for a null.
	Fields []string
	Values [][]byte
}

// ImportSummary is the account of an import. Under an ID the first four counts cover every run.
type ImportSummary struct {
	Written uint64
	// Skipped rows were left alone by [Insert] or for an older version.
	Skipped  uint64
	Deleted  uint64
	Rejected uint64
	// PassedOver rows were added to this importer but covered by an earlier run.
	PassedOver uint64
	// Unreported counts this importer's rejects that OnReject never saw, because the connection
	// broke between the server's disk and its answer, and the server keeps only the first few.
	Unreported uint64
	// NextRow is the first row that is not yet dealt with and durable.
	NextRow uint64
}

func summaryOf(p *pb.ImportRowsResponse) ImportSummary {
	return ImportSummary{
		Written: p.GetWritten(), Skipped: p.GetSkipped(), Deleted: p.GetDeleted(),
		Rejected: p.GetRejected(), NextRow: p.GetNextRow(),
	}
}

func (s ImportSummary) rows() uint64 { return s.Written + s.Skipped + s.Deleted + s.Rejected }

// ImportStatus is what the server has recorded under an import's ID.
type ImportStatus struct {
	ImportSummary
	SourceFingerprint string
	StartedAt         time.Time
	// Finished tells whether its last run was closed without error.
	Finished bool
}

// GetImport tells how far an import has durably got, also while it runs. It returns nil for an unknown ID.
func (c *Client) GetImport(ctx context.Context, id string) (*ImportStatus, error) {
	if err := checkNames(id); err != nil {
		return nil, err
	}
	reply, err := unary(ctx, c, reads, pb.NewImportServiceClient(c.conn).GetImport, &pb.GetImportRequest{ImportId: id})
	if reply.GetProgress() == nil {
		return nil, err
	}
	return &ImportStatus{
		ImportSummary: summaryOf(reply.GetProgress()), SourceFingerprint: reply.GetSourceFingerprint(),
		StartedAt: reply.GetStartedAt().AsTime(), Finished: reply.GetFinished(),
	}, nil
}
