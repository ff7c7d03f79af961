package local

import (
	"encoding/binary"
	"encoding/hex"
	"errors"
	"strconv"

	"github.com/ingotdb/ingot/engine"
	"github.com/ingotdb/ingot/engine/number"
	pb "github.com/ingotdb/ingot/gen/ingot/v1"
	"github.com/ingotdb/ingot/proto/fastpb"
	"github.com/ingotdb/ingot/server/backend"
)

func valueCondition(test engine.Test, value *pb.Value) engine.Condition {
	return engine.Condition{Test: test, Value: backend.Bytes(value)}
}

func digestCondition(test engine.Test, text string) engine.Condition {
	digest, _ := strconv.ParseUint(text, 16, 64) // The server has checked it.
	return engine.Condition{Test: test, Digest: digest}
}

func existenceTest(ifMissing, ifExists bool) engine.Test {
	switch {
	case ifMissing:
		return engine.IfMissing
	case ifExists:
		return engine.IfExists
	}
	return engine.Unconditional
}

func (c *call) set(r *pb.SetRequest, reply *pb.SetResponse) error {
	options := engine.SetOptions{Expiry: expiryOf(r.Expiry), ReturnPrevious: r.ReturnPrevious}
	switch kind := r.Condition.(type) {
	case *pb.SetRequest_IfEqual:
		options.Condition = valueCondition(engine.IfEqual, kind.IfEqual)
	case *pb.SetRequest_IfNotEqual:
		options.Condition = valueCondition(engine.IfNotEqual, kind.IfNotEqual)
	case *pb.SetRequest_IfDigestEqual:
		options.Condition = digestCondition(engine.IfDigestEqual, kind.IfDigestEqual)
	case *pb.SetRequest_IfDigestNotEqual:
		options.Condition = digestCondition(engine.IfDigestNotEqual, kind.IfDigestNotEqual)
	default:
		options.Condition.Test = existenceTest(r.GetIfMissing(), r.GetIfExists())
	}
	written, previous, err := c.tx.Set(r.GetKey(), backend.Bytes(r.Value), options)
	reply.Written, reply.Previous = backend.NewBool(written), backend.NewValue(c.arena, previous, r.Binary)
	return err
}

func (c *call) delEx(r *pb.DelExRequest, reply *pb.DelExResponse) error {
	var condition engine.Condition
	switch kind := r.Condition.(type) {
	case *pb.DelExRequest_IfEqual:
		condition = valueCondition(engine.IfEqual, kind.IfEqual)
	case *pb.DelExRequest_IfNotEqual:
		condition = valueCondition(engine.IfNotEqual, kind.IfNotEqual)
	case *pb.DelExRequest_IfDigestEqual:
		condition = digestCondition(engine.IfDigestEqual, kind.IfDigestEqual)
	case *pb.DelExRequest_IfDigestNotEqual:
		condition = digestCondition(engine.IfDigestNotEqual, kind.IfDigestNotEqual)
	}
	deleted, err := c.tx.DelEx(r.GetKey(), condition)
	reply.Deleted = backend.NewBool(deleted)
	return err
}

func (c *call) get(r *pb.GetRequest, reply *pb.GetResponse) error {
	value, err := c.tx.Get(r.GetKey())
	reply.Value = backend.NewValue(c.arena, value, r.Binary)
	return err
}

func (c *call) getEx(r *pb.GetExRequest, reply *pb.GetExResponse) error {
	value, err := c.tx.GetEx(r.GetKey(), expiryOf(r.Expiry))
	reply.Value = backend.NewValue(c.arena, value, r.Binary)
	return err
}

func (c *call) getDel(r *pb.GetDelRequest, reply *pb.GetDelResponse) error {
	value, err := c.tx.GetEx(r.GetKey(), engine.AfterMs(0))
	reply.Value = backend.NewValue(c.arena, value, r.Binary)
	return err
}

func (c *call) mGet(r *pb.MGetRequest, reply *pb.MGetResponse) error {
	values := fastpb.Blobs.Make(c.arena, len(r.Keys))
	for i, key := range r.Keys {
		var err error
		if values[i], err = c.tx.Get(key); err != nil && !errors.Is(err, engine.ErrWrongType) {
			return err
		}
	}
	reply.Values = backend.NewValues(c.arena, values, r.Binary)
	return nil
}

func (c *call) mSet(r *pb.MSetRequest, reply *pb.MSetResponse) error {
	keys, values := fastpb.Strings.Make(c.arena, len(r.Entries)), fastpb.Blobs.Make(c.arena, len(r.Entries))
	for i, entry := range r.Entries {
		keys[i], values[i] = entry.GetKey(), backend.Bytes(entry.Value)
	}
	written, err := c.tx.MSet(keys, values, expiryOf(r.Expiry), existenceTest(r.IfMissing, r.IfExists))
	reply.Written = backend.NewBool(written)
	return err
}

func (c *call) append(r *pb.AppendRequest, reply *pb.AppendResponse) error {
	length, err := c.tx.Append(r.GetKey(), backend.Bytes(r.Value))
	reply.Length = c.number(length)
	return err
}

func (c *call) strLen(r *pb.StrLenRequest, reply *pb.StrLenResponse) error {
	length, err := c.tx.StrLen(r.GetKey())
	reply.Length = c.number(length)
	return err
}

func (c *call) getRange(r *pb.GetRangeRequest, reply *pb.GetRangeResponse) error {
	end := int64(-1)
	if r.End != nil {
		end = *r.End
	}
	value, err := c.tx.GetRange(r.GetKey(), r.Start, end)
	reply.Value = backend.NewValue(c.arena, value, r.Binary)
	return err
}

func (c *call) setRange(r *pb.SetRangeRequest, reply *pb.SetRangeResponse) error {
	length, err := c.tx.SetRange(r.GetKey(), r.GetOffset(), backend.Bytes(r.Value))
	reply.Length = c.number(length)
	return err
}

func (c *call) incrBy(r *pb.IncrByRequest, reply *pb.IncrByResponse) error {
	var bounds *number.IntBounds
	if r.Bounds != nil {
		bounds = &number.IntBounds{Lower: r.Bounds.Lower, Upper: r.Bounds.Upper, Saturate: r.Bounds.Saturate}
	}
	sum, added, err := c.tx.IncrBy(r.GetKey(), incrementOf(r.Increment), bounds,
		engine.CounterExpiry{Expiry: expiryOf(r.Expiry), OnlyIfNone: r.ExpireIfNone})
	reply.Value = c.number(sum)
	if bounds != nil {
		reply.Added = c.number(added)
	}
	return err
}

func (c *call) incrByFloat(r *pb.IncrByFloatRequest, reply *pb.IncrByFloatResponse) error {
	var err error
	parse := func(text *string) *number.Float {
		if text == nil || err != nil {
			return nil
		}
		var n number.Float
		n, err = number.ParseFloat(*text)
		return &n
	}
	increment := parse(&r.Increment)
	var bounds *number.FloatBounds
	if r.Bounds != nil {
		bounds = &number.FloatBounds{Lower: parse(r.Bounds.Lower), Upper: parse(r.Bounds.Upper), Saturate: r.Bounds.Saturate}
	}
	if err != nil {
		return err
	}
	sum, added, err := c.tx.IncrByFloat(r.GetKey(), *increment, bounds,
		engine.CounterExpiry{Expiry: expiryOf(r.Expiry), OnlyIfNone: r.ExpireIfNone})
	if err != nil {
		return err
	}
	reply.Value = &sum
	if bounds != nil {
		reply.Added = new(added.String())
	}
	return nil
}

func (c *call) digest(r *pb.DigestRequest, reply *pb.DigestResponse) error {
	digest, exists, err := c.tx.Digest(r.GetKey())
	if !exists {
		return err
	}
	reply.Digest = new(hex.EncodeToString(binary.BigEndian.AppendUint64(nil, digest)))
	return nil
}

func (c *call) lcs(r *pb.LcsRequest, reply *pb.LcsResponse) error {
	a, _, errA := c.tx.Bitmap(r.GetKey1())
	b, _, errB := c.tx.Bitmap(r.GetKey2())
	if errA != nil || errB != nil {
		return engine.ErrWrongType
	}
	return c.afterwards(func() error {
		var textA, textB []byte
		if a.Len() > 0 && b.Len() > 0 {
			size, err := engine.LCSMemoryBytes(a.Len(), b.Len())
			if err == nil {
				err = c.Take(size)
			}
			if err != nil {
				return err
			}
			textA, textB = a.AppendRange(nil, 0, a.Len()), b.AppendRange(nil, 0, b.Len())
		}
		subsequence, matches, err := engine.LCS(c.ctx, textA, textB)
		if reply.Length = c.number(int64(len(subsequence))); !r.LengthOnly && !r.WithMatches {
			reply.Value = backend.NewValue(c.arena, subsequence, r.Binary)
		}
		for _, match := range matches {
			if r.WithMatches && uint64(match.Length) >= r.MinMatchLength {
				reply.Matches = append(reply.Matches, &pb.LcsMatch{
					Start1: new(int64(match.StartA)), Start2: new(int64(match.StartB)), Length: new(int64(match.Length)),
				})
			}
		}
		return err
	})
}
