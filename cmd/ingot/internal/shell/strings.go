package shell

import (
	"math"

	pb "github.com/ingotdb/ingot/gen/ingot/v1"
)

const testUsage = "IFEQ value|IFNE value|IFDEQ digest|IFDNE digest"

var stringCommands = []command{
	{usage: "SET key value [NX|XX|" + testUsage + "] [GET] [" + timeUsage + "|KEEPTTL]", translate: set},
	{usage: "SETEX key seconds value", translate: seconds.setEx},
	{usage: "PSETEX key milliseconds value", translate: milliseconds.setEx},
	{usage: "SETNX key value", translate: func(a *arguments) Call {
		request := &pb.SetRequest{Key: a.name(), Value: a.value(), Condition: &pb.SetRequest_IfMissing{IfMissing: true}}
		return newCall(request, replyWritten[*pb.SetResponse])
	}},
	{usage: "GETSET key value", translate: func(a *arguments) Call {
		return setCall(&pb.SetRequest{Key: a.name(), Value: a.value(), ReturnPrevious: true, Binary: true})
	}},
	{usage: "GET key", translate: func(a *arguments) Call {
		return newCall(&pb.GetRequest{Key: a.name(), Binary: true}, replyValue[*pb.GetResponse])
	}},
	{usage: "GETEX key [" + timeUsage + "|PERSIST]", translate: getEx},
	{usage: "GETDEL key", translate: func(a *arguments) Call {
		return newCall(&pb.GetDelRequest{Key: a.name(), Binary: true}, replyValue[*pb.GetDelResponse])
	}},
	{usage: "MGET key...", translate: func(a *arguments) Call {
		return newCall(&pb.MGetRequest{Keys: a.names(), Binary: true}, replyValues[*pb.MGetResponse])
	}},
	{usage: "MSET key value [key value]...", translate: func(a *arguments) Call {
		return newCall(&pb.MSetRequest{Entries: oneOrMore(a, a.entry)}, replyOK[*pb.MSetResponse])
	}},
	{usage: "MSETNX key value [key value]...", translate: func(a *arguments) Call {
		return newCall(&pb.MSetRequest{Entries: oneOrMore(a, a.entry), IfMissing: true}, replyWritten[*pb.MSetResponse])
	}},
	{usage: "MSETEX count key value... [NX|XX] [" + timeUsage + "|KEEPTTL]", translate: func(a *arguments) Call {
		entries := counted(a, a.entry)
		a.readOptions()
		request := &pb.MSetRequest{Entries: entries, Expiry: a.expiryOption(), IfMissing: a.has("NX"), IfExists: a.has("XX")}
		return newCall(request, replyWritten[*pb.MSetResponse])
	}},
	{usage: "APPEND key value", translate: func(a *arguments) Call {
		return newCall(&pb.AppendRequest{Key: a.name(), Value: a.value()}, replyLength[*pb.AppendResponse])
	}},
	{usage: "STRLEN key", translate: func(a *arguments) Call {
		return newCall(&pb.StrLenRequest{Key: a.name()}, replyLength[*pb.StrLenResponse])
	}},
	{usage: "GETRANGE key start end", translate: getRange},
	{usage: "SUBSTR key start end", translate: getRange},
	{usage: "SETRANGE key offset value", translate: func(a *arguments) Call {
		request := &pb.SetRangeRequest{Key: a.name(), Offset: a.offset(), Value: a.value()}
		return newCall(request, replyLength[*pb.SetRangeResponse])
	}},
	{usage: "INCR key", translate: func(a *arguments) Call { return incrBy(a.name(), 1) }},
	{usage: "DECR key", translate: func(a *arguments) Call { return incrBy(a.name(), -1) }},
	{usage: "INCRBY key integer", translate: func(a *arguments) Call { return incrBy(a.name(), a.integer()) }},
	{usage: "DECRBY key integer", translate: func(a *arguments) Call {
		key, decrement := a.name(), a.integer()
		if decrement == math.MinInt64 {
			a.failf("decrement %d would overflow", decrement)
		}
		return incrBy(key, -decrement)
	}},
	{usage: "INCRBYFLOAT key number", translate: func(a *arguments) Call {
		return newCall(&pb.IncrByFloatRequest{Key: a.name(), Increment: a.text()}, replyDecimal[*pb.IncrByFloatResponse])
	}},
	{
		usage:     "INCREX key [BYINT integer|BYFLOAT number] [LBOUND lower] [UBOUND upper] [SATURATE] [" + timeUsage + "|PERSIST] [ENX]",
		noRepeats: true, translate: incrEx,
	},
	{usage: "DELEX key [" + testUsage + "]", noRepeats: true, translate: delEx},
	{usage: "DIGEST key", translate: func(a *arguments) Call {
		return newCall(&pb.DigestRequest{Key: a.name()}, func(r *pb.DigestResponse) Reply { return bulkOrNil(r.Digest) })
	}},
	{usage: "LCS key1 key2 [LEN|IDX] [MINMATCHLEN length] [WITHMATCHLEN]", translate: lcs},
}

func (a *arguments) entry() *pb.Entry { return &pb.Entry{Key: a.name(), Value: a.value()} }

func set(a *arguments) Call {
	request := &pb.SetRequest{Key: a.name(), Value: a.value(), Binary: true}
	a.readOptions()
	request.Expiry, request.ReturnPrevious = a.expiryOption(), a.has("GET")
	for name, word := range a.options {
		switch name {
		case "NX":
			request.Condition = &pb.SetRequest_IfMissing{IfMissing: true}
		case "XX":
			request.Condition = &pb.SetRequest_IfExists{IfExists: true}
		case "IFEQ":
			request.Condition = &pb.SetRequest_IfEqual{IfEqual: asValue(word)}
		case "IFNE":
			request.Condition = &pb.SetRequest_IfNotEqual{IfNotEqual: asValue(word)}
		case "IFDEQ":
			request.Condition = &pb.SetRequest_IfDigestEqual{IfDigestEqual: a.asText(word)}
		case "IFDNE":
			request.Condition = &pb.SetRequest_IfDigestNotEqual{IfDigestNotEqual: a.asText(word)}
		}
	}
	return setCall(request)
}

func (f timeForm) setEx(a *arguments) Call {
	return setCall(&pb.SetRequest{Key: a.name(), Expiry: a.asExpiry(a.word(), f), Value: a.value()})
}

func setCall(request *pb.SetRequest) Call {
	return newCall(request, func(r *pb.SetResponse) Reply {
		switch {
		case request.GetReturnPrevious():
			return valueOrNil(r.GetPrevious())
		case r.GetWritten():
			return statusOK
		}
		return Nil{}
	})
}

func getEx(a *arguments) Call {
	key := a.name()
	if a.readOptions(); a.finish() != "" {
		return Call{}
	}
	expiry := a.expiryOption()
	for name, word := range a.options {
		if name != "PERSIST" && a.asInteger(word) <= 0 {
			a.failf("%s must be positive", name)
		}
	}
	if a.fault != "" {
		return unlessMissing(a, key, Nil{})
	}
	return newCall(&pb.GetExRequest{Key: key, Expiry: expiry, Binary: true}, replyValue[*pb.GetExResponse])
}

func getRange(a *arguments) Call {
	request := &pb.GetRangeRequest{Key: a.name(), Start: a.integer(), End: new(a.integer()), Binary: true}
	return newCall(request, replyValue[*pb.GetRangeResponse])
}

func incrBy(key *string, increment int64) Call {
	return newCall(&pb.IncrByRequest{Key: key, Increment: &increment}, replyInteger[*pb.IncrByResponse])
}

// incrEx always sends bounds: to INCREX, the limits of the type are bounds too, and no error.
func incrEx(a *arguments) Call {
	key := a.name()
	a.readOptions()
	if a.has("BYFLOAT") {
		return newCall(&pb.IncrByFloatRequest{
			Key: key, Increment: a.asText(a.options["BYFLOAT"]), Expiry: a.expiryOption(), ExpireIfNone: a.has("ENX"),
			Bounds: &pb.IncrByFloatRequest_Bounds{
				Lower: optional(a, "LBOUND", a.asText), Upper: optional(a, "UBOUND", a.asText), Saturate: a.has("SATURATE"),
			},
		}, func(r *pb.IncrByFloatResponse) Reply { return Array{Bulk(r.GetValue()), Bulk(r.GetAdded())} })
	}
	return newCall(&pb.IncrByRequest{
		Key: key, Increment: optional(a, "BYINT", a.asInteger), Expiry: a.expiryOption(), ExpireIfNone: a.has("ENX"),
		Bounds: &pb.IncrByRequest_Bounds{
			Lower: optional(a, "LBOUND", a.asInteger), Upper: optional(a, "UBOUND", a.asInteger), Saturate: a.has("SATURATE"),
		},
	}, func(r *pb.IncrByResponse) Reply { return Array{Integer(r.GetValue()), Integer(r.GetAdded())} })
}

func delEx(a *arguments) Call {
	if len(a.words) == 1 {
		return del(a)
	}
	request := &pb.DelExRequest{Key: a.name()}
	a.readOptions()
	for name, word := range a.options {
		switch name {
		case "IFEQ":
			request.Condition = &pb.DelExRequest_IfEqual{IfEqual: asValue(word)}
		case "IFNE":
			request.Condition = &pb.DelExRequest_IfNotEqual{IfNotEqual: asValue(word)}
		case "IFDEQ":
			request.Condition = &pb.DelExRequest_IfDigestEqual{IfDigestEqual: a.asText(word)}
		case "IFDNE":
			request.Condition = &pb.DelExRequest_IfDigestNotEqual{IfDigestNotEqual: a.asText(word)}
		}
	}
	return newCall(request, func(r *pb.DelExResponse) Reply { return oneIf(r.GetDeleted()) }).withPlainErrors()
}

func lcs(a *arguments) Call {
	request := &pb.LcsRequest{Key1: a.name(), Key2: a.name(), Binary: true}
	a.readOptions()
	request.LengthOnly, request.WithMatches = a.has("LEN"), a.has("IDX")
	if shortest := optional(a, "MINMATCHLEN", a.asInteger); shortest != nil {
		request.MinMatchLength = uint64(max(*shortest, 0))
	}
	describe := func(match *pb.LcsMatch) Reply {
		span := func(start int64) Reply { return Array{Integer(start), Integer(start + match.GetLength() - 1)} }
		if a.has("WITHMATCHLEN") {
			return Array{span(match.GetStart1()), span(match.GetStart2()), Integer(match.GetLength())}
		}
		return Array{span(match.GetStart1()), span(match.GetStart2())}
	}
	return newCall(request, func(r *pb.LcsResponse) Reply {
		switch {
		case request.GetLengthOnly():
			return Integer(r.GetLength())
		case request.GetWithMatches():
			return Array{Bulk("matches"), arrayOf(r.GetMatches(), describe), Bulk("len"), Integer(r.GetLength())}
		}
		return valueOrNil(r.GetValue())
	}).withPlainErrors()
}
