package main

import (
	"fmt"
	"time"

	"github.com/ingotdb/ingot/engine"
)

func init() { register("engine/big-hash", benchBigHash) }

// benchBigHash times field operations in process, where no network hides their cost: on random fields
// of one hash with a million, against those of one hash with ten.
func benchBigHash(b *bench) {
	const smallFields, operations = 10, 200_000
	store := must(engine.Open(engine.Options{MemoryOnly: true}))
	defer store.Close()

	var turn byte
	get := func(tx *engine.Tx, key, name string) {
		if len(must(tx.HGet(key, name))) == 0 {
			failf("%s lacks %s", key, name)
		}
	}
	field := []engine.Field{{Value: []byte("1000000")}}
	set := func(tx *engine.Tx, key, name string) {
		turn++
		field[0].Name, field[0].Value[6] = name, '0'+turn%10
		_, _, err := tx.HSet(key, field, engine.HSetOptions{})
		check(err)
	}
	increment := func(tx *engine.Tx, key, name string) { must(tx.HIncrBy(key, name, 1, engine.Expiry{})) }

	type transact func([]string, func(*engine.Tx) error) (engine.Commit, error)
	each := func(in transact, key string, names []string, operation func(*engine.Tx, string, string)) {
		keys, name := []string{key}, ""
		run := func(tx *engine.Tx) error {
			operation(tx, key, name)
			return nil
		}
		for _, name = range names {
			must(in(keys, run))
		}
	}
	sides := []struct {
		name   string
		fields int
		picks  []string
	}{{name: ingotSide, fields: b.scaled(1_000_000)}, {name: "a small hash", fields: smallFields}}
	for i, side := range sides {
		each(store.Update, side.name, numberedNames("field", side.fields), set)
		for rng := seeded(0); len(sides[i].picks) < b.scaled(operations); {
			sides[i].picks = append(sides[i].picks, fmt.Sprintf("field%02d", rng.below(side.fields)))
		}
	}
	for _, c := range []struct {
		name      string
		in        transact
		operation func(*engine.Tx, string, string)
	}{{"hget", store.View, get}, {"hset", store.Update, set}, {"hincrby", store.Update, increment}} {
		l := b.line(c.name, "ns", atMost(5))
		b.repeat(func() {
			for _, side := range sides {
				l.add(side.name, 1e9/b.rate(100*time.Millisecond, len(side.picks), nil, func() { each(c.in, side.name, side.picks, c.operation) }))
			}
		})
	}
}
