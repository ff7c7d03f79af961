package conformance

import (
	"slices"
	"strconv"
	"strings"
)

var weightedMakers = func() (all []func(*generator)) {
	for _, maker := range makers {
		all = append(all, slices.Repeat([]func(*generator){maker.make}, maker.weight)...)
	}
	return all
}()

var expireCommands = map[string]string{"EX": "EXPIRE", "PX": "PEXPIRE", "EXAT": "EXPIREAT", "PXAT": "PEXPIREAT"}

// makers has every command that one operation covers, but LCS and those that span the store.
var makers = []struct {
	weight int
	make   func(*generator)
}{
	// Hashes.
	{12, func(g *generator) {
		g.add(pick(g, "HSET", "HSET", "HMSET"), g.key(hashKeys))
		g.repeat(3, func() { g.add(g.field(), g.value()) })
	}},
	{4, func(g *generator) {
		g.add("HSET", g.key(hashKeys))
		for _, field := range pick(g, shapes[:3]...) {
			g.add(field, g.value())
		}
	}},
	{1, func(g *generator) {
		g.add(pick(g, "HSET", "HDEL"), g.key(hashKeys))
		for _, field := range manyFields[:pick(g, 30, 120, 128, 260)] {
			if g.add(field); g.words[0] == "HSET" {
				g.add(g.between(0, 99))
			}
		}
	}},
	{2, func(g *generator) { g.add("HSETNX", g.key(hashKeys), g.field(), g.value()) }},
	{6, func(g *generator) {
		g.add("HSETEX", g.key(hashKeys))
		g.maybe("FNX", "FXX")
		g.maybeExpiry("KEEPTTL")
		g.addFields(true)
	}},
	{8, func(g *generator) { g.add(pick(g, "HGET", "HGET", "HEXISTS", "HSTRLEN"), g.key(hashKeys), g.field()) }},
	{7, func(g *generator) {
		g.add(pick(g, "HMGET", "HDEL"), g.key(hashKeys))
		g.repeat(4, func() { g.add(g.field()) })
	}},
	{6, func(g *generator) { g.add(pick(g, "HGETALL", "HKEYS", "HVALS", "HLEN", "HLEN"), g.key(hashKeys)) }},
	{3, func(g *generator) {
		g.add("HGETEX", g.key(hashKeys))
		g.maybeExpiry("PERSIST")
		g.addFields(false)
	}},
	{9, func(g *generator) {
		g.add(pick(g, "HGETDEL", "HPERSIST", "HTTL", "HPTTL", "HEXPIRETIME", "HPEXPIRETIME"), g.key(hashKeys))
		g.addFields(false)
	}},
	{4, func(g *generator) { g.add("HINCRBY", g.key(hashKeys), g.field(), g.integer()) }},
	{2, func(g *generator) { g.add("HINCRBYFLOAT", g.key(hashKeys), g.field(), g.decimal()) }},
	{1, func(g *generator) {
		g.add("HRANDFIELD", g.key(hashKeys))
		g.maybe("0", "2", "-5", "-3 WITHVALUES", everyField, everyField+" WITHVALUES")
	}},
	{1, func(g *generator) {
		g.add("HSCAN", g.key(hashKeys), "0", "COUNT", everyField)
		g.maybe("MATCH f1*", "MATCH *[a-e]", "MATCH ??", `MATCH [^f]*`)
		g.maybe("NOVALUES")
	}},
	{7, func(g *generator) {
		option := pick(g, timeOptions...)
		g.add("H"+expireCommands[option], g.key(hashKeys), g.time(option))
		g.maybe("NX", "XX", "GT", "LT")
		g.addFields(false)
	}},

	// Strings.
	{7, func(g *generator) {
		g.add("SET", g.key(pick(g, stringKeys, numberKeys, numberKeys)), g.value())
		if g.oneIn(3) {
			g.addTest()
		} else {
			g.maybe("NX", "XX")
		}
		g.maybe("GET")
		g.maybeExpiry("KEEPTTL")
	}},
	{1, func(g *generator) {
		option := pick(g, "EX", "PX")
		g.add(map[string]string{"EX": "SETEX", "PX": "PSETEX"}[option], g.key(numberKeys), g.time(option), g.value())
	}},
	{2, func(g *generator) { g.add(pick(g, "SETNX", "GETSET"), g.key(numberKeys), g.value()) }},
	{6, func(g *generator) {
		g.add(pick(g, "GET", "STRLEN", "DIGEST", "DIGEST"), g.key(pick(g, stringKeys, numberKeys)))
	}},
	{2, func(g *generator) {
		g.add("GETEX", g.key(pick(g, stringKeys, numberKeys)))
		g.maybeExpiry("PERSIST")
	}},
	{1, func(g *generator) { g.add("GETDEL", g.key(pick(g, stringKeys, numberKeys))) }},
	{2, func(g *generator) {
		g.add(pick(g, "MGET", "EXISTS", "TOUCH"))
		g.repeat(4, func() { g.add(g.key(allKeys)) })
	}},
	{1, func(g *generator) {
		g.add(pick(g, "MSET", "MSETNX"))
		g.repeat(3, func() { g.add(g.key(numberKeys), g.value()) })
	}},
	{1, func(g *generator) {
		g.add("MSETEX", "2", g.key(numberKeys), g.value(), g.key(numberKeys), g.value())
		g.maybe("NX", "XX")
		g.maybeExpiry("KEEPTTL")
	}},
	{3, func(g *generator) { g.add("APPEND", g.key(stringKeys), g.value()) }},
	{4, func(g *generator) { g.add(pick(g, "GETRANGE", "SUBSTR"), g.key(stringKeys), g.index(8), g.index(8)) }},
	{3, func(g *generator) { g.add("SETRANGE", g.key(stringKeys), g.offset(8), g.value()) }},
	{1, func(g *generator) {
		g.add("SETRANGE", g.key(stringKeys), pick(g, "0", "8192", g.offset(8)), g.bytes(pick(g, 500, 8192, 8192, 9000)))
	}},
	{2, func(g *generator) { g.add(pick(g, "INCR", "DECR"), g.key(numberKeys)) }},
	{2, func(g *generator) { g.add(pick(g, "INCRBY", "DECRBY"), g.key(numberKeys), g.integer()) }},
	{2, func(g *generator) { g.add("INCRBYFLOAT", g.key(numberKeys), g.decimal()) }},
	{4, makeIncrEx},
	{1, func(g *generator) {
		if g.add("DELEX", g.key(numberKeys)); !g.oneIn(5) {
			g.addTest()
		}
	}},

	// Bitmaps.
	{10, func(g *generator) { g.add("SETBIT", g.key(stringKeys), g.offset(1), g.bit()) }},
	{3, func(g *generator) { g.add("GETBIT", g.key(stringKeys), g.offset(1)) }},
	{5, func(g *generator) {
		g.add("BITCOUNT", g.key(stringKeys))
		g.maybeRange()
	}},
	{5, func(g *generator) {
		if g.add("BITPOS", g.key(stringKeys), g.bit()); g.oneIn(4) {
			g.add(g.index(8))
		} else {
			g.maybeRange()
		}
	}},
	{1, func(g *generator) { g.add("BITOP", "NOT", g.key(stringKeys), g.key(stringKeys)) }},
	{2, func(g *generator) {
		g.add("BITOP", pick(g, "AND", "OR", "XOR", "DIFF", "DIFF1", "ANDOR", "ONE"), g.key(stringKeys))
		g.repeat(4, func() { g.add(g.key(pick(g, stringKeys, stringKeys, numberKeys))) })
		g.doubtful = len(g.words) == 4
	}},
	{6, makeBitField},

	// Keys.
	{2, func(g *generator) {
		g.add(pick(g, "DEL", "UNLINK"))
		g.repeat(2, func() { g.add(g.key(allKeys)) })
	}},
	{7, func(g *generator) {
		g.add(pick(g, "TYPE", "TTL", "PTTL", "EXPIRETIME", "PEXPIRETIME", "PERSIST"), g.key(allKeys))
	}},
	{5, func(g *generator) {
		option := pick(g, timeOptions...)
		g.add(expireCommands[option], g.key(allKeys), g.time(option))
		g.maybe("NX", "XX", "GT", "LT", "XX GT", "LT XX", "NX GT")
	}},
	{1, func(g *generator) { g.add(append([]string{pick(g, "RENAME", "RENAMENX")}, g.pair()...)...) }},
	{2, func(g *generator) {
		g.add(append([]string{"COPY"}, g.pair()...)...)
		g.maybe("REPLACE")
	}},
}

// everyField is a count that covers any generated hash.
const everyField = "10000"

func (g *generator) maybeRange() {
	switch g.IntN(3) {
	case 0:
		g.add(g.index(8), g.index(8))
		g.maybe("BYTE")
	case 1:
		g.add(g.index(1), g.index(1), "BIT")
	}
}

func makeIncrEx(g *generator) {
	g.add("INCREX", g.key(numberKeys))
	g.doubtful = true // the bounds may cross, and ENX may lack its expiry
	number := g.integer
	if g.oneIn(3) {
		number = g.decimal
		g.add("BYFLOAT", number())
	} else if !g.oneIn(4) {
		g.add("BYINT", number())
	}
	for _, bound := range []string{"LBOUND", "UBOUND"} {
		if g.oneIn(3) {
			g.add(bound, number())
		}
	}
	g.maybe("SATURATE")
	if g.maybeExpiry("PERSIST"); g.oneIn(5) {
		g.add("ENX")
	}
}

func makeBitField(g *generator) {
	g.add(pick(g, "BITFIELD", "BITFIELD", "BITFIELD_RO"), g.key(stringKeys))
	g.repeat(4, func() {
		bits := pick(g, 1, 5, 8, 16, 31, 63, 1+g.IntN(63))
		fieldType, offset := pick(g, "i", "u")+strconv.Itoa(bits), g.offset(1)
		if g.oneIn(10) {
			fieldType = "i64"
		} else if g.oneIn(4) {
			offset = "#" + strconv.Itoa(g.bitOffset()/bits)
		}
		if g.oneIn(3) || g.words[0] == "BITFIELD_RO" {
			g.add("GET", fieldType, offset)
			return
		}
		g.maybe("OVERFLOW WRAP", "OVERFLOW SAT", "OVERFLOW FAIL")
		verb, operand := pick(g, "SET", "INCRBY"), g.integer()
		if verb == "SET" && strings.HasPrefix(operand, "-922") {
			operand = "-4611686018427387904" // nearer to -2^63, Redis saturates the wrong way
		}
		g.add(verb, fieldType, offset, operand)
	})
}
