package local

import (
	"slices"

	"github.com/ingotdb/ingot/engine"
	"github.com/ingotdb/ingot/engine/number"
	pb "github.com/ingotdb/ingot/gen/ingot/v1"
	"github.com/ingotdb/ingot/server/backend"
)

// lifetimeBytes is the most that a Lifetime takes on the wire.
const lifetimeBytes = 32

func (c *call) hSet(r *pb.HSetRequest) (*pb.HSetResponse, error) {
	fields := slices.Grow(c.fields[:0], len(r.Fields))
	for _, field := range r.Fields {
		fields = append(fields, engine.Field{Name: field.GetName(), Value: backend.FieldBytes(field)})
	}
	c.fields = fields
	added, written, err := c.tx.HSet(r.GetKey(), fields, engine.HSetOptions{
		FieldExpiry: expiryOf(r.FieldExpiry), KeyExpiry: expiryOf(r.KeyExpiry),
		IfKeyExists: r.IfKeyExists, IfFieldsMissing: r.IfFieldsMissing, IfFieldsExist: r.IfFieldsExist,
	})
	reply := &pb.HSetResponse{Added: new(int64(added))}
	if r.IfKeyExists || r.IfFieldsMissing || r.IfFieldsExist {
		reply.Written = new(written)
	}
	return reply, err
}

func (c *call) hGet(r *pb.HGetRequest) (*pb.HGetResponse, error) {
	value, err := c.tx.HGet(r.GetKey(), r.GetField())
	return &pb.HGetResponse{Value: backend.NewValue(value, r.Binary)}, err
}

func (c *call) getFields(key string, names []string, expiry engine.Expiry, binary bool) ([]*pb.Value, error) {
	values, _, err := c.tx.HGetEx(make([][]byte, 0, len(names)), key, names, expiry)
	return backend.NewValues(values, binary), err
}

func (c *call) hMGet(r *pb.HMGetRequest) (*pb.HMGetResponse, error) {
	values, err := c.getFields(r.GetKey(), r.Fields, engine.Expiry{}, r.Binary)
	return &pb.HMGetResponse{Values: values}, err
}

func (c *call) hGetEx(r *pb.HGetExRequest) (*pb.HGetExResponse, error) {
	values, err := c.getFields(r.GetKey(), r.Fields, expiryOf(r.FieldExpiry), r.Binary)
	return &pb.HGetExResponse{Values: values}, err
}

func (c *call) hGetDel(r *pb.HGetDelRequest) (*pb.HGetDelResponse, error) {
	values, err := c.getFields(r.GetKey(), r.Fields, engine.AfterMs(0), r.Binary)
	return &pb.HGetDelResponse{Values: values}, err
}

// getRows takes its locks a few keys at a time, unless it is part of a transaction. Holding those of a
// hundred keys at once would make any two calls wait for each other.
func (c *call) getRows(r *pb.GetRowsRequest) (*pb.GetRowsResponse, error) {
	rows := backend.NewRowsBuilder(r)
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
	if c.tx != nil {
		err := read()
		return rows.Finish(), err
	}
	for keys = range slices.Chunk(r.Keys, maxSharedKeys/2) {
		if err := c.transact(keys, false, read); err != nil {
			return nil, err
		}
	}
	return rows.Finish(), nil
}

func newFields(fields []engine.Field, binary bool) ([]*pb.Field, error) {
	for _, field := range fields {
		if err := checkName(field.Name); err != nil {
			return nil, err
		}
	}
	return backend.NewFields(len(fields), func(i int) (string, []byte) { return fields[i].Name, fields[i].Value }, binary), nil
}

func (c *call) hGetAll(r *pb.HGetAllRequest) (*pb.HGetAllResponse, error) {
	fields, err := c.tx.HGetAll(r.GetKey(), engine.Names|engine.Values, expiryOf(r.KeyExpiry))
	if err != nil {
		return nil, err
	}
	list, err := newFields(fields, r.Binary)
	return &pb.HGetAllResponse{Fields: list}, err
}

func (c *call) hKeys(r *pb.HKeysRequest) (*pb.HKeysResponse, error) {
	fields, err := c.tx.HGetAll(r.GetKey(), engine.Names, engine.Expiry{})
	names := make([]string, len(fields))
	for i, field := range fields {
		if err := checkName(field.Name); err != nil {
			return nil, err
		}
		names[i] = field.Name
	}
	return &pb.HKeysResponse{Fields: names}, err
}

func (c *call) hVals(r *pb.HValsRequest) (*pb.HValsResponse, error) {
	fields, err := c.tx.HGetAll(r.GetKey(), engine.Values, engine.Expiry{})
	values := make([][]byte, len(fields))
	for i, field := range fields {
		values[i] = field.Value
	}
	return &pb.HValsResponse{Values: backend.NewValues(values, r.Binary)}, err
}

func partsOf(withValues bool) engine.Parts {
	if withValues {
		return engine.Names | engine.Values
	}
	return engine.Names
}

func (c *call) hRandField(r *pb.HRandFieldRequest) (*pb.HRandFieldResponse, error) {
	count := uint64(1)
	if r.Count != nil {
		count = *r.Count
	}
	if length, _ := c.tx.HLen(r.GetKey()); r.AllowRepeats && length > 0 {
		// Repeats turn a few stored bytes into any number of objects, which cost far more than their
		// bytes on the wire. Paying for them first refuses a huge count at once.
		const bytesPerPick = 128
		if err := c.meter(int(min(count, backend.MaxMessageBytes)) * bytesPerPick); err != nil {
			return nil, err
		}
	}
	fields, err := c.tx.HRandField(r.GetKey(), count, r.AllowRepeats, partsOf(r.WithValues))
	if err != nil {
		return nil, err
	}
	list, err := newFields(fields, r.Binary)
	return &pb.HRandFieldResponse{Fields: list}, err
}

func (c *call) hScan(r *pb.HScanRequest) (*pb.HScanResponse, error) {
	page, err := pageOf(r.Cursor, r.Pattern, r.Count)
	if err != nil {
		return nil, err
	}
	fields, cursor, err := c.tx.HScan(r.GetKey(), page, partsOf(!r.NoValues))
	if err != nil {
		return nil, err
	}
	list, err := newFields(fields, r.Binary)
	return &pb.HScanResponse{Fields: list, Cursor: cursorText(cursor)}, err
}

func (c *call) hDel(r *pb.HDelRequest) (*pb.HDelResponse, error) {
	deleted, err := c.tx.HDel(r.GetKey(), r.Fields)
	return &pb.HDelResponse{Deleted: new(int64(deleted))}, err
}

func (c *call) hExists(r *pb.HExistsRequest) (*pb.HExistsResponse, error) {
	_, exists, err := c.tx.HStrLen(r.GetKey(), r.GetField())
	return &pb.HExistsResponse{Exists: &exists}, err
}

func (c *call) hLen(r *pb.HLenRequest) (*pb.HLenResponse, error) {
	count, err := c.tx.HLen(r.GetKey())
	return &pb.HLenResponse{Count: new(int64(count))}, err
}

func (c *call) hStrLen(r *pb.HStrLenRequest) (*pb.HStrLenResponse, error) {
	length, _, err := c.tx.HStrLen(r.GetKey(), r.GetField())
	return &pb.HStrLenResponse{Length: new(int64(length))}, err
}

func incrementOf(increment *int64) int64 {
	if increment == nil {
		return 1
	}
	return *increment
}

func (c *call) hIncrBy(r *pb.HIncrByRequest) (*pb.HIncrByResponse, error) {
	sum, err := c.tx.HIncrBy(r.GetKey(), r.GetField(), incrementOf(r.Increment), expiryOf(r.KeyExpiry))
	return &pb.HIncrByResponse{Value: &sum}, err
}

func (c *call) hIncrByFloat(r *pb.HIncrByFloatRequest) (*pb.HIncrByFloatResponse, error) {
	increment, err := number.ParseFloat(r.Increment)
	if err != nil {
		return nil, err
	}
	sum, err := c.tx.HIncrByFloat(r.GetKey(), r.GetField(), increment, expiryOf(r.KeyExpiry))
	return &pb.HIncrByFloatResponse{Value: &sum}, err
}

func (c *call) expireFields(key string, names []string, expiry engine.Expiry, condition pb.ExpireCondition) ([]pb.ExpireOutcome, error) {
	if err := c.meter(len(names)); err != nil {
		return nil, err
	}
	outcomes, err := c.tx.HExpire(key, names, expiry, expireConditions[condition])
	list := make([]pb.ExpireOutcome, len(outcomes))
	for i, outcome := range outcomes {
		list[i] = expireOutcomes[outcome]
	}
	return list, err
}

func (c *call) hExpire(r *pb.HExpireRequest) (*pb.HExpireResponse, error) {
	outcomes, err := c.expireFields(r.GetKey(), r.Fields, expiryOf(r.FieldExpiry), r.Condition)
	return &pb.HExpireResponse{Outcomes: outcomes}, err
}

func (c *call) hPersist(r *pb.HPersistRequest) (*pb.HPersistResponse, error) {
	outcomes, err := c.expireFields(r.GetKey(), r.Fields, engine.NoDeadline(), pb.ExpireCondition_EXPIRE_CONDITION_UNSPECIFIED)
	return &pb.HPersistResponse{Outcomes: outcomes}, err
}

func (c *call) hTTL(r *pb.HTtlRequest) (*pb.HTtlResponse, error) {
	if err := c.meter(len(r.Fields) * lifetimeBytes); err != nil {
		return nil, err
	}
	lifetimes, err := c.tx.HLifetimes(r.GetKey(), r.Fields)
	list := make([]*pb.Lifetime, len(lifetimes))
	for i, lifetime := range lifetimes {
		list[i] = backend.NewLifetime(lifetime.Exists, lifetime.DeadlineMs, c.tx.NowMs())
	}
	return &pb.HTtlResponse{Lifetimes: list}, err
}
