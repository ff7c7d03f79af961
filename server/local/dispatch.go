package local

import (
	pb "github.com/ingotdb/ingot/gen/ingot/v1"
	"github.com/ingotdb/ingot/server/backend"
)

var errUnknownOperation = backend.Errorf(pb.ErrorReason_ERROR_REASON_UNSUPPORTED, "the operation is unknown")

// runOnKeys runs an operation whose keys are locked.
func (c *call) runOnKeys(operation *pb.Operation, result *pb.Result) error {
	switch kind := operation.GetKind().(type) {
	case *pb.Operation_HSet:
		reply, err := c.hSet(kind.HSet)
		result.Kind = &pb.Result_HSet{HSet: reply}
		return err
	case *pb.Operation_HGet:
		reply, err := c.hGet(kind.HGet)
		result.Kind = &pb.Result_HGet{HGet: reply}
		return err
	case *pb.Operation_HMGet:
		reply, err := c.hMGet(kind.HMGet)
		result.Kind = &pb.Result_HMGet{HMGet: reply}
		return err
	case *pb.Operation_HGetAll:
		reply, err := c.hGetAll(kind.HGetAll)
		result.Kind = &pb.Result_HGetAll{HGetAll: reply}
		return err
	case *pb.Operation_HGetEx:
		reply, err := c.hGetEx(kind.HGetEx)
		result.Kind = &pb.Result_HGetEx{HGetEx: reply}
		return err
	case *pb.Operation_HGetDel:
		reply, err := c.hGetDel(kind.HGetDel)
		result.Kind = &pb.Result_HGetDel{HGetDel: reply}
		return err
	case *pb.Operation_HDel:
		reply, err := c.hDel(kind.HDel)
		result.Kind = &pb.Result_HDel{HDel: reply}
		return err
	case *pb.Operation_HExists:
		reply, err := c.hExists(kind.HExists)
		result.Kind = &pb.Result_HExists{HExists: reply}
		return err
	case *pb.Operation_HLen:
		reply, err := c.hLen(kind.HLen)
		result.Kind = &pb.Result_HLen{HLen: reply}
		return err
	case *pb.Operation_HStrLen:
		reply, err := c.hStrLen(kind.HStrLen)
		result.Kind = &pb.Result_HStrLen{HStrLen: reply}
		return err
	case *pb.Operation_HKeys:
		reply, err := c.hKeys(kind.HKeys)
		result.Kind = &pb.Result_HKeys{HKeys: reply}
		return err
	case *pb.Operation_HVals:
		reply, err := c.hVals(kind.HVals)
		result.Kind = &pb.Result_HVals{HVals: reply}
		return err
	case *pb.Operation_HIncrBy:
		reply, err := c.hIncrBy(kind.HIncrBy)
		result.Kind = &pb.Result_HIncrBy{HIncrBy: reply}
		return err
	case *pb.Operation_HIncrByFloat:
		reply, err := c.hIncrByFloat(kind.HIncrByFloat)
		result.Kind = &pb.Result_HIncrByFloat{HIncrByFloat: reply}
		return err
	case *pb.Operation_HRandField:
		reply, err := c.hRandField(kind.HRandField)
		result.Kind = &pb.Result_HRandField{HRandField: reply}
		return err
	case *pb.Operation_HScan:
		reply, err := c.hScan(kind.HScan)
		result.Kind = &pb.Result_HScan{HScan: reply}
		return err
	case *pb.Operation_HExpire:
		reply, err := c.hExpire(kind.HExpire)
		result.Kind = &pb.Result_HExpire{HExpire: reply}
		return err
	case *pb.Operation_HTtl:
		reply, err := c.hTTL(kind.HTtl)
		result.Kind = &pb.Result_HTtl{HTtl: reply}
		return err
	case *pb.Operation_HPersist:
		reply, err := c.hPersist(kind.HPersist)
		result.Kind = &pb.Result_HPersist{HPersist: reply}
		return err
	case *pb.Operation_GetRows:
		reply, err := c.getRows(kind.GetRows)
		result.Kind = &pb.Result_GetRows{GetRows: reply}
		return err
	case *pb.Operation_Set:
		reply, err := c.set(kind.Set)
		result.Kind = &pb.Result_Set{Set: reply}
		return err
	case *pb.Operation_Get:
		reply, err := c.get(kind.Get)
		result.Kind = &pb.Result_Get{Get: reply}
		return err
	case *pb.Operation_GetEx:
		reply, err := c.getEx(kind.GetEx)
		result.Kind = &pb.Result_GetEx{GetEx: reply}
		return err
	case *pb.Operation_GetDel:
		reply, err := c.getDel(kind.GetDel)
		result.Kind = &pb.Result_GetDel{GetDel: reply}
		return err
	case *pb.Operation_MGet:
		reply, err := c.mGet(kind.MGet)
		result.Kind = &pb.Result_MGet{MGet: reply}
		return err
	case *pb.Operation_MSet:
		reply, err := c.mSet(kind.MSet)
		result.Kind = &pb.Result_MSet{MSet: reply}
		return err
	case *pb.Operation_Append:
		reply, err := c.append(kind.Append)
		result.Kind = &pb.Result_Append{Append: reply}
		return err
	case *pb.Operation_StrLen:
		reply, err := c.strLen(kind.StrLen)
		result.Kind = &pb.Result_StrLen{StrLen: reply}
		return err
	case *pb.Operation_GetRange:
		reply, err := c.getRange(kind.GetRange)
		result.Kind = &pb.Result_GetRange{GetRange: reply}
		return err
	case *pb.Operation_SetRange:
		reply, err := c.setRange(kind.SetRange)
		result.Kind = &pb.Result_SetRange{SetRange: reply}
		return err
	case *pb.Operation_IncrBy:
		reply, err := c.incrBy(kind.IncrBy)
		result.Kind = &pb.Result_IncrBy{IncrBy: reply}
		return err
	case *pb.Operation_IncrByFloat:
		reply, err := c.incrByFloat(kind.IncrByFloat)
		result.Kind = &pb.Result_IncrByFloat{IncrByFloat: reply}
		return err
	case *pb.Operation_DelEx:
		reply, err := c.delEx(kind.DelEx)
		result.Kind = &pb.Result_DelEx{DelEx: reply}
		return err
	case *pb.Operation_Digest:
		reply, err := c.digest(kind.Digest)
		result.Kind = &pb.Result_Digest{Digest: reply}
		return err
	case *pb.Operation_Lcs:
		return c.lcs(kind.Lcs, result)
	case *pb.Operation_SetBit:
		reply, err := c.setBit(kind.SetBit)
		result.Kind = &pb.Result_SetBit{SetBit: reply}
		return err
	case *pb.Operation_GetBit:
		reply, err := c.getBit(kind.GetBit)
		result.Kind = &pb.Result_GetBit{GetBit: reply}
		return err
	case *pb.Operation_SetBits:
		reply, err := c.setBits(kind.SetBits)
		result.Kind = &pb.Result_SetBits{SetBits: reply}
		return err
	case *pb.Operation_GetBits:
		reply, err := c.getBits(kind.GetBits)
		result.Kind = &pb.Result_GetBits{GetBits: reply}
		return err
	case *pb.Operation_BitCount:
		reply, err := c.bitCount(kind.BitCount)
		result.Kind = &pb.Result_BitCount{BitCount: reply}
		return err
	case *pb.Operation_BitPos:
		reply, err := c.bitPos(kind.BitPos)
		result.Kind = &pb.Result_BitPos{BitPos: reply}
		return err
	case *pb.Operation_BitOp:
		reply, err := c.bitOp(kind.BitOp)
		result.Kind = &pb.Result_BitOp{BitOp: reply}
		return err
	case *pb.Operation_BitField:
		reply, err := c.bitField(kind.BitField)
		result.Kind = &pb.Result_BitField{BitField: reply}
		return err
	case *pb.Operation_ListBits:
		return c.listBits(kind.ListBits, result)
	case *pb.Operation_Query:
		return c.query(kind.Query, result)
	case *pb.Operation_GetRoaring:
		return c.getRoaring(kind.GetRoaring, result)
	case *pb.Operation_SetRoaring:
		reply, err := c.setRoaring(kind.SetRoaring)
		result.Kind = &pb.Result_SetRoaring{SetRoaring: reply}
		return err
	case *pb.Operation_DelKeys:
		reply, err := c.del(kind.DelKeys)
		result.Kind = &pb.Result_DelKeys{DelKeys: reply}
		return err
	case *pb.Operation_Exists:
		reply, err := c.exists(kind.Exists)
		result.Kind = &pb.Result_Exists{Exists: reply}
		return err
	case *pb.Operation_KeyType:
		reply, err := c.keyType(kind.KeyType)
		result.Kind = &pb.Result_KeyType{KeyType: reply}
		return err
	case *pb.Operation_Expire:
		reply, err := c.expire(kind.Expire)
		result.Kind = &pb.Result_Expire{Expire: reply}
		return err
	case *pb.Operation_Ttl:
		reply, err := c.ttl(kind.Ttl)
		result.Kind = &pb.Result_Ttl{Ttl: reply}
		return err
	case *pb.Operation_Persist:
		reply, err := c.persist(kind.Persist)
		result.Kind = &pb.Result_Persist{Persist: reply}
		return err
	case *pb.Operation_Rename:
		reply, err := c.rename(kind.Rename)
		result.Kind = &pb.Result_Rename{Rename: reply}
		return err
	case *pb.Operation_Copy:
		reply, err := c.copy(kind.Copy)
		result.Kind = &pb.Result_Copy{Copy: reply}
		return err
	case *pb.Operation_Inspect:
		reply, err := c.inspect(kind.Inspect)
		result.Kind = &pb.Result_Inspect{Inspect: reply}
		return err
	}
	return errUnknownOperation
}

// runOnStore runs an operation that spans the store, with nothing locked.
func (c *call) runOnStore(operation *pb.Operation, result *pb.Result) error {
	switch kind := operation.GetKind().(type) {
	case *pb.Operation_Scan:
		reply, err := c.scan(kind.Scan)
		result.Kind = &pb.Result_Scan{Scan: reply}
		return err
	case *pb.Operation_RandomKey:
		reply, err := c.randomKey()
		result.Kind = &pb.Result_RandomKey{RandomKey: reply}
		return err
	case *pb.Operation_DbSize:
		reply, err := c.dbSize()
		result.Kind = &pb.Result_DbSize{DbSize: reply}
		return err
	case *pb.Operation_FlushAll:
		reply, err := c.flushAll()
		result.Kind = &pb.Result_FlushAll{FlushAll: reply}
		return err
	case *pb.Operation_DeleteMatching:
		reply, err := c.deleteMatching(kind.DeleteMatching)
		result.Kind = &pb.Result_DeleteMatching{DeleteMatching: reply}
		return err
	}
	return errUnknownOperation
}
