// Package valkey is the backend that keeps the data in a Valkey or Redis cluster, or in one server.
// It holds no state, so any number of fronts can share the data.
//
// An operation takes one of two roads. The common ones become the server's own commands (plan.go).
// The rest are computed (compute.go): what they touch is copied into a scratch engine under WATCH,
// they run there, and the difference goes back in a MULTI. So no rule is written a second time.
// Either way the commands travel as the units of a session (session.go), which follows redirects
// without reordering or repeating a write, and then has them confirmed (confirm.go).
package valkey

import (
	"context"
	"errors"
	"fmt"
	"hash/maphash"
	"log/slog"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/semaphore"

	pb "github.com/ingotdb/ingot/gen/ingot/v1"
	"github.com/ingotdb/ingot/server/backend"
)

// hiddenPrefix begins Ingot's own keys. It is not UTF-8, so no request can name one.
const hiddenPrefix = "\xffingot:"

// front is the [backend.Backend].
type front struct {
	cluster  *cluster
	sessions *semaphore.Weighted
	// turns lets the computed writes of one key queue here instead of spoiling each other's WATCH.
	turns    [1024]sync.Mutex
	turnSeed maphash.Seed

	stop       context.CancelFunc
	background sync.WaitGroup
}

// Open connects to the servers that a URL names; docs/cluster.md gives its form. It refuses servers
// that may evict keys. Neither errors nor logs hold the password.
func Open(ctx context.Context, url string, logger *slog.Logger) (backend.Backend, error) {
	settings, err := parseURL(url)
	if err != nil {
		return nil, fmt.Errorf("backend URL: %w", err)
	}
	f := &front{
		cluster:  &cluster{config: settings, nodes: map[string]*node{}},
		sessions: semaphore.NewWeighted(maxSessions),
		turnSeed: maphash.MakeSeed(),
	}
	var running context.Context
	running, f.stop = context.WithCancel(context.Background())
	if err = f.cluster.connect(ctx); err == nil {
		err = f.admit(ctx, logger)
	}
	if err != nil {
		return nil, errors.Join(fmt.Errorf("backend: %w", err), f.Close())
	}
	f.background.Go(func() { f.cluster.keepFresh(running, logger) })
	return f, nil
}

// admit refuses servers that cannot keep Ingot's promises, and says what an acknowledgement means.
func (f *front) admit(ctx context.Context, logger *slog.Logger) error {
	current := f.cluster.layout.Load()
	slow := false
	for _, p := range current.primaries {
		if p.evicting != nil {
			return p.evicting
		}
		if p.err != nil {
			continue // a front must be able to start in the middle of a failover
		}
		if known, err := p.ask(ctx, "COMMAND", "INFO", "HPEXPIRETIME").ToArray(); err == nil && known[0].IsNil() {
			return fmt.Errorf("%s has no field expiry: Ingot needs Valkey 9.0 or Redis 7.4, or later", p.addr)
		}
		if err := p.ask(ctx, "SCRIPT", "LOAD", scriptSources[loadScript]).Error(); err != nil {
			return fmt.Errorf("%s must allow Lua scripts: %w", p.addr, err)
		}
		slow = slow || f.cluster.quorumOf(p).disks > 0 && p.info["appendfsync"] == "everysec"
	}
	logger.Info("connected to the backend", "primaries", len(current.primaries), "durability", f.durability())
	if slow {
		logger.Warn("with appendfsync everysec each write waits up to a second: set appendfsync always, or confirm=replicas in the URL")
	}
	return nil
}

// durability names what every primary confirms.
func (f *front) durability() string {
	disk, replicas := true, true
	for _, p := range f.cluster.layout.Load().primaries {
		q := f.cluster.quorumOf(p)
		disk, replicas = disk && q.disks > 0, replicas && q.replicas > 0
	}
	var parts []string
	if disk {
		parts = append(parts, "disk")
	}
	if replicas {
		parts = append(parts, "replicas")
	}
	if len(parts) == 0 {
		return "memory-only"
	}
	return strings.Join(parts, "+")
}

// begin waits for room and starts a session, which the caller must close or commit.
func (f *front) begin(ctx context.Context) (*session, error) {
	if err := f.sessions.Acquire(ctx, 1); err != nil {
		return nil, notApplied("the backend is busy: %v", err)
	}
	return &session{cluster: f.cluster, leave: func() { f.sessions.Release(1) }, links: map[*node]*link{}}, nil
}

// read runs units that write nothing, in a session of their own.
func (f *front) read(ctx context.Context, units ...*unit) error {
	s, err := f.begin(ctx)
	if err != nil {
		return err
	}
	defer s.close()
	return s.doAll(ctx, units...)
}

// Info implements [backend.Backend].
func (f *front) Info(ctx context.Context) (*pb.InfoResponse, error) {
	current, err := f.cluster.refresh(ctx)
	var memory, maxMemory, disk int64
	for _, p := range current.primaries {
		memory += p.info.number("used_memory")
		maxMemory += p.info.number("maxmemory")
		disk += p.info.number("aof_current_size")
	}
	if slices.ContainsFunc(current.primaries, func(p *primary) bool { return p.info.number("maxmemory") == 0 }) {
		maxMemory = 0
	}
	response := &pb.InfoResponse{
		Backend: "valkey", Durability: f.durability(), MemoryBytes: &memory, MaxMemoryBytes: &maxMemory, DiskBytes: &disk,
	}
	for _, p := range current.primaries {
		err = errors.Join(err, p.err)
	}
	if err != nil {
		response.Failure = err.Error()
		return response, nil
	}
	s, err := f.begin(ctx)
	if err != nil {
		return nil, err
	}
	defer s.close()
	keys, err := s.countKeys(ctx)
	response.Keys = &keys
	return response, err
}

// Backup implements [backend.Backend].
func (*front) Backup(context.Context, func(*pb.BackupResponse) error) error {
	return backend.Errorf(pb.ErrorReason_ERROR_REASON_UNSUPPORTED,
		"a Valkey or Redis backend has no data directory here: use `ingot dump`, or the cluster's own backups")
}

// Failed implements [backend.Backend]. No failure is for good: the cluster may always come back.
func (*front) Failed() <-chan struct{} { return nil }

// Close implements [backend.Backend].
func (f *front) Close() error {
	f.stop()
	f.background.Wait()
	err := f.sessions.Acquire(context.Background(), maxSessions) // confirmations are still under way
	defer f.sessions.Release(maxSessions)
	for _, n := range f.cluster.allNodes() {
		n.client.Close()
	}
	return err
}
