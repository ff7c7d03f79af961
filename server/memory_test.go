//go:build linux

package server_test

import (
	"context"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/encoding/gzip"
	"google.golang.org/protobuf/proto"

	pb "github.com/ingotdb/ingot/gen/ingot/v1"
	"github.com/ingotdb/ingot/server/ingottest"
)

var churnTime = flag.Duration("churn", 3*time.Second, "how long TestChurn runs")

const mib = 1 << 20

// memoryMiB reads VmRSS, the resident memory, or VmHWM, its peak.
func memoryMiB(process *ingottest.Process, figure string) int {
	status := must(os.ReadFile(fmt.Sprintf("/proc/%d/status", process.Pid())))
	return must(strconv.Atoi(string(regexp.MustCompile(figure + `:\s+(\d+) kB`).FindSubmatch(status)[1]))) >> 10
}

func expectPeakBelow(t *testing.T, process *ingottest.Process, limitMiB int) {
	t.Helper()
	peak := memoryMiB(process, "VmHWM")
	if t.Logf("resident memory peaked at %d MiB", peak); peak >= limitMiB {
		t.Errorf("that is not below %d MiB", limitMiB)
	}
}

func startWatched(t *testing.T, flags ...string) (*ingottest.Process, client) {
	process := ingottest.Start(t, append(flags, "--metrics-listen", "127.0.0.1:0")...)
	return process, dial(t, process.Addr)
}

func expectNothingInFlight(t *testing.T, process *ingottest.Process) {
	t.Helper()
	eventually(t, "nothing is in flight", func() bool { return metric(process, "ingot_in_flight_bytes") == 0 })
}

func inParallel(count int, work func()) {
	var group sync.WaitGroup
	for range count {
		group.Go(work)
	}
	group.Wait()
}

func TestImportingThreeTimesMaxMemory(t *testing.T) {
	const limitMiB, rowsPerMessage = 128, 8000
	process, c := startWatched(t, "--max-memory", fmt.Sprint(limitMiB, "MiB"))
	cell := strings.Repeat("v", 128)
	stream := c.open("ImportRows", prepareOne)
	for from := 0; from*len(cell) < 3*limitMiB*mib && stream.stream.SendMsg(numberedRows(from, rowsPerMessage, cell)) == nil; {
		from += rowsPerMessage
	}
	_, err := stream.finish()
	expectFailure(t, err, "OUT_OF_MEMORY", "got to row")
	expectPeakBelow(t, process, limitMiB*5/4+256)
	reached := summaryOf(err).GetNextRow()
	if reached*uint64(len(cell)) < limitMiB*mib/2 {
		t.Errorf("only %d rows fitted", reached)
	}
	c.expectHash(fmt.Sprint("k", reached-1), "f="+cell)

	large := `{"key":"large","value":{"text":"` + strings.Repeat("v", 8*mib) + `"}}`
	expectFailure(t, c.try("Set", large), "OUT_OF_MEMORY", "")
	c.do("DeleteMatching", `{"pattern":"k*[0-4]"}`)
	eventually(t, "writes work again", func() bool { return c.try("Set", large) == nil })
	expectNothingInFlight(t, process)
}

func TestManyLargeMessagesAtOnce(t *testing.T) {
	const callers, size = 24, 24 * mib // 576 MiB in each direction
	process, c := startWatched(t, "--memory-only")
	request := raw(must(proto.Marshal(&pb.DelExRequest{
		Key: new("absent"), Condition: &pb.DelExRequest_IfEqual{IfEqual: &pb.Value{Kind: &pb.Value_Binary{Binary: make([]byte, size)}}},
	})))
	inParallel(callers, func() {
		if err := c.try("DelEx", request); err != nil {
			t.Error(err)
		}
	})
	expectPeakBelow(t, process, 450)

	c.do("SetBit", fmt.Sprintf(`{"key":"sparse","offset":%d,"value":true}`, 8*size-1))
	inParallel(callers, func() {
		if replies, err := c.open("Get", `{"key":"sparse","binary":true}`).finish(); err != nil || len(replies[0].(*pb.GetResponse).Value.GetBinary()) != size {
			t.Errorf("the reply is not whole: %v", err)
		}
	})
	expectPeakBelow(t, process, 700)
	expectNothingInFlight(t, process)
	eventually(t, "the memory is given back", func() bool { return memoryMiB(process, "VmRSS") < 64 })
}

func TestCompressedRequests(t *testing.T) {
	process, _ := startWatched(t, "--memory-only")
	c := dial(t, process.Addr, grpc.WithDefaultCallOptions(grpc.UseCompressor(gzip.Name)))
	c.do("ImportRows", prepareOne, numberedRows(0, 10_000, "value"))
	c.expectHash("k9999", "f=value")
	expectFailure(t, c.try("Set", make(raw, 64*mib+1)), "LIMIT_EXCEEDED", "decompresses to more")
	expectPeakBelow(t, process, 300)
	expectNothingInFlight(t, process)
}

func TestACallerThatNeverReadsStallsNobody(t *testing.T) {
	t.Parallel()
	const size = 16 * mib
	process, c := startWatched(t, "--memory-only")
	c.do("SetBit", fmt.Sprintf(`{"key":"sparse","offset":%d,"value":true}`, 8*size-1))
	deaf := dial(t, process.Addr)
	for range 60 {
		_ = deaf.open("Get", `{"key":"sparse","binary":true}`).stream.CloseSend()
	}
	eventually(t, "its replies fill the budget", func() bool { return metric(process, "ingot_in_flight_bytes") > 224*mib })
	c.expect("BitCount", `{"key":"sparse"}`, `{"count":1}`)
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	c.ctx = ctx
	if got := len(c.do("Get", `{"key":"sparse","binary":true}`).(*pb.GetResponse).Value.GetBinary()); got != size {
		t.Errorf("got %d bytes", got)
	}
	eventually(t, "the log names the caller", func() bool { return strings.Contains(process.Log(), "disconnecting a caller that stalled") })
	expectPeakBelow(t, process, 750)
}

func TestAPipelineThatNeverReadsIsHeldBack(t *testing.T) {
	t.Parallel()
	process, c := startWatched(t, "--memory-only")
	c.do("Set", `{"key":"k","value":{"text":"`+strings.Repeat("v", 20_000)+`"}}`)
	deaf := dial(t, process.Addr)
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Second)
	defer cancel()
	deaf.ctx = ctx
	stream, request, sent := deaf.open("Pipeline").stream, parse(&pb.PipelineRequest{}, `{"operations":[{"get":{"key":"k"}}]}`), 0
	for sent < 1_000_000 && stream.SendMsg(request) == nil {
		sent++
	}
	if sent < 1000 || sent == 1_000_000 {
		t.Errorf("the server took %d messages", sent)
	}
	expectPeakBelow(t, process, 150)
	c.expect("StrLen", `{"key":"k"}`, `{"length":20000}`)
}

// churn rewrites a fixed set of keys with values of mixed sizes, through every kind of call.
func churn(t *testing.T, addr string, random *rand.Rand) {
	c := dial(t, addr)
	defer c.conn.Close()
	text := func() string { return strings.Repeat("v", 1<<random.IntN(17)+random.IntN(100)) }
	batch := &pb.BatchRequest{}
	for range 20 {
		key := random.IntN(500)
		batch.Operations = append(batch.Operations, parse(&pb.Operation{}, []string{
			fmt.Sprintf(`{"set":{"key":"s%d","value":{"text":"%s"}}}`, key, text()),
			fmt.Sprintf(`{"set":{"key":"brief%d","value":{"text":"%s"},"expiry":{"ttl":"0.2s"}}}`, random.Int(), text()),
			fmt.Sprintf(`{"hSet":{"key":"h%d","fields":[{"name":"f%d","text":"%s"}]}}`, key%50, random.IntN(10), text()),
			fmt.Sprintf(`{"setBit":{"key":"b%d","offset":%d,"value":true}}`, key%50, random.Uint32()),
			fmt.Sprintf(`{"delKeys":{"keys":["s%d","h%d","b%d"]}}`, key, key, key),
		}[random.IntN(5)]))
	}
	results := slices.Concat(c.do("Batch", batch).(*pb.BatchResponse).Results,
		c.do("Pipeline", &pb.PipelineRequest{Operations: batch.Operations[:5]}).(*pb.PipelineResponse).Results)
	for _, result := range results {
		if result.GetError() != nil {
			t.Fatal(result)
		}
	}
	c.do("ImportRows", fmt.Sprintf(`{"options":{"importId":"job","restart":true},"prepare":{"fields":["f%d"]}}`, random.Int()),
		numberedRows(random.IntN(10)*1000, 1000, strings.Repeat("v", 1<<random.IntN(10))))
	// Callers that leave in the middle.
	must(c.open("StreamRows", prepareOne, numberedRows(0, 10, "v")).receive())
	must(c.open("ExportRows", `{}`).closeAndReceive())
}

func (r rpc) closeAndReceive() (proto.Message, error) {
	_ = r.stream.CloseSend()
	return r.receive()
}

// Each figure saws up and down with snapshots and collections, so the peaks of two stretches are compared.
func TestChurn(t *testing.T) {
	t.Parallel()
	process, _ := startWatched(t)
	random := rand.New(rand.NewPCG(1, 2))
	idleGoroutines := metric(process, "go_goroutines")
	figures := []string{"process_resident_memory_bytes", "ingot_memory_bytes", "ingot_disk_bytes", "ingot_field_sets"}
	var peaks [3][4]float64
	rounds := 0
	for third := range peaks {
		for end := time.Now().Add(*churnTime / 3); time.Now().Before(end); time.Sleep(100 * time.Millisecond) {
			churn(t, process.Addr, random)
			rounds++
			for i, name := range figures {
				peaks[third][i] = max(peaks[third][i], metric(process, name))
			}
		}
	}
	t.Logf("%d rounds, %v snapshots", rounds, metric(process, "ingot_snapshots_total"))
	for i, name := range figures {
		t.Logf("%s peaked at %.0f, %.0f and %.0f", name, peaks[0][i], peaks[1][i], peaks[2][i])
		// A short run is still filling its keys, and takes too few snapshots.
		if *churnTime >= 6*time.Minute && peaks[2][i] > 1.25*peaks[1][i] {
			t.Errorf("%s grows", name)
		}
	}
	eventually(t, "the goroutines have ended", func() bool { return metric(process, "go_goroutines") <= idleGoroutines+2 })
	expectNothingInFlight(t, process)
	expectPeakBelow(t, process, 256)
}
