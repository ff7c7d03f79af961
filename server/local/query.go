package local

import (
	"github.com/ingotdb/ingot/engine/bitmap"
	pb "github.com/ingotdb/ingot/gen/ingot/v1"
	"github.com/ingotdb/ingot/server/backend"
)

var operators = [...]bitmap.Operator{
	pb.BitOperator_BIT_OPERATOR_AND:   bitmap.And,
	pb.BitOperator_BIT_OPERATOR_OR:    bitmap.Or,
	pb.BitOperator_BIT_OPERATOR_XOR:   bitmap.Xor,
	pb.BitOperator_BIT_OPERATOR_NOT:   bitmap.Not,
	pb.BitOperator_BIT_OPERATOR_DIFF:  bitmap.Diff,
	pb.BitOperator_BIT_OPERATOR_DIFF1: bitmap.Diff1,
	pb.BitOperator_BIT_OPERATOR_ANDOR: bitmap.AndOr,
	pb.BitOperator_BIT_OPERATOR_ONE:   bitmap.One,
}

// binder turns expressions over keys into expressions over their present values.
type binder struct {
	call   *call
	leaves map[string]*bitmap.Expr
	err    error
}

func (c *call) newBinder() *binder { return &binder{call: c, leaves: map[string]*bitmap.Expr{}} }

func (b *binder) leaf(key string) *bitmap.Expr {
	leaf := b.leaves[key]
	if leaf == nil && b.err == nil {
		bits, _, err := b.call.tx.Bitmap(key)
		leaf, b.err = &bitmap.Expr{Leaf: bits}, namingKey(err, key)
		b.leaves[key] = leaf
	}
	return leaf
}

func (b *binder) bind(e *pb.BitExpression) *bitmap.Expr {
	if e.Key != nil {
		return b.leaf(*e.Key)
	}
	node := &bitmap.Expr{Op: operators[e.Op], Operands: make([]*bitmap.Expr, 0, len(e.Keys)+len(e.Operands))}
	for _, key := range e.Keys {
		node.Operands = append(node.Operands, b.leaf(key))
	}
	for _, operand := range e.Operands {
		node.Operands = append(node.Operands, b.bind(operand))
	}
	return node
}

// storeAll evaluates expressions and then stores all the results, deleting the key of an empty one.
func (c *call) storeAll(keys []string, exprs []*bitmap.Expr) (lengths, counts []int64, err error) {
	results := make([]*bitmap.Bitmap, len(exprs))
	room := c.store.FreeMemoryBytes()
	for i, expr := range exprs {
		result, err := bitmap.Evaluate(c.ctx, expr)
		if err != nil {
			return nil, nil, err
		}
		lengths, counts = append(lengths, result.Len()), append(counts, result.Count(bitmap.Span{}))
		if result.Len() > 0 {
			results[i] = result
		}
		if room -= result.MemoryBytes(); room < 0 && i < len(exprs)-1 {
			return nil, nil, backend.Errorf(pb.ErrorReason_ERROR_REASON_OUT_OF_MEMORY, "the stored results would pass the max-memory limit")
		}
	}
	return lengths, counts, c.tx.PutBitmaps(keys, results)
}

func (c *call) bitOp(r *pb.BitOpRequest, reply *pb.BitOpResponse) error {
	binder := c.newBinder()
	expr := binder.bind(&pb.BitExpression{Op: r.Op, Keys: r.Keys})
	if binder.err != nil {
		return binder.err
	}
	lengths, _, err := c.storeAll([]string{r.GetDestination()}, []*bitmap.Expr{expr})
	if err != nil {
		return err
	}
	reply.Length = c.number(lengths[0])
	return nil
}

// list returns a page of an expression's set bits.
func (c *call) list(expr *bitmap.Expr, start uint64, limit uint32) (offsets []uint64, next *uint64, err error) {
	if limit == 0 || limit > backend.PageBits {
		limit = backend.PageBits
	}
	found, err := bitmap.List(c.ctx, expr, start, int(limit)+1)
	if len(found) > int(limit) {
		found, next = found[:limit], new(uint64(found[limit]))
	}
	const offsetBytes = 5
	if err == nil {
		err = c.Take(offsetBytes * len(found))
	}
	if err != nil {
		return nil, nil, err
	}
	offsets = make([]uint64, len(found))
	for i, offset := range found {
		offsets[i] = uint64(offset)
	}
	return offsets, next, nil
}

func (c *call) listBits(r *pb.ListBitsRequest, reply *pb.ListBitsResponse) error {
	bits, _, err := c.tx.Bitmap(r.GetKey())
	if err != nil {
		return err
	}
	return c.afterwards(func() (err error) {
		reply.Offsets, reply.NextStart, err = c.list(&bitmap.Expr{Leaf: bits}, r.Start, r.Limit)
		return err
	})
}

func (c *call) query(r *pb.QueryRequest, reply *pb.QueryResponse) error {
	const resultBytes = 16
	if err := c.Take(resultBytes * len(r.Queries)); err != nil {
		return err
	}
	binder := c.newBinder()
	exprs := make([]*bitmap.Expr, len(r.Queries))
	stores := false
	for i, query := range r.Queries {
		_, isStore := query.Output.(*pb.BitQuery_Store)
		exprs[i], stores = binder.bind(query.Expression), stores || isStore
	}
	switch {
	case binder.err != nil:
		return binder.err
	case stores:
		return c.answerQueries(r.Queries, exprs, reply)
	}
	return c.afterwards(func() error { return c.answerQueries(r.Queries, exprs, reply) })
}

// answerQueries stores last, so that a failure changes nothing.
func (c *call) answerQueries(queries []*pb.BitQuery, exprs []*bitmap.Expr, reply *pb.QueryResponse) (err error) {
	type group struct {
		exprs   []*bitmap.Expr
		results []*pb.BitQueryResult
	}
	var counted, stored group
	var destinations []string
	reply.Results = make([]*pb.BitQueryResult, len(queries))
	room := make([]pb.BitQueryResult, len(queries))
	for i, query := range queries {
		answer := &room[i]
		switch reply.Results[i] = answer; output := query.Output.(type) {
		case *pb.BitQuery_List:
			if answer.Offsets, answer.NextStart, err = c.list(exprs[i], output.List.GetStart(), output.List.GetLimit()); err != nil {
				return err
			}
		case *pb.BitQuery_Store:
			stored, destinations = group{append(stored.exprs, exprs[i]), append(stored.results, answer)}, append(destinations, output.Store)
		default:
			counted = group{append(counted.exprs, exprs[i]), append(counted.results, answer)}
		}
	}
	counts, err := bitmap.CountAll(c.ctx, counted.exprs)
	if err == nil && len(destinations) > 0 {
		var more []int64
		_, more, err = c.storeAll(destinations, stored.exprs)
		counts = append(counts, more...)
	}
	if err != nil {
		return err
	}
	for i, answer := range append(counted.results, stored.results...) {
		answer.Count = &counts[i]
	}
	return nil
}
