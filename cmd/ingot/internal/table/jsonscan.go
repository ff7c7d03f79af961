package table

import (
	"encoding/binary"
	"math/bits"
	"strconv"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/ingotdb/ingot/cmd/ingot/internal/jsonstring"
)

// maxJSONDepth bounds the recursion of one value.
const maxJSONDepth = 1000

// jsonScanner finds values in place, and copies only those whose text differs from their source.
// General decoders do not fit: they replace bad UTF-8, refuse the NaN that Python writes, or cost
// more per token than the rest of the import does per cell.
//
// Its methods take a position and return the one after what they read, or -1 after calling fail.
type jsonScanner struct {
	text   []byte // the source, a line end, then rewritten values
	length int    // of the source

	expected string // what was missing at failedAt
	failedAt int
	unquoted []byte
}

func (s *jsonScanner) fail(position int, expected string) int {
	s.failedAt, s.expected = min(position, s.length), expected
	return -1
}

func (s *jsonScanner) skipSpace(position int) int {
	for s.text[position] <= ' ' && position < s.length && isJSONSpace[s.text[position]] {
		position++
	}
	return position
}

var isJSONSpace = [256]bool{' ': true, '\t': true, '\r': true, '\n': true}

// cell reads a value and returns its text.
func (s *jsonScanner) cell(start int) (cell span, end int) {
	from := len(s.text)
	switch s.text[start] {
	case '"':
		if end = s.plainEnd(start + 1); s.text[end] == '"' {
			return span{uint32(start + 1), uint32(end)}, end + 1
		}
		end = s.unquote(start)
		s.text = append(s.text, s.unquoted...)
	case '{', '[':
		end = s.compact(start, 0)
	case 'n':
		return nullSpan, s.bare(start)
	default:
		end = s.bare(start)
		return span{uint32(start), uint32(end)}, end
	}
	return span{uint32(from), uint32(len(s.text))}, end
}

// plainEnd returns the position of the next quote, backslash or control character.
func (s *jsonScanner) plainEnd(position int) int {
	for ; ; position += 8 {
		word := binary.LittleEndian.Uint64(s.text[position : position+8])
		// A subtraction borrows from a byte's top bit when the byte is smaller. Only the lowest hit is exact.
		hits := ((word ^ '"'*everyByte) - everyByte) | ((word ^ '\\'*everyByte) - everyByte) | (word - ' '*everyByte)
		if hits &= highBits &^ word; hits != 0 {
			return position + bits.TrailingZeros64(hits)/8
		}
	}
}

var jsonEscapes = [256]byte{'"': '"', '\\': '\\', '/': '/', 'b': '\b', 'f': '\f', 'n': '\n', 'r': '\r', 't': '\t'}

// unquote reads a string into s.unquoted.
func (s *jsonScanner) unquote(position int) int {
	s.unquoted = s.unquoted[:0]
	for position++; ; {
		end := s.plainEnd(position)
		s.unquoted = append(s.unquoted, s.text[position:end]...)
		switch {
		case s.text[end] == '"':
			return end + 1
		case s.text[end] != '\\':
			return s.fail(end, "a closing quote, or an escape in place of a control character")
		case jsonEscapes[s.text[end+1]] != 0:
			s.unquoted, position = append(s.unquoted, jsonEscapes[s.text[end+1]]), end+2
		default:
			char := s.codeUnit(end)
			if position = end + 6; utf16.IsSurrogate(char) {
				if char = utf16.DecodeRune(char, s.codeUnit(position)); char == utf8.RuneError {
					char = -1
				}
				position += 6
			}
			if char < 0 {
				return s.failInToken(end, len(`\ud83d\ude00`), "an escape of a whole character")
			}
			s.unquoted = utf8.AppendRune(s.unquoted, char)
		}
	}
}

// failInToken fails for a token of up to some size, which the end of the text may have cut short.
func (s *jsonScanner) failInToken(position, size int, expected string) int {
	if position+size > s.length {
		position = s.length
	}
	return s.fail(position, expected)
}

// codeUnit reads \uXXXX, or returns -1.
func (s *jsonScanner) codeUnit(position int) rune {
	if position+6 > s.length || s.text[position] != '\\' || s.text[position+1] != 'u' {
		return -1
	}
	unit, err := strconv.ParseUint(string(s.text[position+2:position+6]), 16, 16)
	if err != nil {
		return -1
	}
	return rune(unit)
}

// bare reads a number or a word.
func (s *jsonScanner) bare(start int) int {
	text, position := s.text, start
	if text[position] == '-' {
		position++
	}
	if text[position]-'0' > 9 {
		for _, word := range [...]string{"null", "true", "false", "NaN", "Infinity", "-Infinity"} {
			if s.hasAt(start, word) {
				return start + len(word)
			}
		}
		return s.failInToken(start, len("-Infinity"), "a value")
	}
	if text[position] == '0' {
		position++
	} else {
		position = s.digits(position)
	}
	if text[position] == '.' {
		if position = s.digits(position + 1); position < 0 {
			return -1
		}
	}
	if text[position]|0x20 == 'e' {
		if position++; text[position] == '+' || text[position] == '-' {
			position++
		}
		return s.digits(position)
	}
	return position
}

func (s *jsonScanner) digits(start int) int {
	position := start
	for s.text[position]-'0' <= 9 {
		position++
	}
	if position == start {
		return s.fail(start, "a digit")
	}
	return position
}

func (s *jsonScanner) hasAt(position int, word string) bool {
	return position+len(word) <= s.length && string(s.text[position:position+len(word)]) == word
}

// compact appends a value to s.text in the one spelling of nested values.
func (s *jsonScanner) compact(position, depth int) int {
	first := s.text[position]
	switch first {
	case '"':
		end := s.unquote(position)
		s.text = jsonstring.Append(s.text, s.unquoted)
		return end
	case '{', '[':
	default:
		end := s.bare(position)
		if end >= 0 && (first == 'N' || s.text[end-1] == 'y') {
			s.text = jsonstring.Append(s.text, s.text[position:end]) // NaN and the infinities
		} else if end >= 0 {
			s.text = append(s.text, s.text[position:end]...)
		}
		return end
	}
	if depth == maxJSONDepth {
		return s.fail(position, "at most 1000 levels of nesting")
	}
	closing := first + 2 // '}' and ']' both come two after their openers.
	s.text = append(s.text, first)
	position = s.skipSpace(position + 1)
	for isMore := s.text[position] != closing; isMore; {
		if first == '{' {
			if position = s.name(position); position < 0 {
				return -1
			}
			s.text = append(jsonstring.Append(s.text, s.unquoted), ':')
			position = s.skipSpace(position)
		}
		if position = s.compact(position, depth+1); position < 0 {
			return -1
		}
		if position, isMore = s.separator(position, closing); position < 0 {
			return -1
		}
		if isMore {
			s.text = append(s.text, ',')
		}
	}
	s.text = append(s.text, closing)
	return position + 1
}

// name reads a member's name into s.unquoted, and its colon.
func (s *jsonScanner) name(position int) int {
	if s.text[position] != '"' {
		return s.fail(position, "a name in double quotes")
	}
	if position = s.unquote(position); position < 0 {
		return -1
	}
	if position = s.skipSpace(position); s.text[position] != ':' {
		return s.fail(position, "a colon")
	}
	return position + 1
}

// separator moves to the next element, or else to the closing bracket.
func (s *jsonScanner) separator(position int, closing byte) (next int, isMore bool) {
	switch position = s.skipSpace(position); s.text[position] {
	case ',':
		return s.skipSpace(position + 1), true
	case closing:
		return position, false
	}
	return s.fail(position, "a comma or a closing bracket"), false
}
