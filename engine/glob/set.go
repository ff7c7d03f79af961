package glob

import "strings"

type byteSet [4]uint64

var anyByte = byteSet{}.inverted()

func (s *byteSet) add(c byte)      { s[c/64] |= 1 << (c % 64) }
func (s *byteSet) has(c byte) bool { return s[c/64]&(1<<(c%64)) != 0 }

func (s byteSet) inverted() byteSet { return byteSet{^s[0], ^s[1], ^s[2], ^s[3]} }

// parseSet reads the set that follows a "[" and returns the rest of the pattern.
// As in Redis, the end of the pattern closes a set, "[]" is empty, and "]" can
// be the upper end of a range.
func parseSet(pattern string) (set *byteSet, rest string) {
	set = new(byteSet)
	rest, negated := strings.CutPrefix(pattern, "^")
	for rest != "" && rest[0] != ']' {
		switch {
		case len(rest) >= 2 && rest[0] == '\\':
			set.add(rest[1])
			rest = rest[2:]
		case len(rest) >= 3 && rest[1] == '-':
			// Redis on x86-64 orders the ends as signed bytes.
			a, b := int(int8(rest[0])), int(int8(rest[2]))
			for c := min(a, b); c <= max(a, b); c++ {
				set.add(byte(c))
			}
			rest = rest[3:]
		default:
			set.add(rest[0])
			rest = rest[1:]
		}
	}
	if negated {
		*set = set.inverted()
	}
	return set, strings.TrimPrefix(rest, "]")
}
