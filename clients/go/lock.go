package ingot

import (
	"context"
	cryptorand "crypto/rand"
	"errors"
	"fmt"
	"math/rand/v2"
	"time"
)

// The errors of locks.
var (
	ErrLockHeld = errors.New("the lock is held by another")
	ErrLockLost = errors.New("the lock is no longer held")
)

// Lock is a lease on a key, held on a majority of some servers. Over several independent servers
// this is the Redlock algorithm. It is not safe for concurrent use.
//
// A holder that is paused can outlive its lease without noticing, so stop work before [Lock.Until].
type Lock struct {
	servers    []*Client
	key, token string
	ttl        time.Duration
	until      time.Time
}

// TryLock takes a lock for ttl, or fails with [ErrLockHeld].
func TryLock(ctx context.Context, key string, ttl time.Duration, servers ...*Client) (*Lock, error) {
	if len(servers) == 0 || ttl <= clockDrift(ttl) {
		return nil, refusal(ErrInvalidRequest, "a lock needs a server, and a TTL of more than 2 ms")
	}
	lock := &Lock{servers: servers, key: key, token: cryptorand.Text(), ttl: ttl}
	if err := lock.lease(ctx, ttl, IfMissing(), ErrLockHeld); err != nil {
		_ = lock.Unlock(context.WithoutCancel(ctx)) // Frees the minority, which otherwise expires.
		return nil, err
	}
	return lock, nil
}

// AcquireLock takes a lock for ttl, waiting while another holds it.
func AcquireLock(ctx context.Context, key string, ttl time.Duration, servers ...*Client) (*Lock, error) {
	for pause := 2 * time.Millisecond; ; pause = min(2*pause, 100*time.Millisecond) {
		lock, err := TryLock(ctx, key, ttl, servers...)
		if !errors.Is(err, ErrLockHeld) {
			return lock, err
		}
		if waited := sleep(ctx, pause/2+rand.N(pause)); waited != nil {
			return nil, fmt.Errorf("%w: %w", err, waited)
		}
	}
}

// Until returns when the lease ends, with a margin for the drift of clocks.
func (l *Lock) Until() time.Time { return l.until }

// Extend makes the lease end ttl from now, or fails with [ErrLockLost].
func (l *Lock) Extend(ctx context.Context, ttl time.Duration) error {
	return l.lease(ctx, ttl, IfEqual(l.token), ErrLockLost)
}

// Unlock releases the lock. If it had expired, Unlock leaves any new holder alone and fails with [ErrLockLost].
func (l *Lock) Unlock(ctx context.Context) error {
	l.until = time.Time{}
	return l.vote(ctx, ErrLockLost, func(ctx context.Context, server *Client) (bool, error) {
		return server.DelEx(ctx, l.key, IfEqual(l.token))
	})
}

func (l *Lock) lease(ctx context.Context, ttl time.Duration, condition Condition, refused error) error {
	until := time.Now().Add(ttl - clockDrift(ttl))
	if until.Before(l.until) {
		l.until = until // Even an attempt that fails may shorten the lease.
	}
	err := l.vote(ctx, refused, func(ctx context.Context, server *Client) (bool, error) {
		result, err := server.SetWith(ctx, l.key, l.token, SetOptions{Expiry: TTL(ttl), Condition: condition})
		return result.Written, err
	})
	if err == nil && !time.Now().Before(until) {
		err = fmt.Errorf("%w: the servers took longer than its TTL", ErrLockLost)
	}
	if err == nil {
		l.until = until
	} else if errors.Is(err, ErrLockLost) {
		l.until = time.Time{}
	}
	return err
}

func clockDrift(ttl time.Duration) time.Duration { return ttl/100 + 2*time.Millisecond }

// vote asks every server at once and returns nil if a majority agrees. It returns refused if a
// majority answered but too few agreed.
func (l *Lock) vote(ctx context.Context, refused error, ask func(context.Context, *Client) (bool, error)) error {
	ctx, cancel := context.WithTimeout(ctx, max(l.ttl, time.Second))
	defer cancel()
	type answer struct {
		agreed bool
		err    error
	}
	answers := make(chan answer, len(l.servers))
	for _, server := range l.servers {
		go func() {
			agreed, err := ask(ctx, server)
			answers <- answer{agreed, err}
		}()
	}
	// Once a majority has answered, a server that is down must not use up the lease.
	const stragglerWait = 50 * time.Millisecond
	majority, answered, agreed := len(l.servers)/2+1, 0, 0
	var failures []error
	for range l.servers {
		a := <-answers
		if a.err != nil {
			failures = append(failures, a.err)
			continue
		}
		if answered++; a.agreed {
			agreed++
		}
		if a.agreed && agreed == majority || !a.agreed && answered-agreed == len(l.servers)-majority+1 {
			defer time.AfterFunc(stragglerWait, cancel).Stop()
		}
	}
	switch {
	case agreed >= majority:
		return nil
	case answered >= majority:
		return refused
	}
	return errors.Join(failures...)
}
