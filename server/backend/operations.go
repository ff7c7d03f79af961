package backend

import pb "github.com/ingotdb/ingot/gen/ingot/v1"

// Role is what a caller may do. Each role includes those below it.
type Role uint8

// The roles. RoleNone, as the need of an operation, means that nobody may run it.
const (
	RoleNone Role = iota
	RoleRead
	RoleWrite
	RoleAdmin
)

// Traits is what the server and the backends need to know about an operation without running it.
type Traits struct {
	// Role is the least role that may run it.
	Role Role
	// Repeatable means that running it twice does and answers the same as running it once.
	Repeatable bool
	// WholeStore means that it names no keys, and so cannot be part of a transaction.
	WholeStore bool
}

// Writes reports whether the operation may change data.
func (t Traits) Writes() bool { return t.Role > RoleRead }

var (
	read            = Traits{Role: RoleRead, Repeatable: true}
	write           = Traits{Role: RoleWrite}
	repeatableWrite = Traits{Role: RoleWrite, Repeatable: true}
)

// Classify is the table of operations. It appends every key that one touches to keys.
func Classify(operation *pb.Operation, keys []string) ([]string, Traits) {
	switch kind := operation.GetKind().(type) {
	case *pb.Operation_HSet:
		return append(keys, kind.HSet.GetKey()), write
	case *pb.Operation_HGet:
		return append(keys, kind.HGet.GetKey()), read
	case *pb.Operation_HMGet:
		return append(keys, kind.HMGet.GetKey()), read
	case *pb.Operation_HGetAll:
		if kind.HGetAll.GetKeyExpiry() == nil {
			return append(keys, kind.HGetAll.GetKey()), read
		}
		return append(keys, kind.HGetAll.GetKey()), repeatableWrite
	case *pb.Operation_HGetEx:
		return append(keys, kind.HGetEx.GetKey()), write
	case *pb.Operation_HGetDel:
		return append(keys, kind.HGetDel.GetKey()), write
	case *pb.Operation_HDel:
		return append(keys, kind.HDel.GetKey()), write
	case *pb.Operation_HExists:
		return append(keys, kind.HExists.GetKey()), read
	case *pb.Operation_HLen:
		return append(keys, kind.HLen.GetKey()), read
	case *pb.Operation_HStrLen:
		return append(keys, kind.HStrLen.GetKey()), read
	case *pb.Operation_HKeys:
		return append(keys, kind.HKeys.GetKey()), read
	case *pb.Operation_HVals:
		return append(keys, kind.HVals.GetKey()), read
	case *pb.Operation_HIncrBy:
		return append(keys, kind.HIncrBy.GetKey()), write
	case *pb.Operation_HIncrByFloat:
		return append(keys, kind.HIncrByFloat.GetKey()), write
	case *pb.Operation_HRandField:
		return append(keys, kind.HRandField.GetKey()), read
	case *pb.Operation_HScan:
		return append(keys, kind.HScan.GetKey()), read
	case *pb.Operation_HExpire:
		return append(keys, kind.HExpire.GetKey()), write
	case *pb.Operation_HTtl:
		return append(keys, kind.HTtl.GetKey()), read
	case *pb.Operation_HPersist:
		return append(keys, kind.HPersist.GetKey()), write
	case *pb.Operation_GetRows:
		return append(keys, kind.GetRows.GetKeys()...), read
	case *pb.Operation_Set:
		return append(keys, kind.Set.GetKey()), write
	case *pb.Operation_Get:
		return append(keys, kind.Get.GetKey()), read
	case *pb.Operation_GetEx:
		return append(keys, kind.GetEx.GetKey()), write
	case *pb.Operation_GetDel:
		return append(keys, kind.GetDel.GetKey()), write
	case *pb.Operation_MGet:
		return append(keys, kind.MGet.GetKeys()...), read
	case *pb.Operation_MSet:
		for _, entry := range kind.MSet.GetEntries() {
			keys = append(keys, entry.GetKey())
		}
		return keys, write
	case *pb.Operation_Append:
		return append(keys, kind.Append.GetKey()), write
	case *pb.Operation_StrLen:
		return append(keys, kind.StrLen.GetKey()), read
	case *pb.Operation_GetRange:
		return append(keys, kind.GetRange.GetKey()), read
	case *pb.Operation_SetRange:
		return append(keys, kind.SetRange.GetKey()), write
	case *pb.Operation_IncrBy:
		return append(keys, kind.IncrBy.GetKey()), write
	case *pb.Operation_IncrByFloat:
		return append(keys, kind.IncrByFloat.GetKey()), write
	case *pb.Operation_DelEx:
		return append(keys, kind.DelEx.GetKey()), write
	case *pb.Operation_Digest:
		return append(keys, kind.Digest.GetKey()), read
	case *pb.Operation_Lcs:
		return append(keys, kind.Lcs.GetKey1(), kind.Lcs.GetKey2()), read
	case *pb.Operation_SetBit:
		return append(keys, kind.SetBit.GetKey()), write
	case *pb.Operation_GetBit:
		return append(keys, kind.GetBit.GetKey()), read
	case *pb.Operation_SetBits:
		return append(keys, kind.SetBits.GetKey()), write
	case *pb.Operation_GetBits:
		return append(keys, kind.GetBits.GetKey()), read
	case *pb.Operation_BitCount:
		return append(keys, kind.BitCount.GetKey()), read
	case *pb.Operation_BitPos:
		return append(keys, kind.BitPos.GetKey()), read
	case *pb.Operation_BitOp:
		return append(append(keys, kind.BitOp.GetDestination()), kind.BitOp.GetKeys()...), write
	case *pb.Operation_BitField:
		return append(keys, kind.BitField.GetKey()), bitFieldTraits(kind.BitField)
	case *pb.Operation_ListBits:
		return append(keys, kind.ListBits.GetKey()), read
	case *pb.Operation_Query:
		return queryTraits(kind.Query, keys)
	case *pb.Operation_GetRoaring:
		return append(keys, kind.GetRoaring.GetKey()), read
	case *pb.Operation_SetRoaring:
		return append(keys, kind.SetRoaring.GetKey()), repeatableWrite
	case *pb.Operation_DelKeys:
		return append(keys, kind.DelKeys.GetKeys()...), write
	case *pb.Operation_Exists:
		return append(keys, kind.Exists.GetKeys()...), read
	case *pb.Operation_KeyType:
		return append(keys, kind.KeyType.GetKey()), read
	case *pb.Operation_Expire:
		return append(keys, kind.Expire.GetKey()), write
	case *pb.Operation_Ttl:
		return append(keys, kind.Ttl.GetKey()), read
	case *pb.Operation_Persist:
		return append(keys, kind.Persist.GetKey()), write
	case *pb.Operation_Rename:
		return append(keys, kind.Rename.GetKey(), kind.Rename.GetDestination()), write
	case *pb.Operation_Copy:
		return append(keys, kind.Copy.GetKey(), kind.Copy.GetDestination()), write
	case *pb.Operation_Scan:
		return keys, Traits{Role: RoleRead, Repeatable: true, WholeStore: true}
	case *pb.Operation_RandomKey:
		return keys, Traits{Role: RoleRead, Repeatable: true, WholeStore: true}
	case *pb.Operation_DbSize:
		return keys, Traits{Role: RoleRead, Repeatable: true, WholeStore: true}
	case *pb.Operation_FlushAll:
		return keys, Traits{Role: RoleAdmin, WholeStore: true}
	case *pb.Operation_DeleteMatching:
		return keys, Traits{Role: RoleWrite, WholeStore: true}
	case *pb.Operation_Inspect:
		return append(keys, kind.Inspect.GetKey()), read
	}
	return keys, Traits{}
}

// ClassifyTransaction appends every key that a transaction may touch to keys, and gives the highest
// role that either of its lists needs.
func ClassifyTransaction(request *pb.TransactionRequest, keys []string) ([]string, Traits) {
	all := read
	for _, guard := range request.GetGuards() {
		keys = append(keys, guard.GetKey())
	}
	for _, list := range [][]*pb.Operation{request.GetOnSuccess(), request.GetOnFailure()} {
		for _, operation := range list {
			var one Traits
			keys, one = Classify(operation, keys)
			all.Role = max(all.Role, one.Role)
			all.WholeStore = all.WholeStore || one.WholeStore
		}
	}
	all.Repeatable = !all.Writes()
	return keys, all
}

func bitFieldTraits(request *pb.BitFieldRequest) Traits {
	for _, step := range request.GetSteps() {
		if step.GetWrite() != nil {
			return write
		}
	}
	return read
}

func queryTraits(request *pb.QueryRequest, keys []string) ([]string, Traits) {
	traits := read
	for _, query := range request.GetQueries() {
		keys = appendExpressionKeys(keys, query.GetExpression())
		if store, ok := query.GetOutput().(*pb.BitQuery_Store); ok {
			keys, traits = append(keys, store.Store), write
		}
	}
	return keys, traits
}

func appendExpressionKeys(keys []string, expression *pb.BitExpression) []string {
	if expression != nil && expression.Key != nil {
		keys = append(keys, *expression.Key)
	}
	keys = append(keys, expression.GetKeys()...)
	for _, operand := range expression.GetOperands() {
		keys = appendExpressionKeys(keys, operand)
	}
	return keys
}
