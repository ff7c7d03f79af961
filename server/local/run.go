package local

import (
	"context"

	"github.com/ingotdb/ingot/engine"
	"github.com/ingotdb/ingot/engine/raw"
	pb "github.com/ingotdb/ingot/gen/ingot/v1"
	"github.com/ingotdb/ingot/proto/fastpb"
	"github.com/ingotdb/ingot/server/backend"
)

// Consecutive operations share a transaction, up to this many keys. That takes each lock and visits the
// log once for all of them, and lets their cache misses overlap.
const maxSharedKeys = 16

// call is one list of operations being run. It is the [engine.Meter] of their results.
type call struct {
	ctx   context.Context
	store *engine.Store
	// meter and arena are nil for a call with no reply.
	meter   backend.Meter
	arena   *fastpb.Arena
	tx      *engine.Tx
	results []*pb.Result
	// spare has an empty result for each operation.
	spare  []pb.Result
	commit engine.Commit
	// unlocked is work on copies of values, which waits until the locks are released.
	unlocked []unlockedWork

	// fields and keyRoom are scratch.
	fields  []engine.Field
	keyRoom [maxSharedKeys]string
}

var (
	callKind       = fastpb.NewKind[call]()
	resultKind     = fastpb.NewKind[pb.Result]()
	resultListKind = fastpb.NewKind[*pb.Result]()
)

type unlockedWork struct {
	index  int
	finish func() error
}

func (l *local) newCall(ctx context.Context, meter backend.Meter, operations int) *call {
	var arena *fastpb.Arena
	if meter != nil {
		arena = meter.Arena()
	}
	c := callKind.New(arena)
	c.ctx, c.store, c.meter, c.arena = ctx, l.store, meter, arena
	c.results, c.spare = resultListKind.Make(arena, operations)[:0], resultKind.Make(arena, operations)
	return c
}

func (c *call) Take(bytes int) error {
	if c.meter == nil {
		return nil
	}
	return c.meter.Take(bytes)
}

func (c *call) Room(capacity int) []byte { return c.arena.Room(capacity) }

func (c *call) number(n int64) *int64 { return fastpb.Int64s.Of(c.arena, n) }

func (l *local) Run(ctx context.Context, operations []*pb.Operation, meter backend.Meter) ([]*pb.Result, backend.Commit) {
	c := l.newCall(ctx, meter, len(operations))
	keys := c.keyRoom[:0]
	for len(operations) > 0 {
		var traits backend.Traits
		count := 1
		if keys, traits = backend.Classify(operations[0], keys[:0]); traits.WholeStore {
			c.add(operations[0], c.runOnStore)
		} else if len(keys) > maxSharedKeys && operations[0].GetGetRows() != nil {
			c.add(operations[0], c.runOnKeys) // It takes its own locks.
		} else {
			// Reads stay apart from writes, or they would wait for the disk and stop when it fails.
			for ; count < len(operations) && len(keys) < maxSharedKeys && !isLong(operations[count-1]); count++ {
				more, next := backend.Classify(operations[count], keys)
				if next.WholeStore || next.Writes() != traits.Writes() || len(more) > 2*maxSharedKeys || isLong(operations[count]) {
					break
				}
				keys = more
			}
			c.runShared(operations[:count], keys, traits.Writes())
		}
		operations = operations[count:]
	}
	return c.results, pending(c.commit)
}

// isLong reports whether an operation may hold its locks for long, so that it should hold no others.
func isLong(operation *pb.Operation) bool {
	switch operation.GetKind().(type) {
	case *pb.Operation_BitOp, *pb.Operation_Query, *pb.Operation_SetRoaring, *pb.Operation_Copy, *pb.Operation_Rename:
		return true
	}
	return false
}

func (c *call) runShared(operations []*pb.Operation, keys []string, writes bool) {
	want := len(c.results) + len(operations)
	err := c.transact(keys, writes, func() error {
		c.runAll(operations)
		return nil
	})
	for len(c.results) < want {
		c.results = append(c.results, failure(err, nil))
	}
}

// transact runs a function under the locks of keys, and then the work that it left for afterwards.
func (c *call) transact(keys []string, writes bool, run func() error) error {
	if err := c.ctx.Err(); err != nil {
		return err
	}
	locked := func(tx *engine.Tx) error {
		c.tx, tx.Meter = tx, c
		return run()
	}
	var commit engine.Commit
	var err error
	if writes {
		commit, err = c.store.Update(keys, locked)
	} else {
		commit, err = c.store.View(keys, locked)
	}
	c.commit, c.tx = c.commit.Join(commit), nil
	for _, work := range c.unlocked {
		if err := work.finish(); err != nil {
			c.results[work.index] = failure(err, nil)
		}
	}
	c.unlocked = nil
	return err
}

func (c *call) runAll(operations []*pb.Operation) {
	for _, operation := range operations {
		c.add(operation, c.runOnKeys)
	}
}

func (c *call) add(operation *pb.Operation, run func(*pb.Operation, *pb.Result) error) {
	result := &c.spare[len(c.results)]
	if err := run(operation, result); err != nil {
		keys, _ := backend.Classify(operation, nil)
		result = failure(err, keys)
	}
	c.results = append(c.results, result)
}

// afterwards leaves the rest of the current operation until the locks are released.
func (c *call) afterwards(finish func() error) error {
	c.unlocked = append(c.unlocked, unlockedWork{len(c.results), finish})
	return nil
}

// checkName refuses to send a name that would break the reply for its receiver. Only a program that
// embeds the engine can have stored one.
func checkName(name string) error {
	if !fastpb.IsText(raw.Bytes(name)) {
		return backend.Errorf(pb.ErrorReason_ERROR_REASON_UNSUPPORTED, "the name %s is not UTF-8", backend.Quote(name))
	}
	return nil
}

func expiryOf(expiry *pb.Expiry) engine.Expiry {
	switch kind := expiry.GetKind().(type) {
	case *pb.Expiry_Ttl:
		return engine.AfterMs(backend.Milliseconds(kind.Ttl))
	case *pb.Expiry_At:
		at, _ := backend.DeadlineMs(expiry, 0)
		return engine.AtMs(at)
	case *pb.Expiry_Keep:
		return engine.KeepDeadline()
	case *pb.Expiry_Persist:
		return engine.NoDeadline()
	}
	return engine.Expiry{}
}
