package server

import (
	"cmp"
	"context"
	"time"

	pb "github.com/ingotdb/ingot/gen/ingot/v1"
	"github.com/ingotdb/ingot/server/backend"
)

const (
	// checkpointGap spaces the checkpoints of ImportRows, whose caller waits only for the last.
	checkpointGap = 100 * time.Millisecond
	// Past either of these an import waits for its checkpoint, and so for the disk and for its caller.
	maxUnsavedBytes      = 64 << 20
	maxUnreportedRejects = 4 * rejectsPerAnswer
	// rejectsPerAnswer keeps an answer within about 1 MiB.
	rejectsPerAnswer = 3000
	// commitTimeout bounds the wait for a checkpoint, which does not end when the caller goes.
	commitTimeout = 5 * time.Minute
)

// checkpoints is how an import's progress becomes durable. One checkpoint is under way at a time,
// and the next covers all that was applied meanwhile, so small messages share their commits.
type checkpoints struct {
	// durable is the account as of the last checkpoint known to be on disk.
	durable account
	// lost means that a commit failed. No later progress may be saved, as it would claim those rows.
	lost bool

	// Since the last checkpoint began:
	unsaved      bool
	unsavedBytes int
	unreported   []*pb.Reject

	// current is the checkpoint under way, or nil. checkpointDone is closed when the next may begin.
	current        *checkpoint
	checkpointDone chan struct{}
}

// checkpoint is written by its goroutine, and read once checkpointDone is closed.
type checkpoint struct {
	account account
	rejects []*pb.Reject
	// committed is closed once commitErr is set.
	committed chan struct{}
	// hurry ends the gap before the next checkpoint.
	hurry              chan struct{}
	commitErr, sendErr error
}

// advance begins the next checkpoint if the last one is done and there is something to save.
func (im *rowImport) advance() error {
	if im.current != nil {
		if im.unsavedBytes < maxUnsavedBytes && len(im.unreported) < maxUnreportedRejects {
			select {
			case <-im.checkpointDone:
			default:
				return nil
			}
		}
		im.current.skipGap()
		select {
		case <-im.checkpointDone:
		case <-im.stopped.Done():
			return context.Cause(im.stopped)
		}
		if err := im.collect(); err != nil {
			return err
		}
	}
	if !im.unsaved {
		return nil
	}
	commit, err := im.save(im.stream.Context())
	if err == nil {
		im.follow(commit)
	}
	return err
}

func (im *rowImport) save(ctx context.Context) (backend.Commit, error) {
	if im.options.ImportId == "" {
		return im.writer.Checkpoint(ctx, "", nil)
	}
	state, err := im.state.encode()
	if err != nil {
		return nil, err
	}
	return im.writer.Checkpoint(ctx, im.options.ImportId, state)
}

// follow waits for a commit on another goroutine, and reports it from there.
func (im *rowImport) follow(commit backend.Commit) {
	c := &checkpoint{account: im.state.account, rejects: im.unreported, committed: make(chan struct{}), hurry: make(chan struct{}, 1)}
	done, previous, running := make(chan struct{}), im.durable, im.running
	im.current, im.checkpointDone = c, done
	im.unsaved, im.unsavedBytes, im.unreported = false, 0, nil
	go func() {
		defer close(done)
		// The rows count even if the caller has gone, since it may come back to resume.
		ctx, cancel := context.WithTimeout(context.WithoutCancel(im.stream.Context()), commitTimeout)
		defer cancel()
		c.commitErr = waitDurable(ctx, commit)
		close(c.committed)
		if c.commitErr != nil {
			return
		}
		running.progress.Store(&c.account)
		if im.answers {
			c.sendErr = im.answerInParts(previous, c.account, c.rejects)
			return
		}
		select {
		case <-time.After(checkpointGap):
		case <-c.hurry:
		}
	}()
}

func (c *checkpoint) skipGap() {
	select {
	case c.hurry <- struct{}{}:
	default:
	}
}

// collect takes the outcome of the checkpoint that is done.
func (im *rowImport) collect() error {
	c := im.current
	im.current, im.checkpointDone = nil, nil
	if c.commitErr != nil {
		im.lost = true
		return c.commitErr
	}
	im.durable = c.account
	return c.sendErr
}

// finish makes what was applied durable, frees the import's id, and gives the last answer. It returns
// the stream's outcome, of which cause is the first candidate.
func (im *rowImport) finish(cause error) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(im.stream.Context()), commitTimeout)
	defer cancel()
	// A later commit says nothing for an earlier one that failed, so that one is settled first.
	var saveErr error
	if im.current != nil {
		im.current.skipGap()
		<-im.current.committed
		saveErr = im.current.commitErr
	}
	saved := false
	if saveErr == nil && !im.lost {
		im.state.finished = cause == nil
		var commit backend.Commit
		if commit, saveErr = im.save(ctx); saveErr == nil {
			saveErr = waitDurable(ctx, commit)
		}
		saved = saveErr == nil
	}
	// A stream that takes over must not wait for a caller who has stopped reading.
	im.server.imports.remove(im.running)

	var lateErr error
	if im.current != nil {
		<-im.checkpointDone
		lateErr = im.collect()
	}
	if saved {
		previous := im.durable
		im.durable = im.state.account
		lateErr = cmp.Or(lateErr, im.answerInParts(previous, im.durable, im.unreported))
	}
	return cmp.Or(cause, saveErr, lateErr)
}

// answerInParts reports a checkpoint. Only the last part moves next_row, so that a caller has seen
// every reject before the row that it is told.
func (im *rowImport) answerInParts(previous, reached account, rejects []*pb.Reject) error {
	for ; len(rejects) > rejectsPerAnswer; rejects = rejects[rejectsPerAnswer:] {
		if err := im.answer(previous, rejects[:rejectsPerAnswer]); err != nil {
			return err
		}
	}
	return im.answer(reached, rejects)
}

func (im *rowImport) answer(reached account, rejects []*pb.Reject) error {
	if !im.answers {
		return nil
	}
	reached.rejects = rejects
	return im.stream.send(&pb.StreamRowsResponse{Progress: reached.summary()})
}
