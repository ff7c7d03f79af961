package conformance

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"

	"github.com/zeebo/xxh3"
)

// Each key has a usual type, so that most commands get past the type check and values grow.
var (
	hashKeys   = numbered("{d}hash:", 12)
	stringKeys = numbered("{d}string:", 5)
	numberKeys = numbered("{d}number:", 3)
	allKeys    = slices.Concat(hashKeys, stringKeys, numberKeys)

	// Hashes of one shape come to share a field-set. The wide one passes the limit of packed hashes.
	shapes = [][]string{
		{"name", "email", "age"},
		{"age", "name", "", "é", "n", "score"},
		numbered("f", 12),
		numbered("f", 140),
	}
	manyFields = numbered("f", 260)
)

// Absolute deadlines start here, which no relative one reaches. So they can be compared exactly.
const farFutureMs = 8_000_000_000_000

func numbered(prefix string, count int) []string {
	names := make([]string, count)
	for i := range names {
		names[i] = prefix + strconv.Itoa(i)
	}
	return names
}

// command is a generated command.
type command struct {
	words []string
	// doubtful means that an argument may be bad. On a key of the wrong type that makes two faults,
	// and either may be the one reported.
	doubtful bool
}

// generator makes random commands whose answers depend on neither timing nor chance, or only in ways
// that sameReply knows.
type generator struct {
	*rand.Rand
	words    []string
	doubtful bool
	ttls     int
}

func pick[T any](g *generator, choices ...T) T { return choices[g.IntN(len(choices))] }

func (g *generator) oneIn(n int) bool { return g.IntN(n) == 0 }

// add appends words to the command being made.
func (g *generator) add(words ...string) { g.words = append(g.words, words...) }

// maybe adds one of the options, which may be several words, or nothing.
func (g *generator) maybe(options ...string) {
	if g.oneIn(2) {
		g.add(strings.Fields(pick(g, options...))...)
	}
}

func (g *generator) repeat(most int, add func()) {
	for range 1 + g.IntN(most) {
		add()
	}
}

func (g *generator) doubt(choices ...string) string {
	g.doubtful = true
	return pick(g, choices...)
}

func (g *generator) key(usual []string) string {
	if g.oneIn(40) {
		return pick(g, allKeys...)
	}
	return pick(g, usual...)
}

// pair picks two keys, mostly of one usual type.
func (g *generator) pair() []string {
	usual := pick(g, hashKeys, stringKeys, numberKeys)
	return []string{g.key(usual), g.key(usual)}
}

func (g *generator) field() string {
	if g.oneIn(5) {
		return pick(g, manyFields...)
	}
	return pick(g, pick(g, shapes[:3]...)...)
}

func (g *generator) shape() []string { return shapes[pick(g, 0, 0, 0, 1, 1, 2, 2, 3)] }

// addFields adds a FIELDS clause.
func (g *generator) addFields(withValues bool) {
	count := 1 + g.IntN(4)
	g.add("FIELDS", strconv.Itoa(count))
	for range count {
		if g.add(g.field()); withValues {
			g.add(g.value())
		}
	}
}

func (g *generator) between(low, high int) string { return strconv.Itoa(low + g.IntN(high-low+1)) }

func (g *generator) integer() string {
	switch g.IntN(30) {
	case 0:
		return g.doubt("+1", "01", "-0", " 1", "1.0", "", "9223372036854775808", "-9223372036854775808")
	case 1, 2:
		return pick(g, "9223372036854775807", "-9223372036854775807", "4611686018427387904")
	}
	return g.between(-20, 20)
}

func (g *generator) decimal() string {
	switch g.IntN(30) {
	case 0:
		return g.doubt("nan", "inf", "-inf", "1_0", "1e4933", " 1", "", "x")
	case 1, 2:
		return pick(g, "+1.5", ".5", "5.", "1E2", "0x10", "1e-20", "1e25", "-0")
	}
	return strconv.FormatFloat(float64(g.IntN(4000)-2000)/pick(g, 1.0, 1, 4, 100), 'f', -1, 64)
}

var commonValues = []string{"", "a", "hello", "0043", "1", "-7", "2.5", "9223372036854775807", "\xff\x00", "né"}

func (g *generator) value() string {
	switch n := g.IntN(200); {
	case n == 0:
		return g.bytes(pick(g, 3000, 7990, 8190) + g.IntN(20))
	case n < 12:
		return g.bytes(pick(g, 1, 55, 120, 245) + g.IntN(20))
	case n < 100:
		return g.between(-99, 999)
	}
	return pick(g, commonValues...)
}

// bytes gives a run of any density: clear, full, sparse, nearly full or even.
func (g *generator) bytes(length int) string {
	data := slices.Repeat([]byte{pick[byte](g, 0, 0xff)}, length)
	for range pick(g, 0, 3, length/30, length) {
		data[g.IntN(length)] = byte(g.Uint32())
	}
	return string(data)
}

// bitOffset lies near the start, a limit of inline strings or a border between chunks, or anywhere.
func (g *generator) bitOffset() int {
	const chunk = 65_536
	if g.oneIn(12) {
		return g.IntN(3 * chunk)
	}
	return max(0, pick(g, 70, 70, 70, 70, 70, 70, 2048, 2048, 64_000, chunk, chunk, 2*chunk)+g.IntN(140)-70)
}

func (g *generator) offset(unitBits int) string {
	if g.oneIn(100) {
		return g.doubt("-1", "4294967296", "x")
	}
	return strconv.Itoa(g.bitOffset() / unitBits)
}

func (g *generator) index(unitBits int) string {
	return strconv.Itoa(g.bitOffset() / unitBits * pick(g, 1, 1, -1))
}

func (g *generator) bit() string {
	if g.oneIn(100) {
		return g.doubt("2", "-1", "01")
	}
	return pick(g, "0", "1", "1")
}

var timeOptions = []string{"EX", "PX", "EXAT", "PXAT"}

// time gives a time for one of timeOptions: past, bad, or too far ahead to come during the test.
func (g *generator) time(option string) string {
	absolute, unitMs := strings.HasSuffix(option, "AT"), 1
	if option[0] == 'E' {
		unitMs = 1000
	}
	switch {
	case g.oneIn(40):
		return g.doubt("0", "0", "-5", "1.5")
	case absolute && g.oneIn(30):
		return "1000"
	case absolute:
		return strconv.Itoa((farFutureMs + pick(g, 0, 1, 499, 500, 999, 1000, 2000, 5000)) / unitMs)
	}
	// Relative times are hours apart and do not repeat, or the clock would decide GT and LT.
	g.ttls++
	return strconv.Itoa((1 + g.ttls*7919%100_003) * 10_000_000 / unitMs)
}

// maybeExpiry adds an expiry option, one of the others, or nothing.
func (g *generator) maybeExpiry(other string) {
	switch g.IntN(5) {
	case 0, 1:
		option := pick(g, timeOptions...)
		g.add(option, g.time(option))
	case 2:
		g.add(other)
	}
}

func (g *generator) addTest() {
	value := pick(g, commonValues...)
	if g.oneIn(2) {
		g.add(pick(g, "IFEQ", "IFNE"), value)
	} else {
		g.add(pick(g, "IFDEQ", "IFDNE"), fmt.Sprintf("%016x", xxh3.HashString(value)))
	}
}

// next makes a command, now and then with a word too few or too many.
func (g *generator) next() command {
	g.words, g.doubtful = nil, false
	pick(g, weightedMakers...)(g)
	if g.words[0] != "DELEX" && len(g.words) > 1 && g.oneIn(100) { // Redis lets DELEX of a missing key pass
		if g.doubtful = true; g.oneIn(2) {
			g.add("{d}extra")
		} else {
			g.words = g.words[:len(g.words)-1]
		}
	}
	return command{g.words, g.doubtful}
}
