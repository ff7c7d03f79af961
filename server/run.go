package server

import (
	"cmp"

	"google.golang.org/protobuf/reflect/protoreflect"

	pb "github.com/ingotdb/ingot/gen/ingot/v1"
	"github.com/ingotdb/ingot/proto/fastpb"
	"github.com/ingotdb/ingot/server/backend"
	"github.com/ingotdb/ingot/server/internal/check"
	"github.com/ingotdb/ingot/server/internal/wire"
)

var (
	operationKind     = fastpb.NewKind[pb.Operation]()
	operationListKind = fastpb.NewKind[*pb.Operation]()
)

// command returns the handler of a data command's own RPC, or nil if the RPC is not one.
func (s *Server) command(method protoreflect.MethodDescriptor) unaryHandler {
	requestCase := caseOfType(&pb.Operation{}, method.Input())
	if requestCase == nil || caseOfType(&pb.Result{}, method.Output()) == nil {
		return nil
	}
	number := requestCase.Number()
	return func(x *exchange) error {
		lone := operationListKind.Make(x.arena, 1)
		lone[0] = operationKind.New(x.arena)
		if err := x.decode(lone[0].Choose(number, x.arena)); err != nil {
			return err
		}
		results, err := s.run(x, lone)
		if err != nil {
			return err
		}
		if failure := results[0].GetError(); failure != nil {
			return cmp.Or[error](waitDurable(x.ctx, x.commit), described{failure})
		}
		return x.encode(results[0].Chosen())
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

func (s *Server) batch(x *exchange) error {
	var request pb.BatchRequest
	if err := x.decode(&request); err != nil {
		return err
	}
	results, err := s.run(x, request.Operations)
	if err != nil {
		return err
	}
	return x.encode(&pb.BatchResponse{Results: results})
}

func (s *Server) transaction(x *exchange) error {
	var request pb.TransactionRequest
	if err := x.decode(&request); err != nil {
		return err
	}
	response, err := s.transact(x, &request)
	if err != nil {
		return err
	}
	return x.encode(response)
}

// run checks operations, runs those that pass, and gives each its result. Those with a fault from
// the scan get that.
func (s *Server) run(x *exchange, operations []*pb.Operation) ([]*pb.Result, error) {
	var (
		refusals []*pb.Result // nil while every operation passes
		scratch  [4]string
	)
	role, passed, keys := s.roleOf(x.ctx), operations, scratch[:0]
	meter, faults := &x.meter, x.message.OperationFaults
	for i, operation := range operations {
		var traits backend.Traits
		keys, traits = backend.Classify(operation, keys[:0])
		var err error
		if faults != nil {
			err = faults[i]
		}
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
		x.writes = x.writes || traits.Writes()
	}
	if len(passed) == 0 {
		return refusals, nil
	}

	var results []*pb.Result
	results, x.commit = s.backend.Run(x.ctx, passed, meter)
	// Reads may run again, and so may a lone write that the meter stopped before it changed anything.
	for meter.Overloaded() && (!x.writes || len(results) == 1 && results[0].GetError() != nil) {
		if err := meter.Restart(); err != nil {
			return nil, err
		}
		results, x.commit = s.backend.Run(x.ctx, passed, meter)
	}
	if meter.TooLarge() {
		suggestPaging(passed, results)
	}
	if refusals == nil {
		return results, nil
	}
	for i := range refusals {
		if refusals[i] == nil {
			refusals[i], results = results[0], results[1:]
		}
	}
	return refusals, nil
}

// transact checks a transaction as a whole and runs it.
func (s *Server) transact(x *exchange, request *pb.TransactionRequest) (*pb.TransactionResponse, error) {
	var scratch [16]string
	_, traits := backend.ClassifyTransaction(request, scratch[:0])
	meter := &x.meter
	x.writes = traits.Writes()
	if err := permit(s.roleOf(x.ctx), traits.Role); err != nil {
		return nil, err
	}
	if err := check.Transaction(request, s.options.Now); err != nil {
		return nil, err
	}
	response, commit, err := s.backend.Transact(x.ctx, request, meter)
	for meter.Overloaded() && !x.writes {
		if err := meter.Restart(); err != nil {
			return nil, err
		}
		response, commit, err = s.backend.Transact(x.ctx, request, meter)
	}
	if err != nil {
		return nil, err
	}
	if meter.TooLarge() {
		ran := request.OnFailure
		if response.GetSucceeded() {
			ran = request.OnSuccess
		}
		suggestPaging(ran, response.Results)
	}
	x.commit = commit
	return response, nil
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
