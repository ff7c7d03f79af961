package bitmap

import (
	"context"
	"fmt"
	"sync"
	"sync/atomic"

	"github.com/ingotdb/ingot/engine/internal/cores"
)

// Costs are in bytes of dense data that could be combined in the same time.
const (
	costPerChunk = 1 << 10
	// costPerTask is some 20 µs: about what it takes to wake another core.
	costPerTask = 512 << 10
	// tasksPerCore keeps the cores even when one starts late or the data is lopsided.
	tasksPerCore = 16
)

// A workload is the size of an expression.
type workload struct {
	length   int64 // of its value, in bytes
	cost     int64
	from, to int // its set bits lie under the keys in [from, to)
}

// measure checks an expression and sizes it up.
func measure(e *Expr) (workload, error) {
	if e == nil {
		return workload{}, fmt.Errorf("%w: one is missing", ErrOperands)
	}
	w := workload{from: maxChunks}
	if b := e.Leaf; b != nil {
		w.length, w.cost = b.length, b.dataBytes+int64(len(b.chunks))*costPerChunk
		if len(b.chunks) > 0 {
			w.from, w.to = int(b.chunks[0].key), int(b.chunks[len(b.chunks)-1].last)+1
		}
		return w, nil
	}
	if err := e.Op.CheckOperands(len(e.Operands)); err != nil {
		return w, err
	}
	for _, operand := range e.Operands {
		part, err := measure(operand)
		if err != nil {
			return w, err
		}
		w = workload{max(w.length, part.length), w.cost + part.cost, min(w.from, part.from), max(w.to, part.to)}
	}
	if e.Op == Not {
		w.from, w.to = 0, int((w.length+chunkBytes-1)/chunkBytes)
	}
	return w, nil
}

// A task is the keys in [from, to) of one expression.
type task struct {
	expr, from, to int
}

// split appends the tasks that make up an expression, in order of key.
func (w workload) split(tasks []task, expr int) []task {
	keys, parts := w.to-w.from, 1
	if w.cost >= 2*costPerTask {
		parts = int(min(w.cost/costPerTask, int64(cores.Count()*tasksPerCore)))
	}
	parts = min(parts, keys)
	for i := range parts {
		tasks = append(tasks, task{expr, w.from + keys*i/parts, w.from + keys*(i+1)/parts})
	}
	return tasks
}

var evaluators = sync.Pool{New: func() any { return new(evaluator) }}

// runTasks calls run for each of n tasks, on the caller's goroutine and on as
// many others as their total cost repays. run fails only with ctx's error.
func runTasks(ctx context.Context, n int, cost int64, run func(v *evaluator, task int) error) error {
	workers := 1
	if cost >= 2*costPerTask {
		workers = int(min(cost/costPerTask, int64(min(n, cores.Count()))))
	}
	// Small tasks are taken several at a time, so the cores do not fight over the counter.
	stride := max(1, n/(max(workers, 1)*tasksPerCore*4))
	var taken atomic.Int64
	cores.Rush(workers, func(int) {
		v := evaluators.Get().(*evaluator)
		defer evaluators.Put(v)
		for ctx.Err() == nil {
			to := int(taken.Add(int64(stride)))
			for i := to - stride; i < to; i++ {
				if i >= n || run(v, i) != nil {
					return
				}
			}
		}
	})
	return ctx.Err()
}
