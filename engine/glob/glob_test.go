package glob

import (
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/ingotdb/ingot/engine/internal/redistest"
)

func TestMatch(t *testing.T) {
	for _, c := range []struct {
		pattern string
		yes, no []string
	}{
		{"*", []string{"", "a/b"}, nil},
		{"**", []string{"a"}, []string{""}},
		{"", []string{""}, []string{"a"}},
		{"user:*", []string{"user:", "user:1"}, []string{"user", "a user:1"}},
		{"a*a", []string{"aa", "aba"}, []string{"a"}},
		{"?", []string{"\xff"}, []string{"é", ""}},
		{"[c-a][^a]", []string{"bb"}, []string{"ba", "db"}},
		{`\*\`, []string{`*\`}, []string{`a\`}},
		{"[ab", []string{"b"}, []string{"[ab"}},
		{"[]a", nil, []string{"a", "]a"}},
		// A matcher that backtracks would never finish this one.
		{strings.Repeat("*a", 100) + "*b*", nil, []string{strings.Repeat("a", 10_000)}},
	} {
		for _, name := range slices.Concat(c.yes, c.no) {
			if got := Compile(c.pattern).Match([]byte(name)); got != slices.Contains(c.yes, name) {
				t.Errorf("%.20q on %.20q gave %v", c.pattern, name, got)
			}
		}
	}
	if !(*Pattern)(nil).Match([]byte("a")) {
		t.Error("a nil pattern must match")
	}
}

func TestMatchesRedis(t *testing.T) {
	redis, rng := redistest.Start(t), rand.New(rand.NewPCG(1, 2))
	random := func(alphabet string, maxLen int) string {
		text := make([]byte, rng.IntN(maxLen+1))
		for i := range text {
			text[i] = alphabet[rng.IntN(len(alphabet))]
		}
		return string(text)
	}
	names := map[string]bool{}
	for range 600 {
		name := random("aaabbc*[]^-\\\x00\xe9", 4)
		names[name] = true
		redis.Do("SET", name, 1)
	}
	for range 6000 {
		pattern := random("aabc***?[[[]]^--\\\x00\xe9", 8)
		found, compiled := map[any]bool{}, Compile(pattern)
		for _, name := range redis.Do("KEYS", pattern).([]any) {
			found[name] = true
		}
		for name := range names {
			if compiled.Match([]byte(name)) != found[name] {
				t.Fatalf("%q on %q: Redis says %v", pattern, name, found[name])
			}
		}
	}
}

// FuzzMatch feeds in anything, and checks against regexp where that means the same.
func FuzzMatch(f *testing.F) {
	f.Add("a*b?*c", "axbbyc")
	f.Add(`[^\]-`, "a")
	simple := regexp.MustCompile(`^[a-z*?]{1,200} [a-z]+$`)
	f.Fuzz(func(t *testing.T, pattern, name string) {
		got := Compile(pattern).Match([]byte(name))
		if simple.MatchString(pattern + " " + name) {
			expression := "^" + strings.NewReplacer("*", ".*", "?", ".").Replace(pattern) + "$"
			if got != regexp.MustCompile(expression).MatchString(name) {
				t.Fatalf("%q on %q gave %v", pattern, name, got)
			}
		}
	})
}
