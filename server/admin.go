package server

import (
	"context"
	"time"

	"google.golang.org/protobuf/types/known/durationpb"
	"google.golang.org/protobuf/types/known/timestamppb"

	pb "github.com/ingotdb/ingot/gen/ingot/v1"
	"github.com/ingotdb/ingot/server/backend"
)

func (s *Server) info(ctx context.Context, _ *pb.InfoRequest) (*pb.InfoResponse, error) {
	info, err := s.backend.Info(ctx)
	if err != nil {
		return nil, err
	}
	info.Version, info.Uptime = s.options.Version, durationpb.New(time.Since(s.startedAt).Round(time.Millisecond))
	return info, nil
}

func (s *Server) listImports(context.Context, *pb.ListImportsRequest) (*pb.ListImportsResponse, error) {
	response := &pb.ListImportsResponse{}
	for _, running := range s.imports.list() {
		progress := running.progress.Load()
		if progress == nil {
			continue
		}
		summary := progress.summary()
		summary.Rejects = summary.Rejects[:min(len(summary.Rejects), 1)] // so that a long list fits a stock client
		response.Imports = append(response.Imports, &pb.RunningImport{
			StreamId:      &running.streamID,
			ImportId:      running.id,
			Peer:          running.peer,
			StartedAt:     timestamppb.New(running.startedAt),
			Progress:      summary,
			RowsPerSecond: new(float64(progress.nextRow-running.firstRow) / time.Since(running.startedAt).Seconds()),
		})
	}
	return response, nil
}

// cancelImport returns once the stream writes no more.
func (s *Server) cancelImport(ctx context.Context, request *pb.CancelImportRequest) (*pb.CancelImportResponse, error) {
	if request.StreamId == nil {
		return nil, backend.Errorf(pb.ErrorReason_ERROR_REASON_INVALID_REQUEST, "stream_id is required: ListImports gives it")
	}
	running := s.imports.find(*request.StreamId)
	if running == nil {
		return nil, backend.Errorf(pb.ErrorReason_ERROR_REASON_NOT_FOUND, "no running import has stream_id %d", *request.StreamId)
	}
	running.stop(backend.Errorf(pb.ErrorReason_ERROR_REASON_IMPORT_CANCELLED, "an operator cancelled the import"))
	select {
	case <-running.ended:
		return &pb.CancelImportResponse{}, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

func (s *Server) backup(st *stream) error {
	return st.answer(&pb.BackupRequest{}, func() error {
		return s.backend.Backup(st.Context(), func(piece *pb.BackupResponse) error { return st.send(piece) })
	})
}
