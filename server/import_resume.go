package server

import (
	"context"
	"time"

	pb "github.com/ingotdb/ingot/gen/ingot/v1"
	"github.com/ingotdb/ingot/server/backend"
	"github.com/ingotdb/ingot/server/internal/check"
)

// begin starts the import that the first message describes, or takes up the one recorded under its id.
func (im *rowImport) begin() error {
	running := &runningImport{
		id: im.options.ImportId, peer: im.stream.Peer(), startedAt: time.Now(),
		stop: im.stop, ended: make(chan struct{}),
	}
	defer func() {
		if im.running == nil {
			im.server.imports.remove(running)
		}
	}()
	if err := im.claim(running); err != nil {
		return err
	}
	if err := im.loadState(); err != nil {
		return err
	}
	im.row = im.options.FirstRow
	// Saving at once takes the id on a backend that several servers share, and fixes the TTLs' base.
	if running.id != "" {
		commit, err := im.save(im.stream.Context())
		if err == nil {
			err = waitDurable(im.stream.Context(), commit)
		}
		if err != nil {
			return err
		}
	}
	im.durable, im.running = im.state.account, running
	running.firstRow = im.durable.nextRow
	running.progress.Store(new(im.durable))
	if im.answers {
		im.follow(nil) // the first answer, sent like all others so that a caller who does not read holds nothing up
	}
	return im.checkRejects()
}

// claim registers the stream, once any older one with its id has been ended and has saved its progress.
func (im *rowImport) claim(running *runningImport) error {
	for {
		older := im.server.imports.add(running)
		if older == nil {
			return nil
		}
		if !im.options.Resume && !im.options.Restart {
			return errImportExists(running.id)
		}
		// A stream that is about to be refused must not end a good one.
		if older.progress.Load() != nil {
			if err := im.loadState(); err != nil {
				return err
			}
		}
		older.stop(backend.Errorf(pb.ErrorReason_ERROR_REASON_IMPORT_CANCELLED, "a newer stream took over import %s", backend.Quote(running.id)))
		select {
		case <-older.ended:
		case <-im.stopped.Done():
			return context.Cause(im.stopped)
		}
	}
}

func (im *rowImport) loadState() error {
	options, id := im.options, im.options.ImportId
	im.state = importState{
		account: account{nextRow: options.FirstRow}, options: digestOptions(options),
		fingerprint: options.SourceFingerprint, baseMs: im.server.options.Now().UnixMilli(),
	}
	if id == "" || options.Restart {
		return nil
	}
	saved, err := im.server.loadImport(im.stream.Context(), id)
	switch {
	case err != nil:
		return err
	case saved == nil && options.Resume && options.FirstRow > 0:
		return errImportMismatch(id, "has no recorded progress, so first_row %d would leave a gap", options.FirstRow)
	case saved == nil:
		return nil
	case !options.Resume:
		return errImportExists(id)
	case saved.fingerprint != options.SourceFingerprint:
		return errImportMismatch(id, "began with another source: its fingerprint is %s", backend.Quote(saved.fingerprint))
	case saved.options != im.state.options:
		return errImportMismatch(id, "began with another mode, expiry or version field")
	case options.FirstRow > saved.account.nextRow:
		return errImportMismatch(id, "has got to row %d, so first_row %d would leave a gap", saved.account.nextRow, options.FirstRow)
	}
	im.state = *saved
	im.state.finished, im.state.account.passedOver = false, 0
	return nil
}

func errImportExists(id string) error {
	return backend.Errorf(pb.ErrorReason_ERROR_REASON_IMPORT_EXISTS,
		"import %s exists: set resume to continue it or restart to begin anew, or use another id", backend.Quote(id))
}

func errImportMismatch(id, format string, args ...any) error {
	return backend.Errorf(pb.ErrorReason_ERROR_REASON_IMPORT_MISMATCH, "import %s "+format, append([]any{backend.Quote(id)}, args...)...)
}

// loadImport returns nil for an id that is not recorded.
func (s *Server) loadImport(ctx context.Context, id string) (*importState, error) {
	data, err := s.backend.LoadImport(ctx, id)
	if err != nil || data == nil {
		return nil, err
	}
	return decodeImportState(id, data)
}

func (s *Server) getImport(ctx context.Context, request *pb.GetImportRequest) (*pb.GetImportResponse, error) {
	if err := check.GetImport(request); err != nil {
		return nil, err
	}
	saved, err := s.loadImport(ctx, request.ImportId)
	if saved == nil {
		return &pb.GetImportResponse{}, err
	}
	return saved.response(), nil
}
