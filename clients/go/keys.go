package ingot

import (
	"context"
	"iter"

	pb "github.com/ingotdb/ingot/gen/ingot/v1"
)

// KeyType is what a key holds. Bitmaps are strings.
type KeyType = pb.KeyType

// The types of keys. TypeAny is for Scan, and TypeNone is that of a missing key.
const (
	TypeAny    = pb.KeyType_KEY_TYPE_UNSPECIFIED
	TypeNone   = pb.KeyType_KEY_TYPE_NONE
	TypeString = pb.KeyType_KEY_TYPE_STRING
	TypeHash   = pb.KeyType_KEY_TYPE_HASH
	TypeOther  = pb.KeyType_KEY_TYPE_OTHER
)

// Storage is how a key is stored, in the backend's own terms. It is zero for a missing key.
type Storage struct {
	Encoding    string
	MemoryBytes int64
}

// Del deletes keys atomically and counts those that existed.
func (b *Batch) Del(keys ...string) *Reply[int64] {
	operation := &pb.Operation{Kind: &pb.Operation_DelKeys{DelKeys: &pb.DelRequest{Keys: keys}}}
	return add(b, writes, operation, func(r *pb.Result) int64 {
		return r.GetDelKeys().GetDeleted()
	}).names(keys...)
}

// Exists counts the keys that exist.
func (b *Batch) Exists(keys ...string) *Reply[int64] {
	operation := &pb.Operation{Kind: &pb.Operation_Exists{Exists: &pb.ExistsRequest{Keys: keys}}}
	return add(b, reads, operation, func(r *pb.Result) int64 {
		return r.GetExists().GetCount()
	}).names(keys...)
}

// Type tells what a key holds.
func (b *Batch) Type(key string) *Reply[KeyType] {
	operation := &pb.Operation{Kind: &pb.Operation_KeyType{KeyType: &pb.TypeRequest{Key: &key}}}
	return add(b, reads, operation, func(r *pb.Result) KeyType {
		return r.GetKeyType().GetKeyType()
	}).names(key)
}

// Expire sets a key's deadline. One that has passed deletes the key.
func (b *Batch) Expire(key string, expiry Expiry, condition ExpireCondition) *Reply[ExpireOutcome] {
	operation := &pb.Operation{Kind: &pb.Operation_Expire{Expire: &pb.ExpireRequest{Key: &key, Expiry: expiry.proto, Condition: condition}}}
	return add(b, writes, operation, func(r *pb.Result) ExpireOutcome {
		return r.GetExpire().GetOutcome()
	}).names(key)
}

// TTL reads a key's deadline.
func (b *Batch) TTL(key string) *Reply[Lifetime] {
	operation := &pb.Operation{Kind: &pb.Operation_Ttl{Ttl: &pb.TtlRequest{Key: &key}}}
	return add(b, reads, operation, func(r *pb.Result) Lifetime {
		return lifetimeOf(r.GetTtl().GetLifetime())
	}).names(key)
}

// Persist removes a key's deadline.
func (b *Batch) Persist(key string) *Reply[ExpireOutcome] {
	operation := &pb.Operation{Kind: &pb.Operation_Persist{Persist: &pb.PersistRequest{Key: &key}}}
	return add(b, writes, operation, func(r *pb.Result) ExpireOutcome {
		return r.GetPersist().GetOutcome()
	}).names(key)
}

// Rename moves a value with its deadlines, and tells whether it did. A destination that exists is
// overwritten only with replace.
func (b *Batch) Rename(key, destination string, replace bool) *Reply[bool] {
	operation := &pb.Operation{Kind: &pb.Operation_Rename{Rename: &pb.RenameRequest{Key: &key, Destination: &destination, IfMissing: !replace}}}
	return add(b, writes, operation, func(r *pb.Result) bool {
		return r.GetRename().GetRenamed()
	}).names(key, destination)
}

// Copy copies a value with its deadlines, and tells whether it did. A destination that exists is
// overwritten only with replace.
func (b *Batch) Copy(key, destination string, replace bool) *Reply[bool] {
	operation := &pb.Operation{Kind: &pb.Operation_Copy{Copy: &pb.CopyRequest{Key: &key, Destination: &destination, Replace: replace}}}
	return add(b, writes, operation, func(r *pb.Result) bool {
		return r.GetCopy().GetCopied()
	}).names(key, destination)
}

// RandomKey picks a key, or gives nil when there is none.
func (b *Batch) RandomKey() *Reply[*string] {
	operation := &pb.Operation{Kind: &pb.Operation_RandomKey{RandomKey: &pb.RandomKeyRequest{}}}
	return add(b, reads, operation, func(r *pb.Result) *string {
		return r.GetRandomKey().Key
	})
}

// DBSize counts the keys.
func (b *Batch) DBSize() *Reply[int64] {
	operation := &pb.Operation{Kind: &pb.Operation_DbSize{DbSize: &pb.DbSizeRequest{}}}
	return add(b, reads, operation, func(r *pb.Result) int64 {
		return r.GetDbSize().GetCount()
	})
}

// FlushAll deletes every key and forgets every import ID.
func (b *Batch) FlushAll() *Reply[struct{}] {
	operation := &pb.Operation{Kind: &pb.Operation_FlushAll{FlushAll: &pb.FlushAllRequest{Confirm: true}}}
	return add(b, writes|slow, operation, nothing)
}

// DeleteMatching deletes the keys that match a Redis glob, not atomically, and counts them.
func (b *Batch) DeleteMatching(pattern string) *Reply[int64] {
	operation := &pb.Operation{Kind: &pb.Operation_DeleteMatching{DeleteMatching: &pb.DeleteMatchingRequest{Pattern: &pattern}}}
	return add(b, writes|slow, operation, func(r *pb.Result) int64 {
		return r.GetDeleteMatching().GetDeleted()
	}).names(pattern)
}

// Inspect tells how a key is stored.
func (b *Batch) Inspect(key string) *Reply[Storage] {
	operation := &pb.Operation{Kind: &pb.Operation_Inspect{Inspect: &pb.InspectRequest{Key: &key}}}
	return add(b, reads, operation, func(r *pb.Result) Storage {
		return Storage{Encoding: r.GetInspect().GetEncoding(), MemoryBytes: r.GetInspect().GetMemoryBytes()}
	}).names(key)
}

// Scan iterates over the keys of a type that match a Redis glob, or over all for "". Every key that
// exists throughout is returned, perhaps more than once.
func (c *Client) Scan(ctx context.Context, pattern string, keyType KeyType) iter.Seq2[string, error] {
	return pages(ctx, c, func(cursor string) *Reply[page[string, string]] {
		request := &pb.ScanRequest{Cursor: cursor, Pattern: glob(pattern), KeyType: keyType}
		operation := &pb.Operation{Kind: &pb.Operation_Scan{Scan: request}}
		return add(new(Batch), reads|slow, operation, func(r *pb.Result) page[string, string] {
			return page[string, string]{r.GetScan().GetKeys(), r.GetScan().GetCursor()}
		}).names(pattern)
	})
}

// glob makes the empty pattern match all.
func glob(pattern string) *string {
	if pattern == "" {
		return nil
	}
	return &pattern
}
