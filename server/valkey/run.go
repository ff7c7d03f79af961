package valkey

import (
	"context"
	"slices"

	pb "github.com/ingotdb/ingot/gen/ingot/v1"
	"github.com/ingotdb/ingot/server/backend"
)

// Run implements [backend.Backend]. Neighbouring operations that have plans share a pipeline.
func (f *front) Run(ctx context.Context, operations []*pb.Operation, meter backend.Meter) ([]*pb.Result, backend.Commit) {
	results := make([]*pb.Result, 0, len(operations))
	s, err := f.begin(ctx)
	if err != nil {
		return slices.Repeat([]*pb.Result{backend.Failure(err)}, len(operations)), nil
	}
	var plans []*plan
	var units []*unit
	flush := func() {
		s.do(ctx, units...)
		for _, p := range plans {
			results = append(results, p.result(meter))
		}
		plans, units = nil, nil
	}
	for _, operation := range operations {
		p := f.cluster.plan(operation)
		if p != nil {
			plans, units = append(plans, p), append(units, p.units...)
		}
		if p == nil || len(units) >= maxWaveUnits {
			flush()
		}
		if p == nil {
			result, err := f.runUnplanned(ctx, s, operation, meter)
			if err != nil {
				result = backend.Failure(err)
			}
			results = append(results, result)
		}
	}
	flush()
	return results, s.commit()
}

func (f *front) runUnplanned(ctx context.Context, s *session, operation *pb.Operation, meter backend.Meter) (*pb.Result, error) {
	keys, traits := backend.Classify(operation, nil)
	if operation.GetHScan() != nil || traits.WholeStore {
		result, err := s.runKeyspace(ctx, operation)
		if err == nil && !traits.Writes() {
			err = meter.Take(result.SizeVT())
		}
		return result, err
	}
	if operation.GetLcs() == nil { // which reads its two keys wherever they are
		if err := f.cluster.checkTogether(keys); err != nil {
			return nil, err
		}
	}
	var wanted wants
	wanted.addOperations(operation)
	var result *pb.Result
	err := f.compute(ctx, s, &wanted, traits.Writes(), meter, func(scratch *scratch, meter backend.Meter) (*unit, error) {
		results, _ := scratch.Run(ctx, []*pb.Operation{operation}, meter)
		result = results[0]
		return scratch.changes(ctx)
	})
	return result, err
}

// Transact implements [backend.Backend].
func (f *front) Transact(ctx context.Context, request *pb.TransactionRequest, meter backend.Meter) (*pb.TransactionResponse, backend.Commit, error) {
	keys, traits := backend.ClassifyTransaction(request, nil)
	if err := f.cluster.checkTogether(keys); err != nil {
		return nil, nil, err
	}
	s, err := f.begin(ctx)
	if err != nil {
		return nil, nil, err
	}
	var response *pb.TransactionResponse
	onSuccess, onFailure := f.cluster.planAll(request.GetOnSuccess()), f.cluster.planAll(request.GetOnFailure())
	if onSuccess != nil && onFailure != nil {
		onSuccess.writes, onFailure.writes = traits.Writes(), traits.Writes()
		response, err = f.transactPlanned(ctx, s, request.GetGuards(), onSuccess, onFailure, meter)
	} else {
		response, err = f.transactComputed(ctx, s, request, traits.Writes(), meter)
	}
	if err != nil {
		s.close()
		return nil, nil, err
	}
	return response, s.commit(), nil
}

// transactPlanned computes only the guards, and runs the operations as the server's own commands.
func (f *front) transactPlanned(ctx context.Context, s *session, guards []*pb.Guard, onSuccess, onFailure *planList, meter backend.Meter) (*pb.TransactionResponse, error) {
	chosen := onSuccess
	var err error
	if len(guards) > 0 {
		var wanted wants
		wanted.addGuards(guards)
		err = f.compute(ctx, s, &wanted, true, meter, func(scratch *scratch, meter backend.Meter) (*unit, error) {
			verdict, _, err := scratch.Transact(ctx, &pb.TransactionRequest{Guards: guards}, meter)
			if chosen = onFailure; verdict.GetSucceeded() {
				chosen = onSuccess
			}
			return &chosen.unit, err
		})
	} else if len(chosen.commands) > 0 {
		s.do(ctx, &chosen.unit)
		err = chosen.err
	}
	if err != nil {
		return nil, err
	}
	return &pb.TransactionResponse{Succeeded: new(chosen == onSuccess), Results: chosen.results(meter)}, nil
}

// transactComputed runs the whole transaction in a scratch engine.
func (f *front) transactComputed(ctx context.Context, s *session, request *pb.TransactionRequest, writes bool, meter backend.Meter) (response *pb.TransactionResponse, err error) {
	operations := slices.Concat(request.GetOnSuccess(), request.GetOnFailure())
	if slices.ContainsFunc(operations, func(o *pb.Operation) bool { return o.GetHScan() != nil || o.GetInspect() != nil }) {
		return nil, backend.Errorf(pb.ErrorReason_ERROR_REASON_UNSUPPORTED,
			"on this backend, HScan and Inspect cannot share a transaction with an operation that the front computes")
	}
	var wanted wants
	wanted.addGuards(request.GetGuards())
	wanted.addOperations(operations...)
	err = f.compute(ctx, s, &wanted, writes, meter, func(scratch *scratch, meter backend.Meter) (_ *unit, err error) {
		if response, _, err = scratch.Transact(ctx, request, meter); err != nil {
			return nil, err
		}
		return scratch.changes(ctx)
	})
	return response, err
}
