package ingot

import (
	"cmp"
	"context"
	"errors"

	pb "github.com/ingotdb/ingot/gen/ingot/v1"
)

//go:generate go run ./internal/callgen calls.go hashes.go strings.go bitmaps.go keys.go

// ErrNotRun is the error of a [Reply] whose batch has not run, as in the branch that a transaction did not take.
var ErrNotRun = errors.New("the command has not run")

// Batch is a list of commands for [Client.Run] or a [Transaction]. The zero Batch is empty. Slices
// given to a command must stay as they are until the batch has run.
type Batch struct {
	commands []*command
}

// traits is how a command may be sent.
type traits uint8

const (
	reads  traits = 0
	writes traits = 1 << iota
	// repeatable marks a write that does and answers the same when it runs twice.
	repeatable
	// slow marks a command that would hold up those that shared its message.
	slow
)

func (t traits) mayRepeat() bool { return t&writes == 0 || t&repeatable != 0 }

type command struct {
	operation *pb.Operation
	traits    traits
	refused   error // Why it cannot be sent.
	result    *pb.Result
	err       error
}

func (c *command) settle(result *pb.Result, err error) {
	if failure := result.GetError(); failure != nil {
		err = operationError(failure)
	}
	c.result, c.err = result, err
}

// Reply is the outcome of one command of a batch.
type Reply[T any] struct {
	command
	decode func(*pb.Result) T
}

// Result returns the command's answer or its error, once its batch has run.
func (r *Reply[T]) Result() (answer T, err error) {
	if r.err != nil {
		return answer, r.err
	}
	return r.decode(r.result), nil
}

// Value returns the command's answer, or the zero value if it failed.
func (r *Reply[T]) Value() T {
	answer, _ := r.Result()
	return answer
}

func add[T any](b *Batch, t traits, operation *pb.Operation, decode func(*pb.Result) T) *Reply[T] {
	reply := &Reply[T]{command{operation: operation, traits: t, err: ErrNotRun}, decode}
	b.commands = append(b.commands, &reply.command)
	return reply
}

func nothing(*pb.Result) struct{} { return struct{}{} }

// names keeps a string that is not UTF-8 off the wire, where it could end a shared stream.
func (r *Reply[T]) names(names ...string) *Reply[T] { return r.refuse(checkNames(names...)) }

func (r *Reply[T]) refuse(err error) *Reply[T] {
	if r.refused == nil {
		r.refused = err
	}
	return r
}

// prepare lists the operations of a batch, which may be nil, and tells whether any of them writes.
func (b *Batch) prepare() (operations []*pb.Operation, all traits, err error) {
	if b == nil {
		return nil, reads, nil
	}
	operations = make([]*pb.Operation, len(b.commands))
	for i, command := range b.commands {
		operations[i], all, command.err = command.operation, all|command.traits&writes, ErrNotRun
		err = cmp.Or(err, command.refused)
	}
	return operations, all, err
}

// settle hands out the results, or the error of the whole call, and returns the first error.
func (b *Batch) settle(results []*pb.Result, err error) error {
	if b == nil {
		return err
	}
	if err == nil && len(results) != len(b.commands) {
		err = wrongResultCount(len(results), len(b.commands))
	}
	first := err
	for i, command := range b.commands {
		if err != nil {
			command.settle(nil, err)
			continue
		}
		command.settle(results[i], nil)
		first = cmp.Or(first, command.err)
	}
	return first
}

// Run runs a batch in order, in one round trip. Each command is atomic by itself, and one that fails
// does not stop the others. Run returns the first error; each [Reply] has its own.
func (c *Client) Run(ctx context.Context, batch *Batch) error {
	operations, all, err := batch.prepare()
	if err != nil || len(operations) == 0 {
		return batch.settle(nil, err)
	}
	reply, err := unary(ctx, c, all, pb.NewBatchServiceClient(c.conn).Batch, &pb.BatchRequest{Operations: operations})
	return batch.settle(reply.GetResults(), err)
}
