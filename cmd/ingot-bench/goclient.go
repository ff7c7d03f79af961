package main

import (
	"slices"
	"strconv"

	"github.com/redis/go-redis/v9"
	"github.com/valkey-io/valkey-go"

	ingot "github.com/ingotdb/ingot/clients/go"
)

// The Go client against go-redis and valkey-go, each used as its manual shows. Unlike elsewhere,
// building the requests is part of the work.
func init() {
	register("goclient/calls", benchGoClientCalls)
	register("goclient/importer", benchGoImporter)
}

func (s *server) goClient() *ingot.Client {
	client := must(ingot.Dial(s.addr))
	s.b.cleanup(func() { _ = client.Close() })
	return client
}

// goRedis connects with go-redis's default pool.
func (s *server) goRedis() *redis.Client {
	client := redis.NewClient(&redis.Options{Addr: s.addr})
	s.b.cleanup(func() { _ = client.Close() })
	return client
}

// benchGoClientCalls has 50 goroutines each make one call at a time.
func benchGoClientCalls(b *bench) {
	t := narrow.slice(0, b.scaled(callsPerPass))
	servers, rows := b.startLoaded(forWrites, t), t.textRows()
	reads, writes := b.line("reads", opsPerSecond, atLeast(2)), b.line("durable-writes", opsPerSecond, atLeast(2))
	count, passes := (len(rows)+9)/10, 0
	measure := func(do func(key, email, fresh string)) float64 {
		pass := func() {
			passes++
			fresh := strconv.Itoa(passes)
			share(callers, count, func(_, job int) {
				rng := seeded(passes*count + job)
				cells := rows[rng.below(len(rows))]
				do(cells[0], cells[2], fresh)
			})
		}
		pass() // Opens the client's connections.
		return b.rate(callWindow, count, nil, pass)
	}
	b.alternate(func(side string) {
		s := servers[side]
		if !s.isPeer() {
			c := s.goClient()
			reads.add(side, measure(func(key, email, _ string) { expect(key, must(c.HGet(b.ctx, key, "email")).String(), email) }))
			writes.add(side, measure(func(key, _, age string) { must(c.HSet(b.ctx, key, "age", age)) }))
			return
		}
		pooled, piped := s.goRedis(), s.peer
		reads.add("go-redis on "+side, measure(func(key, email, _ string) { expect(key, must(pooled.HGet(b.ctx, key, "email").Result()), email) }))
		writes.add("go-redis on "+side, measure(func(key, _, age string) { check(pooled.HSet(b.ctx, key, "age", age).Err()) }))
		reads.addContext("valkey-go on "+side, measure(func(key, email, _ string) {
			expect(key, must(piped.Do(b.ctx, piped.B().Hget().Key(key).Field("email").Build()).ToString()), email)
		}))
		writes.addContext("valkey-go on "+side, measure(func(key, _, age string) {
			check(piped.Do(b.ctx, piped.B().Hset().Key(key).FieldValue().FieldValue("age", age).Build()).Error())
		}))
	})
}

// importWithGoClient adds a table's textRows one by one to an Importer, and gives the rows a second.
func (s *server) importWithGoClient(t table, rows [][]string) float64 {
	client := s.goClient()
	return float64(len(rows)) / seconds(func() {
		must(client.Import(s.b.ctx, ingot.ImportOptions{Fields: t.fields}, func(importer *ingot.Importer) error {
			for _, cells := range rows {
				if err := importer.Add(cells[0], cells[1:]...); err != nil {
					return err
				}
			}
			return nil
		}))
	})
}

// benchGoImporter loads rows that are in memory. The importer sends while its caller adds, so the
// peers' clients get two goroutines, of which one builds a pipeline while the other waits.
func benchGoImporter(b *bench) {
	const workers, depth = 2, 1000
	t := narrow.slice(0, b.scaled(1_000_000))
	rows := t.textRows()
	chunks := slices.Collect(slices.Chunk(rows, depth))
	againstValkeyGo, againstGoRedis := b.line("valkey-go", rowsPerSecond, atLeast(3)), b.line("go-redis", rowsPerSecond, atLeast(5))
	pipeline := func(s *server, send func(chunk [][]string)) float64 {
		rate := float64(len(rows)) / seconds(func() { share(workers, len(chunks), func(_, job int) { send(chunks[job]) }) })
		s.verify(t)
		return rate
	}
	b.alternate(func(side string) {
		if side == ingotSide {
			s := b.start(side, forBulk)
			rate := s.importWithGoClient(t, rows)
			s.verify(t)
			againstValkeyGo.add(side, rate)
			againstGoRedis.add(side, rate)
			return
		}
		b.scope(func() {
			s := b.start(side, forBulk)
			againstValkeyGo.add(side, pipeline(s, func(chunk [][]string) {
				commands := make([]valkey.Completed, len(chunk))
				for i, cells := range chunk {
					command := s.peer.B().Hset().Key(cells[0]).FieldValue()
					for field, name := range t.fields {
						command = command.FieldValue(name, cells[1+field])
					}
					commands[i] = command.Build()
				}
				s.doMulti(commands)
			}))
		})
		s := b.start(side, forBulk)
		client := s.goRedis()
		againstGoRedis.add(side, pipeline(s, func(chunk [][]string) {
			pipe, pairs := client.Pipeline(), make([]string, 2*len(t.fields))
			for _, cells := range chunk {
				for field, name := range t.fields {
					pairs[2*field], pairs[2*field+1] = name, cells[1+field]
				}
				pipe.HSet(b.ctx, cells[0], pairs)
			}
			must(pipe.Exec(b.ctx))
		}))
	})
}
