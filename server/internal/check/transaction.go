package check

import (
	"time"

	pb "github.com/ingotdb/ingot/gen/ingot/v1"
	"github.com/ingotdb/ingot/server/backend"
)

// Transaction checks the guards and both lists. One fault refuses the whole.
func Transaction(request *pb.TransactionRequest, now func() time.Time) error {
	c := checker{now: now}
	c.atMost("guards", len(request.Guards), backend.MaxOperations)
	c.atMost("operations", len(request.OnSuccess)+len(request.OnFailure), backend.MaxOperations)
	if c.err != nil {
		return c.err
	}
	for i, guard := range request.Guards {
		if c.guard(guard); c.err != nil {
			return locate("guards", i, c.err)
		}
	}
	if err := atomicOperations("on_success", request.OnSuccess, now); err != nil {
		return err
	}
	return atomicOperations("on_failure", request.OnFailure, now)
}

func atomicOperations(list string, operations []*pb.Operation, now func() time.Time) error {
	var scratch [4]string
	for i, operation := range operations {
		c := checker{err: Operation(operation, now)}
		if _, traits := backend.Classify(operation, scratch[:0]); traits.WholeStore {
			c.invalid("an operation that spans the whole store cannot be part of a transaction")
		}
		if c.err != nil {
			return locate(list, i, c.err)
		}
	}
	return nil
}

func (c *checker) guard(guard *pb.Guard) {
	c.key(guard.Key)
	switch test := guard.Test.(type) {
	case *pb.Guard_Exists:
	case *pb.Guard_Equal:
		c.value("equal", test.Equal)
	case *pb.Guard_NotEqual:
		c.value("not_equal", test.NotEqual)
	case *pb.Guard_Integer:
		c.require("relation", test.Integer.GetRelation() != pb.Relation_RELATION_UNSPECIFIED)
	case *pb.Guard_HashLength:
		c.require("relation", test.HashLength.GetRelation() != pb.Relation_RELATION_UNSPECIFIED)
		c.notBoth("hash_length", "field", guard.Field != nil)
	default:
		c.require("a test", false)
	}
}

func locate(list string, index int, err error) error {
	return backend.Errorf(backend.Describe(err).Reason, "%s[%d]: %v", list, index, err)
}
