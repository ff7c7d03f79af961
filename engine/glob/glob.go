// Package glob matches names against the patterns of Redis's KEYS and SCAN.
//
// Patterns work on bytes and are never invalid. "*" is any run of bytes, "?" is
// one byte, "[abc]", "[a-c]" and "[^a]" are sets, and a backslash makes the next
// byte literal.
package glob

import "bytes"

// Pattern is a compiled glob, safe for concurrent use. A nil Pattern matches everything.
//
// The stars cut a pattern into segments of fixed width. The first and last are
// pinned to the ends of the name, and each other one can take its leftmost
// match, so nothing backtracks.
type Pattern struct {
	segments []segment
	// matchesEmpty follows Redis, where "*" finds the empty name but "**" does not.
	matchesEmpty bool
}

// A segment matches len(text) bytes: those of text, except at its wildcards.
type segment struct {
	text      []byte
	wildcards []wildcard
}

type wildcard struct {
	position int
	allowed  *byteSet
}

// Compile prepares a pattern, in time and memory proportional to its length.
func Compile(pattern string) *Pattern {
	p := &Pattern{segments: make([]segment, 1), matchesEmpty: pattern == "" || pattern == "*"}
	for pattern != "" {
		last := &p.segments[len(p.segments)-1]
		c := pattern[0]
		pattern = pattern[1:]
		switch {
		case c == '*':
			if len(last.text) > 0 || len(p.segments) == 1 {
				p.segments = append(p.segments, segment{})
			}
			continue
		case c == '?':
			last.wildcards = append(last.wildcards, wildcard{len(last.text), &anyByte})
		case c == '[':
			var allowed *byteSet
			allowed, pattern = parseSet(pattern)
			last.wildcards = append(last.wildcards, wildcard{len(last.text), allowed})
		case c == '\\' && pattern != "":
			c, pattern = pattern[0], pattern[1:]
		}
		last.text = append(last.text, c)
	}
	return p
}

// Match reports whether the whole name matches. At worst it takes time
// proportional to the name's length times the pattern's.
func (p *Pattern) Match(name []byte) bool {
	if p == nil {
		return true
	}
	if len(name) == 0 {
		return p.matchesEmpty
	}
	head := &p.segments[0]
	if !head.begins(name) {
		return false
	}
	name = name[len(head.text):]
	last := len(p.segments) - 1
	if last == 0 {
		return len(name) == 0
	}
	tail := &p.segments[last]
	end := len(name) - len(tail.text)
	if end < 0 || !tail.begins(name[end:]) {
		return false
	}
	name = name[:end]
	for i := 1; i < last; i++ {
		middle := &p.segments[i]
		at := middle.index(name)
		if at < 0 {
			return false
		}
		name = name[at+len(middle.text):]
	}
	return true
}

// begins reports whether s matches the start of name.
func (s *segment) begins(name []byte) bool {
	if len(name) < len(s.text) {
		return false
	}
	from := 0
	for _, w := range s.wildcards {
		if !w.allowed.has(name[w.position]) || !bytes.Equal(name[from:w.position], s.text[from:w.position]) {
			return false
		}
		from = w.position + 1
	}
	return bytes.Equal(name[from:len(s.text)], s.text[from:])
}

// index returns where s first matches in name, or -1.
func (s *segment) index(name []byte) int {
	if len(s.wildcards) == 0 {
		return bytes.Index(name, s.text)
	}
	for at := 0; at+len(s.text) <= len(name); at++ {
		if s.begins(name[at:]) {
			return at
		}
	}
	return -1
}
