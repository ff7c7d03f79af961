//go:build unix

package valkey_test

import (
	"errors"
	"flag"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	valkeygo "github.com/valkey-io/valkey-go"
	"golang.org/x/sync/errgroup"

	ingot "github.com/ingotdb/ingot/clients/go"
	"github.com/ingotdb/ingot/server/valkey/valkeytest"
)

var importRows = flag.Int("rows", 20_000, "how many rows to import through each fault")

const tags = 6

// rowKey gives some keys two neighbouring rows and some two distant ones, so that order matters, and
// crowds some into a few slots, so that moving those takes a while.
func rowKey(stream, row, rows int) string {
	id := row % (rows * 9 / 10)
	if id%8 == 1 {
		id--
	}
	if id%16 == 0 {
		return fmt.Sprintf("{%d}:%d:%d", id/16%tags, stream, id)
	}
	return fmt.Sprintf("user:%d:%d", stream, id)
}

// faultyImport is two streams, each starting on its own front and moving to the other when it fails.
type faultyImport struct {
	cluster       *valkeytest.Cluster
	fronts        [2]*front
	rows          int
	interruptions atomic.Int64
	// underWay is done when each stream has made a quarter of its rows durable. They go on when the
	// fault closes proceed, and neither finishes before faultOver is closed.
	underWay           sync.WaitGroup
	proceed, faultOver chan struct{}
}

func importThrough(t *testing.T, fault func(*faultyImport)) *faultyImport {
	t.Parallel()
	im := &faultyImport{rows: *importRows / 2, proceed: make(chan struct{}), faultOver: make(chan struct{})}
	im.cluster = valkeytest.StartCluster(t, valkeytest.Valkey, "--cluster-node-timeout", "3000", "--appendonly", "yes", "--appendfsync", "always")
	im.fronts = [2]*front{serve(t, "--backend", im.cluster.URL()), serve(t, "--backend", im.cluster.URL())}
	var streams errgroup.Group
	im.underWay.Add(2)
	for stream := range 2 {
		streams.Go(func() error { return im.runStream(t, stream) })
	}
	im.underWay.Wait()
	fault(im)
	close(im.faultOver)
	check(t, streams.Wait())
	t.Logf("%d rows, %d interruptions", 2*im.rows, im.interruptions.Load())
	im.verify(t)
	return im
}

func (im *faultyImport) runStream(t *testing.T, stream int) error {
	underWay := sync.OnceFunc(im.underWay.Done)
	defer underWay()
	id := "stream-" + strconv.Itoa(stream)
	var durable uint64
	var errs []error
	for attempt := range 30 {
		// Starting at the last acknowledged row leaves a gap, which is refused, if progress was lost.
		importer, err := im.fronts[(stream+attempt)%2].client.NewImporter(t.Context(), ingot.ImportOptions{
			Fields: []string{"row", "name"}, ID: id, Resume: true, FirstRow: durable, ReconnectFor: time.Millisecond,
			OnReconnect: func(error) { im.interruptions.Add(1) },
		})
		if err == nil {
			for row := int(durable); row < im.rows && err == nil; row++ {
				switch row {
				case im.rows / 4:
					if err = importer.Flush(t.Context()); err == nil {
						underWay()
						<-im.proceed
					}
				case im.rows * 9 / 10:
					<-im.faultOver
				}
				err = errors.Join(err, importer.Add(rowKey(stream, row, im.rows), strconv.Itoa(row), "name of "+id))
			}
			var summary ingot.ImportSummary
			if summary, err = importer.Close(); err == nil {
				if summary.Written != uint64(im.rows) || summary.NextRow != uint64(im.rows) {
					return fmt.Errorf("%s of %d rows ended with %+v", id, im.rows, summary)
				}
				return nil
			}
			durable = max(durable, summary.NextRow)
		}
		t.Logf("%s stopped at row %d: %v", id, durable, err)
		errs = append(errs, err)
		time.Sleep(200 * time.Millisecond)
	}
	return errors.Join(errs...)
}

// verify reads every key with the cluster's own client.
func (im *faultyImport) verify(t *testing.T) {
	want := map[string]map[string]string{}
	for stream := range 2 {
		for row := range im.rows {
			want[rowKey(stream, row, im.rows)] = map[string]string{"row": strconv.Itoa(row), "name": "name of stream-" + strconv.Itoa(stream)}
		}
	}
	client, err := valkeygo.NewClient(valkeygo.ClientOption{InitAddress: im.cluster.Addrs(), DisableCache: true})
	check(t, err)
	defer client.Close()
	for keys := range slices.Chunk(slices.Collect(maps.Keys(want)), 10_000) {
		var commands []valkeygo.Completed
		for _, key := range keys {
			commands = append(commands, client.B().Hgetall().Key(key).Build())
		}
		for i, result := range client.DoMulti(t.Context(), commands...) {
			if got, err := result.AsStrMap(); err != nil || !maps.Equal(got, want[keys[i]]) {
				t.Fatalf("%s holds %v (%v), want %v", keys[i], got, err, want[keys[i]])
			}
		}
	}
	im.fronts[1].expect(t, `{"dbSize":{}}`, fmt.Sprintf(`{"dbSize":{"count":%d}}`, len(want)))
}

// proceedUntilWritten lets the streams go on, and returns once a node has taken some of their rows.
func (im *faultyImport) proceedUntilWritten(t *testing.T, node *valkeytest.Node) {
	size := func() int64 { return must(node.Do("DBSIZE").AsInt64()) }
	before := size()
	close(im.proceed)
	check(t, valkeytest.Eventually(func() error {
		if size() == before {
			return errors.New("no rows arrive")
		}
		return nil
	}))
}

func TestImportOutlivesAPrimary(t *testing.T) {
	// The victim holds the imports' progress, and dies with rows that its replica never gets.
	victim := valkeytest.FirstOwner("\xffingot:imports")
	im := importThrough(t, func(im *faultyImport) {
		primary, replica := im.cluster.Primaries[victim], im.cluster.Replicas[victim]
		check(t, syscall.Kill(replica.Pid(), syscall.SIGSTOP))
		check(t, primary.Do("CLIENT", "KILL", "TYPE", "replica").Error())
		im.proceedUntilWritten(t, primary)
		primary.Kill()
		check(t, syscall.Kill(replica.Pid(), syscall.SIGCONT))
	})
	if im.interruptions.Load() == 0 {
		t.Error("no stream was interrupted")
	}
}

func TestImportOutlivesAFront(t *testing.T) {
	im := importThrough(t, func(im *faultyImport) {
		im.proceedUntilWritten(t, im.cluster.Primaries[0])
		im.fronts[0].Kill()
	})
	if im.interruptions.Load() == 0 {
		t.Error("no stream was interrupted")
	}
}

func TestImportFollowsMigratingSlots(t *testing.T) {
	im := importThrough(t, func(im *faultyImport) {
		each := func(move func(slot int, from, to *valkeytest.Node) error) {
			for tag := range tags {
				key := strconv.Itoa(tag)
				owner := valkeytest.FirstOwner(key)
				check(t, move(valkeytest.Slot(key), im.cluster.Primaries[owner], im.cluster.Primaries[(owner+1)%3]))
			}
		}
		each(im.cluster.BeginMove)
		close(im.proceed)
		check(t, valkeytest.Eventually(func() error { return sawError(im.cluster, "ASK") }))
		each(im.cluster.FinishMove)
	})
	if n := im.interruptions.Load(); n != 0 {
		t.Errorf("%d interruptions, where redirects should go unnoticed", n)
	}
}
