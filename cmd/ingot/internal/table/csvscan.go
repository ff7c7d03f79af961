package table

import (
	"encoding/binary"
	"math/bits"
	"slices"
)

// csvScanner cuts records into cells in two passes. The first marks, one bit a byte, each delimiter,
// quote and line end, a vector at a time and with no branches. The second hops from mark to mark.
type csvScanner struct {
	delimiter, lineEnd byte
	hasQuotes          bool
	isPadded           bool // spaces before a cell, and after its closing quote, are not part of it

	text   []byte // the source, a line end, then cells with their quotes undoubled
	length int    // of the source
	marks  []byte
}

// quoteFlaw is what is wrong with a record's quotes.
type quoteFlaw uint8

const (
	quotesSound quoteFlaw = iota
	quoteStray
	quoteUnclosed
)

const (
	everyByte = 0x0101010101010101
	lowBits   = 0x7f * everyByte
	highBits  = 0x80 * everyByte
)

// index takes text whose last byte is a line end that was added, with textPadding of capacity.
func (s *csvScanner) index(text []byte) {
	s.text, s.length = text, len(text)-1
	blocks := (len(text) + 63) / 64
	s.marks = slices.Grow(s.marks[:0], 8*blocks+8)[:8*blocks+8]
	quote := s.delimiter
	if s.hasQuotes {
		quote = '"'
	}
	mark(s.marks, text[:64*blocks], s.delimiter, quote, s.lineEnd)
}

// markPortably sets the bit of each byte that is one of three ASCII characters.
func markPortably(marks, text []byte, first, second, third byte) {
	a, b, c := uint64(first)*everyByte, uint64(second)*everyByte, uint64(third)*everyByte
	marks = marks[:len(text)/8]
	for i := range marks {
		word := binary.LittleEndian.Uint64(text[8*i : 8*i+8 : 8*i+8])
		low := word & lowBits
		// Adding 0x7f carries into a byte's top bit unless the byte is zero.
		differs := ((low^a)+lowBits)&((low^b)+lowBits)&((low^c)+lowBits) | word
		marks[i] = byte((^differs & highBits) * 0x0002040810204081 >> 56)
	}
}

// nextMark returns the first marked position from the given one on.
func nextMark(marks []byte, position int) int {
	for {
		at := position >> 3
		if word := binary.LittleEndian.Uint64(marks[at:at+8:at+8]) >> (position & 7); word != 0 {
			return position + bits.TrailingZeros64(word)
		}
		position += 56
	}
}

// cut stores as many of a record's cells as fit, and returns how many it has and where its line end
// is. That is s.length when the record runs to the end of the text.
func (s *csvScanner) cut(cells []span, start int) (count, end int, flaw quoteFlaw) {
	text, marks, delimiter, lineEnd := s.text, s.marks, s.delimiter, s.lineEnd
	for {
		end = nextMark(marks, start)
		cell := span{uint32(start), uint32(end)}
		if stop := text[end]; stop != delimiter || s.isPadded {
			if stop == lineEnd && !s.isPadded {
				cell.end = uint32(s.beforeReturns(start, end))
			} else {
				var cellFlaw quoteFlaw
				cell, end, cellFlaw = s.cutSpecial(start)
				flaw = max(flaw, cellFlaw)
			}
		}
		if count < len(cells) {
			cells[count] = cell
		}
		count++
		if text[end] != delimiter {
			return count, end, flaw
		}
		start = end + 1
	}
}

// cutPlain is cut for the usual run of records: those with no quotes, no padding and the right width.
// It fills cells and records from the front until either is full or another kind of record comes,
// and returns how many records it cut.
func (s *csvScanner) cutPlain(cells, records []span, width, start int) (count int) {
	text, marks, delimiter := s.text[:s.length], s.marks, s.delimiter
	block := start &^ 63
	word := binary.LittleEndian.Uint64(marks[block>>3:]) &^ (1<<(start&63) - 1)
	cell, last, first := 0, width-1, start
	for {
		for word == 0 {
			block += 64
			word = binary.LittleEndian.Uint64(marks[block>>3:])
		}
		end := block + bits.TrailingZeros64(word)
		if word &= word - 1; uint(end) >= uint(len(text)) || uint(cell) >= uint(len(cells)) {
			return count
		}
		cells[cell] = span{uint32(start), uint32(end)}
		if cell != last {
			if text[end] != delimiter {
				return count
			}
		} else {
			if text[end] != s.lineEnd || count == len(records) {
				return count
			}
			if lead := text[first]; (lead <= ' ' || lead == delimiter) && s.isBlank(first, end) {
				return count
			}
			if text[end-1] == '\r' {
				cells[cell].end = uint32(s.beforeReturns(start, end))
			}
			records[count] = span{uint32(first), uint32(end)}
			count, last, first = count+1, last+width, end+1
		}
		cell, start = cell+1, end+1
	}
}

// beforeReturns moves a line's end back over the carriage returns that belong to it.
func (s *csvScanner) beforeReturns(start, end int) int {
	for end > start && s.text[end-1] == '\r' {
		end--
	}
	return end
}

func (s *csvScanner) afterPadding(position int) int {
	for s.isPadded && s.text[position] == ' ' {
		position++
	}
	return position
}

// cutSpecial cuts a cell that may have quotes or padding. One with a stray quote is given as written.
func (s *csvScanner) cutSpecial(start int) (cell span, end int, flaw quoteFlaw) {
	start = s.afterPadding(start)
	end = start
	if s.hasQuotes && s.text[start] == '"' {
		closing, isDoubled := s.findClosingQuote(start)
		if closing == s.length {
			return span{}, s.length, quoteUnclosed
		}
		end = s.afterPadding(closing + 1)
		stop := end
		for s.text[stop] == '\r' && s.lineEnd != '\r' {
			stop++
		}
		if s.text[stop] == s.lineEnd || s.text[end] == s.delimiter {
			if cell = (span{uint32(start + 1), uint32(closing)}); isDoubled {
				cell = s.undouble(cell)
			}
			return cell, stop, quotesSound
		}
		flaw = quoteStray
	}
	for end = nextMark(s.marks, end); s.text[end] == '"'; end = nextMark(s.marks, end+1) {
		flaw = quoteStray
	}
	if s.text[end] == s.lineEnd {
		return span{uint32(start), uint32(s.beforeReturns(start, end))}, end, flaw
	}
	return span{uint32(start), uint32(end)}, end, flaw
}

func (s *csvScanner) findClosingQuote(opening int) (closing int, isDoubled bool) {
	for closing = nextMark(s.marks, opening+1); closing < s.length; closing = nextMark(s.marks, closing+1) {
		if s.text[closing] == '"' {
			if s.text[closing+1] != '"' {
				break
			}
			isDoubled = true
			closing++
		}
	}
	return closing, isDoubled
}

// undouble copies a cell past the source, which must stay as it is for the file of rejected rows.
func (s *csvScanner) undouble(cell span) span {
	text := append(s.text, '"') //nolint:gocritic // Stored below. The quote is for isQuoted.
	start := len(text)
	for i := cell.start; i < cell.end; i++ {
		if text = append(text, text[i]); text[i] == '"' {
			i++
		}
	}
	s.text = text
	return span{uint32(start), uint32(len(text))}
}

func (s *csvScanner) isQuoted(cell span) bool {
	return cell.start > 0 && s.text[cell.start-1] == '"'
}

// isBlank reports whether a record has nothing but delimiters, spaces and empty quoted cells.
func (s *csvScanner) isBlank(start, end int) bool {
	for i := start; i < end; i++ {
		if c := s.text[i]; c == '"' && s.hasQuotes && s.text[i+1] == '"' && s.text[i+2] != '"' && (i == start || s.text[i-1] == s.delimiter) {
			i++
		} else if c != s.delimiter && c != ' ' && c != '\t' && c != '\r' {
			return false
		}
	}
	return true
}
