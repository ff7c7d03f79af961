package ingot

import (
	"context"
	"crypto/rand"
	"time"
)

// Allowance is the answer of a rate limit.
type Allowance struct {
	Allowed bool
	// Remaining is how many more calls the window has room for.
	Remaining int64
	// ResetsIn is when the whole limit is free again, if no more calls are allowed meanwhile.
	ResetsIn time.Duration
}

// AllowFixed admits up to limit calls in a window that begins with the first of them. It keeps one
// counter at key. Calls that are refused do not count.
func (c *Client) AllowFixed(ctx context.Context, key string, limit int64, window time.Duration) (Allowance, error) {
	var then Batch
	count := then.IncrByWith(key, 1, IncrOptions[int64]{Upper: &limit, Expiry: TTL(window), ExpireIfNone: true})
	lifetime := then.TTL(key)
	if _, err := c.Transact(ctx, Transaction{Then: &then}); err != nil {
		return Allowance{}, err
	}
	return Allowance{
		Allowed: count.Value().Added == 1, Remaining: max(limit-count.Value().Value, 0), ResetsIn: lifetime.Value().TTL,
	}, nil
}

// AllowSliding admits up to limit calls in any span of the window's length, by the server's clock. It
// keeps a hash at key with one expiring field for each call allowed.
func (c *Client) AllowSliding(ctx context.Context, key string, limit int64, window time.Duration) (Allowance, error) {
	var then, otherwise Batch
	then.HSetWith(key, HSetOptions{FieldExpiry: TTL(window), KeyExpiry: TTL(window)}, rand.Text(), "")
	count := then.HLen(key)
	lifetime := otherwise.TTL(key)
	allowed, err := c.Transact(ctx, Transaction{If: []Guard{Key(key).HLen(Less, limit)}, Then: &then, Else: &otherwise})
	if err != nil || !allowed {
		return Allowance{ResetsIn: lifetime.Value().TTL}, err
	}
	return Allowance{Allowed: true, Remaining: limit - count.Value(), ResetsIn: window}, nil
}
