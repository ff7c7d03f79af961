package wire

import (
	"context"

	"golang.org/x/sync/semaphore"
)

const (
	readAheadMessages = 64
	readAheadBytes    = 3 << 20
)

// Inbox reads and scans a stream's messages a little ahead of the handler. The handler can then work
// meanwhile, and can stop without waiting for the caller's next message.
type Inbox struct {
	// Messages is closed after the last message. Each one received from it goes to Taken.
	Messages <-chan Message

	room  *semaphore.Weighted
	err   error
	close context.CancelFunc
}

// NewInbox starts reading. The handler must call Close.
func (c *Call) NewInbox(schema *Schema) *Inbox {
	ctx, cancel := context.WithCancel(context.WithoutCancel(c.ctx))
	messages := make(chan Message, readAheadMessages)
	inbox := &Inbox{Messages: messages, room: semaphore.NewWeighted(readAheadBytes), close: cancel}
	source, err := c.source()
	go func() {
		for err == nil {
			var message Message
			if message, err = c.receive(ctx, source, schema); err == nil {
				err = inbox.deliver(ctx, messages, message)
			}
		}
		inbox.err = err
		close(messages)
		<-ctx.Done()
		for message := range messages {
			message.Recycle()
		}
	}()
	return inbox
}

func (in *Inbox) deliver(ctx context.Context, messages chan<- Message, message Message) error {
	if len(message.Data) <= FreeBytes || in.room.Acquire(ctx, roomFor(&message)) == nil {
		select {
		case messages <- message: // the usual case, which is cheaper without a second channel
			return nil
		default:
		}
		select {
		case messages <- message:
			return nil
		case <-ctx.Done():
		}
	}
	message.Recycle()
	return ctx.Err()
}

func roomFor(message *Message) int64 { return int64(min(len(message.Data), readAheadBytes)) }

// Taken makes room for the messages after one that the handler took from Messages.
func (in *Inbox) Taken(message *Message) {
	if len(message.Data) > FreeBytes {
		in.room.Release(roomFor(message))
	}
}

// Poll returns the next message if it is there already.
func (in *Inbox) Poll() (message Message, ok bool) {
	select {
	case message, ok = <-in.Messages:
		in.Taken(&message)
	default:
	}
	return message, ok
}

// Err tells why Messages was closed: io.EOF if the caller finished.
func (in *Inbox) Err() error { return in.err }

// Next returns the next message, or io.EOF, or the cause of stop's end.
func (in *Inbox) Next(stop context.Context) (Message, error) {
	if stop.Err() != nil {
		return Message{}, context.Cause(stop)
	}
	if message, ok := in.Poll(); ok { // This is cheaper than waiting on two channels.
		return message, nil
	}
	select {
	case message, ok := <-in.Messages:
		if !ok {
			return Message{}, in.err
		}
		in.Taken(&message)
		return message, nil
	case <-stop.Done():
		return Message{}, context.Cause(stop)
	}
}

// Close drops the messages that the handler did not take.
func (in *Inbox) Close() { in.close() }
