package ingot_test

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"go.uber.org/goleak"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	ingot "github.com/ingotdb/ingot/clients/go"
)

func concurrently(t testing.TB, goroutines int, work func(id int) error) {
	t.Helper()
	failures := make([]error, goroutines)
	var group sync.WaitGroup
	for id := range goroutines {
		group.Go(func() { failures[id] = work(id) })
	}
	group.Wait()
	check(t, errors.Join(failures...))
}

// tappedStream calls a function with each message received, and fails with its error.
type tappedStream struct {
	grpc.ClientStream
	received func(message any) error
}

func (s tappedStream) RecvMsg(m any) error {
	if err := s.ClientStream.RecvMsg(m); err != nil {
		return err
	}
	return s.received(m)
}

func tap(received func(message any) error) ingot.Option {
	return ingot.WithGRPC(grpc.WithStreamInterceptor(func(ctx context.Context, desc *grpc.StreamDesc, conn *grpc.ClientConn,
		method string, open grpc.Streamer, options ...grpc.CallOption,
	) (grpc.ClientStream, error) {
		stream, err := open(ctx, desc, conn, method, options...)
		return tappedStream{stream, received}, err
	}))
}

var errCut = status.Error(codes.Unavailable, "the connection was cut")

func TestConcurrentCallsShareMessagesAndGetTheirOwnAnswers(t *testing.T) {
	server, _ := start(t)
	defer goleak.VerifyNone(t, goleak.IgnoreCurrent())
	var messages atomic.Int64
	c := dial(t, server.Addr, tap(func(any) error { messages.Add(1); return nil }))
	defer c.Close()
	const goroutines, rounds = 50, 50
	concurrently(t, goroutines, func(id int) error {
		ctx, key := t.Context(), strconv.Itoa(id)
		for round := 1; round <= rounds; round++ {
			sum, err := c.IncrBy(ctx, key, int64(id))
			value, readErr := c.Get(ctx, key)
			if want := id * round; err != nil || readErr != nil || sum != int64(want) || value.String() != strconv.Itoa(want) {
				return fmt.Errorf("key %s: sum %d, value %q, want %d: %w", key, sum, value, want, errors.Join(err, readErr))
			}
			// Neither a refusal by the client nor one by the server touches the other callers.
			if _, err := c.Get(ctx, "\xff"); !errors.Is(err, ingot.ErrInvalidRequest) {
				return fmt.Errorf("a name that is not UTF-8: %w", err)
			}
			if _, err := c.HMGet(ctx, key); !errors.Is(err, ingot.ErrInvalidRequest) {
				return fmt.Errorf("no fields: %w", err)
			}
		}
		return nil
	})
	if calls := int64(3 * goroutines * rounds); messages.Load() >= calls {
		t.Errorf("%d calls took %d messages", calls, messages.Load())
	}
}

func TestLargeRepliesDoNotFailEachOther(t *testing.T) {
	_, c := start(t, "--memory-only")
	check(t, c.Set(t.Context(), "big", strings.Repeat("x", 17<<20)))
	concurrently(t, 5, func(int) error {
		value, err := c.Get(t.Context(), "big")
		if len(value) != 17<<20 {
			return fmt.Errorf("read %d bytes: %w", len(value), err)
		}
		return nil
	})
	fails(t, c.Set(t.Context(), "big", strings.Repeat("x", 65<<20)), ingot.ErrLimitExceeded)
}

func TestOnlySafeCallsAreRetried(t *testing.T) {
	server, _ := start(t, "--memory-only")
	var cut atomic.Bool
	c := dial(t, server.Addr, tap(func(any) error {
		if cut.Swap(false) {
			return errCut
		}
		return nil
	}))
	cut.Store(true)
	got(c.IncrBy(t.Context(), "n", 1)).fails(t, ingot.ErrOutcomeUnknown)
	cut.Store(true)
	got(c.Get(t.Context(), "n")).is(t, value("1"))
}

func TestCallsWaitForAServerThatIsDown(t *testing.T) {
	for name, options := range map[string][]ingot.Option{"pipelined": nil, "unary": {ingot.WithoutPipelining()}} {
		t.Run(name, func(t *testing.T) {
			server, _ := start(t)
			server.Kill()
			hasty := dial(t, server.Addr, append(options, ingot.WithRetryFor(0))...)
			got(hasty.IncrBy(t.Context(), "n", 1)).fails(t, ingot.ErrNotApplied)

			patient := dial(t, server.Addr, append(options, ingot.WithRetryFor(time.Minute))...)
			ctx, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
			defer cancel()
			got(patient.IncrBy(ctx, "n", 1)).fails(t, context.DeadlineExceeded)
			sum := make(chan outcome[int64])
			go func() { sum <- got(patient.IncrBy(t.Context(), "n", 1)) }()
			server.Restart()
			(<-sum).is(t, 1)
			server.Stop() // An idle pipeline must not hold it up.
		})
	}
}

func TestATokenIsNotSentInTheClear(t *testing.T) {
	// Dial makes no connection.
	if _, err := ingot.Dial("ingot.invalid:7379", ingot.WithToken("secret")); err == nil || !strings.Contains(err.Error(), "TLS") {
		t.Fatalf("got %v", err)
	}
}

func BenchmarkHGet(b *testing.B) {
	server, c := start(b)
	got(c.HSet(b.Context(), "user:1", "name", "Alice")).ok(b)
	for _, mode := range []struct {
		name   string
		client *ingot.Client
	}{{"pipelined", c}, {"unary", dial(b, server.Addr, ingot.WithoutPipelining())}} {
		for _, goroutines := range []int{1, 50} {
			b.Run(fmt.Sprintf("%s/%d", mode.name, goroutines), func(b *testing.B) {
				b.ReportAllocs()
				concurrently(b, goroutines, func(int) (err error) {
					for i := 0; i <= b.N/goroutines && err == nil; i++ {
						_, err = mode.client.HGet(context.Background(), "user:1", "name")
					}
					return err
				})
			})
		}
	}
}
