package local

import (
	"slices"
	"strconv"
	"unicode/utf8"

	"github.com/ingotdb/ingot/engine"
	"github.com/ingotdb/ingot/engine/glob"
	pb "github.com/ingotdb/ingot/gen/ingot/v1"
	"github.com/ingotdb/ingot/server/backend"
)

var (
	expireConditions = [...]engine.ExpireCondition{
		pb.ExpireCondition_EXPIRE_CONDITION_UNSPECIFIED:        engine.Always,
		pb.ExpireCondition_EXPIRE_CONDITION_IF_NONE:            engine.IfNoDeadline,
		pb.ExpireCondition_EXPIRE_CONDITION_IF_SET:             engine.IfDeadline,
		pb.ExpireCondition_EXPIRE_CONDITION_IF_LATER:           engine.IfLater,
		pb.ExpireCondition_EXPIRE_CONDITION_IF_EARLIER:         engine.IfEarlier,
		pb.ExpireCondition_EXPIRE_CONDITION_IF_SET_AND_EARLIER: engine.IfDeadlineAndEarlier,
	}
	expireOutcomes = [...]pb.ExpireOutcome{
		engine.ExpireMissing:   pb.ExpireOutcome_EXPIRE_OUTCOME_MISSING,
		engine.ExpireUnchanged: pb.ExpireOutcome_EXPIRE_OUTCOME_UNCHANGED,
		engine.ExpireUpdated:   pb.ExpireOutcome_EXPIRE_OUTCOME_UPDATED,
		engine.ExpireDeleted:   pb.ExpireOutcome_EXPIRE_OUTCOME_DELETED,
	}
	keyTypes = []pb.KeyType{
		engine.TypeNone:   pb.KeyType_KEY_TYPE_NONE,
		engine.TypeString: pb.KeyType_KEY_TYPE_STRING,
		engine.TypeHash:   pb.KeyType_KEY_TYPE_HASH,
	}
)

func (c *call) del(r *pb.DelRequest) (*pb.DelResponse, error) {
	deleted, err := c.tx.Del(r.Keys)
	return &pb.DelResponse{Deleted: new(int64(deleted))}, err
}

func (c *call) exists(r *pb.ExistsRequest) (*pb.ExistsResponse, error) {
	var count int64
	for _, key := range r.Keys {
		if c.tx.Inspect(key).Exists {
			count++
		}
	}
	return &pb.ExistsResponse{Count: &count}, nil
}

func (c *call) keyType(r *pb.TypeRequest) (*pb.TypeResponse, error) {
	return &pb.TypeResponse{KeyType: keyTypes[c.tx.Inspect(r.GetKey()).Type]}, nil
}

func (c *call) inspect(r *pb.InspectRequest) (*pb.InspectResponse, error) {
	if info := c.tx.Inspect(r.GetKey()); info.Exists {
		return &pb.InspectResponse{Encoding: &info.Encoding, MemoryBytes: &info.MemoryBytes}, nil
	}
	return &pb.InspectResponse{}, nil
}

func (c *call) ttl(r *pb.TtlRequest) (*pb.TtlResponse, error) {
	info := c.tx.Inspect(r.GetKey())
	return &pb.TtlResponse{Lifetime: backend.NewLifetime(info.Exists, info.DeadlineMs, c.tx.NowMs())}, nil
}

func (c *call) expire(r *pb.ExpireRequest) (*pb.ExpireResponse, error) {
	outcome, err := c.tx.Expire(r.GetKey(), expiryOf(r.Expiry), expireConditions[r.Condition])
	return &pb.ExpireResponse{Outcome: expireOutcomes[outcome]}, err
}

func (c *call) persist(r *pb.PersistRequest) (*pb.PersistResponse, error) {
	outcome, err := c.tx.Expire(r.GetKey(), engine.NoDeadline(), engine.Always)
	return &pb.PersistResponse{Outcome: expireOutcomes[outcome]}, err
}

func (c *call) rename(r *pb.RenameRequest) (*pb.RenameResponse, error) {
	renamed, err := c.tx.Rename(r.GetKey(), r.GetDestination(), !r.IfMissing)
	return &pb.RenameResponse{Renamed: &renamed}, err
}

func (c *call) copy(r *pb.CopyRequest) (*pb.CopyResponse, error) {
	copied, err := c.tx.Copy(r.GetKey(), r.GetDestination(), r.Replace)
	return &pb.CopyResponse{Copied: &copied}, err
}

func patternOf(pattern *string) *glob.Pattern {
	if pattern == nil {
		return nil
	}
	return glob.Compile(*pattern)
}

func pageOf(cursor string, pattern *string, count uint32) (page engine.Page, err error) {
	// The count keeps the framing of many tiny names within a page too.
	const maxCount = 100_000
	page = engine.Page{Pattern: patternOf(pattern), Count: min(int(count), maxCount), Bytes: backend.PageBytes}
	if count == 0 {
		page.Count = backend.DefaultScanCount
	}
	if cursor != "" {
		if page.Cursor, err = strconv.ParseUint(cursor, 10, 64); err != nil {
			err = backend.Errorf(pb.ErrorReason_ERROR_REASON_INVALID_REQUEST, "cursor %s is not one that a scan returned", backend.Quote(cursor))
		}
	}
	return page, err
}

func cursorText(cursor uint64) *string {
	if cursor == 0 {
		return new("")
	}
	return new(strconv.FormatUint(cursor, 10))
}

func (c *call) scan(r *pb.ScanRequest) (*pb.ScanResponse, error) {
	page, err := pageOf(r.Cursor, r.Pattern, r.Count)
	only := slices.Index(keyTypes, r.KeyType)
	if err != nil || only <= 0 && r.KeyType != pb.KeyType_KEY_TYPE_UNSPECIFIED {
		return &pb.ScanResponse{Cursor: cursorText(0)}, err // No key has that type.
	}
	keys, cursor, commit, err := c.store.Scan(c.ctx, page, engine.Type(max(only, 0)))
	if c.commit = c.commit.Join(commit); err != nil {
		return nil, err
	}
	reply := &pb.ScanResponse{Keys: slices.DeleteFunc(keys, func(key string) bool { return !utf8.ValidString(key) }), Cursor: cursorText(cursor)}
	return reply, c.meter(reply.SizeVT())
}

func (c *call) randomKey() (*pb.RandomKeyResponse, error) {
	key, exists, commit, err := c.store.RandomKey()
	if c.commit = c.commit.Join(commit); !exists {
		return &pb.RandomKeyResponse{}, err
	}
	if err := c.meter(len(key)); err != nil {
		return nil, err
	}
	return &pb.RandomKeyResponse{Key: &key}, checkName(key)
}

func (c *call) dbSize() (*pb.DbSizeResponse, error) {
	count, commit, err := c.store.DBSize()
	c.commit = c.commit.Join(commit)
	return &pb.DbSizeResponse{Count: &count}, err
}

func (c *call) flushAll() (*pb.FlushAllResponse, error) {
	commit, err := c.store.FlushAll()
	c.commit = c.commit.Join(commit)
	return &pb.FlushAllResponse{}, err
}

func (c *call) deleteMatching(r *pb.DeleteMatchingRequest) (*pb.DeleteMatchingResponse, error) {
	deleted, commit, err := c.store.DeleteMatching(c.ctx, glob.Compile(r.GetPattern()))
	c.commit = c.commit.Join(commit)
	return &pb.DeleteMatchingResponse{Deleted: &deleted}, err
}
