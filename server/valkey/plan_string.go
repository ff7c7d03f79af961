package valkey

import (
	"github.com/ingotdb/ingot/engine/number"
	pb "github.com/ingotdb/ingot/gen/ingot/v1"
)

func planString(operation *pb.Operation) *plan {
	switch kind := operation.GetKind().(type) {
	case *pb.Operation_Set:
		return planSet(kind.Set)
	case *pb.Operation_Get:
		return step(func(r []reply) *pb.Result {
			return &pb.Result{Kind: &pb.Result_Get{Get: &pb.GetResponse{Value: value(r[0], kind.Get.GetBinary())}}}
		}, command{"GET", kind.Get.GetKey()})
	case *pb.Operation_MSet:
		return planMSet(kind.MSet)
	case *pb.Operation_Append:
		return step(func(r []reply) *pb.Result {
			return &pb.Result{Kind: &pb.Result_Append{Append: &pb.AppendResponse{Length: new(integer(r[0]))}}}
		}, command{"APPEND", kind.Append.GetKey(), valueText(kind.Append.GetValue())})
	case *pb.Operation_StrLen:
		return step(func(r []reply) *pb.Result {
			return &pb.Result{Kind: &pb.Result_StrLen{StrLen: &pb.StrLenResponse{Length: new(integer(r[0]))}}}
		}, command{"STRLEN", kind.StrLen.GetKey()})
	case *pb.Operation_GetRange:
		request := kind.GetRange
		return step(func(r []reply) *pb.Result {
			return &pb.Result{Kind: &pb.Result_GetRange{GetRange: &pb.GetRangeResponse{Value: value(r[0], request.GetBinary())}}}
		}, command{"GETRANGE", request.GetKey(), decimal(request.GetStart()), rangeEnd(request.End)})
	case *pb.Operation_SetRange:
		request := kind.SetRange
		return step(func(r []reply) *pb.Result {
			return &pb.Result{Kind: &pb.Result_SetRange{SetRange: &pb.SetRangeResponse{Length: new(integer(r[0]))}}}
		}, command{"SETRANGE", request.GetKey(), decimal(min(request.GetOffset(), 1<<62)), valueText(request.GetValue())})
	case *pb.Operation_IncrBy:
		request := kind.IncrBy
		if request.GetBounds() != nil {
			return nil
		}
		return planIncrement(request.GetExpiry(), ifNone(request.GetExpireIfNone()), func(sum reply) *pb.Result {
			return &pb.Result{Kind: &pb.Result_IncrBy{IncrBy: &pb.IncrByResponse{Value: new(integer(sum))}}}
		}, command{"INCRBY", request.GetKey(), decimal(orOne(request.Increment))}, command{"GET", request.GetKey()})
	case *pb.Operation_IncrByFloat:
		request := kind.IncrByFloat
		if request.GetBounds() != nil || !isFinite(request.GetIncrement()) {
			return nil
		}
		return planIncrement(request.GetExpiry(), ifNone(request.GetExpireIfNone()), func(sum reply) *pb.Result {
			return &pb.Result{Kind: &pb.Result_IncrByFloat{IncrByFloat: &pb.IncrByFloatResponse{Value: new(text(sum))}}}
		}, command{"INCRBYFLOAT", request.GetKey(), request.GetIncrement()}, command{"GET", request.GetKey()})
	}
	return nil
}

func readsOldValue(request *pb.SetRequest) bool {
	switch request.GetCondition().(type) {
	case nil, *pb.SetRequest_IfMissing, *pb.SetRequest_IfExists:
		return request.GetReturnPrevious()
	}
	return true
}

// setCommand returns nil for an expiry out of range.
func setCommand(key string, content *pb.Value, expiry *pb.Expiry) command {
	set := command{"SET", key, valueText(content)}
	switch d, ok := deadlineOf(expiry); {
	case !ok:
		return nil
	case d.set:
		return append(set, "PX"+d.suffix, d.ms)
	case expiry.GetKeep():
		return append(set, "KEEPTTL")
	}
	return set
}

func planSet(request *pb.SetRequest) *plan {
	set := setCommand(request.GetKey(), request.GetValue(), request.GetExpiry())
	switch {
	case set == nil || readsOldValue(request):
		return nil
	case request.GetIfMissing():
		set = append(set, "NX")
	case request.GetIfExists():
		set = append(set, "XX")
	}
	return step(func(r []reply) *pb.Result {
		return &pb.Result{Kind: &pb.Result_Set{Set: &pb.SetResponse{Written: new(!r[0].IsNil())}}}
	}, set)
}

func planMSet(request *pb.MSetRequest) *plan {
	var commands []command
	for _, entry := range request.GetEntries() {
		set := setCommand(entry.GetKey(), entry.GetValue(), request.GetExpiry())
		if set == nil || request.GetIfMissing() || request.GetIfExists() {
			return nil
		}
		commands = append(commands, set)
	}
	return step(func([]reply) *pb.Result {
		return &pb.Result{Kind: &pb.Result_MSet{MSet: &pb.MSetResponse{Written: new(true)}}}
	}, commands...)
}

// planIncrement adds, and then changes the key's deadline if an expiry says so. In that case it reads
// the sum back as text, which a script cannot round.
func planIncrement(expiry *pb.Expiry, conditions []string, decode func(sum reply) *pb.Result, add, readBack command) *plan {
	d, ok := deadlineOf(expiry)
	expire := d.onKey(add[1], conditions...)
	switch {
	case !ok || d.persist && conditions != nil:
		return nil
	case expire == nil:
		return step(func(r []reply) *pb.Result { return decode(r[0]) }, add)
	}
	return chain(func(r []reply) *pb.Result { return decode(r[1]) }, add, readBack, expire[0])
}

// isFinite keeps from the servers the increments that they refuse in differing ways.
func isFinite(increment string) bool {
	parsed, err := number.ParseFloat(increment)
	if err == nil {
		_, err = parsed.Add(number.Float{})
	}
	return err == nil
}

func rangeEnd(end *int64) string {
	if end == nil {
		return "-1"
	}
	return decimal(*end)
}
