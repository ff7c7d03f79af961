package main

import (
	"archive/zip"
	"encoding/binary"
	"fmt"
	"io/fs"
	"math/bits"
	"slices"
	"strconv"
	"strings"
	"time"

	pb "github.com/ingotdb/ingot/gen/ingot/v1"
)

const bitmapBits = 100_000_000

func init() {
	for _, halvings := range []int{1, 4, 6, 10} {
		register(fmt.Sprintf("bitmap/1-in-%d", 1<<halvings), func(b *bench) { benchDensity(b, halvings) })
	}
	for _, name := range []string{"census1881", "uscensus2000"} {
		register("bitmap/"+name, func(b *bench) { benchRealSets(b, name) })
	}
	register("bitmap/import", benchImportBits)
}

// A question asks how many bits the AND or the OR of some keys has.
type question struct {
	op   pb.BitOperator
	keys []string
}

const (
	bitAnd = pb.BitOperator_BIT_OPERATOR_AND
	bitOr  = pb.BitOperator_BIT_OPERATOR_OR
)

// asker gives a function that answers the questions in one round trip: by Query, or if stored is set,
// in the peers' only way, which is to store each result and count it.
func (s *server) asker(questions []question, stored bool) func() []int64 {
	const destination = "result"
	var calls []call
	query := &pb.QueryRequest{}
	for _, q := range questions {
		query.Queries = append(query.Queries, &pb.BitQuery{Expression: &pb.BitExpression{Op: q.op, Keys: q.keys}})
		calls = append(calls, bitOpCall(q.op, destination, q.keys), bitCountCall(destination))
	}
	counts := make([]int64, len(questions))
	switch {
	case s.isPeer():
		commands := s.commands(calls)
		return func() []int64 {
			replies := s.doMulti(commands)
			for i := range counts {
				counts[i] = must(replies[2*i+1].AsInt64())
			}
			return counts
		}
	case stored:
		list := operations(calls)
		return func() []int64 {
			results := s.batch(list)
			for i := range counts {
				counts[i] = results[2*i+1].GetBitCount().GetCount()
			}
			return counts
		}
	}
	return func() []int64 {
		results := must(pb.NewBitmapServiceClient(s.conn).Query(s.b.ctx, query)).GetResults()
		expect("results of a Query", len(results), len(counts))
		for i, result := range results {
			counts[i] = result.GetCount()
		}
		return counts
	}
}

func bitOpCall(op pb.BitOperator, destination string, keys []string) call {
	return pair(&pb.BitOpRequest{Op: op, Destination: &destination, Keys: keys},
		append([]string{"BITOP", strings.TrimPrefix(op.String(), "BIT_OPERATOR_"), destination}, keys...)...)
}

func bitCountCall(key string) call { return pair(&pb.BitCountRequest{Key: &key}, "BITCOUNT", key) }

func setBitsCall(key string, offsets []uint64) call {
	command := []string{"BITFIELD", key}
	for _, offset := range offsets {
		command = append(command, "SET", "u1", strconv.FormatUint(offset, 10), "1")
	}
	return call{&pb.SetBitsRequest{Key: &key, Offsets: offsets, Value: new(true)}, command}
}

// randomBits gives words in which each bit is set with a chance of one in 2^halvings.
func randomBits(seed, words, halvings int) []uint64 {
	rng, bitmap := seeded(seed), make([]uint64, words)
	for i := range bitmap {
		bitmap[i] = rng.next()
		for range halvings - 1 {
			bitmap[i] &= rng.next()
		}
	}
	return bitmap
}

func wordBytes(words []uint64) string {
	return string(must(binary.Append(nil, binary.BigEndian, words)))
}

func benchDensity(b *bench, halvings int) {
	keys := numberedNames("day:", 7)
	bitmaps, sets := make([][]uint64, len(keys)), make([]call, len(keys))
	parallel(len(keys), func(i int) {
		bitmaps[i] = randomBits(i, b.scaled(bitmapBits/64), halvings)
		sets[i] = setCall(keys[i], wordBytes(bitmaps[i]))
	})
	start := func(m mode, operands int) map[string]*server {
		servers := b.startAll(m)
		for _, s := range servers {
			s.feed(operands, 1, func(i int) call { return sets[i] })
		}
		return servers
	}
	compare := func(servers map[string]*server, l *line, op pb.BitOperator, operands int, stored bool) {
		want := countPlainly(op, bitmaps[:operands])
		b.alternate(func(side string) {
			ask := servers[side].asker([]question{{op, keys[:operands]}}, stored)
			var times series
			for range 9 {
				began := time.Now()
				got := ask()[0]
				times.Samples = append(times.Samples, milliseconds(time.Since(began)))
				expect(side+"'s count", got, want)
			}
			l.add(side, times.median())
		})
	}
	b.scope(func() {
		servers := start(inMemory, len(keys))
		compare(servers, b.line("count-and-2", "ms", atLeast(10)), bitAnd, 2, false)
		compare(servers, b.line("count-and-7", "ms", atLeast(4)), bitAnd, 7, false)
		compare(servers, b.line("count-or-7", "ms", atLeast(4)), bitOr, 7, false)
		compare(servers, b.line("store-and-2", "ms", atLeast(2)), bitAnd, 2, true)
		compare(servers, b.line("store-or-7", "ms", atLeast(2)), bitOr, 7, true)
	})
	compare(start(forWrites, 2), b.line("store-and-2-durably", "ms", noTarget), bitAnd, 2, true)
}

func milliseconds(d time.Duration) float64 { return d.Seconds() * 1000 }

func countPlainly(op pb.BitOperator, bitmaps [][]uint64) (count int64) {
	for i, word := range bitmaps[0] {
		for _, other := range bitmaps[1:] {
			if op == bitAnd {
				word &= other[i]
			} else {
				word |= other[i]
			}
		}
		count += int64(bits.OnesCount64(word))
	}
	return count
}

// readSets reads an archive of files that each list one set of integers.
func readSets(path string) (sets [][]uint64) {
	archive := must(zip.OpenReader(path))
	defer archive.Close()
	for _, file := range archive.File {
		var set []uint64
		for number := range strings.SplitSeq(strings.TrimSpace(string(must(fs.ReadFile(archive, file.Name)))), ",") {
			set = append(set, must(strconv.ParseUint(number, 10, 32)))
		}
		sets = append(sets, set)
	}
	return sets
}

// benchRealSets asks Ingot every question in one call. A peer would take most of a minute over all
// pairs, so it is asked them in random order until its time is up.
func benchRealSets(b *bench, name string) {
	const peerDepth = 32
	sets := readSets(b.dataFile("bitmaps/" + name + ".zip"))
	sets = sets[:min(len(sets), max(8, b.scaled(len(sets))))]
	keys := numberedNames("set:", len(sets))
	servers := b.startAll(inMemory)
	for _, s := range servers {
		s.feed(len(sets), 1, func(i int) call { return setBitsCall(keys[i], sets[i]) })
	}
	var pairs, andsOfSeven, orsOfSeven []question
	for i := range keys {
		for j := range i {
			pairs = append(pairs, question{bitAnd, []string{keys[j], keys[i]}})
		}
		if i+7 <= len(keys) {
			andsOfSeven, orsOfSeven = append(andsOfSeven, question{bitAnd, keys[i : i+7]}), append(orsOfSeven, question{bitOr, keys[i : i+7]})
		}
	}
	compare := func(figure string, goal target, questions []question, stored bool) {
		rng := seeded(0)
		for i := range questions {
			j := rng.below(i + 1)
			questions[i], questions[j] = questions[j], questions[i]
		}
		l := b.line(figure, "counts/s", goal)
		ask := servers[ingotSide].asker(questions, stored)
		want := slices.Clone(ask())
		b.alternate(func(side string) {
			if side == ingotSide {
				l.add(side, b.rate(callWindow/5, len(questions), nil, func() { ask() }))
				return
			}
			var got []int64
			elapsed := seconds(func() {
				for end := time.Now().Add(b.window(callWindow)); len(got) == 0 || len(got) < len(questions) && time.Now().Before(end); {
					got = append(got, servers[side].asker(questions[len(got):min(len(questions), len(got)+peerDepth)], true)()...)
				}
			})
			l.add(side, float64(len(got))/elapsed)
			if len(got) < len(questions) {
				l.Departures = appendNew(l.Departures, "peers timed on a random sample")
			}
			for i := range got {
				expect(fmt.Sprintf("%s's count of %v against Ingot's", side, questions[i]), got[i], want[i])
			}
		})
	}
	compare("count-and-2", atLeast(10), pairs, false)
	compare("count-and-7", atLeast(4), andsOfSeven, false)
	compare("count-or-7", atLeast(4), orsOfSeven, false)
	compare("store-and-2", atLeast(2), pairs, true)
}

// benchImportBits sets bits at random among 100M, on the 7 keys of a week.
func benchImportBits(b *bench) {
	const days, bitsPerMessage = 7, 250_000
	span := b.scaled(bitmapBits)
	events := table{name: "bits", rows: b.scaled(5_000_000), fields: []string{"day"}, fill: func(r *row, _ int) {
		r.number(r.below(span)).end()
		r.number(r.below(days)).end()
	}}
	var messages []*pb.ImportBitsRequest
	var bitmaps [days][]uint64
	var counts []call
	for day := range bitmaps {
		bitmaps[day] = make([]uint64, span/64+1)
		counts = append(counts, bitCountCall("day:"+strconv.Itoa(day)))
	}
	var r row
	for i := range events.rows {
		if i%bitsPerMessage == 0 {
			messages = append(messages, &pb.ImportBitsRequest{})
			for _, c := range counts {
				messages[i/bitsPerMessage].Bits = append(messages[i/bitsPerMessage].Bits, &pb.KeyBits{Key: &c.command[1]})
			}
		}
		events.read(&r, i)
		offset, day := must(strconv.Atoi(string(r.id()))), r.cell(0)[0]-'0'
		bitmaps[day][offset/64] |= 1 << (offset % 64)
		keyBits := messages[i/bitsPerMessage].Bits[day]
		keyBits.PackedOffsets = binary.LittleEndian.AppendUint32(keyBits.PackedOffsets, uint32(offset))
	}
	measure := func(side string, load func(*server)) (rate float64) {
		b.scope(func() {
			s := b.start(side, forBulk)
			rate = float64(events.rows) / seconds(func() { load(s) })
			for day, got := range s.replies(counts, identical) {
				expect(side+"'s count", got, fmt.Sprint(countPlainly(bitOr, bitmaps[day:day+1])))
			}
		})
		return rate
	}

	rpc, commandLine := b.line("rpc", "bits/s", atLeast(20)), b.line("command-line", "bits/s", atLeast(1))
	b.alternate(func(side string) {
		if side != ingotSide {
			path := b.textFile(events, "resp", "", func(out []byte, r *row) []byte {
				out = appendBulk(appendBulk(appendLength(out, '*', 4), "SETBIT"), counts[r.cell(0)[0]-'0'].command[1])
				return appendBulk(appendBulk(out, r.id()), "1")
			})
			rate := measure(side, func(s *server) { s.pipe(path, events.rows) })
			rpc.add(side, rate)
			commandLine.add(side, rate)
			return
		}
		rpc.add(side, measure(side, func(s *server) {
			stream := must(pb.NewBitmapServiceClient(s.conn).ImportBits(b.ctx))
			for _, message := range messages {
				checkSend(stream.Send(message))
			}
			must(stream.CloseAndRecv())
		}))
		path := b.csvFile(events)
		commandLine.add(side, measure(side, func(s *server) {
			output(b.command(b.ingot, "import-bits", path, "--addr", s.addr, "--key", "day:{day}", "--offset", "id"))
		}))
	})
}
