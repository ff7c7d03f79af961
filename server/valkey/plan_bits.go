package valkey

import (
	pb "github.com/ingotdb/ingot/gen/ingot/v1"
)

var (
	bitWords = map[bool]string{false: "0", true: "1"}
	// operatorWords has the operators that every supported server knows.
	operatorWords = map[pb.BitOperator]string{
		pb.BitOperator_BIT_OPERATOR_AND: "AND", pb.BitOperator_BIT_OPERATOR_OR: "OR",
		pb.BitOperator_BIT_OPERATOR_XOR: "XOR", pb.BitOperator_BIT_OPERATOR_NOT: "NOT",
	}
	overflowWords = map[pb.Overflow]string{
		pb.Overflow_OVERFLOW_UNSPECIFIED: "WRAP", pb.Overflow_OVERFLOW_WRAP: "WRAP",
		pb.Overflow_OVERFLOW_SATURATE: "SAT", pb.Overflow_OVERFLOW_FAIL: "FAIL",
	}
)

func planBits(operation *pb.Operation) *plan {
	switch kind := operation.GetKind().(type) {
	case *pb.Operation_SetBit:
		request := kind.SetBit
		return step(func(r []reply) *pb.Result {
			return &pb.Result{Kind: &pb.Result_SetBit{SetBit: &pb.SetBitResponse{Previous: new(isOne(r[0]))}}}
		}, command{"SETBIT", request.GetKey(), decimal(request.GetOffset()), bitWords[request.GetValue()]})
	case *pb.Operation_GetBit:
		return step(func(r []reply) *pb.Result {
			return &pb.Result{Kind: &pb.Result_GetBit{GetBit: &pb.GetBitResponse{Value: new(isOne(r[0]))}}}
		}, command{"GETBIT", kind.GetBit.GetKey(), decimal(kind.GetBit.GetOffset())})
	case *pb.Operation_SetBits:
		request := kind.SetBits
		return step(func(r []reply) *pb.Result {
			return &pb.Result{Kind: &pb.Result_SetBits{SetBits: &pb.SetBitsResponse{Changed: new(countChanged(r[0], request.GetValue()))}}}
		}, setBitsCommand(request.GetKey(), request.GetOffsets(), request.GetValue()))
	case *pb.Operation_GetBits:
		get := command{"BITFIELD_RO", kind.GetBits.GetKey()}
		for _, offset := range kind.GetBits.GetOffsets() {
			get = append(get, "GET", "u1", decimal(offset))
		}
		return step(func(r []reply) *pb.Result {
			return &pb.Result{Kind: &pb.Result_GetBits{GetBits: &pb.GetBitsResponse{Values: each(elements(r[0]), isOne)}}}
		}, get)
	case *pb.Operation_BitCount:
		count := command{"BITCOUNT", kind.BitCount.GetKey()}
		if span := kind.BitCount.GetRange(); span != nil {
			count = append(count, decimal(span.GetStart()), rangeEnd(span.End), rangeUnit(span))
		}
		return step(func(r []reply) *pb.Result {
			return &pb.Result{Kind: &pb.Result_BitCount{BitCount: &pb.BitCountResponse{Count: new(integer(r[0]))}}}
		}, count)
	case *pb.Operation_BitPos:
		return planBitPos(kind.BitPos)
	case *pb.Operation_BitOp:
		request := kind.BitOp
		if word, known := operatorWords[request.GetOp()]; known {
			return step(func(r []reply) *pb.Result {
				return &pb.Result{Kind: &pb.Result_BitOp{BitOp: &pb.BitOpResponse{Length: new(integer(r[0]))}}}
			}, append(command{"BITOP", word, request.GetDestination()}, request.GetKeys()...))
		}
	case *pb.Operation_BitField:
		return planBitField(kind.BitField)
	}
	return nil
}

func setBitsCommand[Offset uint32 | uint64](key string, offsets []Offset, on bool) command {
	set := append(make(command, 0, 2+4*len(offsets)), "BITFIELD", key)
	for _, offset := range offsets {
		set = append(set, "SET", "u1", decimal(offset), bitWords[on])
	}
	return set
}

// countChanged reads the reply to a setBitsCommand.
func countChanged(previous reply, on bool) (changed int64) {
	for _, bit := range elements(previous) {
		if isOne(bit) != on {
			changed++
		}
	}
	return changed
}

func rangeUnit(span *pb.BitRange) string {
	if span.GetInBits() {
		return "BIT"
	}
	return "BYTE"
}

func planBitPos(request *pb.BitPosRequest) *plan {
	span := request.GetRange()
	find := command{"BITPOS", request.GetKey(), bitWords[request.GetValue()], decimal(span.GetStart())}
	if span != nil && span.End != nil {
		find = append(find, decimal(span.GetEnd()), rangeUnit(span))
	} else if span.GetInBits() {
		return nil // BITPOS takes a unit only after an end
	}
	return step(func(r []reply) *pb.Result {
		response := &pb.BitPosResponse{}
		if offset := integer(r[0]); offset >= 0 {
			response.Offset = new(uint64(offset))
		}
		return &pb.Result{Kind: &pb.Result_BitPos{BitPos: response}}
	}, find)
}

func planBitField(request *pb.BitFieldRequest) *plan {
	words := command{"BITFIELD_RO", request.GetKey()}
	for _, s := range request.GetSteps() {
		fieldType, offset := "u"+decimal(s.GetBits()), decimal(s.GetOffset())
		if s.GetIsSigned() {
			fieldType = "i" + fieldType[1:]
		}
		switch write := s.GetWrite().(type) {
		case *pb.BitFieldStep_Set:
			words = append(words, "OVERFLOW", overflowWords[s.GetOverflow()], "SET", fieldType, offset, decimal(write.Set))
		case *pb.BitFieldStep_Increment:
			words = append(words, "OVERFLOW", overflowWords[s.GetOverflow()], "INCRBY", fieldType, offset, decimal(write.Increment))
		default:
			words = append(words, "GET", fieldType, offset)
			continue
		}
		words[0] = "BITFIELD"
	}
	return step(func(r []reply) *pb.Result {
		results := each(elements(r[0]), func(field reply) *pb.BitFieldResult {
			if field.IsNil() {
				return &pb.BitFieldResult{}
			}
			return &pb.BitFieldResult{Value: new(integer(field))}
		})
		return &pb.Result{Kind: &pb.Result_BitField{BitField: &pb.BitFieldResponse{Results: results}}}
	}, words)
}
