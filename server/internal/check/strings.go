package check

import (
	"math"

	pb "github.com/ingotdb/ingot/gen/ingot/v1"
	"github.com/ingotdb/ingot/server/backend"
)

func (c *checker) stringOperation(operation *pb.Operation) bool {
	switch kind := operation.GetKind().(type) {
	case *pb.Operation_Set:
		c.set(kind.Set)
	case *pb.Operation_Get:
		c.key(kind.Get.Key)
	case *pb.Operation_GetEx:
		c.key(kind.GetEx.Key)
		c.expiry("expiry", kind.GetEx.Expiry, positive)
	case *pb.Operation_GetDel:
		c.key(kind.GetDel.Key)
	case *pb.Operation_MGet:
		c.notEmpty("keys", len(kind.MGet.Keys))
	case *pb.Operation_MSet:
		c.mSet(kind.MSet)
	case *pb.Operation_Append:
		c.key(kind.Append.Key)
		c.value("value", kind.Append.Value)
	case *pb.Operation_StrLen:
		c.key(kind.StrLen.Key)
	case *pb.Operation_GetRange:
		c.key(kind.GetRange.Key)
	case *pb.Operation_SetRange:
		c.setRange(kind.SetRange)
	case *pb.Operation_IncrBy:
		c.increment(kind.IncrBy.Key, kind.IncrBy.Expiry, kind.IncrBy.ExpireIfNone)
		if b := kind.IncrBy.Bounds; b != nil && b.Lower != nil && b.Upper != nil && *b.Lower > *b.Upper {
			c.invalid("the lower bound is greater than the upper bound")
		}
	case *pb.Operation_IncrByFloat:
		c.increment(kind.IncrByFloat.Key, kind.IncrByFloat.Expiry, kind.IncrByFloat.ExpireIfNone)
	case *pb.Operation_DelEx:
		c.delEx(kind.DelEx)
	case *pb.Operation_Digest:
		c.key(kind.Digest.Key)
	case *pb.Operation_Lcs:
		c.require("key1", kind.Lcs.Key1 != nil)
		c.require("key2", kind.Lcs.Key2 != nil)
		c.notBoth("length_only", "with_matches", kind.Lcs.LengthOnly && kind.Lcs.WithMatches)
	default:
		return false
	}
	return true
}

func (c *checker) set(request *pb.SetRequest) {
	c.key(request.Key)
	c.value("value", request.Value)
	c.expiry("expiry", request.Expiry, positive)
	switch condition := request.Condition.(type) {
	// False could mean no condition or the opposite one, and a wrong guess would overwrite a value.
	case *pb.SetRequest_IfMissing:
		c.isTrue("if_missing, when given,", condition.IfMissing)
	case *pb.SetRequest_IfExists:
		c.isTrue("if_exists, when given,", condition.IfExists)
	case *pb.SetRequest_IfEqual:
		c.value("if_equal", condition.IfEqual)
	case *pb.SetRequest_IfNotEqual:
		c.value("if_not_equal", condition.IfNotEqual)
	case *pb.SetRequest_IfDigestEqual:
		c.digest("if_digest_equal", condition.IfDigestEqual)
	case *pb.SetRequest_IfDigestNotEqual:
		c.digest("if_digest_not_equal", condition.IfDigestNotEqual)
	}
}

func (c *checker) mSet(request *pb.MSetRequest) {
	c.notEmpty("entries", len(request.Entries))
	for _, entry := range request.Entries {
		c.require("each entry's key", entry.Key != nil)
		c.value("each entry's value", entry.Value)
	}
	c.expiry("expiry", request.Expiry, positive)
	c.notBoth("if_missing", "if_exists", request.IfMissing && request.IfExists)
}

func (c *checker) setRange(request *pb.SetRangeRequest) {
	c.key(request.Key)
	c.require("offset", request.Offset != nil)
	c.value("value", request.Value)
	// As in Redis, writing nothing is fine at any offset that is a signed integer.
	offset, length := request.GetOffset(), len(request.Value.GetText())+len(request.Value.GetBinary())
	if offset > math.MaxInt64 || length > 0 && offset+uint64(length) > backend.MaxStringBytes {
		c.exceeded("%d bytes at offset %d end past the limit of 512 MiB", length, offset)
	}
}

func (c *checker) increment(key *string, expiry *pb.Expiry, expireIfNone bool) {
	c.key(key)
	if expireIfNone {
		c.deadline("with expire_if_none, expiry", expiry, positive)
	} else {
		c.expiry("expiry", expiry, positive)
	}
}

func (c *checker) delEx(request *pb.DelExRequest) {
	c.key(request.Key)
	switch condition := request.Condition.(type) {
	case *pb.DelExRequest_IfEqual:
		c.value("if_equal", condition.IfEqual)
	case *pb.DelExRequest_IfNotEqual:
		c.value("if_not_equal", condition.IfNotEqual)
	case *pb.DelExRequest_IfDigestEqual:
		c.digest("if_digest_equal", condition.IfDigestEqual)
	case *pb.DelExRequest_IfDigestNotEqual:
		c.digest("if_digest_not_equal", condition.IfDigestNotEqual)
	default:
		c.invalid("a condition is required; Del deletes without one")
	}
}
