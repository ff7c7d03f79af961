package local

import (
	"math"

	"github.com/ingotdb/ingot/engine/bitmap"
	pb "github.com/ingotdb/ingot/gen/ingot/v1"
)

func (c *call) setBit(r *pb.SetBitRequest) (*pb.SetBitResponse, error) {
	changed, err := c.tx.SetBits(r.GetKey(), []uint32{uint32(r.GetOffset())}, r.GetValue())
	return &pb.SetBitResponse{Previous: new(r.GetValue() == (changed == 0))}, err
}

func (c *call) setBits(r *pb.SetBitsRequest) (*pb.SetBitsResponse, error) {
	offsets := make([]uint32, len(r.Offsets))
	for i, offset := range r.Offsets {
		offsets[i] = uint32(offset)
	}
	changed, err := c.tx.SetBits(r.GetKey(), offsets, r.GetValue())
	return &pb.SetBitsResponse{Changed: new(int64(changed))}, err
}

func (c *call) getBit(r *pb.GetBitRequest) (*pb.GetBitResponse, error) {
	bits, err := c.tx.GetBits(nil, r.GetKey(), []uint64{r.GetOffset()})
	if err != nil {
		return nil, err
	}
	return &pb.GetBitResponse{Value: &bits[0]}, nil
}

func (c *call) getBits(r *pb.GetBitsRequest) (*pb.GetBitsResponse, error) {
	if err := c.meter(len(r.Offsets)); err != nil {
		return nil, err
	}
	bits, err := c.tx.GetBits(make([]bool, 0, len(r.Offsets)), r.GetKey(), r.Offsets)
	return &pb.GetBitsResponse{Values: bits}, err
}

func spanOf(r *pb.BitRange) bitmap.Span {
	if r == nil {
		return bitmap.Span{}
	}
	return bitmap.Span{Start: r.Start, HasStart: true, End: r.GetEnd(), HasEnd: r.End != nil, InBits: r.InBits}
}

func (c *call) bitCount(r *pb.BitCountRequest) (*pb.BitCountResponse, error) {
	count, err := c.tx.BitCount(r.GetKey(), spanOf(r.Range))
	return &pb.BitCountResponse{Count: &count}, err
}

func (c *call) bitPos(r *pb.BitPosRequest) (*pb.BitPosResponse, error) {
	offset, err := c.tx.BitPos(r.GetKey(), r.GetValue(), spanOf(r.Range))
	if offset < 0 {
		return &pb.BitPosResponse{}, err
	}
	return &pb.BitPosResponse{Offset: new(uint64(offset))}, err
}

var overflows = [...]bitmap.Overflow{
	pb.Overflow_OVERFLOW_UNSPECIFIED: bitmap.Wrap,
	pb.Overflow_OVERFLOW_WRAP:        bitmap.Wrap,
	pb.Overflow_OVERFLOW_SATURATE:    bitmap.Saturate,
	pb.Overflow_OVERFLOW_FAIL:        bitmap.Fail,
}

func (c *call) bitField(r *pb.BitFieldRequest) (*pb.BitFieldResponse, error) {
	const resultBytes = 13
	if err := c.meter(resultBytes * len(r.Steps)); err != nil {
		return nil, err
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
	reply := &pb.BitFieldResponse{Results: make([]*pb.BitFieldResult, len(results))}
	for i := range results {
		if reply.Results[i] = new(pb.BitFieldResult); !results[i].Failed {
			reply.Results[i].Value = &results[i].Value
		}
	}
	return reply, err
}

func (c *call) getRoaring(r *pb.GetRoaringRequest, result *pb.Result) error {
	bits, exists, err := c.tx.Bitmap(r.GetKey())
	if err != nil {
		return err
	}
	return c.afterwards(func() (err error) {
		reply := &pb.GetRoaringResponse{}
		if exists {
			if err = c.meter(int(bits.RoaringLen())); err == nil {
				reply.Roaring, err = bits.AppendRoaring(nil)
			}
		}
		result.Kind = &pb.Result_GetRoaring{GetRoaring: reply}
		return err
	})
}

func (c *call) setRoaring(r *pb.SetRoaringRequest) (*pb.SetRoaringResponse, error) {
	bits, err := bitmap.FromRoaringLimited(r.Roaring, c.store.FreeMemoryBytes())
	if err != nil {
		return nil, err
	}
	return &pb.SetRoaringResponse{Count: new(bits.Count(bitmap.Span{}))}, c.tx.PutBitmaps([]string{r.GetKey()}, []*bitmap.Bitmap{bits})
}
