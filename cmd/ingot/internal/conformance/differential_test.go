package conformance

import (
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"github.com/ingotdb/ingot/cmd/ingot/internal/shell"
	pb "github.com/ingotdb/ingot/gen/ingot/v1"
	"github.com/ingotdb/ingot/server/valkey/valkeytest"
)

var (
	commandCount = flag.Int("commands", 30_000, "how many commands the differential case sends")
	seed         = flag.Uint64("seed", 1, "the seed of the random cases")
)

func init() { goCases["differential"] = runDifferential }

// differential sends the same commands to Ingot and to Redis, and stops at the first difference.
type differential struct {
	*store
	g     *generator
	redis *redisConn

	sent    int
	history []command // the latest commands, to explain a difference
	// Each key's encoding when it was last inspected, and how often each encoding, each change of
	// encoding and each kind of round was seen.
	encodings map[string]string
	seen      map[string]int
}

func runDifferential(s *store) {
	d := &differential{
		store: s, g: &generator{Rand: rand.New(rand.NewPCG(*seed, 0))}, redis: dialRedis(s.T),
		encodings: map[string]string{}, seen: map[string]int{},
	}
	restartEvery := min(*commandCount/5, 20_000)
	for restarts := 0; d.sent < *commandCount; {
		d.round()
		if d.sent > (restarts+1)*restartEvery {
			if restarts++; restarts%5 == 2 && d.target.embedded {
				d.provokeSnapshot()
				d.compare("batch", d.viaBatch, d.generate(400))
			}
			d.lapse(func() { d.restart(restarts%3 != 0) })
			d.seen["restart"]++
			d.compareEverything()
		}
	}
	d.compareEverything()
	for _, what := range slices.Sorted(maps.Keys(d.seen)) {
		d.Logf("%8d %s", d.seen[what], what)
	}
	d.Logf("%8d commands with no difference", d.sent)
	if d.target.embedded {
		for _, encoding := range []string{
			"row by HSET", "row by import", "packed", "table", "inline", "chunked",
			"row to table", "packed to table", "packed to row", "inline to chunked", "chunked to inline",
		} {
			if d.seen[encoding] == 0 {
				d.Errorf("the run never saw %q", encoding)
			}
		}
	}
}

func (d *differential) round() {
	switch n := d.g.IntN(100); {
	case n < 25:
		d.compare("batch", d.viaBatch, d.generate(400))
	case n < 45:
		d.compare("pipeline", d.viaPipeline, d.generate(400))
	case n < 58:
		d.compare("transaction", d.viaTransaction, d.generate(30))
	case n < 63:
		d.compareUnary(d.generate(20)...)
	case n < 80:
		d.importRows()
	case n < 86:
		d.lapse(func() {})
	case n < 90:
		d.buildHashes()
	case n < 94:
		d.subsequence()
	case n < 99:
		d.compareEverything()
	default:
		d.compareUnary(plain("FLUSHALL"))
	}
}

func plain(words ...string) command { return command{words: words} }

func (d *differential) generate(most int) []command {
	commands := make([]command, 1+d.g.IntN(most))
	for i := range commands {
		commands[i] = d.g.next()
	}
	return commands
}

// transport runs operations in order and gives their results.
type transport func([]*pb.Operation) []*pb.Result

// compare runs commands on both sides. On Ingot, an inspection follows each.
func (d *differential) compare(kind string, run transport, commands []command) {
	d.seen[kind]++
	calls, refusals := make([]shell.Call, len(commands)), make([]shell.Refusal, len(commands))
	lines := make([][]string, len(commands))
	var operations []*pb.Operation
	for i, c := range commands {
		lines[i] = c.words
		if calls[i], refusals[i] = shell.Translate(c.words); refusals[i] == "" {
			if operations = append(operations, calls[i].Operation); d.inspects(c) {
				operations = append(operations, operation("OBJECT", "ENCODING", c.words[1]))
			}
		}
	}
	d.redis.send(lines...)
	var results []*pb.Result
	if operations != nil {
		results = run(operations)
	}
	d.equal("number of results", len(results), len(operations))
	for i, c := range commands {
		if refusals[i] != "" {
			d.judge(kind, c, refusals[i], d.redis.receive())
			continue
		}
		d.judge(kind, c, calls[i].Reply(results[0]), d.redis.receive())
		if results = results[1:]; d.inspects(c) {
			d.noteEncoding(c.words[1], results[0].GetInspect().GetEncoding(), c.words[0])
			results = results[1:]
		}
	}
}

func (d *differential) inspects(c command) bool {
	return d.target.embedded && slices.Contains(allKeys, c.words[1])
}

func (d *differential) noteEncoding(key, encoding, cause string) {
	before := d.encodings[key]
	if d.encodings[key] = encoding; encoding == before || encoding == "" {
		return
	}
	d.seen[encoding]++
	if before != "" {
		d.seen[before+" to "+encoding]++
	} else if encoding == "row" && (cause == "HSET" || cause == "import") {
		d.seen["row by "+cause]++
	}
}

// compareUnary goes through a session, as `ingot shell` does.
func (d *differential) compareUnary(commands ...command) {
	session := shell.NewSession(d.conn)
	for _, c := range commands {
		d.seen["unary"]++
		got, err := session.Do(d.Context(), c.words)
		d.check(err)
		d.judge("unary", c, got, d.redis.do(c.words...))
	}
}

func (d *differential) judge(kind string, c command, got, want shell.Reply) {
	if !sameReply(c, got, want) {
		d.Fatalf("seed %d, command %d, %s:\n%s\nIngot: %.600v\nRedis: %.600v\nEarlier on its keys, latest first:\n%s",
			*seed, d.sent, kind, abridge(c.words), got, want, d.earlier(c))
	}
	if _, refused := want.(shell.Refusal); refused {
		d.seen["refused by both"]++
	}
	d.remember(c)
}

func (d *differential) remember(c command) {
	const kept = 5000
	d.sent++
	// What moves a whole value to a key that is not inspected is no change of encoding.
	if slices.Contains([]string{"COPY", "RENAME", "RENAMENX", "BITOP", "FLUSHALL"}, c.words[0]) {
		maps.DeleteFunc(d.encodings, func(key, _ string) bool { return len(c.words) == 1 || slices.Contains(c.words, key) })
	}
	if d.history = append(d.history, c); len(d.history) == 2*kept {
		d.history = slices.Delete(d.history, 0, kept)
	}
}

func (d *differential) earlier(c command) string {
	var lines []string
	for _, past := range slices.Backward(d.history) {
		shared := func(key string) bool { return slices.Contains(c.words, key) && slices.Contains(past.words, key) }
		if len(lines) < 25 && slices.ContainsFunc(allKeys, shared) {
			lines = append(lines, abridge(past.words))
		}
	}
	return strings.Join(lines, "\n")
}

func abridge(words []string) string { return fmt.Sprintf("%.300s", fmt.Sprintf("%.30q", words)) }

func (d *differential) viaBatch(operations []*pb.Operation) []*pb.Result {
	response, err := d.batches.Batch(d.Context(), &pb.BatchRequest{Operations: operations})
	d.check(err)
	return response.GetResults()
}

// viaTransaction falls back on a batch when a malformed operation has the whole transaction refused.
func (d *differential) viaTransaction(operations []*pb.Operation) []*pb.Result {
	response, err := d.batches.Transaction(d.Context(), &pb.TransactionRequest{OnSuccess: operations})
	if shell.Failure(err) != nil {
		d.seen["transaction refused"]++
		return d.viaBatch(operations)
	}
	d.check(err)
	return response.GetResults()
}

// viaPipeline sends every message before it reads a reply.
func (d *differential) viaPipeline(operations []*pb.Operation) []*pb.Result {
	var requests []*pb.PipelineRequest
	for part := range slices.Chunk(operations, 1+d.g.IntN(40)) {
		requests = append(requests, &pb.PipelineRequest{Id: uint64(len(requests)), Operations: part})
	}
	var results []*pb.Result
	for _, response := range d.pipeline(requests) {
		results = append(results, response.GetResults()...)
	}
	return results
}

// lapse lets some keys and fields really expire, while meanwhile runs.
func (d *differential) lapse(meanwhile func()) {
	const ttl = 20 * time.Millisecond
	var commands []command
	var reads [][]string
	for _, i := range d.g.Perm(len(allKeys))[:4] { // no key twice: the first deadline might pass in between
		key, ms := allKeys[i], fmt.Sprint(ttl.Milliseconds())
		fields := []string{d.g.field(), d.g.field()}
		if d.g.oneIn(3) {
			fields = d.g.shape()
		}
		fields = slices.Compact(slices.Sorted(slices.Values(fields)))
		if reads = append(reads, append([]string{"HMGET", key}, fields...)); d.g.oneIn(3) {
			commands = append(commands, plain("PEXPIRE", key, ms))
		} else {
			commands = append(commands, plain(append([]string{"HPEXPIRE", key, ms, "FIELDS", fmt.Sprint(len(fields))}, fields...)...))
		}
	}
	d.compare("lapse", d.viaBatch, commands)
	passed := time.After(ttl + 2*time.Millisecond)
	meanwhile()
	<-passed
	// Redis goes on counting an expired field until something reads it. Ingot's engine gets no such help.
	for _, read := range reads {
		d.redis.do(read...)
		if d.target.expiryLags {
			d.awaitSweep(read[1])
		}
	}
}

// provokeSnapshot fills the log with garbage until the engine takes a snapshot, so that the next start
// loads one. The commands alone write too little.
func (d *differential) provokeSnapshot() {
	snapshots := func() int64 {
		info, err := pb.NewAdminServiceClient(d.conn).Info(d.Context(), &pb.InfoRequest{})
		d.check(err)
		return info.GetSnapshots()
	}
	before := snapshots()
	d.do("SET", "garbage", strings.Repeat("garbage ", 1<<20))
	d.do("DEL", "garbage")
	for deadline := time.Now().Add(time.Minute); snapshots() == before; time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			d.Fatal("the engine took no snapshot")
		}
	}
	d.seen["restart from a snapshot"]++
}

// awaitSweep waits until a key counts only the fields that it lists.
func (d *differential) awaitSweep(key string) {
	d.check(valkeytest.Eventually(func() error {
		results := d.viaTransaction([]*pb.Operation{operation("HLEN", key), operation("HKEYS", key)})
		if int(results[0].GetHLen().GetCount()) != len(results[1].GetHKeys().GetFields()) {
			return fmt.Errorf("%s still counts expired fields", key)
		}
		return nil
	}))
}

// buildHashes makes enough new hashes of one shape for them to share a field-set.
func (d *differential) buildHashes() {
	var commands []command
	fields := d.g.shape()
	for _, key := range hashKeys[d.g.IntN(4):] {
		words := []string{"HSET", key}
		for _, field := range fields {
			words = append(words, field, d.g.value())
		}
		commands = append(commands, plain("DEL", key), plain(words...))
	}
	d.compare("batch", d.viaBatch, commands)
}

// subsequence has keys of its own, since LCS of the long values would take minutes.
func (d *differential) subsequence() {
	text := func() string {
		letters := make([]byte, d.g.IntN(40))
		for i := range letters {
			letters[i] = pick[byte](d.g, 'a', 'b', 'c', 0xff)
		}
		return string(letters)
	}
	commands := []command{plain("MSET", "{d}left", text(), "{d}right", text())}
	for _, options := range []string{"", "LEN", "IDX", "IDX MINMATCHLEN 2 WITHMATCHLEN"} {
		commands = append(commands, plain(strings.Fields("LCS {d}left {d}right "+options)...))
	}
	d.compare("batch", d.viaBatch, commands)
}

// compareEverything reads every value and deadline.
func (d *differential) compareEverything() {
	fields := slices.Concat(shapes[0], shapes[1], manyFields)
	var commands []command
	for _, key := range allKeys {
		commands = append(commands, plain("GET", key), plain("HGETALL", key), plain("PEXPIRETIME", key),
			plain(append([]string{"HPEXPIRETIME", key, "FIELDS", fmt.Sprint(len(fields))}, fields...)...))
	}
	d.compare("full comparison", d.viaBatch, commands)
	d.compareUnary(plain("KEYS", pick(d.g, "*", "*hash:?", "*[0-2]")), plain("DBSIZE"), plain("RANDOMKEY"))
}
