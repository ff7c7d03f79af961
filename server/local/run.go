package local

import (
	"context"
	"unicode/utf8"

	"github.com/ingotdb/ingot/engine"
	pb "github.com/ingotdb/ingot/gen/ingot/v1"
	"github.com/ingotdb/ingot/server/backend"
)

// Consecutive operations share a transaction, up to this many keys. That takes each lock and visits the
// log once for all of them, and lets their cache misses overlap.
const maxSharedKeys = 16

// call is one list of operations being run.
type call struct {
	ctx     context.Context
	store   *engine.Store
	meter   func(bytes int) error
	tx      *engine.Tx
	results []*pb.Result
	// room holds the results, in one allocation.
	room []pb.Result
	// fields is scratch for HSet.
	fields []engine.Field
	commit engine.Commit
	// unlocked is work on copies of values, which waits until the locks are released.
	unlocked []unlockedWork
	// A call of one operation, as every unary RPC is, needs no more memory than this.
	lone struct {
		keys    [2]string
		results [1]*pb.Result
		room    [1]pb.Result
	}
}

type unlockedWork struct {
	index  int
	finish func() error
}

func (l *local) newCall(ctx context.Context, meter backend.Meter, operations int) *call {
	c := &call{ctx: ctx, store: l.store, meter: func(int) error { return nil }}
	if c.results, c.room = c.lone.results[:0], c.lone.room[:]; operations > 1 {
		c.results, c.room = make([]*pb.Result, 0, operations), make([]pb.Result, operations)
	}
	if meter != nil {
		c.meter = meter.Take
	}
	return c
}

func (l *local) Run(ctx context.Context, operations []*pb.Operation, meter backend.Meter) ([]*pb.Result, backend.Commit) {
	c := l.newCall(ctx, meter, len(operations))
	keys := c.lone.keys[:0]
	if len(operations) > 1 {
		keys = make([]string, 0, 2*maxSharedKeys)
	}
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
		if c.tx, tx.Meter = tx, c.meter; len(keys) > 1 {
			tx.Prefetch(keys)
		}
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
	result := &c.room[len(c.results)]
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
	if !utf8.ValidString(name) {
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
