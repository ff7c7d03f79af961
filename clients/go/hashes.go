package ingot

import (
	"context"
	"iter"

	pb "github.com/ingotdb/ingot/gen/ingot/v1"
)

// HSetOptions are the deadlines and conditions of HSetWith.
type HSetOptions struct {
	// FieldExpiry is the deadline of the fields written. Without it they lose any deadline.
	FieldExpiry Expiry
	// KeyExpiry changes the key's deadline in the same atomic step.
	KeyExpiry                                   Expiry
	IfKeyExists, IfFieldsMissing, IfFieldsExist bool
}

// HSetResult is the reply of HSetWith.
type HSetResult struct {
	// Written tells whether the conditions held.
	Written bool
	Added   int64
}

// Field is a field of a hash with its value.
type Field struct {
	Name  string
	Value Value
}

// HSet sets fields, given as name, value, name, value. It counts those that are new.
func (b *Batch) HSet(key string, pairs ...string) *Reply[int64] {
	fields, err := fromPairs(pairs, newField)
	operation := &pb.Operation{Kind: &pb.Operation_HSet{HSet: &pb.HSetRequest{Key: &key, Fields: fields}}}
	return add(b, writes, operation, func(r *pb.Result) int64 {
		return r.GetHSet().GetAdded()
	}).names(key).refuse(err)
}

// HSetWith is HSet with deadlines and conditions.
func (b *Batch) HSetWith(key string, options HSetOptions, pairs ...string) *Reply[HSetResult] {
	fields, err := fromPairs(pairs, newField)
	request := &pb.HSetRequest{
		Key: &key, Fields: fields, FieldExpiry: options.FieldExpiry.proto, KeyExpiry: options.KeyExpiry.proto,
		IfKeyExists: options.IfKeyExists, IfFieldsMissing: options.IfFieldsMissing, IfFieldsExist: options.IfFieldsExist,
	}
	operation := &pb.Operation{Kind: &pb.Operation_HSet{HSet: request}}
	return add(b, writes, operation, func(r *pb.Result) HSetResult {
		reply := r.GetHSet()
		return HSetResult{Written: reply.Written == nil || *reply.Written, Added: reply.GetAdded()}
	}).names(key).refuse(err)
}

// HGet reads one field.
func (b *Batch) HGet(key, field string) *Reply[Value] {
	operation := &pb.Operation{Kind: &pb.Operation_HGet{HGet: &pb.HGetRequest{Key: &key, Field: &field, Binary: true}}}
	return add(b, reads, operation, func(r *pb.Result) Value {
		return valueOf(r.GetHGet().GetValue())
	}).names(key, field)
}

// HMGet reads several fields.
func (b *Batch) HMGet(key string, fields ...string) *Reply[[]Value] {
	operation := &pb.Operation{Kind: &pb.Operation_HMGet{HMGet: &pb.HMGetRequest{Key: &key, Fields: fields, Binary: true}}}
	return add(b, reads, operation, func(r *pb.Result) []Value {
		return each(r.GetHMGet().GetValues(), valueOf)
	}).names(key).names(fields...)
}

// HGetAll reads every field. A missing key has none.
func (b *Batch) HGetAll(key string) *Reply[map[string]string] {
	operation := &pb.Operation{Kind: &pb.Operation_HGetAll{HGetAll: &pb.HGetAllRequest{Key: &key, Binary: true}}}
	return add(b, reads, operation, func(r *pb.Result) map[string]string {
		return fieldMap(r.GetHGetAll().GetFields())
	}).names(key)
}

// HGetAllEx reads every field and changes the key's deadline, as a sliding session needs.
func (b *Batch) HGetAllEx(key string, keyExpiry Expiry) *Reply[map[string]string] {
	operation := &pb.Operation{Kind: &pb.Operation_HGetAll{HGetAll: &pb.HGetAllRequest{Key: &key, KeyExpiry: keyExpiry.proto, Binary: true}}}
	return add(b, writes|repeatable, operation, func(r *pb.Result) map[string]string {
		return fieldMap(r.GetHGetAll().GetFields())
	}).names(key)
}

// HGetEx reads fields and changes their deadlines.
func (b *Batch) HGetEx(key string, fieldExpiry Expiry, fields ...string) *Reply[[]Value] {
	operation := &pb.Operation{Kind: &pb.Operation_HGetEx{HGetEx: &pb.HGetExRequest{Key: &key, Fields: fields, FieldExpiry: fieldExpiry.proto, Binary: true}}}
	return add(b, writes, operation, func(r *pb.Result) []Value {
		return each(r.GetHGetEx().GetValues(), valueOf)
	}).names(key).names(fields...)
}

// HGetDel reads fields and deletes them.
func (b *Batch) HGetDel(key string, fields ...string) *Reply[[]Value] {
	operation := &pb.Operation{Kind: &pb.Operation_HGetDel{HGetDel: &pb.HGetDelRequest{Key: &key, Fields: fields, Binary: true}}}
	return add(b, writes, operation, func(r *pb.Result) []Value {
		return each(r.GetHGetDel().GetValues(), valueOf)
	}).names(key).names(fields...)
}

// HDel deletes fields and counts those that existed.
func (b *Batch) HDel(key string, fields ...string) *Reply[int64] {
	operation := &pb.Operation{Kind: &pb.Operation_HDel{HDel: &pb.HDelRequest{Key: &key, Fields: fields}}}
	return add(b, writes, operation, func(r *pb.Result) int64 {
		return r.GetHDel().GetDeleted()
	}).names(key).names(fields...)
}

// HExists tells whether a field exists.
func (b *Batch) HExists(key, field string) *Reply[bool] {
	operation := &pb.Operation{Kind: &pb.Operation_HExists{HExists: &pb.HExistsRequest{Key: &key, Field: &field}}}
	return add(b, reads, operation, func(r *pb.Result) bool {
		return r.GetHExists().GetExists()
	}).names(key, field)
}

// HLen counts the fields.
func (b *Batch) HLen(key string) *Reply[int64] {
	operation := &pb.Operation{Kind: &pb.Operation_HLen{HLen: &pb.HLenRequest{Key: &key}}}
	return add(b, reads, operation, func(r *pb.Result) int64 {
		return r.GetHLen().GetCount()
	}).names(key)
}

// HStrLen gives the length of a field's value in bytes.
func (b *Batch) HStrLen(key, field string) *Reply[int64] {
	operation := &pb.Operation{Kind: &pb.Operation_HStrLen{HStrLen: &pb.HStrLenRequest{Key: &key, Field: &field}}}
	return add(b, reads, operation, func(r *pb.Result) int64 {
		return r.GetHStrLen().GetLength()
	}).names(key, field)
}

// HKeys lists the field names.
func (b *Batch) HKeys(key string) *Reply[[]string] {
	operation := &pb.Operation{Kind: &pb.Operation_HKeys{HKeys: &pb.HKeysRequest{Key: &key}}}
	return add(b, reads, operation, func(r *pb.Result) []string {
		return r.GetHKeys().GetFields()
	}).names(key)
}

// HVals lists the values.
func (b *Batch) HVals(key string) *Reply[[]Value] {
	operation := &pb.Operation{Kind: &pb.Operation_HVals{HVals: &pb.HValsRequest{Key: &key, Binary: true}}}
	return add(b, reads, operation, func(r *pb.Result) []Value {
		return each(r.GetHVals().GetValues(), valueOf)
	}).names(key)
}

// HIncrBy adds to an integer field and gives the sum.
func (b *Batch) HIncrBy(key, field string, increment int64) *Reply[int64] {
	return b.HIncrByEx(key, field, increment, Expiry{})
}

// HIncrByEx is HIncrBy that also changes the key's deadline.
func (b *Batch) HIncrByEx(key, field string, increment int64, keyExpiry Expiry) *Reply[int64] {
	request := &pb.HIncrByRequest{Key: &key, Field: &field, Increment: &increment, KeyExpiry: keyExpiry.proto}
	operation := &pb.Operation{Kind: &pb.Operation_HIncrBy{HIncrBy: request}}
	return add(b, writes, operation, func(r *pb.Result) int64 {
		return r.GetHIncrBy().GetValue()
	}).names(key, field)
}

// HIncrByFloat adds to a decimal field and gives the sum.
func (b *Batch) HIncrByFloat(key, field string, increment float64) *Reply[float64] {
	return b.HIncrByFloatEx(key, field, increment, Expiry{})
}

// HIncrByFloatEx is HIncrByFloat that also changes the key's deadline.
func (b *Batch) HIncrByFloatEx(key, field string, increment float64, keyExpiry Expiry) *Reply[float64] {
	request := &pb.HIncrByFloatRequest{Key: &key, Field: &field, Increment: decimal(increment), KeyExpiry: keyExpiry.proto}
	operation := &pb.Operation{Kind: &pb.Operation_HIncrByFloat{HIncrByFloat: request}}
	return add(b, writes, operation, func(r *pb.Result) float64 {
		return floatOf(r.GetHIncrByFloat().GetValue())
	}).names(key, field)
}

// HRandField picks up to count distinct fields at random or, with repeats, exactly count.
func (b *Batch) HRandField(key string, count uint64, repeats bool) *Reply[[]Field] {
	request := &pb.HRandFieldRequest{Key: &key, Count: &count, AllowRepeats: repeats, WithValues: true, Binary: true}
	operation := &pb.Operation{Kind: &pb.Operation_HRandField{HRandField: request}}
	return add(b, reads, operation, func(r *pb.Result) []Field {
		return each(r.GetHRandField().GetFields(), fieldOf)
	}).names(key)
}

// HExpire sets the deadlines of fields.
func (b *Batch) HExpire(key string, fieldExpiry Expiry, condition ExpireCondition, fields ...string) *Reply[[]ExpireOutcome] {
	request := &pb.HExpireRequest{Key: &key, Fields: fields, FieldExpiry: fieldExpiry.proto, Condition: condition}
	operation := &pb.Operation{Kind: &pb.Operation_HExpire{HExpire: request}}
	return add(b, writes, operation, func(r *pb.Result) []ExpireOutcome {
		return r.GetHExpire().GetOutcomes()
	}).names(key).names(fields...)
}

// HTTL reads the deadlines of fields.
func (b *Batch) HTTL(key string, fields ...string) *Reply[[]Lifetime] {
	operation := &pb.Operation{Kind: &pb.Operation_HTtl{HTtl: &pb.HTtlRequest{Key: &key, Fields: fields}}}
	return add(b, reads, operation, func(r *pb.Result) []Lifetime {
		return each(r.GetHTtl().GetLifetimes(), lifetimeOf)
	}).names(key).names(fields...)
}

// HPersist removes the deadlines of fields.
func (b *Batch) HPersist(key string, fields ...string) *Reply[[]ExpireOutcome] {
	operation := &pb.Operation{Kind: &pb.Operation_HPersist{HPersist: &pb.HPersistRequest{Key: &key, Fields: fields}}}
	return add(b, writes, operation, func(r *pb.Result) []ExpireOutcome {
		return r.GetHPersist().GetOutcomes()
	}).names(key).names(fields...)
}

// GetRows reads the same fields of many hashes. The row of a missing key is nil.
func (b *Batch) GetRows(keys []string, fields ...string) *Reply[[][]Value] {
	operation := &pb.Operation{Kind: &pb.Operation_GetRows{GetRows: &pb.GetRowsRequest{Keys: keys, Fields: fields, Columnar: true}}}
	return add(b, reads, operation, func(r *pb.Result) [][]Value {
		return rowsOf(r.GetGetRows(), len(keys))
	}).names(keys...).names(fields...)
}

func rowsOf(reply *pb.GetRowsResponse, count int) [][]Value {
	rows, width := make([][]Value, count), len(reply.GetColumns())
	cells := make([]Value, count*width)
	for i := range rows {
		if reply.GetFound()[i>>3]>>(i&7)&1 == 0 {
			continue
		}
		rows[i] = cells[i*width : (i+1)*width : (i+1)*width]
		for j, values := range reply.GetColumns() {
			if column := columnOf(values); !column.IsNull(i) {
				rows[i][j] = present(column.Cell(i))
			}
		}
	}
	return rows
}

// HScan iterates over the fields whose names match a Redis glob, or over all for "". Every field
// that exists throughout is returned, perhaps more than once.
func (c *Client) HScan(ctx context.Context, key, pattern string) iter.Seq2[Field, error] {
	return pages(ctx, c, func(cursor string) *Reply[page[Field, string]] {
		request := &pb.HScanRequest{Key: &key, Cursor: cursor, Pattern: glob(pattern), Binary: true}
		operation := &pb.Operation{Kind: &pb.Operation_HScan{HScan: request}}
		return add(new(Batch), reads|slow, operation, func(r *pb.Result) page[Field, string] {
			return page[Field, string]{each(r.GetHScan().GetFields(), fieldOf), r.GetHScan().GetCursor()}
		}).names(key, pattern)
	})
}

func newField(name, value string) *pb.Field {
	return &pb.Field{Name: &name, Value: &pb.Field_Binary{Binary: []byte(value)}}
}

func fieldOf(f *pb.Field) Field { return Field{Name: f.GetName(), Value: present(f.GetBinary())} }

func fieldMap(fields []*pb.Field) map[string]string {
	values := make(map[string]string, len(fields))
	for _, f := range fields {
		values[f.GetName()] = string(f.GetBinary())
	}
	return values
}
