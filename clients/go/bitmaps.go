package ingot

import (
	"context"
	"iter"

	pb "github.com/ingotdb/ingot/gen/ingot/v1"
)

// BitRange is an inclusive range of bytes, or of bits. Negative indexes count from the end.
type BitRange struct {
	Start int64
	// End is nil for the end of the value. The zero BitRange is therefore all of it.
	End    *int64
	InBits bool
}

func (r BitRange) proto() *pb.BitRange {
	if r == (BitRange{}) {
		return nil
	}
	return &pb.BitRange{Start: r.Start, End: r.End, InBits: r.InBits}
}

// BitOperator is how bitmaps combine. Shorter ones are padded with zeros.
type BitOperator = pb.BitOperator

// The operators, as in Redis's BITOP.
const (
	BitAnd   = pb.BitOperator_BIT_OPERATOR_AND
	BitOr    = pb.BitOperator_BIT_OPERATOR_OR
	BitXor   = pb.BitOperator_BIT_OPERATOR_XOR
	BitNot   = pb.BitOperator_BIT_OPERATOR_NOT
	BitDiff  = pb.BitOperator_BIT_OPERATOR_DIFF
	BitDiff1 = pb.BitOperator_BIT_OPERATOR_DIFF1
	BitAndOr = pb.BitOperator_BIT_OPERATOR_ANDOR
	BitOne   = pb.BitOperator_BIT_OPERATOR_ONE
)

// Overflow is what a BitField write does with a result that does not fit. The default is to wrap.
type Overflow = pb.Overflow

// The ways to overflow.
const (
	OverflowWrap     = pb.Overflow_OVERFLOW_WRAP
	OverflowSaturate = pb.Overflow_OVERFLOW_SATURATE
	OverflowFail     = pb.Overflow_OVERFLOW_FAIL
)

// BitFieldStep reads one big-endian integer at a bit offset, or writes it.
type BitFieldStep struct {
	Signed bool
	Bits   uint32
	Offset uint64
	// Set gives the old value and Increment the new one. A step has at most one of them.
	Set, Increment *int64
	Overflow       Overflow
}

// BitExpr is the bitmap at Key or, with an Op, that operator over Keys followed by Operands.
type BitExpr struct {
	Key      string
	Op       BitOperator
	Keys     []string
	Operands []BitExpr
}

// proto also gathers the expression's keys in names.
func (e BitExpr) proto(names *[]string) *pb.BitExpression {
	*names = append(append(*names, e.Key), e.Keys...)
	expression := &pb.BitExpression{Op: e.Op, Keys: e.Keys}
	if e.Key != "" || e.Op == 0 {
		expression.Key = &e.Key
	}
	for _, operand := range e.Operands {
		expression.Operands = append(expression.Operands, operand.proto(names))
	}
	return expression
}

// BitQuery counts the set bits of an expression. It can also store them, or list a page of them instead.
type BitQuery struct {
	Expr BitExpr
	// Store is the key to store the result under.
	Store *string
	// Limit, unless 0, lists up to so many offsets from Start on.
	Start uint64
	Limit uint32
}

// BitQueryResult is the answer to a BitQuery.
type BitQueryResult struct {
	Count   int64
	Offsets []uint64
	// NextStart is the Start of a listing's next page, or 0 after the last.
	NextStart uint64
}

// SetBit sets or clears one bit and gives its old value.
func (b *Batch) SetBit(key string, offset uint64, value bool) *Reply[bool] {
	operation := &pb.Operation{Kind: &pb.Operation_SetBit{SetBit: &pb.SetBitRequest{Key: &key, Offset: &offset, Value: &value}}}
	return add(b, writes, operation, func(r *pb.Result) bool {
		return r.GetSetBit().GetPrevious()
	}).names(key)
}

// GetBit reads one bit.
func (b *Batch) GetBit(key string, offset uint64) *Reply[bool] {
	operation := &pb.Operation{Kind: &pb.Operation_GetBit{GetBit: &pb.GetBitRequest{Key: &key, Offset: &offset}}}
	return add(b, reads, operation, func(r *pb.Result) bool {
		return r.GetGetBit().GetValue()
	}).names(key)
}

// SetBits sets or clears many bits atomically and counts those that changed.
func (b *Batch) SetBits(key string, value bool, offsets ...uint64) *Reply[int64] {
	operation := &pb.Operation{Kind: &pb.Operation_SetBits{SetBits: &pb.SetBitsRequest{Key: &key, Offsets: offsets, Value: &value}}}
	return add(b, writes, operation, func(r *pb.Result) int64 {
		return r.GetSetBits().GetChanged()
	}).names(key)
}

// GetBits reads many bits.
func (b *Batch) GetBits(key string, offsets ...uint64) *Reply[[]bool] {
	operation := &pb.Operation{Kind: &pb.Operation_GetBits{GetBits: &pb.GetBitsRequest{Key: &key, Offsets: offsets}}}
	return add(b, reads, operation, func(r *pb.Result) []bool {
		return r.GetGetBits().GetValues()
	}).names(key)
}

// BitCount counts the set bits.
func (b *Batch) BitCount(key string) *Reply[int64] {
	return b.BitCountRange(key, BitRange{})
}

// BitCountRange counts the set bits in a range.
func (b *Batch) BitCountRange(key string, within BitRange) *Reply[int64] {
	operation := &pb.Operation{Kind: &pb.Operation_BitCount{BitCount: &pb.BitCountRequest{Key: &key, Range: within.proto()}}}
	return add(b, reads, operation, func(r *pb.Result) int64 {
		return r.GetBitCount().GetCount()
	}).names(key)
}

// BitPos finds the first bit with a value in a range, or gives -1.
func (b *Batch) BitPos(key string, value bool, within BitRange) *Reply[int64] {
	operation := &pb.Operation{Kind: &pb.Operation_BitPos{BitPos: &pb.BitPosRequest{Key: &key, Value: &value, Range: within.proto()}}}
	return add(b, reads, operation, func(r *pb.Result) int64 {
		if offset := r.GetBitPos().Offset; offset != nil {
			return int64(*offset)
		}
		return -1
	}).names(key)
}

// BitOp combines bitmaps, stores the result and gives its length in bytes.
func (b *Batch) BitOp(op BitOperator, destination string, keys ...string) *Reply[int64] {
	operation := &pb.Operation{Kind: &pb.Operation_BitOp{BitOp: &pb.BitOpRequest{Op: op, Destination: &destination, Keys: keys}}}
	return add(b, writes|slow, operation, func(r *pb.Result) int64 {
		return r.GetBitOp().GetLength()
	}).names(destination).names(keys...)
}

// BitField runs steps atomically and gives a value for each, or nil where OverflowFail stopped a write.
func (b *Batch) BitField(key string, steps ...BitFieldStep) *Reply[[]*int64] {
	request, kind := &pb.BitFieldRequest{Key: &key}, reads
	var err error
	for _, s := range steps {
		step := &pb.BitFieldStep{IsSigned: s.Signed, Bits: s.Bits, Offset: &s.Offset, Overflow: s.Overflow}
		switch {
		case s.Set != nil && s.Increment != nil:
			err = refusal(ErrInvalidRequest, "a step has both Set and Increment")
		case s.Set != nil:
			step.Write, kind = &pb.BitFieldStep_Set{Set: *s.Set}, writes
		case s.Increment != nil:
			step.Write, kind = &pb.BitFieldStep_Increment{Increment: *s.Increment}, writes
		}
		request.Steps = append(request.Steps, step)
	}
	operation := &pb.Operation{Kind: &pb.Operation_BitField{BitField: request}}
	return add(b, kind, operation, func(r *pb.Result) []*int64 {
		return each(r.GetBitField().GetResults(), func(step *pb.BitFieldResult) *int64 { return step.Value })
	}).names(key).refuse(err)
}

// Query answers queries over nested expressions, all from one moment's data.
func (b *Batch) Query(queries ...BitQuery) *Reply[[]BitQueryResult] {
	request, kind := &pb.QueryRequest{}, reads
	var names []string
	var err error
	for _, q := range queries {
		query := &pb.BitQuery{Expression: q.Expr.proto(&names)}
		switch {
		case q.Store != nil && q.Limit != 0:
			err = refusal(ErrInvalidRequest, "a query has both Store and Limit")
		case q.Store != nil:
			query.Output, kind, names = &pb.BitQuery_Store{Store: *q.Store}, writes, append(names, *q.Store)
		case q.Limit != 0:
			query.Output = &pb.BitQuery_List{List: &pb.BitQuery_Page{Start: q.Start, Limit: q.Limit}}
		}
		request.Queries = append(request.Queries, query)
	}
	operation := &pb.Operation{Kind: &pb.Operation_Query{Query: request}}
	return add(b, kind|slow, operation, func(r *pb.Result) []BitQueryResult {
		return each(r.GetQuery().GetResults(), func(q *pb.BitQueryResult) BitQueryResult {
			return BitQueryResult{Count: q.GetCount(), Offsets: q.GetOffsets(), NextStart: q.GetNextStart()}
		})
	}).names(names...).refuse(err)
}

// GetRoaring reads the set bits in the portable Roaring format, or gives nil for a missing key.
func (b *Batch) GetRoaring(key string) *Reply[[]byte] {
	operation := &pb.Operation{Kind: &pb.Operation_GetRoaring{GetRoaring: &pb.GetRoaringRequest{Key: &key}}}
	return add(b, reads|slow, operation, func(r *pb.Result) []byte {
		return r.GetGetRoaring().GetRoaring()
	}).names(key)
}

// SetRoaring replaces a key with the bits of a portable Roaring payload, and counts them.
func (b *Batch) SetRoaring(key string, roaring []byte) *Reply[int64] {
	operation := &pb.Operation{Kind: &pb.Operation_SetRoaring{SetRoaring: &pb.SetRoaringRequest{Key: &key, Roaring: roaring}}}
	return add(b, writes|repeatable, operation, func(r *pb.Result) int64 {
		return r.GetSetRoaring().GetCount()
	}).names(key)
}

// ListBits iterates over the offsets of the set bits, from start on.
func (c *Client) ListBits(ctx context.Context, key string, start uint64) iter.Seq2[uint64, error] {
	return pages(ctx, c, func(next uint64) *Reply[page[uint64, uint64]] {
		operation := &pb.Operation{Kind: &pb.Operation_ListBits{ListBits: &pb.ListBitsRequest{Key: &key, Start: max(start, next)}}}
		return add(new(Batch), reads|slow, operation, func(r *pb.Result) page[uint64, uint64] {
			return page[uint64, uint64]{r.GetListBits().GetOffsets(), r.GetListBits().GetNextStart()}
		}).names(key)
	})
}
