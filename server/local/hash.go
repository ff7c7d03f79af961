package local

import (
	"slices"

	"github.com/ingotdb/ingot/engine"
	"github.com/ingotdb/ingot/engine/number"
	pb "github.com/ingotdb/ingot/gen/ingot/v1"
	"github.com/ingotdb/ingot/proto/fastpb"
	"github.com/ingotdb/ingot/server/backend"
)

// lifetimeBytes is the most that a Lifetime takes on the wire.
const lifetimeBytes = 32

var (
	fieldListKind    = fastpb.NewKind[*pb.Field]()
	lifetimeListKind = fastpb.NewKind[*pb.Lifetime]()
	outcomeKind      = fastpb.NewKind[pb.ExpireOutcome]()
)

func (c *call) hSet(r *pb.HSetRequest, reply *pb.HSetResponse) error {
	fields := slices.Grow(c.fields[:0], len(r.Fields))
	for _, field := range r.Fields {
		fields = append(fields, engine.Field{Name: field.GetName(), Value: backend.FieldBytes(field)})
	}
	c.fields = fields
	added, written, err := c.tx.HSet(r.GetKey(), fields, engine.HSetOptions{
		FieldExpiry: expiryOf(r.FieldExpiry), KeyExpiry: expiryOf(r.KeyExpiry),
		IfKeyExists: r.IfKeyExists, IfFieldsMissing: r.IfFieldsMissing, IfFieldsExist: r.IfFieldsExist,
	})
	reply.Added = c.number(int64(added))
	if r.IfKeyExists || r.IfFieldsMissing || r.IfFieldsExist {
		reply.Written = backend.NewBool(written)
	}
	return err
}

func (c *call) hGet(r *pb.HGetRequest, reply *pb.HGetResponse) error {
	value, err := c.tx.HGet(r.GetKey(), r.GetField())
	reply.Value = backend.NewValue(c.arena, value, r.Binary)
	return err
}

func (c *call) getFields(key string, names []string, expiry engine.Expiry, binary bool) ([]*pb.Value, error) {
	values, _, err := c.tx.HGetEx(fastpb.Blobs.Make(c.arena, len(names))[:0], key, names, expiry)
	return backend.NewValues(c.arena, values, binary), err
}

func (c *call) hMGet(r *pb.HMGetRequest, reply *pb.HMGetResponse) error {
	values, err := c.getFields(r.GetKey(), r.Fields, engine.Expiry{}, r.Binary)
	reply.Values = values
	return err
}

func (c *call) hGetEx(r *pb.HGetExRequest, reply *pb.HGetExResponse) error {
	values, err := c.getFields(r.GetKey(), r.Fields, expiryOf(r.FieldExpiry), r.Binary)
	reply.Values = values
	return err
}

func (c *call) hGetDel(r *pb.HGetDelRequest, reply *pb.HGetDelResponse) error {
	values, err := c.getFields(r.GetKey(), r.Fields, engine.AfterMs(0), r.Binary)
	reply.Values = values
	return err
}

// getRows takes its locks a few keys at a time, unless it is part of a transaction. Holding those of a
// hundred keys at once would keep most writers waiting.
func (c *call) getRows(r *pb.GetRowsRequest, reply *pb.GetRowsResponse) error {
	rows := backend.NewRowsBuilder(c.arena, r, reply)
	reader, keys := engine.NewRowReader(r.Fields), r.Keys
	read := func() error {
		for _, key := range keys {
			found, exists, err := reader.Read(c.tx, key)
			if err != nil {
				return namingKey(err, key)
			}
			rows.Add(exists, found)
		}
		return nil
	}
	defer rows.Finish()
	if c.tx != nil {
		return read()
	}
	for keys = range slices.Chunk(r.Keys, maxSharedKeys) {
		if err := c.transact(keys, false, read); err != nil {
			return err
		}
	}
	return nil
}

// newFields converts a list of the engine's, which then becomes scratch.
func (c *call) newFields(fields []engine.Field, binary bool) ([]*pb.Field, error) {
	c.fields = fields
	for _, field := range fields {
		if err := checkName(field.Name); err != nil {
			return nil, err
		}
	}
	list := fieldListKind.Make(c.arena, len(fields))
	for i, field := range fields {
		list[i] = backend.NewField(c.arena, field.Name, field.Value, binary)
	}
	return list, nil
}

// listFields returns a list that lasts until the next operation.
func (c *call) listFields(key string, parts engine.Parts) (_ []engine.Field, err error) {
	c.fields, err = c.tx.HGetAll(c.fields, key, parts, engine.Expiry{})
	return c.fields, err
}

func (c *call) hGetAll(r *pb.HGetAllRequest, reply *pb.HGetAllResponse) error {
	fields, err := c.tx.HGetAll(c.fields, r.GetKey(), engine.Names|engine.Values, expiryOf(r.KeyExpiry))
	if err != nil {
		return err
	}
	list, err := c.newFields(fields, r.Binary)
	reply.Fields = list
	return err
}

func (c *call) hKeys(r *pb.HKeysRequest, reply *pb.HKeysResponse) error {
	fields, err := c.listFields(r.GetKey(), engine.Names)
	names := fastpb.Strings.Make(c.arena, len(fields))
	for i, field := range fields {
		if err := checkName(field.Name); err != nil {
			return err
		}
		names[i] = field.Name
	}
	reply.Fields = names
	return err
}

func (c *call) hVals(r *pb.HValsRequest, reply *pb.HValsResponse) error {
	fields, err := c.listFields(r.GetKey(), engine.Values)
	values := fastpb.Blobs.Make(c.arena, len(fields))
	for i, field := range fields {
		values[i] = field.Value
	}
	reply.Values = backend.NewValues(c.arena, values, r.Binary)
	return err
}

func partsOf(withValues bool) engine.Parts {
	if withValues {
		return engine.Names | engine.Values
	}
	return engine.Names
}

func (c *call) hRandField(r *pb.HRandFieldRequest, reply *pb.HRandFieldResponse) error {
	count := uint64(1)
	if r.Count != nil {
		count = *r.Count
	}
	if length, _ := c.tx.HLen(r.GetKey()); r.AllowRepeats && length > 0 {
		// Repeats turn a few stored bytes into any number of objects, which cost far more than their
		// bytes on the wire. Paying for them first refuses a huge count at once.
		const bytesPerPick = 128
		if err := c.Take(int(min(count, backend.MaxMessageBytes)) * bytesPerPick); err != nil {
			return err
		}
	}
	fields, err := c.tx.HRandField(c.fields, r.GetKey(), count, r.AllowRepeats, partsOf(r.WithValues))
	if err != nil {
		return err
	}
	list, err := c.newFields(fields, r.Binary)
	reply.Fields = list
	return err
}

func (c *call) hScan(r *pb.HScanRequest, reply *pb.HScanResponse) error {
	page, err := pageOf(r.Cursor, r.Pattern, r.Count)
	if err != nil {
		return err
	}
	fields, cursor, err := c.tx.HScan(c.fields, r.GetKey(), page, partsOf(!r.NoValues))
	if err != nil {
		return err
	}
	list, err := c.newFields(fields, r.Binary)
	reply.Fields, reply.Cursor = list, c.cursorText(cursor)
	return err
}

func (c *call) hDel(r *pb.HDelRequest, reply *pb.HDelResponse) error {
	deleted, err := c.tx.HDel(r.GetKey(), r.Fields)
	reply.Deleted = c.number(int64(deleted))
	return err
}

func (c *call) hExists(r *pb.HExistsRequest, reply *pb.HExistsResponse) error {
	_, exists, err := c.tx.HStrLen(r.GetKey(), r.GetField())
	reply.Exists = backend.NewBool(exists)
	return err
}

func (c *call) hLen(r *pb.HLenRequest, reply *pb.HLenResponse) error {
	count, err := c.tx.HLen(r.GetKey())
	reply.Count = c.number(int64(count))
	return err
}

func (c *call) hStrLen(r *pb.HStrLenRequest, reply *pb.HStrLenResponse) error {
	length, _, err := c.tx.HStrLen(r.GetKey(), r.GetField())
	reply.Length = c.number(int64(length))
	return err
}

func incrementOf(increment *int64) int64 {
	if increment == nil {
		return 1
	}
	return *increment
}

func (c *call) hIncrBy(r *pb.HIncrByRequest, reply *pb.HIncrByResponse) error {
	sum, err := c.tx.HIncrBy(r.GetKey(), r.GetField(), incrementOf(r.Increment), expiryOf(r.KeyExpiry))
	reply.Value = c.number(sum)
	return err
}

func (c *call) hIncrByFloat(r *pb.HIncrByFloatRequest, reply *pb.HIncrByFloatResponse) error {
	increment, err := number.ParseFloat(r.Increment)
	if err != nil {
		return err
	}
	sum, err := c.tx.HIncrByFloat(r.GetKey(), r.GetField(), increment, expiryOf(r.KeyExpiry))
	reply.Value = &sum
	return err
}

func (c *call) expireFields(key string, names []string, expiry engine.Expiry, condition pb.ExpireCondition) ([]pb.ExpireOutcome, error) {
	if err := c.Take(len(names)); err != nil {
		return nil, err
	}
	outcomes, err := c.tx.HExpire(key, names, expiry, expireConditions[condition])
	list := outcomeKind.Make(c.arena, len(outcomes))
	for i, outcome := range outcomes {
		list[i] = expireOutcomes[outcome]
	}
	return list, err
}

func (c *call) hExpire(r *pb.HExpireRequest, reply *pb.HExpireResponse) error {
	outcomes, err := c.expireFields(r.GetKey(), r.Fields, expiryOf(r.FieldExpiry), r.Condition)
	reply.Outcomes = outcomes
	return err
}

func (c *call) hPersist(r *pb.HPersistRequest, reply *pb.HPersistResponse) error {
	outcomes, err := c.expireFields(r.GetKey(), r.Fields, engine.NoDeadline(), pb.ExpireCondition_EXPIRE_CONDITION_UNSPECIFIED)
	reply.Outcomes = outcomes
	return err
}

func (c *call) hTTL(r *pb.HTtlRequest, reply *pb.HTtlResponse) error {
	if err := c.Take(len(r.Fields) * lifetimeBytes); err != nil {
		return err
	}
	lifetimes, err := c.tx.HLifetimes(r.GetKey(), r.Fields)
	list := lifetimeListKind.Make(c.arena, len(lifetimes))
	for i, lifetime := range lifetimes {
		list[i] = backend.NewLifetime(c.arena, lifetime.Exists, lifetime.DeadlineMs, c.tx.NowMs())
	}
	reply.Lifetimes = list
	return err
}
