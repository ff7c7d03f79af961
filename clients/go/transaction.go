package ingot

import (
	"cmp"
	"context"

	pb "github.com/ingotdb/ingot/gen/ingot/v1"
)

// Transaction tests guards and runs one of two batches, isolated from other calls and recovered as a whole.
type Transaction struct {
	If []Guard
	// Then runs when every guard holds, and Else otherwise. Either may be nil.
	Then, Else *Batch
}

// Transact runs a transaction and tells whether its guards held. As in [Client.Run], a command that
// fails does not undo the others, and the first error is returned.
func (c *Client) Transact(ctx context.Context, tx Transaction) (bool, error) {
	onSuccess, thenTraits, thenErr := tx.Then.prepare()
	onFailure, elseTraits, elseErr := tx.Else.prepare()
	request := &pb.TransactionRequest{OnSuccess: onSuccess, OnFailure: onFailure}
	err := cmp.Or(thenErr, elseErr)
	for _, guard := range tx.If {
		request.Guards = append(request.Guards, guard.proto)
		err = cmp.Or(err, checkNames(guard.proto.GetKey(), guard.proto.GetField()))
	}
	var reply *pb.TransactionResponse
	if err == nil {
		reply, err = unary(ctx, c, thenTraits|elseTraits, pb.NewBatchServiceClient(c.conn).Transaction, request)
	}
	switch {
	case err != nil:
		return false, cmp.Or(tx.Then.settle(nil, err), tx.Else.settle(nil, err))
	case reply.GetSucceeded():
		return true, tx.Then.settle(reply.GetResults(), nil)
	}
	return false, tx.Else.settle(reply.GetResults(), nil)
}

// Guard is a test in a [Transaction], such as Key("stock").Integer(GreaterOrEqual, 1).
type Guard struct{ proto *pb.Guard }

// Subject is what a guard tests: a key, or one field of a hash.
type Subject struct{ key, field *string }

// Key starts a guard.
func Key(key string) Subject { return Subject{key: &key} }

// Field narrows the subject to one field.
func (s Subject) Field(name string) Subject { return Subject{s.key, &name} }

// Exists holds when the subject exists.
func (s Subject) Exists() Guard {
	return Guard{&pb.Guard{Key: s.key, Field: s.field, Test: &pb.Guard_Exists{Exists: true}}}
}

// Missing holds when the subject does not exist.
func (s Subject) Missing() Guard {
	return Guard{&pb.Guard{Key: s.key, Field: s.field, Test: &pb.Guard_Exists{}}}
}

// Is holds when the subject has this value.
func (s Subject) Is(value string) Guard {
	return Guard{&pb.Guard{Key: s.key, Field: s.field, Test: &pb.Guard_Equal{Equal: newValue(value)}}}
}

// IsNot holds when the subject is missing or has another value.
func (s Subject) IsNot(value string) Guard {
	return Guard{&pb.Guard{Key: s.key, Field: s.field, Test: &pb.Guard_NotEqual{NotEqual: newValue(value)}}}
}

// Integer compares the subject's value, 0 when missing, with n.
func (s Subject) Integer(relation Relation, n int64) Guard {
	test := &pb.Guard_Integer{Integer: &pb.Comparison{Relation: relation, Value: n}}
	return Guard{&pb.Guard{Key: s.key, Field: s.field, Test: test}}
}

// HLen compares the number of fields in a hash, 0 when missing, with n.
func (s Subject) HLen(relation Relation, n int64) Guard {
	test := &pb.Guard_HashLength{HashLength: &pb.Comparison{Relation: relation, Value: n}}
	return Guard{&pb.Guard{Key: s.key, Field: s.field, Test: test}}
}

// Relation is how a stored number relates to the one in a guard.
type Relation = pb.Relation

// The relations.
const (
	Equal          = pb.Relation_RELATION_EQUAL
	NotEqual       = pb.Relation_RELATION_NOT_EQUAL
	Less           = pb.Relation_RELATION_LESS
	LessOrEqual    = pb.Relation_RELATION_LESS_OR_EQUAL
	Greater        = pb.Relation_RELATION_GREATER
	GreaterOrEqual = pb.Relation_RELATION_GREATER_OR_EQUAL
)
