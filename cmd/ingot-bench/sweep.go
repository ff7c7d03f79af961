package main

import (
	"maps"
	"strconv"
	"strings"
	"time"

	"github.com/RoaringBitmap/roaring/v2"

	pb "github.com/ingotdb/ingot/gen/ingot/v1"
)

// The sweep times each data RPC through Pipeline, Batch and unary calls beside the peers' command, on
// small and large values, with both sides durable. It is there to find the worst ratio, so each
// figure is brief. sweepcases.go has its table.

const sweepWindow = 100 * time.Millisecond

// A size is how large the stored values and the requests are.
type size struct {
	name  string
	keys  int
	depth int
	// fields is every field of a stored hash, and some is those that a call on several names.
	fields, some []string
	// text and bitmap are the stored strings, and otherText is as long as text.
	text, otherText, bitmap string
	// roaring is as many bits as bitmap has, in the portable Roaring format.
	roaring []byte
}

func newSize(name string, keys, depth, fields, some, textBytes int) *size {
	z := &size{name: name, keys: keys, depth: depth, fields: numberedNames("field", fields)}
	z.some = z.fields[:some]
	z.text, z.otherText = randomText(1, textBytes), randomText(2, textBytes)
	words := randomBits(0, textBytes/8, 4)
	z.bitmap, z.roaring = wordBytes(words), must(roaring.FromDense(words, false).ToBytes())
	return z
}

func randomText(seed, length int) string {
	return string((&row{rng: seeded(seed)}).random(alphanumerics, length).data)
}

// An input is what call number i of a case works on.
type input struct {
	*size
	i   int
	key string
	// field and bit move on each time that the calls come back to a key.
	field string
	bit   uint64
}

func (z *size) input(i int) input {
	round := i / z.keys
	return input{size: z, i: i, key: z.keyAt(i), field: z.fields[round%len(z.fields)], bit: uint64((i + 1021*round) % (8 * len(z.bitmap)))}
}

func (z *size) keyAt(i int) string { return "key:" + strconv.Itoa(i%z.keys) }

// someKeys gives the keys of a call on several.
func (in input) someKeys() []string {
	keys := make([]string, min(len(in.some), 8))
	for j := range keys {
		keys[j] = in.keyAt(in.i*len(keys) + j)
	}
	return keys
}

// A sweepCase is one RPC. A call with no command has no counterpart, and is timed on Ingot alone.
type sweepCase struct {
	// fixture stores what the key holds before the calls.
	fixture func(input) call
	traits  trait
	call    func(input) call
}

type trait int

const (
	// writes has the fixture stored again before each pass, so that no call is a no-op.
	writes trait = 1 << iota
	// whole marks a cost that grows with the value, so large values get fewer calls.
	whole
	smallOnly
	unordered
	unpredictable
)

func init() {
	sizes := []*size{newSize("small", 8192, pipelineDepth, 8, 3, 32), newSize("large", 128, 4, 1000, 100, 64<<10)}
	for _, c := range sweepCases {
		request := c.call(sizes[0].input(0)).request.ProtoReflect().Descriptor().Name()
		for _, z := range sizes {
			if z == sizes[0] || c.traits&smallOnly == 0 {
				register("sweep/"+strings.TrimSuffix(string(request), "Request")+"/"+z.name, func(b *bench) { benchSweep(b, c, *z) })
			}
		}
	}
}

func benchSweep(b *bench, c sweepCase, z size) {
	const pointCalls, unaryCalls = 8192, 1024
	z.keys = max(16, b.scaled(z.keys))
	count, depth := max(z.keys, b.scaled(pointCalls)), pipelineDepth
	if c.traits&whole != 0 {
		count, depth = z.keys, z.depth
	}
	calls := makeCalls(count, func(i int) call { return c.call(z.input(i)) })
	few := calls[:min(count, unaryCalls)]

	servers := b.startAll(forWrites)
	maps.DeleteFunc(servers, func(_ string, s *server) bool { return s.isPeer() && !s.knows(calls[0].command) })
	fixtures := makeCalls(z.keys, func(i int) call { return c.fixture(z.input(i)) })
	deletes := makeCalls(z.keys, func(i int) call { return delCall([]string{z.keyAt(i), z.input(i).destination()}) })
	resets := map[string]func(){}
	for side, s := range servers {
		remove, store := s.batched(deletes, pipelineDepth), s.batched(fixtures, z.depth)
		store()
		if c.traits&writes != 0 {
			resets[side] = func() { remove(); store() }
		}
	}
	switch {
	case c.traits&unpredictable != 0:
		agree(servers, calls, nonEmpty)
	case c.traits&unordered != 0:
		agree(servers, calls, anyOrder)
	default:
		agree(servers, calls, identical)
	}

	pipeline, batch := b.line("pipeline", opsPerSecond, atLeast(1)), b.line("batch", opsPerSecond, atLeast(1))
	unary := b.line("unary", opsPerSecond, noTarget)
	b.alternate(func(side string) {
		s := servers[side]
		if s == nil {
			return
		}
		rate := b.rate(sweepWindow, count, resets[side], s.pipelined(calls, depth))
		pipeline.add(side, rate)
		if !s.isPeer() {
			rate = b.rate(sweepWindow, count, resets[side], s.batched(calls, depth))
		}
		batch.add(side, rate)
		unary.add(side, b.rate(sweepWindow/2, len(few), resets[side], s.unary(few, callers)))
	})
}

func (in input) destination() string { return "to:" + in.key }

func delCall(keys []string) call {
	return pair(&pb.DelRequest{Keys: keys}, append([]string{"DEL"}, keys...)...)
}

// knows tells whether a peer has a command.
func (s *server) knows(command []string) bool {
	if len(command) == 0 {
		return false
	}
	reply := s.do("COMMAND", "INFO", command[0])
	return !must(reply.ToArray())[0].IsNil()
}
