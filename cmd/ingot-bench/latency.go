package main

import (
	"cmp"
	"math"
	"path/filepath"
	"slices"
	"strconv"
	"sync"
	"time"

	"google.golang.org/protobuf/types/known/timestamppb"

	pb "github.com/ingotdb/ingot/gen/ingot/v1"
)

func init() {
	register("latency/import/narrow", func(b *bench) { benchImportLatency(b, b.sized(narrow)) })
	register("latency/import/features", func(b *bench) { benchImportLatency(b, b.sized(features)) })
	register("latency/snapshot", benchSnapshotLatency)
	register("latency/expiry", benchMassExpiry)
}

const (
	probeKeys     = 1000
	probeInterval = time.Millisecond
	// maxProbesInFlight bounds the calls that pile up behind a stalled server.
	maxProbesInFlight = 2000
)

// storeProbeKeys stores a few strings beside the load, and gives the calls that read them.
func (s *server) storeProbeKeys() []call {
	s.feed(probeKeys, pipelineDepth, func(i int) call { return setCall(tokenRow(i)) })
	return makeCalls(probeKeys, func(i int) call {
		key, _ := tokenRow(i)
		return getCall(key)
	})
}

// latencies are the milliseconds that calls took.
type latencies []float64

// probe starts a call every millisecond while during runs, taking the lists of calls in turn, and
// gives each list's latencies. A call does not wait for the one before, so a stall counts for as many
// calls as it would have hit.
func (s *server) probe(during func(), lists ...[]call) []latencies {
	do := make([]func(int), len(lists))
	for i, calls := range lists {
		do[i] = s.caller(calls)
	}
	var (
		mu       sync.Mutex
		took     = make([]latencies, len(lists))
		failure  error
		running  sync.WaitGroup
		inFlight = make(chan struct{}, maxProbesInFlight)
		stop     = make(chan struct{})
	)
	running.Go(func() {
		ticker := time.NewTicker(probeInterval)
		defer ticker.Stop()
		for n := 0; ; n++ {
			list, began := n%len(lists), time.Now()
			inFlight <- struct{}{}
			running.Go(func() {
				err := catch(func() { do[list](n / len(lists) % len(lists[list])) })
				elapsed := time.Since(began)
				<-inFlight
				mu.Lock()
				defer mu.Unlock()
				took[list], failure = append(took[list], milliseconds(elapsed)), cmp.Or(failure, err)
			})
			if n+1 < len(lists) {
				continue // Every list gets a sample, however soon during ends.
			}
			select {
			case <-ticker.C:
			case <-stop:
				return
			}
		}
	})
	err := catch(during)
	close(stop)
	running.Wait()
	check(cmp.Or(err, failure))
	return took
}

// A tailLines pair reports the 99th percentile, which has the target, and the slowest call.
type tailLines struct{ p99, worst *line }

func (b *bench) tailLines(kind string, limitMs float64) tailLines {
	return tailLines{b.line(kind+"-p99", "ms", below(limitMs)), b.line(kind+"-worst", "ms", noTarget)}
}

func (t tailLines) add(side string, took latencies) {
	slices.Sort(took)
	t.p99.add(side, took[int(math.Ceil(0.99*float64(len(took))))-1])
	t.worst.add(side, took[len(took)-1])
}

func benchImportLatency(b *bench, t table) {
	reads := b.tailLines("read", 5)
	b.alternate(func(side string) {
		s := b.start(side, forBulk)
		load := s.loader(t)
		reads.add(side, s.probe(load, s.storeProbeKeys())[0])
		expect("keys in "+side, s.keyCount(), t.rows+probeKeys)
	})
}

func (s *server) info() *pb.InfoResponse {
	return must(pb.NewAdminServiceClient(s.conn).Info(s.b.ctx, &pb.InfoRequest{}))
}

// waitFor polls until done holds or the time is up, and tells which.
func (b *bench) waitFor(limit time.Duration, done func() bool) bool {
	for end := time.Now().Add(limit); !done(); b.sleep(5 * time.Millisecond) {
		if time.Now().After(end) {
			return false
		}
	}
	return true
}

// benchSnapshotLatency reloads a table until the server takes a snapshot by itself, and probes from
// when the snapshot's file appears until Info counts it.
func benchSnapshotLatency(b *bench) {
	// A smaller table is not worth a snapshot, or has one that is over before it is seen.
	const minRows, maxLoads = 300_000, 8
	t := wide.slice(0, max(minRows, b.scaled(wide.rows)))
	reads, writes := b.tailLines("read", 5), b.tailLines("write", 20)
	increments := makeCalls(probeKeys, func(i int) call { return incrCall("counter:" + strconv.Itoa(i)) })
	b.repeat(func() {
		s := b.start(ingotSide, forBulk)
		gets := s.storeProbeKeys()
		s.load(t)
		for range maxLoads {
			s.load(t)
			taken := s.info().GetSnapshots()
			running := func() bool {
				// Beside the one being written there is the last one, if any.
				return len(must(filepath.Glob(filepath.Join(s.dir, "*.snapshot")))) > int(min(taken, 1))
			}
			finished := func() bool { return s.info().GetSnapshots() > taken }
			if !b.waitFor(3*time.Second, running) || finished() {
				continue
			}
			took := s.probe(func() { expect("a snapshot's end", b.waitFor(startTimeout, finished), true) }, gets, increments)
			reads.add(ingotSide, took[0])
			writes.add(ingotSide, took[1])
			return
		}
		failf("no snapshot was seen running after any of %d loads", maxLoads)
	})
}

// benchMassExpiry gives every row one deadline, probes until the sweep has removed them all, and then
// loads as many other keys.
func benchMassExpiry(b *bench) {
	t := b.sized(narrow)
	later := t.slice(t.rows, t.rows)
	reads, sweep := b.tailLines("read", 5), b.line("sweep", "s", noTarget)
	memory := b.line("memory-after-new-keys", bytesPerRow, atMost(1.3))
	messages, loadLater := t.columnMessages(), later.columnMessages()
	// The deadline is named before the load, and has to fall after it.
	allowed := time.Second/2 + time.Duration(t.rows)*time.Second/2_000_000
	attempt := func() (inTime bool) {
		s := b.start(ingotSide, forBulk)
		gets := s.storeProbeKeys()
		deadline := time.Now().Add(allowed)
		s.importRows(t, &pb.ImportOptions{KeyExpiry: &pb.Expiry{Kind: &pb.Expiry_At{At: timestamppb.New(deadline)}}}, messages)
		if s.keyCount() != t.rows+probeKeys || time.Until(deadline) < 0 {
			return false
		}
		memory.add("before they expired", s.residentBytes()/float64(t.rows))
		b.sleep(time.Until(deadline))
		// Info only counts, whereas DbSize would do the sweep's work.
		swept := func() bool { return s.info().GetKeys() == probeKeys }
		reads.add(ingotSide, s.probe(func() { expect("the sweep's end", b.waitFor(startTimeout, swept), true) }, gets)[0])
		sweep.add(ingotSide, time.Since(deadline).Seconds())
		s.importRows(later, nil, loadLater)
		memory.add(ingotSide, s.residentBytes()/float64(t.rows))
		expect("keys after the second load", s.keyCount(), later.rows+probeKeys)
		return true
	}
	b.repeat(func() {
		for inTime := false; !inTime; {
			if b.scope(func() { inTime = attempt() }); !inTime {
				if allowed *= 2; allowed > startTimeout {
					failf("the rows are not all there before their deadline")
				}
			}
		}
	})
}
