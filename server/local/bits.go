package local

import (
	"math"

	"github.com/ingotdb/ingot/engine/bitmap"
	pb "github.com/ingotdb/ingot/gen/ingot/v1"
	"github.com/ingotdb/ingot/proto/fastpb"
	"github.com/ingotdb/ingot/server/backend"
)

func (c *call) setBit(r *pb.SetBitRequest, reply *pb.SetBitResponse) error {
	changed, err := c.tx.SetBits(r.GetKey(), append(fastpb.Uint32s.Make(c.arena, 1)[:0], uint32(r.GetOffset())), r.GetValue())
	reply.Previous = backend.NewBool(r.GetValue() == (changed == 0))
	return err
}

func (c *call) setBits(r *pb.SetBitsRequest, reply *pb.SetBitsResponse) error {
	offsets := fastpb.Uint32s.Make(c.arena, len(r.Offsets))
	for i, offset := range r.Offsets {
		offsets[i] = uint32(offset)
	}
	changed, err := c.tx.SetBits(r.GetKey(), offsets, r.GetValue())
	reply.Changed = c.number(int64(changed))
	return err
}

func (c *call) getBit(r *pb.GetBitRequest, reply *pb.GetBitResponse) error {
	bits, err := c.tx.GetBits(fastpb.Bools.Make(c.arena, 1)[:0], r.GetKey(), []uint64{r.GetOffset()})
	if err != nil {
		return err
	}
	reply.Value = &bits[0]
	return nil
}

func (c *call) getBits(r *pb.GetBitsRequest, reply *pb.GetBitsResponse) error {
	if err := c.Take(len(r.Offsets)); err != nil {
		return err
	}
	bits, err := c.tx.GetBits(fastpb.Bools.Make(c.arena, len(r.Offsets))[:0], r.GetKey(), r.Offsets)
	reply.Values = bits
	return err
}

func spanOf(r *pb.BitRange) bitmap.Span {
	if r == nil {
		return bitmap.Span{}
	}
	return bitmap.Span{Start: r.Start, HasStart: true, End: r.GetEnd(), HasEnd: r.End != nil, InBits: r.InBits}
}

func (c *call) bitCount(r *pb.BitCountRequest, reply *pb.BitCountResponse) error {
	count, err := c.tx.BitCount(r.GetKey(), spanOf(r.Range))
	reply.Count = c.number(count)
	return err
}

func (c *call) bitPos(r *pb.BitPosRequest, reply *pb.BitPosResponse) error {
	offset, err := c.tx.BitPos(r.GetKey(), r.GetValue(), spanOf(r.Range))
	if offset >= 0 {
		reply.Offset = fastpb.Uint64s.Of(c.arena, uint64(offset))
	}
	return err
}

var overflows = [...]bitmap.Overflow{
	pb.Overflow_OVERFLOW_UNSPECIFIED: bitmap.Wrap,
	pb.Overflow_OVERFLOW_WRAP:        bitmap.Wrap,
	pb.Overflow_OVERFLOW_SATURATE:    bitmap.Saturate,
	pb.Overflow_OVERFLOW_FAIL:        bitmap.Fail,
}

func (c *call) bitField(r *pb.BitFieldRequest, reply *pb.BitFieldResponse) error {
	const resultBytes = 13
	if err := c.Take(resultBytes * len(r.Steps)); err != nil {
		return err
	}
	ops := make([]bitmap.FieldOp, len(r.Steps))
	for i, step := range r.Steps {
		ops[i] = bitmap.FieldOp{
			Kind: bitmap.FieldGet, Signed: step.IsSigned, Bits: uint8(min(step.Bits, math.MaxUint8)),
			Offset: step.GetOffset(), Overflow: overflows[step.Overflow],
		}
		switch write := step.Write.(type) {
		case *pb.BitFieldStep_Set:
			ops[i].Kind, ops[i].Value = bitmap.FieldSet, write.Set
		case *pb.BitFieldStep_Increment:
			ops[i].Kind, ops[i].Value = bitmap.FieldIncrBy, write.Increment
		}
	}
	results, err := c.tx.BitField(r.GetKey(), ops)
	reply.Results = make([]*pb.BitFieldResult, len(results))
	for i := range results {
		if reply.Results[i] = new(pb.BitFieldResult); !results[i].Failed {
			reply.Results[i].Value = &results[i].Value
		}
	}
	return err
}

func (c *call) getRoaring(r *pb.GetRoaringRequest, reply *pb.GetRoaringResponse) error {
	bits, exists, err := c.tx.Bitmap(r.GetKey())
	if err != nil {
		return err
	}
	return c.afterwards(func() (err error) {
		if exists {
			if err = c.Take(int(bits.RoaringLen())); err == nil {
				reply.Roaring, err = bits.AppendRoaring(nil)
			}
		}
		return err
	})
}

func (c *call) setRoaring(r *pb.SetRoaringRequest, reply *pb.SetRoaringResponse) error {
	bits, err := bitmap.FromRoaring(r.Roaring, c.store.FreeMemoryBytes())
	if err != nil {
		return err
	}
	reply.Count = c.number(bits.Count(bitmap.Span{}))
	return c.tx.PutBitmaps([]string{r.GetKey()}, []*bitmap.Bitmap{bits})
}
