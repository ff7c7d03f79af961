package valkey

import (
	"slices"
	"strconv"
	"unicode/utf8"

	pb "github.com/ingotdb/ingot/gen/ingot/v1"
	"github.com/ingotdb/ingot/server/backend"
)

// maxPlannedPicks is the most random fields asked of a server, which builds the reply unchecked.
const maxPlannedPicks = 1000

func planHash(operation *pb.Operation) *plan {
	switch kind := operation.GetKind().(type) {
	case *pb.Operation_HSet:
		return planHSet(kind.HSet)
	case *pb.Operation_HGet:
		return step(func(r []reply) *pb.Result {
			return &pb.Result{Kind: &pb.Result_HGet{HGet: &pb.HGetResponse{Value: value(r[0], kind.HGet.GetBinary())}}}
		}, command{"HGET", kind.HGet.GetKey(), kind.HGet.GetField()})
	case *pb.Operation_HMGet:
		return step(func(r []reply) *pb.Result {
			return &pb.Result{Kind: &pb.Result_HMGet{HMGet: &pb.HMGetResponse{Values: values(elements(r[0]), kind.HMGet.GetBinary())}}}
		}, append(command{"HMGET", kind.HMGet.GetKey()}, kind.HMGet.GetFields()...))
	case *pb.Operation_HGetAll:
		return planHGetAll(kind.HGetAll)
	case *pb.Operation_HDel:
		return step(func(r []reply) *pb.Result {
			return &pb.Result{Kind: &pb.Result_HDel{HDel: &pb.HDelResponse{Deleted: new(integer(r[0]))}}}
		}, append(command{"HDEL", kind.HDel.GetKey()}, kind.HDel.GetFields()...))
	case *pb.Operation_HExists:
		return step(func(r []reply) *pb.Result {
			return &pb.Result{Kind: &pb.Result_HExists{HExists: &pb.HExistsResponse{Exists: new(integer(r[0]) == 1)}}}
		}, command{"HEXISTS", kind.HExists.GetKey(), kind.HExists.GetField()})
	case *pb.Operation_HLen:
		return step(func(r []reply) *pb.Result {
			return &pb.Result{Kind: &pb.Result_HLen{HLen: &pb.HLenResponse{Count: new(integer(r[0]))}}}
		}, command{"HLEN", kind.HLen.GetKey()})
	case *pb.Operation_HStrLen:
		return step(func(r []reply) *pb.Result {
			return &pb.Result{Kind: &pb.Result_HStrLen{HStrLen: &pb.HStrLenResponse{Length: new(integer(r[0]))}}}
		}, command{"HSTRLEN", kind.HStrLen.GetKey(), kind.HStrLen.GetField()})
	case *pb.Operation_HKeys:
		return step(func(r []reply) *pb.Result {
			return &pb.Result{Kind: &pb.Result_HKeys{HKeys: &pb.HKeysResponse{Fields: names(elements(r[0]))}}}
		}, command{"HKEYS", kind.HKeys.GetKey()})
	case *pb.Operation_HVals:
		return step(func(r []reply) *pb.Result {
			return &pb.Result{Kind: &pb.Result_HVals{HVals: &pb.HValsResponse{Values: values(elements(r[0]), kind.HVals.GetBinary())}}}
		}, command{"HVALS", kind.HVals.GetKey()})
	case *pb.Operation_HIncrBy:
		request := kind.HIncrBy
		return planIncrement(request.GetKeyExpiry(), nil, func(sum reply) *pb.Result {
			return &pb.Result{Kind: &pb.Result_HIncrBy{HIncrBy: &pb.HIncrByResponse{Value: new(integer(sum))}}}
		}, command{"HINCRBY", request.GetKey(), request.GetField(), decimal(orOne(request.Increment))}, command{"HGET", request.GetKey(), request.GetField()})
	case *pb.Operation_HIncrByFloat:
		request := kind.HIncrByFloat
		if !isFinite(request.GetIncrement()) {
			return nil
		}
		return planIncrement(request.GetKeyExpiry(), nil, func(sum reply) *pb.Result {
			return &pb.Result{Kind: &pb.Result_HIncrByFloat{HIncrByFloat: &pb.HIncrByFloatResponse{Value: new(text(sum))}}}
		}, command{"HINCRBYFLOAT", request.GetKey(), request.GetField(), request.GetIncrement()}, command{"HGET", request.GetKey(), request.GetField()})
	case *pb.Operation_HRandField:
		return planHRandField(kind.HRandField)
	case *pb.Operation_HExpire:
		return planHExpire(kind.HExpire)
	case *pb.Operation_HPersist:
		return step(func(r []reply) *pb.Result {
			return &pb.Result{Kind: &pb.Result_HPersist{HPersist: &pb.HPersistResponse{Outcomes: each(elements(r[0]), fieldOutcome)}}}
		}, withFields(command{"HPERSIST", kind.HPersist.GetKey()}, kind.HPersist.GetFields()...))
	case *pb.Operation_HTtl:
		key, asked := kind.HTtl.GetKey(), kind.HTtl.GetFields()
		return step(func(r []reply) *pb.Result {
			response := &pb.HTtlResponse{}
			for i, at := range elements(r[0]) {
				response.Lifetimes = append(response.Lifetimes, lifetime(at, elements(r[1])[i]))
			}
			return &pb.Result{Kind: &pb.Result_HTtl{HTtl: response}}
		}, withFields(command{"HPEXPIRETIME", key}, asked...), withFields(command{"HPTTL", key}, asked...))
	}
	return nil
}

func planHSet(request *pb.HSetRequest) *plan {
	key := request.GetKey()
	set := command{"HSET", key}
	for _, field := range request.GetFields() {
		set = append(set, field.GetName(), string(backend.FieldBytes(field)))
	}
	if request.GetIfKeyExists() || request.GetIfFieldsExist() || request.GetFieldExpiry().GetKeep() {
		return nil
	}
	if request.GetIfFieldsMissing() {
		if len(request.GetFields()) > 1 || request.GetFieldExpiry() != nil || request.GetKeyExpiry() != nil {
			return nil
		}
		set[0] = "HSETNX"
	}
	onFields, fieldsOK := deadlineOf(request.GetFieldExpiry())
	onKey, keyOK := deadlineOf(request.GetKeyExpiry())
	if !fieldsOK || !keyOK {
		return nil
	}
	commands := []command{set}
	if onFields.set {
		commands = append(commands, withFields(command{"HPEXPIRE" + onFields.suffix, key, onFields.ms}, fieldNames(request.GetFields())...))
	}
	return chain(func(r []reply) *pb.Result {
		response := &pb.HSetResponse{Added: new(integer(r[0]))}
		if request.GetIfFieldsMissing() {
			response.Written = new(integer(r[0]) == 1)
		}
		return &pb.Result{Kind: &pb.Result_HSet{HSet: response}}
	}, append(commands, onKey.onKey(key)...)...)
}

func planHGetAll(request *pb.HGetAllRequest) *plan {
	key := request.GetKey()
	d, ok := deadlineOf(request.GetKeyExpiry())
	if !ok || request.GetKeyExpiry().GetAt() != nil { // which may delete a hash too large to return
		return nil
	}
	return chain(func(r []reply) *pb.Result {
		return &pb.Result{Kind: &pb.Result_HGetAll{HGetAll: &pb.HGetAllResponse{Fields: fields(r[0], true, request.GetBinary())}}}
	}, append([]command{{"HGETALL", key}}, d.onKey(key)...)...)
}

func planHExpire(request *pb.HExpireRequest) *plan {
	d, ok := deadlineOf(request.GetFieldExpiry())
	if !ok {
		return nil
	}
	// Redis would revive a field that has expired but is not yet removed. Reading it removes it.
	var commands []command
	for _, field := range request.GetFields() {
		commands = append(commands, command{"HEXISTS", request.GetKey(), field})
	}
	expire := append(command{"HPEXPIRE" + d.suffix, request.GetKey(), d.ms}, conditionWords[request.GetCondition()]...)
	return step(func(r []reply) *pb.Result {
		return &pb.Result{Kind: &pb.Result_HExpire{HExpire: &pb.HExpireResponse{Outcomes: each(elements(r[len(r)-1]), fieldOutcome)}}}
	}, append(commands, withFields(expire, request.GetFields()...))...)
}

func planHRandField(request *pb.HRandFieldRequest) *plan {
	count := orOne(request.Count)
	if request.GetAllowRepeats() && count > maxPlannedPicks {
		return nil
	}
	pick := command{"HRANDFIELD", request.GetKey(), decimal(min(count, backend.MaxMessageBytes))}
	if request.GetAllowRepeats() {
		pick[2] = decimal(-int64(count))
	}
	if request.GetWithValues() {
		pick = append(pick, "WITHVALUES")
	}
	return step(func(r []reply) *pb.Result {
		picked := fields(r[0], request.GetWithValues(), request.GetBinary())
		return &pb.Result{Kind: &pb.Result_HRandField{HRandField: &pb.HRandFieldResponse{Fields: picked}}}
	}, pick)
}

// planHScan returns nil for a cursor that no server gave.
func planHScan(request *pb.HScanRequest, count int) *plan {
	scan := command{"HSCAN", request.GetKey(), "0", "COUNT", decimal(count)}
	if cursor := request.GetCursor(); cursor != "" {
		if _, err := strconv.ParseUint(cursor, 10, 64); err != nil {
			return nil
		}
		scan[2] = cursor
	}
	if request.Pattern != nil {
		scan = append(scan, "MATCH", request.GetPattern())
	}
	if request.GetNoValues() {
		scan = append(scan, "NOVALUES")
	}
	return &plan{units: []*unit{single(scan)}, metered: true, decode: func(r []reply) *pb.Result {
		page := elements(r[0])
		response := &pb.HScanResponse{Fields: fields(page[1], !request.GetNoValues(), request.GetBinary()), Cursor: new("")}
		if cursor := text(page[0]); cursor != "0" {
			response.Cursor = &cursor
		}
		return &pb.Result{Kind: &pb.Result_HScan{HScan: response}}
	}}
}

// fields reads names, or names and values in turn. It leaves out a field whose name, written by
// another client, no reply can hold.
func fields(flat reply, withValues, binary bool) (list []*pb.Field) {
	if !withValues {
		for _, name := range names(elements(flat)) {
			list = append(list, &pb.Field{Name: &name})
		}
		return list
	}
	for pair := range slices.Chunk(elements(flat), 2) {
		if name := text(pair[0]); utf8.ValidString(name) {
			list = append(list, backend.NewField(nil, name, bytesOf(pair[1]), binary))
		}
	}
	return list
}

// names leaves out those that are not UTF-8.
func names(list []reply) []string {
	return slices.DeleteFunc(each(list, text), func(name string) bool { return !utf8.ValidString(name) })
}

func fieldNames(fields []*pb.Field) []string {
	list := make([]string, len(fields))
	for i, field := range fields {
		list[i] = field.GetName()
	}
	return list
}

func withFields(start command, fields ...string) command {
	return append(append(start, "FIELDS", decimal(len(fields))), fields...)
}

// fieldOutcome reads a code of HPEXPIRE or HPERSIST.
func fieldOutcome(code reply) pb.ExpireOutcome {
	switch integer(code) {
	case -2:
		return pb.ExpireOutcome_EXPIRE_OUTCOME_MISSING
	case 1:
		return pb.ExpireOutcome_EXPIRE_OUTCOME_UPDATED
	case 2:
		return pb.ExpireOutcome_EXPIRE_OUTCOME_DELETED
	}
	return pb.ExpireOutcome_EXPIRE_OUTCOME_UNCHANGED
}
