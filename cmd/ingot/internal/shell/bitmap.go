package shell

import (
	"math"
	"strings"

	"github.com/ingotdb/ingot/engine/number"
	pb "github.com/ingotdb/ingot/gen/ingot/v1"
)

var bitmapCommands = []command{
	{usage: "SETBIT key offset 0|1", translate: func(a *arguments) Call {
		request := &pb.SetBitRequest{Key: a.name(), Offset: a.offset(), Value: a.bit()}
		return newCall(request, func(r *pb.SetBitResponse) Reply { return oneIf(r.GetPrevious()) })
	}},
	{usage: "GETBIT key offset", translate: func(a *arguments) Call {
		request := &pb.GetBitRequest{Key: a.name(), Offset: a.offset()}
		return newCall(request, func(r *pb.GetBitResponse) Reply { return oneIf(r.GetValue()) })
	}},
	{usage: "BITCOUNT key [start end [BYTE|BIT]]", noRepeats: true, translate: func(a *arguments) Call {
		request := &pb.BitCountRequest{Key: a.name(), Range: a.bitRange()}
		if request.Range != nil && request.Range.End == nil {
			a.failUsage("a range needs an end")
		}
		return newCall(request, replyCount[*pb.BitCountResponse])
	}},
	{usage: "BITPOS key 0|1 [start [end [BYTE|BIT]]]", noRepeats: true, translate: func(a *arguments) Call {
		return newCall(&pb.BitPosRequest{Key: a.name(), Value: a.bit(), Range: a.bitRange()}, func(r *pb.BitPosResponse) Reply {
			if r.Offset == nil {
				return Integer(-1)
			}
			return Integer(r.GetOffset())
		})
	}},
	{usage: "BITOP AND|OR|XOR|NOT|DIFF|DIFF1|ANDOR|ONE destination key...", translate: func(a *arguments) Call {
		word := a.word()
		operator := pb.BitOperator(pb.BitOperator_value["BIT_OPERATOR_"+upper(word)])
		if operator == pb.BitOperator_BIT_OPERATOR_UNSPECIFIED {
			a.failUsage("unknown operator " + mention(word))
		}
		return newCall(&pb.BitOpRequest{Op: operator, Destination: a.name(), Keys: a.names()}, replyLength[*pb.BitOpResponse])
	}},
	{
		usage:     "BITFIELD key (GET type offset | SET type offset value | INCRBY type offset increment | OVERFLOW WRAP|SAT|FAIL)...",
		translate: func(a *arguments) Call { return bitField(a, true) },
	},
	{usage: "BITFIELD_RO key (GET type offset)...", translate: func(a *arguments) Call { return bitField(a, false) }},
}

func (a *arguments) bit() *bool {
	word := a.word()
	if word != "0" && word != "1" {
		a.failf("a bit is 0 or 1, not %s", mention(word))
	}
	return new(word == "1")
}

func (a *arguments) bitRange() *pb.BitRange {
	if !a.more() {
		return nil
	}
	span := &pb.BitRange{Start: a.integer()}
	if a.more() {
		span.End = new(a.integer())
		a.readOptions()
		span.InBits = a.has("BIT")
	}
	return span
}

var overflows = map[string]pb.Overflow{
	"WRAP": pb.Overflow_OVERFLOW_WRAP, "SAT": pb.Overflow_OVERFLOW_SATURATE, "FAIL": pb.Overflow_OVERFLOW_FAIL,
}

func bitField(a *arguments, mayWrite bool) Call {
	request := &pb.BitFieldRequest{Key: a.name()}
	overflow := pb.Overflow_OVERFLOW_WRAP
	for a.more() {
		word := a.word()
		switch verb := upper(word); {
		case verb == "OVERFLOW":
			if overflow = overflows[a.keyword()]; overflow == pb.Overflow_OVERFLOW_UNSPECIFIED {
				a.failf("OVERFLOW is WRAP, SAT or FAIL")
			}
		case verb == "GET", mayWrite && (verb == "SET" || verb == "INCRBY"):
			step := a.bitFieldStep(verb)
			step.Overflow = overflow
			request.Steps = append(request.Steps, step)
		default:
			a.failUsage("unexpected argument " + mention(word))
		}
	}
	return newCall(request, func(r *pb.BitFieldResponse) Reply {
		return arrayOf(r.GetResults(), func(result *pb.BitFieldResult) Reply { return integerOrNil(result.Value) })
	})
}

func (a *arguments) bitFieldStep(verb string) *pb.BitFieldStep {
	fieldType := a.word()
	signed := strings.HasPrefix(fieldType, "i")
	bits, err := number.ParseInt(fieldType[min(1, len(fieldType)):])
	if err != nil || bits < 1 || bits > 64 || !signed && !strings.HasPrefix(fieldType, "u") {
		a.failf("%s is not a type; those are i1 to i64 and u1 to u63", mention(fieldType))
		return &pb.BitFieldStep{}
	}
	word, inFields := strings.CutPrefix(a.word(), "#")
	offset := a.asOffset(word)
	if inFields {
		if offset > math.MaxUint64/uint64(bits) {
			a.failf("offset #%d is out of range", offset)
		}
		offset *= uint64(bits)
	}
	step := &pb.BitFieldStep{IsSigned: signed, Bits: uint32(bits), Offset: &offset}
	switch verb {
	case "SET":
		step.Write = &pb.BitFieldStep_Set{Set: a.integer()}
	case "INCRBY":
		step.Write = &pb.BitFieldStep_Increment{Increment: a.integer()}
	}
	return step
}
