package valkey

import (
	"slices"

	pb "github.com/ingotdb/ingot/gen/ingot/v1"
	"github.com/ingotdb/ingot/server/backend"
)

var keyTypes = map[string]pb.KeyType{
	"none": pb.KeyType_KEY_TYPE_NONE, "string": pb.KeyType_KEY_TYPE_STRING, "hash": pb.KeyType_KEY_TYPE_HASH,
}

func keyType(name string) pb.KeyType {
	if known, ok := keyTypes[name]; ok {
		return known
	}
	return pb.KeyType_KEY_TYPE_OTHER
}

func planKey(operation *pb.Operation) *plan {
	switch kind := operation.GetKind().(type) {
	case *pb.Operation_KeyType:
		return step(func(r []reply) *pb.Result {
			return &pb.Result{Kind: &pb.Result_KeyType{KeyType: &pb.TypeResponse{KeyType: keyType(text(r[0]))}}}
		}, command{"TYPE", kind.KeyType.GetKey()})
	case *pb.Operation_Expire:
		key := kind.Expire.GetKey()
		if d, ok := deadlineOf(kind.Expire.GetExpiry()); ok {
			return step(func(r []reply) *pb.Result {
				return &pb.Result{Kind: &pb.Result_Expire{Expire: &pb.ExpireResponse{Outcome: keyOutcome(r[0], r[1])}}}
			}, d.onKey(key, conditionWords[kind.Expire.GetCondition()]...)[0], command{"EXISTS", key})
		}
	case *pb.Operation_Persist:
		return step(func(r []reply) *pb.Result {
			return &pb.Result{Kind: &pb.Result_Persist{Persist: &pb.PersistResponse{Outcome: keyOutcome(r[0], r[1])}}}
		}, command{"PERSIST", kind.Persist.GetKey()}, command{"EXISTS", kind.Persist.GetKey()})
	case *pb.Operation_Ttl:
		return step(func(r []reply) *pb.Result {
			return &pb.Result{Kind: &pb.Result_Ttl{Ttl: &pb.TtlResponse{Lifetime: lifetime(r[0], r[1])}}}
		}, command{"PEXPIRETIME", kind.Ttl.GetKey()}, command{"PTTL", kind.Ttl.GetKey()})
	case *pb.Operation_Rename:
		request := kind.Rename
		rename := command{"RENAME", request.GetKey(), request.GetDestination()}
		if request.GetIfMissing() {
			rename[0] = "RENAMENX"
		}
		return step(func(r []reply) *pb.Result {
			return &pb.Result{Kind: &pb.Result_Rename{Rename: &pb.RenameResponse{Renamed: new(!request.GetIfMissing() || isOne(r[0]))}}}
		}, rename)
	case *pb.Operation_Copy:
		duplicate := command{"COPY", kind.Copy.GetKey(), kind.Copy.GetDestination()}
		if kind.Copy.GetReplace() {
			duplicate = append(duplicate, "REPLACE")
		}
		return step(func(r []reply) *pb.Result {
			return &pb.Result{Kind: &pb.Result_Copy{Copy: &pb.CopyResponse{Copied: new(isOne(r[0]))}}}
		}, duplicate)
	case *pb.Operation_Inspect:
		return step(func(r []reply) *pb.Result {
			response := &pb.InspectResponse{}
			if !r[0].IsNil() {
				response.Encoding, response.MemoryBytes = new(text(r[0])), new(integer(r[1]))
			}
			return &pb.Result{Kind: &pb.Result_Inspect{Inspect: response}}
		}, command{"OBJECT", "ENCODING", kind.Inspect.GetKey()}, command{"MEMORY", "USAGE", kind.Inspect.GetKey()})
	}
	return nil
}

// keyOutcome reads the replies to PEXPIRE or PERSIST, and to the EXISTS after it.
func keyOutcome(changed, exists reply) pb.ExpireOutcome {
	switch {
	case isOne(changed) && isOne(exists):
		return pb.ExpireOutcome_EXPIRE_OUTCOME_UPDATED
	case isOne(changed):
		return pb.ExpireOutcome_EXPIRE_OUTCOME_DELETED
	case isOne(exists):
		return pb.ExpireOutcome_EXPIRE_OUTCOME_UNCHANGED
	}
	return pb.ExpireOutcome_EXPIRE_OUTCOME_MISSING
}

// planSpanning plans the reads and deletes whose keys may lie in any slots.
func (c *cluster) planSpanning(operation *pb.Operation) *plan {
	switch kind := operation.GetKind().(type) {
	case *pb.Operation_MGet:
		return &plan{units: c.spread("MGET", kind.MGet.GetKeys()), decode: func(r []reply) *pb.Result {
			found := slices.Concat(each(r, elements)...)
			return &pb.Result{Kind: &pb.Result_MGet{MGet: &pb.MGetResponse{Values: values(found, kind.MGet.GetBinary())}}}
		}}
	case *pb.Operation_Exists:
		return &plan{units: c.spread("EXISTS", kind.Exists.GetKeys()), decode: func(r []reply) *pb.Result {
			return &pb.Result{Kind: &pb.Result_Exists{Exists: &pb.ExistsResponse{Count: new(sum(r))}}}
		}}
	case *pb.Operation_DelKeys:
		return &plan{units: c.spread("UNLINK", kind.DelKeys.GetKeys()), decode: func(r []reply) *pb.Result {
			return &pb.Result{Kind: &pb.Result_DelKeys{DelKeys: &pb.DelResponse{Deleted: new(sum(r))}}}
		}}
	case *pb.Operation_GetRows:
		return planGetRows(kind.GetRows)
	}
	return nil
}

// spread runs a command on keys: in one atomic step if one can reach them all, or else key by key.
func (c *cluster) spread(name string, keys []string) (units []*unit) {
	if len(keys) > 0 && c.together(keys) {
		return []*unit{{keys: keys, commands: []command{append(command{name}, keys...)}}}
	}
	for _, key := range keys {
		units = append(units, single(command{name, key}))
	}
	return units
}

func planGetRows(request *pb.GetRowsRequest) *plan {
	p := &plan{decode: func(r []reply) *pb.Result {
		result := &pb.Result{}
		rows := backend.NewRowsBuilder(nil, request, result.NewGetRows(nil))
		for pair := range slices.Chunk(r, 2) {
			rows.Add(isOne(pair[0]), each(elements(pair[1]), bytesOf))
		}
		rows.Finish()
		return result
	}}
	for _, key := range request.GetKeys() {
		p.units = append(p.units, single(command{"EXISTS", key}, append(command{"HMGET", key}, request.GetFields()...)))
	}
	return p
}
