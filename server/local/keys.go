package local

import (
	"slices"
	"strconv"

	"github.com/ingotdb/ingot/engine"
	"github.com/ingotdb/ingot/engine/glob"
	pb "github.com/ingotdb/ingot/gen/ingot/v1"
	"github.com/ingotdb/ingot/proto/fastpb"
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

func (c *call) del(r *pb.DelRequest, reply *pb.DelResponse) error {
	deleted, err := c.tx.Del(r.Keys)
	reply.Deleted = c.number(int64(deleted))
	return err
}

func (c *call) exists(r *pb.ExistsRequest, reply *pb.ExistsResponse) error {
	var count int64
	for _, key := range r.Keys {
		if c.tx.Inspect(key).Exists {
			count++
		}
	}
	reply.Count = c.number(count)
	return nil
}

func (c *call) keyType(r *pb.TypeRequest, reply *pb.TypeResponse) error {
	reply.KeyType = keyTypes[c.tx.Inspect(r.GetKey()).Type]
	return nil
}

func (c *call) inspect(r *pb.InspectRequest, reply *pb.InspectResponse) error {
	if info := c.tx.Inspect(r.GetKey()); info.Exists {
		reply.Encoding, reply.MemoryBytes = fastpb.Strings.Of(c.arena, info.Encoding), c.number(info.MemoryBytes)
	}
	return nil
}

func (c *call) ttl(r *pb.TtlRequest, reply *pb.TtlResponse) error {
	info := c.tx.Inspect(r.GetKey())
	reply.Lifetime = backend.NewLifetime(c.arena, info.Exists, info.DeadlineMs, c.tx.NowMs())
	return nil
}

func (c *call) expire(r *pb.ExpireRequest, reply *pb.ExpireResponse) error {
	outcome, err := c.tx.Expire(r.GetKey(), expiryOf(r.Expiry), expireConditions[r.Condition])
	reply.Outcome = expireOutcomes[outcome]
	return err
}

func (c *call) persist(r *pb.PersistRequest, reply *pb.PersistResponse) error {
	outcome, err := c.tx.Expire(r.GetKey(), engine.NoDeadline(), engine.Always)
	reply.Outcome = expireOutcomes[outcome]
	return err
}

func (c *call) rename(r *pb.RenameRequest, reply *pb.RenameResponse) error {
	renamed, err := c.tx.Rename(r.GetKey(), r.GetDestination(), !r.IfMissing)
	reply.Renamed = backend.NewBool(renamed)
	return err
}

func (c *call) copy(r *pb.CopyRequest, reply *pb.CopyResponse) error {
	copied, err := c.tx.Copy(r.GetKey(), r.GetDestination(), r.Replace)
	reply.Copied = backend.NewBool(copied)
	return err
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

func (c *call) cursorText(cursor uint64) *string {
	text := fastpb.Strings.New(c.arena)
	if cursor != 0 {
		*text = strconv.FormatUint(cursor, 10)
	}
	return text
}

func (c *call) scan(r *pb.ScanRequest, reply *pb.ScanResponse) error {
	page, err := pageOf(r.Cursor, r.Pattern, r.Count)
	only := slices.Index(keyTypes, r.KeyType)
	if err != nil || only <= 0 && r.KeyType != pb.KeyType_KEY_TYPE_UNSPECIFIED {
		reply.Cursor = c.cursorText(0)
		return err // No key has that type.
	}
	keys, cursor, commit, err := c.store.Scan(c.ctx, page, engine.Type(max(only, 0)))
	if c.commit = c.commit.Join(commit); err != nil {
		return err
	}
	reply.Keys, reply.Cursor = slices.DeleteFunc(keys, func(key string) bool { return checkName(key) != nil }), c.cursorText(cursor)
	return c.Take(reply.SizeVT())
}

func (c *call) randomKey(reply *pb.RandomKeyResponse) error {
	key, exists, commit, err := c.store.RandomKey()
	if c.commit = c.commit.Join(commit); !exists {
		return err
	}
	if err := c.Take(len(key)); err != nil {
		return err
	}
	reply.Key = fastpb.Strings.Of(c.arena, key)
	return checkName(key)
}

func (c *call) dbSize(reply *pb.DbSizeResponse) error {
	count, commit, err := c.store.DBSize()
	c.commit = c.commit.Join(commit)
	reply.Count = c.number(count)
	return err
}

func (c *call) flushAll() error {
	commit, err := c.store.FlushAll()
	c.commit = c.commit.Join(commit)
	return err
}

func (c *call) deleteMatching(r *pb.DeleteMatchingRequest, reply *pb.DeleteMatchingResponse) error {
	deleted, commit, err := c.store.DeleteMatching(c.ctx, glob.Compile(r.GetPattern()))
	c.commit = c.commit.Join(commit)
	reply.Deleted = c.number(deleted)
	return err
}
