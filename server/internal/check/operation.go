package check

import (
	"math"
	"time"

	pb "github.com/ingotdb/ingot/gen/ingot/v1"
	"github.com/ingotdb/ingot/server/backend"
)

// Operation checks one operation.
func Operation(operation *pb.Operation, now func() time.Time) error {
	c := checker{now: now}
	if !c.hashOperation(operation) && !c.stringOperation(operation) && !c.bitmapOperation(operation) && !c.keyOperation(operation) {
		c.invalid("the operation is empty")
	}
	return c.err
}

func (c *checker) hashOperation(operation *pb.Operation) bool {
	switch kind := operation.GetKind().(type) {
	case *pb.Operation_HSet:
		c.hSet(kind.HSet)
	case *pb.Operation_HGet:
		c.keyAndField(kind.HGet.Key, kind.HGet.Field)
	case *pb.Operation_HMGet:
		c.keyAndFields(kind.HMGet.Key, kind.HMGet.Fields)
	case *pb.Operation_HGetAll:
		c.key(kind.HGetAll.Key)
		c.expiry("key_expiry", kind.HGetAll.KeyExpiry, positive)
	case *pb.Operation_HGetEx:
		c.keyAndFields(kind.HGetEx.Key, kind.HGetEx.Fields)
		c.expiry("field_expiry", kind.HGetEx.FieldExpiry, notNegative)
	case *pb.Operation_HGetDel:
		c.keyAndFields(kind.HGetDel.Key, kind.HGetDel.Fields)
	case *pb.Operation_HDel:
		c.keyAndFields(kind.HDel.Key, kind.HDel.Fields)
	case *pb.Operation_HExists:
		c.keyAndField(kind.HExists.Key, kind.HExists.Field)
	case *pb.Operation_HLen:
		c.key(kind.HLen.Key)
	case *pb.Operation_HStrLen:
		c.keyAndField(kind.HStrLen.Key, kind.HStrLen.Field)
	case *pb.Operation_HKeys:
		c.key(kind.HKeys.Key)
	case *pb.Operation_HVals:
		c.key(kind.HVals.Key)
	case *pb.Operation_HIncrBy:
		c.keyAndField(kind.HIncrBy.Key, kind.HIncrBy.Field)
		c.expiry("key_expiry", kind.HIncrBy.KeyExpiry, positive)
	case *pb.Operation_HIncrByFloat:
		c.keyAndField(kind.HIncrByFloat.Key, kind.HIncrByFloat.Field)
		c.expiry("key_expiry", kind.HIncrByFloat.KeyExpiry, positive)
	case *pb.Operation_HRandField:
		c.key(kind.HRandField.Key)
		// No reply can hold this many, so the answer is the same and no backend's arithmetic overflows.
		if kind.HRandField.GetCount() > math.MaxInt32 {
			*kind.HRandField.Count = math.MaxInt32
		}
	case *pb.Operation_HScan:
		c.key(kind.HScan.Key)
	case *pb.Operation_HExpire:
		c.keyAndFields(kind.HExpire.Key, kind.HExpire.Fields)
		c.deadline("field_expiry", kind.HExpire.FieldExpiry, notNegative)
		if kind.HExpire.Condition == pb.ExpireCondition_EXPIRE_CONDITION_IF_SET_AND_EARLIER {
			c.invalid("%v is for keys only", kind.HExpire.Condition)
		}
	case *pb.Operation_HTtl:
		c.keyAndFields(kind.HTtl.Key, kind.HTtl.Fields)
	case *pb.Operation_HPersist:
		c.keyAndFields(kind.HPersist.Key, kind.HPersist.Fields)
	case *pb.Operation_GetRows:
		c.notEmpty("fields", len(kind.GetRows.Fields))
		c.atMost("fields", len(kind.GetRows.Fields), backend.MaxFields)
	default:
		return false
	}
	return true
}

func (c *checker) hSet(request *pb.HSetRequest) {
	c.key(request.Key)
	c.notEmpty("fields", len(request.Fields))
	for _, field := range request.Fields {
		c.require("each field's name", field.Name != nil)
		if field.Value == nil && c.err == nil {
			c.invalid("field %s needs text or binary, which may be empty", backend.Quote(field.GetName()))
		}
	}
	c.expiry("field_expiry", request.FieldExpiry, notNegative)
	c.expiry("key_expiry", request.KeyExpiry, positive)
	c.notBoth("if_fields_missing", "if_fields_exist", request.IfFieldsMissing && request.IfFieldsExist)
}

func (c *checker) keyOperation(operation *pb.Operation) bool {
	switch kind := operation.GetKind().(type) {
	case *pb.Operation_DelKeys:
		c.notEmpty("keys", len(kind.DelKeys.Keys))
	case *pb.Operation_Exists:
		c.notEmpty("keys", len(kind.Exists.Keys))
	case *pb.Operation_KeyType:
		c.key(kind.KeyType.Key)
	case *pb.Operation_Expire:
		c.key(kind.Expire.Key)
		c.deadline("expiry", kind.Expire.Expiry, anySign)
	case *pb.Operation_Ttl:
		c.key(kind.Ttl.Key)
	case *pb.Operation_Persist:
		c.key(kind.Persist.Key)
	case *pb.Operation_Rename:
		c.key(kind.Rename.Key)
		c.require("destination", kind.Rename.Destination != nil)
	case *pb.Operation_Copy:
		c.key(kind.Copy.Key)
		c.require("destination", kind.Copy.Destination != nil)
		if kind.Copy.GetKey() == kind.Copy.GetDestination() {
			c.invalid("key and destination are the same")
		}
	case *pb.Operation_FlushAll:
		c.isTrue("confirm", kind.FlushAll.Confirm)
	case *pb.Operation_DeleteMatching:
		c.require("pattern", kind.DeleteMatching.Pattern != nil)
	case *pb.Operation_Inspect:
		c.key(kind.Inspect.Key)
	case *pb.Operation_Scan, *pb.Operation_RandomKey, *pb.Operation_DbSize:
	default:
		return false
	}
	return true
}
