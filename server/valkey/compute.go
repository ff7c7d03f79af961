package valkey

import (
	"context"
	"errors"
	"hash/maphash"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/ingotdb/ingot/engine"
	pb "github.com/ingotdb/ingot/gen/ingot/v1"
	"github.com/ingotdb/ingot/proto/fastpb"
	"github.com/ingotdb/ingot/server/backend"
	"github.com/ingotdb/ingot/server/local"
)

// conflictPatience is how long a computed write keeps trying while others change its keys.
const conflictPatience = 10 * time.Second

// decide works on a copy of some keys. It returns the unit to run if they have not changed meanwhile.
// It may be called again, with a newer copy.
type decide func(*scratch, backend.Meter) (*unit, error)

// compute makes reading some keys, deciding and, with watch, running what was decided one atomic step.
func (f *front) compute(ctx context.Context, s *session, wanted *wants, watch bool, meter backend.Meter, decide decide) error {
	if watch {
		turn := &f.turns[maphash.String(f.turnSeed, wanted.keys[0])%uint64(len(f.turns))]
		turn.Lock()
		defer turn.Unlock()
	}
	repeated := &repeatMeter{Meter: meter}
	deadline := time.Now().Add(conflictPatience)
	for attempt := 0; ; attempt++ {
		repeated.used = 0
		err := s.computeOnce(ctx, wanted, watch, repeated, decide)
		if !errors.Is(err, errConflict) {
			return err
		}
		if time.Now().After(deadline) || !pause(ctx, rand.N(50*time.Microsecond<<min(attempt, 7))) {
			return notApplied("other callers kept changing key %s, or it kept moving", backend.Quote(wanted.keys[0]))
		}
	}
}

func (s *session) computeOnce(ctx context.Context, wanted *wants, watch bool, meter backend.Meter, decide decide) error {
	defer s.unwatch()
	loads := []*unit{wanted.unit(wanted.keys, maxLoadBytes)}
	if !s.together(wanted.keys) {
		loads = nil
		for i := range wanted.keys {
			loads = append(loads, wanted.unit(wanted.keys[i:i+1], maxLoadBytes))
		}
	}
	loads[0].watch = watch
	if err := s.doAll(ctx, loads...); err != nil {
		return err
	}
	copied, err := newScratch(ctx, loads, wanted)
	if err != nil {
		return err
	}
	defer copied.Close()
	write, err := decide(copied, meter)
	if err != nil {
		return err
	}
	if len(write.commands) == 0 {
		// A write that found nothing to change is still acknowledged only once what it saw is confirmed.
		loads[0].link.wrote = loads[0].link.wrote || write.writes
		return nil
	}
	write.after = loads[0]
	s.do(ctx, write)
	if write.err == nil && copied.diffed {
		if err := firstError(write.replies); err != nil {
			return outcomeUnknown("the backend refused part of the write: %v", err)
		}
	}
	return write.err
}

// repeatMeter charges a computation once, however often it is repeated.
type repeatMeter struct {
	backend.Meter
	used, taken int
}

// Arena gives none, since what each repeat took from it would add up.
func (*repeatMeter) Arena() *fastpb.Arena { return nil }

func (m *repeatMeter) Take(bytes int) error {
	if more := m.used + bytes - m.taken; more > 0 {
		if err := m.Meter.Take(more); err != nil {
			return err
		}
		m.taken += more
	}
	m.used += bytes
	return nil
}

// scratch is an engine that holds a copy of some keys, with its clock stopped at the moment of the copy.
type scratch struct {
	backend.Backend
	wanted *wants
	before map[string]*pb.DumpEntry
	// diffed says that changes was called, so that every command of the write must succeed.
	diffed bool
}

func newScratch(ctx context.Context, loads []*unit, wanted *wants) (*scratch, error) {
	s := &scratch{wanted: wanted, before: map[string]*pb.DumpEntry{}}
	var entries []*pb.DumpEntry
	var nowMs int64
	for _, load := range loads {
		if load.replies[0].IsNil() {
			return nil, errTooLargeToCompute
		}
		parts := elements(load.replies[0])
		nowMs = integer(parts[0])
		for i, key := range load.keys {
			entry, otherType := loadedEntry(key, parts[i+1])
			if entry != nil {
				s.before[key], entries = entry, append(entries, entry)
			} else if otherType != "" {
				return nil, backend.Errorf(pb.ErrorReason_ERROR_REASON_WRONG_TYPE, "key %s holds a %s", backend.Quote(key), otherType)
			}
		}
	}
	// The server still has these keys, so they must not expire here in their last millisecond.
	for _, entry := range entries {
		nowMs = min(nowMs, lastLiveMs(entry))
	}
	var err error
	s.Backend, err = openCopy(ctx, entries, nowMs)
	return s, err
}

// openCopy returns an engine that holds some keys, with its clock stopped.
func openCopy(ctx context.Context, entries []*pb.DumpEntry, nowMs int64) (backend.Backend, error) {
	store, err := engine.Open(engine.Options{
		MemoryOnly: true, MaxMemoryBytes: 4 * maxLoadBytes, Now: func() time.Time { return time.UnixMilli(nowMs) },
	})
	if err != nil {
		return nil, err
	}
	copied := local.New(store)
	if _, err := copied.Restore(ctx, entries); err != nil {
		return nil, errors.Join(err, copied.Close())
	}
	return copied, nil
}

var errTooLargeToCompute = backend.Errorf(pb.ErrorReason_ERROR_REASON_LIMIT_EXCEEDED,
	"on this backend the operation is computed in the front, which takes up to %d MiB of values", maxLoadBytes>>20)

// lastLiveMs is the last time at which all of an entry exists.
func lastLiveMs(entry *pb.DumpEntry) int64 {
	last := int64(backend.MaxDeadlineMs)
	if entry.DeadlineMs != 0 {
		last = entry.DeadlineMs - 1
	}
	for _, field := range entry.GetHash().GetFields() {
		if field.DeadlineMs != 0 {
			last = min(last, field.DeadlineMs-1)
		}
	}
	return last
}

// changes returns the unit that makes the server's keys what the copies have become.
func (s *scratch) changes(ctx context.Context) (*unit, error) {
	s.diffed = true
	write := &unit{keys: s.wanted.keys}
	write.writes = slices.ContainsFunc(write.keys, func(key string) bool { return s.wanted.byKey[key].written })
	if !write.writes {
		return write, nil
	}
	after := map[string]*pb.DumpEntry{}
	err := s.Dump(ctx, &pb.DumpRequest{}, func(page *pb.DumpResponse) error {
		if omitted := page.GetOmitted(); len(omitted) > 0 { // which must not be taken for deleted
			return backend.Errorf(pb.ErrorReason_ERROR_REASON_UNSUPPORTED, "key %s: %s", backend.Quote(string(omitted[0].Key)), omitted[0].Reason)
		}
		for _, piece := range page.GetEntries() {
			if key := string(piece.Key); s.wanted.byKey[key].written {
				after[key] = joinPieces(after[key], piece)
			}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	total := 0
	for _, key := range write.keys {
		if !s.wanted.byKey[key].written {
			continue
		}
		commands, err := difference(ctx, key, s.before[key], after[key])
		if err != nil {
			return nil, err
		}
		if total += sizeOf(commands); total > maxLoadBytes {
			return nil, errTooLargeToCompute
		}
		write.commands = append(write.commands, commands...)
	}
	return write, nil
}
