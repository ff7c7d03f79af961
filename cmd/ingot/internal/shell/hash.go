package shell

import (
	"math"

	pb "github.com/ingotdb/ingot/gen/ingot/v1"
)

const fieldsUsage = " FIELDS count field..."

var hashCommands = []command{
	{usage: "HSET key field value [field value]...", translate: func(a *arguments) Call {
		request := &pb.HSetRequest{Key: a.name(), Fields: oneOrMore(a, a.field)}
		return newCall(request, func(r *pb.HSetResponse) Reply { return Integer(r.GetAdded()) })
	}},
	{usage: "HMSET key field value [field value]...", translate: func(a *arguments) Call {
		return newCall(&pb.HSetRequest{Key: a.name(), Fields: oneOrMore(a, a.field)}, replyOK[*pb.HSetResponse])
	}},
	{usage: "HSETNX key field value", translate: func(a *arguments) Call {
		request := &pb.HSetRequest{Key: a.name(), Fields: []*pb.Field{a.field()}, IfFieldsMissing: true}
		return newCall(request, replyWritten[*pb.HSetResponse])
	}},
	{usage: "HSETEX key [FNX|FXX] [" + timeUsage + "|KEEPTTL] FIELDS count field value...", noRepeats: true, translate: hSetEx},
	{usage: "HGET key field", translate: func(a *arguments) Call {
		return newCall(&pb.HGetRequest{Key: a.name(), Field: a.name(), Binary: true}, replyValue[*pb.HGetResponse])
	}},
	{usage: "HMGET key field...", translate: func(a *arguments) Call {
		return newCall(&pb.HMGetRequest{Key: a.name(), Fields: a.names(), Binary: true}, replyValues[*pb.HMGetResponse])
	}},
	{usage: "HGETALL key", translate: func(a *arguments) Call {
		request := &pb.HGetAllRequest{Key: a.name(), Binary: true}
		return newCall(request, func(r *pb.HGetAllResponse) Reply { return fieldList(r.GetFields(), true) })
	}},
	{usage: "HGETEX key [" + timeUsage + "|PERSIST]" + fieldsUsage, noRepeats: true, translate: func(a *arguments) Call {
		request := &pb.HGetExRequest{Key: a.name(), Fields: fieldsClause(a, a.text), FieldExpiry: a.expiryOption(), Binary: true}
		return newCall(request, replyValues[*pb.HGetExResponse])
	}},
	{usage: "HGETDEL key" + fieldsUsage, translate: func(a *arguments) Call {
		request := &pb.HGetDelRequest{Key: a.name(), Fields: fieldsClause(a, a.text), Binary: true}
		return newCall(request, replyValues[*pb.HGetDelResponse])
	}},
	{usage: "HDEL key field...", translate: func(a *arguments) Call {
		return newCall(&pb.HDelRequest{Key: a.name(), Fields: a.names()}, replyDeleted[*pb.HDelResponse])
	}},
	{usage: "HEXISTS key field", translate: func(a *arguments) Call {
		request := &pb.HExistsRequest{Key: a.name(), Field: a.name()}
		return newCall(request, func(r *pb.HExistsResponse) Reply { return oneIf(r.GetExists()) })
	}},
	{usage: "HLEN key", translate: func(a *arguments) Call {
		return newCall(&pb.HLenRequest{Key: a.name()}, replyCount[*pb.HLenResponse])
	}},
	{usage: "HSTRLEN key field", translate: func(a *arguments) Call {
		return newCall(&pb.HStrLenRequest{Key: a.name(), Field: a.name()}, replyLength[*pb.HStrLenResponse])
	}},
	{usage: "HKEYS key", translate: func(a *arguments) Call {
		return newCall(&pb.HKeysRequest{Key: a.name()}, func(r *pb.HKeysResponse) Reply { return arrayOf(r.GetFields(), bulk) })
	}},
	{usage: "HVALS key", translate: func(a *arguments) Call {
		return newCall(&pb.HValsRequest{Key: a.name(), Binary: true}, replyValues[*pb.HValsResponse])
	}},
	{usage: "HINCRBY key field integer", translate: func(a *arguments) Call {
		request := &pb.HIncrByRequest{Key: a.name(), Field: a.name(), Increment: new(a.integer())}
		return newCall(request, replyInteger[*pb.HIncrByResponse])
	}},
	{usage: "HINCRBYFLOAT key field number", translate: func(a *arguments) Call {
		request := &pb.HIncrByFloatRequest{Key: a.name(), Field: a.name(), Increment: a.text()}
		return newCall(request, replyDecimal[*pb.HIncrByFloatResponse])
	}},
	{usage: "HRANDFIELD key [count [WITHVALUES]]", noRepeats: true, translate: hRandField},
	{usage: "HSCAN key cursor [MATCH pattern] [COUNT count] [NOVALUES]", translate: hScan},
	{usage: "HEXPIRE key seconds [NX|XX|GT|LT]" + fieldsUsage, translate: seconds.hExpire},
	{usage: "HPEXPIRE key milliseconds [NX|XX|GT|LT]" + fieldsUsage, translate: milliseconds.hExpire},
	{usage: "HEXPIREAT key unix-seconds [NX|XX|GT|LT]" + fieldsUsage, translate: unixSeconds.hExpire},
	{usage: "HPEXPIREAT key unix-milliseconds [NX|XX|GT|LT]" + fieldsUsage, translate: unixMs.hExpire},
	{usage: "HTTL key" + fieldsUsage, translate: seconds.hTTL},
	{usage: "HPTTL key" + fieldsUsage, translate: milliseconds.hTTL},
	{usage: "HEXPIRETIME key" + fieldsUsage, translate: unixSeconds.hTTL},
	{usage: "HPEXPIRETIME key" + fieldsUsage, translate: unixMs.hTTL},
	{usage: "HPERSIST key" + fieldsUsage, translate: func(a *arguments) Call {
		request := &pb.HPersistRequest{Key: a.name(), Fields: fieldsClause(a, a.text)}
		return newCall(request, func(r *pb.HPersistResponse) Reply { return fieldOutcomes(r.GetOutcomes(), -1) })
	}},
}

func (a *arguments) field() *pb.Field {
	return &pb.Field{Name: a.name(), Value: &pb.Field_Binary{Binary: []byte(a.word())}}
}

// fieldsClause reads "FIELDS count ...", and the options on either side of it.
func fieldsClause[T any](a *arguments, read func() T) []T {
	a.readOptions()
	if word := a.word(); upper(word) != "FIELDS" {
		a.failUsage("expected FIELDS, not " + mention(word))
	}
	fields := counted(a, read)
	a.readOptions()
	return fields
}

func hSetEx(a *arguments) Call {
	request := &pb.HSetRequest{
		Key: a.name(), Fields: fieldsClause(a, a.field),
		FieldExpiry: a.expiryOption(), IfFieldsMissing: a.has("FNX"), IfFieldsExist: a.has("FXX"),
	}
	return newCall(request, func(r *pb.HSetResponse) Reply { return oneIf(r.Written == nil || r.GetWritten()) })
}

func hRandField(a *arguments) Call {
	request := &pb.HRandFieldRequest{Key: a.name(), Binary: true}
	if !a.more() {
		return newCall(request, func(r *pb.HRandFieldResponse) Reply {
			if len(r.GetFields()) == 0 {
				return Nil{}
			}
			return Bulk(r.GetFields()[0].GetName())
		})
	}
	count := a.integer()
	if count == math.MinInt64 {
		a.failf("count %d is out of range", count)
	}
	a.readOptions()
	request.Count, request.AllowRepeats, request.WithValues = new(uint64(max(count, -count))), count < 0, a.has("WITHVALUES")
	return newCall(request, func(r *pb.HRandFieldResponse) Reply { return fieldList(r.GetFields(), request.GetWithValues()) })
}

func hScan(a *arguments) Call {
	request := &pb.HScanRequest{Key: a.name(), Cursor: a.cursor(), Binary: true}
	if a.fault != "" {
		return Call{}
	}
	a.readOptions()
	request.Pattern, request.Count, request.NoValues = optional(a, "MATCH", a.asText), a.scanCount(), a.has("NOVALUES")
	if a.finish() != "" {
		return unlessMissing(a, request.Key, scanPage("", Array{}))
	}
	return newCall(request, func(r *pb.HScanResponse) Reply {
		return scanPage(r.GetCursor(), fieldList(r.GetFields(), !request.GetNoValues()))
	})
}

func (f timeForm) hExpire(a *arguments) Call {
	request := &pb.HExpireRequest{
		Key: a.name(), FieldExpiry: a.asExpiry(a.word(), f), Fields: fieldsClause(a, a.text), Condition: a.expireCondition(),
	}
	return newCall(request, func(r *pb.HExpireResponse) Reply { return fieldOutcomes(r.GetOutcomes(), 0) })
}

func (f timeForm) hTTL(a *arguments) Call {
	request := &pb.HTtlRequest{Key: a.name(), Fields: fieldsClause(a, a.text)}
	return newCall(request, func(r *pb.HTtlResponse) Reply { return arrayOf(r.GetLifetimes(), f.fieldTime) })
}
