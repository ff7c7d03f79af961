package table

import (
	"context"
	"io"
	"slices"
	"time"
)

// pipeLinger is how long rows from a slow producer wait for others to share their batch.
const pipeLinger = 200 * time.Millisecond

// pipe reads a stream that may pause for any time, without holding back what has come.
type pipe struct {
	ctx    context.Context
	pieces chan []byte
	piece  []byte
	err    error // set before pieces is closed
}

func newPipe(ctx context.Context, source io.Reader) *pipe {
	const pieceBytes, depth = 4 << 10, 64
	p := &pipe{ctx: ctx, pieces: make(chan []byte, depth)}
	go func() {
		defer close(p.pieces)
		// Besides those in the channel, one piece is being filled and one drained.
		ring := slices.Collect(slices.Chunk(make([]byte, pieceBytes*(depth+2)), pieceBytes))
		for i := 0; p.err == nil; i = (i + 1) % len(ring) {
			var n int
			n, p.err = source.Read(ring[i])
			select {
			case p.pieces <- ring[i][:n]:
			case <-ctx.Done():
				p.err = ctx.Err()
			}
		}
	}()
	return p
}

func (p *pipe) read(buffer []byte) (length int, err error) {
	var linger <-chan time.Time
	for {
		n := copy(buffer[length:], p.piece)
		p.piece, length = p.piece[n:], length+n
		if length == len(buffer) {
			return length, nil
		}
		if linger == nil && length > 0 {
			linger = time.After(pipeLinger)
		}
		select {
		case piece, isOpen := <-p.pieces:
			if !isOpen {
				return length, p.err
			}
			p.piece = piece
		case <-linger:
			return length, nil
		case <-p.ctx.Done():
			return length, p.ctx.Err()
		}
	}
}
