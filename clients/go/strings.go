package ingot

import pb "github.com/ingotdb/ingot/gen/ingot/v1"

// Condition is a test of a string that a write depends on. The zero Condition always holds.
type Condition struct {
	kind    conditionKind
	operand string
}

type conditionKind uint8

const (
	unconditional conditionKind = iota
	ifMissing
	ifExists
	ifEqual
	ifNotEqual
	ifDigestEqual
	ifDigestNotEqual
)

// IfMissing holds when the key does not exist.
func IfMissing() Condition { return Condition{kind: ifMissing} }

// IfExists holds when the key exists.
func IfExists() Condition { return Condition{kind: ifExists} }

// IfEqual holds when the key has this value.
func IfEqual(value string) Condition { return Condition{ifEqual, value} }

// IfNotEqual holds when the key is missing or has another value.
func IfNotEqual(value string) Condition { return Condition{ifNotEqual, value} }

// IfDigestEqual holds when the key's value has this digest.
func IfDigestEqual(digest string) Condition { return Condition{ifDigestEqual, digest} }

// IfDigestNotEqual holds when the key is missing or its value has another digest.
func IfDigestNotEqual(digest string) Condition { return Condition{ifDigestNotEqual, digest} }

// SetOptions are the deadline and condition of SetWith.
type SetOptions struct {
	// Without an Expiry the key loses any deadline.
	Expiry         Expiry
	Condition      Condition
	ReturnPrevious bool
}

// SetResult is the reply of SetWith.
type SetResult struct {
	Written bool
	// Previous is the old value, if it was asked for.
	Previous Value
}

// MSetOptions are the deadline and conditions of MSetWith.
type MSetOptions struct {
	Expiry Expiry
	// IfMissing needs none of the keys to exist, and IfExists all of them.
	IfMissing, IfExists bool
}

// IncrOptions are the deadline and bounds of an increment.
type IncrOptions[N int64 | float64] struct {
	Expiry Expiry
	// ExpireIfNone takes Expiry only if the key has no deadline.
	ExpireIfNone bool
	// Lower and Upper are inclusive. A sum past one changes nothing or, with Saturate, stops there.
	Lower, Upper *N
	Saturate     bool
}

func (o IncrOptions[N]) bounded() bool { return o.Lower != nil || o.Upper != nil || o.Saturate }

// IncrResult is the value after an increment, and how much of the increment the bounds let through.
type IncrResult[N int64 | float64] struct{ Value, Added N }

// LCSMatch is a run of bytes that two values share.
type LCSMatch struct{ Start1, Start2, Length int64 }

// Set stores a value with no deadline, replacing one of any type.
func (b *Batch) Set(key, value string) *Reply[struct{}] {
	operation := &pb.Operation{Kind: &pb.Operation_Set{Set: &pb.SetRequest{Key: &key, Value: newValue(value)}}}
	return add(b, writes, operation, nothing).names(key)
}

// SetWith is Set with a deadline, a condition or the old value.
func (b *Batch) SetWith(key, value string, options SetOptions) *Reply[SetResult] {
	request := &pb.SetRequest{
		Key: &key, Value: newValue(value), Expiry: options.Expiry.proto, ReturnPrevious: options.ReturnPrevious, Binary: true,
	}
	switch operand := options.Condition.operand; options.Condition.kind {
	case ifMissing:
		request.Condition = &pb.SetRequest_IfMissing{IfMissing: true}
	case ifExists:
		request.Condition = &pb.SetRequest_IfExists{IfExists: true}
	case ifEqual:
		request.Condition = &pb.SetRequest_IfEqual{IfEqual: newValue(operand)}
	case ifNotEqual:
		request.Condition = &pb.SetRequest_IfNotEqual{IfNotEqual: newValue(operand)}
	case ifDigestEqual:
		request.Condition = &pb.SetRequest_IfDigestEqual{IfDigestEqual: operand}
	case ifDigestNotEqual:
		request.Condition = &pb.SetRequest_IfDigestNotEqual{IfDigestNotEqual: operand}
	}
	operation := &pb.Operation{Kind: &pb.Operation_Set{Set: request}}
	return add(b, writes, operation, func(r *pb.Result) SetResult {
		return SetResult{Written: r.GetSet().GetWritten(), Previous: valueOf(r.GetSet().GetPrevious())}
	}).names(key, request.GetIfDigestEqual(), request.GetIfDigestNotEqual())
}

// Get reads a value.
func (b *Batch) Get(key string) *Reply[Value] {
	operation := &pb.Operation{Kind: &pb.Operation_Get{Get: &pb.GetRequest{Key: &key, Binary: true}}}
	return add(b, reads, operation, func(r *pb.Result) Value {
		return valueOf(r.GetGet().GetValue())
	}).names(key)
}

// GetEx reads a value and changes its deadline.
func (b *Batch) GetEx(key string, expiry Expiry) *Reply[Value] {
	operation := &pb.Operation{Kind: &pb.Operation_GetEx{GetEx: &pb.GetExRequest{Key: &key, Expiry: expiry.proto, Binary: true}}}
	return add(b, writes, operation, func(r *pb.Result) Value {
		return valueOf(r.GetGetEx().GetValue())
	}).names(key)
}

// GetDel reads a value and deletes it.
func (b *Batch) GetDel(key string) *Reply[Value] {
	operation := &pb.Operation{Kind: &pb.Operation_GetDel{GetDel: &pb.GetDelRequest{Key: &key, Binary: true}}}
	return add(b, writes, operation, func(r *pb.Result) Value {
		return valueOf(r.GetGetDel().GetValue())
	}).names(key)
}

// MGet reads several values. A hash reads as missing.
func (b *Batch) MGet(keys ...string) *Reply[[]Value] {
	operation := &pb.Operation{Kind: &pb.Operation_MGet{MGet: &pb.MGetRequest{Keys: keys, Binary: true}}}
	return add(b, reads, operation, func(r *pb.Result) []Value {
		return each(r.GetMGet().GetValues(), valueOf)
	}).names(keys...)
}

// MSet stores values atomically, given as key, value, key, value.
func (b *Batch) MSet(pairs ...string) *Reply[struct{}] {
	entries, err := fromPairs(pairs, newEntry)
	operation := &pb.Operation{Kind: &pb.Operation_MSet{MSet: &pb.MSetRequest{Entries: entries}}}
	return add(b, writes, operation, nothing).refuse(err)
}

// MSetWith is MSet with a deadline or a condition. It tells whether it wrote.
func (b *Batch) MSetWith(options MSetOptions, pairs ...string) *Reply[bool] {
	entries, err := fromPairs(pairs, newEntry)
	request := &pb.MSetRequest{
		Entries: entries, Expiry: options.Expiry.proto, IfMissing: options.IfMissing, IfExists: options.IfExists,
	}
	operation := &pb.Operation{Kind: &pb.Operation_MSet{MSet: request}}
	return add(b, writes, operation, func(r *pb.Result) bool {
		return r.GetMSet().GetWritten()
	}).refuse(err)
}

// Append adds bytes to the end and gives the new length.
func (b *Batch) Append(key, value string) *Reply[int64] {
	operation := &pb.Operation{Kind: &pb.Operation_Append{Append: &pb.AppendRequest{Key: &key, Value: newValue(value)}}}
	return add(b, writes, operation, func(r *pb.Result) int64 {
		return r.GetAppend().GetLength()
	}).names(key)
}

// StrLen gives the length in bytes.
func (b *Batch) StrLen(key string) *Reply[int64] {
	operation := &pb.Operation{Kind: &pb.Operation_StrLen{StrLen: &pb.StrLenRequest{Key: &key}}}
	return add(b, reads, operation, func(r *pb.Result) int64 {
		return r.GetStrLen().GetLength()
	}).names(key)
}

// GetRange reads the bytes from start to end, inclusive. Negative indexes count from the end.
func (b *Batch) GetRange(key string, start, end int64) *Reply[Value] {
	operation := &pb.Operation{Kind: &pb.Operation_GetRange{GetRange: &pb.GetRangeRequest{Key: &key, Start: start, End: &end, Binary: true}}}
	return add(b, reads, operation, func(r *pb.Result) Value {
		return valueOf(r.GetGetRange().GetValue())
	}).names(key)
}

// SetRange overwrites bytes, padding with zeros, and gives the new length.
func (b *Batch) SetRange(key string, offset uint64, value string) *Reply[int64] {
	operation := &pb.Operation{Kind: &pb.Operation_SetRange{SetRange: &pb.SetRangeRequest{Key: &key, Value: newValue(value), Offset: &offset}}}
	return add(b, writes, operation, func(r *pb.Result) int64 {
		return r.GetSetRange().GetLength()
	}).names(key)
}

// IncrBy adds to an integer and gives the sum.
func (b *Batch) IncrBy(key string, increment int64) *Reply[int64] {
	operation := &pb.Operation{Kind: &pb.Operation_IncrBy{IncrBy: &pb.IncrByRequest{Key: &key, Increment: &increment}}}
	return add(b, writes, operation, func(r *pb.Result) int64 {
		return r.GetIncrBy().GetValue()
	}).names(key)
}

// IncrByWith is IncrBy with a deadline or bounds.
func (b *Batch) IncrByWith(key string, increment int64, options IncrOptions[int64]) *Reply[IncrResult[int64]] {
	request := &pb.IncrByRequest{Key: &key, Increment: &increment, Expiry: options.Expiry.proto, ExpireIfNone: options.ExpireIfNone}
	if options.bounded() {
		request.Bounds = &pb.IncrByRequest_Bounds{Lower: options.Lower, Upper: options.Upper, Saturate: options.Saturate}
	}
	operation := &pb.Operation{Kind: &pb.Operation_IncrBy{IncrBy: request}}
	return add(b, writes, operation, func(r *pb.Result) IncrResult[int64] {
		result := IncrResult[int64]{Value: r.GetIncrBy().GetValue(), Added: increment}
		if options.bounded() {
			result.Added = r.GetIncrBy().GetAdded()
		}
		return result
	}).names(key)
}

// IncrByFloat adds to a decimal number and gives the sum.
func (b *Batch) IncrByFloat(key string, increment float64) *Reply[float64] {
	operation := &pb.Operation{Kind: &pb.Operation_IncrByFloat{IncrByFloat: &pb.IncrByFloatRequest{Key: &key, Increment: decimal(increment)}}}
	return add(b, writes, operation, func(r *pb.Result) float64 {
		return floatOf(r.GetIncrByFloat().GetValue())
	}).names(key)
}

// IncrByFloatWith is IncrByFloat with a deadline or bounds.
func (b *Batch) IncrByFloatWith(key string, increment float64, options IncrOptions[float64]) *Reply[IncrResult[float64]] {
	request := &pb.IncrByFloatRequest{
		Key: &key, Increment: decimal(increment), Expiry: options.Expiry.proto, ExpireIfNone: options.ExpireIfNone,
	}
	if options.bounded() {
		request.Bounds = &pb.IncrByFloatRequest_Bounds{Lower: bound(options.Lower), Upper: bound(options.Upper), Saturate: options.Saturate}
	}
	operation := &pb.Operation{Kind: &pb.Operation_IncrByFloat{IncrByFloat: request}}
	return add(b, writes, operation, func(r *pb.Result) IncrResult[float64] {
		result := IncrResult[float64]{Value: floatOf(r.GetIncrByFloat().GetValue()), Added: increment}
		if options.bounded() {
			result.Added = floatOf(r.GetIncrByFloat().GetAdded())
		}
		return result
	}).names(key)
}

// DelEx deletes a key whose value or digest passes a test, and tells whether it did.
func (b *Batch) DelEx(key string, condition Condition) *Reply[bool] {
	request := &pb.DelExRequest{Key: &key}
	switch operand := condition.operand; condition.kind {
	case ifEqual:
		request.Condition = &pb.DelExRequest_IfEqual{IfEqual: newValue(operand)}
	case ifNotEqual:
		request.Condition = &pb.DelExRequest_IfNotEqual{IfNotEqual: newValue(operand)}
	case ifDigestEqual:
		request.Condition = &pb.DelExRequest_IfDigestEqual{IfDigestEqual: operand}
	case ifDigestNotEqual:
		request.Condition = &pb.DelExRequest_IfDigestNotEqual{IfDigestNotEqual: operand}
	}
	operation := &pb.Operation{Kind: &pb.Operation_DelEx{DelEx: request}}
	return add(b, writes, operation, func(r *pb.Result) bool {
		return r.GetDelEx().GetDeleted()
	}).names(key, request.GetIfDigestEqual(), request.GetIfDigestNotEqual())
}

// Digest gives a value's XXH3-64 digest in hex, or "" for a missing key.
func (b *Batch) Digest(key string) *Reply[string] {
	operation := &pb.Operation{Kind: &pb.Operation_Digest{Digest: &pb.DigestRequest{Key: &key}}}
	return add(b, reads, operation, func(r *pb.Result) string {
		return r.GetDigest().GetDigest()
	}).names(key)
}

// LCS finds the longest common subsequence of two values.
func (b *Batch) LCS(key1, key2 string) *Reply[Value] {
	operation := &pb.Operation{Kind: &pb.Operation_Lcs{Lcs: &pb.LcsRequest{Key1: &key1, Key2: &key2, Binary: true}}}
	return add(b, reads|slow, operation, func(r *pb.Result) Value {
		return valueOf(r.GetLcs().GetValue())
	}).names(key1, key2)
}

// LCSLen gives the length of the longest common subsequence.
func (b *Batch) LCSLen(key1, key2 string) *Reply[int64] {
	operation := &pb.Operation{Kind: &pb.Operation_Lcs{Lcs: &pb.LcsRequest{Key1: &key1, Key2: &key2, LengthOnly: true}}}
	return add(b, reads|slow, operation, func(r *pb.Result) int64 {
		return r.GetLcs().GetLength()
	}).names(key1, key2)
}

// LCSMatches lists the runs of the longest common subsequence that have minLength, last first.
func (b *Batch) LCSMatches(key1, key2 string, minLength uint64) *Reply[[]LCSMatch] {
	operation := &pb.Operation{Kind: &pb.Operation_Lcs{Lcs: &pb.LcsRequest{Key1: &key1, Key2: &key2, WithMatches: true, MinMatchLength: minLength}}}
	return add(b, reads|slow, operation, func(r *pb.Result) []LCSMatch {
		return each(r.GetLcs().GetMatches(), func(m *pb.LcsMatch) LCSMatch {
			return LCSMatch{Start1: m.GetStart1(), Start2: m.GetStart2(), Length: m.GetLength()}
		})
	}).names(key1, key2)
}

func newEntry(key, value string) *pb.Entry { return &pb.Entry{Key: &key, Value: newValue(value)} }

func bound(limit *float64) *string {
	if limit == nil {
		return nil
	}
	return new(decimal(*limit))
}
