package ingot_test

import (
	"errors"
	"strconv"
	"sync/atomic"
	"testing"
	"time"

	ingot "github.com/ingotdb/ingot/clients/go"
)

func TestLockExcludesOthers(t *testing.T) {
	_, c := start(t, "--memory-only")
	ctx := t.Context()
	concurrently(t, 8, func(int) error {
		for range 10 {
			lock, err := ingot.AcquireLock(ctx, "lock", time.Minute, c)
			if err != nil {
				return err
			}
			value, err := c.Get(ctx, "n")
			n, _ := strconv.Atoi(value.String())
			if err := errors.Join(err, c.Set(ctx, "n", strconv.Itoa(n+1)), lock.Unlock(ctx)); err != nil {
				return err
			}
		}
		return nil
	})
	got(c.Get(ctx, "n")).is(t, value("80"))
}

func TestAnExpiredLockLeavesItsSuccessorAlone(t *testing.T) {
	_, c := start(t, "--memory-only")
	ctx := t.Context()
	old := got(ingot.TryLock(ctx, "lock", time.Minute, c)).ok(t)
	got(ingot.TryLock(ctx, "lock", time.Minute, c)).fails(t, ingot.ErrLockHeld)
	check(t, old.Extend(ctx, time.Hour))
	lifetime := got(c.TTL(ctx, "lock")).ok(t)
	same(t, lifetime.TTL.Round(time.Minute), time.Hour)
	same(t, old.Until().Before(lifetime.At), true)
	got(c.Expire(ctx, "lock", ingot.TTL(0), ingot.Always)).is(t, ingot.ExpireDeleted)
	successor := got(ingot.TryLock(ctx, "lock", time.Minute, c)).ok(t)
	fails(t, old.Extend(ctx, time.Hour), ingot.ErrLockLost)
	fails(t, old.Unlock(ctx), ingot.ErrLockLost)
	check(t, successor.Unlock(ctx))
}

func TestRedlockNeedsAMajority(t *testing.T) {
	first, a := start(t, "--memory-only")
	_, b := start(t, "--memory-only")
	_, c := start(t, "--memory-only")
	ctx := t.Context()
	rival := got(ingot.TryLock(ctx, "lock", time.Minute, a, b)).ok(t)
	got(ingot.TryLock(ctx, "lock", time.Minute, a, b, c)).fails(t, ingot.ErrLockHeld)
	got(c.Exists(ctx, "lock")).is(t, 0)
	check(t, rival.Unlock(ctx))

	first.Kill()
	lock := got(ingot.TryLock(ctx, "lock", time.Minute, a, b, c)).ok(t)
	got(ingot.TryLock(ctx, "lock", time.Minute, a, b, c)).fails(t, ingot.ErrLockHeld)
	check(t, lock.Extend(ctx, time.Minute))
	check(t, lock.Unlock(ctx))
	got(ingot.TryLock(ctx, "lock", time.Minute, dial(t, first.Addr, ingot.WithRetryFor(0)), b)).fails(t, ingot.ErrNotApplied)
}

func TestRateLimits(t *testing.T) {
	_, c := start(t, "--memory-only")
	ctx := t.Context()
	for name, allow := range map[string]func(string, int64, time.Duration) (ingot.Allowance, error){
		"fixed": func(key string, limit int64, window time.Duration) (ingot.Allowance, error) {
			return c.AllowFixed(ctx, key, limit, window)
		},
		"sliding": func(key string, limit int64, window time.Duration) (ingot.Allowance, error) {
			return c.AllowSliding(ctx, key, limit, window)
		},
	} {
		first := got(allow(name, 10, time.Hour)).ok(t)
		same(t, []any{first.Allowed, first.Remaining, first.ResetsIn.Round(time.Minute)}, []any{true, int64(9), time.Hour})
		var allowed atomic.Int64
		concurrently(t, 30, func(int) error {
			answer, err := allow(name, 10, time.Hour)
			if answer.Allowed {
				allowed.Add(1)
			}
			return err
		})
		same(t, allowed.Load(), 9)
		refused := got(allow(name, 10, time.Hour)).ok(t)
		same(t, []any{refused.Allowed, refused.Remaining, refused.ResetsIn.Round(time.Minute)}, []any{false, int64(0), time.Hour})

		same(t, got(allow(name+":short", 1, time.Millisecond)).ok(t).Allowed, true)
		time.Sleep(5 * time.Millisecond)
		same(t, got(allow(name+":short", 1, time.Millisecond)).ok(t).Allowed, true)
		same(t, got(allow(name+":closed", 0, time.Hour)).ok(t).Allowed, false)
	}
}

func TestASlidingWindowFreesOneCallAtATime(t *testing.T) {
	_, c := start(t, "--memory-only")
	allowed := func(window time.Duration) bool { return got(c.AllowSliding(t.Context(), "k", 2, window)).ok(t).Allowed }
	same(t, []bool{allowed(20 * time.Millisecond), allowed(time.Hour)}, []bool{true, true})
	time.Sleep(30 * time.Millisecond)
	same(t, []bool{allowed(time.Hour), allowed(time.Hour)}, []bool{true, false})
}
