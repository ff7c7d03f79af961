package main

import (
	"slices"
	"strconv"
	"time"

	"google.golang.org/protobuf/types/known/durationpb"

	pb "github.com/ingotdb/ingot/gen/ingot/v1"
)

var anHour = &pb.Expiry{Kind: &pb.Expiry_Ttl{Ttl: durationpb.New(time.Hour)}}

func aHash(in input) call {
	return hSetCall(in.key, in.fields, func(field int) string { return strconv.Itoa(1000*in.i + field) })
}

func anExpiringHash(in input) call {
	c := aHash(in)
	c.request.(*pb.HSetRequest).FieldExpiry = anHour
	c.command = append([]string{"HSETEX", in.key, "EX", "3600", "FIELDS", strconv.Itoa(len(in.fields))}, c.command[2:]...)
	return c
}

func aString(in input) call { return setCall(in.key, in.text) }

func anExpiringString(in input) call {
	return pair(&pb.SetRequest{Key: &in.key, Value: bytesValue(in.text), Expiry: anHour}, "SET", in.key, in.text, "EX", "3600")
}

func aNumber(in input) call { return setCall(in.key, strconv.Itoa(in.i)) }

func aBitmap(in input) call { return setCall(in.key, in.bitmap) }

// withFields ends a command with the FIELDS clause of the field-expiry commands.
func (in input) withFields(command ...string) []string {
	return slices.Concat(command, []string{"FIELDS", strconv.Itoa(len(in.some))}, in.some)
}

func (in input) bitText() string { return strconv.FormatUint(in.bit, 10) }

func (in input) someBits() []uint64 {
	rng, offsets := seeded(in.i), make([]uint64, len(in.some))
	for i := range offsets {
		offsets[i] = uint64(rng.below(8 * len(in.bitmap)))
	}
	return offsets
}

// sweepCases has every operation but GetRows, Query and DeleteMatching, which have benchmarks of
// their own, and FlushAll.
var sweepCases = []sweepCase{
	{aHash, writes | whole, func(in input) call { return hSetCall(in.key, in.some, func(int) string { return "changed" }) }},
	{aHash, 0, func(in input) call { return hGetCall(in.key, in.field) }},
	{aHash, whole, func(in input) call { return hMGetCall(in.key, in.some) }},
	{aHash, whole | unordered, func(in input) call { return hGetAllCall(in.key) }},
	{aHash, writes | whole, func(in input) call {
		return call{&pb.HGetExRequest{Key: &in.key, Fields: in.some, FieldExpiry: anHour, Binary: true}, in.withFields("HGETEX", in.key, "EX", "3600")}
	}},
	{aHash, writes | whole, func(in input) call {
		return call{&pb.HGetDelRequest{Key: &in.key, Fields: in.some, Binary: true}, in.withFields("HGETDEL", in.key)}
	}},
	{aHash, writes, func(in input) call {
		return pair(&pb.HDelRequest{Key: &in.key, Fields: []string{in.field}}, "HDEL", in.key, in.field)
	}},
	{aHash, 0, func(in input) call {
		return pair(&pb.HExistsRequest{Key: &in.key, Field: &in.field}, "HEXISTS", in.key, in.field)
	}},
	{aHash, 0, func(in input) call { return pair(&pb.HLenRequest{Key: &in.key}, "HLEN", in.key) }},
	{aHash, 0, func(in input) call {
		return pair(&pb.HStrLenRequest{Key: &in.key, Field: &in.field}, "HSTRLEN", in.key, in.field)
	}},
	{aHash, whole | unordered, func(in input) call { return pair(&pb.HKeysRequest{Key: &in.key}, "HKEYS", in.key) }},
	{aHash, whole | unordered, func(in input) call { return pair(&pb.HValsRequest{Key: &in.key, Binary: true}, "HVALS", in.key) }},
	{aHash, writes, func(in input) call {
		return pair(&pb.HIncrByRequest{Key: &in.key, Field: &in.field}, "HINCRBY", in.key, in.field, "1")
	}},
	{aHash, writes, func(in input) call {
		return pair(&pb.HIncrByFloatRequest{Key: &in.key, Field: &in.field, Increment: "0.5"}, "HINCRBYFLOAT", in.key, in.field, "0.5")
	}},
	{aHash, whole | unpredictable, func(in input) call {
		return pair(&pb.HRandFieldRequest{Key: &in.key, Count: new(uint64(len(in.some)))}, "HRANDFIELD", in.key, strconv.Itoa(len(in.some)))
	}},
	{aHash, whole | unpredictable, func(in input) call {
		return pair(&pb.HScanRequest{Key: &in.key, Count: 100, Binary: true}, "HSCAN", in.key, "0", "COUNT", "100")
	}},
	{aHash, writes | whole, func(in input) call {
		return call{&pb.HExpireRequest{Key: &in.key, Fields: in.some, FieldExpiry: anHour}, in.withFields("HEXPIRE", in.key, "3600")}
	}},
	{anExpiringHash, whole | unpredictable, func(in input) call {
		return call{&pb.HTtlRequest{Key: &in.key, Fields: in.some}, in.withFields("HPTTL", in.key)}
	}},
	{anExpiringHash, writes | whole, func(in input) call {
		return call{&pb.HPersistRequest{Key: &in.key, Fields: in.some}, in.withFields("HPERSIST", in.key)}
	}},

	{aString, writes | whole, func(in input) call { return setCall(in.key, in.otherText) }},
	{aString, whole, func(in input) call { return getCall(in.key) }},
	{aString, writes | whole, func(in input) call {
		return pair(&pb.GetExRequest{Key: &in.key, Expiry: anHour, Binary: true}, "GETEX", in.key, "EX", "3600")
	}},
	{aString, writes | whole, func(in input) call { return pair(&pb.GetDelRequest{Key: &in.key, Binary: true}, "GETDEL", in.key) }},
	{aString, whole, func(in input) call {
		return call{&pb.MGetRequest{Keys: in.someKeys(), Binary: true}, append([]string{"MGET"}, in.someKeys()...)}
	}},
	{aString, writes | whole, func(in input) call {
		text := strconv.Itoa(in.i) + in.otherText
		request, command, value := &pb.MSetRequest{}, []string{"MSET"}, bytesValue(text)
		for _, key := range in.someKeys() {
			request.Entries, command = append(request.Entries, &pb.Entry{Key: &key, Value: value}), append(command, key, text)
		}
		return call{request, command}
	}},
	{aString, writes, func(in input) call {
		return pair(&pb.AppendRequest{Key: &in.key, Value: bytesValue(in.field)}, "APPEND", in.key, in.field)
	}},
	{aString, 0, func(in input) call { return pair(&pb.StrLenRequest{Key: &in.key}, "STRLEN", in.key) }},
	{aString, 0, func(in input) call {
		start := int64(in.bit / 8)
		return pair(&pb.GetRangeRequest{Key: &in.key, Start: start, End: new(start + 15), Binary: true},
			"GETRANGE", in.key, strconv.FormatInt(start, 10), strconv.FormatInt(start+15, 10))
	}},
	{aString, writes, func(in input) call {
		return pair(&pb.SetRangeRequest{Key: &in.key, Offset: new(in.bit / 8), Value: bytesValue(in.field)},
			"SETRANGE", in.key, strconv.FormatUint(in.bit/8, 10), in.field)
	}},
	{aNumber, writes | smallOnly, func(in input) call { return incrCall(in.key) }},
	{aNumber, writes | smallOnly, func(in input) call {
		return pair(&pb.IncrByFloatRequest{Key: &in.key, Increment: "0.5"}, "INCRBYFLOAT", in.key, "0.5")
	}},
	{aString, writes | whole, func(in input) call {
		return pair(&pb.DelExRequest{Key: &in.key, Condition: &pb.DelExRequest_IfEqual{IfEqual: bytesValue(in.text)}}, "DELEX", in.key, "IFEQ", in.text)
	}},
	{aString, whole, func(in input) call { return pair(&pb.DigestRequest{Key: &in.key}, "DIGEST", in.key) }},
	{func(in input) call { return setCall(in.key, randomText(in.i, min(len(in.text), 256))) }, whole, func(in input) call {
		return pair(&pb.LcsRequest{Key1: &in.key, Key2: new(in.keyAt(in.i + 1)), LengthOnly: true}, "LCS", in.key, in.keyAt(in.i+1), "LEN")
	}},

	{aBitmap, writes, func(in input) call {
		return pair(&pb.SetBitRequest{Key: &in.key, Offset: &in.bit, Value: new(true)}, "SETBIT", in.key, in.bitText(), "1")
	}},
	{aBitmap, 0, func(in input) call {
		return pair(&pb.GetBitRequest{Key: &in.key, Offset: &in.bit}, "GETBIT", in.key, in.bitText())
	}},
	{aBitmap, writes | whole | unpredictable, func(in input) call { return setBitsCall(in.key, in.someBits()) }},
	{aBitmap, whole, func(in input) call {
		command := []string{"BITFIELD_RO", in.key}
		for _, offset := range in.someBits() {
			command = append(command, "GET", "u1", strconv.FormatUint(offset, 10))
		}
		return call{&pb.GetBitsRequest{Key: &in.key, Offsets: in.someBits()}, command}
	}},
	{aBitmap, 0, func(in input) call { return bitCountCall(in.key) }},
	{aBitmap, 0, func(in input) call {
		return pair(&pb.BitPosRequest{Key: &in.key, Value: new(true)}, "BITPOS", in.key, "1")
	}},
	{aBitmap, writes | whole, func(in input) call { return bitOpCall(bitOr, in.destination(), in.someKeys()) }},
	{aBitmap, writes, func(in input) call {
		step := &pb.BitFieldStep{Bits: 8, Offset: &in.bit, Write: &pb.BitFieldStep_Increment{Increment: 1}}
		return pair(&pb.BitFieldRequest{Key: &in.key, Steps: []*pb.BitFieldStep{step}}, "BITFIELD", in.key, "INCRBY", "u8", in.bitText(), "1")
	}},
	{aBitmap, whole, func(in input) call { return pair(&pb.ListBitsRequest{Key: &in.key}) }},
	{aBitmap, whole, func(in input) call { return pair(&pb.GetRoaringRequest{Key: &in.key}) }},
	{aString, writes | whole, func(in input) call { return pair(&pb.SetRoaringRequest{Key: &in.key, Roaring: in.roaring}) }},

	{aHash, writes | whole, func(in input) call { return delCall([]string{in.key}) }},
	{aString, smallOnly, func(in input) call { return pair(&pb.ExistsRequest{Keys: []string{in.key}}, "EXISTS", in.key) }},
	{aString, smallOnly, func(in input) call { return pair(&pb.TypeRequest{Key: &in.key}, "TYPE", in.key) }},
	{aHash, writes | whole, func(in input) call {
		return pair(&pb.ExpireRequest{Key: &in.key, Expiry: anHour}, "EXPIRE", in.key, "3600")
	}},
	{anExpiringString, smallOnly | unpredictable, func(in input) call { return pair(&pb.TtlRequest{Key: &in.key}, "PTTL", in.key) }},
	{anExpiringString, writes | whole, func(in input) call { return pair(&pb.PersistRequest{Key: &in.key}, "PERSIST", in.key) }},
	{aHash, writes | whole, func(in input) call {
		return pair(&pb.RenameRequest{Key: &in.key, Destination: new(in.destination())}, "RENAME", in.key, in.destination())
	}},
	{aHash, writes | whole, func(in input) call {
		return pair(&pb.CopyRequest{Key: &in.key, Destination: new(in.destination())}, "COPY", in.key, in.destination())
	}},
	{aString, smallOnly | unpredictable, func(input) call { return pair(&pb.ScanRequest{Count: 100}, "SCAN", "0", "COUNT", "100") }},
	{aString, smallOnly | unpredictable, func(input) call { return pair(&pb.RandomKeyRequest{}, "RANDOMKEY") }},
	{aString, smallOnly, func(input) call { return pair(&pb.DbSizeRequest{}, "DBSIZE") }},
	{aHash, unpredictable, func(in input) call { return pair(&pb.InspectRequest{Key: &in.key}, "MEMORY", "USAGE", in.key) }},
}
