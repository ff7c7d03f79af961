package main

import (
	"slices"
	"strconv"
	"time"

	"github.com/valkey-io/valkey-go"

	ingot "github.com/ingotdb/ingot/clients/go"
	pb "github.com/ingotdb/ingot/gen/ingot/v1"
)

// Small calls at random among a million keys, so that the servers miss their caches as they would in use.
const (
	callKeys     = 1_000_000
	callsPerPass = 100_000
	callWindow   = time.Second
)

func init() {
	register("calls/get-rows", benchGetRows)
	register("calls/unary", benchUnary)
	register("calls/reads", benchPipelinedReads)
	register("calls/writes", benchDurableWrites)
	register("calls/transactions", benchTransactions)
}

// startLoaded starts every side with the table in it.
func (b *bench) startLoaded(m mode, t table) map[string]*server {
	servers := b.startAll(m)
	for _, s := range servers {
		s.load(t)
		s.verify(t)
	}
	return servers
}

// callsOn makes a call for each of count rows picked at random.
func (t table) callsOn(count int, at func(key string, r *row) call) []call {
	var r row
	rng := seeded(count)
	return makeCalls(count, func(int) call {
		t.read(&r, t.first+rng.below(t.rows))
		return at(t.key(&r), &r)
	})
}

func bytesValue(value string) *pb.Value {
	return &pb.Value{Kind: &pb.Value_Binary{Binary: []byte(value)}}
}

func getCall(key string) call { return pair(&pb.GetRequest{Key: &key, Binary: true}, "GET", key) }

func setCall(key, value string) call {
	return pair(&pb.SetRequest{Key: &key, Value: bytesValue(value)}, "SET", key, value)
}

func hGetCall(key, field string) call {
	return pair(&pb.HGetRequest{Key: &key, Field: &field, Binary: true}, "HGET", key, field)
}

func hMGetCall(key string, fields []string) call {
	return pair(&pb.HMGetRequest{Key: &key, Fields: fields, Binary: true}, append([]string{"HMGET", key}, fields...)...)
}

func hGetAllCall(key string) call {
	return pair(&pb.HGetAllRequest{Key: &key, Binary: true}, "HGETALL", key)
}

func hSetCall(key string, fields []string, value func(field int) string) call {
	request, command := &pb.HSetRequest{Key: &key}, []string{"HSET", key}
	for i := range fields {
		v := value(i)
		request.Fields = append(request.Fields, &pb.Field{Name: &fields[i], Value: &pb.Field_Binary{Binary: []byte(v)}})
		command = append(command, fields[i], v)
	}
	return call{request, command}
}

func incrCall(key string) call { return pair(&pb.IncrByRequest{Key: &key}, "INCR", key) }

func readEmail(key string, _ *row) call { return hGetCall(key, "email") }

// benchGetRows reads 5 of the 10 fields of 100 keys at a time.
func benchGetRows(b *bench) {
	const keysPerRead = 100
	t := wide.slice(0, b.scaled(callKeys))
	servers := b.startLoaded(forReads, t)
	fields := []string{"email", "country", "plan", "last_login", "balance"}
	calls := t.callsOn(b.scaled(callsPerPass/keysPerRead)*keysPerRead, func(key string, _ *row) call { return hMGetCall(key, fields) })
	agree(servers, calls, identical)

	getRows := func(columnar, binary bool) []call {
		return makeCalls(len(calls)/keysPerRead, func(i int) call {
			request := &pb.GetRowsRequest{Fields: fields, Columnar: columnar, Binary: binary}
			for _, c := range calls[i*keysPerRead:][:keysPerRead] {
				request.Keys = append(request.Keys, c.command[1])
			}
			return pair(request)
		})
	}
	asText, asRows, asColumns := getRows(false, false), getRows(false, true), getRows(true, true)
	results := servers[ingotSide].batch(operations([]call{asText[0], asRows[0], asColumns[0]}))
	for i, c := range calls[:keysPerRead] {
		hash := servers[ingotSide].hash(c.command[1])
		for j, field := range fields {
			column := results[2].GetGetRows().GetColumns()[j]
			expect("a cell of a text row", results[0].GetGetRows().GetRows()[i].GetValues()[j], hash[field])
			expect("a cell of a row", string(results[1].GetGetRows().GetRows()[i].GetBinaryValues()[j]), hash[field])
			expect("a cell of a column", string((&ingot.Column{Data: column.GetData(), Offsets: column.GetOffsets()}).Cell(i)), hash[field])
		}
	}

	var lines []*line
	var passes []func()
	for i, form := range [][]call{asText, asRows, asColumns} {
		name := []string{"text-rows", "rows", "columns"}[i]
		lines = append(lines, b.line("pipeline/"+name, rowsPerSecond, atLeast(2)), b.line("unary/"+name, rowsPerSecond, atLeast(2)))
		passes = append(passes, servers[ingotSide].pipelined(form, 1), servers[ingotSide].unary(form, pipelineWorkers))
	}
	b.alternate(func(side string) {
		if s := servers[side]; s.isPeer() {
			rate := b.warmRate(len(calls), s.pipelined(calls, keysPerRead))
			for _, l := range lines {
				l.add(side, rate)
			}
			return
		}
		for i, l := range lines {
			l.add(side, b.warmRate(len(calls), passes[i]))
		}
	})
}

// benchUnary compares single reads with a handler that does nothing, which is all that gRPC allows.
func benchUnary(b *bench) {
	t := narrow.slice(0, b.scaled(callKeys))
	servers := b.startLoaded(forReads, t)
	empty := b.startEmptyServer()
	calls := t.callsOn(b.scaled(20_000), readEmail)
	agree(servers, calls, identical)
	few := calls[:(len(calls)+9)/10]

	bound := b.line("50-callers-against-empty-handler", opsPerSecond, atLeast(0.85))
	many, lone := b.line("50-callers", opsPerSecond, noTarget), b.line("1-caller", opsPerSecond, noTarget)
	b.alternate(func(side string) {
		pass := servers[side].unary(calls, callers)
		if side == ingotSide {
			ours, bare := b.ratesInTurn(len(calls), pass, empty.unary(calls, callers))
			many.add(side, ours)
			bound.add(side, ours)
			bound.add(empty.side, bare)
		} else {
			many.add(side, b.warmRate(len(calls), pass))
		}
		lone.add(side, b.rate(callWindow/2, len(few), nil, servers[side].unary(few, 1)))
	})
}

func benchPipelinedReads(b *bench) {
	t := narrow.slice(0, b.scaled(callKeys))
	servers := b.startLoaded(forReads, t)
	for _, s := range servers {
		s.feed(t.rows, pipelineDepth, func(i int) call { return setCall(tokenRow(i)) })
	}
	count, rng := b.scaled(callsPerPass), seeded(0)
	for _, read := range []struct {
		name  string
		calls []call
	}{
		{"get", makeCalls(count, func(int) call {
			key, _ := tokenRow(rng.below(t.rows))
			return getCall(key)
		})},
		{"hget", t.callsOn(count, readEmail)},
		{"hgetall", t.callsOn(count, func(key string, _ *row) call { return hGetAllCall(key) })},
	} {
		agree(servers, read.calls, anyOrder)
		l := b.line(read.name, opsPerSecond, atLeast(1.5))
		b.alternate(func(side string) {
			l.add(side, b.warmRate(count, servers[side].pipelined(read.calls, pipelineDepth)))
		})
	}
}

// benchDurableWrites creates keys and then overwrites them, each time with other values.
func benchDurableWrites(b *bench) {
	t := narrow.slice(0, b.scaled(callsPerPass))
	for _, write := range []struct {
		name string
		at   func(key string, r *row) call
		read func(key string) call
	}{
		{"set", func(key string, r *row) call { return setCall(key, string(r.cell(1))) }, getCall},
		{"hset", func(key string, r *row) call {
			return hSetCall(key, t.fields, func(field int) string { return string(r.cell(field)) })
		}, hGetAllCall},
	} {
		b.scope(func() {
			servers := b.startAll(forWrites)
			var r row
			keys := make([]string, t.rows)
			version := func(offset int) []call {
				return makeCalls(t.rows, func(i int) call {
					t.read(&r, i)
					keys[i] = t.key(&r)
					t.read(&r, i+offset)
					return write.at(keys[i], &r)
				})
			}
			first, second := version(0), version(t.rows)
			l := b.line(write.name, opsPerSecond, atLeast(2))
			b.alternate(func(side string) {
				one, other := servers[side].pipelined(first, pipelineDepth), servers[side].pipelined(second, pipelineDepth)
				l.add(side, b.rate(callWindow, 2*t.rows, nil, func() { one(); other() }))
			})
			agree(servers, makeCalls(min(t.rows, 16), func(i int) call { return write.read(keys[t.rows-1-i]) }), anyOrder)
		})
	}
}

// benchTransactions increments two counters atomically, against pipelined MULTI and EXEC.
func benchTransactions(b *bench) {
	const depth = pipelineDepth / 4
	servers := b.startAll(forWrites)
	count := b.scaled(20_000)
	calls := makeCalls(2*count, func(i int) call {
		key, _ := tokenRow(i)
		return incrCall(key)
	})
	l := b.line("", "transactions/s", atLeast(1))
	passes := map[string]int{}
	b.alternate(func(side string) {
		s := servers[side]
		var send func(worker, first, end int)
		if s.isPeer() {
			var commands []valkey.Completed
			for two := range slices.Chunk(calls, 2) {
				commands = append(commands, s.commands([]call{pair(nil, "MULTI"), two[0], two[1], pair(nil, "EXEC")})...)
			}
			send = func(_, first, end int) { s.doMulti(commands[4*first : 4*end]) }
		} else {
			list := operations(calls)
			streams := s.openPipelines()
			send = func(worker, first, end int) {
				for i := first; i < end; i++ {
					checkSend(streams[worker].Send(&pb.PipelineRequest{Id: uint64(i), Transaction: &pb.TransactionRequest{OnSuccess: list[2*i : 2*i+2]}}))
				}
				for range end - first {
					checkResults(receive(streams[worker]).GetTransaction().GetResults(), 2)
				}
			}
		}
		l.add(side, b.rate(callWindow, count, nil, func() {
			share(pipelineWorkers, (count+depth-1)/depth, func(worker, job int) { send(worker, job*depth, min(count, (job+1)*depth)) })
			passes[side]++
		}))
		expect(side+"'s last counter", s.replies([]call{getCall(calls[2*count-1].command[1])}, identical)[0], strconv.Itoa(passes[side]))
	})
}
