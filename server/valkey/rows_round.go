package valkey

import (
	"cmp"
	"context"
	"time"

	pb "github.com/ingotdb/ingot/gen/ingot/v1"
	"github.com/ingotdb/ingot/server/backend"
)

// maxRoundAge keeps a stream that stalls between checkpoints from holding a session.
const maxRoundAge = time.Second

// round is the rows that one confirmation covers, and the progress to save after it.
type round struct {
	*session
	// commit is nil until the round is asked for.
	commit   *commit
	progress *unit
}

// openRound returns the round that takes new rows. The caller holds mu.
func (w *rowWriter) openRound(ctx context.Context) (*round, error) {
	if w.err == nil && w.open == nil {
		s, err := w.front.begin(ctx)
		if err != nil {
			return nil, err
		}
		r := &round{session: s}
		w.open = r
		time.AfterFunc(maxRoundAge, func() {
			w.mu.Lock()
			defer w.mu.Unlock()
			if w.open == r {
				w.askToConfirm()
			}
		})
	}
	return w.open, w.err
}

// askToConfirm has the open round confirmed after the one before it. The caller holds mu.
func (w *rowWriter) askToConfirm() {
	if w.open.commit == nil {
		w.open.commit = newCommit()
	}
	if !w.confirming {
		w.confirming = true
		go w.confirmRounds()
	}
}

// confirmRounds finishes rounds in order, for as long as they are asked for.
func (w *rowWriter) confirmRounds() {
	var err error
	for {
		w.mu.Lock()
		w.err = cmp.Or(w.err, err)
		r := w.open
		if err = w.err; r == nil || r.commit == nil {
			w.confirming = false
			w.mu.Unlock()
			return
		}
		w.open = nil
		w.mu.Unlock()

		if err == nil {
			err = r.finish(context.Background())
		}
		r.close()
		r.commit.finish(err)
	}
}

func (r *round) finish(ctx context.Context) error {
	if err := r.confirm(ctx); err != nil || r.progress == nil {
		return err
	}
	if err := r.doAll(ctx, r.progress); err != nil {
		return err
	}
	switch integer(r.progress.replies[0]) {
	case 1:
		return backend.Errorf(pb.ErrorReason_ERROR_REASON_LIMIT_EXCEEDED, "there are %d import ids already, which is the limit", backend.MaxImportIDs)
	case 2:
		return errTakenOver
	}
	return r.confirm(ctx)
}
