package server

import (
	"cmp"
	"context"

	"google.golang.org/protobuf/reflect/protoreflect"

	pb "github.com/ingotdb/ingot/gen/ingot/v1"
	"github.com/ingotdb/ingot/server/backend"
	"github.com/ingotdb/ingot/server/internal/check"
	"github.com/ingotdb/ingot/server/internal/wire"
)

// applied is operations that have run, and whose results may be sent once commit is done.
type applied struct {
	commit backend.Commit
	writes bool
}

// command returns the handler of a data command's own RPC, or nil if the RPC is not one.
func (s *Server) command(method protoreflect.MethodDescriptor) unaryHandler {
	requestCase := caseOfType(&pb.Operation{}, method.Input())
	responseCase := caseOfType(&pb.Result{}, method.Output())
	if requestCase == nil || responseCase == nil {
		return nil
	}
	return func(call *wire.Call, message *wire.Message, meter *wire.Meter) (*wire.Reply, error) {
		operation := &pb.Operation{}
		if err := message.DecodeAsField(operation, requestCase.Number()); err != nil {
			return nil, err
		}
		results, done, err := s.run(call.Context(), []*pb.Operation{operation}, nil, meter)
		if err != nil {
			return nil, err
		}
		if failure := results[0].GetError(); failure != nil {
			return nil, cmp.Or[error](waitDurable(call.Context(), done.commit), described{failure})
		}
		return done.reply(call.Context(), results[0].ProtoReflect().Get(responseCase).Message().Interface().(wire.Encodable), meter)
	}
}

func caseOfType(union protoreflect.ProtoMessage, message protoreflect.MessageDescriptor) protoreflect.FieldDescriptor {
	cases := union.ProtoReflect().Descriptor().Fields()
	for i := range cases.Len() {
		if cases.Get(i).Message() == message {
			return cases.Get(i)
		}
	}
	return nil
}

func (s *Server) batch(call *wire.Call, message *wire.Message, meter *wire.Meter) (*wire.Reply, error) {
	var request pb.BatchRequest
	if err := message.Decode(&request); err != nil {
		return nil, err
	}
	results, done, err := s.run(call.Context(), request.Operations, message.OperationFaults, meter)
	if err != nil {
		return nil, err
	}
	return done.reply(call.Context(), &pb.BatchResponse{Results: results}, meter)
}

func (s *Server) transaction(call *wire.Call, message *wire.Message, meter *wire.Meter) (*wire.Reply, error) {
	var request pb.TransactionRequest
	if err := message.Decode(&request); err != nil {
		return nil, err
	}
	response, done, err := s.transact(call.Context(), &request, meter)
	if err != nil {
		return nil, err
	}
	return done.reply(call.Context(), response, meter)
}

// run checks operations, runs those that pass, and gives each its result. Those with a fault from
// the scan get that.
func (s *Server) run(ctx context.Context, operations []*pb.Operation, faults map[int]error, meter *wire.Meter) ([]*pb.Result, applied, error) {
	var (
		done     applied
		refusals []*pb.Result // nil while every operation passes
		scratch  [4]string
	)
	role, passed, keys := s.roleOf(ctx), operations, scratch[:0]
	for i, operation := range operations {
		var traits backend.Traits
		keys, traits = backend.Classify(operation, keys[:0])
		err := faults[i]
		if err == nil && operation.Kind != nil {
			err = permit(role, traits.Role)
		}
		if err == nil {
			err = check.Operation(operation, s.options.Now)
		}
		switch {
		case err != nil && refusals == nil:
			refusals, passed = make([]*pb.Result, len(operations)), operations[:i:i]
			fallthrough
		case err != nil:
			refusals[i] = backend.Failure(err)
			continue
		case refusals != nil:
			passed = append(passed, operation)
		}
		done.writes = done.writes || traits.Writes()
	}
	if len(passed) == 0 {
		return refusals, done, nil
	}

	var results []*pb.Result
	results, done.commit = s.backend.Run(ctx, passed, meter)
	// Reads may run again, and so may a lone write that the meter stopped before it changed anything.
	for meter.Overloaded() && (!done.writes || len(results) == 1 && results[0].GetError() != nil) {
		if err := meter.Restart(); err != nil {
			return nil, done, err
		}
		results, done.commit = s.backend.Run(ctx, passed, meter)
	}
	if meter.TooLarge() {
		suggestPaging(passed, results)
	}
	if refusals == nil {
		return results, done, nil
	}
	for i := range refusals {
		if refusals[i] == nil {
			refusals[i], results = results[0], results[1:]
		}
	}
	return refusals, done, nil
}

// transact checks a transaction as a whole and runs it.
func (s *Server) transact(ctx context.Context, request *pb.TransactionRequest, meter *wire.Meter) (*pb.TransactionResponse, applied, error) {
	var scratch [16]string
	_, traits := backend.ClassifyTransaction(request, scratch[:0])
	done := applied{writes: traits.Writes()}
	if err := permit(s.roleOf(ctx), traits.Role); err != nil {
		return nil, done, err
	}
	if err := check.Transaction(request, s.options.Now); err != nil {
		return nil, done, err
	}
	response, commit, err := s.backend.Transact(ctx, request, meter)
	for meter.Overloaded() && !done.writes {
		if err := meter.Restart(); err != nil {
			return nil, done, err
		}
		response, commit, err = s.backend.Transact(ctx, request, meter)
	}
	if err != nil {
		return nil, done, err
	}
	if meter.TooLarge() {
		ran := request.OnFailure
		if response.GetSucceeded() {
			ran = request.OnSuccess
		}
		suggestPaging(ran, response.Results)
	}
	done.commit = commit
	return response, done, nil
}

// reply waits until the response may be sent, and encodes it.
func (a applied) reply(ctx context.Context, response wire.Encodable, meter *wire.Meter) (*wire.Reply, error) {
	if err := waitDurable(ctx, a.commit); err != nil {
		return nil, err
	}
	reply, err := meter.Encode(response)
	if err != nil && a.writes {
		// Any other reason would promise that nothing changed.
		return nil, backend.Errorf(pb.ErrorReason_ERROR_REASON_OUTCOME_UNKNOWN, "the operations ran, but their results cannot be sent: %v", err)
	}
	return reply, err
}

// waitDurable waits for a commit. Whatever stops it, the writes have been applied and may last.
func waitDurable(ctx context.Context, commit backend.Commit) error {
	err := backend.Wait(ctx, commit)
	if err == nil || backend.Describe(err).Reason == pb.ErrorReason_ERROR_REASON_OUTCOME_UNKNOWN {
		return err
	}
	return backend.Errorf(pb.ErrorReason_ERROR_REASON_OUTCOME_UNKNOWN, "the write may not have reached the disk: %v", err)
}

// suggestPaging adds the way forward to each result that was refused for its size.
func suggestPaging(operations []*pb.Operation, results []*pb.Result) {
	for i, result := range results {
		if failure := result.GetError(); failure.GetReason() == pb.ErrorReason_ERROR_REASON_REPLY_TOO_LARGE {
			failure.Message = wire.ErrReplyTooLarge.Message + ": " + pagedAlternative(operations[i])
			if len(results) > 1 {
				failure.Message += ", or send fewer operations at once"
			}
		}
	}
}

func pagedAlternative(operation *pb.Operation) string {
	switch operation.Kind.(type) {
	case *pb.Operation_HGetAll, *pb.Operation_HKeys, *pb.Operation_HVals, *pb.Operation_HRandField:
		return "read the hash in pages with HScan"
	case *pb.Operation_Get, *pb.Operation_GetEx, *pb.Operation_GetDel, *pb.Operation_GetRange, *pb.Operation_Set, *pb.Operation_Lcs:
		return "read the value in parts with GetRange"
	case *pb.Operation_GetRoaring, *pb.Operation_Query:
		return "read the bits in pages with ListBits"
	}
	return "ask for fewer keys or fields"
}
