package main

import (
	"fmt"
	"math/bits"
	"strconv"
)

// The shapes of generated rows. Sizes count the key and the values.
var (
	// narrow has about 46 bytes a row.
	narrow = table{name: "narrow", rows: 5_000_000, keyPrefix: "user:", fields: []string{"name", "email", "age"},
		fill: func(r *row, i int) {
			r.number(i).end()
			fillPerson(r)
		}}

	// wide has about 102 bytes a row.
	wide = table{name: "wide", rows: 5_000_000, keyPrefix: "user:",
		fields: []string{"username", "email", "country", "plan", "created_at", "last_login", "reputation", "balance", "active", "session_token"},
		fill: func(r *row, i int) {
			r.number(i).end()
			name, created := r.word(), 1_500_000_000+r.below(250_000_000)
			r.text(name).text(r.pick(syllables)).number(r.below(10)).end()
			r.email(name).end()
			r.text(r.pickSkewed(countries)).end()
			r.text(r.pickSkewed(plans)).end()
			r.number(created).end()
			r.number(created + r.below(40_000_000)).end()
			r.number(r.below(10_000)).end()
			r.number(r.below(1_000)).text(".").random(digits, 2).end()
			r.number(min(1, r.below(5))).end()
			r.random(hexDigits, 24).end()
		}}

	// features has about 828 bytes a row.
	features = table{name: "features", rows: 1_000_000, keyPrefix: "user:", fields: numberedNames("feature_", 51),
		fill: func(r *row, i int) {
			r.number(i).end()
			for range 51 {
				r.random(alphanumerics, 8+r.below(17)).end()
			}
		}}

	// uuids is narrow under keys that have no order and no shared prefix.
	uuids = table{name: "uuid", rows: 2_000_000, fields: narrow.fields,
		fill: func(r *row, _ int) {
			r.random(hexDigits, 8).text("-").random(hexDigits, 4).text("-4").random(hexDigits, 3).text("-")
			r.random("89ab", 1).random(hexDigits, 3).text("-").random(hexDigits, 12).end()
			fillPerson(r)
		}}

	// sparse has 30 fields. The first is always there, and each other is null three times in four.
	sparse = table{name: "nulls", rows: 1_000_000, keyPrefix: "user:", fields: numberedNames("attribute_", 30), hasNulls: true,
		fill: func(r *row, i int) {
			r.number(i).end()
			for field := range 30 {
				if field == 0 || r.below(4) == 0 {
					r.random(alphanumerics, 4+r.below(9))
				}
				r.end()
			}
		}}

	// documents has one value of 4 KiB a row.
	documents = table{name: "4k", rows: 200_000, keyPrefix: "user:", fields: []string{"body"},
		fill: func(r *row, i int) {
			r.number(i).end()
			r.random(alphanumerics, 4096).end()
		}}
)

const (
	digits        = "0123456789"
	hexDigits     = digits + "abcdef"
	alphanumerics = digits + "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
)

var (
	countries = []string{"US", "IN", "BR", "DE", "GB", "JP", "FR", "ID", "MX", "CA", "NG", "KR", "ES", "IT", "AU", "PL", "NL", "TR", "SE", "ZA"}
	plans     = []string{"free", "free", "basic", "pro", "team", "enterprise"}
	domains   = []string{"example.com", "example.org", "example.net", "mail.example", "post.test", "web.test", "corp.example", "uni.test"}
	syllables = crossed(
		[]string{"b", "ch", "d", "f", "g", "h", "j", "k", "l", "m", "n", "p", "r", "s", "t", "v", "w", "z"},
		[]string{"a", "e", "i", "o", "u", "an", "el", "ir", "os", "ia"})
	words = crossed(syllables, syllables)
)

func fillPerson(r *row) {
	name := r.word()
	r.capitalized(name).text(" ").capitalized(r.word()).end()
	r.email(name).end()
	r.number(18 + r.below(62)).end()
}

func crossed(heads, tails []string) []string {
	all := make([]string, 0, len(heads)*len(tails))
	for _, head := range heads {
		for _, tail := range tails {
			all = append(all, head+tail)
		}
	}
	return all
}

func numberedNames(prefix string, count int) []string {
	names := make([]string, count)
	for i := range names {
		names[i] = fmt.Sprintf("%s%02d", prefix, i)
	}
	return names
}

// random is SplitMix64. Seeding it costs nothing, so any row can be made by itself, in any order.
type random uint64

func seeded(seed int) random {
	r := random(seed)
	return random(r.next())
}

func (r *random) next() uint64 {
	*r += 0x9e3779b97f4a7c15
	z := uint64(*r)
	z = (z ^ z>>30) * 0xbf58476d1ce4e5b9
	z = (z ^ z>>27) * 0x94d049bb133111eb
	return z ^ z>>31
}

func (r *random) below(limit int) int {
	n, _ := bits.Mul64(r.next(), uint64(limit))
	return int(n)
}

// A row is an id and then one cell for each field, end to end in a buffer that the next row reuses.
type row struct {
	rng  random
	data []byte
	ends []int
}

func (r *row) id() []byte { return r.data[:r.ends[0]] }

func (r *row) cell(field int) []byte { return r.data[r.ends[field]:r.ends[field+1]] }

// end closes the id or cell that the other methods have added to.
func (r *row) end() { r.ends = append(r.ends, len(r.data)) }

func (r *row) below(limit int) int { return r.rng.below(limit) }

func (r *row) pick(list []string) string { return list[r.below(len(list))] }

// pickSkewed favours the start of the list.
func (r *row) pickSkewed(list []string) string { return list[r.below(1+r.below(len(list)))] }

func (r *row) word() string { return r.pick(words) }

func (r *row) text(s string) *row {
	r.data = append(r.data, s...)
	return r
}

func (r *row) capitalized(word string) *row {
	r.data = append(r.data, word[0]-'a'+'A')
	return r.text(word[1:])
}

func (r *row) number(n int) *row {
	r.data = strconv.AppendInt(r.data, int64(n), 10)
	return r
}

func (r *row) email(name string) *row {
	return r.text(name).number(r.below(10_000)).text("@").text(r.pickSkewed(domains))
}

func (r *row) random(alphabet string, length int) *row {
	var pool, index uint64
	for i := range length {
		if i%8 == 0 {
			pool = r.rng.next()
		}
		index, pool = bits.Mul64(pool, uint64(len(alphabet)))
		r.data = append(r.data, alphabet[index])
	}
	return r
}
