package check

import (
	pb "github.com/ingotdb/ingot/gen/ingot/v1"
	"github.com/ingotdb/ingot/server/backend"
)

const maxBits = 8 * backend.MaxStringBytes

func (c *checker) bitmapOperation(operation *pb.Operation) bool {
	switch kind := operation.GetKind().(type) {
	case *pb.Operation_SetBit:
		c.key(kind.SetBit.Key)
		c.requiredOffset(kind.SetBit.Offset)
		c.require("value", kind.SetBit.Value != nil)
	case *pb.Operation_GetBit:
		c.key(kind.GetBit.Key)
		c.requiredOffset(kind.GetBit.Offset)
	case *pb.Operation_SetBits:
		c.key(kind.SetBits.Key)
		c.offsets(kind.SetBits.Offsets...)
		c.require("value", kind.SetBits.Value != nil)
	case *pb.Operation_GetBits:
		c.key(kind.GetBits.Key)
		c.offsets(kind.GetBits.Offsets...)
	case *pb.Operation_BitCount:
		c.key(kind.BitCount.Key)
	case *pb.Operation_BitPos:
		c.key(kind.BitPos.Key)
		c.require("value", kind.BitPos.Value != nil)
	case *pb.Operation_BitOp:
		c.require("destination", kind.BitOp.Destination != nil)
		c.operands(kind.BitOp.Op, len(kind.BitOp.Keys))
		c.atMost("keys", len(kind.BitOp.Keys), backend.MaxExpressionKeys)
	case *pb.Operation_BitField:
		c.key(kind.BitField.Key)
		for _, step := range kind.BitField.Steps {
			c.bitFieldStep(step)
		}
	case *pb.Operation_ListBits:
		c.key(kind.ListBits.Key)
		c.offsets(kind.ListBits.Start)
	case *pb.Operation_Query:
		c.atMost("queries", len(kind.Query.Queries), backend.MaxOperations)
		for _, query := range kind.Query.Queries {
			c.atMost("keys in an expression", c.expression(query.Expression, 1), backend.MaxExpressionKeys)
			c.offsets(query.GetList().GetStart())
		}
	case *pb.Operation_GetRoaring:
		c.key(kind.GetRoaring.Key)
	case *pb.Operation_SetRoaring:
		c.key(kind.SetRoaring.Key)
		c.require("roaring", len(kind.SetRoaring.Roaring) > 0)
	default:
		return false
	}
	return true
}

// KeyBits checks one key's part of an ImportBits message.
func KeyBits(bits *pb.KeyBits) error {
	var c checker
	c.key(bits.Key)
	c.offsets(bits.Offsets...)
	if len(bits.PackedOffsets)%4 != 0 {
		c.invalid("packed_offsets has %d bytes, which is not a multiple of 4", len(bits.PackedOffsets))
	}
	return c.err
}

func (c *checker) requiredOffset(offset *uint64) {
	if c.require("offset", offset != nil); offset != nil {
		c.offsets(*offset)
	}
}

func (c *checker) offsets(offsets ...uint64) {
	for _, offset := range offsets {
		if offset >= maxBits {
			c.exceeded("bit offset %d is past the limit of 2^32-1", offset)
			return
		}
	}
}

func (c *checker) bitFieldStep(step *pb.BitFieldStep) {
	if step.Bits < 1 || step.Bits > 64 || step.Bits == 64 && !step.IsSigned {
		c.invalid("a step has %d bits: a signed integer has 1 to 64, and an unsigned one 1 to 63", step.Bits)
	}
	c.requiredOffset(step.Offset)
	if step.Write != nil {
		c.offsets(step.GetOffset() + uint64(step.Bits) - 1)
	}
}

func (c *checker) operands(operator pb.BitOperator, count int) {
	switch operator {
	case pb.BitOperator_BIT_OPERATOR_UNSPECIFIED:
		c.require("op", false)
	case pb.BitOperator_BIT_OPERATOR_NOT:
		if count != 1 {
			c.invalid("%v takes one operand, and has %d", operator, count)
		}
	case pb.BitOperator_BIT_OPERATOR_DIFF, pb.BitOperator_BIT_OPERATOR_DIFF1, pb.BitOperator_BIT_OPERATOR_ANDOR:
		if count < 2 {
			c.invalid("%v takes at least two operands, and has %d", operator, count)
		}
	default:
		if count == 0 {
			c.invalid("%v takes at least one operand, and has none", operator)
		}
	}
}

// expression returns how many keys it names. Only operators count towards its depth.
func (c *checker) expression(expression *pb.BitExpression, depth int) int {
	if c.require("expression", expression != nil); c.err != nil {
		return 0
	}
	count := len(expression.Keys) + len(expression.Operands)
	if expression.Key != nil {
		if count > 0 || expression.Op != pb.BitOperator_BIT_OPERATOR_UNSPECIFIED {
			c.invalid("an expression has either a key, or an op with keys and operands")
		}
		return 1
	}
	if depth > backend.MaxExpressionDepth {
		c.exceeded("an expression is deeper than the limit of %d", backend.MaxExpressionDepth)
	}
	c.operands(expression.Op, count)
	keys := len(expression.Keys)
	for _, operand := range expression.Operands {
		keys += c.expression(operand, depth+1)
	}
	return keys
}
