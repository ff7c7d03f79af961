package shell

import (
	"cmp"
	"math"
	"strings"

	pb "github.com/ingotdb/ingot/gen/ingot/v1"
)

const conditionUsage = " [NX] [XX] [GT|LT]"

var keyCommands = []command{
	{usage: "DEL key...", translate: del},
	{usage: "UNLINK key...", translate: del},
	{usage: "EXISTS key...", translate: exists},
	{usage: "TOUCH key...", translate: exists},
	{usage: "TYPE key", translate: func(a *arguments) Call {
		return newCall(&pb.TypeRequest{Key: a.name()}, func(r *pb.TypeResponse) Reply {
			return Status(strings.ToLower(strings.TrimPrefix(r.GetKeyType().String(), "KEY_TYPE_")))
		})
	}},
	{usage: "EXPIRE key seconds" + conditionUsage, translate: seconds.expire},
	{usage: "PEXPIRE key milliseconds" + conditionUsage, translate: milliseconds.expire},
	{usage: "EXPIREAT key unix-seconds" + conditionUsage, translate: unixSeconds.expire},
	{usage: "PEXPIREAT key unix-milliseconds" + conditionUsage, translate: unixMs.expire},
	{usage: "TTL key", translate: seconds.ttl},
	{usage: "PTTL key", translate: milliseconds.ttl},
	{usage: "EXPIRETIME key", translate: unixSeconds.ttl},
	{usage: "PEXPIRETIME key", translate: unixMs.ttl},
	{usage: "PERSIST key", translate: func(a *arguments) Call {
		return newCall(&pb.PersistRequest{Key: a.name()}, func(r *pb.PersistResponse) Reply { return keyOutcome(r.GetOutcome()) })
	}},
	{usage: "RENAME key destination", translate: func(a *arguments) Call {
		return newCall(&pb.RenameRequest{Key: a.name(), Destination: a.name()}, replyOK[*pb.RenameResponse])
	}},
	{usage: "RENAMENX key destination", translate: func(a *arguments) Call {
		request := &pb.RenameRequest{Key: a.name(), Destination: a.name(), IfMissing: true}
		return newCall(request, func(r *pb.RenameResponse) Reply { return oneIf(r.GetRenamed()) })
	}},
	{usage: "COPY key destination [DB 0] [REPLACE]", translate: func(a *arguments) Call {
		request := &pb.CopyRequest{Key: a.name(), Destination: a.name()}
		if a.readOptions(); a.has("DB") && a.options["DB"] != "0" {
			a.failf("there is only database 0")
		}
		request.Replace = a.has("REPLACE")
		return newCall(request, func(r *pb.CopyResponse) Reply { return oneIf(r.GetCopied()) })
	}},
	{usage: "SCAN cursor [MATCH pattern] [COUNT count] [TYPE type]", translate: scan},
	{usage: "RANDOMKEY", translate: func(*arguments) Call {
		return newCall(&pb.RandomKeyRequest{}, func(r *pb.RandomKeyResponse) Reply { return bulkOrNil(r.Key) })
	}},
	{usage: "DBSIZE", translate: func(*arguments) Call {
		return newCall(&pb.DbSizeRequest{}, replyCount[*pb.DbSizeResponse])
	}},
	{usage: "FLUSHALL [ASYNC|SYNC]", noRepeats: true, translate: func(a *arguments) Call {
		a.readOptions()
		return newCall(&pb.FlushAllRequest{Confirm: true}, replyOK[*pb.FlushAllResponse])
	}},
	{usage: "OBJECT ENCODING key", translate: func(a *arguments) Call {
		return newCall(inspect(a, "ENCODING"), func(r *pb.InspectResponse) Reply { return bulkOrNil(r.Encoding) })
	}},
	{usage: "MEMORY USAGE key [SAMPLES count]", translate: func(a *arguments) Call {
		return newCall(inspect(a, "USAGE"), func(r *pb.InspectResponse) Reply { return integerOrNil(r.MemoryBytes) })
	}},
}

func del(a *arguments) Call {
	return newCall(&pb.DelRequest{Keys: a.names()}, replyDeleted[*pb.DelResponse])
}

func exists(a *arguments) Call {
	return newCall(&pb.ExistsRequest{Keys: a.names()}, replyCount[*pb.ExistsResponse])
}

func (f timeForm) expire(a *arguments) Call {
	request := &pb.ExpireRequest{Key: a.name(), Expiry: a.asExpiry(a.word(), f)}
	a.readOptions()
	request.Condition = a.expireCondition()
	return newCall(request, func(r *pb.ExpireResponse) Reply { return keyOutcome(r.GetOutcome()) })
}

func (f timeForm) ttl(a *arguments) Call {
	return newCall(&pb.TtlRequest{Key: a.name()}, func(r *pb.TtlResponse) Reply { return f.keyTime(r.GetLifetime()) })
}

func inspect(a *arguments, subcommand string) *pb.InspectRequest {
	if word := a.word(); upper(word) != subcommand {
		a.failUsage("unknown subcommand " + mention(word))
	}
	request := &pb.InspectRequest{Key: a.name()}
	a.readOptions()
	optional(a, "SAMPLES", a.asInteger) // checked, but nothing is sampled
	return request
}

// edgeCursor is Redis's cursor for both ends of a scan. The API's is the empty string.
const edgeCursor = "0"

func (a *arguments) cursor() string {
	if cursor := a.text(); cursor != edgeCursor {
		return cursor
	}
	return ""
}

func (a *arguments) scanCount() uint32 {
	count := optional(a, "COUNT", a.asInteger)
	if count == nil {
		return 0
	}
	if *count < 1 {
		a.failf("COUNT must be positive")
	}
	return uint32(min(*count, math.MaxUint32))
}

func scanPage(cursor string, items Array) Reply {
	return Array{Bulk(cmp.Or(cursor, edgeCursor)), items}
}

var scanTypes = map[string]pb.KeyType{"STRING": pb.KeyType_KEY_TYPE_STRING, "HASH": pb.KeyType_KEY_TYPE_HASH}

func scan(a *arguments) Call {
	request := &pb.ScanRequest{Cursor: a.cursor()}
	a.readOptions()
	request.Pattern, request.Count = optional(a, "MATCH", a.asText), a.scanCount()
	request.KeyType = scanTypes[upper(a.options["TYPE"])]
	return newCall(request, func(r *pb.ScanResponse) Reply {
		if a.has("TYPE") && request.GetKeyType() == pb.KeyType_KEY_TYPE_UNSPECIFIED {
			return scanPage("", Array{}) // a type that Ingot does not have
		}
		return scanPage(r.GetCursor(), arrayOf(r.GetKeys(), bulk))
	})
}
