package engine

import (
	"context"
	"fmt"

	"github.com/ingotdb/ingot/engine/internal/wal"
)

// Commit is the durability of what a Tx did and saw. The zero Commit has nothing to wait for.
type Commit struct {
	log *wal.Log
	// required must be acknowledged for a write to count. Reads wait only for the removal of what they
	// saw expired, so that it cannot come back with a clock that steps back; they go on if the disk fails.
	required, courtesy wal.Position
}

// Join returns the commit that covers both.
func (c Commit) Join(other Commit) Commit {
	if c.log == nil {
		return other
	}
	return Commit{c.log, max(c.required, other.required), max(c.courtesy, other.courtesy)}
}

// Done reports whether Wait would return nil at once.
func (c Commit) Done() bool { return c.log == nil || c.log.Acknowledged(max(c.required, c.courtesy)) }

// Wait returns nil once the result may be acknowledged.
func (c Commit) Wait(ctx context.Context) error {
	if c.Done() {
		return nil
	}
	err := c.log.Wait(ctx, max(c.required, c.courtesy))
	switch {
	case err == nil || ctx.Err() != nil:
		return err
	case c.log.Acknowledged(c.required):
		return nil
	}
	return fmt.Errorf("%w: %w", ErrOutcomeUnknown, err)
}
