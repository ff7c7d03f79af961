package local

import (
	pb "github.com/ingotdb/ingot/gen/ingot/v1"
	"github.com/ingotdb/ingot/server/backend"
)

var errUnknownOperation = backend.Errorf(pb.ErrorReason_ERROR_REASON_UNSUPPORTED, "the operation is unknown")

// runOnKeys runs an operation whose keys are locked.
func (c *call) runOnKeys(operation *pb.Operation) (*pb.Result, error) {
	switch kind := operation.GetKind().(type) {
	case *pb.Operation_HSet:
		reply, err := c.hSet(kind.HSet)
		return &pb.Result{Kind: &pb.Result_HSet{HSet: reply}}, err
	case *pb.Operation_HGet:
		reply, err := c.hGet(kind.HGet)
		return &pb.Result{Kind: &pb.Result_HGet{HGet: reply}}, err
	case *pb.Operation_HMGet:
		reply, err := c.hMGet(kind.HMGet)
		return &pb.Result{Kind: &pb.Result_HMGet{HMGet: reply}}, err
	case *pb.Operation_HGetAll:
		reply, err := c.hGetAll(kind.HGetAll)
		return &pb.Result{Kind: &pb.Result_HGetAll{HGetAll: reply}}, err
	case *pb.Operation_HGetEx:
		reply, err := c.hGetEx(kind.HGetEx)
		return &pb.Result{Kind: &pb.Result_HGetEx{HGetEx: reply}}, err
	case *pb.Operation_HGetDel:
		reply, err := c.hGetDel(kind.HGetDel)
		return &pb.Result{Kind: &pb.Result_HGetDel{HGetDel: reply}}, err
	case *pb.Operation_HDel:
		reply, err := c.hDel(kind.HDel)
		return &pb.Result{Kind: &pb.Result_HDel{HDel: reply}}, err
	case *pb.Operation_HExists:
		reply, err := c.hExists(kind.HExists)
		return &pb.Result{Kind: &pb.Result_HExists{HExists: reply}}, err
	case *pb.Operation_HLen:
		reply, err := c.hLen(kind.HLen)
		return &pb.Result{Kind: &pb.Result_HLen{HLen: reply}}, err
	case *pb.Operation_HStrLen:
		reply, err := c.hStrLen(kind.HStrLen)
		return &pb.Result{Kind: &pb.Result_HStrLen{HStrLen: reply}}, err
	case *pb.Operation_HKeys:
		reply, err := c.hKeys(kind.HKeys)
		return &pb.Result{Kind: &pb.Result_HKeys{HKeys: reply}}, err
	case *pb.Operation_HVals:
		reply, err := c.hVals(kind.HVals)
		return &pb.Result{Kind: &pb.Result_HVals{HVals: reply}}, err
	case *pb.Operation_HIncrBy:
		reply, err := c.hIncrBy(kind.HIncrBy)
		return &pb.Result{Kind: &pb.Result_HIncrBy{HIncrBy: reply}}, err
	case *pb.Operation_HIncrByFloat:
		reply, err := c.hIncrByFloat(kind.HIncrByFloat)
		return &pb.Result{Kind: &pb.Result_HIncrByFloat{HIncrByFloat: reply}}, err
	case *pb.Operation_HRandField:
		reply, err := c.hRandField(kind.HRandField)
		return &pb.Result{Kind: &pb.Result_HRandField{HRandField: reply}}, err
	case *pb.Operation_HScan:
		reply, err := c.hScan(kind.HScan)
		return &pb.Result{Kind: &pb.Result_HScan{HScan: reply}}, err
	case *pb.Operation_HExpire:
		reply, err := c.hExpire(kind.HExpire)
		return &pb.Result{Kind: &pb.Result_HExpire{HExpire: reply}}, err
	case *pb.Operation_HTtl:
		reply, err := c.hTTL(kind.HTtl)
		return &pb.Result{Kind: &pb.Result_HTtl{HTtl: reply}}, err
	case *pb.Operation_HPersist:
		reply, err := c.hPersist(kind.HPersist)
		return &pb.Result{Kind: &pb.Result_HPersist{HPersist: reply}}, err
	case *pb.Operation_GetRows:
		reply, err := c.getRows(kind.GetRows)
		return &pb.Result{Kind: &pb.Result_GetRows{GetRows: reply}}, err
	case *pb.Operation_Set:
		reply, err := c.set(kind.Set)
		return &pb.Result{Kind: &pb.Result_Set{Set: reply}}, err
	case *pb.Operation_Get:
		reply, err := c.get(kind.Get)
		return &pb.Result{Kind: &pb.Result_Get{Get: reply}}, err
	case *pb.Operation_GetEx:
		reply, err := c.getEx(kind.GetEx)
		return &pb.Result{Kind: &pb.Result_GetEx{GetEx: reply}}, err
	case *pb.Operation_GetDel:
		reply, err := c.getDel(kind.GetDel)
		return &pb.Result{Kind: &pb.Result_GetDel{GetDel: reply}}, err
	case *pb.Operation_MGet:
		reply, err := c.mGet(kind.MGet)
		return &pb.Result{Kind: &pb.Result_MGet{MGet: reply}}, err
	case *pb.Operation_MSet:
		reply, err := c.mSet(kind.MSet)
		return &pb.Result{Kind: &pb.Result_MSet{MSet: reply}}, err
	case *pb.Operation_Append:
		reply, err := c.append(kind.Append)
		return &pb.Result{Kind: &pb.Result_Append{Append: reply}}, err
	case *pb.Operation_StrLen:
		reply, err := c.strLen(kind.StrLen)
		return &pb.Result{Kind: &pb.Result_StrLen{StrLen: reply}}, err
	case *pb.Operation_GetRange:
		reply, err := c.getRange(kind.GetRange)
		return &pb.Result{Kind: &pb.Result_GetRange{GetRange: reply}}, err
	case *pb.Operation_SetRange:
		reply, err := c.setRange(kind.SetRange)
		return &pb.Result{Kind: &pb.Result_SetRange{SetRange: reply}}, err
	case *pb.Operation_IncrBy:
		reply, err := c.incrBy(kind.IncrBy)
		return &pb.Result{Kind: &pb.Result_IncrBy{IncrBy: reply}}, err
	case *pb.Operation_IncrByFloat:
		reply, err := c.incrByFloat(kind.IncrByFloat)
		return &pb.Result{Kind: &pb.Result_IncrByFloat{IncrByFloat: reply}}, err
	case *pb.Operation_DelEx:
		reply, err := c.delEx(kind.DelEx)
		return &pb.Result{Kind: &pb.Result_DelEx{DelEx: reply}}, err
	case *pb.Operation_Digest:
		reply, err := c.digest(kind.Digest)
		return &pb.Result{Kind: &pb.Result_Digest{Digest: reply}}, err
	case *pb.Operation_Lcs:
		return c.lcs(kind.Lcs)
	case *pb.Operation_SetBit:
		reply, err := c.setBit(kind.SetBit)
		return &pb.Result{Kind: &pb.Result_SetBit{SetBit: reply}}, err
	case *pb.Operation_GetBit:
		reply, err := c.getBit(kind.GetBit)
		return &pb.Result{Kind: &pb.Result_GetBit{GetBit: reply}}, err
	case *pb.Operation_SetBits:
		reply, err := c.setBits(kind.SetBits)
		return &pb.Result{Kind: &pb.Result_SetBits{SetBits: reply}}, err
	case *pb.Operation_GetBits:
		reply, err := c.getBits(kind.GetBits)
		return &pb.Result{Kind: &pb.Result_GetBits{GetBits: reply}}, err
	case *pb.Operation_BitCount:
		reply, err := c.bitCount(kind.BitCount)
		return &pb.Result{Kind: &pb.Result_BitCount{BitCount: reply}}, err
	case *pb.Operation_BitPos:
		reply, err := c.bitPos(kind.BitPos)
		return &pb.Result{Kind: &pb.Result_BitPos{BitPos: reply}}, err
	case *pb.Operation_BitOp:
		reply, err := c.bitOp(kind.BitOp)
		return &pb.Result{Kind: &pb.Result_BitOp{BitOp: reply}}, err
	case *pb.Operation_BitField:
		reply, err := c.bitField(kind.BitField)
		return &pb.Result{Kind: &pb.Result_BitField{BitField: reply}}, err
	case *pb.Operation_ListBits:
		return c.listBits(kind.ListBits)
	case *pb.Operation_Query:
		return c.query(kind.Query)
	case *pb.Operation_GetRoaring:
		return c.getRoaring(kind.GetRoaring)
	case *pb.Operation_SetRoaring:
		reply, err := c.setRoaring(kind.SetRoaring)
		return &pb.Result{Kind: &pb.Result_SetRoaring{SetRoaring: reply}}, err
	case *pb.Operation_DelKeys:
		reply, err := c.del(kind.DelKeys)
		return &pb.Result{Kind: &pb.Result_DelKeys{DelKeys: reply}}, err
	case *pb.Operation_Exists:
		reply, err := c.exists(kind.Exists)
		return &pb.Result{Kind: &pb.Result_Exists{Exists: reply}}, err
	case *pb.Operation_KeyType:
		reply, err := c.keyType(kind.KeyType)
		return &pb.Result{Kind: &pb.Result_KeyType{KeyType: reply}}, err
	case *pb.Operation_Expire:
		reply, err := c.expire(kind.Expire)
		return &pb.Result{Kind: &pb.Result_Expire{Expire: reply}}, err
	case *pb.Operation_Ttl:
		reply, err := c.ttl(kind.Ttl)
		return &pb.Result{Kind: &pb.Result_Ttl{Ttl: reply}}, err
	case *pb.Operation_Persist:
		reply, err := c.persist(kind.Persist)
		return &pb.Result{Kind: &pb.Result_Persist{Persist: reply}}, err
	case *pb.Operation_Rename:
		reply, err := c.rename(kind.Rename)
		return &pb.Result{Kind: &pb.Result_Rename{Rename: reply}}, err
	case *pb.Operation_Copy:
		reply, err := c.copy(kind.Copy)
		return &pb.Result{Kind: &pb.Result_Copy{Copy: reply}}, err
	case *pb.Operation_Inspect:
		reply, err := c.inspect(kind.Inspect)
		return &pb.Result{Kind: &pb.Result_Inspect{Inspect: reply}}, err
	}
	return nil, errUnknownOperation
}

// runOnStore runs an operation that spans the store, with nothing locked.
func (c *call) runOnStore(operation *pb.Operation) (*pb.Result, error) {
	switch kind := operation.GetKind().(type) {
	case *pb.Operation_Scan:
		reply, err := c.scan(kind.Scan)
		return &pb.Result{Kind: &pb.Result_Scan{Scan: reply}}, err
	case *pb.Operation_RandomKey:
		reply, err := c.randomKey()
		return &pb.Result{Kind: &pb.Result_RandomKey{RandomKey: reply}}, err
	case *pb.Operation_DbSize:
		reply, err := c.dbSize()
		return &pb.Result{Kind: &pb.Result_DbSize{DbSize: reply}}, err
	case *pb.Operation_FlushAll:
		reply, err := c.flushAll()
		return &pb.Result{Kind: &pb.Result_FlushAll{FlushAll: reply}}, err
	case *pb.Operation_DeleteMatching:
		reply, err := c.deleteMatching(kind.DeleteMatching)
		return &pb.Result{Kind: &pb.Result_DeleteMatching{DeleteMatching: reply}}, err
	}
	return nil, errUnknownOperation
}
