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
		return c.hSet(kind.HSet, result.NewHSet(c.arena))
	case *pb.Operation_HGet:
		return c.hGet(kind.HGet, result.NewHGet(c.arena))
	case *pb.Operation_HMGet:
		return c.hMGet(kind.HMGet, result.NewHMGet(c.arena))
	case *pb.Operation_HGetAll:
		return c.hGetAll(kind.HGetAll, result.NewHGetAll(c.arena))
	case *pb.Operation_HGetEx:
		return c.hGetEx(kind.HGetEx, result.NewHGetEx(c.arena))
	case *pb.Operation_HGetDel:
		return c.hGetDel(kind.HGetDel, result.NewHGetDel(c.arena))
	case *pb.Operation_HDel:
		return c.hDel(kind.HDel, result.NewHDel(c.arena))
	case *pb.Operation_HExists:
		return c.hExists(kind.HExists, result.NewHExists(c.arena))
	case *pb.Operation_HLen:
		return c.hLen(kind.HLen, result.NewHLen(c.arena))
	case *pb.Operation_HStrLen:
		return c.hStrLen(kind.HStrLen, result.NewHStrLen(c.arena))
	case *pb.Operation_HKeys:
		return c.hKeys(kind.HKeys, result.NewHKeys(c.arena))
	case *pb.Operation_HVals:
		return c.hVals(kind.HVals, result.NewHVals(c.arena))
	case *pb.Operation_HIncrBy:
		return c.hIncrBy(kind.HIncrBy, result.NewHIncrBy(c.arena))
	case *pb.Operation_HIncrByFloat:
		return c.hIncrByFloat(kind.HIncrByFloat, result.NewHIncrByFloat(c.arena))
	case *pb.Operation_HRandField:
		return c.hRandField(kind.HRandField, result.NewHRandField(c.arena))
	case *pb.Operation_HScan:
		return c.hScan(kind.HScan, result.NewHScan(c.arena))
	case *pb.Operation_HExpire:
		return c.hExpire(kind.HExpire, result.NewHExpire(c.arena))
	case *pb.Operation_HTtl:
		return c.hTTL(kind.HTtl, result.NewHTtl(c.arena))
	case *pb.Operation_HPersist:
		return c.hPersist(kind.HPersist, result.NewHPersist(c.arena))
	case *pb.Operation_GetRows:
		return c.getRows(kind.GetRows, result.NewGetRows(c.arena))
	case *pb.Operation_Set:
		return c.set(kind.Set, result.NewSet(c.arena))
	case *pb.Operation_Get:
		return c.get(kind.Get, result.NewGet(c.arena))
	case *pb.Operation_GetEx:
		return c.getEx(kind.GetEx, result.NewGetEx(c.arena))
	case *pb.Operation_GetDel:
		return c.getDel(kind.GetDel, result.NewGetDel(c.arena))
	case *pb.Operation_MGet:
		return c.mGet(kind.MGet, result.NewMGet(c.arena))
	case *pb.Operation_MSet:
		return c.mSet(kind.MSet, result.NewMSet(c.arena))
	case *pb.Operation_Append:
		return c.append(kind.Append, result.NewAppend(c.arena))
	case *pb.Operation_StrLen:
		return c.strLen(kind.StrLen, result.NewStrLen(c.arena))
	case *pb.Operation_GetRange:
		return c.getRange(kind.GetRange, result.NewGetRange(c.arena))
	case *pb.Operation_SetRange:
		return c.setRange(kind.SetRange, result.NewSetRange(c.arena))
	case *pb.Operation_IncrBy:
		return c.incrBy(kind.IncrBy, result.NewIncrBy(c.arena))
	case *pb.Operation_IncrByFloat:
		return c.incrByFloat(kind.IncrByFloat, result.NewIncrByFloat(c.arena))
	case *pb.Operation_DelEx:
		return c.delEx(kind.DelEx, result.NewDelEx(c.arena))
	case *pb.Operation_Digest:
		return c.digest(kind.Digest, result.NewDigest(c.arena))
	case *pb.Operation_Lcs:
		return c.lcs(kind.Lcs, result.NewLcs(c.arena))
	case *pb.Operation_SetBit:
		return c.setBit(kind.SetBit, result.NewSetBit(c.arena))
	case *pb.Operation_GetBit:
		return c.getBit(kind.GetBit, result.NewGetBit(c.arena))
	case *pb.Operation_SetBits:
		return c.setBits(kind.SetBits, result.NewSetBits(c.arena))
	case *pb.Operation_GetBits:
		return c.getBits(kind.GetBits, result.NewGetBits(c.arena))
	case *pb.Operation_BitCount:
		return c.bitCount(kind.BitCount, result.NewBitCount(c.arena))
	case *pb.Operation_BitPos:
		return c.bitPos(kind.BitPos, result.NewBitPos(c.arena))
	case *pb.Operation_BitOp:
		return c.bitOp(kind.BitOp, result.NewBitOp(c.arena))
	case *pb.Operation_BitField:
		return c.bitField(kind.BitField, result.NewBitField(c.arena))
	case *pb.Operation_ListBits:
		return c.listBits(kind.ListBits, result.NewListBits(c.arena))
	case *pb.Operation_Query:
		return c.query(kind.Query, result.NewQuery(c.arena))
	case *pb.Operation_GetRoaring:
		return c.getRoaring(kind.GetRoaring, result.NewGetRoaring(c.arena))
	case *pb.Operation_SetRoaring:
		return c.setRoaring(kind.SetRoaring, result.NewSetRoaring(c.arena))
	case *pb.Operation_DelKeys:
		return c.del(kind.DelKeys, result.NewDelKeys(c.arena))
	case *pb.Operation_Exists:
		return c.exists(kind.Exists, result.NewExists(c.arena))
	case *pb.Operation_KeyType:
		return c.keyType(kind.KeyType, result.NewKeyType(c.arena))
	case *pb.Operation_Expire:
		return c.expire(kind.Expire, result.NewExpire(c.arena))
	case *pb.Operation_Ttl:
		return c.ttl(kind.Ttl, result.NewTtl(c.arena))
	case *pb.Operation_Persist:
		return c.persist(kind.Persist, result.NewPersist(c.arena))
	case *pb.Operation_Rename:
		return c.rename(kind.Rename, result.NewRename(c.arena))
	case *pb.Operation_Copy:
		return c.copy(kind.Copy, result.NewCopy(c.arena))
	case *pb.Operation_Inspect:
		return c.inspect(kind.Inspect, result.NewInspect(c.arena))
	}
	return errUnknownOperation
}

// runOnStore runs an operation that spans the store, with nothing locked.
func (c *call) runOnStore(operation *pb.Operation, result *pb.Result) error {
	switch kind := operation.GetKind().(type) {
	case *pb.Operation_Scan:
		return c.scan(kind.Scan, result.NewScan(c.arena))
	case *pb.Operation_RandomKey:
		return c.randomKey(result.NewRandomKey(c.arena))
	case *pb.Operation_DbSize:
		return c.dbSize(result.NewDbSize(c.arena))
	case *pb.Operation_FlushAll:
		result.NewFlushAll(c.arena)
		return c.flushAll()
	case *pb.Operation_DeleteMatching:
		return c.deleteMatching(kind.DeleteMatching, result.NewDeleteMatching(c.arena))
	}
	return errUnknownOperation
}
