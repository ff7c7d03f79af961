package wire

import (
	"context"
	"errors"
	"log/slog"
	"net"
	"testing"
	"testing/synctest"
	"time"

	"google.golang.org/grpc/peer"
)

func newTestCall(t *testing.T) *Call {
	socket, _ := net.Pipe()
	return (&Transport{}).NewCall(peer.NewContext(t.Context(), &peer.Peer{AuthInfo: connectionInfo{socket: socket}}))
}

func TestOnlyStalledCallersLoseTheirShare(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := newBudget("replies", 100, slog.New(slog.DiscardHandler))
		take := func(bytes int) *share {
			s, err := b.take(t.Context(), newTestCall(t), bytes)
			if err != nil {
				t.Error(err)
			}
			return s
		}
		working, slow, stalled := take(20), take(40), take(30)
		slow.call.beginWait()
		stalled.call.beginWait()
		if time.Sleep(time.Hour); b.usedBytes() != 90 {
			t.Fatal("a share was taken back while nobody needed it")
		}

		granted := make(chan *share, 1)
		go func() { granted <- take(35) }()
		for range 10 {
			time.Sleep(stallTime / 2)
			slow.call.steps.Add(1)
		}
		b.mu.Lock()
		held := [3]int64{working.bytes, slow.bytes, stalled.bytes}
		b.mu.Unlock()
		if len(granted) != 1 || held != [3]int64{20, 40, 0} {
			t.Fatalf("the shares are %v", held)
		}
		for _, s := range []*share{working, slow, stalled, <-granted} {
			s.release()
		}
		if b.usedBytes() != 0 || len(b.shares) != 0 {
			t.Errorf("%d bytes in %d shares are left", b.usedBytes(), len(b.shares))
		}
	})
}

func TestTheQueueForABudgetIsBounded(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := newBudget("requests", 1, slog.New(slog.DiscardHandler))
		ctx, cancel := context.WithCancel(t.Context())
		for range 1 + maxWaiters {
			go func() { _, _ = b.take(ctx, newTestCall(t), 1) }()
		}
		synctest.Wait()
		if _, err := b.take(ctx, newTestCall(t), 1); !errors.Is(err, b.overloaded) {
			t.Errorf("got %v", err)
		}
		cancel()
	})
}
