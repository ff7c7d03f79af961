package bitmap

import (
	"context"
	"slices"
	"sync/atomic"
)

// CountAll returns the number of set bits in the value of each expression,
// without building any. Large jobs use all cores, within and across expressions.
func CountAll(ctx context.Context, exprs []*Expr) ([]int64, error) {
	tasks := make([]task, 0, len(exprs))
	var cost int64
	for i, e := range exprs {
		work, err := measure(e)
		if err != nil {
			return nil, err
		}
		tasks = work.split(tasks, i)
		cost += work.cost
	}
	if len(tasks) > len(exprs) {
		// Large expressions share operands, as in a retention table. Going through all of them a range at a
		// time finds those in the cache.
		slices.SortStableFunc(tasks, func(a, b task) int { return a.from - b.from })
	}
	counts := make([]int64, len(exprs))
	err := runTasks(ctx, len(tasks), cost, func(v *evaluator, i int) error {
		t := tasks[i]
		count, err := v.count(ctx, exprs[t.expr], t.from, t.to)
		atomic.AddInt64(&counts[t.expr], count)
		return err
	})
	if err != nil {
		return nil, err
	}
	return counts, nil
}

// count returns how many bits of e's value are set under the keys in [from, to).
func (v *evaluator) count(ctx context.Context, e *Expr, from, to int) (int64, error) {
	t := &v.tally
	t.count = 0
	err := v.walk(ctx, e, from, to, t, func(key, last int, p *piece) bool {
		t.count += int64(p.count) * int64(last-key+1)
		return true
	})
	return t.count, err
}
