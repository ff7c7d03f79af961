package local

import (
	"cmp"
	"context"

	"github.com/ingotdb/ingot/engine"
	"github.com/ingotdb/ingot/engine/number"
	pb "github.com/ingotdb/ingot/gen/ingot/v1"
	"github.com/ingotdb/ingot/proto/fastpb"
	"github.com/ingotdb/ingot/server/backend"
)

var transactionKind = fastpb.NewKind[pb.TransactionResponse]()

func (l *local) Transact(ctx context.Context, request *pb.TransactionRequest, meter backend.Meter) (*pb.TransactionResponse, backend.Commit, error) {
	c := l.newCall(ctx, meter, max(len(request.OnSuccess), len(request.OnFailure)))
	keys, traits := backend.ClassifyTransaction(request, c.keyRoom[:0])
	succeeded := true
	err := c.transact(keys, traits.Writes(), func() error {
		for _, guard := range request.Guards {
			holds, err := c.holds(guard)
			if err != nil {
				return namingKey(err, guard.GetKey())
			}
			succeeded = succeeded && holds
		}
		operations := request.OnSuccess
		if !succeeded {
			operations = request.OnFailure
		}
		if err := c.admit(operations); err != nil {
			return err
		}
		// Once begun, it must not be cut short because its caller has gone.
		c.ctx = context.Background()
		c.runAll(operations)
		c.ctx = ctx
		return nil
	})
	if err != nil {
		// A guard's error tells of the state that it saw, which must be durable first.
		return nil, nil, translate(cmp.Or(c.commit.Wait(ctx), err))
	}
	response := transactionKind.New(c.arena)
	response.Succeeded, response.Results = backend.NewBool(succeeded), c.results
	return response, pending(c.commit), nil
}

// admit finds out first whether the store has room, so that a full one refuses the whole list.
func (c *call) admit(operations []*pb.Operation) error {
	const perOperationBytes, perNameBytes = 256, 96
	size, removal := 0, true
	keys := make([]string, 0, 4)
	for _, operation := range operations {
		var traits backend.Traits
		if keys, traits = backend.Classify(operation, keys[:0]); traits.Writes() {
			size += 2*operation.SizeVT() + perOperationBytes + perNameBytes*len(keys)
			removal = removal && onlyRemoves(operation)
		}
	}
	if size == 0 {
		return nil
	}
	return c.tx.Admit(size, removal)
}

func onlyRemoves(operation *pb.Operation) bool {
	switch operation.GetKind().(type) {
	case *pb.Operation_DelKeys, *pb.Operation_DelEx, *pb.Operation_GetDel, *pb.Operation_GetEx, *pb.Operation_HDel,
		*pb.Operation_HGetDel, *pb.Operation_HGetAll, *pb.Operation_Expire, *pb.Operation_Persist:
		return true
	}
	return false
}

func (c *call) holds(guard *pb.Guard) (bool, error) {
	key := guard.GetKey()
	equals := func(value *pb.Value) (bool, error) {
		if guard.Field != nil {
			return c.tx.HEquals(key, *guard.Field, backend.Bytes(value))
		}
		return c.tx.Holds(key, valueCondition(engine.IfEqual, value))
	}
	switch test := guard.Test.(type) {
	case *pb.Guard_Exists:
		if guard.Field == nil {
			return c.tx.Inspect(key).Exists == test.Exists, nil
		}
		_, exists, err := c.tx.HStrLen(key, *guard.Field)
		return exists == test.Exists, err
	case *pb.Guard_Equal:
		return equals(test.Equal)
	case *pb.Guard_NotEqual:
		equal, err := equals(test.NotEqual)
		return !equal, err
	case *pb.Guard_Integer:
		stored, err := c.integer(key, guard.Field)
		return compare(stored, test.Integer), err
	case *pb.Guard_HashLength:
		length, err := c.tx.HLen(key)
		return compare(int64(length), test.HashLength), err
	}
	return false, errUnknownOperation
}

// integer reads a key or a field as an integer, which is 0 when missing.
func (c *call) integer(key string, field *string) (_ int64, err error) {
	const longerThanAnyInteger = 21
	var text []byte
	if field != nil {
		text, err = c.tx.HGet(key, *field)
	} else if c.tx.Inspect(key).Exists {
		text, err = c.tx.GetRange(key, 0, longerThanAnyInteger)
	}
	if text == nil {
		return 0, err
	}
	return number.ParseInt(text)
}

func compare(stored int64, c *pb.Comparison) bool {
	switch c.GetRelation() {
	case pb.Relation_RELATION_EQUAL:
		return stored == c.Value
	case pb.Relation_RELATION_NOT_EQUAL:
		return stored != c.Value
	case pb.Relation_RELATION_LESS:
		return stored < c.Value
	case pb.Relation_RELATION_LESS_OR_EQUAL:
		return stored <= c.Value
	case pb.Relation_RELATION_GREATER:
		return stored > c.Value
	}
	return stored >= c.GetValue()
}
